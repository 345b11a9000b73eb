//! Versions of files that could not go back in place. Only the user ever removes them.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::disk::{self, Content};
use crate::error::Result;
use crate::path::RepoPath;
use crate::store::{self, Store};

#[derive(Debug, Clone, Serialize)]
pub struct Kept {
    pub path: RepoPath,
    pub copy: PathBuf,
}

pub struct Keeper {
    dir: PathBuf,
}

impl Keeper {
    pub fn folder(store: &Store) -> PathBuf {
        store.shared.join("kept")
    }

    pub fn new(store: &Store) -> Self {
        Self { dir: Self::folder(store).join(store::stamp()) }
    }

    fn place(&self, path: &RepoPath) -> Kept {
        Kept { path: path.clone(), copy: self.dir.join(path.as_path()) }
    }

    pub fn keep(&self, path: &RepoPath, content: &Content) -> Result<Kept> {
        let kept = self.place(path);
        disk::create(&kept.copy, content).map(|()| kept)
    }

    pub fn take(&self, path: &RepoPath, file: &Path) -> Result<Kept> {
        let kept = self.place(path);
        disk::rename(file, &kept.copy).map(|()| kept)
    }
}
