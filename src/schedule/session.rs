//! The pipeline together with the queue whose findings it is fixing.
//!
//! Whatever the pipeline records reaches the queue, its reports and the user before a call returns.
//! Several failures of one kind in a row end the run and blame no fix.

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;

use super::Progress;
use super::budget::Budget;
use crate::console::Attendance;
use crate::engine::{Candidate, News, OnRejection, Outcome, Pipeline, Proposal, Rejected, Terms};
use crate::error::{Error, Result};
use crate::ledger::{Action, Record};
use crate::proposal::saved;
use crate::queue::Queue;
use crate::rejection::{Cause, Rejection};
use crate::text;

/// After this many failures of one kind in a row, the fixes are probably not the cause.
const SUSPICIOUS: usize = 3;

/// Failures since the last commit.
#[derive(Default)]
struct Streaks {
    /// The findings of each attempt that the gates failed.
    gates: Vec<Vec<usize>>,
    /// Findings whose fixer or judge crashed.
    crashes: Vec<usize>,
}

pub struct Session<'s, 'r> {
    pub pipeline: &'s mut Pipeline<'r>,
    pub queue: &'s mut Queue,
    pub progress: Progress,
    attendance: Attendance,
    streaks: Streaks,
    /// Findings that are deferred because the gates failed their fix.
    regressed: Vec<usize>,
    hints: Vec<String>,
    shown_logs: HashSet<PathBuf>,
}

impl<'s, 'r> Session<'s, 'r> {
    pub fn new(
        pipeline: &'s mut Pipeline<'r>,
        queue: &'s mut Queue,
        progress: Progress,
        attendance: Attendance,
    ) -> Self {
        let (streaks, regressed, hints, shown_logs) = Default::default();
        Self { pipeline, queue, progress, attendance, streaks, regressed, hints, shown_logs }
    }

    /// Goes on with another queue, of which `total` findings are to be worked on. Gives the one before.
    pub fn move_on_to(&mut self, queue: Queue, total: usize) -> Queue {
        self.progress.begin_again(total);
        (self.streaks, self.regressed) = Default::default();
        std::mem::replace(self.queue, queue)
    }

    pub fn regressed(&self) -> &[usize] {
        &self.regressed
    }

