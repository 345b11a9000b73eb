//! `oxlint --format json`, which holds no fixes.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Probe};
use super::{Read, Report, some_text};
use crate::finding::{Finding, Grid, Location, Severity, Span};

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    diagnostics: &'a RawValue,
}

#[derive(Deserialize)]
struct Diagnostic {
    message: String,
    code: Option<String>,
    severity: String,
    url: Option<String>,
    help: Option<String>,
    filename: String,
    #[serde(default)]
    labels: Vec<Label>,
}

#[derive(Deserialize)]
struct Label {
    span: Bytes,
}

#[derive(Deserialize)]
struct Bytes {
    offset: i32,
    length: i32,
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    probe.is_object_with(&["diagnostics", "number_of_files"])
}

/// As its flags and settings have it: `unicorn/no-null` for `eslint-plugin-unicorn(no-null)`.
fn rule(code: &str) -> String {
    match code.trim_end_matches(')').split_once('(') {
        Some(("eslint", name)) => name.into(),
        Some((plugin, name)) => format!("{}/{name}", plugin.trim_start_matches("eslint-plugin-")),
        None => code.into(),
    }
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    let Document { diagnostics } = json::document(text)?;
    json::items(diagnostics.get(), |found: Diagnostic| {
        let span = found.labels.first().map(|Label { span: Bytes { offset, length } }| {
            Span::Offsets { start: *offset, end: offset.saturating_add(*length), grid: Grid::BYTES }
        });
        let finding = Finding {
            source: report.name("oxlint"),
            rule: found.code.map(|code| rule(&code)).and_then(some_text),
            severity: Severity::from_level(&found.severity),
            title: found.message.into(),
            why: found.url.and_then(|url| some_text(format!("See {url}"))),
            advice: found.help.and_then(some_text),
            locations: [Location { path: report.name(&found.filename), span }].into(),
            ..Finding::default()
        };
        report.push(finding)
    })
}
