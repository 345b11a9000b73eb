//! `git fix demo`: a new repository, and an ordinary walk of it.

use std::path::PathBuf;

use super::{App, Exit, walk};
use crate::console::Console as _;
use crate::error::Result;
use crate::text;
use crate::workflow::demo;

/// Make a small repository and walk it
///
/// It has a report, a test script, one fix that breaks a test, and some half-staged work.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git fix demo --interactive")]
pub struct Args {
    /// A new or empty folder [default: a temporary one]
    dir: Option<PathBuf>,
    /// Ask about each finding
    #[arg(short, long)]
    interactive: bool,
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let repo = demo::create(self.dir.as_deref(), &app.ui)?;
        let dir = text::shell_word(&repo.root.to_string_lossy());
        let flags = if self.interactive { "" } else { " --yes --unsafe" };
        app.ui.note(&format!(
            "made a repository with half-staged work in {dir}\n\n$ git fix walk {}{flags}",
            demo::REPORT
        ));
        let mut args = walk::Args::default();
        (args.reports, args.engine.yes, args.take_unsafe) =
            (vec![repo.root.join(demo::REPORT)], !self.interactive, true);
        let exit = args.begin(app, &repo)?;
        app.ui.hint(&format!("go there first, and look around: cd {dir} && git log --oneline"));
        Ok(exit)
    }
}
