//! A fixer's attempts at one finding: it tries, and is told why it failed, until a change passes or
//! it is time for a person. Each attempt is on record, and so is giving up.

use std::collections::HashSet;
use std::rc::Rc;

use super::Session;
use crate::agent::{Agents, Answer, Task};
use crate::engine::{Candidate, Message, OnRejection, Outcome, Proposal, Rejected, Terms};
use crate::error::Result;
use crate::proposal::assignment::Assignment;
use crate::proposal::fixer::{self, Reply};
use crate::proposal::saved::{Slot, Unpaid};
use crate::rejection::{Cause, Rejection};
use crate::workspace::Changes;
use crate::{process, text};

pub enum Ending {
    Passed(Rc<Proposal>, Answer),
    /// The fixer changed nothing. That is not on record yet.
    Declined(Answer),
    Failed(Cause),
    /// The finding stays as it was.
    OverBudget,
}

/// A way to get a fixer's reply.
pub trait Asking {
    fn agents(&self) -> &Agents;

    /// Whether a fixer has been given this finding before its turn.
    fn has_begun(&self, _index: usize) -> bool {
        false
    }

    fn ask(&mut self, session: &mut Session<'_, '_>, assignment: &Assignment) -> Result<Reply>;
}

/// The fixer runs when it is asked, where the gates do.
impl Asking for &Agents {
    fn agents(&self) -> &Agents {
        self
    }

    fn ask(&mut self, session: &mut Session<'_, '_>, assignment: &Assignment) -> Result<Reply> {
        fixer::ask(session.pipeline, self.require_fixer()?, assignment)
    }
}

/// Puts one proposal through the pipeline. It gives the rejection, which it has had recorded with
/// [`OnRejection::Retry`], if there is one.
pub type Attempt<'a, 's, 'r> = &'a mut dyn FnMut(
    &mut Session<'s, 'r>,
    &Rc<Proposal>,
    &Answer,
) -> Result<Option<Box<Rejected>>>;

/// `first` stands in for the fixer's first reply.
pub fn until_it_passes<'s, 'r>(
    session: &mut Session<'s, 'r>,
    asking: &mut dyn Asking,
    mut assignment: Assignment,
    mut first: Option<Reply>,
    attempt: Attempt<'_, 's, 'r>,
) -> Result<Ending> {
    let (mut diffs, mut causes) = (HashSet::new(), Vec::new());
    if first.is_none() {
        resume(session, asking.agents(), &mut assignment.task)?;
    }
    let last = loop {
        let rejected = match first.take().map_or_else(|| asking.ask(session, &assignment), Ok)? {
            Reply::OverBudget => return Ok(Ending::OverBudget),
            Reply::Unchanged(answer) => {
                session.forget_crashes();
                return Ok(Ending::Declined(answer));
            }
            Reply::Failed(rejected) => log(session, rejected)?,
            Reply::Changed(proposal, _) if !diffs.insert(proposal.files().map(Changes::diff)) => {
                let why = assignment.task.failures.last().and_then(|why| why.lines().next());
                let note = format!(
                    "the fixer repeated a change that had failed: {}",
                    why.unwrap_or_default()
                );
                let repeat = Rejected::proposal(Rejection::new(giving_up(&causes), note), proposal);
                break log(session, repeat)?.rejection;
            }
            Reply::Changed(proposal, answer) => match attempt(session, &proposal, &answer)? {
                Some(rejected) => rejected,
                None => {
                    session.forget_crashes();
                    return Ok(Ending::Passed(proposal, answer));
                }
            },
        };
        let cause = rejected.rejection.cause;
        causes.push(cause);
        count_failure(session, asking.agents(), &mut assignment.task, &rejected)?;
        if !cause.invites_another_attempt() {
            break rejected.rejection;
        }
        if assignment.task.attempt > asking.agents().attempts {
            break Rejection { cause: giving_up(&causes), ..rejected.rejection };
        }
    };
    let cause = last.cause;
    // The pipeline has settled the finding already.
    if !cause.is_circumstance() {
        let log = last.log.filter(|_| cause.is_crash());
        session.reject(assignment.rejected(Rejection { log, ..last }), OnRejection::Defer)?;
    }
    Ok(Ending::Failed(cause))
}

/// Goes on from the attempts of a run whose budget was spent.
pub fn resume(session: &Session<'_, '_>, agents: &Agents, task: &mut Task) -> Result<()> {
    let slot = Slot::of(&session.pipeline.workspace.repo.store, agents.require_fixer()?, task);
    if let Some(Unpaid { attempt, failures }) = slot.unpaid()? {
        (task.attempt, task.failures) = (attempt, failures);
    }
    Ok(())
}

/// Makes `task` that of the next attempt.
pub fn count_failure(
    session: &Session<'_, '_>,
    agents: &Agents,
    task: &mut Task,
    rejected: &Rejected,
) -> Result<()> {
    if let Some(fixer) = &agents.fixer {
        let slot = Slot::of(&session.pipeline.workspace.repo.store, fixer, task);
        slot.close_attempt(task.attempt, rejected.rejection.cause)?;
    }
    task.failures.push(account_of(rejected));
    task.attempt += 1;
    Ok(())
}

/// Why a finding is deferred after attempts that failed in these ways.
pub fn giving_up(causes: &[Cause]) -> Cause {
    if causes.iter().all(|&cause| cause == Cause::Policy) {
        Cause::Policy
    } else {
        Cause::Escalated
    }
}

/// Rolls an attempt back and records it.
pub fn log(session: &mut Session<'_, '_>, rejected: Box<Rejected>) -> Result<Box<Rejected>> {
    session.reject(rejected.clone(), OnRejection::Retry).map(|()| rejected)
}

/// What a fixer is told of an attempt that failed.
pub fn account_of(rejected: &Rejected) -> String {
    let Rejection { cause, note, log, .. } = &rejected.rejection;
    // The note has all that the judges hold against it.
    let log = log.as_deref().filter(|_| *cause != Cause::JudgesRejected);
    let output = log.map(process::tail).unwrap_or_default();
    format!("{note}\n{}\n{}", text::last_lines(&output, 40), text::shorten(&rejected.diff, 8000))
}

/// An [`Attempt`] that submits these proposals as one commit.
pub fn submit(
    session: &mut Session<'_, '_>,
    proposals: &[Rc<Proposal>],
    message: Message,
    terms: &Terms,
) -> Result<Option<Box<Rejected>>> {
    let candidate = Candidate::new(proposals.to_vec(), message);
    Ok(match session.submit(&[candidate], terms)? {
        Outcome::Landed => None,
        Outcome::Rejected(rejected) | Outcome::FailedTogether(rejected) => Some(rejected),
        Outcome::Unchanged => {
            let made = Rejection::new(Cause::Stale, "someone else has committed the same change");
            Some(Rejected::new(made, proposals.to_vec(), String::new()))
        }
    })
}

/// Defers a finding whose fixer changed nothing, with its last words.
pub fn decline(
    session: &mut Session<'_, '_>,
    assignment: &Assignment,
    answer: &Answer,
) -> Result<()> {
    let words = answer
        .gave_up()
        .unwrap_or_else(|| answer.clone().or_else("the fixer changed nothing").last_words());
    session.reject(assignment.rejected(Rejection::new(Cause::NoChange, words)), OnRejection::Defer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finding_is_deferred_as_policy_only_if_policy_refused_every_attempt() {
        assert_eq!(giving_up(&[Cause::Policy, Cause::Policy]), Cause::Policy);
        assert_eq!(giving_up(&[Cause::Regression, Cause::Policy]), Cause::Escalated);
    }
}
