//! Running the gates for the `test` stage: on which tree, against which baseline, and how often.
//!
//! A result is kept for its tree, so that a search never tests one tree twice. It is dropped when
//! the baseline is taken again, and one that may have seen another tree is never kept.
//!
//! | File | Job |
//! |---|---|
//! | `baseline` | What must not get worse, taken again when someone else commits |
//! | `early` | Doing without it, if the fixes pass |
//! | `narrow` | Running only the tests that failed |
//! | `past` | Earlier commits with fixes in them, for `--absorb` |
//! | `notices` | What the user is told of it |
//! | `view` | What the gates saw besides the tree |
//! | `coverage` | Whether the gates notice a file at all |
//! | `proof` | Whether they read an isolated run's worktree |
//! | `expectations` | What became of single tests, for `--expect-pass` and `bug` |
//! | `worktrees` | Testing several commits at once, for `--jobs` |

mod baseline;
mod coverage;
mod early;
mod expectations;
mod narrow;
mod notices;
mod past;
mod proof;
mod view;
mod worktrees;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

pub use coverage::CoverageProbe;
pub use early::BaselineTiming;
pub use expectations::NewTest;
pub use narrow::FailedTests;
pub use past::{PastCommit, PastVerdict};
pub use proof::Proof;
pub(super) use view::View;

use crate::error::{Error, Result};
use crate::gate::{Cache, Comparison, Failure, Gate, OnFailure, Place};
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{Files, Oid};
use crate::workspace::{Changes, Workspace};
use crate::{store, text};
use baseline::Baselines;
use coverage::Coverage;
use past::PastRuns;
use view::{Observation, Observer};
use worktrees::TestWorktrees;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Testing {
    /// Without a gate that can guard, nothing is fixed.
    Required,
    /// The same, but a red gate without per-test results must turn green.
    Repair,
    Off,
}

/// What a gate that cannot start at the baseline does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BrokenGate {
    EndsTheRun,
    /// It is only named, as a red one is, while another can guard.
    IsSetAside,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum CacheUse {
    #[default]
    On,
    Off,
}

#[derive(Debug, Clone)]
pub struct TestOptions {
    pub gates: Vec<Gate>,
    pub testing: Testing,
    pub baseline: BaselineTiming,
    pub broken_gate: BrokenGate,
    pub coverage: CoverageProbe,
    pub proof: Proof,
    pub cache: CacheUse,
    /// Other words for a regression, from its summary and the names of its tests.
    pub rename_regression: Option<fn(&str) -> Option<String>>,
}

impl TestOptions {
    pub fn check(&self) -> Result<()> {
        if self.testing != Testing::Off && self.gates.is_empty() {
            return Err(no_gate());
        }
        Ok(())
    }
}

pub(super) const NO_TEST_HINT: &str =
    "to commit untested fixes, which then say so, add `--no-test`";

pub fn no_gate() -> Error {
    Error::refused("no-gate", "there is no test command, so no fix could be tested")
        .hint("name one with `--test CMD`, or under `gates:` in .git-fix.yaml")
        .hint(NO_TEST_HINT)
}

/// The gates on one tree.
#[derive(Debug, Clone)]
pub(super) struct GateRun {
    comparison: Comparison,
    pub view: View,
}

pub struct Tester {
    options: TestOptions,
    /// Names the walk, whose passes alone may be reused.
    walk: String,
    observer: Observer,
    baselines: Baselines,
    known: HashMap<Oid, GateRun>,
    /// Those of the known trees that are for commits still to come.
    ahead: HashSet<Oid>,
    runs: usize,
    narrow_runs: usize,
    /// What has failed in a search, by tree and gate.
    narrow_failures: HashMap<(Oid, usize), Vec<String>>,
    /// What has passed in the current search.
    narrow_passes: Vec<(Oid, FailedTests)>,
    last_failure: Option<FailedTests>,
    coverage: Coverage,
    worktrees: TestWorktrees,
    past: PastRuns,
}

impl Tester {
    pub(super) fn new(options: TestOptions, walk: &str) -> Result<Self> {
        options.check()?;
        Ok(Self {
            coverage: Coverage::new(options.coverage),
            options,
            walk: walk.into(),
            observer: Observer::default(),
            baselines: Baselines::default(),
            known: HashMap::new(),
            ahead: HashSet::new(),
            runs: 0,
            narrow_runs: 0,
            narrow_failures: HashMap::new(),
            narrow_passes: Vec::new(),
            last_failure: None,
            worktrees: TestWorktrees::default(),
            past: PastRuns::default(),
        })
    }

