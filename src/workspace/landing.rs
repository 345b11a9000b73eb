//! Making what is laid out the new HEAD. The branch moves only from the commit that the workspace last
//! saw, and the ledger hears of it even after a crash.

use super::blobs::merge_entries;
use super::journal::Step;
use super::{Change, Changes, CheckoutKind, Content, Workspace, disk};
use crate::error::Result;
use crate::ledger::{self, Record};
use crate::rejection::Stop;
use crate::repo::{BranchMove, BranchUpdate, Files, Index, Oid};

/// Where the branch is to go, and what that changes.
pub struct Landing<'a> {
    pub tip: Oid,
    pub tree: Oid,
    pub changes: &'a Changes,
    pub entries: &'a Files,
    /// They go into the ledger if the branch moves, even after a crash.
    pub records: &'a [Record],
    /// For the reflog.
    pub why: &'a str,
}

impl Workspace<'_> {
    /// Moves the branch and the index to what is laid out, and writes the ledger.
    pub fn land<R>(&mut self, update: BranchUpdate<'_>, to: &Landing<'_>) -> Result<(), Stop<R>> {
        if *update.from() != self.head {
            return Err(Stop::HeadMoved);
        }
        if self.options.kind == CheckoutKind::OwnWorktree {
            self.repo.refuse_if_checked_out_elsewhere(&self.head.name)?;
        }
        let (from, records) = (self.head.clone(), to.records.to_vec());
        let step = Step::Landing { from, tip: to.tip, records };
        match &mut self.isolated {
            Some((_, merger)) => merger.merge(step, update.index(), self.tree, to, self.console)?,
            None => {
                self.update_index(update.index(), to)?;
                self.journal.note(&[step])?;
                self.journal.flush()?;
            }
        }
        let index = update.index().signature();
        let reflog = format!("fix {}: {}", self.options.command, to.why);
        if update.finish(to.tip, &reflog)? == BranchMove::Overtaken {
            self.isolated.iter_mut().try_for_each(|(_, merger)| merger.take_back(self.console))?;
            return Err(Stop::HeadMoved);
        }
        (self.head.commit, self.tree) = (Some(to.tip), to.tree);
        ledger::append(&self.checkout.store, to.records)?;
        to.entries.keys().for_each(|path| self.applied.forget(path));
        match &mut self.isolated {
            Some((isolation, merger)) => {
                let from = self.repo.head()?;
                self.journal.note(&[Step::Landing { from, tip: to.tip, records: Vec::new() }])?;
                merger.settle(to.changes)?;
                isolation.worktree.adopt_commit(to.tip)?;
                self.staged.landed(self.repo.index().signature(), to.entries.keys());
            }
            None => self.staged.landed(index, to.entries.keys()),
        }
        self.roll_back()?;
        Ok(())
    }

    /// What someone staged meanwhile is carried on top of the fix.
    fn update_index(&mut self, index: &Index<'_>, to: &Landing<'_>) -> Result<()> {
        let staged = self.staged()?.clone();
        let (mut exact, mut from_disk) = (Files::new(), Vec::new());
        for (path, &new) in to.entries {
            let is_on_disk = |change: &Change| -> Result<bool> {
                Ok(Content::same(disk::read(self.repo, path)?.as_ref(), change.new.as_ref()))
            };
            if let Some(&theirs) = staged.get(path) {
                let base = self.repo.file_entry(self.tree, path)?;
                let merged = merge_entries(self.repo, path, [base, theirs, new])?;
                exact.extend(merged.map(|entry| (path.clone(), entry)));
            } else if to.changes.get(path).map_or(Ok(false), is_on_disk)? {
                // This gives the entry its stat data.
                from_disk.push(path);
            } else {
                exact.insert(path.clone(), new);
            }
        }
        index.set(&exact)?;
        index.stage(from_disk)
    }
}
