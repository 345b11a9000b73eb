//! Who made a change, and what follows from that.
//!
//! These matches are the only place where authors differ. No command has a say, so the same change
//! from the same kind of author gets the same answer everywhere.

use super::change::Rule;
use crate::ledger::Proposer;
use crate::repo::Oid;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The suggestion of a tool that the user runs.
    Linter,
    /// The suggestion in a written review or a pull request's thread.
    Reviewer,
    Fixer,
    /// The edit that a coding agent has made in the work tree, in `--step --agent`.
    SteppingAgent,
    /// A fixer's edit of a requirements or constraints file, which the user must approve.
    Specification,
    /// The user's own edit.
    Person,
    /// What a configured command changed, such as `regenerate:`.
    Command,
    /// The reversal of this commit, by `undo`.
    Revert(Oid),
}

/// What becomes of a change that breaks a rule, from the mildest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Consequence {
    Exempt,
    /// It goes through as an override, with a trailer and a record.
    Recorded,
    /// A user who is being asked may still allow it, as an override.
    Refused,
    Forbidden,
}

impl Origin {
    pub fn consequence(self, rule: Rule) -> Consequence {
        use Consequence::{Exempt, Forbidden, Recorded, Refused};
        match (self, rule) {
            (Self::Linter | Self::Revert(_), _) => Exempt,
            (_, Rule::OutsideLimit | Rule::TakesBack) => Forbidden,
            // The user's approval is what lets it change that file.
            (Self::Specification, Rule::Protected | Rule::ProtectedButAllowed) => Exempt,
            (_, Rule::ProtectedButAllowed | Rule::ChangesTestsButAllowed) => Recorded,
            // A note may be just what they mean.
            (
                Self::Reviewer | Self::Specification | Self::Person | Self::Command,
                Rule::OnlyANote,
            ) => Exempt,
            // Neither is about one finding's files.
            (Self::Person | Self::Command, Rule::OutsideScope) => Exempt,
            // Generated code may include its tests, and often turns a linter off.
            (
                Self::Command,
                Rule::ChangesTests | Rule::Suppression | Rule::TestSkip | Rule::NewSymlink,
            ) => Recorded,
            (
                Self::Person,
                Rule::Protected
                | Rule::NewSymlink
                | Rule::Suppression
                | Rule::TestSkip
                | Rule::Frozen
                | Rule::ChangesTests,
            ) => Recorded,
            (
                Self::Reviewer
                | Self::Fixer
                | Self::SteppingAgent
                | Self::Specification
                | Self::Command,
                _,
            ) => Refused,
        }
    }

    /// Whether `consequence` exempts it from every rule, which spares reading its diff.
    pub fn is_exempt(self) -> bool {
        matches!(self, Self::Linter | Self::Revert(_))
    }

    /// Whether the run's judges must approve it.
    pub fn is_judged(self) -> bool {
        match self {
            Self::Reviewer | Self::Fixer | Self::SteppingAgent | Self::Person | Self::Command => {
                true
            }
            Self::Linter | Self::Specification | Self::Revert(_) => false,
        }
    }

    /// Whether it was typed into the user's own files, so that its exact bytes are kept.
    pub fn is_users_work(self) -> bool {
        matches!(self, Self::Person | Self::SteppingAgent)
    }

    /// What the ledger calls it.
    pub fn proposer(self) -> Option<Proposer> {
        match self {
            Self::Linter | Self::Reviewer => Some(Proposer::Suggestion),
            Self::Fixer | Self::SteppingAgent | Self::Specification | Self::Command => {
                Some(Proposer::Fixer)
            }
            Self::Person => Some(Proposer::Person),
            Self::Revert(_) => None,
        }
    }
}
