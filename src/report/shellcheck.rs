//! `shellcheck -f json1`, and `-f json`, whose columns follow tab stops.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Probe};
use super::{Read, Report, some_text};
use crate::finding::{Edit, Finding, Grid, Location, Safety, Severity, Suggestion, Unit};

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    comments: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Comment {
    file: String,
    line: u32,
    column: u32,
    end_line: Option<u32>,
    end_column: Option<u32>,
    level: String,
    code: u32,
    message: String,
    fix: Option<Fix>,
}

#[derive(Deserialize)]
struct Fix {
    replacements: Vec<Replacement>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Replacement {
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    replacement: String,
    #[serde(default)]
    insertion_point: String,
    #[serde(default)]
    precedence: u16,
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    probe.is_list_with(&["file", "level", "code", "column"])
}

pub(super) fn recognises_json1(probe: &Probe<'_>) -> bool {
    probe.is_only("comments")
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    if text.starts_with('{') {
        return read_json1(text, report);
    }
    comments(text, Grid::of(Unit::TabStop).counting_bom(), report)
}

pub(super) fn read_json1(text: &str, report: &mut Report) -> Read {
    comments(
        json::document::<Document<'_>>(text)?.comments.get(),
        Grid::CODE_POINTS.counting_bom(),
        report,
    )
}

fn comments(list: &str, grid: Grid, report: &mut Report) -> Read {
    json::items(list, |found: Comment| {
        let path = report.name(&found.file);
        let edits = found.fix.into_iter().flat_map(|fix| fix.replacements).map(|change| {
            // At one point, closing text goes before opening text, and a higher precedence is nearer
            // to what it encloses: `cd "$d" || exit`.
            let depth = i32::from(change.precedence) + 1;
            let order = if change.insertion_point == "beforeStart" { -depth } else { depth };
            let span =
                grid.span((change.line, change.column), (change.end_line, change.end_column));
            Edit { order, ..Edit::new(&path, span, change.replacement) }
        });
        let finding = Finding {
            source: report.name("shellcheck"),
            rule: Some(format!("SC{}", found.code).into()),
            severity: Severity::from_level(&found.level),
            title: found.message.into(),
            why: some_text(format!("See https://www.shellcheck.net/wiki/SC{}", found.code)),
            suggestion: Suggestion::new(Safety::Safe, edits),
            locations: [Location {
                span: grid.place(
                    Some(found.line),
                    Some(found.column),
                    found.end_line.zip(found.end_column),
                ),
                path,
            }]
            .into(),
            ..Finding::default()
        };
        report.push(finding)
    })
}
