//! What rewriting a branch asks of git: whose its commits are, what each changed, and how they merge.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::identity::Role;
use super::{Head, Oid, Repo, fields};
use crate::error::Result;
use crate::path::RepoPath;

/// A commit, and the one that took its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rewritten {
    pub old: Oid,
    pub new: Oid,
}

/// A commit that only one branch holds.
pub struct Unshared {
    pub id: Oid,
    pub is_merge: bool,
    /// Its author, unless that is the user.
    pub other_author: Option<String>,
}

/// What one commit changed.
#[derive(Default)]
pub struct Difference {
    /// With both names of a renamed file.
    pub paths: BTreeSet<RepoPath>,
    /// By their new names.
    pub old_names: HashMap<RepoPath, RepoPath>,
}

/// As the `post-rewrite` hook and `git notes` read them.
pub(super) fn as_lines(commits: &[Rewritten]) -> String {
    commits.iter().map(|Rewritten { old, new }| format!("{old} {new}\n")).collect()
}

impl Repo {
    /// The first parents of `head`, newest first, that no other local branch and none of the `holders`
    /// leads to. A holder need not exist.
    pub fn unshared_commits(&self, head: &Head, holders: &[String]) -> Result<Vec<Unshared>> {
        let Some(tip) = head.commit else { return Ok(Vec::new()) };
        let log =
            self.git(["log", "-z", "--first-parent", "--no-show-signature", "--ignore-missing"]);
        let log = log.args(["--format=%H%n%P%n%aN <%aE>", &tip.to_string(), "--not"]).args(holders);
        let own = head.branch().map(|branch| format!("--exclude={branch}"));
        let output = log.args(own).args(["--branches", "--"]).run()?;
        let user = [self.ident_now(Role::Author)?.person(), b"\n".into()].concat();
        let user = self.git(["check-mailmap", "--stdin"]).input(user).line()?;
        let commit = |row: &[u8]| {
            let row = String::from_utf8_lossy(row);
            let mut lines = row.lines();
            let mut next = || lines.next().unwrap_or_default();
            let (id, parents, author) = (Oid::parse(next())?, next(), next());
            let other_author = (!author.eq_ignore_ascii_case(&user)).then(|| author.into());
            Ok(Unshared { id, is_merge: parents.contains(' '), other_author })
        };
        fields(&output).map(commit).collect()
    }

    /// The short name of a local branch besides that of `head` which leads to the commit.
    pub fn other_branch_with(&self, commit: Oid, head: &Head) -> Result<Option<String>> {
        let list = self.git(["for-each-ref", "--format=%(refname:lstrip=2)", "--contains"]);
        let names = list.args([&commit.to_string(), "refs/heads"]).line()?;
        Ok(names.lines().find(|name| Some(*name) != head.branch()).map(str::to_owned))
    }

    /// One for each of these commits, which have one parent each.
    pub fn differences(&self, commits: &[Oid]) -> Result<Vec<Difference>> {
        let diff =
            self.git(["diff-tree", "--stdin", "-r", "-z", "-M", "--name-status", "--always"]);
        let input = String::from_iter(commits.iter().map(|id| format!("{id}\n")));
        let output = diff.arg("--ignore-submodules=none").input(input).run()?;
        let (mut fields, mut all) = (fields(&output), Vec::new());
        while let Some(field) = fields.next() {
            if Oid::parse(field).is_ok() {
                all.push(Difference::default());
            } else if let Some(own) = all.last_mut() {
                let mut path = || fields.next().and_then(RepoPath::new);
                let (first, renamed) = (path(), field.starts_with(b"R").then(path).flatten());
                own.old_names.extend(renamed.clone().zip(first.clone()));
                own.paths.extend(first.into_iter().chain(renamed));
            }
        }
        Ok(all)
    }

    /// The tree that `git rebase` gives when it picks the change from `base` to `theirs` onto `ours`.
    /// `None` is a conflict.
    pub fn merge_trees(&self, [base, ours, theirs]: [Oid; 3]) -> Result<Option<Oid>> {
        let base = Some(self.write_scratch_commit(base, None)?);
        let sides =
            [self.write_scratch_commit(ours, base)?, self.write_scratch_commit(theirs, base)?];
        let merge = self.git(["merge-tree", "--write-tree", "--no-messages"]);
        let output = merge.args(sides.map(String::from)).output()?;
        output.succeeded().then(|| Oid::parse(&output.stdout)).transpose()
    }

    /// Copies the notes of every kind, where `git rebase` copies only those that it is told to.
    pub fn copy_all_notes(&self, commits: &[Rewritten]) -> Result<()> {
        let copy = self.git(["notes", "copy", "--for-rewrite=rebase"]).input(as_lines(commits));
        let copy = copy.env("GIT_NOTES_REWRITE_REF", "refs/notes/*");
        copy.env("GIT_NOTES_REWRITE_MODE", "overwrite").run().map(drop)
    }
}
