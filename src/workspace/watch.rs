//! Running commands that may change anything, and finding out what they did.
//!
//! Their commits and staging are taken back, files that hold someone's work are put back, and what
//! is left is their change. Ignored files and files outside the work tree are not watched.
//!
//! In the user's checkout others may write meanwhile. A file stays as they left it if they claim it,
//! or if it has their set-aside work in it, which no agent has seen. While judges run, so does every
//! file that does not hold the fix.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::journal::{AGENT_REFLOG_MARK, Step};
use super::kept::tell_overwritten;
use super::lending;
use super::meddling::GitState;
use super::{
    BaseFiles as _, Change, Changes, Content, Contents, Keeper, Workspace, content_of, disk,
};
use crate::error::{Error, Result};
use crate::ledger::{self, Action, Record};
use crate::path::RepoPath;
use crate::policy::change::Protection;
use crate::process::{self, Finished, Job};
use crate::rejection::{Cause, Rejection};
use crate::repo::{Oid, Repo, Status};
use crate::{store, text};

/// A file that stays in place is not copied before a command runs if it is larger than this.
const MAX_COPIED_BYTES: u64 = 16 * 1024 * 1024;

pub struct Watched {
    /// One for each job.
    pub finished: Vec<Finished>,
    /// From what was laid out for them. These are still in the work tree.
    pub changes: Changes,
    /// Files with someone's uncommitted work that they changed. These are back as they were.
    pub restored: Vec<RepoPath>,
    /// Files that changed while judges ran, and stay so.
    pub left: Vec<RepoPath>,
    /// If someone else wrote one of their own files meanwhile, which then stays as it is too.
    pub contested: Option<Rejection>,
}

impl Watched {
    /// The rejection of a change that reached into someone's work.
    pub fn trespass(&self) -> Option<Rejection> {
        if self.contested.is_some() {
            return self.contested.clone();
        }
        let files = (!self.restored.is_empty()).then(|| text::some_of(&self.restored))?;
        let note = format!("it changes {files}, which is protected or holds uncommitted work");
        Some(Rejection::new(Cause::Policy, note))
    }
}

/// What the commands are there to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose<'a> {
    /// To make a change, most likely to these files.
    Edit(&'a BTreeSet<RepoPath>),
    Read,
}

/// Runs the jobs at once, with `laid` in the work tree.
/// The run ends if they change something that cannot be taken back.
pub fn run(
    workspace: &mut Workspace<'_>,
    laid: &Changes,
    purpose: Purpose<'_>,
    jobs: Vec<Job>,
) -> Result<Watched> {
    let (watched, settings_kept) = observe(workspace, laid, purpose, jobs)?;
    settings_kept.map(|()| watched)
}

