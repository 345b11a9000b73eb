//! Finishing or undoing what a run left half done. It can be killed and run again.

use serde::Serialize;

use super::applied::AppliedFiles;
use super::blobs::merge_entries;
use super::journal::{self, AGENT_REFLOG_MARK, Activity, Step};
use super::stash::Restored;
use super::{Content, Kept, Snapshot, staged};
use crate::console::Console;
use crate::error::{Error, Result};
use crate::ledger::{self, Record, unfinished};
use crate::path::RepoPath;
use crate::repo::{Entry, Files, Mode, Repo};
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
    let steps = journal::steps(&repo.store)?;
    let snapshots = Snapshot::all(&repo.store)?;
    let mut done = Recovered {
        recovered: !steps.is_empty() || !snapshots.is_empty() || repo.has_unfinished_commit(),
        ..Recovered::default()
    };
    if done.recovered {
        console.note("recovering from a run that was stopped");
        undo_steps(repo, steps, &mut done, console)?;
        tell_overwritten(&done.kept, console);
    }
    for snapshot in snapshots {
        let restored = restore(repo, &snapshot, console)?;
        console.note(&format!(
            "your uncommitted work is back ({})",
            text::count(restored.files, "file")
        ));
        done.files_restored += restored.files;
        done.kept.extend(restored.kept);
    }
    Snapshot::remove_unused(&repo.store)?;
    unfinished::record(&repo.store)?;
    journal::close(&repo.store)?;
    Ok(done)
}

fn undo_steps(
    repo: &Repo,
    steps: Vec<Step>,
    done: &mut Recovered,
    console: &dyn Console,
) -> Result<()> {
    let (mut applied, mut landing, mut observing) = (AppliedFiles::default(), None, None);
    for step in steps {
        match step {
            Step::Started { group } => done.commands_ended += usize::from(group.end_leftovers()),
            Step::Landing { from, tip, records } => landing = Some((from, tip, records)),
            Step::Begin(info) => repo.remove_hook_index_of(info.pid)?,
            Step::Observing { head, staged, dirty } => observing = Some((head, staged, dirty)),
            Step::Observed => observing = None,
            step => applied.replay(step),
        }
    }
    // This brings the index up to a commit that was made, and drops our own locks.
    drop(repo.commit_lock_for_clean_up()?);
    if let Some((head, staged, _)) = &observing
        && repo.head()?.name == head.name
        && repo.head()? != *head
        && repo.moved_only_by(head, AGENT_REFLOG_MARK)?
    {
        repo.put_back(head, &staged.iter().cloned().collect())?;
    }
    match landing {
        Some((from, tip, mut records)) if repo.has_moved(&from, tip)? => {
            let known = ledger::read(&repo.store)?;
            let identity = |record: &Record| (record.time, record.action, record.key().cloned());
            let known: std::collections::HashSet<_> = known.iter().map(identity).collect();
            records.retain(|record| !known.contains(&identity(record)));
            ledger::append(&repo.store, &records)?;
            unfinished::discard(&repo.store)?;
            done.commit_finished = true;
        }
        _ => done.kept = roll_back(repo, applied)?,
    }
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
    journal::forget_steps(&repo.store)
}

/// Since the run died, someone may have staged or committed the fix, or checked out other files.
fn roll_back(repo: &Repo, mut applied: AppliedFiles) -> Result<Vec<Kept>> {
    let paths: Vec<_> = applied.paths().cloned().collect();
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    repo.refuse_during_operation()?;
    repo.refuse_unmerged()?;
    let tree = repo.tree_of(repo.head()?.commit)?;
    let (staged, mut unstaged) = (repo.index().staged(tree)?, Files::new());
    for path in paths {
        let base = repo.file_entry(tree, &path)?;
        let before = applied.before(&path).and_then(Option::as_ref);
        if stored(repo, &path, before, base)? != base {
            // Unless it is work that stayed in place while an agent ran, which has no other copy.
            if !applied.is_lent(&path) {
                applied.forget(&path);
            }
        } else if let Some(&now) = staged.get(&path) {
            let tried = stored(repo, &path, applied.after(&path), base)?;
            let without = merge_entries(repo, &path, [tried, now, base])?;
            unstaged.extend(without.map(|entry| (path, entry)));
        }
    }
    staged::set_entries(repo, &unstaged)?;
    applied.roll_back(repo)
}

/// `content` as an entry, with the mode of `base`.
fn stored(
    repo: &Repo,
    path: &RepoPath,
    content: Option<&Content>,
    base: Option<Entry>,
) -> Result<Option<Entry>> {
    let Some(content) = content else { return Ok(None) };
    let mut id = repo.write_blob(&content.bytes)?;
    if content.mode() != Mode::Symlink && base.is_none_or(|base| base.id != id) {
        id = repo.write_converted(path, &content.bytes)?;
    }
    Ok(Some(Entry { mode: base.map_or(content.mode(), |base| base.mode), id }))
}

pub(super) fn tell_overwritten(kept: &[Kept], console: &dyn Console) {
    for Kept { path, copy } in kept {
        console.warn(&format!(
            "{path} had changed on top of a fix that was rolled back; that version is kept in {}",
            copy.display()
        ));
    }
}

pub(super) fn restore(repo: &Repo, snapshot: &Snapshot, console: &dyn Console) -> Result<Restored> {
    let restored = snapshot.restore(repo).map_err(|error| {
        error
            .hint(format!("your uncommitted work is safe in {}", snapshot.dir.display()))
            .hint("remove the cause, then run `git fix recover`")
    })?;
    for Kept { path, copy } in &restored.kept {
        console.warn(&format!(
            "{path} changed while your work in it was set aside, and the two collide; the newer version is in place and yours is kept in {}",
            copy.display()
        ));
    }
    if let Some(dir) = &restored.displaced {
        console.note(&format!(
            "what the gates wrote in the place of your untracked files is in {}",
            dir.display()
        ));
    }
    Ok(restored)
}
