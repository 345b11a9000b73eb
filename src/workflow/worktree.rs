//! `--worktree`: a run in a linked worktree of our own, which leaves the user's checkout untouched.

use crate::config::Config;
use crate::console::Console;
use crate::engine::{self, Activity, Permit, Recovered, prepare};
use crate::error::{Error, Result};
use crate::repo::Repo;
use crate::text;
use crate::wip::{Keeper, disk};

/// Copies what someone has edited there, which the next checkout would discard.
fn keep_edits(site: &Repo, console: &dyn Console) -> Result<()> {
    let keeper = Keeper::new(&site.store);
    for path in site.status()?.tracked.keys() {
        if let Some(content) = disk::read(&site.root, path)? {
            let copy = keeper.keep(path, &content)?.copy;
            console.warn(&format!(
                "{path} was edited in the worktree; that version is kept in {}",
                copy.display()
            ));
        }
    }
    Ok(())
}

/// Recovers each worktree of ours, and frees the branch that a dead run left checked out there.
pub fn recover(repo: &Repo, console: &dyn Console) -> Result<Vec<Recovered>> {
    let mut all = Vec::new();
    for site in repo.own_worktrees()? {
        all.extend(engine::recover(&site, console)?);
        let head = site.head()?;
        if let (Some(_), Some(tip), Ok(_permit)) =
            (head.branch(), head.commit, Permit::take(&site, console))
        {
            keep_edits(&site, console)?;
            site.reset_to(tip, None)?;
        }
    }
    Ok(all)
}

/// Runs `work` there, on `branch` or on `fix/` and the current branch's name.
pub fn within<T>(
    repo: &Repo,
    console: &dyn Console,
    config: &Config,
    branch: Option<&str>,
    work: impl FnOnce(&Repo, &Permit) -> Result<T>,
) -> Result<T> {
    let head = repo.head()?;
    let start = head.commit.ok_or_else(|| {
        Error::refused("no-commits", "this branch has no commits yet, so there is nothing to fix")
    })?;
    let is_named = branch.is_some();
    let branch = branch.map_or_else(
        || format!("fix/{}", head.branch().map_or_else(|| start.short(), str::to_owned)),
        str::to_owned,
    );
    let mut site = repo.own_worktree("main", start)?;
    let permit = Permit::take(&site, console)?;
    let is_merged = |tip| repo.is_ancestor(tip, &start.to_string());
    // Only our own branch starts afresh, and only once its fixes are merged.
    let base = match repo.resolve(&format!("refs/heads/{branch}"))? {
        Some(tip) if is_named || !is_merged(tip)? => tip,
        _ => start,
    };
    if !repo.is_ancestor(start, &base.to_string())? {
        console.warn(&format!("{branch} lacks newer commits of {}", head.label()));
    }
    keep_edits(&site, console)?;
    site.reset_to(base, Some(&branch))?;
    console.note(&format!("working on {branch} in {}", site.root.display()));
    let result = prepare(&site, &permit, config.setup.as_deref()).and_then(|()| {
        site.borrow_hooks(repo);
        work(&site, &permit)
    });
    // Detached, so that the user can check the branch out.
    let tip = site.head()?.commit.unwrap_or(start);
    if matches!(engine::activity(&site.store)?, Activity::Idle) {
        site.reset_to(tip, None)?;
    }
    if !is_merged(tip)? {
        console.hint(&format!("take the fixes with `git merge {}`", text::shell_word(&branch)));
    }
    result
}
