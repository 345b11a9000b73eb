//! The `## Fix log` table at the end of a report.

use super::blocks::{Block, Table, Words};
use super::entry::Mark;
use crate::finding::Status;
use crate::text;

pub(super) const COLUMNS: [&str; 6] = ["time", "finding", "action", "result", "commit", "note"];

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
    /// From the source, since a reason is kept to the letter.
    fn read(source: &str, table: &Table, cells: &[Words]) -> Self {
        let [time, finding, action, result, commit, note] = COLUMNS.map(|name| {
            let cell = table.column(&[name]).and_then(|it| source.get(cells[it].range.clone()));
            let cell = cell.map(str::trim).filter(|cell| *cell != "-").unwrap_or_default();
            cell.replace(r"\|", "|").replace(r"\<", "<")
        });
        let tag = time.split_once("<!-- ").and_then(|(_, rest)| rest.strip_suffix(" -->"));
        let finding = finding.trim_matches(['`', '*', '[', ']']).into();
        Self { tag: tag.map(str::to_owned), time, finding, action, result, commit, note }
    }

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

    pub(super) fn line(&self) -> String {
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

pub fn is_log(table: &Table) -> bool {
    ["action", "result"].iter().all(|name| table.column(&[name]).is_some())
}

/// Where the log's table belongs, and that table if it has one.
fn find(blocks: &[Block]) -> Option<(usize, Option<&Table>)> {
    let is_log = |block: &Block| matches!(block, Block::Heading(_, words) if words.text.eq_ignore_ascii_case("fix log"));
    let start = blocks.iter().rposition(is_log)?;
    let own = blocks[start + 1..].iter().take_while(|block| !matches!(block, Block::Heading(..)));
    let table = own.fold(None, |last, it| if let Block::Table(it) = it { Some(it) } else { last });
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
    pub(super) heading_end: Option<usize>,
    pub(super) table_end: Option<usize>,
    pub(super) ends_in_code: bool,
}

impl Tracking {
    pub(super) fn read(source: &str, blocks: &[Block]) -> Self {
        let Some((heading_end, table)) = find(blocks) else {
            let ends_in_code = matches!(blocks.last(), Some(Block::Code { .. }));
            return Self { ends_in_code, ..Self::default() };
        };
        let rows = table.iter().flat_map(|it| it.rows.iter().map(|row| Row::read(source, it, row)));
        let (heading_end, table_end) = (Some(heading_end), table.map(|table| table.range.end));
        Self { rows: rows.collect(), heading_end, table_end, ..Self::default() }
    }

    /// Whether the report asks to be kept up to date, by a `Status:` line or a log.
    pub fn is_wanted(&self) -> bool {
        self.heading_end.is_some()
            || self.marks.iter().flatten().any(|mark| matches!(mark, Mark::Label(_)))
    }
}
