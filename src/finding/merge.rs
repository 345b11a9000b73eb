//! A three-way merge that succeeds cleanly or not at all. It never writes a conflict marker.
//!
//! Unlike git's, it accepts changes on neighbouring lines: a fix next to someone's edit does not
//! collide with it.

use std::ops::Range;

use super::lines::{self, hunks, is_binary};

/// Both sides' changes to `base`, with the line ends of `ours`. `None` if they collide.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    if base == theirs || ours == theirs {
        return Some(ours.to_vec());
    }
    if base == ours {
        return Some(theirs.to_vec());
    }
    if [base, ours, theirs].into_iter().any(is_binary) {
        return None;
    }
    if let Some(convert) = lines::converter(base, ours) {
        return merge(&convert(base), ours, &convert(theirs));
    }
    let mut changes: Vec<(Range<usize>, &[u8])> = Vec::new();
    for side in [ours, theirs] {
        changes.extend(hunks(base, side).into_iter().map(|hunk| (hunk.old, &side[hunk.new])));
    }
    changes.sort_by_key(|(old, _)| (old.start, old.end));
    changes.dedup();
    let mut merged = Vec::with_capacity(ours.len());
    let mut done = 0;
    let mut previous = None;
    for (old, new) in changes {
        let same_point = previous.replace(old.clone()) == Some(old.clone());
        if old.start < done || same_point {
            return None;
        }
        merged.extend(&base[done..old.start]);
        // One side took away the last newline, and the other adds a line after it.
        if !new.is_empty() && merged.last().is_some_and(|&b| b != b'\n') {
            return None;
        }
        merged.extend(new);
        done = old.end;
    }
    merged.extend(&base[done..]);
    Some(merged)
}

/// `ours`, with those of the other side's changes that collide with none of its own.
pub fn merge_what_fits(base: &[u8], ours: &[u8], theirs: &[u8]) -> Vec<u8> {
    let own = hunks(base, ours);
    let collides = |old: &Range<usize>| {
        own.iter()
            .any(|own| own.old == *old || (own.old.start < old.end && old.start < own.old.end))
    };
    let (mut fitting, mut done) = (Vec::new(), 0);
    for hunk in hunks(base, theirs).into_iter().filter(|hunk| !collides(&hunk.old)) {
        fitting.extend([&base[done..hunk.old.start], &theirs[hunk.new]].concat());
        done = hunk.old.end;
    }
    fitting.extend(&base[done..]);
    merge(base, ours, &fitting).unwrap_or_else(|| ours.to_vec())
}

#[cfg(test)]
mod tests {
    use super::merge;

    #[test]
    fn neighbouring_lines_merge_and_the_same_line_does_not() {
        assert_eq!(merge(b"a\nb\n", b"A\nb\n", b"a\nB\n").unwrap(), b"A\nB\n");
        assert_eq!(merge(b"a\nb\n", b"A\nb\n", b"x\nb\n"), None);
    }

    #[test]
    fn two_insertions_at_one_point_collide_unless_they_are_the_same() {
        assert_eq!(merge(b"a\n", b"a\nx\n", b"a\ny\n"), None);
        assert_eq!(merge(b"a\nb\n", b"a\nb\nx\n", b"A\nb\nx\n").unwrap(), b"A\nb\nx\n");
    }

    #[test]
    fn our_line_ends_are_kept() {
        assert_eq!(merge(b"a\r\nb\r\n", b"A\nb\n", b"a\r\nB\r\n").unwrap(), b"A\nB\n");
    }
}
