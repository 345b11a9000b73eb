//! The baseline: each gate's run on HEAD, which a fix must not make worse.
//!
//! It always belongs to HEAD's tree. Our own commit brings the run that it passed, and after anyone
//! else's the gates run again, so what they broke is never held against a fix.

use super::{BrokenGate, Tester, Testing, warn_of_flaky};
use crate::console::{Console, Event};
use crate::error::{Error, Result};
use crate::gate::{Baseline, Cache, Failure, Gate, Run};
use crate::repo::Oid;
use crate::text;
use crate::workspace::{CheckoutKind, Workspace, scan, worktree};

#[derive(Default)]
pub(super) struct Baselines {
    tree: Option<Oid>,
    /// Those that can tell a good fix from a bad one.
    pub gates: Vec<Baseline>,
    /// A sentence for each gate that was not green.
    caveats: Vec<String>,
}

impl Baselines {
    pub fn is_for(&self, tree: Oid) -> bool {
        self.tree == Some(tree)
    }
}

impl Tester {
    pub fn caveats(&self) -> &[String] {
        &self.baselines.caveats
    }

    /// Takes the baseline, unless the one that there is belongs to the workspace's HEAD.
    pub(in crate::engine) fn ensure_baseline(
        &mut self,
        workspace: &mut Workspace<'_>,
    ) -> Result<()> {
        if self.options.testing == Testing::Off || self.baselines.is_for(workspace.tree()) {
            return Ok(());
        }
        workspace.roll_back()?;
        let earlier = std::mem::take(&mut self.baselines);
        let is_first = earlier.tree.is_none();
        if !is_first {
            workspace.console.note("someone else has committed, so the baseline is taken again");
        }
        self.known.clear();
        self.ahead.clear();
        self.baselines.tree = Some(workspace.tree());
        Cache::new(workspace.repo, workspace.tree()).prune(false)?;
        // Only a real run shows which set-aside untracked files the gates make anew. And someone
        // else's commit need not have reached the work tree.
        let cached = (is_first && !workspace.holds_untracked_work()).then(|| workspace.tree());

        let (mut set_aside, mut has_run) = (Vec::new(), false);
        for (number, gate) in self.options.gates.clone().into_iter().enumerate() {
            let run = self.run_for_baseline(workspace, &gate, number, cached)?;
            has_run |= !run.is_cached;
            // A gate that someone else's commit has turned red is not the fix's to repair.
            let was_to_be_repaired = (earlier.gates.iter())
                .any(|earlier| earlier.gate.command == gate.command && !earlier.run.can_guard());
            let must_turn_green = self.options.testing == Testing::Repair
                && !run.can_guard()
                && (is_first || was_to_be_repaired);
            if must_turn_green {
                let note = format!("baseline: '{}' fails, and must pass with the fix", gate.name);
                workspace.console.note(&note);
            } else {
                describe(workspace.console, &gate, &run);
            }
            let is_usable = run.can_guard() || must_turn_green;
            if is_usable { &mut self.baselines.gates } else { &mut set_aside }
                .push(Baseline { gate, run });
        }
        self.runs += usize::from(has_run);

        // A run that went on with fewer gates than it began with would pass what they had stopped.
        let had_guarded =
            |red: &&Baseline| earlier.gates.iter().any(|it| it.gate.command == red.gate.command);
        let lost: Vec<_> = set_aside.iter().filter(had_guarded).cloned().collect();
        if self.baselines.gates.is_empty() || !lost.is_empty() {
            let refusal = if is_first {
                no_usable_gate(workspace, &set_aside)
            } else {
                broken_by_others(&lost)
            };
            // What they have written must not be taken for newer work.
            self.baselines.gates.extend(set_aside);
            return self.scan_after_baseline(workspace).and(Err(refusal));
        }
        self.scan_after_baseline(workspace)?;
        self.probe_coverage(workspace, &workspace.options.targets.clone())
    }

