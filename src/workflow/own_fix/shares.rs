//! Which of the changes that a linter made to a file belong to which finding.
//!
//! A finding gets the changes in its own lines. A change in no finding's lines, such as a new import,
//! may be needed by any of them, so those that were asked about are then fixed together.

use std::ops::Range;

use super::tool::Tool;
use crate::finding::lines::{self, Hunk};
use crate::finding::{Edit, Grid, Span, Text};
use crate::queue::{Item, Queue};

/// With a hunk for each line, where as many lines come as go.
fn small_hunks(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    let ranges = |bytes: &[u8], within: &Range<usize>| {
        let lengths = lines::split(&bytes[within.clone()]).map(<[u8]>::len);
        let range = |at: &mut usize, length| Some(std::mem::replace(at, *at + length)..*at);
        Vec::from_iter(lengths.scan(within.start, range))
    };
    let split = |hunk: Hunk| match (ranges(old, &hunk.old), ranges(new, &hunk.new)) {
        (old, new) if old.len() == new.len() => {
            old.into_iter().zip(new).map(|(old, new)| Hunk { old, new }).collect()
        }
        _ => vec![hunk],
    };
    lines::hunks(old, new).into_iter().flat_map(split).collect()
}

/// The edits of each of the `asked` findings that has any. They are of one rule, in the text `seen`.
pub(super) fn of(
    queue: &Queue,
    asked: &[usize],
    seen: &Text,
    fixed: &[u8],
    tool: Tool,
) -> Vec<(usize, Vec<Edit>)> {
    let hunks = small_hunks(seen.bytes(), fixed);
    let own = |item: &Item| {
        let at = item.finding.marked_in(seen).map(|marked| seen.lines_around(&marked));
        let at = at.unwrap_or_default();
        let first = hunks.partition_point(|hunk| hunk.old.end.max(hunk.old.start + 1) <= at.start);
        first..first.max(hunks.partition_point(|hunk| hunk.old.start < at.end))
    };
    let Some(first) = asked.first().map(|&index| &queue.items[index]) else { return Vec::new() };
    let is_alike = |it: &&Item| {
        (&it.path, it.source) == (&first.path, first.source)
            && (it.finding.rule == first.finding.rule || tool.may_fix_other_rules())
    };
    let mut is_stray = vec![true; hunks.len()];
    queue.items.iter().filter(is_alike).for_each(|item| is_stray[own(item)].fill(false));

    let mut shares =
        Vec::from_iter(asked.iter().map(|&at| (at, Vec::from_iter(own(&queue.items[at])))));
    if is_stray.contains(&true) {
        let mut is_taken = is_stray;
        shares.iter().flat_map(|(_, own)| own).for_each(|&hunk| is_taken[hunk] = true);
        let all = Vec::from_iter((0..hunks.len()).filter(|&hunk| is_taken[hunk]));
        let is_any_placed = shares.iter().any(|(_, own)| !own.is_empty());
        let takers = shares.iter_mut().filter(|(_, own)| !(is_any_placed && own.is_empty()));
        takers.for_each(|(_, own)| own.clone_from(&all));
    }
    let edit = |item: &Item, Hunk { old, new }: &Hunk| {
        let [start, end] = [old.start, old.end].map(|at| i32::try_from(at).ok());
        let span = Span::Offsets { start: start?, end: end?, grid: Grid::BYTES };
        Some(Edit::new(&item.finding.locations.first()?.path, span, &fixed[new.clone()]))
    };
    let edits = |(index, own): (usize, Vec<usize>)| {
        let edits = own.iter().map(|&hunk| edit(&queue.items[index], &hunks[hunk]));
        Some((index, edits.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?))
    };
    shares.into_iter().filter_map(edits).collect()
}
