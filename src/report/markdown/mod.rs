//! Written reviews in Markdown, read by their structure.

mod all_clear;
pub mod blocks;
mod choice;
mod clean;
mod doubts;
mod entry;
mod fences;
mod field;
mod layout;
mod locate;
mod log;
mod outline;
mod places;
mod repeats;
mod role;
mod table;
mod title;
mod tree;
mod writer;

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

pub use log::{Row, Tracking, table_cell};
pub(super) use places::line_ranges;
pub use writer::Writer;

use super::json::Probe;
use super::words::colour;
use super::{Fault, MAX_NESTING, Read, Report, some_text};
use crate::finding::{Finding, Location, Severity, Span, Status, Written};
use crate::text;
use choice::Choice;
use entry::Entry;
use field::{Field, Label};
use outline::Outline;

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    let marks = ["#", "- ", "* ", "+ ", "1. ", "1) ", "|", "**", "===", "---"];
    let is_marked_up = |line: &str| marks.iter().any(|mark| line.trim_start().starts_with(mark));
    let is_labelled = |line| {
        Label::of(line).is_some_and(|label| matches!(label.field, Field::Severity | Field::Why))
    };
    let mut lines = probe.plain().unwrap_or_default().split(['\n', '\r']);
    lines.any(|line| is_marked_up(line) || is_labelled(line) || all_clear::says_none(line))
}

pub(super) fn read(source: &str, report: &mut Report) -> Read {
    let source = &clean::Clean::new(source).text;
    let blocks = blocks::parse(source)
        .ok_or_else(|| Fault::Limit(format!("is nested deeper than the limit of {MAX_NESTING}")))?;
    let blocks = layout::regroup(source, blocks);
    let outline = Outline::of(source, &blocks);
    let is_clear = LazyCell::new(|| all_clear::is_given(&blocks));
    let choice = Choice::of(outline.candidates, || !*is_clear);
    report.warnings = doubts::warnings(source, &blocks, &choice, &outline.unread);
    if choice.findings.is_empty() && !(report.warnings.is_empty() && *is_clear) {
        let why: String = report.warnings.iter().flat_map(|warning| ["\n", warning]).collect();
        let why = if why.is_empty() { ", and it does not say that there are none" } else { &why };
        return Err(Fault::Malformed(format!("no finding could be made out in it{why}")));
    }
    let mut entries = choice.findings;
    doubts::hidden_critical(source, &entries).map_or(Ok(()), |it| Err(Fault::Malformed(it)))?;
    rate_by_ids(&mut entries);
    rate_by_legend(source, &mut entries);
    let mut tracking = Tracking::read(source, &blocks);
    tracking.tags = tags(&entries);
    let rows = tracking.rows.iter().filter(|row| row.status().is_some());
    let name = |row: &Row| row.tag.clone().unwrap_or_else(|| row.finding.to_lowercase());
    let logged = HashMap::<_, _>::from_iter(rows.map(|row| (name(row), row)));
    for (number, (entry, tag)) in entries.iter().zip(&tracking.tags).enumerate() {
        let id = entry.id().unwrap_or_else(|| Written::generated_id(number));
        // A row that someone wrote by hand has no tag.
        let by_id =
            || logged.get(&id.to_lowercase()).filter(|_| tag.is_none() || entry.id().is_none());
        let row = tag.as_ref().and_then(|tag| logged.get(tag)).or_else(by_id);
        let finding = finding(entry, row.copied(), report);
        report.push(finding)?;
    }
    tracking.marks = entries.into_iter().map(|entry| entry.marks).collect();
    report.tracking = Some(tracking);
    Ok(())
}

/// `H-01` is high, if the other ids are rated that way too. `C-1` alone may be about correctness.
fn rate_by_ids(entries: &mut [Entry]) {
    let prefix = |entry: &Entry| -> Option<String> {
        Some(entry.id()?.chars().take_while(char::is_ascii_alphabetic).collect())
    };
    let prefixes: BTreeSet<_> = entries.iter().filter_map(prefix).collect();
    let rated = prefixes.iter().filter(|prefix| Severity::abbreviated(prefix).is_some()).count();
    for entry in entries.iter_mut().filter(|entry| entry.level().is_none()) {
        let is_meant = |prefix: &String| prefix.len() > 1 || (rated > 1 && rated == prefixes.len());
        entry.title.level =
            prefix(entry).filter(is_meant).and_then(|word| Severity::abbreviated(&word));
    }
}

