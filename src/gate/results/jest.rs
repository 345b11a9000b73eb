//! `jest --json`, which needs no other package.

use serde::Deserialize;

use super::{Case, Found, Outcome};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    status: String,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    #[serde(default)]
    invocations: u32,
}

pub(super) fn read(json: &str, found: &mut Found) {
    let Ok(report) = serde_json::from_str::<Report>(json) else { return };
    found.said_none |= report.test_results.is_empty();
    for file in report.test_results {
        // The only sign of a file that does not load.
        found
            .cases
            .extend((file.status == "failed").then(|| Case::group(&file.name, Outcome::Failed)));
        for test in file.assertion_results {
            let outcome = match test.status.as_str() {
                "passed" if test.invocations > 1 => Outcome::PassedOnRerun,
                "passed" => Outcome::Passed,
                "failed" => Outcome::Failed,
                _ => Outcome::Skipped,
            };
            let parts = [vec![file.name.clone()], test.ancestor_titles, vec![test.title]];
            found.cases.push(Case::test(&parts.concat().join(" > "), outcome));
        }
    }
}
