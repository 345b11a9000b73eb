//! What is staged in the shared index. Git is asked only when someone else has written it.

use crate::error::Result;
use crate::path::RepoPath;
use crate::process::os::Signature;
use crate::repo::{Files, Oid, Repo};

#[derive(Default)]
pub(super) struct StagedFiles {
    /// With the state of the index that they were read from.
    known: Option<(Option<Signature>, Files)>,
}

impl StagedFiles {
    /// Against `tree`, which is the same until `forget` or `landed`.
    pub fn get(&mut self, repo: &Repo, tree: Oid) -> Result<&Files> {
        let now = repo.index().signature();
        let files = match self.known.take() {
            Some((seen, files)) if seen == now => files,
            _ => repo.index().staged(tree)?,
        };
        Ok(&self.known.insert((now, files)).1)
    }

    pub fn forget(&mut self) {
        self.known = None;
    }

    /// Our own commit of `paths` has left the index in this state, and the other files as they were.
    pub fn landed<'a>(
        &mut self,
        index: Option<Signature>,
        mut paths: impl Iterator<Item = &'a RepoPath>,
    ) {
        let others = self.known.take().map(|(_, files)| files);
        let others = others.filter(|files| paths.all(|path| !files.contains_key(path)));
        self.known = others.map(|files| (index, files));
    }
}

/// Sets entries of the shared index, whatever signal has come.
pub(super) fn set_entries(repo: &Repo, files: &Files) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let commit_lock = repo.commit_lock_for_clean_up()?;
    let lock = commit_lock.lock_index()?;
    lock.index().set(files)?;
    lock.write()
}
