//! Bringing a tested fix into a checkout where the user is at work.
//!
//! Only the fix's own files are written, each merged with what it holds at that moment, and so are
//! their index entries. That happens under `index.lock`, just before the branch moves. If it then does
//! not move, the fix is taken out again.

use std::collections::BTreeMap;

use crate::console::Console;
use crate::error::Result;
use crate::ledger::unfinished;
use crate::path::RepoPath;
use crate::rejection::Stop;
use crate::repo::{Entry, Files, Index, IndexEntry, Oid, Repo};
use crate::text;
use crate::workspace::applied::{AppliedFiles, CHANGED_MEANWHILE};
use crate::workspace::blobs::merge_entries;
use crate::workspace::journal::{self, Journal, RunInfo, Step};
use crate::workspace::spellings::Spellings;
use crate::workspace::staged::{self, StagedFiles};
use crate::workspace::{
    Change, Changes, Content, Keeper, Landing, RunLock, content_of, disk, recovery,
};

pub struct Merger<'r> {
    checkout: &'r Repo,
    journal: Journal,
    applied: AppliedFiles,
    /// With the tree that they are staged against.
    staged: (Option<Oid>, StagedFiles),
    /// The user's edits that are themselves the fix, and have not landed.
    offered: Changes,
    landed: Changes,
}

/// `tree` is HEAD's, in every method.
impl<'r> Merger<'r> {
    pub fn begin(checkout: &'r Repo, info: RunInfo) -> Result<Self> {
        let (applied, staged, offered, landed) = Default::default();
        let journal = Journal::begin(&checkout.store, info)?;
        Ok(Self { checkout, journal, applied, staged, offered, landed })
    }

    pub fn offer(&mut self, edits: Changes) {
        self.offered = edits;
    }

    /// From what the file holds now to that with the change. `None` if they collide.
    fn merged(
        &self,
        path: &RepoPath,
        old: Option<&Content>,
        new: Option<&Content>,
    ) -> Result<Option<Change>> {
        let root = &self.checkout.root;
        let is_folder = disk::metadata(root, path)?.is_some_and(|found| found.is_dir());
        if is_folder || disk::is_under_a_file(root, path) {
            return Ok(None);
        }
        let now = disk::read(self.checkout, path)?;
        let old = self.offered.get(path).map_or(old, |edit| edit.new.as_ref());
        Ok(Content::merge_fix(old, now.as_ref(), new).map(|new| Change { old: now, new }))
    }

    fn staged(&mut self, tree: Oid) -> Result<&Files> {
        if self.staged.0.replace(tree) != Some(tree) {
            self.staged.1.forget();
        }
        self.staged.1.get(self.checkout, tree)
    }

    /// Whether the change fits the user's work in the file, and what they have staged of it.
    pub fn can_merge(
        &mut self,
        tree: Oid,
        path: &RepoPath,
        old: Option<&Content>,
        new: Option<&Content>,
        entry: impl FnOnce() -> Result<Option<Entry>>,
    ) -> Result<bool> {
        if self.merged(path, old, new)?.is_none() {
            return Ok(false);
        }
        let Some(&staged) = self.staged(tree)?.get(path) else { return Ok(true) };
        let base = self.checkout.file_entry(tree, path)?;
        Ok(merge_entries(self.checkout, path, [base, staged, entry()?])?.is_some())
    }

    /// Writes the files, and the copy of the index that goes with the commit. If the user has just
    /// made a collision, the stages start again and find it.
    pub fn merge<R>(
        &mut self,
        landing: Step,
        index: &Index<'_>,
        tree: Oid,
        to: &Landing<'_>,
        console: &dyn Console,
    ) -> Result<(), Stop<R>> {
        let (checkout, mut files, mut entries) = (self.checkout, Vec::new(), BTreeMap::new());
        for (path, Change { old, new }) in to.changes.iter() {
            let merged = self.merged(path, old.as_ref(), new.as_ref())?;
            files.push((path.clone(), merged.ok_or(Stop::HeadMoved)?));
        }
        let (staged, now) = (self.staged(tree)?.clone(), index.entries(to.entries.keys())?);
        let mut blobs = Vec::new();
        for (path, &new) in to.entries {
            let entry = match staged.get(path) {
                Some(_) if self.offered.get(path).is_some() => new,
                Some(&theirs) => {
                    let base = checkout.file_entry(tree, path)?;
                    merge_entries(checkout, path, [base, theirs, new])?.ok_or(Stop::HeadMoved)?
                }
                None => new,
            };
            if let Some(merged) = entry.filter(|_| entry != new) {
                blobs.push(Content::new(checkout.blob(merged.id)?, merged.mode));
            }
            let flags = now.get(path).copied().flatten().map(|it| it.flags).unwrap_or_default();
            entries.insert(path.clone(), entry.map(|entry| IndexEntry { entry, flags }));
        }
        self.keep_staged(&staged, to.entries.keys(), console)?;
        index.restore(&entries)?;
        self.journal.note(&[landing, Step::Merging { staged: blobs }])?;
        match self.applied.put(checkout, &self.journal, files) {
            Err(error) if error.code == CHANGED_MEANWHILE => {
                return self.take_back(console).map_err(Stop::from).and(Err(Stop::HeadMoved));
            }
            written => written?,
        }
        self.journal.flush()?;
        Ok(index.refresh()?)
    }

