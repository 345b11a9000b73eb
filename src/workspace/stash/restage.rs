//! Putting back what was staged, with its flags, on top of whatever was committed or staged meanwhile.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::manifest::{Held, PACK};
use super::{Restored, Snapshot};
use crate::error::Result;
use crate::path::RepoPath;
use crate::repo::{CommitLock, Entry, IndexEntry};
use crate::store;
use crate::workspace::blobs::merge_entries;
use crate::workspace::{Keeper, content_of};

/// The index entries that an earlier try merged. A second merge might not give the same result.
#[derive(Default, Serialize, Deserialize)]
struct Merged {
    entries: Vec<(RepoPath, Option<Entry>)>,
}

impl Snapshot {
    pub(super) fn restore_index(
        &self,
        commit_lock: &CommitLock<'_>,
        restored: &mut Restored,
    ) -> Result<()> {
        let repo = commit_lock.repo();
        let tracked = Vec::from_iter(self.manifest.files.iter().filter(|it| !it.is_untracked()));
        if tracked.is_empty() {
            return Ok(());
        }
        let is_pruned = |held: &Held| {
            held.staged().is_some_and(|entry| Some(entry) != held.base && !repo.has(entry.id))
        };
        if tracked.iter().any(|held| is_pruned(held)) {
            repo.unpack(store::read(&self.dir.join(PACK))?.unwrap_or_default())?;
        }
        let lock = commit_lock.lock_index()?;
        let now = lock.index().entries(tracked.iter().map(|held| &held.path))?;
        let record = self.dir.join("merged.json");
        let mut earlier: Merged = store::load_if_whole(&record)?.unwrap_or_default();
        let (mut entries, keeper) = (BTreeMap::new(), Keeper::new(repo));
        for held in tracked {
            let now = now.get(&held.path).copied().flatten().map(|now| now.entry);
            let flags = held.index.map(|index| index.flags).unwrap_or_default();
            if is_pruned(held) {
                restored.not_staged.push(held.path.clone());
            } else if now == held.base || now == held.index.map(|index| index.entry) {
                entries.insert(held.path.clone(), held.index);
            } else if flags.intent_to_add {
                // Someone has staged it for real.
            } else if earlier.entries.contains(&(held.path.clone(), now)) {
                entries.insert(held.path.clone(), now.map(|entry| IndexEntry { entry, flags }));
            } else if let Some(merged) =
                merge_entries(repo, &held.path, [held.base, held.staged(), now])?
            {
                earlier.entries.push((held.path.clone(), merged));
                entries.insert(held.path.clone(), merged.map(|entry| IndexEntry { entry, flags }));
            } else if let Some(staged) = held.staged() {
                let staged = content_of(repo, &held.path, staged)?;
                restored.kept.push(keeper.keep(&held.path, &staged)?);
            }
        }
        lock.index().restore(&entries)?;
        lock.index().refresh()?;
        store::save(&record, &earlier)?;
        lock.write()
    }
}
