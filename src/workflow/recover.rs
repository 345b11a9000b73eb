//! `recover`, and what other commands do about a run that was stopped: those that write recover
//! first, and those that only read say that work is waiting.

use crate::console::{Console, Quiet};
use crate::error::Result;
use crate::queue::Queue;
use crate::queue::input::Input;
use crate::repo::Repo;
use crate::workspace::{self, Activity, Recovered, worktree};

/// This checkout, and our own worktrees. Refused while a run is live.
pub fn everywhere(repo: &Repo, console: &dyn Console) -> Result<Recovered> {
    let mut done = here(repo, console)?.ok_or_else(|| workspace::busy(repo))?;
    for there in worktree::recover(repo, console)? {
        done.recovered |= there.recovered;
        done.commands_ended += there.commands_ended;
        done.commit_finished |= there.commit_finished;
    }
    Ok(done)
}

/// `None` if a run is live.
pub fn here(repo: &Repo, console: &dyn Console) -> Result<Option<Recovered>> {
    let recovered = workspace::recover(repo, console)?;
    if recovered.as_ref().is_some_and(|done| done.recovered) {
        update_reports(repo, console);
    }
    Ok(recovered)
}

/// Tells the last walk's reports what the ledger knows. One that has become unreadable is no
/// reason to fail a command that has done its own work.
pub fn update_reports(repo: &Repo, console: &dyn Console) {
    let updated = Input::last_walked(repo).and_then(|mut inputs| {
        inputs.retain(|input| input.origin.file.is_some());
        Queue::load(repo, inputs, &Quiet)?.reconcile(repo, console)
    });
    if let Err(error) = updated {
        console.warn(&error.message);
    }
}

pub(super) const WAITING: &str =
    "a run of git fix was stopped, and uncommitted work may be waiting to be put back";

pub(super) fn is_work_waiting(repo: &Repo) -> Result<bool> {
    let is_stopped = matches!(workspace::activity(&repo.store)?, Activity::Stopped(_));
    Ok(is_stopped || repo.has_unfinished_commit())
}

pub fn mention_waiting_work(repo: &Repo, console: &dyn Console) -> Result<()> {
    if is_work_waiting(repo)? {
        console.warn(WAITING);
        console.hint("run `git fix recover`");
    }
    Ok(())
}
