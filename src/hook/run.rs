//! The repository's hooks around one commit, for `publish` and for fixes alike.
//!
//! They see a private index, so nothing that they stage reaches the shared one.

use std::ffi::OsStr;
use std::path::PathBuf;

use super::{has_other_work, shield};
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::process::Exec;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{CommitFacts, Files, HookIndex, HookName, Oid, Repo, Rewritten};
use crate::text;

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
    pub commit: CommitFacts<'a>,
    /// Those that `--no-verify` turns off.
    pub skipped: &'a [HookName],
}

impl<'a> Hooks<'a> {
    pub fn new(repo: &'a Repo, run: &'a dyn Fn(Exec) -> Result<HookEnd>) -> Self {
        Self { repo, run, commit: CommitFacts::default(), skipped: &[] }
    }

    pub fn has_any(repo: &Repo, names: &[HookName]) -> bool {
        names.iter().any(|&name| has_other_work(repo, name))
    }

    pub fn may_run_lint_staged<'p>(repo: &Repo, files: impl Iterator<Item = &'p RepoPath>) -> bool {
        shield::may_run_lint_staged(repo, files)
    }

    pub fn runs(&self, name: HookName) -> bool {
        !self.skipped.contains(&name) && has_other_work(self.repo, name)
    }

    /// `tree` with the `declared` files, for hooks to look at.
    pub fn index(&self, tree: Oid, declared: &Files) -> Result<HookIndex<'a>> {
        let mut index = self.repo.hook_index(tree)?;
        index.index.set(&self.repo.changes_among(tree, declared)?)?;
        if self.runs(HookName::PreCommit) {
            shield::hide_other_files(self.repo, &mut index, declared)?;
        }
        Ok(index)
    }

    pub fn call(
        &self,
        name: HookName,
        args: &[&OsStr],
        index: Option<&HookIndex<'_>>,
    ) -> Result<(), HookStop> {
        if !self.runs(name) {
            return Ok(());
        }
        match (self.run)(self.repo.hook(name, args, index, self.commit)?)? {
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

    /// Its failure changes nothing, as in git.
    pub fn after_commit(&self, message: &[u8]) {
        if self.runs(HookName::PostCommit) {
            let _ = self.repo.show_message_to_hooks(message);
            let _ = self.call(HookName::PostCommit, &[], None);
        }
    }

    /// Tells notes and the `post-rewrite` hook. Neither can undo the commit.
    pub fn after_amend(&self, old: Oid, new: Oid) -> Result<()> {
        self.repo.copy_notes_after_amend(old, new)?;
        self.after_rewrite("amend", &[Rewritten { old, new }])
    }

    /// `command` is the one of git's that the hook is told of.
    pub fn after_rewrite(&self, command: &str, commits: &[Rewritten]) -> Result<()> {
        if self.runs(HookName::PostRewrite) {
            (self.run)(self.repo.post_rewrite_hook(command, commits, self.commit)?)?;
        }
        Ok(())
    }
}
