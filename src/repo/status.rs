//! What differs between HEAD, the index and the work tree.

use std::collections::{BTreeMap, BTreeSet};

use super::{Entry, Mode, Repo, fields};
use crate::error::{Error, Result};
use crate::path::RepoPath;

#[derive(Debug, Clone, Copy)]
pub struct Changed {
    pub staged: bool,
    /// The index only announces the file.
    pub intent_to_add: bool,
}

/// Submodules and nested repositories are left out.
#[derive(Debug, Clone, Default)]
pub struct Status {
    pub tracked: BTreeMap<RepoPath, Changed>,
    pub untracked: BTreeSet<RepoPath>,
}

impl Status {
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.tracked.keys().chain(&self.untracked)
    }
}

fn unmerged() -> Error {
    Error::refused("unmerged", "the index has unresolved conflicts")
        .hint("`git status` lists them; resolve each and `git add` it")
}

impl Repo {
    pub fn refuse_unmerged(&self) -> Result<()> {
        if self.git(["ls-files", "--unmerged"]).run()?.is_empty() {
            Ok(())
        } else {
            Err(unmerged())
        }
    }

    /// An ignored folder stands for all that it holds.
    pub fn ignored(&self) -> Result<Vec<RepoPath>> {
        let list = self.git(["ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory"]);
        Ok(fields(&list.run()?).filter_map(RepoPath::new).collect())
    }

    /// Takes no lock and writes nothing.
    pub fn status(&self) -> Result<Status> {
        let status = self.git([
            "status",
            "--porcelain=v2",
            "-z",
            "-uall",
            "--no-renames",
            "--ignore-submodules=all",
        ]);
        let output = status.env("GIT_OPTIONAL_LOCKS", "0").run()?;
        let mut status = Status::default();
        for row in fields(&output) {
            let words: Vec<_> =
                row.splitn(if row[0] == b'?' { 2 } else { 9 }, |&b| b == b' ').collect();
            match words[..] {
                [b"?", path] if !path.ends_with(b"/") => {
                    status.untracked.extend(RepoPath::new(path))
                }
                [b"1", state, _, head, index, disk, id, _, path] => {
                    let is_gitlink =
                        |mode| Entry::parse(mode, id).is_some_and(|e| e.mode == Mode::Gitlink);
                    if let Some(path) = RepoPath::new(path)
                        .filter(|_| ![head, index, disk].into_iter().any(is_gitlink))
                    {
                        let changed = Changed {
                            staged: !state.starts_with(b"."),
                            intent_to_add: state.ends_with(b"A") || state == b"DD",
                        };
                        status.tracked.insert(path, changed);
                    }
                }
                [b"u", ..] => return Err(unmerged()),
                _ => {}
            }
        }
        Ok(status)
    }
}
