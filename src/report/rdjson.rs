//! reviewdog's diagnostic format: rdjson, and rdjsonl with one diagnostic on each line.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Probe};
use super::{Read, Report, some_text};
use crate::finding::{Edit, Finding, Grid, Location, Safety, Severity, Span, Suggestion};
use crate::text;

#[derive(Deserialize)]
struct Document<'a> {
    source: Option<Tool>,
    severity: Option<Level>,
    #[serde(borrow)]
    diagnostics: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Tool {
    name: String,
}

/// Protobuf's JSON allows an enum's number for its name.
#[derive(Deserialize)]
#[serde(untagged)]
enum Level {
    Name(String),
    Number(usize),
}

#[derive(Deserialize)]
struct Diagnostic {
    message: String,
    location: Option<Place>,
    severity: Option<Level>,
    source: Option<Tool>,
    code: Option<Code>,
    #[serde(default)]
    suggestions: Vec<Change>,
}

#[derive(Deserialize)]
struct Code {
    value: Option<String>,
    url: Option<String>,
}

#[derive(Deserialize)]
struct Place {
    path: String,
    range: Option<Range>,
}

#[derive(Deserialize)]
struct Range {
    start: Point,
    end: Option<Point>,
}

#[derive(Deserialize, Clone, Copy, Default)]
#[serde(default)]
struct Point {
    line: u32,
    column: u32,
}

#[derive(Deserialize)]
struct Change {
    range: Range,
    #[serde(default)]
    text: String,
}

impl Level {
    fn severity(&self) -> Option<Severity> {
        let name = match self {
            Self::Name(name) => name,
            Self::Number(number) => *["", "error", "warning", "info"].get(*number)?,
        };
        (!matches!(name, "" | "UNKNOWN_SEVERITY")).then(|| Severity::from_level(name))
    }
}

impl Range {
    fn span(&self, grid: Grid) -> Option<Span> {
        let end = self.end.filter(|end| end.line > 0);
        let by_column = self.start.column > 0 || end.is_some_and(|end| end.column > 0);
        let column = by_column.then_some(self.start.column.max(1));
        grid.place(Some(self.start.line), column, end.map(|end| (end.line, end.column.max(1))))
    }
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    probe.is_object_with(&["diagnostics"])
}

pub(super) fn recognises_lines(probe: &Probe<'_>) -> bool {
    probe.is_object_with(&["message", "location"])
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    let document: Document<'_> = json::document(text)?;
    let diagnostics = document.diagnostics.map_or("[]", RawValue::get);
    json::items(diagnostics, |found| add(found, Some(&document), report))
}

pub(super) fn read_lines(text: &str, report: &mut Report) -> Read {
    json::lines(text, |found| add(found, None, report))
}

/// Before 2.5, Biome gave a sentence about the fix in the place of its code.
fn is_advice(source: &str, text: &str) -> bool {
    static SENTENCE: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"^(?:[A-Z]\S*|'[^']*') \S+ .*\.$"));
    ["Safe fix: ", "Unsafe fix: "].iter().any(|start| text.starts_with(start))
        || (source == "biome" && SENTENCE.is_match(text))
}

fn add(found: Diagnostic, document: Option<&Document<'_>>, report: &mut Report) -> Read {
    let tool = found.source.as_ref().or_else(|| document?.source.as_ref());
    let source = report.name(&tool.map_or("rdjson".into(), |tool| tool.name.to_lowercase()));
    // The specification says bytes.
    let grid = match &*source {
        "ruff" => Grid::RUFF,
        "biome" => Grid::CODE_POINTS,
        _ => Grid::BYTES,
    };
    let place = found.location.map(|place| (report.name(&place.path), place.range));
    let in_cells =
        place.as_ref().is_some_and(|(path, _)| &*source == "ruff" && path.ends_with(".ipynb"));
    let mut texts = found.suggestions.iter().map(|change| &change.text);
    let advice = texts.find(|text| is_advice(&source, text)).and_then(some_text);
    let edits = place.as_ref().filter(|_| !in_cells && advice.is_none()).and_then(|(path, _)| {
        let edit = |change: &Change| match change.range.span(grid)? {
            Span::Lines { first, last } => Some(Edit::of_lines(path, first, last, &change.text)),
            span => Some(Edit::new(path, span, change.text.as_str())),
        };
        found.suggestions.iter().map(edit).collect::<Option<Vec<_>>>()
    });
    // Only ruff's are known to be the parts of one fix. Others with one range are alternatives.
    let are_parts = |edits: &Vec<Edit>| {
        &*source == "ruff" || edits.windows(2).all(|pair| pair[0].span != pair[1].span)
    };
    let (parts, choices): (Vec<_>, Vec<_>) = edits.into_iter().partition(are_parts);
    let choices = choices.into_iter().flatten();
    let alternatives =
        choices.filter_map(|it| Some(("".into(), Suggestion::new(Safety::Unsafe, [it])?)));
    let level = |level: Option<&Level>| level?.severity();
    let (rule, url) = found.code.map(|code| (code.value, code.url)).unwrap_or_default();
    report.push(Finding {
        rule: rule.and_then(some_text),
        severity: level(found.severity.as_ref())
            .or_else(|| level(document?.severity.as_ref()))
            .unwrap_or_default(),
        title: found.message.into(),
        why: url.and_then(|url| some_text(format!("See {url}"))),
        advice,
        suggestion: Suggestion::new(Safety::Unsafe, parts.into_iter().flatten()),
        alternatives: alternatives.collect(),
        locations: place
            .map(|(path, range)| Location {
                path,
                span: range.filter(|_| !in_cells).and_then(|range| range.span(grid)),
            })
            .into_iter()
            .collect(),
        source,
        ..Finding::default()
    })
}
