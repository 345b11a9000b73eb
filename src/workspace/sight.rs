//! What a command that runs in the work tree can see besides HEAD and the fix that is laid out.

use std::collections::BTreeSet;

use super::monitor::Monitor;
use super::{CheckoutKind, Workspace, disk};
use crate::error::Result;
use crate::path::RepoPath;
use crate::repo::Mode;

#[derive(Default)]
pub(super) struct Sight {
    /// Started before the first look.
    monitor: Option<Monitor>,
    /// Written since then, and not yet seen to be as HEAD has them.
    pub written: BTreeSet<RepoPath>,
    /// Work that no mode sets aside, such as a changed submodule.
    pub work_left: BTreeSet<RepoPath>,
}

/// One look at the work tree.
pub struct Look {
    /// The files that were written since the last look, by anyone.
    pub written: BTreeSet<RepoPath>,
    /// Those written at any time in this run that differ from HEAD, and hold no fix.
    pub uncommitted: BTreeSet<RepoPath>,
}

impl Workspace<'_> {
    /// The work in place that was there before this run, or that a scan has found.
    pub fn work_in_view(&self) -> BTreeSet<RepoPath> {
        &self.work.in_place | &self.sight.work_left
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
            } else if self.is_watched(&path)? && self.differs_from_head(&path)? {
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
            && (self.options.kind == CheckoutKind::Users || self.tracks(path)?))
    }

    fn differs_from_head(&self, path: &RepoPath) -> Result<bool> {
        Ok(match self.repo.entry(self.tree, path)? {
            None => disk::exists(&self.repo.root, path)?,
            Some(entry) if matches!(entry.mode, Mode::Folder | Mode::Gitlink) => {
                !self.repo.file(path).is_dir()
            }
            Some(entry) => match disk::read(&self.repo.root, path)? {
                Some(content) => !self.blobs.is_unchanged(path, entry, &content)?,
                None => true,
            },
        })
    }
}
