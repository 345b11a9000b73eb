use super::flags::{self, CommitFlags, ReportFlags, TestFlags};
use super::{App, Exit};
use crate::config::Config;
use crate::engine::Permit;
use crate::error::Result;
use crate::text;
use crate::workflow::undo::{Method, undo};

/// Take back the last walk, or one finding's commit
///
/// The branch is rewound if those commits are at its tip and on no remote-tracking branch.
/// Otherwise they are reverted. The findings are open again, and uncommitted work stays as it is.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git fix undo SEC-001")]
pub struct Args {
    /// The finding whose commit to take back [default: the whole last walk]
    id: Option<String>,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    commit: CommitFlags,
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let repo = app.repo()?;
        let config = Config::load(&repo)?;
        let permit = Permit::take(&repo, &app.ui)?;
        let found = self.id.as_ref().map(|id| self.report.finding(app, &repo, id)).transpose()?;
        let finding = found.as_ref().map(|(docket, index)| (docket, *index));
        let undone = undo(
            &repo,
            &app.ui,
            &permit,
            &config,
            finding,
            &flags::conduct(&TestFlags::default(), &self.commit),
        )?;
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
