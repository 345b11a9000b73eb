//! What every command that commits fixes shares: its options, the place and the right to work there,
//! and a session of the pipeline.
//!
//! A flag that asks for what the run would not do is a usage error.

use std::collections::BTreeSet;

use super::Elsewhere;
use super::step::Pause;
use crate::agent::{AgentOptions, Agents};
use crate::config::{self, Config, GateConfig, WipMode};
use crate::console::{Attendance, Console, WarnsOnce};
use crate::engine::{
    BaselineTiming, BrokenGate, CacheUse, CoverageProbe, HookUse, Pipeline, PipelineOptions,
    Placement, Proof, SignOff, TestOptions, Testing, check_template,
};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::ledger::claims::{Claims, Writer};
use crate::ledger::costs::Usd;
use crate::path::{Globs, RepoPath};
use crate::policy::change::Protection;
use crate::policy::pass::Pass;
use crate::project::Formatter;
use crate::queue::Queue;
use crate::repo::{Head, Oid, Repo};
use crate::schedule::{Progress, Session, diff};
use crate::workspace::{
    CheckoutKind, LeftInPlace, RunLock, WorkHandling, WorkspaceOptions, worktree,
};

/// What the command line says about any run.
#[derive(Debug, Clone)]
pub struct RunOptions {
    pub attendance: Attendance,
    /// Gates that replace the configured ones.
    pub tests: Vec<String>,
    pub testing: Testing,
    pub cache: CacheUse,
    pub coverage: CoverageProbe,
    pub agents: AgentOptions,
    pub hooks: HookUse,
    pub placement: Placement,
    pub branch: Option<String>,
    pub checkout: CheckoutKind,
    pub wip: Option<WipMode>,
    /// The project's own, for a run with none configured.
    pub formatters: Vec<Formatter>,
    pub fixer_site: FixerSite,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FixerSite {
    WithTheGates,
    OwnWorktree,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            attendance: Attendance::Unattended,
            tests: Vec::new(),
            testing: Testing::Required,
            cache: CacheUse::On,
            coverage: CoverageProbe::None,
            agents: AgentOptions::default(),
            hooks: HookUse::Run,
            placement: Placement::Enforced,
            branch: None,
            checkout: CheckoutKind::Users,
            wip: None,
            formatters: Vec::new(),
            fixer_site: FixerSite::WithTheGates,
        }
    }
}

/// Refuses the first flag that is given. `why` follows its name.
pub fn refuse_flags(flags: &[(&str, bool)], why: &str) -> Result<()> {
    match flags.iter().find(|(_, is_given)| *is_given) {
        Some((flag, _)) => Err(Error::usage(format!("`{flag}` {why}"))),
        None => Ok(()),
    }
}

pub(super) fn refuse_without_fixer(flags: &[(&str, bool)]) -> Result<()> {
    refuse_flags(flags, "is for a fixer, and there is none")
        .map_err(|error| error.hint("name one with `--fixer CMD`"))
}

impl RunOptions {
    pub fn refuse_idle_flags(&self) -> Result<()> {
        let is_idle = self.wip.is_some() && self.checkout == CheckoutKind::OwnWorktree;
        refuse_flags(
            &[("--wip", is_idle)],
            "cannot be used with `--worktree`, which leaves your work alone",
        )
    }

    /// The agents, if the flags about them can be honoured.
    pub fn agents(&self, config: &Config) -> Result<Agents> {
        let (flags, agents) = (&self.agents, Agents::new(&self.agents, config)?);
        if agents.fixer.is_none() {
            refuse_without_fixer(&flags.flags_for_edits())?;
        }
        let is_free = agents.fixer.is_none() && agents.judges.is_empty();
        refuse_flags(
            &[("--budget", is_free && flags.budget.is_some())],
            "is for a fixer or a judge, and there is none",
        )?;
        Ok(agents)
    }

    pub fn protection(&self, config: &Config) -> Result<Protection> {
        Protection::new(&config.protected)?
            .lifted_for(&self.agents.allow_protected)?
            .with_open_tests(&self.agents.allow_test_edits)
    }

