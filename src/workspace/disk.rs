//! Reading, replacing and moving files in a work tree. A file is replaced whole or not at all,
//! and nothing is ever reached through a symlink.

use std::fs::{self, Metadata};
use std::io::{BufRead as _, BufReader, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::{Context as _, Error, Result};
use crate::path::RepoPath;
use crate::process::{os, signal};
use crate::repo::{Mode, Repo};
use crate::store;

/// A file, or a symlink with its target as the bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    pub bytes: Arc<[u8]>,
    /// Permission bits. `None` for a symlink.
    pub permissions: Option<u32>,
}

fn to_base64<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&BASE64_STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<[u8]>, D::Error> {
    BASE64_STANDARD
        .decode(String::deserialize(from)?)
        .map(Arc::from)
        .map_err(serde::de::Error::custom)
}

impl Content {
    pub fn new(bytes: Vec<u8>, mode: Mode) -> Self {
        let permissions = if mode == Mode::Executable { 0o755 } else { 0o644 };
        Self { bytes: bytes.into(), permissions: (mode != Mode::Symlink).then_some(permissions) }
    }

    #[must_use]
    pub fn with_bytes(&self, bytes: Vec<u8>) -> Self {
        Self { bytes: bytes.into(), permissions: self.permissions }
    }

    /// With the permission bits of `file`, where git sees the same mode in both.
    #[must_use]
    pub fn with_permissions_of(self, file: Option<&Self>) -> Self {
        let alike = file.filter(|file| file.mode() == self.mode());
        Self { permissions: alike.map_or(self.permissions, |file| file.permissions), ..self }
    }

    pub fn mode(&self) -> Mode {
        match self.permissions {
            None => Mode::Symlink,
            Some(bits) if bits & 0o100 != 0 => Mode::Executable,
            Some(_) => Mode::File,
        }
    }

    /// Whether git would see no difference.
    pub fn same(a: Option<&Self>, b: Option<&Self>) -> bool {
        a.map(|a| (&a.bytes, a.mode())) == b.map(|b| (&b.bytes, b.mode()))
    }

    /// Both sides' changes to `base`. The outer `None` is a collision, the inner one no file.
    #[allow(clippy::option_option)]
    pub fn merge(
        base: Option<&Self>,
        ours: Option<&Self>,
        theirs: Option<&Self>,
    ) -> Option<Option<Self>> {
        if Self::same(base, theirs) || Self::same(ours, theirs) {
            return Some(ours.cloned());
        }
        let Some(((base, ours), theirs)) = base.zip(ours).zip(theirs) else {
            return Self::same(base, ours).then(|| theirs.cloned());
        };
        if [base, ours, theirs].iter().any(|side| side.permissions.is_none()) {
            return Self::same(Some(base), Some(ours)).then(|| Some(theirs.clone()));
        }
        let bytes = crate::finding::merge(&base.bytes, &ours.bytes, &theirs.bytes)?;
        Some(Some(if theirs.mode() == base.mode() { ours } else { theirs }.with_bytes(bytes)))
    }
}

/// The symlink among the folders above `path`, if there is one.
pub fn linked_folder<'p>(root: &Path, path: &'p RepoPath) -> Option<&'p Path> {
    path.folders().find(|folder| root.join(folder).is_symlink())
}

/// What is at `path` under `root`, folders included.
pub fn metadata(root: &Path, path: &RepoPath) -> Result<Option<Metadata>> {
    if linked_folder(root, path).is_some() {
        return Ok(None);
    }
    store::if_present(fs::symlink_metadata(root.join(path.as_path()))).cannot("read", path)
}

/// Whether there is a file or a symlink.
pub fn exists(root: &Path, path: &RepoPath) -> Result<bool> {
    Ok(metadata(root, path)?.is_some_and(|found| found.is_file() || found.is_symlink()))
}

pub fn read(root: &Path, path: &RepoPath) -> Result<Option<Content>> {
    let file = root.join(path.as_path());
    Ok(match metadata(root, path)? {
        Some(found) if found.is_symlink() => {
            let target = fs::read_link(&file).cannot("read", path)?;
            Some(Content { bytes: target.as_os_str().as_encoded_bytes().into(), permissions: None })
        }
        Some(found) if found.is_file() => store::read(&file)?
            .map(|bytes| Content { bytes: bytes.into(), permissions: Some(os::mode(&found)) }),
        _ => None,
    })
}

