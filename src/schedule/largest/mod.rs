//! The largest part of one change that passes, where its parts may need each other: a codemod's or a diff's.
//!
//! It searches with only the tests that failed, and then runs the gates in full on what is left. Should
//! other tests fail then, it searches again with those.
//!
//! | File | Job |
//! |---|---|
//! | `subsets` | What to try next |
//! | `shape`, `groups` | What the words of a part say; which parts seem to go together |
//! | `dependents` | What a part that is left out takes along |

mod dependents;
mod groups;
mod shape;
mod subsets;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use groups::by_definition;
pub use shape::Shape;
pub use subsets::Thoroughness;

use super::bisect::tests_that_tell;
use super::search::MOST_RESTARTS;
use crate::engine::{Candidate, FailedTests, Message, Pipeline, Proposal, Trial};
use crate::error::Result;
use crate::gate::{OnFailure, Renames};
use crate::rejection::{Cause, Rejection, Stop};
use crate::text;
use subsets::Search;

const MOST_RUNS: usize = 300;
/// For each of a few more searches, if what was found by then fails in full.
const SPARE_RUNS: usize = 30;

pub struct Found {
    /// The gates have passed these together.
    pub kept: Vec<usize>,
    pub left_out: BTreeMap<usize, Rejection>,
    pub thoroughness: Thoroughness,
}

/// The parts that may not be committed whatever the gates say, as when they collide with the user's work.
pub type Refused = BTreeMap<usize, Rejection>;

/// Each part has a shape, and `proposals` gives the change of some of them. `refused` is asked again
/// after each full run, since someone may have edited a file meanwhile.
pub fn find(
    pipeline: &mut Pipeline<'_>,
    shapes: &[Shape],
    refused: &dyn Fn(&mut Pipeline<'_>) -> Result<Refused>,
    proposals: &dyn Fn(&[usize]) -> Vec<Rc<Proposal>>,
) -> Result<Found> {
    let (console, mut left_out) = (pipeline.workspace.console, refused(pipeline)?);
    let (mut runs_left, mut thoroughness) = (MOST_RUNS, Thoroughness::Complete);
    let (mut spares, mut restarts) = (0..MOST_RESTARTS, 0..MOST_RESTARTS);
    let whole = |parts: &[usize]| Candidate::new(proposals(parts), Message::Text(String::new()));
    let kept = loop {
        dependents::leave_out(shapes, &mut left_out);
        let kept = Vec::from_iter((0..shapes.len()).filter(|part| !left_out.contains_key(part)));
        if kept.is_empty() {
            break kept;
        }
        let failed = failure_in_full(pipeline, &whole(&kept), kept.len())?;
        let mut refused_now = refused(pipeline)?;
        refused_now.retain(|part, _| !left_out.contains_key(part));
        if !refused_now.is_empty() {
            left_out.append(&mut refused_now);
            continue;
        }
        let Some((mut failure, tests)) = failed else { break kept };
        if kept.len() > 1 && failure.cause.is_gate_failure() {
            console.note(&format!(
                "searching {} for the largest part that passes, since together they fail",
                text::count(kept.len(), "hunk")
            ));
            if runs_left < SPARE_RUNS && spares.next().is_some() {
                runs_left = SPARE_RUNS;
            }
            let mut trial = |parts: &[usize]| failure_of(pipeline, &whole(parts), tests.as_ref());
            let mut search = Search::new(shapes, (&kept, failure), &mut trial, runs_left);
            let searched = search.run();
            (runs_left, thoroughness) = (search.runs_left, thoroughness.max(search.thoroughness));
            match searched {
                Ok(failing) => {
                    left_out.extend(failing);
                    continue;
                }
                Err(stop) => failure = stop.rejection()?,
            }
        }
        if failure.cause.is_gate_failure() || restarts.next().is_none() {
            left_out.extend(kept.into_iter().map(|part| (part, failure.clone())));
        }
    };
    match thoroughness {
        Thoroughness::Complete => {}
        Thoroughness::EachPart => console.note(
            "the search stopped early: each hunk that is left out fails, but not every combination \
             of them was tried",
        ),
        Thoroughness::StoppedEarly => console.warn(&format!(
            "the search stopped early, at its limit of {MOST_RUNS} runs, so some of what is left out \
             may pass"
        )),
    }
    Ok(Found { kept, left_out, thoroughness })
}

/// The words that a change replaces, which the names of its tests may have too.
pub fn renames(shapes: &[Shape]) -> Renames {
    let text = |word: &[u8]| String::from_utf8_lossy(word).into_owned();
    shapes.iter().flat_map(Shape::renames).map(|(old, new)| (text(old), text(new))).collect()
}

/// How a candidate of so many `parts` fails, if it does twice, and the tests to search with.
fn failure_in_full(
    pipeline: &mut Pipeline<'_>,
    candidate: &Candidate,
    parts: usize,
) -> Result<Option<(Rejection, Option<FailedTests>)>> {
    let on_failure = if parts == 1 { OnFailure::Blame } else { OnFailure::Report };
    let Trial::Rejected(rejected) = pipeline.probe(candidate, on_failure)? else { return Ok(None) };
    if rejected.rejection.cause != Cause::Regression {
        return Ok(Some((rejected.rejection, None)));
    }
    match tests_that_tell(pipeline, &candidate.proposals) {
        Ok(tests) => Ok(tests.map(|tests| (rejected.rejection, Some(tests)))),
        Err(stop) => Ok(Some((stop.rejection()?, None))),
    }
}

/// With these `tests`, or else with all.
fn failure_of(
    pipeline: &mut Pipeline<'_>,
    candidate: &Candidate,
    tests: Option<&FailedTests>,
) -> Result<Option<Rejection>, Stop> {
    let trial = match tests {
        Some(tests) => pipeline.probe_narrowly(candidate, tests)?,
        None => pipeline.probe(candidate, OnFailure::Report)?,
    };
    let Trial::Rejected(rejected) = trial else { return Ok(None) };
    match rejected.rejection.cause {
        // Parts that no gate covers, or that the formatter takes back, break nothing.
        Cause::NoGate | Cause::NoChange => Ok(None),
        cause if cause.is_gate_failure() => Ok(Some(rejected.rejection)),
        _ => Err(rejected.rejection.into()),
    }
}
