//! One round with `--yes`: the suggestions by the chosen schedule, and the rest by the fixer.

use super::WalkOptions;
use crate::console::{Attendance, Event};
use crate::engine::{Candidate, Confirmation, OnRejection, Terms};
use crate::error::Result;
use crate::finding::Reason;
use crate::proposal::fixer::{self, Assignment};
use crate::schedule::retry::{self, Ending};
use crate::schedule::{Session, Strategy, batch, parallel, serial};
use crate::text;
use crate::workflow::run::Context;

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
    match (options.strategy, options.jobs) {
        (Strategy::Batch, _) => batch::land_all(session, &candidates)?,
        (Strategy::Each, jobs @ 2..) => {
            parallel::land_all(session, &candidates, jobs, context.config.setup.as_deref())?;
        }
        // The fixer's commits then come in the queue's order too.
        (Strategy::Each, _) => {
            return by_group.iter().zip(groups).try_for_each(|(candidate, group)| {
                serial::land(session, candidate)?;
                hand_to_fixer(session, context, options, group)
            });
        }
    }
    hand_to_fixer(session, context, options, &groups.concat())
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

/// Those of these findings that had no usable suggestion.
fn hand_to_fixer(
    session: &mut Session<'_, '_>,
    context: Context<'_>,
    options: &WalkOptions,
    indexes: &[usize],
) -> Result<()> {
    for &index in indexes {
        let item = &session.queue.items[index];
        let is_left = !session.progress.is_done(index) || item.state.reason == Some(Reason::Stale);
        if is_left && options.suits_fixer(context.agents, item) {
            fix_with_agent(session, context, options, index, None)?;
        }
    }
    Ok(())
}

/// One finding, from the fixer's first attempt to its commit. A user who is there sees it first.
pub(super) fn fix_with_agent(
    session: &mut Session<'_, '_>,
    context: Context<'_>,
    options: &WalkOptions,
    index: usize,
    instruction: Option<String>,
) -> Result<()> {
    let mut assignment =
        Assignment::new(session.pipeline, session.queue, index, context.agents, Vec::new())?;
    let obstacle =
        fixer::obstacle(&mut session.pipeline.workspace, &assignment.finding, context.agents)?;
    if let Some(obstacle) = obstacle {
        return session.reject(assignment.rejected(obstacle), OnRejection::Defer);
    }
    session.start(index);
    (assignment.task.instruction, assignment.task.goal) =
        (instruction, options.filter.goal.clone());
    let confirmation = match context.options.attendance {
        Attendance::Attended => Confirmation::Ask(String::new()),
        Attendance::Unattended => Confirmation::None,
    };
    let terms = Terms { confirmation, on_rejection: OnRejection::Retry, ..Terms::default() };
    let ending = retry::until_it_passes(
        session,
        context.agents,
        assignment.clone(),
        None,
        &mut |session, proposal, _| {
            retry::submit(session, std::slice::from_ref(proposal), options.message(context), &terms)
        },
    )?;
    match ending {
        Ending::Declined(answer) => retry::decline(session, &assignment, &answer),
        Ending::Passed(..) | Ending::Failed => Ok(()),
    }
}
