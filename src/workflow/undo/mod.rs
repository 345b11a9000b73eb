//! `undo`: taking back the fixes that this branch holds. It takes back all that it was asked to, or
//! changes nothing. The same fixes on another branch stay as they are.
//!
//! `absorbed` has the way back from a run that rewrote the branch.

mod absorbed;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::recover::update_reports;
use super::run::RunOptions;
use crate::agent::Agents;
use crate::config::Config;
use crate::console::Console;
use crate::engine::{
    Candidate, FindingSummary, Message, NO_HOOKS_HINT, News, OnRejection, Outcome, Pipeline,
    Placement, Proposal, Terms, Testing,
};
use crate::error::{Error, Result};
use crate::finding::{AppliedSuggestions, Status};
use crate::ledger::{self, Action, Record, Subject};
use crate::proposal::revert;
use crate::queue::{HeldFix, Item, fixes_on_branch};
use crate::repo::{Head, Oid, Repo};
use crate::text;
use crate::workspace::{Changes, RunLock, Site, WorkHandling, worktree};

/// Enough to tell which walk it was.
const LISTED: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Rewound,
    Reverted,
}

#[derive(Debug, serde::Serialize)]
pub struct Undone {
    pub method: Method,
    /// The commits that were taken back, newest first.
    pub commits: Vec<Oid>,
    pub reopened: Vec<String>,
}

/// A commit to take back, with the fixes that it holds.
pub(super) struct Target {
    commit: Oid,
    subject: String,
    fixes: Vec<HeldFix>,
}

struct WayBack {
    reverts: Vec<Candidate>,
    /// The commit that has the tree which those give, if the branch is to go back there.
    rewind_to: Option<Oid>,
    /// Those that are taken back, newest first.
    commits: Vec<Oid>,
    /// What to say once that is done.
    notes: Vec<String>,
    hint: Option<&'static str>,
}

fn refusal(why: &str) -> Error {
    Error::refused("cannot-undo", format!("cannot undo it: {why}; nothing was changed"))
}

/// The last walk, or one finding's commit.
pub fn undo(
    repo: &Repo,
    console: &dyn Console,
    lock: &RunLock,
    options: &RunOptions,
    finding: Option<&Item>,
) -> Result<Undone> {
    let (config, head) = (Config::load(repo)?, repo.head()?);
    let held = fixes_on_branch(repo, &head)?;
    refuse_if_in_worktree(repo, &head, &held, finding)?;
    let WayBack { reverts, rewind_to, commits, notes, hint } =
        way_back(repo, &head, &held, finding)?;

    let files = reverts.iter().flat_map(|it| &it.proposals).filter_map(|it| it.files());
    let files = files.flat_map(Changes::paths).cloned().collect();
    let agents = Agents::new(&options.agents, &Config::default())?;
    let mut options = options.for_pipeline("undo", &config, &agents, files)?;
    options.workspace.work = WorkHandling::SetAsideTargets;
    options.tests.testing = Testing::Off;
    if rewind_to.is_some() {
        // No commit is made, in this checkout or any other.
        options.placement = Placement::Overridden;
    }
    let site = Site { checkout: repo, lock, isolation: None };
    let records =
        Pipeline::run(site, console, options, AppliedSuggestions::default(), |pipeline| {
            let outcome = match rewind_to {
                Some(commit) => pipeline.rewind(&reverts, commit)?,
                None => pipeline.submit(
                    &reverts,
                    &Terms { on_rejection: OnRejection::Abandon, ..Terms::default() },
                )?,
            };
            if let Outcome::Rejected(rejected) | Outcome::FailedTogether(rejected) = outcome {
                let hint = rejected.rejection.cause.is_hook().then_some(NO_HOOKS_HINT);
                return Err(hint.into_iter().fold(refusal(&rejected.rejection.note), Error::hint));
            }
            let mut records = Vec::new();
            for news in pipeline.take_news() {
                match news {
                    News::Landed(landed) => records.extend(landed),
                    News::AlreadyMade(revert) => records.extend(reopen(repo, &held, &revert)?),
                    News::Waiting(_) | News::Attempted(..) | News::Rejected(..) => {}
                }
            }
            Ok(records)
        })?;

    notes.iter().take(LISTED).for_each(|note| console.note(note));
    hint.inspect(|hint| console.hint(hint));
    update_reports(repo, console);
    let mut known = HashSet::new();
    let reopened = records.into_iter().filter_map(|record| record.finding);
    Ok(Undone {
        method: if rewind_to.is_some() { Method::Rewound } else { Method::Reverted },
        commits,
        reopened: reopened.filter(|it| known.insert(it.key.clone())).map(|it| it.id).collect(),
    })
}