/// `run`, for a caller that saves their change before a change to git's settings ends the run.
pub fn observe(
    workspace: &mut Workspace<'_>,
    laid: &Changes,
    purpose: Purpose<'_>,
    jobs: Vec<Job>,
) -> Result<(Watched, Result<()>)> {
    let (repo, started) = (workspace.repo, Timestamp::now());
    workspace.lay_out(&[laid])?;
    if let Purpose::Edit(own) = purpose {
        take_charge_of(workspace, own)?;
    }
    let own: BTreeSet<_> = workspace.applied.paths().cloned().collect();
    let spares_others = purpose == Purpose::Read && workspace.is_in_users_checkout();
    let before = repo.status()?;
    let dirty: BTreeSet<_> = before.paths().cloned().collect();
    let mut copies = copy_work(workspace, &before, &own)?;
    let git = GitState::of(repo, workspace.staged()?.clone())?;
    for (path, copy) in copies.iter().filter(|_| !spares_others) {
        workspace.applied.adopt(&workspace.journal, path, copy.as_ref(), copy.as_ref())?;
    }
    let lent = Vec::from_iter(workspace.applied.paths().cloned());
    workspace.applied.lend(&workspace.journal, &lent)?;
    let (head, staged) = (git.head.clone(), git.staged.clone().into_iter().collect());
    workspace.journal.note(&[Step::Observing { head, staged, dirty: dirty.clone() }])?;
    workspace.journal.flush()?;

    let finished = run_side_by_side(workspace, jobs);

    let theirs = workspace.written_by_others(&own, started, |_| true)?;
    let stays = |path: &RepoPath| theirs.contains(path) || (spares_others && !own.contains(path));
    let (meddling, settings) = (git.restore(repo, &own, stays)?, git.changed_settings(repo)?);
    for path in &theirs {
        copies.remove(path);
        workspace.applied.give_up(&workspace.journal, path, laid.get(path).is_some())?;
    }
    let (mut paths, tree) = (newly_changed(workspace, &dirty)?, repo.tree_of(repo.head()?.commit)?);
    let (mut restored, mut left) = (Vec::new(), Vec::new());
    if spares_others {
        left.extend(paths.iter().filter(|it| !own.contains(it) && !theirs.contains(it)).cloned());
        left.extend(keep_earlier_versions(workspace, &copies)?);
    } else {
        restored = put_back_work(workspace, copies)?;
    }
    let written = Vec::from_iter(paths.intersection(&theirs));
    if !written.is_empty() {
        let files = text::some_of(written);
        workspace
            .console
            .note(&format!("someone else is at work on {files}, which stays as it is"));
    }
    paths.extend(own.iter().cloned());
    paths.retain(|path| !stays(path));
    let changes = collect_changes(workspace, laid, tree, paths)?;
    if purpose == Purpose::Read || meddling.is_some() || settings.is_some() || finished.is_err() {
        workspace.keep_copies(&changes, changes.paths())?;
    }
    workspace.journal.note(&[Step::Observed])?;
    let (finished, contested) = (finished?, lending::contested(&(&own & &theirs)));
    refuse_meddling(repo, meddling)?;
    Ok((Watched { finished, changes, restored, left, contested }, refuse_meddling(repo, settings)))
}

fn refuse_meddling(repo: &Repo, what: Option<String>) -> Result<()> {
    let Some(what) = what else { return Ok(()) };
    let problem = format!("the run is stopped: while an agent ran, something {what}");
    ledger::append(&repo.store, &[Record::new(Action::Attempt, None).noting(&problem)])?;
    Err(Error::refused("agent-meddled", problem)
        .hint("check `git status`, `git config --local --list` and .git/hooks before you go on"))
}

/// So that even after a crash, whatever is written to these files is rolled back.
fn take_charge_of(workspace: &mut Workspace<'_>, paths: &BTreeSet<RepoPath>) -> Result<()> {
    for path in paths {
        if workspace.applied.before(path).is_some() {
            continue;
        }
        match workspace.read(path) {
            Ok(base) => {
                workspace.applied.adopt(&workspace.journal, path, base.as_ref(), base.as_ref())?;
            }
            // A change to such a file is refused when it is proposed.
            Err(stop) => drop(stop.rejection()?),
        }
    }
    Ok(())
}

fn run_side_by_side(workspace: &Workspace<'_>, jobs: Vec<Job>) -> Result<Vec<Finished>> {
    let (watcher, stem) = (workspace.process_watcher(), workspace.scratch_name());
    let environment = &workspace.repo.environment;
    process::side_by_side(jobs, |number, job| {
        let log = stem.with_added_extension(format!("{number}.log"));
        job.with(environment).env("GIT_REFLOG_ACTION", AGENT_REFLOG_MARK).run(&log, &watcher)
    })
}

/// Copies what stays in place and git could not bring back: work, reports and secrets.
fn copy_work(
    workspace: &Workspace<'_>,
    status: &Status,
    applied: &BTreeSet<RepoPath>,
) -> Result<Contents> {
    let (repo, protection) = (workspace.repo, Protection::new(&[])?);
    let at_root = store::list(&repo.root)?;
    let at_root = at_root.iter().filter_map(|file| RepoPath::from_path(file.file_name()?.as_ref()));
    let secrets: Vec<_> = at_root.filter(|path| path.bytes().starts_with(b".env")).collect();
    let ignored_secrets = repo.index().ignored(&Vec::from_iter(&secrets))?;
    let paths = (workspace.work.in_place.iter())
        .chain(&workspace.options.left_in_place.files)
        .chain(status.tracked.keys())
        .chain(status.untracked.iter().filter(|path| protection.forbids(path)))
        .chain(&ignored_secrets);
    let mut copies = Contents::new();
    for path in paths.filter(|path| !applied.contains(path)) {
        if disk::metadata(&repo.root, path)?.is_none_or(|found| found.len() <= MAX_COPIED_BYTES) {
            copies.insert(path.clone(), disk::read(repo, path)?);
        }
    }
    Ok(copies)
}

