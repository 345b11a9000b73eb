//! Which word of the old code became which word of the new.
//!
//! The surest links come first, and a word is linked only once. Each step takes time in proportion to
//! the words that it is given, however often they repeat.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::code::Code;

/// How many words in a row identify a place.
const PHRASE: usize = 4;
/// Among more edited lines than this, none is compared with each of the others.
const MOST_EDITED_LINES: usize = 64;
/// How many words are given to the diff at a time.
const DIFF_WINDOW: usize = 256;

/// The index of an old word and of a new one.
pub(super) type Link = (usize, usize);

/// Whether a line is linked without its header. Two functions may have the same body, so at first none is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bodies {
    WithHeaders,
    Alone,
}

/// Whether a line is linked although the old code has it more often. One of them may have been edited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Repeats {
    NoneLost,
    Any,
}

/// One version of the code, with the other version's word for each of its own.
#[derive(Default)]
pub(super) struct Side {
    pub code: Code,
    other: Vec<Option<usize>>,
}

impl Side {
    /// Gives the file's index.
    pub fn add(&mut self, bytes: &[u8]) -> usize {
        let file = self.code.add(bytes);
        self.other.resize(self.code.words.len(), None);
        file
    }

    pub fn other(&self, word: usize) -> Option<usize> {
        *self.other.get(word)?
    }

    fn is_free(&self, words: Range<usize>) -> bool {
        self.other[words].iter().all(Option::is_none)
    }

    /// The hash and the start of each phrase of free words in these files.
    fn phrases(&self, files: Range<usize>) -> impl Iterator<Item = (u64, usize)> {
        let starts = self.code.files[files].iter();
        let starts = starts.flat_map(|file| file.start..(file.end + 1).saturating_sub(PHRASE));
        starts
            .filter(|&at| self.is_free(at..at + PHRASE))
            .map(|at| (self.code.hash_of(at..at + PHRASE), at))
    }

    /// The free words that follow this one in its file.
    fn gap_after(&self, word: usize) -> Range<usize> {
        let end = self.code.file_around(word).end;
        word + 1..(word + 1..end).find(|&at| self.other[at].is_some()).unwrap_or(end)
    }

    fn gap_before(&self, word: usize) -> Range<usize> {
        let start = self.code.file_around(word).start;
        (start..word).rfind(|&at| self.other[at].is_some()).map_or(start, |at| at + 1)..word
    }
}

#[derive(Default)]
pub(super) struct Links {
    pub old: Side,
    pub new: Side,
}

impl Links {
    fn link(&mut self, (old, new): Link) {
        if self.old.other[old].is_none() && self.new.other[new].is_none() {
            (self.old.other[old], self.new.other[new]) = (Some(new), Some(old));
        }
    }

    fn can_link(&self, (old, new): Link) -> bool {
        self.old.code.words[old] == self.new.code.words[new]
            && self.old.other[old].is_none()
            && self.new.other[new].is_none()
    }

    /// How many words could be linked from here on, within both files.
    fn run_from(&self, (old, new): Link) -> usize {
        let words =
            (old..self.old.code.file_around(old).end).zip(new..self.new.code.file_around(new).end);
        words.take_while(|&link| self.can_link(link)).count()
    }

    fn run_before(&self, (old, new): Link) -> usize {
        let words = (self.old.code.file_around(old).start..old).rev();
        let words = words.zip((self.new.code.file_around(new).start..new).rev());
        words.take_while(|&link| self.can_link(link)).count()
    }

    /// Links these old lines to the words that lie as far from them as the two of `like` do.
    fn link_lines(&mut self, lines: Range<usize>, like: Link, bodies: Bodies) {
        for line in lines {
            let words = self.old.code.lines[line].words.clone();
            let new = self.new.code.line_number(words.start + like.1 - like.0);
            if self.link_headers(line, new) || bodies == Bodies::Alone {
                words.for_each(|word| self.link((word, word + like.1 - like.0)));
            }
        }
    }

    /// Whether an old line's header is above a new line. Headers that are free and alike are linked.
    fn link_headers(&mut self, old: usize, new: usize) -> bool {
        let (before, after, mut alike) = (&self.old.code, &self.new.code, Vec::new());
        for (old, new) in before.ancestors(old).zip(after.ancestors(new)) {
            let Some(header) = before.lines[old].header else { break };
            if let Some(now) = self.line_after(header) {
                if after.ancestors(new).any(|above| above == now) {
                    break;
                }
                return false;
            }
            let Some(other) = after.lines[new].header else { return false };
            let (words, other) =
                (before.lines[header].words.clone(), after.lines[other].words.clone());
            if words.len() != other.len()
                || !words.clone().zip(other.clone()).all(|it| self.can_link(it))
            {
                return false;
            }
            alike.extend(words.zip(other));
        }
        alike.into_iter().for_each(|link| self.link(link));
        true
    }