fn way_back(repo: &Repo, head: &Head, held: &[HeldFix], finding: Option<&Item>) -> Result<WayBack> {
    let commits = match finding {
        Some(item) => vec![commit_of(held, item)?],
        None => {
            let fixes = last_walk(head, held)?;
            if fixes.iter().any(|fix| fix.record.is_absorbed) {
                return absorbed::way_back(repo, head, held, &fixes);
            }
            commits_of(&fixes)?
        }
    };
    let targets = with_their_fixes(repo, held, commits.clone())?;
    targets.iter().try_for_each(|target| refuse_if_grown(repo, target))?;
    let note =
        |Target { commit, subject, .. }: &Target| format!("took back {} {subject}", commit.short());
    Ok(WayBack {
        rewind_to: rewind_point(repo, head, &targets)?,
        reverts: reverts(repo, held, &targets)?,
        commits,
        notes: targets.iter().map(note).collect(),
        hint: None,
    })
}

/// What `--worktree` fixed last is what the user means, and an earlier walk must not go in its place.
fn refuse_if_in_worktree(
    repo: &Repo,
    head: &Head,
    held: &[HeldFix],
    finding: Option<&Item>,
) -> Result<()> {
    let Some(branch) = worktree::default_branch(head) else { return Ok(()) };
    let name = format!("refs/heads/{branch}");
    let Some(tip) = repo.resolve(&name)? else { return Ok(()) };
    let is_meant =
        |fix: &&HeldFix| finding.is_none_or(|item| fix.record.key() == Some(&item.key()));
    let there = fixes_on_branch(repo, &Head { name, commit: Some(tip) })?;
    let last = |fixes: &[HeldFix]| {
        fixes.iter().rfind(is_meant).map(|fix| (fix.record.time, fix.record.is_elsewhere))
    };
    match last(&there) {
        Some((time, true)) if last(held).is_none_or(|(here, _)| here < time) => Err(refusal(
            &format!("it is on {branch}, which is not merged here"),
        )
        .hint(format!("drop that branch with `git branch -D {}`", text::shell_word(&branch)))),
        _ => Ok(()),
    }
}

fn commit_of(held: &[HeldFix], item @ Item { id, state, .. }: &Item) -> Result<Oid> {
    if held.iter().any(|fix| fix.record.is_absorbed && fix.record.key() == Some(&item.key())) {
        return Err(refusal(&format!("the fix for {id} was absorbed into one of your commits"))
            .hint("`git fix undo` takes back the whole last run"));
    }
    state.commit.ok_or_else(|| {
        if !state.fixes.is_empty() && state.status == Status::Fixed {
            return refusal(&format!("the fix for {id} has been squashed into another commit"));
        }
        Error::refused(
            "not-fixed",
            format!("{id} has no commit to take back: it is {}", state.status),
        )
    })
}

pub(super) fn with_their_fixes(
    repo: &Repo,
    held: &[HeldFix],
    commits: Vec<Oid>,
) -> Result<Vec<Target>> {
    let mut by_commit: HashMap<_, Vec<_>> = HashMap::new();
    for fix in held.iter().filter(|fix| !fix.record.is_absorbed) {
        by_commit.entry(fix.commit).or_default().push(fix.clone());
    }
    let target = |commit| {
        let subject = text::one_line(&repo.subject(&repo.commit(commit)?)?);
        Ok(Target { commit, subject, fixes: by_commit.remove(&Some(commit)).unwrap_or_default() })
    };
    commits.into_iter().map(target).collect()
}

/// Its fixes, newest first.
fn last_walk<'h>(head: &Head, held: &'h [HeldFix]) -> Result<Vec<&'h HeldFix>> {
    // A finding that an older commit closed does not make that commit part of this walk. Nor does a
    // branch have another's absorbed fix just because it lacks the lines that this removed.
    let is_own = |HeldFix { record, commit }: &&HeldFix| {
        record
            .branch
            .as_ref()
            .is_some_and(|name| !record.is_absorbed || commit.is_some() || *name == head.name)
    };
    let own = || held.iter().rev().filter(is_own);
    let none = || Error::refused("nothing-to-undo", "no fix on this branch is left to take back");
    let last = &own().next().ok_or_else(none)?.record.run;
    Ok(own().filter(|fix| fix.record.run == *last).collect())
}

