//! Setting work aside.
//!
//! Files are moved, not copied, into a folder of the store, so each is in exactly one place at
//! every moment, with its bytes and its mode. Staged content goes into a pack there, which no
//! garbage collection can reach. The manifest is written before anything moves.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::path::RepoPath;
use crate::process::{os, signal};
use crate::repo::{CommitLock, Entry, Files, IndexEntry, Oid, Repo, Status};
use crate::store::{self, Store};
use crate::workspace::blobs::merge_entries;
use crate::workspace::{Content, content_of, disk};

pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const PACK: &str = "staged.pack";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Held {
    pub path: RepoPath,
    /// What HEAD had.
    pub base: Option<Entry>,
    pub index: Option<IndexEntry>,
    pub on_disk: bool,
    /// A gate makes this untracked file anew, so what stands in its place is nobody's work.
    pub regenerated: bool,
}

impl Held {
    pub fn staged(&self) -> Option<Entry> {
        self.index.filter(|index| !index.flags.intent_to_add).map(|index| index.entry)
    }

    pub fn is_untracked(&self) -> bool {
        self.base.is_none() && self.index.is_none()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    /// In the order of their paths.
    pub files: Vec<Held>,
    /// Permission bits of the folders that may go with their last file.
    pub folders: Vec<(RepoPath, u32)>,
}

#[derive(Debug)]
pub struct Snapshot {
    pub dir: PathBuf,
    pub(super) manifest: Manifest,
}

impl Snapshot {
    pub fn folder(store: &Store) -> PathBuf {
        store.local.join("wip")
    }

    /// Clears away folders without a manifest: nothing has moved into them yet, or all is back.
    pub fn remove_unused(store: &Store) -> Result<()> {
        let dirs = store::list(&Self::folder(store))?;
        dirs.iter()
            .filter(|dir| !dir.join(MANIFEST).exists())
            .try_for_each(|dir| Self::retire(store, dir))
    }

    /// Work that is set aside in this worktree, newest first.
    pub fn all(store: &Store) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for dir in store::list(&Self::folder(store))?.into_iter().rev() {
            all.extend(store::load(&dir.join(MANIFEST))?.map(|manifest| Self { dir, manifest }));
        }
        Ok(all)
    }

    /// Records `paths` as they are. Nothing in the checkout changes yet.
    pub fn prepare(
        repo: &Repo,
        tree: Oid,
        status: &Status,
        paths: &BTreeSet<RepoPath>,
    ) -> Result<Self> {
        let dir = Self::folder(&repo.store).join(store::stamp());
        let maybe_indexed = paths.iter().filter(|path| !status.untracked.contains(path));
        let index = repo.index().entries(maybe_indexed)?;
        let (mut files, mut folders) = (Vec::new(), BTreeMap::new());
        for path in paths {
            let change = status.tracked.get(path);
            let in_head = change.is_some() || !status.untracked.contains(path);
            let base = if in_head { repo.file_entry(tree, path)? } else { None };
            let mut entry = index.get(path).copied().flatten();
            if let Some((entry, change)) = entry.as_mut().zip(change) {
                // Once such a file is deleted, git's status says only that.
                entry.flags.intent_to_add =
                    change.intent_to_add || (base.is_none() && !change.staged);
            }
            let on_disk = disk::exists(&repo.root, path)?;
            files.push(Held {
                path: path.clone(),
                base,
                index: entry,
                on_disk,
                regenerated: false,
            });
            for folder in path.folders().filter_map(RepoPath::from_path) {
                if !folders.contains_key(&folder) {
                    let found = disk::metadata(&repo.root, &folder)?.filter(|found| found.is_dir());
                    folders.extend(found.map(|found| (folder, os::mode(&found))));
                }
            }
        }
        let snapshot =
            Self { dir, manifest: Manifest { files, folders: folders.into_iter().collect() } };
        if let Err(error) = snapshot.write(repo) {
            store::remove_dir(&snapshot.dir)?;
            return Err(error);
        }
        Ok(snapshot)
    }

    fn write(&self, repo: &Repo) -> Result<()> {
        let files = &self.manifest.files;
        store::make_dir(&self.saved())?;
        let bases: Files = files
            .iter()
            .filter(|held| held.base.is_some())
            .map(|held| (held.path.clone(), held.base))
            .collect();
        if !bases.is_empty() {
            repo.check_out(&bases, &self.base())?;
        }
        let staged = files.iter().filter(|held| held.staged() != held.base);
        let staged: Files = staged.map(|held| (held.path.clone(), held.staged())).collect();
        if !staged.is_empty() {
            store::write(
                &self.dir.join(PACK),
                &repo.pack(staged.values().flatten().map(|entry| entry.id))?,
            )?;
            store::write(&self.dir.join("index-info"), &repo.index_info(&staged))?;
            store::sync(&self.dir.join(PACK))?;
        }
        signal::crash_point();
        self.save_manifest()
    }

    pub(super) fn save_manifest(&self) -> Result<()> {
        store::save(&self.dir.join(MANIFEST), &self.manifest)?;
        [self.dir.join(MANIFEST), self.dir.clone()].iter().try_for_each(|path| store::sync(path))
    }

