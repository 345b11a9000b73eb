//! Linked worktrees of our own, most of which are reused from run to run.

use std::path::PathBuf;

use super::{Oid, Repo};
use crate::error::{Context as _, Error, Result};
use crate::process::os;
use crate::{store, text};

impl Repo {
    /// In the user's cache, since test runners pass over whatever lies under `.git`.
    fn own_worktrees_folder(&self) -> PathBuf {
        store::user_folder("XDG_CACHE_HOME", ".cache")
            .unwrap_or_else(|| self.store.shared.clone())
            .join("git-fix")
            .join(&text::digest(&[self.git_dir.as_os_str().as_encoded_bytes()])[..12])
    }

    pub fn is_own_worktree(&self) -> bool {
        let name = self.root.file_name().unwrap_or_default().as_encoded_bytes();
        let is_in_cache = self.root.ancestors().nth(2).is_some_and(|it| it.ends_with("git-fix"));
        self.is_linked_worktree() && is_in_cache && name.starts_with(b"git-fix-")
    }

    /// Nobody has a reason to edit in one of these.
    pub fn is_fixers_worktree(&self) -> bool {
        let name = self.root.file_name().unwrap_or_default().as_encoded_bytes();
        self.is_own_worktree() && name.starts_with(b"git-fix-fixer-")
    }

    /// The one that a codemod runs in, which does not outlast that.
    pub const CODEMODS_WORKTREE: &str = "apply";

    pub fn is_codemods_worktree(&self) -> bool {
        self.is_own_worktree()
            && self.root.ends_with(format!("git-fix-{}", Self::CODEMODS_WORKTREE))
    }

    /// For one of our own, with all that it holds.
    pub fn remove_worktree(&self, worktree: &Self) -> Result<()> {
        self.git(["worktree", "remove", "--force", "--force"]).arg(&worktree.root).run().map(drop)
    }

    /// For one of several fixers, counted from 0.
    pub fn fixers_worktree(&self, number: usize, commit: Oid) -> Result<Self> {
        self.own_worktree(&format!("fixer-{}", number + 1), commit)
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
            .filter(|dir| dir.join(".git").is_file())
            .filter_map(|dir| self.own_worktree_at(dir))
            .collect())
    }

    /// Made at `commit` if it does not exist, and otherwise left as it is.
    pub fn own_worktree(&self, name: &str, commit: Oid) -> Result<Self> {
        let mut worktree = self.find_or_add_worktree(name, commit)?;
        // Its cache answers for a package of the same text with the paths of the tree that it first saw.
        let cache = self.own_worktrees_folder().join(format!("golangci-lint-{name}"));
        worktree.environment.push(("GOLANGCI_LINT_CACHE", cache.into()));
        Ok(worktree)
    }

    fn find_or_add_worktree(&self, name: &str, commit: Oid) -> Result<Self> {
        let dir = self.own_worktrees_folder().join(format!("git-fix-{name}"));
        // It may get copies of files that are private in the checkout.
        let folder = self.own_worktrees_folder();
        store::make_dir(&folder)?;
        os::set_mode(&folder, 0o700).cannot("write", folder.display())?;
        if let Some(found) = self.own_worktree_at(&dir) {
            return Ok(found);
        }
        store::remove_dir(&dir)?;
        // `-f` reuses the name of one whose folder has been deleted.
        let add =
            self.git(["-c", "core.hooksPath=/dev/null", "worktree", "add", "-q", "-f", "--detach"]);
        add.arg(&dir).arg(commit.to_string()).without_env("GIT_INDEX_FILE").run()?;
        Self::at(&dir)
    }

    /// Moving such a branch would leave that checkout with the reverse of each commit staged.
    pub fn refuse_if_checked_out_elsewhere(&self, branch: &str) -> Result<()> {
        let list = self.git(["worktree", "list", "--porcelain", "-z"]).run()?;
        let mut dir = &*self.root;
        for field in super::fields(&list) {
            dir = field.strip_prefix(b"worktree ").map_or(dir, os::path);
            let has_it = match field {
                b"detached" => Self::is_rebasing(dir, branch),
                _ => field.strip_prefix(b"branch ") == Some(branch.as_bytes()),
            };
            if has_it && dir != self.root {
                let name = branch.trim_start_matches("refs/heads/");
                let problem =
                    format!("{name} is checked out in {}, so it is not moved", dir.display());
                return Err(Error::refused("cannot-switch", problem)
                    .hint("name another with `--branch NAME`")
                    .hint("or commit on it while you work there: `git fix walk --wip isolate`"));
            }
        }
        Ok(())
    }

    fn is_rebasing(dir: &std::path::Path, branch: &str) -> bool {
        let gitfile = std::fs::read(dir.join(".git")).unwrap_or_default();
        let git_dir = gitfile.trim_ascii().strip_prefix(b"gitdir: ").unwrap_or(b".git");
        ["rebase-merge/head-name", "rebase-apply/head-name"].iter().any(|file| {
            let named = std::fs::read(dir.join(os::path(git_dir)).join(file));
            named.is_ok_and(|name| name.trim_ascii() == branch.as_bytes())
        })
    }

    /// For a worktree of our own on no branch, whose files are those of `commit` already.
    pub fn adopt_commit(&self, commit: Oid) -> Result<()> {
        let reset = self.git(["-c", "core.hooksPath=/dev/null", "reset", "-q", "--refresh"]);
        reset.args(["--no-recurse-submodules", &commit.to_string(), "--"]).run().map(drop)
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
