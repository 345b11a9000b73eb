//! Telling findings from the rest by the document's structure.

use std::ops::Range;

use super::blocks::{Block, ListItem, Table, Words};
use super::entry::{Context, Entry, Field, Mark};
use super::places;
use super::title::{Level, Part, Title, id_of};
use crate::finding::Status;

struct Section<'a> {
    heading: Option<&'a Words>,
    /// Up to the first heading inside it.
    own: &'a [Block],
    all: &'a [Block],
    children: Vec<Section<'a>>,
    end: usize,
}

/// A line of bold text serves as a heading too, if it says what follows.
fn heading(block: &Block) -> Option<(usize, &Words)> {
    match block {
        Block::Heading(level, words) => Some((*level, words)),
        Block::Text(words)
            if !words.text.contains('\n') && Field::opening(&words.text).is_none() =>
        {
            let is_bold =
                words.lead.as_ref().is_some_and(|lead| lead.trim().len() + 1 >= words.text.len());
            let is_caption = is_bold || (words.text.ends_with(':') && words.text.len() < 40);
            (is_caption
                && !matches!(Part::of(&words.text), Part::Other | Part::File(_) | Part::Status(_)))
            .then_some((7, words))
        }
        _ => None,
    }
}

fn section<'a>(title: Option<&'a Words>, all: &'a [Block], end: usize) -> Section<'a> {
    let own = all.iter().position(|block| heading(block).is_some()).unwrap_or(all.len());
    let (mut rest, mut children) = (&all[own..], Vec::new());
    while let Some((level, words)) = rest.first().and_then(heading) {
        let length = rest[1..]
            .iter()
            .position(|block| heading(block).is_some_and(|(next, _)| next <= level))
            .unwrap_or(rest.len() - 1);
        let next = rest.get(length + 1).and_then(heading).map_or(end, |(_, next)| next.range.start);
        children.push(section(Some(words), &rest[1..=length], next));
        rest = &rest[length + 1..];
    }
    Section { heading: title, own: &all[..own], all, children, end }
}

/// How much it takes for something to count as a finding where it stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Zone {
    Body,
    Summary,
    Aside,
}

#[derive(Default)]
pub struct Found {
    pub entries: Vec<Entry>,
    /// They look like findings but stand in a summary, and count only if nothing else does.
    pub summed_up: Vec<Entry>,
    /// They look like findings but stand among priorities, praise or the like.
    pub aside: Vec<Entry>,
    /// Parts that announce findings, where none could be made out.
    pub unread: Vec<(usize, String)>,
}

pub fn read(source: &str, blocks: &[Block]) -> Found {
    let mut reader = Reader { source, found: Found::default() };
    reader.section(&section(None, blocks, source.len()), Context::default(), Zone::Body, 0);
    reader.found
}

struct Reader<'a> {
    source: &'a str,
    found: Found,
}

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
        "warning",
        "error",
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
    let is_clean = ["none", "n/a", "nothing", "lgtm", "all checks passed"].iter().any(|word| {
        text == *word
            || text.starts_with(&format!("{word} found"))
            || text.starts_with(&format!("{word} to "))
            || text.starts_with(&format!("{word}."))
    });
    is_clean
        || text.starts_with("none identified")
        || (is_negative
            && names_findings
            && !text.contains(" handling")
            && places::find(&text, false).iter().all(|place| place.lines.is_empty()))
}

