//! How well a finding fits one version of its file.
//!
//! Most reports carry no hash of the text that they were made from. What they do say (ranges,
//! quoted lines, names in the message) is enough to tell versions apart and to notice drift.

use std::ops::Range;

use super::{Edit, Finding, Span, Splice, Text, Witness};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It cannot have been made from this text.
    Wrong,
    /// A range cuts through a word or leaves its line, which is odd but not impossible.
    Odd,
    /// The lines that it quotes are in another place.
    Moved,
    Silent,
    /// What it quotes or names is there.
    Confirmed,
}

/// `place` and `edits` are the finding's own, in the file whose version `text` is.
pub fn fit(finding: &Finding, place: Option<&Span>, edits: &[&Edit], text: &Text) -> Fit {
    let Ok(splices) = edits.iter().map(|edit| edit.place(text)).collect::<Result<Vec<_>, _>>()
    else {
        return Fit::Wrong;
    };
    if edits.iter().any(|edit| edit.witness != Witness::None) {
        // Quoted lines that are found elsewhere are evidence for the edit, but not for the version.
        let stays =
            |(edit, splice): (&&Edit, &Splice)| text.range(&edit.span) == Some(splice.range());
        return if edits.iter().zip(&splices).all(stays) { Fit::Confirmed } else { Fit::Moved };
    }
    let bytes = text.bytes();
    let marked = place.map(|span| text.range(span));
    let ranges = || marked.iter().flatten().cloned().chain(splices.iter().map(Splice::range));
    let names: Vec<_> = quoted(&finding.title).flat_map(|name| words(name.as_bytes())).collect();
    let is_named = |range: Range<usize>| words(&bytes[range]).any(|word| names.contains(&word));
    let named_nearby = ranges().any(|range| is_named(text.lines_near(&range)));

    // "`os` is unused", and the fix would take away code that never mentions `os`.
    let names_its_subject = finding.title.starts_with(['`', '\'']) && !names.is_empty();
    let drops_words = splices.iter().any(|s| words(&bytes[s.range()]).next().is_some());
    if names_its_subject && drops_words && !named_nearby {
        return Fit::Wrong;
    }
    let is_mentioned = |word: &[u8]| {
        names.contains(&word)
            || (word.len() >= 3 && words(finding.title.as_bytes()).any(|said| said == word))
    };
    if ranges().any(|range| is_mentioned(&bytes[range])) {
        return Fit::Confirmed;
    }
    // A diff adds its last lines at a place that is not there yet.
    if (marked == Some(None) && !finding.is_part_of_a_diff())
        || ranges().any(|range| cuts_word(bytes, range.start) || cuts_word(bytes, range.end))
    {
        return Fit::Odd;
    }
    let keeps_a_word = splices.iter().any(|splice| {
        let new: std::collections::HashSet<_> = words(&splice.text).collect();
        words(&bytes[splice.range()]).any(|old| new.contains(old))
    });
    if keeps_a_word || ranges().any(is_named) { Fit::Confirmed } else { Fit::Silent }
}

fn quoted(message: &str) -> impl Iterator<Item = &str> {
    let mark = if message.contains('`') { '`' } else { '\'' };
    message.split(mark).skip(1).step_by(2)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn words(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split(|&b| !is_word_byte(b)).filter(|word| !word.is_empty())
}

fn cuts_word(bytes: &[u8], at: usize) -> bool {
    // The shell reads `$10` as `$1` and a zero, so digits may be parted.
    let pair = at.checked_sub(1).and_then(|before| bytes.get(before..=at));
    pair.is_some_and(|pair| {
        pair.iter().all(|&b| is_word_byte(b)) && !pair.iter().all(u8::is_ascii_digit)
    })
}
