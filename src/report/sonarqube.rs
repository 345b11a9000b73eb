//! The reply of SonarQube's `api/issues/search`, or its `issues` alone.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{self, Probe};
use super::{Read, Report, some_text};
use crate::finding::{Finding, Grid, Location, Severity, Unit};

#[derive(Deserialize)]
struct Page<'a> {
    total: Option<usize>,
    paging: Option<Paging>,
    #[serde(borrow)]
    issues: &'a RawValue,
}

#[derive(Deserialize)]
struct Paging {
    total: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Issue {
    rule: Option<String>,
    message: Option<String>,
    severity: Option<String>,
    #[serde(default)]
    impacts: Vec<Impact>,
    /// The project's key, a colon and the path. The key may hold colons too.
    component: String,
    project: Option<String>,
    line: Option<u32>,
    text_range: Option<TextRange>,
    status: Option<String>,
    issue_status: Option<String>,
}

#[derive(Deserialize)]
struct Impact {
    severity: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextRange {
    start_line: u32,
    end_line: Option<u32>,
    start_offset: Option<u32>,
    end_offset: Option<u32>,
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    let is_page =
        ["paging", "components", "ps"].iter().any(|key| probe.is_object_with(&["issues", key]));
    let has_issue = |text: &str| text.contains("\"component\"") && text.contains("\"rule\"");
    is_page
        || probe.is_object_with(&["issues"])
            && has_issue(probe.body())
            && probe.body().contains("\"message\"")
        || probe.is_list_with(&["component", "message"])
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    let (issues, total) = if text.starts_with('[') {
        (text, None)
    } else {
        let page: Page<'_> = json::document(text)?;
        (page.issues.get(), page.paging.and_then(|paging| paging.total).or(page.total))
    };
    let mut count = 0;
    json::items(issues, |issue: Issue| {
        count += 1;
        let status = issue.issue_status.as_ref().or(issue.status.as_ref());
        if status.is_some_and(|it| {
            ["CLOSED", "RESOLVED", "FIXED", "ACCEPTED", "FALSE_POSITIVE"].contains(&&**it)
        }) {
            return Ok(());
        }
        let finding = finding(issue, report);
        report.push(finding)
    })?;
    if let Some(total) = total.filter(|&total| total > count) {
        report
            .warnings
            .push(format!("it holds {count} of {total} issues; the other pages are missing"));
    }
    Ok(())
}

fn finding(issue: Issue, report: &mut Report) -> Finding {
    let path = match issue.project.and_then(|project| issue.component.strip_prefix(&project)) {
        Some(rest) => rest.strip_prefix(':'),
        None => issue.component.rsplit(':').next(),
    };
    let (grid, column) = (Grid::of(Unit::Utf16), |offset: Option<u32>| offset?.checked_add(1));
    let span = issue.text_range.map_or(grid.place(issue.line, None, None), |range| {
        let end = range.end_line.zip(column(range.end_offset));
        grid.place(Some(range.start_line), column(range.start_offset), end)
    });
    let by_impact = issue.impacts.iter().filter_map(|it| Severity::from_word(&it.severity)).max();
    let severity = issue.severity.as_deref().and_then(Severity::from_word);
    let is_blocker = by_impact == Some(Severity::Critical);
    Finding {
        source: report.name("sonarqube"),
        severity: severity.filter(|_| !is_blocker).or(by_impact).unwrap_or_default(),
        title: issue.message.as_ref().or(issue.rule.as_ref()).map_or("", |it| it.trim()).into(),
        rule: issue.rule.and_then(some_text),
        locations: path
            .map(|path| Location { path: report.name(path), span })
            .into_iter()
            .collect(),
        ..Finding::default()
    }
}
