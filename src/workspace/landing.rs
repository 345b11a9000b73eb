//! Making what is laid out the new HEAD. The branch moves only from the commit that the workspace last
//! saw, and the ledger hears of it even after a crash.

use super::blobs::merge_entries;
use super::journal::Step;
use super::{Change, Changes, Content, Workspace, disk};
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
        self.update_index(update.index(), to)?;
        let (from, records) = (self.head.clone(), to.records.to_vec());
        self.journal.note(&[Step::Landing { from, tip: to.tip, records }])?;
        let index = update.index().signature();
        let reflog = format!("fix {}: {}", self.options.command, to.why);
        if update.finish(to.tip, &reflog)? == BranchMove::Overtaken {
            return Err(Stop::HeadMoved);
        }
        (self.head.commit, self.tree) = (Some(to.tip), to.tree);
        self.staged.landed(index, to.entries.keys());
        ledger::append(&self.repo.store, to.records)?;
        for path in to.entries.keys() {
            self.applied.forget(path);
            self.outside_edits.forget_gates_write(path);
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
                Ok(Content::same(disk::read(&self.repo.root, path)?.as_ref(), change.new.as_ref()))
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
