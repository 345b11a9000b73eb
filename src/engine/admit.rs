//! The first stage: a candidate's proposals are applied in memory, and held to policy, claims and
//! placement. A gate must cover them. It writes nothing, so a dry run is this stage alone.
//!
//! Each proposal answers for its own diff under its own author's rules, so squashing it with others
//! neither hides a breach nor makes one.

use std::collections::HashSet;
use std::rc::Rc;

use super::apply::{Applied, Applier, check_work_fits};
use super::overrides::Override;
use super::rules::Rules;
use super::{Candidate, Cohesion, Message, Proposal, Proposed, Rejected};
use crate::error::Result;
use crate::ledger::Key;
use crate::policy::change::Breach;
use crate::rejection::Stop;
use crate::workspace::{BaseFiles, Changes, Content, Contents};

/// One author's part of a commit.
pub(super) struct Part {
    pub proposal: Rc<Proposal>,
    /// If judges may have to see it: its own diff, then what the formatter and the hook made of it.
    pub diff: String,
    pub overrides: Vec<Override>,
}

impl Part {
    /// As the record of only these findings. `None` if it is for none of them.
    pub fn for_only(&self, keys: &HashSet<&Key>) -> Option<Self> {
        let own = self.proposal.findings.iter().filter(|it| keys.contains(&it.subject.key));
        let findings = Some(Vec::from_iter(own.cloned())).filter(|own| !own.is_empty())?;
        let proposal = Rc::new(Proposal { findings, ..Proposal::clone(&self.proposal) });
        Some(Self { proposal, diff: self.diff.clone(), overrides: self.overrides.clone() })
    }
}

/// A commit that the rules allow.
pub(super) struct Admitted {
    parts: Vec<Part>,
    message: Message,
    applied: Applied,
}

/// The proposals of a series that are in none of its commits.
#[derive(Default)]
pub(super) struct LeftOut {
    pub rejected: Vec<Rejected>,
    /// The files have their whole change already.
    pub already_made: Vec<Rc<Proposal>>,
}

/// `None` if no proposal is left that changes anything.
pub(super) fn admit(
    mut files: Applier<'_>,
    rules: &mut Rules<'_>,
    candidate: &Candidate,
    left_out: &mut LeftOut,
) -> Result<Option<Admitted>> {
    let mut parts = Vec::with_capacity(candidate.proposals.len());
    for proposal in &candidate.proposals {
        let mut diff = String::new();
        let admitted = files.changes_of(proposal).and_then(|changes| {
            if let Proposed::Versions(_) = proposal.proposed {
                // Each of these files has fixes of its own.
                let mut own = proposal.findings.iter().filter_map(|it| it.path.as_ref());
                own.try_for_each(|path| rules.check_covered(std::iter::once(path)))?;
            } else if candidate.cohesion == Cohesion::Independent {
                rules.check_covered(changes.paths())?;
            }
            let checked = check(rules, proposal, files.changes(), &changes);
            if checked.is_err() || proposal.origin.is_judged() {
                diff = changes.diff();
            }
            Ok((changes, checked?))
        });
        match admitted {
            Ok((changes, overrides)) => {
                files.accept(proposal, changes);
                parts.push(Part { proposal: proposal.clone(), diff, overrides });
            }
            Err(stop) => {
                let mut rejected = Rejected::proposal(stop.rejection()?, proposal.clone());
                rejected.diff = if diff.is_empty() { rejected.diff } else { diff };
                if candidate.cohesion == Cohesion::Inseparable {
                    rejected.proposals.clone_from(&candidate.proposals);
                    left_out.rejected.push(*rejected);
                    return Ok(None);
                }
                left_out.rejected.push(*rejected);
            }
        }
    }
    if files.changes().is_empty() {
        left_out.already_made.extend(parts.into_iter().map(|part| part.proposal));
        return Ok(None);
    }
    if let Err(rejection) = rules.check_covered(files.changes().paths()) {
        let proposals = parts.into_iter().map(|part| part.proposal).collect();
        left_out.rejected.push(*Rejected::new(rejection, proposals, files.changes().diff()));
        return Ok(None);
    }
    Ok(Some(Admitted { parts, message: candidate.message.clone(), applied: files.finish() }))
}

/// `earlier` is what the same commit changes before this proposal.
fn check(
    rules: &mut Rules<'_>,
    proposal: &Proposal,
    earlier: &Changes,
    changes: &Changes,
) -> Result<Vec<Override>, Stop> {
    // The overrides for these are taken when the commit lands, where they are checked again.
    rules.check_paths(&Vec::from_iter(changes.paths()))?;
    rules.check_encodings(changes)?;
    let mut breaches = rules.breaches(proposal, changes);
    // Earlier parts are not committed yet, so a fixer may well take them for its own tries.
    for (path, change) in changes.iter().filter(|_| matches!(proposal.proposed, Proposed::Files(_)))
    {
        let Some(before) = earlier.get(path) else { continue };
        let with_both =
            Content::merge(before.old.as_ref(), change.new.as_ref(), before.new.as_ref());
        if with_both.is_some_and(|both| !Content::same(both.as_ref(), change.new.as_ref())) {
            breaches.push(Breach::takes_back(path));
        }
    }
    rules.answer(proposal, changes, &breaches)
}

impl Admitted {
    pub fn changes(&self) -> &Changes {
        &self.applied.changes
    }

    pub fn proposals(&self) -> impl Iterator<Item = &Rc<Proposal>> {
        self.parts.iter().map(|part| &part.proposal)
    }

    /// Admits what the formatter or a hook has made of the commit's files. A breach that this adds
    /// counts against each author of the file. `below` are the commits before this one.
    pub fn rewritten(
        mut self,
        contents: &Contents,
        base: &mut dyn BaseFiles,
        rules: &mut Rules<'_>,
        below: &Changes,
    ) -> Result<Self, Stop> {
        let rewritten = self.changes().ending_in(contents);
        if rewritten == *self.changes() {
            return Ok(self);
        }
        check_work_fits(base, &[below], &rewritten)?;
        for part in self.parts.iter_mut().filter(|part| !part.proposal.origin.is_exempt()) {
            let own = |changes: &Changes| {
                changes.clone().partition(|path, _| part.proposal.touches(path)).0
            };
            let (offered, now) = (own(&self.applied.changes), own(&rewritten));
            if part.proposal.origin.is_judged() {
                part.diff += &offered.followed_by(contents).diff();
            }
            let answered = rules.breaches(&part.proposal, &offered);
            let mut added = rules.breaches(&part.proposal, &now);
            added.retain(|breach| !answered.contains(breach));
            part.overrides.extend(rules.answer(&part.proposal, &now, &added)?);
        }
        self.applied.changes = rewritten;
        Ok(self)
    }

    /// Notes what the hook has made of the commit's files.
    pub fn after_hook(mut self, contents: &Contents) -> Self {
        self.applied.by_hook = self.applied.changes.followed_by(contents);
        self
    }

    pub fn into_pieces(self) -> (Vec<Part>, Message, Applied) {
        (self.parts, self.message, self.applied)
    }
}
