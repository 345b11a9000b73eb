//! All the stages, for a series of candidates, and the record of what did not land.

use std::rc::Rc;

use super::{MOST_HOOK_REJECTIONS, Pipeline, Staged};
use crate::engine::admit::LeftOut;
use crate::engine::land::{Landed, Lander};
use crate::engine::prepare::{NO_HOOKS_HINT, Prepared};
use crate::engine::test::test;
use crate::engine::{
    Candidate, Cohesion, News, OnRejection, Outcome, Proposal, Rejected, Terms, Trial,
};
use crate::error::{Error, Result};
use crate::gate::OnFailure;
use crate::rejection::Stop;
use crate::repo::Oid;
use crate::text;

/// How one pass of `submit` over its series ended, unless a single commit or proposal is to blame.
enum Pass {
    /// With whether any commit has landed, or waits to.
    Done(bool, LeftOut),
    FailedTogether(Box<Rejected>),
}

impl<'r> Pipeline<'r> {
    /// Makes a commit of each candidate, if the last one passes the gates.
    pub fn submit(&mut self, series: &[Candidate], terms: &Terms) -> Result<Outcome> {
        self.hold(series)?;
        let outcome = self.submit_until_settled(series.to_vec(), terms)?;
        self.hold(&[]).map(|()| outcome)
    }

    /// Keeps a copy of these changes and of those that wait, and of no others.
    pub(super) fn hold(&self, series: &[Candidate]) -> Result<()> {
        self.recorder.hold(self.waiting.iter().flat_map(|it| &it.candidates).chain(series))
    }

    /// Moves the branch back to `commit`, if the series of reverts gives its tree.
    pub fn rewind(&mut self, reverts: &[Candidate], commit: Oid) -> Result<Outcome> {
        let (draft, mut left_out) = self.build::<Prepared>(reverts, OnRejection::Defer)?;
        if let Some(rejected) = left_out.rejected.pop() {
            return Ok(Outcome::Rejected(rejected.into()));
        }
        let records = self.lander().rewind(&draft, commit)?;
        self.recorder.news.push_back(News::Landed(records));
        self.recorder.news.extend(left_out.already_made.into_iter().map(News::AlreadyMade));
        Ok(Outcome::Landed)
    }

    /// A commit that the judges, the user or a message hook reject is taken out, and the rest of the
    /// series goes through the stages again.
    fn submit_until_settled(
        &mut self,
        mut series: Vec<Candidate>,
        terms: &Terms,
    ) -> Result<Outcome> {
        let mut outcome = Outcome::Unchanged;
        while !series.is_empty() {
            match self.on_current_head(&series, |this| this.run_stages(&series, terms))? {
                Trial::Passed(Pass::Done(has_passed, left_out)) => {
                    return self.finish(has_passed, left_out, terms, outcome);
                }
                Trial::Passed(Pass::FailedTogether(rejected)) => {
                    return Ok(Outcome::FailedTogether(rejected));
                }
                Trial::Rejected(rejected) if terms.on_rejection == OnRejection::Abandon => {
                    return Ok(Outcome::Rejected(rejected));
                }
                Trial::Rejected(mut rejected) => {
                    take_out(&mut series, &mut rejected);
                    outcome = self.record_rejection(rejected, terms)?;
                }
            }
        }
        Ok(outcome)
    }

    fn run_stages(&mut self, series: &[Candidate], terms: &Terms) -> Staged<Pass> {
        self.tester.forget_failure();
        let (draft, mut left_out) = self.build::<Prepared>(series, terms.on_rejection)?;
        if terms.on_rejection == OnRejection::Abandon && !left_out.rejected.is_empty() {
            return Err(Stop::Rejected(left_out.rejected.swap_remove(0).into()));
        }
        if draft.commits().is_empty() {
            self.workspace.check_head()?;
            return Ok(Pass::Done(false, left_out));
        }
        let on_failure = if is_one_suspect(series) { OnFailure::Blame } else { OnFailure::Report };
        let tested =
            match test(&mut self.workspace, &mut self.tester, draft, &terms.expect, on_failure) {
                Err(Stop::Rejected(rejected)) if on_failure == OnFailure::Report => {
                    return Ok(Pass::FailedTogether(rejected));
                }
                tested => tested?,
            };
        let approved = self.approver.approve(
            &mut self.workspace,
            tested,
            terms.waiver,
            &terms.confirmation,
        )?;
        if let Some(waiting) = &mut self.waiting {
            self.recorder.news.push_back(waiting.add(approved));
        } else {
            let landed = self.lander().land(approved, &[])?;
            self.note_landed(landed);
        }
        Ok(Pass::Done(true, left_out))
    }

