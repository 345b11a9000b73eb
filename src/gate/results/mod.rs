//! What became of each test in a run, from the runner's files and its output.
//!
//! | File | Job |
//! |---|---|
//! | `junit`, `jest` | Reading files: JUnit XML, and jest's JSON |
//! | `folder` | Where those files go |
//! | `output` | Passing the output, as it comes, to the readers below |
//! | `tap`, `go`, `cargo`, `unittest` | Reading what those print |
//!
//! `losses` compares two runs.

mod cargo;
mod folder;
mod go;
mod jest;
mod junit;
mod losses;
mod output;
mod tap;
mod unittest;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

pub(super) use folder::ResultFolder;
pub(super) use losses::Losses;
pub(super) use output::OutputReader;

use crate::{store, text};

const MAX_FILE_BYTES: u64 = 256 * 1024 * 1024;
const MAX_NAME_CHARS: usize = 500;
const MAX_DETAIL_BYTES: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Outcome {
    Passed,
    /// The runner itself tried again after a failure.
    PassedOnRerun,
    Failed,
    Skipped,
    /// pytest's `xfail`.
    FailedAsExpected,
    /// jest-junit writes a `todo` as it writes a pass that took no time.
    PassedOrTodo,
}

impl Outcome {
    fn is_pass(self) -> bool {
        matches!(self, Self::Passed | Self::PassedOnRerun)
    }

    fn is_left_out(self) -> bool {
        matches!(self, Self::Skipped | Self::FailedAsExpected)
    }
}

/// One result, as a reader gives it.
struct Case {
    name: String,
    outcome: Outcome,
    /// A suite, a file or a package, and no test of its own.
    is_group: bool,
    /// Why it failed, where the end of the output would not say.
    detail: String,
}

impl Case {
    fn test(name: &str, outcome: Outcome) -> Self {
        let name = text::shorten(name, MAX_NAME_CHARS);
        Self { name, outcome, is_group: false, detail: String::new() }
    }

    fn group(name: &str, outcome: Outcome) -> Self {
        Self { is_group: true, ..Self::test(name, outcome) }
    }
}

fn add_detail(detail: &mut String, line: &str) {
    if detail.len() < MAX_DETAIL_BYTES {
        *detail += &(text::shorten(line.trim_end(), 200) + "\n");
    }
}

/// All that one run's readers have found.
#[derive(Default)]
struct Found {
    cases: Vec<Case>,
    /// How many of the cases that may be a `todo` are one.
    todos: usize,
    /// The runner said that it ran no test, or that it ran some.
    said_none: bool,
    said_some: bool,
    stopped_early: bool,
    has_pytest: bool,
}

/// The results under one name, in the order of the source, since names repeat.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Test {
    outcomes: Vec<Outcome>,
    is_group: bool,
    #[serde(skip)]
    detail: String,
}

impl Test {
    fn passes(&self) -> usize {
        self.outcomes.iter().filter(|outcome| outcome.is_pass()).count()
    }

    fn count(&self, wanted: Outcome) -> usize {
        self.outcomes.iter().filter(|&&outcome| outcome == wanted).count()
    }

