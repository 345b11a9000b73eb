//! Running only some tests of a gate, and listing its tests.
//!
//! What such a run shows is held only against the tests that were asked for, and is never a pass of
//! the gate.

use super::selection::Selection;
use super::{Baseline, Failure, Gate, Place, Run};
use crate::error::Result;
use crate::{store, text};

/// More would make a command too long.
const MOST_TESTS: usize = 200;

/// What JUnit calls the test with this id.
fn junit_name(id: &str) -> Option<String> {
    let (address, parameters) = id.split_at(id.find('[').unwrap_or(id.len()));
    let (place, name) = address.rsplit_once("::")?;
    let (file, classes) = place.split_at(place.find("::").unwrap_or(place.len()));
    let module = file.strip_suffix(".py").unwrap_or(file).replace('/', ".");
    let (class, name) = (module + &classes.replace("::", "."), [name, parameters].concat());
    Some(text::one_line(&if class == name { name } else { format!("{class}::{name}") }))
}

impl Baseline {
    fn run_with(&self, selection: Selection, place: Place<'_>) -> Result<Run> {
        Gate { selection, ..self.gate.clone() }.run_once(place, &format!("{}.part", self.number))
    }

    /// Runs the first of these tests, or with none the whole gate. Gives the run, and how they are worse.
    pub fn run_only(&self, tests: &[String], place: Place<'_>) -> Result<(Run, Option<Failure>)> {
        let tests = &tests[..tests.len().min(MOST_TESTS)];
        if tests.is_empty() {
            let run = self.run_with(Selection::All, place)?;
            let failure = self.regression(&run, None);
            return Ok((run, failure));
        }
        let (before, run) =
            (&self.run.results, self.run_with(Selection::Only(tests.into()), place)?);
        let worse = |is_worse: &dyn Fn(&str) -> bool| {
            Vec::from_iter(tests.iter().filter(|test| is_worse(test)).cloned())
        };
        let broken = worse(&|test| run.results.fails(test) && !before.fails(test));
        let missing = worse(&|test| before.passes(test) && !run.results.passes(test));
        let (words, tests) = match run.results.failing() {
            _ if !broken.is_empty() => ("broke", broken),
            // Such as a file that no longer loads.
            others if !missing.is_empty() && others.iter().any(|it| !before.has(it)) => {
                ("broke", missing)
            }
            _ => ("no longer runs", missing),
        };
        run.finished.add_to_log(&run.results.details(&tests))?;
        let failure = (!tests.is_empty()).then(|| Failure {
            summary: format!("{words} {}", text::some_of(&tests)),
            tests,
            log: run.finished.log.clone(),
            could_not_start: false,
            is_before_tests: false,
            may_be_renamed: false,
        });
        Ok((run, failure))
    }

    /// Whether the methods below can be asked of this run.
    pub fn can_be_checked_in_part(&self) -> bool {
        self.run.names_runner && self.run.results.are_from_pytest()
    }

    pub fn has_listable_parameters(&self) -> bool {
        self.can_be_checked_in_part() && self.run.results.has_parameters()
    }

    /// Whether this run has every test that the tree in `place` has.
    pub fn has_all_listed(&self, place: Place<'_>) -> Result<bool> {
        let finished = self.run_with(Selection::Listing, place)?.finished;
        let output = store::read(&finished.log)?.unwrap_or_default();
        let output = text::printable(&text::decode(&output));
        let stated = text::pattern(r"(?m)^[= ]*(\d+)(?:/\d+)? tests? collected");
        let stated = stated.captures_iter(&output).filter_map(|it| it[1].parse::<usize>().ok());
        let names = output.lines().filter_map(junit_name);
        let kept = names.filter(|name| self.run.results.has(name)).count();
        Ok(kept > 0 && kept == stated.sum::<usize>())
    }

    pub fn has_skipped(&self) -> bool {
        !self.run.results.skipped().is_empty()
    }

    /// Whether the tree in `place` passes none of the tests that this run skipped.
    pub fn skips_nothing_new(&self, place: Place<'_>) -> Result<bool> {
        let skipped = self.run.results.skipped();
        let results = self.run_with(Selection::Only(skipped.clone()), place)?.results;
        Ok(skipped.iter().all(|test| results.has(test) && !results.passes(test)))
    }
}
