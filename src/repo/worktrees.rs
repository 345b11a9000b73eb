//! Linked worktrees of our own, which are reused from run to run.

use std::path::PathBuf;

use super::{Oid, Repo};
use crate::error::{Error, Result};
use crate::{store, text};

impl Repo {
    /// In the user's cache, since test runners pass over whatever lies under `.git`.
    fn own_worktrees_folder(&self) -> PathBuf {
        store::user_folder("XDG_CACHE_HOME", ".cache")
            .unwrap_or_else(|| self.store.shared.clone())
            .join("git-fix")
            .join(&text::digest(&[self.git_dir.as_os_str().as_encoded_bytes()])[..12])
    }

    fn own_worktree_at(&self, dir: &std::path::Path) -> Option<Self> {
        Self::at(dir)
            .ok()
            .filter(|found| found.common_dir == self.common_dir && dir.join(".git").is_file())
    }

    /// Those that exist.
    pub fn own_worktrees(&self) -> Result<Vec<Self>> {
        Ok(store::list(&self.own_worktrees_folder())?
            .iter()
            .filter_map(|dir| self.own_worktree_at(dir))
            .collect())
    }

    /// Made at `commit` if it does not exist, and otherwise left as it is.
    pub fn own_worktree(&self, name: &str, commit: Oid) -> Result<Self> {
        let dir = self.own_worktrees_folder().join(format!("git-fix-{name}"));
        if let Some(found) = self.own_worktree_at(&dir) {
            return Ok(found);
        }
        store::remove_dir(&dir)?;
        store::make_parent(&dir)?;
        // `-f` reuses the name of one whose folder has been deleted.
        let add =
            self.git(["-c", "core.hooksPath=/dev/null", "worktree", "add", "-q", "-f", "--detach"]);
        add.arg(&dir).arg(commit.to_string()).without_env("GIT_INDEX_FILE").run()?;
        Self::at(&dir)
    }

    /// Only for a worktree of our own: whatever it holds is discarded.
    pub fn reset_to(&self, commit: Oid, branch: Option<&str>) -> Result<()> {
        let switch = self.git([
            "-c",
            "core.hooksPath=/dev/null",
            "switch",
            "-q",
            "--discard-changes",
            "--no-recurse-submodules",
        ]);
        let how = branch.map_or_else(|| vec!["--detach"], |branch| vec!["-C", branch]);
        let output = switch.args(how).arg(commit.to_string()).output()?;
        if output.succeeded() {
            Ok(())
        } else {
            Err(Error::refused("cannot-switch", output.complaint()))
        }
    }
}
