//! The baseline: each gate's run on HEAD, which a fix must not make worse.
//!
//! It always belongs to HEAD's tree. Our own commit brings the run that it passed, and after anyone
//! else's the gates run again, so what they broke is never held against a fix. A gate first runs when
//! a file that it covers is to be fixed.

use std::collections::BTreeSet;

use super::notices::{broken_by_others, describe, no_usable_gate};
use super::{BaselineTiming, BrokenGate, Tester, Testing, warn_of_flaky};
use crate::console::Event;
use crate::error::Result;
use crate::gate::{Baseline, Comparison, Failure, Gate, OnFailure};
use crate::path::RepoPath;
use crate::repo::Oid;
use crate::workspace::Workspace;

#[derive(Default)]
pub(super) struct Baselines {
    tree: Option<Oid>,
    /// Those that can tell a good fix from a bad one, in the configured order.
    pub gates: Vec<Baseline>,
    pub set_aside: Vec<Baseline>,
    /// A sentence for each gate that was not green.
    caveats: Vec<String>,
}

impl Baselines {
    pub fn is_for(&self, tree: Oid) -> bool {
        self.tree == Some(tree)
    }

    fn has(&self, number: usize) -> bool {
        self.gates.iter().chain(&self.set_aside).any(|baseline| baseline.number == number)
    }
}

impl Tester {
    pub fn caveats(&self) -> &[String] {
        &self.baselines.caveats
    }

    /// The gates that can guard, or `None` if fixes need none.
    pub(in crate::engine) fn usable_gates(&self) -> Option<Vec<Gate>> {
        let gates = match self.options.baseline {
            BaselineTiming::First => {
                self.baselines.gates.iter().map(|it| it.gate.clone()).collect()
            }
            BaselineTiming::OnDemand => self.options.gates.clone(),
        };
        (self.options.testing != Testing::Off).then_some(gates)
    }

    /// Takes the baseline, unless the one that there is belongs to the workspace's HEAD.
    pub(in crate::engine) fn ensure_baseline(
        &mut self,
        workspace: &mut Workspace<'_>,
    ) -> Result<()> {
        if self.options.testing == Testing::Off || self.baselines.is_for(workspace.tree()) {
            return Ok(());
        }
        let earlier = std::mem::take(&mut self.baselines);
        self.known.clear();
        self.ahead.clear();
        self.baselines.tree = Some(workspace.tree());
        self.cache(workspace, workspace.tree()).prune()?;
        if self.options.baseline == BaselineTiming::OnDemand {
            return Ok(());
        }
        if earlier.tree.is_some() {
            workspace.console.note("someone else has committed, so the baseline is taken again");
        }
        let targets = workspace.options.targets.clone();
        let is_due = |number, gate: &Gate| earlier.has(number) || gate.covers(&targets);
        self.take_baselines(workspace, &earlier, is_due)?;

        // A run that went on with fewer gates than it began with would pass what they had stopped.
        let had_guarded = |red: &&Baseline| earlier.gates.iter().any(|it| it.number == red.number);
        let lost: Vec<_> = self.baselines.set_aside.iter().filter(had_guarded).collect();
        // Where a fixer chooses the files, a gate that has not run yet may cover them.
        let may_come =
            targets.is_empty() && self.baselines.set_aside.len() < self.options.gates.len();
        if !lost.is_empty() {
            return Err(broken_by_others(&lost));
        }
        if self.baselines.gates.is_empty() && !may_come {
            return Err(no_usable_gate(workspace, &Vec::from_iter(&self.baselines.set_aside)));
        }
        self.scan_tree(workspace)?;
        self.probe_coverage(workspace, &targets)
    }

