//! What the linters' next run says of the last round's fixes. One is dropped if it breaks its file, does
//! not remove its finding, or goes round in a circle with others.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use super::{Fixes, Round, Rule, Step};
use crate::engine::Pipeline;
use crate::error::Result;
use crate::path::RepoPath;
use crate::queue::{Item, STILL_REPORTED};
use crate::rejection::{Cause, Rejection};
use crate::workspace::Content;

/// For fixes that keep bringing up others.
const MOST_ROUNDS: usize = 100;
/// How many fixes one finding may take that do not shorten its text.
const MOST_STEPS: usize = 10;

impl Fixes<'_> {
    /// Drops the rules whose fixes, with the formatters, bring a file back to a text that it has had, or
    /// never come to an end there. Says whether there were any.
    pub(super) fn drop_circles(&mut self, pipeline: &mut Pipeline<'_>) -> Result<bool> {
        let (last, mut circles) = (self.last(), BTreeSet::new());
        for (path, change) in last.changes.iter() {
            let had_it = |round: &Round| {
                let then = round.changes.get(path).map(|it| it.old.as_ref());
                then.is_some_and(|then| Content::same(then, change.new.as_ref()))
            };
            let endless = (self.rounds.len() > MOST_ROUNDS).then_some(MOST_ROUNDS / 2);
            let since = self.rounds.iter().position(had_it).or(endless).unwrap_or(usize::MAX);
            let within = self.steps().filter(|it| it.round >= since && it.proposal.touches(path));
            circles.extend(within.map(|step| (path.clone(), step.rule.clone())));
        }
        let is_in_one = |step: &Step| {
            circles.iter().any(|(path, rule)| step.rule == *rule && step.proposal.touches(path))
        };
        let note = "the formatter or another rule's fix brings it back, or its fixes never end";
        self.drop(pipeline, is_in_one, &Rejection::new(Cause::StillReported, note))
    }

    /// Begins the next round, unless the linters show that a fix of the last one is wrong.
    pub(super) fn lint(&mut self, pipeline: &mut Pipeline<'_>) -> Result<()> {
        let (last, tip) = (self.last(), self.tip());
        let (scan, found) = self.scan(pipeline, &tip, &Vec::from_iter(last.changes.paths()))?;
        let mut broken = &scan.queue.unparsed_files() - &last.scan.queue.unparsed_files();
        broken.retain(|path| last.steps.iter().any(|step| step.proposal.touches(path)));
        if !broken.is_empty() {
            return self.step_back(pipeline, &broken);
        }

        let mut steps = BTreeMap::<_, usize>::new();
        for step in self.steps() {
            step.keys().for_each(|key| {
                *steps.entry(&*key.0).or_default() += usize::from(!step.shortens())
            });
        }
        let wanted = HashSet::<_>::from_iter(&scan.wanted);
        let is_vain = |(index, item): &(usize, &Item)| {
            steps
                .get(&*item.key().0)
                .is_some_and(|&steps| steps >= MOST_STEPS || !wanted.contains(index))
        };
        let vain = HashSet::<_>::from_iter(
            scan.queue.items.iter().enumerate().filter(is_vain).map(|(_, it)| it.key()),
        );
        let still_there = HashSet::<_>::from_iter(found.into_iter().flatten());
        let gone = last.scan.wanted.iter().filter(|index| !still_there.contains(index));
        let gone = gone.map(|&index| (index, &last.scan.queue.items[index])).filter(|(_, item)| {
            !(steps.contains_key(&*item.key().0) || self.dropped.contains_key(&item.key()))
                && item.path.as_ref().is_some_and(|path| last.changes.get(path).is_some())
                // One with other words or another place may be the same finding.
                && !scan.wanted.iter().map(|&it| &scan.queue.items[it]).any(|it| {
                    (&it.path, &it.finding.rule) == (&item.path, &item.finding.rule)
                })
        });
        let with_cause = |(index, item): (usize, &Item)| {
            let near = last
                .steps
                .iter()
                .filter(|it| item.path.as_ref().is_some_and(|path| it.proposal.touches(path)));
            let line =
                |step: &Step| step.proposal.findings.first().and_then(|finding| finding.line);
            let nearest =
                near.min_by_key(|step| line(step).zip(item.line).map(|(a, b)| a.abs_diff(b)));
            (
                last.scan.queue.summary(index),
                nearest.map_or_else(|| Rule::of(item), |step| step.rule.clone()),
            )
        };
        let vanished = gone.map(with_cause).collect();
        let outlived = Rejection::new(Cause::StillReported, STILL_REPORTED);
        if !self.drop(pipeline, |step| step.keys().any(|key| vain.contains(key)), &outlived)? {
            self.rounds.push(Round { vanished, ..Round::of(scan, tip) });
        }
        Ok(())
    }

    /// For files that the last round broke: a lone fix is dropped, and several are made by halves.
    fn step_back(
        &mut self,
        pipeline: &mut Pipeline<'_>,
        broken: &BTreeSet<RepoPath>,
    ) -> Result<()> {
        let (number, mut lone) = (self.rounds.len() - 1, Vec::new());
        for path in broken {
            let steps = self.rounds[number].steps.iter().filter(|it| it.proposal.touches(path));
            match Vec::from_iter(steps)[..] {
                [only] => {
                    lone.push(Rc::as_ptr(&only.proposal));
                    self.limits.remove(path);
                }
                ref several => drop(self.limits.insert(path.clone(), several.len() / 2)),
            }
        }
        let note = "the linter cannot parse or compile the file with this fix";
        let is_lone = |step: &Step| lone.contains(&Rc::as_ptr(&step.proposal));
        self.drop(pipeline, is_lone, &Rejection::new(Cause::StillReported, note))?;
        if let Some(round) = self.rounds.get_mut(number) {
            (round.steps, round.changes) = Default::default();
        }
        Ok(())
    }
}
