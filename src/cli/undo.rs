//! `git fix undo`: its flags, and what it says was taken back.

use super::flags::{CommitFlags, ReportFlags};
use super::{App, Exit};
use crate::error::Result;
use crate::text;
use crate::workflow::run::refuse_flags;
use crate::workflow::undo::{Method, undo};
use crate::workspace::RunLock;

/// Take back the last run, or one finding's commit
///
/// The branch is rewound if those commits are at its tip and have not been pushed.
/// Otherwise they are reverted. The findings are open again, and uncommitted work stays as it is.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git fix undo SEC-001")]
pub struct Args {
    /// The finding whose commit to take back [default: all of the last lint, walk or apply]
    id: Option<String>,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    commit: CommitFlags,
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let is_idle = self.id.is_none() && self.report.is_given();
        refuse_flags(&[("--report", is_idle)], "says where to look for an id, and none is given")?;
        let repo = app.repo()?;
        let lock = RunLock::take(&repo, &app.ui)?;
        let found = self.id.as_ref().map(|id| self.report.finding(app, &repo, id)).transpose()?;
        let finding = found.as_ref().map(|(queue, index)| &queue.items[*index]);
        let undone = undo(&repo, &app.ui, &lock, &self.commit.options(), finding)?;
        app.ui.result(&undone, || {
            let verb = if undone.method == Method::Rewound { "rewound" } else { "reverted" };
            format!(
                "{verb} {}; {} reopened\n",
                text::count(undone.commits.len(), "commit"),
                text::count(undone.reopened.len(), "finding")
            )
        })?;
        Ok(Exit::Done)
    }
}
