//! One suggestion that a `lint` has applied.

use std::collections::HashSet;
use std::rc::Rc;

use super::rule::Rule;
use crate::engine::{Proposal, Proposed, Rejected};
use crate::finding::Safety;
use crate::ledger::Key;

#[derive(Clone)]
pub(super) struct Step {
    pub proposal: Rc<Proposal>,
    pub rule: Rule,
    pub safety: Safety,
    pub round: usize,
}

impl Step {
    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.proposal.findings.iter().map(|finding| &finding.subject.key)
    }

    pub fn shortens(&self) -> bool {
        let Proposed::Edits(files) = &self.proposal.proposed else { return false };
        let splices = files.iter().flat_map(|file| &file.splices);
        splices.map(|it| it.text.len() as isize - it.range().len() as isize).sum::<isize>() < 0
    }
}

/// Tells the steps of the rejected commits. Where the rejection names some of their files, only those count.
pub(super) fn is_rejected_in(rejected: &Rejected) -> impl Fn(&Step) -> bool + use<> {
    let findings = rejected.proposals.iter().flat_map(|proposal| &proposal.findings);
    let note = &rejected.rejection.note;
    let named =
        findings.clone().filter(|it| it.subject.path.as_ref().is_some_and(|it| note.contains(it)));
    let mut keys = HashSet::<_>::from_iter(named.map(|finding| finding.subject.key.clone()));
    if keys.is_empty() {
        keys.extend(findings.map(|finding| finding.subject.key.clone()));
    }
    move |step| step.proposal.findings.iter().any(|finding| keys.contains(&finding.subject.key))
}
