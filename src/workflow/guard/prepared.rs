//! Telling git's own commit after a squash merge, a revert or `cherry-pick -n` from any other.
//!
//! All that marks one is a message file, which stays when the change is discarded. So the commit must
//! also hold that change, and no other file.

use crate::error::Result;
use crate::path::RepoPath;
use crate::policy::guard::Rules;
use crate::repo::{Files, GitCommit, Head, PreparedChange, Repo};
use crate::workspace::merge_entries;

pub(super) fn is_by_git(rules: &Rules<'_>, head: &Head, staged: &Files) -> Result<bool> {
    let repo = rules.repo;
    let Some(head) = head.commit.filter(|_| repo.has_prepared_message()) else { return Ok(false) };
    for change in repo.prepared_changes(head)? {
        let mut intact = Vec::new();
        for path in change.files.keys() {
            intact.extend(is_intact(repo, &change, path, staged)?.then_some(path));
        }
        let is_still_there = if change.is_squash {
            !intact.is_empty()
        } else {
            // `cherry-pick -n` merges into the index, so its files include what anyone had staged
            // before. If one is gone, the rest may be only those.
            intact.len() == change.files.len()
                && staged.keys().all(|path| rules.only_claimant(path).is_none())
        };
        if is_still_there && staged.keys().all(|path| change.files.contains_key(path)) {
            return Ok(true);
        }
    }
    // It needs a clean index, and some merge strategies keep no tree.
    Ok(GitCommit::is_by_revert())
}

/// Whether the file's part of the change is staged, with or without later edits, or had a conflict.
fn is_intact(
    repo: &Repo,
    change: &PreparedChange,
    path: &RepoPath,
    staged: &Files,
) -> Result<bool> {
    let was_resolved = change.resolved.contains(path);
    let Some(&now) = staged.get(path).filter(|_| !was_resolved) else { return Ok(was_resolved) };
    let base = repo.file_entry(change.base, path)?;
    Ok(merge_entries(repo, path, [base, now, change.files[path]])? == Some(now))
}
