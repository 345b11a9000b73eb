//! The start and the end of a run: getting the user's work out of the gates' sight, and putting it back.

use std::collections::BTreeSet;

use super::applied::AppliedFiles;
use super::blobs::Blobs;
use super::isolation::{Isolation, Merger};
use super::journal::{self, Journal};
use super::sight::Sight;
use super::staged::StagedFiles;
use super::stash::{Survey, UncommittedWork, belongs_to_a_tool};
use super::{CheckoutKind, RunLock, Snapshot, Workspace, WorkspaceOptions, recovery};
use crate::console::Console;
use crate::error::Result;
use crate::ledger::unfinished;
use crate::path::RepoPath;
use crate::process::signal;
use crate::repo::Repo;
use crate::{store, text};

/// Where a run takes place.
#[derive(Clone, Copy)]
pub struct Site<'r> {
    pub checkout: &'r Repo,
    pub lock: &'r RunLock,
    /// Under `--wip isolate`.
    pub isolation: Option<&'r Isolation>,
}

impl<'r> Workspace<'r> {
    /// From here on a signal is only noted, and `close` must be called.
    pub fn open(
        site: Site<'r>,
        console: &'r dyn Console,
        options: WorkspaceOptions,
    ) -> Result<Self> {
        let Site { checkout, lock, isolation } = site;
        let survey = options.survey(checkout)?;
        checkout.check_identity()?;
        let (repo, head) = (isolation.map_or(checkout, |it| &it.worktree), survey.head.clone());
        signal::defer();
        isolation.iter().try_for_each(|isolation| isolation.follow(&head))?;
        let (tree, blobs) = (repo.tree_of(head.commit)?, Blobs::new(repo, &options.targets)?);
        let info = lock.info(options.command);
        let merger = |it| Merger::begin(checkout, info.clone()).map(|merger| (it, merger));
        let mut workspace = Self {
            repo,
            checkout,
            console,
            tree,
            head,
            blobs,
            isolated: isolation.map(merger).transpose()?,
            journal: Journal::begin(&repo.store, info)?,
            options,
            applied: AppliedFiles::default(),
            work: UncommittedWork::default(),
            staged: StagedFiles::default(),
            sight: Sight::default(),
        };
        let ready = match isolation {
            Some(isolation) => workspace.take_stock(isolation),
            None => workspace.set_work_aside(survey),
        };
        match ready {
            Ok(()) => Ok(workspace),
            Err(error) => workspace.close(lock, Err(error)),
        }
    }

    fn take_stock(&mut self, isolation: &Isolation) -> Result<()> {
        self.sight.work_left.clone_from(&isolation.shared_work);
        self.sight.known = self.repo.status()?.paths().cloned().collect();
        Ok(())
    }

    /// Notes the work that stays where the gates see it, and gives the work that is to go.
    fn sort_work(&mut self, survey: &Survey) -> Result<BTreeSet<RepoPath>> {
        let (repo, options, Survey { status, work, .. }) = (self.repo, &self.options, survey);
        if options.kind == CheckoutKind::Users {
            let left = status.untracked.iter().filter(|path| !work.contains(path));
            let is_users = |path: &&RepoPath| {
                !(options.left_in_place.files.contains(path) || belongs_to_a_tool(repo, path))
            };
            self.sight.work_left = &repo.changed_submodules()? | &survey.in_repositories;
            self.sight.work_left.extend(left.chain(&status.nested).filter(is_users).cloned());
        }
        let is_work = |path: &&RepoPath| {
            options.kind == CheckoutKind::Users
                || !status.untracked.contains(path)
                || options.targets.contains(path)
        };
        // Like the files that it hides, a `.gitignore` is not counted among what the gates see.
        let work =
            work.iter().filter(is_work).filter(|path| !options.must_stay(repo, path)).cloned();
        let (to_go, in_place) = work.partition(|path| options.sets_aside(path));
        self.work.in_place = in_place;
        Ok(to_go)
    }

    fn set_work_aside(&mut self, mut survey: Survey) -> Result<()> {
        let repo = self.repo;
        let mut work = self.sort_work(&survey)?;
        if !work.is_empty() {
            let commit_lock = self.commit_lock()?;
            let index_lock = commit_lock.lock_index()?;
            // A commit or a `git add` may have ended while we waited for it.
            if !survey.is_current(repo)? {
                survey = self.options.survey(repo)?;
                (self.head, self.tree) = (survey.head.clone(), repo.tree_of(survey.head.commit)?);
                work = self.sort_work(&survey)?;
            }
            let snapshot = Snapshot::prepare(repo, self.tree, &survey.status, &work)?;
            let snapshot = self.work.snapshot.insert(snapshot);
            let dir = snapshot.dir.strip_prefix(repo.current_dir()).unwrap_or(&snapshot.dir);
            self.console.note(&format!(
                "setting aside your uncommitted work ({}) in {}",
                text::count(work.len(), "file"),
                dir.display()
            ));
            let stuck = snapshot.clear(repo, index_lock)?;
            self.applied.spared_folders = snapshot.folders();
            if !stuck.is_empty() {
                self.console.warn(&format!(
                    "{} cannot be moved within one file system, and stays where the gates see it",
                    text::some_of(&stuck)
                ));
                self.console.hint("`--wip isolate` tests without it, and moves nothing");
            }
            self.work.in_place.extend(stuck);
            survey.status = repo.status()?;
        }
        self.sight.known = survey.status.paths().cloned().collect();
        Ok(())
    }

    /// Rolls back whatever is laid out, and puts the work back. Gives the run's `result`, unless that
    /// fails or a signal has come.
    pub fn close<T>(mut self, lock: &RunLock, result: Result<T>) -> Result<T> {
        let closed = match self.isolated.take() {
            Some((isolation, merger)) => {
                let there = self.put_work_back(&isolation.lock);
                merger.close(lock, self.console).and(there)
            }
            None => self.put_work_back(lock),
        };
        if let (Err(earlier), Err(later)) = (&result, &closed)
            && earlier.message != later.message
        {
            self.console.warn(&earlier.message);
        }
        closed.and(result).and_then(|value| signal::check().map(|()| value))
    }

    fn put_work_back(&mut self, lock: &RunLock) -> Result<()> {
        let (repo, store) = (self.repo, &self.repo.store);
        if journal::is_landing(store)? {
            return recovery::recover_holding(repo, &lock.lock, self.console).map(drop);
        }
        let with_fix = self.applied.paths().cloned().collect();
        self.roll_back().map_err(|it| recovery::after_failed_rollback(repo, &with_fix, it))?;
        if let Some(snapshot) = self.work.snapshot.take()
            && recovery::restore(repo, snapshot, self.console)?.kept.is_empty()
        {
            self.console.note("your uncommitted work is back");
        }
        unfinished::record(store)?;
        store::remove_dir(&self.scratch())?;
        journal::close(store)
    }
}
