//! Layer 3: a fix of the code, with the test that proves it.

use super::case::Case;
use super::diagnosis::{self, Diagnosis, Ending};
use crate::agent::Answer;
use crate::engine::{Confirmation, OnRejection, Terms};
use crate::error::Result;
use crate::schedule::prove::{self, Reproduction};
use crate::schedule::{Session, retry};
use crate::workspace::Changes;

const PROVE: &str = "Write only a test that fails because the code does not meet the specification. \
    Do not fix the code yet. If it meets it, change nothing.";

/// `offered` is what the fixer has changed already. Of the result, only the status and the summary count.
pub(super) fn fix(
    session: &mut Session<'_, '_>,
    case: &Case<'_>,
    offered: Changes,
    said: &Diagnosis,
) -> Result<Diagnosis> {
    let (mut agents, assignment) =
        (case.context.agents, case.assignment(session, case.asking(prove::PHASE, PROVE)));
    let summary_of = |answer: &Answer| {
        let own = Diagnosis::read(answer).map(|last| last.summary).filter(|it| !it.is_empty());
        own.unwrap_or_else(|| said.summary.clone())
    };
    let (ending, lacking) =
        match prove::reproduce(session, &mut agents, assignment.clone(), Some(offered))? {
            Reproduction::Passes(_) => {
                return Ok(Diagnosis::of(Ending::NotABug, "the new test passes without any fix"));
            }
            Reproduction::NoTest(retry::Ending::Declined(answer))
                if let Some(verdict) =
                    Diagnosis::read(&answer).filter(|it| it.status != Ending::Fixed) =>
            {
                return Ok(verdict);
            }
            Reproduction::NoTest(ending) => (ending, "wrote no test"),
            Reproduction::Fails(test) => {
                let mut repair = test.repair(assignment);
                repair.task.request += &format!("\n{}", diagnosis::FORM);
                let terms = Terms {
                    confirmation: Confirmation::by(case.context.options.attendance),
                    on_rejection: OnRejection::Retry,
                    ..Terms::default()
                };
                let message = |answer: &Answer, whole: &Changes| {
                    case.message(("bugfix", &summary_of(answer)), &said.summary, whole.paths())
                };
                (
                    test.make_it_pass(session, &mut agents, repair, terms, &message)?,
                    "changed no code",
                )
            }
        };
    let note = session.queue.items[0].state.note.as_deref().unwrap_or(&said.summary);
    Ok(match ending {
        retry::Ending::Passed(_, answer) => Diagnosis::of(Ending::Fixed, summary_of(&answer)),
        retry::Ending::Declined(answer) => {
            Diagnosis::of(Ending::Failed, format!("the fixer {lacking}: {}", answer.last_words()))
        }
        retry::Ending::OverBudget => Diagnosis::over_budget(),
        retry::Ending::Failed(cause) if cause.is_circumstance() || cause.is_crash() => {
            Diagnosis::of(Ending::Failed, note)
        }
        retry::Ending::Failed(_) => Diagnosis::of(Ending::Escalated, note),
    })
}
