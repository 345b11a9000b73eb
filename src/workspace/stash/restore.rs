//! Putting work back, on top of whatever was committed or edited meanwhile.
//!
//! Every step is a rename, and a file is done once it has left the snapshot. So a restore can be
//! killed and run again, and it also undoes a set-aside that was cut short.

use std::collections::BTreeSet;
use std::fs;

use super::manifest::{Held, INDEX_INFO, MANIFEST};
use super::snapshot::{Snapshot, retire};
use crate::error::{Context as _, Result};
use crate::path::RepoPath;
use crate::process::{os, signal};
use crate::repo::Repo;
use crate::store;
use crate::workspace::spellings::Spellings;
use crate::workspace::{Change, Content, Keeper, Kept, disk};

#[derive(Debug, Default)]
pub struct Restored {
    /// How many paths were set aside.
    pub files: usize,
    /// Work that collides with a newer edit, which stays in place.
    pub kept: Vec<Kept>,
    /// Files that the user had deleted, and that someone has changed since.
    pub not_deleted: Vec<RepoPath>,
    /// Files whose staged version neither the repository nor the snapshot has any more.
    pub not_staged: Vec<RepoPath>,
    /// The manifest was damaged, so deletions and index flags are not back.
    pub was_rebuilt: bool,
}

impl Snapshot {
    pub fn restore(mut self, repo: &Repo) -> Result<Restored> {
        let commit_lock = repo.commit_lock_for_clean_up()?;
        let was_rebuilt = self.manifest.is_lost;
        if was_rebuilt {
            self.manifest.rebuild(repo, &self.dir)?;
        }
        let mut restored = self.restore_files(repo, &BTreeSet::new())?;
        self.restore_index(&commit_lock, &mut restored)?;
        let keeper = Keeper::new(repo);
        for path in self.left_over()? {
            restored.kept.push(self.give_to(&keeper, &path, &self.saved().join(path.as_path()))?);
        }
        signal::crash_point();
        [INDEX_INFO, MANIFEST].iter().try_for_each(|name| store::remove(&self.dir.join(name)))?;
        retire(&repo.store, &self.dir).map(|()| Restored { was_rebuilt, ..restored })
    }

