//! Written reviews in Markdown, read by their structure.

pub mod blocks;
mod clean;
mod entry;
mod field;
mod lead;
mod log;
mod outline;
mod part;
mod places;
mod section;
mod table;
mod title;

use std::collections::{HashMap, HashSet};

pub use log::{Row, Tracking, table_cell};
pub(super) use places::line_ranges;
pub use title::severity_word;

use super::json::Probe;
use super::{Fault, MAX_NESTING, Read, Report, diff, some_text};
use crate::finding::{Edit, Finding, Location, Safety, Span, Status, Suggestion, Written};
use crate::text;
use blocks::Block;
use entry::Entry;
use field::Field;
use places::Place;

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
    let blocks = blocks::parse(source)
        .ok_or_else(|| Fault::Limit(format!("is nested deeper than the limit of {MAX_NESTING}")))?;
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
    if !known.entries.is_empty() {
        found.aside.extend(found.mentions);
    }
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
    if known.entries.is_empty() && !(report.warnings.is_empty() && is_clean(&blocks)) {
        let hints: String = report.warnings.iter().flat_map(|warning| ["\n", warning]).collect();
        return Err(Fault::Malformed(format!(
            "no finding could be made out in it, and it does not say that there are none{hints}"
        )));
    }
    let mut tracking = Tracking::read(source, &blocks);
    let logged: HashMap<_, _> = tracking
        .rows
        .iter()
        .filter(|row| row.status().is_some())
        .map(|row| (row.finding.to_lowercase(), row))
        .collect();
    for (number, entry) in known.entries.iter().enumerate() {
        let id = entry.id().unwrap_or_else(|| Written::generated_id(number));
        let finding = finding(entry, logged.get(&id.to_lowercase()).copied(), report);
        report.push(finding)?;
    }
    tracking.marks = known.entries.into_iter().map(|entry| entry.marks).collect();
    report.tracking = Some(tracking);
    Ok(())
}

fn is_clean(blocks: &[Block]) -> bool {
    blocks.iter().any(|block| match block {
        Block::Text(words) | Block::Heading(_, words) => {
            words.text.split(['\n', '.']).any(lead::says_none)
        }
        Block::List(items) => items.iter().any(|item| is_clean(&item.blocks)),
        _ => false,
    })
}

/// The findings so far, with what would show another to be one of them.
#[derive(Default)]
struct Known {
    entries: Vec<Entry>,
    by_clue: HashMap<String, Vec<usize>>,
    spots: HashSet<(String, u32)>,
}

fn spot(place: &Place) -> (String, Option<u32>) {
    (place.file_name().to_owned(), place.lines.first().map(|(first, _)| *first))
}

fn clues(entry: &Entry) -> Vec<String> {
    let words: String =
        entry.text().to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let place = entry
        .places()
        .first()
        .map(spot)
        .and_then(|(name, line)| Some(format!("at {name}:{}", line?)));
    [
        entry.id().map(|id| format!("id {id}")),
        Some(format!("title {words}")),
        place,
        entry.title.number.as_ref().map(|n| format!("number {n}")),
    ]
    .into_iter()
    .flatten()
    .collect()
}

impl Known {
    fn same_as(&self, entry: &Entry) -> Option<usize> {
        let (id, place) = (entry.id(), entry.places().first().map(spot));
        clues(entry).iter().find_map(|clue| {
            self.by_clue.get(clue)?.iter().rev().take(8).copied().find(|&index| {
                let other = &self.entries[index];
                let (same_file, same_line) = place
                    .as_ref()
                    .zip(other.places().first().map(spot))
                    .map_or((true, true), |(a, b)| {
                        (a.0 == b.0, a.1.is_none() || b.1.is_none() || a.1 == b.1)
                    });
                let is_row_and_section = entry.is_row != other.is_row;
                let ids_differ = id.is_some() && other.id().is_some() && id != other.id();
                let same_level = entry
                    .own_level()
                    .zip(other.own_level())
                    .is_none_or(|(a, b)| a.severity(None) == b.severity(None));
                !ids_differ
                    && same_file
                    && match clue.split(' ').next() {
                        // "Issue 1" may start again in each section.
                        Some("id") => {
                            is_row_and_section
                                || (same_line && place.is_some())
                                || entry.text() == other.text()
                                || !clue[3..].contains(' ')
                        }
                        Some("title") => same_line && (is_row_and_section || place.is_some()),
                        _ => is_row_and_section && same_line && same_level,
                    }
            })
        })
    }

