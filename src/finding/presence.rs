//! Whether a later version of a file still holds a change, for a fix whose commit was squashed.
//!
//! It errs towards "no": a change whose lines were edited again is not recognised.

use std::collections::HashMap;
use std::ops::Range;

use super::lines::{self, Hunk, hunks};

/// Whether `later` has the change from `before` to `after`: the lines that it added are untouched, those
/// that it deleted are not back with more at their ends, and each line that it added or removed is more
/// or less frequent than in `before`.
pub fn holds_change(before: &[u8], after: &[u8], later: &[u8]) -> bool {
    if later == after || later == before {
        return later != before;
    }
    let since = hunks(after, later);
    let undoes = |next: &Hunk, own: &Hunk| {
        touches(next, &own.new)
            && (!own.new.is_empty()
                || are_extended(&before[own.old.clone()], &later[next.new.clone()]))
    };
    hunks(before, after).iter().all(|own| !since.iter().any(|next| undoes(next, own)))
        && has_same_lines_changed(before, after, later)
}

/// Whether the hunk replaces some of `place`, or reaches it if it is empty.
fn touches(hunk: &Hunk, place: &Range<usize>) -> bool {
    match place.is_empty() {
        true => hunk.old.start <= place.start && place.start <= hunk.old.end,
        false => hunk.old.start < place.end && place.start < hunk.old.end,
    }
}

/// Whether each old line is the start of a new one, as when it has gained a comment.
fn are_extended(old: &[u8], new: &[u8]) -> bool {
    let starts = |old: &[u8], line: &[u8]| {
        let next = line.trim_ascii().strip_prefix(old).map(<[u8]>::first);
        next.is_some_and(|next| next.is_none_or(|byte| b" \t,;".contains(byte)))
    };
    let mut old = lines::split(old).map(<[u8]>::trim_ascii).filter(|it| !it.is_empty()).peekable();
    old.peek().is_some() && old.all(|old| lines::split(new).any(|line| starts(old, line)))
}

/// Whether `later` has had the change from `before` to `after` taken back: each place that it changed
/// is as it was, and what it added has not gone elsewhere in the file.
pub fn has_taken_back(before: &[u8], after: &[u8], later: &[u8]) -> bool {
    if later == after || later == before {
        return later != after;
    }
    let (own, since) = (hunks(before, after), hunks(before, later));
    let is_as_it_was = |own: &Hunk| !since.iter().any(|next| touches(next, &own.old));
    !own.is_empty() && own.iter().all(is_as_it_was) && !has_same_lines_changed(before, after, later)
}

/// Whether each line that the change added or removed is more or less frequent than in `before`.
fn has_same_lines_changed(before: &[u8], after: &[u8], later: &[u8]) -> bool {
    let mut counts: HashMap<&[u8], [usize; 3]> = HashMap::new();
    for (version, bytes) in [before, after, later].into_iter().enumerate() {
        lines::split(bytes).for_each(|line| counts.entry(line).or_default()[version] += 1);
    }
    let mut changed = counts.values().filter(|[before, after, _]| before != after).peekable();
    changed.peek().is_some()
        && changed.all(|[before, after, later]| later.cmp(before) == after.cmp(before))
}

#[cfg(test)]
mod tests {
    use super::{has_taken_back, holds_change};

    #[test]
    fn a_change_is_taken_back_only_where_its_place_is_as_it_was() {
        let replaced = [&b"a\nb\nC\n"[..], b"x\nb\nc\n"];
        assert_eq!(
            replaced.map(|it| has_taken_back(b"a\nb\nc\n", b"A\nb\nc\n", it)),
            [true, false]
        );
        let added = [&b"a\nb\nC\n"[..], b"a\nX\nb\nc\n", b"a\nb\nc\nx\n"];
        let found = added.map(|it| has_taken_back(b"a\nb\nc\n", b"a\nx\nb\nc\n", it));
        assert_eq!(found, [true, false, false]);
    }

    #[test]
    fn a_change_is_found_beside_a_later_one() {
        assert!(holds_change(b"a\nb\n", b"A\nb\n", b"A\nB\n"));
        assert!(holds_change(b"a\nb\nc\n", b"b\nc\n", b"B\nc\n"));
    }

    #[test]
    fn a_deleted_line_that_is_back_with_a_comment_is_not_deleted() {
        let later = [&b"a\nuse os # why\nb\n"[..], b"a\nuse osx\nb\n"];
        assert_eq!(later.map(|it| holds_change(b"a\nuse os\nb\n", b"a\nb\n", it)), [false, true]);
    }

    #[test]
    fn a_file_that_changed_elsewhere_does_not_have_it() {
        assert!(!holds_change(b"a\nb\n", b"A\nb\n", b"a\nB\n"));
        assert!(!holds_change(b"a\nb\nc\n", b"b\nc\n", b"a\nB\nc\n"));
    }

    #[test]
    fn another_edit_of_the_same_line_is_not_the_change() {
        assert!(!holds_change(b"a\nb\n", b"A\nb\n", b"x\nb\n"));
    }

    #[test]
    fn the_same_line_added_in_another_place_is_not_the_change() {
        assert!(!holds_change(b"a\nb\nc\nd\n", b"x\na\nb\nc\nd\n", b"a\nb\nc\nd\nx\n"));
    }
}
