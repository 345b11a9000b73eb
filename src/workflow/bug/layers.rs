//! The three layers that a bug can be in, and the brief that shows them.

use std::path::{Path, PathBuf};

use crate::agent::{Note, nearest};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::repo::Repo;
use crate::text;
use crate::workflow::publish::locate;

const SOURCES_IN_FULL: usize = 10;
const MAX_SOURCE_CHARS: usize = 60_000;

/// Where the bug is thought to be.
#[derive(Debug, Clone)]
pub enum BugLocation {
    File(RepoPath),
    /// From the root.
    Folder(PathBuf),
}

impl BugLocation {
    /// The file if one is named, and else the folder or the current one. It must exist.
    pub fn find(repo: &Repo, file: Option<&Path>, folder: Option<&Path>) -> Result<Self> {
        let named = file.or(folder).unwrap_or(Path::new("."));
        let real = repo.current_dir().join(named).canonicalize().ok();
        let Some(real) = real.and_then(|real| Some(real.strip_prefix(&repo.root).ok()?.to_owned()))
        else {
            let problem = format!("there is no {} in this checkout", named.display());
            return Err(Error::input("unknown-path", problem));
        };
        file.map_or(Ok(Self::Folder(real)), |file| locate(repo, file).map(Self::File))
    }
}

#[derive(Debug, Clone)]
pub struct Layers {
    pub requirements: RepoPath,
    /// It may not exist yet.
    pub constraints: Option<RepoPath>,
    pub folder: PathBuf,
    conventions: Option<RepoPath>,
    pub sources: Vec<RepoPath>,
}

impl Layers {
    pub fn find(repo: &Repo, config: &Config, location: &BugLocation) -> Result<Self> {
        let name = config.bug.requirements.as_deref().unwrap_or("CLAUDE.md");
        let tracked = repo.index().paths()?;
        let (found, looked) = match location {
            BugLocation::File(file) => {
                let folder = file.folders().next().unwrap_or(Path::new(""));
                (
                    nearest(repo, folder, &[name]),
                    format!(
                        "in the folders above {file}: {}",
                        text::some_of(folder.ancestors().map(|dir| format!("./{}", dir.display())))
                    ),
                )
            }
            BugLocation::Folder(folder) => {
                let under = tracked.iter().filter(|path| {
                    path.as_path().starts_with(folder) && path.file_name() == name.as_bytes()
                });
                let own =
                    RepoPath::from_path(&folder.join(name)).filter(|own| repo.file(own).is_file());
                (
                    own.or_else(|| under.min_by_key(|path| path.parts().count()).cloned()),
                    format!("in ./{} and under it", folder.display()),
                )
            }
        };
        let requirements = found.ok_or_else(|| {
            Error::refused("no-requirements", format!("there is no {name} to hold the requirements; it was looked for {looked}"))
                .hint("name another file with `bug: {requirements: NAME}`, or fix the code alone with `git fix one`")
        })?;
        let folder = requirements.folders().next().unwrap_or(Path::new("")).to_owned();
        let constraints = RepoPath::from_path(
            &folder.join(config.bug.constraints.as_deref().unwrap_or("DEVELOPERS.md")),
        );
        let is_source = |path: &RepoPath| {
            path.as_path().starts_with(&folder)
                && !path.bytes().ends_with(b".md")
                && !path.file_name().starts_with(b".")
        };
        let conventions =
            nearest(repo, Path::new(""), &[name]).filter(|root| *root != requirements);
        Ok(Self {
            sources: tracked.into_iter().filter(is_source).collect(),
            requirements,
            constraints,
            folder,
            conventions,
        })
    }

    /// The specification's files, highest first.
    pub fn specs(&self) -> impl Iterator<Item = &RepoPath> {
        [&self.requirements].into_iter().chain(&self.constraints)
    }

    /// For a commit's subject.
    pub fn label(&self) -> String {
        if self.folder.as_os_str().is_empty() {
            ".".into()
        } else {
            self.folder.display().to_string()
        }
    }

    pub fn notes(&self, repo: &Repo) -> Result<Vec<Note>> {
        let whole = |title: &str, path: &RepoPath| {
            let bytes = std::fs::read(repo.file(path))
                .ok()
                .filter(|bytes| !crate::finding::lines::is_binary(bytes))?;
            Some(Note::new(
                format!("{title}: {path}"),
                text::shorten(&text::decode(&bytes), MAX_SOURCE_CHARS),
            ))
        };
        let layers = [
            ("Layer 1, the requirements", Some(&self.requirements)),
            ("Layer 2, the constraints", self.constraints.as_ref()),
            ("The project's conventions", self.conventions.as_ref()),
        ];
        let mut notes: Vec<_> =
            layers.into_iter().filter_map(|(title, path)| whole(title, path?)).collect();
        let listed = |paths: Vec<&RepoPath>| {
            paths.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
        };
        if self.sources.len() <= SOURCES_IN_FULL {
            notes.extend(self.sources.iter().filter_map(|path| whole("Layer 3, source", path)));
        } else {
            notes.push(Note::new("Layer 3, the sources", listed(self.sources.iter().collect())));
        }
        if let Some((commit, patch)) = repo.last_change(&self.specs().collect::<Vec<_>>())? {
            let since = repo.changes(commit, repo.tree_of(repo.head()?.commit)?)?;
            notes.push(Note::new(
                format!(
                    "Requirements changed by the last commit to the specification, {}",
                    commit.short()
                ),
                text::shorten(&patch, MAX_SOURCE_CHARS),
            ));
            notes.push(Note::new(
                "Sources changed since",
                listed(self.sources.iter().filter(|path| since.contains_key(path)).collect()),
            ));
        }
        Ok(notes)
    }
}
