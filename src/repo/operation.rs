//! What git has in progress: a merge, a rebase or the like, or a change that it has prepared.

use std::collections::BTreeSet;

use super::{Files, Oid, Repo, fields};
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::store;

const PREPARED_MESSAGES: [&str; 2] = ["MERGE_MSG", "SQUASH_MSG"];

/// What `merge --squash`, `cherry-pick -n` or a clean revert has staged for the next commit.
pub struct PreparedChange {
    /// The tree that `files` are changes to.
    pub base: Oid,
    pub files: Files,
    /// Those that had a conflict.
    pub resolved: BTreeSet<RepoPath>,
    pub is_squash: bool,
}

impl Repo {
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

    /// As any commit does.
    pub fn forget_prepared_message(&self) -> Result<()> {
        PREPARED_MESSAGES.iter().try_for_each(|name| store::remove(&self.git_dir.join(name)))
    }

    /// Whether an interactive rebase has stopped at an `edit`, with that commit made.
    pub fn is_at_edit_stop(&self) -> Result<bool> {
        let has = |name| self.git_dir.join(name).exists();
        if !has("rebase-merge/amend") || has("MERGE_HEAD") || has("CHERRY_PICK_HEAD") {
            return Ok(false);
        }
        // A `fixup` with a conflict leaves that file too.
        let done = store::read(&self.git_dir.join("rebase-merge/done"))?.unwrap_or_default();
        let done = String::from_utf8_lossy(&done);
        let command = done.lines().last().and_then(|line| line.split_whitespace().next());
        Ok(matches!(command, Some("edit" | "e")))
    }

    pub fn has_prepared_message(&self) -> bool {
        PREPARED_MESSAGES.iter().any(|name| self.git_dir.join(name).exists())
    }

    /// The changes that a prepared message may belong to. Git keeps the tree of its last merge, and
    /// where a squash needed no merge, the message names the commit.
    pub fn prepared_changes(&self, head: Oid) -> Result<Vec<PreparedChange>> {
        let id = |args: &[&str]| self.git(args).line().and_then(Oid::parse).ok();
        let merged = id(&["rev-parse", "-q", "--verify", "AUTO_MERGE^{tree}"]);
        let message = store::read(&self.git_dir.join("SQUASH_MSG"))?;
        let squashed = message.as_ref().and_then(|message| {
            let mut lines = message.split(|&b| b == b'\n');
            let tip = lines.find_map(|line| Oid::parse(line.strip_prefix(b"commit ")?).ok())?;
            Some((id(&["merge-base", &head.to_string(), &tip.to_string()])?, tip))
        });
        let undo = self.git(["ls-files", "-z", "--resolve-undo"]).run()?;
        let path = |row: &[u8]| RepoPath::new(row.splitn(2, |&b| b == b'\t').nth(1)?);
        let prepared = |(base, new): (Oid, Oid)| {
            Ok(PreparedChange {
                base: self.tree_of(Some(base))?,
                files: self.changes(base, new)?,
                resolved: fields(&undo).filter_map(path).collect(),
                is_squash: message.is_some(),
            })
        };
        merged.map(|tree| (head, tree)).into_iter().chain(squashed).map(prepared).collect()
    }
}
