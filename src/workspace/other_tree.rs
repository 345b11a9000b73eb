//! Laying out a whole other tree, such as that of an earlier commit. It is rolled back like any fix.

use super::{BaseFiles as _, Blobs, Change, Changes, Workspace};
use crate::error::Result;
use crate::repo::{Mode, Oid};

impl Workspace<'_> {
    /// Gives what is laid out, and whether that is all of `tree`. A submodule and a file with
    /// uncommitted work stay as they are. So do the reports, the configuration and what git ignores,
    /// which are no part of what the gates test.
    pub fn lay_out_tree(&mut self, tree: Oid) -> Result<(Changes, bool)> {
        self.roll_back()?;
        let mut files = self.repo.changes(self.tree, tree)?;
        files.retain(|path, _| {
            path.file_name() != b".gitignore" && !self.options.left_in_place.files.contains(path)
        });
        let (mut blobs, mut changes) = (Blobs::new(self.repo, files.keys())?, Vec::new());
        for (path, &entry) in &files {
            let sides = [entry, self.repo.file_entry(self.tree, path)?];
            if sides.iter().flatten().any(|it| it.mode == Mode::Gitlink) {
                continue;
            }
            match self.read(path) {
                Ok(old) => {
                    let new = entry.map(|entry| blobs.checked_out(path, entry)).transpose()?;
                    let new = new.map(|new| new.with_permissions_of(old.as_ref()));
                    changes.push((path.clone(), Change { old, new }));
                }
                Err(stop) => drop(stop.rejection()?),
            }
        }
        let (is_whole, changes) = (changes.len() == files.len(), Changes::from_iter(changes));
        // First, since a file may take a folder's place.
        self.lay_out(&[&changes.clone().partition(|_, change| change.new.is_none()).0])?;
        self.lay_out(&[&changes]).map(|()| (changes, is_whole))
    }
}
