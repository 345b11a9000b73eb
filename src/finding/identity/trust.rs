//! Whether a link shows that a piece of code is the same piece, and not only that it reads the same.
//!
//! A short line that goes from one function while its twin appears in another has not moved. A long
//! block has, and so has a function with its first line.

use super::links::{Link, Links};

/// This many words in a row have moved, wherever they went.
const BLOCK_WORDS: usize = 12;
/// Code that is in no block needs fewer, to count as moved to another file.
const STATEMENT_WORDS: usize = 5;
/// With this many on each side of a word, only the line breaks around it have changed.
const UNBROKEN_WORDS: usize = 2;
/// How far the ends of a block are looked for.
const MOST_BLOCK_WORDS: usize = 512;

impl Links {
    /// `is_same_file` holds for a renamed file too.
    pub fn is_same_code(&self, link: Link, is_same_file: bool) -> bool {
        let (before, after) = self.unbroken_around(link);
        let is_alike = before.min(after) >= UNBROKEN_WORDS || self.has_alike_lines(link);
        let moved_together = before + 1 + after;
        is_alike
            && (moved_together >= BLOCK_WORDS || self.stays(link, is_same_file, moved_together))
    }

    /// How many of the words on each side are still its neighbours, up to a block's worth.
    fn unbroken_around(&self, (old, new): Link) -> (usize, usize) {
        let is_linked =
            |&(old, new): &Link| self.old.code.is_text(old) && self.old.other(old) == Some(new);
        let before = (0..old).rev().zip((0..new).rev()).take(BLOCK_WORDS).take_while(is_linked);
        let after = (old + 1..).zip(new + 1..).take(BLOCK_WORDS).take_while(is_linked);
        (before.count(), after.count())
    }

    /// Whether most of the shorter line is in the other, or the old one has only been split.
    fn has_alike_lines(&self, link: Link) -> bool {
        let (old, new) = (self.old.code.near(link.0), self.new.code.near(link.1));
        let shared = old.clone().filter_map(|it| self.old.other(it)).filter(|it| new.contains(it));
        let is_whole = old.len() > 1
            && old.clone().all(|it| self.old.other(it) == (it + link.1).checked_sub(link.0));
        is_whole || shared.count() * 2 > old.len().min(new.len())
    }

    /// Whether it is still under its header, if that is anywhere. A block whose header was renamed must
    /// also be where it was, or it is another one that only reads alike.
    fn stays(&self, (old, new): Link, is_same_file: bool, moved_together: usize) -> bool {
        let (before, after) = (&self.old.code, &self.new.code);
        let Some(header) = before.line(old).header else {
            return is_same_file || moved_together >= STATEMENT_WORDS;
        };
        let (block, header) = (header, before.start_of(header));
        let now = header.clone().filter_map(|word| self.old.other(word));
        let now = Vec::from_iter(now.map(|word| after.line_number(word)));
        let is_gone = now.len() * 2 <= header.len();
        let is_under = (is_gone && is_same_file)
            || after.ancestors(after.line_number(new)).any(|it| now.contains(&it));
        let has_no_new_word =
            |&line: &usize| after.start_of(line).all(|it| self.new.other(it).is_some());
        let is_renamed = now.len() < header.len() && !now.first().is_some_and(has_no_new_word);
        is_under && (!is_renamed || self.has_a_neighbour_left((old, new), block))
    }

    /// Whether the linked word that is nearest to a block is still so, above it or below it.
    fn has_a_neighbour_left(&self, (old, new): Link, header: usize) -> bool {
        let code = &self.old.code;
        let mut below = code.lines[header + 1..].iter().take(MOST_BLOCK_WORDS);
        let Some(next) = below.find(|line| line.header < Some(header)) else { return true };
        let block = code.lines[header].words.start..next.words.start;
        let nearest = |origins: &mut dyn Iterator<Item = Option<usize>>| {
            origins.take(MOST_BLOCK_WORDS).flatten().find(|word| !block.contains(word))
        };
        let (own, origin) = (|it| self.old.other(it).map(|_| it), |it| self.new.other(it));
        let above =
            nearest(&mut (0..old).rev().map(own)).zip(nearest(&mut (0..new).rev().map(origin)));
        let below = nearest(&mut (old..).map(own)).zip(nearest(&mut (new..).map(origin)));
        [above, below].iter().any(|both| both.is_none_or(|(before, after)| before == after))
    }
}
