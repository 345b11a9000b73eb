//! Reading, replacing and moving files in a work tree. A file is replaced whole or not at all,
//! and nothing is ever reached through a symlink.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io::{BufRead as _, BufReader, ErrorKind, Write as _};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::changes::Change;
use super::content::{Content, Encoded};
use super::spellings::Spellings;
use crate::error::{Context as _, Error, Result};
use crate::path::RepoPath;
use crate::process::{os, signal};
use crate::repo::{Mode, Repo};
use crate::store;

/// The symlink among the folders above `path`, if there is one.
pub fn linked_folder<'p>(root: &Path, path: &'p RepoPath) -> Option<&'p Path> {
    path.folders().find(|folder| root.join(folder).is_symlink())
}

/// Whether a file or a symlink stands where `path` needs a folder.
pub fn is_under_a_file(root: &Path, path: &RepoPath) -> bool {
    path.folders().any(|above| root.join(above).symlink_metadata().is_ok_and(|it| !it.is_dir()))
}

/// What is at `path` under `root`, folders included.
pub fn metadata(root: &Path, path: &RepoPath) -> Result<Option<Metadata>> {
    if linked_folder(root, path).is_some() {
        return Ok(None);
    }
    store::if_present(fs::symlink_metadata(root.join(path.as_path()))).cannot("read", path)
}

/// Whether there is a file or a symlink.
pub fn exists(root: &Path, path: &RepoPath) -> Result<bool> {
    Ok(metadata(root, path)?.is_some_and(|found| found.is_file() || found.is_symlink()))
}

pub fn read(repo: &Repo, path: &RepoPath) -> Result<Option<Content>> {
    read_under(repo, &repo.root, path)
}

/// A version of the work tree's `path` that lies under `root`.
pub fn read_under(repo: &Repo, root: &Path, path: &RepoPath) -> Result<Option<Content>> {
    if linked_folder(root, path).is_some() {
        return Ok(None);
    }
    read_file(repo, path, &root.join(path.as_path()))
}

fn read_file(repo: &Repo, path: &RepoPath, file: &Path) -> Result<Option<Content>> {
    let found = store::if_present(fs::symlink_metadata(file)).cannot("read", path)?;
    if found.as_ref().is_some_and(Metadata::is_symlink) {
        let target = fs::read_link(file).cannot("read", path)?;
        return Ok(Some(Content::new(target.into_os_string().into_encoded_bytes(), Mode::Symlink)));
    }
    let Some(found) = found.filter(Metadata::is_file) else { return Ok(None) };
    let Some(bytes) = store::read(file)? else { return Ok(None) };
    let permissions = Some(os::mode(&found));
    let text = if repo.is_encoded(path)? { repo.decode(path, &bytes)? } else { None };
    Ok(Some(match text {
        Some(text) => {
            let encoded = Some(Encoded { on_disk: Some(bytes.into()) });
            Content { bytes: text.into(), permissions, stated_mode: None, encoded }
        }
        None => Content { bytes: bytes.into(), permissions, stated_mode: None, encoded: None },
    }))
}

/// Compares two files or symlinks in bounded memory.
pub fn same_bytes(a: &Path, b: &Path) -> Result<bool> {
    if a.is_symlink() || b.is_symlink() {
        return Ok(fs::read_link(a).ok() == fs::read_link(b).ok());
    }
    let compare = || {
        let (mut a, mut b) =
            (BufReader::new(fs::File::open(a)?), BufReader::new(fs::File::open(b)?));
        loop {
            let (left, right) = (a.fill_buf()?, b.fill_buf()?);
            let length = left.len().min(right.len());
            if length == 0 || left[..length] != right[..length] {
                return std::io::Result::Ok(left.is_empty() && right.is_empty());
            }
            a.consume(length);
            b.consume(length);
        }
    };
    compare().cannot("read", b.display())
}

pub fn bytes_on_disk(repo: &Repo, path: &RepoPath, content: &Content) -> Result<Arc<[u8]>> {
    Ok(match &content.encoded {
        None => content.bytes.clone(),
        Some(Encoded { on_disk: Some(bytes) }) => bytes.clone(),
        Some(_) => repo.encode(path, &content.bytes)?.ok_or_else(|| unencodable(path))?.into(),
    })
}

