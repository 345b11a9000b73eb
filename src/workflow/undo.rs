//! Taking fixes back.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::docket::{Docket, standing_fixes};
use super::walk::Conduct;
use crate::config::{Config, WipMode};
use crate::console::Console;
use crate::engine::{Changes, Draft, Engine, Permit, Plan, Polish, Reach, Rejection};
use crate::error::{Error, Result};
use crate::finding::Status;
use crate::ledger::{self, Action, Record};
use crate::repo::{Oid, Repo};
use crate::text;
use crate::wip::{Content, content_of};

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
struct Target {
    commit: Oid,
    fixes: Vec<Record>,
}

fn refusal(why: &str) -> Error {
    Error::refused("cannot-undo", format!("cannot undo it: {why}; nothing was changed"))
}

fn targets(repo: &Repo, finding: Option<(&Docket, usize)>) -> Result<Vec<Target>> {
    let fixes = standing_fixes(repo)?;
    let wanted: Vec<_> = match finding {
        Some((docket, index)) => {
            let item = &docket.items[index];
            let missing = || {
                Error::refused(
                    "not-fixed",
                    format!(
                        "{} has no commit to take back: it is {}",
                        item.id, item.standing.status
                    ),
                )
            };
            vec![item.standing.commit.ok_or_else(missing)?]
        }
        None => {
            // A finding that an older commit closed does not make that commit part of this walk.
            let own = || fixes.iter().filter(|fix| fix.branch.is_some());
            let last = own().next_back().ok_or_else(|| {
                Error::refused("nothing-to-undo", "no fix on this branch is left to take back")
            })?;
            let mut known = HashSet::new();
            own()
                .rev()
                .filter(|fix| fix.run == last.run)
                .filter_map(|fix| fix.commit)
                .filter(|&commit| known.insert(commit))
                .collect()
        }
    };
    let mut by_commit: HashMap<_, Vec<_>> = HashMap::new();
    for fix in fixes {
        by_commit.entry(fix.commit).or_default().push(fix);
    }
    Ok(wanted
        .into_iter()
        .map(|commit| Target { commit, fixes: by_commit.remove(&Some(commit)).unwrap_or_default() })
        .collect())
}

/// A fix is found again by its trailer after an amend or a squash, which may have added other work.
fn refuse_if_grown(repo: &Repo, targets: &[Target]) -> Result<()> {
    let records = ledger::read(&repo.store)?;
    let fixes = records.iter().filter(|record| record.action == Action::Fix);
    let landed: HashMap<_, _> = fixes.filter_map(|fix| fix.key().zip(fix.commit)).collect();
    let changes = |commit| -> Result<HashSet<String>> {
        let is_change = |line: &&str| line.starts_with(['+', '-']) || line.starts_with("diff ");
        Ok(repo.patch_of(commit)?.lines().filter(is_change).map(str::to_owned).collect())
    };
    for Target { commit, fixes } in targets {
        let originals: HashSet<_> = fixes.iter().filter_map(|fix| landed.get(fix.key()?)).collect();
        if originals.is_empty() || originals.contains(commit) {
            continue;
        }
        let mut other = changes(*commit)?;
        for &original in originals.into_iter().filter(|&&original| repo.has(original)) {
            other = &other - &changes(original)?;
        }
        if !other.is_empty() {
            let commit = commit.short();
            return Err(refusal(&format!(
                "{commit} has been rewritten, and may hold more than the fix"
            ))
            .hint(format!("to take all of it back: git revert {commit}")));
        }
    }
    Ok(())
}

/// The commit to rewind to, if the targets are the whole tip and nobody else can have them.
fn rewind_point(repo: &Repo, targets: &[Target]) -> Result<Option<Oid>> {
    let mut at = repo.head()?.commit;
    for target in targets {
        let parents = repo.commit(target.commit)?.parents;
        if at != Some(target.commit) || parents.len() != 1 {
            return Ok(None);
        }
        at = Some(parents[0]);
    }
    let is_shared = targets.last().map(|oldest| repo.is_on_a_remote(oldest.commit)).transpose()?;
    Ok(at.filter(|_| is_shared == Some(false)))
}

