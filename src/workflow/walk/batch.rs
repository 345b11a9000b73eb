//! Schedules that wait less: many fixes to a test run, or many test runs at once.

use std::collections::HashSet;

use super::Walker;
use super::trial::{Failed, Unit};
use crate::engine::Polish;
use crate::error::Result;
use crate::finding::Reason;
use crate::process;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Strategy {
    /// One test run for each commit
    #[default]
    Each,
    /// Test many commits at once, and search for the bad ones only on a failure
    Batch,
}

impl Walker<'_, '_> {
    /// The largest batch that keeps the walk within 1.5 runs for each fix and 10 more, even if it
    /// fails and all that is left then goes one by one, with the baseline checked after every third.
    /// `passed` fixes have been tested and wait for the rest of their group.
    pub(super) fn affordable(&self, passed: usize) -> usize {
        let left = self.total.saturating_sub(self.done.len() + passed);
        let needed = self.engine.trial_runs() + left + left.div_ceil(3) + 1;
        let slack = (self.total * 3 / 2 + 10).saturating_sub(needed);
        // A search takes one run for each halving, and up to three more where a suspect was wrong.
        1 << slack.saturating_sub(3).min(30)
    }

    pub(super) fn in_batches(&mut self, units: &[Unit]) -> Result<()> {
        let (mut at, mut size, mut failures) = (0, units.len(), 0);
        // The distance between bad fixes so far, starting from a hopeful guess.
        let guess = |at: usize, failures: usize| ((at + units.len() / 8) / failures).max(1);
        while at < units.len() {
            let left = units.len() - at;
            let window = &units[at..at + size.min(left).min(self.affordable(0))];
            if let [only] = window {
                let blamed = self.blamed.len();
                self.land_unit(only)?;
                failures += self.blamed.len() - blamed;
                at += 1;
                size = if self.blamed.len() > blamed {
                    guess(at, failures)
                } else {
                    size.saturating_mul(2)
                };
                continue;
            }
            let Err(failed) = self.attempt(window)? else {
                (at, size) = (at + window.len(), size.saturating_mul(2));
                continue;
            };
            at += self.find_first_bad(window, &failed)?;
            failures += 1;
            size = guess(at, failures);
        }
        Ok(())
    }

    /// Lands what comes before the first bad unit of a window that fails, and drops that one. Gives
    /// how many units are dealt with.
    fn find_first_bad(&mut self, window: &[Unit], failed: &Failed) -> Result<usize> {
        let (mut from, mut to) = (0, window.len());
        let weights = self.suspicion(window, failed);
        while to - from > 1 {
            let half = weights[from..to].iter().sum::<usize>() / 2;
            let sums = weights[from..to]
                .iter()
                .scan(0, |sum, weight| Some(std::mem::replace(sum, *sum + weight) + weight));
            let middle = from + sums.take_while(|&sum| sum <= half).count().clamp(1, to - from - 1);
            match self.attempt(&window[from..middle])? {
                Ok(()) => from = middle,
                Err(_) => to = middle,
            }
        }
        // Its tree has been tested, so this runs nothing unless it is a group to be split.
        self.land_unit(&window[from]).map(|()| to)
    }

    /// A weight for each unit. Those in a file that the failure names, or of a rule that has failed
    /// before, together weigh as much as all the others, so that the search looks there first.
    fn suspicion(&self, window: &[Unit], failed: &Failed) -> Vec<usize> {
        let items = &self.docket.items;
        let output = failed.rejection.log.as_deref().map(process::tail).unwrap_or_default()
            + &failed.rejection.note;
        let named: HashSet<_> = output
            .split(|c: char| c.is_whitespace() || ":\"'(),".contains(c))
            .filter_map(|word| word.rsplit('/').next())
            .collect();
        let bad_rules: HashSet<_> = self
            .blamed
            .iter()
            .filter(|&&index| items[index].standing.reason == Some(Reason::Regression))
            .map(|&index| &items[index].finding.rule)
            .collect();
        let clues = |unit: &Unit| {
            let item = &items[unit[0][0]];
            let is_named = item
                .path
                .as_ref()
                .is_some_and(|path| named.contains(&*String::from_utf8_lossy(path.file_name())));
            is_named || (item.finding.rule.is_some() && bad_rules.contains(&item.finding.rule))
        };
        let suspects: Vec<_> = window.iter().map(clues).collect();
        let heavy = window.len() / suspects.iter().filter(|&&is_suspect| is_suspect).count().max(1);
        suspects.into_iter().map(|is_suspect| if is_suspect { heavy } else { 1 }).collect()
    }

    /// Tests the next `jobs` commits at once, and then lands them just as a serial walk does.
    pub(super) fn in_parallel(&mut self, units: &[Unit], jobs: usize) -> Result<()> {
        if units.len() > 1 {
            self.engine.open_lanes(jobs.min(units.len()) - 1, self.config.setup.as_deref())?;
        }
        let mut rest = units;
        while !rest.is_empty() {
            let window = &rest[..jobs.min(rest.len())];
            let draft = self.build(window, Polish::FormatOnly)?.draft;
            self.engine.test_ahead(&draft)?;
            for unit in window {
                let blamed = self.blamed.len();
                self.land_unit(unit)?;
                rest = &rest[1..];
                // What was tested on top of a bad fix says nothing.
                if self.blamed.len() > blamed {
                    break;
                }
            }
        }
        Ok(())
    }
}