    fn add(&mut self, mut entry: Entry) {
        self.spots.extend(entry.places().iter().flat_map(|place| {
            place.lines.iter().map(|(first, _)| (place.file_name().to_owned(), *first))
        }));
        let Some(index) = self.same_as(&entry) else {
            clues(&entry)
                .into_iter()
                .for_each(|clue| self.by_clue.entry(clue).or_default().push(self.entries.len()));
            return self.entries.push(entry);
        };
        let first = &mut self.entries[index];
        // A section says more than its row in a table, or than its line in a list of priorities.
        let says_more = entry.has(Field::Advice) && !first.has(Field::Advice);
        if !entry.is_row && (first.is_row || says_more) {
            std::mem::swap(first, &mut entry);
        }
        entry.fields.retain(|field| {
            !first.fields.contains(field) && (field.0 != Field::Why || !entry.is_row)
        });
        if first.places().is_empty() {
            entry.fields.extend(
                entry.places().first().map(|place| (Field::Location, format!("`{}`", place.path))),
            );
            entry.fields.extend(
                entry
                    .places()
                    .first()
                    .and_then(|place| place.lines.first())
                    .map(|(a, b)| (Field::Lines, format!("{a}-{b}"))),
            );
        }
        first.fields.extend(entry.fields);
        first.fences.extend(entry.fences);
        first.marks.extend(entry.marks);
        first.title.id = first.title.id.take().or(entry.title.id);
        first.title.level = first.title.level.take().or(entry.title.level);
        first.title.status = first.title.status.or(entry.title.status);
        first.context.level = first.context.level.take().or(entry.context.level);
    }

    /// Whether it has an id or a place that no finding has.
    fn lacks(&self, entry: &Entry) -> bool {
        let is_new_spot = entry.places().first().map(spot).is_some_and(|(name, line)| {
            line.is_some_and(|line| !self.spots.contains(&(name, line)))
        });
        match entry.id() {
            Some(id) => !self.by_clue.contains_key(&format!("id {id}")),
            None => is_new_spot || (self.entries.is_empty() && entry.title.level.is_some()),
        }
    }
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
    let suggestion = suggestion(&entry.fences, locations.first(), report);
    if let (true, Some(edit)) =
        (locations.is_empty(), suggestion.iter().flat_map(|suggestion| &suggestion.edits).next())
    {
        locations.push(Location { path: edit.path.clone(), span: Some(edit.span) });
    }
    Finding {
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
                .filter(|_| status == Status::Fixed)
                .map(|row| row.commit.clone())
                .filter(|commit| !commit.is_empty()),
            ..Written::default()
        })),
    }
}

/// The edits of a finding's `diff` fences, or of its one `suggestion` fence.
fn suggestion(
    fences: &[(String, String)],
    main: Option<&Location>,
    report: &mut Report,
) -> Option<Suggestion> {
    let of_kind = |kinds: &'static [&str]| {
        fences
            .iter()
            .filter(|(language, _)| {
                kinds.contains(&language.split([' ', ':']).next().unwrap_or_default())
            })
            .map(|(_, code)| code)
    };
    let lines = main.and_then(|main| main.span?.lines());
    let mut edits = Vec::new();
    for hunk in of_kind(&["diff", "patch"])
        .map(|code| diff::hunks(code, false).ok())
        .collect::<Option<Vec<_>>>()?
        .iter()
        .flatten()
    {
        let path = hunk
            .path
            .as_ref()
            .map(|path| report.name(path))
            .or_else(|| Some(main?.path.clone()))?;
        let own = hunk.edits(&path, lines.map(|(first, _)| first));
        // A fix applies whole or not at all.
        edits.extend(Some(own).filter(|own| !own.is_empty())?);
    }
    let mut replacements: Vec<_> = of_kind(&["suggestion"]).collect();
    replacements.dedup();
    if let ([code], Some((first, last)), true) = (&replacements[..], lines, edits.is_empty()) {
        edits.push(Edit::of_lines(&main?.path, first, last, code));
    }
    edits.dedup();
    Suggestion::new(Safety::Unsafe, edits)
}

pub fn names_a_file(prose: &str) -> bool {
    !places::find(prose, false).is_empty()
}
