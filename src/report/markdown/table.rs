//! The rows of a table, each as a finding. A column is known by its name, or else by its cells.

use std::ops::Range;

use super::blocks::{Table, Words};
use super::entry::{Entry, Mark};
use super::field::{Field, is_pairs};
use super::role::{Role, Zone};
use super::title::Title;
use super::{log, places};
use crate::finding::Status;
use crate::report::words::Meaning::{Count, Fault, Fixed, Praise};
use crate::report::words::{self, Rating, StatedStatus, TICKS};

fn are_most(table: &Table, column: usize, is_so: fn(&str) -> bool) -> bool {
    table.rows.iter().filter(|row| is_so(&row[column].text)).count() * 2 > table.rows.len()
}

fn field(table: &Table, column: usize) -> Option<Field> {
    let most = |is_so| are_most(table, column, is_so);
    let is_id =
        |it: &str| matches!(Title::parse(it), Title { id: Some(_), rest, .. } if rest.is_empty());
    let is_place =
        |it: &str| places::find(it, false).iter().any(|place| place.at.len() * 2 > it.len());
    let is_rated = table.header.iter().any(|name| Field::named(name) == Some(Field::Severity));
    match Field::named(&table.header[column]) {
        None | Some(Field::Title | Field::Why) if column == 0 && most(is_id) => Some(Field::Id),
        None | Some(Field::Why) if !is_rated && most(|it| Rating::of(it).is_some()) => {
            Some(Field::Severity)
        }
        None | Some(Field::Lines | Field::Category) if most(is_place) => Some(Field::Location),
        named => named,
    }
}

/// The column that says what is wrong: one that is named so, or else the wordiest.
fn title_column(table: &Table, fields: &[Option<Field>]) -> Option<usize> {
    let is_words = |&it: &usize| are_most(table, it, |cell| cell.contains(char::is_alphabetic));
    let columns = || (0..fields.len()).filter(is_words);
    let named = |field| columns().find(|&it| fields[it] == Some(field));
    let size =
        |&it: &usize| table.rows.iter().map(|row| words::length(&row[it].text)).sum::<usize>();
    let others =
        columns().filter(|&it| matches!(fields[it], None | Some(Field::Category | Field::Other)));
    let longest = others.rev().max_by_key(size);
    // "Impact" says why, after a column that says what.
    let is_what =
        |&why: &usize| longest.is_none_or(|it| it > why || size(&it) < 3 * table.rows.len());
    let faults = columns().find(|&it| {
        matches!(fields[it], None | Some(Field::Why | Field::Category))
            && words::has(&table.header[it], &[Fault])
    });
    named(Field::Title).or(faults).or(named(Field::Why).filter(is_what)).or(longest)
}

/// None for a table that counts findings, explains their severities or logs their fixes.
pub fn rows(source: &str, table: &Table) -> impl Iterator<Item = (Entry, Role)> {
    let fields = Vec::from_iter((0..table.header.len()).map(|column| field(table, column)));
    let title = title_column(table, &fields);
    let lists_faults = title.is_some_and(|title| words::has(&table.header[title], &[Fault]));
    let is_legend = fields.len() == 2 && fields.contains(&Some(Field::Severity)) && !lists_faults;
    let counts = table.header.iter().any(|name| words::has(name, &[Count]));
    let is_other = is_pairs(table) || is_legend || counts || log::is_log(table);
    let has_findings = !is_other && (title.is_some() || fields.contains(&Some(Field::Id)));
    table.rows.iter().filter(move |_| has_findings).map(move |cells| {
        let mut entry = title.map_or_else(Entry::default, |title| Entry::opening(&cells[title]));
        entry.range = cells[0].range.start..cells[cells.len() - 1].range.end;
        entry.is_row = true;
        for (column, cell) in cells.iter().enumerate() {
            entry.title.status = entry.title.status.or(cell.opens_struck.then_some(Status::Fixed));
            if Some(column) != title {
                add_cell(&mut entry, source, (&table.header[column], fields[column]), cell);
            }
        }
        // In a table of checks, a tick says that all is well.
        let is_passed = |it: &Words| it.text.starts_with(TICKS) || words::is(&it.text, Praise);
        let is_fixed = entry.values(Field::Status).any(|it| words::has(it, &[Fixed]));
        let is_check = !lists_faults && !entry.is_rated() && !is_fixed;
        let zone = if is_check && cells.iter().any(is_passed) { Zone::Praise } else { Zone::Body };
        (entry, Role { zone, announces: lists_faults, own_words: 1, ..Role::default() })
    })
}

fn add_cell(entry: &mut Entry, source: &str, (header, field): (&str, Option<Field>), cell: &Words) {
    let number = cell.text.trim_matches(['#', '.']);
    match field {
        Some(Field::Id) if number.starts_with(|c: char| c.is_ascii_digit()) => {
            entry.title.number = Some(number.into())
        }
        Some(Field::Status) => entry.marks.extend(status_words(source, &cell.range)),
        _ if ["note", "reason"].contains(&&*header.to_lowercase()) && !cell.text.is_empty() => {
            let status = entry.fields.iter_mut().filter(|it| it.0 == Field::Status);
            status.for_each(|(_, status)| status.extend([" — ", &cell.text]));
        }
        _ => {}
    }
    // A yes in a column such as "Fixed?".
    let is_yes = matches!(cell.text.to_lowercase().as_str(), "yes" | "y" | "x" | "[x]")
        || Status::from_words(&cell.text) == Some(Status::Fixed);
    entry.title.status = entry.title.status.or(Status::from_remark(header).filter(|_| is_yes));
    entry.fields.push((field.unwrap_or(Field::Why), cell.text.clone()));
}

/// An empty cell can take a status too.
fn status_words(source: &str, cell: &Range<usize>) -> Option<Mark> {
    let text = source.get(cell.clone())?;
    let stated = StatedStatus::of(&text.replace('`', " ")).map(|it| it.with_picture(text));
    let at = stated.or(text.trim().is_empty().then_some(text.len()..text.len()))?;
    Some(Mark::Cell(cell.start + at.start..cell.start + at.end))
}
