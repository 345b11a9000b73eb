//! Where a review may have been misread.

use std::collections::{BTreeMap, HashSet};

use super::blocks::{Block, Table};
use super::choice::Choice;
use super::entry::Entry;
use super::field::Field;
use super::outline::Candidate;
use super::role::{Role, Zone};
use super::tree::{Evidence, Form};
use crate::finding::{Severity, Status};
use crate::report::words::Meaning::{All, Count, Critical, Findings, Fixed, Not, Past};
use crate::report::words::{self, Rating, TICKS};
use crate::text;

const MOST_WARNINGS: usize = 20;

/// Each names a line, and quotes it.
pub fn warnings(source: &str, blocks: &[Block], choice: &Choice, unread: &[usize]) -> Vec<String> {
    let (findings, mut doubts) = (&choice.findings, BTreeMap::new());
    let unread = unread.iter().copied().chain(left_out(choice));
    doubts.extend(unread.map(|at| (at, "looks like findings and was not read".into())));
    if let Some(&at) = choice.guessed.first() {
        let count = text::count(choice.guessed.len(), "finding");
        doubts.insert(at, format!("starts {count} that nothing marks as such"));
    }
    doubts.extend(findings.iter().filter_map(|it| Some((it.range.start, of_finding(it)?))));
    let (read, rated) = (findings.len(), findings.iter().filter_map(Entry::level).count());
    let open = Vec::from_iter(findings.iter().filter(|it| it.status().is_none()));
    let past = findings.iter().filter(|it| it.is_row && words::has(&it.text(), &[Past])).count();
    let is_past = past * 8 > read || findings.iter().any(|it| it.is_row && it.is_done(true));
    if let Some(first) = open.first().filter(|_| is_past) {
        doubts.insert(first.range.start, "counts as pending, in an account of past fixes".into());
    }
    doubts.extend(blocks.iter().filter_map(|block| match block {
        Block::Table(table) => {
            let total = total(table).filter(|it| ![0, read, rated].contains(it))?;
            Some((table.range.start, format!("counts {total} findings, and {read} were read")))
        }
        Block::Text(it) if !open.is_empty() && it.text.split(['.', '。']).any(says_all_fixed) => {
            let doubt = "says that findings are fixed, and those without a status count as pending";
            Some((it.range.start, doubt.into()))
        }
        _ => None,
    }));
    let warn = |(at, doubt): (usize, String)| {
        let start = source[..at].rfind('\n').map_or(0, |end| end + 1);
        let line = source[start..].lines().next().unwrap_or_default().replace("**", "");
        let line = text::one_line(line.trim_start_matches(['#', '-', '*', '|', '>', ' ']));
        let number = source[..at].matches('\n').count() + 1;
        format!("line {number} {doubt}: {}", text::shorten(&line, 60))
    };
    doubts.into_iter().take(MOST_WARNINGS).map(warn).collect()
}

/// Why the review cannot be trusted at all.
pub fn hidden_critical(source: &str, findings: &[Entry]) -> Option<String> {
    let is_odd = source.lines().filter(|line| line.starts_with("```")).count() % 2 == 1;
    let is_open = |code: &str| (is_odd || code.contains("\n```")) && code.contains("\n##");
    let hides = |code: &str| is_open(code) && code.lines().any(|it| words::has(it, &[Critical]));
    let entry = findings.iter().find(|it| it.fences.iter().any(|(_, code)| hides(code)))?;
    Some(format!("a code fence in '{}' is not closed, and hides what is critical", entry.text()))
}

