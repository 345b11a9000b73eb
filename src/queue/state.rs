//! A finding's status on this branch, and the decisions that a person may make about it.

use super::Queue;
use crate::error::{Error, Result};
use crate::finding::{Reason, Severity, Status};
use crate::ledger::{Action, Proposer, Record};
use crate::repo::Oid;
use crate::text;

/// Where a status comes from, if that matters beyond the status itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Basis {
    #[default]
    Other,
    /// Someone has edited it in the report, and the ledger does not know yet.
    EditedReport,
    Reopened,
    /// The branch holds its fix, and a linter has reported it since.
    StillReported,
}

pub const STILL_REPORTED: &str = "it is still reported after its fix";

#[derive(Debug, Clone, Default)]
pub struct FindingState {
    pub status: Status,
    pub reason: Option<Reason>,
    pub note: Option<Box<str>>,
    /// The commit of this branch that fixed it, where one can be named.
    pub commit: Option<Oid>,
    pub by: Option<Proposer>,
    /// Its fixes on this branch, by the commits that the ledger has for them.
    pub fixes: Vec<Oid>,
    pub(super) basis: Basis,
}

impl FindingState {
    pub fn has_outlived_its_fix(&self) -> bool {
        self.basis == Basis::StillReported
    }

    pub fn is_reopened(&self) -> bool {
        self.basis == Basis::Reopened
    }

    /// Takes note of something that has happened on this branch.
    pub(super) fn follow(&mut self, record: &Record) {
        let note = record.note.as_deref().map(Box::from);
        let Some(status) = record.status() else {
            if record.action == Action::Attempt && self.status == Status::Pending {
                self.note = note;
            }
            return;
        };
        let commit = record.commit.filter(|_| status == Status::Fixed);
        let earlier =
            std::mem::take(&mut self.fixes).into_iter().filter(|_| status == Status::Fixed);
        *self = Self {
            status,
            reason: record.reason,
            note,
            commit,
            by: record.by,
            fixes: earlier.chain(commit).collect(),
            basis: if record.action == Action::Reopen { Basis::Reopened } else { Basis::Other },
        };
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Skip,
    Defer,
    Reopen,
}

impl Queue {
    /// The record of a person's decision, if it is allowed.
    pub fn decide(&self, index: usize, decision: Decision, why: &str) -> Result<Record> {
        let item = &self.items[index];
        let id = text::shell_word(&item.id);
        let is_critical = item.finding.severity == Severity::Critical;
        if decision == Decision::Skip && is_critical && why.trim().is_empty() {
            let problem =
                format!("{} is critical, and is skipped only with a written reason", item.id);
            return Err(Error::refused("reason-required", problem)
                .hint(format!("git fix skip {id} -m 'false positive: ...'")));
        }
        if decision != Decision::Reopen && item.state.status == Status::Fixed {
            let problem = format!("{} is fixed already", item.id);
            return Err(Error::refused("already-fixed", problem).hint(format!(
                "take the fix back with `git fix undo {id}`, or only reopen it with \
                 `git fix reopen {id}`"
            )));
        }
        let record = match decision {
            Decision::Skip => self.record(index, Action::Skip),
            Decision::Defer => {
                Record { reason: Some(Reason::User), ..self.record(index, Action::Defer) }
            }
            Decision::Reopen => self.record(index, Action::Reopen),
        };
        Ok(record.noting(why))
    }
}
