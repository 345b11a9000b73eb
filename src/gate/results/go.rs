//! `go test`, with `-json` or `-v`. A package is a group, and so is its build, since a package whose
//! tests fail already can still stop building.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::{Case, Outcome, add_detail};
use crate::text;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Event {
    action: String,
    package: Option<String>,
    /// In the place of `package`, for events of the build.
    import_path: Option<String>,
    test: Option<String>,
    #[serde(default)]
    output: String,
}

impl Event {
    pub fn parse(line: &str) -> Option<Self> {
        line.starts_with('{').then(|| serde_json::from_str(line).ok())?
    }

    pub fn printed(&self) -> &str {
        self.output.trim_end()
    }

    fn name(&self) -> Option<String> {
        Some(match (&self.package, &self.test) {
            (Some(package), Some(test)) => format!("{package}.{test}"),
            (Some(package), None) => package.clone(),
            (None, _) => build_of(self.import_path.as_ref()?),
        })
    }
}

/// The package may be followed by the test binary that it was built for.
fn build_of(package: &str) -> String {
    format!("the build of {}", package.split(' ').next().unwrap_or(package))
}

#[derive(Default)]
pub(super) struct Reader {
    /// What each test, package or build that has not ended has printed.
    printed: HashMap<String, String>,
    /// Without `-json`, a package is named only after its tests.
    unplaced: Vec<Case>,
}

impl Reader {
    pub fn len(&self) -> usize {
        self.printed.len() + self.unplaced.len()
    }

    fn plain_line(&mut self, line: &str, cases: &mut Vec<Case>) {
        static TEST: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r"--- (PASS|FAIL|SKIP): (\S+) \([0-9.]+s\)$"));
        let outcome = |word: &str| match word {
            "FAIL" => Outcome::Failed,
            "SKIP" => Outcome::Skipped,
            _ => Outcome::Passed,
        };
        if let Some(found) = TEST.captures(line) {
            self.unplaced.push(Case::test(&found[2], outcome(&found[1])));
        } else if let Some((word @ ("ok  " | "FAIL"), rest)) = line.split_once('\t') {
            let package = rest.split_whitespace().next().unwrap_or_default();
            let placed = |case: Case| Case { name: format!("{package}.{}", case.name), ..case };
            cases.extend(self.unplaced.drain(..).map(placed));
            cases.push(Case::group(package, outcome(word)));
        }
    }

    /// `printed` is the event's output, or the line itself if it is no event.
    pub fn line(&mut self, event: Option<&Event>, printed: &str, cases: &mut Vec<Case>) {
        // Before 1.24 there is no event for it.
        if let Some(package) = printed.strip_prefix("FAIL\t")
            && (package.ends_with(" [build failed]") || package.ends_with(" [setup failed]"))
        {
            cases.push(Case::group(&build_of(package), Outcome::Failed));
        }
        let Some(event) = event else { return self.plain_line(printed, cases) };
        let Some(name) = event.name() else { return };
        let outcome = match event.action.as_str() {
            "fail" | "build-fail" => Outcome::Failed,
            "skip" if event.test.is_some() => Outcome::Skipped,
            // A package with no test files is built, and then skipped.
            "pass" | "skip" => Outcome::Passed,
            "output" | "build-output" => {
                return add_detail(self.printed.entry(name).or_default(), printed);
            }
            _ => return,
        };
        let detail = self.printed.remove(&name).filter(|_| outcome == Outcome::Failed);
        let (is_group, detail) = (event.test.is_none(), detail.unwrap_or_default());
        cases.push(Case { is_group, detail, ..Case::test(&name, outcome) });
    }
}
