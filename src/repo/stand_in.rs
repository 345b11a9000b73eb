//! A second git dir for this work tree, with a HEAD of our choosing. All else is shared.

use std::path::{Path, PathBuf};

use super::{Head, Repo};
use crate::error::Result;
use crate::process::Exec;
use crate::store;

pub(super) struct StandIn<'r> {
    pub dir: PathBuf,
    root: &'r Path,
}

impl StandIn<'_> {
    pub fn enter(&self, git: Exec) -> Exec {
        git.env("GIT_DIR", &self.dir).env("GIT_WORK_TREE", self.root)
    }
}

impl Repo {
    pub(super) fn stand_in(&self, name: &str, head: &Head) -> Result<StandIn<'_>> {
        let stand_in = StandIn { dir: self.store.local.join(name), root: &self.root };
        let dir = &stand_in.dir;
        store::write(&dir.join("commondir"), self.common_dir.as_os_str().as_encoded_bytes())?;
        let commit = head.commit.filter(|_| head.branch().is_none()).map(|id| id.to_string());
        if !self.uses_reftable() {
            let line = commit.unwrap_or_else(|| format!("ref: {}", head.name));
            return store::write(&dir.join("HEAD"), (line + "\n").as_bytes()).map(|()| stand_in);
        }
        // With reftable the file only marks the folder as a git dir.
        store::write(&dir.join("HEAD"), b"ref: refs/heads/.invalid\n")?;
        store::make_dir(&dir.join("reftable"))?;
        let git = stand_in.enter(self.git_without_hooks());
        match commit {
            Some(commit) => git.args(["update-ref", "--no-deref", "HEAD", &commit]).run()?,
            None => git.args(["symbolic-ref", "HEAD", &head.name]).run()?,
        };
        Ok(stand_in)
    }
}