    /// For two versions of one file: their ends, and the lines that they share.
    pub fn link_file(&mut self, old: usize, new: usize, bodies: Bodies) {
        let (before, after) = (&self.old.code.files[old], &self.new.code.files[new]);
        let ends = [(before.start, after.start), (before.end - 1, after.end - 1)];
        self.link(ends[1]);
        self.link_shared_lines((old..old + 1, new..new + 1), &ends, bodies);
        self.link(ends[0]);
    }

    /// For what has moved from any file to any other.
    pub fn link_across_files(&mut self, bodies: Bodies) {
        let files = (0..self.old.code.files.len(), 0..self.new.code.files.len());
        self.link_shared_lines(files, &[], bodies);
    }

    /// Grows runs of whole lines from `known` links and from phrases that each side has once. Then
    /// does the same for phrases that each side has equally often, taken in order.
    fn link_shared_lines(
        &mut self,
        (old, new): (Range<usize>, Range<usize>),
        known: &[Link],
        bodies: Bodies,
    ) {
        for most_repeats in [1, usize::MAX] {
            let old = self.old.phrases(old.clone()).map(|(hash, at)| (hash, false, at));
            let new = self.new.phrases(new.clone()).map(|(hash, at)| (hash, true, at));
            let mut phrases = Vec::from_iter(old.chain(new));
            phrases.sort_unstable();
            let mut seeds = Vec::from(known);
            for same in phrases.chunk_by(|a, b| a.0 == b.0) {
                let (old, new) = same.split_at(same.partition_point(|(_, is_new, _)| !is_new));
                if old.len() == new.len() && old.len() <= most_repeats {
                    seeds.extend(old.iter().zip(new).map(|(old, new)| (old.2, new.2)));
                }
            }
            seeds.sort_unstable();
            self.grow(&seeds, bodies);
        }
    }

    /// Downwards first, since a body follows the line that names it. A run does not end in such a
    /// line, which belongs with its body.
    fn grow(&mut self, seeds: &[Link], bodies: Bodies) {
        let (mut starts, mut tried) = (Vec::new(), (0..0, 0));
        for &(old, new) in seeds {
            let shift = new.wrapping_sub(old);
            if tried.0.contains(&old) && tried.1 == shift {
                continue;
            }
            let run = old..old + self.run_from((old, new));
            let is_linked = self.old.other[old] == Some(new);
            if run.is_empty() && !is_linked {
                continue;
            }
            let first = self.old.code.line(old).words.start;
            let first = first.max(old - if first < old { self.run_before((old, new)) } else { 0 });
            let mut lines = self.old.code.lines_within(&(first..run.end));
            while !lines.is_empty() && self.old.code.is_header(lines.end - 1) {
                lines.end -= 1;
            }
            if is_linked || !lines.is_empty() {
                starts.push((first, first + new - old));
            }
            self.link_lines(lines, (old, new), bodies);
            tried = (run, shift);
        }
        for (old, new) in starts {
            let lines = self.old.code.lines_within(&(old - self.run_before((old, new))..old));
            self.link_lines(lines, (old, new), bodies);
        }
    }

    /// The new line that an old one has become, going by the last of its first words that is linked.
    fn line_after(&self, line: usize) -> Option<usize> {
        let word = self.old.code.start_of(line).rev().find_map(|word| self.old.other[word])?;
        Some(self.new.code.line_number(word))
    }

    /// For two versions of one file: lines that have moved alone, under the same header.
    pub fn link_moved_lines(&mut self, old: usize, new: usize, repeats: Repeats) {
        let surplus = (repeats == Repeats::NoneLost).then(|| {
            let mut surplus = HashMap::<_, isize>::new();
            for (side, file, step) in [(&self.old, old, 1), (&self.new, new, -1)] {
                let lines = &side.code.lines[side.code.lines_within(&side.code.files[file])];
                for line in lines.iter().filter(|line| side.is_free(line.words.clone())) {
                    *surplus.entry(side.code.hash_of(line.words.clone())).or_default() += step;
                }
            }
            surplus
        });
        let mut free: HashMap<_, VecDeque<_>> = HashMap::new();
        let code = &self.new.code;
        for line in &code.lines[code.lines_within(&code.files[new])] {
            if self.new.is_free(line.words.clone()) {
                let key = (code.hash_of(line.words.clone()), line.header);
                if surplus.as_ref().is_none_or(|it| it[&key.0] <= 0) {
                    free.entry(key).or_default().push_back(line.words.start);
                }
            }
        }
        for number in self.old.code.lines_within(&self.old.code.files[old]) {
            let line = &self.old.code.lines[number];
            let header = line.header.map(|header| self.line_after(header));
            if header == Some(None) || !self.old.is_free(line.words.clone()) {
                continue;
            }
            let key = (self.old.code.hash_of(line.words.clone()), header.flatten());
            if let Some(start) = free.get_mut(&key).and_then(VecDeque::pop_front) {
                self.link_lines(number..number + 1, (line.words.start, start), Bodies::Alone);
            }
        }
    }

