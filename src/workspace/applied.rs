//! The files that hold a fix right now, and taking it out of them again.
//!
//! Each write is in the journal first. A rollback never discards an edit that someone made on top.

use std::collections::{BTreeMap, BTreeSet};

use super::blobs::content_of;
use super::journal::{Journal, Step};
use super::{Change, Content, Keeper, Kept, disk};
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::repo::{Oid, Repo};

pub(super) const CHANGED_MEANWHILE: &str = "changed-meanwhile";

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
pub(super) struct AppliedFiles {
    files: BTreeMap<RepoPath, AppliedFile>,
    /// The user's folders that are empty only because their work is set aside.
    pub spared_folders: BTreeSet<RepoPath>,
}

impl AppliedFiles {
    /// The same steps build it in a live run and in recovery.
    pub fn replay(&mut self, step: Step) {
        match step {
            Step::Opened { path, content } => {
                self.files.insert(
                    path,
                    AppliedFile {
                        before: content.clone(),
                        after: content.clone(),
                        previous: content,
                        is_lent: false,
                    },
                );
            }
            Step::Wrote { path, content } if let Some(file) = self.files.get_mut(&path) => {
                file.previous = std::mem::replace(&mut file.after, content);
                file.is_lent = false;
            }
            Step::Lent { path } if let Some(file) = self.files.get_mut(&path) => {
                file.is_lent = true
            }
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
        let opened = (!self.files.contains_key(path))
            .then(|| Step::Opened { path: path.clone(), content: before.cloned() });
        let wrote = Step::Wrote { path: path.clone(), content: now.cloned() };
        self.take(journal, opened.into_iter().chain([wrote]).collect())
    }

    /// Makes each file hold its `new`, under any edit that someone has made. Its `old` is what it holds without any fix.
    pub fn put(
        &mut self,
        repo: &Repo,
        journal: &Journal,
        files: impl IntoIterator<Item = (RepoPath, Change)>,
    ) -> Result<()> {
        let mut writes = Vec::new();
        for (path, Change { old, new }) in files {
            let expected = self.files.get(&path).map_or(&old, |file| &file.after).clone();
            if expected == new {
                continue;
            }
            let now = disk::read(repo, &path)?;
            let merged = if Content::same(now.as_ref(), expected.as_ref()) {
                Some(new.clone())
            } else {
                Content::merge(expected.as_ref(), now.as_ref(), new.as_ref())
            };
            let Some(merged) = merged else {
                let problem = format!("{path} was edited while a fix for it was being prepared");
                return Err(Error::refused(CHANGED_MEANWHILE, problem)
                    .hint("your edit is untouched; run the command again"));
            };
            self.adopt(journal, &path, old.as_ref(), new.as_ref())?;
            writes.push((path, Change { old: now, new: merged }));
        }
        if !writes.is_empty() {
            journal.flush()?;
        }
        writes.iter().try_for_each(|(path, it)| self.write(repo, path, &it.old, &it.new))
    }

    fn write(
        &self,
        repo: &Repo,
        path: &RepoPath,
        now: &Option<Content>,
        new: &Option<Content>,
    ) -> Result<()> {
        disk::update(repo, path, now.as_ref(), new.as_ref())?;
        if new.is_none() {
            disk::prune_folders(repo, path, &self.spared_folders);
        }
        Ok(())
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

    /// Whatever the file now holds besides the fix is someone's work.
    pub fn end_loan(&mut self, path: &RepoPath) {
        self.files.get_mut(path).into_iter().for_each(|file| file.is_lent = false);
    }

    /// The same, on record. Unless the file `has_fix`, nothing of it is ours to roll back.
    pub fn give_up(&mut self, journal: &Journal, path: &RepoPath, has_fix: bool) -> Result<()> {
        let Some(file) = self.files.get(path) else { return Ok(()) };
        let content = if has_fix { &file.after } else { &file.before }.clone();
        self.take(journal, vec![Step::Wrote { path: path.clone(), content }])?;
        if !has_fix {
            self.forget(path);
        }
        Ok(())
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.files.keys()
    }

    pub fn is_lent(&self, path: &RepoPath) -> bool {
        self.files.get(path).is_some_and(|file| file.is_lent)
    }

    /// What one of the files held before.
    pub fn before(&self, path: &RepoPath) -> Option<&Option<Content>> {
        self.files.get(path).map(|file| &file.before)
    }

    /// What was last written to one of the files.
    pub fn after(&self, path: &RepoPath) -> Option<&Content> {
        self.files.get(path)?.after.as_ref()
    }

    /// Leaves a file as it is, because it is committed.
    pub fn forget(&mut self, path: &RepoPath) {
        self.files.remove(path);
    }

    /// Someone has committed the file as `tree` has it, or checked that out. Says whether they may
    /// have taken the fix with it. A file that is as they committed it is not rolled back.
    pub fn follow_commit(&mut self, repo: &Repo, tree: Oid, path: &RepoPath) -> Result<bool> {
        let Some(AppliedFile { before, after, .. }) = self.files.get(path) else {
            return Ok(false);
        };
        let theirs =
            repo.file_entry(tree, path)?.map(|it| content_of(repo, path, it)).transpose()?;
        let (before, after, now) = (before.as_ref(), after.as_ref(), disk::read(repo, path)?);
        let has_fix = Content::may_have_change(theirs.as_ref(), before, after);
        if has_fix || !Content::may_have_change(now.as_ref(), before, after) {
            self.forget(path);
        }
        Ok(has_fix)
    }

    /// The files whose fix is gone from the work tree, and is in the newest stash.
    pub fn stashed(&self, repo: &Repo) -> Result<Vec<RepoPath>> {
        let mut stashed = Vec::new();
        for (path, AppliedFile { before, after, .. }) in &self.files {
            let has_fix = |it: Option<Content>| {
                Content::may_have_change(it.as_ref(), before.as_ref(), after.as_ref())
            };
            if before != after
                && !has_fix(disk::read(repo, path)?)
                && let Some(stash) = repo.resolve("refs/stash")?
                && let Some(entry) = repo.file_entry(repo.tree_of(Some(stash))?, path)?
                && has_fix(Some(content_of(repo, path, entry)?))
            {
                stashed.push(path.clone());
            }
        }
        Ok(stashed)
    }

    /// Takes the fix out of each file. An edit that someone made on top of it stays; if the two
    /// cannot be told apart, the whole file is kept first.
    pub fn roll_back(&mut self, repo: &Repo) -> Result<Vec<Kept>> {
        let keeper = Keeper::new(repo);
        let mut kept = Vec::new();
        // New files go first, in case an old one needs their folder's place.
        let (new, old): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|(_, file)| file.before.is_none());
        for (path, file) in new.into_iter().chain(old) {
            let now = disk::read(repo, path)?;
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
            let without_fix = merged.as_ref().unwrap_or(&file.before);
            if *without_fix != now {
                self.write(repo, path, &now, without_fix)?;
            }
        }
        self.files.clear();
        Ok(kept)
    }
}
