//! Testing an earlier commit with fixes in it, against that commit as it was.
//!
//! That is done in a worktree of ours, so that the checkout never goes back in time. The commit may have
//! been red by itself. Its own baseline is taken only if the gates fail with the fixes.

use std::collections::{HashMap, HashSet};

use super::Tester;
use super::coverage::{Noticed, code_among, with_broken};
use crate::console::Event;
use crate::error::Result;
use crate::gate::{Baseline, Comparison, OnFailure, Place};
use crate::rejection::Rejection;
use crate::repo::Oid;
use crate::store;
use crate::workspace::{Changes, PastTree, Workspace};

/// A commit, with and without some fixes.
#[derive(Clone, Copy)]
pub struct PastCommit<'a> {
    /// As the user is told of it.
    pub name: &'a str,
    pub old_tree: Oid,
    pub new_tree: Oid,
    /// The command that prepares the worktree.
    pub setup: Option<&'a str>,
}

#[derive(Clone)]
pub enum PastVerdict {
    NoWorse,
    Worse(Rejection),
    /// Why the gates can test no earlier commit.
    Untestable(&'static str),
}

#[derive(Default)]
pub(super) struct PastRuns {
    worktree: Option<PastTree>,
    /// The gates have been shown to read that, and to pass on HEAD there.
    is_read: bool,
    is_complete: bool,
    untestable: Option<&'static str>,
    /// By tree and gate.
    baselines: HashMap<(Oid, usize), Baseline>,
    /// By the old tree and the new.
    verdicts: HashMap<[Oid; 2], PastVerdict>,
    /// The trees on which every gate gave a verdict.
    passed: HashSet<Oid>,
}

impl Tester {
    pub(in crate::engine) fn past_passes(&self) -> &HashSet<Oid> {
        &self.past.passed
    }

    pub(in crate::engine) fn test_past(
        &mut self,
        workspace: &mut Workspace<'_>,
        commit: PastCommit<'_>,
    ) -> Result<PastVerdict> {
        let trees = [commit.old_tree, commit.new_tree];
        if let Some(why) = self.past.untestable {
            return Ok(PastVerdict::Untestable(why));
        }
        if !self.past.verdicts.contains_key(&trees) {
            let verdict = self.compare_past(workspace, commit)?;
            self.past.verdicts.insert(trees, verdict);
        }
        Ok(self.past.verdicts[&trees].clone())
    }

    fn compare_past(
        &mut self,
        workspace: &mut Workspace<'_>,
        commit: PastCommit<'_>,
    ) -> Result<PastVerdict> {
        let PastCommit { name, old_tree, new_tree, setup } = commit;
        let fixed = workspace.repo.changes(old_tree, new_tree)?;
        if !self.baselines.gates.iter().any(|it| it.gate.covers(fixed.keys())) {
            return Ok(PastVerdict::NoWorse);
        }
        workspace.console.tell(Event::Busy(&format!("testing {name} with its fixes")));
        let runs = self.in_past(workspace, (new_tree, setup), |gates, place| {
            let gates = gates.into_iter().filter(|it| it.gate.covers(fixed.keys()));
            gates.map(|it| Baseline::early(it.gate, it.number, place)).collect::<Result<Vec<_>>>()
        })?;
        self.runs += 1;
        let (red, mut is_proof) =
            (Vec::from_iter(runs.into_iter().filter(|it| !it.run.is_green())), true);
        if !red.is_empty() {
            let mut baselines = self.past_baselines(workspace, commit, &red)?;
            let unusable = Vec::from_iter(baselines.extract_if(.., |it| !it.run.can_guard()));
            if !unusable.is_empty() && !self.is_past_complete(workspace, setup)? {
                return Ok(self.give_up_past(
                    workspace,
                    "the gates fail in the worktree where earlier commits are tested",
                ));
            }
            for Baseline { gate, .. } in &unusable {
                let warning = format!(
                    "'{}' fails on {name} even without a fix, so it cannot test that commit",
                    gate.name
                );
                workspace.console.warn(&warning);
            }
            let comparison = self.in_past(workspace, (new_tree, setup), |_, place| {
                Comparison::of_early(&baselines, red)?.run(
                    &baselines,
                    place,
                    |_| true,
                    OnFailure::Blame,
                )
            })?;
            self.note_flaky(workspace, &comparison.flaky);
            if let Some(failure) = comparison.failure() {
                return Ok(PastVerdict::Worse(self.rejection(failure.clone())));
            }
            is_proof = unusable.is_empty() && comparison.undecided.is_empty();
        }
        if !self.is_past_read(workspace, setup)? {
            return Ok(self.give_up_past(
                workspace,
                "the gates do not read the worktree where earlier commits are tested",
            ));
        }
        self.past.passed.extend(is_proof.then_some(new_tree));
        Ok(PastVerdict::NoWorse)
    }

