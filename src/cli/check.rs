//! `git fix check`: exit code 1 while a critical finding is open on this branch. It only reads.

use std::path::PathBuf;

use super::findings::{Selection, criticals_text};
use super::flags::ReportFlags;
use super::{App, Exit};
use crate::console::Console as _;
use crate::error::Result;

/// Fail while a critical finding is open
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git fix check review.md && git push")]
pub struct Args {
    /// Reports to check; `-` is stdin [default: the last one walked]
    #[arg(value_name = "REPORT")]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    report: ReportFlags,
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let queue = self.report.queue(app, &app.repo_to_read()?, &self.reports)?;
        let open = queue.open_criticals();
        if let Some(source) = queue
            .sources
            .first()
            .filter(|_| self.reports.is_empty() && self.report.report.is_empty())
        {
            app.ui.note(&format!("checking {}", source.origin.name));
        }
        app.ui.result(&Selection { queue: &queue, indexes: &open }.listing(0), || {
            match open.len() {
                0 => "no critical finding is open\n".into(),
                _ => criticals_text(&queue, app.ui.width()),
            }
        })?;
        Ok(if open.is_empty() { Exit::Done } else { Exit::No })
    }
}
