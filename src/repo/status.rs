//! What differs between HEAD, the index and the work tree.

use std::collections::{BTreeMap, BTreeSet};

use super::{Entry, Mode, Repo, fields};
use crate::error::{Error, Result};
use crate::path::RepoPath;

#[derive(Debug, Clone, Copy)]
pub struct Changed {
    pub staged: bool,
    /// The index only announces the file.
    pub intent_to_add: bool,
}

/// Submodules are left out.
#[derive(Debug, Clone, Default)]
pub struct Status {
    pub tracked: BTreeMap<RepoPath, Changed>,
    pub untracked: BTreeSet<RepoPath>,
    /// Untracked folders that are repositories of their own.
    pub nested: BTreeSet<RepoPath>,
    pub unmerged: BTreeSet<RepoPath>,
}

impl Status {
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.tracked.keys().chain(&self.untracked)
    }
}

fn unmerged() -> Error {
    Error::refused("unmerged", "the index has unresolved conflicts")
        .hint("`git status` lists them; resolve each and `git add` it")
}

impl Repo {
    pub fn refuse_unmerged(&self) -> Result<()> {
        if self.git(["ls-files", "--unmerged"]).run()?.is_empty() {
            Ok(())
        } else {
            Err(unmerged())
        }
    }

    /// An ignored folder stands for all that it holds.
    pub fn ignored(&self) -> Result<Vec<RepoPath>> {
        let list = self.git(["ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory"]);
        Ok(fields(&list.run()?).filter_map(RepoPath::new).collect())
    }

    /// By the rules alone, tracked or not. `ending` is a slash for folders.
    pub fn ignored_among(&self, paths: &[&RepoPath], ending: &str) -> Result<BTreeSet<RepoPath>> {
        if paths.is_empty() {
            return Ok(BTreeSet::new());
        }
        // Without the dot, a leading colon would be magic.
        let listed =
            paths.iter().flat_map(|it| [b"./", it.bytes(), ending.as_bytes(), b"\0"].concat());
        let check = self.git(["check-ignore", "--no-index", "-z", "--stdin"]);
        // It fails if none is ignored.
        let ignored = check.input(Vec::from_iter(listed)).output()?.stdout;
        Ok(fields(&ignored).filter_map(RepoPath::new).collect())
    }

    /// Those that are new, have edits, or are at another commit than HEAD says.
    pub fn changed_submodules(&self) -> Result<BTreeSet<RepoPath>> {
        if !self.root.join(".gitmodules").exists() {
            return Ok(BTreeSet::new());
        }
        let diff = self.git(["diff-index", "-z", "--ignore-submodules=untracked", "HEAD", "--"]);
        let changes = diff.env("GIT_OPTIONAL_LOCKS", "0").run()?;
        let fields = Vec::from_iter(fields(&changes));
        let is_submodule = |row: &&[&[u8]]| row[0].get(8..15) == Some(b"160000 ");
        let submodules = fields.chunks_exact(2).filter(is_submodule);
        Ok(submodules.filter_map(|row| RepoPath::new(row[1])).collect())
    }

    /// Takes no lock and writes nothing. Refused if the index has conflicts.
    pub fn status(&self) -> Result<Status> {
        Some(self.status_with_conflicts()?).filter(|it| it.unmerged.is_empty()).ok_or_else(unmerged)
    }

    pub fn status_with_conflicts(&self) -> Result<Status> {
        let status = self.git([
            "status",
            "--porcelain=v2",
            "-z",
            "-uall",
            "--no-renames",
            "--ignore-submodules=all",
        ]);
        let output = status.env("GIT_OPTIONAL_LOCKS", "0").run()?;
        let mut status = Status::default();
        for row in fields(&output) {
            let words: Vec<_> =
                row.splitn(if row[0] == b'?' { 2 } else { 9 }, |&b| b == b' ').collect();
            match words[..] {
                [b"?", path] if path.ends_with(b"/") => status.nested.extend(RepoPath::new(path)),
                [b"?", path] => status.untracked.extend(RepoPath::new(path)),
                [b"1", state, _, head, index, disk, id, _, path] => {
                    let is_gitlink =
                        |mode| Entry::parse(mode, id).is_some_and(|e| e.mode == Mode::Gitlink);
                    if let Some(path) = RepoPath::new(path)
                        .filter(|_| ![head, index, disk].into_iter().any(is_gitlink))
                    {
                        let changed = Changed {
                            staged: !state.starts_with(b"."),
                            intent_to_add: state.ends_with(b"A") || state == b"DD",
                        };
                        status.tracked.insert(path, changed);
                    }
                }
                [b"u", .., rest] => {
                    let path = rest.splitn(3, |&b| b == b' ').last();
                    status.unmerged.extend(path.and_then(RepoPath::new));
                }
                _ => {}
            }
        }
        Ok(status)
    }
}
