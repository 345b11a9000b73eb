//! Findings in words: commit messages, and the card that is shown before a question.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Group;
use crate::console::{Card, Excerpt};
use crate::error::{Error, Result};
use crate::finding::Text;
use crate::text;
use crate::workflow::docket::{Docket, Item};

const WIDTH: usize = 72;
const CONTEXT_LINES: u32 = 2;
const MAX_EXCERPT_LINES: u32 = 14;

/// The subject and the body of a commit that fixes `items`.
pub(super) fn message(items: &[&Item], group: Option<Group>, template: Option<&str>) -> String {
    let Some(first) = items.first() else { return String::new() };
    let titles: BTreeSet<_> = items.iter().map(|item| &item.finding.title).collect();
    let (label, title) = match group.filter(|_| items.len() > 1) {
        None => (first.label(), first.finding.title.to_string()),
        Some(Group::Rule) if titles.len() == 1 => {
            (first.label(), format!("{} ({} places)", first.finding.title, items.len()))
        }
        Some(Group::Rule) => (first.label(), text::count(items.len(), "finding")),
        Some(Group::File) => {
            (first.path_text().map(String::from), text::count(items.len(), "finding"))
        }
    };
    let sources: BTreeSet<_> = items.iter().map(|item| &*item.finding.source).collect();
    let source = Vec::from_iter(sources).join(",");
    let subject = match (template, &label) {
        (Some(template), _) => fill(template, |name| {
            Some(match name {
                "source" => source.clone(),
                "id" => first.id.to_string(),
                "rule" => label.clone().unwrap_or_default(),
                "title" => title.clone(),
                "severity" => first.finding.severity.to_string(),
                "path" => first.path_text().unwrap_or_default().into_owned(),
                _ => return None,
            })
        }),
        (None, Some(label)) => format!("fix({source}): {label} — {title}"),
        (None, None) => format!("fix({source}): {title}"),
    };
    let subject = text::shorten(&text::one_line(&subject), WIDTH);
    let body = match items {
        [only] => details(only),
        _ => items
            .iter()
            .map(|item| wrapped(&format!("- {} ({})", item.describe(), item.finding.severity)))
            .collect(),
    };
    format!("{subject}\n\n{body}")
}

/// A misspelt name would go into every commit as it is.
pub(super) fn check_template(template: &str) -> Result<()> {
    const NAMES: [&str; 6] = ["source", "id", "rule", "title", "severity", "path"];
    let names = text::pattern(r"\{(\w+)\}");
    let Some(unknown) = names.captures_iter(template).find(|name| !NAMES.contains(&&name[1]))
    else {
        return Ok(());
    };
    Err(Error::input("bad-config", format!("commit.subject has the unknown name {}", &unknown[0]))
        .hint(format!("the names are {}", NAMES.join(", "))))
}

/// A subject and a body of labelled paragraphs, made of outside text.
pub(super) fn custom(subject: &str, fields: &[(&str, &String)]) -> String {
    let body: String = fields
        .iter()
        .map(|(name, value)| wrapped(&format!("{name}: {}", text::shorten(value, 1000))))
        .collect();
    format!("{}\n\n{body}", text::shorten(&text::one_line(subject), WIDTH))
}

/// In one pass, so that a title which holds `{path}` stays as it is.
fn fill(template: &str, value: impl Fn(&str) -> Option<String>) -> String {
    let mut parts = template.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |out, part| {
        match part.split_once('}').and_then(|(name, rest)| Some((value(name)?, rest))) {
            Some((value, rest)) => out + &value + rest,
            None => out + "{" + part,
        }
    })
}

fn details(item: &Item) -> String {
    let finding = &item.finding;
    let fields = [
        ("Finding", Some(finding.title.to_string())),
        ("Why", finding.why.as_deref().map(|why| text::shorten(why, 1000))),
        ("Severity", Some(finding.severity.to_string())),
        ("Place", Some(item.place()).filter(|place| !place.is_empty())),
    ];
    fields
        .into_iter()
        .filter_map(|(name, value)| Some(wrapped(&format!("{name}: {}", value?))))
        .collect()
}

/// Further lines are indented, so that outside text can never start a line and pose as a trailer.
fn wrapped(paragraph: &str) -> String {
    let (mut out, mut column) = (String::new(), 0);
    for word in text::one_line(paragraph).split(' ') {
        let width = word.chars().count();
        if column > 12 && column + 1 + width > WIDTH && !word.ends_with(':') {
            out += "\n  ";
            column = 2;
        } else if column > 0 {
            out += " ";
            column += 1;
        }
        out += word;
        column += width;
    }
    out + "\n"
}

/// The finding with the lines around it, as the report saw them.
pub fn card<'a>(docket: &Docket, item: &'a Item) -> Card<'a> {
    let seen = item.path.as_ref().and_then(|path| docket.seen(item.source, path));
    let excerpt = seen.and_then(|seen| excerpt(seen, marked(item, seen)?));
    Card { id: &item.id, finding: &item.finding, place: item.place(), excerpt }
}

pub(super) fn marked(item: &Item, seen: &Text) -> Option<Range<usize>> {
    let line = item.line.map(|line| crate::finding::Span::Lines { first: line, last: line });
    [item.finding.locations.first()?.span, line].iter().flatten().find_map(|span| seen.range(span))
}

pub(super) fn excerpt(text: &Text, marked: Range<usize>) -> Option<Excerpt> {
    let first = text.line_of(marked.start);
    let last =
        text.line_of(marked.end.saturating_sub(1).max(marked.start)).min(first + MAX_EXCERPT_LINES);
    let from = first.saturating_sub(CONTEXT_LINES).max(1);
    let to = (last..=last + CONTEXT_LINES).rev().find(|&line| text.line_text(line).is_some())?;
    let shown = text.range(&crate::finding::Span::Lines { first: from, last: to })?;
    let marked =
        marked.start.clamp(shown.start, shown.end)..marked.end.clamp(shown.start, shown.end);
    let part =
        |range: Range<usize>| text::printable(&String::from_utf8_lossy(&text.bytes()[range]));
    let (before, within, after) =
        (part(shown.start..marked.start), part(marked.clone()), part(marked.end..shown.end));
    let marked = before.len()..before.len() + within.trim_end_matches('\n').len();
    Some(Excerpt { text: before + &within + &after, first_line: from as usize, marked })
}
