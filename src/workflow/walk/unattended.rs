//! One round with `--yes`: the suggestions by the chosen schedule, and the rest by the fixer.

use super::WalkOptions;
use crate::console::Event;
use crate::engine::Candidate;
use crate::error::Result;
use crate::finding::Reason;
use crate::proposal::workers::WorktreePlan;
use crate::schedule::retry::Asking;
use crate::schedule::{Ahead, Session, Strategy, batch, diff, parallel, serial};
use crate::text;
use crate::workflow::run::{Context, FixerSite};

const LONG_SECONDS: f64 = 30.0;

pub(super) fn walk(
    session: &mut Session<'_, '_>,
    context: Context<'_>,
    options: &WalkOptions,
    groups: &[Vec<usize>],
) -> Result<()> {
    let is_suggested =
        |index: &usize| session.queue.items[*index].has_suggestion_for(options.accepted);
    let suggested: Vec<Vec<_>> =
        groups.iter().map(|group| group.iter().copied().filter(is_suggested).collect()).collect();
    let by_group = options.candidates(context, session.queue, &suggested);
    let candidates: Vec<Candidate> =
        by_group.iter().filter(|it| !it.proposals.is_empty()).cloned().collect();
    estimate(session, options, candidates.len());

    let (fixing, setup) = (options.fixing(context), context.config.setup.as_deref());
    let for_fixer = options.for_fixer(context.agents, session.queue, &groups.concat());
    let jobs = options.jobs.min(candidates.len());
    let jobs = match parallel::open_worktrees(session, jobs, setup) {
        Err(error) if error.code == "gates-miss-worktree" && !for_fixer.is_empty() => {
            context.console.note(
                "the gates do not read other worktrees, so suggestions are tested one at a time",
            );
            1
        }
        opened => opened.map(|()| jobs)?,
    };
    let mut asking: Box<dyn Asking> = match context.options.fixer_site {
        FixerSite::WithTheGates => Box::new(context.agents),
        FixerSite::OwnWorktree => {
            let plan = WorktreePlan {
                checkout: context.repo.root.clone(),
                left_in_place: session.pipeline.workspace.options.left_in_place.clone(),
                setup: setup.map(Into::into),
            };
            Box::new(Ahead::new(&fixing, (context.repo, plan), options.jobs, for_fixer))
        }
    };
    // Those of these findings that had no usable suggestion.
    let mut hand_to_fixer = |session: &mut Session<'_, '_>, indexes: &[usize]| {
        for &index in indexes {
            let item = &session.queue.items[index];
            let is_left =
                !session.progress.is_done(index) || item.state.reason == Some(Reason::Stale);
            if is_left && options.suits_fixer(context.agents, item) {
                fixing.fix(session, &mut *asking, index, None)?;
            }
        }
        Ok(())
    };
    if options.group.is_some() || options.strategy == Strategy::Batch {
        diff::land_all(session, &candidates, options.strategy, jobs)?;
    }
    match options.strategy {
        Strategy::Batch => {
            batch::land_all(session, &candidates)?;
            hand_to_fixer(session, &groups.concat())
        }
        // The fixer's commits then come in the queue's order too.
        Strategy::Each => {
            parallel::land_all(session, &by_group, jobs, serial::land, |session, at| {
                hand_to_fixer(session, &groups[at])
            })
        }
    }
}

fn estimate(session: &Session<'_, '_>, options: &WalkOptions, commits: usize) {
    let console = session.pipeline.workspace.console;
    let runs = commits.div_ceil(options.jobs);
    let seconds = session.pipeline.tester.time_per_run().as_secs_f64() * runs as f64;
    if seconds > 0.0 && options.strategy == Strategy::Each {
        console.note(&format!(
            "{} to test, about {}",
            text::count(commits, "fix"),
            text::rough_time(seconds)
        ));
        if seconds >= LONG_SECONDS && commits >= 5 {
            console.hint("`--strategy batch` makes the same commits in a handful of test runs");
        }
    }
    console.tell(Event::Progress { done: 0, total: session.progress.total });
}
