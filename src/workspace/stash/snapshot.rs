//! Work that is set aside, and the folder that holds it.
//!
//! Only its owner can enter that folder. Files get there by a rename, so they must stay on the work
//! tree's file system. Where the git dir is on another, `files` leads to a folder beside the work tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::manifest::{BASE, FILES, Held, MANIFEST, Manifest, paths_below};
use crate::error::{Context as _, Result};
use crate::path::RepoPath;
use crate::process::os;
use crate::repo::{Entry, Repo};
use crate::store::{self, Store};
use crate::workspace::blobs::merge_entries;
use crate::workspace::{Content, Keeper, Kept, content_of, disk};

#[derive(Debug)]
pub struct Snapshot {
    pub dir: PathBuf,
    pub(super) manifest: Manifest,
}

impl Snapshot {
    pub fn folder(store: &Store) -> PathBuf {
        store.local.join("wip")
    }

    /// Work that is set aside in this worktree, newest first.
    pub fn all(store: &Store) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for dir in store::list(&Self::folder(store))?.into_iter().rev() {
            all.extend(Manifest::load(&dir)?.map(|manifest| Self { dir, manifest }));
        }
        Ok(all)
    }

    /// Clears away the folders that hold no work.
    pub fn remove_unused(store: &Store) -> Result<()> {
        for dir in store::list(&Self::folder(store))? {
            if Manifest::load(&dir)?.is_none() {
                retire(store, &dir)?;
            }
        }
        Ok(())
    }

    pub(super) fn make_folders(&self, repo: &Repo) -> Result<()> {
        os::make_private_dir(&self.dir)?;
        let beside = repo.root.parent().filter(|parent| {
            !os::on_one_device(&self.dir, &repo.root)
                && os::on_one_device(parent, &repo.root)
                && os::is_writable(parent)
        });
        let Some(beside) = beside else { return store::make_dir(&self.saved()) };
        let there = beside.join(format!(".git-fix-held-{}", store::stamp()));
        os::symlink(there.join(FILES), self.saved()).cannot("write", self.saved().display())?;
        os::make_private_dir(&there)?;
        // It may lie in another repository's work tree.
        store::write(&there.join(".gitignore"), b"*\n")?;
        store::make_dir(&there.join(FILES))
    }

    pub(super) fn save_manifest(&self) -> Result<()> {
        store::save(&self.dir.join(MANIFEST), &self.manifest)?;
        [self.dir.join(MANIFEST), self.dir.clone()].iter().try_for_each(|path| store::sync(path))
    }

    /// The user's files, each under its own path.
    pub fn saved(&self) -> PathBuf {
        self.dir.join(FILES)
    }

    /// What HEAD had, as checked out.
    pub(super) fn base(&self) -> PathBuf {
        self.dir.join(BASE)
    }

    /// Where the folder is that stood in the place of HEAD's file `path`.
    pub(super) fn saved_folder(&self, path: &RepoPath) -> PathBuf {
        holding_folder(&self.dir).join(FOLDERS).join(path.as_path())
    }

    /// Moves something that it holds to the versions that only the user removes.
    pub(super) fn give_to(&self, keeper: &Keeper, path: &RepoPath, file: &Path) -> Result<Kept> {
        keeper.take(path, file, &holding_folder(&self.dir).join(KEPT))
    }

    /// The files that it has not given back.
    pub(super) fn left_over(&self) -> Result<BTreeSet<RepoPath>> {
        paths_below(&self.saved())
    }

    /// Those that its files were in. They stay in the work tree, empty or not.
    pub fn folders(&self) -> BTreeSet<RepoPath> {
        self.manifest.folders.iter().map(|(folder, _)| folder.clone()).collect()
    }

    pub fn read(&self, repo: &Repo, path: &RepoPath) -> Result<Option<Content>> {
        disk::read_under(repo, &self.saved(), path)
    }

    pub(super) fn read_base(&self, repo: &Repo, path: &RepoPath) -> Result<Option<Content>> {
        disk::read_under(repo, &self.base(), path)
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
        let (base, saved) = (self.read_base(repo, path)?, self.read(repo, path)?);
        Ok(Content::merge_fix(base.as_ref(), saved.as_ref(), content).is_some()
            && (held.staged() == held.base
                || merge_entries(repo, path, [held.base, held.staged(), entry()?])?.is_some()))
    }

    /// Whether the work tree's file has the work in it again, as when an editor has saved it. It
    /// must have most of the words that the work brought, which no formatter would make up.
    pub fn is_back_in_place(&self, repo: &Repo, path: &RepoPath) -> Result<bool> {
        const MOST_BYTES: u64 = 16 * 1024 * 1024;
        let is_small = |root: &Path| {
            disk::metadata(root, path).map(|it| it.is_some_and(|it| it.len() <= MOST_BYTES))
        };
        if !(is_small(&repo.root)? && is_small(&self.saved())?) {
            return Ok(false);
        }
        let (base, saved) = (self.read_base(repo, path)?, self.read(repo, path)?);
        let now = disk::read(repo, path)?;
        let [base, saved, now] = [&base, &saved, &now].map(Option::as_ref);
        let typed = &Content::words(saved) - &Content::words(base);
        let found = (&typed & &Content::words(now)).len();
        Ok(found > 0 && 2 * found >= typed.len() && Content::may_have_change(now, base, saved))
    }

    /// What was staged for `path`, if that is neither HEAD's version nor the saved file.
    pub fn only_staged(&self, repo: &Repo, path: &RepoPath) -> Result<Option<Content>> {
        let held = self.held(path).filter(|held| held.staged() != held.base);
        let Some(entry) = held.and_then(Held::staged) else { return Ok(None) };
        let (staged, saved) = (content_of(repo, path, entry)?, self.read(repo, path)?);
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
}

/// Beside `files`: folders that were in a file's way, and what `kept/` links to.
const FOLDERS: &str = "folders";
const KEPT: &str = "kept";

/// The folder that `files` really is in.
fn holding_folder(dir: &Path) -> PathBuf {
    let files = std::fs::read_link(dir.join(FILES)).ok();
    files.as_deref().and_then(Path::parent).unwrap_or(dir).to_owned()
}

/// For a snapshot whose `files` is empty. What else it may hold is archived.
pub(super) fn retire(store: &Store, dir: &Path) -> Result<()> {
    let holding = holding_folder(dir);
    let has_files = |name| store::files_below(&holding.join(name)).map(|files| !files.is_empty());
    let is_needed = has_files(KEPT)? || has_files(FOLDERS)?;
    if holding != dir && !is_needed {
        store::remove_dir(&holding)?;
    }
    let name = dir.file_name().unwrap_or_default();
    if holding == dir && is_needed {
        disk::rename(dir, &Keeper::folder(store).join(name))
    } else if dir.join("replaced").exists() {
        disk::rename(dir, &Keeper::pruned_folder(store).join(name))
    } else {
        store::remove_dir(dir)
    }
}
