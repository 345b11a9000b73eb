//! `git fix pass` and its subcommands. `open` has those that begin one, and `close` those that end it.

mod close;
mod open;

use std::path::PathBuf;

use serde_json::json;

use super::{App, Exit};
use crate::error::Result;
use crate::policy::pass::Pass;
use crate::repo::Repo;
use crate::workflow::pass::manifest::Reply;
use crate::workflow::pass::verify::PassCheck;
use crate::workflow::pass::{self, Selection, finish};
use close::{Checking, holds};

/// Answer a pull request's review in one commit
///
/// While a pass is open, the guard and `publish` refuse a second commit and any protected path.
/// `verify` checks the result without trusting whoever made it, and only `finish` pushes and posts.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  git fix pass run --pr 42 --test 'pytest -q' && git fix pass finish --push"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// The manifest [default: one in the git dir]
    #[arg(long, global = true, value_name = "PATH", help_heading = "Common options")]
    manifest: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Open a pass, and hand over the threads
    #[command(after_help = "Example:\n  git fix pass begin --pr 42 --json")]
    Begin(open::Begin),
    /// Open a pass, and answer it with suggestions and a fixer
    #[command(
        after_help = "Example:\n  git fix pass run --pr 42 --test 'pytest -q' --fixer claude"
    )]
    Run(Box<open::Run>),
    /// Put the reply to a thread in the manifest
    #[command(
        after_help = "Example:\n  git fix pass answer PRRT_kwDOAb12 -m 'The file is now closed.'"
    )]
    Answer {
        /// The thread
        #[arg(value_name = "THREAD")]
        id: String,
        /// The reply
        #[arg(short, long, value_name = "REPLY", allow_hyphen_values = true)]
        message: String,
        /// The pass's commit holds nothing for this thread
        #[arg(long)]
        no_change: bool,
    },
    /// Put in the manifest that the review cannot be answered
    #[command(
        after_help = "Example:\n  git fix pass block -m 'The two reviews disagree; please choose one.'"
    )]
    Block {
        /// Why, and what should happen next
        #[arg(short, long, value_name = "REASON", allow_hyphen_values = true)]
        message: String,
    },
    /// List every violation, each with its remedy
    #[command(after_help = "Example:\n  git fix pass verify --policy-from origin/main")]
    Verify(Checking),
    /// Pack the commit and the manifest for another job
    #[command(after_help = "Example:\n  git fix pass export ../pass.json")]
    Export {
        /// Where to write them
        file: PathBuf,
        #[command(flatten)]
        checking: Checking,
    },
    /// Verify, push, and post the replies and a summary
    #[command(after_help = "Example:\n  git fix pass finish --push")]
    Finish(close::Finishing),
    /// Close the pass, and keep the work
    #[command(after_help = "Example:\n  git fix pass abort")]
    Abort,
}

impl Args {
    fn open(&self, app: &App, repo: &Repo) -> Result<Pass> {
        Selection { manifest: self.manifest.clone(), ..Selection::default() }.pass(repo, &app.ui)
    }

    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let (repo, manifest) = (&app.repo()?, self.manifest.as_ref());
        match &self.action {
            Action::Begin(args) => args.run(app, repo, manifest)?,
            Action::Run(args) => return args.run(app, repo, manifest),
            Action::Answer { id, message, no_change } => {
                let reply = Reply { no_change: *no_change, ..Reply::new(id, message) };
                app.ui.result(&pass::answer(repo, &self.open(app, repo)?, reply)?, String::new)?
            }
            Action::Block { message } => {
                app.ui.result(&pass::block(&self.open(app, repo)?, message)?, String::new)?;
            }
            Action::Verify(checking) | Action::Export { checking, .. } => {
                let pass = checking.selection(manifest).pass(repo, &app.ui)?;
                let check = PassCheck::of_checkout(repo, &pass)?;
                if !holds(app, &check)? {
                    return Ok(Exit::No);
                }
                if let Action::Export { file, .. } = &self.action {
                    finish::export(repo, &pass, &check, file)?;
                }
                app.ui.result(&check, || "the pass holds\n".into())?;
            }
            Action::Finish(args) => return args.run(app, repo, manifest),
            Action::Abort => {
                Pass::abort(&repo.store)?;
                app.ui.result(&json!({"status": "aborted"}), || {
                    "the pass is closed; its commit and your edits stay\n".into()
                })?;
            }
        }
        Ok(Exit::Done)
    }
}
