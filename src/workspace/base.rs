//! The files that a fix starts from, and which of them it may not edit.
//!
//! A run and a dry run answer through the same trait and the same checks, so they agree.

use super::{Content, LeftInPlace, disk};
use crate::error::Result;
use crate::path::RepoPath;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::Repo;
use crate::store;

pub trait BaseFiles {
    /// HEAD's version of a file, as checked out, if a fix may edit it. `None` is no file.
    fn read(&mut self, path: &RepoPath) -> Result<Option<Content>, Stop>;

    /// Whether the user's work in this file is set aside.
    fn holds_work_in(&self, path: &RepoPath) -> bool;

    /// The files that keep a new one from being at `path`, since they lie under it or in place of a folder.
    fn in_the_way_of(&self, path: &RepoPath) -> Result<Vec<RepoPath>>;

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

/// For `in_the_way_of`: the files of the checkout, and its `work` that is elsewhere.
pub(super) fn in_the_way<'a>(
    checkout: &Repo,
    work: impl Iterator<Item = &'a RepoPath>,
    path: &RepoPath,
) -> Result<Vec<RepoPath>> {
    let is_under = |a: &RepoPath, b: &RepoPath| a != b && a.as_path().starts_with(b.as_path());
    let mut found =
        Vec::from_iter(work.filter(|it| is_under(it, path) || is_under(path, it)).cloned());
    for folder in path.folders().filter_map(RepoPath::from_path) {
        found.extend(disk::exists(&checkout.root, &folder)?.then_some(folder));
    }
    let mut unread = vec![path.clone()];
    while let Some(next) = unread.pop() {
        if disk::metadata(&checkout.root, &next)?.is_some_and(|it| it.is_dir()) {
            let inside = store::list(&checkout.file(&next))?.into_iter();
            unread.extend(
                inside.filter_map(|it| RepoPath::from_path(it.strip_prefix(&checkout.root).ok()?)),
            );
        } else if next != *path {
            found.push(next);
        }
    }
    Ok(found)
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
