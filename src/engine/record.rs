//! A commit's trailers and its ledger entries, both derived from what happened to it.
//!
//! No command writes either itself, so none can lose an override or an approval.

use std::collections::BTreeSet;

use super::FindingSummary;
use super::admit::Part;
use super::candidate::findings_of;
use super::overrides::Override;
use super::test::Verification;
use crate::finding::Trace;
use crate::ledger::{Action, Record};
use crate::policy::origin::Origin;
use crate::text;

/// What happened to one commit on its way through the stages.
pub(super) struct History<'a> {
    pub parts: &'a [Part],
    pub traces: &'a [Trace],
    pub verification: Verification,
    pub approved_by: Vec<String>,
    /// Those of the commit as a whole. Each part has its own too.
    pub overrides: Vec<Override>,
    pub sign_off: Option<&'a str>,
}

impl History<'_> {
    /// Each with the finding that it was for.
    pub fn all_overrides(&self) -> impl Iterator<Item = (&Override, Option<&FindingSummary>)> {
        let of_parts = self.parts.iter().flat_map(|part| {
            part.overrides.iter().map(|lifted| (lifted, part.proposal.findings.first()))
        });
        let finding = self.parts.first().and_then(|part| part.proposal.findings.first());
        of_parts.chain(self.overrides.iter().map(move |lifted| (lifted, finding)))
    }

    fn findings(&self) -> Vec<(&FindingSummary, Origin)> {
        findings_of(self.parts.iter().map(|part| &part.proposal))
    }

    /// With at most `most_ids` of `Fix-Id:`.
    pub fn trailers(&self, most_ids: usize) -> Vec<String> {
        let findings = self.findings();
        let fixed = findings.iter().filter(|(_, origin)| !matches!(origin, Origin::Revert(_)));
        let ids =
            fixed.map(|(finding, _)| format!("Fix-Id: {}", text::one_line(&finding.subject.id)));
        let suggested = findings.iter().filter(|(_, origin)| *origin == Origin::Reviewer);
        let credits: BTreeSet<_> = suggested.filter_map(|(it, _)| it.credit.clone()).collect();
        let overrides: BTreeSet<_> =
            self.all_overrides().filter_map(|(it, _)| it.trailer()).collect();
        ids.take(most_ids)
            .chain(self.verification.trailers())
            .chain(overrides)
            .chain(self.approved_by.iter().map(|judge| format!("Approved-by: {judge}")))
            .chain(credits)
            .chain(self.sign_off.map(str::to_owned))
            .collect()
    }

    /// Without the commit, the branch and the run, which are known only as it lands.
    pub fn records(&self) -> Vec<Record> {
        let overrides = self.all_overrides().map(|(lifted, finding)| lifted.record(finding));
        let settled = |(finding, origin): (&FindingSummary, Origin)| {
            let record = outcome(finding, origin);
            let trace = self.trace_of(finding).filter(|_| record.action == Action::Fix);
            Record { trace: trace.cloned(), ..record }
        };
        overrides.chain(self.findings().into_iter().map(settled)).collect()
    }

    /// In the finding's own file, if the commit leaves one there.
    fn trace_of(&self, finding: &FindingSummary) -> Option<&Trace> {
        let own = self.traces.iter().find(|it| Some(&it.path) == finding.subject.path.as_ref());
        own.or(self.traces.first())
    }
}

/// What becomes of a finding whose proposal has taken effect.
pub(super) fn outcome(finding: &FindingSummary, origin: Origin) -> Record {
    match origin {
        Origin::Revert(commit) => {
            finding.record(Action::Reopen).noting(format!("{} was taken back", commit.short()))
        }
        _ => Record { by: origin.proposer(), ..finding.record(Action::Fix) },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Proposal;
    use crate::engine::test::Verified;
    use crate::finding::Severity;
    use crate::ledger::{Key, Proposer, Subject};
    use crate::repo::Oid;
    use crate::workspace::Changes;

    fn part(id: &str, origin: Origin, overrides: &[Override]) -> Part {
        let subject = Subject {
            key: Key(id.into()),
            id: id.into(),
            severity: Severity::High,
            title: "Wrong".into(),
            path: None,
            report: String::new(),
            twins: None,
            stated: None,
            reading: None,
            site: None,
        };
        let credit = Some(format!("Co-authored-by: author of {id}"));
        let finding = FindingSummary { credit, ..FindingSummary::of(subject, Vec::new()) };
        let proposal = Proposal::of_files(finding, origin, Changes::default()).into();
        Part { proposal, diff: String::new(), overrides: overrides.to_vec() }
    }

    fn history(parts: &[Part]) -> History<'_> {
        let (approved_by, overrides, set_aside, uncommitted) = Default::default();
        History {
            parts,
            traces: &[],
            verification: Verification { verified: Verified::Each, set_aside, uncommitted },
            approved_by,
            overrides,
            sign_off: None,
        }
    }

    #[test]
    fn a_squashed_commit_keeps_every_parts_override_and_the_approvals() {
        let parts = [
            part("A", Origin::Reviewer, &[Override::Protected("a".into())]),
            part("B", Origin::Fixer, &[Override::Policy("b".into())]),
            part("C", Origin::Fixer, &[Override::Policy("c".into())]),
        ];
        let history = History {
            approved_by: vec!["left".into()],
            sign_off: Some("Signed-off-by: me"),
            ..history(&parts)
        };
        let wanted = [
            "Fix-Id: A",
            "Fix-Id: B",
            "Fix-Id: C",
            "Fix-Verified: each",
            "Fix-Override: policy",
            "Fix-Override: protected",
            "Approved-by: left",
            "Co-authored-by: author of A",
            "Signed-off-by: me",
        ];
        assert_eq!(history.trailers(usize::MAX), wanted);
        let overrides = history.records().into_iter().filter(|it| it.action == Action::Override);
        assert_eq!(Vec::from_iter(overrides.map(|it| it.finding.unwrap().id)), ["A", "B", "C"]);
    }

    #[test]
    fn each_finding_is_recorded_once_and_under_its_own_author() {
        let parts = [
            ("A", Origin::Reviewer),
            ("B", Origin::Fixer),
            ("B", Origin::Fixer),
            ("C", Origin::Person),
        ];
        let parts = parts.map(|(id, origin)| part(id, origin, &[]));
        let authors = Vec::from_iter(history(&parts).records().iter().map(|it| it.by.unwrap()));
        assert_eq!(authors, [Proposer::Suggestion, Proposer::Fixer, Proposer::Person]);
    }

    #[test]
    fn skipped_hooks_are_in_the_ledger_and_leave_no_trailer() {
        let parts = [part("A", Origin::Linter, &[])];
        let history = History { overrides: vec![Override::Hooks], ..history(&parts) };
        assert_eq!(history.trailers(usize::MAX), ["Fix-Id: A", "Fix-Verified: each"]);
        let actions = Vec::from_iter(history.records().iter().map(|it| it.action));
        assert_eq!(actions, [Action::Override, Action::Fix]);
    }

    #[test]
    fn a_revert_reopens_its_finding_and_does_not_claim_to_fix_it() {
        let parts = [part("A", Origin::Revert(Oid::parse("1".repeat(40)).unwrap()), &[])];
        assert_eq!(history(&parts).trailers(usize::MAX), ["Fix-Verified: each"]);
        assert_eq!(history(&parts).records()[0].action, Action::Reopen);
    }
}
