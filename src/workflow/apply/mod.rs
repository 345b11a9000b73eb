//! `apply`: all that a command changes as one commit, less the smallest part that breaks a test.
//!
//! | File | Job |
//! |---|---|
//! | `command`, `rewrite` | The command; running it on the committed tree |
//! | `parts` | Its change as parts that can be left out |
//! | `landing` | Committing those that pass |
//! | `left_out` | Keeping the others as findings |

mod command;
mod landing;
mod left_out;
mod parts;
mod rewrite;

pub use command::{Command, ExitCodes};
pub use landing::Tally;

use super::recover::mention_waiting_work;
use super::run::{Context, Occasion, Run, RunOptions, RunSummary};
use super::walk::first_run;
use crate::config::Config;
use crate::console::{Attendance, Choice, Console, Event};
use crate::engine::{HookUse, Testing};
use crate::error::{Error, Result};
use crate::project::{Guess, Project};
use crate::queue::input::APPLY;
use crate::queue::{Filter, Queue};
use crate::repo::{DiffForm, Repo};
use crate::schedule::largest;
use crate::text;
use crate::workspace::no_commits;
use parts::Parts;
use rewrite::Rewrite;

pub struct Request {
    pub message: String,
    pub command: Command,
    /// Only its paths count.
    pub filter: Filter,
    pub run: RunOptions,
}

#[derive(Default)]
pub struct Applied {
    /// The commit's own finding if any part has passed, and those that are left out.
    pub queue: Queue,
    pub summary: RunSummary,
    /// `None` if the command changed nothing, or the run was stopped.
    pub tally: Option<Tally>,
}

pub fn apply(repo: &Repo, console: &dyn Console, request: &Request) -> Result<Applied> {
    if request.message.trim().is_empty() {
        return Err(Error::usage("the message is empty"));
    }
    let (mut config, options) = (Config::load(repo)?, &request.run);
    if options.testing != Testing::Off && options.tests.is_empty() && config.gates.is_empty() {
        let found = Project { gates: Project::detect(repo)?.gates, ..Project::default() };
        first_run::show(&found, console);
        config.gates.extend(found.gates.iter().map(Guess::as_gate));
    }
    let agents = options.agents(&Config::default())?;
    let context = Context { repo, console, config: &config, options, agents: &agents };
    context.enter(Occasion::Fresh, |run| apply_in(run, request))
}

/// The patch, and the finding that its commit would have.
pub fn dry_run(repo: &Repo, console: &dyn Console, request: &Request) -> Result<(Queue, Vec<u8>)> {
    let (config, agents) = (Config::load(repo)?, request.run.agents(&Config::default())?);
    let context =
        Context { repo, console, config: &config, options: &request.run, agents: &agents };
    mention_waiting_work(repo, console)?;
    let commit = context.branch_to_fix()?.commit.ok_or_else(no_commits)?;
    let rewrite = Rewrite::make(context, request, commit)?;
    let patch = repo.diff_trees(rewrite.old, rewrite.new, DiffForm::Patch)?;
    Ok((if rewrite.is_nothing() { Queue::default() } else { queue_for(request, rewrite) }, patch))
}

fn queue_for(request: &Request, Rewrite { old, new }: Rewrite) -> Queue {
    let (line, subject) = (request.command.line(), request.message.trim().lines().next());
    Queue::single(APPLY, &format!("{old} {new}"), subject.unwrap_or(&line), Some(&line), &[])
}

fn apply_in(run: &Run<'_>, request: &Request) -> Result<Applied> {
    let (context, repo) = (run.context, run.context.repo);
    // What would keep it from committing is said before the command takes its time.
    let mut options = context.pipeline_options("apply", &Queue::default(), Default::default())?;
    options.tests.check()?;
    run.check_can_ask()?;
    let commit = options.workspace.check_start(run.checkout)?;
    let rewrite = Rewrite::make(context, request, commit)?;
    if rewrite.is_nothing() {
        return Ok(Applied::default());
    }
    get_consent(context, rewrite)?;
    let changes = rewrite.changes(run.checkout)?;
    let (parts, mut queue) =
        (Parts::of(&changes, &rewrite.runs(repo)?), queue_for(request, rewrite));
    options.workspace.targets = changes.paths().cloned().collect();
    let (shapes, gates) = (parts.shapes(), &mut options.tests.gates);
    let renames = largest::renames(&shapes);
    gates.iter_mut().for_each(|gate| gate.renames = renames.clone());
    options.hooks = options.hooks.or_skipped(HookUse::RunWithoutInquiry);
    let mut tally = None;
    let summary = run.with_session(&mut queue, options, 0, |session| {
        tally = Some(landing::land(session, request, rewrite, (&parts, &shapes))?);
        session.queue.remember(repo)?;
        session.scan_tree()
    })?;
    Ok(Applied { queue, summary, tally })
}

fn get_consent(
    Context { repo, console, options, .. }: Context<'_>,
    rewrite: Rewrite,
) -> Result<()> {
    let diff = |form| {
        repo.diff_trees(rewrite.old, rewrite.new, form).map(|it| text::decode(&it).into_owned())
    };
    console.note(diff(DiffForm::Stat)?.trim_end());
    if options.attendance == Attendance::Unattended {
        return Ok(());
    }
    let choices = [
        Choice::new('y', "yes", "test it, and commit what passes"),
        Choice::new('n', "no", "change nothing"),
        Choice::new('p', "print", "print the diff"),
    ];
    loop {
        match console.choose("Test and commit this", &choices)? {
            Some('y') => return Ok(()),
            Some('p') => console.tell(Event::Diff(&diff(DiffForm::Patch)?)),
            _ => {
                let error = Error::refused("declined", "nothing was changed");
                return Err(error.hint("`--path GLOB` takes only some of the files"));
            }
        }
    }
}
