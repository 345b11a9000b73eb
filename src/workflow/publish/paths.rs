//! Checking the paths that a writer declares.

use std::collections::BTreeSet;
use std::path::Path;

use super::request::Doubtful;
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::repo::{Mode, Oid, Repo};
use crate::text;
use crate::workspace::disk;

fn folder(name: impl std::fmt::Display) -> Error {
    Error::input(
        "is-a-folder",
        format!("'{name}' is a folder, which could hold someone else's files"),
    )
}

const NO_PATTERNS: &str = "it looks like a glob, which could match someone else's files";

/// Whether the refusal is of a folder or a glob.
pub(super) fn is_about_a_pattern(error: &Error) -> bool {
    error.code == "is-a-folder" || error.hints.iter().any(|hint| hint == NO_PATTERNS)
}

/// A path as typed, from the current folder or absolute.
pub fn locate(repo: &Repo, path: &Path) -> Result<RepoPath> {
    repo.locate(path).ok_or_else(|| {
        let is_root =
            repo.current_dir().join(path).canonicalize().is_ok_and(|dir| dir == repo.root);
        match path.display() {
            name if is_root => folder(name),
            name => Error::input(
                "outside-repository",
                format!("'{name}' is outside the repository's work tree"),
            )
            .hint("name its repository with `--repo DIR`"),
        }
    })
}

/// A folder that is no repository, and so cannot be a gitlink.
pub fn is_plain_folder(repo: &Repo, path: &RepoPath) -> bool {
    let file = repo.file(path);
    file.symlink_metadata().is_ok_and(|found| found.is_dir()) && !file.join(".git").exists()
}

pub(super) fn check(
    repo: &Repo,
    tree: Oid,
    paths: &BTreeSet<RepoPath>,
    doubtful: Doubtful,
) -> Result<()> {
    let (mut new, mut absent) = (Vec::new(), Vec::new());
    for path in paths {
        let committed = repo.entry(tree, path)?;
        if committed.is_some_and(|entry| entry.mode != Mode::Folder) {
            continue;
        }
        let on_disk = disk::metadata(&repo.root, path)?;
        if is_plain_folder(repo, path) || (committed.is_some() && on_disk.is_none()) {
            return Err(folder(path));
        }
        check_folders(repo, tree, path, paths)?;
        if let Some(replaced) = committed {
            check_replaced(repo, replaced.id, path, paths)?;
        }
        if on_disk.is_some() { &mut new } else { &mut absent }.push(path);
    }
    let staged = repo.index().entries(absent)?;
    if let Some((path, _)) = staged.iter().find(|(_, entry)| entry.is_none()) {
        return Err(unknown(repo, path));
    }
    match repo.index().ignored(if doubtful == Doubtful::Committed { &[] } else { &new })?.first() {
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
            let there = text::shell_word(&repo.relative(&above));
            return refused(format!("belongs to the repository in '{above}'"))
                .map_err(|error| error.hint(format!("commit it there, with `--repo {there}`")));
        }
        if repo.file_entry(tree, &above)?.is_some() && !declared.contains(&above) {
            return refused(format!("takes the place of the file '{above}', so declare that too"));
        }
    }
    Ok(())
}

/// A file in the place of the committed `folder` deletes all that it held.
fn check_replaced(
    repo: &Repo,
    folder: Oid,
    path: &RepoPath,
    declared: &BTreeSet<RepoPath>,
) -> Result<()> {
    let held = repo.changes(repo.empty_tree(), folder)?.into_keys();
    let mut held =
        held.filter_map(|file| RepoPath::from_path(&path.as_path().join(file.as_path())));
    held.find(|file| !declared.contains(file)).map_or(Ok(()), |file| {
        let problem =
            format!("'{path}' takes the place of the folder of '{file}', so declare that too");
        Err(Error::input("bad-path", problem))
    })
}

fn unknown(repo: &Repo, path: &RepoPath) -> Error {
    let typed = text::one_line(&repo.relative(path));
    let is_pattern = typed.starts_with(':') || typed.contains(['*', '?', '[']);
    Error::input("unknown-path", format!("'{typed}' is no file here, and git does not know it"))
        .hint(if is_pattern { NO_PATTERNS } else { "`git status --short` lists the changed files" })
}
