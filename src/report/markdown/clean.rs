//! What pasting from a terminal, a web page or an old editor leaves in a report, and that would
//! hide its structure.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::pattern;

static RESIDUE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?mR)\x1b\[[0-9;]*m|\x00|\r\n?|^ *(?:#+|[-*+]|[0-9]+\.)\u{a0}"));

static ROW: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?mR)^\|[^`\n]*(?:`[^`\n]*`[^`\n]*)+\|$"));
static CODE: LazyLock<Regex> = LazyLock::new(|| pattern("`[^`]*`"));
/// Stands for a bar in a cell's code, which would end the cell.
pub const HIDDEN_BAR: &str = "\x1f";

#[derive(Debug, Default)]
pub struct Clean {
    pub text: String,
    /// From each offset in the clean text on, how far the original is ahead.
    shifts: Vec<(usize, usize)>,
}

impl Clean {
    pub fn new(source: &str) -> Self {
        let (mut clean, mut done) = (Self::default(), 0);
        for found in RESIDUE.find_iter(source).filter(|found| found.as_str() != "\r\n") {
            clean.text += &source[done..found.start()];
            match found.as_str().strip_suffix('\u{a0}') {
                Some(marker) => clean.text.extend([marker, " "]),
                None => clean.text.extend((found.as_str() == "\r").then_some('\n')),
            }
            done = found.end();
            clean.shifts.push((clean.text.len(), done - clean.text.len()));
        }
        clean.text += &source[done..];
        let hide = |code: &Captures<'_>| code[0].replace('|', HIDDEN_BAR).replace("\\\x1f", r"\|");
        let row = |row: &Captures<'_>| CODE.replace_all(&row[0], hide).into_owned();
        clean.text = ROW.replace_all(&clean.text, row).into_owned();
        clean
    }

    pub fn original(&self, offset: usize) -> usize {
        let passed = self.shifts.partition_point(|&(at, _)| at <= offset);
        offset + self.shifts[..passed].last().map_or(0, |&(_, shift)| shift)
    }
}
