//! A worktree for one command that rewrites files, so that it sees and changes only what is committed.
//!
//! Setting work aside would not do: `find .` reaches that work under `.git`, and what the user types
//! meanwhile could not be told from the command's change.

use std::collections::BTreeSet;

use super::past::PastTree;
use super::planner::Packages;
use crate::console::{Console, Quiet};
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::process::{Ended, Job};
use crate::repo::{Oid, Repo};
use crate::workspace::journal::{self, Journal};
use crate::workspace::{LeftInPlace, RunLock, disk, is_installed_or_cached};
use crate::{store, text};

pub struct ScratchTree<'r> {
    checkout: &'r Repo,
    tree: PastTree,
    lock: RunLock,
    /// Files of the checkout that are here for the command's sake, and are no part of its change.
    lent: BTreeSet<RepoPath>,
}

impl<'r> ScratchTree<'r> {
    /// It has `commit` and the checkout's dependencies, and `../NAME` leads where it does from there.
    pub fn open(
        checkout: &'r Repo,
        console: &dyn Console,
        commit: Oid,
        setup: Option<&str>,
    ) -> Result<Self> {
        let (place, left) = ((Repo::CODEMODS_WORKTREE, commit), LeftInPlace::default());
        let tree = PastTree::open_with(checkout, console, place, &left, setup, Packages::Copied)?;
        // That ends the command of a run that was killed.
        let lock = RunLock::take(&tree.worktree, &Quiet)?;
        let mut scratch = Self { checkout, tree, lock, lent: BTreeSet::new() };
        scratch.tree.move_to(commit)?;
        let worktree = scratch.worktree();
        let untracked = worktree.status()?.untracked;
        let mut work = untracked.iter().filter(|path| !is_installed_or_cached(worktree, path));
        work.try_for_each(|path| store::remove(&worktree.file(path)))?;
        let mut beside =
            checkout.root.parent().and_then(|it| store::list(it).ok()).unwrap_or_default();
        beside.retain(|entry| *entry != checkout.root);
        scratch.tree.link_above(&beside).map(|()| scratch)
    }

    pub fn worktree(&self) -> &Repo {
        &self.tree.worktree
    }

    /// Copies a file of the checkout that it lacks. Says whether there was one.
    pub fn lend(&mut self, path: &RepoPath) -> Result<bool> {
        let is_missing = disk::metadata(&self.worktree().root, path)?.is_none()
            && disk::linked_folder(&self.worktree().root, path).is_none();
        let Some(file) = disk::read(self.checkout, path)?.filter(|_| is_missing) else {
            return Ok(false);
        };
        disk::write(self.worktree(), path, Some(&file))?;
        Ok(self.lent.insert(path.clone()))
    }

    /// Gives how it ended, and the end of its output.
    pub fn run(&self, job: Job) -> Result<(Ended, String)> {
        let Repo { store, environment, .. } = self.worktree();
        let journal = Journal::begin(store, self.lock.info("apply"))?;
        let log = store.local.join("command.log");
        let finished = job.with(environment).run(&log, &|group| journal.watch(group));
        journal::close(store).and(finished).map(|finished| (finished.ended, finished.tail()))
    }

    /// What `git add -A` would make of the files, less caches and installed packages.
    pub fn snapshot(&self) -> Result<Oid> {
        let (worktree, status) = (self.worktree(), self.worktree().status()?);
        let is_made = |path: &&RepoPath| !is_installed_or_cached(worktree, path);
        if let Some(nested) = status.nested.iter().find(is_made) {
            return Err(about_a_submodule([nested]));
        }
        let index = worktree.index();
        index.stage(status.tracked.keys())?;
        index.stage(status.untracked.iter().filter(is_made))?;
        index.set(&self.lent.iter().map(|path| (path.clone(), None)).collect())?;
        index.write_tree()
    }
}

impl Drop for ScratchTree<'_> {
    fn drop(&mut self) {
        // What is left is removed by the next run, or by `recover`.
        let _ = super::past::discard(self.checkout, self.worktree());
    }
}

pub fn about_a_submodule<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Error {
    let problem = format!(
        "the command changes the submodule or repository {}, so nothing is committed",
        text::some_of(paths)
    );
    Error::refused("submodule", problem).hint("make that change yourself, and commit it first")
}
