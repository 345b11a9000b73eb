//! Changes that a fixer has finished, kept until they are dealt with, so that none is paid for twice.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::agent::{Agent, Task};
use crate::error::Result;
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::process::os;
use crate::store::{self, Store};
use crate::text;
use crate::workspace::Changes;

#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub changes: Changes,
    pub answer: String,
    /// The ignored files that the fixer changed too.
    pub ignored: BTreeSet<RepoPath>,
}

/// Where one change is kept.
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

pub fn has_any(store: &Store, finding: &Key) -> bool {
    folder_of(store, finding).exists()
}

/// The next run asks the fixer anew.
pub fn forget(store: &Store, finding: &Key) -> Result<()> {
    store::remove_dir(&folder_of(store, finding))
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

    pub fn is_filled(&self) -> bool {
        self.file().exists()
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
}