/// The last walk, or one finding's commit.
pub fn undo(
    repo: &Repo,
    console: &dyn Console,
    permit: &Permit,
    config: &Config,
    finding: Option<(&Docket, usize)>,
    conduct: &Conduct,
) -> Result<Undone> {
    let targets = targets(repo, finding)?;
    let is_elsewhere = |target: &&Target| {
        target.fixes.iter().any(|fix| fix.is_elsewhere)
            && !repo.is_ancestor(target.commit, "HEAD").unwrap_or(false)
    };
    if let Some(branch) =
        targets.iter().find(is_elsewhere).and_then(|target| target.fixes.first()?.branch.as_ref())
    {
        let branch = branch.trim_start_matches("refs/heads/");
        return Err(refusal(&format!("it is on {branch}, which is not merged here"))
            .hint(format!("drop that branch with `git branch -D {}`", text::shell_word(branch))));
    }
    refuse_if_grown(repo, &targets)?;
    let rewind_to = rewind_point(repo, &targets)?;
    let mut steps = Vec::new();
    for target in &targets {
        let commit = repo.commit(target.commit)?;
        let before = repo.tree_of(commit.parents.first().copied())?;
        steps.push((repo.changes(commit.tree, before)?, commit));
    }
    let files: BTreeSet<_> =
        steps.iter().flat_map(|(earlier, _)| earlier.keys().cloned()).collect();
    let conduct = Conduct { no_test: true, ..conduct.clone() };
    let (closing, overrides) = if rewind_to.is_some() {
        Default::default()
    } else {
        conduct.clear(repo, config, &files, console)?
    };
    let mut setup = conduct.setup("undo", config, files)?;
    (setup.wip, setup.reach, setup.format) = (WipMode::Stash, Reach::Targets, None);
    // A written report says so by now, or has not been written to at all.
    let as_fixed = |subject: ledger::Subject| ledger::Subject {
        stated: subject.stated.and(Some(Status::Fixed)),
        ..subject
    };
    let reopened = |target: &Target| -> Vec<Record> {
        let note = format!("{} was taken back", target.commit.short());
        target
            .fixes
            .iter()
            .map(|fix| Record::new(Action::Reopen, fix.finding.clone().map(as_fixed)).noting(&note))
            .collect()
    };
    let records = Engine::run(repo, console, permit, setup, |engine| {
        let mut draft = engine.draft()?;
        let mut plans = Vec::new();
        let mut records = Vec::new();
        for (target, (earlier, commit)) in targets.iter().zip(&steps) {
            let changes = reversal(engine, &mut draft, earlier, commit.tree)?
                .map_err(|rejection| refusal(&rejection.note))?;
            // A lint hook would reject the very code that is wanted back.
            if engine
                .add(&mut draft, changes, Polish::FormatOnly)?
                .map_err(|rejection| refusal(&rejection.note))?
                && rewind_to.is_none()
            {
                let text = format!(
                    "Revert \"{}\"\n\nThis reverts commit {}.",
                    text::one_line(&commit.subject()),
                    target.commit
                );
                plans.push(Plan {
                    text,
                    trailers: Vec::new(),
                    closing: closing.clone(),
                    records: reopened(target),
                });
            } else {
                records.extend(reopened(target));
            }
        }
        if let Some(commit) = rewind_to {
            return engine.rewind(&draft, commit, &records).map(|()| records);
        }
        let landed = if draft.is_empty() { Ok(Vec::new()) } else { engine.land(draft, &plans)? };
        let landed = landed.map_err(|(_, rejection)| {
            refusal(&rejection.note).hint("`--no-hooks` skips the repository's hooks, on record")
        })?;
        ledger::append(&repo.store, &[&records[..], &overrides].concat())?;
        Ok([landed, records].concat())
    })?;
    let undone = Undone {
        method: if rewind_to.is_some() { Method::Rewound } else { Method::Reverted },
        commits: targets.iter().map(|target| target.commit).collect(),
        reopened: records
            .iter()
            .filter_map(|record| Some(record.finding.as_ref()?.id.clone()))
            .collect(),
    };
    for (target, (_, commit)) in targets.iter().zip(&steps).take(LISTED) {
        let subject = text::one_line(&commit.subject());
        console.note(&format!("took back {} {subject}", target.commit.short()));
    }
    super::update_reports(repo, console);
    Ok(undone)
}

/// The draft's tip without the change from `earlier` to `tree`.
fn reversal(
    engine: &mut Engine<'_>,
    draft: &mut Draft,
    earlier: &crate::repo::Files,
    tree: Oid,
) -> Result<Result<Changes, Rejection>> {
    let repo = engine.repo;
    let mut changes = Changes::new();
    for (path, &before) in earlier {
        let now = match engine.content(draft, path)? {
            Ok(now) => now,
            Err(rejection) => return Ok(Err(rejection)),
        };
        let content =
            |entry: Option<_>| entry.map(|entry| content_of(repo, path, entry)).transpose();
        let (fixed, before) = (content(repo.file_entry(tree, path)?)?, content(before)?);
        let Some(merged) = Content::merge(fixed.as_ref(), now.as_ref(), before.as_ref()) else {
            return Ok(Err(Rejection::new(
                crate::finding::Reason::Stale,
                format!("a later commit changed the same lines of {path}"),
            )));
        };
        // The file keeps its own permission bits.
        let same_kind = |new: Content| {
            now.as_ref()
                .filter(|now| now.mode() == new.mode())
                .map(|now| now.with_bytes(new.bytes.to_vec()))
                .unwrap_or(new)
        };
        changes.insert(path.clone(), merged.map(same_kind));
    }
    Ok(Ok(changes))
}
