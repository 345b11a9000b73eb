//! A few bytes by which a change is known again after its commit has been squashed and collected.
//!
//! They are digests of lines that a file has only before the change, or only after it. A change
//! with no such line, as when it adds a blank one, leaves no trace.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::lines;
use crate::text;

/// Of each kind.
const MOST_LINES: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    pub path: String,
    added: Box<[String]>,
    removed: Box<[String]>,
}

/// Without their ends, which git may convert.
fn lines_of(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    lines::split(text).map(lines::bare)
}

fn digest(line: &[u8]) -> String {
    text::digest(&[line]).chars().take(12).collect()
}

fn only_in(text: &[u8], other: &[u8]) -> Box<[String]> {
    let shared: HashSet<_> = lines_of(other).collect();
    let own = lines_of(text).filter(|line| !line.trim_ascii().is_empty() && !shared.contains(line));
    own.take(MOST_LINES).map(digest).collect()
}

/// The lines of one version of a file, in which traces are looked for.
pub struct LineDigests(HashSet<String>);

impl LineDigests {
    pub fn of(text: &[u8]) -> Self {
        Self(lines_of(text).map(digest).collect())
    }
}

/// What one version of a file shows of a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sighting {
    Whole,
    /// What it removed is gone, and so is some of what it added.
    Rewritten,
    Absent,
}

impl Trace {
    pub fn of(path: &str, before: &[u8], after: &[u8]) -> Option<Self> {
        let (added, removed) = (only_in(after, before), only_in(before, after));
        (added.len() + removed.len() > 0).then(|| Self { path: path.into(), added, removed })
    }

    /// Whether it changed a line that the other one had written.
    pub fn builds_on(&self, earlier: &Self) -> bool {
        self.removed.iter().any(|line| earlier.added.contains(line))
    }

    pub fn look_in(&self, LineDigests(there): &LineDigests) -> Sighting {
        if self.removed.iter().any(|line| there.contains(line)) {
            Sighting::Absent
        } else if self.added.iter().all(|line| there.contains(line)) {
            Sighting::Whole
        } else if self.removed.is_empty() {
            Sighting::Absent
        } else {
            Sighting::Rewritten
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{LineDigests, Sighting, Trace};

    #[test]
    fn a_changed_line_is_seen_whole_rewritten_or_absent() {
        let trace = Trace::of("a", b"a\nold\n", b"a\nnew\n").unwrap();
        let seen = [&b"new\r\nb\r\n"[..], b"a\nnewer\n", b"new\nold\n"]
            .map(|it| trace.look_in(&LineDigests::of(it)));
        assert_eq!(seen, [Sighting::Whole, Sighting::Rewritten, Sighting::Absent]);
    }

    #[test]
    fn an_added_line_that_is_gone_was_taken_back() {
        assert_eq!(
            Trace::of("a", b"a\n", b"a\nb\n").unwrap().look_in(&LineDigests::of(b"a\n")),
            Sighting::Absent
        );
    }

    #[test]
    fn lines_that_were_there_anyway_leave_no_trace() {
        assert_eq!(Trace::of("a", b"}\n", b"}\n\n}\n"), None);
    }
}
