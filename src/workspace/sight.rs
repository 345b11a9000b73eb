//! What a command that runs in the work tree can see besides HEAD and the fix that is laid out.

use std::collections::{BTreeMap, BTreeSet};

use super::monitor::Monitor;
use super::{Keeper, Workspace, content_of, disk};
use crate::error::Result;
use crate::path::RepoPath;
use crate::process::os::{self, Signature};
use crate::repo::{Mode, Repo};

#[derive(Default)]
pub(super) struct Sight {
    /// Started before the first look.
    monitor: Option<Monitor>,
    /// Written since then, and not yet seen to be as HEAD has them.
    pub written: BTreeSet<RepoPath>,
    /// Work that no mode sets aside, such as a changed submodule.
    pub work_left: BTreeSet<RepoPath>,
    /// Changed or untracked paths that need no more said about them.
    pub known: BTreeSet<RepoPath>,
    /// Ignored files as an agent left them, here and in the checkout.
    ignored: BTreeMap<RepoPath, [Option<Signature>; 2]>,
}

/// One look at the work tree.
pub struct Look {
    /// The files that were written since the last look, by anyone.
    pub written: BTreeSet<RepoPath>,
    /// Those written at any time in this run that differ from HEAD, and hold no fix.
    pub uncommitted: BTreeSet<RepoPath>,
}

impl Workspace<'_> {
    /// The work in place that was there before this run.
    pub fn work_in_view(&self) -> BTreeSet<RepoPath> {
        &self.work.in_place | &self.sight.work_left
    }

    fn signatures(&self, path: &RepoPath) -> [Option<Signature>; 2] {
        [self.repo, self.checkout].map(|repo| os::signature(&repo.file(path)))
    }

    /// An agent has changed these ignored files. The gates see that for the rest of the run.
    pub fn note_ignored_changes(&mut self, paths: &BTreeSet<RepoPath>) {
        let mut paths = paths.clone();
        // It has taken away what it made before.
        paths.retain(|path| {
            self.signatures(path) != [None; 2] || self.sight.ignored.remove(path).is_none()
        });
        if paths.is_empty() {
            return;
        }
        self.console.warn(&format!(
            "the agent changed {}, which git ignores; the gates see that, and no commit will hold it",
            crate::text::some_of(&paths)
        ));
        for path in paths {
            self.sight.ignored.insert(path.clone(), self.signatures(&path));
        }
    }

    /// Those that are still as the agent left them. One that a gate has rewritten is its output.
    pub fn ignored_changes(&self) -> BTreeSet<RepoPath> {
        let unchanged =
            self.sight.ignored.iter().filter(|(path, it)| self.signatures(path) == **it);
        unchanged.map(|(path, _)| path.clone()).collect()
    }

    pub fn look(&mut self) -> Result<Look> {
        let (repo, tree) = (self.repo, self.tree);
        let monitor = match &mut self.sight.monitor {
            Some(monitor) => monitor,
            unstarted => unstarted.insert(Monitor::start(repo, tree)?),
        };
        let mut written = BTreeSet::new();
        for path in monitor.written(repo, tree)? {
            written.extend(self.is_watched(&path)?.then_some(path));
        }
        self.sight.written.extend(written.iter().cloned());
        let (mut uncommitted, mut laid_out) = (BTreeSet::new(), BTreeSet::new());
        for path in std::mem::take(&mut self.sight.written) {
            if self.applied.before(&path).is_some() {
                laid_out.insert(path);
            } else if self.is_watched(&path)?
                && self.differs_from_head(repo, &path)?
                && !self.reset(&path)?
            {
                uncommitted.insert(path);
            }
        }
        self.sight.written = &uncommitted | &laid_out;
        // The monitor does not enter them.
        uncommitted.extend(&repo.changed_submodules()? - &self.sight.work_left);
        Ok(Look { written, uncommitted })
    }

    /// Whether HEAD has the file.
    pub fn tracks(&self, path: &RepoPath) -> Result<bool> {
        Ok(self.repo.entry(self.tree, path)?.is_some())
    }

    /// The reports and the configuration are ours to read. In a worktree of ours, no untracked file is
    /// the user's.
    fn is_watched(&self, path: &RepoPath) -> Result<bool> {
        Ok(!self.options.left_in_place.files.contains(path)
            && (self.is_in_users_checkout() || self.tracks(path)?))
    }

    /// In a worktree of ours, gives a tracked file HEAD's version again, so that each run of the gates
    /// starts from the tree to be committed. Says whether it did.
    fn reset(&mut self, path: &RepoPath) -> Result<bool> {
        let repo = self.repo;
        let entry = repo.file_entry(self.tree, path)?.filter(|it| it.mode != Mode::Gitlink);
        let is_ours = !self.is_in_users_checkout() && !self.work.in_place.contains(path);
        let Some(entry) = entry.filter(|_| is_ours) else { return Ok(false) };
        if let Some(written) = disk::read(repo, path)? {
            let copy =
                Keeper::under(repo, &Keeper::pruned_folder(&repo.store)).keep(path, &written)?.copy;
            if self.sight.known.insert(path.clone()) {
                self.console.warn(&format!(
                    "{path} was rewritten in the worktree, which is undone each time and not \
                     committed; that version is in {}",
                    copy.display()
                ));
            }
        }
        disk::write(repo, path, Some(&content_of(repo, path, entry)?)).map(|()| true)
    }

    /// In the work tree of `repo`.
    pub(super) fn differs_from_head(&self, repo: &Repo, path: &RepoPath) -> Result<bool> {
        Ok(match repo.entry(self.tree, path)? {
            None => disk::exists(&repo.root, path)?,
            Some(entry) if matches!(entry.mode, Mode::Folder | Mode::Gitlink) => {
                !repo.file(path).is_dir()
            }
            Some(entry) => match disk::read(repo, path)? {
                Some(content) => !self.blobs.is_unchanged(path, entry, &content)?,
                None => true,
            },
        })
    }
}
