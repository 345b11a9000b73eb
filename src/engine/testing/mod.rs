//! Running the gates for the `test` stage: on which tree, against which baseline, and how often.
//!
//! A result is kept for its tree, so that a search never tests one tree twice. It is dropped when
//! the baseline is taken again, and one that may have seen another tree is never kept.
//!
//! | File | Job |
//! |---|---|
//! | `baseline` | What must not get worse, taken again when someone else commits |
//! | `coverage` | Whether the gates notice a file at all |
//! | `expectations` | What became of single tests, for `--expect-pass` and `bug` |
//! | `worktrees` | Testing several commits at once, for `--jobs` |

mod baseline;
mod coverage;
mod expectations;
mod worktrees;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

pub use coverage::CoverageProbe;
pub use expectations::NewTest;

use crate::console::Event;
use crate::error::{Error, Result};
use crate::gate::{self, Cache, Comparison, Failure, Gate, Place};
use crate::path::RepoPath;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{Files, Oid};
use crate::workspace::{Changes, Workspace, scan};
use crate::{process, store, text};
use baseline::Baselines;
use coverage::Coverage;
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
    pub broken_gate: BrokenGate,
    pub coverage: CoverageProbe,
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

pub fn no_gate() -> Error {
    Error::refused("no-gate", "there is no test command, so no fix could be tested")
        .hint("name one with `--test CMD`, or under `gates:` in .git-fix.yaml")
        .hint("to commit untested fixes, which then say so, add `--no-test`")
}

/// What the gates could see.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum View {
    TreeAlone,
    WithWork,
}

/// The gates on one tree.
#[derive(Debug, Clone)]
pub(super) struct GateRun {
    comparison: Comparison,
    pub view: View,
}

pub struct Tester {
    options: TestOptions,
    baselines: Baselines,
    known: HashMap<Oid, GateRun>,
    /// Those of the known trees that are for commits still to come.
    ahead: HashSet<Oid>,
    runs: usize,
    coverage: Coverage,
    worktrees: TestWorktrees,
}