    fn run_for_baseline(
        &mut self,
        workspace: &Workspace<'_>,
        gate: &Gate,
        number: usize,
        cached: Option<Oid>,
    ) -> Result<Run> {
        let (console, name) = (workspace.console, &gate.name);
        console.tell(Event::Busy(&format!("running '{name}' for the baseline")));
        let (run, flaky) =
            self.in_checkout(workspace, cached, |place| gate.baseline(place, number))?;
        workspace.undo_gates_writes()?;
        warn_of_flaky(workspace, &flaky);
        let could_not_start = run.finished.ended.could_not_start();
        if !run.is_green() {
            let how =
                if could_not_start { "could not run" } else { "was failing before any change" };
            self.baselines.caveats.push(format!("The gate '{name}' {how}."));
            if workspace.options.kind == CheckoutKind::OwnWorktree {
                console.hint(&format!("'{name}' fails in the worktree: {}", worktree::LACKS_FILES));
            }
        }
        let lacks_script = !run.can_guard() && workspace.set_aside_script(&gate.command).is_some();
        if lacks_script || (could_not_start && self.options.broken_gate == BrokenGate::EndsTheRun) {
            let what = format!("gate '{name}'");
            return Err(workspace.cannot_start(&what, &gate.command, &run.finished.tail()));
        }
        Ok(run)
    }

    fn scan_after_baseline(&mut self, workspace: &mut Workspace<'_>) -> Result<()> {
        let made = self.find_outside_edits(workspace)?;
        scan::find_regenerated(workspace, made, &mut |workspace| {
            self.compare(workspace, None, |_| true).map(drop)
        })
    }

    /// Our commit of this tree has landed, and what passed on it must keep passing.
    pub(in crate::engine) fn raise_baseline(&mut self, landed: Oid) {
        let runs = self.known.remove(&landed).into_iter().flat_map(|known| known.comparison.runs);
        for (baseline, run) in self.baselines.gates.iter_mut().zip(runs) {
            if let Some(run) = run {
                baseline.run = run;
            }
        }
        self.baselines.tree = Some(landed);
        self.ahead.remove(&landed);
        self.known
            .retain(|tree, run| run.comparison.failure.is_some() || self.ahead.contains(tree));
    }

    /// Runs the gates on HEAD again. A failure now is the environment's, and no fix's.
    pub fn recheck_baseline(&mut self, workspace: &mut Workspace<'_>) -> Result<Option<Failure>> {
        workspace.follow_head()?;
        if !self.baselines.is_for(workspace.tree()) {
            return Ok(None);
        }
        workspace.console.tell(Event::Busy("checking the baseline again"));
        let failure = self.compare(workspace, None, |_| true)?.failure;
        Cache::new(workspace.repo, workspace.tree()).prune(failure.is_some())?;
        workspace.follow_head()?;
        Ok(failure.filter(|_| self.baselines.is_for(workspace.tree())))
    }
}

fn describe(console: &dyn Console, gate: &Gate, run: &Run) {
    let (name, failing) = (&gate.name, run.results.failing());
    let passing = text::count(run.results.passed(), "test");
    if run.is_green() {
        let tests = if run.results.is_empty() { String::new() } else { format!(" ({passing})") };
        let when = if run.is_cached { ", as it did a moment ago" } else { "" };
        console.note(&format!("baseline: '{name}' passes{tests}{when}"));
    } else if run.can_guard() {
        let known = if failing.is_empty() {
            String::new()
        } else {
            format!(" ({})", text::some_of(failing))
        };
        console
            .note(&format!("baseline: '{name}' fails already{known}; {passing} must keep passing"));
    } else {
        console.tell(Event::Output(text::last_lines(&run.finished.tail(), 15)));
        console.warn(&format!(
            "gate '{name}' is set aside: it {} before any fix, and reports no passing test",
            run.finished.ended
        ));
    }
}

fn names(baselines: &[Baseline]) -> String {
    Vec::from_iter(baselines.iter().map(|baseline| baseline.gate.name.as_str())).join("', '")
}

fn no_usable_gate(workspace: &Workspace<'_>, red: &[Baseline]) -> Error {
    let problem = format!(
        "no gate can tell a good fix from a bad one: '{}' fails before any fix",
        names(red)
    );
    let mut error = Error::refused("no-usable-gate", problem);
    if workspace.holds_untracked_work() {
        error = error.hint(
            "your untracked files were set aside; if it needs them, commit them or use `--wip keep`",
        );
    }
    let way_out = if red.iter().all(|baseline| baseline.gate.command.contains("GIT_FIX_RESULTS")) {
        "make at least one test pass, or name another command with `--test CMD`"
    } else {
        "make it pass, or give per-test results, as in `pytest --junitxml=\"$GIT_FIX_RESULTS\"`"
    };
    error.hint(way_out).hint("to commit untested fixes, which then say so, add `--no-test`")
}

fn broken_by_others(red: &[Baseline]) -> Error {
    let problem = format!(
        "'{}' fails on the commit that someone else made meanwhile, so no fix is blamed",
        names(red)
    );
    Error::refused("broken-environment", problem)
        .hint("repair what broke, then run the command again; it carries on from here")
}
