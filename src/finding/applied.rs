//! Carries positions from the text that a linter saw to a file as it is now.
//!
//! Earlier fixes from the same report are known to the byte, so two fixes on one line both apply,
//! unless their ranges touch.
//! Every other change (uncommitted work set aside, a formatter, a commit) is found by comparing
//! lines, and an edit in a line that changed has no place, unless only its spacing changed.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use super::lines::{self, Hunk};
use super::together::{self, Edited};
use super::{Misfit, Splice, Text};

/// The edits of one report that one file has already.
#[derive(Debug, Clone)]
pub struct AppliedEdits {
    seen: Rc<Text>,
    applied: BTreeSet<Splice>,
}

impl AppliedEdits {
    pub fn new(seen: Rc<Text>) -> Self {
        Self { seen, applied: BTreeSet::new() }
    }

    /// Notes a fix as made. One that overlaps an earlier one is passed over.
    pub fn record(&mut self, fix: &[Splice]) {
        if self.fresh(fix).is_ok() {
            self.applied.extend(fix.iter().cloned());
        }
    }

    /// The edits that no earlier fix has made.
    fn fresh<'a>(&self, fix: &'a [Splice]) -> Result<Vec<&'a Splice>, Misfit> {
        let fresh: Vec<_> = fix.iter().filter(|splice| !self.applied.contains(splice)).collect();
        // Applied splices do not overlap each other, so only the neighbours can overlap.
        let overlaps = |splice: &&Splice| {
            let before = self.applied.range::<Splice, _>(..*splice).next_back();
            let after =
                self.applied.range::<Splice, _>(*splice..).take_while(|s| s.start < splice.end);
            before.into_iter().chain(after).any(|other| other.overlaps(splice))
        };
        if fresh.iter().any(overlaps) { Err(Misfit::Overlap) } else { Ok(fresh) }
    }

    /// Where splices of the seen text, in order, lie after the earlier fixes.
    fn shifted<'a>(&self, splices: impl IntoIterator<Item = &'a Splice>) -> Vec<Range<usize>> {
        let (mut earlier, mut added, mut removed) = (self.applied.iter().peekable(), 0, 0);
        let shift = |splice: &Splice| {
            while let Some(other) = earlier.next_if(|other| *other < splice) {
                (added, removed) = (added + other.text.len(), removed + other.range().len());
            }
            let start = (splice.start + added).saturating_sub(removed);
            start..start + splice.range().len()
        };
        splices.into_iter().map(shift).collect()
    }

    /// Whether a fresh edit meets one of another fix, so that the two might run together.
    fn touches_another(&self, fix: &[Splice], splice: &Splice) -> bool {
        let before = self.applied.range::<Splice, _>(..splice).rev();
        let after = self.applied.range::<Splice, _>(splice..);
        let before = before.take_while(|other| other.end >= splice.start);
        let mut near = before.chain(after.take_while(|other| other.start <= splice.end));
        near.any(|other| !fix.contains(other) && splice.touches(other, self.seen.bytes()))
    }

    fn expected(&self) -> Vec<u8> {
        let edits = self.applied.iter().map(|splice| (splice.range(), &*splice.text));
        Edited::new(self.seen.bytes(), edits).after
    }

    /// `current` with the whole fix made. What earlier fixes already did is not done again.
    pub fn apply(&self, fix: &[Splice], current: &[u8]) -> Result<Vec<u8>, Misfit> {
        self.apply_if(fix, current, &|edited| together::check(self.seen.bytes(), fix, edited))
    }

    /// The same where only the places must fit, as when a linter looks at the result.
    pub fn apply_wherever_it_fits(
        &self,
        fix: &[Splice],
        current: &[u8],
    ) -> Result<Vec<u8>, Misfit> {
        self.apply_if(fix, current, &|_| Ok(()))
    }

    fn apply_if(
        &self,
        fix: &[Splice],
        current: &[u8],
        check: &dyn Fn(&Edited<'_>) -> Result<(), Misfit>,
    ) -> Result<Vec<u8>, Misfit> {
        let fresh = self.fresh(fix)?;
        if fresh.iter().any(|splice| self.touches_another(fix, splice)) {
            return Err(Misfit::Touch);
        }
        let expected = self.expected();
        if expected != current
            && let Some(convert) = lines::converter(current, &expected)
            && let Some(back) = lines::converter(&expected, current)
        {
            return self.apply_if(fix, &convert(current), check).map(|fixed| back(&fixed));
        }
        let hunks = lines::hunks(&expected, current);
        let mut edits = Vec::with_capacity(fresh.len());
        for (splice, shifted) in fresh.iter().zip(self.shifted(fresh.iter().copied())) {
            let range = carry(shifted, &hunks, &expected, current).ok_or(Misfit::Changed)?;
            if edits.last().is_some_and(|(last, _): &(Range<usize>, _)| last.end > range.start) {
                return Err(Misfit::Changed);
            }
            edits.push((range, &*splice.text));
        }
        let edited = Edited::new(current, edits);
        check(&edited).map(|()| edited.after)
    }

    /// Where a range of the seen text is now, as nearly as can be told. For display only.
    pub fn locate(&self, range: Range<usize>, current: &[u8]) -> Range<usize> {
        let probe = Splice { start: range.start, end: range.end, order: 0, text: [].into() };
        let (range, expected) = (self.shifted([&probe]).remove(0), self.expected());
        let hunks = lines::hunks(&expected, current);
        let exact = carry(range.clone(), &hunks, &expected, current)
            .filter(|_| self.fresh(&[probe]).is_ok());
        exact.unwrap_or_else(|| {
            let start = match hunks.iter().rfind(|hunk| hunk.old.start <= range.start) {
                Some(hunk) if range.start < hunk.old.end => hunk.new.start,
                Some(hunk) => hunk.new.end + (range.start - hunk.old.end),
                None => range.start,
            };
            start.min(current.len())..start.min(current.len())
        })
    }
}

