//! Setting work aside.
//!
//! Files are renamed, never copied, so each is in exactly one place at every moment, and a program
//! that holds one open keeps writing to it. Folders stay. Staged content goes into a pack, which no
//! garbage collection can reach. The manifest is written before anything moves.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;

use super::manifest::{Held, INDEX_INFO, Manifest, PACK};
use super::snapshot::{Snapshot, retire};
use crate::error::{Context as _, Result};
use crate::path::RepoPath;
use crate::process::{os, signal};
use crate::repo::{Files, IndexLock, Oid, Repo, Status};
use crate::store;
use crate::workspace::disk;
use crate::workspace::spellings::Spellings;

impl Snapshot {
    /// Records `paths` as they are. Nothing in the checkout changes yet.
    pub fn prepare(
        repo: &Repo,
        tree: Oid,
        status: &Status,
        paths: &BTreeSet<RepoPath>,
    ) -> Result<Self> {
        let maybe_indexed = paths.iter().filter(|path| !status.untracked.contains(path));
        let index = repo.index().entries(maybe_indexed)?;
        let (mut files, mut folders) = (Vec::new(), BTreeMap::new());
        let mut spellings = Spellings::default();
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
            // An untracked file has its name from its folder.
            let spelling = if in_head { spellings.other(repo, path) } else { None };
            files.push(Held { path: path.clone(), base, index: entry, on_disk, spelling });
            for folder in path.folders().filter_map(RepoPath::from_path) {
                if !folders.contains_key(&folder) {
                    let found = disk::metadata(&repo.root, &folder)?.filter(|found| found.is_dir());
                    folders.extend(found.map(|found| (folder, os::mode(&found))));
                }
            }
        }
        note_case_renames(repo, &mut files);
        let manifest = Manifest { files, folders: folders.into_iter().collect(), is_lost: false };
        let snapshot = Self { dir: Self::folder(&repo.store).join(store::stamp()), manifest };
        if let Err(error) = snapshot.write(repo) {
            retire(&repo.store, &snapshot.dir)?;
            return Err(error);
        }
        Ok(snapshot)
    }

    fn write(&self, repo: &Repo) -> Result<()> {
        let files = &self.manifest.files;
        self.make_folders(repo)?;
        let bases = files.iter().filter(|held| held.base.is_some());
        let bases: Files = bases.map(|held| (held.path.clone(), held.base)).collect();
        if !bases.is_empty() {
            repo.check_out(&bases, &self.base())?;
        }
        let staged = files.iter().filter(|held| held.staged() != held.base);
        let staged: Files = staged.map(|held| (held.path.clone(), held.staged())).collect();
        if !staged.is_empty() {
            let pack = repo.pack(staged.values().flatten().map(|entry| entry.id))?;
            store::write(&self.dir.join(PACK), &pack)?;
            store::sync(&self.dir.join(PACK))?;
        }
        signal::crash_point();
        self.save_manifest()?;
        // Last, since it makes a folder without a manifest one that holds work.
        if !staged.is_empty() {
            store::write(&self.dir.join(INDEX_INFO), &repo.index_info(&staged))?;
        }
        Ok(())
    }

    /// Makes the recorded paths what HEAD has, on disk and in the index. Gives those that no rename
    /// can move, such as a mount point, which stay as they are.
    pub fn clear(&mut self, repo: &Repo, lock: IndexLock<'_>) -> Result<BTreeSet<RepoPath>> {
        let mut stuck = BTreeSet::new();
        for held in self.manifest.files.iter().filter(|held| held.on_disk) {
            if disk::exists(&repo.root, &held.path)?
                && !move_out(repo, &held.path, &self.saved().join(held.path.as_path()))?
            {
                stuck.insert(held.path.clone());
            }
        }
        for Held { path, .. } in self.manifest.files.iter().filter(|held| held.is_deleted()) {
            let is_folder = disk::metadata(&repo.root, path)?.is_some_and(|found| found.is_dir());
            if is_folder && !move_out(repo, path, &self.saved_folder(path))? {
                stuck.insert(path.clone());
            }
        }
        if !stuck.is_empty() {
            self.manifest.files.retain(|held| !stuck.contains(&held.path));
            self.save_manifest()?;
        }
        let tracked = Vec::from_iter(self.manifest.files.iter().filter(|it| !it.is_untracked()));
        for held in &tracked {
            // A file that is there again has just been saved by someone.
            if let Some(base) = self.read_base(repo, &held.path)?
                && !disk::exists(&repo.root, &held.path)?
            {
                disk::write(repo, &held.path, Some(&base))?;
            }
        }
        if !tracked.is_empty() {
            lock.index()
                .set(&tracked.iter().map(|held| (held.path.clone(), held.base)).collect())?;
            lock.index().refresh()?;
            lock.write()?;
        }
        Ok(stuck)
    }
}

/// Says whether a rename could do it.
fn move_out(repo: &Repo, path: &RepoPath, to: &std::path::Path) -> Result<bool> {
    store::make_parent(to)?;
    signal::crash_point();
    match fs::rename(repo.file(path), to) {
        Err(e) if matches!(e.kind(), ErrorKind::CrossesDevices | ErrorKind::ResourceBusy) => {
            Ok(false)
        }
        moved => moved.map(|()| true).cannot("set aside", path),
    }
}

/// Where names ignore case, the old name of such a rename still leads to the file. It is gone all
/// the same.
fn note_case_renames(repo: &Repo, files: &mut [Held]) {
    if repo.settings.flag("core.ignoreCase") != Some(true) {
        return;
    }
    let file = |held: &Held| os::signature(&repo.file(&held.path));
    let new = files.iter().filter(|held| held.base.is_none());
    let new = BTreeMap::from_iter(new.map(|held| (held.path.folded(), file(held))));
    for old in files.iter_mut().filter(|held| held.base.is_some()) {
        if new.get(&old.path.folded()) == Some(&file(old)) {
            (old.on_disk, old.spelling) = (false, None);
        }
    }
}
