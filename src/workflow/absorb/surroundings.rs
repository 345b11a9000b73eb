//! Whether a commit may have taken a finding away, judged without a linter.
//!
//! A finding can go and come back, as when an import is used for a while. So a commit that has it says
//! nothing of the later ones, unless none of those touches its function, a line with one of its words or a
//! linter's directive. Only across such commits may a search skip, or go by halves.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash as _, Hasher as _};
use std::ops::Range;

use crate::finding::{Text, lines};

/// A word that a file has more often is a keyword or the like, unless the finding marks it.
const MOST_USES: usize = 5;
const MOST_MARKED_WORDS: usize = 3;
/// A line with one of these may turn a rule off for a whole file, from anywhere in it.
const DIRECTIVES: &str = "noqa nolint isort disable enable ignore allow expect global globals";

pub(super) type Words = HashSet<Box<[u8]>>;

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_gap = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_';
    text.split(is_gap).filter(|word| !word.is_empty())
}

/// Those of the lines that one version has more often than the other.
pub(super) fn changed_words(old: &[u8], new: &[u8]) -> Words {
    let mut surplus = HashMap::<_, isize>::new();
    for (text, step) in [(old, 1), (new, -1)].into_iter().filter(|_| old != new) {
        lines::split(text).for_each(|line| *surplus.entry(line).or_default() += step);
    }
    let changed = surplus.into_iter().filter(|(_, surplus)| *surplus != 0);
    changed.flat_map(|(line, _)| words(line)).map(Box::from).collect()
}

/// A text as the lines that are not indented, each with what is under it.
pub(super) struct Blocks {
    starts: Vec<usize>,
    hashes: Vec<u64>,
}

impl Blocks {
    pub fn of(text: &[u8]) -> Self {
        let (mut starts, mut at) = (vec![0], 0);
        for line in lines::split(text) {
            let is_start = !line[0].is_ascii_whitespace() && !b")]}".contains(&line[0]);
            starts.extend((is_start && at > 0).then_some(at));
            at += line.len();
        }
        let hash = |(number, &start): (usize, &usize)| {
            let mut hasher = DefaultHasher::new();
            text[start..starts.get(number + 1).copied().unwrap_or(at)]
                .trim_ascii_end()
                .hash(&mut hasher);
            hasher.finish()
        };
        Self { hashes: starts.iter().enumerate().map(hash).collect(), starts }
    }
}

/// What a finding is likely to depend on.
pub(super) struct Surroundings {
    blocks: Vec<u64>,
    words: Words,
}

impl Surroundings {
    /// A finding without a `range` is about all the text. `inserted` is what its fix adds.
    pub fn of(text: &Text, blocks: &Blocks, range: Option<&Range<usize>>, inserted: &[u8]) -> Self {
        let (bytes, range) = (text.bytes(), range.cloned().unwrap_or(0..text.bytes().len()));
        let block_at = |at: usize| blocks.starts.partition_point(|&start| start <= at) - 1;
        let own = block_at(range.start)..=block_at(range.end.saturating_sub(1).max(range.start));
        let near = words(&bytes[text.lines_near(&range)]).chain(words(inserted));
        let mut uses = HashMap::<_, usize>::from_iter(near.map(|word| (word, 0)));
        words(bytes).for_each(|word| uses.get_mut(word).into_iter().for_each(|count| *count += 1));
        let rare = uses.into_iter().filter(|(_, count)| *count <= MOST_USES).map(|(word, _)| word);
        let marked = Vec::from_iter(words(&bytes[range]));
        let marked = marked.iter().copied().filter(|_| marked.len() <= MOST_MARKED_WORDS);
        Self {
            blocks: blocks.hashes[own].into(),
            words: rare.chain(marked).chain(words(DIRECTIVES.as_bytes())).map(Box::from).collect(),
        }
    }

    pub fn are_in(&self, blocks: &Blocks) -> bool {
        blocks.hashes.windows(self.blocks.len()).any(|window| window == self.blocks)
    }

    pub fn have_any_of(&self, words: &Words) -> bool {
        !self.words.is_disjoint(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "import os\n\ndef f():\n    return x == None\n\ndef g():\n    pass\n";

    fn may_take_away(marked: &str, other: &str) -> bool {
        let (text, start) = (Text::new(TEXT.into()), TEXT.find(marked).unwrap());
        let own = Surroundings::of(
            &text,
            &Blocks::of(text.bytes()),
            Some(&(start..start + marked.len())),
            b"",
        );
        !own.are_in(&Blocks::of(other.as_bytes()))
            || own.have_any_of(&changed_words(text.bytes(), other.as_bytes()))
    }

    #[test]
    fn a_line_with_one_of_its_words_may_take_a_finding_away() {
        assert!(may_take_away("os", &TEXT.replace("pass", "os.getcwd()")));
        assert!(!may_take_away("os", &TEXT.replace("pass", "cost()")));
    }

    #[test]
    fn so_may_any_change_in_its_function_and_none_beside_it() {
        assert!(may_take_away("None", &TEXT.replace("None\n", "None\n    more()\n")));
        assert!(!may_take_away("None", &TEXT.replace("None\n", "None\n\n\nmore()\n")));
    }
}
