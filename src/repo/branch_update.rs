//! The one way to put new commits on a branch. Fixes, `publish` and `undo` all come through here.
//!
//! The branch and the index move together or not at all, and the branch moves only from where it
//! was when the update began. Nothing here rebases, runs a commit hook or checks a rule.

use super::lock::IndexLock;
use super::{CommitLock, Head, Index, NewCommit, Oid, Repo};
use crate::error::Result;
use crate::process::signal;

/// Holds `index.lock`. Dropping it changes nothing.
pub struct BranchUpdate<'l> {
    repo: &'l Repo,
    index: IndexLock<'l>,
    from: Head,
}

#[must_use]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BranchMove {
    Done,
    /// Someone else moved HEAD first, and nothing has changed.
    Overtaken,
}

impl<'l> BranchUpdate<'l> {
    /// Refuses during a merge, a rebase or the like.
    pub fn begin(lock: &'l CommitLock<'_>) -> Result<Self> {
        Self::begin_if(lock, Repo::refuse_during_operation)
    }

    /// `check` is called with the index locked, when no git operation can begin.
    pub fn begin_if(
        lock: &'l CommitLock<'_>,
        check: impl FnOnce(&Repo) -> Result<()>,
    ) -> Result<Self> {
        signal::check()?;
        let repo = lock.repo();
        let index = lock.lock_index()?;
        let from = repo.head()?;
        check(repo)?;
        Ok(Self { repo, index, from })
    }

    /// Where HEAD was once the index was locked.
    pub fn from(&self) -> &Head {
        &self.from
    }

    /// A copy of the shared index, which takes its place when the branch moves.
    pub fn index(&self) -> &Index<'_> {
        self.index.index()
    }

    /// Writes the object, which no ref leads to until `finish`.
    pub fn write_commit(&self, new: NewCommit<'_>) -> Result<Oid> {
        self.repo.write_commit(new)
    }

    /// The same for a commit that is to take the place of `old`, whose author and dates it keeps.
    pub fn rewrite_commit(&self, old: Oid, new: NewCommit<'_>) -> Result<Oid> {
        self.repo.write_in_place_of(old, new)
    }

    pub fn finish(self, tip: Oid, reflog: &str) -> Result<BranchMove> {
        let has_moved = self.index.commit(&self.from, tip, reflog)?;
        Ok(if has_moved { BranchMove::Done } else { BranchMove::Overtaken })
    }
}
