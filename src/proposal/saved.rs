//! What a fixer has finished, kept until it is dealt with, so that nothing is paid for twice.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::agent::{Agent, Task};
use crate::error::Result;
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::process::os;
use crate::rejection::Cause;
use crate::store::{self, Store};
use crate::text;
use crate::workspace::Changes;

#[derive(Clone, Serialize, Deserialize)]
pub struct Saved {
    pub changes: Changes,
    pub answer: String,
    /// The ignored files that the fixer changed too.
    pub ignored: BTreeSet<RepoPath>,
}

#[derive(Serialize, Deserialize)]
struct Refused {
    all: Vec<Saved>,
}

/// The attempt that a run's budget did not pay for, and why those before it failed.
#[derive(Serialize, Deserialize)]
pub struct Unpaid {
    pub attempt: usize,
    pub failures: Vec<String>,
}

/// Where the answer to one question is kept.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Slot {
    folder: PathBuf,
    name: String,
}

pub fn folder(store: &Store) -> PathBuf {
    store.shared.join("finished")
}

fn folder_of(store: &Store, finding: &Key) -> PathBuf {
    folder(store).join(text::digest(&[finding.0.as_bytes()]))
}

/// Changes that policy refused outlast the attempts that came after them.
fn refused_beside(folder: &Path) -> PathBuf {
    folder.with_added_extension("refused")
}

pub fn has_any(store: &Store, finding: &Key) -> bool {
    let folder = folder_of(store, finding);
    folder.exists() || refused_beside(&folder).exists()
}

/// The next run asks the fixer anew, unless it allows a change that was refused.
pub fn forget_attempts(store: &Store, finding: &Key) -> Result<()> {
    store::remove_dir(&folder_of(store, finding))
}

pub fn forget_all(store: &Store, finding: &Key) -> Result<()> {
    forget_attempts(store, finding)?;
    store::remove_dir(&refused_beside(&folder_of(store, finding)))
}

impl Slot {
    /// For this fixer's answer to this question.
    pub fn of(store: &Store, fixer: &Agent, task: &Task) -> Self {
        let Task { phase, request, title, why, goal, instruction, .. } = task;
        let question =
            format!("{:?}", (&fixer.command, phase, request, title, why, goal, instruction));
        Self { folder: folder_of(store, &task.finding), name: text::digest(&[question.as_bytes()]) }
    }

    /// For the last change that the judges rejected, which only an override takes up again.
    /// `edit` is the user's own, which that change began with.
    pub fn of_rejected(store: &Store, finding: &Key, edit: &Changes) -> Self {
        let folder = folder_of(store, finding).with_added_extension("rejected");
        Self { folder, name: text::digest(&[edit.diff().as_bytes()]) }
    }

    fn file(&self) -> PathBuf {
        self.folder.join(format!("{}.json", self.name))
    }

    fn unpaid_file(&self) -> PathBuf {
        self.file().with_extension("unpaid")
    }

    fn refused_file(&self) -> PathBuf {
        refused_beside(&self.folder).join(format!("{}.json", self.name))
    }

    pub fn load(&self) -> Result<Option<Saved>> {
        store::load_if_whole(&self.file())
    }

    pub fn save(&self, saved: &Saved) -> Result<()> {
        os::make_private_dir(&self.folder)?;
        store::save(&self.file(), saved)
    }

    pub fn clear(&self) -> Result<()> {
        store::remove(&self.file())
    }

    pub fn unpaid(&self) -> Result<Option<Unpaid>> {
        store::load_if_whole(&self.unpaid_file())
    }

    pub fn save_unpaid(&self, task: &Task) -> Result<()> {
        os::make_private_dir(&self.folder)?;
        store::save(
            &self.unpaid_file(),
            &Unpaid { attempt: task.attempt, failures: task.failures.clone() },
        )
    }

    /// The latest comes last.
    pub fn refused(&self) -> Result<Vec<Saved>> {
        Ok(store::load_if_whole(&self.refused_file())?.map_or(Vec::new(), |Refused { all }| all))
    }

    pub fn save_refused(&self, all: Vec<Saved>) -> Result<()> {
        os::make_private_dir(&refused_beside(&self.folder))?;
        store::save(&self.refused_file(), &Refused { all })
    }

    /// For when the attempt with this number has failed.
    pub fn close_attempt(&self, attempt: usize, cause: Cause) -> Result<()> {
        if let Some(saved) = self.load()?.filter(|_| cause == Cause::Policy) {
            let earlier = if attempt > 1 { self.refused()? } else { Vec::new() };
            self.save_refused([earlier, vec![saved]].concat())?;
            self.clear()?;
        }
        store::remove(&self.unpaid_file())
    }
}