    fn failures(&self) -> usize {
        self.count(Outcome::Failed)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Results {
    tests: BTreeMap<String, Test>,
    todos: usize,
    ran_none: bool,
    stopped_early: bool,
    #[serde(skip)]
    are_from_pytest: bool,
}

fn read_files(path: &Path, found: &mut Found) {
    if path.is_dir() {
        let inside = store::list(path).unwrap_or_default();
        let inside = inside.iter().filter(|it| !(it.is_symlink() && it.is_dir()));
        return inside.for_each(|it| read_files(it, found));
    }
    let bytes = path.is_file().then(|| store::read_up_to(path, MAX_FILE_BYTES));
    let Some(Ok(Some(bytes))) = bytes else { return };
    match &*text::decode(&bytes) {
        json if json.starts_with('{') => jest::read(json, found),
        xml => junit::read(xml, found),
    }
}

impl Results {
    /// `places` are files or folders that runners may have written. A runner that gives nothing
    /// readable has no results. `root` is taken out of names, so that they are the same in every
    /// worktree.
    pub(super) fn read(places: &[&PathBuf], output: OutputReader, root: &Path) -> Self {
        let mut found = Found::default();
        places.iter().for_each(|place| read_files(place, &mut found));
        let in_files = found.cases.len();
        output.finish(&mut found);

        let leaves = || found.cases.iter().filter(|case| !case.is_group);
        let ran_some = found.said_some || leaves().any(|case| !case.outcome.is_left_out());
        let ran_none = !ran_some && (found.said_none || leaves().next().is_some());
        let mut results = Self {
            tests: BTreeMap::new(),
            todos: found.todos,
            ran_none,
            stopped_early: found.stopped_early,
            are_from_pytest: found.has_pytest && found.cases.len() == in_files,
        };
        let root = format!("{}/", root.display());
        for Case { name, outcome, is_group, detail } in found.cases {
            let test = results.tests.entry(text::one_line(&name.replace(&root, ""))).or_default();
            test.is_group = is_group && (test.is_group || test.outcomes.is_empty());
            test.outcomes.push(outcome);
            if test.detail.is_empty() {
                test.detail = detail;
            }
        }
        results
    }

    fn leaves(&self) -> impl Iterator<Item = &Test> {
        self.tests.values().filter(|test| !test.is_group)
    }

    /// Whether it names no single test.
    pub fn is_empty(&self) -> bool {
        self.leaves().next().is_none()
    }

    /// Whether the runner found no test, or left them all out. A crate or a package that has none to
    /// leave out is still built, and does not count.
    pub fn ran_none(&self) -> bool {
        self.ran_none
    }

    /// Whether the runner left out the tests after a failure.
    pub(super) fn stopped_early(&self) -> bool {
        self.stopped_early
    }

    pub(super) fn are_from_pytest(&self) -> bool {
        self.are_from_pytest
    }

    /// How many tests were not left out.
    pub fn ran(&self) -> usize {
        self.leaves().filter(|test| !test.outcomes.iter().all(|it| it.is_left_out())).count()
    }

    pub(super) fn skipped(&self) -> Vec<String> {
        let skipped = self.tests.iter().filter(|(_, test)| test.count(Outcome::Skipped) > 0);
        skipped.map(|(name, _)| name.clone()).collect()
    }

    pub fn passed(&self) -> usize {
        let passes = self.leaves().map(|test| test.passes() + test.count(Outcome::PassedOrTodo));
        passes.sum::<usize>().saturating_sub(self.todos)
    }

    pub fn fails(&self, name: &str) -> bool {
        self.tests.get(name).is_some_and(|test| test.failures() > 0)
    }

    pub(super) fn passes(&self, name: &str) -> bool {
        self.tests.get(name).is_some_and(|test| test.passes() > 0 && test.failures() == 0)
    }

    pub fn has(&self, name: &str) -> bool {
        self.tests.contains_key(name)
    }

    /// As pytest writes them.
    pub(super) fn has_parameters(&self) -> bool {
        self.tests.keys().any(|name| name.ends_with(']'))
    }

    /// For a name as a person gives it: its last part will do, in any runner's spelling.
    pub fn passes_like(&self, wanted: &str) -> bool {
        let parts = |name: &str| {
            format!(
                "::{}",
                name.replace(".py::", "::")
                    .replace(" > ", "::")
                    .replace(": ", "::")
                    .replace(['/', '.'], "::")
            )
        };
        let names = self.tests.keys();
        let mut named = names.filter(|name| parts(name).ends_with(&parts(wanted))).peekable();
        named.peek().is_some() && named.all(|name| self.passes(name))
    }

    pub fn failing(&self) -> Vec<String> {
        self.without_groups(self.tests.keys().filter(|name| self.fails(name)).cloned().collect())
    }

    /// A group is named only where no test of its own says more.
    fn without_groups(&self, mut names: Vec<String>) -> Vec<String> {
        let is_test = |name: &String| self.tests.get(name).is_some_and(|test| !test.is_group);
        if names.iter().any(is_test) {
            names.retain(is_test);
        }
        names
    }

    /// The tests that the runner itself saw fail and then pass.
    pub(super) fn passed_on_rerun(&self) -> impl Iterator<Item = &String> {
        let rerun = self.tests.iter().filter(|(_, test)| test.count(Outcome::PassedOnRerun) > 0);
        rerun.map(|(name, _)| name)
    }

    /// Why these tests failed, as far as that is buried in the output.
    pub(super) fn details(&self, names: &[String]) -> String {
        let details = names.iter().filter_map(|name| Some((name, &self.tests.get(name)?.detail)));
        let details = details.filter(|(_, detail)| !detail.is_empty()).take(3);
        details.map(|(name, detail)| ["\n", name, " failed:\n", detail].concat()).collect()
    }

    /// Takes the better of each test's results here and in `other`, a run of the same tree. Gives the
    /// tests that failed in one and not in the other.
    pub(super) fn take_better(&mut self, other: &Self) -> Vec<String> {
        let mut differing = Vec::new();
        for (name, test) in &mut self.tests {
            let Some(theirs) = other.tests.get(name) else { continue };
            let mut pairs = test.outcomes.iter().zip(&theirs.outcomes);
            if pairs.any(|(&a, &b)| (a == Outcome::Failed) != (b == Outcome::Failed)) {
                differing.push(name.clone());
            }
            if theirs.failures() < test.failures() {
                test.clone_from(theirs);
            }
        }
        self.without_groups(differing)
    }
}

/// Tests that pytest, go or jest call failed in their ordinary output. Good enough for a message,
/// but not for a verdict.
pub(super) fn mentioned(output: &str) -> Vec<String> {
    static FAILED: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"(?m)^\s*(?:FAILED|FAIL:?|--- FAIL:|ERROR:?) +(\S*(?i:test|spec)\S*)")
    });
    let mut names: Vec<_> = FAILED.captures_iter(output).map(|found| found[1].to_owned()).collect();
    names.dedup();
    names
}