impl Section<'_> {
    fn entry(&self, blocks: &[Block], context: &Context) -> Option<Entry> {
        let heading = self.heading?;
        let mut entry = Entry::new(&heading.text, context, heading.range.start..self.end);
        entry.title.status = entry.title.status.or(heading.opens_struck.then_some(Status::Fixed));
        entry.add_blocks(blocks);
        Some(entry)
    }

    fn is_field(&self) -> bool {
        self.heading.is_some_and(|heading| Field::opening(&heading.text).is_some())
    }

    fn part(&self) -> Part {
        self.heading.map_or(Part::Other, |heading| Part::of(&heading.text))
    }

    /// Whether the heading or its own labels mark it as one finding.
    fn is_marked(&self) -> bool {
        let Some(entry) = self.entry(self.own, &Context::default()).filter(|_| !self.is_field())
        else {
            return false;
        };
        let is_once = |field| entry.values(field).count() <= 1;
        let by_labels = entry.is_labelled()
            && is_once(Field::Severity)
            && is_once(Field::Advice)
            && !self.lists_findings();
        let by_subheadings = self.children.iter().filter(|child| child.is_field()).count() >= 2;
        match self.part() {
            Part::Other => {
                entry.title.id.is_some()
                    || (entry.title.level.is_some() && !self.lists_findings())
                    || by_labels
                    || by_subheadings
            }
            // Any words may be a finding's title, if it has all the labels.
            _ => {
                by_labels
                    && entry.own_level().is_some()
                    && self.children.is_empty()
                    && entry.values(Field::Location).count() == 1
                    && entry.values(Field::Severity).count() == 1
            }
        }
    }

    fn holds_marked(&self) -> bool {
        self.children.iter().any(|child| child.is_marked() || child.holds_marked())
    }

    /// Whether its own bullets or paragraphs each carry an id or a severity.
    fn lists_findings(&self) -> bool {
        let is_marked = |words: &Words| {
            Field::opening(&words.text).is_none() && opening(words, &Context::default()).is_marked()
        };
        self.own.iter().any(|block| match block {
            Block::List(items) => items.iter().any(
                |item| matches!(item.blocks.first(), Some(Block::Text(words)) if is_marked(words)),
            ),
            Block::Text(words) => words.lead.is_some() && is_marked(words),
            Block::Table(table) => {
                is_findings_table(table) && table.rows.len() > 1 && table.header.len() > 2
            }
            _ => false,
        })
    }

    /// An unmarked heading is a finding if prose follows it, and a category if a list does.
    fn reads_as_finding(&self, context: &Context) -> bool {
        let Some(entry) = self.entry(self.all, &Context::default()) else { return false };
        let is_leaf = self.children.iter().all(Section::is_field);
        let first_prose = self
            .own
            .iter()
            .find_map(|block| if let Block::Text(words) = block { Some(words) } else { None });
        let opens_with_prose =
            matches!(self.own.first(), Some(Block::Text(_) | Block::Code { .. }));
        let has_list = self.own.iter().any(|block| matches!(block, Block::List(_)));
        let names_a_place = |text: &str| {
            places::find(text, false)
                .iter()
                .any(|place| !place.lines.is_empty() || context.expects_findings)
        };
        let is_placed = names_a_place(&entry.title.rest)
            || (opens_with_prose && first_prose.is_some_and(|words| names_a_place(&words.text)));
        let is_described =
            opens_with_prose && first_prose.is_none_or(|words| !says_none(&words.text));
        let bullets_are_placed = has_list && !is_placed && entry.places().len() > 1;
        is_leaf
            && !self.lists_findings()
            && !bullets_are_placed
            && (is_placed
                || (context.expects_findings
                    && (is_described && (!has_list || context.level.is_some())
                        || entry.title.number.is_some() && !self.own.is_empty())))
    }
}

impl Entry {
    fn is_marked(&self) -> bool {
        self.title.id.is_some() || self.title.level.is_some()
    }
}

/// The entry that a bullet or a paragraph opens.
fn opening(words: &Words, context: &Context) -> Entry {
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
    entry.title.level = entry.title.level.or(tags.level).or_else(|| Level::of(after));
    entry.title.status =
        entry.title.status.or(tags.status).or(words.opens_struck.then_some(Status::Fixed));
    entry.add_text(&format!("{}\n{rest}", after.trim_start_matches([' ', ':', '—', '–', '-'])));
    entry
}

fn is_findings_table(table: &Table) -> bool {
    let has = |wanted: &[Field]| {
        table
            .header
            .iter()
            .any(|header| Field::named(header).is_some_and(|field| wanted.contains(&field)))
    };
    // A dashboard has the same headers over nothing but numbers.
    let has_words = |row: &Vec<Words>| {
        row.iter()
            .filter(|cell| {
                cell.text.contains(char::is_alphabetic) && Level::of(&cell.text).is_none()
            })
            .count()
            >= 1
    };
    let is_legend = table.header.len() == 2
        && has(&[Field::Severity])
        && !has(&[Field::Title])
        && table.column(&["issue", "problem"]).is_none();
    let is_counted = table.column(&["count", "total", "issues", "findings"]).is_some();
    let is_described = has(&[Field::Title, Field::Why])
        || (has(&[Field::Severity]) && has(&[Field::Location, Field::Id]));
    let is_pairs = table.header.len() == 2
        && table.rows.iter().any(|row| Field::named(&row[0].text).is_some());
    is_described
        && table.rows.iter().any(has_words)
        && !is_legend
        && !is_counted
        && !is_pairs
        && table.column(&["result"]).is_none()
}