impl Tester {
    pub(super) fn new(options: TestOptions) -> Result<Self> {
        options.check()?;
        Ok(Self {
            coverage: Coverage::new(options.coverage),
            options,
            baselines: Baselines::default(),
            known: HashMap::new(),
            ahead: HashSet::new(),
            runs: 0,
            worktrees: TestWorktrees::default(),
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
    ) -> Result<GateRun, Stop> {
        if self.options.testing != Testing::Off && !self.baselines.is_for(workspace.tree()) {
            return Err(Stop::HeadMoved);
        }
        let wanted = |gate: &Gate| gate.covers(files.keys());
        let baselines = &self.baselines.gates;
        let known = self.known.get(&tree).filter(|run| run.comparison.answers(baselines, wanted));
        if let Some(failed) = known.filter(|run| run.comparison.failure.is_some()) {
            return Ok(failed.clone());
        }
        workspace.check_head()?;
        workspace.lay_out(&[changes])?;
        if let Some(passed) = known.filter(|run| run.comparison.holds(baselines)) {
            return Ok(passed.clone());
        }
        let comparison = self.compare(workspace, Some(tree), wanted)?;
        let seen = view_of_run(workspace, changes);
        if !seen.as_ref().is_ok_and(|seen| *seen == view(workspace)) {
            Cache::new(workspace.repo, tree).prune(true)?;
        }
        let view = seen?;
        if comparison.failure.is_none() {
            self.worktrees.note_pass_in_checkout(workspace.console, tree);
        }
        let run = GateRun { comparison, view };
        self.known.insert(tree, run.clone());
        Ok(run)
    }

    /// The rejection, if a gate got worse.
    pub(super) fn failure(&self, run: &GateRun) -> Option<Rejection> {
        let Failure { summary, tests, log, could_not_start } = run.comparison.failure.clone()?;
        if could_not_start {
            return Some(Rejection::new(Cause::CommandFailed, summary).with_log(log));
        }
        let rename = self.options.rename_regression;
        let renamed = rename.and_then(|rename| rename(&format!("{summary} {}", tests.join(" "))));
        Some(Rejection::new(Cause::Regression, renamed.unwrap_or(summary)).with_log(log))
    }

    /// Looks for files that have changed without a fix, with none laid out.
    pub fn scan_tree(&mut self, workspace: &mut Workspace<'_>) -> Result<()> {
        self.find_outside_edits(workspace).map(drop)
    }

    fn find_outside_edits(&mut self, workspace: &mut Workspace<'_>) -> Result<BTreeSet<RepoPath>> {
        if self.baselines.gates.is_empty() {
            return Ok(BTreeSet::new());
        }
        workspace.follow_head()?;
        let mut failure = None;
        let made = scan::find_outside_edits(workspace, &mut |workspace| {
            failure = self.compare(workspace, None, |_| true)?.failure;
            Ok(())
        })?;
        let can_guard = self.baselines.gates.iter().all(|baseline| baseline.run.can_guard());
        let is_ours = self.baselines.is_for(workspace.tree());
        let Some(failure) = failure.filter(|_| can_guard && is_ours) else { return Ok(made) };
        Cache::new(workspace.repo, workspace.tree()).prune(true)?;
        workspace.console.tell(Event::Output(text::last_lines(&process::tail(&failure.log), 20)));
        let problem = format!(
            "without the files that changed during the run, HEAD fails: {}",
            failure.summary
        );
        Err(Error::refused("tip-fails", problem)
            .hint("`git fix undo` takes back this walk's commits"))
    }

    /// Runs the wanted gates on the work tree as it is. `tree` is what that holds, if the cache may
    /// answer for it.
    fn compare(
        &mut self,
        workspace: &Workspace<'_>,
        tree: Option<Oid>,
        wanted: impl Fn(&Gate) -> bool,
    ) -> Result<Comparison> {
        let baselines = &self.baselines.gates;
        let comparison =
            self.in_checkout(workspace, tree, |place| gate::compare(baselines, place, wanted))?;
        self.count(workspace, &comparison);
        workspace.undo_gates_writes().map(|()| comparison)
    }

    fn in_checkout<T>(
        &self,
        workspace: &Workspace<'_>,
        tree: Option<Oid>,
        run: impl FnOnce(Place<'_>) -> Result<T>,
    ) -> Result<T> {
        let may_answer = self.options.cache == CacheUse::On && view(workspace) == View::TreeAlone;
        let cache = tree.filter(|_| may_answer).map(|tree| Cache::new(workspace.repo, tree));
        store::make_dir(&workspace.scratch())?;
        run(Place {
            dir: &workspace.repo.root,
            stem: &workspace.scratch_name(),
            watch: &workspace.process_watcher(),
            cache: cache.as_ref(),
        })
    }

    fn count(&mut self, workspace: &Workspace<'_>, comparison: &Comparison) {
        self.runs += usize::from(comparison.ran);
        warn_of_flaky(workspace, &comparison.flaky);
    }
}

fn view(workspace: &Workspace<'_>) -> View {
    if workspace.shows_work() { View::WithWork } else { View::TreeAlone }
}

fn warn_of_flaky(workspace: &Workspace<'_>, tests: &[String]) {
    for test in tests {
        workspace.console.warn(&format!("{test} is flaky: it failed and then passed"));
    }
}

/// After a run of HEAD with `changes`: what it could see. It is void if HEAD moved or the fix is gone.
fn view_of_run(workspace: &Workspace<'_>, changes: &Changes) -> Result<View, Stop> {
    workspace.check_head()?;
    if workspace.holds_exactly(changes)? {
        return Ok(view(workspace));
    }
    let Some(path) = workspace.lost_fix(changes)? else { return Ok(View::WithWork) };
    let note = format!("{path} was changed while the gates ran");
    Err(Rejection::new(Cause::WipConflict, note)
        .hint("if a gate formats or fixes files, move that step to `format:`")
        .into())
}
