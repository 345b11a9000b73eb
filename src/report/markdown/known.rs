//! Telling that a table's row, a section and a line in a list are one finding.

use std::collections::{HashMap, HashSet};

use super::entry::Entry;
use super::field::Field;
use super::places::Place;

/// The findings so far, with what would show another to be one of them.
#[derive(Default)]
pub struct Known {
    pub entries: Vec<Entry>,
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
    pub fn same_as(&self, entry: &Entry) -> Option<usize> {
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

    pub fn add(&mut self, mut entry: Entry) {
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
    pub fn lacks(&self, entry: &Entry) -> bool {
        let is_new_spot = entry.places().first().map(spot).is_some_and(|(name, line)| {
            line.is_some_and(|line| !self.spots.contains(&(name, line)))
        });
        match entry.id() {
            Some(id) => !self.by_clue.contains_key(&format!("id {id}")),
            None => is_new_spot || (self.entries.is_empty() && entry.title.level.is_some()),
        }
    }
}
