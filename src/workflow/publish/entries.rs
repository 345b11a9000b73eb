//! The version of each declared file that goes into the commit.

use std::collections::BTreeSet;

use super::declared::Declared;
use super::paths;
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::repo::{Files, Index, Mode, Oid, Repo};
use crate::text;
use crate::workspace::disk;

/// Stages the declared files in `index` as they are on disk, and gives their entries.
pub(super) fn from_work_tree(repo: &Repo, index: &Index<'_>, declared: &Declared) -> Result<Files> {
    let Declared { paths, removed } = declared;
    index.set(&removed.iter().map(|path| (path.clone(), None)).collect())?;
    let is_behind_link = |path: &RepoPath| disk::linked_folder(&repo.root, path).is_some();
    let is_folder = |path: &RepoPath| repo.file(path).symlink_metadata().is_ok_and(|m| m.is_dir());
    // `update-index` cannot take these in one step. A submodule stays, checked out or not.
    let displaced =
        index.entries(paths.iter().filter(|path| is_behind_link(path) || is_folder(path)))?;
    let gone = displaced.into_iter().filter(|(path, found)| {
        found.is_some_and(|found| found.entry.mode != Mode::Gitlink || is_behind_link(path))
    });
    index.set(&gone.map(|(path, _)| (path, None)).collect())?;
    let is_file = |path: &&RepoPath| !is_behind_link(path) && !paths::is_plain_folder(repo, path);
    index.stage(paths.difference(removed).filter(is_file))?;
    let (mut files, mut overlooked) = (Files::new(), Files::new());
    for (path, found) in index.entries(paths)? {
        let (entry, flags) =
            found.map(|found| (Some(found.entry), found.flags)).unwrap_or_default();
        if flags.skip_worktree && disk::exists(&repo.root, &path)? {
            let word = text::shell_word(&repo.relative(&path));
            return Err(Error::input("skip-worktree", format!("git is told to skip '{path}'"))
                .hint(format!("undo that with `git update-index --no-skip-worktree -- {word}`")));
        }
        if flags.assume_unchanged && !flags.skip_worktree {
            overlooked.insert(path.clone(), entry);
        }
        files.insert(path, entry);
    }
    // `git commit -- FILE` looks at these too, and drops the flag.
    index.set(&overlooked)?;
    index.stage(overlooked.keys())?;
    let again = index.entries(overlooked.keys())?.into_iter();
    files.extend(again.map(|(path, found)| (path, found.map(|found| found.entry))));
    Ok(files)
}

pub(super) fn from_index(
    repo: &Repo,
    index: &Index<'_>,
    paths: &BTreeSet<RepoPath>,
    tree: Oid,
) -> Result<Files> {
    let staged = index.staged(tree)?;
    // A conflict shows as a deletion.
    let deleted = index.entries(paths.iter().filter(|path| staged.get(path) == Some(&None)))?;
    if let Some((path, _)) = deleted.iter().find(|(_, found)| found.is_some()) {
        return Err(Error::refused("unmerged", format!("'{path}' has no staged version"))
            .hint("resolve any conflict in it, then `git add` it"));
    }
    over(repo, tree, paths, &staged)
}

/// Each path's entry in `tree` with `changes`.
pub(super) fn over(
    repo: &Repo,
    tree: Oid,
    paths: &BTreeSet<RepoPath>,
    changes: &Files,
) -> Result<Files> {
    let entry = |path| changes.get(path).map_or_else(|| repo.file_entry(tree, path), |&e| Ok(e));
    paths.iter().map(|path| Ok((path.clone(), entry(path)?))).collect()
}
