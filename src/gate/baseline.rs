//! The run of a gate that later ones are held against, and what makes one of those worse.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::results::{self, Losses};
use super::{Gate, Place, Run};
use crate::error::Result;
use crate::process::Ended;
use crate::text;

#[derive(Debug, Clone)]
pub struct Baseline {
    /// The gate's place in the configured order.
    pub number: usize,
    pub gate: Gate,
    pub run: Run,
    /// The tests that have failed and passed on one tree. Without per-test results, the gate's name.
    pub flaky: BTreeSet<String>,
}

#[derive(Debug, Clone)]
pub struct Failure {
    /// One line that names the tests, or else the gate.
    pub summary: String,
    pub tests: Vec<String>,
    pub log: PathBuf,
    pub could_not_start: bool,
    /// The gate names a test runner, and failed without a result from it.
    pub is_before_tests: bool,
    /// Tests are missing and others are new, so their names may differ on each run.
    pub(super) may_be_renamed: bool,
}

impl Baseline {
    /// Runs the gate on a tree with no fix. A red run is tried once more, or as often as `retries`
    /// says, and a test counts as passing if it ever passed.
    pub fn take(mut gate: Gate, number: usize, place: Place<'_>) -> Result<Self> {
        if let Some(run) = place.cache.and_then(|cache| cache.get(&gate)) {
            return Ok(Self { number, gate, run, flaky: BTreeSet::new() });
        }
        let mut run = gate.run_once(place, &format!("{number}.0"))?;
        let mut flaky = BTreeSet::new();
        for attempt in 1..=gate.retries.max(1) {
            if run.is_green() || run.finished.ended.could_not_start() {
                break;
            }
            let mut other = gate.run_once(place, &format!("{number}.{attempt}"))?;
            let rank = |run: &Run| (run.is_green(), run.can_guard(), run.results.passed());
            if rank(&other) >= rank(&run) {
                std::mem::swap(&mut run, &mut other);
            }
            let differing = run.results.take_better(&other.results);
            flaky.extend((differing.is_empty() && run.is_green()).then(|| gate.name.clone()));
            flaky.extend(differing);
        }
        if gate.may_refuse_request(&run, place) {
            let plain = Gate { asks_for_results: false, ..gate.clone() };
            let plain_run = plain.run_once(place, &format!("{number}.plain"))?;
            if plain_run.is_green() || plain_run.failed_lines.len() < run.failed_lines.len() {
                (gate, run) = (plain, plain_run);
            }
        }
        flaky.extend(run.results.passed_on_rerun().cloned());
        Ok(Self { number, gate, run, flaky })
    }

    /// One run of the gate on a tree with fixes, before any baseline is taken.
    pub fn early(gate: Gate, number: usize, place: Place<'_>) -> Result<Self> {
        let run = gate.run_once(place, &format!("{number}.early"))?;
        Ok(Self { number, gate, flaky: run.results.passed_on_rerun().cloned().collect(), run })
    }

    /// As `flaky` has them.
    pub fn names_in<'a>(&'a self, failure: &'a Failure) -> &'a [String] {
        if failure.tests.is_empty() {
            std::slice::from_ref(&self.gate.name)
        } else {
            &failure.tests
        }
    }

    pub fn knows_as_flaky(&self, failure: &Failure) -> bool {
        self.names_in(failure).iter().all(|name| self.flaky.contains(name))
    }

    /// How `run` is worse. `same_tree` is an earlier try.
    pub(super) fn regression(&self, run: &Run, same_tree: Option<&Run>) -> Option<Failure> {
        let (before, name) = (&self.run, &self.gate.name);
        let same_tree = same_tree.map(|other| &other.results).filter(|it| !it.is_empty());
        let Losses { mut broken, missing, has_new_names } =
            before.results.losses_in(&run.results, same_tree, &self.flaky, &self.gate.renames);
        let failed_line = run.failed_lines.iter().find(|(line, statuses)| {
            statuses.len() > before.failed_lines.get(line).map_or(0, Vec::len)
        });
        let fails_anew = !run.is_green() && !self.explains(run);
        if broken.is_empty() && missing.is_empty() {
            if !fails_anew && failed_line.is_none() {
                return None;
            }
            broken.extend(run.results.failing().into_iter().filter(|_| !before.can_guard()));
        }

        let (ended, ending) = (run.finished.ended, run.ending());
        let summary = match (&broken[..], &missing[..], failed_line) {
            _ if !before.can_guard() && !ended.could_not_start() => {
                format!("'{name}' still fails, and must pass with the fix")
            }
            ([_, ..], ..) => format!("broke {}", text::some_of(&broken)),
            ([], [_, ..], _) if ended.succeeded() || ended == before.finished.ended => {
                format!("no longer runs {}", text::some_of(&missing))
            }
            ([], [_, ..], _) => {
                format!("'{name}' {ending} and no longer runs {}", text::some_of(&missing))
            }
            ([], [], Some((line, _))) => format!("'{name}' fails at its line {line}"),
            ([], [], None) => match results::mentioned(&run.finished.tail()) {
                names if names.is_empty() || !before.is_green() => format!("'{name}' {ending}"),
                names => format!("broke {}", text::some_of(names)),
            },
        };
        let has_known_failure = !before.results.failing().is_empty();
        Some(Failure {
            summary,
            may_be_renamed: has_new_names && (broken.is_empty() || has_known_failure),
            tests: if broken.is_empty() { missing } else { broken },
            log: run.finished.log.clone(),
            could_not_start: ended.could_not_start(),
            is_before_tests: run.names_runner
                && run.results.is_empty()
                && !before.results.is_empty(),
        })
    }

    /// Whether what was wrong at the baseline accounts for a red run in which no test is worse. A
    /// baseline that could not guard is one that the fix must mend.
    fn explains(&self, run: &Run) -> bool {
        let before = &self.run;
        let (known, failing) = (before.results.failing(), run.results.failing());
        // mocha's status is the number of its failures.
        let is_alike = run.finished.ended == before.finished.ended || failing.len() != known.len();
        !before.is_green()
            && before.can_guard()
            && run.can_guard()
            && is_alike
            && (known.is_empty() || !failing.is_empty())
    }
}

impl Gate {
    /// A script that has a runner's name, or an old version of one, may not know our flags. That is
    /// suspected of a failure that no test accounts for.
    fn may_refuse_request(&self, run: &Run, place: Place<'_>) -> bool {
        let ended = run.finished.ended;
        matches!(ended, Ended::Exit(1..))
            && !ended.could_not_start()
            && (run.results.failing().is_empty() || run.failed_lines.len() > 1)
            && (self.asking(place.dir, place.stem).line != self.command
                || run.finished.tail().contains("--junitxml"))
    }
}
