//! Skipping, deferring and reopening a finding.

use super::docket::Docket;
use crate::error::{Error, Result};
use crate::finding::{Reason, Severity, Status};
use crate::ledger::{Action, Record};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Skip,
    Defer,
    Reopen,
}

/// The record of a person's decision, if it is allowed.
pub fn decide(docket: &Docket, index: usize, decision: Decision, why: &str) -> Result<Record> {
    let item = &docket.items[index];
    let id = text::shell_word(&item.id);
    if decision == Decision::Skip
        && item.finding.severity == Severity::Critical
        && why.trim().is_empty()
    {
        return Err(Error::refused(
            "reason-required",
            format!("{} is critical, and is skipped only with a written reason", item.id),
        )
        .hint(format!("git fix skip {id} -m 'false positive: ...'")));
    }
    if decision != Decision::Reopen && item.standing.status == Status::Fixed {
        return Err(Error::refused("already-fixed", format!("{} is fixed already", item.id))
            .hint(format!("take the fix back with `git fix undo {id}`, or only reopen it with `git fix reopen {id}`")));
    }
    let record = match decision {
        Decision::Skip => docket.record(index, Action::Skip),
        Decision::Defer => {
            Record { reason: Some(Reason::User), ..docket.record(index, Action::Defer) }
        }
        Decision::Reopen => docket.record(index, Action::Reopen),
    };
    Ok(record.noting(why))
}