    /// Whether the fixes that no gate notices are counted.
    pub fn counts_untested(&self) -> bool {
        self.coverage == CoverageProbe::EachFile
    }

    /// The mode that the user has chosen. A run in a worktree of its own needs none.
    pub(super) fn wip_mode(&self, config: &Config) -> Option<WipMode> {
        let mode = self.wip.or(config.wip.mode);
        mode.filter(|&mode| mode != WipMode::Isolate || self.checkout == CheckoutKind::Users)
    }

    /// For a run that treats uncommitted work as configured. `targets` are the files that it expects
    /// to fix.
    pub fn for_pipeline(
        &self,
        command: &'static str,
        config: &Config,
        agents: &Agents,
        targets: BTreeSet<RepoPath>,
    ) -> Result<PipelineOptions> {
        if self.tests.iter().any(|test| test.trim().is_empty()) {
            return Err(Error::usage(
                "`--test` needs a command; an empty one would pass every fix",
            ));
        }
        config.commit.subject.iter().try_for_each(|subject| check_template(subject))?;
        let named: Vec<_> = self.tests.iter().map(|test| GateConfig::command(test)).collect();
        let gates = if named.is_empty() { &config.gates } else { &named };
        let coverage = match (self.coverage, self.checkout) {
            (CoverageProbe::None, CheckoutKind::OwnWorktree) => CoverageProbe::Tree,
            (coverage, _) => coverage,
        };
        Ok(PipelineOptions {
            workspace: WorkspaceOptions {
                command,
                kind: self.checkout,
                work: self.wip_mode(config).unwrap_or(WipMode::Stash).into(),
                left_in_place: left_in_place(config)?,
                targets,
                writer: Writer::current(config),
            },
            tests: TestOptions {
                gates: gates.iter().map(Gate::new).collect::<Result<_>>()?,
                testing: self.testing,
                baseline: BaselineTiming::First,
                broken_gate: BrokenGate::EndsTheRun,
                coverage,
                proof: Proof::default(),
                cache: self.cache,
                rename_regression: None,
            },
            protection: self.protection(config)?,
            placement: self.placement,
            formatters: match &config.format {
                Some(command) => vec![Formatter::new(command)],
                None => self.formatters.clone(),
            },
            hooks: self.hooks,
            judges: agents.judges.clone(),
            attendance: self.attendance,
            sign_off: if config.commit.signoff { SignOff::Add } else { SignOff::Omit },
        })
    }
}

pub(super) fn left_in_place(config: &Config) -> Result<LeftInPlace> {
    Ok(LeftInPlace {
        files: RepoPath::new(config::FILE_NAME).into_iter().collect(),
        untracked: Globs::new(&config.wip.leave)?,
        offered: BTreeSet::new(),
    })
}

/// What the reports themselves ask of a run: they stay in place, reviewers' code gets no token, and a
/// diff may rename tests.
fn adapt_to_reports(options: &mut PipelineOptions, repo: &Repo, queue: &Queue) {
    options.workspace.left_in_place.files.extend(queue.report_files(repo));
    let has_threads = queue.has_threads();
    let renames = diff::renames(queue);
    for gate in &mut options.tests.gates {
        (gate.runs_outside_code, gate.renames) = (has_threads, renames.clone());
    }
}

/// The files of these findings.
pub fn files_of(queue: &Queue, indexes: &[usize]) -> BTreeSet<RepoPath> {
    indexes.iter().flat_map(|&index| queue.files(&queue.items[index])).collect()
}

/// Why a run begins, which decides what may be under way already.
#[derive(Debug, Clone, Copy)]
pub enum Occasion<'a> {
    Fresh,
    /// It makes the one commit of a pass.
    Pass,
    /// It goes on with the paused walk that has this name in the ledger.
    Resumed(&'a str),
}

