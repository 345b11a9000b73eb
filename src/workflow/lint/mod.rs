//! `lint`: all that the project's linters can fix, as one commit for each rule, with one test run.
//!
//! | File | Job |
//! |---|---|
//! | `tools` | Which linters, formatters and gates it runs |
//! | `scanner` | Running the linters, and choosing the findings to fix |
//! | `plan` | What the user agrees to |
//! | `fixes/` | Linting and fixing until nothing changes, with nothing committed |
//! | `step`, `rule` | One of those fixes; in what order rules are fixed |
//! | `commits` | Sorting those fixes into commits |
//! | `landing` | Submitting the commits until they pass |
//! | `search`, `hook` | What to leave out when the gates fail; what to do when a hook says no |

mod commits;
mod fixes;
mod hook;
mod landing;
mod plan;
mod rule;
mod scanner;
mod search;
mod step;
mod tools;

use std::collections::HashSet;

pub use plan::Plan;

use super::absorb::{Absorber, Targets};
use super::run::{Context, Occasion, Run, RunSummary, files_of};
use super::sources::Sources;
use super::walk::{self, DryRun, Request, WalkOptions, Walked};
use crate::config::Config;
use crate::console::Console;
use crate::engine::{BaselineTiming, CoverageProbe, HookUse, OnRejection, Testing, no_gate};
use crate::error::Result;
use crate::finding::Status;
use crate::queue::{Queue, display};
use crate::repo::{Oid, Repo};
use crate::workspace::WorkHandling;
use fixes::Fixes;
use scanner::{Scan, Scanner};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// What the branch introduced.
    Branch,
    All,
}

#[derive(Debug, serde::Serialize)]
pub struct Committed {
    pub commit: Oid,
    pub subject: String,
    /// How many findings it fixes.
    pub findings: usize,
}

pub struct Linted {
    pub walked: Walked,
    /// Those that were added, oldest first.
    pub commits: Vec<Committed>,
}

pub fn lint(
    repo: &Repo,
    console: &dyn Console,
    mut request: Request,
    extent: Extent,
) -> Result<Linted> {
    let mut config = Config::load(repo)?;
    tools::complete(repo, console, (&mut request, extent), &mut config)?;
    let agents = request.run.agents(&Config::default())?;
    let context =
        Context { repo, console, config: &config, options: &request.run, agents: &agents };
    context.enter(Occasion::Fresh, |run| lint_in(run, &request.walk, &request.sources))
}

/// What the first round would try.
pub fn dry_run(
    repo: &Repo,
    console: &dyn Console,
    mut request: Request,
    extent: Extent,
) -> Result<(DryRun, Plan)> {
    let mut config = Config::load(repo)?;
    tools::complete(repo, console, (&mut request, extent), &mut config)?;
    config.fixer = None;
    let dry_run = walk::dry_run_with(repo, console, &config, request)?;
    let tried = dry_run.forecasts.iter().filter(|(_, it)| it.is_tried());
    let plan = Plan::of(&config, &dry_run.queue, &Vec::from_iter(tried.map(|(index, _)| *index)));
    Ok((dry_run, plan))
}

fn lint_in(run: &Run<'_>, options: &WalkOptions, sources: &Sources) -> Result<Linted> {
    let Context { repo, console, config, .. } = run.context;
    let mut scanner = Scanner::new(run, options, &sources.linters)?;
    let Scan { mut queue, wanted, outputs } = scanner.first()?;
    display::introduce(&queue, &options.filter.select(&queue)?, console);
    let (mut summary, mut start, mut hints) = (RunSummary::default(), None, Vec::new());
    let mut targets = None;
    if !wanted.is_empty() {
        let mut pipeline =
            run.context.pipeline_options("lint", &queue, files_of(&queue, &wanted))?;
        if pipeline.tests.testing != Testing::Off && pipeline.tests.gates.is_empty() {
            return Err(no_gate());
        }
        let (seen_in, head) = (run.tree_to_fix()?, run.checkout.head()?);
        let mut absorber =
            Absorber::open(run.context, (options, sources), (seen_in, &queue), &head)?;
        let planned = absorber
            .as_mut()
            .map(|it| it.plan_for(run.context, &head, (&queue, &wanted)))
            .transpose()?;
        Plan::of(config, &queue, &wanted).get_consent(run.context, planned.as_ref())?;
        pipeline.hooks = pipeline.hooks.or_skipped(HookUse::RunWithoutInquiry);
        // Showing that the gates read a tree at all takes a baseline.
        let is_in_place = pipeline.workspace.work != WorkHandling::Isolate;
        if is_in_place && pipeline.tests.coverage == CoverageProbe::None {
            pipeline.tests.baseline = BaselineTiming::OnDemand;
        }
        summary = run.with_session(&mut queue, pipeline, wanted.len(), |session| {
            start = session.pipeline.workspace.head().commit;
            let first = Scan { queue: std::mem::take(session.queue), wanted, outputs };
            let mut fixes = Fixes::new(&scanner, first, session.pipeline.workspace.tree());
            let landed =
                landing::land(session.pipeline, &mut fixes, (config, absorber), &mut hints);
            let landed = landed.map(|landed| targets = landed);
            let (queue, dropped) =
                fixes.finish(session.pipeline.commits() > 0 || targets.is_some());
            *session.queue = queue;
            for rejected in dropped {
                session.pipeline.reject(rejected.into(), OnRejection::Defer)?;
            }
            session.tell_in_short()?;
            landed.and_then(|()| session.scan_tree())
        })?;
    }
    queue.remember(repo)?;
    summary.stopped = summary.stopped.or(scanner.failure());
    let rewritten = targets.as_ref().and_then(|it| it.rewritten.last());
    let commits = committed(run.checkout, rewritten.map(|it| it.new).or(start), &queue)?;
    hints.extend(targets.as_ref().and_then(Targets::hint));
    let selected = scanner.selected(&queue)?;
    let hints = [hints, hints_at_the_rest(options, &queue, &selected)].concat();
    let untested = run.context.options.counts_untested().then_some(summary.untested);
    Ok(Linted {
        walked: Walked { queue, selected, summary, untested, has_fixer: false, hints, targets },
        commits,
    })
}

fn committed(repo: &Repo, start: Option<Oid>, queue: &Queue) -> Result<Vec<Committed>> {
    let Some((start, tip)) = start.zip(repo.head()?.commit) else { return Ok(Vec::new()) };
    let own = HashSet::<_>::from_iter(queue.items.iter().filter_map(|item| item.state.commit));
    let describe = |commit| {
        let findings = queue.items.iter().filter(|it| it.state.commit == Some(commit)).count();
        Ok(Committed { commit, subject: repo.subject(&repo.commit(commit)?)?, findings })
    };
    repo.commits_between(start, tip)?
        .into_iter()
        .filter(|it| own.contains(it))
        .map(describe)
        .collect()
}

fn hints_at_the_rest(options: &WalkOptions, queue: &Queue, selected: &[usize]) -> Vec<String> {
    let is_pending = |&index: &usize| queue.items[index].state.status == Status::Pending;
    let by_hand =
        selected.iter().any(|it| is_pending(it) && queue.items[*it].finding.suggestion.is_none());
    let hints = [
        options.hint_at_unsafe(queue, selected),
        options.hint_at_all(queue),
        by_hand.then(|| "`git fix list --status open` shows what is left".into()),
    ];
    hints.into_iter().flatten().collect()
}
