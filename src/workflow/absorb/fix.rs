//! The fixes of a run, one for each finding, as they are to be placed.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use crate::engine::{FindingSummary, Proposal, Proposed};
use crate::finding::identity::Spot;
use crate::finding::{Safety, Text, lines};
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::policy::origin::Origin;
use crate::queue::Queue;
use crate::queue::linter::Linter;
use crate::workflow::own_fix;
use crate::workspace::Changes;

pub(super) struct Fix {
    pub finding: FindingSummary,
    /// What the run did for it. That may fix other findings too.
    pub proposals: Vec<Rc<Proposal>>,
    /// Where the finding is, in the text that its report saw.
    pub spot: Option<(Spot, Rc<Text>)>,
    /// `None` for a written finding.
    pub linter: Option<Linter>,
    /// Set if the fix is the report's suggestion, which the linter will make anew for another text.
    pub suggested: Option<Safety>,
}

impl Fix {
    fn new(queue: &Queue, finding: FindingSummary, proposals: Vec<Rc<Proposal>>) -> Self {
        let item = queue.index_of(&finding.subject.key).map(|index| &queue.items[index]);
        let reported = item.filter(|item| item.finding.written.is_none());
        let linter = reported.and_then(|item| Linter::of(&queue.sources[item.source].origin));
        let is_reports_own = |it: &Rc<Proposal>| {
            it.origin == Origin::Linter && it.paths() == Vec::from_iter(&finding.path)
        };
        let suggested = reported
            .filter(|item| item.finding.alternatives.is_empty())
            .filter(|_| !proposals.is_empty() && proposals.iter().all(is_reports_own))
            .filter(|_| !linter.as_ref().is_some_and(own_fix::is_asked))
            .and_then(|item| Some(item.finding.suggestion.as_ref()?.safety));
        Self { spot: item.and_then(|item| queue.spot(item)), finding, proposals, linter, suggested }
    }

    pub fn key(&self) -> &Key {
        &self.finding.subject.key
    }

    /// The texts that it puts in, with spaces between them.
    pub fn inserted(&self) -> Vec<u8> {
        let mut texts = Vec::new();
        for proposal in &self.proposals {
            if let Proposed::Edits(files) = &proposal.proposed {
                texts.extend(files.iter().flat_map(|file| &file.splices).map(|it| &*it.text));
            }
            for (_, change) in proposal.files().into_iter().flat_map(Changes::iter) {
                let Some((old, new)) = change.old.as_ref().zip(change.new.as_ref()) else {
                    continue;
                };
                texts.extend(
                    lines::hunks(&old.bytes, &new.bytes).into_iter().map(|it| &new.bytes[it.new]),
                );
            }
        }
        texts.join(&b' ')
    }

    /// The files that it changes.
    pub fn paths(&self) -> BTreeSet<&RepoPath> {
        self.proposals.iter().flat_map(|proposal| proposal.paths()).collect()
    }
}

/// The fixes for the findings of one queue, in the order that they were made.
pub struct Round {
    pub(super) fixes: Vec<Fix>,
    /// The formatters ran after them.
    pub(super) is_formatted: bool,
}

impl Round {
    pub fn new(queue: &Queue, proposals: &[Rc<Proposal>], is_formatted: bool) -> Self {
        let (mut findings, mut places) = (Vec::<(_, Vec<_>)>::new(), HashMap::new());
        for proposal in proposals {
            for finding in &proposal.findings {
                let place = *places.entry(&finding.subject.key).or_insert(findings.len());
                findings.extend((place == findings.len()).then(|| (finding.clone(), Vec::new())));
                findings[place].1.push(proposal.clone());
            }
        }
        let fixes = findings.into_iter().map(|(finding, own)| Fix::new(queue, finding, own));
        Self { fixes: fixes.collect(), is_formatted }
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Key) -> bool) {
        self.fixes.retain(|fix| is_kept(fix.key()));
    }
}
