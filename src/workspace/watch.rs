//! Running commands that may change anything, and finding out what they did.
//!
//! Their commits and staging are taken back, files that hold someone's work are put back, and what
//! is left is their change. Ignored files and files outside the work tree are not watched.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::journal::{AGENT_REFLOG_MARK, Step};
use super::stash::is_marked;
use super::{
    BaseFiles as _, Change, Changes, Content, Contents, Keeper, Workspace, content_of, disk,
    recovery,
};
use crate::error::{Error, Result};
use crate::ledger::{self, Action, Record};
use crate::path::RepoPath;
use crate::policy::change::Protection;
use crate::process::{self, Finished, Job, os};
use crate::rejection::{Cause, Rejection};
use crate::repo::{Files, Repo};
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
}

impl Watched {
    /// The rejection of a change that reached into someone's work.
    pub fn trespass(&self) -> Option<Rejection> {
        let files = (!self.restored.is_empty()).then(|| text::some_of(&self.restored))?;
        let note = format!("it changes {files}, which is protected or holds uncommitted work");
        Some(Rejection::new(Cause::Policy, note))
    }
}

/// What the commands are there to do.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// To make a change, most likely to these files.
    Edit(&'a BTreeSet<RepoPath>),
    /// Only to read. What changes meanwhile may be anyone's, so a copy is kept before it is undone.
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
    let repo = workspace.repo;
    workspace.lay_out(&[laid])?;
    if let Purpose::Edit(own) = purpose {
        take_charge_of(workspace, own)?;
    }
    let applied: BTreeSet<_> = workspace.applied.paths().cloned().collect();
    let dirty: BTreeSet<_> = repo.status()?.paths().cloned().collect();
    let copies = copy_work(workspace, &dirty, &applied)?;
    let (settings, staged) = (git_settings(repo)?, workspace.staged()?.clone());
    let hidden = BTreeSet::from_iter(repo.index().hidden()?);
    workspace.applied.lend(&workspace.journal, applied.iter().chain(copies.keys()))?;
    workspace.journal.note(&[Step::Observing {
        head: workspace.head().clone(),
        staged: staged.clone().into_iter().collect(),
        dirty: dirty.clone(),
    }])?;

    let finished = run_side_by_side(workspace, jobs);

    let mut meddling = take_back_commits(workspace, &staged)?;
    if git_settings(repo)? != settings {
        meddling.get_or_insert_with(|| "changed git's configuration or hooks".into());
    }
    unhide_files(repo, &hidden)?;
    let restored = put_back_work(workspace, copies)?;
    workspace.undo_gates_writes()?;
    let changes = collect_changes(workspace, laid, &dirty, applied)?;
    if matches!(purpose, Purpose::Read) {
        keep_copies(workspace, &changes)?;
    }
    workspace.journal.note(&[Step::Observed])?;
    let finished = finished?;
    let Some(what) = meddling else { return Ok(Watched { finished, changes, restored }) };
    let problem = format!("the run is stopped: while an agent ran, something {what}");
    ledger::append(&repo.store, &[Record::new(Action::Attempt, None).noting(&problem)])?;
    Err(Error::refused("agent-meddled", problem)
        .hint("check `git status`, `git config --local --list` and .git/hooks before you go on"))
}

/// Ignored files and folders, other than caches and environments.
pub fn ignored_work(workspace: &Workspace<'_>) -> Result<BTreeSet<RepoPath>> {
    let repo = workspace.repo;
    let ignored = repo.ignored()?;
    let work = workspace.options.left_in_place.untracked_work(repo, &ignored);
    let is_cache =
        |path: &RepoPath| path.file_name() == b"__pycache__" || is_marked(&repo.file(path));
    Ok(work.filter(|path| !is_cache(path)).cloned().collect())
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
    process::side_by_side(jobs, |number, job| {
        let log = stem.with_added_extension(format!("{number}.log"));
        job.env("GIT_REFLOG_ACTION", AGENT_REFLOG_MARK).run(&log, &watcher)
    })
}

/// Copies what stays in place and git could not bring back: work, reports and secrets.
fn copy_work(
    workspace: &mut Workspace<'_>,
    dirty: &BTreeSet<RepoPath>,
    applied: &BTreeSet<RepoPath>,
) -> Result<Contents> {
    let (repo, protection) = (workspace.repo, Protection::new(&[], &[])?);
    let at_root = store::list(&repo.root)?;
    let at_root = at_root.iter().filter_map(|file| RepoPath::from_path(file.file_name()?.as_ref()));
    let secrets: Vec<_> = at_root.filter(|path| path.bytes().starts_with(b".env")).collect();
    let ignored_secrets = repo.index().ignored(&Vec::from_iter(&secrets))?;
    let paths = (workspace.work.in_place.iter())
        .chain(&workspace.options.left_in_place.files)
        .chain(dirty.iter().filter(|path| protection.forbids(path)))
        .chain(&ignored_secrets);
    let mut copies = Contents::new();
    for path in paths.filter(|path| !applied.contains(path)) {
        if disk::metadata(&repo.root, path)?.is_none_or(|found| found.len() <= MAX_COPIED_BYTES) {
            let now = disk::read(&repo.root, path)?;
            workspace.applied.adopt(&workspace.journal, path, now.as_ref(), now.as_ref())?;
            copies.insert(path.clone(), now);
        }
    }
    Ok(copies)
}