    /// What was edited in place: lines that are alike, and then whatever words are left.
    pub fn link_edits(&mut self) {
        for (old, new) in self.gaps() {
            self.link_similar_lines(&old, &new);
        }
        for (old, new) in self.gaps() {
            self.link_by_diff(old, new);
        }
    }

    /// Each run of free old words, with the free new words that have the same neighbour.
    fn gaps(&self) -> Vec<(Range<usize>, Range<usize>)> {
        let mut gaps = Vec::new();
        let links = self.old.other.iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?)));
        for (old, new) in links {
            let before = (self.old.gap_before(old), self.new.gap_before(new));
            let after = (self.old.gap_after(old), self.new.gap_after(new));
            gaps.extend(
                [before, after].into_iter().filter(|it| !it.0.is_empty() && !it.1.is_empty()),
            );
        }
        gaps.dedup();
        gaps
    }

    /// The pairs of an old and a new line that share most of their first words, the most alike first.
    fn similar_lines(&self, old: &Range<usize>, new: &Range<usize>) -> Vec<(usize, usize)> {
        let (before, after) = (&self.old.code, &self.new.code);
        let (old, new) = (before.lines_within(old), after.lines_within(new));
        if old.len().min(new.len()) > MOST_EDITED_LINES {
            return Vec::new();
        }
        let mut pairs = Vec::new();
        for (old, new) in old.flat_map(|old| new.clone().map(move |new| (old, new))) {
            let (a, b) = (&before.words[before.start_of(old)], &after.words[after.start_of(new)]);
            let (fewer, more) = if a.len() < b.len() { (a, b) } else { (b, a) };
            let shared = fewer.iter().filter(|word| more.contains(word)).count();
            if shared * 2 > fewer.len() {
                pairs.push((Reverse(shared * 1000 / (a.len() + b.len())), old, new));
            }
        }
        pairs.sort_unstable();
        pairs.into_iter().map(|(_, old, new)| (old, new)).collect()
    }

    /// Old lines with one text keep their order, whichever of them were edited.
    fn link_similar_lines(&mut self, old: &Range<usize>, new: &Range<usize>) {
        let (before, after) = (&self.old.code, &self.new.code);
        let mut by_text = HashMap::<_, (BTreeSet<_>, BTreeSet<_>)>::new();
        let (mut taken_old, mut taken_new) = (HashSet::new(), HashSet::new());
        for (old, new) in self.similar_lines(old, new) {
            let (words, other) = (before.lines[old].words.clone(), after.lines[new].words.clone());
            let is_free = self.old.is_free(words.clone()) && self.new.is_free(other);
            if is_free && !taken_old.contains(&old) && taken_new.insert(new) {
                taken_old.insert(old);
                let twins = by_text.entry(before.hash_of(words)).or_default();
                twins.0.insert(old);
                twins.1.insert(new);
            }
        }
        for (old, new) in by_text.into_values().flat_map(|(old, new)| old.into_iter().zip(new)) {
            let (old, new) = (&self.old.code.lines[old].words, &self.new.code.lines[new].words);
            self.link_by_diff(old.clone(), new.clone());
        }
    }

    /// Of each window but the last, only the first half is believed.
    fn link_by_diff(&mut self, mut old: Range<usize>, mut new: Range<usize>) {
        while !old.is_empty() && !new.is_empty() {
            let window =
                |words: &Range<usize>| words.start..words.end.min(words.start + DIFF_WINDOW);
            let (a, b) = (&self.old.code.words[window(&old)], &self.new.code.words[window(&new)]);
            let is_last = a.len() == old.len() && b.len() == new.len();
            let believed = if is_last { DIFF_WINDOW } else { DIFF_WINDOW / 2 };
            let ops = capture_diff_slices(Algorithm::Myers, a, b);
            let equal = ops.iter().filter(|op| op.tag() == DiffTag::Equal);
            let links = equal.flat_map(|op| op.old_range().zip(op.new_range()));
            let mut next = (old.start + believed, new.start + believed);
            for (a, b) in links {
                if a.max(b) >= believed {
                    let beyond = a.max(b) - believed;
                    next = (
                        old.start + a.saturating_sub(beyond),
                        new.start + b.saturating_sub(beyond),
                    );
                    break;
                }
                self.link((old.start + a, new.start + b));
            }
            (old.start, new.start) = next;
        }
    }
}
