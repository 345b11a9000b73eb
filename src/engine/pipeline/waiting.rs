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
    Arrangement, Candidate, FindingSummary, News, OnRejection, Outcome, Proposal, Terms,
};
use crate::error::{Error, Result};
use crate::rejection::{Rejection, Stop};
use crate::repo::{Files, Oid, Rewritten};
use crate::workspace::Changes;

pub(super) struct Waiting {
    /// HEAD's tree when they passed.
    on: Oid,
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
    fn on(tree: Oid) -> Self {
        Self { on: tree, approved: None, candidates: Vec::new(), already_made: Vec::new() }
    }

    pub fn draft(&self) -> Option<&Draft<Prepared>> {
        Some(self.approved.as_ref()?.tested().draft())
    }

    /// `later` was built on top of those that wait, if there are any, and else on `head`.
    pub fn add(&mut self, head: Oid, later: Approved<Prepared>) -> News {
        let draft = later.tested().draft();
        let news = News::Waiting(draft.proposals().cloned().collect());
        let commits = draft.commits().iter();
        self.candidates
            .extend(commits.map(|it| Candidate::new(it.proposals().cloned(), it.message.clone())));
        self.on = head;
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
        self.waiting = Some(Waiting::on(self.workspace.tree()));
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

    /// Has the commits that wait pass on HEAD as it is now. A garbage collection may have taken them.
    pub(super) fn renew_waiting(&mut self) -> Result<()> {
        let is_current = |waiting: &Waiting| {
            let is_whole = |draft: &Draft<_>| draft.check_objects::<()>(&self.workspace).is_ok();
            waiting.candidates.is_empty()
                || (waiting.on == self.workspace.tree() && waiting.draft().is_some_and(is_whole))
        };
        if self.waiting.as_ref().is_none_or(is_current) {
            return Ok(());
        }
        self.withdraw(|_| false)?.map_or(Ok(()), |Rejection { note, .. }| {
            let problem = format!(
                "someone else has committed, and the fixes do not go with that ({note}), so none \
                 was committed"
            );
            Err(Error::refused("changed-meanwhile", problem).hint("run the command again"))
        })
    }

    /// How the gates are worse on the `new` tree than on the `old` one, if they are. Neither is HEAD's.
    pub fn test_past(&mut self, [old, new]: [Oid; 2]) -> Result<Option<Rejection>, Stop> {
        let approved = self.waiting.as_ref().and_then(|it| it.approved.as_ref());
        if approved.is_some_and(|it| it.tested().has_passed(new)) {
            return Ok(None);
        }
        let tested = self.tester.test_past(&mut self.workspace, [old, new]);
        self.workspace.roll_back()?;
        tested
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
