//! A checkout for the length of one run: work is set aside, changes are laid out on HEAD, and each
//! is then rolled back or committed.
//!
//! A file is overwritten only if it holds what was last put there.

use std::collections::BTreeSet;

use super::applied::AppliedFiles;
use super::base::{self, BaseFiles};
use super::blobs::{Blobs, merge_entries};
use super::journal::{self, Journal, Step};
use super::outside_edits::OutsideEdits;
use super::sight::Sight;
use super::staged::{self, StagedFiles};
use super::stash::{Survey, UncommittedWork, belongs_to_a_tool};
use super::{
    Change, Changes, CheckoutKind, Content, Contents, Keeper, Kept, RunLock, Snapshot,
    WorkspaceOptions, disk, recovery,
};
use crate::console::Console;
use crate::error::{Error, Result};
use crate::ledger::unfinished;
use crate::path::RepoPath;
use crate::process::signal;
use crate::rejection::Stop;
use crate::repo::{CommitLock, Entry, Files, Head, Oid, Repo};
use crate::{store, text};

pub struct Workspace<'r> {
    pub repo: &'r Repo,
    pub console: &'r dyn Console,
    pub options: WorkspaceOptions,
    pub(super) journal: Journal,
    pub(super) applied: AppliedFiles,
    pub(super) work: UncommittedWork,
    pub(super) outside_edits: OutsideEdits,
    pub(super) head: Head,
    pub(super) tree: Oid,
    pub(super) staged: StagedFiles,
    pub(super) sight: Sight,
    pub(super) blobs: Blobs<'r>,
}

impl<'r> Workspace<'r> {
    /// Sets work aside. From here on a signal is only noted, and `close` must be called.
    pub fn open(
        repo: &'r Repo,
        console: &'r dyn Console,
        lock: &RunLock,
        options: WorkspaceOptions,
    ) -> Result<Self> {
        let survey = repo.with_identity(|| options.survey(repo))?;
        let head = repo.head()?;
        signal::defer();
        let mut workspace = Self {
            repo,
            console,
            tree: repo.tree_of(head.commit)?,
            head,
            blobs: Blobs::new(repo, &options.targets)?,
            journal: Journal::begin(&repo.store, lock.info(options.command))?,
            options,
            applied: AppliedFiles::default(),
            work: UncommittedWork::default(),
            outside_edits: OutsideEdits::default(),
            staged: StagedFiles::default(),
            sight: Sight::default(),
        };
        match workspace.set_work_aside(survey) {
            Ok(()) => Ok(workspace),
            Err(error) => workspace.close(lock, Err(error)),
        }
    }

    fn set_work_aside(&mut self, Survey { mut status, work }: Survey) -> Result<()> {
        let options = &self.options;
        let is_work = |path: &RepoPath| {
            options.kind == CheckoutKind::Users
                || !status.untracked.contains(path)
                || options.targets.contains(path)
        };
        let left = status.untracked.iter().filter(|path| !work.contains(path));
        let is_users = |path: &RepoPath| {
            !(options.left_in_place.files.contains(path) || belongs_to_a_tool(self.repo, path))
        };
        if options.kind == CheckoutKind::Users {
            self.sight.work_left = self.repo.changed_submodules()?;
            self.sight
                .work_left
                .extend(left.chain(&status.nested).filter(|it| is_users(it)).cloned());
        }
        let (work, in_place): (BTreeSet<_>, _) =
            work.into_iter().filter(is_work).partition(|path| options.sets_aside(path));
        self.work.in_place = in_place;
        if !work.is_empty() {
            let commit_lock = self.commit_lock()?;
            let snapshot = Snapshot::prepare(self.repo, self.tree, &status, &work)?;
            let snapshot = self.work.snapshot.insert(snapshot);
            let dir = snapshot.dir.strip_prefix(self.repo.current_dir()).unwrap_or(&snapshot.dir);
            self.console.note(&format!(
                "setting aside your uncommitted work ({}) in {}",
                text::count(work.len(), "file"),
                dir.display()
            ));
            snapshot.clear(&commit_lock)?;
            // With an edit to .gitignore gone, other files may have come into view.
            status = self.repo.status()?;
        }
        self.outside_edits.known = status.paths().cloned().collect();
        Ok(())
    }

