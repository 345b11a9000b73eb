//! The files that a fix starts from, and which of them it may not edit.
//!
//! A run and a dry run answer through the same trait and the same checks, so they agree.

use super::{Content, LeftInPlace, disk};
use crate::error::Result;
use crate::path::RepoPath;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::Repo;

pub trait BaseFiles {
    /// HEAD's version of a file, as checked out, if a fix may edit it. `None` is no file.
    fn read(&mut self, path: &RepoPath) -> Result<Option<Content>, Stop>;

    /// Whether the user's work in this file is set aside.
    fn holds_work_in(&self, path: &RepoPath) -> bool;

    /// Whether that work could go back on top of `new`. `base` is what `read` gave.
    fn can_carry(
        &mut self,
        path: &RepoPath,
        base: Option<&Content>,
        new: Option<&Content>,
    ) -> Result<bool>;
}

/// Refuses a path that no fix may edit, whatever the file holds.
pub(super) fn check_path(
    repo: &Repo,
    left_in_place: &LeftInPlace,
    path: &RepoPath,
) -> Result<(), Rejection> {
    let is_repository = |folder: &&std::path::Path| repo.root.join(folder).join(".git").exists();
    let problem = if left_in_place.files.contains(path) {
        "is the report or the configuration, which no fix may change".into()
    } else if let Some(link) = disk::linked_folder(&repo.root, path) {
        format!("lies behind the symlink {}", link.display())
    } else if let Some(nested) = path.folders().find(is_repository) {
        format!("belongs to the repository in {}", nested.display())
    } else {
        return Ok(());
    };
    Err(Rejection::new(Cause::Policy, format!("{path} {problem}")))
}

pub(super) fn untracked(path: &RepoPath) -> Stop {
    Rejection::wip_conflict(format!("{path} is untracked: it is not in any commit yet")).into()
}

pub(super) fn uncommitted(path: &RepoPath) -> Stop {
    Rejection::wip_conflict(format!("{path} has uncommitted changes")).into()
}

pub(super) fn not_checked_out(path: &RepoPath) -> Stop {
    Rejection::new(Cause::Unusable, format!("{path} is not checked out")).into()
}
