//! Checking the paths that a writer declares.

use std::collections::BTreeSet;
use std::path::Path;

use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::repo::{Mode, Oid, Repo};
use crate::text;
use crate::wip::{Snapshot, disk};

fn folder(name: impl std::fmt::Display) -> Error {
    Error::input(
        "is-a-folder",
        format!("'{name}' is a folder, which could hold someone else's files"),
    )
    .hint("name each file; `git status --short` lists them")
}

/// A path as typed, from the current folder or absolute.
pub fn locate(repo: &Repo, path: &Path) -> Result<RepoPath> {
    repo.locate(path).ok_or_else(|| {
        let is_root =
            repo.current_dir().join(path).canonicalize().is_ok_and(|dir| dir == repo.root);
        match path.display() {
            _ if path.as_os_str().is_empty() => {
                Error::input("unknown-path", "an empty string is not a path")
            }
            name if is_root => folder(name),
            name => Error::input(
                "outside-repository",
                format!("'{name}' is outside the repository's work tree"),
            ),
        }
    })
}

pub(super) fn check(repo: &Repo, tree: Oid, paths: &BTreeSet<RepoPath>, force: bool) -> Result<()> {
    let (mut new, mut absent) = (Vec::new(), Vec::new());
    for path in paths {
        let committed = repo.entry(tree, path)?.map(|entry| entry.mode);
        let on_disk = disk::metadata(&repo.root, path)?;
        let is_file = committed.is_some_and(|mode| mode != Mode::Folder);
        let is_plain_folder = on_disk.as_ref().is_some_and(|found| found.is_dir())
            && !repo.file(path).join(".git").exists();
        if !is_file && (is_plain_folder || (committed.is_some() && on_disk.is_none())) {
            return Err(folder(path));
        }
        if !is_file {
            check_folders(repo, tree, path, paths)?;
            if on_disk.is_some() { &mut new } else { &mut absent }.push(path);
        }
    }
    let staged = repo.index().entries(absent)?;
    if let Some((path, _)) = staged.iter().find(|(_, entry)| entry.is_none()) {
        return Err(unknown(repo, path)?);
    }
    match repo.index().ignored(if force { &[] } else { &new })?.first() {
        Some(path) => Err(Error::input("ignored", format!("'{path}' is ignored and untracked"))
            .hint("add `--force` to commit it all the same")),
        None => Ok(()),
    }
}

/// A new path must not reach into another repository, or replace a file that is not declared.
fn check_folders(
    repo: &Repo,
    tree: Oid,
    path: &RepoPath,
    declared: &BTreeSet<RepoPath>,
) -> Result<()> {
    let refused = |problem: String| Err(Error::input("bad-path", format!("'{path}' {problem}")));
    if let Some(link) = disk::linked_folder(&repo.root, path) {
        return refused(format!("lies behind the symlink '{}'", link.display()));
    }
    for above in path.folders().filter_map(RepoPath::from_path) {
        if repo.file(&above).join(".git").exists() {
            return refused(format!("belongs to the repository in '{above}'"));
        }
        if repo.file_entry(tree, &above)?.is_some() && !declared.contains(&above) {
            return refused(format!("takes the place of the file '{above}', so declare that too"));
        }
    }
    Ok(())
}

fn unknown(repo: &Repo, path: &RepoPath) -> Result<Error> {
    let error = Error::input(
        "unknown-path",
        format!(
            "'{}' is no file here, and git does not know it",
            text::one_line(&repo.relative(path))
        ),
    );
    Ok(if Snapshot::all(&repo.store)?.iter().any(|snapshot| snapshot.holds(path)) {
        error.hint("a running walk has set it aside; publish it when the walk has ended")
    } else if path.bytes().iter().any(|b| b"*?[".contains(b)) {
        error.hint("it looks like a glob, and paths are literal; leave it unquoted for the shell to expand")
    } else {
        error
    })
}
