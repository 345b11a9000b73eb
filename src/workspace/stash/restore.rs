//! Putting work back, on top of whatever was committed or edited meanwhile.
//!
//! Every step is a rename, and a file is done once it has left the snapshot. So a restore can be
//! killed and run again, and it also undoes a set-aside that was cut short.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Snapshot;
use super::snapshot::{Held, MANIFEST, PACK};
use crate::error::{Context as _, Result};
use crate::path::RepoPath;
use crate::process::{os, signal};
use crate::repo::{CommitLock, Entry, IndexEntry, Repo};
use crate::store::{self, Store};
use crate::workspace::blobs::merge_entries;
use crate::workspace::{Content, Keeper, Kept, content_of, disk};

#[derive(Debug, Default, Serialize)]
pub struct Restored {
    /// How many paths were set aside.
    pub files: usize,
    /// Work that collides with a newer edit, which stays in place.
    pub kept: Vec<Kept>,
    /// Where the files are that gates had made in the place of untracked ones.
    pub displaced: Option<PathBuf>,
}

/// The index entries that an earlier try merged. A second merge might not give the same result.
#[derive(Default, Serialize, Deserialize)]
struct Merged {
    entries: Vec<(RepoPath, Option<Entry>)>,
}

impl Snapshot {
    /// Where snapshots go that are restored, with the versions that were merged or replaced.
    pub fn archive(store: &Store) -> PathBuf {
        store.shared.join("restored")
    }

    pub(super) fn retire(store: &Store, dir: &Path) -> Result<()> {
        if dir.join("replaced").exists() {
            disk::rename(dir, &Self::archive(store).join(dir.file_name().unwrap_or_default()))
        } else {
            store::remove_dir(dir)
        }
    }

