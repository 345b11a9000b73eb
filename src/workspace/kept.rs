//! Versions of files that could not stay in place. Only the user ever removes them.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Content, disk};
use crate::console::Console;
use crate::error::{Context as _, Result};
use crate::path::RepoPath;
use crate::process::{os, signal};
use crate::repo::Repo;
use crate::store::{self, Store};

#[derive(Debug, Clone, Serialize)]
pub struct Kept {
    pub path: RepoPath,
    pub copy: PathBuf,
}

pub struct Keeper<'r> {
    repo: &'r Repo,
    dir: PathBuf,
}

impl<'r> Keeper<'r> {
    pub fn folder(store: &Store) -> PathBuf {
        store.shared.join("kept")
    }

    /// For snapshots that are restored, and versions that were merged or replaced.
    pub fn pruned_folder(store: &Store) -> PathBuf {
        store.shared.join("restored")
    }

    /// What a fixer left half done in its own worktree is nobody's work, and is pruned in time.
    pub fn new(repo: &'r Repo) -> Self {
        let folder = if repo.is_fixers_worktree() { Self::pruned_folder } else { Self::folder };
        Self::under(repo, &folder(&repo.store))
    }

    /// For versions that may be pruned with the rest of that folder.
    pub(super) fn under(repo: &'r Repo, folder: &Path) -> Self {
        Self { repo, dir: folder.join(store::stamp()) }
    }

    fn place(&self, path: &RepoPath) -> Result<Kept> {
        os::make_private_dir(&self.dir)?;
        Ok(Kept { path: path.clone(), copy: self.dir.join(path.as_path()) })
    }

    pub fn keep(&self, path: &RepoPath, content: &Content) -> Result<Kept> {
        let kept = self.place(path)?;
        disk::create(self.repo, path, &kept.copy, content)?;
        // The caller is about to overwrite the only other copy.
        content.permissions.map_or(Ok(()), |_| store::sync(&kept.copy)).map(|()| kept)
    }

    pub(super) fn keep_staged(
        &self,
        path: &RepoPath,
        staged: &Content,
        console: &dyn Console,
    ) -> Result<()> {
        let copy = self.keep(path, staged)?.copy;
        let copy = copy.display();
        console.warn(&format!("the version of {path} that you had staged is kept in {copy}"));
        Ok(())
    }

    /// Moves a file or a folder. One on another file system goes under `nearby`, and is linked to.
    pub(super) fn take(&self, path: &RepoPath, file: &Path, nearby: &Path) -> Result<Kept> {
        let kept = self.place(path)?;
        store::make_parent(&kept.copy)?;
        signal::crash_point();
        match fs::rename(file, &kept.copy) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                let there = nearby.join(path.as_path());
                os::symlink(&there, &kept.copy).cannot("write", kept.copy.display())?;
                disk::rename(file, &there)
            }
            moved => moved.cannot("move", file.display()),
        }
        .map(|()| kept)
    }
}

pub(super) fn tell_overwritten(kept: &[Kept], console: &dyn Console) {
    for Kept { path, copy } in kept {
        console.warn(&format!(
            "{path} had changed on top of a fix that was rolled back; that version is kept in {}",
            copy.display()
        ));
    }
}
