//! Writing statuses and rows of the log into a review. It is read once, and the edits add up.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::clean::Clean;
use super::entry::Mark;
use super::log::{COLUMNS, Row, Tracking};
use crate::finding::Status;
use crate::report::words;
use crate::text;

pub struct Writer {
    bytes: Vec<u8>,
    clean: Clean,
    tracking: Tracking,
    line_end: &'static str,
    /// By where they start in the decoded text.
    edits: BTreeMap<usize, (Range<usize>, String)>,
    /// Where rows go, what a new table needs before them, and what after.
    log: (usize, String, &'static str),
    rows: String,
    last_rows: HashMap<(String, Option<String>), Row>,
}

impl Writer {
    /// `tracking` was read from `bytes`.
    pub fn new(bytes: Vec<u8>, mut tracking: Tracking) -> Self {
        let clean = Clean::new(&text::decode(&bytes));
        let line_end = if clean.text.contains("\r\n") { "\r\n" } else { "\n" };
        let (at, opening, has_gap) = place_for_rows(&clean.text, &tracking);
        let opening = opening.iter().flat_map(|line| [line, line_end]).collect();
        let rows = tracking.rows.drain(..).map(|row| ((row.finding.clone(), row.tag.clone()), row));
        Self {
            log: (clean.original(at), opening, if has_gap { line_end } else { "" }),
            last_rows: rows.collect(),
            edits: BTreeMap::new(),
            rows: String::new(),
            bytes,
            clean,
            tracking,
            line_end,
        }
    }

    /// What the log knows the finding at this place by, beside its id.
    pub fn tag(&self, finding: usize) -> Option<String> {
        self.tracking.tags.get(finding)?.clone()
    }

    pub fn set_status(&mut self, finding: usize, status: Status) {
        for mark in self.tracking.marks.get(finding).into_iter().flatten() {
            let (Mark::Tick(at) | Mark::Label(at) | Mark::Cell(at)) = mark;
            let old = self.clean.text.get(at.clone()).unwrap_or_default();
            let new = match mark {
                Mark::Tick(_) => if status == Status::Fixed { "[x]" } else { "[ ]" }.into(),
                _ if Status::from_words(old) == Some(status) => old.into(),
                _ => in_style_of(old, status),
            };
            let at = self.clean.original(at.start)..self.clean.original(at.end);
            self.edits.insert(at.start, (at, new));
        }
    }

    /// Unless it is the last one for its finding already, as when another command wrote it first.
    pub fn add_row(&mut self, row: Row) {
        let key = (row.finding.clone(), row.tag.clone());
        let is_there = self.last_rows.get(&key).is_some_and(|last| {
            let said = |it: &Row| {
                [&it.action, &it.result, &it.commit, &it.note].map(|it| text::one_line(it))
            };
            last.time.starts_with(&row.time) && said(last) == said(&row)
        });
        if !is_there || row.status().is_none() {
            self.rows.extend([&row.line(), self.line_end]);
            self.last_rows.insert(key, row);
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (at, opening, closing) = &self.log;
        let log = [opening, &self.rows, *closing].map(|text| (*at..*at, text));
        let log = log.into_iter().filter(|_| !self.rows.is_empty());
        let (before, after) = (self.edits.range(..at), self.edits.range(at..));
        let [before, after] =
            [before, after].map(|it| it.map(|(_, (at, new))| (at.clone(), &**new)));
        text::edit_encoded(&self.bytes, before.chain(log).chain(after))
    }
}

/// With the lines that must come before the rows, and whether an empty one must follow them.
fn place_for_rows(source: &str, tracking: &Tracking) -> (usize, Vec<String>, bool) {
    let Tracking { heading_end, table_end, ends_in_code, .. } = *tracking;
    let (mut at, mut lines) = (table_end.or(heading_end).unwrap_or(source.len()), Vec::new());
    // Text right after a new table would become a row of it.
    let has_gap = table_end.is_none() && source[at..].starts_with(|c: char| !c.is_whitespace());
    if !source[..at].ends_with('\n') {
        match source[at..].find('\n') {
            Some(end) => at += end + 1,
            None => lines.push(String::new()),
        }
    }
    if heading_end.is_none() {
        let fences = source.lines().filter(|line| line.starts_with("```")).count();
        lines.extend((ends_in_code && fences % 2 == 1).then(|| "```".into()));
        lines.extend([String::new(), "## Fix log".into()]);
    }
    if table_end.is_none() {
        let (names, rule) = (COLUMNS.join(" | "), "---|".repeat(COLUMNS.len()));
        lines.extend([String::new(), format!("| {names} |"), format!("|{rule}")]);
    }
    (at, lines, has_gap)
}

fn in_style_of(old: &str, status: Status) -> String {
    let word = words::status_word(status, old);
    match status {
        Status::Fixed if old == "⬜" => "✅".into(),
        Status::Pending if old == "✅" => "⬜".into(),
        _ if old.len() > 1 && old.chars().all(|c| c.is_ascii_uppercase()) => word.to_uppercase(),
        _ if old.starts_with(char::is_uppercase) => {
            let (first, rest) = word.split_at(word.ceil_char_boundary(1));
            first.to_uppercase() + rest
        }
        _ => word,
    }
}
