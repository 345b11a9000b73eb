//! One finding as it is written: its title, its labelled fields and its fences.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::blocks::{Block, Words};
use super::field::{Field, Label, as_lines};
use super::places::{self, Lines};
use super::title::Title;
use crate::finding::{Severity, Status};
use crate::report::words::Meaning::{Done, Fixed};
use crate::report::words::{self, Rating, StatedStatus, TICKS};
use crate::text::pattern;

/// A label in the source, up to its value. A struck value is history.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:^[^\w`]*|[|·] *\**|\*\*)(\p{L}[\p{L} ]{0,20}?)\** ?[:：|]\**[ \t*`_\[]*(?:~~[^~]*~~[ *]*)?",
    )
});
/// Under a file's name, a remark may open with its lines alone, and a bot's label for its kind.
static BARE_LINES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^`([0-9-]+)`:\s*(?:\W*(?:Potential issue|Refactor suggestion)[ |]*)?")
});
/// What a reviewer adds afterwards: with a tick, before a dash, or with the commit.
static FIX_NOTE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:^|[.!] )✅ ?(\p{Lu}[^.]{2,60})\.?$|^(\p{Lu}\w+)(?: — | \w\w [\w `]*[0-9a-f]{7})")
});

/// Where a status can be written back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Mark {
    /// After a `Status:` label.
    Label(Range<usize>),
    Cell(Range<usize>),
    /// A task list's `[ ]`.
    Tick(Range<usize>),
}

/// What the headings above a finding say.
#[derive(Debug, Clone, Default)]
pub struct Context {
    pub level: Option<Severity>,
    pub status: Option<Status>,
    pub file: Option<String>,
    pub lines: Vec<Lines>,
    /// Directly under that file's name, where `L25` is a line and no id.
    pub is_under_file: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Entry {
    pub title: Title,
    /// The text before any label comes first, as `Why`.
    pub fields: Vec<(Field, String)>,
    /// Each with its language.
    pub fences: Vec<(String, String)>,
    pub marks: Vec<Mark>,
    pub context: Context,
    pub range: Range<usize>,
    pub is_row: bool,
}

impl Entry {
    pub fn new(title: &str) -> Self {
        let mut entry = Self { title: Title::parse(title), ..Self::default() };
        if let Some(found) = BARE_LINES.captures(title) {
            let rest = &title[found.get_match().end()..];
            let rated = Severity::from_word(rest).map(|it| Title::parse(&format!("[{it}]")));
            entry.title = rated.unwrap_or_else(|| Title::parse(rest));
            entry.fields.push((Field::Lines, found[1].into()));
        }
        entry.fields.push((Field::Why, String::new()));
        entry
    }

    /// The entry that a bullet, a paragraph or a cell opens. A bold lead is the title, unless it is
    /// only a tag or a place in front of one.
    pub fn opening(words: &Words) -> Self {
        let (line, rest) = words.text.split_once('\n').unwrap_or((&words.text, ""));
        let lead = words.lead.as_deref().filter(|lead| line.starts_with(lead)).unwrap_or("");
        let (own, rating) = (Title::parse(lead).text(), Rating::of(lead));
        let is_title = words::length(&own) > 1 && !places::is_alone(&own) && rating.is_none();
        let (title, after) = line.split_at(if is_title { lead.len() } else { line.len() });
        let tag = rating.filter(|_| lead != title).map_or(0, |_| lead.len());
        let (mut entry, tags) = (Self::new(&title[tag..]), Title::parse(after));
        entry.title.level = entry.title.level.or(tags.level).or(rating.map(|it| it.severity));
        entry.title.status = entry.title.status.or(tags.status);
        entry.add_text(after.trim_start_matches([' ', ':', '：', '—', '–', '-']));
        entry.add_text(rest);
        entry
    }

    pub fn set_context(&mut self, context: &Context) {
        let is_line = |id: &mut String| context.is_under_file && places::is_alone(id);
        self.fields.extend(self.title.id.take_if(is_line).map(|line| (Field::Lines, line)));
        self.context = context.clone();
    }

    pub fn add_text(&mut self, text: &str) {
        let is_labelled = |part: &str| Label::of(part).is_some_and(|label| !label.value.is_empty());
        for line in text.lines() {
            // "Severity: High | File: x" is two fields.
            let is_several = line.split(['|', '·', '•']).skip(1).any(is_labelled);
            let parts = line.split(|c| is_several && "|·•".contains(c)).map(str::trim);
            parts.filter(|part| !part.is_empty()).for_each(|part| self.add_line(part));
        }
    }

    fn add_line(&mut self, line: &str) {
        let goes_on = |(field, value): &&mut (Field, String)| {
            value.is_empty()
                || matches!(field, Field::Why | Field::Advice | Field::Applied | Field::Other)
        };
        match (Label::of(line), self.fields.last_mut().filter(goes_on)) {
            (Some(Label { field, value, level }), _) => {
                self.fields.extend(level.map(|level| (Field::Severity, level.to_string())));
                self.fields.push((field, value.trim_end_matches(['|', '·', ' ']).into()))
            }
            (None, Some((_, value))) if value.is_empty() => *value += line,
            (None, Some((_, value))) => value.extend(["\n", line]),
            (None, None) => self.fields.push((Field::Why, line.into())),
        }
    }

    pub fn add_blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            match block {
                Block::Text(words) | Block::Heading(_, words) => self.add_text(&words.text),
                Block::Code { language, text, .. } => {
                    self.fences.push((language.clone(), text.clone()))
                }
                Block::List(items) => items.iter().for_each(|item| self.add_blocks(&item.blocks)),
                Block::Table(table) => as_lines(table).iter().for_each(|it| self.add_text(it)),
            }
        }
    }

    /// What another account of the same finding adds. A recap only rates it and settles it.
    pub fn take_in(&mut self, mut other: Self, is_whole: bool) {
        let status = other.context.status.or(other.id().and(other.title.status));
        self.context.status = self.context.status.or(status);
        self.context.level = self.context.level.or(other.own_level());
        if is_whole || other.is_row {
            let known = Vec::from_iter(self.fields.iter().take(64).cloned());
            other.fields.retain(|it| !known.contains(it) && (it.0 != Field::Why || !other.is_row));
            self.fields.extend(other.fields);
            self.fences.extend(other.fences);
            self.marks.extend(other.marks);
            self.title.id = self.title.id.take().or(other.title.id);
            self.title.level = self.title.level.max(other.title.level);
            self.title.status = self.title.status.or(other.title.status);
        }
    }

    /// Finds the status words that can be written over. Quoted code is not searched.
    pub fn find_marks(&mut self, source: &str) {
        let (mut start, mut is_code) = (self.range.start, false);
        for line in source.get(self.range.clone()).unwrap_or_default().split_inclusive('\n') {
            is_code ^= line.trim_start().starts_with("```");
            let labels = LABEL.captures_iter(line).filter(|_| !is_code);
            for label in labels.filter(|it| Field::named(&it[1]) == Some(Field::Status)) {
                let end = label.get_match().end();
                let value = line[end..].split(['|', '·', '`']).next().unwrap_or_default();
                let (offset, at) =
                    (start + end, StatedStatus::of(value).map(|it| it.with_picture(value)));
                self.marks.extend(at.map(|at| Mark::Label(offset + at.start..offset + at.end)));
            }
            start += line.len();
        }
    }

    pub fn values(&self, wanted: Field) -> impl Iterator<Item = &str> {
        let own = self.fields.iter().filter(move |(field, _)| *field == wanted);
        own.map(|(_, value)| value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn has(&self, field: Field) -> bool {
        self.values(field).next().is_some()
    }

    /// By its title.
    pub fn is_marked(&self) -> bool {
        self.title.id.is_some() || self.title.level.is_some()
    }

    /// By its title or its labels.
    pub fn is_rated(&self) -> bool {
        self.id().is_some() || self.own_level().is_some()
    }

    pub fn is_advised(&self) -> bool {
        self.fields.iter().any(|(field, _)| matches!(field, Field::Advice | Field::Applied))
    }

    /// Whether its labels alone show that it is a finding.
    pub fn is_labelled(&self) -> bool {
        let mut labels = self.fields.iter().skip(1).map(|(field, _)| field);
        self.values(Field::Severity).any(|it| Severity::stated(it).is_some())
            || self.values(Field::Location).any(|it| !places::find(it, true).is_empty())
            || self.is_advised() && labels.any(|it| matches!(it, Field::Why | Field::Location))
    }

    pub fn id(&self) -> Option<String> {
        let mut ids =
            self.values(Field::Id).map(|id| id.trim_matches(['`', '[', ']', '#', '.', ' ']));
        let labelled = ids.find(|id| id.contains(char::is_alphabetic) && id.len() < 40);
        self.title.id.clone().or(labelled.map(str::to_owned))
    }

    /// What the finding itself says. If it says critical anywhere, that counts.
    pub fn own_level(&self) -> Option<Severity> {
        let labelled = self.values(Field::Severity).filter_map(Severity::stated);
        let stated = labelled.chain(self.title.level).min_by_key(|&it| it != Severity::Critical);
        let risks = self.values(Field::Why).filter(|it| it.len() < 16);
        let mut hints = risks.chain(self.values(Field::Category)).filter_map(Rating::of);
        stated.or_else(|| Some(hints.find(|it| !it.is_vague)?.severity))
    }

    /// Its own, its section's, or else what its prose, a coloured dot or a score hints at.
    pub fn level(&self) -> Option<Severity> {
        let is_score = |it: &&str| it.starts_with(char::is_numeric) && it.contains('.');
        let score = || self.values(Field::Other).filter(is_score).find_map(Severity::stated);
        let hinted = || self.values(Field::Why).find_map(set_off).or(self.title.colour);
        self.own_level().or(self.context.level).or_else(hinted).or_else(score)
    }

    /// With the words that follow it, which may be a reason.
    pub fn status(&self) -> Option<(Status, String)> {
        let labelled = self.values(Field::Status).filter_map(StatedStatus::with_reason);
        // Of two copies the one that someone changed counts, but a critical stays open.
        let is_critical = self.level() == Some(Severity::Critical);
        let labelled = labelled.min_by_key(|it| (it.0 == Status::Pending) != is_critical);
        let lines = self.values(Field::Why).chain(self.values(Field::Advice)).flat_map(str::lines);
        let mut notes = lines.filter_map(|line| FIX_NOTE.captures(line)?.iter().flatten().nth(1));
        let is_fixed = self.is_done(!is_critical)
            || notes.any(|it| Status::from_words(it.as_str()) == Some(Status::Fixed));
        let unlabelled = self.title.status.or(self.context.status);
        labelled.or(unlabelled.or(is_fixed.then_some(Status::Fixed)).map(|it| (it, String::new())))
    }

    /// Whether its advice is told as taken: "Fix applied: …", "Fix: ✅ Done", or "Fix: Added …".
    pub fn is_done(&self, by_tense: bool) -> bool {
        let opens = |text, meaning| words::terms(text).first().is_some_and(|it| it.is(meaning));
        self.fields.iter().any(|(field, text)| match field {
            Field::Applied => Status::from_words(text).is_none_or(|it| it == Status::Fixed),
            Field::Advice if text.starts_with(TICKS) && opens(text, Fixed) => true,
            Field::Advice => by_tense && opens(text, Done),
            _ => false,
        })
    }

    /// Whether its status says that it is fixed in other words than those that are written back.
    pub fn is_fixed_by_hand(&self) -> bool {
        let is_ours = |it: &str| it.to_lowercase().contains(&words::status_word(Status::Fixed, it));
        let mut others = self.values(Field::Status).filter(|it| !is_ours(it) && !it.contains('✅'));
        others.any(|it| Status::from_words(it) == Some(Status::Fixed))
    }

    /// Its title, or else its first sentence.
    pub fn text(&self) -> String {
        let own = self.title.text();
        let label = Label::of(&own).filter(|it| it.field == Field::Location);
        let is_place = label.is_some_and(|it| super::names_a_file(it.value));
        let is_worded = own.contains(char::is_alphabetic) && !places::is_alone(&own) && !is_place;
        let fields = [
            Field::Title,
            Field::Why,
            Field::Category,
            Field::Advice,
            Field::Lines,
            Field::Location,
        ];
        let lines = fields.into_iter().flat_map(|field| self.values(field)).flat_map(str::lines);
        match lines.flat_map(|line| line.split_inclusive(". ")).next() {
            _ if is_worded => own,
            sentence => sentence.unwrap_or(&self.title.rest).trim().into(),
        }
    }
}

/// The severity that a text opens with, perhaps after a place: "`a.py:3` — High — it leaks".
fn set_off(text: &str) -> Option<Severity> {
    let parts = text.split(['\n', '—', '–', '·', '|']).flat_map(|part| part.split(" - "));
    let mut parts = parts.flat_map(|it| it.split(": ")).flat_map(|it| it.split(". ")).take(8);
    let first =
        parts.find(|it| it.contains(char::is_alphabetic) && !places::is_alone(it.trim()))?;
    Rating::of(first).filter(|it| !it.is_vague).map(|it| it.severity)
}
