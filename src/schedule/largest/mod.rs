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
use crate::rejection::{Cause, Rejection};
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

/// Each part has a shape. Those that are `refused` are left out untested, and `proposals` gives the
/// change of any others.
pub fn find(
    pipeline: &mut Pipeline<'_>,
    shapes: &[Shape],
    refused: BTreeMap<usize, Rejection>,
    proposals: &dyn Fn(&[usize]) -> Vec<Rc<Proposal>>,
) -> Result<Found> {
    let (console, mut left_out) = (pipeline.workspace.console, refused);
    let (mut runs_left, mut spares, mut thoroughness) =
        (MOST_RUNS, 0..MOST_RESTARTS, Thoroughness::Complete);
    let whole = |parts: &[usize]| Candidate::new(proposals(parts), Message::Text(String::new()));
    let kept = loop {
        dependents::leave_out(shapes, &mut left_out);
        let kept = Vec::from_iter((0..shapes.len()).filter(|part| !left_out.contains_key(part)));
        let on_failure = if kept.len() == 1 { OnFailure::Blame } else { OnFailure::Report };
        let failure = match pipeline.probe(&whole(&kept), on_failure)? {
            Trial::Rejected(it) if !kept.is_empty() => it.rejection,
            _ => break kept,
        };
        let tests = match failure.cause {
            Cause::Regression => match tests_that_tell(pipeline, &proposals(&kept))? {
                None => break kept,
                tests => tests,
            },
            _ => None,
        };
        if runs_left < SPARE_RUNS && spares.next().is_some() {
            runs_left = SPARE_RUNS;
        }
        if kept.len() == 1 || !failure.cause.is_gate_failure() {
            left_out.extend(kept.into_iter().map(|part| (part, failure.clone())));
            break Vec::new();
        }
        console.note(&format!(
            "searching {} for the largest part that passes, since together they fail",
            text::count(kept.len(), "hunk")
        ));
        let mut trial = |parts: &[usize]| failure_of(pipeline, &whole(parts), tests.as_ref());
        let mut search = Search::new(shapes, (&kept, failure), &mut trial, runs_left);
        left_out.extend(search.run()?);
        (runs_left, thoroughness) = (search.runs_left, thoroughness.max(search.thoroughness));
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

/// With these `tests`, or else with all.
fn failure_of(
    pipeline: &mut Pipeline<'_>,
    candidate: &Candidate,
    tests: Option<&FailedTests>,
) -> Result<Option<Rejection>> {
    let trial = match tests {
        Some(tests) => pipeline.probe_narrowly(candidate, tests)?,
        None => pipeline.probe(candidate, OnFailure::Report)?,
    };
    // Parts that no gate covers, or that the formatter takes back, break nothing.
    Ok(match trial {
        Trial::Rejected(it) if ![Cause::NoGate, Cause::NoChange].contains(&it.rejection.cause) => {
            Some(it.rejection)
        }
        _ => None,
    })
}
