//! The way past a hook that rejects a file until its last finding is fixed.

use std::collections::{BTreeSet, HashSet};

use super::WalkOptions;
use crate::engine::Group;
use crate::queue::{Item, Queue};
use crate::text;

/// `--group file` is named only if some file has a suggestion for each of its findings.
pub(super) fn way_out(options: &WalkOptions, queue: &Queue, selected: &[usize]) -> Option<String> {
    let is_message =
        |item: &Item| item.state.note.as_ref().is_some_and(|it| it.contains("-msg hook"));
    if options.group == Some(Group::File) || queue.items.iter().any(is_message) {
        return None;
    }
    let selected = HashSet::<_>::from_iter(selected);
    let open = queue.items.iter().enumerate().filter(|(_, item)| item.state.commit.is_none());
    let (fixable, mut others): (Vec<_>, Vec<_>) = open.partition(|(index, item)| {
        selected.contains(index)
            && item.state.status.is_open()
            && item.has_suggestion_for(options.accepted)
    });
    let files = BTreeSet::from_iter(fixable.iter().map(|(_, item)| &item.path));
    others.retain(|(_, item)| files.contains(&item.path));
    let blocked = BTreeSet::from_iter(others.iter().map(|(_, item)| &item.path));
    let names =
        others.iter().map(|(_, it)| text::words(&[&it.place(), &it.label().unwrap_or_default()]));
    let by_file = match any_overlap(queue, fixable.iter().map(|(_, item)| *item)) {
        false => {
            "if the hook is a linter, fix each file's findings in one commit with `--group file`"
        }
        true => {
            "if the hook is a linter, use `git fix lint --all`, which puts fixes that overlap in one commit"
        }
    };
    Some(match text::some_of(names) {
        names if names.is_empty() => by_file.into(),
        names if blocked.len() < files.len() => {
            format!("{by_file}; these need a fix of yours first: {names}")
        }
        names => format!(
            "if the hook is a linter, these stand in the way, and need a fix of yours: {names}"
        ),
    })
}

/// Of two such fixes, a walk makes the second only in its next round.
fn any_overlap<'a>(queue: &Queue, items: impl Iterator<Item = &'a Item>) -> bool {
    let files = Vec::from_iter(items.filter_map(|item| queue.edits(item).ok()).flatten());
    let edits = files.iter().flat_map(|file| {
        file.splices.iter().map(|it| (&file.path, it.range().start, it.range().end, &it.text))
    });
    let edits = Vec::from_iter(BTreeSet::from_iter(edits));
    edits.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[1].1 < pair[0].2)
}
