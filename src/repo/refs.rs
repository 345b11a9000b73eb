//! HEAD, branches, and operations that git has in progress.

use gix::refs::{Target, file};
use serde::{Deserialize, Serialize};

use super::{Oid, Repo};
use crate::error::{Context as _, Error, Result};
use crate::process::{Running, Watch};
use crate::store;

const PREPARED_MESSAGES: [&str; 2] = ["MERGE_MSG", "SQUASH_MSG"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// The branch's full name, or `HEAD` when detached.
    pub name: String,
    /// `None` before the first commit.
    pub commit: Option<Oid>,
}

impl Head {
    pub fn branch(&self) -> Option<&str> {
        self.name.strip_prefix("refs/heads/")
    }

    pub fn label(&self) -> &str {
        self.branch().unwrap_or("detached HEAD")
    }
}

impl Repo {
    pub(super) fn uses_reftable(&self) -> bool {
        self.common_dir.join("reftable").is_dir()
    }

    pub fn head(&self) -> Result<Head> {
        if self.uses_reftable() {
            let name = self.git(["symbolic-ref", "-q", "HEAD"]).line();
            let name = name.unwrap_or_else(|_| "HEAD".into());
            return Ok(Head { commit: self.resolve(&name)?, name });
        }
        let mut name = String::from("HEAD");
        // As deep as git follows symbolic refs.
        for _ in 0..5 {
            let dir = if name == "HEAD" { &self.git_dir } else { &self.common_dir };
            let found = file::Store::at(dir.clone(), self.hash).try_find(name.as_str());
            match found.cannot("read", &name)?.map(|found| found.target) {
                Some(Target::Symbolic(next)) => name = next.as_bstr().to_string(),
                Some(Target::Object(id)) => return Ok(Head { name, commit: Some(Oid(id)) }),
                None => return Ok(Head { name, commit: None }),
            }
        }
        Err(Error::system("git", "HEAD is a loop of symbolic refs"))
    }

    /// The commit that a revision names, if any.
    pub fn resolve(&self, revision: &str) -> Result<Option<Oid>> {
        let parse = self.git(["rev-parse", "-q", "--verify", "--end-of-options"]);
        let output = parse.arg(format!("{revision}^{{commit}}")).output()?;
        output.succeeded().then(|| Oid::parse(&output.stdout)).transpose()
    }

    pub fn tree_of(&self, commit: Option<Oid>) -> Result<Oid> {
        commit.map_or_else(|| Ok(self.empty_tree()), |commit| Ok(self.commit(commit)?.tree))
    }

    /// It does nothing until `move_ref` tells it what to move.
    pub(super) fn start_mover(&self, why: &str) -> Result<Running> {
        self.git(["update-ref", "--no-deref", "-z", "--stdin", "-m", why]).input("").start()
    }

    /// Compare and swap, with the reflog and the `reference-transaction` hook. `false` if the ref
    /// had moved.
    pub(super) fn move_ref(
        &self,
        from: &Head,
        to: Oid,
        mover: Running,
        watch: Watch<'_>,
    ) -> Result<bool> {
        let old = from.commit.unwrap_or(Oid(self.hash.null()));
        let running = mover.input(format!("update {}\0{to}\0{old}\0", from.name));
        watch(&running.group())?;
        let output = running.finish()?;
        if !output.succeeded() && self.head()? != *from {
            return Ok(false);
        }
        output.checked().map(|_| true)
    }

    /// The merge, rebase, cherry-pick or revert that is under way, by git's name for it.
    pub fn operation(&self) -> Result<Option<&'static str>> {
        let folders = [
            ("rebase-apply/applying", "am"),
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
        ];
        let heads = [
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        let on_disk = |(name, _): &(&str, &str)| self.git_dir.join(name).exists();
        if let Some((_, operation)) = folders.into_iter().chain(heads).find(on_disk) {
            return Ok(Some(operation));
        }
        if let Ok(todo) = std::fs::read(self.git_dir.join("sequencer/todo")) {
            return Ok(Some(if todo.starts_with(b"revert") { "revert" } else { "cherry-pick" }));
        }
        for (name, operation) in heads.into_iter().skip(1).filter(|_| self.uses_reftable()) {
            if self.resolve(name)?.is_some() {
                return Ok(Some(operation));
            }
        }
        Ok(None)
    }

    pub fn refuse_during_operation(&self) -> Result<()> {
        let Some(operation) = self.operation()? else { return Ok(()) };
        let what = if operation == "am" { "patch series" } else { operation };
        Err(Error::refused("operation-in-progress", format!("a {what} is in progress")).hint(format!(
            "finish it with `git {operation} --continue`, or drop it with `git {operation} --abort`"
        )))
    }

    /// As any commit does. Left behind, it would pass the next commit off as git's own.
    pub fn forget_prepared_message(&self) -> Result<()> {
        PREPARED_MESSAGES.iter().try_for_each(|name| store::remove(&self.git_dir.join(name)))
    }

    /// Whether git itself prepared the commit being made. A squash merge and a clean revert leave
    /// nothing but their message.
    pub fn is_replaying(&self) -> Result<bool> {
        let prepared = PREPARED_MESSAGES.iter().any(|name| self.git_dir.join(name).exists());
        Ok(prepared || self.operation()?.is_some())
    }
}
