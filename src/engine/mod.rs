//! The engine: propose, verify, land. There is no other way for a fix to become a commit.
//!
//! A `Draft` is a chain of commits-to-be on top of HEAD. `add` puts a proposal on it, `verify` runs
//! the gates on its tip, and then `land` commits exactly those blobs or `roll_back` takes it out of
//! the work tree again. Workflows only decide what goes into each draft.

mod bench;
mod draft;
mod hooks;
mod journal;
mod land;
mod lanes;
mod observe;
mod polish;
mod propose;
mod reach;
mod recover;
mod setup;
mod strays;
mod verify;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

pub use draft::{Changes, Draft, Rejection};
pub use hooks::{HOOK_FAILED, Hooks};
pub use journal::{Activity, RunInfo, activity, files_on_trial};
pub use land::{Plan, Verified};
pub use lanes::prepare;
pub use propose::Polish;
pub use recover::{Recovered, busy, recover};
pub use setup::{Proof, Reach, Setup, Testing, no_gate};

use crate::console::Console;
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::process::{Exec, Finished, Job, ROLE, os, signal};
use crate::repo::{Files, Head, Oid, Repo};
use crate::store::{self, Lock};
use crate::text;
use crate::wip::{Kept, Snapshot, Survey, disk, merge_entries};
use bench::Bench;
use journal::Journal;

/// The right to run in a worktree, with whatever an earlier run left already recovered.
pub struct Permit {
    lock: Lock,
    /// All that is done under one permit is one run, and is undone together.
    pub run: String,
}

impl Permit {
    pub fn take(repo: &Repo, console: &dyn Console) -> Result<Self> {
        if std::env::var_os(ROLE).is_some_and(|role| role == "fixer" || role == "judge") {
            return Err(Error::refused(
                "nested-run",
                "a fixer or judge cannot start another run of git fix",
            )
            .hint("only edit the files; the run that started you tests and commits them"));
        }
        let lock = journal::lock(&repo.store)?.ok_or_else(|| busy(repo))?;
        recover::recover_holding(repo, &lock, console)?;
        Ok(Self { lock, run: store::stamp() })
    }

    fn info(&self, command: &str) -> RunInfo {
        RunInfo {
            run: self.run.clone(),
            command: command.into(),
            pid: std::process::id(),
            started: jiff::Timestamp::now(),
        }
    }
}

pub struct Engine<'r> {
    pub repo: &'r Repo,
    pub console: &'r dyn Console,
    /// Names this run in the ledger.
    pub run: String,
    setup: Setup,
    journal: Journal,
    head: Head,
    tree: Oid,
    bench: Bench,
    snapshot: Option<Snapshot>,
    /// Changed files that stay in place, where the gates see them.
    in_place: BTreeSet<RepoPath>,
    /// Set-aside files whose edit is itself the proposal.
    proposed_work: BTreeSet<RepoPath>,
    /// What others have staged, as of that state of the index.
    staged: Option<(Option<os::Signature>, Files)>,
    filtered: HashMap<RepoPath, bool>,
    testing: verify::State,
    strays: strays::State,
    lanes: lanes::State,
    reach: reach::State,
}

