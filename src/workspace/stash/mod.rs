//! Uncommitted work: what counts as work, setting it aside, and putting it back.
//!
//! `git stash` is never used, and no ref holds the work. Each file is in exactly one place at every
//! moment, so a run can be killed at any step.
//!
//! | File | Job |
//! |---|---|
//! | `survey` | What counts as work |
//! | `snapshot`, `manifest` | The folder that holds it, and the list of it |
//! | `set_aside` | Taking it out of the checkout |
//! | `restore`, `restage` | Putting the files back, and the index entries |

mod manifest;
mod restage;
mod restore;
mod set_aside;
mod snapshot;
mod survey;

use std::collections::BTreeSet;

pub(super) use restore::Restored;
pub use snapshot::Snapshot;
pub use survey::{LeftInPlace, is_installed_or_cached};
pub(super) use survey::{Survey, belongs_to_a_tool, is_marked, is_named_by_a_tool};

use crate::path::RepoPath;

/// Where the user's work is during a run.
#[derive(Default)]
pub(super) struct UncommittedWork {
    pub snapshot: Option<Snapshot>,
    /// Changed files that stay in place, where the gates see them.
    pub in_place: BTreeSet<RepoPath>,
    /// Set-aside files whose edit is itself the proposal.
    pub proposed: BTreeSet<RepoPath>,
}

impl UncommittedWork {
    pub fn holds(&self, path: &RepoPath) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| snapshot.holds(path))
    }

    /// Whether it holds `path`, and HEAD has no such file.
    pub fn holds_new(&self, path: &RepoPath) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| snapshot.holds_new(path))
    }

    pub fn holds_any_new(&self) -> bool {
        self.snapshot.iter().flat_map(Snapshot::paths).any(|path| self.holds_new(path))
    }
}
