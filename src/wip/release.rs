//! Set-aside work that is itself the fix.

use super::{Snapshot, disk};
use crate::error::Result;
use crate::path::RepoPath;

impl Snapshot {
    /// These files are not put back. Their saved versions go to the archive with the snapshot.
    pub fn release(&mut self, paths: &std::collections::BTreeSet<RepoPath>) -> Result<()> {
        for path in paths {
            if disk::exists(&self.saved(), path)? {
                disk::rename(
                    &self.saved().join(path.as_path()),
                    &self.dir.join("replaced").join(path.as_path()),
                )?;
            }
        }
        self.manifest.files.retain(|held| !paths.contains(&held.path));
        self.save_manifest()
    }
}