/// The same bytes in `new`, if no hunk changed them.
fn carry(range: Range<usize>, hunks: &[Hunk], old: &[u8], new: &[u8]) -> Option<Range<usize>> {
    let wanted = old.get(range.clone())?;
    // An insertion belongs to the line that it is in, or at the start of.
    let at_open_end = range.start == old.len() && !old.ends_with(b"\n");
    let first = range.start.saturating_sub(usize::from(at_open_end));
    let reach = range.end.max(first + 1);
    let index = hunks.partition_point(|hunk| hunk.old.end <= first);
    let start = match hunks.get(index).filter(|hunk| hunk.old.start < reach) {
        Some(hunk) if hunk.old.start <= range.start && range.end <= hunk.old.end => {
            respaced(&range, hunk, old, new)?
        }
        Some(_) => return None,
        None => hunks[..index]
            .last()
            .map_or(range.start, |hunk| range.start - hunk.old.end + hunk.new.end),
    };
    (new.get(start..start + wanted.len())? == wanted).then_some(start..start + wanted.len())
}

/// Where `range` starts in a hunk that changed nothing but spacing.
fn respaced(range: &Range<usize>, hunk: &Hunk, old: &[u8], new: &[u8]) -> Option<usize> {
    let marks = |bytes: &[u8], within: &Range<usize>| -> Vec<usize> {
        within.clone().filter(|&at| !bytes[at].is_ascii_whitespace()).collect()
    };
    let (old_marks, new_marks) = (marks(old, &hunk.old), marks(new, &hunk.new));
    if !old_marks.iter().map(|&at| old[at]).eq(new_marks.iter().map(|&at| new[at])) {
        return None;
    }
    match old_marks.binary_search(&range.start) {
        Ok(index) => Some(new_marks[index]),
        Err(index) => {
            let before =
                index.checked_sub(1).filter(|&before| old_marks[before] + 1 == range.start)?;
            Some(new_marks[before] + 1)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn splice(start: usize, end: usize, text: &str) -> Splice {
        Splice { start, end, order: 0, text: text.as_bytes().into() }
    }

    fn applied(seen: &str) -> AppliedEdits {
        AppliedEdits::new(Rc::new(Text::new(seen.into())))
    }

    fn apply_in_order(seen: &str, fixes: &[Splice]) -> Vec<u8> {
        let mut applied = applied(seen);
        fixes.iter().map(std::slice::from_ref).fold(seen.into(), |current, fix| {
            let next = applied.apply(fix, &current).unwrap();
            applied.record(fix);
            next
        })
    }

    #[test]
    fn an_edit_follows_its_line_and_not_a_changed_one() {
        let fix = [splice(6, 7, "Y")];
        assert_eq!(
            applied("a = 1\ny = 2\n").apply(&fix, b"new\na = 1\ny = 2\n").unwrap(),
            b"new\na = 1\nY = 2\n"
        );
        assert_eq!(applied("a = 1\ny = 2\n").apply(&fix, b"a = 1\ny = 3\n"), Err(Misfit::Changed));
        assert_eq!(
            applied("a = 1\ny = 2\n").apply(&fix, b"a=1\n  y=2\n").unwrap(),
            b"a=1\n  Y=2\n"
        );
    }

    /// A text, and fixes on it that do not touch, in the text's order and shuffled.
    fn cases() -> impl Strategy<Value = (String, Vec<Splice>, Vec<Splice>)> {
        prop::collection::vec(("[ab\n]{1,4}", "[ab\n]{0,3}", "[XY\n]{0,3}"), 1..8).prop_flat_map(
            |parts| {
                let (mut seen, mut fixes) = (String::new(), Vec::new());
                for (kept, old, new) in parts {
                    seen += &kept;
                    fixes.push(splice(seen.len(), seen.len() + old.len(), &new));
                    seen += &old;
                }
                (Just(seen), Just(fixes.clone()), Just(fixes).prop_shuffle())
            },
        )
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 2000, ..Config::default() })]

        #[test]
        fn any_order_of_fixes_gives_the_same_file((seen, fixes, shuffled) in cases()) {
            let at_once: BTreeSet<_> = fixes.iter().collect();
            let wanted = Edited::new(seen.as_bytes(), at_once.iter().map(|s| (s.range(), &*s.text))).after;
            prop_assert_eq!(apply_in_order(&seen, &shuffled), wanted);
        }

        #[test]
        fn no_later_text_makes_mapping_panic((seen, fixes, _) in cases(), current in "[abX \r\n]{0,24}") {
            let mut applied = applied(&seen);
            applied.record(&fixes[..1]);
            let _ = applied.apply(&fixes[fixes.len() - 1..], current.as_bytes());
            let shown = applied.locate(0..seen.len(), current.as_bytes());
            prop_assert!(shown.end <= current.len());
        }
    }
}