/// Gives the files that had changed. What they held is kept first.
fn put_back_work(workspace: &mut Workspace<'_>, copies: Contents) -> Result<Vec<RepoPath>> {
    let repo = workspace.repo;
    let (keeper, mut restored) = (Keeper::new(&repo.store), Vec::new());
    for (path, before) in copies {
        let now = disk::read(&repo.root, &path)?;
        if !Content::same(now.as_ref(), before.as_ref()) {
            let kept = now.map(|now| keeper.keep(&path, &now)).transpose()?;
            recovery::tell_overwritten(kept.as_slice(), workspace.console);
            disk::write(repo, &path, before.as_ref())?;
            restored.push(path.clone());
        }
        workspace.applied.adopt(&workspace.journal, &path, before.as_ref(), before.as_ref())?;
        workspace.applied.forget(&path);
    }
    Ok(restored)
}

fn keep_copies(workspace: &Workspace<'_>, changes: &Changes) -> Result<()> {
    let keeper = Keeper::new(&workspace.repo.store);
    for (path, change) in changes.iter() {
        let Some(content) = &change.new else { continue };
        let copy = keeper.keep(path, content)?.copy;
        workspace.console.warn(&format!(
            "{path} changed while the judges ran, which is undone; that version is kept in {}",
            copy.display()
        ));
    }
    Ok(())
}

/// Takes off any new flag that would keep an edit out of git's status, and so out of the diff.
fn unhide_files(repo: &Repo, hidden_before: &BTreeSet<RepoPath>) -> Result<()> {
    let mut hidden = repo.index().hidden()?;
    hidden.retain(|path| !hidden_before.contains(path));
    if hidden.is_empty() {
        return Ok(());
    }
    let commit_lock = repo.commit_lock_for_clean_up()?;
    let lock = commit_lock.lock_index()?;
    lock.index().unhide(&hidden)?;
    lock.write()
}

#[derive(PartialEq)]
struct SettingsFile {
    path: PathBuf,
    bytes: Option<Vec<u8>>,
    is_executable: bool,
}

fn git_settings(repo: &Repo) -> Result<Vec<SettingsFile>> {
    let files = [
        repo.common_dir.join("config"),
        repo.git_dir.join("config.worktree"),
        repo.common_dir.join("info/attributes"),
        repo.common_dir.join("info/exclude"),
        repo.store.shared.join("config.yaml"),
    ];
    let files = files.into_iter().chain(store::list(&repo.hooks_dir)?);
    let read = |path: PathBuf| {
        let (bytes, is_executable) = (store::read(&path)?, os::is_executable(&path));
        Ok(SettingsFile { path, bytes, is_executable })
    };
    files.filter(|file| file.is_file()).map(read).collect()
}

/// Undoes the agent's own commits and staging, and leaves their content in the work tree. Says what
/// happened, if it is something that cannot be undone safely.
fn take_back_commits(workspace: &Workspace<'_>, staged: &Files) -> Result<Option<String>> {
    let (repo, head) = (workspace.repo, workspace.head());
    let now = repo.head()?;
    if now.name != head.name {
        return Ok(Some(format!("switched from {} to {}", head.label(), now.label())));
    }
    if !repo.moved_only_by(head, AGENT_REFLOG_MARK)? {
        return Ok(Some("else committed on the branch".into()));
    }
    repo.put_back(head, staged).map(|()| None)
}

/// `dirty` had changed before the commands ran, and `paths` were ours.
fn collect_changes(
    workspace: &mut Workspace<'_>,
    laid: &Changes,
    dirty: &BTreeSet<RepoPath>,
    mut paths: BTreeSet<RepoPath>,
) -> Result<Changes> {
    let (repo, protection) = (workspace.repo, Protection::new(&[], &[])?);
    let (status, left_in_place) = (repo.status()?, &workspace.options.left_in_place);
    let is_new = |path: &&RepoPath| !dirty.contains(path) && !left_in_place.files.contains(path);
    let made: Vec<_> = status.untracked.iter().filter(is_new).collect();
    // Running the tests leaves caches behind, which are no part of a fix.
    let work = left_in_place.untracked_work(repo, made.iter().copied());
    paths.extend(work.filter(|path| path.parts().all(|part| part != b"__pycache__")).cloned());
    paths.extend(made.iter().copied().filter(|path| protection.forbids(path)).cloned());
    paths.extend(status.tracked.keys().filter(is_new).cloned());

    let tree = repo.tree_of(repo.head()?.commit)?;
    let mut changes = Vec::new();
    for path in paths {
        let new = disk::read(&repo.root, &path)?;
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
