//! Which files were changed during a pause, and which of those are the finding's.

use std::collections::BTreeSet;

use super::{Pause, Step, Stepper};
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::queue::Queue;
use crate::repo::Repo;
use crate::text;
use crate::workspace::LeftInPlace;

pub(super) struct Edits {
    /// The finding's files that were edited, and those that were named.
    pub files: BTreeSet<RepoPath>,
    /// The others, unless another writer claims them.
    pub left_out: BTreeSet<RepoPath>,
    /// One of the finding's files that another writer has claimed meanwhile, in words.
    pub claimed: Option<String>,
}

impl Stepper<'_> {
    pub(super) fn left_in_place(&self, queue: &Queue) -> Result<LeftInPlace> {
        Ok(self
            .walk
            .pipeline_options(self.run.context, queue, BTreeSet::new())?
            .workspace
            .left_in_place)
    }

    pub(super) fn edits(&self, queue: &Queue, pause: &Pause, step: &Step) -> Result<Edits> {
        let named = if let Step::Continue(files) = step { &files[..] } else { &[] };
        if let Some(path) = named.iter().find(|path| pause.dirty.contains(path)) {
            let problem = format!(
                "{path} had uncommitted changes before {}, which would be committed too",
                pause.id
            );
            return Err(Error::refused("wip-conflict", problem));
        }
        let (repo, own) = (self.run.context.repo, queue.files(&queue.items[pause.current(queue)?]));
        let status = repo.status()?;
        let mut files = &BTreeSet::from_iter(status.paths().cloned()) - &pause.dirty;
        if let Some(path) = named.iter().find(|path| !files.contains(path) && !own.contains(path)) {
            return Err(Error::input("unknown-path", format!("{path} has no change to commit"))
                .hint("`git status` lists the changed files"));
        }
        files.retain(|path| own.contains(path) || named.contains(path));
        let mut left_out =
            &pause.changed_work(repo, &status, &self.left_in_place(queue)?)? - &files;
        let mut claimed = None;
        for (path, writer) in self.claimed_by_others()? {
            left_out.remove(&path);
            if files.remove(&path) {
                claimed = Some(format!("another writer, {writer}, has claimed {path}"));
            }
        }
        Ok(Edits { files, left_out, claimed })
    }
}

impl Edits {
    /// For a step that does not commit them.
    pub fn refuse_any(&self, repo: &Repo) -> Result<()> {
        if self.files.is_empty() {
            return Ok(());
        }
        let problem = format!(
            "{} is edited, and that would slip into a later fix",
            text::some_of(&self.files)
        );
        let words =
            Vec::from_iter(self.files.iter().map(|path| text::shell_word(&repo.relative(path))));
        Err(Error::refused("edit-in-the-way", problem).hint(format!(
            "commit it with `--continue`, or discard it with `git restore -SW -- {}`",
            words.join(" ")
        )))
    }
}
