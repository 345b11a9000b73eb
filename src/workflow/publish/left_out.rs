//! Noticing that a hook has staged the part of a file that was not to be committed.
//!
//! A hook may format the file as well, so the bytes prove nothing. Formatting leaves words as they are.

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::repo::{Entry, Files, Repo};

/// How often each word occurs in `new`, less how often in `old`.
fn word_changes<'t>(old: &'t [u8], new: &'t [u8]) -> HashMap<&'t [u8], isize> {
    let mut counts = HashMap::new();
    for (text, step) in [(old, -1), (new, 1)] {
        for word in text.split(|b| b.is_ascii() && !b.is_ascii_alphanumeric()) {
            *counts.entry(word).or_default() += step;
        }
    }
    counts.retain(|word, count| !word.is_empty() && *count != 0);
    counts
}

/// Whether the step from `offered` to `passed` has at least half of the one to `whole`.
fn has_most_of(offered: &[u8], passed: &[u8], whole: &[u8]) -> bool {
    let (left_out, by_hook) = (word_changes(offered, whole), word_changes(offered, passed));
    let is_made = |(word, count): &(_, &isize)| {
        by_hook.get(word).is_some_and(|it| it.signum() == count.signum())
    };
    !left_out.is_empty()
        && 2 * left_out.iter().map(|(word, count)| (*word, count)).filter(is_made).count()
            >= left_out.len()
}

/// `on_disk` are the whole files before the hook, and after it.
pub(super) fn refuse_if_staged(
    repo: &Repo,
    offered: &Files,
    passed: &Files,
    on_disk: [&Files; 2],
) -> Result<()> {
    let text = |entry: Option<Entry>| {
        entry.filter(|it| it.mode.is_regular()).map_or(Ok(Vec::new()), |it| repo.blob(it.id))
    };
    for (path, &passed) in passed {
        let [offered, before, after] =
            [offered, on_disk[0], on_disk[1]].map(|files| files.get(path).copied().flatten());
        if offered == before || offered == passed {
            continue;
        }
        if [before, after].contains(&passed)
            || has_most_of(&text(offered)?, &text(passed)?, &text(before)?)
        {
            let problem = format!(
                "a hook staged all of {path}, with the hunks that were not to be committed"
            );
            return Err(Error::refused("hook-failed", problem)
                .hint("commit the whole file, or skip the hook with `--no-verify`"));
        }
    }
    Ok(())
}
