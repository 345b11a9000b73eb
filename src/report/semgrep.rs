//! `semgrep --json`.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Probe};
use super::{Fault, Read, Report};
use crate::finding::{Edit, Finding, Grid, Location, Safety, Severity, Span, Suggestion};

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    results: &'a RawValue,
    #[serde(default)]
    errors: Vec<Trouble>,
}

#[derive(Deserialize)]
struct Trouble {
    message: Option<String>,
    level: Option<String>,
    path: Option<String>,
}

#[derive(Deserialize)]
struct Match {
    check_id: String,
    path: String,
    start: Point,
    end: Point,
    extra: Extra,
}

#[derive(Deserialize)]
struct Point {
    line: u32,
    col: u32,
    offset: i32,
}

#[derive(Deserialize)]
struct Extra {
    message: String,
    severity: String,
    fix: Option<String>,
    #[serde(default)]
    is_ignored: bool,
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    probe.is_object_with(&["results", "paths"]) || probe.is_object_with(&["results", "version"])
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    let document: Document<'_> = json::document(text)?;
    // One with a path is about a file that it could not parse, and it has read the others.
    let is_fatal = |it: &&Trouble| it.level.as_deref() == Some("error") && it.path.is_none();
    if let Some(fatal) = document.errors.iter().find(is_fatal) {
        return Err(Fault::FailedScan(fatal.message.clone().unwrap_or("semgrep failed".into())));
    }
    report.warnings.extend(
        document
            .errors
            .into_iter()
            .filter_map(|error| Some(format!("semgrep: {}", error.message?)))
            .take(5),
    );
    json::items(document.results.get(), |Match { check_id, path, start, end, extra }| {
        if extra.is_ignored {
            return Ok(());
        }
        let path = report.name(&path);
        let edit = extra.fix.map(|fix| {
            Edit::new(
                &path,
                Span::Offsets { start: start.offset, end: end.offset, grid: Grid::BYTES },
                fix,
            )
        });
        let finding = Finding {
            source: report.name("semgrep"),
            rule: Some(check_id.into()),
            severity: Severity::from_level(&extra.severity),
            title: extra.message.trim().into(),
            locations: [Location {
                path,
                span: Some(Grid::BYTES.span((start.line, start.col), (end.line, end.col))),
            }]
            .into(),
            suggestion: Suggestion::new(Safety::Safe, edit),
            ..Finding::default()
        };
        report.push(finding)
    })
}
