//! The list of what is set aside, and what can be told without it.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::path::RepoPath;
use crate::repo::{Entry, Flags, IndexEntry, Repo};
use crate::store;
use crate::workspace::blobs::write_blob;
use crate::workspace::disk;

/// The names in a snapshot's folder. docs/safety.md shows some of them.
pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const FILES: &str = "files";
pub(super) const BASE: &str = "base";
pub(super) const PACK: &str = "staged.pack";
pub(super) const INDEX_INFO: &str = "index-info";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Held {
    pub path: RepoPath,
    /// What HEAD had.
    pub base: Option<Entry>,
    pub index: Option<IndexEntry>,
    pub on_disk: bool,
    /// The file's name on disk, where that differs in letter case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spelling: Option<RepoPath>,
}

impl Held {
    pub fn staged(&self) -> Option<Entry> {
        self.index.filter(|index| !index.flags.intent_to_add).map(|index| index.entry)
    }

    pub fn is_untracked(&self) -> bool {
        self.base.is_none() && self.index.is_none()
    }

    pub fn is_deleted(&self) -> bool {
        !self.on_disk && self.base.is_some()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    /// In the order of their paths.
    pub files: Vec<Held>,
    /// The folders that those files were in, with their permission bits.
    pub folders: Vec<(RepoPath, u32)>,
    /// The stored one is damaged or gone, and this has only the paths that the folder shows.
    #[serde(skip)]
    pub is_lost: bool,
}

pub(super) fn paths_below(dir: &Path) -> Result<BTreeSet<RepoPath>> {
    Ok(store::files_below(dir)?.iter().filter_map(|file| RepoPath::from_path(file)).collect())
}

impl Manifest {
    /// `None` if the folder holds no work: nothing has moved into it yet, or all is back.
    pub fn load(dir: &Path) -> Result<Option<Self>> {
        if let Some(whole) = store::load_if_whole(&dir.join(MANIFEST))? {
            return Ok(Some(whole));
        }
        let mut paths = paths_below(&dir.join(FILES))?;
        let staged = store::read(&dir.join(INDEX_INFO))?.unwrap_or_default();
        paths.extend(Repo::parse_index_info(&staged).into_keys());
        let held = |path| Held { path, base: None, index: None, on_disk: true, spelling: None };
        let files = Vec::from_iter(paths.into_iter().map(held));
        Ok((!files.is_empty()).then(|| Self { files, folders: Vec::new(), is_lost: true }))
    }

    /// Works out HEAD's and the staged versions again. Deletions and index flags cannot be.
    pub fn rebuild(&mut self, repo: &Repo, dir: &Path) -> Result<()> {
        let staged = store::read(&dir.join(INDEX_INFO))?.unwrap_or_default();
        let staged = Repo::parse_index_info(&staged);
        for held in &mut self.files {
            if let Some(base) = disk::read_under(repo, &dir.join(BASE), &held.path)? {
                let id = write_blob(repo, &held.path, &base)?;
                held.base = Some(Entry { mode: base.mode(), id });
            }
            let entry = staged.get(&held.path).copied().unwrap_or(held.base);
            held.index = entry.map(|entry| IndexEntry { entry, flags: Flags::default() });
        }
        Ok(())
    }
}
