//! Many commits to a test run. After a failure it searches for the first bad one, lands what comes
//! before that, and goes on with smaller batches. The branch only ever moves to a tested commit.

use std::collections::HashSet;

use super::{Session, serial};
use crate::engine::{Candidate, Outcome, Rejected, Terms};
use crate::error::Result;
use crate::process;

pub fn land_all(session: &mut Session<'_, '_>, candidates: &[Candidate]) -> Result<()> {
    let (mut at, mut size) = (0, candidates.len());
    while at < candidates.len() {
        let regressed = session.regressed().len();
        let window =
            &candidates[at..][..size.min(candidates.len() - at).min(session.largest_batch(0))];
        at += land_some(session, window)?;
        size = match session.regressed().len() {
            failures if failures > regressed => {
                distance_between_failures(at, failures, candidates.len())
            }
            _ => size.saturating_mul(2),
        };
    }
    Ok(())
}

/// What has been seen so far, starting from a hopeful guess.
fn distance_between_failures(done: usize, failures: usize, all: usize) -> usize {
    ((done + all / 8) / failures).max(1)
}

/// Deals with the window up to its first bad commit, and says how many that are.
fn land_some(session: &mut Session<'_, '_>, window: &[Candidate]) -> Result<usize> {
    let (mut from, mut to) = (0, window.len());
    if window.len() > 1 {
        let Some(failure) = submit(session, window)? else { return Ok(window.len()) };
        let weights = weights(&suspects(session, window, &failure));
        while to - from > 1 {
            let middle = from + weighted_middle(&weights[from..to]);
            match submit(session, &window[from..middle])? {
                None => from = middle,
                Some(_) => to = middle,
            }
        }
    }
    // After a search its tree has been tested, so this runs nothing unless it is a group to split.
    serial::land(session, &window[from]).map(|()| to)
}

/// The gates' failure, if there is one.
fn submit(session: &mut Session<'_, '_>, series: &[Candidate]) -> Result<Option<Box<Rejected>>> {
    Ok(match session.submit(&session.still_open(series), &Terms::default())? {
        Outcome::FailedTogether(rejected) => Some(rejected),
        Outcome::Rejected(rejected) => {
            Some(rejected).filter(|it| it.rejection.cause.is_gate_failure())
        }
        Outcome::Landed | Outcome::Unchanged => None,
    })
}

/// For each commit, whether the failure names its file or its rule has failed before.
fn suspects(session: &Session<'_, '_>, window: &[Candidate], failure: &Rejected) -> Vec<bool> {
    let (items, rejection) = (&session.queue.items, &failure.rejection);
    let output = rejection.log.as_deref().map(process::tail).unwrap_or_default() + &rejection.note;
    let words = output.split(|c: char| c.is_whitespace() || ":\"'(),".contains(c));
    let named: HashSet<_> = words.filter_map(|word| word.rsplit('/').next()).collect();
    let bad_rules: HashSet<_> = session
        .regressed()
        .iter()
        .filter_map(|&index| items[index].finding.rule.as_ref())
        .collect();
    let is_suspect = |index: usize| {
        let (path, rule) = (items[index].path.as_ref(), items[index].finding.rule.as_ref());
        path.is_some_and(|path| named.contains(&*String::from_utf8_lossy(path.file_name())))
            || rule.is_some_and(|rule| bad_rules.contains(rule))
    };
    let first = |candidate: &Candidate| session.indexes_of(candidate.proposals.first()?).next();
    window.iter().map(|candidate| first(candidate).is_some_and(is_suspect)).collect()
}

/// The suspects together weigh as much as all the others, so that the search looks there first.
fn weights(suspects: &[bool]) -> Vec<usize> {
    let heavy = suspects.len() / suspects.iter().filter(|&&is_suspect| is_suspect).count().max(1);
    suspects.iter().map(|&is_suspect| if is_suspect { heavy } else { 1 }).collect()
}

/// Where to part two or more commits, so that neither side is empty and both weigh about the same.
fn weighted_middle(weights: &[usize]) -> usize {
    let half = weights.iter().sum::<usize>() / 2;
    let sums = weights.iter().scan(0, |sum, weight| {
        *sum += weight;
        Some(*sum)
    });
    sums.take_while(|&sum| sum <= half).count().clamp(1, weights.len() - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many test runs the search takes to find `bad`.
    fn runs_to_find(bad: usize, suspects: &[bool]) -> usize {
        let (weights, mut from, mut to, mut runs) = (weights(suspects), 0, suspects.len(), 0);
        while to - from > 1 {
            let middle = from + weighted_middle(&weights[from..to]);
            *(if bad < middle { &mut to } else { &mut from }) = middle;
            runs += 1;
        }
        assert_eq!(from, bad);
        runs
    }

    #[test]
    fn without_suspects_the_search_halves() {
        assert!((0..256).all(|bad| runs_to_find(bad, &[false; 256]) == 8));
    }

    #[test]
    fn a_suspect_is_found_at_once_and_a_wrong_one_costs_at_most_three_runs() {
        let suspects: Vec<_> = (0..256).map(|at| at == 100).collect();
        assert_eq!(runs_to_find(100, &suspects), 2);
        assert!((0..256).all(|bad| runs_to_find(bad, &suspects) <= 8 + 3));
    }

    #[test]
    fn batches_shrink_as_failures_come_but_never_to_nothing() {
        let sizes = [1, 2, 10, 500].map(|failures| distance_between_failures(75, failures, 200));
        assert_eq!(sizes, [100, 50, 10, 1]);
    }
}
