//! `git fix one`: its flags, and the error that a fixer is to work from.

use std::path::PathBuf;

use super::findings::Selection;
use super::flags::{EngineFlags, text_or_stdin, with_context};
use super::{App, Exit};
use crate::agent::transcript::{MAX_TURNS, last_turns};
use crate::error::{Error, Result};
use crate::finding::Status;
use crate::text;
use crate::workflow::one::{Request, one};
use crate::workflow::publish::locate;

/// Test and commit one fix to one file
///
/// The fix is the edit that is already in FILE, or a fixer makes it from an error. The gates run
/// without it and with it, and then the judges. Other uncommitted work stays in place, and your own
/// edit is never discarded.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  git fix one -m 'Guard against an empty basket' --test 'pytest -q' -- src/basket.py"
)]
#[command(mut_arg("attempts", |flag| flag.hide(true)))]
#[command(mut_arg("wip", |flag| flag.help("Your other work: `keep` (default) or `isolate`").hide_possible_values(true)))]
pub struct Args {
    /// The file [default: the only changed one, or the one that the fixer changes]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What is wrong; it becomes the subject
    #[arg(short, long, value_name = "WHY", allow_hyphen_values = true)]
    message: String,
    /// The error for the fixer to work from; `-` is stdin
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    error: Option<String>,
    /// Take the error from the end of an agent's JSONL transcript
    #[arg(long, value_name = "FILE", conflicts_with = "error")]
    transcript: Option<PathBuf>,
    /// How many of its turns, besides the tool result with the error: 1 to 20, or `all` [default: 1]
    #[arg(long, value_name = "N", requires = "transcript", value_parser = turns)]
    context: Option<usize>,
    /// A test that must go from red to green
    #[arg(long, value_name = "TEST")]
    expect_pass: Vec<String>,
    /// Commit although the judges have rejected the fix twice; this is logged
    #[arg(long, alias = "acknowledge-pnv-bypass")]
    override_judges: bool,
    #[command(flatten)]
    engine: EngineFlags,
}

fn turns(text: &str) -> Result<usize, String> {
    let count = if text == "all" { Some(MAX_TURNS) } else { text.parse().ok() };
    count
        .filter(|count| (1..=MAX_TURNS).contains(count))
        .ok_or_else(|| format!("it takes 1 to {MAX_TURNS}, or `all`"))
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let repo = app.repo()?;
        let transcript = self.transcript.as_ref().map(|file| {
            let bytes = std::fs::read(file).map_err(|cause| {
                Error::input("bad-transcript", format!("cannot read {}: {cause}", file.display()))
            })?;
            last_turns(&text::decode(&bytes), self.context.unwrap_or(1))
        });
        let request = Request {
            why: self.message.clone(),
            files: self.files.iter().map(|file| locate(&repo, file)).collect::<Result<_>>()?,
            error: text_or_stdin(app, self.error.as_deref())?.or(transcript.transpose()?),
            expect_pass: self.expect_pass.clone(),
            override_judges: self.override_judges,
        };
        let options = self.engine.options();
        let (queue, summary) =
            with_context(app, &repo, &options, |context| one(context, &request))?;
        let state = &queue.items[0].state;
        app.ui.result(
            &Selection { queue: &queue, indexes: &[0] }.listing_after(&summary),
            || {
                summary.cost.map(|cost| format!("the agents cost {cost}\n")).unwrap_or_default()
                    + &match state.commit {
                        Some(commit) => format!("committed {}\n", commit.short()),
                        None => format!(
                            "not committed; `git fix show {}` has each attempt\n",
                            queue.items[0].id
                        ),
                    }
            },
        )?;
        Ok(if state.status == Status::Fixed { Exit::Done } else { Exit::No })
    }
}
