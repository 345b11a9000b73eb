//! `--worktree`: a run in a linked worktree of our own, which leaves the user's checkout untouched.

use crate::config::Config;
use crate::console::Console;
use crate::engine::{Permit, prepare};
use crate::error::{Error, Result};
use crate::repo::Repo;
use crate::text;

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
    let branch = branch.map_or_else(
        || format!("fix/{}", head.branch().map_or_else(|| start.short(), str::to_owned)),
        str::to_owned,
    );
    let site = repo.own_worktree("main", start)?;
    let permit = Permit::take(&site, console)?;
    // Fixes that are not merged yet are carried on from, and never dropped.
    let unmerged = repo
        .resolve(&format!("refs/heads/{branch}"))?
        .filter(|&tip| !repo.is_ancestor(tip, &start.to_string()).unwrap_or(false));
    if unmerged.map_or(Ok(false), |tip| {
        repo.is_ancestor(start, &tip.to_string()).map(|has_head| !has_head)
    })? {
        console.warn(&format!(
            "{branch} has fixes that are not merged, and lacks newer commits of {}",
            head.label()
        ));
    }
    site.reset_to(unmerged.unwrap_or(start), Some(&branch))?;
    console.note(&format!("working on {branch} in {}", site.root.display()));
    let result =
        prepare(&site, config.setup.as_deref(), &|_| Ok(())).and_then(|()| work(&site, &permit));
    // Detached, so that the user can check the branch out.
    let tip = site.head()?.commit.unwrap_or(start);
    if matches!(crate::engine::activity(&site.store)?, crate::engine::Activity::Idle) {
        site.reset_to(tip, None)?;
    }
    if tip != start {
        console.hint(&format!("take the fixes with `git merge {}`", text::shell_word(&branch)));
    }
    result
}
