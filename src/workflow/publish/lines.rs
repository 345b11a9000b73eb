//! A file's old text, with only those changes that touch some lines of its new text.
//!
//! Two writers' edits may lie side by side, so a run of changed lines is taken apart where that is
//! clear: added lines count one by one, and so does a line that is plainly another's new form.

use std::ops::{Range, RangeInclusive};

use crate::finding::lines;

/// How alike two lines must be for one to count as the other's new form.
const LEAST_LIKENESS: f64 = 0.6;
/// In a larger run of changed lines, no likeness is looked for.
const MOST_PAIRS: usize = 2_500;

/// Line indexes in the old text, and those that took their place in the new.
struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

impl Change {
    /// Its line numbers in the new text. A removal has those of the lines on both sides.
    fn numbers(&self) -> RangeInclusive<usize> {
        match self.new.is_empty() {
            true => self.new.start..=self.new.start + 1,
            false => self.new.start + 1..=self.new.end,
        }
    }
}

pub(super) struct Picked {
    pub text: Vec<u8>,
    /// The lines of each change that reaches beyond those asked for, and could not be taken apart.
    pub wider: Vec<RangeInclusive<usize>>,
}

struct Texts<'t> {
    old: Vec<&'t [u8]>,
    new: Vec<&'t [u8]>,
}

impl Texts<'_> {
    fn likest_pair(&self, Change { old, new }: &Change) -> Option<(usize, usize)> {
        let text = |line| String::from_utf8_lossy(lines::bare(line));
        let likeness =
            |(a, b): (usize, usize)| strsim::sorensen_dice(&text(self.old[a]), &text(self.new[b]));
        let pairs = (old.len() * new.len() <= MOST_PAIRS)
            .then(|| old.clone().flat_map(|a| new.clone().map(move |b| (a, b))))?;
        let scored = pairs.map(|pair| (likeness(pair), pair)).filter(|it| it.0 >= LEAST_LIKENESS);
        scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, pair)| pair)
    }

    fn take_apart(&self, run: Change, parts: &mut Vec<Change>) {
        let Change { old, new } = &run;
        if let Some((a, b)) = self.likest_pair(&run) {
            self.take_apart(Change { old: old.start..a, new: new.start..b }, parts);
            parts.push(Change { old: a..a + 1, new: b..b + 1 });
            self.take_apart(Change { old: a + 1..old.end, new: b + 1..new.end }, parts);
        } else if old.is_empty() || old.len() == new.len() {
            let old_line = |n: usize| (old.start + n).min(old.end);
            let line = |(n, at): (usize, usize)| Change {
                old: old_line(n)..old_line(n + 1),
                new: at..at + 1,
            };
            parts.extend(new.clone().enumerate().map(line));
        } else {
            parts.push(run);
        }
    }
}

/// `wanted` are line numbers in `new`, from 1.
pub(super) fn pick(old: &[u8], new: &[u8], wanted: &[RangeInclusive<usize>]) -> Picked {
    let texts = Texts { old: lines::split(old).collect(), new: lines::split(new).collect() };
    let mut parts = Vec::new();
    for (old, new) in lines::changed_runs(&texts.old, &texts.new) {
        texts.take_apart(Change { old, new }, &mut parts);
    }
    let is_wanted = |number: usize| wanted.iter().any(|range| range.contains(&number));
    let (mut kept, mut wider, mut done) = (Vec::<&[u8]>::new(), Vec::new(), 0);
    for change in parts.iter().filter(|change| change.numbers().any(is_wanted)) {
        kept.extend(&texts.old[done..change.old.start]);
        kept.extend(&texts.new[change.new.clone()]);
        done = change.old.end;
        let is_wider = !change.new.is_empty() && !change.numbers().all(is_wanted);
        wider.extend(is_wider.then(|| change.numbers()));
    }
    kept.extend(&texts.old[done..]);
    // A last line without an end may no longer be the last.
    let end: &[u8] =
        if texts.new.first().is_some_and(|it| it.ends_with(b"\r\n")) { b"\r\n" } else { b"\n" };
    let ended = |(number, line): (usize, &&[u8])| {
        [*line, if line.ends_with(b"\n") || number + 1 == kept.len() { b"" } else { end }].concat()
    };
    Picked { text: kept.iter().enumerate().flat_map(ended).collect(), wider }
}