/// Gives the files that had changed. What they held is kept first.
fn put_back_work(workspace: &mut Workspace<'_>, copies: Contents) -> Result<Vec<RepoPath>> {
    let repo = workspace.repo;
    let (keeper, mut restored) = (Keeper::new(repo), Vec::new());
    for (path, before) in copies {
        let now = disk::read(repo, &path)?;
        if !Content::same(now.as_ref(), before.as_ref()) {
            let kept = now.map(|now| keeper.keep(&path, &now)).transpose()?;
            tell_overwritten(kept.as_slice(), workspace.console);
            disk::write(repo, &path, before.as_ref())?;
            restored.push(path.clone());
        }
        workspace.applied.adopt(&workspace.journal, &path, before.as_ref(), before.as_ref())?;
        workspace.applied.forget(&path);
    }
    Ok(restored)
}

/// Gives the files that have changed. Each stays as it is, and what it held before is kept.
fn keep_earlier_versions(workspace: &Workspace<'_>, copies: &Contents) -> Result<Vec<RepoPath>> {
    let (keeper, mut changed) = (Keeper::new(workspace.repo), Vec::new());
    for (path, before) in copies {
        if Content::same(disk::read(workspace.repo, path)?.as_ref(), before.as_ref()) {
            continue;
        }
        if let Some(before) = before {
            workspace.console.warn(&format!(
                "{path} changed while the judges ran; the version from before is kept in {}",
                keeper.keep(path, before)?.copy.display()
            ));
        }
        changed.push(path.clone());
    }
    Ok(changed)
}

/// `dirty` had changed before the commands ran.
fn newly_changed(
    workspace: &Workspace<'_>,
    dirty: &BTreeSet<RepoPath>,
) -> Result<BTreeSet<RepoPath>> {
    let (repo, protection) = (workspace.repo, Protection::new(&[])?);
    let (status, left_in_place) = (repo.status()?, &workspace.options.left_in_place);
    let is_new = |path: &&RepoPath| !dirty.contains(path) && !left_in_place.files.contains(path);
    let made: Vec<_> = status.untracked.iter().filter(is_new).collect();
    // Running the tests leaves caches behind, which are no part of a fix.
    let work = left_in_place.untracked_work(repo, made.iter().copied());
    let work = work.filter(|path| path.parts().all(|part| part != b"__pycache__"));
    let protected = made.iter().copied().filter(|path| protection.forbids(path));
    Ok(work.chain(protected).chain(status.tracked.keys().filter(is_new)).cloned().collect())
}

/// Takes charge of `paths`, and gives their change from `laid` on `tree`.
fn collect_changes(
    workspace: &mut Workspace<'_>,
    laid: &Changes,
    tree: Oid,
    paths: BTreeSet<RepoPath>,
) -> Result<Changes> {
    let (repo, mut changes) = (workspace.repo, Vec::new());
    for path in paths {
        let new = disk::read(repo, &path)?;
        let base = match (workspace.applied.before(&path), repo.file_entry(tree, &path)?) {
            (Some(before), _) => before.clone(),
            (None, Some(entry)) => {
                Some(content_of(repo, &path, entry)?.with_permissions_of(new.as_ref()))
            }
            (None, None) => None,
        };
        workspace.applied.adopt(&workspace.journal, &path, base.as_ref(), new.as_ref())?;
        let old = laid.get(&path).map_or(base, |laid| laid.new.clone());
        changes.push((path, Change { old, new }));
    }
    Ok(changes.into_iter().collect())
}
