//! The loop: a fixer tries, and is told why it failed, until a change is approved or it is time
//! for a person.

use std::collections::HashSet;

use super::crew::{Proposal, Setback, Step, setback};
use super::trial::Failed;
use super::{Consent, Walker};
use crate::agent::{Answer, Task};
use crate::console::Event;
use crate::engine::{Draft, Plan, Rejection};
use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::ledger::{Action, Proposer, Record};
use crate::policy::change::Scope;
use crate::{process, text};

/// A change that policy, the gates and the judges let through. It is in the work tree.
pub(super) struct Approved {
    pub draft: Draft,
    pub diff: String,
    pub answer: Answer,
    pub trailers: Vec<String>,
}

pub(super) enum Fixed {
    Approved(Box<Approved>),
    /// The fixer changed nothing.
    Declined(Answer),
    /// The finding is deferred.
    Failed,
}

/// So that a workflow can ask more of a change than the gates do.
pub(super) type Check<'a, 'w, 'r> = &'a dyn Fn(&Walker<'w, 'r>, &Draft) -> Option<String>;

impl<'w, 'r> Walker<'w, 'r> {
    /// Policy, the gates and the judges, for one proposal.
    pub(super) fn examine(
        &mut self,
        index: usize,
        mut draft: Draft,
        proposal: Proposal,
        (task, scope): (&Task, &Scope),
        check: Check<'_, 'w, 'r>,
    ) -> Step<Approved> {
        let Proposal { changes, answer } = proposal;
        let diff = draft.diff_of(&changes);
        let mut trailers = match self.police(index, &draft, &changes, scope)? {
            Ok(trailers) => trailers,
            Err(refusal) => return Ok(Err(refusal)),
        };
        if let Err(refusal) = self.test(&mut draft, changes)? {
            return Ok(Err(refusal));
        }
        if let Some(lacking) = check(self, &draft) {
            return setback(Setback::Refused, Rejection::new(Reason::Regression, lacking), diff);
        }
        let diff = draft.last_diff();
        Ok(self.judge(&draft, task, &diff)?.map(|approvals| {
            trailers.extend(approvals);
            Approved { draft, diff, answer, trailers }
        }))
    }

    /// Rolls an attempt back and logs it. Gives what the fixer should be told.
    pub(super) fn set_back(
        &mut self,
        index: usize,
        kind: Setback,
        failed: &mut Failed,
        by: Proposer,
    ) -> Result<String> {
        failed.overwritten = self.engine.roll_back()?;
        let reason = failed.rejection.reason.or(Some(Reason::Policy));
        let records = self.evidence(&[index], failed, Action::Attempt, by)?;
        let is_rejection = kind == Setback::Rejected;
        self.enter(
            records.into_iter().map(|record| Record { reason, is_rejection, ..record }).collect(),
        )?;
        let rejection = &failed.rejection;
        self.engine.console.note(&format!(
            "{}: attempt rolled back: {}",
            self.docket.items[index].id,
            text::one_line(&rejection.note)
        ));
        let output = rejection
            .log
            .as_deref()
            .filter(|_| kind == Setback::Refused)
            .map(process::tail)
            .unwrap_or_default();
        Ok(format!(
            "{}\n{}\n{}",
            rejection.note,
            text::last_lines(&output, 40),
            text::shorten(&failed.diff, 8000)
        ))
    }

    /// Runs the loop on top of `base`. `first` stands in for the fixer's first answer.
    pub(super) fn run_fixer(
        &mut self,
        index: usize,
        base: &Draft,
        (mut task, scope): (Task, &Scope),
        mut first: Option<Proposal>,
        check: Check<'_, 'w, 'r>,
    ) -> Result<Fixed> {
        let (mut diffs, mut all_policy) = (HashSet::new(), true);
        loop {
            let mut draft = base.clone();
            let tried = match first
                .take()
                .map_or_else(|| self.propose(&mut draft, &task, scope), |first| Ok(Ok(first)))?
            {
                Ok(proposal) if proposal.changes.is_empty() => {
                    self.streaks.crashes.clear();
                    return self.engine.roll_back().map(|_| Fixed::Declined(proposal.answer));
                }
                Ok(proposal) if !diffs.insert(draft.diff_of(&proposal.changes)) => {
                    let repeat = Rejection::new(
                        if all_policy { Reason::Policy } else { Reason::Escalated },
                        format!(
                            "the fixer repeated a change that had failed: {}",
                            task.failures
                                .last()
                                .and_then(|why| why.lines().next())
                                .unwrap_or_default()
                        ),
                    );
                    setback(Setback::Escalated, repeat, draft.diff_of(&proposal.changes))?
                }
                Ok(proposal) => self.examine(index, draft, proposal, (&task, scope), check)?,
                Err(failure) => Err(failure),
            };
            let (kind, mut failed) = match tried {
                Ok(approved) => {
                    self.streaks.crashes.clear();
                    return Ok(Fixed::Approved(Box::new(approved)));
                }
                Err(failure) => failure,
            };
            task.failures.push(self.set_back(index, kind, &mut failed, Proposer::Fixer)?);
            let reason = failed.rejection.reason;
            all_policy &= reason == Some(Reason::Policy);
            if kind == Setback::Refused
                && matches!(reason, Some(Reason::Regression | Reason::Error))
            {
                self.count_against_gates(&[index])?;
            }
            let can_retry = matches!(kind, Setback::Refused | Setback::Rejected)
                && reason != Some(Reason::WipConflict);
            if can_retry && task.attempt < self.options.crew.attempts {
                task.attempt += 1;
                continue;
            }
            let reason = if can_retry && !all_policy { Some(Reason::Escalated) } else { reason };
            let log = failed.rejection.log.take().filter(|_| kind == Setback::Crashed);
            self.reject(
                &[index],
                &Rejection { reason, log, ..failed.rejection }.into(),
                Proposer::Fixer,
            )?;
            return self.count_crash(index, kind).map(|()| Fixed::Failed);
        }
    }

