//! Checkstyle XML. It has no fixes, and its columns are in no one unit, so only lines are read.

use quick_xml::Reader;
use quick_xml::events::Event;

use super::json::Probe;
use super::{Fault, Read, Report, some_text};
use crate::finding::{Finding, Location, Severity, Span};
use crate::text::attribute;

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    probe.plain().is_some_and(|text| text.contains("<checkstyle") && !text.contains("```"))
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut path = None;
    loop {
        let element = match reader.read_event() {
            Ok(Event::Start(element)) => element,
            Ok(Event::End(element)) if element.name().as_ref() == "checkstyle" => return Ok(()),
            Ok(Event::Eof) => {
                return Err(Fault::Malformed("it is truncated: </checkstyle> is missing".into()));
            }
            Err(cause) => return Err(Fault::Malformed(cause.to_string())),
            Ok(_) => continue,
        };
        let get = |name| attribute(&element, name);
        match element.name().as_ref() {
            "file" => path = get("name").map(|name| report.name(&name)),
            "error" if get("severity").as_deref() != Some("ignore") => {
                let origin = get("source").unwrap_or_default();
                let known = [("eslint.rules.", "eslint"), ("ShellCheck.", "shellcheck")];
                let known = known
                    .into_iter()
                    .find_map(|(prefix, tool)| Some((tool, origin.strip_prefix(prefix)?)));
                let (tool, rule) =
                    known.unwrap_or(("checkstyle", origin.rsplit('.').next().unwrap_or_default()));
                let line = get("line").and_then(|line| line.parse().ok()).filter(|&line| line > 0);
                let span = line.map(|line| Span::Lines { first: line, last: line });
                let finding = Finding {
                    source: report.name(tool),
                    rule: some_text(rule),
                    severity: Severity::from_level(&get("severity").unwrap_or_default()),
                    title: get("message").unwrap_or_default().into(),
                    // Two findings on one line differ in nothing else.
                    why: get("column").and_then(|column| some_text(format!("At column {column}."))),
                    locations: path
                        .clone()
                        .map(|path| Location { path, span })
                        .into_iter()
                        .collect(),
                    ..Finding::default()
                };
                report.push(finding)?;
            }
            _ => {}
        }
    }
}
