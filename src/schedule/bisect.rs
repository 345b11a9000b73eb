//! Finding the first of a chain of fixes with which some tests fail, by running only those tests.

use std::rc::Rc;

use crate::engine::{Candidate, FailedTests, Pipeline, Proposal, Trial};
use crate::error::{Error, Result};
use crate::rejection::Rejection;

/// How the tests fail with these proposals, if they do.
pub fn failure_with(
    pipeline: &mut Pipeline<'_>,
    chain: &[Rc<Proposal>],
    tests: &FailedTests,
) -> Result<Option<Rejection>> {
    match pipeline.probe_narrowly(&Candidate::to_try(chain), tests)? {
        Trial::Passed(()) => Ok(None),
        Trial::Rejected(it) if it.rejection.cause.is_gate_failure() => Ok(Some(it.rejection)),
        Trial::Rejected(it) => Err(Error::refused("changed-meanwhile", it.rejection.note)
            .hint("nothing was committed; run the command again")),
    }
}

/// The place of that fix and its failure, for a chain that fails, and passes with its first `good` ones.
/// `None` if the failure does not come twice.
pub fn first_bad(
    pipeline: &mut Pipeline<'_>,
    chain: &[Rc<Proposal>],
    mut good: usize,
    tests: &FailedTests,
) -> Result<Option<(usize, Rejection)>> {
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
