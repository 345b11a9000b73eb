//! Putting off the last stage, so that a whole run lands with one move of the branch.
//!
//! A commit that has passed every other stage waits, and later ones are built and tested on top of it.
//! When someone else commits, all that wait go through those stages again.

use std::rc::Rc;

use super::Pipeline;
use crate::engine::approve::Approved;
use crate::engine::draft::Draft;
use crate::engine::prepare::Prepared;
use crate::engine::{
    Arrangement, Candidate, FindingSummary, News, OnRejection, Outcome, PastCommit, PastVerdict,
    Proposal, Terms,
};
use crate::error::Result;
use crate::rejection::{Rejection, Stop};
use crate::repo::{Files, Rewritten};
use crate::workspace::Changes;

#[derive(Default)]
pub(super) struct Waiting {
    /// `None` with no commit, and after a landing that came to nothing.
    approved: Option<Approved<Prepared>>,
    /// Those commits, as they would be submitted again.
    pub candidates: Vec<Candidate>,
    /// The proposals whose whole change they have.
    already_made: Vec<Rc<Proposal>>,
}

pub struct WaitingCommit {
    pub proposals: Vec<Rc<Proposal>>,
    pub files: Files,
}

impl WaitingCommit {
    pub fn findings(&self) -> impl Iterator<Item = &FindingSummary> {
        self.proposals.iter().flat_map(|proposal| &proposal.findings)
    }
}

impl Waiting {
    pub fn draft(&self) -> Option<&Draft<Prepared>> {
        Some(self.approved.as_ref()?.tested().draft())
    }

    /// `later` was built on top of those that wait, if there are any.
    pub fn add(&mut self, later: Approved<Prepared>) -> News {
        let draft = later.tested().draft();
        let news = News::Waiting(draft.proposals().cloned().collect());
        let commits = draft.commits().iter();
        self.candidates
            .extend(commits.map(|it| Candidate::new(it.proposals().cloned(), it.message.clone())));
        self.approved = Some(match self.approved.take() {
            Some(earlier) => earlier.then(later),
            None => later,
        });
        news
    }

    /// Their findings can be closed only once there is a commit to name.
    pub fn add_already_made(&mut self, proposals: Vec<Rc<Proposal>>) -> News {
        self.already_made.extend(proposals.iter().cloned());
        News::Waiting(proposals)
    }
}

