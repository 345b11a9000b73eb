//! A checkout for the length of one run: work is set aside, changes are laid out on HEAD, and each
//! is then rolled back or committed.
//!
//! Under `--wip isolate` they are laid out in a worktree of ours, which follows the checkout's HEAD.
//! What someone else has written to a file is merged, and not overwritten.

use std::collections::BTreeSet;

use super::applied::AppliedFiles;
use super::base::{self, BaseFiles};
use super::blobs::{Blobs, merge_entries};
use super::isolation::{Isolation, Merger};
use super::journal::Journal;
use super::sight::Sight;
use super::staged::{self, StagedFiles};
use super::stash::UncommittedWork;
use super::{
    Change, Changes, CheckoutKind, Content, Kept, WorkspaceOptions, disk, recovery, worktree,
};
use crate::console::Console;
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::rejection::Stop;
use crate::repo::{CommitLock, Entry, Files, Head, Oid, Repo};
use crate::text;

pub struct Workspace<'r> {
    /// Where changes are laid out and commands run.
    pub repo: &'r Repo,
    /// Whose branch gets the commits. It is `repo`, unless the run is isolated.
    pub checkout: &'r Repo,
    pub console: &'r dyn Console,
    pub options: WorkspaceOptions,
    pub(super) journal: Journal,
    pub(super) applied: AppliedFiles,
    pub(super) work: UncommittedWork,
    pub(super) isolated: Option<(&'r Isolation, Merger<'r>)>,
    pub(super) head: Head,
    pub(super) tree: Oid,
    pub(super) staged: StagedFiles,
    pub(super) sight: Sight,
    pub(super) blobs: Blobs<'r>,
}

impl<'r> Workspace<'r> {
    /// Whether people may be at work in the files where changes are laid out.
    pub fn is_in_users_checkout(&self) -> bool {
        self.options.kind == CheckoutKind::Users && self.isolated.is_none()
    }

