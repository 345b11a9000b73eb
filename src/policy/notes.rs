//! Telling a note about a finding from a change that could mend it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::change::{FileChange, is_test_file};
use crate::finding::lines;
use crate::path::RepoPath;
use crate::text;

static PROSE: LazyLock<Regex> =
    LazyLock::new(|| text::byte_pattern(r"(?i)\.(?:md|markdown|rst|adoc|log|txt)$"));
static NO_PROSE: LazyLock<Regex> =
    LazyLock::new(|| text::byte_pattern(r"(?i)^(?:requirements|constraints|cmakelists|robots)"));
static NOTES: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(concat!(
        r"(?i)^(?:[\w-]*[_-])?(?:notes?|todo|fixme|plan|summary|status|analysis|findings|scratch)",
        r"(?:[_-][\w-]*)?(?:\.(?:md|markdown|rst|log|txt))?$"
    ))
});
static ANSWER: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(
        r"(?i)^(?:fix[_-])?(?:answer|notes?|output|report|response|results?|status)\.json$",
    )
});
static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(r#"^\s*(?:$|#(?:\s|$|[A-Z])|//|/\*|\*(?:\s|/|$)|--\s|;|<!--|""".*"""\s*$)"#)
});
static LEFT_FOR_LATER: LazyLock<Regex> = LazyLock::new(|| {
    text::byte_pattern(concat!(
        r"\b(?:TODO|XXX)\b|(?i)\bfixme\b|^\W*todo\b|\bneeds (?:a )?(?:human|person|manual)",
        r"|(?:could ?n[o']t|can ?n?[o']t|unable to|not) (?:be )?fix"
    ))
});

/// `own` are the finding's files. A finding with none may well ask for a new document.
pub(super) fn is_only_a_note(change: &FileChange<'_>, own: &BTreeSet<RepoPath>) -> bool {
    let (name, Some(new)) = (change.path.file_name(), change.new) else { return false };
    let is_beside = !own.contains(change.path) && !is_test_file(change.path);
    let is_prose = PROSE.is_match(name) && !NO_PROSE.is_match(name);
    let is_new_prose = change.old.is_none() && (is_prose || ANSWER.is_match(name));
    if is_beside
        && (NOTES.is_match(name) && !new.starts_with(b"#!") || is_new_prose && !own.is_empty())
    {
        return true;
    }
    change.old.is_some_and(|old| !PROSE.is_match(name) && adds_only_a_reminder(old, new))
}

/// Comments that say it is still to be done, on lines of their own or after the code.
fn adds_only_a_reminder(old: &[u8], new: &[u8]) -> bool {
    let mut added = Vec::new();
    for hunk in lines::hunks(old, new) {
        let mut before = lines::split(&old[hunk.old]).map(lines::bare).peekable();
        for line in lines::split(&new[hunk.new]).map(lines::bare) {
            let kept = before.next_if(|kept| line.starts_with(kept));
            added.push(&line[kept.map_or(0, <[u8]>::len)..]);
        }
        if before.next().is_some() {
            return false;
        }
    }
    added.iter().all(|text| COMMENT.is_match(text))
        && added.iter().any(|text| LEFT_FOR_LATER.is_match(text))
}
