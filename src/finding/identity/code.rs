//! Files as the matcher sees them: words, in lines that are nested by their indentation.
//!
//! Spaces, quotes, brackets and letter case are left out, since formatters change those. No language
//! is parsed.

use std::ops::Range;

use crate::finding::lines;
use crate::text::BOM;

/// A word's hash. Each file begins and ends with a word that no text has.
pub(super) type Word = u64;
const START: Word = 0;
const END: Word = 1;

/// How much of a line counts on each side of a word, so that a minified file costs no more than another.
const NEAR_WORDS: usize = 24;
const MOST_ANCESTORS: usize = 16;

pub(super) struct Line {
    pub words: Range<usize>,
    /// The nearest line above that is indented less, such as its function's first.
    pub header: Option<usize>,
    pub file: usize,
}

/// Several files in a row. Words, lines and files are known by their indexes.
#[derive(Default)]
pub(super) struct Code {
    pub words: Vec<Word>,
    pub lines: Vec<Line>,
    /// The words of each.
    pub files: Vec<Range<usize>>,
    /// For each word: where it ends in its file, and its line.
    ends: Vec<usize>,
    line_numbers: Vec<usize>,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// FNV-1a, over bytes or words.
pub(super) fn hash(parts: impl IntoIterator<Item = u64>) -> Word {
    let mix = |sum: u64, part: u64| (sum.rotate_left(5) ^ part).wrapping_mul(0x0100_0000_01b3);
    parts.into_iter().fold(0xcbf2_9ce4_8422_2325, mix)
}

fn word(bytes: &[u8]) -> Word {
    hash(bytes.iter().map(|byte| byte.to_ascii_lowercase().into()))
}

/// Each with its end.
fn words_in(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let runs = bytes.chunk_by(|&a, &b| is_in_word(a) == is_in_word(b)).scan(0, |end, run| {
        *end += run.len();
        Some((*end, run))
    });
    runs.filter(|(_, run)| is_in_word(run[0]))
}

/// The word that a finding is tied to, with its end: the first that it marks, or else the next in its
/// line, the one before in its line, or the next in the file.
pub(super) fn word_at(bytes: &[u8], marked: &Range<usize>) -> Option<(usize, Word)> {
    let offset =
        marked.start.max(if bytes.starts_with(BOM) { BOM.len() } else { 0 }).min(bytes.len());
    let is_stop =
        |&at: &usize| is_in_word(bytes[at]) || (bytes[at] == b'\n' && !marked.contains(&at));
    let near = [(offset..bytes.len()).find(is_stop), (0..offset).rfind(is_stop)];
    let inside = near.into_iter().flatten().find(|&at| bytes[at] != b'\n');
    let inside = inside.or_else(|| (offset..bytes.len()).find(|&at| is_in_word(bytes[at])))?;
    let start = (0..inside).rfind(|&at| !is_in_word(bytes[at])).map_or(0, |at| at + 1);
    let end = (inside..bytes.len()).find(|&at| !is_in_word(bytes[at])).unwrap_or(bytes.len());
    Some((end, word(lines::bare(&bytes[start..end]))))
}

impl Code {
    /// Gives the file's index.
    pub fn add(&mut self, bytes: &[u8]) -> usize {
        let (file, first) = (self.files.len(), self.words.len());
        self.add_line(None, [(0, START)]);
        // The indentation and the index of each line that a later one may be under.
        let (mut open, mut end) = (Vec::<(usize, usize)>::new(), 0);
        for whole in lines::split(bytes) {
            let line = lines::bare(whole);
            let start = end + if whole.starts_with(BOM) { BOM.len() } else { 0 };
            end += whole.len();
            let words = Vec::from_iter(words_in(line).map(|(end, it)| (start + end, word(it))));
            // A formatter puts a list on one line or each item on its own, and may sort it.
            let is_item = words.len() == 1 && line.trim_ascii_end().ends_with(b",");
            if is_item && !open.is_empty() {
                self.extend_line(words);
            } else if !words.is_empty() {
                let indent = line.len() - line.trim_ascii_start().len();
                open.truncate(open.partition_point(|&(above, _)| above < indent));
                let header = open.last().map(|&(_, line)| line);
                open.push((indent, self.lines.len()));
                self.add_line(header, words);
            }
        }
        self.add_line(None, [(usize::MAX, END)]);
        self.files.push(first..self.words.len());
        file
    }

    fn add_line(&mut self, header: Option<usize>, words: impl IntoIterator<Item = (usize, Word)>) {
        let at = self.words.len();
        self.lines.push(Line { words: at..at, header, file: self.files.len() });
        self.extend_line(words);
    }

    fn extend_line(&mut self, words: impl IntoIterator<Item = (usize, Word)>) {
        let line = self.lines.len() - 1;
        for (end, word) in words {
            self.words.push(word);
            self.ends.push(end);
            self.line_numbers.push(line);
        }
        self.lines[line].words.end = self.words.len();
    }

    /// The first word of a file that ends at this offset or later.
    pub fn word_ending_at(&self, file: usize, offset: usize) -> usize {
        let words = self.files[file].clone();
        words.start + self.ends[words].partition_point(|&end| end < offset)
    }

    pub fn line_number(&self, word: usize) -> usize {
        self.line_numbers[word]
    }

    pub fn line(&self, word: usize) -> &Line {
        &self.lines[self.line_numbers[word]]
    }

    /// The words of the file that this one is in.
    pub fn file_around(&self, word: usize) -> Range<usize> {
        self.files[self.line(word).file].clone()
    }

    /// The lines that lie wholly among these words.
    pub fn lines_within(&self, words: &Range<usize>) -> Range<usize> {
        let first = self.lines.partition_point(|line| line.words.start < words.start);
        first..self.lines.partition_point(|line| line.words.end <= words.end).max(first)
    }

    /// Its line's words, up to a limit on each side.
    pub fn near(&self, word: usize) -> Range<usize> {
        let line = &self.line(word).words;
        line.start.max(word.saturating_sub(NEAR_WORDS))..line.end.min(word + NEAR_WORDS)
    }

    /// The first words of a line, up to that limit.
    pub fn start_of(&self, line: usize) -> Range<usize> {
        self.near(self.lines[line].words.start)
    }

    /// A line, its header, and so on outwards.
    pub fn ancestors(&self, line: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(line), |&line| self.lines[line].header).take(MOST_ANCESTORS)
    }

    pub fn is_header(&self, line: usize) -> bool {
        self.lines.get(line + 1).is_some_and(|next| next.header == Some(line))
    }

    /// Whether it is in the text, and no mark of a file's start or end.
    pub fn is_text(&self, word: usize) -> bool {
        self.words.get(word).is_some_and(|&word| word > END)
    }

    pub fn hash_of(&self, words: Range<usize>) -> Word {
        hash(self.words[words].iter().copied())
    }
}
