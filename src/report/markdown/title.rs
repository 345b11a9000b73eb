//! What a heading or a lead-in says: an id, a severity and a status.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::places;
use crate::finding::{Severity, Status};
use crate::report::words::{self, Meaning, Rating, TICKS};
use crate::text::pattern;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:(?:#([0-9]+)[.:)]?|([0-9]+(?:[.-][0-9]+)*)[.:)]|([0-9]+(?:\.[0-9]+)+)|([0-9]+) [-–—]|\[([0-9]+)\])\s+|([0-9]+(?:-[0-9]+)?|[一二三四五六七八九十]+)(?:[、．）]|\.\B))",
    )
});
static ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^[\[`(【]? (?: (?<joined>[A-Z](?:[0-9]?\.|[A-Za-z0-9]{0,11}(?:[-_][A-Z][A-Z0-9]*)*[-_][A-Z]?)[0-9]+(?:\.[0-9]+)*[a-z]?) (?:[\]`):.：】]+|\s|$)
          | (?<other>(?:[A-Z]{1,5}|(?<noun>\p{L}{2,16})\x20?\#?)[0-9]+(?:\.[0-9]+)*[a-z]?) (?:[\]`):.：】]+|\s[-–—·|\[(\p{So}]|$) )",
    )
});
static NOT_AN_ID: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(?:P[0-4]$|(?:CWE|CVE|UTF|SHA|ISO|RFC|PEP|LINES?|STEP|PHASE|PASS|ROUND|PART|TIER|AES|HTTP|TOP|OWASP|WEEK|AC|PR|ERC|EIP|PRIORITY)[-_ 0-9#]|A[01][0-9]$)",
    )
});
/// What is in backticks is neither.
static BRACKETS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"`[^`]*`|[\[(（【](?<inside>[^\[\]()（）【】]*)[\])）】]"));
static DIVIDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"`[^`]*`|(?<divider>\s[-–—|·]+\s|[—·：]|:\s|:$|\s?[\p{So}\x{fe0f}]+\s?)")
});

#[derive(Debug, Clone, Default)]
pub struct Title {
    pub id: Option<String>,
    /// A bare number is not an id, but it does tie a table's row to a section.
    pub number: Option<String>,
    pub level: Option<Severity>,
    /// What a coloured dot in front stands for, if nothing else gives a severity.
    pub colour: Option<Severity>,
    pub status: Option<Status>,
    /// What is left, locations included.
    pub rest: String,
}

fn trimmed(text: &str) -> &str {
    let is_noise =
        |c: char| (!c.is_alphanumeric() || c == 'ℹ') && !"`[(#\"'./_$@<（【「".contains(c);
    text.trim_start_matches(is_noise).trim_start_matches(". ").trim_end_matches(|c: char| {
        c.is_whitespace() || "-–—|·:：,✅✔⬜🔴🟠🟡🟢🔵⚪\u{fe0f}".contains(c)
    })
}

fn id_of(text: &str) -> Option<(String, usize)> {
    let found = ID.captures(text)?;
    let id = found.name("joined").or(found.name("other"))?;
    let is_noun =
        |it: &str| it.chars().all(|c| c.is_ascii_uppercase()) || words::is(it, Meaning::Fault);
    let rest = text[id.end()..].trim_start_matches([']', '`', ')', ':', '.', '：', '】']);
    let is_id = !NOT_AN_ID.is_match(id.as_str())
        && found.name("noun").is_none_or(|it| is_noun(it.as_str()));
    is_id.then(|| (id.as_str().to_owned(), text.len() - rest.len()))
}

pub fn without_asides(text: &str) -> String {
    let kept = |it: &Captures<'_>| it.name("inside").map_or(it[0].to_owned(), |_| " ".into());
    BRACKETS.replace_all(text, kept).into_owned()
}

