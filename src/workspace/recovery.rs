//! Finishing or undoing what a run left half done. It can be killed and run again.
//!
//! The user's work goes back as soon as the fix is out of its way. The ledger is written last.

use std::collections::BTreeSet;

use serde::Serialize;

use super::applied::AppliedFiles;
use super::blobs::{is_blob, merge_entries, write_blob};
use super::journal::{self, AGENT_REFLOG_MARK, Activity, Step};
use super::stash::Restored;
use super::{Content, Kept, Snapshot, staged};
use crate::console::Console;
use crate::error::{Error, Result};
use crate::ledger::claims::Claims;
use crate::ledger::{self, Action, Record, unfinished};
use crate::path::RepoPath;
use crate::process::signal;
use crate::repo::{Entry, Files, Repo};
use crate::store::{self, Lock};
use crate::text;

#[derive(Debug, Default, Serialize)]
pub struct Recovered {
    /// Whether anything was waiting.
    pub recovered: bool,
    pub commands_ended: usize,
    /// Whether a commit had been made and not yet recorded.
    pub commit_finished: bool,
    pub files_restored: usize,
    pub kept: Vec<Kept>,
}

pub fn busy(repo: &Repo) -> Error {
    let who = match journal::activity(&repo.store) {
        Ok(Activity::Running(Some(info))) => {
            format!("`git fix {}` (process {})", info.command, info.pid)
        }
        _ => "`git fix`".into(),
    };
    Error::refused("already-running", format!("another {who} is running in this worktree"))
        .hint("wait for it to end; `git fix status` shows what it holds")
}

/// `None` if a run is live, which then has nothing to recover.
pub fn recover(repo: &Repo, console: &dyn Console) -> Result<Option<Recovered>> {
    let waiting = match journal::activity(&repo.store)? {
        Activity::Running(_) => return Ok(None),
        Activity::Stopped(_) => true,
        Activity::Idle => {
            repo.has_unfinished_commit() || !store::list(&Snapshot::folder(&repo.store))?.is_empty()
        }
    };
    if !waiting {
        return Ok(Some(Recovered::default()));
    }
    journal::lock(&repo.store)?.map(|lock| recover_holding(repo, &lock, console)).transpose()
}

pub(super) fn recover_holding(
    repo: &Repo,
    _run: &Lock,
    console: &dyn Console,
) -> Result<Recovered> {
    let snapshots = Snapshot::all(&repo.store)?;
    let recovered =
        journal::is_open(&repo.store) || !snapshots.is_empty() || repo.has_unfinished_commit();
    let mut done = Recovered { recovered, ..Recovered::default() };
    if recovered {
        signal::defer();
        // An isolated run has a journal in the checkout too, and is named once.
        if !repo.is_own_worktree() {
            console.note("recovering from a run that was stopped");
        }
        undo_steps(repo, &snapshots, &mut done, console)?;
    }
    for snapshot in snapshots {
        let restored = restore(repo, snapshot, console)?;
        let files = text::count(restored.files, "file");
        console.note(&format!("your uncommitted work is back ({files})"));
        done.files_restored += restored.files;
        done.kept.extend(restored.kept);
    }
    Snapshot::remove_unused(&repo.store)?;
    done.commit_finished = finish_records(repo).map_err(|error| {
        error.hint("your work is in place; remove the cause, then run `git fix recover`")
    })?;
    journal::close(&repo.store)?;
    Ok(done)
}

/// Says whether a commit had been made that the ledger may lack.
fn finish_records(repo: &Repo) -> Result<bool> {
    let landing = journal::undone_steps(&repo.store)?.into_iter().filter_map(|step| match step {
        Step::Landing { from, tip, records } => Some((from, tip, records)),
        _ => None,
    });
    match landing.last() {
        Some((from, tip, mut records)) if repo.has_moved(&from, tip)? => {
            let known = ledger::read(&repo.store)?;
            let identity = |record: &Record| (record.time, record.action, record.key().cloned());
            let known: std::collections::HashSet<_> = known.iter().map(identity).collect();
            records.retain(|record| !known.contains(&identity(record)));
            ledger::append(&repo.store, &records)?;
            unfinished::discard(&repo.store).map(|()| true)
        }
        _ => unfinished::record(&repo.store).map(|()| false),
    }
}