    /// Rolls back whatever is laid out, and puts the work back. Gives the run's `result`, unless that
    /// fails or a signal has come.
    pub fn close<T>(mut self, lock: &RunLock, result: Result<T>) -> Result<T> {
        let closed = self.put_work_back(lock);
        if let (Err(earlier), Err(_)) = (&result, &closed) {
            self.console.warn(&earlier.message);
        }
        closed.and(result).and_then(|value| signal::check().map(|()| value))
    }

    fn put_work_back(&mut self, lock: &RunLock) -> Result<()> {
        let store = &self.repo.store;
        // After an error in mid-landing only the journal knows whether the commit was made.
        if journal::steps(store)?.iter().any(|step| matches!(step, Step::Landing { .. })) {
            return recovery::recover_holding(self.repo, &lock.lock, self.console).map(drop);
        }
        self.roll_back()
            .map_err(|error| error.hint("remove the cause, then run `git fix recover`"))?;
        self.undo_gates_writes()?;
        for snapshot in Snapshot::all(store)? {
            if recovery::restore(self.repo, &snapshot, self.console)?.kept.is_empty() {
                self.console.note("your uncommitted work is back");
            }
        }
        unfinished::record(store)?;
        store::remove_dir(&self.scratch())?;
        journal::close(store)
    }

    pub fn head(&self) -> &Head {
        &self.head
    }

    pub fn tree(&self) -> Oid {
        self.tree
    }

    /// Whether someone else has committed since the last look. A switch of branch ends the run.
    fn moved_head(&self) -> Result<Option<Head>> {
        let now = self.repo.head()?;
        if now.name == self.head.name {
            return Ok(Some(now).filter(|now| *now != self.head));
        }
        let problem = format!(
            "the checkout moved from {} to {} meanwhile, so nothing more is committed",
            self.head.label(),
            now.label()
        );
        Err(Error::refused("branch-changed", problem)
            .hint("switch back, and run the command again"))
    }

    pub fn check_head<R>(&self) -> Result<(), Stop<R>> {
        self.moved_head()?.map_or(Ok(()), |_| Err(Stop::HeadMoved))
    }

    /// Takes up commits that others made on the branch, after rolling back whatever is laid out.
    pub fn follow_head(&mut self) -> Result<()> {
        let Some(now) = self.moved_head()? else { return Ok(()) };
        self.roll_back()?;
        let tree = self.repo.tree_of(now.commit)?;
        // Work that has been committed is no longer in the way, unless more of it is left.
        let status = self.repo.status()?;
        let dirty: BTreeSet<_> = status.paths().collect();
        for path in self.repo.changes(self.tree, tree)?.keys().filter(|path| !dirty.contains(path))
        {
            self.work.in_place.remove(path);
            self.outside_edits.forget(path);
        }
        (self.head, self.tree) = (now, tree);
        self.staged.forget();
        Ok(())
    }