/// Compares two files or symlinks in bounded memory.
pub fn same_bytes(a: &Path, b: &Path) -> Result<bool> {
    if a.is_symlink() || b.is_symlink() {
        return Ok(fs::read_link(a).ok() == fs::read_link(b).ok());
    }
    let compare = || {
        let (mut a, mut b) =
            (BufReader::new(fs::File::open(a)?), BufReader::new(fs::File::open(b)?));
        loop {
            let (left, right) = (a.fill_buf()?, b.fill_buf()?);
            let length = left.len().min(right.len());
            if length == 0 || left[..length] != right[..length] {
                return std::io::Result::Ok(left.is_empty() && right.is_empty());
            }
            a.consume(length);
            b.consume(length);
        }
    };
    compare().cannot("read", b.display())
}

pub fn create(file: &Path, content: &Content) -> Result<()> {
    store::make_parent(file)?;
    store::remove(file)?;
    match content.permissions {
        Some(bits) => fs::write(file, &content.bytes).and_then(|()| os::set_mode(file, bits)),
        None => os::symlink(os::path(&content.bytes), file),
    }
    .cannot("write", file.display())
}

/// Replaces or removes a work tree file.
pub fn write(repo: &Repo, path: &RepoPath, content: Option<&Content>) -> Result<()> {
    let Some(content) = content else {
        if exists(&repo.root, path)? {
            signal::crash_point();
            store::remove(&repo.file(path))?;
            forget_bytecode(&repo.file(path));
            prune_folders(repo, path);
        }
        return Ok(());
    };
    let draft = repo.store.local.join("draft");
    create(&draft, content)?;
    bring(repo, &draft, path)
}

/// Moves a file into the work tree. It gets a new mtime, or build tools would keep what they made
/// from the file that it replaces.
pub fn bring(repo: &Repo, from: &Path, path: &RepoPath) -> Result<()> {
    if let Some(link) = linked_folder(&repo.root, path) {
        return Err(Error::system(
            "io",
            format!("cannot write {path}: {} is a symlink", link.display()),
        ));
    }
    let file = repo.file(path);
    if metadata(&repo.root, path)?.is_some_and(|found| found.is_dir()) {
        fs::remove_dir(&file).cannot("replace the folder", path)?;
    }
    // Someone else's file can be moved but not touched.
    let _ = os::touch(from);
    rename(from, &file)?;
    forget_bytecode(&file);
    Ok(())
}

/// Takes the same time for any size, unless the work tree and the git dir are on different disks.
pub fn rename(from: &Path, to: &Path) -> Result<()> {
    store::make_parent(to)?;
    signal::crash_point();
    let moved = match fs::rename(from, to) {
        Err(e) if e.kind() == ErrorKind::CrossesDevices => {
            let copy = to.with_added_extension("git-fix-copy");
            store::remove(&copy)?;
            let copied = match fs::read_link(from) {
                Ok(target) => os::symlink(target, &copy),
                Err(_) => fs::copy(from, &copy).and_then(|_| fs::File::open(&copy)?.sync_all()),
            };
            let moved =
                copied.and_then(|()| fs::rename(&copy, to)).and_then(|()| fs::remove_file(from));
            store::remove(&copy)?;
            moved
        }
        other => other,
    };
    moved.cannot("move", format_args!("{} to {}", from.display(), to.display()))
}

/// Removes the folders that `path` was the last file of, as git does, but never the user's own.
pub fn prune_folders(repo: &Repo, path: &RepoPath) {
    let removed = |folder: &Path| {
        !repo.prefix.starts_with(folder) && fs::remove_dir(repo.root.join(folder)).is_ok()
    };
    path.folders().all(removed);
}

/// Python trusts its bytecode while the source has the same size and the same whole second, so a
/// quick fix of equal length would never be run.
pub fn forget_bytecode(file: &Path) {
    let (Some(folder), Some(stem)) = (file.parent(), file.file_stem()) else { return };
    if file.extension().is_none_or(|extension| extension != "py") {
        return;
    }
    let elsewhere = std::env::var_os("PYTHONPYCACHEPREFIX").map(PathBuf::from);
    let elsewhere = elsewhere.map(|prefix| prefix.join(folder.strip_prefix("/").unwrap_or(folder)));
    let start = [stem.as_encoded_bytes(), b"."].concat();
    for cache in [folder.join("__pycache__")].into_iter().chain(elsewhere) {
        for compiled in store::list(&cache).unwrap_or_default() {
            let name = compiled.file_name().unwrap_or_default().as_encoded_bytes();
            if name.starts_with(&start) && name.ends_with(b".pyc") {
                let _ = fs::remove_file(compiled);
            }
        }
    }
}
