//! Habits of writing that hide what belongs to which finding, put right before the tree is built.

use super::blocks::{Block, Words};
use super::entry::Entry;
use super::field::Label;
use super::places;
use crate::report::words::{self, Meaning, Rating};

pub fn regroup(source: &str, blocks: Vec<Block>) -> Vec<Block> {
    let (mut out, mut blocks) = (Vec::new(), blocks.into_iter().peekable());
    while let Some(block) = blocks.next() {
        let mut words = match block {
            Block::Text(words) => words,
            // A rule right under a paragraph makes a heading of it.
            Block::Heading(2, words) if is_prose(source, &words) => words,
            // Under "10.", three spaces are too few to nest a list.
            Block::List(inner)
                if let Some(Block::List(outer)) = out.last_mut()
                    && let [.., last] = &mut outer[..]
                    && let (before, own) = source.split_at(inner[0].range.start)
                    && (before.ends_with("  ") || own.starts_with("  ")) =>
            {
                last.range.end = inner[inner.len() - 1].range.end;
                last.blocks.push(Block::List(inner));
                continue;
            }
            block => {
                fold_into_item(&mut out, &block);
                out.push(block);
                continue;
            }
        };
        let leads_in = matches!(blocks.peek(), Some(Block::List(next)) if next[0].number.is_none());
        let is_prose_next = matches!(blocks.peek(), Some(Block::Text(next)) if next.lead.is_none());
        match out.last_mut() {
            // A link on a line of its own belongs to the item above it.
            Some(Block::List(items)) if places::is_alone(&words.text) && !leads_in => {
                words.text.insert_str(0, "Location: ");
                let last = items.len() - 1;
                items[last].blocks.push(Block::Text(words));
            }
            // A lone "High Severity" between a title and its prose is a label, and heads nothing.
            Some(Block::Heading(2.., _)) if is_prose_next && is_a_severity(source, &words) => {
                let text = format!("Severity: {}", words.text);
                out.push(Block::Text(Words { text, lead: None, ..words }))
            }
            _ => out.extend(cut(source, words).into_iter().map(Block::Text)),
        }
    }
    out
}

fn is_prose(source: &str, Words { text, range, .. }: &Words) -> bool {
    let is_labelled = Label::of(text).is_some_and(|label| !label.value.is_empty());
    !source[range.clone()].starts_with('#') && (text.contains('\n') || is_labelled)
}

fn is_a_severity(source: &str, Words { text, range, .. }: &Words) -> bool {
    let is_badge =
        source[range.clone()].starts_with("![") || words::has(text, &[Meaning::Severity]);
    is_badge && Rating::of(text).is_some() && Label::of(text).is_none()
}

/// What stands unindented between two items of one numbered list belongs to the first.
fn fold_into_item(blocks: &mut Vec<Block>, next: &Block) -> Option<()> {
    let Block::List(next) = next else { return None };
    let number = next[0].number?.checked_sub(1)?;
    let at = blocks.iter().rposition(|block| match block {
        Block::List(items) => items[0].number.is_some(),
        Block::Text(it) if Label::of(&it.text).is_some() || places::is_alone(&it.text) => false,
        Block::Text(it) => words::length(&it.text) <= 5 || it.lead.as_ref() == Some(&it.text),
        block => matches!(block, Block::Heading(..)),
    })?;
    let (Block::List(items), between) = blocks[at..].split_first_mut()? else { return None };
    let last = items.last_mut().filter(|last| last.number == Some(number))?;
    last.range.end = next[0].range.start;
    last.blocks.extend_from_slice(between);
    blocks.truncate(at + 1);
    Some(())
}

/// A paragraph, cut before each line that opens with a number, an id or a severity.
fn cut(source: &str, words: Words) -> Vec<Words> {
    let written = source.get(words.range.clone()).unwrap_or_default();
    if !words.text.contains('\n') || written.lines().count() != words.text.lines().count() {
        return vec![words];
    }
    let is_list = Entry::opening(&words).is_marked();
    let (mut parts, mut end) = (Vec::<Words>::new(), words.range.start);
    for (text, written) in words.text.lines().zip(written.split_inclusive('\n')) {
        let mut line =
            Words { text: text.into(), range: end..end + written.len(), ..Words::default() };
        let entry = Entry::opening(&line);
        let is_named = entry.title.id.is_some() || entry.title.number.is_some();
        let opens = is_named || Rating::of(text).is_some() || is_list && entry.is_marked();
        end = line.range.end;
        match parts.last_mut() {
            None => (line.lead, line.opens_struck) = (words.lead.clone(), words.opens_struck),
            Some(_) if opens && Label::of(text).is_none() => {}
            Some(last) => {
                last.text.extend(["\n", text]);
                last.range.end = end;
                continue;
            }
        }
        parts.push(line);
    }
    parts
}