    /// Makes the recorded paths what HEAD has, on disk and in the index.
    pub fn clear(&self, commit_lock: &CommitLock<'_>) -> Result<()> {
        let repo = commit_lock.repo();
        let files = &self.manifest.files;
        let lock = files
            .iter()
            .any(|held| !held.is_untracked())
            .then(|| commit_lock.lock_index())
            .transpose()?;
        for held in files {
            if disk::exists(&repo.root, &held.path)? {
                disk::rename(&repo.file(&held.path), &self.saved().join(held.path.as_path()))?;
            }
        }
        for held in files.iter().filter(|held| held.on_disk && held.base.is_none()) {
            disk::prune_folders(repo, &held.path);
        }
        for held in files {
            // A file that is there again has just been saved by someone.
            if let Some(base) = disk::read(&self.base(), &held.path)?
                && !disk::exists(&repo.root, &held.path)?
            {
                disk::write(repo, &held.path, Some(&base))?;
            }
        }
        let Some(lock) = lock else { return Ok(()) };
        let tracked = files.iter().filter(|held| !held.is_untracked());
        lock.index().set(&tracked.map(|held| (held.path.clone(), held.base)).collect())?;
        lock.index().refresh()?;
        lock.write()
    }

    /// The user's files, each under its own path.
    pub fn saved(&self) -> PathBuf {
        self.dir.join("files")
    }

    /// What HEAD had, as checked out.
    pub(super) fn base(&self) -> PathBuf {
        self.dir.join("base")
    }

    fn held(&self, path: &RepoPath) -> Option<&Held> {
        let files = &self.manifest.files;
        files.binary_search_by(|held| held.path.cmp(path)).ok().map(|index| &files[index])
    }

    pub fn paths(&self) -> impl ExactSizeIterator<Item = &RepoPath> {
        self.manifest.files.iter().map(|held| &held.path)
    }

    pub fn holds(&self, path: &RepoPath) -> bool {
        self.held(path).is_some()
    }

    /// Whether it holds `path`, and HEAD has no such file.
    pub fn holds_new(&self, path: &RepoPath) -> bool {
        self.held(path).is_some_and(|held| held.base.is_none())
    }

    /// Whether the work in `path` could be put back on top of this new version.
    pub fn can_carry(
        &self,
        repo: &Repo,
        path: &RepoPath,
        content: Option<&Content>,
        entry: impl FnOnce() -> Result<Option<Entry>>,
    ) -> Result<bool> {
        let Some(held) = self.held(path) else { return Ok(true) };
        if held.base.is_none() {
            return Ok(false);
        }
        let (base, saved) = (disk::read(&self.base(), path)?, disk::read(&self.saved(), path)?);
        Ok(Content::merge(base.as_ref(), saved.as_ref(), content).is_some()
            && (held.staged() == held.base
                || merge_entries(repo, path, [held.base, held.staged(), entry()?])?.is_some()))
    }

    /// What was staged for `path`, if that is neither HEAD's version nor the saved file.
    pub fn only_staged(&self, repo: &Repo, path: &RepoPath) -> Result<Option<Content>> {
        let held = self.held(path).filter(|held| held.staged() != held.base);
        let Some(entry) = held.and_then(Held::staged) else { return Ok(None) };
        let (staged, saved) = (content_of(repo, path, entry)?, disk::read(&self.saved(), path)?);
        Ok(Some(staged).filter(|staged| saved.is_none_or(|saved| saved.bytes != staged.bytes)))
    }

    /// These files are not put back. Their saved versions go to the archive with the snapshot.
    pub fn release(&mut self, paths: &BTreeSet<RepoPath>) -> Result<()> {
        for path in paths {
            if disk::exists(&self.saved(), path)? {
                disk::rename(
                    &self.saved().join(path.as_path()),
                    &self.dir.join("replaced").join(path.as_path()),
                )?;
            }
        }
        self.manifest.files.retain(|held| !paths.contains(&held.path));
        self.save_manifest()
    }

    /// Notes the untracked files that a gate has made anew.
    pub fn note_regenerated(&mut self, made: &BTreeSet<RepoPath>) -> Result<()> {
        for held in self.manifest.files.iter_mut().filter(|held| held.is_untracked()) {
            held.regenerated |= made.contains(&held.path);
        }
        self.save_manifest()
    }

    /// If the work tree has again exactly what was saved, gives that up for HEAD's version, and
    /// returns both.
    pub fn give_up_if_repeated(
        &self,
        repo: &Repo,
        path: &RepoPath,
    ) -> Result<Option<(Content, Content)>> {
        let (saved, base) = (disk::read(&self.saved(), path)?, disk::read(&self.base(), path)?);
        let now = disk::read(&repo.root, path)?;
        let Some((saved, base)) =
            saved.zip(base).filter(|(saved, _)| Content::same(Some(saved), now.as_ref()))
        else {
            return Ok(None);
        };
        disk::write(repo, path, Some(&base))?;
        disk::rename(
            &self.saved().join(path.as_path()),
            &self.dir.join("replaced").join(path.as_path()),
        )?;
        Ok(Some((saved, base)))
    }
}
