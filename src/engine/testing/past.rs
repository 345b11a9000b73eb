//! Testing an earlier commit with fixes in it, against that commit as it was.
//!
//! The commit may have been red by itself. Its own baseline is taken only if the gates fail with the fixes.

use std::collections::{HashMap, HashSet};

use super::{Tester, View, check_run_stands};
use crate::console::Event;
use crate::error::Result;
use crate::gate::{Baseline, Comparison, OnFailure};
use crate::rejection::{Rejection, Stop};
use crate::repo::Oid;
use crate::workspace::Workspace;

#[derive(Default)]
pub(super) struct PastRuns {
    /// By tree and gate.
    baselines: HashMap<(Oid, usize), Baseline>,
    /// By the old tree and the new.
    verdicts: HashMap<[Oid; 2], Option<Rejection>>,
    /// The trees on which every gate gave a verdict, with nothing else in view.
    passed: HashSet<Oid>,
}

impl Tester {
    pub(in crate::engine) fn past_passes(&self) -> &HashSet<Oid> {
        &self.past.passed
    }

    /// Either tree may stay laid out.
    pub(in crate::engine) fn test_past(
        &mut self,
        workspace: &mut Workspace<'_>,
        trees: [Oid; 2],
    ) -> Result<Option<Rejection>, Stop> {
        if !self.past.verdicts.contains_key(&trees) {
            let verdict = self.compare_past(workspace, trees)?;
            self.past.verdicts.insert(trees, verdict);
        }
        Ok(self.past.verdicts[&trees].clone())
    }

    fn compare_past(
        &mut self,
        workspace: &mut Workspace<'_>,
        [old, new]: [Oid; 2],
    ) -> Result<Option<Rejection>, Stop> {
        let fixed = workspace.repo.changes(old, new)?;
        let gates = self.baselines.gates.iter().filter(|it| it.gate.covers(fixed.keys()));
        let gates = Vec::from_iter(gates.map(|it| (it.number, it.gate.clone())));
        if gates.is_empty() {
            return Ok(None);
        }
        workspace.check_head()?;
        workspace.console.tell(Event::Busy("testing a rewritten commit"));
        let (changes, mut is_proof) = workspace.lay_out_tree(new)?;
        let (runs, seen) = self.observe(workspace, None, |_, place| {
            let runs =
                gates.iter().map(|(number, gate)| Baseline::early(gate.clone(), *number, place));
            runs.collect::<Result<Vec<_>>>()
        })?;
        self.runs += 1;
        check_run_stands(workspace, &changes)?;
        is_proof &= self.observer.view(&seen) == View::TreeAlone;
        let red = Vec::from_iter(runs.into_iter().filter(|it| !it.run.is_green()));
        if !red.is_empty() {
            let mut baselines = self.past_baselines(workspace, old, &red)?;
            baselines.retain(|baseline| baseline.run.can_guard());
            is_proof &= baselines.len() == red.len();
            let (changes, _) = workspace.lay_out_tree(new)?;
            let (comparison, _) = self.observe(workspace, None, |_, place| {
                Comparison::of_early(&baselines, red)?.run(
                    &baselines,
                    place,
                    |_| true,
                    OnFailure::Blame,
                )
            })?;
            check_run_stands(workspace, &changes)?;
            self.note_flaky(workspace, &comparison.flaky);
            if let Some(failure) = comparison.failure() {
                return Ok(Some(self.rejection(failure.clone())));
            }
            is_proof &= comparison.undecided.is_empty();
        }
        self.past.passed.extend(is_proof.then_some(new));
        Ok(None)
    }

    /// Those of the gates that are `red`.
    fn past_baselines(
        &mut self,
        workspace: &mut Workspace<'_>,
        tree: Oid,
        red: &[Baseline],
    ) -> Result<Vec<Baseline>, Stop> {
        let is_due = |it: &&Baseline| !self.past.baselines.contains_key(&(tree, it.number));
        let due = Vec::from_iter(red.iter().filter(is_due));
        if !due.is_empty() {
            let (changes, _) = workspace.lay_out_tree(tree)?;
            let (taken, _) = self.observe(workspace, None, |_, place| {
                let taken = due.iter().map(|it| Baseline::take(it.gate.clone(), it.number, place));
                taken.collect::<Result<Vec<_>>>()
            })?;
            self.runs += 1;
            check_run_stands(workspace, &changes)?;
            for Baseline { gate, .. } in taken.iter().filter(|it| !it.run.can_guard()) {
                workspace.console.warn(&format!(
                    "'{}' fails on an earlier commit even without a fix, so it cannot test that one",
                    gate.name
                ));
            }
            self.past.baselines.extend(taken.into_iter().map(|it| ((tree, it.number), it)));
        }
        Ok(red
            .iter()
            .filter_map(|it| self.past.baselines.get(&(tree, it.number)))
            .cloned()
            .collect())
    }
}