impl Pipeline<'_> {
    /// From now on, what `submit` would land waits for `land_waiting`. Any that waits already is dropped.
    pub fn put_off_landing(&mut self) {
        self.waiting = Some(Waiting::default());
    }

    pub(super) fn waiting_draft(&self) -> Option<&Draft<Prepared>> {
        self.waiting.as_ref()?.draft()
    }

    /// From HEAD, which is followed first, to the files with all that waits.
    pub fn waiting_changes(&mut self) -> Result<Changes> {
        self.workspace.follow_head()?;
        self.renew_waiting()?;
        Ok(self.waiting_draft().map(|draft| draft.changes().clone()).unwrap_or_default())
    }

    /// The same, if they can land as they are. Else [`Stop::HeadMoved`].
    pub fn changes_to_land(&mut self) -> Result<Changes, Stop> {
        self.workspace.roll_back()?;
        self.workspace.follow_head()?;
        let is_stale = self.is_waiting_stale()?;
        let draft = self.waiting_draft().filter(|_| !is_stale);
        draft.map(|draft| draft.changes().clone()).ok_or(Stop::HeadMoved)
    }

    /// Oldest first.
    pub fn waiting_commits(&self) -> Vec<WaitingCommit> {
        let commits = self.waiting_draft().into_iter().flat_map(Draft::commits);
        let view = commits.map(|it| (it.proposals().cloned().collect(), it.files.clone()));
        view.map(|(proposals, files)| WaitingCommit { proposals, files }).collect()
    }

    /// Those that have no change of their own too.
    pub fn waiting_proposals(&self) -> impl Iterator<Item = &Rc<Proposal>> {
        let already_made = self.waiting.iter().flat_map(|it| &it.already_made);
        self.waiting_draft().into_iter().flat_map(Draft::proposals).chain(already_made)
    }

    /// Takes these proposals out of the commits that wait. If the others do not pass without them,
    /// nothing changes, and that says why.
    pub fn withdraw(
        &mut self,
        is_withdrawn: impl Fn(&Proposal) -> bool,
    ) -> Result<Option<Rejection>> {
        let Some(mut before) = self.waiting.take() else { return Ok(None) };
        let rest = |candidate: &Candidate| {
            let proposals = candidate.proposals.iter().filter(|it| !is_withdrawn(it));
            Some(candidate.of_only(proposals.cloned().collect()))
                .filter(|it| !it.proposals.is_empty())
        };
        let series = Vec::from_iter(before.candidates.iter().filter_map(rest));
        let news = std::mem::take(&mut self.recorder.news);
        self.put_off_landing();
        let outcome =
            self.submit(&series, &Terms { on_rejection: OnRejection::Abandon, ..Terms::default() });
        self.recorder.news = news;
        if let Outcome::Rejected(why) | Outcome::FailedTogether(why) = outcome? {
            self.recorder.hold(&before.candidates)?;
            self.waiting = Some(before);
            return Ok(Some(why.rejection));
        }
        before.already_made.retain(|proposal| !is_withdrawn(proposal));
        self.waiting.iter_mut().for_each(|it| it.already_made.append(&mut before.already_made));
        Ok(None)
    }

    /// Whether a commit, an edit or a garbage collection has come in the way of those that wait.
    pub(super) fn is_waiting_stale(&self) -> Result<bool> {
        match self.waiting_draft() {
            Some(draft) => Ok(draft.check_is_current::<()>(&self.workspace).is_err()
                || self.workspace.collides_with(draft.changes())?),
            None => Ok(self.waiting.as_ref().is_some_and(|it| !it.candidates.is_empty())),
        }
    }

    pub(super) fn renew_waiting(&mut self) -> Result<()> {
        if self.is_waiting_stale()? { self.resubmit_waiting() } else { Ok(()) }
    }

    /// Together if they pass so, and else one by one, which defers those that do not.
    pub fn resubmit_waiting(&mut self) -> Result<()> {
        if self.withdraw(|_| false)?.is_some() {
            for candidate in self.waiting.replace(Waiting::default()).unwrap_or_default().candidates
            {
                self.submit(&[candidate], &Terms::default())?;
            }
        }
        Ok(())
    }

    pub fn test_past(&mut self, commit: PastCommit<'_>) -> Result<PastVerdict> {
        let approved = self.waiting.as_ref().and_then(|it| it.approved.as_ref());
        if approved.is_some_and(|it| it.tested().has_passed(commit.new_tree)) {
            return Ok(PastVerdict::NoWorse);
        }
        self.tester.test_past(&mut self.workspace, commit)
    }

    /// Lands all that waits, as it is arranged. After [`Stop::HeadMoved`] it goes on waiting.
    pub fn land_waiting(&mut self, arrangement: &Arrangement) -> Result<Vec<Rewritten>, Stop> {
        let Some(approved) = self.waiting.as_mut().and_then(|it| it.approved.take()) else {
            return Ok(Vec::new());
        };
        let approved = approved.rearranged(&self.workspace, &self.tester, arrangement)?;
        let landed = self.lander().land(approved, &arrangement.rewrites);
        self.workspace.roll_back()?;
        let landed = landed.map_err(|stop| stop.map_rejection(|it| it.rejection))?;
        let rewritten = landed.rewritten.clone();
        self.note_landed(landed);
        let already_made = self.waiting.take().into_iter().flat_map(|it| it.already_made);
        self.recorder.news.extend(already_made.map(News::AlreadyMade));
        self.recorder.hold([])?;
        Ok(rewritten)
    }
}
