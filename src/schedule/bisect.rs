//! Finding the first of a chain of fixes with which some tests fail, by running only those tests.
//!
//! A rejection that stops this is no verdict on a fix: someone's edit or commit has come in the way.

use std::rc::Rc;

use crate::engine::{Candidate, FailedTests, Pipeline, Proposal, Trial};
use crate::error::{Error, Result};
use crate::gate::OnFailure;
use crate::rejection::{Rejection, Stop};

/// How the tests fail with these proposals, if they do.
pub fn failure_with(
    pipeline: &mut Pipeline<'_>,
    chain: &[Rc<Proposal>],
    tests: &FailedTests,
) -> Result<Option<Rejection>, Stop> {
    match pipeline.probe_narrowly(&Candidate::to_try(chain), tests)? {
        Trial::Passed(()) => Ok(None),
        Trial::Rejected(it) if it.rejection.cause.is_gate_failure() => Ok(Some(it.rejection)),
        Trial::Rejected(it) => Err(it.rejection.into()),
    }
}

/// The place of that fix and its failure, for a chain that fails, and passes with its first `good` ones.
/// `None` if the failure does not come twice.
pub fn first_bad(
    pipeline: &mut Pipeline<'_>,
    chain: &[Rc<Proposal>],
    mut good: usize,
    tests: &FailedTests,
) -> Result<Option<(usize, Rejection)>, Stop> {
    // After one bad fix the next is likely to be near, among those of its rule.
    let (mut bad, mut reach) = (chain.len(), if good == 0 { usize::MAX } else { 1 });
    while bad > good + 1 {
        let middle = good + ((bad - good) / 2).min(reach);
        match failure_with(pipeline, &chain[..middle], tests)? {
            Some(_) => bad = middle,
            None => (good, reach) = (middle, reach.saturating_mul(4)),
        }
    }
    let failure = failure_with(pipeline, &chain[..bad], tests)?;
    Ok(failure.filter(|_| bad > good).map(|failure| (good, failure)))
}

/// After the gates have failed a chain: tests that fail with all of it and pass with none.
/// `None` if the failure does not come again.
pub fn tests_that_tell(
    pipeline: &mut Pipeline<'_>,
    chain: &[Rc<Proposal>],
) -> Result<Option<FailedTests>, Stop> {
    let Some(tests) = pipeline.tester.failed_tests() else { return Ok(None) };
    let fails_alone = failure_with(pipeline, chain, &tests)?.is_some();
    if fails_alone && failure_with(pipeline, &[], &tests)?.is_none() {
        return Ok(Some(tests));
    }
    // They are flaky, or they depend on the tests that run before them.
    if let Trial::Passed(()) = pipeline.probe(&Candidate::to_try(chain), OnFailure::Blame)? {
        return Ok(None);
    }
    let gate = pipeline.tester.failed_tests().unwrap_or(tests).whole_gate();
    let Some(failure) = failure_with(pipeline, &[], &gate)? else { return Ok(Some(gate)) };
    let problem =
        format!("the gates now fail without any fix ({}), so no fix is blamed", failure.note);
    Err(Error::refused("broken-environment", problem)
        .hint("repair what broke, then run the command again")
        .into())
}
