//! Written reviews in Markdown, read by their structure.

pub mod blocks;
mod clean;
mod entry;
mod fences;
mod field;
mod known;
mod lead;
mod log;
mod outline;
mod part;
mod places;
mod section;
mod table;
mod title;

use std::collections::{BTreeSet, HashMap};

pub use log::{Row, Tracking, table_cell};
pub(super) use places::line_ranges;
pub use title::severity_word;

use super::json::Probe;
use super::{Fault, MAX_NESTING, Read, Report, some_text};
use crate::finding::{Finding, Location, Span, Status, Written};
use crate::text;
use entry::Entry;
use field::Field;
use known::Known;
use title::Level;

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    let is_marked_up = |line: &str| {
        ["#", "- ", "* ", "+ ", "1. ", "1) ", "|", "**", "===", "---"]
            .iter()
            .any(|mark| line.trim_start().starts_with(mark))
    };
    probe.plain().is_some_and(|text| {
        text.split(['\n', '\r']).any(|line| is_marked_up(line) || lead::says_none(line))
    })
}

pub(super) fn read(source: &str, report: &mut Report) -> Read {
    let source = &clean::Clean::new(source).text;
    let mut blocks = blocks::parse(source)
        .ok_or_else(|| Fault::Limit(format!("is nested deeper than the limit of {MAX_NESTING}")))?;
    section::label_severities(&mut blocks);
    let mut found = outline::read(source, &blocks);
    if found.entries.is_empty() {
        found.entries = std::mem::take(&mut found.summed_up);
    }
    let mut known = Known::default();
    found.entries.into_iter().for_each(|entry| known.add(entry));
    let mut unread = found.unread;
    for entry in found.summed_up {
        // An inventory's row with an id of its own is a finding that has no section.
        if entry.is_row && (entry.id().is_some() || known.same_as(&entry).is_some()) {
            known.add(entry);
        } else {
            found.aside.push(entry);
        }
    }
    found.aside.extend(found.mentions);
    for entry in found.aside.iter().filter(|entry| known.lacks(entry)) {
        unread.push((entry.range.start, entry.text()));
    }
    unread.sort();
    let line = |at: usize| source[..at].matches('\n').count() + 1;
    let mut unread = unread.iter().map(|(at, words)| {
        format!(
            "line {} looks like findings and was not read: {}",
            line(*at),
            text::shorten(&text::one_line(words), 60)
        )
    });
    report.warnings.extend(unread.by_ref().take(20));
    if known.entries.is_empty()
        && !(report.warnings.is_empty() && section::says_all_is_well(&blocks))
    {
        let why: String = report.warnings.iter().flat_map(|warning| ["\n", warning]).collect();
        let why = if why.is_empty() { ", and it does not say that there are none" } else { &why };
        return Err(Fault::Malformed(format!("no finding could be made out in it{why}")));
    }
    let mut entries = known.entries;
    rate_by_ids(&mut entries);
    let mut tracking = Tracking::read(source, &blocks);
    tracking.tags = tags(&entries);
    let rows = tracking.rows.iter().filter(|row| row.status().is_some());
    let logged: HashMap<_, _> = rows
        .map(|row| (row.tag.clone().unwrap_or_else(|| row.finding.to_lowercase()), row))
        .collect();
    for (number, (entry, tag)) in entries.iter().zip(&tracking.tags).enumerate() {
        let id = entry.id().unwrap_or_else(|| Written::generated_id(number));
        // A row that someone wrote by hand has no tag.
        let by_id =
            || logged.get(&id.to_lowercase()).filter(|_| tag.is_none() || entry.id().is_none());
        let row = tag.as_ref().and_then(|tag| logged.get(tag)).or_else(by_id);
        if let (None, Some(word)) = (entry.level(), entry.values(Field::Severity).next())
            && word.contains(char::is_alphanumeric)
            && report.warnings.len() < 20
        {
            let word = text::shorten(&text::one_line(word), 30);
            report
                .warnings
                .push(format!("'{word}' is no known severity, so {id} counts as medium"));
        }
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
    let rated = prefixes.iter().filter(|prefix| Level::abbreviated(prefix).is_some()).count();
    for entry in entries.iter_mut().filter(|entry| entry.level().is_none()) {
        let is_meant = |prefix: &String| prefix.len() > 1 || (rated > 1 && rated == prefixes.len());
        entry.title.level =
            prefix(entry).filter(is_meant).and_then(|word| Level::abbreviated(&word));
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
        let spans = place
            .lines
            .iter()
            .map(|&(first, last)| Some(Span::Lines { first, last }))
            .chain(place.lines.is_empty().then_some(None));
        for span in spans {
            let location = Location { path: report.name(&place.path), span };
            if locations.len() < 32
                && !locations
                    .iter()
                    .any(|known| known.span == span && known.path.ends_with(&*location.path))
            {
                locations.push(location);
            }
        }
    }
    let (id, title) = (entry.id(), entry.text());
    let joined = |field| {
        some_text(
            entry.values(field).filter(|value| **value != title).collect::<Vec<_>>().join("\n"),
        )
    };
    let fences: String = entry
        .fences
        .iter()
        .flat_map(|(language, code)| ["\n```", language, "\n", code, "```"])
        .collect();
    let logged_status = logged.and_then(Row::status);
    let has_label = entry.marks.iter().any(|mark| !matches!(mark, entry::Mark::Tick(_)));
    let (status, reason) = entry
        .status()
        .filter(|_| has_label || logged.is_none())
        .or(logged_status.map(|status| (status, String::new())))
        .unwrap_or_default();
    let logged_note = logged.filter(|_| logged_status == Some(status)).map(|row| row.note.clone());
    let level = entry.level();
    let suggestion = fences::suggestion(&entry.fences, &locations, report);
    if let (true, Some(edit)) =
        (locations.is_empty(), suggestion.iter().flat_map(|suggestion| &suggestion.edits).next())
    {
        locations.push(Location { path: edit.path.clone(), span: Some(edit.span) });
    }
    Finding {
        alternatives: Box::default(),
        message: None,
        source: report.name("review"),
        rule: None,
        severity: level.map(|level| level.severity(id.as_deref())).unwrap_or_default(),
        why: joined(Field::Why),
        advice: some_text(format!("{}{fences}", joined(Field::Advice).unwrap_or_default())),
        title: title.into(),
        locations: locations.into(),
        suggestion,
        written: Some(Box::new(Written {
            id,
            status,
            logged: logged_status,
            is_reverted: logged.is_some_and(|row| row.result == "reverted"),
            status_note: [logged_note.unwrap_or_default(), reason]
                .into_iter()
                .find(|note| !note.is_empty()),
            commit: logged
                .filter(|_| status == Status::Fixed && !entry.is_fixed_by_hand())
                .map(|row| row.commit.clone())
                .filter(|commit| !commit.is_empty()),
            ..Written::default()
        })),
    }
}

pub fn names_a_file(prose: &str) -> bool {
    !places::find(prose, false).is_empty()
}
