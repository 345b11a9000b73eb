//! What a writer asks `publish` for.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::engine::Placement;
use crate::policy::publish_command::PublishCommand;
use crate::repo::{DraftOptions, HookName, Signing};

/// Which version of each file is committed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Version {
    #[default]
    WorkTree,
    Staged,
    /// The staged one, with the hunks that the user picks.
    Hunks,
    /// HEAD's, with the changes that touch these lines of the work tree's.
    Lines(Vec<RangeInclusive<usize>>),
}

/// Files that count as named besides those that were typed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum MoreFiles {
    #[default]
    None,
    /// Those that this writer has claimed.
    Claimed,
    /// What `git commit -a` would take, which is refused.
    AllChanged,
}

/// What is done with an ignored file that git does not track, and with half of a rename.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Doubtful {
    #[default]
    Refused,
    Committed,
}

/// Whether the message is shown in the editor.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Editing {
    #[default]
    Never,
    WherePossible,
    Always,
}

/// What is done if no file has changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum IfUnchanged {
    #[default]
    Skip,
    Commit,
}

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    pub more_files: MoreFiles,
    pub version: Version,
    pub doubtful: Doubtful,
    pub if_unchanged: IfUnchanged,
    pub draft: DraftOptions,
    pub editing: Editing,
    pub cleanup: Option<String>,
    /// The editor does not list the files, whatever `commit.status` says.
    pub hides_status: bool,
    pub skipped_hooks: &'static [HookName],
    pub signing: Signing,
    pub placement: Placement,
    pub dry_run: bool,
    /// The same request without its files, for hints.
    pub command: PublishCommand,
}

impl Request {
    pub(super) fn amends(&self) -> bool {
        self.draft.amend
    }

    /// Whether a commit is made even if no file has changed.
    pub fn needs_no_change(&self) -> bool {
        self.amends() || self.if_unchanged == IfUnchanged::Commit
    }
}
