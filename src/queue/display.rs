//! Findings as people are shown them: a line about a whole queue, and the card for one finding.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Item, Queue};
use crate::console::{Card, Console, Excerpt};
use crate::finding::{Severity, Span, Text};
use crate::text;

const CONTEXT_LINES: u32 = 2;
const MAX_EXCERPT_LINES: u32 = 14;

/// Says what there is to do.
pub fn introduce(queue: &Queue, selected: &[usize], console: &dyn Console) {
    let items = || selected.iter().map(|&index| &queue.items[index]);
    let counts = Severity::DESCENDING.map(|severity| {
        (items().filter(|item| item.finding.severity == severity).count(), severity)
    });
    let counts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, severity)| format!("{count} {severity}"))
        .collect();
    let settled = items().filter(|item| !item.state.status.is_open()).count();
    let threads = queue.items.iter().enumerate().filter_map(|(index, item)| {
        item.finding.discussion().filter(|_| !selected.contains(&index))
    });
    let outsiders: BTreeSet<_> = threads
        .filter(|thread| !thread.is_answered(None))
        .flat_map(|thread| &thread.outsiders)
        .collect();
    if !outsiders.is_empty() {
        console.hint(&format!(
            "threads from outside the project ({}) are taken unattended only with `--trust LOGIN`",
            text::some_of(outsiders)
        ));
    }
    let old = queue.items.iter().filter(|item| item.is_old).count();
    let left_out = [
        (old, "older than this branch"),
        (queue.items.len() - selected.len() - old, "left out by the filters"),
    ];
    let left_out = left_out.iter().filter(|(count, _)| *count > 0);
    let left_out = String::from_iter(left_out.map(|(count, why)| format!("; {count} {why}")));
    console.note(&match selected.len() {
        0 => format!("no findings{left_out}"),
        found => format!(
            "{}: {}; {settled} already settled{left_out}",
            text::count(found, "finding"),
            counts.join(", ")
        ),
    });
}

/// The finding with the lines around it, as the report saw them.
pub fn card<'a>(queue: &Queue, item: &'a Item) -> Card<'a> {
    let seen = item.path.as_ref().and_then(|path| queue.seen(item.source, path));
    let excerpt = seen.and_then(|seen| excerpt(seen, item.finding.marked_in(seen)?));
    Card { id: &item.id, finding: &item.finding, place: item.place(), excerpt }
}

pub fn excerpt(text: &Text, marked: Range<usize>) -> Option<Excerpt> {
    let first = text.line_of(marked.start);
    let last =
        text.line_of(marked.end.saturating_sub(1).max(marked.start)).min(first + MAX_EXCERPT_LINES);
    let from = first.saturating_sub(CONTEXT_LINES).max(1);
    let to = (last..=last + CONTEXT_LINES).rev().find(|&line| text.line_text(line).is_some())?;
    let shown = text.range(&Span::Lines { first: from, last: to })?;
    let marked =
        marked.start.clamp(shown.start, shown.end)..marked.end.clamp(shown.start, shown.end);
    let part =
        |range: Range<usize>| text::printable(&String::from_utf8_lossy(&text.bytes()[range]));
    let (before, within, after) =
        (part(shown.start..marked.start), part(marked.clone()), part(marked.end..shown.end));
    let marked = before.len()..before.len() + within.trim_end_matches('\n').len();
    Some(Excerpt { text: before + &within + &after, first_line: from as usize, marked })
}
