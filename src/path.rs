//! Paths inside the work tree, and globs over them.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::process::os;
use crate::text;

/// A path from the root, in git's bytes. It never leaves the work tree or enters `.git`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct RepoPath(Arc<[u8]>);

impl RepoPath {
    /// Resolves `.` and `..`. `None` for the root itself and for anything outside or in `.git`.
    pub fn new(bytes: impl AsRef<[u8]>) -> Option<Self> {
        let bytes = bytes.as_ref();
        if bytes.starts_with(b"/") || bytes.contains(&0) {
            return None;
        }
        let mut parts = Vec::new();
        for part in bytes.split(|&b| b == b'/') {
            match part {
                b"" | b"." => {}
                b".." => drop(parts.pop()?),
                _ if part.eq_ignore_ascii_case(b".git") => return None,
                _ => parts.push(part),
            }
        }
        (!parts.is_empty()).then(|| Self(parts.join(&b'/').into()))
    }

    pub fn from_path(path: &Path) -> Option<Self> {
        Self::new(path.as_os_str().as_encoded_bytes())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn as_path(&self) -> &Path {
        os::path(&self.0)
    }

    /// The name as text, for JSON. `Display` is for terminals.
    pub fn lossy(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.0)
    }

    pub fn parts(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split(|&b| b == b'/')
    }

    pub fn file_name(&self) -> &[u8] {
        self.parts().last().unwrap_or_default()
    }

    /// Equal for paths that differ only in letter case.
    pub fn folded(&self) -> String {
        self.lossy().to_lowercase()
    }

    /// The folders above this path, innermost first, without the root.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.as_path().ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty())
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&text::printable(&self.lossy()).replace('\n', r"\n"))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<RepoPath> for Stored {
    fn from(path: RepoPath) -> Self {
        String::from_utf8(path.0.to_vec()).map_or_else(|e| Self::Bytes(e.into_bytes()), Self::Text)
    }
}

impl TryFrom<Stored> for RepoPath {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        match stored {
            Stored::Text(text) => Self::new(text),
            Stored::Bytes(bytes) => Self::new(bytes),
        }
        .ok_or("a path outside the work tree")
    }
}

/// Globs over paths from the root. One that matches a folder matches all that it holds.
#[derive(Debug, Clone, Default)]
pub struct Globs {
    set: GlobSet,
    patterns: Vec<String>,
}

impl Globs {
    /// `*` crosses folders, as in git's pathspecs.
    pub fn new<S: AsRef<str>>(patterns: impl IntoIterator<Item = S>) -> Result<Self> {
        let bad = |cause: globset::Error| Error::input("bad-glob", cause.to_string());
        let (mut set, mut kept) = (GlobSetBuilder::new(), Vec::new());
        for pattern in patterns {
            let pattern = pattern.as_ref().trim_start_matches("./").trim_matches('/');
            let pattern = if matches!(pattern, "" | ".") { "**" } else { pattern };
            for pattern in [pattern, &format!("{pattern}/**")] {
                set.add(GlobBuilder::new(pattern).build().map_err(bad)?);
            }
            kept.push(pattern.to_owned());
        }
        Ok(Self { set: set.build().map_err(bad)?, patterns: kept })
    }

    /// A glob for this very name.
    pub fn literal(name: &str) -> String {
        globset::escape(name)
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    pub fn is_empty(&self) -> bool {
        self.set.is_empty()
    }

    pub fn matches(&self, path: &RepoPath) -> bool {
        self.set.is_match(path.as_path())
    }

    pub fn matches_text(&self, text: &str) -> bool {
        self.set.is_match(text)
    }
}
