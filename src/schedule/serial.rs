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
    let passing = search::part_that_passes(session, &candidate)?;
    match session.submit(&session.still_open(&[passing]), &Terms::default())? {
        Outcome::FailedTogether(rejected) => session.reject(rejected, OnRejection::Defer),
        _ => Ok(()),
    }
}
