//! Which fix goes into which commit, as the plan and the result show it.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write as _;

use serde::Serialize;

use super::Absorb;
use super::branch::Branch;
use crate::engine::FindingSummary;
use crate::repo::{Oid, Rewritten};
use crate::text;

const MOST_LISTED: usize = 10;
pub const FORCE_PUSH: &str =
    "commits that were pushed are rewritten, so the next push needs `--force-with-lease`";

/// Where a finding's fix goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place<'a> {
    /// By the commit's place in the branch.
    In(usize),
    /// For this reason.
    OnTop(&'a str),
}

#[derive(Serialize)]
pub struct Target {
    /// Once it is rewritten, its new id. `None` is on top.
    commit: Option<Oid>,
    subject: Option<String>,
    reason: Option<String>,
    /// Their ids.
    findings: Vec<String>,
    #[serde(skip)]
    lines: Vec<String>,
}

pub struct Targets {
    how: Absorb,
    /// The newest commit that may not be rewritten.
    stays: Oid,
    /// How many commits there are from the first that gets a fix.
    reach: usize,
    /// Oldest first, and then what is on top.
    pub all: Vec<Target>,
    /// Empty in a plan.
    pub rewritten: Vec<Rewritten>,
    /// A commit that is rewritten, or is to be, may have been pushed.
    pub needs_force_push: bool,
}

impl Targets {
    /// Of a finding's places, the first counts.
    pub(super) fn new<'a>(
        how: Absorb,
        branch: &Branch,
        places: impl Iterator<Item = (&'a FindingSummary, Place<'a>)>,
        (rewritten, needs_force_push): (Vec<Rewritten>, bool),
    ) -> Self {
        let (mut by_place, mut known) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
        for (finding, place) in places.filter(|(finding, _)| known.insert(&finding.subject.key)) {
            by_place.entry(place).or_default().push(finding);
        }
        let target = |(place, mut findings): (Place<'_>, Vec<&FindingSummary>)| {
            findings.sort_by_key(|finding| (&finding.path, finding.line));
            let (commit, reason) = match place {
                Place::In(at) => (Some(&branch.commits[at]), None),
                Place::OnTop(reason) => (None, Some(reason.into())),
            };
            let now = |id| rewritten.iter().find(|it| it.old == id).map_or(id, |it| it.new);
            Target {
                commit: commit.map(|commit| now(commit.id)),
                subject: commit.map(|commit| commit.subject.clone()),
                reason,
                findings: findings.iter().map(|finding| finding.subject.id.clone()).collect(),
                lines: findings.iter().map(|finding| finding.describe()).collect(),
            }
        };
        let reach = match by_place.keys().next() {
            Some(Place::In(first)) => branch.commits.len() - first,
            _ => 0,
        };
        let all = by_place.into_iter().map(target).collect();
        Self { how, stays: branch.commits[0].id, reach, all, rewritten, needs_force_push }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for Target { commit, subject, reason, lines, .. } in &self.all {
            let lead = if self.how == Absorb::Fixup { "fixup! for" } else { "into" };
            let _ = match (commit.zip(subject.as_ref()), reason) {
                (Some((id, subject)), _) => {
                    writeln!(text, "{lead} {} {}", id.short(), text::one_line(subject))
                }
                (None, reason) => writeln!(
                    text,
                    "on top, because {}",
                    text::one_line(reason.as_deref().unwrap_or_default())
                ),
            };
            let more = lines
                .len()
                .checked_sub(MOST_LISTED)
                .filter(|&more| more > 0)
                .map(|it| format!("and {it} more"));
            text.extend(
                lines.iter().take(MOST_LISTED).chain(&more).map(|line| format!("    {line}\n")),
            );
        }
        text
    }

    pub fn commits_to_rewrite(&self) -> usize {
        if self.how == Absorb::Rewrite { self.reach } else { 0 }
    }

    pub fn hint_at_push(&self) -> Option<String> {
        self.needs_force_push.then(|| FORCE_PUSH.into())
    }

    /// What the user has to do once the fixes have landed.
    pub fn hint(&self) -> Option<String> {
        let has_fixups = self.how == Absorb::Fixup && self.all.iter().any(|it| it.commit.is_some());
        let squash =
            || format!("squash them with `git rebase -i --autosquash {}`", self.stays.short());
        has_fixups.then(squash).or(self.hint_at_push())
    }
}
