//! The lasting record of findings, attempts, decisions and overrides. It is only ever appended to.

pub mod claims;
pub mod costs;
pub mod evidence;
pub mod unfinished;

use std::ops::Range;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::finding::identity::Kind;
use crate::finding::{Reason, Severity, Status, Trace};
use crate::repo::{Oid, Rewritten};
use crate::store::{Log, Store};

/// What a decision belongs to. For a linter's finding that is its id, which comes from the content that
/// it first had. For a written one it is the report, the id and the content together.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(pub Box<str>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub key: Key,
    pub id: String,
    pub severity: Severity,
    pub title: String,
    pub path: Option<String>,
    /// The digest of the report that the finding was read from.
    pub report: String,
    /// How many findings of that report have the same content, if more than one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub twins: Option<u32>,
    /// The status that a written report gave it at the time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stated: Option<Status>,
    /// Which version of the readers worded a written finding, and so made its key. The first left it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<Box<Site>>,
}

impl Subject {
    /// For a tool's finding: its id without the twin's number, and that number.
    pub fn content_id(&self) -> (&str, usize) {
        let parts = self.id.split_once('.');
        parts.map_or((&self.id, 1), |(base, number)| (base, number.parse().unwrap_or(1)))
    }
}

/// Where a tool's finding was, from which it is followed into later versions of the code.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    pub kind: Kind,
    /// The digest of the file's text, and the finding's bytes in it.
    pub text: String,
    pub range: Option<Range<usize>>,
    /// How many findings of its kind with that very range came before it.
    pub nth: usize,
    /// Its place in its report.
    pub number: usize,
    /// What the other files held.
    pub commit: Option<Oid>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Fix,
    Skip,
    Defer,
    Reopen,
    /// A try that settled nothing.
    Attempt,
    Override,
    /// Commits of the branch were replaced by ones that have fixes in them.
    Rewrite,
}

impl std::fmt::Display for Action {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(["fix", "skip", "defer", "reopen", "attempt", "override", "rewrite"][*self as usize])
    }
}

impl From<Status> for Action {
    fn from(status: Status) -> Self {
        match status {
            Status::Pending => Self::Reopen,
            Status::Fixed => Self::Fix,
            Status::Skipped => Self::Skip,
            Status::Deferred => Self::Defer,
        }
    }
}

/// Who proposed an edit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Proposer {
    Suggestion,
    Person,
    Fixer,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub time: Timestamp,
    pub action: Action,
    /// The walk that it is part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<Subject>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Proposer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<Oid>,
    /// What a fix's change is known by, should its commit be squashed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    /// The ref that the commit was made on, or taken back from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The fix is only a part of its commit, which the user made.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_absorbed: bool,
    /// For a rewrite, oldest first. The last was the branch's tip.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rewritten: Vec<Rewritten>,
    /// It was made by `--worktree`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_elsewhere: bool,
    /// Judges rejected this attempt, and none of them escalated.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_rejection: bool,
    /// The commits of this finding's fixes that a decision sets aside. Its fixes on other branches
    /// stand. A stored decision without this list sets aside every earlier fix.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overrules: Option<Vec<Oid>>,
    /// The name of the folder with the attempt's diff and output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
}

impl Record {
    pub fn new(action: Action, finding: Option<Subject>) -> Self {
        Self {
            time: Timestamp::now(),
            action,
            run: None,
            finding,
            reason: None,
            note: None,
            by: None,
            commit: None,
            trace: None,
            branch: None,
            is_absorbed: false,
            rewritten: Vec::new(),
            is_elsewhere: false,
            is_rejection: false,
            overrules: None,
            evidence: None,
        }
    }

    /// `fixes` are the recorded commits of the finding's fixes on this branch.
    pub fn about(finding: Subject, action: Action, fixes: &[Oid]) -> Self {
        let is_decision = matches!(action, Action::Skip | Action::Defer | Action::Reopen);
        Self { overrules: is_decision.then(|| fixes.to_vec()), ..Self::new(action, Some(finding)) }
    }

    #[must_use]
    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()).filter(|note| !note.trim().is_empty()), ..self }
    }

    pub fn key(&self) -> Option<&Key> {
        self.finding.as_ref().map(|finding| &finding.key)
    }

    /// The status that it gives its finding, if it settles one.
    pub fn status(&self) -> Option<Status> {
        match self.action {
            Action::Fix => Some(Status::Fixed),
            Action::Skip => Some(Status::Skipped),
            Action::Defer => Some(Status::Deferred),
            Action::Reopen => Some(Status::Pending),
            Action::Attempt | Action::Override | Action::Rewrite => None,
        }
    }
}

fn file(store: &Store) -> PathBuf {
    store.shared.join("ledger.jsonl")
}

pub fn append(store: &Store, records: &[Record]) -> Result<()> {
    if records.is_empty() {
        return Ok(());
    }
    Log::open(&file(store))?.append(records)
}

/// Oldest first.
pub fn read(store: &Store) -> Result<Vec<Record>> {
    Log::read(&file(store))
}
