//! Putting on record what did not land, and telling the command what has been recorded.
//!
//! A rejected change keeps its diff and the output that sank it. A person's edit keeps its exact
//! bytes too, since nobody could make it again.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::rc::Rc;

use super::candidate::findings_of;
use super::{Candidate, Proposal, Rejected};
use crate::error::Result;
use crate::finding::Reason;
use crate::ledger::evidence::Evidence;
use crate::ledger::{self, Action, Record, unfinished};
use crate::policy::origin::Origin;
use crate::rejection::Cause;
use crate::repo::Repo;
use crate::workspace::{Changes, disk};

/// What a rejection means for the finding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnRejection {
    /// The run is done with it.
    #[default]
    Defer,
    /// It is logged as an attempt, and the author may try again.
    Retry,
    /// Nothing of the series lands, and nothing is logged: the caller says what happens next.
    Abandon,
}

/// What has become of some findings, in the order that it happened.
pub enum News {
    /// These records settle them.
    Landed(Vec<Record>),
    /// Their fixes have passed, and wait to land. Nothing is recorded yet.
    Waiting(Vec<Rc<Proposal>>),
    /// An attempt has failed, and another may follow.
    Attempted(Box<Rejected>, Vec<Record>),
    /// The run is done with them, and has no commit for them.
    Rejected(Box<Rejected>, Vec<Record>),
    /// The files had the whole change already. Nothing is recorded yet.
    AlreadyMade(Rc<Proposal>),
}

pub(super) struct Recorder<'r> {
    repo: &'r Repo,
    pub run: String,
    pub news: VecDeque<News>,
}

impl<'r> Recorder<'r> {
    pub fn new(repo: &'r Repo, run: String) -> Self {
        Self { repo, run, news: VecDeque::new() }
    }

    /// Keeps the changes that people and agents made, in case the run ends before they are dealt with.
    pub fn hold<'c>(&self, series: impl IntoIterator<Item = &'c Candidate>) -> Result<()> {
        let mut records = Vec::new();
        for proposal in series.into_iter().flat_map(|candidate| &candidate.proposals) {
            let is_revert = matches!(proposal.origin, Origin::Revert(_));
            let Some(changes) = proposal.files().filter(|_| !is_revert) else { continue };
            let evidence = Evidence::new(&self.repo.store);
            evidence.keep_diff(&changes.diff())?;
            evidence.keep_overwritten(&keep_exact_bytes(self.repo, &evidence, proposal)?)?;
            records.extend(findings_of([proposal]).into_iter().map(|(finding, origin)| {
                let (by, evidence) = (origin.proposer(), Some(evidence.name.clone()));
                Record {
                    by,
                    evidence,
                    run: Some(self.run.clone()),
                    ..finding.record(Action::Attempt)
                }
                .noting("the run ended before this change was committed")
            }));
        }
        unfinished::hold(&self.repo.store, records)
    }

    pub fn reject(&mut self, rejected: Box<Rejected>, on_rejection: OnRejection) -> Result<()> {
        let cause = rejected.rejection.cause;
        let is_attempt = match on_rejection {
            OnRejection::Abandon => return Ok(()),
            OnRejection::Retry => !cause.is_circumstance(),
            OnRejection::Defer => false,
        };
        // An attempt without a reason says that a commit failed, which a report's fix log shows.
        let (action, reason) = match cause.reason() {
            reason if is_attempt => (Action::Attempt, reason.or(Some(Reason::Policy))),
            None => (Action::Attempt, None),
            reason => (Action::Defer, reason),
        };
        let evidence = self.keep_evidence(&rejected)?;
        let record = |(finding, origin): (&super::FindingSummary, Origin)| {
            let record = Record {
                run: Some(self.run.clone()),
                reason,
                by: origin.proposer(),
                is_rejection: is_attempt && cause == Cause::JudgesRejected,
                evidence: evidence.clone(),
                ..finding.record(action)
            };
            record.noting(&rejected.rejection.note)
        };
        let records: Vec<_> = findings_of(&rejected.proposals).into_iter().map(record).collect();
        ledger::append(&self.repo.store, &records)?;
        let news = if is_attempt { News::Attempted } else { News::Rejected };
        self.news.push_back(news(rejected, records));
        Ok(())
    }

    /// Gives the name of its folder, if there is anything to keep.
    fn keep_evidence(&self, rejected: &Rejected) -> Result<Option<String>> {
        let Rejected { rejection, proposals, diff, overwritten } = rejected;
        if diff.is_empty() && rejection.log.is_none() {
            return Ok(None);
        }
        let evidence = Evidence::new(&self.repo.store);
        if !diff.is_empty() {
            evidence.keep_diff(diff)?;
        }
        if let Some(log) = &rejection.log {
            evidence.keep_log(log)?;
        }
        let mut copies: Vec<_> = overwritten.iter().map(|kept| kept.copy.clone()).collect();
        for proposal in proposals {
            copies.extend(keep_exact_bytes(self.repo, &evidence, proposal)?);
        }
        evidence.keep_overwritten(&copies)?;
        Ok(Some(evidence.name))
    }
}

/// Copies a person's versions of the files, and gives the copies.
fn keep_exact_bytes(repo: &Repo, evidence: &Evidence, proposal: &Proposal) -> Result<Vec<PathBuf>> {
    let edits = proposal.files().filter(|_| proposal.origin.is_users_work());
    let mut copies = Vec::new();
    for (path, change) in edits.into_iter().flat_map(Changes::iter) {
        if let Some(content) = &change.new {
            copies.push(evidence.place_for(path));
            disk::create(repo, path, &evidence.place_for(path), content)?;
        }
    }
    Ok(copies)
}
