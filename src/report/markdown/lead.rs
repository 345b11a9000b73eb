//! What the opening words of a bullet or a paragraph say.

use super::blocks::{Block, ListItem, Words};
use super::entry::{Context, Entry};
use super::field::Field;
use super::places;
use super::title::{Level, Title};
use crate::finding::Status;

/// Keeps an endless run of labels from taking quadratic time.
const MAX_LABELS: usize = 64;

/// "None", or "No issues found."
pub fn says_none(text: &str) -> bool {
    let text = text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let nouns = [
        "issue",
        "finding",
        "problem",
        "bug",
        "vulnerabilit",
        "concern",
        "blocker",
        "defect",
        "warnings",
        "errors",
        "suggestion",
    ];
    let names_findings =
        text.split_whitespace().take(5).any(|word| nouns.iter().any(|noun| word.starts_with(noun)));
    let is_negative = [
        "no ",
        "zero ",
        "0 ",
        "success: no ",
        "found 0 ",
        "found no ",
        "i found no ",
        "there are no ",
    ]
    .iter()
    .any(|start| text.starts_with(start));
    let is_clean =
        ["none", "n/a", "nothing", "lgtm", "looks good", "all checks passed"].iter().any(|word| {
            text == *word
                || text.starts_with(&format!("{word} found"))
                || text.starts_with(&format!("{word} to "))
                || text.starts_with(&format!("{word}."))
        });
    // "No errors are logged when it fails" is a finding.
    let tells_of_a_lack = || {
        [" handling", " when ", " raised", " logged", " shown"]
            .iter()
            .any(|word| text.contains(word))
            || places::find(&text, false).iter().any(|place| !place.lines.is_empty())
    };
    is_clean
        || text.starts_with("none identified")
        || (is_negative && names_findings && !tells_of_a_lack())
}

/// The entry that a bullet or a paragraph opens.
pub fn opening(words: &Words, context: &Context) -> Entry {
    let (line, rest) = words.text.split_once('\n').unwrap_or((&words.text, ""));
    // A bold lead is the title, unless it is only a tag in front of one.
    let is_title = |lead: &&str| {
        let title = Title::parse(lead).text();
        line.starts_with(*lead)
            && title.contains(' ')
            && Level::of(&title).is_none()
            && places::find(&title, false)
                .first()
                .is_none_or(|place| place.at.len() + 4 < title.len())
    };
    let (title, after) = words
        .lead
        .as_deref()
        .filter(is_title)
        .map_or((line, ""), |lead| (lead, &line[lead.len()..]));
    let mut entry = Entry::new(title, context, words.range.clone());
    let tags = Title::parse(after);
    if let Some(level) =
        words.lead.as_deref().and_then(Level::of).filter(|_| entry.title.level.is_none())
    {
        entry.title = Title {
            level: Some(level),
            ..Title::parse(
                line.get(words.lead.as_ref().map_or(0, String::len)..).unwrap_or_default(),
            )
        };
    }
    entry.title.level = entry
        .title
        .level
        .or(tags.level)
        .or_else(|| Level::of(after))
        .or_else(|| Level::set_off(after));
    entry.title.status =
        entry.title.status.or(tags.status).or(words.opens_struck.then_some(Status::Fixed));
    let opens_with_tag =
        after.trim_start().starts_with(['(', '[']) && Title::parse(after).level.is_some();
    let after = if opens_with_tag { &tags.rest } else { after };
    entry.add_text(&format!("{}\n{rest}", after.trim_start_matches([' ', ':', '—', '–', '-'])));
    entry
}

pub fn is_none_item(item: &ListItem) -> bool {
    matches!(&item.blocks[..], [Block::Text(words)] if says_none(&words.text))
}

pub fn opens_finding(words: &Words, context: &Context, after: &[Block]) -> bool {
    if says_none(&words.text) || Field::opening(&words.text).is_some() {
        return false;
    }
    let mut entry = opening(words, context);
    let is_placed = entry.is_placed();
    entry.add_blocks(after.get(..1).unwrap_or_default());
    let has_words = entry.text().chars().filter(char::is_ascii_alphabetic).count() >= 9;
    let is_bold_title = words.lead.as_ref().is_some_and(|lead| {
        !lead.trim_end().ends_with(':')
            && !words.text[lead.len().min(words.text.len())..].starts_with(':')
    });
    let introduces = words.text.ends_with(':') && matches!(after.first(), Some(Block::List(_)));
    let has_evidence = is_placed || entry.is_labelled();
    let by_mark = entry.is_marked() && (has_evidence || is_bold_title || context.expects_findings);
    let is_numbered = entry.title.number.is_some() && context.expects_findings;
    let by_title = is_bold_title && (has_evidence || is_numbered);
    let by_place = is_placed && context.expects_findings && !introduces;
    has_words && (by_mark || by_title || by_place)
}