impl<'r> Engine<'r> {
    /// Sets work aside, lets `work` use the engine, and puts everything back however that ends.
    pub fn run<T>(
        repo: &'r Repo,
        console: &'r dyn Console,
        permit: &Permit,
        setup: Setup,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        repo.refuse_during_operation()?;
        let head = repo.head()?;
        if head.commit.is_none() {
            return Err(Error::refused(
                "no-commits",
                "this branch has no commits yet, so there is nothing to fix",
            )
            .hint("commit your files first, with `git fix publish -m MESSAGE -- FILE...`"));
        }
        if repo.git_dir.join("BISECT_LOG").exists() && head.branch().is_none() {
            return Err(Error::refused(
                "operation-in-progress",
                "a bisection is in progress, and commits made here would be on no branch",
            )
            .hint("end it with `git bisect reset`, or add `--branch NAME`"));
        }
        setup.check_gates()?;
        let survey = repo.with_identity(|| Survey::take(repo, &setup.leave, &setup.targets))?;
        setup::check_wip(repo, &setup, &survey)?;
        signal::defer();
        let info = permit.info(setup.command);
        let mut engine = Self {
            repo,
            console,
            run: info.run.clone(),
            tree: repo.tree_of(head.commit)?,
            head,
            filtered: repo.filtered(&setup.targets)?,
            setup,
            journal: Journal::begin(&repo.store, info)?,
            bench: Bench::default(),
            snapshot: None,
            in_place: BTreeSet::new(),
            proposed_work: BTreeSet::new(),
            staged: None,
            testing: verify::State::default(),
            strays: strays::State::default(),
            lanes: lanes::State::default(),
            reach: reach::State::default(),
        };
        let result = engine.set_aside(survey).and_then(|()| work(&mut engine));
        match (result, engine.end(permit)) {
            (Err(first), Err(second)) => {
                console.warn(&first.message);
                Err(second)
            }
            (result, ended) => ended.and(result).and_then(|value| signal::check().map(|()| value)),
        }
    }

    fn set_aside(&mut self, survey: Survey) -> Result<()> {
        let Survey { mut status, work } = survey;
        // In a worktree of our own, what is untracked is what `setup:` and the gates made.
        let is_work = |path: &RepoPath| {
            !(self.setup.is_elsewhere && status.untracked.contains(path))
                || self.setup.targets.contains(path)
        };
        let (work, in_place): (BTreeSet<_>, _) =
            work.into_iter().filter(is_work).partition(|path| self.setup.sets_aside(path));
        self.in_place = in_place;
        if !work.is_empty() {
            let turn = self.turn()?;
            let snapshot =
                self.snapshot.insert(Snapshot::prepare(self.repo, self.tree, &status, &work)?);
            let kept_in =
                snapshot.dir.strip_prefix(self.repo.current_dir()).unwrap_or(&snapshot.dir);
            let files = text::count(work.len(), "file");
            self.console.note(&format!(
                "setting aside your uncommitted work ({files}) in {}",
                kept_in.display()
            ));
            snapshot.clear(&turn)?;
            // With an edit to .gitignore gone, other files may have come into view.
            status = self.repo.status()?;
        }
        self.strays.known = status.paths().cloned().collect();
        Ok(())
    }

    fn end(mut self, permit: &Permit) -> Result<()> {
        // After an error in mid-landing only the journal knows whether the commit was made.
        if journal::steps(&self.repo.store)?
            .iter()
            .any(|step| matches!(step, journal::Step::Landing { .. }))
        {
            return recover::recover_holding(self.repo, &permit.lock, self.console).map(drop);
        }
        self.roll_back()
            .map_err(|error| error.hint("remove the cause, then run `git fix recover`"))?;
        self.take_back_rewrites()?;
        for snapshot in Snapshot::all(&self.repo.store)? {
            if recover::restore(self.repo, &snapshot, self.console)?.kept.is_empty() {
                self.console.note("your uncommitted work is back");
            }
        }
        store::remove_dir(&self.scratch())?;
        journal::close(&self.repo.store)
    }

