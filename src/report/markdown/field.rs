//! The labels and column names that findings are written with.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::title::{Level, Title};
use crate::text::pattern;

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^[^\w`]*([A-Za-z][A-Za-z /&']{0,28}?)\.?(?:\s?\(([^)]*)\))?\s?:(?:\s+|$)")
});
static DASHED_LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([A-Za-z ]{4,20}) [-–—] "));

/// Words that may go before or after a label without changing what it means.
const BEFORE: [&str; 13] = [
    "suggested ",
    "recommended ",
    "proposed ",
    "possible ",
    "potential ",
    "affected ",
    "relevant ",
    "current ",
    "short ",
    "source ",
    "issue ",
    "finding ",
    "bug ",
];
const AFTER: [&str; 8] =
    ["(s", " level", " rating", " path", " name", " no", " range", " affected"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Id,
    Title,
    Severity,
    Location,
    Lines,
    Status,
    Why,
    Advice,
    Category,
    /// Known, and of no use to a fix.
    Other,
}

impl Field {
    /// For a label, a column or a heading inside a finding.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim_matches(|c: char| !c.is_alphanumeric() && c != '#').to_lowercase();
        let short = BEFORE.iter().fold(&*name, |name, word| name.trim_start_matches(word));
        let short = AFTER.iter().fold(short, |name, word| name.trim_end_matches(word));
        Self::exactly(&name).or_else(|| Self::exactly(short))
    }

    fn exactly(name: &str) -> Option<Self> {
        Some(match name {
            "id" | "#" | "no" | "ref" | "finding id" | "issue id" => Self::Id,
            "title" | "finding" | "defect" | "vulnerability" | "summary" | "name" | "bug" => {
                Self::Title
            }
            "severity" | "priority" | "sev" | "level" | "risk level" | "risk rating"
            | "criticality" => Self::Severity,
            "file" | "files" | "location" | "locations" | "path" | "where" | "file:line"
            | "file/line" | "file / line" | "code location" | "file & line" | "file and line"
            | "found in" | "affected code" => Self::Location,
            "line" | "lines" | "line number" | "line numbers" => Self::Lines,
            "status" | "state" | "fix status" => Self::Status,
            "issue" | "problem" | "description" | "details" | "detail" | "impact" | "why"
            | "risk" | "evidence" | "what" | "comment" | "concern" | "root cause"
            | "explanation" | "observation" | "message" => Self::Why,
            name if name.starts_with("why ") || name.ends_with("impact") => Self::Why,
            "fix" | "remediation" | "recommendation" | "recommendations" | "suggestion"
            | "solution" | "resolution" | "action" | "mitigation" | "change" | "how to fix"
            | "patch" => Self::Advice,
            "category" | "type" | "area" | "rule" => Self::Category,
            "cwe"
            | "owasp"
            | "cvss"
            | "cvss score"
            | "confidence"
            | "effort"
            | "references"
            | "repro"
            | "reproduction"
            | "steps to reproduce"
            | "proof of concept"
            | "code"
            | "vulnerable code"
            | "current code"
            | "example"
            | "expected"
            | "actual"
            | "notes"
            | "false positive notes"
            | "likelihood"
            | "before"
            | "after" => Self::Other,
            _ => return None,
        })
    }

    /// "suggestion (non-blocking):" opens a remark of its own, and is no advice on the one before.
    fn of_label(label: &Captures<'_>) -> Option<Self> {
        let is_remark = label.get(2).is_some_and(|aside| aside.as_str().contains("blocking"));
        Self::named(&label[1])
            .map(|field| if is_remark && field == Self::Advice { Self::Why } else { field })
    }

    /// The field that a line opens, and the rest of the line.
    pub fn opening(line: &str) -> Option<(Self, &str)> {
        let dashed = || {
            let found = DASHED_LABEL.captures(line)?;
            let field = Self::named(&found[1])?;
            matches!(field, Self::Severity | Self::Location | Self::Status)
                .then(|| (field, &line[found.get_match().end()..]))
        };
        dashed().or_else(|| match LABEL.captures(line) {
            Some(found) => {
                let value = &line[found.get_match().end()..];
                let is_outcome = ["resolution", "update", "outcome"]
                    .contains(&&*found[1].to_lowercase())
                    && Title::status_in(value).is_some();
                Some((if is_outcome { Self::Status } else { Self::of_label(&found)? }, value))
            }
            None => Self::named(line).filter(|&field| field != Self::Id).map(|field| (field, "")),
        })
    }

    /// The severity in "issue (blocking):".
    pub fn level_beside(line: &str) -> Option<&str> {
        let found =
            LABEL.captures(line).filter(|found| Self::of_label(found) != Some(Self::Advice))?;
        Some(found.get(2)?.as_str()).filter(|remark| Level::of(remark).is_some())
    }
}
