//! Pruning old attempts, reports and merged versions. `wip/` and `kept/` are never pruned.

use std::time::Duration;

use crate::error::Result;
use crate::ledger::evidence;
use crate::queue::input;
use crate::store::{self, Store};
use crate::workspace::Snapshot;

const LIFETIME: Duration = Duration::from_hours(30 * 24);

/// Removes attempts, restored snapshots and stored reports that are 30 days old.
pub fn prune(store: &Store) -> Result<()> {
    for folder in [evidence::folder(store), Snapshot::archive(store), input::folder(store)] {
        for entry in store::list(&folder)? {
            let age = entry
                .metadata()
                .and_then(|found| found.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > LIFETIME) {
                store::remove_dir(&entry)?;
            }
        }
    }
    Ok(())
}
