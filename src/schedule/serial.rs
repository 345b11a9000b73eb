//! One commit to a test run. The other schedules come down to this for a commit that fails.

use super::{Session, search};
use crate::engine::{Candidate, OnRejection, Outcome, Terms};
use crate::error::Result;

/// Lands one commit, without the proposals that would make it fail.
pub fn land(session: &mut Session<'_, '_>, candidate: &Candidate) -> Result<()> {
    let Some(candidate) = session.still_open(std::slice::from_ref(candidate)).pop() else {
        return Ok(());
    };
    if candidate.proposals.len() <= session.largest_batch(0) {
        let outcome = session.submit(std::slice::from_ref(&candidate), &Terms::default())?;
        if !matches!(outcome, Outcome::FailedTogether(_)) {
            return Ok(());
        }
    }
    let (mut left, mut restarts) = (candidate, 0..search::MOST_RESTARTS);
    loop {
        let searched_on = session.pipeline.workspace.tree();
        left = search::part_that_passes(session, &left)?;
        let passing = session.still_open(std::slice::from_ref(&left));
        let Outcome::FailedTogether(rejected) = session.submit(&passing, &Terms::default())? else {
            return Ok(());
        };
        // After someone's commit, one of them may be to blame and not all.
        if session.pipeline.workspace.tree() == searched_on || restarts.next().is_none() {
            return session.reject(rejected, OnRejection::Defer);
        }
    }
}
