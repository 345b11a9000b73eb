//! Which changes are uncommitted work, and which stay where they are.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::path::{Globs, RepoPath};
use crate::process::os::Signature;
use crate::repo::{Head, Mode, Repo, Status};
use crate::workspace::disk;

/// Agents' instructions and settings, and what hook managers need to run.
const NAMES_LEFT: [&str; 22] = [
    "node_modules",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "GEMINI.md",
    ".claude",
    ".codex",
    ".gemini",
    ".cursor",
    ".cursorrules",
    ".windsurf",
    ".windsurfrules",
    ".clinerules",
    ".agents",
    ".mcp.json",
    "copilot-instructions.md",
    ".husky",
    ".pre-commit-config.yaml",
    "prek.toml",
    "lefthook.yml",
    "lefthook-local.yml",
];

/// A folder that holds one of these is an environment or a cache.
const MARKERS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

/// What stays in place.
#[derive(Debug, Clone, Default)]
pub struct LeftInPlace {
    /// Tracked or not: the reports and the configuration.
    pub files: BTreeSet<RepoPath>,
    pub untracked: Globs,
    /// Files that the user offers as the fix, whatever they are called.
    pub offered: BTreeSet<RepoPath>,
}

#[derive(Debug)]
pub struct Survey {
    /// These two are from before the rest was read.
    pub head: Head,
    index: Option<Signature>,
    /// Every change that git sees.
    pub status: Status,
    pub work: BTreeSet<RepoPath>,
    /// Changes to files whose folder has become a repository of its own. They are not ours to move.
    pub in_repositories: BTreeSet<RepoPath>,
}

impl Survey {
    /// `targets` are the files that may be fixed. A flag that hides one from git counts as work,
    /// since the flag has to come off and go back on.
    pub fn take(
        repo: &Repo,
        left_in_place: &LeftInPlace,
        targets: &BTreeSet<RepoPath>,
    ) -> Result<Self> {
        let (head, index) = (repo.head()?, repo.index().signature());
        let status = repo.status()?;
        let mut work: BTreeSet<_> = status.tracked.keys().cloned().collect();
        work.extend(left_in_place.untracked_work(repo, &status.untracked).cloned());
        let mut hidden = Vec::new();
        for path in repo.index().hidden()? {
            if disk::exists(&repo.root, &path)? {
                hidden.push(path);
            }
        }
        for (path, entry) in repo.index().entries(&hidden)? {
            let id =
                disk::read(repo, &path)?.map(|content| repo.blob_id(&content.bytes)).transpose()?;
            if targets.contains(&path) || id != entry.map(|found| found.entry.id) {
                work.insert(path);
            }
        }
        work.retain(|path| !left_in_place.files.contains(path));
        let repositories = repositories_above(repo, status.tracked.keys())?;
        let is_in_one = |path: &RepoPath| path.folders().any(|it| repositories.contains(it));
        let (in_repositories, work) = work.into_iter().partition(is_in_one);
        Ok(Self { head, index, status, work, in_repositories })
    }

    /// Whether HEAD and the index are as they were.
    pub fn is_current(&self, repo: &Repo) -> Result<bool> {
        Ok(self.head == repo.head()? && self.index == repo.index().signature())
    }
}

/// The folders of these files that are submodules or nested repositories.
fn repositories_above<'a>(
    repo: &Repo,
    paths: impl Iterator<Item = &'a RepoPath>,
) -> Result<BTreeSet<PathBuf>> {
    let folders = BTreeSet::from_iter(paths.flat_map(RepoPath::folders));
    let folders = Vec::from_iter(folders.into_iter().filter_map(RepoPath::from_path));
    let found = repo.index().entries(&folders)?.into_iter().filter(|(folder, staged)| {
        staged.is_some_and(|staged| staged.entry.mode == Mode::Gitlink)
            || (repo.file(folder).join(".git").exists() && !repo.file(folder).is_symlink())
    });
    Ok(found.map(|(folder, _)| folder.as_path().to_owned()).collect())
}

impl LeftInPlace {
    pub fn untracked_work<'a>(
        &'a self,
        repo: &'a Repo,
        untracked: impl IntoIterator<Item = &'a RepoPath>,
    ) -> impl Iterator<Item = &'a RepoPath> {
        let mut marked: HashMap<&Path, bool> = HashMap::new();
        untracked.into_iter().filter(move |&path| {
            let has_marker = |folder| {
                *marked.entry(folder).or_insert_with(|| is_marked(&repo.root.join(folder)))
            };
            self.offered.contains(path)
                || !(is_named_by_a_tool(repo, path)
                    || self.files.contains(path)
                    || self.untracked.matches(path)
                    || path.folders().any(has_marker))
        })
    }
}

pub fn is_named_by_a_tool(repo: &Repo, path: &RepoPath) -> bool {
    let is_named = |part: &[u8]| {
        NAMES_LEFT.iter().any(|name| name.as_bytes() == part) || part.starts_with(b".aider")
    };
    path.parts().any(is_named) || repo.file(path).starts_with(&repo.hooks_dir)
}

/// Whether an untracked file is a tool's setting, or part of an environment or a cache.
pub fn belongs_to_a_tool(repo: &Repo, path: &RepoPath) -> bool {
    is_named_by_a_tool(repo, path) || is_installed_or_cached(repo, path)
}

pub fn is_installed_or_cached(repo: &Repo, path: &RepoPath) -> bool {
    path.parts().any(|part| part == b"__pycache__" || part == b"node_modules")
        || path.folders().chain([path.as_path()]).any(|folder| is_marked(&repo.root.join(folder)))
}

pub fn is_marked(folder: &Path) -> bool {
    MARKERS.iter().any(|marker| folder.join(marker).exists())
}