    pub fn isolation(&self) -> Option<&'r Isolation> {
        self.isolated.as_ref().map(|(isolation, _)| *isolation)
    }

    /// Why a command that passes in the checkout may fail in a worktree of this run.
    pub fn worktree_lacks(&self) -> &'static str {
        self.isolation().map_or(worktree::LACKS_FILES, |_| Isolation::LACKS_FILES)
    }

    pub fn head(&self) -> &Head {
        &self.head
    }

    pub fn tree(&self) -> Oid {
        self.tree
    }

    /// Whether someone else has committed since the last look. A switch of branch ends the run.
    fn moved_head(&self) -> Result<Option<Head>> {
        let now = self.checkout.head()?;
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
        if let Some(isolation) = self.isolation() {
            isolation.follow(&now)?;
        }
        // Work that has been committed is no longer in the way, unless more of it is left.
        let status = self.repo.status()?;
        let dirty: BTreeSet<_> = status.paths().collect();
        for path in self.repo.changes(self.tree, tree)?.keys().filter(|path| !dirty.contains(path))
        {
            self.work.in_place.remove(path);
            self.sight.known.remove(path);
        }
        (self.head, self.tree) = (now, tree);
        self.staged.forget();
        Ok(())
    }

    /// For the checkout's branch and index.
    pub fn commit_lock(&self) -> Result<CommitLock<'r>> {
        self.checkout.commit_lock(|| self.console.note("waiting for another writer's commit"))
    }

    /// For a hook, which may hide other files of the work tree while it runs.
    pub fn hook_lock(&self) -> Result<CommitLock<'r>> {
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
        let wanted = |path: RepoPath| {
            let mut changes = layers.iter().filter_map(|layer| layer.get(&path));
            let first = changes.clone().next().map(|first| &first.old);
            let old = self.applied.before(&path).or(first).cloned().flatten();
            let new = changes.next_back().map_or(&old, |last| &last.new).clone();
            (path, Change { old, new })
        };
        let files = Vec::from_iter(paths.into_iter().map(wanted));
        self.applied.put(self.repo, &self.journal, files)
    }

    /// A file whose fix a stash or an editor's save has taken out of the work tree again.
    pub fn lost_fix<'c>(&self, changes: &'c Changes) -> Result<Option<&'c RepoPath>> {
        for (path, Change { old, new }) in changes.iter() {
            let now = disk::read(self.repo, path)?;
            let with_fix = Content::merge(old.as_ref(), now.as_ref(), new.as_ref());
            if !with_fix.is_some_and(|with_fix| Content::same(with_fix.as_ref(), now.as_ref())) {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Whether an edit that was made since stands in the way of one of the changes that is not laid out.
    pub fn collides_with(&self, changes: &Changes) -> Result<bool> {
        let mut changes = changes.iter().filter(|(path, _)| self.applied.before(path).is_none());
        changes.try_fold(false, |collides, (path, Change { old, new })| {
            let now = disk::read(self.repo, path)?;
            Ok(collides || Content::merge(old.as_ref(), now.as_ref(), new.as_ref()).is_none())
        })
    }

    /// Those of these files that hold anything else than the changes.
    pub fn changed_beyond(&self, changes: &Changes) -> Result<BTreeSet<RepoPath>> {
        let mut changed = BTreeSet::new();
        for (path, change) in changes.iter() {
            if !Content::same(disk::read(self.repo, path)?.as_ref(), change.new.as_ref()) {
                changed.insert(path.clone());
            }
        }
        Ok(changed)
    }

    /// Takes whatever is laid out away again. Gives the newer edits that had to be kept.
    pub fn roll_back(&mut self) -> Result<Vec<Kept>> {
        let paths: Vec<_> = self.applied.paths().cloned().collect();
        let mut kept = Vec::new();
        if !paths.is_empty() {
            let tree = self.repo.tree_of(self.repo.head()?.commit)?;
            let mut committed = Vec::new();
            for path in paths.iter().filter(|_| tree != self.tree) {
                if self.repo.entry(tree, path)? != self.repo.entry(self.tree, path)?
                    && self.applied.follow_commit(self.repo, tree, path)?
                {
                    committed.push(path.clone());
                }
            }
            recovery::tell_committed(self.repo, &committed, self.console)?;
            let stashed = self.applied.stashed(self.repo)?;
            if !stashed.is_empty() {
                self.console.warn(&format!(
                    "the stash that was made meanwhile holds an untested change that was on trial \
                     in {}",
                    text::some_of(stashed)
                ));
            }
            let unstaged =
                if tree == self.tree { self.staged_without_fix(&paths) } else { Ok(Files::new()) };
            kept = self.applied.roll_back(self.repo, self.console)?;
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
        base::check_path(self.checkout, &self.options.left_in_place, path)?;
        let entry = self.repo.file_entry(self.tree, path)?;
        let content = match self.applied.before(path) {
            Some(before) => before.clone(),
            None => disk::read(self.repo, path)?,
        };
        if entry.is_none()
            && (content.is_some()
                || (self.holds_work_in(path) && !self.work.proposed.contains(path)))
        {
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
            _ => Ok(content.map(|it| Content { stated_mode: entry.map(|it| it.mode), ..it })),
        }
    }

    fn holds_work_in(&self, path: &RepoPath) -> bool {
        match &self.isolated {
            Some(_) => self.differs_from_head(self.checkout, path).unwrap_or(true),
            None => self.work.holds(path),
        }
    }

    fn in_the_way_of(&self, path: &RepoPath) -> Result<Vec<RepoPath>> {
        let work = self.work.snapshot.iter().flat_map(|snapshot| snapshot.paths());
        let mut files = base::in_the_way(self.checkout, work, path)?;
        // What is only laid out is gone before anything else is.
        files.retain(|file| self.applied.before(file) != Some(&None));
        Ok(files)
    }

    fn can_carry(
        &mut self,
        path: &RepoPath,
        base: Option<&Content>,
        new: Option<&Content>,
    ) -> Result<bool> {
        let Self { repo, tree, work, blobs, isolated, .. } = self;
        let entry = || blobs.store(path, repo.file_entry(*tree, path)?, base, new);
        match (isolated, &work.snapshot) {
            _ if work.proposed.contains(path) => Ok(true),
            (Some((_, merger)), _) => merger.can_merge(*tree, path, base, new, entry),
            (None, Some(snapshot)) => snapshot.can_carry(repo, path, new, entry),
            (None, None) => Ok(true),
        }
    }
}