    /// Those of the gates that are `red`.
    fn past_baselines(
        &mut self,
        workspace: &Workspace<'_>,
        PastCommit { old_tree, setup, .. }: PastCommit<'_>,
        red: &[Baseline],
    ) -> Result<Vec<Baseline>> {
        let is_due = |it: &&Baseline| !self.past.baselines.contains_key(&(old_tree, it.number));
        let due = Vec::from_iter(red.iter().filter(is_due));
        if !due.is_empty() {
            let taken = self.in_past(workspace, (old_tree, setup), |_, place| {
                let taken = due.iter().map(|it| Baseline::take(it.gate.clone(), it.number, place));
                taken.collect::<Result<Vec<_>>>()
            })?;
            self.runs += 1;
            self.past.baselines.extend(taken.into_iter().map(|it| ((old_tree, it.number), it)));
        }
        let taken = red.iter().filter_map(|it| self.past.baselines.get(&(old_tree, it.number)));
        Ok(taken.cloned().collect())
    }

    /// Whether HEAD passes in the worktree as it does here, so that a failure there is the commit's.
    fn is_past_complete(&mut self, workspace: &Workspace<'_>, setup: Option<&str>) -> Result<bool> {
        if !self.past.is_complete {
            self.past.is_complete =
                !self.fails_in_past(workspace, (workspace.tree(), setup), OnFailure::Blame)?;
            self.runs += 1;
        }
        Ok(self.past.is_complete)
    }

    /// A gate that notices nothing in the checkout either is not reading another tree.
    fn is_past_read(&mut self, workspace: &mut Workspace<'_>, setup: Option<&str>) -> Result<bool> {
        if !self.past.is_read {
            workspace.console.tell(Event::Busy("checking that the gates see that worktree"));
            let files = code_among(&workspace.options.targets);
            let broken = with_broken(workspace, &files)?.0;
            self.past.is_read =
                self.fails_in_past(workspace, (broken, setup), OnFailure::Report)?
                    || self.notices(workspace, &Changes::default(), &files, |_| true)?
                        != Noticed::Yes;
        }
        Ok(self.past.is_read)
    }

    fn fails_in_past(
        &mut self,
        workspace: &Workspace<'_>,
        tree: (Oid, Option<&str>),
        on_failure: OnFailure,
    ) -> Result<bool> {
        self.in_past(workspace, tree, |gates, place| {
            Ok(Comparison::default().run(&gates, place, |_| true, on_failure)?.failure().is_some())
        })
    }

    fn give_up_past(&mut self, workspace: &Workspace<'_>, why: &'static str) -> PastVerdict {
        workspace.console.warn(why);
        workspace
            .console
            .hint("prepare it with `setup:`, or test only the tip with `--strategy batch`");
        PastVerdict::Untestable(self.past.untestable.insert(why))
    }

    /// Puts the tree in the worktree. `run` gets HEAD's baselines, with their commands as they run there.
    fn in_past<T>(
        &mut self,
        workspace: &Workspace<'_>,
        (tree, setup): (Oid, Option<&str>),
        run: impl FnOnce(Vec<Baseline>, Place<'_>) -> Result<T>,
    ) -> Result<T> {
        let Workspace { checkout, console, options, .. } = workspace;
        let commit = checkout.write_scratch_commit(tree, workspace.head().commit)?;
        let kept =
            self.past.worktree.take().map(|mut it| it.move_to(commit).map(|has| has.then_some(it)));
        let past = match kept.transpose()?.flatten() {
            Some(past) => past,
            None => PastTree::open(
                checkout,
                *console,
                ("absorb-tests", commit),
                &options.left_in_place,
                setup,
            )?,
        };
        let there = &self.past.worktree.insert(past).worktree;
        let relocated = |it: &Baseline| {
            Ok(Baseline { gate: it.gate.relocated(&checkout.root, &there.root)?, ..it.clone() })
        };
        let gates = self.baselines.gates.iter().map(relocated).collect::<Result<_>>()?;
        store::make_dir(&workspace.scratch())?;
        let (stem, watch) = (&workspace.scratch_name(), &workspace.process_watcher());
        run(
            gates,
            Place { dir: &there.root, environment: &there.environment, stem, watch, cache: None },
        )
    }
}
