//! A review as a tree of the things that may be a finding or stand over some: headings, captions,
//! paragraphs, list items, runs of labels and rows. Each carries the evidence that it is one.

use super::blocks::{Block, ListItem, Words};
use super::entry::{Entry, Mark};
use super::field::{Field, Label, is_pairs};
use super::role::Role;
use super::{places, table};
use crate::finding::Status;
use crate::report::words::{self, Rating};

/// Headings rank from 1 to 6, and what stands in for one below them.
const CAPTION: usize = 7;
const MARKED_PARAGRAPH: usize = 10;
/// Keeps an endless run of labels from taking quadratic time.
const MOST_LABELS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    Heading(usize),
    Caption,
    Paragraph,
    Item,
    Labels,
    Row,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    None,
    /// A number, a bold title or a box to tick.
    Titled,
    /// A line of a file, or advice.
    Told,
    /// An id, a severity, or the labels of a finding.
    Marked,
}

/// A review writes its findings in one way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    pub form: Form,
    pub is_numbered: bool,
    pub is_bold: bool,
}

pub struct Node<'a> {
    pub shape: Shape,
    /// Empty for the document, a run of labels and a row.
    pub head: &'a str,
    /// What its head says, and with that what its body does and its children do not.
    pub opening: Entry,
    pub own: Entry,
    pub body: &'a [Block],
    pub role: Role,
    pub evidence: Evidence,
    pub children: Vec<Node<'a>>,
    /// Whether any node below it is marked.
    holds_marked: bool,
}

pub fn document<'a>(source: &str, blocks: &'a [Block]) -> Node<'a> {
    let ranks = Vec::from_iter((0..blocks.len()).map(|at| rank(&blocks[at..])));
    let children = children(source, blocks, &ranks, source.len());
    Node::new(Form::Heading(0), None, Entry::default(), blocks, children)
}

fn label(words: &Words) -> Option<Label<'_>> {
    Label::of(words.text.lines().next()?)
}

fn has_bold_title(words: &Words) -> bool {
    words.lead.as_ref().is_some_and(|lead| !places::is_alone(lead) && words::length(lead) > 1)
}

/// How high the first block stands, if it opens a part.
fn rank(blocks: &[Block]) -> Option<usize> {
    let words = match blocks.first()? {
        Block::Heading(level, _) => return Some(*level),
        Block::Text(words) if label(words).is_none() => words,
        _ => return None,
    };
    let (text, lead) = (&words.text, words.lead.as_deref().unwrap_or_default().trim_end());
    let role =
        if text.contains('\n') || text.len() > 100 { Role::default() } else { Role::of(text) };
    let leads_in = matches!(blocks.get(1), Some(Block::List(_) | Block::Table(_)));
    let is_short = words::length(&super::title::without_asides(text)) <= 5 && !text.ends_with('.');
    let is_label = lead.ends_with([':', '：'])
        || text.strip_prefix(lead).unwrap_or("").starts_with([':', '：']);
    let entry = Entry::opening(words);
    match () {
        () if role.file.is_some() && leads_in => Some(MARKED_PARAGRAPH - 1),
        () if role.file.is_none() && role.heads_a_part() && is_short => Some(CAPTION),
        () if entry.is_marked() || entry.title.number.is_some() || entry.has(Field::Lines) => {
            Some(MARKED_PARAGRAPH)
        }
        () if has_bold_title(words) && !is_label => {
            Some(MARKED_PARAGRAPH + usize::from(!entry.is_placed()))
        }
        () => entry.is_placed().then_some(MARKED_PARAGRAPH + 2),
    }
}

type Ranks = [Option<usize>];

fn children<'a>(source: &str, blocks: &'a [Block], ranks: &Ranks, end: usize) -> Vec<Node<'a>> {
    let start = |at: usize| blocks.get(at).and_then(Block::words).map_or(end, |it| it.range.start);
    let mut at = ranks.iter().position(Option::is_some).unwrap_or(blocks.len());
    let mut nodes = loose(source, &blocks[..at], start(at), false);
    while let Some((words, &Some(rank))) = blocks.get(at).and_then(Block::words).zip(ranks.get(at))
    {
        let is_next = |&next: &usize| ranks[next].is_some_and(|it| it <= rank);
        let next = (at + 1..blocks.len()).find(is_next).unwrap_or(blocks.len());
        let (form, mut opening) = match &blocks[at] {
            Block::Heading(..) => (Form::Heading(rank), Entry::new(&words.text)),
            _ if rank < MARKED_PARAGRAPH => (Form::Caption, Entry::opening(words)),
            _ => (Form::Paragraph, Entry::opening(words)),
        };
        opening.range = words.range.start..start(next);
        let body = &blocks[at + 1..next];
        let children = children(source, body, &ranks[at + 1..next], start(next));
        nodes.push(Node::new(form, Some(words), opening, body, children));
        at = next;
    }
    nodes
}

