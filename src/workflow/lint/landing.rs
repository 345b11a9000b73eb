//! Submitting the commits of a `lint`, until all that are left pass together and land with one move of
//! the branch. Each rejection leaves out a fix or sorts them anew, so this ends.

use super::commits::{self, Grouping};
use super::fixes::Fixes;
use super::hook::HookTrouble;
use super::search::{self, Searched};
use super::step::is_rejected_in;
use crate::config::Config;
use crate::engine::{NO_HOOKS_HINT, OnRejection, Outcome, Pipeline, Rejected, Terms};
use crate::error::{Error, Result};
use crate::hook::Hooks;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::HookName;
use crate::schedule::search::MOST_RESTARTS;
use crate::workflow::absorb::{self, Absorber, Targets};
use crate::workspace::CHANGED_MEANWHILE;

/// `hints` get the ways to land what a hook has kept out. With an `absorber`, gives where the fixes went.
pub(super) fn land(
    pipeline: &mut Pipeline<'_>,
    fixes: &mut Fixes<'_>,
    (config, mut absorber): (&Config, Option<Absorber<'_>>),
    hints: &mut Vec<String>,
) -> Result<Option<Targets>> {
    let terms = Terms { on_rejection: OnRejection::Abandon, ..Terms::default() };
    let (mut hook, mut has_passed) = (HookTrouble::default(), false);
    let (mut restarts, mut searches_in_vain) = (0..MOST_RESTARTS, 0..MOST_RESTARTS);
    let mut grouping = Grouping::ByRule;
    loop {
        if absorber.is_some() {
            pipeline.put_off_landing();
        }
        fixes.settle(pipeline)?;
        let series = commits::series(pipeline, fixes, grouping, config)?;
        let rejected = match pipeline.submit(&series, &terms)? {
            Outcome::Landed | Outcome::Unchanged => {
                let commits = pipeline.commits_that_passed();
                let mut targets = None;
                if let Some(absorber) = absorber.as_mut().filter(|_| commits > 0) {
                    targets = absorber.land(pipeline, &fixes.to_absorb())?;
                    if targets.is_none() {
                        restarts.next().ok_or_else(absorb::overtaken)?;
                        continue;
                    }
                }
                return hook.conclude(commits, hints).map(|()| targets);
            }
            Outcome::Rejected(rejected) | Outcome::FailedTogether(rejected) => rejected,
        };
        let Rejected { rejection, .. } = &*rejected;
        if !fixes.is_made_on(pipeline.workspace.tree()) {
            restarts.next().ok_or_else(|| stopped(rejection))?;
            continue;
        }
        match rejection.cause {
            Cause::PreCommitHook => grouping = hook.answer(pipeline, fixes, grouping, &rejected)?,
            Cause::MessageHook => {
                pipeline.workspace.console.show_log(rejection.log.as_deref());
                let error = Error::refused("hook-failed", &rejection.note);
                return Err(rejection.hint.iter().fold(error, Error::hint).hint(NO_HOOKS_HINT));
            }
            cause if cause.is_gate_failure() && pipeline.tester.failed_tests().is_some() => {
                let searched = match search::drop_what_fails(pipeline, fixes) {
                    Ok(searched) => searched,
                    // The next try says whose fixes an edit has come in the way of.
                    Err(Stop::Failed(error)) if error.code == CHANGED_MEANWHILE => {
                        restarts.next().ok_or(error)?;
                        continue;
                    }
                    Err(stop) => {
                        let in_the_way = stop.rejection()?;
                        restarts.next().ok_or_else(|| stopped(&in_the_way))?;
                        continue;
                    }
                };
                match searched {
                    Searched::Dropped => {}
                    Searched::Passes if !std::mem::replace(&mut has_passed, true) => {}
                    Searched::Passes
                        if Hooks::has_any(pipeline.workspace.repo, &[HookName::PreCommit]) =>
                    {
                        search::drop_what_a_hook_may_break(pipeline, fixes, rejection)?;
                    }
                    _ => drop(searches_in_vain.next().ok_or_else(|| unsteady(rejection))?),
                }
            }
            _ => {
                if !fixes.drop(pipeline, is_rejected_in(&rejected), rejection)? {
                    return Err(stopped(rejection));
                }
            }
        }
    }
}

fn stopped(rejection: &Rejection) -> Error {
    Error::refused(CHANGED_MEANWHILE, format!("nothing was committed: {}", rejection.note))
        .hint("run the command again")
}

fn unsteady(rejection: &Rejection) -> Error {
    let problem = format!(
        "the gates fail now and then ({}), so no fix is blamed and nothing was committed",
        rejection.note
    );
    Error::refused("broken-environment", problem)
        .hint("run the command again, or give the gate `retries:`")
}
