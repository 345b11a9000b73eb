//! An edit as a report gives it, and the bytes that it means in one version of a file.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::lines::{self, bare};
use super::{Grid, Position, Span, Text, notebook, quotation};
use crate::text::BOM;

/// What a report shows of the text that it was made from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Witness {
    #[default]
    None,
    /// The text in the span.
    Replaced(Arc<str>),
    /// Whole lines from `first` on. If they are elsewhere now, the edit moves with them.
    Lines { first: u32, text: Arc<str> },
    /// The same from a diff. Where they have the file's line ends, or its BOM, its own are meant as they are.
    Hunk { first: u32, text: Arc<[u8]> },
    /// The new text repeats the rest of the span's lines, which may be quoted as for `Lines`.
    Surroundings(Option<(u32, Arc<str>)>),
}

/// By its kind alone, since each edit of a hunk has the whole hunk.
impl Hash for Witness {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Edit {
    /// As the report writes it.
    pub path: Arc<str>,
    pub span: Span,
    pub text: Box<[u8]>,
    pub witness: Witness,
    /// Among insertions at one point, the lowest goes first. 0 if the linter gives no order.
    pub order: i32,
    /// The cell of a notebook, from 1, that the span counts in.
    pub cell: Option<u32>,
}

/// Why an edit has no place in a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Misfit {
    #[error("its range lies past the end of the line or the file")]
    OutOfRange,
    #[error("the text there is not what the report was made from")]
    OtherText,
    #[error("its own edits overlap")]
    SelfOverlap,
    #[error("it overlaps an earlier fix")]
    Overlap,
    #[error("it touches an earlier fix")]
    Touch,
    #[error("the lines that it edits have changed")]
    Changed,
    #[error("after an earlier fix it would leave an empty block")]
    EmptyBlock,
    #[error("after an earlier change it might leave a name without its import")]
    Import,
}

/// Bytes to put in a range of one particular text.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Splice {
    pub start: usize,
    pub end: usize,
    pub order: i32,
    pub text: Arc<[u8]>,
}

impl Splice {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    /// Ranges that only touch do not overlap.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// Whether the two meet in `text`, as `return` and `n` do when the space and the brackets of
    /// `return (n)` go. Whole lines cannot run into their neighbour, and a linter that orders its
    /// edits means them to meet.
    pub fn touches(&self, other: &Self, text: &[u8]) -> bool {
        let is_ordered = self.order != 0 && other.order != 0;
        (self.end == other.start || other.end == self.start)
            && !(is_ordered || self.is_whole_lines(text) || other.is_whole_lines(text))
    }

    /// Whether it removes whole lines of `text`, or replaces them with whole lines.
    fn is_whole_lines(&self, text: &[u8]) -> bool {
        let ends_line = |bytes: &[u8]| matches!(bytes, BOM | [] | [.., b'\n' | b'\r']);
        let starts_line = |at: usize| {
            ends_line(&text[..at])
                && !(text[..at].ends_with(b"\r") && text[at..].starts_with(b"\n"))
        };
        self.start < self.end
            && starts_line(self.start)
            && (self.end == text.len() || (starts_line(self.end) && ends_line(&self.text)))
    }
}

impl Edit {
    pub fn new(path: &Arc<str>, span: Span, text: impl Into<Vec<u8>>) -> Self {
        Self {
            path: path.clone(),
            span,
            text: text.into().into(),
            witness: Witness::None,
            order: 0,
            cell: None,
        }
    }

    /// Replaces whole lines, or deletes them if `text` is empty. The last one keeps its line end,
    /// or its lack of one.
    pub fn of_lines(path: &Arc<str>, first: u32, last: u32, text: &str) -> Self {
        let (start, end) =
            (Position { line: first, column: Some(1) }, Position { line: last, column: None });
        let span = if text.is_empty() {
            Span::Lines { first, last }
        } else {
            Span::Between { start, end, grid: Grid::CODE_POINTS }
        };
        Self::new(path, span, text.strip_suffix('\n').unwrap_or(text))
    }

    #[must_use]
    pub fn witnessed(self, witness: Witness) -> Self {
        Self { witness, ..self }
    }

