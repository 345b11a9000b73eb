//! The order of trials, and whom to blame when one fails.

use super::trial::{Failed, Fix, Unit};
use super::{Consent, Strategy, Walker};
use crate::console::Event;
use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::ledger::{Action, Proposer};
use crate::{process, text};

/// After this many failures of one kind in a row, the fixes are probably not the cause.
pub(super) const SUSPICIOUS: usize = 3;

const LONG_SECONDS: f64 = 30.0;

/// Failures since the last commit.
#[derive(Debug, Default)]
pub(super) struct Streaks {
    /// The findings of each attempt that the gates failed.
    gates: Vec<Vec<usize>>,
    hooks: usize,
    /// Findings whose fixer or judge crashed.
    pub crashes: Vec<usize>,
    hinted: bool,
}

impl Streaks {
    pub fn reset(&mut self) {
        *self = Self { hinted: self.hinted, ..Self::default() };
    }
}

/// The later half first, for a stack.
fn halves(fixes: &[Fix]) -> [&[Fix]; 2] {
    let (first, second) = fixes.split_at(fixes.len() / 2);
    [second, first]
}

impl Walker<'_, '_> {
    /// Applies every group's suggestions without asking.
    pub(super) fn apply(&mut self, groups: &[Vec<usize>]) -> Result<()> {
        let has_suggestion =
            |index: &usize| self.options.consent.covers(&self.docket.items[*index]);
        let suggested: Vec<Vec<_>> = groups
            .iter()
            .map(|group| group.iter().copied().filter(has_suggestion).collect())
            .collect();
        let units = self.units(&suggested);
        self.estimate(units.len());
        match (self.options.strategy, self.options.jobs) {
            (Strategy::Batch, _) => self.in_batches(&units)?,
            (Strategy::Each, jobs @ 2..) => self.in_parallel(&units, jobs)?,
            (Strategy::Each, _) => return self.one_by_one(groups, units),
        }
        self.hand_to_fixer(&groups.concat())
    }

    fn one_by_one(&mut self, groups: &[Vec<usize>], units: Vec<Unit>) -> Result<()> {
        let mut units = units.into_iter().peekable();
        for group in groups {
            if let Some(unit) = units.next_if(|unit| group.contains(&unit[0][0])) {
                self.land_unit(&unit)?;
            }
            self.hand_to_fixer(group)?;
        }
        Ok(())
    }

    /// Those of these findings that had no usable suggestion.
    fn hand_to_fixer(&mut self, indexes: &[usize]) -> Result<()> {
        for &index in indexes {
            let item = &self.docket.items[index];
            if self.options.suits_fixer(item)
                && (!self.done.contains(&index) || item.standing.reason == Some(Reason::Stale))
            {
                self.fix_with_agent(index, None)?;
            }
        }
        Ok(())
    }

    fn estimate(&self, runs: usize) {
        let console = self.engine.console;
        let seconds =
            self.engine.test_time().as_secs_f64() * runs.div_ceil(self.options.jobs) as f64;
        if runs > 0 && seconds > 0.0 && self.options.strategy == Strategy::Each {
            console.note(&format!(
                "{} to test, about {}",
                text::count(runs, "fix"),
                text::rough_time(seconds)
            ));
            if seconds >= LONG_SECONDS && runs >= 5 {
                console.hint("`--strategy batch` makes the same commits in a handful of test runs");
            }
        }
        console.tell(Event::Progress { done: 0, total: self.total });
    }

