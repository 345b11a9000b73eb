//! Whether the lines of a finding are as the merge base has them.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;

use crate::error::Result;
use crate::finding::{Text, lines};
use crate::path::RepoPath;
use crate::queue::Queue;
use crate::repo::{Oid, Repo};

/// A file's runs of changed lines, counted from 0 and in order. One for a deletion is empty.
type Runs = Vec<Range<usize>>;

pub(super) struct ChangedLines<'r> {
    repo: &'r Repo,
    base: Oid,
    pub tree: Oid,
    renames: OnceCell<HashMap<RepoPath, RepoPath>>,
    by_file: RefCell<HashMap<(usize, RepoPath), Runs>>,
}

impl<'r> ChangedLines<'r> {
    pub fn new(repo: &'r Repo, base: Oid) -> Result<Self> {
        let (renames, by_file) = Default::default();
        Ok(Self { repo, base, tree: repo.tree_of(Some(base))?, renames, by_file })
    }

    /// A finding with no line is about its whole file. One with no file cannot be shown to be old.
    pub fn is_untouched(&self, queue: &Queue, index: usize) -> Result<bool> {
        let item = &queue.items[index];
        let Some(path) = &item.path else { return Ok(false) };
        let Some(seen) = queue.seen(item.source, path) else { return Ok(false) };
        let key = (item.source, path.clone());
        if !self.by_file.borrow().contains_key(&key) {
            let runs = self.runs(path, seen)?;
            self.by_file.borrow_mut().insert(key.clone(), runs);
        }
        let runs = &self.by_file.borrow()[&key];
        let Some(marked) = item.finding.marked_in(seen) else { return Ok(runs.is_empty()) };
        let last = marked.end.saturating_sub(1).max(marked.start);
        let [first, last] = [marked.start, last].map(|at| seen.line_of(at) as usize - 1);
        let next = runs.get(runs.partition_point(|run| run.end <= first));
        Ok(next.is_none_or(|run| run.start > last))
    }

    /// `None` unless the branch has renamed the file.
    pub fn old_name(&self, path: &RepoPath) -> Result<Option<&RepoPath>> {
        if self.renames.get().is_none() {
            let _ = self.renames.set(self.repo.renames_since(self.base)?);
        }
        Ok(self.renames.get().and_then(|all| all.get(path)))
    }

    fn runs(&self, path: &RepoPath, seen: &Text) -> Result<Runs> {
        let mut entry = self.repo.file_entry(self.tree, path)?;
        if entry.is_none() {
            let before = self.old_name(path)?;
            entry = before.map(|it| self.repo.file_entry(self.tree, it)).transpose()?.flatten();
        }
        let Some(entry) = entry.filter(|it| it.mode.is_regular()) else {
            return Ok(Vec::from_iter(std::iter::once(0..usize::MAX)));
        };
        let old = self.repo.blob(entry.id)?;
        let [old, new] =
            [&old, seen.bytes()].map(|it| Vec::from_iter(lines::split(it).map(lines::bare)));
        Ok(lines::changed_runs(&old, &new).into_iter().map(|(_, new)| new).collect())
    }
}
