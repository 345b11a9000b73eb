//! `walk --step` and the flags that go on from a pause.

use clap::Parser as _;
use serde_json::json;

use super::findings::{FindingJson, Selection};
use super::walk::{Args, conclude};
use super::{App, Cli, Command, Exit, render};
use crate::config::Config;
use crate::console::Console as _;
use crate::error::{Error, Result};
use crate::repo::Repo;
use crate::text;
use crate::workflow::decide::{Decision, decide};
use crate::workflow::docket::Docket;
use crate::workflow::input::Input;
use crate::workflow::publish::locate;
use crate::workflow::walk::{self, Consent, Options, Outcome, Pause};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Driving it from outside")]
pub struct StepFlags {
    /// Stop at each finding and return to the shell
    #[arg(long, group = "stepping", conflicts_with_all = ["dry_run", "worktree"])]
    pub step: bool,
    /// Test and commit the edit, with any files after `--`, and go on
    #[arg(long = "continue", group = "stepping")]
    go_on: bool,
    /// Skip the current finding and go on
    #[arg(long, group = "stepping")]
    skip: bool,
    /// Defer the current finding and go on
    #[arg(long, group = "stepping")]
    defer: bool,
    /// End the paused walk; its commits and your edits stay
    #[arg(long, group = "stepping")]
    abort: bool,
    /// The reason for --skip or --defer
    #[arg(short, long, value_name = "WHY", requires = "stepping", allow_hyphen_values = true)]
    message: Option<String>,
}

impl StepFlags {
    pub fn resumes(&self) -> bool {
        self.go_on || self.skip || self.defer || self.abort
    }

    /// Goes on with the flags that began the walk.
    pub(super) fn resume(
        &self,
        app: &App,
        repo: &Repo,
        files: &[std::path::PathBuf],
    ) -> Result<Exit> {
        let none = || {
            Error::refused("not-paused", "no walk is paused here")
                .hint("begin one with `git fix walk --step REPORT`")
        };
        let pause = Pause::load(&repo.store)?.ok_or_else(none)?;
        if self.abort {
            Pause::end(&repo.store)?;
            return app
                .ui
                .result(&json!({"state": "aborted"}), || {
                    "the walk is ended; its commits and your edits stay\n".into()
                })
                .map(|()| Exit::Done);
        }
        let more = files.iter().map(|file| locate(repo, file)).collect::<Result<Vec<_>>>()?;
        let Ok(Cli { command: Some(Command::Walk(args)), .. }) =
            Cli::try_parse_from(&pause.arguments)
        else {
            return Err(none());
        };
        let (repo, config) = (&Repo::at(&repo.root.join(&pause.dir))?, Config::load(repo)?);
        let options = Options {
            consent: Consent::Given(crate::finding::Safety::Safe),
            run: Some(pause.run.clone()),
            ..args.options(repo, &config)?
        };
        let (docket, outcome, next) = args.engine.enter(app, repo, &config, &options, |walk| {
            let mut docket = Docket::load(repo, Input::last_walked(repo)?, &app.ui)?;
            let (index, mut outcome) = (pause.current(&docket)?, Outcome::default());
            if !docket.items[index].standing.status.is_open() {
                // It was settled by another command, or just before a crash.
            } else if self.go_on {
                outcome = walk.finish_step(&mut docket, &pause, &more)?;
                outcome.stopped.take().map_or(Ok(()), Err)?;
            } else {
                let edited = walk.edited(&docket, &pause, &[])?;
                if !edited.is_empty() {
                    return Err(Error::refused(
                        "edit-in-the-way",
                        format!(
                            "{} is edited, and that would slip into a later fix",
                            text::some_of(edited)
                        ),
                    )
                    .hint("commit it with `--continue`, or take the edit back"));
                }
                let decision = if self.skip { Decision::Skip } else { Decision::Defer };
                docket.enter(
                    repo,
                    &[decide(
                        &docket,
                        index,
                        decision,
                        self.message.as_deref().unwrap_or_default(),
                    )?],
                )?;
            }
            let next = walk.next_step(&mut docket, pause)?;
            Ok((docket, outcome, next))
        })?;
        show(app, repo, &docket, (&options, &outcome), next)
    }
}

impl Args {
    pub(super) fn arguments() -> Vec<String> {
        std::env::args_os().map(|argument| argument.to_string_lossy().into()).collect()
    }
}

/// The finding that the walk stops at, or its closing table.
pub(super) fn show(
    app: &App,
    repo: &Repo,
    docket: &Docket,
    (options, outcome): (&Options, &Outcome),
    next: Option<usize>,
) -> Result<Exit> {
    let Some(index) = next else { return conclude(app, docket, options, outcome) };
    let (item, selected) = (&docket.items[index], options.filter.select(docket)?);
    let diff = walk::preview(repo, docket, &[index])?
        .pop()
        .and_then(|(_, preview)| preview.ok())
        .filter(|diff| !diff.is_empty());
    let mut listing = Selection { docket, indexes: &selected }.listing(outcome.test_runs);
    let mut current = json!(FindingJson::from(item));
    (current["why"], current["advice"], current["diff"]) =
        (json!(item.finding.why), json!(item.finding.advice), json!(diff));
    listing.more.extend([("state", "paused".into()), ("current", current)]);
    app.ui.result(&listing, || {
        render::card(&walk::card(docket, item), app.ui.width())
            + &diff.as_deref().map(render::diff).unwrap_or_default()
    })?;
    app.ui.hint("edit, then `git fix walk --continue`; or `--skip -m WHY`, `--defer`, `--abort`");
    Ok(Exit::Done)
}
