//! `git fix list`: findings as rows, JSON or an export.

use super::export::Export;
use super::findings::Selection;
use super::flags::ListingFlags;
use super::{App, Exit};
use crate::error::Result;
use crate::queue::display;
use crate::workflow::run::refuse_flags;

/// List findings and what became of them
///
/// It changes none of your files, and runs a command only for --from or --since.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git fix list report.json --severity high")]
pub struct Args {
    #[command(flatten)]
    findings: ListingFlags,
    /// Export the outcome
    #[arg(long, value_name = "FORMAT", help_heading = None::<&str>)]
    format: Option<Export>,
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let repo = app.repo_to_read()?;
        refuse_flags(
            &[("--json", app.ui.json && self.format.is_some())],
            "and `--format` each choose what is printed; give one",
        )?;
        let (queue, filter) = self.findings.load(app, &repo)?;
        let mut indexes = filter.select(&queue)?;
        indexes.truncate(self.findings.filter.limit.unwrap_or(usize::MAX));
        let selection = Selection { queue: &queue, indexes: &indexes };
        if let Some(format) = self.format {
            return app.ui.print(&format.of(selection)).map(|()| Exit::Done);
        }
        if app.ui.json {
            return app.ui.print_json(&selection.listing()).map(|()| Exit::Done);
        }
        let mut rows = selection.rows(app.ui.width()).peekable();
        while rows.peek().is_some() {
            app.ui.print(&rows.by_ref().take(500).collect::<String>())?;
        }
        display::introduce(&queue, &indexes, &app.ui);
        Ok(Exit::Done)
    }
}
