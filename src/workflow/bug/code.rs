//! Layer 3: first a test that fails, then the fix that makes it pass. They land as one commit, and
//! no hook is shown the test alone.

use std::rc::Rc;

use super::case::{Case, Consulted};
use super::diagnosis::{Diagnosis, Ending};
use crate::agent::{Answer, Note};
use crate::console::Attendance;
use crate::engine::{
    Candidate, Confirmation, Expect, Message, NewTest, OnRejection, Proposal, Rejected, Terms,
    Trial,
};
use crate::error::Result;
use crate::path::RepoPath;
use crate::policy::change::is_test_file;
use crate::policy::origin::Origin;
use crate::proposal::fixer::Reply;
use crate::rejection::{Cause, Rejection};
use crate::schedule::{Session, retry};
use crate::text;
use crate::workspace::{Change, Changes};

const PROVE: &str = "Write only a test that fails because the code does not meet the specification. \
    Do not fix the code yet. If it meets it, change nothing.";
const REPAIR: &str = "The new test is in place and fails. Fix the code so that it passes, and leave \
    the tests as they are.";

/// A test that has been seen to fail.
struct FailingTest {
    proposal: Rc<Proposal>,
    files: Changes,
    names: Vec<String>,
    /// Whatever else the fixer changed along with it.
    code: Changes,
}

enum Proof {
    Shown(FailingTest),
    Ended(Diagnosis),
}

/// `offered` is what the fixer has changed already. Of the result, only the status and the summary count.
pub(super) fn fix(
    session: &mut Session<'_, '_>,
    case: &Case<'_>,
    offered: Changes,
    said: &Diagnosis,
) -> Result<Diagnosis> {
    let test = match prove(session, case, offered)? {
        Proof::Shown(test) => test,
        Proof::Ended(ending) => return Ok(ending),
    };
    let mut assignment = case.assignment(session, case.asking("fix", REPAIR));
    assignment.task.context.push(Note::new("The failing test", test.files.diff()));
    assignment.scope.frozen.extend(test.files.paths().filter(|path| is_test_file(path)).cloned());
    assignment.earlier.push(test.proposal.clone());
    let first = (!test.code.is_empty()).then(|| {
        Reply::Changed(assignment.proposal(Origin::Fixer, test.code.clone()), Answer::default())
    });
    let terms = Terms {
        expect: Expect::RedThenGreen(test.names.clone()),
        confirmation: match case.context.options.attendance {
            Attendance::Attended => Confirmation::Ask(String::new()),
            Attendance::Unattended => Confirmation::None,
        },
        on_rejection: OnRejection::Retry,
        ..Terms::default()
    };
    let summary_of = |answer: &Answer| {
        let own = Diagnosis::read(answer).map(|last| last.summary).filter(|it| !it.is_empty());
        own.unwrap_or_else(|| said.summary.clone())
    };

    let mut last_cause = None;
    let ending = retry::until_it_passes(
        session,
        case.context.agents,
        assignment,
        first,
        &mut |session, fix, answer| {
            let mut whole = test.files.clone();
            whole.then(fix.files().cloned().unwrap_or_default());
            if whole.paths().all(|path| is_test_file(path) && !case.scope.own.contains(path)) {
                let why =
                    Rejection::new(Cause::Unusable, "it changes only tests, and none of the code");
                return retry::log(session, Rejected::proposal(why, fix.clone())).map(Some);
            }
            let message =
                case.message(("bugfix", &summary_of(answer)), &said.summary, whole.paths());
            let rejected =
                retry::submit(session, &[test.proposal.clone(), fix.clone()], message, &terms)?;
            last_cause = rejected.as_ref().map(|rejected| rejected.rejection.cause);
            Ok(rejected)
        },
    )?;
    let note = session.queue.items[0].state.note.as_deref().unwrap_or(&said.summary);
    Ok(match ending {
        retry::Ending::Passed(_, answer) => Diagnosis::of(Ending::Fixed, summary_of(&answer)),
        retry::Ending::Declined(answer) => Diagnosis::of(
            Ending::Failed,
            format!("the fixer changed no code: {}", answer.last_words()),
        ),
        retry::Ending::Failed if last_cause.is_some_and(Cause::is_circumstance) => {
            Diagnosis::of(Ending::Failed, note)
        }
        retry::Ending::Failed => Diagnosis::of(Ending::Escalated, note),
    })
}

fn has_rust_test(change: &Change) -> bool {
    change.new.as_ref().is_some_and(|new| new.bytes.windows(7).any(|part| part == b"#[test]"))
}

/// The tests among the changes, and the rest. Rust keeps its tests in the source file, so there the
/// change cannot be parted.
fn split_tests(changes: Changes) -> (Changes, Changes) {
    let has_test_file = changes.paths().any(is_test_file);
    changes.partition(
        |path: &RepoPath, change| {
            if has_test_file { is_test_file(path) } else { has_rust_test(change) }
        },
    )
}

fn prove(session: &mut Session<'_, '_>, case: &Case<'_>, offered: Changes) -> Result<Proof> {
    let mut task = case.asking("test", PROVE);
    let mut offered = Some(split_tests(offered)).filter(|(tests, _)| !tests.is_empty());
    for _ in 0..case.context.agents.attempts {
        let (files, code) = match offered.take() {
            Some(offered) => offered,
            None => match case.consult(session, task.clone())? {
                Consulted::Answered(changes, said) if said.status == Ending::Fixed => {
                    split_tests(changes)
                }
                Consulted::Answered(_, ending) | Consulted::Ended(ending) => {
                    return Ok(Proof::Ended(ending));
                }
            },
        };
        let proposal =
            case.assignment(session, task.clone()).proposal(Origin::Fixer, files.clone());
        let refuse = |note: String| {
            Rejected::proposal(Rejection::new(Cause::Policy, note), proposal.clone())
        };
        let candidate = Candidate::new([proposal.clone()], Message::Text(String::new()));
        let rejected = if files.is_empty() {
            refuse("a fix of the code must bring a test".into())
        } else {
            match session.pipeline.probe_new_test(&candidate)? {
                Trial::Passed(NewTest::Fails(names)) => {
                    return Ok(Proof::Shown(FailingTest { proposal, files, names, code }));
                }
                Trial::Passed(NewTest::Passes) => {
                    return Ok(Proof::Ended(Diagnosis::of(
                        Ending::NotABug,
                        "the new test passes without any fix",
                    )));
                }
                Trial::Passed(NewTest::NeverRuns) => {
                    refuse(format!("no gate runs {}", text::some_of(files.paths())))
                }
                Trial::Rejected(rejected) => rejected,
            }
        };
        task.failures.push(retry::account_of(&*retry::log(session, rejected)?));
        task.attempt += 1;
    }
    Ok(Proof::Ended(Diagnosis::of(
        Ending::Escalated,
        "no attempt brought a test that shows the bug",
    )))
}
