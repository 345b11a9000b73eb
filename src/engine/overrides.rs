//! Rules that were lifted for a commit. Each travels with it as a value, and gives its own trailer,
//! warning and ledger entry.

use super::FindingSummary;
use crate::ledger::{Action, Record};
use crate::policy::guard;

/// The text says what was let through.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Override {
    Policy(String),
    Protected(String),
    TestEdits(String),
    Judges(String),
    /// With the paths that needed it.
    Guard(guard::Override, String),
    Hooks,
}

impl Override {
    pub fn trailer(&self) -> Option<String> {
        match self {
            Self::Policy(_) => Some("Fix-Override: policy".into()),
            Self::Protected(_) => Some("Fix-Override: protected".into()),
            Self::TestEdits(_) => Some("Fix-Override: test-edits".into()),
            Self::Judges(_) => Some("Fix-Override: judges".into()),
            Self::Guard(lifted, _) => Some(lifted.trailer()),
            Self::Hooks => None,
        }
    }

    pub fn warning(&self) -> String {
        match self {
            Self::Policy(note)
            | Self::Protected(note)
            | Self::TestEdits(note)
            | Self::Judges(note) => {
                format!("{note}; this is logged")
            }
            Self::Guard(lifted, _) => lifted.warning(),
            Self::Hooks => "the repository's hooks are skipped (--no-hooks); this is logged".into(),
        }
    }

    pub fn record(&self, finding: Option<&FindingSummary>) -> Record {
        match self {
            Self::Policy(note)
            | Self::Protected(note)
            | Self::TestEdits(note)
            | Self::Judges(note) => {
                Record::new(Action::Override, finding.map(|it| it.subject.clone())).noting(note)
            }
            Self::Guard(lifted, paths) => lifted.record(paths),
            Self::Hooks => Record::new(Action::Override, None)
                .noting("the repository's hooks were skipped with --no-hooks"),
        }
    }
}
