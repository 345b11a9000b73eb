//! JUnit XML, as pytest, nextest and node write it.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::{Outcome, Results};
use crate::text::attribute;

/// Reads as far as the XML is whole. The tests after that point count as missing.
pub(super) fn read(xml: &str, results: &mut Results) {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut suites = Vec::new();
    let mut case = None;
    loop {
        match reader.read_event() {
            Ok(Event::Start(element)) => match (element.local_name().as_ref(), &mut case) {
                ("testsuite", _) => suites.push(attribute(&element, "name").unwrap_or_default()),
                ("testcase", _) => {
                    // node gives every case the class "test", and tells them apart by suite.
                    let class = attribute(&element, "classname").filter(|class| class != "test");
                    let name = attribute(&element, "name").unwrap_or_default();
                    let class = class.unwrap_or_else(|| suites.join("::"));
                    let name = if class.is_empty() { name } else { format!("{class}::{name}") };
                    case = Some((name, Outcome::Passed));
                }
                // A failing todo has both, and is no failure.
                ("skipped", Some((_, outcome))) => *outcome = Outcome::Skipped,
                ("failure" | "error", Some((_, outcome @ Outcome::Passed))) => {
                    *outcome = Outcome::Failed
                }
                _ => {}
            },
            Ok(Event::End(element)) => match element.local_name().as_ref() {
                "testsuite" => drop(suites.pop()),
                "testcase" if let Some((name, outcome)) = case.take() => results.add(name, outcome),
                _ => {}
            },
            Ok(Event::Eof) | Err(_) => return,
            Ok(_) => {}
        }
    }
}