/// After a marked opening, only another of its kind starts the next finding.
/// One that `follows` it directly may instead give its place.
pub fn opens_sibling(
    first: &Words,
    next: &Words,
    context: &Context,
    after: &[Block],
    follows: bool,
) -> bool {
    let is_set_off = |words: &Words| words.lead.is_some() || opening(words, context).is_marked();
    let opens_with_place =
        places::find(&next.text, false).first().is_some_and(|place| place.at.start == 0);
    let is_its_body = opens_with_place && follows && !opening(first, context).is_placed();
    opens_finding(next, context, after) && !is_its_body && (is_set_off(next) || !is_set_off(first))
}

/// "Low: 0", or "Critical: 2 findings".
pub fn is_count(entry: &Entry) -> bool {
    let text = entry.text();
    let uncounted = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let counts = uncounted.len() < text.len()
        && [" finding", " issue"].iter().any(|noun| uncounted.starts_with(noun));
    let is_short = text.chars().filter(char::is_ascii_alphabetic).count() < 9;
    (counts || is_short) && entry.places().is_empty()
}

pub fn is_only_a_place(words: &Words) -> bool {
    !words.text.contains(char::is_whitespace) && !places::find(&words.text, false).is_empty()
}

/// Whether a bullet only names what the findings under it have in common.
pub fn is_topic(words: &Words, inner: &[&Words]) -> bool {
    let read = |words: &Words| opening(words, &Context::default());
    let own = read(words);
    let is_told = |words: &&Words| read(words).is_placed() && words.text.split(' ').count() > 3;
    let all_marked = inner.iter().all(|words| read(words).is_marked());
    let is_name = words.text.split_whitespace().count() <= 2;
    let all_told = is_name && inner.len() > 1 && inner.iter().all(is_told);
    !own.is_marked() && !own.is_placed() && (all_marked || all_told)
}

/// The lines of a paragraph, if each is a finding with an id or a severity.
pub fn one_a_line(source: &str, words: &Words, context: &Context) -> Option<Vec<Words>> {
    let written = source.get(words.range.clone())?;
    let count = words.text.lines().count();
    if count < 2 || written.lines().count() != count {
        return None;
    }
    let mut start = words.range.start;
    let lines = words.text.lines().zip(written.split_inclusive('\n')).map(|(text, written)| {
        let range = start..start + written.len();
        start = range.end;
        let line = Words { text: text.into(), range, ..Words::default() };
        (opening(&line, context).is_marked() && opens_finding(&line, context, &[])).then_some(line)
    });
    lines.collect()
}

/// The entry that opens with a label and has no title of its own.
pub fn labelled(words: &Words, context: &Context) -> Entry {
    let mut entry = Entry::new("", context, words.range.clone());
    entry.add_text(&words.text);
    entry
}

/// Whether `next` is one more label of the entry that `first` opened.
pub fn goes_on(entry: &Entry, first: &Words, next: &Words) -> bool {
    let Some((field, value)) = Field::opening(&next.text) else { return false };
    let starts_again = first.text.split(':').next() == next.text.split(':').next();
    let has_own_place = places::find(value, false).iter().any(|place| !place.lines.is_empty());
    let is_another = match field {
        Field::Advice | Field::Other => false,
        Field::Why => has_own_place && entry.is_placed() && entry.has(Field::Why),
        _ => entry.has(field) || (has_own_place && entry.is_placed()),
    };
    !starts_again && !is_another && entry.fields.len() < MAX_LABELS
}

/// A finding that is nothing but labelled paragraphs, and how many blocks of `after` it takes.
pub fn labelled_run(words: &Words, context: &Context, after: &[Block]) -> Option<(Entry, usize)> {
    Field::opening(&words.text)?;
    let (mut entry, mut length) = (labelled(words, context), 0);
    while let Some(block) = after.get(length).filter(|block| match block {
        Block::Text(next) => goes_on(&entry, words, next),
        block => matches!(block, Block::Code { .. }),
    }) {
        entry.add_blocks(std::slice::from_ref(block));
        length += 1;
    }
    let is_described = entry.has(Field::Why) || entry.has(Field::Title);
    let is_judged = entry.has(Field::Severity) || entry.has(Field::Advice);
    (entry.is_placed() && is_described && is_judged).then_some((entry, length))
}
