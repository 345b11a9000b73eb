//! What each command does: queues and policy on top of the engine. Nothing here prints.

pub mod decide;
pub mod demo;
pub mod docket;
pub mod guard;
pub mod input;
pub mod pass;
pub mod publish;
pub mod spec;
mod tidy;
pub mod undo;
pub mod walk;
pub mod worktree;

use crate::console::{Console, Quiet};
use crate::engine::{self, Activity, Recovered};
use crate::error::Result;
use crate::repo::Repo;

/// What every command that writes does first. `None` if a run is live.
pub fn recover(repo: &Repo, console: &dyn Console) -> Result<Option<Recovered>> {
    let recovered = engine::recover(repo, console)?;
    if recovered.as_ref().is_some_and(|done| done.recovered) {
        update_reports(repo, console);
    }
    Ok(recovered)
}

/// Tells the last walk's reports what the ledger knows. One that has become unreadable is no
/// reason to fail a command that has done its own work.
pub fn update_reports(repo: &Repo, console: &dyn Console) {
    let updated = input::Input::last_walked(repo).and_then(|mut inputs| {
        inputs.retain(|input| input.origin.file.is_some());
        docket::Docket::load(repo, inputs, &Quiet)?.reconcile(repo, console)
    });
    if let Err(error) = updated {
        console.warn(&error.message);
    }
}

/// What every command that only reads does instead.
pub fn mention_waiting_work(repo: &Repo, console: &dyn Console) -> Result<()> {
    if matches!(engine::activity(&repo.store)?, Activity::Stopped(_))
        || repo.has_unfinished_commit()
    {
        console.warn(
            "a run of git fix was stopped, and uncommitted work may be waiting to be put back",
        );
        console.hint("run `git fix recover`");
    }
    Ok(())
}
