//! One hunk of a diff, and the edits that it stands for.

use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;

use crate::finding::{Edit, Span, Witness};
use crate::text;

/// What the line that opens a hunk says.
pub(super) struct Header {
    /// The first old line, or the one after the point where there are none.
    pub first: u32,
    /// Of old lines and of new ones.
    pub counts: (u32, u32),
}

#[derive(Debug, Clone, Default)]
pub struct Hunk {
    /// `None` where a review leaves it out.
    pub first: Option<u32>,
    /// Each with its sign and its line end.
    pub(super) lines: Vec<(u8, Vec<u8>)>,
}

impl Hunk {
    pub(super) fn header(line: &[u8]) -> Option<Header> {
        static HEADER: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r"^@@ -([0-9]{1,9})(?:,([0-9]{1,9}))? \+[0-9]+(?:,([0-9]{1,9}))? @@")
        });
        let found = HEADER.captures(line)?;
        let number = |group| {
            found.get(group).map_or(Some(1), |it| str::from_utf8(it.as_bytes()).ok()?.parse().ok())
        };
        let counts = (number(2)?, number(3)?);
        Some(Header { first: number(1)? + u32::from(counts.0 == 0), counts })
    }

    /// How many lines have this sign.
    pub fn count(&self, sign: u8) -> usize {
        self.lines.iter().filter(|(own, _)| *own == sign).count()
    }

    /// One edit for each run of changed lines. `near` places a hunk that has no line numbers.
    pub fn edits(&self, path: &Arc<str>, near: Option<u32>) -> Vec<Edit> {
        let side = |lines: &[(u8, Vec<u8>)], without: u8| -> Vec<u8> {
            lines
                .iter()
                .filter(|(sign, _)| *sign != without)
                .flat_map(|it| &it.1)
                .copied()
                .collect()
        };
        let old = side(&self.lines, b'+');
        if old.is_empty() && self.first.is_none() {
            return Vec::new();
        }
        let first = self.first.or(near).unwrap_or(1);
        let witness =
            if old.is_empty() { Witness::None } else { Witness::Hunk { first, text: old.into() } };
        let (mut line, mut edits) = (first, Vec::new());
        for run in self.lines.chunk_by(|a, b| (a.0 == b' ') == (b.0 == b' ')) {
            let covered = run.iter().filter(|(sign, _)| *sign != b'+').count() as u32;
            if run[0].0 != b' ' {
                let span = Span::Lines { first: line, last: (line + covered).saturating_sub(1) };
                edits.push(Edit::new(path, span, side(run, b'-')).witnessed(witness.clone()));
            }
            line += covered;
        }
        edits
    }

    /// Ids are made from these words, so they must never change.
    pub(super) fn describe(&self) -> String {
        let changed = |wanted| {
            let lines = self.lines.iter().filter(|(sign, _)| *sign == wanted);
            lines.map(|(_, line)| String::from_utf8_lossy(line)).find(|it| !it.trim().is_empty())
        };
        match (changed(b'+'), changed(b'-')) {
            (Some(line), _) => format!("write {}", line.trim()),
            (None, Some(line)) => format!("remove {}", line.trim()),
            (None, None) => "change blank lines".into(),
        }
    }
}
