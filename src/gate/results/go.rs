//! `go test -json`.

use serde::Deserialize;

use super::{Outcome, Results};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
}

pub(super) fn line(line: &str, results: &mut Results) {
    if !line.starts_with('{') {
        return;
    }
    // Events about a whole package have no test.
    let Ok(event) = serde_json::from_str::<Event>(line) else { return };
    let outcome = match event.action.as_str() {
        "pass" => Outcome::Passed,
        "fail" => Outcome::Failed,
        "skip" => Outcome::Skipped,
        _ => return,
    };
    results.add(format!("{}.{}", event.package, event.test), outcome);
}