/// Writes into a file that is out of the work tree, so that whoever holds it open keeps it. `false`
/// if that cannot be done, or would change another name of the file too.
pub fn refill(file: &Path, bytes: &[u8], content: &Content) -> bool {
    let is_alone = fs::symlink_metadata(file).is_ok_and(|it| it.is_file() && os::names(&it) == 1);
    let write = |bits| fs::write(file, bytes).and_then(|()| os::set_mode(file, bits)).is_ok();
    is_alone && content.permissions.is_some_and(write)
}

/// Writes a version of the work tree's `path` to some other file.
pub fn create(repo: &Repo, path: &RepoPath, file: &Path, content: &Content) -> Result<()> {
    let bytes = bytes_on_disk(repo, path, content)?;
    store::make_parent(file)?;
    store::remove(file)?;
    match content.permissions {
        Some(bits) => os::create_private(file)
            .and_then(|mut made| made.write_all(&bytes))
            .and_then(|()| os::set_mode(file, bits)),
        None => os::symlink(os::path(&bytes), file),
    }
    .cannot("write", file.display())
}

pub fn unencodable(path: &RepoPath) -> Error {
    Error::system("io", format!("the working-tree-encoding of {path} cannot hold the new text"))
}

fn draft(repo: &Repo, path: &RepoPath, content: &Content) -> Result<PathBuf> {
    let draft = repo.store.local.join("draft");
    create(repo, path, &draft, content).map(|()| draft)
}

/// Replaces or removes a work tree file. Its folder stays.
pub fn write(repo: &Repo, path: &RepoPath, content: Option<&Content>) -> Result<()> {
    match content {
        Some(content) => bring(repo, &draft(repo, path, content)?, path),
        None if exists(&repo.root, path)? => {
            signal::crash_point();
            store::remove(&repo.file(path))?;
            forget_bytecode(&repo.file(path));
            Ok(())
        }
        None => Ok(()),
    }
}

/// The same, for a file that was seen to hold `old`. Where the two versions can swap places, that
/// shows whether someone has saved the file since, and the save is merged with `new`. `false` if the
/// file holds a save and not `new`.
pub fn update(
    repo: &Repo,
    path: &RepoPath,
    Change { old, new }: &Change,
    spellings: &mut Spellings,
) -> Result<bool> {
    let path = &spellings.other(repo, path).unwrap_or_else(|| path.clone());
    let (mut old, mut new, mut has_new) = (old.clone(), new.clone(), true);
    let mut has_refilled = false;
    while let Some(content) = new.as_ref().filter(|_| old.is_some()) {
        let (draft, bytes) = (draft(repo, path, content)?, bytes_on_disk(repo, path, content)?);
        signal::crash_point();
        if !exists(&repo.root, path)? || os::exchange(&draft, &repo.file(path)).is_err() {
            break;
        }
        forget_bytecode(&repo.file(path));
        let mut found = read_file(repo, path, &draft)?;
        if Content::same(found.as_ref(), old.as_ref()) {
            // The file that programs hold open gets the new text too, and goes back in its place.
            let is_swapped_back = !std::mem::replace(&mut has_refilled, true)
                && refill(&draft, &bytes, content)
                && os::exchange(&draft, &repo.file(path)).is_ok();
            old.clone_from(&new);
            found = if is_swapped_back { read_file(repo, path, &draft)? } else { new.clone() };
            if Content::same(found.as_ref(), new.as_ref()) {
                return store::remove(&draft).map(|()| has_new);
            }
        }
        let merged = Content::merge(old.as_ref(), found.as_ref(), new.as_ref());
        has_new &= merged.is_some();
        old = std::mem::replace(&mut new, merged.unwrap_or(found));
    }
    if !Content::same(read(repo, path)?.as_ref(), old.as_ref()) {
        return Ok(false);
    }
    write(repo, path, new.as_ref()).map(|()| has_new)
}