/// Where the dividers are, outside code and brackets.
fn dividers(text: &str) -> Vec<std::ops::Range<usize>> {
    let blanked = BRACKETS.replace_all(text, |found: &Captures<'_>| "x".repeat(found[0].len()));
    DIVIDER.captures_iter(&blanked).filter_map(|it| Some(it.name("divider")?.range())).collect()
}

/// Whether a text has no words of its own beside a place and marks in brackets.
fn is_edge(text: &str) -> bool {
    let text = without_asides(text);
    !text.contains(char::is_alphanumeric) || places::is_alone(trimmed(&text))
}

impl Title {
    pub fn parse(text: &str) -> Self {
        let (mut title, mut rest) = (Self::default(), text.to_owned());
        // Marks come in any order, and each may uncover the next.
        for _ in 0..4 {
            let before = rest.len();
            rest = title.take_front(&rest).to_owned();
            rest = title.take_brackets(&rest);
            rest = title.take_segments(rest);
            if rest.len() == before {
                break;
            }
        }
        // Capitals need no divider: "HIGH SQL injection".
        let shouted = rest.split_once(' ').filter(|(_, after)| *after != after.to_uppercase());
        let shouted =
            shouted.and_then(|(first, after)| Some((Severity::in_capitals(first)?, after)));
        let (level, rest) = shouted.map_or((None, &*rest), |(level, after)| (Some(level), after));
        let rest = Vec::from_iter(trimmed(rest).split_whitespace()).join(" ");
        Self { rest, level: title.level.or(level), ..title }
    }

    /// Pictures at the two ends, a number and an id. Among other pictures a tick is decoration.
    fn take_front<'a>(&mut self, text: &'a str) -> &'a str {
        let mut marks = text.split(|c: char| c.is_alphanumeric() || c == '`');
        let ends = [marks.next(), marks.next_back()].into_iter().flatten();
        let is_picture = |c: char| c >= '\u{1F300}' && words::colour(c).is_none();
        let is_ticked = ends.clone().any(|end| end.contains(TICKS) && !end.contains(is_picture));
        let is_fixed = is_ticked && !words::has(text, &[Meaning::Provisional]);
        self.status = self.status.or(is_fixed.then_some(Status::Fixed));
        self.colour = self.colour.or(ends.flat_map(str::chars).find_map(words::colour));
        let rest = trimmed(text);
        let taken = if let Some(tick @ ("[x] " | "[X] " | "[v] " | "[ ] ")) = rest.get(..4) {
            self.status = self.status.or((tick != "[ ] ").then_some(Status::Fixed));
            return trimmed(&rest[4..]);
        } else if let Some(found) = NUMBER.captures(rest).filter(|_| self.number.is_none()) {
            self.number = found.iter().flatten().nth(1).map(|it| it.as_str().into());
            found.get_match().end()
        } else if let Some((id, end)) = id_of(rest).filter(|_| self.id.is_none()) {
            self.id = Some(id);
            end
        } else {
            return rest;
        };
        self.take_front(&rest[taken..])
    }

    fn take_brackets(&mut self, text: &str) -> String {
        let rest = BRACKETS.replacen(text, 16, |found: &Captures<'_>| {
            let (at, inside) = (found.get_match().range(), found.name("inside"));
            let parts =
                inside.map_or("", |it| it.as_str()).split([',', ';', '/', '|', '–', '—', '，']);
            let is_at_an_end = || is_edge(&text[..at.start]) || is_edge(&text[at.end..]);
            let parts = parts.flat_map(|part| part.split(" - "));
            let taken = parts.filter(|part| self.take_mark(part, is_at_an_end)).count();
            if taken > 0 { String::new() } else { found[0].to_owned() }
        });
        rest.into_owned()
    }

    /// The first or the last part between dividers, or the one after an opening place.
    fn take_segments(&mut self, text: String) -> String {
        let dividers = dividers(&text);
        let (Some(first), Some(last)) = (dividers.first(), dividers.last()) else { return text };
        let (before, after) = (&text[..last.start], &text[last.end..]);
        let rates_something_else =
            words::is(before.rsplit(' ').next().unwrap_or(""), Meaning::Other);
        let second = dividers.get(1).filter(|_| is_edge(&text[..first.start]));
        if self.take_mark(&text[..first.start], || true) {
            text[first.start..].into()
        } else if !rates_something_else && self.take_mark(after, || true) {
            before.trim_end_matches("Severity").into()
        } else if let Some(it) =
            second.filter(|it| self.take_mark(&text[first.end..it.start], || false))
        {
            format!("{} — {}", &text[..first.start], &text[it.end..])
        } else {
            text
        }
    }

    /// Takes `text` if it is only a severity, or at an end of the title only a status.
    fn take_mark(&mut self, text: &str, is_at_an_end: impl Fn() -> bool) -> bool {
        let level = Rating::of(text).filter(|it| !it.is_vague || self.level.is_none());
        let shouted = || Severity::in_capitals(text.trim().split_once(" for ")?.0);
        let level = level.map(|it| it.severity).or_else(shouted);
        let status = Status::from_remark(text).filter(|_| is_at_an_end());
        self.status = status.or(self.status);
        self.level = level.filter(|&it| it == Severity::Critical).or(self.level).or(level);
        status.is_some() || level.is_some()
    }

    /// The words without the place that they start or end with.
    pub fn text(&self) -> String {
        let once = without_place(&self.rest).unwrap_or(&self.rest);
        without_place(once).unwrap_or(once).into()
    }
}

fn without_place(text: &str) -> Option<&str> {
    let files = places::find(text, false).into_iter().map(|place| place.at);
    files.chain(places::lines_said(text).map(|(_, at)| at)).find_map(|at| {
        let (before, after) =
            (text[..at.start].trim(), text[at.end..].trim_start_matches([']', ' ']));
        let is_last = trimmed(after.trim_end_matches([')', '.'])).is_empty();
        if is_last && before.ends_with(['—', '–', '-', ':', '(', '[', '.']) {
            return Some(trimmed(before.trim_end_matches(['(', '[', ' '])));
        }
        let is_first = matches!(before, "" | "[") && after.starts_with(['—', '–', '-', ':', '(']);
        is_first.then(|| trimmed(after))
    })
}