    /// Takes the baseline of each gate that has none yet and covers one of these files.
    pub(in crate::engine) fn extend_baseline<'a>(
        &mut self,
        workspace: &mut Workspace<'_>,
        paths: impl Iterator<Item = &'a RepoPath> + Clone,
    ) -> Result<()> {
        let gates = self.options.gates.iter().enumerate();
        let new = gates.filter(|(at, gate)| !self.baselines.has(*at) && gate.covers(paths.clone()));
        let new: BTreeSet<_> = new.map(|(number, _)| number).collect();
        let is_put_off = self.options.baseline == BaselineTiming::OnDemand;
        if new.is_empty() || is_put_off || self.options.testing == Testing::Off {
            return Ok(());
        }
        self.take_baselines(workspace, &Baselines::default(), |number, _| new.contains(&number))?;
        self.coverage.want(self.options.coverage);
        self.scan_tree(workspace)
    }

    /// `earlier` are those from before someone else's commit.
    fn take_baselines(
        &mut self,
        workspace: &mut Workspace<'_>,
        earlier: &Baselines,
        is_due: impl Fn(usize, &Gate) -> bool,
    ) -> Result<()> {
        workspace.roll_back()?;
        // Someone else's commit need not have reached the work tree.
        let may_reuse = earlier.tree.is_none();
        let mut has_run = false;
        for (number, gate) in self.options.gates.clone().into_iter().enumerate() {
            if !is_due(number, &gate) {
                continue;
            }
            let mut baseline = self.take_baseline(workspace, gate, number, may_reuse)?;
            has_run |= !baseline.run.is_cached;
            let before = earlier.gates.iter().find(|it| it.number == number);
            baseline.flaky.extend(before.iter().flat_map(|it| it.flaky.clone()));
            // A gate that someone else's commit has turned red is not the fix's to repair.
            let must_turn_green = self.options.testing == Testing::Repair
                && !baseline.run.can_guard()
                && before.is_none_or(|before| !before.run.can_guard());
            if must_turn_green {
                let name = &baseline.gate.name;
                workspace
                    .console
                    .note(&format!("baseline: '{name}' fails, and must pass with the fix"));
            } else {
                describe(workspace.console, &baseline);
            }
            let Baselines { gates, set_aside, .. } = &mut self.baselines;
            if baseline.run.can_guard() || must_turn_green { gates } else { set_aside }
                .push(baseline);
        }
        self.baselines.gates.sort_by_key(|baseline| baseline.number);
        self.runs += usize::from(has_run);
        Ok(())
    }

    fn take_baseline(
        &mut self,
        workspace: &mut Workspace<'_>,
        gate: Gate,
        number: usize,
        may_reuse: bool,
    ) -> Result<Baseline> {
        let (console, tree) = (workspace.console, workspace.tree());
        console.tell(Event::Busy(&format!("running '{}' for the baseline", gate.name)));
        let (baseline, seen) = self.observe(workspace, may_reuse.then_some(tree), |_, place| {
            Baseline::take(gate, number, place)
        })?;
        if let Some(stand_in) = baseline.gate.stand_in()?.filter(|_| !baseline.run.can_guard()) {
            let (command, ending) = (&baseline.gate.command, baseline.run.ending());
            console.note(&format!(
                "`{command}` {ending} before any fix, so `{}` takes its place",
                stand_in.command
            ));
            self.options.gates[number] = stand_in.clone();
            return self.take_baseline(workspace, stand_in, number, may_reuse);
        }
        self.observer.note_baseline(number, &seen);
        // Other gates will run without this one, so only a second run can show which files are its own.
        let may_rest = !(baseline.gate.covers([]) && baseline.run.can_guard());
        if may_rest && self.options.gates.len() > 1 && seen.left_files() {
            let (again, seen) = self.observe(workspace, None, |_, place| {
                Comparison::default().run(
                    std::slice::from_ref(&baseline),
                    place,
                    |_| true,
                    OnFailure::Report,
                )
            })?;
            self.observer.note_pass(&again.started, &seen);
        }
        let Baseline { gate: Gate { name, command, .. }, run, flaky, .. } = &baseline;
        flaky.iter().for_each(|test| warn_of_flaky(workspace, test));
        let could_not_start = run.finished.ended.could_not_start();
        if !run.is_green() {
            let how =
                if could_not_start { "could not run" } else { "was failing before any change" };
            self.baselines.caveats.push(format!("The gate '{name}' {how}."));
            if !workspace.is_in_users_checkout() {
                console.hint(&format!(
                    "'{name}' fails in the worktree: {}",
                    workspace.worktree_lacks()
                ));
            }
        } else if let Some(cache) =
            self.cache_for(workspace, tree, &seen).filter(|_| !run.is_cached)
        {
            cache.put(&baseline.gate, run)?;
        }
        let lacks_script = !run.can_guard() && workspace.set_aside_script(command).is_some();
        if lacks_script || (could_not_start && self.options.broken_gate == BrokenGate::EndsTheRun) {
            let what = format!("gate '{name}'");
            return Err(workspace.cannot_start(&what, command, &run.finished.tail()));
        }
        Ok(baseline)
    }

    /// Our commit of this tree has landed, and what passed on it must keep passing.
    pub(in crate::engine) fn raise_baseline(&mut self, landed: Oid) {
        let mut passed =
            self.known.remove(&landed).map(|it| it.comparison.passed).unwrap_or_default();
        for baseline in &mut self.baselines.gates {
            if let Some(run) = passed.remove(&baseline.number) {
                baseline.run = run;
            }
        }
        self.baselines.tree = Some(landed);
        self.ahead.remove(&landed);
        self.known
            .retain(|tree, run| run.comparison.failure().is_some() || self.ahead.contains(tree));
    }

    /// Runs the gates on HEAD again. A failure now is the environment's, and no fix's.
    pub fn recheck_baseline(&mut self, workspace: &mut Workspace<'_>) -> Result<Option<Failure>> {
        workspace.follow_head()?;
        if !self.baselines.is_for(workspace.tree()) {
            return Ok(None);
        }
        workspace.console.tell(Event::Busy("checking the baseline again"));
        // A gate that the fix must mend fails there in any case.
        let guarding = self.baselines.gates.iter().filter(|baseline| baseline.run.can_guard());
        let guarding = Vec::from_iter(guarding.map(|baseline| baseline.gate.command.clone()));
        let is_guarding = |gate: &Gate| guarding.contains(&gate.command);
        let failure = self.try_gates(workspace, is_guarding, OnFailure::Blame)?;
        if failure.is_some() {
            self.cache(workspace, workspace.tree()).clear()?;
        }
        workspace.follow_head()?;
        Ok(failure.filter(|_| self.baselines.is_for(workspace.tree())))
    }
}
