//! Runs whose gates do not run in the user's checkout: when that is so, and what the user is told.

use std::cell::{Cell, OnceCell, RefCell};

use super::run::{Context, Run, RunSummary, left_in_place};
use crate::config::WipMode;
use crate::engine::{CoverageProbe, PipelineOptions, Proof};
use crate::error::{Error, Result};
use crate::ledger::claims::{Claims, Writer};
use crate::path::RepoPath;
use crate::project::holds_settings;
use crate::queue::Queue;
use crate::repo::Repo;
use crate::schedule::Session;
use crate::text;
use crate::workspace::{CheckoutKind, Isolation, Site, WorkHandling, WorkspaceOptions};

const GATES_MISS_IT: &str = "gates-miss-worktree";
/// The codes of errors at the baseline that the checkout may not give.
const MAY_BE_THE_WORKTREES: [&str; 4] =
    [GATES_MISS_IT, "no-usable-gate", "cannot-start", "untracked-script"];

/// What the sessions of one command share.
#[derive(Default)]
pub(super) struct Elsewhere {
    isolation: OnceCell<Isolation>,
    pub proof: RefCell<Proof>,
    has_named_settings: Cell<bool>,
    /// The gates could not be shown to read a worktree.
    has_failed: Cell<bool>,
}

/// Why a run is isolated.
pub(super) enum Isolates {
    AsAsked,
    /// No mode was chosen, and this writer's work must not be set aside.
    For(Writer),
}

impl Context<'_> {
    /// For `commands` that run in a worktree, which has only what is committed and the `lent` file.
    pub(super) fn name_unused_settings(
        self,
        commands: &[&str],
        lent: Option<&RepoPath>,
    ) -> Result<()> {
        let Self { repo, console, config, .. } = self;
        let (status, left) = (repo.status_with_conflicts()?, left_in_place(config)?);
        let paths = status.tracked.keys().chain(left.untracked_work(repo, &status.untracked));
        let is_unused =
            |it: &&RepoPath| Some(*it) != lent && holds_settings(it, commands.iter().copied());
        let files = text::some_of(paths.filter(is_unused));
        if !files.is_empty() {
            console.warn(&format!(
                "your uncommitted settings in {files} are not in effect: the worktree has what is committed"
            ));
        }
        Ok(())
    }

    pub(super) fn isolates(self) -> Result<Option<Isolates>> {
        Ok(match self.options.wip_mode(self.config) {
            Some(WipMode::Isolate) => Some(Isolates::AsAsked),
            None if self.options.checkout == CheckoutKind::Users => {
                let (me, claims) = (Writer::current(self.config), Claims::load(&self.repo.store)?);
                let other = claims.of_others(me.as_ref()).next();
                other.map(|claim| Isolates::For(claim.writer.clone()))
            }
            _ => None,
        })
    }
}

impl Run<'_> {
    fn isolation(&self) -> Result<&Isolation> {
        let Context { repo, console, config, .. } = self.context;
        if let Some(isolation) = self.elsewhere.isolation.get() {
            return Ok(isolation);
        }
        if let Some(Isolates::For(writer)) = self.context.isolates()? {
            console.note(&format!(
                "another writer, {writer}, is at work in this checkout, so this run uses `--wip isolate`"
            ));
        }
        let opened =
            Isolation::open(repo, console, &left_in_place(config)?, config.setup.as_deref())?;
        let root = opened.worktree.root.display();
        console.note(&format!("testing in {root}; your uncommitted work stays where it is"));
        Ok(self.elsewhere.isolation.get_or_init(|| opened))
    }

    /// Where the files are that fixes start from, which is where a linter should run.
    pub fn tree_to_fix(&self) -> Result<&Repo> {
        if self.context.isolates()?.is_none() {
            return Ok(self.checkout);
        }
        let isolation = self.isolation()?;
        isolation.follow(&self.checkout.head()?).map(|()| &isolation.worktree)
    }

    /// Where a session with these options takes place. They get what earlier ones have proved.
    pub(super) fn site(&self, queue: &Queue, options: &mut PipelineOptions) -> Result<Site<'_>> {
        let is_isolated = options.workspace.work == WorkHandling::Isolate;
        let isolation = is_isolated.then(|| self.isolation()).transpose()?;
        options.tests.proof.clone_from(&self.elsewhere.proof.borrow());
        let linters = queue.sources.iter().filter_map(|it| it.origin.command.as_deref());
        let gates = options.tests.gates.iter().map(|gate| gate.command.as_str());
        self.name_unused_settings(is_isolated, &Vec::from_iter(linters.chain(gates)))?;
        Ok(Site { checkout: self.checkout, lock: self.lock, isolation })
    }

    /// Once, if `commands` run in a worktree of ours, which has only what is committed.
    pub(super) fn name_unused_settings(&self, is_isolated: bool, commands: &[&str]) -> Result<()> {
        let is_elsewhere =
            is_isolated || self.context.options.checkout == CheckoutKind::OwnWorktree;
        if !is_elsewhere || self.elsewhere.has_named_settings.replace(true) {
            return Ok(());
        }
        self.context.name_unused_settings(commands, None)
    }

    /// `with_session` in a worktree of ours, if the gates can be shown to do there all that they would
    /// in the checkout. Otherwise `work` goes on in the checkout, which treats work as `options` say,
    /// and the user is told that `then`.
    pub(super) fn with_session_isolated_if_possible(
        &self,
        queue: &mut Queue,
        (options, then): (PipelineOptions, &str),
        total: usize,
        mut work: impl FnMut(&mut Session<'_, '_>) -> Result<()>,
    ) -> Result<RunSummary> {
        let mut summary = RunSummary::default();
        // `--check-reach` could not tell a file that no test covers from one that they read elsewhere.
        if options.tests.coverage == CoverageProbe::None && !self.elsewhere.has_failed.get() {
            let mut isolated = options.clone();
            (isolated.workspace.work, isolated.tests.coverage) =
                (WorkHandling::Isolate, CoverageProbe::Worktree);
            match self.try_session(queue, isolated, total, &mut work) {
                Ok(part) if part.stopped.as_ref().is_some_and(|it| it.code == GATES_MISS_IT) => {
                    summary = part
                }
                Err(error) if MAY_BE_THE_WORKTREES.contains(&error.code) => {}
                ended => return ended,
            }
        }
        if !self.elsewhere.has_failed.replace(true) {
            self.context
                .console
                .note(&format!("the gates cannot be shown to read a worktree, so {then}"));
        }
        match self.try_session(queue, options, total, work) {
            Ok(rest) => summary.add(rest),
            Err(error) if summary.commits > 0 => summary.stopped = Some(error),
            Err(error) => return Err(error),
        }
        Ok(summary)
    }

    /// For an error before the first fix. A run that was isolated without being asked to is refused
    /// as a stash is, and says why it could not be.
    pub(super) fn explain(&self, workspace: &WorkspaceOptions, error: Error) -> Error {
        let is_unasked = workspace.work == WorkHandling::Isolate
            && matches!(self.context.isolates(), Ok(Some(Isolates::For(_))));
        let is_worktrees = [GATES_MISS_IT, "no-usable-gate"].contains(&error.code);
        if !(is_unasked && is_worktrees) {
            return error;
        }
        let stash = WorkspaceOptions { work: WorkHandling::SetAsideAll, ..workspace.clone() };
        match stash.check_other_writers(self.checkout) {
            Err(refusal) => {
                refusal.hint(format!("`--wip isolate` does not work here: {}", error.message))
            }
            Ok(()) => error,
        }
    }
}
