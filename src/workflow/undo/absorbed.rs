//! Taking back a run that rewrote the branch. Its fixes are parts of the user's commits, which must stay.
//!
//! The branch goes back to its very old tip. Where it has gone on since, or the default branch has the
//! new commits, one commit on top reverts all that the run changed.

use std::rc::Rc;

use super::{WayBack, refusal, to_reopen};
use crate::engine::{Candidate, Message};
use crate::error::Result;
use crate::ledger::{self, Action};
use crate::proposal::revert;
use crate::queue::HeldFix;
use crate::repo::{Head, Oid, Repo, Rewritten};
use crate::workflow::absorb::FORCE_PUSH;
use crate::workflow::since::default_branch;

/// `fixes` are the run's, newest first.
pub(super) fn way_back(
    repo: &Repo,
    head: &Head,
    held: &[HeldFix],
    fixes: &[&HeldFix],
) -> Result<WayBack> {
    let run = fixes.first().and_then(|fix| fix.record.run.as_ref());
    let record = ledger::read(&repo.store)?
        .into_iter()
        .rfind(|it| it.action == Action::Rewrite && it.run.as_ref() == run);
    let rewritten = record.map(|record| record.rewritten).unwrap_or_default();
    let Some((first, &Rewritten { old: old_tip, new })) = rewritten.first().zip(rewritten.last())
    else {
        return Err(refusal("the ledger does not say what the branch was before"));
    };
    if !repo.has(old_tip) {
        return Err(refusal(&format!("git has removed the old tip, {}", old_tip.short())));
    }
    let on_top = fixes.iter().filter(|fix| !fix.record.is_absorbed).filter_map(|fix| fix.commit);
    let mut commits = Vec::from_iter(on_top.chain(rewritten.iter().rev().map(|it| it.new)));
    commits.dedup();
    if !repo.is_ancestor(new, &head.name)? {
        return Err(refusal("the branch has been rewritten again since its fixes were absorbed")
            .hint(format!("its tip before them was {}", old_tip.short())));
    }
    let (tip, default) =
        (commits[0], default_branch(repo).ok().filter(|it| Some(&**it) != head.branch()));
    let is_merged = default.map_or(Ok(false), |default| repo.is_ancestor(first.new, &default))?;
    let rewinds = head.commit == Some(tip)
        && repo.commits_between(new, tip)?.iter().all(|it| commits.contains(it))
        && !is_merged;

    let finding = |fix: &&HeldFix| {
        let stays = |other: &&HeldFix| {
            other.record.key() == fix.record.key() && !(rewinds && other.record.run.as_ref() == run)
        };
        to_reopen(
            fix,
            held.iter().filter(stays).filter_map(|it| it.record.commit).collect::<Vec<Oid>>(),
        )
    };
    let revert =
        revert::back_to(repo, Some(old_tip), tip, fixes.iter().filter_map(finding).collect())?;
    let (old, new) = (old_tip.short(), tip.short());
    let message = format!(
        "Revert the fixes that were absorbed\n\nThey are the difference from {old} to {new}."
    );
    let note = if rewinds {
        format!("the branch is back at {old}")
    } else {
        format!("one new commit reverts the absorbed fixes; the tip before them was {old}")
    };
    Ok(WayBack {
        reverts: vec![Candidate::new([Rc::new(revert)], Message::Text(message))],
        rewind_to: rewinds.then_some(old_tip),
        commits,
        notes: vec![note],
        hint: (rewinds && repo.may_be_pushed(first.new)?).then_some(FORCE_PUSH),
    })
}
