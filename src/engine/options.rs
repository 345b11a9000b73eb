//! What holds for every candidate of one run.

use super::TestOptions;
use crate::agent::Agent;
use crate::console::Attendance;
use crate::policy::change::Protection;
use crate::project::Formatter;
use crate::workspace::WorkspaceOptions;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum HookUse {
    /// A `pre-commit` hook that rejects a file even without its fix ends the run.
    #[default]
    Run,
    /// Each commit holds all the fixes for its file, so such a hook speaks only of that file.
    RunOnWholeFiles,
    /// The caller finds out why a hook rejects a commit.
    RunWithoutInquiry,
    /// On record.
    Skip,
}

impl HookUse {
    /// The other way, unless hooks are skipped.
    #[must_use]
    pub fn or_skipped(self, other: Self) -> Self {
        if self == Self::Skip { Self::Skip } else { other }
    }
}

/// The rule of `guard.require-worktree`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Placement {
    #[default]
    Enforced,
    /// On record, wherever it would have refused a commit.
    Overridden,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SignOff {
    Add,
    #[default]
    Omit,
}

#[derive(Debug, Clone)]
pub struct PipelineOptions {
    pub workspace: WorkspaceOptions,
    pub tests: TestOptions,
    pub protection: Protection,
    pub placement: Placement,
    /// A file goes to the first that is for it.
    pub formatters: Vec<Formatter>,
    pub hooks: HookUse,
    pub judges: Vec<Agent>,
    pub attendance: Attendance,
    pub sign_off: SignOff,
}
