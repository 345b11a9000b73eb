//! GitLab's Code Quality report, which is a part of Code Climate's format.

use serde::Deserialize;

use super::json::{self, Probe};
use super::{Read, Report, some_text};
use crate::finding::{Finding, Grid, Location, Severity};

#[derive(Deserialize)]
struct Issue {
    /// Code Climate also lists measurements, which have none.
    description: Option<String>,
    check_name: Option<String>,
    engine_name: Option<String>,
    severity: Option<String>,
    content: Option<Content>,
    location: Option<Place>,
}

#[derive(Deserialize)]
struct Content {
    body: Option<String>,
}

#[derive(Deserialize)]
struct Place {
    path: String,
    lines: Option<Ends<u32>>,
    positions: Option<Ends<Position>>,
}

#[derive(Deserialize)]
struct Ends<T> {
    begin: Option<T>,
    end: Option<T>,
}

#[derive(Deserialize)]
struct Position {
    line: Option<u32>,
    column: Option<u32>,
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    ["fingerprint", "check_name"]
        .iter()
        .any(|key| probe.is_list_with(&["description", "location", key]))
        || probe.is_list_with(&["type", "engine_name"])
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    json::items(text, |issue: Issue| {
        let Some(description) = issue.description else { return Ok(()) };
        let start = issue.location.as_ref().and_then(|at| at.positions.as_ref()?.begin.as_ref());
        // Two findings on one line may differ in nothing else.
        let column = start.and_then(|at| Some(format!("At column {}.", at.column?)));
        let start = start.and_then(|at| at.line);
        let location = issue.location.map(|Place { path, lines, positions }| {
            let (first, last) = lines.map_or((start, None), |lines| (lines.begin, lines.end));
            let last = last.or_else(|| positions?.end?.line).max(first);
            let span = Grid::BYTES.place(first, None, last.map(|last| (last, 0)));
            Location { path: report.name(&path), span }
        });
        let (title, rest) = description.trim().split_once('\n').unwrap_or((description.trim(), ""));
        let body = issue.content.and_then(|content| content.body).unwrap_or_default();
        let finding = Finding {
            source: report.name(issue.engine_name.as_deref().unwrap_or("lint")),
            rule: issue.check_name.and_then(some_text),
            severity: issue.severity.as_deref().and_then(Severity::from_word).unwrap_or_default(),
            title: title.trim().into(),
            why: some_text(format!("{rest}\n{}\n{body}", column.unwrap_or_default())),
            locations: location.into_iter().collect(),
            ..Finding::default()
        };
        report.push(finding)
    })
}
