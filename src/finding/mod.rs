//! The model: findings as a report states them, and their edits anchored to a text.

mod applied;
mod discussion;
mod edit;
mod evidence;
mod groups;
pub mod identity;
pub mod lines;
mod merge;
pub mod notebook;
mod patch;
mod presence;
mod quotation;
mod span;
mod suggestions;
mod together;
mod trace;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use applied::AppliedEdits;
pub use discussion::{Discussion, Remark, has_login};
pub use edit::{Edit, Misfit, Splice, Witness, place_all};
pub use evidence::{Fit, fit};
pub use groups::linked_groups;
pub use merge::{merge, merge_what_fits};
pub use patch::{BinaryPatch, FilePatch, PatchBody};
pub use presence::{has_taken_back, holds_change};
pub use span::{Breaks, Grid, Position, Span, Text, Unit};
pub use suggestions::{AnchoredEdits, AppliedSuggestions};
pub use together::{removes_import, removes_import_in_use};
pub use trace::{LineDigests, Sighting, Trace};

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Low,
    #[default]
    Medium,
    High,
    Critical,
}

impl Severity {
    pub const DESCENDING: [Self; 5] =
        [Self::Critical, Self::High, Self::Medium, Self::Low, Self::Info];
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["info", "low", "medium", "high", "critical"][*self as usize])
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Pending,
    Fixed,
    Skipped,
    Deferred,
}

impl Status {
    /// Whether a walk offers it.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Deferred)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["pending", "fixed", "skipped", "deferred"][*self as usize])
    }
}

/// Why a finding was deferred.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    User,
    Regression,
    Stale,
    WipConflict,
    Policy,
    Declined,
    Escalated,
    Error,
    NotReproduced,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = [
            "user",
            "regression",
            "stale",
            "wip-conflict",
            "policy",
            "declined",
            "escalated",
            "error",
            "not-reproduced",
        ];
        f.pad(names[*self as usize])
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Safety {
    /// A linter would apply it by default.
    Safe,
    Unsafe,
}

/// Edits that go together.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Suggestion {
    pub safety: Safety,
    pub edits: Box<[Edit]>,
    /// In place of those, where a diff changes files as a whole.
    pub files: Box<[FilePatch]>,
}

/// One of several suggestions, with what the tool says of it.
pub type Alternative = (Box<str>, Suggestion);

impl Suggestion {
    pub fn new(safety: Safety, edits: impl IntoIterator<Item = Edit>) -> Option<Self> {
        let edits: Box<[_]> = edits.into_iter().collect();
        (!edits.is_empty()).then_some(Self { safety, edits, files: [].into() })
    }

    pub fn of_files(files: Box<[FilePatch]>) -> Self {
        Self { safety: Safety::Safe, edits: [].into(), files }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Location {
    /// As the report writes it.
    pub path: Arc<str>,
    pub span: Option<Span>,
}

impl Location {
    pub fn new(path: &str, span: Option<Span>) -> Self {
        Self { path: path.into(), span }
    }

    pub fn line(&self) -> Option<u32> {
        self.span.as_ref().and_then(Span::lines).map(|(first, _)| first)
    }
}

/// What only a finding that someone wrote has.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Written {
    /// The author's own, unique only within the report.
    pub id: Option<String>,
    /// What the report itself says.
    pub status: Status,
    pub status_note: Option<String>,
    /// What the report's fix log says, and the commit that it names.
    pub logged: Option<Status>,
    pub commit: Option<String>,
    /// The log says that its fix broke a test.
    pub is_reverted: bool,
    pub symbol: Option<String>,
    pub blocks_goal: bool,
    pub discussion: Option<Discussion>,
}

impl Written {
    /// For the finding at this place in a report without ids.
    pub fn generated_id(number: usize) -> String {
        format!("F-{:03}", number + 1)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Finding {
    pub source: Arc<str>,
    pub rule: Option<Box<str>>,
    pub severity: Severity,
    pub title: Box<str>,
    /// The first line of a tool's message, where that is not fit for a title.
    pub message: Option<Box<str>>,
    pub why: Option<Box<str>>,
    pub advice: Option<Box<str>>,
    /// The main one first.
    pub locations: Box<[Location]>,
    pub suggestion: Option<Suggestion>,
    /// Other suggestions, among which only a person can choose.
    pub alternatives: Box<[Alternative]>,
    /// `None` for a linter's finding.
    pub written: Option<Box<Written>>,
}

impl Finding {
    /// The source of a diff's findings.
    pub const DIFF: &str = "diff";

    /// Whether it is a part of one change, which may need the other parts.
    pub fn is_part_of_a_diff(&self) -> bool {
        *self.source == *Self::DIFF && self.written.is_none()
    }

    /// What its id is made from, so that stored decisions do not depend on how titles are worded.
    pub fn message(&self) -> &str {
        self.message.as_deref().unwrap_or(&self.title)
    }

    pub fn line(&self) -> Option<u32> {
        self.locations.first().and_then(Location::line)
    }

    /// Its place in the text that its report saw, or else its first line.
    pub fn marked_in(&self, seen: &Text) -> Option<std::ops::Range<usize>> {
        let line = self.line().map(|line| Span::Lines { first: line, last: line });
        [self.locations.first()?.span, line].iter().flatten().find_map(|span| seen.range(span))
    }

    pub fn author_id(&self) -> Option<&str> {
        self.written.as_ref()?.id.as_deref()
    }

    /// Whether its report marks it as skipped, which a critical finding cannot be without a reason.
    pub fn lacks_skip_reason(&self) -> bool {
        let is_bare_skip =
            |written: &Written| written.status == Status::Skipped && written.status_note.is_none();
        self.severity == Severity::Critical && self.written.as_deref().is_some_and(is_bare_skip)
    }

    pub fn discussion(&self) -> Option<&Discussion> {
        self.written.as_ref()?.discussion.as_ref()
    }

    pub fn edits(&self) -> &[Edit] {
        self.suggestion.as_ref().map_or(&[], |suggestion| &suggestion.edits)
    }

    pub fn patches(&self) -> &[FilePatch] {
        self.suggestion.as_ref().map_or(&[], |suggestion| &suggestion.files)
    }

    /// Every path that it names, the main one first, with repeats.
    pub fn paths(&self) -> impl Iterator<Item = &Arc<str>> {
        self.locations.iter().map(|at| &at.path).chain(self.edits().iter().map(|edit| &edit.path))
    }
}
