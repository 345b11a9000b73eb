//! `walk`: each finding in turn becomes a tested commit, or a recorded reason why not.
//!
//! | File | Job |
//! |---|---|
//! | `options`, `first_run` | What was asked; guessing the linter and the tests |
//! | `rounds` | Walking the findings, and reviewing again while that helps |
//! | `absorbing` | The same with `--absorb` or `--fixup`, where nothing lands before the end |
//! | `survivors` | Taking back the fixes whose findings are still reported |
//! | `unattended`, `prompt` | One round with `--yes`; one round on a terminal |
//! | `lint_hook`, `diff_hints` | The way past a hook that lints; the ways to land more of a diff |
//! | `dry_run` | What one round would try |

mod absorbing;
mod diff_hints;
mod dry_run;
pub(super) mod first_run;
mod lint_hook;
mod options;
mod prompt;
mod rounds;
mod survivors;
mod unattended;

pub(super) use dry_run::dry_run_with;
pub use dry_run::{DryRun, Forecast, dry_run};
pub use first_run::with_likely_tests;
pub use options::{WalkOptions, Walked};

use super::absorb::{Absorber, without_base};
use super::run::{Context, FixerSite, Occasion, RunOptions, refuse_flags, refuse_without_fixer};
use super::since::default_branch;
use super::sources::Sources;
use super::step::Pause;
use crate::config::Config;
use crate::console::{Attendance, Console};
use crate::engine::Testing;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::repo::Repo;
use crate::schedule::{Evidence, Strategy};
use crate::workspace::CheckoutKind;

/// All that the command line says.
pub struct Request {
    pub sources: Sources,
    pub walk: WalkOptions,
    pub run: RunOptions,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Walk,
    DryRun,
    Step,
}

pub fn walk(repo: &Repo, console: &dyn Console, mut request: Request) -> Result<Walked> {
    let mut config = Config::load(repo)?;
    let agents = request.run.agents(&config)?;
    request.complete(repo, console, &mut config, Mode::Walk)?;
    let context =
        Context { repo, console, config: &config, options: &request.run, agents: &agents };
    context.enter(Occasion::Fresh, |run| {
        let rounds = rounds::Rounds::new(run, &request.walk, &request.sources)?;
        let ((queue, seen_in), head) = (rounds.first_queue()?, run.checkout.head()?);
        match Absorber::open(context, (&request.walk, &request.sources), (seen_in, &queue), &head)?
        {
            Some(absorber) => absorbing::walk(rounds, queue, absorber),
            None => rounds.run(queue),
        }
    })
}

impl Request {
    /// Refuses flags that contradict each other, and finds the reports and the gates that are not named.
    pub(super) fn complete(
        &mut self,
        repo: &Repo,
        console: &dyn Console,
        config: &mut Config,
        mode: Mode,
    ) -> Result<()> {
        self.refuse_idle_flags()?;
        if self.walk.evidence == Evidence::FailingTest {
            let has_fixer = self.run.agents.fixer.is_some() || config.fixer.is_some();
            refuse_without_fixer(&[("--prove", !has_fixer)])?;
            let is_untested = self.run.testing == Testing::Off;
            refuse_flags(
                &[("--prove", is_untested)],
                "needs the gates, which `--no-test` turns off",
            )?;
        }
        if self.walk.jobs > 1 {
            self.run.fixer_site = FixerSite::OwnWorktree;
        }
        // Before anything is looked for or asked.
        if mode != Mode::DryRun && self.run.checkout == CheckoutKind::Users {
            Pause::refuse_if_any(repo, config)?;
        }
        self.settle_trust(mode);
        let is_named = !self.sources.is_empty() || self.walk.feature.is_some();
        self.sources.fill_in(repo, config, self.walk.feature.as_ref())?;
        if !is_named && !self.sources.linters.is_empty() {
            self.run.formatters = Project::detect(repo)?.formatters;
        }
        self.add_feature_gates(repo, console, config)?;
        first_run::complete(repo, console, self, config, mode)
    }

    /// Leaves out what is older than the branch, unless a reference says what that is.
    pub fn keep_to_the_branch(&mut self, repo: &Repo) -> Result<()> {
        if self.walk.since.is_none() {
            let explain =
                |error| if self.walk.absorb.is_some() { without_base(error) } else { error };
            self.walk.since = Some(default_branch(repo).map_err(explain)?);
        }
        Ok(())
    }

    pub(super) fn refuse_idle_flags(&self) -> Result<()> {
        if self.walk.strategy == Strategy::Batch && self.walk.jobs > 1 {
            return Err(Error::usage(
                "`--jobs` tests each commit, and `--strategy batch` only a few; choose one",
            ));
        }
        if let Some(absorb) = self.walk.absorb {
            let is_elsewhere = self.run.checkout == CheckoutKind::OwnWorktree;
            let why =
                format!("cannot be used with `{}`, which is for your own branch", absorb.flag());
            refuse_flags(
                &[("--worktree", is_elsewhere), ("--branch", self.run.branch.is_some())],
                &why,
            )?;
        }
        self.run.refuse_idle_flags()
    }

    /// Outsiders' threads are left out only of a pull request's, and only if nobody is asked about each.
    pub(super) fn settle_trust(&mut self, mode: Mode) {
        let is_asked = mode == Mode::Walk && self.run.attendance == Attendance::Attended;
        if is_asked || self.sources.pull_request.is_none() {
            self.walk.filter.leaves_out_outsiders = false;
        }
    }

    pub(super) fn add_feature_gates(
        &self,
        repo: &Repo,
        console: &dyn Console,
        config: &mut Config,
    ) -> Result<()> {
        let has_gates = !(config.gates.is_empty() && self.run.tests.is_empty());
        if let Some(feature) = self.walk.feature.as_ref().filter(|_| !has_gates) {
            config.gates = feature.gates(repo, console)?;
        }
        Ok(())
    }
}