impl Reader<'_> {
    fn count(&self) -> usize {
        self.found.entries.len() + self.found.summed_up.len() + self.found.aside.len()
    }

    fn keep(&mut self, mut entry: Entry, zone: Zone) {
        if !entry.is_row {
            entry.find_marks(self.source);
        }
        match zone {
            Zone::Body => &mut self.found.entries,
            Zone::Summary => &mut self.found.summed_up,
            Zone::Aside => &mut self.found.aside,
        }
        .push(entry);
    }

    fn section(
        &mut self,
        section: &Section<'_>,
        mut context: Context,
        mut zone: Zone,
        depth: usize,
    ) {
        let part = section.part();
        let is_title = depth == 1
            && section.end == self.source.len()
            && self.count() == 0
            && matches!(part, Part::Other | Part::Summary | Part::Findings);
        let is_finding = !section.holds_marked()
            && (section.is_marked()
                || (part == Part::Other && !is_title && section.reads_as_finding(&context)));
        let is_finding =
            is_finding && !(is_title && section.children.iter().any(|child| !child.is_field()));
        if let Some(entry) = section.entry(section.all, &context).filter(|_| is_finding) {
            let zone = if zone == Zone::Summary && section.is_marked() { Zone::Body } else { zone };
            return self.keep(entry, zone);
        }
        let announces = !matches!(part, Part::Other | Part::Aside | Part::Summary);
        context.expects_findings |= announces && !is_title;
        let is_pseudo = section
            .heading
            .is_some_and(|heading| !self.source[heading.range.clone()].starts_with('#'));
        match part {
            _ if is_title => {}
            Part::Aside => zone = Zone::Aside,
            Part::Summary if zone == Zone::Body => {
                (zone, context.expects_findings) = (Zone::Summary, false)
            }
            _ if zone == Zone::Summary && announces && (!is_pseudo || depth <= 1) => {
                zone = Zone::Body
            }
            _ => {}
        }
        match part {
            Part::Level(level) => context.level = Some(level),
            Part::Status(status) => context.status = Some(status),
            Part::File(path) => context.file = Some(path),
            Part::Other if !is_title => {
                context.level = section
                    .heading
                    .and_then(|heading| Title::parse(&heading.text).level)
                    .or(context.level)
            }
            _ => {}
        }
        let before = self.count();
        self.blocks(
            section.own,
            &context,
            zone,
            section
                .children
                .first()
                .and_then(|child| child.heading)
                .map_or(section.end, |next| next.range.start),
        );
        section
            .children
            .iter()
            .for_each(|child| self.section(child, context.clone(), zone, depth + 1));
        let has_content = |block: &Block| {
            !matches!(block, Block::Text(words) if says_none(&words.text))
                && !matches!(block, Block::List(items) if items.iter().all(is_none_item))
        };
        if let Some(heading) = section.heading.filter(|_| {
            announces
                && zone == Zone::Body
                && self.count() == before
                && section.own.iter().any(has_content)
        }) {
            self.found.unread.push((heading.range.start, heading.text.clone()));
        }
    }

    fn blocks(&mut self, blocks: &[Block], context: &Context, zone: Zone, end: usize) {
        let mut rest = blocks;
        while let Some((block, after)) = rest.split_first() {
            rest = after;
            match block {
                Block::List(items) => self.list(items, context, zone),
                Block::Table(table) if is_findings_table(table) => self.table(table, context, zone),
                Block::Text(words) if opens_finding(words, context, after) => {
                    let is_next = |(at, block): (usize, &Block)| matches!(block, Block::Text(next) if opens_sibling(words, next, context, &after[at + 1..]));
                    let length = after.iter().enumerate().position(is_next).unwrap_or(after.len());
                    let mut entry = opening(words, context);
                    entry.add_blocks(&after[..length]);
                    rest = &after[length..];
                    entry.range.end = if let Some(Block::Text(next)) = rest.first() {
                        next.range.start
                    } else {
                        end
                    };
                    self.keep(entry, zone);
                }
                _ => {}
            }
        }
    }

    fn list(&mut self, items: &[ListItem], context: &Context, zone: Zone) {
        for item in items.iter().filter(|item| !is_none_item(item)) {
            let Some((Block::Text(words), body)) = item.blocks.split_first() else { continue };
            // A bullet may stand for a heading, with the findings in a list under it.
            if let (Part::Level(_) | Part::File(_) | Part::Aside, [Block::List(inner)]) = (Part::of(&words.text), body)
                && inner.iter().all(|item| !matches!(item.blocks.first(), Some(Block::Text(words)) if Field::opening(&words.text).is_some()))
            {
                let (mut context, mut zone) = (Context { expects_findings: true, ..context.clone() }, zone);
                match Part::of(&words.text) {
                    Part::Level(level) => context.level = Some(level),
                    Part::File(path) => context.file = Some(path),
                    _ => zone = Zone::Aside,
                }
                self.list(inner, &context, zone);
                continue;
            }
            let is_field = Field::opening(&words.text).is_some();
            let mut entry =
                if is_field { Entry::new("", context, 0..0) } else { opening(words, context) };
            if is_field {
                entry.add_text(&words.text);
            }
            entry.add_blocks(body);
            entry.range = item.range.clone();
            if let Some((ticked, at)) = &item.tick {
                entry.title.status = entry.title.status.or(ticked.then_some(Status::Fixed));
                entry.marks.push(Mark::Tick(at.clone()));
            }
            let is_count = entry.text().chars().filter(char::is_ascii_alphabetic).count() < 9
                && entry.places().is_empty();
            let is_placed = entry.places().iter().any(|place| !place.lines.is_empty());
            let has_text = entry.fields.iter().filter(|(_, value)| !value.is_empty()).count() > 1;
            let is_finding = match is_field {
                true => {
                    has_text && (entry.is_labelled() || is_placed)
                        || (is_placed && entry.values(Field::Location).next().is_none())
                }
                false => {
                    (entry.is_marked()
                        || is_placed
                        || entry.is_labelled()
                        || context.expects_findings)
                        && !is_count
                }
            };
            if is_finding {
                self.keep(entry, zone);
            }
        }
    }

    fn table(&mut self, table: &Table, context: &Context, zone: Zone) {
        let title =
            table.header.iter().position(|header| Field::named(header) == Some(Field::Title));
        let title = title.or_else(|| {
            table.column(&[
                "issue",
                "problem",
                "description",
                "details",
                "comment",
                "observation",
                "concern",
                "message",
                "what",
            ])
        });
        for row in table
            .rows
            .iter()
            .filter(|row| row.iter().any(|cell| cell.text.contains(char::is_alphabetic)))
        {
            let range = row
                .first()
                .zip(row.last())
                .map_or(0..0, |(first, last)| first.range.start..last.range.end);
            let mut entry = title.map_or_else(
                || Entry::new("", context, 0..0),
                |title| opening(&row[title], context),
            );
            (entry.range, entry.is_row) = (range, true);
            for (index, (header, cell)) in
                table.header.iter().zip(row).enumerate().filter(|(index, _)| Some(*index) != title)
            {
                let is_id =
                    index == 0 && id_of(&cell.text).is_some_and(|(_, end)| end == cell.text.len());
                let field =
                    Field::named(header).or(is_id.then_some(Field::Id)).unwrap_or(Field::Why);
                if field == Field::Id && cell.text.parse::<u32>().is_ok() {
                    entry.title.number = Some(cell.text.clone());
                }
                if field == Field::Status
                    && (cell.text.is_empty() || Status::from_words(&cell.text).is_some())
                {
                    entry.marks.push(Mark::Cell(cell_word(self.source, &cell.range)));
                }
                entry.title.status =
                    entry.title.status.or(cell.opens_struck.then_some(Status::Fixed));
                entry.fields.push((field, cell.text.clone()));
            }
            let is_finding = entry.id().is_some()
                || entry.own_level().is_some()
                || context.expects_findings
                || entry.places().iter().any(|place| !place.lines.is_empty());
            if is_finding && !says_none(&entry.text()) {
                self.keep(entry, zone);
            }
        }
    }
}