    /// Lands one commit, without the fixes that would make it fail.
    pub(super) fn land_unit(&mut self, unit: &Unit) -> Result<()> {
        if unit.len() <= self.affordable(0) {
            let Err(failed) = self.attempt(std::slice::from_ref(unit))? else { return Ok(()) };
            if let [only] = &unit[..] {
                return self.blame(only, &failed, Proposer::Suggestion);
            }
        }
        let mut good = Unit::new();
        let mut parts = Vec::from(halves(unit));
        while let Some(part) = parts.pop() {
            if part.len() > self.affordable(good.len()) {
                parts.extend(halves(part));
                continue;
            }
            match (self.probe(&[[&good, part].concat()])?, part) {
                (Ok(()), _) => good.extend_from_slice(part),
                (Err(failed), [only]) => self.blame(only, &failed, Proposer::Suggestion)?,
                (Err(_), _) => parts.extend(halves(part)),
            }
        }
        match self.attempt(std::slice::from_ref(&good))? {
            Ok(()) => Ok(()),
            Err(failed) => self.blame(&good.concat(), &failed, Proposer::Suggestion),
        }
    }

    /// Records why findings did not land, and says so.
    pub(super) fn reject(
        &mut self,
        indexes: &[usize],
        failed: &Failed,
        by: Proposer,
    ) -> Result<()> {
        let rejection = &failed.rejection;
        let action = if rejection.reason.is_some() { Action::Defer } else { Action::Attempt };
        let records = self.evidence(indexes, failed, action, by)?;
        self.enter(records)?;
        indexes.iter().for_each(|&index| self.settled(index));
        let console = self.engine.console;
        // Unattended, a test's output would bury the list, and `show` has it.
        if let Some(log) = rejection.log.as_ref().filter(|_| {
            self.options.consent == Consent::Ask || rejection.reason != Some(Reason::Regression)
        }) {
            console.tell(Event::Output(text::last_lines(&process::tail(log), 20)));
        }
        if let Some(hint) =
            rejection.hint.filter(|_| !std::mem::replace(&mut self.streaks.hinted, true))
        {
            console.hint(hint);
        }
        self.streaks.hooks += usize::from(rejection.reason.is_none());
        if self.streaks.hooks >= SUSPICIOUS {
            return Err(Error::refused(
                "hook-rejects-all",
                format!("the repository's hooks rejected {SUSPICIOUS} fixes in a row"),
            )
            .hint(
                "if a hook is a linter, fix each file's findings in one commit with `--group file`",
            )
            .hint("or skip the repository's hooks, on record, with `--no-hooks`"));
        }
        Ok(())
    }

    /// Defers findings whose fix the gates failed.
    pub(super) fn blame(&mut self, indexes: &[usize], failed: &Failed, by: Proposer) -> Result<()> {
        self.reject(indexes, failed, by)?;
        self.blamed.extend(indexes);
        if !matches!(failed.rejection.reason, Some(Reason::Regression | Reason::Error)) {
            return self.engine.sweep().map(drop);
        }
        self.count_against_gates(indexes)?;
        if self.options.consent == Consent::Ask
            && self.done.len() < self.total
            && !self.engine.console.confirm("The fix is rolled back. Go on")?
        {
            return Err(super::prompt::quit());
        }
        Ok(())
    }

    /// After a failure the tree is scanned, and after several the baseline is checked again.
    pub(super) fn count_against_gates(&mut self, indexes: &[usize]) -> Result<()> {
        self.engine.sweep()?;
        self.streaks.gates.push(indexes.to_vec());
        if self.streaks.gates.len() < SUSPICIOUS {
            return Ok(());
        }
        let mut blamed = std::mem::take(&mut self.streaks.gates).concat();
        blamed.dedup();
        let Some(failure) = self.engine.recheck()? else { return Ok(()) };
        let why = "the gates were failing without any fix";
        self.enter(
            blamed
                .iter()
                .map(|&index| self.docket.record(index, Action::Reopen).noting(why))
                .collect(),
        )?;
        self.engine.console.tell(Event::Output(text::last_lines(&process::tail(&failure.log), 20)));
        Err(Error::refused(
            "broken-environment",
            format!(
                "the gates now fail without any fix ({}), so no fix is blamed",
                failure.summary
            ),
        )
        .hint("repair what broke, then walk again; it carries on from here"))
    }
}
