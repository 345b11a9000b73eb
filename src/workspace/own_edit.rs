//! Uncommitted work that the user offers as the fix, as in `one` and `walk --step`.

use std::collections::BTreeSet;

use super::{BaseFiles as _, Change, Changes, Keeper, Workspace, disk};
use crate::error::Result;
use crate::path::RepoPath;
use crate::rejection::Stop;

impl Workspace<'_> {
    /// The edits of these files, to be proposed as the fix.
    pub fn propose_work(&mut self, paths: &BTreeSet<RepoPath>) -> Result<Changes, Stop> {
        let held: Vec<_> = paths.iter().filter(|path| self.holds_work_in(path)).cloned().collect();
        self.work.proposed.extend(held);
        let mut changes = Vec::new();
        for path in paths {
            let old = self.read(path)?;
            let new = match &self.work.snapshot {
                _ if !self.work.proposed.contains(path) => continue,
                Some(snapshot) => snapshot.read(self.repo, path)?,
                None => disk::read(self.checkout, path)?,
            };
            changes.push((path.clone(), Change { old, new }));
        }
        let changes = Changes::from_iter(changes);
        if let Some((_, merger)) = &mut self.isolated {
            merger.offer(changes.clone());
        }
        Ok(changes)
    }

    /// The edit from `propose_work` has landed or is given up, so it is no longer work. A different
    /// version that was staged is no part of that edit, and is kept.
    pub fn release_proposed_work(&mut self) -> Result<()> {
        let paths = std::mem::take(&mut self.work.proposed);
        if let Some((_, merger)) = &mut self.isolated {
            return merger.take_out_offered(self.tree, self.console);
        }
        let Some(snapshot) = self.work.snapshot.as_mut() else { return Ok(()) };
        let keeper = Keeper::new(self.repo);
        for path in &paths {
            if let Some(staged) = snapshot.only_staged(self.repo, path)? {
                keeper.keep_staged(path, &staged, self.console)?;
            }
        }
        snapshot.release(&paths)
    }
}
