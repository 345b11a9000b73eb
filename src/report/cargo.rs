//! `cargo clippy --message-format=json`, and rustc's own `--error-format=json`.

use std::collections::HashSet;

use serde::Deserialize;

use super::json::{self, Probe};
use super::{Fault, Read, Report, offer, some_text};
use crate::finding::{
    Alternative, Edit, Finding, Grid, Location, Safety, Severity, Span, Suggestion, Witness,
};

#[derive(Deserialize)]
#[serde(untagged)]
enum Line {
    Cargo { message: Diagnostic },
    Rustc(Diagnostic),
    Other { reason: Option<String>, success: Option<bool> },
}

#[derive(Deserialize)]
struct Diagnostic {
    message: String,
    level: String,
    code: Option<Code>,
    #[serde(default)]
    spans: Vec<Region>,
    #[serde(default)]
    children: Vec<Diagnostic>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Region {
    file_name: String,
    line_start: u32,
    line_end: u32,
    column_start: u32,
    column_end: u32,
    #[serde(default)]
    is_primary: bool,
    label: Option<String>,
    #[serde(default)]
    text: Vec<SourceLine>,
    suggested_replacement: Option<String>,
    suggestion_applicability: Option<String>,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    /// Where the macro is used.
    span: Region,
    macro_decl_name: String,
}

#[derive(Deserialize)]
struct SourceLine {
    text: String,
}

impl Region {
    /// Lines and columns, unlike the byte offsets, hold in a checkout with other line ends.
    fn span(&self) -> Span {
        Grid::CODE_POINTS
            .span((self.line_start, self.column_start), (self.line_end, self.column_end))
    }

    /// Where the outermost macro that it comes from is used. `?` and `for` are expansions too.
    fn call_site(&self) -> Option<&Self> {
        let Expansion { span, macro_decl_name } = self.expansion.as_deref()?;
        span.call_site().or((!macro_decl_name.starts_with("desugaring of")).then_some(span))
    }

    /// Cargo gives the workspace's files by relative paths.
    fn is_in_another_crates_macro(&self) -> bool {
        self.call_site().is_some_and(|call| {
            call.file_name != self.file_name
                && (self.file_name.starts_with(['/', '<']) || self.file_name.contains(":\\"))
        })
    }

    fn is(&self, applicability: &str) -> bool {
        self.suggestion_applicability.as_deref() == Some(applicability)
    }

