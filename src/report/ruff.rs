//! `ruff check --output-format json`.

use serde::Deserialize;

use super::json::{self, Probe};
use super::{Read, Report, some_text};
use crate::finding::{Edit, Finding, Grid, Location, Safety, Severity, Suggestion};

#[derive(Deserialize)]
struct Diagnostic {
    code: Option<String>,
    message: String,
    severity: Option<String>,
    filename: String,
    location: Option<Point>,
    end_location: Option<Point>,
    cell: Option<u32>,
    fix: Option<Fix>,
    url: Option<String>,
}

#[derive(Deserialize, Clone, Copy)]
struct Point {
    row: u32,
    column: u32,
}

impl Point {
    fn pair(self) -> (u32, u32) {
        (self.row, self.column)
    }
}

#[derive(Deserialize)]
struct Fix {
    applicability: Option<String>,
    message: Option<String>,
    edits: Vec<Change>,
}

#[derive(Deserialize)]
struct Change {
    content: Option<String>,
    location: Point,
    end_location: Point,
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    // An empty list is a clean result in every format that is a list.
    probe.is_list_with(&["filename", "location"]) || probe.is_empty_list()
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    json::items(text, |found: Diagnostic| {
        let path = report.name(&found.filename);
        let advice = found.fix.as_ref().and_then(|fix| fix.message.as_ref()).and_then(some_text);
        let suggestion = found.fix.and_then(|fix| {
            let safety = match fix.applicability.as_deref().map(str::to_lowercase).as_deref() {
                Some("safe" | "automatic") => Safety::Safe,
                Some("unsafe" | "suggested" | "unspecified") | None => Safety::Unsafe,
                Some(_) => return None,
            };
            let edits = fix.edits.into_iter().map(|change| {
                let span = Grid::RUFF.span(change.location.pair(), change.end_location.pair());
                Edit {
                    cell: found.cell,
                    ..Edit::new(&path, span, change.content.unwrap_or_default())
                }
            });
            Suggestion::new(safety, edits)
        });
        let end = found.end_location.map(Point::pair);
        let span = found
            .location
            .and_then(|start| Grid::RUFF.place(Some(start.row), Some(start.column), end));
        let (span, why) = match found.cell.zip(found.location) {
            Some((cell, at)) => (None, some_text(format!("In cell {cell}, line {}.", at.row))),
            None => (span, found.url.and_then(|url| some_text(format!("See {url}")))),
        };
        let finding = Finding {
            source: report.name("ruff"),
            rule: found.code.and_then(some_text),
            severity: Severity::from_level(found.severity.as_deref().unwrap_or("error")),
            title: found.message.into(),
            why,
            advice,
            locations: [Location { path, span }].into(),
            suggestion,
            ..Finding::default()
        };
        report.push(finding)
    })
}
