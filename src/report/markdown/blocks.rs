//! Markdown as a tree of the few blocks that carry findings, each with its place in the source.

use std::iter::Peekable;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, OffsetIter, Options, Parser, Tag, TagEnd};

use super::clean::HIDDEN_BAR;
use super::places;
use crate::finding::{Severity, Status};
use crate::report::MAX_NESTING;

/// Inline text without its marks. Code keeps its backticks, and a bold label starts a line.
#[derive(Debug, Clone, Default)]
pub struct Words {
    pub text: String,
    /// The bold text that it opens with.
    pub lead: Option<String>,
    pub opens_struck: bool,
    pub range: Range<usize>,
}

#[derive(Debug, Clone)]
pub struct ListItem {
    pub blocks: Vec<Block>,
    pub number: Option<u64>,
    /// Whether its box is ticked, and where that is.
    pub tick: Option<(bool, Range<usize>)>,
    pub range: Range<usize>,
}

#[derive(Debug, Clone)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<Words>>,
    pub range: Range<usize>,
}

#[derive(Debug, Clone)]
pub enum Block {
    Heading(usize, Words),
    Text(Words),
    Code { language: String, text: String, start: usize },
    List(Vec<ListItem>),
    Table(Table),
}

impl Block {
    pub fn words(&self) -> Option<&Words> {
        if let Self::Heading(_, words) | Self::Text(words) = self { Some(words) } else { None }
    }
}

impl ListItem {
    /// The text that it opens with.
    pub fn words(&self) -> Option<&Words> {
        self.blocks.first()?.words()
    }
}

impl Table {
    /// The first column whose header is one of `names`, in their order.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        let plain =
            |it: &str| it.trim_matches(|c: char| !c.is_alphanumeric() && c != '#').to_lowercase();
        names.iter().find_map(|name| self.header.iter().position(|header| plain(header) == *name))
    }
}

type Events<'a> = Peekable<OffsetIter<'a>>;

/// `None` if it is nested too deeply.
pub fn parse(source: &str) -> Option<Vec<Block>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_GFM;
    // Front matter is recognised only at the top; further down, two rules would pass for it.
    let rest = source.trim_start().strip_prefix("---").filter(|it| it.starts_with(['\r', '\n']));
    let is_matter =
        |it: &str| !it.contains("\n## ") && it.trim_start().starts_with(char::is_lowercase);
    let front = rest.and_then(|it| it.split_once("\n---")).filter(|(matter, _)| is_matter(matter));
    let front = front.map_or(0, |(_, after)| source.len() - after.len());
    let parser = Parser::new_ext(source, options | Options::ENABLE_TASKLISTS);
    let (mut events, mut blocks) = (parser.into_offset_iter().peekable(), Vec::new());
    while let Some((_, range)) = events.peek() {
        let is_front = range.start < front;
        let mut next = Vec::new();
        block(&mut events, &mut next, &mut None, 0)?;
        blocks.extend(next.into_iter().filter(|_| !is_front));
    }
    Some(blocks)
}

type Tick = Option<(bool, Range<usize>)>;

/// Up to and including the end of the enclosing block.
fn children(events: &mut Events<'_>, tick: &mut Tick, depth: usize) -> Option<Vec<Block>> {
    let mut blocks = Vec::new();
    while events.peek().is_some_and(|(event, _)| !matches!(event, Event::End(_))) {
        block(events, &mut blocks, tick, depth + 1)?;
    }
    events.next();
    Some(blocks)
}

fn is_inline(event: &Event<'_>) -> bool {
    match event {
        Event::Start(tag) => is_inline(&Event::End(tag.to_end())),
        Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough) => true,
        Event::End(end) => matches!(end, TagEnd::Link | TagEnd::Image),
        Event::Rule | Event::Html(_) => false,
        _ => true,
    }
}

fn block(events: &mut Events, out: &mut Vec<Block>, tick: &mut Tick, depth: usize) -> Option<()> {
    if depth > MAX_NESTING {
        return None;
    }
    if events.peek().is_some_and(|(event, _)| is_inline(event)) {
        out.push(Block::Text(words(events, tick)));
        return Some(());
    }
    let Some((Event::Start(tag), range)) = events.next() else { return Some(()) };
    let closed = |events: &mut Events<'_>, tick: &mut Tick, range| {
        let words = Words { range, ..words(events, tick) };
        events.next();
        words
    };
    match tag {
        Tag::Heading { level, .. } => {
            out.push(Block::Heading(level as usize, closed(events, tick, range)))
        }
        Tag::Paragraph => out.push(Block::Text(closed(events, tick, range))),
        Tag::CodeBlock(kind) => {
            let info = if let CodeBlockKind::Fenced(info) = &kind { info.trim() } else { "" };
            // `3:5:src/Main.java` cites a file, whose case matters.
            let language = if info.contains('.') { info.into() } else { info.to_lowercase() };
            out.push(Block::Code { language, text: raw_text(events), start: range.start });
        }
        Tag::HtmlBlock => out.extend(html(&raw_text(events), range)),
        Tag::List(first) => {
            let mut items = Vec::new();
            while let Some((Event::Start(Tag::Item), range)) = events.next() {
                let mut tick = None;
                let number = first.map(|first| first + items.len() as u64);
                let blocks = children(events, &mut tick, depth)?;
                items.push(ListItem { blocks, number, tick, range });
            }
            out.push(Block::List(items));
        }
        Tag::Table(_) => {
            let mut rows = Vec::new();
            while let Some((Event::Start(_), _)) = events.next() {
                let mut cells = Vec::new();
                while let Some((Event::Start(_), range)) = events.next() {
                    cells.push(closed(events, &mut None, range));
                }
                rows.push(cells);
            }
            let header = rows.first()?.iter().map(|cell| cell.text.clone()).collect();
            out.push(Block::Table(Table { header, rows: rows.split_off(1), range }));
        }
        _ => out.extend(children(events, tick, depth)?),
    }
    Some(())
}

