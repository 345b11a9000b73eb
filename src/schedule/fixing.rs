//! One finding of a walk, from the fixer's first attempt to its commit.

use super::Session;
use super::prove::{self, Reproduction};
use super::retry::{self, Asking, Ending};
use crate::agent::Agents;
use crate::console::Attendance;
use crate::engine::{Confirmation, Message, OnRejection, Rejected, Terms};
use crate::error::Result;
use crate::proposal::assignment::{Assignment, obstacle};
use crate::proposal::saved;
use crate::rejection::{Cause, Rejection};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Evidence {
    /// No gate gets worse.
    #[default]
    Gates,
    /// A new test fails without the fix, too.
    FailingTest,
}

/// How each finding of a walk is given to its fixer.
pub struct Fixing<'a> {
    pub agents: &'a Agents,
    pub attendance: Attendance,
    pub evidence: Evidence,
    pub goal: Option<String>,
    pub message: Message,
}

impl Fixing<'_> {
    /// What the fixer is asked first, or else why that would be in vain.
    pub(super) fn first_assignment(
        &self,
        session: &mut Session<'_, '_>,
        index: usize,
    ) -> Result<Result<Assignment, Box<Rejected>>> {
        let pipeline = &mut *session.pipeline;
        let mut assignment =
            Assignment::new(pipeline, session.queue, index, self.agents, Vec::new())?;
        // A user who is there may allow a protected file.
        let protection =
            (self.attendance == Attendance::Unattended).then(|| pipeline.protection().clone());
        if let Some(why) = obstacle(
            &mut pipeline.workspace,
            &assignment.finding,
            self.agents,
            protection.as_ref(),
        )? {
            return Ok(Err(assignment.rejected(why)));
        }
        assignment.task.goal.clone_from(&self.goal);
        if self.evidence == Evidence::FailingTest {
            (assignment.task.phase, assignment.task.request) =
                (prove::PHASE, prove::WRITE_A_TEST.into());
        }
        Ok(Ok(assignment))
    }

    /// A user who is there sees the change before it lands. What has been paid for is tried whatever
    /// the budget.
    pub fn fix(
        &self,
        session: &mut Session<'_, '_>,
        asking: &mut dyn Asking,
        index: usize,
        instruction: Option<String>,
    ) -> Result<()> {
        let (workspace, key) = (&session.pipeline.workspace, session.queue.items[index].key());
        let is_paid = asking.has_begun(index) || saved::has_any(&workspace.repo.store, &key);
        if !(is_paid || self.agents.bill.allows_more(workspace.console)) {
            return Ok(());
        }
        let mut assignment = match self.first_assignment(session, index)? {
            Ok(assignment) => assignment,
            Err(rejected) => return session.reject(rejected, OnRejection::Defer),
        };
        if let Some(removal) =
            assignment.removal.as_ref().filter(|_| session.pipeline.commits_that_passed() > 0)
            && let below = session.pipeline.waiting_changes()?
            && removal.is_gone(&mut session.pipeline.workspace, &below)?
        {
            let why = Rejection::new(Cause::Stale, "an earlier fix has removed it");
            return session.reject(assignment.rejected(why), OnRejection::Defer);
        }
        session.start(index);
        assignment.task.instruction = instruction;
        let terms = Terms {
            confirmation: Confirmation::by(self.attendance),
            on_rejection: OnRejection::Retry,
            ..Terms::default()
        };
        let ending = match self.evidence {
            Evidence::Gates => retry::until_it_passes(
                session,
                asking,
                assignment.clone(),
                None,
                &mut |session, proposal, _| {
                    retry::submit(
                        session,
                        std::slice::from_ref(proposal),
                        self.message.clone(),
                        &terms,
                    )
                },
            )?,
            Evidence::FailingTest => {
                match prove::reproduce(session, asking, assignment.clone(), None)? {
                    Reproduction::Fails(test) => {
                        let repair = test.repair(assignment.clone());
                        test.make_it_pass(session, asking, repair, terms, &|_, _| {
                            self.message.clone()
                        })?
                    }
                    Reproduction::Passes(test) => {
                        let note =
                            "the fixer's test passes without any fix, so it is not reproduced";
                        let rejected =
                            Rejected::proposal(Rejection::new(Cause::NotReproduced, note), test);
                        return session.reject(rejected, OnRejection::Defer);
                    }
                    Reproduction::NoTest(ending) => ending,
                }
            }
        };
        match ending {
            Ending::Declined(answer) => retry::decline(session, &assignment, &answer),
            Ending::Passed(..) | Ending::Failed(_) | Ending::OverBudget => Ok(()),
        }
    }
}