    fn turn(&self) -> Result<crate::repo::Turn<'r>> {
        self.repo.turn(|| self.console.note("waiting for another writer's commit"))
    }

    pub fn head(&self) -> &Head {
        &self.head
    }

    /// A folder for this run's logs and briefs.
    pub fn scratch(&self) -> PathBuf {
        self.repo.store.local.join("scratch")
    }

    /// Runs someone else's command, on record in the journal.
    pub fn start(&self, job: Job) -> Result<Finished> {
        let journal = &self.journal;
        job.run(&self.scratch().join(format!("{}.log", store::stamp())), &|group| {
            journal.watch(group)
        })
    }

    /// Runs hooks with their output in a log, and gives the log of the last one that failed.
    fn with_hooks<T>(
        &self,
        work: impl FnOnce(&Hooks<'_>) -> Result<T>,
    ) -> Result<Result<T, Rejection>> {
        let log = std::cell::RefCell::new(None);
        let run = |hook: Exec| {
            let finished = self.start(Job::of(hook))?;
            log.replace(Some(finished.log).filter(|_| !finished.ended.succeeded()));
            Ok(finished.ended.succeeded())
        };
        match work(&Hooks { repo: self.repo, run: &run }) {
            Err(error) if error.code == hooks::HOOK_FAILED => {
                Ok(Err(Rejection::by_hook(error.message, log.take())))
            }
            other => other.map(Ok),
        }
    }

    /// Takes up commits that others made on the branch. Says whether there were any.
    fn follow_head(&mut self) -> Result<bool> {
        let now = self.repo.head()?;
        if now.name != self.head.name {
            let problem = format!(
                "the checkout moved from {} to {} meanwhile, so nothing more is committed",
                self.head.label(),
                now.label()
            );
            return Err(Error::refused("branch-changed", problem)
                .hint("switch back, and run the command again"));
        }
        if now == self.head {
            return Ok(false);
        }
        (self.tree, self.head, self.staged) = (self.repo.tree_of(now.commit)?, now, None);
        Ok(true)
    }

    /// What is staged. Git is asked only when someone else has written the index.
    fn staged(&mut self) -> Result<&Files> {
        let now = self.repo.index().signature();
        let known = self.staged.take().filter(|(seen, _)| *seen == now);
        let files =
            known.map_or_else(|| self.repo.index().staged(self.tree), |(_, files)| Ok(files))?;
        Ok(&self.staged.insert((now, files)).1)
    }

    /// Takes whatever is on trial out of the work tree. Gives the versions that had to be kept.
    pub fn roll_back(&mut self) -> Result<Vec<Kept>> {
        let paths: Vec<_> = self.bench.paths().cloned().collect();
        let mut kept = Vec::new();
        if !paths.is_empty() {
            let tree = self.repo.tree_of(self.repo.head()?.commit)?;
            for path in paths.iter().filter(|_| tree != self.tree) {
                // Someone has committed the file or checked out another version, so it is theirs.
                if self.repo.entry(tree, path)? != self.repo.entry(self.tree, path)? {
                    self.bench.forget(path);
                }
            }
            let unstaged =
                if tree == self.tree { self.staged_fix(&paths) } else { Ok(Files::new()) };
            kept = self.bench.roll_back(self.repo)?;
            recover::tell_overwritten(&kept, self.console);
            self.unstage(&unstaged?)?;
        }
        self.journal.settle().map(|()| kept)
    }

    /// The index entries without the fix, where someone ran `git add` while it was on trial.
    fn staged_fix(&mut self, paths: &[RepoPath]) -> Result<Files> {
        let staged = self.staged()?.clone();
        let mut without = Files::new();
        for (path, now) in paths.iter().filter_map(|path| Some((path, *staged.get(path)?))) {
            let base = self.repo.file_entry(self.tree, path)?;
            let before = self.bench.before(path).cloned().flatten();
            let tried = self.entry_for(path, (base, before.as_ref()), self.bench.after(path))?;
            without.extend(
                merge_entries(self.repo, path, [tried, now, base])?
                    .map(|entry| (path.clone(), entry)),
            );
        }
        Ok(without)
    }

    fn unstage(&self, files: &Files) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let turn = self.repo.turn_regardless()?;
        let lock = turn.lock_index()?;
        lock.index().set(files)?;
        lock.write()
    }

    /// The set-aside file that a command line names, which would be why it cannot start.
    pub fn set_aside_script(&self, command: &str) -> Option<RepoPath> {
        let snapshot = self.snapshot.as_ref()?;
        let mut paths = text::command_words(command)
            .filter_map(|word| RepoPath::new(word).or_else(|| self.repo.locate(word.as_ref())));
        paths.find(|path| {
            snapshot.holds_new(path) && !disk::exists(&self.repo.root, path).unwrap_or(false)
        })
    }
}
