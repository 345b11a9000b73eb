//! What is half done right now. Each step is written here before it is taken, and is flushed to disk
//! before a file is overwritten or a branch moves.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Content;
use crate::error::{Context as _, Result};
use crate::ledger::Record;
use crate::path::RepoPath;
use crate::process::{Group, os, signal};
use crate::repo::{Entry, Head, Oid};
use crate::store::{self, Lock, Log, Store};

/// Marks the reflog entries of the commits that an agent makes by itself.
pub(super) const AGENT_REFLOG_MARK: &str = "git-fix agent";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunInfo {
    pub run: String,
    pub command: String,
    pub pid: u32,
    pub started: Timestamp,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub(super) enum Step {
    Begin(RunInfo),
    Started {
        group: Group,
    },
    /// A file as it was before the fix.
    Opened {
        path: RepoPath,
        content: Option<Content>,
    },
    Wrote {
        path: RepoPath,
        content: Option<Content>,
    },
    /// A formatter, a hook or a fixer may write anything to this file.
    Lent {
        path: RepoPath,
    },
    /// An agent is running, which may change any file and commit.
    Observing {
        head: Head,
        staged: Vec<(RepoPath, Option<Entry>)>,
        dirty: BTreeSet<RepoPath>,
    },
    Observed,
    /// The files that follow get a tested fix on top of the user's work, just before it lands.
    Merging {
        /// The blobs of what is staged on top of the fix. Nothing leads to them until the index is
        /// in place, so a garbage collection may take them.
        staged: Vec<Content>,
    },
    Landing {
        from: Head,
        tip: Oid,
        records: Vec<Record>,
    },
}

fn file(store: &Store) -> PathBuf {
    store.local.join("journal.jsonl")
}

/// The journal, once its files have been rolled back and only the ledger is left to write.
fn undone_file(store: &Store) -> PathBuf {
    store.local.join("journal.undone.jsonl")
}

fn lock_file(store: &Store) -> PathBuf {
    store.local.join("run.lock")
}

/// The right to run in this worktree. `None` if a live process has it.
pub(super) fn lock(store: &Store) -> Result<Option<Lock>> {
    // `status` holds it for an instant to look.
    Lock::take(&lock_file(store), Duration::from_millis(100))
}

pub(super) fn steps(store: &Store) -> Result<Vec<Step>> {
    Log::read_whole_records(&file(store))
}

/// Its steps are never undone again. This needs no room on the disk.
pub(super) fn mark_undone(store: &Store) -> Result<()> {
    signal::crash_point();
    let renamed = store::if_present(std::fs::rename(file(store), undone_file(store)));
    renamed.map(drop).cannot("move", file(store).display())
}

pub(super) fn undone_steps(store: &Store) -> Result<Vec<Step>> {
    Log::read_whole_records(&undone_file(store))
}

pub(super) fn has_lost_its_start(store: &Store) -> Result<bool> {
    Ok(file(store).exists() && !matches!(steps(store)?.first(), Some(Step::Begin(_))))
}

/// After an error in mid-landing, only recovery can tell whether the commit was made.
pub(super) fn is_landing(store: &Store) -> Result<bool> {
    Ok(steps(store)?.iter().any(|step| matches!(step, Step::Landing { .. })))
}

pub(super) fn is_open(store: &Store) -> bool {
    file(store).exists() || undone_file(store).exists()
}

pub(super) fn close(store: &Store) -> Result<()> {
    signal::crash_point();
    store::remove(&undone_file(store))?;
    store::remove(&file(store))
}

#[derive(Debug, Clone)]
pub enum Activity {
    Idle,
    Running(Option<RunInfo>),
    /// It died, or could not put everything back.
    Stopped(Option<RunInfo>),
}

/// Reads only.
pub fn activity(store: &Store) -> Result<Activity> {
    if !is_open(store) {
        return Ok(Activity::Idle);
    }
    let info = (steps(store)?.into_iter().chain(undone_steps(store)?))
        .find_map(|step| if let Step::Begin(info) = step { Some(info) } else { None });
    Ok(if Lock::is_held(&lock_file(store)) {
        Activity::Running(info)
    } else {
        Activity::Stopped(info)
    })
}

/// The files in which a fix is being tried.
pub fn files_under_test(store: &Store) -> Result<Vec<RepoPath>> {
    let opened = |step| if let Step::Opened { path, .. } = step { Some(path) } else { None };
    Ok(steps(store)?.into_iter().filter_map(opened).collect())
}

pub(super) struct Journal {
    log: Log,
    header: u64,
}

impl Journal {
    pub fn begin(store: &Store, info: RunInfo) -> Result<Self> {
        let log = Log::open(&file(store))?;
        // It will hold the text of files.
        os::set_mode(&file(store), 0o600).cannot("write", file(store).display())?;
        log.append(&[Step::Begin(info)])?;
        Ok(Self { header: log.size()?, log })
    }

    pub fn note(&self, steps: &[Step]) -> Result<()> {
        self.log.append(steps)?;
        signal::crash_point();
        Ok(())
    }

    pub fn flush(&self) -> Result<()> {
        self.log.flush()
    }

    pub fn watch(&self, group: &Group) -> Result<()> {
        self.note(&[Step::Started { group: group.clone() }])
    }

    /// Nothing is half done any more.
    pub fn settle(&self) -> Result<()> {
        signal::crash_point();
        self.log.truncate(self.header)
    }
}
