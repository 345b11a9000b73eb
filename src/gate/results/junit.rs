//! JUnit XML, as pytest, nextest, node, vitest and jest-junit write it.

use std::collections::HashMap;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{Case, Found, Outcome};
use crate::text::attribute;

#[derive(Default)]
struct Suite {
    name: String,
    /// How many tests it says that it has.
    stated: Option<usize>,
    /// Each with whether it took no time.
    cases: Vec<(Case, bool)>,
}

/// Reads as far as the XML is whole. The tests after that point count as missing.
pub(super) fn read(xml: &str, found: &mut Found) {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    // The first is for cases that are in no suite.
    let (mut open, mut closed) = (vec![Suite::default()], Vec::new());
    let (mut case, mut is_pytest) = (None::<(Case, bool)>, false);
    loop {
        match reader.read_event() {
            Ok(Event::Start(element)) => match (element.local_name().as_ref(), &mut case) {
                (kind @ ("testsuites" | "testsuite"), _) => {
                    let name = attribute(&element, "name").unwrap_or_default();
                    is_pytest |= matches!(name.as_str(), "pytest" | "pytest tests");
                    let stated = attribute(&element, "tests").and_then(|it| it.parse().ok());
                    found.said_none |= stated == Some(0);
                    open.extend((kind == "testsuite").then(|| Suite {
                        name,
                        stated,
                        cases: vec![],
                    }));
                }
                ("testcase", _) => case = Some(passing_case(&element, &open[1..])),
                // pytest gives one for each subtest that fails.
                ("failure", Some((case, _))) if is_pytest && case.outcome == Outcome::Failed => {
                    found.cases.push(Case::test(&case.name, Outcome::Failed));
                }
                ("skipped", Some((case, _))) if is_xfail(&element) => {
                    case.outcome = Outcome::FailedAsExpected;
                }
                (child, Some((case, _))) => case.outcome = with_child(case.outcome, child),
                _ => {}
            },
            Ok(Event::End(element)) => match element.local_name().as_ref() {
                "testsuite" if open.len() > 1 => closed.extend(open.pop()),
                "testcase" if let Some(suite) = open.last_mut() => suite.cases.extend(case.take()),
                _ => {}
            },
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    found.has_pytest |= is_pytest;
    closed.append(&mut open);
    // Files that run side by side end in any order.
    closed.sort_by(|a, b| a.name.cmp(&b.name));
    for suite in closed {
        if is_pytest { add_without_reruns(suite, found) } else { add_without_todos(suite, found) }
    }
}

/// With whether it took no time.
fn passing_case(element: &BytesStart<'_>, suites: &[Suite]) -> (Case, bool) {
    // node gives every case the class "test", and tells them apart by suite.
    let class = attribute(element, "classname").filter(|class| class != "test");
    let class = class
        .unwrap_or_else(|| Vec::from_iter(suites.iter().map(|it| it.name.as_str())).join("::"));
    let name = attribute(element, "name").unwrap_or_default();
    let name = if class.is_empty() || class == name { name } else { format!("{class}::{name}") };
    let took_no_time = attribute(element, "time").is_none_or(|time| time == "0" || time == "NaN");
    (Case::test(&name, Outcome::Passed), took_no_time)
}

fn is_xfail(skipped: &BytesStart<'_>) -> bool {
    attribute(skipped, "type").is_some_and(|kind| kind == "pytest.xfail")
}

fn with_child(outcome: Outcome, child: &str) -> Outcome {
    match child {
        // A failing todo has both, and is no failure.
        "skipped" => Outcome::Skipped,
        "failure" | "error" if outcome.is_pass() => Outcome::Failed,
        "flakyFailure" | "flakyError" if outcome.is_pass() => Outcome::PassedOnRerun,
        _ => outcome,
    }
}

/// pytest's names are unique. It writes a case for each try of a test, and only the last says how
/// that ended.
fn add_without_reruns(suite: Suite, found: &mut Found) {
    let mut places = HashMap::new();
    for (case, _) in suite.cases {
        let at = *places.entry(case.name.clone()).or_insert(found.cases.len());
        match found.cases.get_mut(at) {
            None => found.cases.push(case),
            Some(earlier) if earlier.outcome == Outcome::Failed => {}
            Some(earlier) if case.outcome.is_pass() => earlier.outcome = Outcome::PassedOnRerun,
            Some(earlier) => earlier.outcome = case.outcome,
        }
    }
}

/// jest-junit writes a `todo` as a pass that took no time, and only leaves it out of the suite's count.
fn add_without_todos(suite: Suite, found: &mut Found) {
    let is_instant_pass =
        |(case, took_no_time): &(Case, bool)| *took_no_time && case.outcome == Outcome::Passed;
    let candidates = suite.cases.iter().filter(|it| is_instant_pass(it)).count();
    let uncounted = suite.stated.map_or(0, |stated| suite.cases.len().saturating_sub(stated));
    let outcome = match uncounted {
        0 => Outcome::Passed,
        todos if todos >= candidates => Outcome::Skipped,
        todos => {
            found.todos += todos;
            Outcome::PassedOrTodo
        }
    };
    for case in suite.cases {
        found.cases.push(if is_instant_pass(&case) { Case { outcome, ..case.0 } } else { case.0 });
    }
}
