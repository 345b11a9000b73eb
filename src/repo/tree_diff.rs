//! Git's own diff of two trees, with renames. The user's settings for `git diff` have no say in it.

use super::{Oid, Repo};
use crate::error::Result;

#[derive(Debug, Clone, Copy)]
pub enum DiffForm {
    /// All that `git apply` needs.
    Patch,
    /// A hunk for each run of changed lines.
    Runs,
    /// A line for each of the first files, within 80 columns.
    Stat,
}

impl Repo {
    pub fn diff_trees(&self, old: Oid, new: Oid, form: DiffForm) -> Result<Vec<u8>> {
        let flags: &[_] = match form {
            DiffForm::Patch => &["--patch", "--binary"],
            DiffForm::Runs => &["--patch", "--unified=0"],
            DiffForm::Stat => &["--stat=79", "--stat-count=15", "--compact-summary"],
        };
        let diff = self.git(["diff-tree", "-r", "--find-renames"]).args(flags);
        diff.args([old, new].map(|tree| tree.to_string())).without_env("GIT_DIFF_OPTS").run()
    }
}
