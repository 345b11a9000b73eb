//! The repository's hooks around one commit, for `publish` and for fixes alike.
//!
//! They see a private index, so nothing that they stage reaches the shared one.

use std::ffi::OsStr;
use std::path::PathBuf;

use super::has_other_work;
use crate::error::{Error, Result};
use crate::process::Exec;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{Files, HookIndex, HookName, Oid, Repo};
use crate::{store, text};

pub enum HookEnd {
    Passed,
    /// With the file that holds its output, unless that went to the terminal.
    Failed(Option<PathBuf>),
}

pub struct HookRejection {
    pub hook: HookName,
    pub problem: String,
    pub hint: Option<&'static str>,
    pub log: Option<PathBuf>,
}

pub enum HookStop {
    Rejected(HookRejection),
    Failed(Error),
}

impl From<Error> for HookStop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// For `publish`, which has one commit to make.
impl From<HookStop> for Error {
    fn from(stop: HookStop) -> Self {
        match stop {
            HookStop::Rejected(HookRejection { problem, hint, .. }) => {
                hint.into_iter().fold(Self::refused("hook-failed", problem), Self::hint)
            }
            HookStop::Failed(error) => error,
        }
    }
}

/// For a run of fixes, which goes on with the next.
impl From<HookStop> for Stop {
    fn from(stop: HookStop) -> Self {
        match stop {
            HookStop::Rejected(HookRejection { hook, problem, log, .. }) => {
                let cause = match hook {
                    HookName::PreCommit => Cause::PreCommitHook,
                    _ => Cause::MessageHook,
                };
                Self::Rejected(Rejection { log, ..Rejection::new(cause, problem) })
            }
            HookStop::Failed(error) => Self::Failed(error),
        }
    }
}

pub struct Hooks<'a> {
    pub repo: &'a Repo,
    pub run: &'a dyn Fn(Exec) -> Result<HookEnd>,
}

impl<'a> Hooks<'a> {
    pub fn has_any(repo: &Repo, names: &[HookName]) -> bool {
        names.iter().any(|&name| has_other_work(repo, name))
    }

    /// `tree` with `files`, for hooks to look at.
    pub fn index(&self, tree: Oid, files: &Files) -> Result<HookIndex<'a>> {
        let index = self.repo.hook_index(tree)?;
        index.index.set(files)?;
        self.repo.shield_other_files(&index, files)?;
        Ok(index)
    }

    pub fn call(
        &self,
        name: HookName,
        args: &[&OsStr],
        index: Option<&HookIndex<'_>>,
    ) -> Result<(), HookStop> {
        if !has_other_work(self.repo, name) {
            return Ok(());
        }
        match (self.run)(self.repo.hook(name, args, index)?)? {
            HookEnd::Passed => Ok(()),
            HookEnd::Failed(log) => Err(HookStop::Rejected(HookRejection {
                hook: name,
                problem: format!("the {name} hook rejected the commit"),
                hint: None,
                log,
            })),
        }
    }

    /// What the index holds after the hooks. It may hold only the `declared` paths.
    pub fn changes(index: &HookIndex<'_>, declared: &Files) -> Result<Files, HookStop> {
        let changes = index.changes()?;
        let foreign: Vec<_> = changes.keys().filter(|path| !declared.contains_key(path)).collect();
        if foreign.is_empty() {
            return Ok(changes);
        }
        Err(HookStop::Rejected(HookRejection {
            hook: HookName::PreCommit,
            problem: format!(
                "a hook staged {}, which this commit does not declare",
                text::some_of(foreign)
            ),
            hint: Some("declare that file too, or stop the hook from staging it"),
            log: None,
        }))
    }

    /// Not `COMMIT_EDITMSG` itself, which every writer shares; the name lets editors know the kind.
    pub fn message_file(&self) -> PathBuf {
        self.repo.store.local.join("COMMIT_EDITMSG")
    }

    pub fn write_message(&self, message: &[u8]) -> Result<()> {
        store::write(&self.message_file(), message)
    }

    pub fn read_message(&self) -> Result<Vec<u8>> {
        Ok(store::read(&self.message_file())?.unwrap_or_default())
    }

    /// `source` is what git passes after the file: `message`, or `commit` and `HEAD`, or nothing.
    pub fn prepare_message(&self, source: &[&str], index: &HookIndex<'_>) -> Result<(), HookStop> {
        let file = self.message_file();
        let args: Vec<_> =
            [file.as_os_str()].into_iter().chain(source.iter().map(OsStr::new)).collect();
        self.call(HookName::PrepareCommitMsg, &args, Some(index))
    }

    pub fn check_message(&self, index: &HookIndex<'_>) -> Result<(), HookStop> {
        self.call(HookName::CommitMsg, &[self.message_file().as_os_str()], Some(index))
    }

    /// Its failure changes nothing, as in git.
    pub fn after_commit(&self) {
        let _ = self.call(HookName::PostCommit, &[], None);
    }
}
