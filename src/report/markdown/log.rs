//! The `## Fix log` table at the end of a report, and writing statuses back.

use std::ops::Range;

use super::blocks::{Block, Table};
use super::clean::Clean;
use super::entry::Mark;
use crate::finding::Status;
use crate::text;

const COLUMNS: [&str; 6] = ["time", "finding", "action", "result", "commit", "note"];

#[derive(Debug, Clone)]
pub struct Row {
    pub time: String,
    pub finding: String,
    pub action: String,
    pub result: String,
    pub commit: String,
    pub note: String,
    /// In a comment beside the time, for a finding whose id is not enough.
    pub tag: Option<String>,
}

impl Row {
    /// `None` for a commit that failed, which leaves the status alone.
    pub fn status(&self) -> Option<Status> {
        match (self.action.to_lowercase().as_str(), self.result.to_lowercase().as_str()) {
            ("fix", "success") => Some(Status::Fixed),
            ("fix", "reverted") | ("defer", _) => Some(Status::Deferred),
            ("skip", _) => Some(Status::Skipped),
            ("reopen", _) => Some(Status::Pending),
            _ => None,
        }
    }

    fn line(&self) -> String {
        let cells = [&self.finding, &self.action, &self.result, &self.commit, &self.note];
        let cells = cells.map(|cell| if cell.is_empty() { "-".into() } else { table_cell(cell) });
        let tag = self.tag.as_ref().map(|tag| format!(" <!-- {tag} -->")).unwrap_or_default();
        format!("| {}{tag} | {} |", self.time, cells.join(" | "))
    }
}

/// Text that cannot leave its cell.
pub fn table_cell(text: &str) -> String {
    text::one_line(text).replace(r"\|", r"\\|").replace('|', r"\|").replace('<', r"\<")
}

/// Where the log's table belongs, and that table if it has one.
fn find(blocks: &[Block]) -> Option<(usize, Option<&Table>)> {
    let is_log = |block: &Block| matches!(block, Block::Heading(_, words) if words.text.eq_ignore_ascii_case("fix log"));
    let start = blocks.iter().rposition(is_log)?;
    let own = blocks[start + 1..].iter().take_while(|block| !matches!(block, Block::Heading(..)));
    let table = own
        .filter_map(|block| if let Block::Table(table) = block { Some(table) } else { None })
        .last();
    let Block::Heading(_, heading) = &blocks[start] else { return None };
    // A table of the author's own cannot take our rows, so ours goes below it.
    Some(match table {
        Some(other) if other.column(&["action"]).is_none() => (other.range.end, None),
        _ => (heading.range.end, table),
    })
}

#[derive(Debug, Default)]
pub struct Tracking {
    /// For each finding, where its status is written.
    pub(super) marks: Vec<Vec<Mark>>,
    /// For each finding, what its rows are tagged with.
    pub tags: Vec<Option<String>>,
    pub rows: Vec<Row>,
    heading_end: Option<usize>,
    table_end: Option<usize>,
    ends_in_code: bool,
}

impl Tracking {
    pub(super) fn read(source: &str, blocks: &[Block]) -> Self {
        let Some((heading_end, table)) = find(blocks) else {
            let ends_in_code = matches!(blocks.last(), Some(Block::Code { .. }));
            return Self { ends_in_code, ..Self::default() };
        };
        let rows = table.iter().flat_map(|table| {
            table.rows.iter().map(|row| {
                // From the source, since a reason is kept to the letter.
                let [time, finding, action, result, commit, note] = COLUMNS.map(|name| {
                    let cell = table
                        .column(&[name])
                        .and_then(|column| source.get(row[column].range.clone()))
                        .unwrap_or_default()
                        .trim();
                    if cell == "-" {
                        String::new()
                    } else {
                        cell.replace(r"\|", "|").replace(r"\<", "<")
                    }
                });
                let tag = time.split_once("<!-- ").and_then(|(_, rest)| rest.strip_suffix(" -->"));
                Row {
                    tag: tag.map(str::to_owned),
                    time,
                    finding: finding.trim_matches(['`', '*', '[', ']']).into(),
                    action,
                    result,
                    commit,
                    note,
                }
            })
        });
        Self {
            rows: rows.collect(),
            heading_end: Some(heading_end),
            table_end: table.map(|table| table.range.end),
            ..Self::default()
        }
    }

