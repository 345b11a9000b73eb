//! Leaving out the fixes that make the gates fail. The search runs only the tests that failed, so what is
//! left still has to pass in full.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::fixes::Fixes;
use super::step::Step;
use crate::engine::Pipeline;
use crate::error::Result;
use crate::finding::Safety;
use crate::rejection::{Rejection, Stop};
use crate::schedule::bisect::{failure_with, first_bad, tests_that_tell};

pub(super) enum Searched {
    Dropped,
    /// The fixes pass, as they are before any hook sees them.
    Passes,
    /// They fail, and with no fix twice.
    Unsteady,
}

/// After the gates have failed all the fixes together.
pub(super) fn drop_what_fails(
    pipeline: &mut Pipeline<'_>,
    fixes: &mut Fixes<'_>,
) -> Result<Searched, Stop> {
    let Some(tests) = tests_that_tell(pipeline, &fixes.chain())? else {
        return Ok(Searched::Passes);
    };
    let (mut good, mut searched) = (0, Searched::Unsteady);
    loop {
        let chain = fixes.chain();
        let Some((at, failure)) = first_bad(pipeline, &chain, good, &tests)? else { break };
        let is_it = |step: &Step| Rc::ptr_eq(&step.proposal, &chain[at]);
        if !fixes.is_made_on(pipeline.workspace.tree()) || !fixes.drop(pipeline, is_it, &failure)? {
            break;
        }
        searched = Searched::Dropped;
        // The linters run again only once the rest of that round passes.
        if failure_with(pipeline, &fixes.chain(), &tests)?.is_none() {
            let passed = fixes.chain();
            fixes.settle(pipeline)?;
            good = fixes.chain().iter().zip(&passed).take_while(|(a, b)| Rc::ptr_eq(a, b)).count();
            if good == fixes.chain().len()
                || failure_with(pipeline, &fixes.chain(), &tests)?.is_none()
            {
                break;
            }
        } else {
            good = fixes.chain().iter().zip(&chain).take_while(|(a, b)| Rc::ptr_eq(a, b)).count();
        }
    }
    Ok(searched)
}

/// For fixes that fail only as the `pre-commit` hook leaves them. A hook that runs the linter makes the
/// fixes that were left out, so their files go first.
pub(super) fn drop_what_a_hook_may_break(
    pipeline: &mut Pipeline<'_>,
    fixes: &mut Fixes<'_>,
    failure: &Rejection,
) -> Result<()> {
    let unfixed = fixes.left().items.iter().filter(|item| item.has_suggestion_for(Safety::Safe));
    let unfixed = BTreeSet::from_iter(unfixed.filter_map(|item| item.path.clone()));
    let note = format!("{}, with what the pre-commit hook does to its file", failure.note);
    let is_beside_one =
        |step: &Step| step.proposal.paths().iter().any(|path| unfixed.contains(path));
    let failure = Rejection { note, ..failure.clone() };
    if !fixes.drop(pipeline, is_beside_one, &failure)? {
        fixes.drop(pipeline, |_| true, &failure)?;
    }
    Ok(())
}
