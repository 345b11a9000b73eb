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

    /// What the reflog says of each move of the branch since `from`.
    pub fn moves_since(&self, from: &Head) -> Result<Vec<String>> {
        let Some(start) =
            from.commit.filter(|&start| self.head().is_ok_and(|now| now.commit != Some(start)))
        else {
            return Ok(Vec::new());
        };
        let log = self
            .git(["log", "-g", "-100", "--no-show-signature", "--format=%H %gs", &from.name, "--"])
            .line()?;
        let since = log.lines().take_while(|line| !line.starts_with(&start.to_string()));
        Ok(since.map(|line| line.split_once(' ').unwrap_or_default().1.into()).collect())
    }

    /// Whether every such move has this mark.
    pub fn moved_only_by(&self, from: &Head, mark: &str) -> Result<bool> {
        Ok(self.moves_since(from)?.iter().all(|why| why.starts_with(mark)))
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