fn undo_steps(
    repo: &Repo,
    snapshots: &[Snapshot],
    done: &mut Recovered,
    console: &dyn Console,
) -> Result<()> {
    let mut applied = AppliedFiles::default();
    applied.spared_folders = snapshots.iter().flat_map(Snapshot::folders).collect();
    let (mut landing, mut observing, mut is_merging) = (None, None, false);
    let mut claimed = BTreeSet::new();
    if journal::has_lost_its_start(&repo.store)? {
        console.warn(
            "the journal is damaged, so a fix that was on trial may stay; `git diff` shows it",
        );
    }
    for step in journal::steps(&repo.store)? {
        match step {
            Step::Started { group } => done.commands_ended += usize::from(group.end_leftovers()),
            Step::Landing { from, tip, .. } => landing = Some((from, tip)),
            Step::Begin(info) => {
                repo.remove_hook_index_of(info.pid)?;
                // Nothing is worth holding up the work for.
                let claims = Claims::load(&repo.store).unwrap_or_default();
                claimed.extend(claims.made_since(info.started).map(|claim| claim.path.clone()));
            }
            Step::Observing { head, staged, dirty } => observing = Some((head, staged, dirty)),
            Step::Observed => observing = None,
            Step::Merging { staged } => {
                staged.iter().try_for_each(|blob| repo.write_blob(&blob.bytes).map(drop))?;
                is_merging = true;
            }
            step => applied.replay(step),
        }
    }
    claimed.iter().for_each(|path| applied.end_loan(path));
    // This brings the index up to a commit that was made, and drops our own locks.
    drop(repo.commit_lock_for_clean_up()?);
    if let Some((head, staged, _)) = &observing
        && repo.head()?.name == head.name
        && repo.head()? != *head
        && repo.moved_only_by(head, AGENT_REFLOG_MARK)?
    {
        repo.put_back(head, &staged.iter().cloned().collect())?;
    }
    let with_fix = applied.paths().cloned().collect();
    let rolled_back = match landing {
        Some((from, tip)) if repo.has_moved(&from, tip)? => Ok(Vec::new()),
        Some((from, _)) if is_merging => {
            let tree = repo.tree_of(repo.head()?.commit)?;
            let committed = repo.changes(repo.tree_of(from.commit)?, tree)?;
            committed.keys().for_each(|path| applied.forget(path));
            applied.roll_back(repo, console)
        }
        _ => roll_back(repo, applied, console),
    };
    done.kept = rolled_back.map_err(|error| after_failed_rollback(repo, &with_fix, error))?;
    if let Some((.., dirty)) = observing {
        // They may as well be edits that the user has made since.
        let unknown: Vec<_> =
            repo.status()?.paths().filter(|path| !dirty.contains(path)).cloned().collect();
        if !unknown.is_empty() {
            console.warn(&format!(
                "an agent was running, and may have changed {}; that is left in place",
                text::some_of(unknown)
            ));
        }
    }
    // From here on the files hold restored work, which these steps must not be applied to again.
    journal::mark_undone(&repo.store)
}

/// Puts back the work in all other files, and adds to the error where the rest is.
pub(super) fn after_failed_rollback(
    repo: &Repo,
    with_fix: &BTreeSet<RepoPath>,
    mut error: Error,
) -> Error {
    for snapshot in Snapshot::all(&repo.store).unwrap_or_default() {
        // `recover` tries again, and reports what is in the way.
        let _ = snapshot.restore_files(repo, with_fix);
        let dir = snapshot.dir.display();
        error =
            error.hint(format!("whatever is not back of your uncommitted work is safe in {dir}"));
    }
    error.hint("remove the cause, then run `git fix recover`")
}

