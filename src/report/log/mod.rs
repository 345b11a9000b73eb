//! What compilers and linters print for people. One log may hold the lines of several tools, so each
//! line is offered to every dialect. Columns are in no one unit, so only lines place a finding.

pub(super) mod gnu;
mod kotlin;
pub(super) mod rustc;
mod stylish;

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::json::Probe;
use super::{Fault, Read, Report, some_text};
use crate::finding::{Edit, Finding, Location, Safety, Severity, Span, Suggestion};
use crate::text::{self, pattern};

/// What a CI service or a parallel build puts before each line.
static PREFIX: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[0-9-]{10}T[0-9:.]+Z |##\[[a-z]+\]| *[0-9]+>)+"));

#[derive(Debug, Default)]
struct Diagnostic {
    source: &'static str,
    path: String,
    line: u32,
    column: Option<u32>,
    /// As the tool words it, or empty.
    level: String,
    rule: Option<String>,
    message: String,
}

/// Without colours and trailing spaces, whatever ends them.
fn lines(log: &str) -> impl Iterator<Item = String> {
    let lines = log.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let lines = lines.map(|line| text::printable(&line.replace(['\u{a0}', '\0'], " ")));
    lines.map(|line| PREFIX.replace(line.trim_end(), "").into_owned())
}

/// Each line, with the diagnostic that it states.
fn diagnostics(log: &str) -> impl Iterator<Item = (String, Option<Diagnostic>)> {
    let mut stylish = stylish::Reader::default();
    lines(log).map(move |line| {
        let found = stylish.diagnostic(&line).or_else(|| kotlin::diagnostic(&line));
        let found = found.or_else(|| gnu::diagnostic(&line));
        (line, found)
    })
}

/// A written review may name places in the same way, so its bullets count against a log.
pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    let starts = |line: &str, marks: &[&str]| marks.iter().any(|mark| line.starts_with(mark));
    let (mut found, mut bullets, mut is_certain) = (0, 0, false);
    for (line, diagnostic) in diagnostics(probe.plain().unwrap_or_default()) {
        // Pylint heads each module with stars, and golangci-lint ends with a list of counts.
        let is_bold = line.starts_with("**") && line.trim_start_matches('*').contains("**");
        let is_rated = line.split("**").nth(1).and_then(Severity::from_word).is_some();
        if is_bold || is_rated || starts(&line, &["```", "## ", "### "]) {
            return false;
        }
        let is_count = line.rsplit_once(": ").is_some_and(|(_, n)| n.parse::<u32>().is_ok());
        bullets += usize::from(starts(&line, &["- ", "* ", "1. ", "| "]) && !is_count);
        is_certain |= starts(&line, &["> Task :", "BUILD FAILED"]);
        found += usize::from(diagnostic.is_some());
        is_certain |= diagnostic.is_some_and(|it| matches!(&*it.level, "error" | "warning"));
    }
    is_certain || found > bullets
}

/// A diagnostic, with what the lines after it add.
struct Entry {
    diagnostic: Diagnostic,
    severity: Severity,
    why: String,
    edits: Vec<Edit>,
}

pub(super) fn read(log: &str, report: &mut Report) -> Read {
    let is_gcc = [" [-W", ": In function ", "fix-it:\""].iter().any(|sign| log.contains(sign));
    let (mut entries, mut known) = (Vec::<Entry>::new(), HashSet::new());
    // A header's warning comes once for each file that includes it, and only the first is added to.
    let (mut is_repeat, mut edited, mut heading) = (false, HashSet::new(), None);
    for (line, diagnostic) in diagnostics(log) {
        let Some(found) = diagnostic else {
            if let Some(edit) = gnu::fix_it(&line, report) {
                // Two notes that edit one place are alternatives, and the first is kept.
                let is_new = !is_repeat && edited.insert((entries.len(), edit.span));
                if let Some(last) = entries.last_mut().filter(|_| is_new) {
                    last.edits.push(edit);
                }
            } else if let Some(word) = line.strip_suffix(':') {
                heading = Severity::from_word(word);
            }
            continue;
        };
        if let Some(last) = entries.last_mut().filter(|_| found.is_context()) {
            if !is_repeat && last.why.len() < 2000 {
                last.why.extend(["\n", &found.message]);
            }
            continue;
        }
        let place = (gnu::normal(&found.path), found.line, found.column);
        is_repeat = !known.insert((place, found.rule.clone(), found.message.clone()));
        if !is_repeat {
            let severity = heading.filter(|_| found.level.is_empty());
            entries.push(Entry {
                severity: severity.unwrap_or(Severity::from_level(&found.level)),
                why: found.column.map(|column| format!("At column {column}.")).unwrap_or_default(),
                edits: Vec::new(),
                diagnostic: found,
            });
        }
    }
    if entries.is_empty() {
        return Err(Fault::Malformed("no line has the form file:line: message".into()));
    }
    entries.into_iter().try_for_each(|Entry { diagnostic: found, severity, why, edits }| {
        let span = (found.line > 0).then_some(Span::Lines { first: found.line, last: found.line });
        let finding = Finding {
            source: report.name(if is_gcc { "gcc" } else { found.source }),
            rule: found.rule.and_then(some_text),
            severity,
            title: found.message.into(),
            why: some_text(text::shorten(&why, 2000)),
            locations: [Location { path: report.name(&found.path), span }].into(),
            suggestion: Suggestion::new(Safety::Unsafe, edits),
            ..Finding::default()
        };
        report.push(finding)
    })
}

impl Diagnostic {
    /// A note without a rule explains the diagnostic before it, but mypy answers `reveal_type` with one.
    fn is_context(&self) -> bool {
        self.level == "note" && self.rule.is_none() && !self.message.starts_with("Revealed ")
    }
}
