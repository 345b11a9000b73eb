//! Python's `unittest -v`. Tests print into the lines that name them, so one has passed unless it was
//! skipped or the report at the end names it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Case, Outcome};
use crate::text;

#[derive(Default)]
pub(super) struct Reader {
    tests: BTreeMap<String, Outcome>,
    last_started: Option<String>,
    is_in_report: bool,
}

/// Before 3.11 the brackets hold only the class.
fn name_in(found: &Captures<'_>) -> String {
    let method = format!(".{}", &found[1]);
    format!("{}{method}", found[2].trim_end_matches(&method))
}

impl Reader {
    pub fn len(&self) -> usize {
        self.tests.len()
    }

    pub fn line(&mut self, line: &str, cases: &mut Vec<Case>) {
        static STARTED: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r"(?:^|\.\.\. )(\w+) \((\w+\.[\w.]+)\)(?: \.\.\.|$)"));
        static FAILED: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \(([\w.]+)\)")
        });
        if line.starts_with("Ran ") && line.contains(" test") {
            let ended = std::mem::take(self).tests;
            cases.extend(ended.iter().map(|(name, &outcome)| Case::test(name, outcome)));
        } else if let Some(found) = FAILED.captures(line) {
            self.is_in_report = true;
            // A subtest's parameters follow.
            let subtest = name_in(&found) + &line[found[0].len()..];
            self.tests.extend([name_in(&found), subtest].map(|name| (name, Outcome::Failed)));
        } else if !self.is_in_report {
            for name in STARTED.captures_iter(line).map(|found| name_in(&found)) {
                self.tests.insert(name.clone(), Outcome::Passed);
                self.last_started = Some(name);
            }
            let said = line.rsplit(" ... ").next().unwrap_or(line);
            let is_skipped = said.starts_with("skipped ") || said == "expected failure";
            let skipped = self.last_started.take_if(|_| is_skipped);
            self.tests.extend(skipped.map(|name| (name, Outcome::Skipped)));
        }
    }
}
