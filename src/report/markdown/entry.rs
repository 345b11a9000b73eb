//! One finding as it is written: its title, its labelled fields and its fences.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::blocks::Block;
use super::field::Field;
use super::places::{self, Lines, Place};
use super::title::{Level, Title};
use crate::finding::Status;
use crate::text::pattern;

static STATUS_WORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?im)(?:^[\s>*+|-]*|[|·] *|\*\*)\**(?:current |fix )?status\**\s*[:|]\**[ \t*`_\[]*(?:~~[^~\n]*~~[ *]*)?",
        r"((?:[✅⬜❌⏳🔴🟠🟡🟢🔵🚧⚠]\x{fe0f}? ?)?(?:won'?t fix|not fixed|needs fix|in[ -]progress|false positive|accepted risk|\p{L}+)|[✅⬜❌⏳])([^|·*`\r\n]*)"
    ))
});

/// Under a file's name, a remark may open with its lines alone, and a bot's label for its kind.
static BARE_LINES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^`([0-9]+(?:-[0-9]+)?)`:\s*(?:[^A-Za-z]*(?:Potential issue|Refactor suggestion)[ |]*)?",
    )
});
static SCORE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9]{1,2}\.[0-9]\b"));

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
    pub level: Option<Level>,
    pub status: Option<Status>,
    pub file: Option<String>,
    pub lines: Vec<Lines>,
    /// Under a heading that announces findings.
    pub expects_findings: bool,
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
    pub fn new(title: &str, context: &Context, range: Range<usize>) -> Self {
        let lines = BARE_LINES.captures(title).filter(|_| context.file.is_some());
        let title = lines.as_ref().map_or(title, |found| &title[found.get_match().end()..]);
        let (mut title, mut fields) = (Title::parse(title), vec![(Field::Why, String::new())]);
        if let Some(lines) = lines {
            fields.insert(0, (Field::Lines, lines[1].into()));
            if let Some(level) = Level::of(&title.rest) {
                title = Title { level: Some(level), ..Title::default() };
            }
        }
        // Under a file's name, `L25` is a line.
        let is_line = |id: &mut String| {
            context.file.is_some()
                && id
                    .strip_prefix('L')
                    .is_some_and(|line| line.starts_with(|c: char| c.is_ascii_digit()))
        };
        if let Some(line) = title.id.take_if(is_line) {
            fields.insert(0, (Field::Lines, line));
        }
        Self { title, fields, context: context.clone(), range, ..Self::default() }
    }

    pub fn add_text(&mut self, text: &str) {
        let is_labelled =
            |part: &&str| Field::opening(part).is_some_and(|(_, rest)| !rest.is_empty());
        for line in text.lines() {
            // "Severity: High | File: x" is two fields.
            let parts: Vec<_> = line.split(['|', '·', '•']).map(str::trim).collect();
            for part in
                if parts.iter().skip(1).any(is_labelled) { parts } else { vec![line.trim()] }
            {
                let takes_one_line = |(field, value): &(Field, String)| {
                    !matches!(field, Field::Why | Field::Advice | Field::Other) && !value.is_empty()
                };
                let is_place = |(field, _): &(Field, String)| {
                    *field == Field::Location
                        && places::find(part, true).first().is_some_and(|place| place.at.start == 0)
                };
                match (Field::opening(part), self.fields.last_mut()) {
                    (Some((field, value)), _) => {
                        self.fields.extend(
                            Field::level_beside(part).map(|level| (Field::Severity, level.into())),
                        );
                        self.fields.push((field, value.trim_end_matches(['|', '·', ' ']).into()))
                    }
                    (None, Some(last)) if !takes_one_line(last) || is_place(last) => {
                        last.1 = format!("{}\n{part}", last.1).trim().into()
                    }
                    (None, _) => self.fields.push((Field::Why, part.into())),
                }
            }
        }
    }

    pub fn add_blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            match block {
                Block::Text(words) | Block::Heading(_, words) => self.add_text(&words.text),
                Block::Code { language, text } => {
                    self.fences.push((language.clone(), text.clone()))
                }
                Block::List(items) => items.iter().for_each(|item| self.add_blocks(&item.blocks)),
                Block::Table(table)
                    if table.header.len() == 2
                        && table.rows.iter().any(|row| Field::named(&row[0].text).is_some()) =>
                {
                    // The first pair may stand where the header would.
                    if let Some(field @ (Field::Severity | Field::Status)) =
                        Field::named(&table.header[0])
                    {
                        self.fields.push((field, table.header[1].clone()));
                    }
                    table.rows.iter().for_each(|row| {
                        self.add_text(&format!(
                            "{}: {}",
                            row[0].text.trim_end_matches(':'),
                            row[1].text
                        ))
                    });
                }
                Block::Table(table) => {
                    for (header, cell) in
                        table.rows.iter().flat_map(|row| table.header.iter().zip(row))
                    {
                        self.add_text(&format!("{header}: {}", cell.text));
                    }
                }
            }
        }
    }

    /// Finds the status words that can be written over. Quoted code is not searched.
    pub fn find_marks(&mut self, source: &str) {
        let own = source.get(self.range.clone()).unwrap_or_default();
        for found in STATUS_WORD.captures_iter(own) {
            let Some((word, rest)) = found.get(1).zip(found.get(2)) else { continue };
            let status = Status::from_words(word.as_str());
            if status.is_some() && own[..word.start()].matches("```").count().is_multiple_of(2) {
                // "Fixed in part" has to go as a whole.
                let is_qualified = Status::from_words(&own[word.start()..rest.end()]) != status;
                let end = if is_qualified && status == Some(Status::Fixed) {
                    rest.end()
                } else {
                    word.end()
                };
                self.marks
                    .push(Mark::Label(self.range.start + word.start()..self.range.start + end));
            }
        }
    }

    pub fn values(&self, wanted: Field) -> impl Iterator<Item = &str> {
        self.fields
            .iter()
            .filter(move |(field, value)| *field == wanted && !value.is_empty())
            .map(|(_, value)| value.as_str())
    }

    pub fn has(&self, field: Field) -> bool {
        self.values(field).next().is_some()
    }

    pub fn is_marked(&self) -> bool {
        self.title.id.is_some() || self.title.level.is_some()
    }

    pub fn is_placed(&self) -> bool {
        self.places().iter().any(|place| !place.lines.is_empty())
    }

    /// Its own, its section's, or else what its prose or a coloured dot hints at.
    pub fn level(&self) -> Option<Level> {
        let by_colour = || self.values(Field::Severity).find_map(Level::of_colour);
        self.own_level()
            .or_else(by_colour)
            .or_else(|| self.context.level.clone())
            .or_else(|| self.values(Field::Why).find_map(Level::set_off))
            .or_else(|| self.title.colour.clone())
            .or_else(|| {
                self.values(Field::Other)
                    .filter(|value| SCORE.is_match(value))
                    .find_map(Level::stated)
            })
    }

    pub fn id(&self) -> Option<String> {
        let labelled = self
            .values(Field::Id)
            .map(|id| id.trim_matches(['`', '[', ']', '#', '.', ' ']))
            .find(|id| id.contains(char::is_alphabetic) && id.len() < 40);
        self.title.id.clone().or(labelled.map(str::to_owned))
    }

    /// What the finding itself says, before its section.
    pub fn own_level(&self) -> Option<Level> {
        let by_risk =
            || self.values(Field::Why).filter(|value| value.len() < 16).find_map(Level::of);
        self.values(Field::Severity)
            .find_map(Level::stated)
            .or_else(|| self.title.level.clone())
            .or_else(by_risk)
    }

    /// With the words that follow it, which may be a reason.
    pub fn status(&self) -> Option<(Status, String)> {
        let labelled = self.values(Field::Status).filter_map(|value| {
            let reason =
                value.split_once(['—', '–', ':', '(', ',']).or_else(|| value.split_once(" - "));
            Some((
                Status::from_words(value)?,
                reason.map_or("", |(_, reason)| reason.trim_matches([' ', ')'])).to_owned(),
            ))
        });
        // Where a finding is written twice, the copy that someone changed counts.
        let labelled = labelled.min_by_key(|(status, _)| *status == Status::Pending);
        labelled.or_else(|| Some((self.title.status.or(self.context.status)?, String::new())))
    }

    /// Whether its status says that it is fixed in other words than those that are written back.
    pub fn is_fixed_by_hand(&self) -> bool {
        self.values(Field::Status).any(|value| {
            Status::from_words(value) == Some(Status::Fixed)
                && !(value.to_lowercase().contains("fixed") || value.contains('✅'))
        })
    }

    /// Whether its labels alone show that it is a finding.
    pub fn is_labelled(&self) -> bool {
        self.values(Field::Severity).any(|value| Level::stated(value).is_some())
            || self.values(Field::Location).any(|value| !places::find(value, true).is_empty())
            || (self.has(Field::Advice)
                && self.fields.iter().skip(1).any(|(field, _)| *field == Field::Why))
    }

    /// The main one first.
    pub fn places(&self) -> Vec<Place> {
        let mut places: Vec<_> =
            self.values(Field::Location).flat_map(|value| places::find(value, true)).collect();
        let (named, mentioned): (Vec<_>, Vec<_>) = places::find(&self.title.rest, false)
            .into_iter()
            .partition(|place| !place.lines.is_empty());
        places.extend(named);
        let prose = || {
            self.fields
                .iter()
                .filter(|(field, _)| {
                    matches!(field, Field::Why | Field::Title | Field::Advice | Field::Severity)
                })
                .map(|(_, value)| value.as_str())
        };
        let (exact, vague): (Vec<_>, Vec<_>) = prose()
            .flat_map(|text| places::find(text, false))
            .partition(|place| !place.lines.is_empty());
        let said = self.lines_said();
        if places.is_empty() {
            let above = self.context.file.clone().map(|path| Place {
                path,
                lines: self.lines_said().unwrap_or_else(|| self.context.lines.clone()),
                at: 0..0,
            });
            let fallback = above
                .into_iter()
                .chain(mentioned)
                .next()
                .or_else(|| exact.first().cloned())
                .or_else(|| self.place_in_passing())
                .or_else(|| vague.first().cloned());
            places.extend(fallback);
        }
        if let Some(main) = places.first_mut().filter(|main| main.lines.is_empty()) {
            let same_file = exact
                .iter()
                .find(|place| place.file_name() == main.file_name())
                .map(|place| place.lines.clone());
            let in_prose = || {
                prose()
                    .find_map(places::lines_said)
                    .map(|(lines, _)| lines)
                    .filter(|_| exact.is_empty())
            };
            main.lines = said.or(same_file).or_else(in_prose).unwrap_or_default();
        }
        places.extend(exact);
        places
    }

    /// A line that is named under some other label, or at the top of quoted code.
    fn place_in_passing(&self) -> Option<Place> {
        let captions = self.fences.iter().filter_map(|(language, code)| {
            if let [first, last, path] = language.splitn(3, ':').collect::<Vec<_>>()[..] {
                return Some(format!("`{path}:{first}-{last}`"));
            }
            let line = code.lines().next()?.trim_start();
            ["#", "//", "-- "].iter().any(|mark| line.starts_with(mark)).then(|| line.to_owned())
        });
        let texts = self.values(Field::Other).map(str::to_owned).chain(captions);
        texts.flat_map(|text| places::find(&text, false)).find(|place| !place.lines.is_empty())
    }

    fn lines_said(&self) -> Option<Vec<Lines>> {
        let labelled =
            self.values(Field::Lines).map(places::line_ranges).find(|lines| !lines.is_empty());
        let opening = |text: &str| {
            text.lines().find_map(|line| places::lines_said(line).filter(|(_, at)| at.start <= 1))
        };
        let elsewhere = || {
            let beside = [self.title.rest.as_str()]
                .into_iter()
                .chain(self.values(Field::Location))
                .chain(self.values(Field::Lines))
                .find_map(places::lines_said);
            beside.or_else(|| self.values(Field::Why).find_map(opening)).map(|(lines, _)| lines)
        };
        labelled.or_else(elsewhere)
    }

    pub fn text(&self) -> String {
        let first_sentence = |text: &str| {
            text.lines()
                .next()
                .unwrap_or_default()
                .split_inclusive(". ")
                .next()
                .unwrap_or_default()
                .trim()
                .to_owned()
        };
        let own = Some(self.title.text()).filter(|text| {
            let places = places::find(text, false);
            let is_only_a_place =
                places.first().is_some_and(|place| place.at.len() + 4 >= text.len())
                    || places::lines_said(text).is_some_and(|(_, at)| at.len() + 2 >= text.len());
            text.contains(char::is_alphabetic) && !is_only_a_place
        });
        own.or_else(|| {
            self.values(Field::Title)
                .chain(self.values(Field::Why))
                .chain(self.values(Field::Category))
                .next()
                .map(first_sentence)
        })
        .unwrap_or_else(|| self.title.rest.clone())
    }
}
