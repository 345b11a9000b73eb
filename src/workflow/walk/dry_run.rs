//! `walk --dry-run`: what one round would try, from the pipeline's first stage. It changes nothing,
//! and runs no gate, hook or agent.

use std::collections::{BTreeSet, HashMap};

use super::{Mode, Request, WalkOptions};
use crate::config::Config;
use crate::console::{Attendance, Console};
use crate::engine::{Preview, preview};
use crate::error::{Kind, Result};
use crate::path::RepoPath;
use crate::proposal::assignment::obstacle;
use crate::proposal::suggestion;
use crate::queue::{Queue, display};
use crate::rejection::Cause;
use crate::repo::{Head, Repo};
use crate::workflow::absorb::{Absorber, Scrutiny, Targets};
use crate::workflow::own_fix::OwnFixes;
use crate::workflow::recover::mention_waiting_work;
use crate::workflow::run::{Context, Occasion, files_of};
use crate::workspace::{self, CheckoutKind};

/// What the walk would do with one finding.
#[derive(Debug, Clone)]
pub enum Forecast {
    /// It would test this diff.
    Tested(String),
    /// An earlier suggestion makes the same edits.
    AlreadyMade,
    GivenToFixer,
    /// For this reason, not before the linter has run again and made a new suggestion.
    InALaterRound(String),
    /// For this reason.
    NotTried(String),
}

impl Forecast {
    pub fn is_tried(&self) -> bool {
        !matches!(self, Self::NotTried(_))
    }
}

pub struct DryRun {
    pub queue: Queue,
    /// The findings that pass the filters.
    pub selected: Vec<usize>,
    /// For each that the walk would take up.
    pub forecasts: Vec<(usize, Forecast)>,
    pub hints: Vec<String>,
    /// The untracked files that a linter wrote.
    pub written: BTreeSet<RepoPath>,
    /// With `--absorb` or `--fixup`, where the fixes would go.
    pub targets: Option<Targets>,
}

pub fn dry_run(repo: &Repo, console: &dyn Console, mut request: Request) -> Result<DryRun> {
    let mut config = Config::load(repo)?;
    request.run.agents(&config)?;
    request.complete(repo, console, &mut config, Mode::DryRun)?;
    dry_run_with(repo, console, &config, request)
}

/// For a request that is complete.
pub(in crate::workflow) fn dry_run_with(
    repo: &Repo,
    console: &dyn Console,
    config: &Config,
    mut request: Request,
) -> Result<DryRun> {
    let agents = request.run.agents(config)?;
    mention_waiting_work(repo, console)?;
    request.run.attendance = Attendance::Unattended;
    let context = Context { repo, console, config, options: &request.run, agents: &agents };
    let (options, branch) = (&request.walk, context.branch_to_fix()?);
    let (since, mut written) = (options.since(context, &branch)?, BTreeSet::new());
    let inputs = request.sources.read_noting(repo, console, &mut written)?;
    let mut queue = Queue::load_for(repo, &branch, inputs, console)?;
    since.iter().try_for_each(|since| since.mark(repo, &mut queue))?;
    options.check_reports(&queue)?;
    options.check_authors(context, &queue)?;
    let selected = options.filter.select(&queue)?;
    display::introduce(&queue, &selected, console);

    OwnFixes::new(context, options.accepted).add_to(&mut queue, &selected, repo)?;
    let taken = options.take_up(context, &queue, &selected);
    let mut hints = Vec::from_iter(options.hint_at_unsafe(&queue, &selected));
    let forecasts = match forecast(context, options, (&queue, &taken), &branch) {
        // The walk would not start, and so would try nothing.
        Err(refusal) if refusal.kind == Kind::Refused => {
            hints.extend(refusal.hints);
            taken
                .iter()
                .map(|&index| (index, Forecast::NotTried(refusal.message.clone())))
                .collect()
        }
        forecasts => forecasts?,
    };
    let tried = forecasts.iter().filter(|(_, it)| it.is_tried());
    let tried = Vec::from_iter(tried.map(|(index, _)| *index));
    let absorber = Absorber::open(context, (options, &request.sources), (repo, &queue), &branch)?;
    let targets = absorber
        .map(|mut it| it.plan(&branch, (&queue, &tried), Scrutiny::Forecast))
        .transpose()?;
    hints.extend(targets.as_ref().and_then(Targets::hint_at_push));
    hints.extend(options.absorb.and_then(|_| options.hint_at_all(&queue)));
    Ok(DryRun { queue, selected, forecasts, hints, written, targets })
}

fn forecast(
    context: Context<'_>,
    options: &WalkOptions,
    (queue, taken): (&Queue, &[usize]),
    branch: &Head,
) -> Result<Vec<(usize, Forecast)>> {
    let Context { repo, console, agents, .. } = context;
    if context.options.checkout == CheckoutKind::Users {
        context.refuse_if_busy(Occasion::Fresh)?;
    }
    let pipeline = options.pipeline_options(context, queue, files_of(queue, taken))?;
    if pipeline.workspace.kind == CheckoutKind::Users {
        context.refuse_fixer_among_writers(repo, pipeline.workspace.work)?;
    }
    let in_order = options.groups(queue, taken).concat();
    let is_suggested = |index: &usize| queue.items[*index].has_suggestion_for(options.accepted);
    let suggested: Vec<_> = in_order.iter().copied().filter(is_suggested).collect();
    let proposals: Vec<_> =
        suggested.iter().map(|&index| suggestion::of(queue, index).into()).collect();
    let mut files = workspace::Forecast::new(repo, &pipeline.workspace, branch.commit)?;
    let previews =
        preview(repo, console, &pipeline, (&mut files, &queue.applied_suggestions()), &proposals)?;
    let mut previews: HashMap<_, _> = suggested.into_iter().zip(previews).collect();

    let mut forecasts = Vec::new();
    for index in in_order {
        let suits_fixer = options.suits_fixer(agents, &queue.items[index]);
        let forecast = match previews.remove(&index) {
            Some(Preview::Admitted(diff)) => Forecast::Tested(diff),
            Some(Preview::AlreadyMade) if repeats_an_edit(queue, &forecasts, index) => {
                Forecast::AlreadyMade
            }
            Some(Preview::AlreadyMade) => {
                Forecast::NotTried("the suggestion changes nothing".into())
            }
            Some(Preview::Rejected(why))
                if why.cause == Cause::Stale && is_linted(queue, index) && !suits_fixer =>
            {
                Forecast::InALaterRound(why.note)
            }
            Some(Preview::Rejected(why)) if !(suits_fixer && why.cause == Cause::Stale) => {
                Forecast::NotTried(why.note)
            }
            _ => obstacle(&mut files, &queue.summary(index), agents, Some(&pipeline.protection))?
                .map_or(Forecast::GivenToFixer, |why| Forecast::NotTried(why.note)),
        };
        forecasts.push((index, forecast));
    }
    Ok(forecasts)
}

fn is_linted(queue: &Queue, index: usize) -> bool {
    let item = &queue.items[index];
    item.finding.written.is_none() && queue.sources[item.source].origin.command.is_some()
}

/// Whether a fix that has landed, or one of the `earlier` that would be tested, shares an edit with it.
fn repeats_an_edit(queue: &Queue, earlier: &[(usize, Forecast)], index: usize) -> bool {
    let item = &queue.items[index];
    let mut tested = earlier.iter().rev().filter(|(_, it)| matches!(it, Forecast::Tested(_)));
    tested.any(|(other, _)| queue.share_an_edit(item, &queue.items[*other]))
        || queue.fixed_with_the_same_edit(item).is_some()
}
