//! The hunks of a diff under `--group` or `--strategy batch`. They are one change, so the largest part
//! of it that passes is found first, and what passes only together lands together.

use std::collections::HashMap;
use std::rc::Rc;

use super::largest::{self, Refused, Shape};
use super::{Session, Strategy, parallel};
use crate::engine::{
    Applied, Candidate, OnRejection, Outcome, Pipeline, Proposal, Proposed, Rejected, Terms, Trial,
};
use crate::error::Result;
use crate::finding::{PatchBody, Witness, linked_groups};
use crate::gate::{OnFailure, Renames};
use crate::proposal::suggestion;
use crate::queue::Queue;

/// Deals with those of the candidates that are made of a diff's hunks.
pub fn land_all(
    session: &mut Session<'_, '_>,
    candidates: &[Candidate],
    strategy: Strategy,
    jobs: usize,
) -> Result<()> {
    let is_hunk = |proposal: &Rc<Proposal>| {
        session.indexes_of(proposal).all(|at| session.queue.items[at].finding.is_part_of_a_diff())
    };
    let mut series = session.still_open(candidates);
    series.retain(|candidate| candidate.proposals.iter().all(is_hunk));
    let hunks = Vec::from_iter(series.iter().flat_map(|it| it.proposals.clone()));
    if hunks.len() < 2 {
        return Ok(());
    }
    session.start_all(&series);
    let places = HashMap::<_, _>::from_iter(hunks.iter().map(Rc::as_ptr).zip(0..));
    let refused = |pipeline: &mut Pipeline<'_>| {
        let mut refused = Refused::new();
        for Rejected { proposals, rejection, .. } in pipeline.admit(&Applied::default(), &hunks)?.1
        {
            refused.extend(proposals.iter().map(|it| (places[&Rc::as_ptr(it)], rejection.clone())));
        }
        Ok(refused)
    };
    let shapes = Vec::from_iter(hunks.iter().map(|it| shape(it)));
    let chosen = |parts: &[usize]| Vec::from_iter(parts.iter().map(|&at| hunks[at].clone()));
    let found = largest::find(session.pipeline, &shapes, &refused, &chosen)?;

    let ties = largest::by_definition(&shapes, &found.kept).into_iter().enumerate();
    let ties = ties.flat_map(|(tie, parts)| parts.into_iter().map(move |at| (at, tie)));
    let series = joined(&series, &ties.map(|(at, tie)| (Rc::as_ptr(&hunks[at]), tie)).collect());
    match strategy {
        Strategy::Each if series.len() > 1 => land_each(session, &series, jobs)?,
        _ => land_together(session, &series)?,
    }
    let mut left_out = Vec::new();
    for (at, rejection) in found.left_out {
        let changes = session.pipeline.changes_of(&[], &hunks[at..=at]);
        let diff =
            changes.map(|it| it.diff()).or_else(|stop| stop.rejection().map(|_| String::new()))?;
        left_out.push(*Rejected::new(rejection, chosen(&[at]), diff));
    }
    session.reject_all(left_out)
}

/// The words that the queue's diffs replace.
pub fn renames(queue: &Queue) -> Renames {
    let hunks = (0..queue.items.len()).filter(|&at| queue.items[at].finding.is_part_of_a_diff());
    largest::renames(&Vec::from_iter(hunks.map(|at| shape(&suggestion::of(queue, at)))))
}

fn shape(hunk: &Proposal) -> Shape {
    match &hunk.proposed {
        Proposed::Edits(files) => {
            let splices =
                || files.iter().flat_map(|it| it.splices.iter().map(move |splice| (it, splice)));
            let old =
                Vec::from_iter(splices().map(|(it, splice)| &it.seen.bytes()[splice.range()]));
            let new = Vec::from_iter(splices().map(|(_, splice)| &*splice.text));
            Shape::of_lines(hunk.paths().first().copied(), &old.concat(), &new.concat())
        }
        Proposed::Patches(patches) if let [first, ..] = &patches[..] => {
            let edits = if let PatchBody::Edits(edits) = &first.body { &edits[..] } else { &[] };
            // Only a file that is removed has all of its old lines in one hunk, and no others.
            let old = match edits.first().map(|edit| &edit.witness) {
                Some(Witness::Hunk { text, .. }) if first.to.is_none() => &text[..],
                _ => &[],
            };
            let new = Vec::from_iter(edits.iter().map(|edit| &*edit.text)).concat();
            Shape::of_file((first.from.as_ref(), old), (first.to.as_ref(), &new))
        }
        _ => Shape::of_lines(None, &[], &[]),
    }
}

/// The commits, of which those that change a definition and its uses are one, even where no test
/// reaches those. `tie_of` says which such group a hunk is in.
fn joined(series: &[Candidate], tie_of: &HashMap<*const Proposal, usize>) -> Vec<Candidate> {
    let is_kept = |hunk: &&Rc<Proposal>| tie_of.contains_key(&Rc::as_ptr(hunk));
    let ties = |it: &Candidate| {
        Vec::from_iter(it.proposals.iter().filter_map(|it| tie_of.get(&Rc::as_ptr(it))))
    };
    let join = |group: Vec<usize>| {
        let hunks = group.iter().flat_map(|&at| &series[at].proposals).filter(is_kept);
        series[group[0]].of_only(hunks.cloned().collect())
    };
    let commits = linked_groups(&Vec::from_iter(series.iter().map(ties))).into_iter().map(join);
    commits.filter(|commit| !commit.proposals.is_empty()).collect()
}

/// The groups that fail alone become one commit, after the others.
fn land_each(session: &mut Session<'_, '_>, series: &[Candidate], jobs: usize) -> Result<()> {
    let mut waiting = Vec::new();
    let land = |session: &mut Session<'_, '_>, group: &Candidate| {
        if let Trial::Rejected(_) = session.pipeline.probe(group, OnFailure::Report)? {
            waiting.extend(group.proposals.iter().cloned());
            return Ok(());
        }
        land_together(session, std::slice::from_ref(group))
    };
    parallel::land_all(session, series, jobs, land, |_, _| Ok(()))?;
    let together = Some(series[0].of_only(waiting)).filter(|it| !it.proposals.is_empty());
    land_together(session, together.as_slice())
}

/// For a series that has passed, and so fails only with what a hook adds or someone has committed since.
fn land_together(session: &mut Session<'_, '_>, series: &[Candidate]) -> Result<()> {
    match session.submit(series, &Terms::default())? {
        Outcome::FailedTogether(rejected) => session.reject(rejected, OnRejection::Defer),
        _ => Ok(()),
    }
}