    pub(super) fn place(&self, text: &Text) -> Result<Splice, Misfit> {
        if let Some(cell) = self.cell {
            let placed = notebook::place(text.bytes(), cell, &self.span, &self.text);
            let (Range { start, end }, text) = placed.ok_or(Misfit::OutOfRange)?;
            return Ok(Splice { start, end, order: self.order, text: text.into() });
        }
        let quoted = match &self.witness {
            Witness::Lines { first, text } | Witness::Surroundings(Some((first, text))) => {
                Some((*first, Arc::<[u8]>::from(text.clone())))
            }
            Witness::Hunk { first, text } => Some((*first, text.clone())),
            _ => None,
        };
        let (mut span, mut as_hunk) = (self.span, None);
        if let Some((first, quoted)) = quoted {
            let found = quotation::find(text, first, &quoted).ok_or(Misfit::OtherText)?;
            span = span.moved(i64::from(found.line) - i64::from(first)).ok_or(Misfit::OtherText)?;
            let shows_bom =
                quoted.starts_with(BOM) == (found.line == 1 && text.bytes().starts_with(BOM));
            as_hunk =
                Some(found).filter(|_| shows_bom && matches!(self.witness, Witness::Hunk { .. }));
        }
        let range = text.range(&span).ok_or(Misfit::OutOfRange)?;
        if let Some(found) = as_hunk {
            let is_converted = !found.is_exact && keeps_crlf(text, &range, &self.text);
            let new = if is_converted {
                lines::to_crlf(&self.text).into()
            } else {
                self.text.clone().into()
            };
            let with_bom = |at: usize| if text.bytes()[..at] == *BOM { 0 } else { at };
            let end = if range.is_empty() { with_bom(range.end) } else { range.end };
            return Ok(Splice { start: with_bom(range.start), end, order: self.order, text: new });
        }
        let bytes = text.bytes();
        let mut new = match &self.witness {
            Witness::Replaced(old) if bytes[range.clone()] != *old.as_bytes() => None,
            Witness::Surroundings(_) => {
                let lines = text.lines_around(&range);
                let after = bare(bytes.get(range.end..lines.end).unwrap_or_default());
                self.text
                    .strip_prefix(&bytes[lines.start..range.start])
                    .and_then(|t| t.strip_suffix(after))
            }
            _ => Some(&*self.text),
        }
        .ok_or(Misfit::OtherText)?;
        if range.start == BOM.len() && bytes.starts_with(BOM) {
            new = new.strip_prefix(BOM).unwrap_or(new);
        }
        let text =
            if keeps_crlf(text, &range, new) { lines::to_crlf(new).into() } else { new.into() };
        Ok(Splice { start: range.start, end: range.end, order: self.order, text })
    }
}

/// Whether new lines here must end in CRLF. An edit of a line end itself means what it says.
fn keeps_crlf(text: &Text, range: &Range<usize>, new: &[u8]) -> bool {
    let bytes = text.bytes();
    if !new.contains(&b'\n') || (new == b"\n" && bytes[range.clone()] == *b"\r\n") {
        return false;
    }
    let line = text.lines_around(&(range.start..range.start));
    let nearest = if bytes[line.clone()].ends_with(b"\n") { line.end } else { line.start };
    bytes[..nearest].ends_with(b"\r\n") && !bytes[..range.start].ends_with(b"\r")
}

/// One fix's edits in one file, in the order of the text.
pub fn place_all<'a>(
    edits: impl IntoIterator<Item = &'a Edit>,
    text: &Text,
) -> Result<Vec<Splice>, Misfit> {
    let mut placed =
        edits.into_iter().map(|edit| edit.place(text)).collect::<Result<Vec<_>, _>>()?;
    // Stable, so that insertions at one point keep the report's order.
    placed.sort_by_key(|splice| (splice.start, splice.end, splice.order));
    let mut splices: Vec<Splice> = Vec::with_capacity(placed.len());
    for splice in placed {
        match splices.last_mut() {
            Some(last) if last.range() == splice.range() && splice.start == splice.end => {
                last.text = [&*last.text, &splice.text].concat().into();
            }
            Some(last) if *last == splice => {}
            Some(last) if last.overlaps(&splice) => return Err(Misfit::SelfOverlap),
            _ => splices.push(splice),
        }
    }
    Ok(splices)
}