    /// An agent that is logged out fails at everything, which says nothing about the findings.
    fn count_crash(&mut self, index: usize, kind: Setback) -> Result<()> {
        match kind {
            Setback::Crashed => self.streaks.crashes.push(index),
            _ => self.streaks.crashes.clear(),
        }
        if self.streaks.crashes.len() < super::schedule::SUSPICIOUS {
            return Ok(());
        }
        let records = self.streaks.crashes.iter().map(|&index| {
            self.docket.record(index, Action::Reopen).noting("the agent kept crashing")
        });
        self.enter(records.collect())?;
        Err(Error::refused(
            "agent-crashing",
            "a fixer or judge crashed three times in a row, so those findings stay pending",
        )
        .hint("check that it is installed and logged in, then run the command again"))
    }

    pub(super) fn decline(&mut self, index: usize, answer: &Answer) -> Result<()> {
        let words = Some(answer.last_words()).filter(|words| !words.is_empty());
        self.reject(
            &[index],
            &Rejection::new(
                Reason::Declined,
                words.unwrap_or_else(|| "the fixer changed nothing".into()),
            )
            .into(),
            Proposer::Fixer,
        )
    }

    /// Defers a finding that no fixer could work on. Says whether it did.
    pub(super) fn is_out_of_reach(&mut self, index: usize, draft: &mut Draft) -> Result<bool> {
        let item = &self.docket.items[index];
        let unplaced = Rejection {
            hint: Some("say which files a fixer may change for it with `--allow GLOB`"),
            ..Rejection::new(Reason::Policy, "it names no file here")
        };
        let obstacle = match item.path.clone() {
            Some(path) => self.engine.content(draft, &path)?.err(),
            None => self.options.crew.allow.is_empty().then_some(unplaced),
        };
        obstacle.map_or(Ok(false), |obstacle| {
            self.reject(&[index], &obstacle.into(), Proposer::Fixer).map(|()| true)
        })
    }

    /// One finding, from the fixer's first attempt to its commit.
    pub(super) fn fix_with_agent(
        &mut self,
        index: usize,
        instruction: Option<String>,
    ) -> Result<()> {
        let mut base = self.engine.draft()?;
        if self.is_out_of_reach(index, &mut base)? {
            return Ok(());
        }
        self.start(index);
        let task = Task { instruction, ..self.task(index, &mut base)? };
        let approved =
            match self.run_fixer(index, &base, (task, &self.scope(index)?), None, &|_, _| None)? {
                Fixed::Approved(approved) => approved,
                Fixed::Declined(answer) => return self.decline(index, &answer),
                Fixed::Failed => return Ok(()),
            };
        let plan = self.plan(&[index], Proposer::Fixer);
        self.land_approved(index, &approved, plan, Proposer::Fixer).map(drop)
    }

    /// Without `--yes`, the user sees the tested diff first. Says whether it landed.
    pub(super) fn land_approved(
        &mut self,
        index: usize,
        approved: &Approved,
        mut plan: Plan,
        by: Proposer,
    ) -> Result<bool> {
        let console = self.engine.console;
        if self.options.consent == Consent::Ask {
            console.tell(Event::Diff(&approved.diff));
            console.note(&format!("verdict: {}", self.verdict_in_words(approved)));
            if !console.confirm("Commit this")? {
                let failed = self.failed(
                    &approved.draft,
                    Rejection::new(Reason::User, "the user turned the change down"),
                )?;
                return self.reject(&[index], &failed, by).map(|()| false);
            }
        }
        plan.closing.splice(0..0, approved.trailers.clone());
        match self.land(&approved.draft, &[vec![index]], &[plan])? {
            Ok(()) => Ok(true),
            Err((_, failed)) => self.reject(&[index], &failed, by).map(|()| false),
        }
    }

    pub(super) fn verdict_in_words(&self, approved: &Approved) -> String {
        let tests =
            if self.options.conduct.no_test { "no tests were run" } else { "the gates pass" };
        match self.options.crew.judges.len() {
            _ if approved.trailers.iter().any(|trailer| trailer.ends_with(": judges")) => {
                format!("{tests}; the judges rejected it and are overridden")
            }
            0 => format!("{tests}; no judge has reviewed it"),
            1 => format!("{tests}; approved, but by only one judge"),
            judges => format!("{tests}; approved by all {judges} judges"),
        }
    }
}
