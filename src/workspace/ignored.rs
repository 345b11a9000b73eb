//! Finding the ignored files that were changed since some moment, by their times.
//!
//! Caches, logs and the files of editors and agents do not count, since any run of the tests writes some.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::LeftInPlace;
use super::isolation::{is_environment, is_package_folder};
use super::stash::{is_marked, is_named_by_a_tool};
use crate::error::{Context as _, Result};
use crate::path::RepoPath;
use crate::repo::Repo;
use crate::{store, text};

/// The shallowest come first, so a huge folder of data hides nothing beside it.
const MOST_FILES: usize = 300_000;

pub(super) fn is_cache_or_log(path: &Path) -> bool {
    static NAMES: LazyLock<Regex> = LazyLock::new(|| {
        let names = concat!(
            r"^(?:coverage|htmlcov|__pycache__|[._][\w.-]*cache|.*\.(?:pyc|log|swp|tsbuildinfo)",
            r"|\.(?:git|coverage.*|nyc_output|hypothesis|testmondata.*|next|nuxt|svelte-kit|turbo|vite.*",
            r"|tox|nox|gradle|tmp|idea|vscode|DS_Store))$"
        );
        text::byte_pattern(names)
    });
    path.file_name().is_some_and(|name| NAMES.is_match(name.as_encoded_bytes()))
}

fn is_passed_over(path: &Path) -> bool {
    is_cache_or_log(path) || (path.is_dir() && is_marked(path) && !is_environment(path))
}

fn holds_packages(folder: &Path) -> bool {
    is_package_folder(folder) || is_environment(folder)
}

/// A work tree's ignored files and folders at one moment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct IgnoredFiles {
    /// By the file system's clock, which lags behind ours.
    time: SystemTime,
    entries: BTreeSet<RepoPath>,
}

impl IgnoredFiles {
    pub fn now(repo: &Repo) -> Result<Self> {
        let (entries, clock) = (entries(repo)?, repo.store.local.join("clock"));
        store::write(&clock, b"")?;
        let time = clock.metadata().and_then(|it| it.modified()).cannot("read", clock.display())?;
        Ok(Self { time, entries })
    }

    /// Those that have been written, made or removed since.
    pub fn changed(&self, repo: &Repo, left_in_place: &LeftInPlace) -> Result<BTreeSet<RepoPath>> {
        let now = entries(repo)?;
        let mut changed = self.written_below(repo, &now);
        changed.extend(&self.entries - &now);
        // What is moved or copied there may keep its time.
        let is_old = |path: &RepoPath| !self.is_written(&repo.file(path));
        changed.extend((&now - &self.entries).into_iter().filter(is_old));
        changed.retain(|path| !left_in_place.files.contains(path));
        Ok(changed)
    }

    /// The same for the installed packages of `checkout`, which our worktrees share with it.
    pub fn changed_packages(&self, checkout: &Repo) -> Result<BTreeSet<RepoPath>> {
        let mut packages = entries(checkout)?;
        packages.retain(|path| holds_packages(&checkout.file(path)));
        Ok(self.written_below(checkout, &packages))
    }

    fn is_written(&self, path: &Path) -> bool {
        path.symlink_metadata().and_then(|it| it.modified()).is_ok_and(|time| time >= self.time)
    }

    fn written_below(&self, repo: &Repo, entries: &BTreeSet<RepoPath>) -> BTreeSet<RepoPath> {
        let (mut left, mut written) =
            (VecDeque::from_iter(entries.iter().map(|it| repo.file(it))), Vec::new());
        for _ in 0..MOST_FILES {
            let Some(path) = left.pop_front() else { break };
            let is_folder = path.symlink_metadata().is_ok_and(|it| it.is_dir());
            let children =
                if is_folder { store::list(&path).unwrap_or_default() } else { Vec::new() };
            // A folder stands for a file that was removed from it, or moved there.
            if self.is_written(&path) && !children.iter().any(|child| self.is_written(child)) {
                written.push(path);
            }
            left.extend(children.into_iter().filter(|child| !is_passed_over(child)));
        }
        let from_root = |path: PathBuf| RepoPath::from_path(path.strip_prefix(&repo.root).ok()?);
        written.into_iter().filter_map(from_root).collect()
    }
}

fn entries(repo: &Repo) -> Result<BTreeSet<RepoPath>> {
    let counts = |path: &RepoPath| {
        let mut folders = path.folders().chain([path.as_path()]).map(|it| repo.root.join(it));
        !folders.any(|it| it != repo.root && is_passed_over(&it))
            && (holds_packages(&repo.file(path)) || !is_named_by_a_tool(repo, path))
    };
    Ok(repo.ignored()?.into_iter().filter(counts).collect())
}
