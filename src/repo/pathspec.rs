//! What git makes of the paths and patterns that people type.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::PathBuf;

use super::{Index, Oid, Repo, fields};
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::process::{Exec, os};

/// Whether files count that git neither tracks nor ignores.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Untracked {
    Included,
    Excluded,
}

fn paths_from(list: Exec) -> Result<BTreeSet<RepoPath>> {
    Ok(fields(&list.run()?).filter_map(RepoPath::new).collect())
}

/// The paths in the content of a `--pathspec-from-file`. A line may be quoted as git prints it.
pub fn listed_paths(list: &[u8], separator: u8) -> Result<Vec<PathBuf>> {
    let path = |item: &[u8]| {
        if separator == 0 {
            return Ok(os::path(item).to_owned());
        }
        let line = item.strip_suffix(b"\r").unwrap_or(item);
        let (plain, _) = gix::quote::ansi_c::undo(line.into()).map_err(|_| {
            Error::usage(format!("a line is badly quoted: {}", String::from_utf8_lossy(line)))
        })?;
        Ok(os::path(&plain).to_owned())
    };
    list.split(|&b| b == separator).filter(|item| !matches!(*item, [] | b"\r")).map(path).collect()
}

impl Repo {
    /// The files that differ from HEAD and match these pathspecs, from the user's folder.
    pub fn changed_matching<S: AsRef<OsStr>>(
        &self,
        pathspecs: &[S],
        untracked: Untracked,
    ) -> Result<BTreeSet<RepoPath>> {
        let status = self.git(["status", "--porcelain", "-z", "--no-renames"]);
        let status = status.arg(if untracked == Untracked::Included { "-uall" } else { "-uno" });
        let status = status.args(["--ignore-submodules=dirty", "--"]).args(pathspecs);
        let output = status.dir(&self.nearest_dir()).env("GIT_OPTIONAL_LOCKS", "0").run()?;
        // A name that ends in a slash is a repository that nobody has added.
        let rows = fields(&output).filter(|row| !row.ends_with(b"/"));
        Ok(rows.filter_map(|row| RepoPath::new(row.get(3..)?)).collect())
    }
}

impl Index<'_> {
    /// The files that a commit of this index would change in `tree`, and that match these pathspecs.
    pub fn staged_matching<S: AsRef<OsStr>>(
        &self,
        tree: Oid,
        pathspecs: &[S],
    ) -> Result<BTreeSet<RepoPath>> {
        let diff = self.git(["diff-index", "--cached", "-z", "--name-only", "--no-renames"]);
        let diff = diff.args(["--ignore-submodules=none", &tree.to_string(), "--"]);
        paths_from(diff.args(pathspecs).dir(&self.repo.nearest_dir()))
    }

    /// The files whose version on disk may not be the one in this index.
    pub fn unstaged(&self) -> Result<BTreeSet<RepoPath>> {
        paths_from(self.git(["diff-files", "-z", "--name-only", "--ignore-submodules=dirty"]))
    }

    /// The old and the new name of each file that `git status` would show as renamed.
    pub fn staged_renames(&self, tree: Oid) -> Result<Vec<[RepoPath; 2]>> {
        let diff = self.git(["diff-index", "--cached", "-z", "-M", "--diff-filter=R"]);
        let output = diff.args(["--ita-invisible-in-index", &tree.to_string(), "--"]).run()?;
        let rows = Vec::from_iter(fields(&output));
        let names = |row: &[&[u8]]| Some([RepoPath::new(row[1])?, RepoPath::new(row[2])?]);
        Ok(rows.chunks_exact(3).filter_map(names).collect())
    }

    /// Git's own prompt for the hunks of these files, or of all. New files are offered too.
    pub fn hunk_prompt(&self, paths: &BTreeSet<RepoPath>) -> Result<Exec> {
        let new = self.entries(paths)?.into_iter().filter(|(path, entry)| {
            entry.is_none() && self.repo.file(path).symlink_metadata().is_ok()
        });
        let new = Vec::from_iter(new.map(|(path, _)| super::literal(&path)));
        if !new.is_empty() {
            self.git(["add", "-N", "-f", "--"]).args(new).run()?;
        }
        Ok(self.git(["add", "--patch", "--"]).args(paths.iter().map(super::literal)))
    }
}