/// Since the run died, someone may have staged or committed the fix, or checked out other files.
fn roll_back(repo: &Repo, mut applied: AppliedFiles, console: &dyn Console) -> Result<Vec<Kept>> {
    let paths: Vec<_> = applied.paths().cloned().collect();
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    repo.refuse_during_operation()?;
    repo.refuse_unmerged()?;
    let tree = repo.tree_of(repo.head()?.commit)?;
    let (staged, mut unstaged, mut taken) = (repo.index().staged(tree)?, Files::new(), Vec::new());
    for path in paths {
        let base = repo.file_entry(tree, &path)?;
        let is_as_it_was = match (applied.before(&path).and_then(Option::as_ref), base) {
            (Some(before), Some(base)) => is_blob(repo, &path, before, base.id)?,
            (before, base) => before.is_none() && base.is_none(),
        };
        if !is_as_it_was {
            // Unless it is work that stayed in place while an agent ran, which has no other copy.
            if !applied.is_lent(&path) && applied.follow_commit(repo, tree, &path)? {
                taken.push(path);
            }
        } else if let Some(&now) = staged.get(&path) {
            let entry = |tried: &Content| -> Result<Entry> {
                let mode = base.map_or(tried.mode(), |base| base.mode);
                Ok(Entry { mode, id: write_blob(repo, &path, tried)? })
            };
            let tried = applied.after(&path).map(entry).transpose()?;
            let without = merge_entries(repo, &path, [tried, now, base])?;
            unstaged.extend(without.map(|entry| (path, entry)));
        }
    }
    tell_committed(repo, &taken, console)?;
    staged::set_entries(repo, &unstaged)?;
    applied.roll_back(repo, console)
}

/// For a fix on trial that someone's commit has taken along.
pub(super) fn tell_committed(repo: &Repo, paths: &[RepoPath], console: &dyn Console) -> Result<()> {
    let Some(commit) = repo.head()?.commit.filter(|_| !paths.is_empty()) else { return Ok(()) };
    let (id, files) = (commit.short(), text::some_of(paths));
    let problem = format!(
        "{id} was committed meanwhile, with an untested change that was on trial in {files}"
    );
    console.warn(&problem);
    let words = Vec::from_iter(paths.iter().map(|path| text::shell_word(&repo.relative(path))));
    console.hint(&format!("see it with `git log -1 -p {id} -- {}`", words.join(" ")));
    // The warning stands, and a rollback must not wait for the ledger.
    let _ = ledger::append(&repo.store, &[Record::new(Action::Attempt, None).noting(problem)]);
    Ok(())
}

pub(super) fn restore(repo: &Repo, snapshot: Snapshot, console: &dyn Console) -> Result<Restored> {
    let dir = snapshot.dir.clone();
    let restored = snapshot.restore(repo).map_err(|error| {
        error
            .hint(format!("your uncommitted work is safe in {}", dir.display()))
            .hint("remove the cause, then run `git fix recover`")
    })?;
    for Kept { path, copy } in &restored.kept {
        console.warn(&format!(
            "{path} changed while your work in it was set aside, and the two collide; the newer \
             version is in place and yours is kept in {}",
            copy.display()
        ));
    }
    for path in &restored.not_deleted {
        console.warn(&format!("{path}, which you had deleted, changed meanwhile, so it stays"));
    }
    for path in &restored.not_staged {
        console.warn(&format!("the saved copy of what you had staged in {path} is damaged"));
    }
    if restored.was_rebuilt {
        console.warn(
            "the list of your set-aside work was damaged, so files that you had deleted are there \
             again, and index flags such as intent-to-add are not",
        );
    }
    Ok(restored)
}