    /// A staged version of an offered file that is not the offered one.
    fn keep_staged<'a>(
        &self,
        staged: &Files,
        paths: impl Iterator<Item = &'a RepoPath>,
        console: &dyn Console,
    ) -> Result<()> {
        for path in paths {
            if let (Some(edit), Some(&Some(entry))) = (self.offered.get(path), staged.get(path)) {
                let version = content_of(self.checkout, path, entry)?;
                if edit.new.as_ref().is_none_or(|new| new.bytes != version.bytes) {
                    Keeper::new(self.checkout).keep_staged(path, &version, console)?;
                }
            }
        }
        Ok(())
    }

    /// The branch has not moved.
    pub fn take_back(&mut self, console: &dyn Console) -> Result<()> {
        self.applied.roll_back(self.checkout, console)?;
        self.journal.settle()
    }

    /// The branch has moved, and the ledger knows.
    pub fn settle(&mut self, landed: &Changes) -> Result<()> {
        self.applied = AppliedFiles::default();
        self.offered = self.offered.clone().partition(|path, _| landed.get(path).is_none()).0;
        self.landed.then(landed.clone());
        self.journal.settle()
    }

    /// Rolls back the offered edits that have not landed, unless the user has gone on with them.
    pub fn take_out_offered(&mut self, tree: Oid, console: &dyn Console) -> Result<()> {
        let (checkout, staged) = (self.checkout, self.staged(tree)?.clone());
        let mut unstaged = Files::new();
        for (path, Change { old, new }) in self.offered.iter() {
            let reversal = Change { old: new.clone(), new: old.clone() };
            if Content::same(disk::read(checkout, path)?.as_ref(), new.as_ref())
                && disk::update(checkout, path, &reversal, &mut Spellings::default())?
            {
                unstaged.insert(path.clone(), checkout.file_entry(tree, path)?);
            }
        }
        self.keep_staged(&staged, unstaged.keys(), console)?;
        self.offered = Changes::default();
        staged::set_entries(checkout, &unstaged)
    }

    /// Names the files that an editor has saved from a buffer without the fix.
    fn mention_reversals(&self, console: &dyn Console) -> Result<()> {
        let (repo, mut reversed) = (self.checkout, Vec::new());
        let tree = repo.tree_of(repo.head()?.commit)?;
        for (path, Change { old, new }) in self.landed.iter() {
            let (old, new) = (old.as_ref(), new.as_ref());
            let lacks_fix = |it: Option<Content>| Content::lacks_change(it.as_ref(), old, new);
            if lacks_fix(disk::read(repo, path)?)
                && let Some(entry) = repo.file_entry(tree, path)?
                && !lacks_fix(Some(content_of(repo, path, entry)?))
            {
                reversed.push(path);
            }
        }
        if !reversed.is_empty() {
            console.warn(&format!(
                "{} was saved without a fix that is committed, so your version takes that back",
                text::some_of(reversed)
            ));
            console.hint("`git diff` shows it, and `git restore -p` drops that hunk");
        }
        Ok(())
    }

    pub fn close(self, lock: &RunLock, console: &dyn Console) -> Result<()> {
        let store = &self.checkout.store;
        if journal::is_landing(store)? {
            return recovery::recover_holding(self.checkout, &lock.lock, console).map(drop);
        }
        unfinished::record(store)?;
        journal::close(store)?;
        self.mention_reversals(console)
    }
}
