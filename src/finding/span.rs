//! Positions in the many ways that tools count them, and their byte offsets.

use std::cell::OnceCell;
use std::ops::Range;

use super::quotation::Quotations;
use crate::text::BOM;

const MILESTONE_BYTES: usize = 256;
/// How much of a long line counts as the surroundings of a place in it, on each side.
const NEAR_BYTES: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unit {
    Byte,
    CodePoint,
    Utf16,
    /// Code points, but a tab reaches the next multiple of eight.
    TabStop,
}

/// What ends a line besides LF and CRLF.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Breaks {
    Nothing,
    LoneCr,
    /// A lone CR, U+2028 and U+2029.
    JavaScript,
}

/// How a tool counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Grid {
    pub unit: Unit,
    pub breaks: Breaks,
    pub counts_bom: bool,
}

impl Grid {
    pub const BYTES: Self = Self::of(Unit::Byte).counting_bom();
    pub const CODE_POINTS: Self = Self::of(Unit::CodePoint);
    pub const RUFF: Self = Self { breaks: Breaks::LoneCr, ..Self::CODE_POINTS };
    pub const ESLINT: Self = Self { breaks: Breaks::JavaScript, ..Self::of(Unit::Utf16) };

    pub const fn of(unit: Unit) -> Self {
        Self { unit, breaks: Breaks::Nothing, counts_bom: false }
    }

    #[must_use]
    pub const fn counting_bom(self) -> Self {
        Self { counts_bom: true, ..self }
    }

    pub fn span(self, start: (u32, u32), end: (u32, u32)) -> Span {
        let position = |(line, column)| Position { line, column: Some(column) };
        Span::Between { start: position(start), end: position(end), grid: self }
    }

    /// As much of a place as a tool gives. Line 0 stands for the whole file.
    pub fn place(
        self,
        line: Option<u32>,
        column: Option<u32>,
        end: Option<(u32, u32)>,
    ) -> Option<Span> {
        let line = line.filter(|&line| line > 0)?;
        Some(match column.filter(|&column| column > 0) {
            Some(column) => self.span((line, column), end.unwrap_or((line, column))),
            None => Span::Lines { first: line, last: end.map_or(line, |(last, _)| last) },
        })
    }
}

/// Both count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    pub line: u32,
    /// `None` is the end of the line's text.
    pub column: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Span {
    Between {
        start: Position,
        end: Position,
        grid: Grid,
    },
    /// From the start of the file. Where the BOM does not count, -1 lies before it.
    Offsets {
        start: i32,
        end: i32,
        grid: Grid,
    },
    /// Whole lines with their ends. With `last` just before `first`, the point between them.
    Lines {
        first: u32,
        last: u32,
    },
}

impl Span {
    /// The first and the last line, where the span is given in lines.
    pub fn lines(&self) -> Option<(u32, u32)> {
        match *self {
            Self::Between { start, end, .. } => Some((start.line, end.line)),
            Self::Lines { first, last } => Some((first, last)),
            Self::Offsets { .. } => None,
        }
    }

    /// Its start and its end, for a digest.
    pub fn numbers(&self) -> [i64; 4] {
        let column = |at: Position| at.column.map_or(0, i64::from);
        match *self {
            Self::Between { start, end, .. } => {
                [start.line.into(), column(start), end.line.into(), column(end)]
            }
            Self::Offsets { start, end, .. } => [0, start.into(), 0, end.into()],
            Self::Lines { first, last } => [first.into(), 0, last.into(), 0],
        }
    }

    pub fn column(&self) -> Option<u32> {
        if let Self::Between { start, .. } = self { start.column } else { None }
    }

    pub(super) fn moved(self, lines: i64) -> Option<Self> {
        let line = |line: u32| u32::try_from(i64::from(line) + lines).ok();
        match self {
            Self::Between { start, end, grid } => Some(Self::Between {
                start: Position { line: line(start.line)?, ..start },
                end: Position { line: line(end.line)?, ..end },
                grid,
            }),
            Self::Lines { first, last } => {
                Some(Self::Lines { first: line(first)?, last: line(last)? })
            }
            Self::Offsets { .. } => (lines == 0).then_some(self),
        }
    }
}