/// Labels that follow each other, after the name of the first.
type Run<'a> = Option<(&'a str, Entry)>;

/// The items, rows and runs of labels among blocks that open no part.
fn loose<'a>(source: &str, blocks: &'a [Block], end: usize, is_nested: bool) -> Vec<Node<'a>> {
    let (mut nodes, mut run) = (Vec::new(), None);
    for (at, block) in blocks.iter().enumerate() {
        match block {
            Block::Text(words) if label(words).is_some() => {
                let code =
                    blocks[at + 1..].iter().take_while(|it| matches!(it, Block::Code { .. }));
                add_label(&mut run, words, &blocks[at..=at + code.count()], &mut nodes);
            }
            // An empty label takes the list after it.
            Block::List(_)
                if let (Some((_, entry)), [.., Block::Text(before)]) =
                    (&mut run, &blocks[..at])
                    && label(before).is_some()
                    && before.text.ends_with([':', '：']) =>
            {
                entry.add_blocks(&blocks[at..=at]);
            }
            Block::List(items) => {
                for (item, words) in items.iter().filter_map(|it| Some((it, it.words()?))) {
                    // "suggestion:" may rate a remark, or label advice on the one before.
                    let is_rating = words.text.split(':').next().and_then(Rating::of).is_some();
                    let is_label = label(words).is_some_and(|it| {
                        !is_rating || it.level.is_some() || is_nested && it.field == Field::Advice
                    });
                    if is_label && item.number.is_none() {
                        add_label(&mut run, words, &item.blocks, &mut nodes);
                    } else {
                        nodes.extend(end_run(run.take(), item.range.start));
                        nodes.push(self::item(source, item, words, is_label));
                    }
                }
            }
            Block::Table(table) => nodes.extend(table::rows(source, table).map(|(row, role)| {
                Node { role, ..Node::new(Form::Row, None, row, &[], Vec::new()) }
            })),
            _ => {}
        }
    }
    nodes.extend(end_run(run, end));
    nodes
}

fn add_label<'a>(run: &mut Run<'a>, words: &'a Words, blocks: &[Block], nodes: &mut Vec<Node<'a>>) {
    let (name, start) = (words.text.split([':', '：']).next().unwrap_or(""), words.range.start);
    let is_over = |(first, entry): &mut (&str, Entry)| {
        let is_another = label(words).is_some_and(|Label { field, value, .. }| match field {
            Field::Advice | Field::Applied | Field::Other => false,
            Field::Why => entry.has(field) && places::has_line(value) && entry.is_placed(),
            _ => entry.has(field),
        });
        *first == name || is_another || entry.fields.len() >= MOST_LABELS
    };
    nodes.extend(end_run(run.take_if(is_over), start));
    let new = || (name, Entry { range: start..start, ..Entry::new("") });
    run.get_or_insert_with(new).1.add_blocks(blocks);
}

fn end_run<'a>(run: Run<'a>, end: usize) -> Option<Node<'a>> {
    let (_, entry) = run?;
    let entry = Entry { range: entry.range.start..end, ..entry };
    Some(Node::new(Form::Labels, None, entry, &[], Vec::new()))
}

fn item<'a>(source: &str, item: &'a ListItem, words: &'a Words, is_label: bool) -> Node<'a> {
    let (mut own, body) =
        (if is_label { Entry::new("") } else { Entry::opening(words) }, &item.blocks[1..]);
    own.add_text(if is_label { &words.text } else { "" });
    own.range = item.range.clone();
    own.title.number = own.title.number.or(item.number.map(|number| number.to_string()));
    if let Some((is_ticked, at)) = &item.tick {
        own.title.status = own.title.status.or(is_ticked.then_some(Status::Fixed));
        own.marks.push(Mark::Tick(at.clone()));
    }
    Node::new(Form::Item, Some(words), own, body, loose(source, body, item.range.end, true))
}