    pub(super) fn lander(&mut self) -> Lander<'_, 'r> {
        Lander {
            workspace: &mut self.workspace,
            rules: &self.rules,
            hooks: self.settings.hooks,
            sign_off: self.settings.sign_off.as_deref(),
            run: &self.recorder.run,
        }
    }

    pub(super) fn note_landed(
        &mut self,
        Landed { records, commits, untested, suggestions, .. }: Landed,
    ) {
        self.tester.raise_baseline(self.workspace.tree());
        self.formatters.follow(self.workspace.tree());
        self.landed.commits += commits;
        self.landed.untested += untested;
        self.landed.suggestions.absorb(suggestions);
        self.recorder.news.push_back(News::Landed(records));
    }

    /// What was left out is recorded only now, since it may be stale only on top of what has landed.
    fn finish(
        &mut self,
        has_passed: bool,
        left_out: LeftOut,
        terms: &Terms,
        mut outcome: Outcome,
    ) -> Result<Outcome> {
        if has_passed {
            self.landed.hook_rejections_since = 0;
            outcome = Outcome::Landed;
        }
        match self.waiting.as_mut().filter(|it| it.draft().is_some()) {
            Some(waiting) => {
                self.recorder.news.push_back(waiting.add_already_made(left_out.already_made))
            }
            None => {
                self.recorder.news.extend(left_out.already_made.into_iter().map(News::AlreadyMade))
            }
        }
        for rejected in left_out.rejected {
            if has_passed {
                self.recorder.reject(rejected.into(), terms.on_rejection)?;
            } else {
                outcome = self.record_rejection(rejected.into(), terms)?;
            }
        }
        Ok(outcome)
    }

    /// Ends the run once hooks have rejected several fixes with no commit in between.
    fn record_rejection(&mut self, rejected: Box<Rejected>, terms: &Terms) -> Result<Outcome> {
        self.recorder.reject(rejected.clone(), terms.on_rejection)?;
        let is_settled = matches!(self.recorder.news.back(), Some(News::Rejected(..)));
        self.landed.hook_rejections_since +=
            usize::from(is_settled && rejected.rejection.cause.is_hook());
        if self.landed.hook_rejections_since < MOST_HOOK_REJECTIONS {
            return Ok(Outcome::Rejected(rejected));
        }
        let fixes = text::count(MOST_HOOK_REJECTIONS, "fix");
        let problem = format!("the repository's hooks rejected {fixes} in a row");
        Err(Error::refused("hook-rejects-all", problem).hint(NO_HOOKS_HINT))
    }
}

/// Whether a failure of the series leaves no doubt about whose it is.
fn is_one_suspect(series: &[Candidate]) -> bool {
    matches!(series, [only] if only.proposals.len() == 1 || only.cohesion == Cohesion::Inseparable)
}

/// Takes the rejected proposals out of the series. Those that cannot go on without them join them.
fn take_out(series: &mut Vec<Candidate>, rejected: &mut Rejected) {
    let blamed: std::collections::HashSet<_> = rejected.proposals.iter().map(Rc::as_ptr).collect();
    let is_blamed = |proposal: &Rc<Proposal>| blamed.contains(&Rc::as_ptr(proposal));
    for candidate in series.iter_mut().filter(|it| it.proposals.iter().any(is_blamed)) {
        candidate.proposals.retain(|proposal| !is_blamed(proposal));
        if candidate.cohesion == Cohesion::Inseparable {
            rejected.proposals.append(&mut candidate.proposals);
        }
    }
    series.retain(|candidate| !candidate.proposals.is_empty());
}
