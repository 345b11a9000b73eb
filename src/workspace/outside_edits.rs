//! What is known of the files that changed during a run without a fix. None is ever committed.

use std::collections::{BTreeMap, BTreeSet};

use super::applied::AppliedFiles;
use super::{Content, disk};
use crate::error::Result;
use crate::path::RepoPath;
use crate::repo::Repo;

/// What the gates write to a tracked file on each run.
pub(super) struct GatesWrite {
    pub written: Content,
    pub committed: Content,
}

#[derive(Default)]
pub(super) struct OutsideEdits {
    /// Changed or untracked paths that need no more said about them.
    pub known: BTreeSet<RepoPath>,
    pub gates_writes: BTreeMap<RepoPath, GatesWrite>,
}

impl OutsideEdits {
    pub fn undo_gates_writes(&self, repo: &Repo, applied: &AppliedFiles) -> Result<()> {
        for (path, GatesWrite { written, committed }) in &self.gates_writes {
            if applied.before(path).is_none()
                && Content::same(disk::read(&repo.root, path)?.as_ref(), Some(written))
            {
                disk::write(repo, path, Some(committed))?;
            }
        }
        Ok(())
    }

    /// A commit has changed the file, so what the gates did to the old version no longer applies.
    pub fn forget_gates_write(&mut self, path: &RepoPath) {
        self.gates_writes.remove(path);
    }

    /// The file has been committed as it is, so its next change is news again.
    pub fn forget(&mut self, path: &RepoPath) {
        self.known.remove(path);
        self.forget_gates_write(path);
    }
}