fn commits_of(fixes: &[&HeldFix]) -> Result<Vec<Oid>> {
    let commits: Option<Vec<_>> = fixes.iter().map(|fix| fix.commit).collect();
    let mut commits =
        commits.ok_or_else(|| refusal("the last walk has been squashed into other commits"))?;
    let mut known = HashSet::new();
    commits.retain(|&commit| known.insert(commit));
    Ok(commits)
}

/// A fix is found again by its trailer after an amend or a squash, which may have added other work.
fn refuse_if_grown(repo: &Repo, Target { commit, fixes, .. }: &Target) -> Result<()> {
    let originals: HashSet<_> = fixes.iter().filter_map(|fix| fix.record.commit).collect();
    if originals.is_empty() || originals.contains(commit) {
        return Ok(());
    }
    let changes = |commit| -> Result<HashSet<String>> {
        let is_change = |line: &&str| line.starts_with(['+', '-']) || line.starts_with("diff ");
        Ok(repo.patch_of(commit)?.lines().filter(is_change).map(str::to_owned).collect())
    };
    let mut other = changes(*commit)?;
    for original in originals.into_iter().filter(|&original| repo.has(original)) {
        other = &other - &changes(original)?;
    }
    if other.is_empty() {
        return Ok(());
    }
    let commit = commit.short();
    Err(refusal(&format!("{commit} has been rewritten, and may hold more than the fix"))
        .hint(format!("to take all of it back: git revert {commit}")))
}

/// The commit to rewind to, if the targets are the whole tip and nobody else can have them.
pub(super) fn rewind_point(repo: &Repo, head: &Head, targets: &[Target]) -> Result<Option<Oid>> {
    let mut at = head.commit;
    for target in targets {
        let parents = repo.commit(target.commit)?.parents;
        if at != Some(target.commit) || parents.len() != 1 {
            return Ok(None);
        }
        at = Some(parents[0]);
    }
    let is_shared = targets.last().map(|oldest| repo.may_be_pushed(oldest.commit)).transpose()?;
    Ok(at.filter(|_| is_shared == Some(false)))
}

pub(super) fn reverts(repo: &Repo, held: &[HeldFix], targets: &[Target]) -> Result<Vec<Candidate>> {
    // History will show that the targets are gone. A finding's other commits have to be overruled.
    let taken: HashSet<_> = targets.iter().map(|target| target.commit).collect();
    let mut staying: HashMap<_, Vec<_>> = HashMap::new();
    for fix in held.iter().filter(|fix| fix.commit.is_none_or(|commit| !taken.contains(&commit))) {
        staying.entry(fix.record.key()).or_default().extend(fix.record.commit);
    }
    let finding =
        |fix: &HeldFix| to_reopen(fix, staying.get(&fix.record.key()).cloned().unwrap_or_default());
    let revert = |Target { commit, subject, fixes }: &Target| {
        let proposal = revert::of(repo, *commit, fixes.iter().filter_map(finding).collect())?;
        let message = format!("Revert \"{subject}\"\n\nThis reverts commit {commit}.");
        Ok(Candidate::new([Rc::new(proposal)], Message::Text(message)))
    };
    targets.iter().map(revert).collect()
}

/// `overruled` are the finding's commits that stay on the branch.
fn to_reopen(fix: &HeldFix, overruled: Vec<Oid>) -> Option<FindingSummary> {
    let subject = fix.record.finding.clone()?;
    // A written report says so by now, or has not been written to at all.
    let subject = Subject { stated: subject.stated.and(Some(Status::Fixed)), ..subject };
    Some(FindingSummary::of(subject, overruled))
}

/// For a fix that a later commit has taken back already, of which history says nothing.
fn reopen(repo: &Repo, held: &[HeldFix], revert: &Proposal) -> Result<Vec<Record>> {
    let record = |FindingSummary { subject, .. }: &FindingSummary| {
        let own = held.iter().filter(|fix| fix.record.key() == Some(&subject.key));
        let commits: Vec<_> = own.filter_map(|fix| fix.record.commit).collect();
        Record::about(subject.clone(), Action::Reopen, &commits).noting("its fix was gone already")
    };
    let records: Vec<_> = revert.findings.iter().map(record).collect();
    ledger::append(&repo.store, &records).map(|()| records)
}
