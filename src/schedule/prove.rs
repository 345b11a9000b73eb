//! First a test that fails, then the fix that makes it pass. They land as one commit, and no hook is
//! shown the test alone.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Session;
use super::retry::{self, Asking, Ending};
use crate::agent::{Answer, Note};
use crate::engine::{Candidate, Expect, Message, NewTest, Proposal, Rejected, Terms, Trial};
use crate::error::Result;
use crate::path::RepoPath;
use crate::policy::change::is_test_file;
use crate::policy::origin::Origin;
use crate::proposal::assignment::Assignment;
use crate::proposal::fixer::Reply;
use crate::rejection::{Cause, Rejection};
use crate::text;
use crate::workspace::{Change, Changes};

pub const PHASE: &str = "test";
pub const WRITE_A_TEST: &str = "Write only a test that fails because of the finding below, where the \
    project's test command will run it. Do not fix the code yet. If the code is right, write the test all \
    the same.";
const REPAIR: &str = "The new test is in place and fails. Fix the code at the root cause so that it \
    passes. Leave that test as it is, and add no other test file.";

/// A test that has been seen to fail.
pub struct FailingTest {
    proposal: Rc<Proposal>,
    files: Changes,
    names: Vec<String>,
    /// Whatever else the fixer changed along with it.
    code: Changes,
}

pub enum Reproduction {
    Fails(FailingTest),
    /// That is not on record yet.
    Passes(Rc<Proposal>),
    NoTest(Ending),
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

/// Runs the gates on the tests among these changes. Nothing is recorded.
fn try_test(
    session: &mut Session<'_, '_>,
    assignment: &Assignment,
    changes: &Changes,
) -> Result<Result<Reproduction, Box<Rejected>>> {
    let (files, code) = split_tests(changes.clone());
    let part = |changes: &Changes| {
        Assignment { removal: None, ..assignment.clone() }.proposal(Origin::Fixer, changes.clone())
    };
    let refuse =
        |note: String| Rejected::proposal(Rejection::new(Cause::Unusable, note), part(changes));
    if files.is_empty() {
        return Ok(Err(refuse("a fix of the code must bring a test".into())));
    }
    let proposal = part(&files);
    let candidate = Candidate::new([proposal.clone()], Message::Text(String::new()));
    // The code that came with the test is out of the way while that runs.
    session.pipeline.workspace.roll_back()?;
    Ok(match session.pipeline.probe_new_test(&candidate)? {
        Trial::Passed(NewTest::Fails(names)) => {
            Ok(Reproduction::Fails(FailingTest { proposal, files, names, code }))
        }
        Trial::Passed(NewTest::Passes) => Ok(Reproduction::Passes(proposal)),
        Trial::Passed(NewTest::NeverRuns) => {
            Err(refuse(format!("no gate runs {}", text::some_of(files.paths()))))
        }
        Trial::Passed(NewTest::Unparsed(path, log)) => {
            let why = Rejection::new(Cause::Unusable, format!("{path} has a syntax error"));
            Err(Rejected::proposal(why.with_log(log), part(changes)))
        }
        Trial::Rejected(rejected) => Err(rejected),
    })
}

/// `assignment` asks for the test. `offered` is what the fixer has changed already.
pub fn reproduce(
    session: &mut Session<'_, '_>,
    asking: &mut dyn Asking,
    assignment: Assignment,
    offered: Option<Changes>,
) -> Result<Reproduction> {
    let offered = offered.filter(|changes| !split_tests(changes.clone()).0.is_empty());
    let first =
        offered.map(|it| Reply::Changed(assignment.proposal(Origin::Fixer, it), Answer::default()));
    let mut shown = None;
    let ending = retry::until_it_passes(
        session,
        asking,
        assignment.clone(),
        first,
        &mut |session, proposal, _| {
            match try_test(session, &assignment, &proposal.files().cloned().unwrap_or_default())? {
                Ok(reproduction) => shown = Some(reproduction),
                Err(rejected) => return retry::log(session, rejected).map(Some),
            }
            Ok(None)
        },
    )?;
    Ok(shown.unwrap_or(Reproduction::NoTest(ending)))
}

/// What the fixer is likely to be asked next, after it has made these changes for `assignment`.
pub(super) fn next_step(
    session: &mut Session<'_, '_>,
    assignment: &Assignment,
    changes: &Changes,
) -> Result<Option<Assignment>> {
    if assignment.task.phase != PHASE {
        return Ok(None);
    }
    Ok(match try_test(session, assignment, changes)? {
        Ok(Reproduction::Fails(test)) if test.code.is_empty() => {
            Some(test.repair(assignment.clone()))
        }
        _ => None,
    })
}

/// The code must make the test pass, and not a file that the runner loads beside it.
fn why_no_repair(changes: &Changes, own: &BTreeSet<RepoPath>) -> Option<String> {
    let is_test = |path: &RepoPath| is_test_file(path) && !own.contains(path);
    if changes.paths().all(is_test) {
        return Some("it changes only tests, and none of the code".into());
    }
    let (path, _) = changes.iter().find(|(path, change)| {
        is_test(path) && (change.old.is_none() || path.file_name() == b"conftest.py")
    })?;
    Some(format!("it adds to {path}, and the test must pass without that"))
}

impl FailingTest {
    /// The assignment for the fix.
    pub fn repair(&self, mut assignment: Assignment) -> Assignment {
        (assignment.task.phase, assignment.task.request) = ("fix", REPAIR.into());
        assignment.task.context.push(Note::new("The failing test", self.files.diff()));
        assignment
            .scope
            .frozen
            .extend(self.files.paths().filter(|path| is_test_file(path)).cloned());
        assignment.earlier.push(self.proposal.clone());
        assignment
    }

    /// `message` is given the fixer's answer, and the whole change.
    pub fn make_it_pass(
        &self,
        session: &mut Session<'_, '_>,
        asking: &mut dyn Asking,
        repair: Assignment,
        terms: Terms,
        message: &dyn Fn(&Answer, &Changes) -> Message,
    ) -> Result<Ending> {
        let terms = Terms { expect: Expect::RedThenGreen(self.names.clone()), ..terms };
        let (own, code) =
            (repair.scope.own.clone(), Some(self.code.clone()).filter(|it| !it.is_empty()));
        let first = code
            .map(|code| Reply::Changed(repair.proposal(Origin::Fixer, code), Answer::default()));
        retry::until_it_passes(session, asking, repair, first, &mut |session, fix, answer| {
            let (mut whole, changes) =
                (self.files.clone(), fix.files().cloned().unwrap_or_default());
            whole.then(changes.clone());
            if let Some(note) = why_no_repair(&changes, &own) {
                let why = Rejection::new(Cause::Unusable, note);
                return retry::log(session, Rejected::proposal(why, fix.clone())).map(Some);
            }
            retry::submit(
                session,
                &[self.proposal.clone(), fix.clone()],
                message(answer, &whole),
                &terms,
            )
        })
    }
}