    /// Puts back all files but those that `wait`. The snapshot stays, for `restore` to finish.
    pub fn restore_files(&self, repo: &Repo, wait: &BTreeSet<RepoPath>) -> Result<Restored> {
        // An `--abort` would wipe the work, and writing its entries would settle conflicts unseen.
        repo.refuse_during_operation()?;
        repo.refuse_unmerged()?;
        let files = self.manifest.files.iter().filter(|held| !wait.contains(&held.path));
        let mut restored = Restored { files: self.paths().len(), ..Restored::default() };
        let (keeper, spared) = (Keeper::new(repo), self.folders());
        // After a rename that changes only letter case, the old name may lead to the user's file.
        let named = files.clone().filter(|held| held.on_disk).map(|held| held.path.folded());
        let named = BTreeSet::from_iter(named);
        let mut in_place = BTreeSet::new();
        for held in files.clone().filter(|held| held.on_disk) {
            in_place
                .extend((!disk::exists(&self.saved(), &held.path)?).then(|| held.path.folded()));
        }
        let is_old_name = |held: &Held| !held.on_disk && named.contains(&held.path.folded());
        // Deletions go first, to make room for a file that took a folder's place.
        for held in files.clone().filter(|it| it.is_deleted()) {
            if !in_place.contains(&held.path.folded()) {
                self.restore_deletion(repo, held, &keeper, &mut restored)?;
                disk::prune_folders(repo, &held.path, &spared);
            }
        }
        self.restore_folders(repo)?;
        let mut failure = None;
        for held in files.filter(|held| !is_old_name(held)) {
            // One file that cannot go back must not hold up the others.
            match self.restore_file(repo, held, &keeper) {
                Ok(kept) => restored.kept.extend(kept),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(restored), Err)
    }

    /// Whether the work tree still has the version that took the place of the work.
    fn is_base(&self, repo: &Repo, held: &Held, now: &Content) -> Result<bool> {
        let is_entry = |id| held.base.is_some_and(|it| it.id == id && it.mode == now.mode());
        Ok(is_entry(repo.blob_id(&now.bytes)?)
            || Content::same(self.read_base(repo, &held.path)?.as_ref(), Some(now)))
    }

    fn restore_deletion(
        &self,
        repo: &Repo,
        held: &Held,
        keeper: &Keeper,
        restored: &mut Restored,
    ) -> Result<()> {
        let path = &held.path;
        match disk::read(repo, path)? {
            Some(now) if self.is_base(repo, held, &now)? => disk::write(repo, path, None)?,
            Some(_) => restored.not_deleted.push(path.clone()),
            None => {}
        }
        let folder = self.saved_folder(path);
        if !folder.is_dir() {
            return Ok(());
        }
        if disk::exists(&repo.root, path)? || is_blocked(repo, path)? {
            restored.kept.push(self.give_to(keeper, path, &folder)?);
            return Ok(());
        }
        disk::rename(&folder, &repo.file(path))
    }

    /// Someone may have cleaned away those that were left empty.
    fn restore_folders(&self, repo: &Repo) -> Result<()> {
        for (folder, mode) in &self.manifest.folders {
            let missing = disk::linked_folder(&repo.root, folder).is_none()
                && disk::metadata(&repo.root, folder)?.is_none();
            if missing && fs::create_dir(repo.file(folder)).is_ok() {
                os::set_mode(&repo.file(folder), *mode).cannot("restore", folder)?;
            }
        }
        Ok(())
    }

    fn restore_file(&self, repo: &Repo, held: &Held, keeper: &Keeper) -> Result<Option<Kept>> {
        let path = &held.path;
        if !disk::exists(&self.saved(), path)? {
            return Ok(None);
        }
        if is_blocked(repo, path)? || !self.merge_back(repo, held)? {
            return self.give_to(keeper, path, &self.saved().join(path.as_path())).map(Some);
        }
        if let Some(spelling) = &held.spelling {
            fs::rename(repo.file(path), repo.file(spelling)).cannot("restore", spelling)?;
        }
        Ok(None)
    }

    /// `false`, with nothing changed, if the file collides with what is in its place.
    fn merge_back(&self, repo: &Repo, held: &Held) -> Result<bool> {
        let (path, file) = (&held.path, self.saved().join(held.path.as_path()));
        if !disk::exists(&repo.root, path)? {
            return disk::bring(repo, &file, path).map(|()| true);
        }
        if held.base.is_none() {
            let is_same = disk::same_bytes(&file, &repo.file(path))?;
            return if is_same { disk::bring(repo, &file, path).map(|()| true) } else { Ok(false) };
        }
        let Some(now) = disk::read(repo, path)? else { return Ok(false) };
        if self.is_base(repo, held, &now)? {
            return disk::bring(repo, &file, path).map(|()| true);
        }
        // The result is put on record first, so that a second try knows it when it sees it.
        let results = self.dir.join("merged");
        if disk::read_under(repo, &results, path)?.as_ref() != Some(&now) {
            let (base, saved) = (self.read_base(repo, path)?, self.read(repo, path)?);
            let Some(Some(merged)) = Content::merge(base.as_ref(), saved.as_ref(), Some(&now))
            else {
                return Ok(false);
            };
            disk::create(repo, path, &results.join(path.as_path()), &merged)?;
            let change = Change { old: Some(now), new: Some(merged) };
            if !disk::update(repo, path, &change, &mut Spellings::default())? {
                return Ok(false);
            }
        }
        // The user's own file gets the result too, and goes back, since a program may hold it open.
        let copy = self.dir.join("replaced").join(path.as_path());
        if let Some(saved) = self.read(repo, path)?.filter(|_| copy.symlink_metadata().is_err()) {
            disk::create(repo, path, &copy, &saved)?;
        }
        match disk::read(repo, path)? {
            Some(merged)
                if disk::refill(&file, &disk::bytes_on_disk(repo, path, &merged)?, &merged) =>
            {
                disk::bring(repo, &file, path)
            }
            _ => disk::rename(&file, &copy),
        }
        .map(|()| true)
    }
}

/// Whether something newer has made `path` a folder with files in it, or put a file where it needs a
/// folder. A folder that holds nothing but Python's bytecode is cleared away.
fn is_blocked(repo: &Repo, path: &RepoPath) -> Result<bool> {
    if disk::is_under_a_file(&repo.root, path) {
        return Ok(true);
    }
    if disk::metadata(&repo.root, path)?.is_none_or(|found| !found.is_dir()) {
        return Ok(false);
    }
    let is_bytecode = |file: &std::path::PathBuf| {
        file.parent().is_some_and(|folder| folder.ends_with("__pycache__"))
    };
    if !store::files_below(&repo.file(path))?.iter().all(is_bytecode) {
        return Ok(true);
    }
    store::remove_dir(&repo.file(path)).map(|()| false)
}
