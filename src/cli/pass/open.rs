//! Opening a pass, and answering it unattended.

use std::path::PathBuf;

use serde_json::json;

use super::close::holds;
use crate::agent::AgentOptions;
use crate::cli::findings::Selection;
use crate::cli::flags::{EngineFlags, ThreadFlags, with_context};
use crate::cli::{App, Exit};
use crate::console::{Attendance, Console as _};
use crate::error::Result;
use crate::queue::Filter;
use crate::repo::Repo;
use crate::text;
use crate::workflow::pass::begin::{self, Opened};
use crate::workflow::pass::manifest::Ending;
use crate::workflow::pass::run::{self, Answered};
use crate::workflow::run::RunOptions;

#[derive(clap::Args)]
struct Opening {
    /// Review threads saved as JSON; `-` is stdin
    #[arg(long, value_name = "FILE", conflicts_with = "pr")]
    threads: Option<PathBuf>,
    /// Only this thread, even if it was answered before
    #[arg(long, value_name = "THREAD")]
    id: Vec<String>,
    /// Only the threads that the fixer finds this to refer to
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    #[command(flatten)]
    source: ThreadFlags,
}

#[derive(clap::Args)]
pub struct Begin {
    /// The command or preset that picks the threads for --goal
    #[arg(long, value_name = "CMD")]
    fixer: Option<String>,
    #[command(flatten)]
    opening: Opening,
}

#[derive(clap::Args)]
#[command(mut_arg("worktree", |flag| flag.hide(true)), mut_arg("yes", |flag| flag.hide(true)))]
#[command(mut_arg("allow_protected", |flag| flag.hide(true)))]
pub struct Run {
    /// The commit's subject [default: the fixer's]
    #[arg(short, long, value_name = "SUBJECT")]
    message: Option<String>,
    #[command(flatten)]
    opening: Opening,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Opening {
    fn request(&self, manifest: Option<&PathBuf>) -> begin::Opening {
        let filter = Filter { ids: self.id.clone(), goal: self.goal.clone(), ..Filter::default() };
        begin::Opening {
            saved: self.threads.clone(),
            pull_request: self.source.pr,
            filter: self.source.narrow(filter),
            manifest: manifest.cloned(),
        }
    }
}

impl Begin {
    pub(super) fn run(&self, app: &App, repo: &Repo, manifest: Option<&PathBuf>) -> Result<()> {
        let agents = AgentOptions { fixer: self.fixer.clone(), ..AgentOptions::default() };
        let (options, opening) =
            (RunOptions { agents, ..RunOptions::default() }, self.opening.request(manifest));
        let Opened { pass, queue, chosen } =
            with_context(app, repo, &options, |context| begin::begin(context, opening))?;
        let thread = |&index: &usize| {
            let item = &queue.items[index];
            json!({"id": item.id, "path": item.path_text(), "line": item.line, "title": item.finding.title, "comments": item.finding.why})
        };
        let json = json!({"start": pass.start, "branch": pass.branch, "manifest": pass.manifest.to_string_lossy(), "threads": chosen.iter().map(thread).collect::<Vec<_>>()});
        app.ui.result(&json, || {
            Selection { queue: &queue, indexes: &chosen }.rows(app.ui.width()).collect()
        })?;
        app.ui.hint("make one commit with `git fix publish -s`, reply with `git fix pass answer ID -m REPLY`, then `git fix pass verify`");
        Ok(())
    }
}

impl Run {
    pub(super) fn run(&self, app: &App, repo: &Repo, manifest: Option<&PathBuf>) -> Result<Exit> {
        let options = RunOptions { attendance: Attendance::Unattended, ..self.engine.options() };
        let opening = self.opening.request(manifest);
        let Answered { queue, chosen, answered_before, manifest, check, summary } =
            with_context(app, repo, &options, |context| {
                run::run(context, opening, self.message.as_deref())
            })?;
        if !holds(app, &check)? {
            return Ok(Exit::No);
        }
        let mut listing = Selection { queue: &queue, indexes: &chosen }.listing_after(&summary);
        listing.more.extend([
            ("status", json!(manifest.status)),
            ("manifest", json!(manifest)),
            ("commit", json!(check.commit)),
        ]);
        app.ui.result(&listing, || {
            let headline = manifest.reason.as_ref().map_or_else(
                || {
                    format!(
                        "answered {} of {}",
                        manifest.threads.len(),
                        text::count(chosen.len() + answered_before, "thread")
                    )
                },
                |reason| format!("blocked: {}", reason.trim_end_matches('.')),
            );
            text::printable(&format!(
                "{headline}; {}{}\n{}",
                check
                    .commit
                    .map_or("no commit".into(), |commit| format!("commit {}", commit.short())),
                summary.cost.map(|cost| format!("; {cost}")).unwrap_or_default(),
                manifest.summary.iter().flat_map(|summary| [summary, "\n"]).collect::<String>()
            ))
        })?;
        app.ui.hint("see what would be posted with `git fix pass finish --dry-run`, and do it with `--push`");
        Ok(if manifest.status == Ending::Blocked { Exit::No } else { Exit::Done })
    }
}