fn cell_word(source: &str, cell: &Range<usize>) -> Range<usize> {
    let text = source.get(cell.clone()).unwrap_or_default();
    let word = text.trim_start_matches([' ', '*', '`']);
    let start = cell.start + text.len() - word.len();
    let word = word
        .split(['—', '(', ':', ','])
        .next()
        .unwrap_or_default()
        .trim_end_matches([' ', '*', '`']);
    start..start + word.len()
}

fn is_none_item(item: &ListItem) -> bool {
    matches!(&item.blocks[..], [Block::Text(words)] if says_none(&words.text))
}

fn opens_finding(words: &Words, context: &Context, after: &[Block]) -> bool {
    if says_none(&words.text) || Field::opening(&words.text).is_some() {
        return false;
    }
    let mut entry = opening(words, context);
    let is_placed = entry.places().iter().any(|place| !place.lines.is_empty());
    entry.add_blocks(after.get(..1).unwrap_or_default());
    let has_words = entry.text().chars().filter(char::is_ascii_alphabetic).count() >= 9;
    let is_bold_title = words.lead.as_ref().is_some_and(|lead| {
        !lead.trim_end().ends_with(':')
            && !words.text[lead.len().min(words.text.len())..].starts_with(':')
    });
    let introduces = words.text.ends_with(':') && matches!(after.first(), Some(Block::List(_)));
    has_words
        && (entry.is_marked()
            && (is_placed || is_bold_title || entry.is_labelled() || context.expects_findings)
            || (is_bold_title
                && (is_placed
                    || entry.is_labelled()
                    || entry.title.number.is_some() && context.expects_findings))
            || (is_placed && context.expects_findings && !introduces))
}

/// After a marked opening, only another of its kind starts the next finding.
fn opens_sibling(first: &Words, next: &Words, context: &Context, after: &[Block]) -> bool {
    let is_set_off = |words: &Words| words.lead.is_some() || opening(words, context).is_marked();
    opens_finding(next, context, after) && (is_set_off(next) || !is_set_off(first))
}
