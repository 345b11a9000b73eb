//! What each command does: queues and policy on top of the engine. Nothing here prints.

pub mod decide;
pub mod demo;
pub mod docket;
pub mod guard;
pub mod input;
pub mod publish;
mod tidy;
pub mod undo;
pub mod walk;

use crate::console::Console;
use crate::engine::{self, Activity, Recovered};
use crate::error::Result;
use crate::repo::Repo;

/// What every command that writes does first. `None` if a run is live.
pub fn recover(repo: &Repo, console: &dyn Console) -> Result<Option<Recovered>> {
    engine::recover(repo, console)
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
