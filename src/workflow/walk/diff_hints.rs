//! The ways to land more of a diff whose hunks have failed.

use crate::finding::Reason;
use crate::queue::{Item, Queue};
use crate::text;

pub(super) fn for_failed_hunks(
    queue: &Queue,
    selected: &[usize],
    were_together: bool,
) -> Option<String> {
    // A shell script that calls a function which is gone fails as one that cannot start.
    let has_failed = |item: &&Item| {
        item.finding.is_part_of_a_diff()
            && matches!(item.state.reason, Some(Reason::Regression | Reason::Error))
    };
    let failed =
        Vec::from_iter(selected.iter().map(|&index| &queue.items[index]).filter(has_failed));
    if failed.len() > 1 && !were_together {
        return Some("hunks that pass only together land with `--group rule`".into());
    }
    let divisible = failed.iter().find(|item| item.finding.edits().len() > 1)?;
    let origin = Some(&queue.sources[divisible.source].origin).filter(|it| it.file.is_some())?;
    let is_untouched = queue.items.iter().all(|item| item.state.status.is_open());
    Some(format!(
        "a hunk lands whole or not at all; to leave out single lines: {}git fix apply -m MESSAGE -- git apply {}",
        if is_untouched { "" } else { "git fix undo && " },
        text::shell_word(&origin.name)
    ))
}