    /// How often the gates have run, the baseline included.
    pub fn runs(&self) -> usize {
        self.runs
    }

    /// Those that were not spent on files broken on purpose.
    pub fn runs_for_fixes(&self) -> usize {
        self.runs.saturating_sub(self.coverage.runs)
    }

    /// How long the gates took when they last passed.
    pub fn time_per_run(&self) -> Duration {
        self.baselines.gates.iter().map(|baseline| baseline.run.finished.took).sum()
    }

    /// Tests `tree`, which is HEAD with `changes` to `files`, and leaves it laid out unless it is
    /// known to fail. The gates' own failure is no rejection yet.
    pub(super) fn run_on(
        &mut self,
        workspace: &mut Workspace<'_>,
        tree: Oid,
        changes: &Changes,
        files: &Files,
        on_failure: OnFailure,
    ) -> Result<GateRun, Stop> {
        if self.options.testing != Testing::Off && !self.baselines.is_for(workspace.tree()) {
            return Err(Stop::HeadMoved);
        }
        if let Some(passed) = self.run_early(workspace, tree, changes, files)? {
            return Ok(passed);
        }
        let wanted = |gate: &Gate| gate.covers(files.keys());
        let known = self.known.get(&tree);
        let answer = known
            .filter(|run| run.comparison.is_complete(&self.baselines.gates, wanted, on_failure));
        if let Some(failed) = answer.filter(|run| run.comparison.failure().is_some()) {
            return Ok(failed.clone());
        }
        workspace.check_head()?;
        workspace.lay_out(&[changes])?;
        if let Some(passed) = answer {
            return Ok(passed.clone());
        }
        if !self.baselines.gates.iter().any(|baseline| wanted(&baseline.gate)) {
            return Ok(GateRun { comparison: Comparison::default(), view: View::TreeAlone });
        }

        let so_far = known.filter(|run| run.view == View::TreeAlone);
        let so_far = so_far.map(|run| run.comparison.clone()).unwrap_or_default();
        let (mut comparison, mut seen) =
            self.compare(workspace, Some(tree), so_far, wanted, on_failure)?;
        let changed = self.observer.changed(&seen);
        if !changed.is_empty() {
            check_run_stands(workspace, changes)?;
            let changed = text::some_of(changed);
            workspace
                .console
                .note(&format!("{changed} changed while the gates ran, so they run again"));
            (comparison, seen) =
                self.compare(workspace, None, Comparison::default(), wanted, on_failure)?;
        }
        let run = GateRun { view: self.view_of_run(workspace, changes, &seen)?, comparison };
        self.note_flaky(workspace, &run.comparison.flaky);
        if run.comparison.failure().is_none() {
            self.worktrees.note_pass_in_checkout(workspace, tree);
        }
        if let Some(cache) =
            self.cache_for(workspace, tree, &seen).filter(|_| run.view == View::TreeAlone)
        {
            let mut passed = self.runs_in(&run).filter(|(_, run)| !run.is_cached);
            passed.try_for_each(|(baseline, run)| cache.put(&baseline.gate, run))?;
        }
        self.known.insert(tree, run.clone());
        Ok(run)
    }

    /// After a run of HEAD with `changes`: what it could see.
    fn view_of_run(
        &self,
        workspace: &Workspace<'_>,
        changes: &Changes,
        seen: &Observation,
    ) -> Result<View, Stop> {
        check_run_stands(workspace, changes)?;
        let grown = &workspace.changed_beyond(changes)? | &workspace.ignored_changes();
        Ok(match (self.observer.view(seen), grown) {
            (view, grown) if grown.is_empty() => view,
            (View::TreeAlone, grown) => View::WithWork(grown),
            (View::WithWork(files), grown) => View::WithWork(&files | &grown),
        })
    }

    /// Whether a failure may be due to someone's edit since the gates last passed.
    pub fn is_disturbed(&self) -> bool {
        self.observer.is_disturbed
    }

    /// The rejection, if a gate got worse.
    pub(super) fn failure(&self, run: &GateRun) -> Option<Rejection> {
        run.comparison.failure().map(|failure| self.rejection(failure.clone()))
    }

    fn rejection(
        &self,
        Failure { summary, tests, log, could_not_start, .. }: Failure,
    ) -> Rejection {
        if could_not_start {
            return Rejection::new(Cause::CommandFailed, summary).with_log(log);
        }
        let rename = self.options.rename_regression;
        let renamed = rename.and_then(|rename| rename(&format!("{summary} {}", tests.join(" "))));
        Rejection {
            tests,
            ..Rejection::new(Cause::Regression, renamed.unwrap_or(summary)).with_log(log)
        }
    }

