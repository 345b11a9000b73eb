//! The repository's hooks around one commit, for `publish` and for fixes alike.

use std::ffi::OsStr;
use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::hook::has_other_work;
use crate::process::Exec;
use crate::repo::{Files, HookIndex, HookName, Oid, Repo};
use crate::{store, text};

/// Runs a hook and says whether it succeeded.
pub type Runner<'a> = &'a dyn Fn(Exec) -> Result<bool>;

pub const HOOK_FAILED: &str = "hook-failed";

pub struct Hooks<'a> {
    pub repo: &'a Repo,
    pub run: Runner<'a>,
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
    ) -> Result<()> {
        if !has_other_work(self.repo, name) || (self.run)(self.repo.hook(name, args, index)?)? {
            return Ok(());
        }
        Err(Error::refused(HOOK_FAILED, format!("the {name} hook rejected the commit")))
    }

    /// What the index holds after the hooks. It may hold only the `declared` paths.
    pub fn changes(index: &HookIndex<'_>, declared: &Files) -> Result<Files> {
        let changes = index.changes()?;
        let foreign: Vec<_> = changes.keys().filter(|path| !declared.contains_key(path)).collect();
        if foreign.is_empty() {
            return Ok(changes);
        }
        Err(Error::refused(
            HOOK_FAILED,
            format!("a hook staged {}, which this commit does not declare", text::some_of(foreign)),
        )
        .hint("declare that file too, or stop the hook from staging it"))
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
    pub fn prepare_message(&self, source: &[&str], index: &HookIndex<'_>) -> Result<()> {
        let file = self.message_file();
        let args: Vec<_> =
            [file.as_os_str()].into_iter().chain(source.iter().map(OsStr::new)).collect();
        self.call(HookName::PrepareCommitMsg, &args, Some(index))
    }

    pub fn check_message(&self, index: &HookIndex<'_>) -> Result<()> {
        self.call(HookName::CommitMsg, &[self.message_file().as_os_str()], Some(index))
    }

    /// Its failure changes nothing, as in git.
    pub fn after_commit(&self) {
        let _ = self.call(HookName::PostCommit, &[], None);
    }
}
