//! Telling git's own commit after a squash merge, a revert or `cherry-pick -n` from any other.
//!
//! All that marks one is a message file, which stays when the change is discarded. So the commit must
//! also hold that change, and no other file.

use crate::error::Result;
use crate::repo::{Files, GitCommit, Head, PreparedChange, Repo};
use crate::workspace::merge_entries;

pub(super) fn is_by_git(repo: &Repo, head: &Head, staged: &Files) -> Result<bool> {
    let Some(head) = head.commit.filter(|_| repo.has_prepared_message()) else { return Ok(false) };
    for change in repo.prepared_changes(head)? {
        if has_the_same_files(&change, staged) && is_still_staged(repo, &change, staged)? {
            return Ok(true);
        }
    }
    // Some merge strategies keep no tree.
    Ok(GitCommit::is_by_revert())
}

/// `cherry-pick -n` merges into the index, so its files include what anyone had staged before. If one
/// is gone, the rest may be only those.
fn has_the_same_files(change: &PreparedChange, staged: &Files) -> bool {
    let is_accounted_for = |path| staged.contains_key(path) || change.resolved.contains(path);
    staged.keys().all(|path| change.files.contains_key(path))
        && (change.is_squash || change.files.keys().all(is_accounted_for))
}

/// Whether any file still has its part of the change, with or without later edits.
fn is_still_staged(repo: &Repo, change: &PreparedChange, staged: &Files) -> Result<bool> {
    for (path, &now) in staged {
        let (base, prepared) = (repo.file_entry(change.base, path)?, change.files[path]);
        let with_change = merge_entries(repo, path, [base, now, prepared])?;
        if with_change == Some(now) || change.resolved.contains(path) {
            return Ok(true);
        }
    }
    Ok(false)
}
