//! Why a change did not become a commit.
//!
//! A rejection is an answer about one change, and the run goes on. An [`Error`] ends the run.

use std::path::PathBuf;

use crate::error::Error;
use crate::finding::{Misfit, Reason};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Policy,
    /// The text that the change was made for is gone.
    Stale,
    WipConflict,
    Regression,
    /// A gate could not start, or the formatter or another configured command failed.
    CommandFailed,
    /// The proposal cannot be used, as when its path is ambiguous.
    Unusable,
    /// No gate that can guard covers its files.
    NoGate,
    NoChange,
    /// The fixer says that its change is no fix.
    GaveUp,
    /// The test that was to show the finding passes without any fix.
    NotReproduced,
    /// The linter reports the finding all the same.
    StillReported,
    PreCommitHook,
    MessageHook,
    FixerCrashed,
    JudgeCrashed,
    JudgesRejected,
    /// A person must decide.
    Escalated,
    /// A change to the specification lacks the user's approval.
    Unapproved,
    /// The user turned it down.
    User,
}

impl Cause {
    /// Why the finding is deferred. A hook rejects the commit and not the fix, so its finding stays
    /// as it was.
    pub fn reason(self) -> Option<Reason> {
        Some(match self {
            Self::Policy => Reason::Policy,
            Self::Stale => Reason::Stale,
            Self::WipConflict => Reason::WipConflict,
            Self::Regression => Reason::Regression,
            Self::CommandFailed | Self::Unusable | Self::NoGate | Self::FixerCrashed => {
                Reason::Error
            }
            Self::NoChange | Self::GaveUp | Self::StillReported => Reason::Declined,
            Self::NotReproduced => Reason::NotReproduced,
            Self::JudgeCrashed | Self::JudgesRejected | Self::Escalated | Self::Unapproved => {
                Reason::Escalated
            }
            Self::User => Reason::User,
            Self::PreCommitHook | Self::MessageHook => return None,
        })
    }

    pub fn is_hook(self) -> bool {
        matches!(self, Self::PreCommitHook | Self::MessageHook)
    }

    /// Whether a broken environment would give it too.
    pub fn is_gate_failure(self) -> bool {
        matches!(self, Self::Regression | Self::CommandFailed)
    }

    pub fn is_crash(self) -> bool {
        matches!(self, Self::FixerCrashed | Self::JudgeCrashed)
    }

    /// Whether it says nothing against the change itself, so that it is no attempt of its author's.
    pub fn is_circumstance(self) -> bool {
        matches!(self, Self::Stale | Self::MessageHook | Self::User)
    }

    /// Whether the same change may well land in a later run, with another flag or on a quieter tree.
    pub fn may_pass_later(self) -> bool {
        use Cause::{JudgeCrashed, MessageHook, NoGate, Policy, Stale, Unapproved, WipConflict};
        matches!(
            self,
            Policy | Stale | WipConflict | NoGate | MessageHook | JudgeCrashed | Unapproved
        )
    }

    /// Whether the author, told of it, might do better.
    pub fn invites_another_attempt(self) -> bool {
        match self {
            Self::Policy
            | Self::Regression
            | Self::CommandFailed
            | Self::Unusable
            | Self::NoChange
            | Self::StillReported
            | Self::PreCommitHook
            | Self::JudgesRejected => true,
            Self::Stale
            | Self::WipConflict
            | Self::NoGate
            | Self::MessageHook
            | Self::GaveUp
            | Self::NotReproduced
            | Self::FixerCrashed
            | Self::JudgeCrashed
            | Self::Escalated
            | Self::Unapproved
            | Self::User => false,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Rejection {
    pub cause: Cause,
    pub note: String,
    pub hint: Option<String>,
    /// The output of the gate, hook or agent that is the cause.
    pub log: Option<PathBuf>,
    /// Those that got worse, if the gate names them.
    pub tests: Vec<String>,
}

impl Rejection {
    pub fn new(cause: Cause, note: impl Into<String>) -> Self {
        Self { cause, note: note.into(), hint: None, log: None, tests: Vec::new() }
    }

    pub fn wip_conflict(note: String) -> Self {
        Self::new(Cause::WipConflict, note)
            .hint("commit your own change to that file, make the report anew, and walk again")
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    #[must_use]
    pub fn with_log(self, log: PathBuf) -> Self {
        Self { log: Some(log), ..self }
    }
}

impl From<Misfit> for Rejection {
    fn from(misfit: Misfit) -> Self {
        Self::new(Cause::Stale, misfit.to_string())
    }
}

/// Why a step on the way to a commit gave no result. `R` is what is known of a rejection.
#[derive(Debug)]
pub enum Stop<R = Rejection> {
    Rejected(R),
    /// Someone else committed, so whatever was checked or tested has to be again.
    HeadMoved,
    Failed(Error),
}

impl<R> Stop<R> {
    pub fn map_rejection<S>(self, convert: impl FnOnce(R) -> S) -> Stop<S> {
        match self {
            Self::Rejected(rejection) => Stop::Rejected(convert(rejection)),
            Self::HeadMoved => Stop::HeadMoved,
            Self::Failed(error) => Stop::Failed(error),
        }
    }
}

impl Stop {
    /// For a step that is not tried again: the rejection, or else the error that ends the run.
    pub fn rejection(self) -> Result<Rejection, Error> {
        match self {
            Self::Rejected(rejection) => Ok(rejection),
            Self::HeadMoved => Ok(Rejection::new(Cause::Stale, "someone else committed meanwhile")),
            Self::Failed(error) => Err(error),
        }
    }
}

impl<R> From<Error> for Stop<R> {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Rejection> for Stop {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(rejection)
    }
}
