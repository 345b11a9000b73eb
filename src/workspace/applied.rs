//! The files that hold a fix right now, and taking it out of them again.
//!
//! Each write is in the journal first. A rollback never discards an edit that someone made on top.

use std::collections::{BTreeMap, BTreeSet};

use super::blobs::content_of;
use super::journal::{Journal, Step};
use super::kept::tell_overwritten;
use super::spellings::Spellings;
use super::{Change, Content, Keeper, Kept, disk};
use crate::console::Console;
use crate::error::{Error, Result};
use crate::finding::merge_what_fits;
use crate::path::RepoPath;
use crate::repo::{Oid, Repo};

pub const CHANGED_MEANWHILE: &str = "changed-meanwhile";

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
            let merged = merged.ok_or_else(|| changed_meanwhile(&path))?;
            self.adopt(journal, &path, old.as_ref(), new.as_ref())?;
            writes.push((path, Change { old: now, new: merged }));
        }
        if !writes.is_empty() {
            journal.flush()?;
        }
        // Removals go first, in case a file needs their folder's place.
        writes.sort_by_key(|(_, change)| change.new.is_some());
        let mut spellings = Spellings::default();
        for (path, change) in &writes {
            if !self.write(repo, path, change, &mut spellings)? {
                return Err(changed_meanwhile(path));
            }
        }
        Ok(())
    }

    /// `false` if someone has just saved the file, which then stays so.
    fn write(
        &self,
        repo: &Repo,
        path: &RepoPath,
        change: &Change,
        spellings: &mut Spellings,
    ) -> Result<bool> {
        let is_written = disk::update(repo, path, change, spellings)?;
        if change.new.is_none() {
            disk::prune_folders(repo, path, &self.spared_folders);
        }
        Ok(is_written)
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

    /// Takes the fix out of each file. An edit that someone made on top of it stays, and where it
    /// is to the fix's own lines, so do those. Gives what lent files held, which is kept first.
    pub fn roll_back(&mut self, repo: &Repo, console: &dyn Console) -> Result<Vec<Kept>> {
        let (keeper, mut kept, mut spellings) =
            (Keeper::new(repo), Vec::new(), Spellings::default());
        // New files go first, in case an old one needs their folder's place.
        let (new, old): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|(_, file)| file.before.is_none());
        for (path, file) in new.into_iter().chain(old) {
            loop {
                let now = disk::read(repo, path)?;
                let without_fix = match (file.without_fix(now.as_ref()), &now) {
                    (Some(without_fix), _) => without_fix,
                    (None, Some(now)) if file.is_lent => {
                        kept.push(keeper.keep(path, now)?);
                        tell_overwritten(&kept[kept.len() - 1..], console);
                        file.before.clone()
                    }
                    (None, None) => file.before.clone(),
                    (None, Some(now)) => {
                        console.warn(&format!(
                            "{path} was edited in the lines of a fix that is rolled back; that \
                             edit stays, and may hold part of the fix"
                        ));
                        Some(file.without_what_fits(now))
                    }
                };
                let change = Change { old: now, new: without_fix };
                if change.is_nothing() || self.write(repo, path, &change, &mut spellings)? {
                    break;
                }
            }
        }
        self.files.clear();
        Ok(kept)
    }
}

impl AppliedFile {
    /// The outer `None` if what is there `now` cannot be told from the fix.
    #[allow(clippy::option_option)]
    fn without_fix(&self, now: Option<&Content>) -> Option<Option<Content>> {
        let is = |version: &Option<Content>| Content::same(now, version.as_ref());
        match () {
            () if [&self.before, &self.after, &self.previous].into_iter().any(is) => {
                Some(self.before.clone())
            }
            () if self.is_lent => None,
            () if now.is_none() => Some(None),
            () => Content::merge(self.after.as_ref(), now, self.before.as_ref()),
        }
    }

    fn without_what_fits(&self, now: &Content) -> Content {
        let Some((before, after)) = self.before.as_ref().zip(self.after.as_ref()) else {
            return now.clone();
        };
        now.with_bytes(merge_what_fits(&after.bytes, &now.bytes, &before.bytes))
    }
}

fn changed_meanwhile(path: &RepoPath) -> Error {
    let problem = format!("{path} was edited while a fix for it was being prepared");
    Error::refused(CHANGED_MEANWHILE, problem).hint("your edit is untouched; run the command again")
}
