//! What is half done right now. Each step is written here before it is taken.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Content;
use crate::error::Result;
use crate::ledger::Record;
use crate::path::RepoPath;
use crate::process::{Group, signal};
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
    Landing {
        from: Head,
        tip: Oid,
        records: Vec<Record>,
    },
}

fn file(store: &Store) -> PathBuf {
    store.local.join("journal.jsonl")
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
    Log::read(&file(store))
}

/// Leaves only the note of which run it was.
pub(super) fn forget_steps(store: &Store) -> Result<()> {
    let begin = steps(store)?.into_iter().find(|step| matches!(step, Step::Begin(_)));
    begin.map_or(Ok(()), |begin| store::save(&file(store), &begin))
}

pub(super) fn close(store: &Store) -> Result<()> {
    signal::crash_point();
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
    if !file(store).exists() {
        return Ok(Activity::Idle);
    }
    let info = steps(store)?
        .into_iter()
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
        log.append(&[Step::Begin(info)])?;
        Ok(Self { header: log.size()?, log })
    }

    pub fn note(&self, steps: &[Step]) -> Result<()> {
        self.log.append(steps)?;
        signal::crash_point();
        Ok(())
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
