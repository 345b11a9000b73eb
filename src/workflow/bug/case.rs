//! One bug on its way through the layers, and asking the fixer about it.

use super::diagnosis::{self, Diagnosis, Ending};
use super::layers::Layers;
use crate::agent::Task;
use crate::engine::{Message, Rejected};
use crate::error::Result;
use crate::policy::origin::Origin;
use crate::policy::scope::Scope;
use crate::proposal::assignment::Assignment;
use crate::proposal::fixer::{self, Reply};
use crate::rejection::{Cause, Rejection};
use crate::schedule::{Session, retry};
use crate::text;
use crate::workflow::run::Context;
use crate::workspace::Changes;

pub(super) struct Case<'a> {
    pub context: Context<'a>,
    pub description: &'a str,
    pub layers: &'a Layers,
    pub task: Task,
    pub scope: Scope,
}

pub(super) enum Consulted {
    /// What the fixer changed, which is out of the work tree again, and what it said.
    Answered(Changes, Diagnosis),
    Ended(Diagnosis),
}

impl Case<'_> {
    pub fn asking(&self, phase: &'static str, request: &str) -> Task {
        Task { phase, request: format!("{request}\n{}", diagnosis::FORM), ..self.task.clone() }
    }

    pub fn assignment(&self, session: &Session<'_, '_>, task: Task) -> Assignment {
        Assignment {
            removal: None,
            finding: session.queue.summary(0),
            task,
            scope: self.scope.clone(),
            earlier: Vec::new(),
        }
    }

    /// `kind` starts the subject.
    pub fn message<'p>(
        &self,
        (kind, summary): (&str, &str),
        root_cause: &str,
        files: impl IntoIterator<Item = &'p crate::path::RepoPath>,
    ) -> Message {
        let subject = format!("{kind}({}): {summary}", self.layers.label());
        let files = text::some_of(files);
        Message::labelled(
            &subject,
            &[("Bug", self.description), ("Root cause", root_cause), ("Files", &files)],
        )
    }

    /// Without an answer in due form, the fixer is asked again.
    pub fn consult(&self, session: &mut Session<'_, '_>, task: Task) -> Result<Consulted> {
        let (agents, mut assignment) = (self.context.agents, self.assignment(session, task));
        // Here the specification may change.
        assignment.scope.frozen.clear();
        retry::resume(session, agents, &mut assignment.task)?;
        loop {
            let (changes, answer) =
                match fixer::ask(session.pipeline, agents.require_fixer()?, &assignment)? {
                    Reply::Changed(proposal, answer) => {
                        (proposal.files().cloned().unwrap_or_default(), answer)
                    }
                    Reply::Unchanged(answer) => (Changes::default(), answer),
                    Reply::OverBudget => return Ok(Consulted::Ended(Diagnosis::over_budget())),
                    Reply::Failed(rejected) => {
                        match self.after_failure(session, &mut assignment, rejected)? {
                            Some(ending) => return Ok(Consulted::Ended(ending)),
                            None => continue,
                        }
                    }
                };
            if let Some(said) = Diagnosis::read(&answer) {
                return session
                    .pipeline
                    .workspace
                    .roll_back()
                    .map(|_| Consulted::Answered(changes, said));
            }
            let note = "the answer has no result in the form that was asked for";
            let proposal = assignment.proposal(Origin::Fixer, changes);
            let rejected = Rejected::proposal(
                Rejection::new(Cause::Unusable, note)
                    .hint("`--brief` prints what the fixer is asked, with that form"),
                proposal,
            );
            if let Some(ending) = self.after_failure(session, &mut assignment, rejected)? {
                return Ok(Consulted::Ended(ending));
            }
        }
    }

    /// Records the attempt. Gives the ending, unless the fixer may try again.
    fn after_failure(
        &self,
        session: &mut Session<'_, '_>,
        assignment: &mut Assignment,
        rejected: Box<Rejected>,
    ) -> Result<Option<Diagnosis>> {
        let rejected = retry::log(session, rejected)?;
        retry::count_failure(session, self.context.agents, &mut assignment.task, &rejected)?;
        let ending = if rejected.rejection.cause.is_crash() {
            Some(Ending::Failed)
        } else {
            (assignment.task.attempt > self.context.agents.attempts).then_some(Ending::Escalated)
        };
        Ok(ending.map(|ending| Diagnosis::of(ending, rejected.rejection.note)))
    }
}
