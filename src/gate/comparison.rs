//! The gates on one tree, in order, against their baselines.
//!
//! A gate that got worse is tried again where that could change the answer. A test that fails and
//! then passes on the same tree is flaky, and no fault of the fix.

use std::collections::{BTreeMap, BTreeSet};

use super::{Baseline, Failure, Gate, Place, Run};
use crate::error::Result;
use crate::process::Ended;
use crate::store;

/// For a test that is known to be flaky. One that fails every time has been broken all the same.
pub const TRIES_OF_A_FLAKY_TEST: usize = 3;

/// What the caller will do with a failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnFailure {
    /// Blame a fix, so a test must fail twice.
    Blame,
    /// Look further, or nothing.
    Report,
}

/// Gates are known by their numbers.
#[derive(Debug, Clone, Default)]
pub struct Comparison {
    pub passed: BTreeMap<usize, Run>,
    /// Gates in which other flaky tests failed on each try, so that they neither passed nor failed.
    pub undecided: BTreeSet<usize>,
    /// The gate that got worse, with each try. The gates after it have not run.
    failed: Option<(usize, Vec<(Run, Failure)>)>,
    pub flaky: Vec<(usize, String)>,
    /// The gates that `run` last started, and did not skip or answer from the cache.
    pub started: BTreeSet<usize>,
}

impl Comparison {
    /// Of runs that were made `early`, before their baselines. The rest is left to `run`.
    pub fn of_early(baselines: &[Baseline], early: Vec<Baseline>) -> Result<Self> {
        let mut comparison = Self::default();
        for Baseline { number, gate, run, .. } in early {
            let is_same = |it: &&Baseline| {
                (it.number, &it.gate.command, it.gate.asks_for_results)
                    == (number, &gate.command, gate.asks_for_results)
            };
            match baselines.iter().find(is_same).map(|baseline| baseline.regression(&run, None)) {
                None => {}
                Some(None) => drop(comparison.passed.insert(number, run)),
                Some(Some(failure)) => {
                    run.finished.add_to_log(&run.results.details(&failure.tests))?;
                    comparison.failed = Some((number, vec![(run, failure)]));
                }
            }
        }
        Ok(comparison)
    }

    /// The number of the gate that got worse.
    pub fn failed_gate(&self) -> Option<usize> {
        self.failed.as_ref().map(|(number, _)| *number)
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.failed.as_ref()?.1.last().map(|(_, failure)| failure)
    }

    /// Whether `run` would have nothing to add. One tree can come of changes to different paths, and a
    /// baseline may have been raised since.
    pub fn is_complete(
        &self,
        baselines: &[Baseline],
        wanted: impl Fn(&Gate) -> bool,
        on_failure: OnFailure,
    ) -> bool {
        let mut wanted = baselines.iter().filter(|baseline| wanted(&baseline.gate));
        match &self.failed {
            Some((number, tries)) => wanted
                .any(|it| it.number == *number && tries.len() >= tries_due(it, tries, on_failure)),
            None => wanted.all(|baseline| self.has_answer(baseline)),
        }
    }

    fn has_answer(&self, baseline: &Baseline) -> bool {
        let holds = |run: &Run| baseline.regression(run, None).is_none();
        self.undecided.contains(&baseline.number)
            || self.passed.get(&baseline.number).is_some_and(holds)
    }

    /// Runs the wanted gates that have no answer yet, and stops at the first that got worse.
    pub fn run(
        mut self,
        baselines: &[Baseline],
        place: Place<'_>,
        wanted: impl Fn(&Gate) -> bool,
        on_failure: OnFailure,
    ) -> Result<Self> {
        let mut failed = self.failed.take();
        self.started.clear();
        for baseline in baselines.iter().filter(|baseline| wanted(&baseline.gate)) {
            if self.failed.is_none() && !self.has_answer(baseline) {
                let earlier = failed.take_if(|(number, _)| *number == baseline.number);
                self.run_gate(baseline, place, earlier.unwrap_or_default().1, on_failure)?;
            }
        }
        Ok(self)
    }

    fn run_gate(
        &mut self,
        baseline: &Baseline,
        place: Place<'_>,
        mut tries: Vec<(Run, Failure)>,
        on_failure: OnFailure,
    ) -> Result<()> {
        let Baseline { number, gate, .. } = baseline;
        self.passed.remove(number);
        let cached = place.cache.and_then(|cache| cache.get(gate));
        if let Some(run) = cached.filter(|run| baseline.regression(run, None).is_none()) {
            self.passed.insert(*number, run);
            return Ok(());
        }
        while tries.len() < tries_due(baseline, &tries, on_failure) {
            self.started.insert(*number);
            let run = gate.run_once(place, &format!("{number}.{}", tries.len()))?;
            let Some(failure) = baseline.regression(&run, tries.last().map(|(run, _)| run)) else {
                let mut flaky: BTreeSet<_> = run.results.passed_on_rerun().cloned().collect();
                for (earlier, failure) in &tries {
                    flaky.extend(earlier.results.passed_on_rerun().cloned());
                    flaky.extend(failure.tests.is_empty().then(|| gate.name.clone()));
                    flaky.extend(
                        failure
                            .tests
                            .iter()
                            .filter(|it| earlier.results.fails(it) && run.results.passes(it))
                            .cloned(),
                    );
                }
                self.flaky.extend(flaky.into_iter().map(|name| (*number, name)));
                store::remove(&run.finished.log)?;
                self.passed.insert(*number, run);
                return Ok(());
            };
            run.finished.add_to_log(&run.results.details(&failure.tests))?;
            tries.push((run, failure));
        }
        if has_only_flakes(&tries) {
            let tests = tries.into_iter().flat_map(|(_, failure)| failure.tests);
            self.flaky.extend(tests.map(|name| (*number, name)));
            self.undecided.insert(*number);
        } else {
            self.failed = Some((*number, tries));
        }
        Ok(())
    }
}

/// Whether every test that failed a try has passed another.
fn has_only_flakes(tries: &[(Run, Failure)]) -> bool {
    let has_passed = |test: &String| tries.iter().any(|(run, _)| run.results.passes(test));
    tries.iter().all(|(run, failure)| {
        !failure.tests.is_empty()
            && failure.tests.iter().all(|test| run.results.fails(test) && has_passed(test))
    })
}

/// How often the gate is run in all, given the tries that have failed so far.
fn tries_due(baseline: &Baseline, tries: &[(Run, Failure)], on_failure: OnFailure) -> usize {
    let Some((run, failure)) = tries.last() else { return 1 };
    let would_blame_a_test = on_failure == OnFailure::Blame && !failure.tests.is_empty();
    let own = match run.finished.ended {
        ended if ended.could_not_start() => return tries.len(),
        _ if baseline.knows_as_flaky(failure) || has_only_flakes(tries) => TRIES_OF_A_FLAKY_TEST,
        Ended::TimedOut(_) => 1,
        _ => 1 + usize::from(would_blame_a_test || failure.may_be_renamed),
    };
    own.max(1 + usize::from(baseline.gate.retries))
}
