//! Finding the part of one commit that passes, by probes. Each proposal that is left out has failed
//! on top of those before it, and is recorded with that failure.

use super::Session;
use crate::engine::{Candidate, OnRejection, Trial};
use crate::error::Result;
use crate::gate::OnFailure;

/// A busy neighbour or a flaky test must not keep a search or a run going for ever.
pub const MOST_RESTARTS: usize = 3;

/// The parts of a list that are still to be tried, as a stack with the earliest on top.
struct Parts<'a, T>(Vec<&'a [T]>);

impl<'a, T> Parts<'a, T> {
    fn split(&mut self, part: &'a [T]) {
        let (first, second) = part.split_at(part.len() / 2);
        self.0.extend([second, first].into_iter().filter(|half| !half.is_empty()));
    }

    /// The earliest part, halved until it has at most `largest` items.
    fn next(&mut self, largest: usize) -> Option<&'a [T]> {
        loop {
            match self.0.pop()? {
                part if part.len() > largest.max(1) => self.split(part),
                part => return Some(part),
            }
        }
    }
}

/// For a candidate that the gates have failed, or that is too large to risk whole.
pub fn part_that_passes(session: &mut Session<'_, '_>, candidate: &Candidate) -> Result<Candidate> {
    session.start_all(std::slice::from_ref(candidate));
    let (mut good, mut parts) = (Vec::<&[_]>::new(), Parts(Vec::new()));
    let (mut passed_on, mut restarts) = (session.pipeline.workspace.tree(), 0..MOST_RESTARTS);
    parts.split(&candidate.proposals);
    while let Some(part) = parts.next(session.largest_batch(good.iter().map(|it| it.len()).sum())) {
        let on_failure = if part.len() == 1 { OnFailure::Blame } else { OnFailure::Report };
        let tried = candidate.of_only([&good.concat(), part].concat());
        let trial = session.pipeline.probe(&tried, on_failure)?;
        let tree = session.pipeline.workspace.tree();
        match (trial, part) {
            (Trial::Passed(()), _) => {
                good.push(part);
                passed_on = tree;
            }
            // Someone has committed, so what passed before may be what fails now.
            _ if tree != passed_on && !good.is_empty() && restarts.next().is_some() => {
                parts.0.push(part);
                parts.0.extend(good.drain(..).rev());
            }
            (Trial::Rejected(mut rejected), [_]) => {
                rejected.proposals = part.to_vec();
                session.reject(rejected, OnRejection::Defer)?;
            }
            (Trial::Rejected(_), _) => parts.split(part),
        }
    }
    Ok(candidate.of_only(good.concat()))
}

#[cfg(test)]
mod tests {
    use super::Parts;

    #[test]
    fn parts_come_in_order_and_within_the_limit() {
        let mut parts = Parts(vec![&[1, 2, 3, 4, 5][..]]);
        let all: Vec<_> = std::iter::from_fn(|| parts.next(2)).collect();
        assert_eq!(all, [&[1, 2][..], &[3], &[4, 5]]);
    }

    #[test]
    fn a_part_that_failed_is_tried_in_halves_before_the_rest() {
        let mut parts = Parts(Vec::new());
        parts.split(&[1, 2, 3, 4]);
        let failed = parts.next(9).unwrap();
        parts.split(failed);
        let rest: Vec<_> = std::iter::from_fn(|| parts.next(9)).collect();
        assert_eq!(rest, [&[1][..], &[2], &[3, 4]]);
    }
}
