//! The outcome of a walk as SARIF or Markdown.

use std::fmt::Write as _;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::findings::Selection;
use crate::finding::{Severity, Status};
use crate::queue::Item;
use crate::repo::Oid;
use crate::report::markdown::table_cell;

const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Export {
    /// SARIF 2.1.0, in which fixed findings are absent and skipped ones suppressed
    Sarif,
    /// A table
    Markdown,
    /// Only the ids, one on each line
    Ids,
}

fn result(item: &Item) -> Value {
    let Item { finding, state, .. } = item;
    let level = match finding.severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low | Severity::Info => "note",
    };
    let place = item.path_text().map(|path| {
        let mut place = json!({"artifactLocation": {"uri": utf8_percent_encode(&path, NOT_IN_A_PATH).to_string()}});
        if let Some(line) = item.line {
            place["region"] = json!({"startLine": line});
        }
        json!({"physicalLocation": place})
    });
    let skip = json!({"kind": "external", "status": "accepted", "justification": state.note.as_deref().unwrap_or_default()});
    let mut result = json!({
        "ruleId": finding.rule.as_deref().unwrap_or(&item.id), "level": level, "message": {"text": finding.title},
        "locations": place.as_slice(), "partialFingerprints": {"gitFixId/v1": item.id},
        "baselineState": if state.status == Status::Fixed { "absent" } else { "unchanged" },
        "suppressions": (state.status == Status::Skipped).then_some(skip).as_slice(),
        "properties": {
            "source": finding.source, "severity": finding.severity, "status": state.status,
            "reason": state.reason, "note": state.note, "commit": state.commit,
        },
    });
    if finding.severity == Severity::Critical {
        result["properties"]["security-severity"] = "9.0".into();
    }
    result
}

fn sarif(selection: Selection<'_>) -> String {
    let tool = json!({"driver": {"name": "git-fix", "version": env!("CARGO_PKG_VERSION")}});
    let run = json!({"tool": tool, "columnKind": "unicodeCodePoints", "results": selection.items().map(result).collect::<Vec<_>>()});
    format!("{:#}\n", json!({"version": "2.1.0", "runs": [run]}))
}

fn markdown(selection: Selection<'_>) -> String {
    let mut out = String::from(
        "## Findings\n\n| ID | Severity | Status | Location | Finding | Commit | Note |\n|---|---|---|---|---|---|---|\n",
    );
    for item in selection.items() {
        let state = &item.state;
        let status = state.reason.map_or_else(
            || state.status.to_string(),
            |reason| format!("{} ({reason})", state.status),
        );
        // In a code span only the bar needs a backslash.
        let place = crate::text::one_line(&item.place()).replace('`', "'").replace('|', r"\|");
        let place = if place.is_empty() { place } else { format!("`{place}`") };
        let commit = state.commit.map(Oid::short).unwrap_or_default();
        let (severity, note) = (item.finding.severity, state.note.as_deref().unwrap_or_default());
        let [id, title, note] = [&*item.id, &item.finding.title, note].map(table_cell);
        let _ = writeln!(
            out,
            "| {id} | {severity} | {status} | {place} | {title} | {commit} | {note} |"
        );
    }
    if selection.indexes.is_empty() { "No findings.\n".into() } else { out }
}

impl Export {
    pub fn of(self, selection: Selection<'_>) -> String {
        match self {
            Self::Sarif => sarif(selection),
            Self::Markdown => markdown(selection),
            Self::Ids => {
                selection.items().map(|item| crate::text::one_line(&item.id) + "\n").collect()
            }
        }
    }
}
