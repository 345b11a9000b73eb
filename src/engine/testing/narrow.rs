//! Running only the tests that failed, to search for the fix that broke them. No commit rests on that.

use super::{GateRun, Tester, check_run_stands};
use crate::console::Event;
use crate::gate::{Comparison, TRIES_OF_A_FLAKY_TEST};
use crate::rejection::Stop;
use crate::repo::Oid;
use crate::workspace::{Changes, Workspace};

/// Some tests of one gate.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FailedTests {
    gate: usize,
    /// With none, it is the whole gate.
    tests: Vec<String>,
}

impl FailedTests {
    /// For tests that do not behave alone as they do among the others.
    pub fn whole_gate(&self) -> Self {
        Self { gate: self.gate, tests: Vec::new() }
    }
}

impl Tester {
    /// Those of the last run of the gates.
    pub fn failed_tests(&self) -> Option<FailedTests> {
        self.last_failure.clone()
    }

    /// How often only some tests have run.
    pub fn narrow_runs(&self) -> usize {
        self.narrow_runs
    }

    pub(in crate::engine) fn forget_failure(&mut self) {
        self.last_failure = None;
        self.narrow_passes.clear();
    }

    pub(in crate::engine) fn note_failure(&mut self, GateRun { comparison, .. }: &GateRun) {
        let failure = comparison.failed_gate().zip(comparison.failure());
        self.last_failure = failure.map(|(gate, it)| FailedTests { gate, tests: it.tests.clone() });
    }

    /// Rejects `changes`, which give `tree`, if any of these tests is worse with them.
    pub(in crate::engine) fn run_narrow(
        &mut self,
        workspace: &mut Workspace<'_>,
        (tree, changes): (Oid, &Changes),
        failed @ FailedTests { gate, tests }: &FailedTests,
    ) -> Result<(), Stop> {
        let asked = (tree, failed.clone());
        let baseline = self.baselines.gates.iter().find(|it| it.number == *gate).cloned();
        let Some(baseline) = baseline.filter(|_| !self.narrow_passes.contains(&asked)) else {
            return Ok(());
        };
        workspace.console.tell(Event::Busy(&format!(
            "searching for what fails: test run {}",
            self.runs + self.narrow_runs + 1
        )));
        workspace.lay_out(&[changes])?;
        let mut retries = 1..TRIES_OF_A_FLAKY_TEST;
        loop {
            let ((run, failure), _) =
                self.observe(workspace, None, |_, place| baseline.run_only(tests, place))?;
            let is_narrow = !tests.is_empty() && run.results.ran() < baseline.run.results.ran();
            *(if is_narrow { &mut self.narrow_runs } else { &mut self.runs }) += 1;
            check_run_stands(workspace, changes)?;
            let Some(failure) = failure else {
                let mut earlier = self.narrow_failures.remove(&(tree, *gate)).unwrap_or_default();
                let in_full = self.known.get(&tree).map(|run| &run.comparison);
                let in_full = in_full.filter(|it| it.failed_gate() == Some(*gate));
                let in_full = in_full.and_then(Comparison::failure).into_iter();
                earlier.extend(in_full.flat_map(|it| baseline.names_in(it)).cloned());
                let flaky = earlier.into_iter().filter(|it| tests.is_empty() || tests.contains(it));
                self.note_flaky(workspace, &Vec::from_iter(flaky.map(|name| (*gate, name))));
                self.narrow_passes.push(asked);
                if tests.is_empty() {
                    self.known.remove(&tree);
                }
                return Ok(());
            };
            self.narrow_failures.insert((tree, *gate), baseline.names_in(&failure).to_vec());
            if !baseline.knows_as_flaky(&failure) || retries.next().is_none() {
                return Err(self.rejection(failure).into());
            }
        }
    }
}
