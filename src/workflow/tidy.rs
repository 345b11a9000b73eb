//! Pruning old attempts, fixers' changes, reports, scans and merged versions. `wip/` and `kept/` are never pruned.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::since;
use crate::error::Result;
use crate::ledger::evidence;
use crate::proposal::saved;
use crate::queue::{input, texts};
use crate::store::{self, Store};
use crate::workspace::Keeper;

const LIFETIME: Duration = Duration::from_hours(30 * 24);

/// Removes what is 30 days old, but for the texts that a decision is followed from.
pub fn prune(store: &Store) -> Result<()> {
    for folder in [
        evidence::folder(store),
        Keeper::pruned_folder(store),
        input::folder(store),
        saved::folder(store),
    ] {
        old_in(&folder)?.iter().try_for_each(|entry| store::remove_dir(entry))?;
    }
    let mut files = old_in(&texts::folder(store))?;
    if !files.is_empty() {
        let in_use = texts::in_use(store)?;
        files.retain(|file| !in_use.contains(file));
    }
    files.extend(old_in(&since::folder(store))?);
    files.iter().try_for_each(|file| store::remove(file))
}

fn old_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_old = |entry: &PathBuf| {
        let modified = entry.metadata().and_then(|found| found.modified());
        modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME))
    };
    Ok(store::list(folder)?.into_iter().filter(is_old).collect())
}