    pub fn restore(&self, repo: &Repo) -> Result<Restored> {
        let commit_lock = repo.commit_lock_for_clean_up()?;
        // An `--abort` would wipe the work, and writing its entries would settle conflicts unseen.
        repo.refuse_during_operation()?;
        repo.refuse_unmerged()?;
        let files = &self.manifest.files;
        let mut restored = Restored { files: files.len(), ..Restored::default() };
        let keeper = Keeper::new(&repo.store);
        let archive = Self::archive(&repo.store).join(self.dir.file_name().unwrap_or_default());
        // Deletions go first, to make room for a file that took a folder's place.
        for held in files.iter().filter(|held| !held.on_disk && held.base.is_some()) {
            let (base, now) =
                (disk::read(&self.base(), &held.path)?, disk::read(&repo.root, &held.path)?);
            if Content::same(base.as_ref(), now.as_ref()) {
                disk::write(repo, &held.path, None)?;
            }
        }
        self.restore_folders(repo)?;
        let mut failure = None;
        for held in files {
            if held.regenerated
                && disk::exists(&self.saved(), &held.path)?
                && disk::exists(&repo.root, &held.path)?
            {
                disk::rename(
                    &repo.file(&held.path),
                    &self.dir.join("replaced").join(held.path.as_path()),
                )?;
                restored.displaced = Some(archive.join("replaced"));
            }
            // One file that cannot go back must not hold up the others.
            match self.restore_file(repo, held, &keeper) {
                Ok(kept) => restored.kept.extend(kept),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(()), Err)?;
        restored.kept.extend(self.restore_index(&commit_lock)?);
        signal::crash_point();
        store::remove(&self.dir.join(MANIFEST))?;
        Self::retire(&repo.store, &self.dir)?;
        Ok(restored)
    }

    fn restore_folders(&self, repo: &Repo) -> Result<()> {
        for (folder, mode) in &self.manifest.folders {
            let missing = disk::linked_folder(&repo.root, folder).is_none()
                && disk::metadata(&repo.root, folder)?.is_none();
            if missing && std::fs::create_dir(repo.file(folder)).is_ok() {
                os::set_mode(&repo.file(folder), *mode).cannot("restore", folder)?;
            }
        }
        Ok(())
    }

    fn restore_file(&self, repo: &Repo, held: &Held, keeper: &Keeper) -> Result<Option<Kept>> {
        let path = &held.path;
        let file = self.saved().join(path.as_path());
        if !disk::exists(&self.saved(), path)? {
            return Ok(None);
        }
        if is_blocked(repo, path)? {
            return keeper.take(path, &file).map(Some);
        }
        if !disk::exists(&repo.root, path)? {
            return disk::bring(repo, &file, path).map(|()| None);
        }
        if held.base.is_none() {
            return if disk::same_bytes(&file, &repo.file(path))? {
                disk::bring(repo, &file, path).map(|()| None)
            } else {
                keeper.take(path, &file).map(Some)
            };
        }
        let (base, now) = (disk::read(&self.base(), path)?, disk::read(&repo.root, path)?);
        if Content::same(base.as_ref(), now.as_ref()) {
            return disk::bring(repo, &file, path).map(|()| None);
        }
        // The result is put on record first, so that a second try knows it when it sees it.
        let results = self.dir.join("merged");
        if disk::read(&results, path)? != now {
            let saved = disk::read(&self.saved(), path)?;
            let Some(Some(merged)) = Content::merge(base.as_ref(), saved.as_ref(), now.as_ref())
            else {
                return keeper.take(path, &file).map(Some);
            };
            disk::create(&results.join(path.as_path()), &merged)?;
            disk::write(repo, path, Some(&merged))?;
        }
        disk::rename(&file, &self.dir.join("replaced").join(path.as_path())).map(|()| None)
    }

    fn restore_index(&self, commit_lock: &CommitLock<'_>) -> Result<Vec<Kept>> {
        let repo = commit_lock.repo();
        let tracked: Vec<_> =
            self.manifest.files.iter().filter(|held| !held.is_untracked()).collect();
        if tracked.is_empty() {
            return Ok(Vec::new());
        }
        let staged = || {
            tracked
                .iter()
                .filter(|held| held.staged() != held.base)
                .filter_map(|held| held.staged())
        };
        if let (true, Some(pack)) =
            (staged().any(|entry| !repo.has(entry.id)), store::read(&self.dir.join(PACK))?)
        {
            repo.unpack(pack)?;
        }
        let lock = commit_lock.lock_index()?;
        let now = lock.index().entries(tracked.iter().map(|held| &held.path))?;
        let record = self.dir.join("merged.json");
        let mut earlier: Merged = store::load(&record)?.unwrap_or_default();
        let (mut entries, mut kept) = (BTreeMap::new(), Vec::new());
        for held in tracked {
            let now = now.get(&held.path).copied().flatten().map(|now| now.entry);
            let flags = held.index.map(|index| index.flags).unwrap_or_default();
            if now == held.base || now == held.index.map(|index| index.entry) {
                entries.insert(held.path.clone(), held.index);
            } else if flags.intent_to_add {
                // Someone has staged it for real.
            } else if earlier.entries.contains(&(held.path.clone(), now)) {
                entries.insert(held.path.clone(), now.map(|entry| IndexEntry { entry, flags }));
            } else if let Some(merged) =
                merge_entries(repo, &held.path, [held.base, held.staged(), now])?
            {
                earlier.entries.push((held.path.clone(), merged));
                entries.insert(held.path.clone(), merged.map(|entry| IndexEntry { entry, flags }));
            } else if let Some(staged) = held.staged() {
                kept.push(
                    Keeper::new(&repo.store)
                        .keep(&held.path, &content_of(repo, &held.path, staged)?)?,
                );
            }
        }
        lock.index().restore(&entries)?;
        lock.index().refresh()?;
        store::save(&record, &earlier)?;
        lock.write().map(|()| kept)
    }
}

/// Whether something newer has made `path` a full folder, or put a file where it needs a folder.
fn is_blocked(repo: &Repo, path: &RepoPath) -> Result<bool> {
    let is_file =
        |folder| repo.root.join(folder).symlink_metadata().is_ok_and(|found| !found.is_dir());
    let is_folder = disk::metadata(&repo.root, path)?.is_some_and(|found| found.is_dir());
    Ok(path.folders().any(is_file) || (is_folder && !store::list(&repo.file(path))?.is_empty()))
}