/// A coloured dot means what the review first writes beside it.
fn rate_by_legend(source: &str, entries: &mut [Entry]) {
    let mut legend = HashMap::new();
    for line in source.lines().rev() {
        let (dots, words) = line.split_at(line.find(char::is_alphabetic).unwrap_or(0));
        let level = || Severity::from_word(words.split([' ', '*', ':']).next()?);
        legend.extend(dots.chars().find_map(colour).and_then(|dot| Some((dot, level()?))));
    }
    for colour in entries.iter_mut().filter_map(|entry| entry.title.colour.as_mut()) {
        *colour = *legend.get(colour).unwrap_or(colour);
    }
}

/// What the log knows a finding by, where its id does not do: `F-001` moves when a finding is added
/// above it, and "Issue 1" may start again in each section.
fn tags(entries: &[Entry]) -> Vec<Option<String>> {
    let mut uses = HashMap::new();
    entries.iter().for_each(|entry| *uses.entry(entry.id()).or_insert(0) += 1);
    let tag = |entry: &Entry| {
        let place = entry.places().into_iter().next();
        let (path, lines) = place.map(|place| (place.path, place.lines)).unwrap_or_default();
        let line = lines.first().map_or(0, |(first, _)| *first).to_string();
        text::digest(&[entry.text(), path, line].each_ref().map(String::as_bytes))[..8].to_owned()
    };
    let lacks_id = |entry: &Entry| entry.id().is_none() || uses[&entry.id()] > 1;
    entries.iter().map(|entry| lacks_id(entry).then(|| tag(entry))).collect()
}

fn finding(entry: &Entry, logged: Option<&Row>, report: &mut Report) -> Finding {
    let mut locations: Vec<Location> = Vec::new();
    for place in entry.places() {
        let spans = place.lines.iter().map(|&(first, last)| Some(Span::Lines { first, last }));
        for span in spans.chain(place.lines.is_empty().then_some(None)) {
            let is_same = |it: &Location| it.span == span && it.path.ends_with(&place.path);
            if locations.len() < 32 && !locations.iter().any(is_same) {
                locations.push(Location { path: report.name(&place.path), span });
            }
        }
    }
    let suggestion = fences::suggestion(&entry.fences, &locations, report);
    let edit = suggestion.iter().flat_map(|it| &it.edits).next().filter(|_| locations.is_empty());
    locations.extend(edit.map(|edit| Location { path: edit.path.clone(), span: Some(edit.span) }));
    let title = entry.text();
    let others = |field| entry.values(field).filter(|value| **value != title);
    let joined = |field| some_text(Vec::from_iter(others(field)).join("\n"));
    let advice = joined(Field::Advice).or(joined(Field::Applied)).unwrap_or_default();
    let fences = entry.fences.iter().flat_map(|(kind, code)| ["\n```", kind, "\n", code, "```"]);
    Finding {
        source: report.name("review"),
        severity: entry.level().unwrap_or_default(),
        why: joined(Field::Why),
        advice: some_text(format!("{advice}{}", String::from_iter(fences))),
        title: title.into(),
        locations: locations.into(),
        suggestion,
        written: Some(Box::new(written(entry, logged))),
        ..Finding::default()
    }
}

/// A label counts before the log, and the log before a tick or a mark in the title.
fn written(entry: &Entry, logged: Option<&Row>) -> Written {
    let logged_status = logged.and_then(Row::status);
    let has_label = entry.marks.iter().any(|mark| !matches!(mark, entry::Mark::Tick(_)));
    let stated = entry.status().filter(|_| has_label || logged.is_none());
    let (status, reason) = stated.unwrap_or((logged_status.unwrap_or_default(), String::new()));
    let logged_note = logged.filter(|_| logged_status == Some(status)).map(|row| row.note.clone());
    let ours = logged.filter(|_| status == Status::Fixed && !entry.is_fixed_by_hand());
    Written {
        id: entry.id(),
        status,
        logged: logged_status,
        is_reverted: logged.is_some_and(|row| row.result == "reverted"),
        status_note: logged_note.into_iter().chain([reason]).find(|note| !note.is_empty()),
        commit: ours.map(|row| row.commit.clone()).filter(|commit| !commit.is_empty()),
        ..Written::default()
    }
}

pub fn names_a_file(prose: &str) -> bool {
    !places::find(prose, false).is_empty()
}