    /// Whether the report asks to be kept up to date, by a `Status:` line or a log.
    pub fn is_wanted(&self) -> bool {
        self.heading_end.is_some()
            || self.marks.iter().flatten().any(|mark| matches!(mark, Mark::Label(_)))
    }

    /// Whether this is the log's last row for its finding already.
    pub fn ends_with(&self, row: &Row) -> bool {
        let last = self.rows.iter().rfind(|it| it.finding == row.finding && it.tag == row.tag);
        last.is_some_and(|last| {
            last.time.starts_with(&row.time)
                && (&last.action, &last.result, &last.commit)
                    == (&row.action, &row.result, &row.commit)
                && last.note == text::one_line(&row.note)
        })
    }

    /// The replacements in `source` that set these findings' statuses and add `rows`, in order.
    pub fn edits(
        &self,
        source: &str,
        statuses: &[(usize, Status)],
        rows: &[Row],
    ) -> Vec<(Range<usize>, String)> {
        let clean = Clean::new(source);
        let (source, mut edits) = (&clean.text, Vec::new());
        for &(finding, status) in statuses {
            edits.extend(self.marks.get(finding).into_iter().flatten().filter_map(
                |mark| match mark {
                    Mark::Tick(at) => Some((
                        at.clone(),
                        if status == Status::Fixed { "[x]" } else { "[ ]" }.into(),
                    )),
                    Mark::Label(at) | Mark::Cell(at) => {
                        let old = source.get(at.clone())?;
                        (Status::from_words(old) != Some(status))
                            .then(|| (at.clone(), in_style_of(old, status)))
                    }
                },
            ));
        }
        let mut lines: Vec<_> = rows.iter().map(Row::line).collect();
        let mut at = self.table_end.or(self.heading_end).unwrap_or(source.len());
        if self.table_end.is_none() {
            let heading = self.heading_end.is_none().then(|| [String::new(), "## Fix log".into()]);
            let header = [
                String::new(),
                format!("| {} |", COLUMNS.join(" | ")),
                format!("|{}", "---|".repeat(COLUMNS.len())),
            ];
            lines.splice(0..0, heading.into_iter().flatten().chain(header));
            let fences = source.lines().filter(|line| line.starts_with("```")).count();
            let is_in_fence = self.heading_end.is_none() && self.ends_in_code && fences % 2 == 1;
            lines.splice(0..0, is_in_fence.then(|| "```".into()));
            // Text right after a new table would become a row of it.
            lines.extend(source[at..].starts_with(|c: char| !c.is_whitespace()).then(String::new));
        }
        if !source[..at].ends_with('\n') {
            match source[at..].find('\n') {
                Some(end) => at += end + 1,
                None => lines.insert(0, String::new()),
            }
        }
        let end = if source.contains("\r\n") { "\r\n" } else { "\n" };
        edits.extend(
            (!rows.is_empty())
                .then(|| (at..at, lines.iter().flat_map(|line| [line, end]).collect())),
        );
        edits.sort_by_key(|(range, _)| range.start);
        edits.dedup_by_key(|(range, _)| range.clone());
        edits
            .into_iter()
            .map(|(range, text)| (clean.original(range.start)..clean.original(range.end), text))
            .collect()
    }
}

fn in_style_of(old: &str, status: Status) -> String {
    let word = status.to_string();
    match status {
        Status::Fixed if old == "⬜" => "✅".into(),
        Status::Pending if old == "✅" => "⬜".into(),
        _ if old.len() > 1 && old.chars().all(|c| c.is_ascii_uppercase()) => word.to_uppercase(),
        _ if old.starts_with(char::is_uppercase) => word[..1].to_uppercase() + &word[1..],
        _ => word,
    }
}
