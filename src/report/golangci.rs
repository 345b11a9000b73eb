//! `golangci-lint run --output.json.path=stdout`.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use regex::Regex;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Probe};
use super::{Fault, Read, Report};
use crate::finding::{Edit, Finding, Grid, Location, Safety, Severity, Span, Suggestion, Witness};
use crate::text::pattern;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Document<'a> {
    #[serde(borrow)]
    issues: Option<&'a RawValue>,
    report: Option<Outcome>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Outcome {
    error: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Issue {
    from_linter: String,
    text: String,
    #[serde(default)]
    severity: String,
    source_lines: Option<Vec<String>>,
    pos: Position,
    suggested_fixes: Option<Vec<Fix>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Position {
    filename: String,
    line: u32,
    #[serde(default)]
    column: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Fix {
    text_edits: Option<Vec<TextEdit>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct TextEdit {
    pos: i32,
    end: i32,
    /// Base64, or null to delete.
    new_text: Option<String>,
}

impl Issue {
    /// A package that does not compile is reported at its first file, with the compiler's output.
    fn move_to_its_cause(&mut self) {
        static CAUSE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^: # .*\n(?:.*/)?([^/\n]+\.go):(\d+):(\d+): ((?s).*)"));
        let Some(cause) = CAUSE.captures(&self.text) else { return };
        let folder = self.pos.filename.rfind('/').map_or("", |end| &self.pos.filename[..=end]);
        let [line, column] = [2, 3].map(|at| cause[at].parse().unwrap_or(1));
        self.pos = Position { filename: [folder, &cause[1]].concat(), line, column };
        (self.text, self.source_lines) = (cause[4].into(), None);
    }
}

/// For these, a report has only the first of a file's changes, which alone may not compile.
pub fn is_go_formatter(linter: &str) -> bool {
    ["gofmt", "gofumpt", "goimports", "gci", "golines", "swaggo"].contains(&linter)
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    probe.has_exactly("Issues")
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    let Document { issues, report: outcome } = json::document(text)?;
    if let Some(error) = outcome.and_then(|it| it.error).filter(|it| !it.is_empty()) {
        return Err(Fault::FailedScan(error));
    }
    json::items(issues.map_or("[]", RawValue::get), |mut found: Issue| {
        found.move_to_its_cause();
        let path = report.name(&found.pos.filename);
        let quoted = found.source_lines.and_then(|lines| lines.into_iter().next());
        let witness = quoted.map_or(Witness::None, |line| Witness::Lines {
            first: found.pos.line,
            text: line.into(),
        });
        // Several fixes are alternatives.
        let mut fixes = found.suggested_fixes.into_iter().flatten();
        let fix = fixes.next().filter(|_| !is_go_formatter(&found.from_linter));
        let edits = fix.into_iter().filter_map(|fix| fix.text_edits).flatten().map(|edit| {
            let text = BASE64_STANDARD.decode(edit.new_text.unwrap_or_default()).ok()?;
            Some(
                Edit::new(
                    &path,
                    Span::Offsets { start: edit.pos, end: edit.end, grid: Grid::BYTES },
                    text,
                )
                .witnessed(witness.clone()),
            )
        });
        let finding = Finding {
            source: report.name("golangci-lint"),
            rule: Some(found.from_linter.into()),
            // Its other formats call an issue without a severity an error.
            severity: Severity::from_level(if found.severity.is_empty() {
                "error"
            } else {
                &found.severity
            }),
            title: found.text.into(),
            suggestion: edits
                .collect::<Option<Vec<_>>>()
                .and_then(|edits| Suggestion::new(Safety::Safe, edits)),
            locations: [Location {
                span: Grid::BYTES.place(Some(found.pos.line), Some(found.pos.column), None),
                path,
            }]
            .into(),
            ..Finding::default()
        };
        report.push(finding)
    })
}
