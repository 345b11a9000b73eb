//! The tree of headings, and which of them stand over one finding.

use super::blocks::{Block, ListItem, Words};
use super::entry::{Context, Entry};
use super::field::Field;
use super::lead::{opening, says_none};
use super::part::{Part, is_topic};
use super::title::{Level, Title};
use super::{places, table};
use crate::finding::Status;

pub struct Section<'a> {
    pub heading: Option<&'a Words>,
    /// Up to the first heading inside it.
    pub own: &'a [Block],
    pub all: &'a [Block],
    pub children: Vec<Section<'a>>,
    pub end: usize,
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

pub fn section<'a>(title: Option<&'a Words>, all: &'a [Block], end: usize) -> Section<'a> {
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

/// A lone "High Severity" between a title and its prose is a label, and heads nothing.
pub fn label_severities(blocks: &mut [Block]) {
    for at in 1..blocks.len() {
        if let [Block::Heading(2.., title), Block::Text(line), Block::Text(prose), ..] =
            &mut blocks[at - 1..]
            && prose.lead.is_none()
            && line.text.to_lowercase().ends_with(" severity")
            && Level::of(&line.text).is_some()
            && Part::of(&title.text) == Part::Other
        {
            (line.text, line.lead) = (format!("Severity: {}", line.text), None);
        }
    }
}

/// Whether it says that there are no findings. Under a topic's heading, that is true of the topic.
pub fn says_all_is_well(blocks: &[Block]) -> bool {
    fn says_so(block: &Block) -> bool {
        match block {
            Block::Text(words) | Block::Heading(_, words) => {
                words.text.split(['\n', '.']).any(says_none)
            }
            Block::List(items) => items.iter().flat_map(|item| &item.blocks).any(says_so),
            _ => false,
        }
    }
    let parts = blocks.chunk_by(|_, next| !matches!(next, Block::Heading(..)));
    let (topics, general): (Vec<_>, Vec<_>) = parts.partition(|part| {
        matches!(part, [Block::Heading(2.., heading), _, ..]
            if matches!(Part::of(&heading.text), Part::Other | Part::Level(_) | Part::File(_)))
    });
    let is_well = |part: &&[Block]| part.iter().any(says_so);
    let is_harmless = |part: &&[Block]| {
        is_well(part) || part[1..].iter().all(|block| {
            matches!(block, Block::Text(words) if places::find(&words.text, false).is_empty())
        })
    };
    general.iter().any(is_well) || (topics.iter().any(is_well) && topics.iter().all(is_harmless))
}

impl Section<'_> {
    pub fn entry(&self, blocks: &[Block], context: &Context) -> Option<Entry> {
        let heading = self.heading?;
        let mut entry = Entry::new(&heading.text, context, heading.range.start..self.end);
        entry.title.status = entry.title.status.or(heading.opens_struck.then_some(Status::Fixed));
        entry.add_blocks(blocks);
        Some(entry)
    }

    pub fn is_field(&self) -> bool {
        !self.names_a_bug()
            && self.heading.is_some_and(|heading| Field::opening(&heading.text).is_some())
    }

    fn names_a_bug(&self) -> bool {
        self.heading.is_some_and(|heading| heading.text.starts_with("Bug: "))
    }

    /// "Security (High)" over a list or more headings rates what they hold.
    pub fn rates_a_topic(&self) -> bool {
        let is_label = |words: &Words| Field::opening(&words.text).is_some();
        let holds_more = match self.own {
            [Block::List(items), ..] => !items.iter().filter_map(ListItem::words).any(is_label),
            own => own.is_empty() && !self.is_leaf(),
        };
        let title = self.heading.filter(|_| holds_more).map(|heading| Title::parse(&heading.text));
        title.is_some_and(|title| title.level.is_some() && is_topic(&title.rest))
    }

    /// Whether it is prose about a file, which may or may not be a finding.
    pub fn describes_a_file(&self) -> bool {
        matches!(self.all, [Block::Text(words), ..]
            if !says_none(&words.text) && !places::find(&words.text, false).is_empty())
    }

    pub fn part(&self) -> Part {
        self.heading.map_or(Part::Other, |heading| Part::of(&heading.text))
    }

    /// Whether the heading or its own labels mark it as one finding.
    pub fn is_marked(&self) -> bool {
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
                    || (entry.title.level.is_some()
                        && !self.lists_findings()
                        && !self.rates_a_topic())
                    || self.names_a_bug()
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

    /// Whether findings stand under it. Under an id, a heading needs more than prose labels for that.
    pub fn holds_findings(&self) -> bool {
        let own = |section: &Self| section.entry(section.own, &Context::default());
        let has_id = own(self).is_some_and(|entry| entry.title.id.is_some());
        let stands_alone = |child: &Self| {
            own(child).is_some_and(|entry| {
                entry.is_marked() || entry.has(Field::Severity) || entry.has(Field::Location)
            })
        };
        self.children.iter().any(|child| {
            (child.is_marked() && (!has_id || stands_alone(child))) || child.holds_marked()
        })
    }

    /// Whether several of its bullets name a file.
    pub fn lists_places(&self) -> bool {
        let items = self
            .own
            .iter()
            .flat_map(|block| if let Block::List(items) = block { &items[..] } else { &[] });
        let is_placed = |item: &&ListItem| {
            let mut entry = Entry::default();
            entry.add_blocks(&item.blocks);
            !entry.places().is_empty()
        };
        items.filter(is_placed).nth(1).is_some()
    }

    fn is_leaf(&self) -> bool {
        self.children.iter().all(Section::is_field)
    }

    /// The heading's level and its number, if it has a plain one.
    pub fn rank(&self, source: &str) -> Option<(usize, u32)> {
        let heading = self.heading?;
        Some((self.level(source), Title::parse(&heading.text).number?.parse().ok()?))
    }

    pub fn level(&self, source: &str) -> usize {
        let written = self.heading.map_or("", |heading| &source[heading.range.clone()]);
        written.bytes().take_while(|&byte| byte == b'#').count()
    }

    /// Whether it has content, and none of that is a finding in its own right.
    pub fn is_single(&self) -> bool {
        let is_none = matches!(self.own, [Block::Text(words)] if says_none(&words.text));
        self.is_leaf() && !self.all.is_empty() && !is_none && !self.lists_findings()
    }

    /// Whether it labels one place, as a finding does whatever its title sounds like.
    pub fn labels_one_place(&self) -> bool {
        let labels = |entry: Entry| {
            entry.values(Field::Location).count() == 1
                && entry.is_placed()
                && (entry.has(Field::Advice) || entry.title.number.is_some())
        };
        self.is_single() && self.entry(self.all, &Context::default()).is_some_and(labels)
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
                table::holds_findings(table) && table.rows.len() > 1 && table.header.len() > 2
            }
            _ => false,
        })
    }

    /// An unmarked heading is a finding if prose follows it, and a category if a list does.
    pub fn reads_as_finding(&self, context: &Context) -> bool {
        let Some(entry) = self.entry(self.all, &Context::default()) else { return false };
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
        let bullets_are_placed = !is_placed && self.lists_places();
        let is_told = is_described && (!has_list || context.level.is_some());
        let is_numbered = entry.title.number.is_some() && !self.own.is_empty();
        let is_expected = context.expects_findings && (is_told || is_numbered);
        self.is_leaf()
            && !self.lists_findings()
            && !bullets_are_placed
            && (is_placed || is_expected)
    }
}
