//! The files that hold a fix right now, and taking it out of them again.
//!
//! Each write is in the journal first. A rollback never discards an edit that someone made on top.

use std::collections::BTreeMap;

use super::journal::{Journal, Step};
use super::{Content, Keeper, Kept, disk};
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::repo::Repo;

#[derive(Debug)]
struct AppliedFile {
    before: Option<Content>,
    after: Option<Content>,
    /// What is still there if the last write was journalled but not made.
    previous: Option<Content>,
    /// A command may have written anything to it since.
    is_lent: bool,
}

#[derive(Debug, Default)]
pub(super) struct AppliedFiles(BTreeMap<RepoPath, AppliedFile>);

impl AppliedFiles {
    /// The same steps build it in a live run and in recovery.
    pub fn replay(&mut self, step: Step) {
        match step {
            Step::Opened { path, content } => {
                self.0.insert(
                    path,
                    AppliedFile {
                        before: content.clone(),
                        after: content.clone(),
                        previous: content,
                        is_lent: false,
                    },
                );
            }
            Step::Wrote { path, content } if let Some(file) = self.0.get_mut(&path) => {
                file.previous = std::mem::replace(&mut file.after, content);
                file.is_lent = false;
            }
            Step::Lent { path } if let Some(file) = self.0.get_mut(&path) => file.is_lent = true,
            _ => {}
        }
    }

    fn take(&mut self, journal: &Journal, steps: Vec<Step>) -> Result<()> {
        journal.note(&steps)?;
        steps.into_iter().for_each(|step| self.replay(step));
        Ok(())
    }

    /// Takes charge of a file that holds `now` already, and held `before` until the fix began.
    pub fn adopt(
        &mut self,
        journal: &Journal,
        path: &RepoPath,
        before: Option<&Content>,
        now: Option<&Content>,
    ) -> Result<()> {
        let opened = (!self.0.contains_key(path))
            .then(|| Step::Opened { path: path.clone(), content: before.cloned() });
        let wrote = Step::Wrote { path: path.clone(), content: now.cloned() };
        self.take(journal, opened.into_iter().chain([wrote]).collect())
    }

    pub fn put(
        &mut self,
        repo: &Repo,
        journal: &Journal,
        path: &RepoPath,
        before: Option<&Content>,
        after: Option<&Content>,
    ) -> Result<()> {
        let expected = self.0.get(path).map_or(before, |file| file.after.as_ref());
        if expected == after {
            return Ok(());
        }
        if !Content::same(disk::read(&repo.root, path)?.as_ref(), expected) {
            return Err(Error::refused(
                "changed-meanwhile",
                format!("{path} was edited while a fix for it was being prepared"),
            )
            .hint("your edit is untouched; run the command again"));
        }
        self.adopt(journal, path, before, after)?;
        disk::write(repo, path, after)
    }

    pub fn lend<'a>(
        &mut self,
        journal: &Journal,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<()> {
        self.take(
            journal,
            paths.into_iter().map(|path| Step::Lent { path: path.clone() }).collect(),
        )
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.0.keys()
    }

    pub fn is_lent(&self, path: &RepoPath) -> bool {
        self.0.get(path).is_some_and(|file| file.is_lent)
    }

    /// What one of the files held before.
    pub fn before(&self, path: &RepoPath) -> Option<&Option<Content>> {
        self.0.get(path).map(|file| &file.before)
    }

    /// What was last written to one of the files.
    pub fn after(&self, path: &RepoPath) -> Option<&Content> {
        self.0.get(path)?.after.as_ref()
    }

    /// Leaves a file as it is, because it is committed.
    pub fn forget(&mut self, path: &RepoPath) {
        self.0.remove(path);
    }

    /// Takes the fix out of each file. An edit that someone made on top of it stays; if the two
    /// cannot be told apart, the whole file is kept first.
    pub fn roll_back(&mut self, repo: &Repo) -> Result<Vec<Kept>> {
        let keeper = Keeper::new(&repo.store);
        let mut kept = Vec::new();
        // New files go first, in case an old one needs their folder's place.
        let (new, old): (Vec<_>, Vec<_>) =
            self.0.iter().partition(|(_, file)| file.before.is_none());
        for (path, file) in new.into_iter().chain(old) {
            let now = disk::read(&repo.root, path)?;
            let is = |version: &Option<Content>| Content::same(now.as_ref(), version.as_ref());
            let merged = match () {
                () if is(&file.before) => continue,
                () if is(&file.after) || is(&file.previous) => Some(file.before.clone()),
                () if file.is_lent => None,
                () if now.is_none() => continue,
                () => Content::merge(file.after.as_ref(), now.as_ref(), file.before.as_ref()),
            };
            if let (None, Some(now)) = (&merged, &now) {
                kept.push(keeper.keep(path, now)?);
            }
            disk::write(repo, path, merged.as_ref().unwrap_or(&file.before).as_ref())?;
        }
        self.0.clear();
        Ok(kept)
    }
}