    /// Names the files that have changed without a fix, with none laid out.
    pub fn scan_tree(&self, workspace: &mut Workspace<'_>) -> Result<()> {
        if self.baselines.gates.is_empty() {
            return Ok(());
        }
        workspace.follow_head()?;
        workspace.scan()
    }

    /// The failure of the wanted gates on the work tree as it is, which no commit will rest on.
    fn try_gates(
        &mut self,
        workspace: &mut Workspace<'_>,
        wanted: impl Fn(&Gate) -> bool,
        on_failure: OnFailure,
    ) -> Result<Option<Failure>> {
        let (comparison, _) =
            self.compare(workspace, None, Comparison::default(), wanted, on_failure)?;
        self.note_flaky(workspace, &comparison.flaky);
        Ok(comparison.failure().cloned())
    }

    /// Runs the wanted gates on the work tree as it is. `tree` is what that holds, if the cache may
    /// answer for it.
    fn compare(
        &mut self,
        workspace: &mut Workspace<'_>,
        tree: Option<Oid>,
        so_far: Comparison,
        wanted: impl Fn(&Gate) -> bool,
        on_failure: OnFailure,
    ) -> Result<(Comparison, Observation)> {
        let (comparison, seen) = self.observe(workspace, tree, |this, place| {
            so_far.run(&this.baselines.gates, place, wanted, on_failure)
        })?;
        self.count(&comparison, &seen);
        Ok((comparison, seen))
    }

    /// Lets `run` run gates in the checkout, and gives what they saw.
    fn observe<T>(
        &mut self,
        workspace: &mut Workspace<'_>,
        tree: Option<Oid>,
        run: impl FnOnce(&Self, Place<'_>) -> Result<T>,
    ) -> Result<(T, Observation)> {
        let before = self.observer.begin(workspace)?;
        let cache = tree.and_then(|tree| self.cache_for(workspace, tree, &before));
        store::make_dir(&workspace.scratch())?;
        let watcher = workspace.process_watcher();
        let place = Place {
            dir: &workspace.repo.root,
            environment: &workspace.repo.environment,
            stem: &workspace.scratch_name(),
            watch: &watcher,
            cache: cache.as_ref(),
        };
        let result = run(self, place)?;
        drop(watcher);
        Ok((result, Observer::end(workspace, before)?))
    }

    fn cache(&self, workspace: &Workspace<'_>, tree: Oid) -> Cache {
        Cache::new(workspace.repo, &self.walk, tree)
    }

    /// Only for a run that sees the tree alone. One that writes files is not kept, since only a real
    /// baseline shows that they are the gate's own.
    fn cache_for(&self, workspace: &Workspace<'_>, tree: Oid, seen: &Observation) -> Option<Cache> {
        let is_clean = seen.wrote_nothing() && self.observer.view(seen) == View::TreeAlone;
        (self.options.cache == CacheUse::On && is_clean).then(|| self.cache(workspace, tree))
    }

    /// For a run in the checkout.
    fn count(&mut self, comparison: &Comparison, seen: &Observation) {
        self.runs += usize::from(!comparison.started.is_empty());
        if comparison.failure().is_none() {
            self.observer.note_pass(&comparison.started, seen);
        } else {
            self.observer.note_failure(&comparison.started, seen);
        }
        self.observer.is_disturbed |= !self.observer.changed(seen).is_empty();
    }

    fn note_flaky(&mut self, workspace: &Workspace<'_>, flaky: &[(usize, String)]) {
        for (number, test) in flaky {
            let baseline = self.baselines.gates.iter_mut().find(|it| it.number == *number);
            if baseline.is_some_and(|baseline| baseline.flaky.insert(test.clone())) {
                warn_of_flaky(workspace, test);
            }
        }
    }
}

fn warn_of_flaky(workspace: &Workspace<'_>, test: &str) {
    workspace.console.warn(&format!("{test} is flaky: it failed and then passed"));
}

/// A run of HEAD with `changes` is void if HEAD moved or the fix is gone.
fn check_run_stands(workspace: &Workspace<'_>, changes: &Changes) -> Result<(), Stop> {
    workspace.check_head()?;
    let Some(path) = workspace.lost_fix(changes)? else { return Ok(()) };
    let note = format!("{path} was changed while the gates ran");
    Err(Rejection::new(Cause::WipConflict, note)
        .hint("walk again to try it anew; if a gate made the change, move that step to `format:`")
        .into())
}
