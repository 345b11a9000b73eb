//! One run at a time in a worktree. Whoever holds the lock has nothing of an earlier run to undo.

use super::journal::{self, RunInfo};
use super::recovery::{self, busy};
use crate::console::Console;
use crate::error::{Error, Result};
use crate::process::ROLE;
use crate::repo::Repo;
use crate::store::{self, Lock};

pub struct RunLock {
    pub(super) lock: Lock,
    /// Names the run in the ledger. All that is done under one name is undone together.
    pub run: String,
}

impl RunLock {
    /// Recovers whatever an earlier run left.
    pub fn take(repo: &Repo, console: &dyn Console) -> Result<Self> {
        if std::env::var_os(ROLE).is_some_and(|role| role == "fixer" || role == "judge") {
            let problem = "a fixer or judge cannot start another run of git fix";
            return Err(Error::refused("nested-run", problem)
                .hint("only edit the files; the run that started you tests and commits them"));
        }
        let lock = journal::lock(&repo.store)?.ok_or_else(|| busy(repo))?;
        recovery::recover_holding(repo, &lock, console)?;
        Ok(Self { lock, run: store::stamp() })
    }

    pub(super) fn info(&self, command: &str) -> RunInfo {
        RunInfo {
            run: self.run.clone(),
            command: command.into(),
            pid: std::process::id(),
            started: jiff::Timestamp::now(),
        }
    }
}
