//! The arguments of `apply`, and what it prints.

use std::ffi::OsString;

use owo_colors::OwoColorize as _;
use serde_json::json;

use super::findings::Selection;
use super::flags::{CommitFlags, PathFlags, PlaceFlags, TestFlags, WipFlag, attendance};
use super::terminal::error_json;
use super::{App, Exit, walked};
use crate::console::Console as _;
use crate::error::Result;
use crate::finding::Status;
use crate::queue::Queue;
use crate::schedule::largest::Thoroughness;
use crate::text;
use crate::workflow::apply::{self, Applied, Command, ExitCodes, Request};
use crate::workflow::run::RunOptions;

/// Commit what a codemod changes, less what breaks a test
///
/// The command runs on the committed files, in a worktree of its own, so it never sees or changes
/// uncommitted work. All that it changes becomes one commit, whose body has the command. If the gates
/// fail, the hunks that break them are left out, and become deferred findings.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  git fix apply -m 'Adopt the new rules' -- ruff check --fix .\n  git fix apply -n -- sed -i s/colour/color/ README.md"
)]
pub struct Args {
    /// The codemod and its arguments; for a pipe, use `sh -c`
    #[arg(value_name = "COMMAND", last = true, required = true)]
    command: Vec<OsString>,
    /// The subject, needed unless -n; more are paragraphs
    #[arg(
        short,
        long,
        value_name = "MSG",
        allow_hyphen_values = true,
        required_unless_present = "dry_run"
    )]
    message: Vec<String>,
    /// Go ahead without asking
    #[arg(short, long)]
    yes: bool,
    /// Print the diff and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Take the command's change whatever its exit code
    #[arg(long)]
    any_exit: bool,
    #[command(flatten)]
    wip: WipFlag,
    #[command(flatten)]
    paths: PathFlags,
    #[command(flatten)]
    test: TestFlags,
    #[command(flatten)]
    commit: CommitFlags,
    #[command(flatten)]
    place: PlaceFlags,
}

const NO_CHANGE: &str = "the command changed nothing, so there is nothing to commit";

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let repo = &app.repo()?;
        let exit_codes = if self.any_exit { ExitCodes::Any } else { ExitCodes::Known };
        let run = self.place.added_to(self.test.added_to(self.commit.options()));
        let request = Request {
            message: self.message.join("\n\n"),
            command: Command { words: self.command.clone(), exit_codes },
            filter: self.paths.filter(repo)?,
            run: RunOptions { attendance: attendance(self.yes), wip: self.wip.mode, ..run },
        };
        request.run.refuse_idle_flags()?;
        if self.dry_run {
            let (queue, patch) = apply::dry_run(repo, &app.ui, &request)?;
            return print_dry_run(app, &queue, &patch);
        }
        print(app, &request, &apply::apply(repo, &app.ui, &request)?)
    }
}

fn print_dry_run(app: &App, queue: &Queue, patch: &[u8]) -> Result<Exit> {
    if app.ui.json {
        let indexes = Vec::from_iter(0..queue.items.len());
        let mut listing = Selection { queue, indexes: &indexes }.listing();
        let diff = String::from_utf8_lossy(patch);
        let diffs =
            queue.items.iter().map(|item| json!({"id": item.id, "diff": diff, "note": null}));
        listing.more.insert("diffs", diffs.collect());
        app.ui.print_json(&listing)?;
    } else {
        app.ui.print_patch(patch)?;
    }
    app.ui.note(if patch.is_empty() { NO_CHANGE } else { "dry run: nothing was changed" });
    Ok(Exit::Done)
}

fn print(
    app: &App,
    request: &Request,
    Applied { queue, summary, tally }: &Applied,
) -> Result<Exit> {
    let indexes = Vec::from_iter(0..queue.items.len());
    let selection = Selection { queue, indexes: &indexes };
    let own = queue.items.first().filter(|item| item.state.status == Status::Fixed);
    let commit = own.and_then(|item| Some((item.state.commit?, &item.finding.title)));
    let mut listing = selection.listing_after(summary);
    listing.summary.untested = request.run.counts_untested().then_some(summary.untested);
    let commits =
        commit.map(|(id, subject)| json!({"commit": id, "subject": subject, "findings": 1}));
    listing.more.insert("commits", commits.into_iter().collect());
    listing.more.extend(tally.map(|it| {
        let stopped_early = it.thoroughness != Thoroughness::Complete;
        (
            "hunks",
            json!({"total": it.parts, "left_out": it.left_out, "stopped_early": stopped_early}),
        )
    }));
    listing.more.extend(summary.stopped.as_ref().map(|error| ("error", error_json(error))));
    let printed = app.ui.result(&listing, || match (commit, tally) {
        (Some((id, subject)), Some(tally)) => format!(
            "\n{} {}\n{} committed, {} left out; {}\n",
            id.short().yellow(),
            text::one_line(subject),
            text::count(tally.parts - tally.left_out, "hunk"),
            tally.left_out,
            walked::test_runs(summary),
        ),
        (None, Some(_)) => format!("\nnothing was committed; {}\n", walked::test_runs(summary)),
        _ => String::new(),
    });
    if let Some(error) = &summary.stopped {
        app.ui.explain(error);
        return Ok(Exit::Code(error.exit_code()));
    }
    printed?;
    if tally.is_none() {
        app.ui.note(NO_CHANGE);
        return Ok(Exit::Done);
    }
    let mut open = selection.items().filter(|item| item.state.status.is_open());
    if let Some(item) = open.next() {
        let id = text::shell_word(&item.id);
        app.ui.hint(&format!("`git fix show {id}` has the diff, and why it did not land"));
        if item.finding.is_part_of_a_diff() {
            app.ui
                .hint("`git fix walk` takes up what is left out, and `git fix skip ID` closes it");
        }
    }
    Ok(if commit.is_some() { Exit::Done } else { Exit::No })
}