/// A file's bytes, with the tables that make finding a position quick.
#[derive(Debug, Default)]
pub struct Text {
    bytes: Vec<u8>,
    is_ascii: bool,
    digest: OnceCell<String>,
    /// For each kind of `Breaks`.
    line_starts: [OnceCell<Vec<usize>>; 3],
    /// For each `Unit`: every so many bytes, an offset and how many units come before it.
    milestones: [OnceCell<Vec<(usize, usize)>>; 4],
    pub(super) quotations: Quotations,
}

impl Text {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { is_ascii: bytes.is_ascii(), bytes, ..Self::default() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn digest(&self) -> &str {
        self.digest.get_or_init(|| crate::text::digest(&[&self.bytes]))
    }

    fn bom_len(&self) -> usize {
        if self.bytes.starts_with(BOM) { BOM.len() } else { 0 }
    }

    fn starts(&self, breaks: Breaks) -> &[usize] {
        self.line_starts[breaks as usize].get_or_init(|| {
            let bytes = &self.bytes;
            let ends_line = |&at: &usize| match bytes[at] {
                b'\n' => true,
                b'\r' => breaks != Breaks::Nothing && bytes.get(at + 1) != Some(&b'\n'),
                0xA8 | 0xA9 => breaks == Breaks::JavaScript && bytes[..at].ends_with(b"\xE2\x80"),
                _ => false,
            };
            [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect()
        })
    }

    /// A line with its end. After a final newline there is one more, which is empty.
    fn line(&self, number: u32, breaks: Breaks) -> Option<Range<usize>> {
        let starts = self.starts(breaks);
        let index = (number as usize).checked_sub(1)?;
        Some(*starts.get(index)?..starts.get(index + 1).copied().unwrap_or(self.bytes.len()))
    }

    /// A line as git counts them, without its end or a BOM.
    pub fn line_text(&self, number: u32) -> Option<&[u8]> {
        let line = self.line(number, Breaks::Nothing).filter(|line| !line.is_empty())?;
        Some(super::lines::bare(&self.bytes[line]))
    }

    pub fn line_of(&self, offset: usize) -> u32 {
        self.starts(Breaks::Nothing).partition_point(|&start| start <= offset) as u32
    }

    /// The line that an offset is in, and how many bytes into it.
    pub fn point(&self, offset: usize) -> (u32, usize) {
        let line = self.line_of(offset);
        (line, offset - self.starts(Breaks::Nothing)[line as usize - 1])
    }

    pub fn offset_of(&self, (line, bytes): (u32, usize)) -> Option<usize> {
        self.line(line, Breaks::Nothing).map(|line| line.end.min(line.start + bytes))
    }

    /// The whole lines that hold `range`, with their ends.
    pub fn lines_around(&self, range: &Range<usize>) -> Range<usize> {
        let line = |offset| self.line(self.line_of(offset), Breaks::Nothing).unwrap_or_default();
        line(range.start).start..line(range.end.saturating_sub(1).max(range.start)).end
    }

    /// The same, but of a minified file not all.
    pub fn lines_near(&self, range: &Range<usize>) -> Range<usize> {
        let lines = self.lines_around(range);
        lines.start.max(range.start.saturating_sub(NEAR_BYTES))
            ..lines.end.min(range.end + NEAR_BYTES)
    }

    /// `None` if the span is not wholly in the text. Nothing is clamped.
    pub fn range(&self, span: &Span) -> Option<Range<usize>> {
        let (start, end) = match *span {
            Span::Between { start, end, grid } => {
                (self.position(start, grid)?, self.position(end, grid)?)
            }
            Span::Offsets { start, end, grid } => {
                (self.offset(start, grid)?, self.offset(end, grid)?)
            }
            Span::Lines { first, last } => {
                let start = self.line(first, Breaks::Nothing)?.start.max(self.bom_len());
                let last = self.line(last, Breaks::Nothing).filter(|line| !line.is_empty());
                let is_point = span.lines().is_some_and(|(first, last)| last == first - 1);
                (start, if is_point { start } else { last?.end })
            }
        };
        (start <= end).then_some(start..end)
    }

    fn position(&self, position: Position, grid: Grid) -> Option<usize> {
        let mut line = self.line(position.line, grid.breaks)?;
        if !grid.counts_bom {
            line.start = line.start.max(self.bom_len());
        }
        let bytes = self.bytes.get(line.clone())?;
        let text = bytes.strip_suffix(b"\n").unwrap_or(bytes);
        let Some(column) = position.column else {
            // The empty place after the last newline is not a line.
            if line.is_empty() && position.line > 1 {
                return None;
            }
            return Some(line.start + text.strip_suffix(b"\r").unwrap_or(text).len());
        };
        // The end of the file may be written as a column past the last newline.
        let reach = if line.end == self.bytes.len() { bytes } else { text };
        let units = column.checked_sub(1)? as usize;
        let offset = match grid.unit {
            Unit::TabStop => line.start + advance(reach, units, grid.unit)?,
            unit => self.after_units(self.units_before(line.start, unit) + units, unit)?,
        };
        (offset <= line.start + reach.len()).then_some(offset)
    }

    fn offset(&self, offset: i32, grid: Grid) -> Option<usize> {
        let bom = if grid.counts_bom { 0 } else { width(&self.bytes[..self.bom_len()], grid.unit) };
        let units = bom.checked_add_signed(offset as isize)?;
        self.after_units(units, grid.unit)
    }

    fn milestones(&self, unit: Unit) -> &[(usize, usize)] {
        self.milestones[unit as usize].get_or_init(|| {
            let (mut milestones, mut offset, mut units) = (vec![(0, 0)], 0, 0);
            for (c, len) in characters(&self.bytes) {
                (offset, units) = (offset + len, units + step(c, len, units, unit));
                if offset >= milestones.len() * MILESTONE_BYTES {
                    milestones.push((offset, units));
                }
            }
            milestones
        })
    }

    fn units_before(&self, offset: usize, unit: Unit) -> usize {
        if self.is_ascii {
            return offset;
        }
        let milestones = self.milestones(unit);
        let (from, units) = milestones[milestones.partition_point(|it| it.0 <= offset) - 1];
        units + width(&self.bytes[from..offset], unit)
    }

    /// `None` past the end or inside a character.
    fn after_units(&self, units: usize, unit: Unit) -> Option<usize> {
        if self.is_ascii {
            return (units <= self.bytes.len()).then_some(units);
        }
        let milestones = self.milestones(unit);
        let (from, before) = milestones[milestones.partition_point(|it| it.1 <= units) - 1];
        Some(from + advance(&self.bytes[from..], units - before, unit)?)
    }
}

/// How many bytes the first `units` take. `None` past the end or inside a character.
fn advance(bytes: &[u8], units: usize, unit: Unit) -> Option<usize> {
    // No unit takes more than four bytes, and decoding must not run on to the file's end.
    let mut characters = characters(&bytes[..bytes.len().min(units.saturating_mul(4))]);
    let (mut taken, mut counted) = (0, 0);
    while counted < units {
        let (c, len) = characters.next()?;
        counted += step(c, len, counted, unit);
        taken += len;
    }
    (counted == units).then_some(taken)
}

/// Each character with its length. A byte that is not UTF-8 is a character of its own.
fn characters(bytes: &[u8]) -> impl Iterator<Item = (char, usize)> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid().chars().map(|c| (c, c.len_utf8()));
        valid.chain(chunk.invalid().iter().map(|_| (char::REPLACEMENT_CHARACTER, 1)))
    })
}

fn step(c: char, len: usize, column: usize, unit: Unit) -> usize {
    match unit {
        Unit::Byte => len,
        Unit::Utf16 => c.len_utf16(),
        Unit::TabStop if c == '\t' => 8 - column % 8,
        Unit::TabStop | Unit::CodePoint => 1,
    }
}

fn width(bytes: &[u8], unit: Unit) -> usize {
    characters(bytes).fold(0, |column, (c, len)| column + step(c, len, column, unit))
}
