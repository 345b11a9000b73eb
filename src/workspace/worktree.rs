//! Linked worktrees of our own, for `--worktree`, `--jobs` and `--wip isolate`. The user's checkout is not touched,
//! and an edit that someone made in one of ours is kept before a run resets it.

use super::isolation::{Placement, discard};
use super::journal::{self, Journal};
use super::options::no_commits;
use super::{Activity, Content, Keeper, Recovered, RunLock, content_of, disk};
use crate::console::{Console, Quiet};
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::process::{Job, ROLE, Watch, signal};
use crate::repo::{Files, Head, Oid, Repo};
use crate::text;

pub(super) const LACKS_FILES: &str = "a worktree has no ignored or untracked files and no submodules; a \
                               `setup:` command can add them";

/// The branch of a run that names none.
pub fn default_branch(head: &Head) -> Option<String> {
    let name = head.branch().map(str::to_owned).or(head.commit.map(Oid::short))?;
    Some(format!("fix/{name}"))
}

/// The branch that a run there works on, and the commit that it starts from.
pub fn starting_point(repo: &Repo, named: Option<&str>) -> Result<(String, Oid)> {
    let head = repo.head()?;
    let (start, default) = head.commit.zip(default_branch(&head)).ok_or_else(no_commits)?;
    let branch = named.map_or(default, str::to_owned);
    // Only our own branch starts afresh, and only once its fixes are merged.
    let base = match repo.resolve(&format!("refs/heads/{branch}"))? {
        Some(tip) if named.is_some() || !repo.is_ancestor(tip, &start.to_string())? => tip,
        _ => start,
    };
    Ok((branch, base))
}

/// Runs `work` there, on the `named` branch or the default one, after the `setup` command.
pub fn within<T>(
    repo: &Repo,
    console: &dyn Console,
    setup: Option<&str>,
    named: Option<&str>,
    work: impl FnOnce(&Repo, &RunLock) -> Result<T>,
) -> Result<T> {
    let head = repo.head()?;
    let start = head.commit.ok_or_else(no_commits)?;
    let mut worktree = repo.own_worktree("main", start)?;
    let lock = RunLock::take(&worktree, console)?;
    let (branch, base) = starting_point(repo, named)?;
    if !repo.is_ancestor(start, &base.to_string())? {
        console.warn(&format!("{branch} lacks newer commits of {}", head.label()));
    }
    worktree.refuse_if_checked_out_elsewhere(&format!("refs/heads/{branch}"))?;
    keep_edits(&worktree, console)?;
    worktree.reset_to(base, Some(&branch))?;
    console.note(&format!("working on {branch} in {}", worktree.root.display()));
    let result = set_up_before_run(&worktree, &lock, setup).and_then(|()| {
        worktree.borrow_hooks(repo);
        work(&worktree, &lock)
    });
    // Detached, so that the user can check the branch out.
    let tip = worktree.head()?.commit.unwrap_or(start);
    if matches!(journal::activity(&worktree.store)?, Activity::Idle) {
        worktree.reset_to(tip, None)?;
    }
    if !repo.is_ancestor(tip, &start.to_string())? {
        console.hint(&format!("take the fixes with `git merge {}`", text::shell_word(&branch)));
    }
    result
}

/// Recovers each worktree of ours, and frees the branch that a dead run left checked out there.
pub fn recover(repo: &Repo, console: &dyn Console) -> Result<Vec<Recovered>> {
    let mut all = Vec::new();
    for worktree in repo.own_worktrees()? {
        let console = if worktree.is_fixers_worktree() { &Quiet } else { console };
        all.extend(super::recover(&worktree, console)?);
        let head = worktree.head()?;
        let Ok(_lock) = RunLock::take(&worktree, console) else { continue };
        if worktree.is_codemods_worktree() {
            discard(repo, &worktree)?;
            continue;
        }
        Placement::of(&worktree).withdraw()?;
        if let (Some(_), Some(tip)) = (head.branch(), head.commit) {
            keep_edits(&worktree, console)?;
            worktree.reset_to(tip, None)?;
        }
    }
    Ok(all)
}

/// Copies what someone has edited there, which the next checkout would discard.
pub(super) fn keep_edits(worktree: &Repo, console: &dyn Console) -> Result<()> {
    let keeper = Keeper::new(worktree);
    for path in worktree.status()?.tracked.keys() {
        if let Some(content) = disk::read(worktree, path)? {
            let copy = keeper.keep(path, &content)?.copy;
            console.warn(&format!(
                "{path} was edited in the worktree; that version is kept in {}",
                copy.display()
            ));
        }
    }
    Ok(())
}

/// With a journal of its own, so that `recover` can end the command.
pub(super) fn set_up_before_run(
    worktree: &Repo,
    lock: &RunLock,
    setup: Option<&str>,
) -> Result<()> {
    if setup.is_none() {
        return Ok(());
    }
    let journal = Journal::begin(&worktree.store, lock.info("walk"))?;
    let prepared = set_up(worktree, setup, &|group| journal.watch(group));
    journal::close(&worktree.store).and(prepared)
}

/// Runs the `setup:` command, if there is one.
pub fn set_up(worktree: &Repo, setup: Option<&str>, watch: Watch<'_>) -> Result<()> {
    let Some(command) = setup else { return Ok(()) };
    signal::defer();
    let job = Job::shell(command, &worktree.root).with(&worktree.environment).env(ROLE, "setup");
    let finished = job.run(&worktree.store.local.join("setup.log"), watch)?;
    if finished.ended.succeeded() {
        return Ok(());
    }
    let problem = format!(
        "the setup command {} in {}, so no fix was tried\n{}",
        finished.ended,
        worktree.root.display(),
        text::last_lines(&finished.tail(), 10)
    );
    Err(Error::input("setup-failed", problem.trim_end()))
}

/// Puts a tree there, as a commit on `parent` that no branch holds.
pub fn check_out(worktree: &Repo, tree: Oid, parent: Option<Oid>) -> Result<()> {
    reset(worktree, worktree.write_scratch_commit(tree, parent)?)
}

/// Puts a commit there, on no branch. Changes to tracked files are discarded.
pub(super) fn reset(worktree: &Repo, commit: Oid) -> Result<()> {
    let [old, new] = [worktree.head()?.commit, Some(commit)].map(|it| worktree.tree_of(it));
    let (old, new) = (old?, new?);
    let changed = if old == new { Files::new() } else { worktree.changes(old, new)? };
    worktree.reset_to(commit, None)?;
    changed.keys().for_each(|path| disk::forget_bytecode(&worktree.file(path)));
    Ok(())
}

/// Makes the user's edit of `file` there too, where the branch may have another version of it.
pub fn copy_edit(repo: &Repo, worktree: &Repo, file: &RepoPath) -> Result<()> {
    let committed = repo.file_entry(repo.tree_of(repo.head()?.commit)?, file)?;
    let committed = committed.map(|entry| content_of(repo, file, entry)).transpose()?;
    let (edited, there) = (disk::read(repo, file)?, disk::read(worktree, file)?);
    let Some(merged) = Content::merge(committed.as_ref(), there.as_ref(), edited.as_ref()) else {
        let problem = format!("your edit collides with the worktree's version of {file}");
        return Err(Error::refused("wip-conflict", problem)
            .hint("merge the worktree's branch first, or name a new one with `--branch NAME`"));
    };
    disk::write(worktree, file, merged.as_ref())?;
    // Staged, so that the next checkout there takes a new file away again.
    let commit_lock = worktree.commit_lock_for_clean_up()?;
    let lock = commit_lock.lock_index()?;
    lock.index().stage([file])?;
    lock.write()
}