#[derive(Debug, Default)]
pub struct RunSummary {
    pub test_runs: usize,
    /// Runs of only some tests, which are not among those.
    pub narrow_runs: usize,
    pub commits: usize,
    /// Fixes whose commits say `Fix-Verified: none`.
    pub untested: usize,
    /// What the command's agents have reported so far.
    pub cost: Option<Usd>,
    /// Why it did not run to its end.
    pub stopped: Option<Error>,
    /// The tree that it began with, if it began.
    pub from_tree: Option<Oid>,
}

impl RunSummary {
    /// Counts in a later session of the same command.
    pub fn add(&mut self, later: Self) {
        self.test_runs += later.test_runs;
        self.commits += later.commits;
        self.untested += later.untested;
        self.cost = later.cost.or(self.cost);
        self.stopped = later.stopped;
        self.from_tree = self.from_tree.or(later.from_tree);
    }

    /// For a command that has nothing to show of a run that was stopped.
    pub fn finished(mut self) -> Result<Self> {
        self.stopped.take().map_or(Ok(self), Err)
    }
}

/// What a command has before it may work anywhere.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The user's checkout.
    pub repo: &'a Repo,
    pub console: &'a dyn Console,
    pub config: &'a Config,
    pub options: &'a RunOptions,
    pub agents: &'a Agents,
}

/// The right to work in one checkout, for all the sessions of a command.
pub struct Run<'a> {
    pub context: Context<'a>,
    /// Where fixes are made: the user's checkout, or a worktree of ours.
    pub checkout: &'a Repo,
    pub lock: &'a RunLock,
    pub(super) elsewhere: Elsewhere,
}

impl Context<'_> {
    /// Gets the place to work in ready, and the right to work there.
    pub fn enter<T>(
        self,
        occasion: Occasion<'_>,
        work: impl FnOnce(&Run<'_>) -> Result<T>,
    ) -> Result<T> {
        let Self { repo, console, config, options, .. } = self;
        if options.checkout == CheckoutKind::OwnWorktree {
            Pause::mention_if_any(repo, console)?;
            let (setup, branch) = (config.setup.as_deref(), options.branch.as_deref());
            return worktree::within(repo, console, setup, branch, |checkout, lock| {
                work(&Run { context: self, checkout, lock, elsewhere: Elsewhere::default() })
            });
        }
        let mut lock = RunLock::take(repo, console)?;
        self.refuse_if_busy(occasion)?;
        if let Occasion::Resumed(run) = occasion {
            lock.run = run.into();
        }
        options.branch.iter().try_for_each(|branch| repo.switch(branch))?;
        work(&Run { context: self, checkout: repo, lock: &lock, elsewhere: Elsewhere::default() })
    }

    /// Where the run would commit.
    pub(super) fn branch_to_fix(self) -> Result<Head> {
        let Self { repo, options, .. } = self;
        let (branch, tip) = match (options.checkout, &options.branch) {
            (CheckoutKind::Users, None) => return repo.head(),
            (CheckoutKind::Users, Some(branch)) => (
                branch.clone(),
                repo.resolve(&format!("refs/heads/{branch}"))?.or(repo.head()?.commit),
            ),
            (CheckoutKind::OwnWorktree, named) => worktree::starting_point(repo, named.as_deref())
                .map(|(branch, tip)| (branch, Some(tip)))?,
        };
        Ok(Head { name: format!("refs/heads/{branch}"), commit: tip })
    }

    /// A paused walk and an open pass each keep other runs out of the user's checkout.
    pub(super) fn refuse_if_busy(self, occasion: Occasion<'_>) -> Result<()> {
        if !matches!(occasion, Occasion::Resumed(_)) {
            Pause::refuse_if_any(self.repo, self.config)?;
        }
        if !matches!(occasion, Occasion::Pass) && Pass::on(self.repo, &self.repo.head()?)?.is_some()
        {
            return Err(Error::refused("pass-open", "a pass is open, which is one commit")
                .hint("answer it with `git fix pass run`, or close it with `git fix pass abort`"));
        }
        Ok(())
    }

    pub(super) fn refuse_fixer_among_writers(
        self,
        checkout: &Repo,
        work: WorkHandling,
    ) -> Result<()> {
        let writer = Writer::current(self.config);
        let claims = Claims::load(&checkout.store)?;
        let other = claims.of_others(writer.as_ref()).next();
        let is_here =
            work != WorkHandling::Isolate && self.options.fixer_site == FixerSite::WithTheGates;
        if let Some(claim) = other.filter(|_| self.agents.fixer.is_some() && is_here) {
            let problem = format!(
                "another writer, {}, is at work in this checkout, and their edits would be taken \
                 for the fixer's",
                claim.writer
            );
            return Err(Error::refused("other-writers", problem)
                .hint("work elsewhere with `--wip isolate` or `--worktree`"));
        }
        Ok(())
    }

    pub fn pipeline_options(
        self,
        command: &'static str,
        queue: &Queue,
        targets: BTreeSet<RepoPath>,
    ) -> Result<PipelineOptions> {
        let mut options = self.options.for_pipeline(command, self.config, self.agents, targets)?;
        adapt_to_reports(&mut options, self.repo, queue);
        if self.isolates()?.is_some() {
            options.workspace.work = WorkHandling::Isolate;
        }
        Ok(options)
    }
}