    fn edit(&self, report: &mut Report) -> Option<Edit> {
        let edit = Edit::new(
            &report.name(&self.file_name),
            self.span(),
            self.suggested_replacement.clone()?,
        );
        // A deleted line's span ends at the start of the next, which is none of its business.
        let ends_before_line = self.column_end == 1 && self.text.len() > 1;
        let quoted = &self.text[..self.text.len() - usize::from(ends_before_line)];
        let text: String = quoted.iter().flat_map(|line| [&line.text, "\n"]).collect();
        Some(match text.is_empty() {
            true => edit,
            false => edit.witnessed(Witness::Lines { first: self.line_start, text: text.into() }),
        })
    }
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    let is_cargo = ["package_id", "message", "success"]
        .iter()
        .any(|key| probe.is_object_with(&["reason", key]));
    is_cargo || probe.is_object_with(&["message", "level", "spans"])
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    let mut has_failed = false;
    json::lines(text, |line| match line {
        Line::Cargo { message: found } | Line::Rustc(found) => {
            let is_error = found.level.starts_with("error");
            let sums_up = found.message.starts_with("aborting due to");
            if found.level.contains("internal") || (is_error && found.spans.is_empty() && !sums_up)
            {
                return Err(Fault::FailedScan(found.message));
            }
            // Without a place or a code it only sums up: "2 warnings emitted".
            if found.spans.is_empty() && found.code.is_none() {
                return Ok(());
            }
            let finding = finding(&found, report);
            report.push(finding)
        }
        Line::Other { reason, .. } if reason.as_deref() == Some("compiler-message") => {
            Err(Fault::Malformed("a compiler-message lacks its text, level or positions".into()))
        }
        Line::Other { reason, success } => {
            has_failed |= reason.as_deref() == Some("build-finished") && success == Some(false);
            Ok(())
        }
    })?;
    if has_failed && report.findings.iter().all(|it| it.severity < Severity::High) {
        return Err(Fault::FailedScan("the build failed, and no diagnostic says why".into()));
    }
    Ok(())
}

fn finding(found: &Diagnostic, report: &mut Report) -> Finding {
    let rule = found.code.as_ref().map(|code| code.code.as_str());
    let said = |level: &'static str| {
        found
            .children
            .iter()
            .filter(move |child| child.level == level)
            .map(|child| child.message.as_str())
    };
    let labels = found.spans.iter().filter_map(|span| span.label.as_deref());
    // Which attribute turned the lint on is said only once, and is no reason for the finding.
    let about_level = |text: &&str| {
        text.starts_with("`#[") || text.starts_with("`-") || text.starts_with("to override `-")
    };
    let (links, advice): (Vec<_>, Vec<_>) = said("help")
        .filter(|text| !about_level(text) && *text != "try")
        .partition(|text| text.starts_with("for further information"));
    let why: Vec<_> =
        labels.chain(said("note").filter(|text| !about_level(text))).chain(links).collect();
    let primary = found.spans.iter().filter(|span| span.is_primary);
    let edited = found.children.iter().flat_map(|child| &child.spans);
    let edited = edited.filter(|it| it.suggested_replacement.is_some());
    let is_foreign = edited.clone().any(Region::is_in_another_crates_macro);
    // One edit to a macro of the project's own mends every call of it, and counts once.
    let mends_a_macro = !is_foreign && edited.clone().any(|it| it.call_site().is_some());
    let own = primary.clone().filter(|span| !span.is_in_another_crates_macro());
    let calls = primary.filter(|span| !mends_a_macro || span.is_in_another_crates_macro());
    let places = calls.filter_map(Region::call_site).chain(own);
    let (suggestion, alternatives) =
        if is_foreign { Default::default() } else { suggestions(found, report) };
    Finding {
        source: report.name(if rule.is_some_and(|rule| rule.starts_with("clippy::")) {
            "clippy"
        } else {
            "rustc"
        }),
        rule: rule.map(Box::from),
        severity: Severity::from_level(&found.level),
        title: found.message.as_str().into(),
        why: some_text(why.join("\n")),
        advice: some_text(advice.join("\n")),
        locations: places
            .map(|span| Location { path: report.name(&span.file_name), span: Some(span.span()) })
            .collect(),
        suggestion,
        alternatives,
        ..Finding::default()
    }
}

fn suggestions(
    found: &Diagnostic,
    report: &mut Report,
) -> (Option<Suggestion>, Box<[Alternative]>) {
    let spans = found.children.iter().flat_map(|child| &child.spans);
    let certain = spans.filter(|span| span.is("MachineApplicable"));
    let fix = Suggestion::new(Safety::Safe, certain.filter_map(|span| span.edit(report)));
    let (mut choices, mut has_placeholders) = (Vec::new(), false);
    for child in found.children.iter().filter(|_| fix.is_none()) {
        let spans =
            Vec::from_iter(child.spans.iter().filter(|span| span.suggested_replacement.is_some()));
        if spans.iter().any(|span| span.is("HasPlaceholders")) {
            has_placeholders = true;
            continue;
        }
        // The format does not tell alternatives from parts, but parts never share a place.
        let places = HashSet::<_>::from_iter(spans.iter().map(|it| (&it.file_name, it.span())));
        let parts = if places.len() < spans.len() { 1 } else { spans.len().max(1) };
        for spans in spans.chunks(parts).filter(|_| parts > 1 || places.len() == 1) {
            let edits = spans.iter().filter_map(|span| span.edit(report));
            choices.extend(
                Suggestion::new(Safety::Unsafe, edits)
                    .map(|it| (child.message.as_str().into(), it)),
            );
        }
    }
    if has_placeholders { (fix, choices.into()) } else { offer(fix, choices) }
}
