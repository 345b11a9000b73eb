//! Findings that a linter still reports after this walk's fixes for them.
//!
//! Such a fix is taken back, unless it was one step of several, as when each removes a pair of brackets.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::WalkOptions;
use crate::engine::{OnRejection, Outcome, Terms};
use crate::error::Result;
use crate::finding::{Reason, Safety, Status};
use crate::ledger::{Action, Key, Record};
use crate::queue::{Item, Queue, STILL_REPORTED, fixes_on_branch};
use crate::repo::Oid;
use crate::text;
use crate::workflow::run::{Context, Run, RunSummary};
use crate::workflow::undo;
use crate::workspace::Changes;

/// How many steps a finding may take that do not shorten its text.
const MOST_STEPS: usize = 3;

/// The text that a suggestion puts in, and how safe that is.
pub(super) fn offer(item: &Item) -> Option<(Safety, Vec<&[u8]>)> {
    let suggestion = item.finding.suggestion.as_ref()?;
    Some((suggestion.safety, suggestion.edits.iter().map(|edit| &*edit.text).collect()))
}

/// The findings of `new` that were fixed in `old`, and that no further suggestion will remove.
/// `may_walk` says that another round follows. `waiting` counts each finding's fixes that have not landed.
pub(super) fn find(
    [old, new]: [&Queue; 2],
    waiting: &HashMap<Key, usize>,
    accepted: Safety,
    may_walk: bool,
) -> Vec<Key> {
    let waiting = |item: &Item| waiting.get(&item.key()).copied().unwrap_or_default();
    let is_fixed = |item: &Item| item.state.status == Status::Fixed || waiting(item) > 0;
    // How many more of each kind there are than the fixes should have left.
    let mut surplus = HashMap::<_, isize>::new();
    let is_current = |queue: &Queue, item: &Item| !queue.sources[item.source].origin.superseded;
    for item in new.items.iter().filter(|item| is_current(new, item)) {
        *surplus.entry(item.kind_in_file()).or_default() += 1;
    }
    for item in old.items.iter().filter(|it| is_current(old, it) && !is_fixed(it)) {
        *surplus.entry(item.kind_in_file()).or_default() -= 1;
    }
    let has_survived = |item: &&Item| {
        let earlier = old.index_of(&item.key()).map(|index| &old.items[index]);
        let earlier = earlier.filter(|it| is_fixed(it) && is_current(old, it));
        earlier.is_some_and(|earlier| {
            let is_shorter = shortens(old, earlier);
            let is_step = is_shorter
                || (offer(earlier) != offer(item)
                    && item.state.fixes.len() + waiting(item) < MOST_STEPS);
            let is_another = earlier.finding.title != item.finding.title && offer(item).is_some();
            let goes_on = item.has_suggestion_for(accepted) && (may_walk || is_shorter);
            let may_be_gone = old.is_among_equals(earlier) && surplus[&item.kind_in_file()] <= 0;
            !(may_be_gone || (is_step && (is_another || goes_on)))
        })
    };
    let still_there = new
        .items
        .iter()
        .filter(|it| (it.state.has_outlived_its_fix() || waiting(it) > 0) && is_current(new, it));
    still_there.filter(has_survived).map(Item::key).collect()
}

fn shortens(queue: &Queue, item: &Item) -> bool {
    let files = queue.edits(item).unwrap_or_default();
    let splices = files.iter().flat_map(|file| &file.splices);
    splices.map(|it| it.text.len() as isize - it.range().len() as isize).sum::<isize>() < 0
}

/// Takes back this walk's commits for these findings, and defers them. Other findings of those commits
/// are open again. Also gives how many commits are off the branch.
pub(super) fn take_back(
    run: &Run<'_>,
    options: &WalkOptions,
    queue: &mut Queue,
    survivors: &[Key],
) -> Result<(RunSummary, usize)> {
    let (Context { console, .. }, checkout) = (run.context, run.checkout);
    let head = checkout.head()?;
    let (held, mut known) = (fixes_on_branch(checkout, &head)?, HashSet::new());
    let is_own = |record: &Record| {
        record.run.as_ref() == Some(&run.lock.run)
            && record.branch.is_some()
            && record.key().is_some_and(|key| survivors.contains(key))
    };
    let commits = held.iter().rev().filter(|fix| is_own(&fix.record)).filter_map(|fix| fix.commit);
    let commits: Vec<Oid> = commits.filter(|&commit| known.insert(commit)).collect();
    let targets = undo::with_their_fixes(checkout, &held, commits.clone())?;
    let (reverts, rewind_to) =
        (undo::reverts(checkout, &held, &targets)?, undo::rewind_point(checkout, &head, &targets)?);
    let files = reverts.iter().flat_map(|it| &it.proposals).filter_map(|it| it.files());
    let files = BTreeSet::from_iter(files.flat_map(Changes::paths).cloned());

    let (mut summary, mut removed) = (RunSummary::default(), 0);
    if !reverts.is_empty() {
        console.note(&format!(
            "taking back {} that did not remove a finding",
            text::count(commits.len(), "commit")
        ));
        let pipeline = options.pipeline_options(run.context, queue, files)?;
        summary = run.with_session(queue, pipeline, 0, |session| {
            let terms = Terms { on_rejection: OnRejection::Abandon, ..Terms::default() };
            let each = reverts.chunks(if rewind_to.is_some() { reverts.len() } else { 1 });
            for (series, commit) in each.zip(&commits) {
                let outcome = match rewind_to {
                    Some(to) => session.pipeline.rewind(series, to)?,
                    None => session.pipeline.submit(series, &terms)?,
                };
                if let Outcome::Rejected(why) | Outcome::FailedTogether(why) = outcome {
                    console.warn(&format!(
                        "{} cannot be taken back: {}",
                        commit.short(),
                        why.rejection.note
                    ));
                } else if rewind_to.is_some() {
                    removed = series.len();
                }
            }
            Ok(())
        })?;
    }
    defer(run, queue, survivors).map(|()| (summary, removed))
}

pub(super) fn defer(run: &Run<'_>, queue: &mut Queue, survivors: &[Key]) -> Result<()> {
    let deferral = |key: &Key| {
        let record = queue.record(queue.index_of(key)?, Action::Defer);
        let (reason, run) = (Some(Reason::Declined), Some(run.lock.run.clone()));
        Some(Record { reason, run, ..record }.noting(STILL_REPORTED))
    };
    queue.enter(run.context.repo, &Vec::from_iter(survivors.iter().filter_map(deferral)))
}