    /// The proposal's findings, by their places in the queue.
    pub fn indexes_of<'a>(&'a self, proposal: &'a Proposal) -> impl Iterator<Item = usize> {
        proposal.findings.iter().filter_map(|finding| self.queue.index_of(&finding.subject.key))
    }

    pub fn start(&mut self, index: usize) {
        self.progress.start(self.pipeline, self.queue, index);
    }

    pub(super) fn start_all(&mut self, series: &[Candidate]) {
        let proposals = series.iter().flat_map(|candidate| &candidate.proposals);
        let indexes: Vec<_> = proposals.flat_map(|proposal| self.indexes_of(proposal)).collect();
        indexes.into_iter().for_each(|index| self.start(index));
    }

    /// Without the proposals that the run has dealt with, or whose judges it can no longer pay.
    pub(super) fn still_open(&self, series: &[Candidate]) -> Vec<Candidate> {
        let is_open = |it: &&Rc<Proposal>| {
            !self.indexes_of(it).any(|at| self.progress.is_done(at)) && self.pipeline.can_afford(it)
        };
        let open =
            |it: &Candidate| it.of_only(it.proposals.iter().filter(is_open).cloned().collect());
        series.iter().map(open).filter(|candidate| !candidate.proposals.is_empty()).collect()
    }

    /// How many fixes may share a test run. `passed` have been tested, and wait for their group.
    pub(super) fn largest_batch(&self, passed: usize) -> usize {
        if self.pipeline.judges_have_a_budget() {
            return 1;
        }
        let fixes = self.progress.total;
        let left = fixes.saturating_sub(self.progress.done() + passed);
        Budget { fixes, left, runs_so_far: self.pipeline.tester.runs_for_fixes() }.largest_batch()
    }

    pub fn submit(&mut self, series: &[Candidate], terms: &Terms) -> Result<Outcome> {
        self.start_all(series);
        let outcome = self.pipeline.submit(series, terms);
        let followed = self.follow_news();
        outcome.and_then(|outcome| followed.map(|()| outcome))
    }

    /// Rolls back and records what failed a probe, or never became a candidate.
    pub fn reject(&mut self, rejected: Box<Rejected>, on_rejection: OnRejection) -> Result<()> {
        self.pipeline.reject(rejected, on_rejection)?;
        self.follow_news()
    }

    /// The same for what a search has left out, which has ruled out a broken environment itself.
    pub fn reject_all(&mut self, left_out: Vec<Rejected>) -> Result<()> {
        for rejected in left_out {
            self.pipeline.reject(rejected.into(), OnRejection::Defer)?;
        }
        self.tell_news().map(drop)
    }

    /// Records a decision about a finding, which the run is then done with.
    pub fn settle(&mut self, index: usize, record: Record) -> Result<()> {
        self.forget_saved_changes(std::slice::from_ref(&record))?;
        self.enter(vec![record])?;
        self.progress.finish(self.pipeline, self.queue, index);
        Ok(())
    }

    /// Looks for files that have changed without a fix.
    pub fn scan_tree(&mut self) -> Result<()> {
        self.pipeline.tester.scan_tree(&mut self.pipeline.workspace)
    }

    /// An agent has answered, so the crashes before that were no sign of anything.
    pub(super) fn forget_crashes(&mut self) {
        self.streaks.crashes.clear();
    }

    /// An agent that is logged out fails at everything, which says nothing about the findings.
    fn check_crashes(&mut self) -> Result<()> {
        if self.streaks.crashes.len() < SUSPICIOUS {
            return Ok(());
        }
        self.reopen(&self.streaks.crashes.clone(), "the agent kept crashing")?;
        let problem =
            "a fixer or judge crashed three times in a row, so those findings stay pending";
        Err(Error::refused("agent-crashing", problem)
            .hint("check that it is installed and logged in, then run the command again"))
    }

    fn enter(&mut self, mut records: Vec<Record>) -> Result<()> {
        records.iter_mut().for_each(|record| record.run = Some(self.pipeline.run_name().into()));
        self.queue.enter(self.pipeline.workspace.checkout, &records)
    }

    fn reopen(&mut self, indexes: &[usize], why: &str) -> Result<()> {
        self.enter(
            indexes.iter().map(|&at| self.queue.record(at, Action::Reopen).noting(why)).collect(),
        )
    }

    fn forget_saved_changes(&self, records: &[Record]) -> Result<()> {
        let store = &self.pipeline.workspace.repo.store;
        records.iter().filter_map(Record::key).try_for_each(|key| saved::forget_all(store, key))
    }

    /// Each record of what became of a finding, with that finding's place in the queue.
    fn findings_in<'a>(&self, records: &'a [Record]) -> Vec<(usize, &'a Record)> {
        let outcomes = records.iter().filter(|record| record.action != Action::Override);
        outcomes.filter_map(|record| Some((self.queue.index_of(record.key()?)?, record))).collect()
    }

    /// Tells what the pipeline has recorded for a caller that has used it directly, and has ruled out a
    /// broken environment itself. Fixed findings are too many to list.
    pub fn tell_in_short(&mut self) -> Result<()> {
        self.progress.lists_fixed = false;
        self.tell_news().map(drop)
    }

    fn follow_news(&mut self) -> Result<()> {
        let gate_failures = self.tell_news()?;
        self.check_crashes()?;
        gate_failures.into_iter().try_for_each(|indexes| self.count_against_gates(indexes))
    }

    /// Gives the findings of each change that the gates failed.
    fn tell_news(&mut self) -> Result<Vec<Vec<usize>>> {
        let mut gate_failures = Vec::new();
        for news in self.pipeline.take_news() {
            match news {
                News::Landed(records) => self.tell_landed(&records)?,
                News::Waiting(proposals) => self.tell_waiting(&proposals),
                News::Attempted(rejected, records) => {
                    gate_failures.extend(self.tell_attempt(&rejected, &records)?);
                    let (console, note) =
                        (self.pipeline.workspace.console, &rejected.rejection.note);
                    for subject in records.iter().filter_map(|record| record.finding.as_ref()) {
                        console.note(&format!(
                            "{}: attempt failed: {}",
                            subject.id,
                            text::one_line(note)
                        ));
                    }
                }
                News::Rejected(rejected, records) => {
                    if !rejected.rejection.cause.may_pass_later() {
                        let store = &self.pipeline.workspace.repo.store;
                        let mut keys = records.iter().filter_map(Record::key);
                        keys.try_for_each(|key| saved::forget_attempts(store, key))?;
                    }
                    let failed = self.tell_attempt(&rejected, &records)?;
                    self.regressed.extend(failed.iter().flatten());
                    gate_failures.extend(failed);
                    for (index, _) in self.findings_in(&records) {
                        self.progress.finish(self.pipeline, self.queue, index);
                        match rejected.rejection.cause {
                            cause if cause.is_crash() => self.streaks.crashes.push(index),
                            cause if cause.is_circumstance() => {}
                            _ => self.forget_crashes(),
                        }
                    }
                    self.explain(&rejected.rejection);
                }
                News::AlreadyMade(proposal) => self.close_without_commit(&proposal)?,
            }
        }
        Ok(gate_failures)
    }

    fn tell_landed(&mut self, records: &[Record]) -> Result<()> {
        self.streaks = Streaks::default();
        self.forget_saved_changes(records)?;
        self.queue.follow(self.pipeline.workspace.checkout, records)?;
        for (index, _) in self.findings_in(records) {
            self.start(index);
            self.progress.attempted(self.pipeline, &self.queue.items[index], None);
            self.progress.finish(self.pipeline, self.queue, index);
        }
        Ok(())
    }

    fn tell_waiting(&mut self, proposals: &[Rc<Proposal>]) {
        for index in Vec::from_iter(proposals.iter().flat_map(|it| self.indexes_of(it))) {
            self.streaks = Streaks::default();
            self.progress.wait(self.pipeline, self.queue, index);
        }
    }

    /// Gives the findings, if it was the gates that failed their change.
    fn tell_attempt(
        &mut self,
        rejected: &Rejected,
        records: &[Record],
    ) -> Result<Option<Vec<usize>>> {
        let (findings, was_tried) = (self.findings_in(records), !rejected.diff.is_empty());
        for &(index, record) in &findings {
            if was_tried {
                self.start(index);
            }
            if was_tried || record.action == Action::Attempt {
                self.progress.attempted(self.pipeline, &self.queue.items[index], Some(record));
            }
        }
        self.queue.follow(self.pipeline.workspace.checkout, records)?;
        let is_gates = was_tried && rejected.rejection.cause.is_gate_failure();
        Ok(is_gates.then(|| findings.into_iter().map(|(index, _)| index).collect()))
    }

    fn explain(&mut self, rejection: &Rejection) {
        let console = self.pipeline.workspace.console;
        // Unattended, a test's output would bury the list, and `show` has it.
        let is_wanted =
            self.attendance == Attendance::Attended || rejection.cause != Cause::Regression;
        let log = rejection.log.as_deref().filter(|_| is_wanted);
        console.show_log(log.filter(|&log| self.shown_logs.insert(log.into())));
        if let Some(hint) = rejection.hint.as_ref().filter(|hint| !self.hints.contains(hint)) {
            console.hint(hint);
            self.hints.push(hint.clone());
        }
    }

    /// A finding whose edits another finding's fix has made is closed with that fix's commit.
    fn close_without_commit(&mut self, proposal: &Proposal) -> Result<()> {
        for index in self.indexes_of(proposal).collect::<Vec<_>>() {
            let other = self.queue.fixed_with_the_same_edit(&self.queue.items[index]);
            let Some(other) = other.filter(|_| proposal.files().is_none()) else {
                let what = if proposal.files().is_some() { "edit" } else { "suggestion" };
                let nothing =
                    Rejection::new(Cause::NoChange, format!("the {what} changes nothing"));
                let rejected =
                    Rejected::finding(nothing, self.queue.summary(index), proposal.origin);
                self.reject(rejected, OnRejection::Defer)?;
                continue;
            };
            let (commit, by) = (
                other.state.commit.or(other.state.fixes.last().copied()),
                proposal.origin.proposer(),
            );
            let record = Record { commit, by, ..self.queue.record(index, Action::Fix) };
            self.settle(index, record.noting(format!("by the fix for {}", other.id)))?;
        }
        Ok(())
    }

    /// After a failure the tree is scanned, and the baseline is checked again if someone has
    /// edited a file meanwhile, or after several failures.
    fn count_against_gates(&mut self, indexes: Vec<usize>) -> Result<()> {
        let has_new_edit = self.pipeline.tester.is_disturbed();
        self.scan_tree()?;
        self.streaks.gates.push(indexes);
        if !has_new_edit && self.streaks.gates.len() < SUSPICIOUS {
            return Ok(());
        }
        let mut blamed = std::mem::take(&mut self.streaks.gates).concat();
        blamed.dedup();
        let Pipeline { tester, workspace, .. } = self.pipeline;
        let Some(failure) = tester.recheck_baseline(workspace)? else { return Ok(()) };
        workspace.console.show_log(Some(&failure.log));
        self.reopen(&blamed, "the gates were failing without any fix")?;
        let problem = format!(
            "the gates now fail without any fix ({}), so no fix is blamed",
            failure.summary
        );
        Err(Error::refused("broken-environment", problem)
            .hint("repair what broke, then walk again; it carries on from here"))
    }
}
