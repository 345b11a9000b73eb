//! Telling findings from the rest by the document's structure.

use super::blocks::{self, Block, ListItem, Words};
use super::entry::{Context, Entry, Mark};
use super::field::Field;
use super::lead::{self, is_none_item, opening, opens_finding, opens_sibling, says_none};
use super::part::Part;
use super::section::{Section, section};
use super::title::{Level, Title};
use super::{places, table};
use crate::finding::Status;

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
    /// Text outside any finding that points at a line.
    pub mentions: Vec<Entry>,
    /// Parts that announce findings, where none could be made out.
    pub unread: Vec<(usize, String)>,
}

pub fn read(source: &str, blocks: &[Block]) -> Found {
    Reader { source, ..Reader::default() }.read(blocks)
}

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    found: Found,
    /// The level and number of the last heading that was a finding.
    last_rank: Option<(usize, u32)>,
    /// Its level, whether it had a number or not.
    last_level: Option<usize>,
    is_in_fence: bool,
}

impl Reader<'_> {
    fn read(mut self, blocks: &[Block]) -> Found {
        self.section(&section(None, blocks, self.source.len()), Context::default(), Zone::Body, 0);
        self.found
    }

    /// Agents put a review, or each finding, in a fence. Nothing is written back into one.
    fn fenced(&mut self, text: &str, zone: Zone, at: usize) {
        let blocks = blocks::parse(text).filter(|_| !self.is_in_fence).unwrap_or_default();
        let found = Reader { source: text, is_in_fence: true, ..Reader::default() }.read(&blocks);
        for entry in found.entries.into_iter().filter(|entry| entry.level().is_some()) {
            if entry.is_placed() {
                self.keep(Entry { range: at..at, marks: Vec::new(), ..entry }, zone);
            }
        }
    }

    fn count(&self) -> usize {
        self.found.entries.len() + self.found.summed_up.len() + self.found.aside.len()
    }

    fn keep(&mut self, mut entry: Entry, zone: Zone) {
        if !entry.is_row {
            entry.find_marks(self.source);
        }
        self.kept(zone).push(entry);
    }

    fn kept(&mut self, zone: Zone) -> &mut Vec<Entry> {
        match zone {
            Zone::Body => &mut self.found.entries,
            Zone::Summary => &mut self.found.summed_up,
            Zone::Aside => &mut self.found.aside,
        }
    }

    fn is_title(&self, section: &Section<'_>, depth: usize) -> bool {
        let spans_all = depth == 1 && section.end == self.source.len() && self.count() == 0;
        spans_all
            && !section.rates_a_topic()
            && matches!(section.part(), Part::Other | Part::Summary | Part::Findings)
    }

    fn is_finding(&self, section: &Section<'_>, context: &Context, depth: usize) -> bool {
        let is_title = self.is_title(section, depth);
        let has_parts = is_title && section.children.iter().any(|child| !child.is_field());
        if has_parts || section.holds_findings() {
            return false;
        }
        let next_rank = self.last_rank.map(|(level, number)| (level, number.saturating_add(1)));
        // At the top, numbers count the chapters of the document as well.
        let is_next = (depth > 2 || context.expects_findings)
            && next_rank.is_some()
            && section.rank(self.source) == next_rank;
        let counts_on = || is_next && section.is_single() && !section.lists_places();
        section.is_marked()
            || match section.part() {
                _ if is_title => false,
                Part::Other => section.reads_as_finding(context) || counts_on(),
                Part::Level(_) | Part::File(_) => false,
                _ => context.expects_findings && (section.labels_one_place() || counts_on()),
            }
    }

    fn section(
        &mut self,
        section: &Section<'_>,
        mut context: Context,
        mut zone: Zone,
        depth: usize,
    ) {
        let part = section.part();
        let is_title = self.is_title(section, depth);
        if self.is_finding(section, &context, depth)
            && let Some(entry) = section.entry(section.all, &context)
        {
            let zone = if zone == Zone::Summary && section.is_marked() { Zone::Body } else { zone };
            self.last_rank = section.rank(self.source);
            self.last_level = Some(section.level(self.source));
            return self.keep(entry, zone);
        }
        let announces = !matches!(part, Part::Other | Part::Aside | Part::Summary);
        context.expects_findings |= (announces && !is_title) || section.rates_a_topic();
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
        match (part, section.heading) {
            (Part::Level(level), _) => context.level = Some(level),
            (Part::Findings, Some(heading)) if !is_title => {
                context.level = context.level.or_else(|| Level::of_group(&heading.text))
            }
            (Part::Status(status), _) => context.status = Some(status),
            (Part::File(path), _) => (context.file, context.lines) = (Some(path), Vec::new()),
            (Part::Other, Some(heading)) if !is_title => {
                context.level = Title::parse(&heading.text)
                    .level
                    .or(context.level)
                    .or_else(|| Level::of_group(&heading.text));
                if let [place] = &places::find(&heading.text, false)[..]
                    && !place.lines.is_empty()
                {
                    (context.file, context.lines) = (Some(place.path.clone()), place.lines.clone());
                }
            }
            _ => {}
        }
        let before = self.count();
        let is_like_a_finding =
            self.last_level.is_some_and(|level| level > 2 && level == section.level(self.source))
                && section.describes_a_file();
        let first_child = section.children.first().and_then(|child| child.heading);
        let own_end = first_child.map_or(section.end, |next| next.range.start);
        self.blocks(section.own, &context, zone, own_end);
        self.children(section, &context, zone, depth + 1);
        let has_content = |block: &Block| match block {
            Block::Text(words) => !says_none(&words.text),
            Block::List(items) => !items.iter().all(is_none_item),
            _ => true,
        };
        let gave_nothing =
            (announces || is_like_a_finding) && zone == Zone::Body && self.count() == before;
        if let Some(heading) = section.heading
            && gave_nothing
            && section.own.iter().any(has_content)
        {
            self.found.unread.push((heading.range.start, heading.text.clone()));
        }
    }

    /// A severity with nothing under it holds for the findings that follow at its own level.
    fn children(&mut self, section: &Section<'_>, context: &Context, zone: Zone, depth: usize) {
        let mut carried = None;
        for child in &section.children {
            carried = carried.filter(|_| self.is_finding(child, context, depth));
            let level = carried.clone().or_else(|| context.level.clone());
            self.section(child, Context { level, ..context.clone() }, zone, depth);
            if let (Part::Level(level), []) = (child.part(), child.all) {
                carried = Some(level);
            }
        }
    }

    fn blocks(&mut self, blocks: &[Block], context: &Context, zone: Zone, end: usize) {
        let (mut rest, before) = (blocks, self.kept(zone).len());
        let start_of = |rest: &[Block]| match rest.first() {
            Some(Block::Text(next)) => next.range.start,
            Some(Block::List(items)) => items.first().map_or(end, |item| item.range.start),
            Some(Block::Table(table)) => table.range.start,
            _ => end,
        };
        while let Some((block, after)) = rest.split_first() {
            rest = after;
            match block {
                Block::List(items) => self.list(items, context, zone),
                Block::Table(table) if table::holds_findings(table) => {
                    for entry in table::findings(self.source, table, context) {
                        self.keep(entry, zone);
                    }
                }
                Block::Table(table) if !table::is_log(table) => {
                    table.rows.iter().flatten().for_each(|cell| self.mention(cell))
                }
                Block::Text(words)
                    if let [Block::List(items), later @ ..] = after
                        && let Part::File(path) = Part::of(&words.text) =>
                {
                    let file = Context { file: Some(path), lines: Vec::new(), ..context.clone() };
                    self.list(items, &file, zone);
                    rest = later;
                }
                Block::Text(words)
                    if lead::is_only_a_place(words)
                        && let Some(last) = self.kept(zone)[before..].last_mut()
                        && !last.is_placed() =>
                {
                    last.fields.push((Field::Location, words.text.clone()))
                }
                Block::Text(words)
                    if let Some(lines) = lead::one_a_line(self.source, words, context) =>
                {
                    lines.iter().for_each(|line| self.keep(opening(line, context), zone))
                }
                Block::Text(words) if opens_finding(words, context, after) => {
                    let is_next = |at: &usize| match &after[*at] {
                        Block::Text(next) => {
                            opens_sibling(words, next, context, &after[at + 1..], *at == 0)
                        }
                        _ => false,
                    };
                    let length = (0..after.len()).find(is_next).unwrap_or(after.len());
                    let mut entry = opening(words, context);
                    entry.add_blocks(&after[..length]);
                    rest = &after[length..];
                    entry.range.end = start_of(rest);
                    self.keep(entry, zone);
                }
                Block::Text(words)
                    if let Some((mut entry, length)) =
                        lead::labelled_run(words, context, after) =>
                {
                    rest = &after[length..];
                    entry.range.end = start_of(rest);
                    self.keep(entry, zone);
                }
                Block::Text(words) if zone != Zone::Aside || self.count() > 0 => {
                    self.mention(words)
                }
                Block::Code { language, text }
                    if ["", "text", "markdown", "md"].contains(&&**language) =>
                {
                    self.fenced(text, zone, end)
                }
                _ => {}
            }
        }
    }

    fn mention(&mut self, words: &Words) {
        let entry = Entry::new(&words.text, &Context::default(), words.range.clone());
        self.found.mentions.extend(Some(entry).filter(Entry::is_placed));
    }

    /// Reads a bullet that stands for a heading, with the findings in a list under it.
    fn group(&mut self, words: &Words, body: &[Block], context: &Context, mut zone: Zone) -> bool {
        let [Block::List(inner)] = body else { return false };
        let leads = || inner.iter().filter_map(ListItem::words);
        if leads().any(|words| Field::opening(&words.text).is_some()) {
            return false;
        }
        let mut context = Context { expects_findings: true, ..context.clone() };
        match Part::of(&words.text) {
            Part::Level(level) => context.level = Some(level),
            Part::File(path) => (context.file, context.lines) = (Some(path), Vec::new()),
            Part::Aside => zone = Zone::Aside,
            _ if lead::is_topic(words, &leads().collect::<Vec<_>>()) => {}
            _ => return false,
        }
        self.list(inner, &context, zone);
        true
    }

    fn list(&mut self, items: &[ListItem], context: &Context, zone: Zone) {
        let mut items = items.iter().filter(|item| !is_none_item(item)).peekable();
        while let Some(item) = items.next() {
            let Some((Block::Text(words), body)) = item.blocks.split_first() else { continue };
            if self.group(words, body, context, zone) {
                continue;
            }
            let label = words.text.split_once(':').map_or("", |(label, _)| label);
            let is_severity =
                Level::of(label).is_some() && Field::level_beside(&words.text).is_none();
            let is_field = Field::opening(&words.text).is_some() && !is_severity;
            let mut entry =
                if is_field { lead::labelled(words, context) } else { opening(words, context) };
            entry.add_blocks(body);
            entry.range = item.range.clone();
            while let Some(next) = items.next_if(|next| {
                is_field && next.words().is_some_and(|next| lead::goes_on(&entry, words, next))
            }) {
                entry.add_blocks(&next.blocks);
                entry.range.end = next.range.end;
            }
            if let Some((ticked, at)) = &item.tick {
                entry.title.status = entry.title.status.or(ticked.then_some(Status::Fixed));
                entry.marks.push(Mark::Tick(at.clone()));
            }
            let has_evidence = entry.is_placed() || entry.is_labelled();
            let is_finding = if is_field {
                let has_text =
                    entry.fields.iter().filter(|(_, value)| !value.is_empty()).count() > 1;
                (has_text && has_evidence) || (entry.is_placed() && !entry.has(Field::Location))
            } else {
                (has_evidence || entry.is_marked() || context.expects_findings)
                    && !lead::is_count(&entry)
            };
            let is_approval = words.text.starts_with(['✅', '✔', '👍'])
                && !entry.is_marked()
                && !context.expects_findings;
            let is_praise = is_approval
                || matches!(label.to_lowercase().as_str(), "praise" | "good" | "positive");
            if is_finding {
                self.keep(entry, if is_praise { Zone::Aside } else { zone });
            }
        }
    }
}