impl<'a> Node<'a> {
    fn new(
        form: Form,
        head: Option<&'a Words>,
        mut opening: Entry,
        body: &'a [Block],
        children: Vec<Self>,
    ) -> Self {
        let is_struck = head.is_some_and(|head| head.opens_struck);
        opening.title.status = opening.title.status.or(is_struck.then_some(Status::Fixed));
        let mut own = opening.clone();
        let is_own = |it: &&ListItem| it.blocks.len() == 1 || it.words().and_then(label).is_some();
        for block in body.iter().take_while(|block| !matches!(block, Block::Heading(..))) {
            match block {
                Block::List(all) => {
                    all.iter().filter(is_own).for_each(|it| own.add_blocks(&it.blocks))
                }
                Block::Table(table) if !is_pairs(table) => {}
                block => own.add_blocks(std::slice::from_ref(block)),
            }
        }
        for child in children.iter().filter(|it| it.is_field() && !it.holds_findings(false)) {
            own.add_text(child.head);
            own.add_blocks(child.body);
        }
        let is_heading = form < Form::Caption;
        let is_bold = !is_heading && head.is_some_and(has_bold_title);
        let shape = Shape { form, is_numbered: own.title.number.is_some(), is_bold };
        let role = match (form, head) {
            (Form::Paragraph, _) | (_, None) => Role { own_words: 1, ..Role::default() },
            (Form::Item, Some(Words { lead: Some(lead), .. })) => Role::of(lead),
            (_, Some(head)) => Role::of(&head.text),
        };
        let is_told = own.is_placed() && own.is_advised();
        let is_marked = match form {
            Form::Labels => is_told || own.is_placed() && own.has(Field::Severity),
            Form::Row => is_told || own.is_rated(),
            _ => {
                own.is_labelled()
                    || own.is_marked() && !(form <= Form::Caption && role.is_plain_part())
            }
        };
        let is_placed_below =
            matches!(body, [Block::Text(first), ..] if places::has_line(&first.text));
        let evidence = match () {
            () if is_marked => Evidence::Marked,
            () if opening.is_placed() || is_heading && is_placed_below => Evidence::Told,
            () if form != Form::Labels && own.is_advised() => Evidence::Told,
            () if shape.is_numbered || is_bold || !own.marks.is_empty() => Evidence::Titled,
            () => Evidence::None,
        };
        let holds_marked = children.iter().any(|child| child.holds_marked || child.is_marked());
        let head = head.map_or("", |head| &head.text);
        Self { shape, head, opening, own, body, role, evidence, children, holds_marked }
    }

    pub fn is_heading(&self) -> bool {
        self.shape.form < Form::Caption
    }

    /// A heading inside a finding, such as "Impact".
    pub fn is_field(&self) -> bool {
        let is_whole = self.own.has(Field::Severity) && self.own.is_advised();
        let label = || Label::of(self.head).filter(|_| !self.shape.is_numbered && !is_whole);
        let is_title = |it: &Label<'_>| matches!(it.field, Field::Title | Field::Why);
        self.is_heading() && label().is_some_and(|it| it.value.is_empty() || !is_title(&it))
    }

    /// A run of labels is a part of what it stands under, unless there are several.
    fn is_marked(&self) -> bool {
        self.evidence == Evidence::Marked && self.shape.form != Form::Labels && !self.is_field()
    }

    /// Whether findings stand under it. The better it is marked itself, the more that takes.
    pub fn holds_findings(&self, in_series: bool) -> bool {
        let (has_id, is_plain) = (self.own.title.id.is_some(), self.evidence < Evidence::Marked);
        let is_section = |it: &Self| {
            let is_apart = it.own.is_rated() || !has_id && it.own.has(Field::Location);
            it.holds_marked && !has_id || it.is_marked() && (is_apart || is_plain && !in_series)
        };
        let inner = self.children.iter().flat_map(|it| {
            if it.shape.form == Form::Caption { &it.children[..] } else { std::slice::from_ref(it) }
        });
        let mut marked = inner.filter(|it| !it.is_heading() && it.evidence == Evidence::Marked);
        let is_once = |field| self.own.values(field).count() == 1;
        let lists = match (marked.next(), marked.next()) {
            (None, _) => false,
            (Some(only), None) => only.is_marked() && (self.role.is_topic || is_plain),
            (Some(first), _) if first.own.title.id.is_some() => true,
            _ => !is_once(Field::Severity) && !is_once(Field::Location),
        };
        lists && !has_id || self.children.iter().any(|it| it.is_heading() && is_section(it))
    }
}
