//! Tables whose rows are findings.

use std::ops::Range;

use super::blocks::{Table, Words};
use super::entry::{Context, Entry, Mark};
use super::field::Field;
use super::lead::{opening, says_none};
use super::title::{Level, id_of};
use crate::finding::Status;

pub fn holds_findings(table: &Table) -> bool {
    let has = |wanted: &[Field]| {
        table
            .header
            .iter()
            .filter_map(|name| Field::named(name))
            .any(|field| wanted.contains(&field))
    };
    // A dashboard has the same headers over nothing but numbers.
    let is_words =
        |cell: &Words| cell.text.contains(char::is_alphabetic) && Level::of(&cell.text).is_none();
    let has_words = table.rows.iter().flatten().any(is_words);
    let is_legend = table.header.len() == 2
        && has(&[Field::Severity])
        && !has(&[Field::Title])
        && table.column(&["issue", "problem"]).is_none();
    let is_counted = table.column(&["count", "total", "issues", "findings"]).is_some();
    let is_described = has(&[Field::Title, Field::Why])
        || (has(&[Field::Severity]) && has(&[Field::Location, Field::Id]));
    let is_pairs = table.header.len() == 2
        && table.rows.iter().any(|row| Field::named(&row[0].text).is_some());
    let is_something_else = is_legend || is_counted || is_pairs || is_log(table);
    is_described && has_words && !is_something_else
}

pub fn is_log(table: &Table) -> bool {
    table.column(&["result"]).is_some()
}

pub fn findings(source: &str, table: &Table, context: &Context) -> Vec<Entry> {
    let mut entries = Vec::new();
    let title = table.header.iter().position(|header| Field::named(header) == Some(Field::Title));
    let says_what = |header: &String| Field::named(header) == Some(Field::Why);
    let title = title
        .or_else(|| {
            table.column(&[
                "issue",
                "problem",
                "description",
                "details",
                "comment",
                "observation",
                "concern",
                "message",
                "what",
            ])
        })
        .or_else(|| {
            table
                .header
                .iter()
                .position(|header| header.contains("description") && says_what(header))
        });
    for row in table
        .rows
        .iter()
        .filter(|row| row.iter().any(|cell| cell.text.contains(char::is_alphabetic)))
    {
        let range = row
            .first()
            .zip(row.last())
            .map_or(0..0, |(first, last)| first.range.start..last.range.end);
        let mut entry = title
            .map_or_else(|| Entry::new("", context, 0..0), |title| opening(&row[title], context));
        (entry.range, entry.is_row) = (range, true);
        for (index, (header, cell)) in
            table.header.iter().zip(row).enumerate().filter(|(index, _)| Some(*index) != title)
        {
            let is_id =
                index == 0 && id_of(&cell.text).is_some_and(|(_, end)| end == cell.text.len());
            let field = Field::named(header).or(is_id.then_some(Field::Id)).unwrap_or(Field::Why);
            if field == Field::Id && cell.text.parse::<u32>().is_ok() {
                entry.title.number = Some(cell.text.clone());
            }
            if field == Field::Status
                && (cell.text.is_empty() || Status::from_words(&cell.text).is_some())
            {
                entry.marks.push(Mark::Cell(cell_word(source, &cell.range)));
            }
            entry.title.status = entry
                .title
                .status
                .or(cell.opens_struck.then_some(Status::Fixed))
                .or(ticked_status(header, &cell.text));
            entry.fields.push((field, cell.text.clone()));
        }

        let is_finding = entry.id().is_some()
            || entry.own_level().is_some()
            || context.expects_findings
            || entry.is_placed();
        if is_finding && !says_none(&entry.text()) {
            entries.push(entry);
        }
    }
    entries
}

/// A yes in a column such as "Fixed?".
fn ticked_status(header: &str, cell: &str) -> Option<Status> {
    let is_yes = matches!(cell.to_lowercase().as_str(), "yes" | "y" | "x" | "[x]")
        || Status::from_words(cell) == Some(Status::Fixed);
    Status::from_words(header).filter(|_| is_yes && !header.contains(' '))
}

fn cell_word(source: &str, cell: &Range<usize>) -> Range<usize> {
    let text = source.get(cell.clone()).unwrap_or_default();
    let word = text.trim_start_matches([' ', '*', '`']);
    let start = cell.start + text.len() - word.len();
    let word = word
        .split(['—', '(', ':', ','])
        .next()
        .unwrap_or_default()
        .trim_end_matches([' ', '*', '`']);
    start..start + word.len()
}