/// Moves a file into the work tree. It gets a new mtime, or build tools would keep what they made
/// from the file that it replaces.
pub fn bring(repo: &Repo, from: &Path, path: &RepoPath) -> Result<()> {
    if let Some(link) = linked_folder(&repo.root, path) {
        return Err(Error::system(
            "io",
            format!("cannot write {path}: {} is a symlink", link.display()),
        ));
    }
    let file = repo.file(path);
    if metadata(&repo.root, path)?.is_some_and(|found| found.is_dir()) {
        fs::remove_dir(&file).cannot("replace the folder", path)?;
    }
    // Someone else's file can be moved but not touched.
    let _ = os::touch(from);
    rename(from, &file)?;
    forget_bytecode(&file);
    Ok(())
}

/// Across file systems the file is copied, so this is not for one that a program may hold open.
pub fn rename(from: &Path, to: &Path) -> Result<()> {
    store::make_parent(to)?;
    signal::crash_point();
    let moved = match fs::rename(from, to) {
        Err(e) if e.kind() == ErrorKind::CrossesDevices => {
            let copy = to.with_added_extension("git-fix-copy");
            store::remove(&copy)?;
            let copied = match fs::read_link(from) {
                Ok(target) => os::symlink(target, &copy),
                Err(_) => fs::copy(from, &copy).and_then(|_| fs::File::open(&copy)?.sync_all()),
            };
            let moved =
                copied.and_then(|()| fs::rename(&copy, to)).and_then(|()| fs::remove_file(from));
            store::remove(&copy)?;
            moved
        }
        other => other,
    };
    moved.cannot("move", format_args!("{} to {}", from.display(), to.display()))
}

/// Removes the folders that `path` was the last file of, as git does. The `spared` ones stay, and
/// so does the one that the user is in.
pub fn prune_folders(repo: &Repo, path: &RepoPath, spared: &BTreeSet<RepoPath>) {
    let removed = |folder: &Path| {
        !repo.prefix.starts_with(folder)
            && RepoPath::from_path(folder).is_some_and(|folder| !spared.contains(&folder))
            && fs::remove_dir(repo.root.join(folder)).is_ok()
    };
    path.folders().all(removed);
}

/// Python trusts its bytecode while the source has the same size and the same whole second, so a
/// quick fix of equal length would never be run.
pub fn forget_bytecode(file: &Path) {
    let (Some(folder), Some(stem)) = (file.parent(), file.file_stem()) else { return };
    if file.extension().is_none_or(|extension| extension != "py") {
        return;
    }
    let elsewhere = std::env::var_os("PYTHONPYCACHEPREFIX").map(PathBuf::from);
    let elsewhere = elsewhere.map(|prefix| prefix.join(folder.strip_prefix("/").unwrap_or(folder)));
    let start = [stem.as_encoded_bytes(), b"."].concat();
    for cache in [folder.join("__pycache__")].into_iter().chain(elsewhere) {
        for compiled in store::list(&cache).unwrap_or_default() {
            let name = compiled.file_name().unwrap_or_default().as_encoded_bytes();
            if name.starts_with(&start) && name.ends_with(b".pyc") {
                let _ = fs::remove_file(compiled);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What `update` says and leaves, when it expects `one two` and the file has been `saved` since.
    fn update_after(saved: &str) -> (bool, String) {
        let dir = tempfile::tempdir().unwrap();
        let repo = Repo::create(dir.path(), "Tester", "tester@example.invalid").unwrap();
        let path = RepoPath::new("a").unwrap();
        fs::write(repo.file(&path), saved).unwrap();
        let [old, new] =
            ["one\ntwo\n", "ONE\ntwo\n"].map(|it| Some(Content::new(it.into(), Mode::File)));
        let has_new =
            update(&repo, &path, &Change { old, new }, &mut Spellings::default()).unwrap();
        (has_new, fs::read_to_string(repo.file(&path)).unwrap())
    }

    #[test]
    fn a_save_at_the_last_moment_is_never_overwritten() {
        assert_eq!(update_after("uno\ntwo\n"), (false, "uno\ntwo\n".into()));
        let (has_new, text) = update_after("one\ndos\n");
        assert_eq!(text, if has_new { "ONE\ndos\n" } else { "one\ndos\n" });
    }
}
