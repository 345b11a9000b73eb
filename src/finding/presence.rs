//! Whether a later version of a file still holds a change, for a fix whose commit was squashed.
//!
//! It errs towards "no": a change whose lines were edited again is not recognised.

use std::collections::HashMap;

use super::lines::{self, hunks};

/// Whether `later` has the change from `before` to `after`: the lines that it added are untouched,
/// and each line that it added or removed is more or less frequent than in `before`.
pub fn holds_change(before: &[u8], after: &[u8], later: &[u8]) -> bool {
    if later == after || later == before {
        return later != before;
    }
    let since = hunks(after, later);
    let is_untouched = hunks(before, after).iter().filter(|own| !own.new.is_empty()).all(|own| {
        since.iter().all(|next| next.old.end <= own.new.start || own.new.end <= next.old.start)
    });
    let mut counts: HashMap<&[u8], [usize; 3]> = HashMap::new();
    for (version, bytes) in [before, after, later].into_iter().enumerate() {
        lines::split(bytes).for_each(|line| counts.entry(line).or_default()[version] += 1);
    }
    let mut changed = counts.values().filter(|[before, after, _]| before != after).peekable();
    is_untouched
        && changed.peek().is_some()
        && changed.all(|[before, after, later]| later.cmp(before) == after.cmp(before))
}

#[cfg(test)]
mod tests {
    use super::holds_change;

    #[test]
    fn a_change_is_found_beside_a_later_one() {
        assert!(holds_change(b"a\nb\n", b"A\nb\n", b"A\nB\n"));
        assert!(holds_change(b"a\nb\nc\n", b"b\nc\n", b"B\nc\n"));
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
