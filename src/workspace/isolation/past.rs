//! A worktree of ours at some commit, with the checkout's dependencies, for a linter or the gates to run in.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use super::clean;
use super::dependencies::Dependencies;
use super::placed::Placement;
use super::planner::Packages;
use crate::console::Console;
use crate::error::{Context as _, Result};
use crate::path::RepoPath;
use crate::process::{os, signal};
use crate::repo::{Mode, Oid, Repo};
use crate::store::{self, Lock};
use crate::workspace::{LeftInPlace, worktree};

pub struct PastTree {
    pub worktree: Repo,
    pub commit: Oid,
    /// The checkout's files and folders that it is given, where its commit has none.
    dependencies: BTreeSet<RepoPath>,
    _lock: Lock,
}

impl PastTree {
    /// Waits for any other command that is using the one of this name. `setup` runs once the dependencies are there.
    pub fn open(
        checkout: &Repo,
        console: &dyn Console,
        place: (&str, Oid),
        left_in_place: &LeftInPlace,
        setup: Option<&str>,
    ) -> Result<Self> {
        Self::open_with(checkout, console, place, left_in_place, setup, Packages::Linked)
    }

    pub(super) fn open_with(
        checkout: &Repo,
        console: &dyn Console,
        (name, commit): (&str, Oid),
        left_in_place: &LeftInPlace,
        setup: Option<&str>,
        packages: Packages,
    ) -> Result<Self> {
        signal::defer();
        let (file, mut has_waited) = (checkout.store.local.join(format!("{name}.lock")), false);
        let lock = loop {
            signal::check()?;
            match Lock::take(&file, Duration::from_millis(200))? {
                Some(lock) => break lock,
                None if std::mem::replace(&mut has_waited, true) => {}
                None => console.note("waiting for another command that uses the same worktree"),
            }
        };
        let (worktree, found) =
            (checkout.own_worktree(name, commit)?, Dependencies::find(checkout, left_in_place)?);
        let mut past = Self { worktree, commit, dependencies: found.entries.clone(), _lock: lock };
        unlink_above(&past.worktree)?;
        found.supply(&mut past.worktree, commit, packages)?;
        worktree::set_up(&past.worktree, setup, &|_| Ok(())).map(|()| past)
    }

    /// Makes it hold another commit, and nothing that was written since but ignored files. Says no if
    /// that one needs other dependencies, or `setup` again for a submodule.
    pub fn move_to(&mut self, commit: Oid) -> Result<bool> {
        let [old, new] = [self.commit, commit].map(|it| self.worktree.tree_of(Some(it)));
        let overlap = |a: &RepoPath, b: &RepoPath| a.as_path().starts_with(b.as_path());
        for (path, entry) in self.worktree.changes(old?, new?)? {
            if entry.is_some_and(|it| it.mode == Mode::Gitlink)
                || self.dependencies.iter().any(|it| overlap(it, &path) || overlap(&path, it))
            {
                return Ok(false);
            }
        }
        self.commit = commit;
        clean(&self.worktree)?;
        worktree::reset(&self.worktree, commit).map(|()| true)
    }

    /// Puts links to these files in the folder above the worktree. Of two with one name, the first counts.
    pub fn link_above(&self, files: &[PathBuf]) -> Result<()> {
        for (file, name) in files.iter().filter_map(|file| Some((file, file.file_name()?))) {
            let link = self.worktree.root.with_file_name(name);
            // The names of our worktrees are kept for those.
            if link.symlink_metadata().is_err() && !name.as_encoded_bytes().starts_with(b"git-fix-")
            {
                os::symlink(file, &link).cannot("write", link.display())?;
            }
        }
        Ok(())
    }
}

fn unlink_above(worktree: &Repo) -> Result<()> {
    let entries = store::list(&worktree.root.with_file_name(""))?;
    entries.iter().filter(|entry| entry.is_symlink()).try_for_each(|link| store::remove(link))
}

/// Removes such a worktree altogether.
pub(in crate::workspace) fn discard(checkout: &Repo, worktree: &Repo) -> Result<()> {
    unlink_above(worktree)?;
    Placement::of(worktree).withdraw()?;
    checkout.remove_worktree(worktree)?;
    store::remove_dir(&worktree.store.local)
}

impl Drop for PastTree {
    fn drop(&mut self) {
        // It may hold copies of uncommitted settings. The next use removes what is left.
        let _ = unlink_above(&self.worktree);
        let _ = Placement::of(&self.worktree).withdraw();
        let _ = worktree::reset(&self.worktree, self.commit).and_then(|()| clean(&self.worktree));
    }
}
