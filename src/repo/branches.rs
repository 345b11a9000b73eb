//! Switching branches, and taking back what a fixer did to one.

use super::{Files, Head, Repo};
use crate::error::{Error, Result};

impl Repo {
    /// Creates the branch if there is none. Git refuses if that would lose uncommitted work.
    pub fn switch(&self, branch: &str) -> Result<()> {
        if self.head()?.branch() == Some(branch) {
            return Ok(());
        }
        if branch.starts_with('-') {
            return Err(Error::usage(format!("'{branch}' is not a branch's name")));
        }
        let create = self.resolve(&format!("refs/heads/{branch}"))?.is_none().then_some("-c");
        let output = self.git(["switch", "-q"]).args(create).arg(branch).output()?;
        if output.succeeded() {
            Ok(())
        } else {
            Err(Error::refused("cannot-switch", output.complaint()))
        }
    }

    /// Whether every move of the branch since `from` has this mark in the reflog.
    pub fn moved_only_by(&self, from: &Head, mark: &str) -> Result<bool> {
        let Some(start) =
            from.commit.filter(|&start| self.head().is_ok_and(|now| now.commit != Some(start)))
        else {
            return Ok(true);
        };
        let log = self
            .git(["log", "-g", "-100", "--no-show-signature", "--format=%H %gs", &from.name, "--"])
            .line()?;
        let mut since = log.lines().take_while(|line| !line.starts_with(&start.to_string()));
        Ok(since.all(|line| line.split_once(' ').is_some_and(|(_, why)| why.starts_with(mark))))
    }

    /// Moves the branch back to `head`, with only `staged` staged. The work tree is not touched.
    pub fn put_back(&self, head: &Head, staged: &Files) -> Result<()> {
        let (now, tree) = (self.head()?, self.tree_of(head.commit)?);
        let mut files = self.index().staged(tree)?;
        if now == *head && files == *staged {
            return Ok(());
        }
        for (path, entry) in &mut files {
            *entry = self.file_entry(tree, path)?;
        }
        files.extend(staged.clone());
        let commit_lock = self.commit_lock_for_clean_up()?;
        let lock = commit_lock.lock_index()?;
        lock.index().set(&files)?;
        lock.index().refresh()?;
        match head.commit.filter(|_| now != *head) {
            Some(commit) => {
                lock.commit(&now, commit, "fix: take back an agent's commits").map(drop)
            }
            None => lock.write(),
        }
    }
}