/// Of each part, the first candidate that says something which no finding does.
fn left_out(Choice { findings, left, .. }: &Choice) -> impl Iterator<Item = usize> {
    let spots = |entry: &Entry| {
        let places = entry.places().into_iter();
        places.filter_map(|it| Some((it.file_name().to_owned(), it.lines.first()?.0)))
    };
    let known = HashSet::<_>::from_iter(findings.iter().flat_map(spots));
    let has_critical = findings.iter().any(|it| it.level() == Some(Severity::Critical));
    let is_loose = !findings.is_empty()
        && findings.iter().all(|it| it.id().is_none() && it.level().is_none() && !it.is_placed());
    let is_doubtful = move |Candidate { entry, shape, evidence, part }: &&Candidate| {
        let is_new = entry.id().is_some() || spots(entry).take(1).any(|it| !known.contains(&it));
        let is_grave = entry.own_level() == Some(Severity::Critical) && !has_critical;
        let is_topic = || Role::of(&entry.text()).is_topic;
        let is_titled = *evidence > Evidence::None && entry.marks.is_empty() && !is_topic();
        let is_section = *evidence == Evidence::Marked && shape.form < Form::Caption;
        match part.zone {
            Zone::Praise | Zone::Scenario => is_grave && entry.has(Field::Severity),
            _ if is_new || is_grave || is_section || part.announced == Some(Form::Row) => true,
            Zone::Body if !matches!(shape.form, Form::Paragraph | Form::Labels) => {
                is_loose || is_titled || part.announced.is_some() || !entry.places().is_empty()
            }
            Zone::Plan => entry.is_labelled() && !entry.is_row,
            _ => false,
        }
    };
    let (doubtful, mut parts) = (left.iter().filter(is_doubtful), HashSet::new());
    doubtful.filter(move |it| parts.insert(it.part.start)).map(|it| it.entry.range.start)
}

fn of_finding(entry: &Entry) -> Option<String> {
    let unknown = |field, name: &str, counted: &str| {
        let word = entry.values(field).find(|it| it.contains(char::is_alphabetic))?;
        let word = text::shorten(&text::one_line(word), 30);
        Some(format!("counts as {counted}, since '{word}' is no known {name}"))
    };
    let says_fixed = |line: &str| {
        let is_start = |(at, it): &(usize, &str)| *at > 0 || it.starts_with(char::is_uppercase);
        let mut starts = line.split(TICKS).enumerate().filter(is_start);
        starts.any(|(_, it)| Status::from_words(it) == Some(Status::Fixed))
    };
    let lines = || entry.fields.iter().flat_map(|(_, value)| value.lines());
    let stated = entry.values(Field::Severity).filter_map(Severity::stated);
    let alone = entry.values(Field::Why).flat_map(str::lines).skip(1).filter_map(Rating::of);
    let levels = stated.chain(alone.filter(|it| !it.is_vague).map(|it| it.severity));
    let is_unclosed = entry.fences.iter().any(|(_, code)| code.contains("\n```"));
    let statuses = entry.values(Field::Status).filter_map(Status::from_words);
    if differ(levels) || is_unclosed || entry.values(Field::Advice).count() > 3 {
        return Some("may be several findings".into());
    } else if entry.has(Field::Lines) && entry.places().is_empty() {
        return Some("has a line and no file".into());
    } else if differ(statuses) {
        return Some(format!("has several statuses, and counts as {}", entry.status()?.0));
    }
    let of_level = unknown(Field::Severity, "severity", "medium");
    let of_fix = "counts as pending, though its text speaks of a fix";
    let of_fix = (entry.is_done(true) || lines().any(says_fixed)).then(|| of_fix.into());
    let of_status = unknown(Field::Status, "status", "pending").or(of_fix);
    of_level.filter(|_| entry.level().is_none()).or(of_status.filter(|_| entry.status().is_none()))
}

fn differ<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
    values.next().is_some_and(|first| values.any(|it| it != first))
}

/// How many findings a table of counts by severity has in all.
fn total(table: &Table) -> Option<usize> {
    let column = table.header.iter().rposition(|name| words::has(name, &[Count, Findings]))?;
    let rated = table.rows.iter().filter(|row| column > 0 && Rating::of(&row[0].text).is_some());
    let mut counts = rated.map(|row| row[column].text.split(' ').next()?.parse().ok());
    counts.try_fold(0, |sum: usize, count| sum.checked_add(count?))
}

fn says_all_fixed(sentence: &str) -> bool {
    let terms = words::terms(sentence);
    let Some(all) = terms.iter().position(|it| it.is(All)) else { return false };
    let near = |meaning, most| terms[all.max(1) - 1..].iter().take(most).any(|it| it.is(meaning));
    near(Findings, 6) && near(Fixed, 12) && !near(Not, 12)
}
