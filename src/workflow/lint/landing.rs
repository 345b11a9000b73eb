//! Submitting the commits of a `lint`, until all that are left pass together and land with one move of
//! the branch. Each rejection leaves out a fix or sorts them anew, so this ends.

use super::commits::{self, Grouping};
use super::fixes::Fixes;
use super::hook::HookTrouble;
use super::search;
use super::step::is_among;
use crate::config::Config;
use crate::engine::{NO_HOOKS_HINT, OnRejection, Outcome, Pipeline, Rejected, Terms};
use crate::error::{Error, Result};
use crate::rejection::{Cause, Rejection};

/// A busy neighbour must not keep a run going for ever.
const MOST_RESTARTS: usize = 3;

/// `hints` get the ways to land what a hook has kept out.
pub(super) fn land(
    pipeline: &mut Pipeline<'_>,
    fixes: &mut Fixes<'_>,
    config: &Config,
    hints: &mut Vec<String>,
) -> Result<()> {
    let terms = Terms { on_rejection: OnRejection::Abandon, ..Terms::default() };
    let (mut hook, mut restarts, mut was_in_vain) =
        (HookTrouble::default(), 0..MOST_RESTARTS, false);
    let mut grouping = Grouping::ByRule;
    loop {
        fixes.settle(pipeline)?;
        let series = commits::series(pipeline, fixes, grouping, config)?;
        let rejected = match pipeline.submit(&series, &terms)? {
            Outcome::Landed | Outcome::Unchanged => {
                return hook.conclude(pipeline.commits(), hints);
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
                let has_dropped = search::drop_what_fails(pipeline, fixes)?;
                if !has_dropped && std::mem::replace(&mut was_in_vain, true) {
                    search::drop_what_a_hook_may_break(pipeline, fixes, rejection)?;
                }
            }
            _ => {
                if !fixes.drop(pipeline, is_among(&rejected), rejection)? {
                    return Err(stopped(rejection));
                }
            }
        }
    }
}

fn stopped(rejection: &Rejection) -> Error {
    Error::refused("changed-meanwhile", format!("nothing was committed: {}", rejection.note))
        .hint("run the command again")
}
