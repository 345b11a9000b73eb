//! Comparing two versions of a file line by line.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::text::BOM;

/// Lines with their ends.
pub fn split(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split_inclusive(|&b| b == b'\n')
}

/// Where each line starts, and last where they end.
pub fn starts(bytes: &[u8]) -> Vec<usize> {
    let ends = split(bytes).scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    [0].into_iter().chain(ends).collect()
}

/// A line without its end or a BOM.
pub fn bare(line: &[u8]) -> &[u8] {
    let line = line.strip_prefix(BOM).unwrap_or(line);
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

fn with_ends(bytes: &[u8], end: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(bytes.len());
    for line in split(bytes) {
        match line.strip_suffix(b"\n") {
            Some(text) => out.extend([text.strip_suffix(b"\r").unwrap_or(text), end].concat()),
            None => out.extend(line),
        }
    }
    out
}

pub fn to_crlf(bytes: &[u8]) -> Vec<u8> {
    with_ends(bytes, b"\r\n")
}

/// The line end that every line has, if there is one.
fn common_end(bytes: &[u8]) -> Option<&'static [u8]> {
    let mut ends =
        split(bytes).filter(|line| line.ends_with(b"\n")).map(|line| line.ends_with(b"\r\n"));
    let crlf = ends.next()?;
    ends.all(|next| next == crlf).then_some(if crlf { b"\r\n" } else { b"\n" })
}

/// A conversion from the line ends of `from` to those of `to`, if each has one kind and they differ.
pub(super) fn converter(from: &[u8], to: &[u8]) -> Option<impl Fn(&[u8]) -> Vec<u8> + use<>> {
    let (from, to) = (common_end(from)?, common_end(to)?);
    (from != to).then_some(move |bytes: &[u8]| with_ends(bytes, to))
}

pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().take(8000).any(|&b| b == 0)
}

/// Whole lines of the old version, and those that took their place, as byte ranges.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub fn hunks(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    if old == new {
        return Vec::new();
    }
    let table = |bytes| (Vec::from_iter(split(bytes)), starts(bytes));
    let ((old_lines, old_at), (new_lines, new_at)) = (table(old), table(new));
    let in_bytes = |(old, new): (Range<usize>, Range<usize>)| Hunk {
        old: old_at[old.start]..old_at[old.end],
        new: new_at[new.start]..new_at[new.end],
    };
    changed_runs(&old_lines, &new_lines).into_iter().map(in_bytes).collect()
}

/// Each run of changed lines, as its indexes in `old` and those in `new`.
pub fn changed_runs(old: &[&[u8]], new: &[&[u8]]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut runs: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    let (mut old_line, mut new_line, mut open) = (0, 0, false);
    for op in capture_diff_slices(Algorithm::Patience, old, new) {
        let (old_next, new_next) =
            (old_line + op.old_range().len(), new_line + op.new_range().len());
        match runs.last_mut() {
            _ if op.tag() == DiffTag::Equal => {}
            Some((old, new)) if open => (old.end, new.end) = (old_next, new_next),
            _ => runs.push((old_line..old_next, new_line..new_next)),
        }
        (old_line, new_line, open) = (old_next, new_next, op.tag() != DiffTag::Equal);
    }
    runs
}