    pub fn commit_lock(&self) -> Result<CommitLock<'r>> {
        self.repo.commit_lock(|| self.console.note("waiting for another writer's commit"))
    }

    /// Whether uncommitted work that could have been set aside is in place.
    pub fn shows_work(&self) -> bool {
        !self.work.in_place.is_empty()
    }

    pub fn holds_untracked_work(&self) -> bool {
        self.work.holds_any_new()
    }

    pub(super) fn staged(&mut self) -> Result<&Files> {
        self.staged.get(self.repo, self.tree)
    }

    /// Stores a new version of a file as `git add` would. `base` is HEAD's version.
    pub fn store_blob(
        &mut self,
        path: &RepoPath,
        base: Option<&Content>,
        new: Option<&Content>,
    ) -> Result<Option<Entry>> {
        self.blobs.store(path, self.repo.file_entry(self.tree, path)?, base, new)
    }

    /// The change from some entries to others, for people to read.
    pub fn diff(&mut self, old: &Files, new: &Files) -> Result<String> {
        let mut changes = Vec::new();
        for (path, &after) in new {
            let mut read = |entry: Option<Entry>| {
                entry.map(|entry| self.blobs.readable(path, entry)).transpose()
            };
            let before = old.get(path).copied().flatten();
            changes.push((path.clone(), Change { old: read(before)?, new: read(after)? }));
        }
        Ok(Changes::from_iter(changes).diff())
    }

    /// Makes the work tree hold HEAD with these changes, one after the other, and no other fix.
    pub fn lay_out(&mut self, layers: &[&Changes]) -> Result<()> {
        let mut paths: BTreeSet<_> = self.applied.paths().cloned().collect();
        paths.extend(layers.iter().flat_map(|layer| layer.paths()).cloned());
        for path in &paths {
            let mut changes = layers.iter().filter_map(|layer| layer.get(path));
            let first = changes.clone().next().map(|first| &first.old);
            let before = self.applied.before(path).or(first).cloned().flatten();
            let wanted = changes.next_back().map_or(&before, |last| &last.new);
            self.applied.put(self.repo, &self.journal, path, before.as_ref(), wanted.as_ref())?;
        }
        Ok(())
    }

    /// Lays `changes` out over `below`, and lets `command` rewrite their files. Gives its result,
    /// and what the files hold afterwards, which is rolled back even if it fails.
    pub fn lend<T>(
        &mut self,
        below: &Changes,
        changes: &Changes,
        command: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<(T, Contents)> {
        self.lay_out(&[below, changes])?;
        self.applied.lend(&self.journal, changes.paths())?;
        let result = command(self);
        let mut contents = Contents::new();
        for (path, change) in changes.iter() {
            let now = disk::read(&self.repo.root, path)?;
            let base = &below.get(path).unwrap_or(change).old;
            self.applied.adopt(&self.journal, path, base.as_ref(), now.as_ref())?;
            contents.insert(path.clone(), now);
        }
        Ok((result?, contents))
    }

    /// Lets a person change these files, starting from `laid`. Gives the change from HEAD, which is
    /// then laid out like any other.
    pub fn capture_edit(
        &mut self,
        laid: &Changes,
        paths: &[RepoPath],
        edit: impl FnOnce() -> Result<()>,
    ) -> Result<Changes, Stop> {
        let bases = paths.iter().map(|path| self.read(path)).collect::<Result<Vec<_>, _>>()?;
        self.lay_out(&[laid])?;
        // Nothing is journalled until the editor ends: after a crash, the edit is the person's own.
        edit()?;
        let mut changes = Vec::new();
        for (path, old) in paths.iter().zip(bases) {
            let new = disk::read(&self.repo.root, path)?;
            self.applied.adopt(&self.journal, path, old.as_ref(), new.as_ref())?;
            changes.push((path.clone(), Change { old, new }));
        }
        Ok(changes.into_iter().collect())
    }

    /// The set-aside edits of these files, to be proposed as the fix.
    pub fn propose_work(&mut self, paths: &BTreeSet<RepoPath>) -> Result<Changes, Stop> {
        let held: Vec<_> = paths.iter().filter(|path| self.holds_work_in(path)).cloned().collect();
        self.work.proposed.extend(held);
        let mut changes = Vec::new();
        for path in paths {
            let old = self.read(path)?;
            if let Some(snapshot) = self.work.snapshot.as_ref().filter(|held| held.holds(path)) {
                let new = disk::read(&snapshot.saved(), path)?;
                changes.push((path.clone(), Change { old, new }));
            }
        }
        Ok(changes.into_iter().collect())
    }

    /// The edit from `propose_work` has landed or is given up, so it is not put back as work.
    /// A different version that was staged is no part of that edit, and is kept.
    pub fn release_proposed_work(&mut self) -> Result<()> {
        let paths = std::mem::take(&mut self.work.proposed);
        let Some(snapshot) = self.work.snapshot.as_mut() else { return Ok(()) };
        let keeper = Keeper::new(&self.repo.store);
        for path in &paths {
            if let Some(staged) = snapshot.only_staged(self.repo, path)? {
                let copy = keeper.keep(path, &staged)?.copy;
                self.console.warn(&format!(
                    "the version of {path} that you had staged is kept in {}",
                    copy.display()
                ));
            }
        }
        snapshot.release(&paths)
    }

    /// A file whose fix a stash or an editor's save has taken out of the work tree again.
    pub fn lost_fix<'c>(&self, changes: &'c Changes) -> Result<Option<&'c RepoPath>> {
        for (path, Change { old, new }) in changes.iter() {
            let now = disk::read(&self.repo.root, path)?;
            let with_fix = Content::merge(old.as_ref(), now.as_ref(), new.as_ref());
            if !with_fix.is_some_and(|with_fix| Content::same(with_fix.as_ref(), now.as_ref())) {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Those of these files that hold anything else than the changes.
    pub fn changed_beyond(&self, changes: &Changes) -> Result<BTreeSet<RepoPath>> {
        let mut changed = BTreeSet::new();
        for (path, change) in changes.iter() {
            if !Content::same(disk::read(&self.repo.root, path)?.as_ref(), change.new.as_ref()) {
                changed.insert(path.clone());
            }
        }
        Ok(changed)
    }

    /// Undoes what the gates are known to write to tracked files on each run.
    pub fn undo_gates_writes(&self) -> Result<()> {
        self.outside_edits.undo_gates_writes(self.repo, &self.applied)
    }

    /// Takes whatever is laid out away again. Gives the newer edits that had to be kept.
    pub fn roll_back(&mut self) -> Result<Vec<Kept>> {
        let paths: Vec<_> = self.applied.paths().cloned().collect();
        let mut kept = Vec::new();
        if !paths.is_empty() {
            let tree = self.repo.tree_of(self.repo.head()?.commit)?;
            for path in paths.iter().filter(|_| tree != self.tree) {
                // Someone has committed the file or checked out another version, so it is theirs.
                if self.repo.entry(tree, path)? != self.repo.entry(self.tree, path)? {
                    self.applied.forget(path);
                }
            }
            let unstaged =
                if tree == self.tree { self.staged_without_fix(&paths) } else { Ok(Files::new()) };
            kept = self.applied.roll_back(self.repo)?;
            recovery::tell_overwritten(&kept, self.console);
            staged::set_entries(self.repo, &unstaged?)?;
        }
        self.journal.settle().map(|()| kept)
    }

    /// The index entries without the fix, where someone ran `git add` while it was laid out.
    fn staged_without_fix(&mut self, paths: &[RepoPath]) -> Result<Files> {
        let staged = self.staged()?.clone();
        let mut without = Files::new();
        for (path, now) in paths.iter().filter_map(|path| Some((path, *staged.get(path)?))) {
            let base = self.repo.file_entry(self.tree, path)?;
            let before = self.applied.before(path).and_then(Option::as_ref);
            let fixed = self.blobs.store(path, base, before, self.applied.after(path))?;
            let merged = merge_entries(self.repo, path, [fixed, now, base])?;
            without.extend(merged.map(|entry| (path.clone(), entry)));
        }
        Ok(without)
    }
}

impl BaseFiles for Workspace<'_> {
    fn read(&mut self, path: &RepoPath) -> Result<Option<Content>, Stop> {
        base::check_path(self.repo, &self.options.left_in_place, path)?;
        let entry = self.repo.file_entry(self.tree, path)?;
        let content = match self.applied.before(path) {
            Some(before) => before.clone(),
            None => disk::read(&self.repo.root, path)?,
        };
        let is_held_new = self.work.holds_new(path) && !self.work.proposed.contains(path);
        if entry.is_none() && (content.is_some() || is_held_new) {
            return Err(base::untracked(path));
        }
        if self.work.in_place.contains(path) || self.staged()?.contains_key(path) {
            return Err(base::uncommitted(path));
        }
        match (entry, &content) {
            (Some(_), None) => Err(base::not_checked_out(path)),
            (Some(entry), Some(now)) if !self.blobs.is_unchanged(path, entry, now)? => {
                Err(base::uncommitted(path))
            }
            _ => Ok(content),
        }
    }

    fn holds_work_in(&self, path: &RepoPath) -> bool {
        self.work.holds(path)
    }

    fn can_carry(
        &mut self,
        path: &RepoPath,
        base: Option<&Content>,
        new: Option<&Content>,
    ) -> Result<bool> {
        let Self { repo, tree, work, blobs, .. } = self;
        let Some(snapshot) = work.snapshot.as_ref().filter(|_| !work.proposed.contains(path))
        else {
            return Ok(true);
        };
        let entry = || blobs.store(path, repo.file_entry(*tree, path)?, base, new);
        snapshot.can_carry(repo, path, new, entry)
    }
}
