//! Telling the user of files that change during a run although no fix touches them.
//!
//! A gate that rewrites a lockfile looks just like a person who saves a file, and nothing here tries
//! to tell them apart. Either write stays in place, and no commit takes it.

use super::Workspace;
use super::stash::belongs_to_a_tool;
use crate::error::Result;
use crate::path::RepoPath;
use crate::text;

impl Workspace<'_> {
    /// Scans the whole tree, with no fix laid out. Each file is named once.
    pub fn scan(&mut self) -> Result<()> {
        let (repo, left_in_place) = (self.repo, &self.options.left_in_place);
        let status = repo.status()?;
        let is_new = |path: &&RepoPath| {
            !self.sight.known.contains(path) && !left_in_place.files.contains(path)
        };
        let made = Vec::from_iter(status.untracked.iter().filter(is_new));
        let changed = Vec::from_iter(status.tracked.keys().filter(is_new));
        let worth_saying = Vec::from_iter(left_in_place.untracked_work(repo, made.iter().copied()));
        if !worth_saying.is_empty() {
            self.console.note(&format!(
                "new untracked files appeared while the gates ran, and are not committed: {}",
                text::some_of(worth_saying)
            ));
        }
        if !changed.is_empty() && self.is_in_users_checkout() {
            self.console.warn(&format!(
                "{} changed during the run; that stays in place and is not committed",
                text::some_of(&changed)
            ));
        }
        // They may be from before the first look.
        let made = made.into_iter().filter(|path| !belongs_to_a_tool(repo, path));
        self.sight.written.extend(made.chain(changed).cloned());
        self.sight.known.extend(status.paths().cloned());
        Ok(())
    }
}