impl Run<'_> {
    /// Sets work aside and takes the baseline, for `total` findings to be worked on. An error after
    /// that is in the summary, since some fixes may have landed.
    pub fn with_session(
        &self,
        queue: &mut Queue,
        options: PipelineOptions,
        total: usize,
        work: impl FnOnce(&mut Session<'_, '_>) -> Result<()>,
    ) -> Result<RunSummary> {
        let workspace = options.workspace.clone();
        self.try_session(queue, options, total, work)
            .map_err(|error| self.explain(&workspace, error))
    }

    pub(super) fn try_session(
        &self,
        queue: &mut Queue,
        mut options: PipelineOptions,
        total: usize,
        work: impl FnOnce(&mut Session<'_, '_>) -> Result<()>,
    ) -> Result<RunSummary> {
        self.check_can_begin(options.workspace.work)?;
        let Context { repo, console, config, agents, .. } = self.context;
        let (console, attendance) = (WarnsOnce::new(console), options.attendance);
        let (landed, mut summary) = (queue.applied_suggestions(), RunSummary::default());
        let site = self.site(queue, &mut options)?;
        let ended = Pipeline::run(site, &console, options, landed, |pipeline| {
            super::tidy::prune(&repo.store)?;
            summary.from_tree = Some(pipeline.workspace.tree());
            let progress = Progress::new(total, config.on_event.clone());
            let worked = work(&mut Session::new(pipeline, queue, progress, attendance));
            summary.test_runs = pipeline.tester.runs();
            summary.narrow_runs = pipeline.tester.narrow_runs();
            summary.commits = pipeline.commits();
            self.elsewhere.proof.replace(pipeline.tester.proof().clone());
            summary.untested = pipeline.untested_fixes();
            pipeline.workspace.repo.compact();
            worked
        });
        summary.cost = agents.bill.spent();
        match ended.and(summary.cost.map_or(Ok(()), |_| queue.load_costs(repo))) {
            Err(error) if summary.from_tree.is_none() => Err(error),
            ended => Ok(RunSummary { stopped: ended.err(), ..summary }),
        }
    }

    pub(super) fn check_can_ask(&self) -> Result<()> {
        let Context { console, options, .. } = self.context;
        if options.attendance == Attendance::Attended && !console.can_ask() {
            return Err(Error::input("no-terminal", "there is no terminal to ask on")
                .hint("go ahead without asking with `--yes`"));
        }
        Ok(())
    }

    fn check_can_begin(&self, work: WorkHandling) -> Result<()> {
        let Context { console, options, .. } = self.context;
        self.check_can_ask()?;
        self.context.refuse_fixer_among_writers(self.checkout, work)?;
        if options.testing == Testing::Off && !options.tests.is_empty() {
            console.warn("with `--no-test`, the `--test` command is not run");
        }
        Ok(())
    }
}