fn raw_text(events: &mut Events<'_>) -> String {
    let part = |(event, _)| match event {
        Event::Text(text) | Event::Html(text) => Some(text.into_string()),
        _ => None,
    };
    events.map_while(part).collect::<String>().replace("\r\n", "\n").replace(HIDDEN_BAR, "|")
}

/// The `<summary>` of a folded part is its heading, below all real ones. A table is only text.
fn html(html: &str, range: Range<usize>) -> Vec<Block> {
    let plain = |html: &str| {
        let html = html.replace("<code>", "`").replace("</code>", "`").replace("</td>", " ");
        let parts = html.split('<').map(|it| it.split_once('>').map_or(it, |(_, text)| text));
        let text = String::from_iter(parts).replace("**", "").trim().into();
        Words { text, range: range.clone(), ..Words::default() }
    };
    let summaries = html.split("<summary>").skip(1).filter_map(|it| it.split("</summary>").next());
    let heading = |it: Words| Block::Heading(8 + usize::from(super::names_a_file(&it.text)), it);
    let table = html.contains("<td").then(|| Block::Text(plain(html)));
    summaries.map(plain).map(heading).chain(table).collect()
}

fn words(events: &mut Events<'_>, tick: &mut Tick) -> Words {
    let start = events.peek().map_or(0, |(_, range)| range.start);
    let mut words = Words { range: start..start, ..Words::default() };
    let (mut bold_from, mut struck_from, mut link) = (0, 0, None);
    while let Some((event, range)) = events.next_if(|(event, _)| is_inline(event)) {
        words.range.end = words.range.end.max(range.end);
        let text = &mut words.text;
        match event {
            Event::Text(part) => *text += &part.replace('\u{a0}', " "),
            Event::Code(code) => *text += &format!("`{code}`").replace(HIDDEN_BAR, "|"),
            Event::SoftBreak | Event::HardBreak => text.push('\n'),
            Event::InlineHtml(html) if html.starts_with("<br") => text.push('\n'),
            Event::TaskListMarker(ticked) => *tick = Some((ticked, range)),
            Event::Start(Tag::Strikethrough) => struck_from = text.len(),
            Event::End(TagEnd::Strikethrough) => {
                let (before, struck) = text.split_at_checked(struck_from).unwrap_or_default();
                // In "~~Open~~ Fixed", the struck status is history.
                let is_mark =
                    Status::from_words(struck).is_some() || Severity::from_word(struck).is_some();
                if is_mark && !struck.contains(' ') {
                    text.truncate(struck_from);
                } else if before.len() < 12 || !before.contains(char::is_alphabetic) {
                    words.opens_struck = true;
                }
            }
            Event::Start(Tag::Strong) => bold_from = text.len(),
            Event::End(TagEnd::Strong) => {
                let from = text.floor_char_boundary(bold_from);
                let next = if let Some((Event::Text(next), _)) = events.peek() { next } else { "" };
                let is_label = text.ends_with([':', '：']) || next.starts_with([':', '：']);
                // Outside backticks, `__init__.py` and `src/__tests__/a.ts` are half bold.
                if next.starts_with(".py") || next.starts_with('/') && text[..from].ends_with('/') {
                    text.insert_str(from, "__");
                    *text += "__";
                } else if !text[..from].contains(char::is_alphanumeric) && words.lead.is_none() {
                    words.lead = Some(text.trim_start().into());
                } else if Severity::from_word(&text[from..]).is_some()
                    && from < 400
                    && text[..from].lines().last().is_some_and(places::is_alone)
                {
                    *text = format!("{}[{}]", &text[..from], &text[from..]);
                } else if is_label
                    && text[from..].chars().count() < 30
                    && !text[..from].ends_with('\n')
                {
                    text.insert(from, '\n');
                }
            }
            Event::Start(Tag::Link { dest_url, .. }) => link = Some((text.len(), dest_url)),
            Event::End(TagEnd::Link) if let Some((from, target)) = link.take() => {
                _ = add_link(text, from, &target)
            }
            _ => {}
        }
    }
    words.text = words.text.replace('\u{a0}', " ").trim().into();
    words
}

/// Adds the line that a link leads to, unless its text, which starts at `from`, says where.
fn add_link(text: &mut String, from: usize, target: &str) -> Option<()> {
    let (shown, file) = (text.get(from..)?, format!("`{}`", places::file_of_link(target)?));
    if !shown.contains(':') && !shown.contains("#L") && places::has_line(&file) {
        // The file's name need not be said twice.
        let name = shown.split(' ').next()?.trim_matches('`');
        if name.contains('.') && file.contains(name) {
            text.truncate(text[..from].trim_end().len());
        }
        text.extend([" ", &file]);
    }
    Some(())
}
