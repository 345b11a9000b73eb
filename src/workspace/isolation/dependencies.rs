//! What a project needs besides its tracked files, taken from the checkout.
//!
//! A folder of packages becomes a real folder with a link for each package, so a tool that empties it
//! or keeps a cache in it leaves the checkout's alone. A link back into the project, as a workspace
//! package has, leads into the worktree. Other small files are copied. Build output is never shared:
//! it may have been made from uncommitted work.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::placed::{self, Item, Plan};
use super::{clean, python};
use crate::error::Result;
use crate::path::RepoPath;
use crate::repo::{Oid, Repo};
use crate::store;
use crate::workspace::{LeftInPlace, worktree};

const PACKAGE_FOLDERS: [&str; 9] = [
    "node_modules",
    "bower_components",
    "vendor",
    "deps",
    "Pods",
    "__pypackages__",
    ".bundle",
    ".yarn",
    ".pixi",
];

/// The names of build output, caches and logs.
static OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    let names = concat!(
        r"^(?:_?build|dist|out|obj|target|coverage|htmlcov|__pycache__|[^/]*[._]\w*cache|cmake-build-.*",
        r"|\.(?:git|coverage.*|testmondata.*|next|nuxt|svelte-kit|turbo|vite.*|tox|nox|gradle|tmp)",
        r"|.*\.(?:o|pyc|class|log|swp|tsbuildinfo))$"
    );
    Regex::new(names).expect("a valid pattern")
});

/// An ignored file or folder that is larger than this is not copied.
pub(super) const MOST_BYTES: u64 = 32 * 1024 * 1024;
const MOST_FILES: usize = 2000;

pub(super) struct Dependencies {
    checkout: PathBuf,
    /// Files and folders, from the root.
    entries: BTreeSet<PathBuf>,
    /// The files among them that git does not ignore.
    pub untracked: BTreeSet<RepoPath>,
    python: python::Environments,
}

impl Dependencies {
    /// What is ignored, and the untracked files that a stash would leave in place.
    pub fn find(checkout: &Repo, left_in_place: &LeftInPlace) -> Result<Self> {
        let mut untracked = checkout.status_with_conflicts()?.untracked;
        let work = BTreeSet::from_iter(left_in_place.untracked_work(checkout, &untracked).cloned());
        untracked.retain(|path| !work.contains(path));
        let mut entries = BTreeSet::new();
        for path in checkout.ignored()?.iter().chain(&untracked) {
            let is_whole = |folder: &&Path| {
                folder.ends_with("node_modules")
                    || python::is_environment(&checkout.root.join(folder))
                    || checkout.root.join(folder).join("CACHEDIR.TAG").exists()
            };
            entries.insert(path.folders().filter(is_whole).last().unwrap_or(path.as_path()).into());
        }
        // Git lists an untracked folder of ignored files, and those files too.
        let all: BTreeSet<PathBuf> = entries.clone();
        entries.retain(|path| !path.ancestors().skip(1).any(|above| all.contains(above)));
        let python = python::Environments::find(checkout);
        Ok(Self { checkout: checkout.root.clone(), entries, untracked, python })
    }

    /// Makes the worktree hold `commit` and the dependencies, and its commands use those.
    pub fn supply(&self, worktree: &mut Repo, commit: Oid) -> Result<()> {
        placed::withdraw(&worktree.store)?;
        worktree::reset(worktree, commit)?;
        clean(worktree)?;
        let mut planner = Planner { from: &self.checkout, to: &worktree.root, plan: Plan::new() };
        for path in &self.entries {
            let is_behind_link = path.ancestors().any(|it| worktree.root.join(it).is_symlink());
            if !is_behind_link {
                planner.add(path, &mut Budget::default());
            }
        }
        placed::place(&worktree.store, planner.plan)?;
        worktree.environment = self.python.variables(&self.checkout, worktree)?;
        // In a shared folder, cargo would take the checkout's build for the worktree's.
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"] {
            if std::env::var_os(name).is_some() {
                worktree.environment.push((name, worktree.root.join("target").into()));
            }
        }
        Ok(())
    }
}

fn is_package_folder(path: &Path) -> bool {
    PACKAGE_FOLDERS.iter().any(|name| path.ends_with(name))
}

fn is_output(path: &Path) -> bool {
    path.file_name().is_some_and(|name| OUTPUT.is_match(name.as_encoded_bytes()))
}

/// What one entry's copies have come to.
#[derive(Default)]
struct Budget {
    files: usize,
    bytes: u64,
}

impl Budget {
    fn is_spent(&self) -> bool {
        self.files > MOST_FILES || self.bytes > MOST_BYTES
    }
}

/// Paths are from the root of either tree. What cannot be read is left out.
pub(super) struct Planner<'a> {
    pub from: &'a Path,
    pub to: &'a Path,
    plan: Plan,
}

impl Planner<'_> {
    pub fn put(&mut self, path: &Path, item: Item) {
        self.plan.push((self.to.join(path), item));
    }

    pub fn children(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = store::list(&self.from.join(folder)).unwrap_or_default();
        entries.iter().filter_map(|entry| Some(folder.join(entry.file_name()?))).collect()
    }

    fn add(&mut self, path: &Path, budget: &mut Budget) {
        let source = self.from.join(path);
        let Ok(found) = source.symlink_metadata() else { return };
        if source.join("pyvenv.cfg").is_file() {
            python::add_environment(self, path);
        } else if source.is_dir() && (is_package_folder(path) || python::is_environment(&source)) {
            self.add_packages(path);
        } else if is_output(path)
            || ["CACHEDIR.TAG", ".git"].iter().any(|it| source.join(it).exists())
        {
            // Another repository is none of this project's dependencies either.
        } else if found.is_dir() {
            let start = self.plan.len();
            for child in self.children(path) {
                self.add(&child, budget);
                if budget.is_spent() {
                    return self.plan.truncate(start);
                }
            }
        } else {
            (budget.files, budget.bytes) = (budget.files + 1, budget.bytes + found.len());
            if !budget.is_spent() {
                self.add_one(path);
            }
        }
    }

    fn add_packages(&mut self, folder: &Path) {
        for child in self.children(folder) {
            let name = child.file_name().unwrap_or_default().as_encoded_bytes();
            let holds_more = name.starts_with(b"@") || name == b".bin";
            let is_cache = name.starts_with(b".") && is_output(&child);
            if holds_more && !self.from.join(&child).is_symlink() {
                self.add_packages(&child);
            } else if !is_cache {
                self.add_one(&child);
            }
        }
    }

    /// A small file is copied, a link is made again, and a folder or a large file is linked to.
    pub fn add_one(&mut self, path: &Path) {
        let source = self.from.join(path);
        let Ok(found) = source.symlink_metadata() else { return };
        let item = match fs::read_link(&source) {
            Ok(target) => Item::Link(self.redirected(&source, target)),
            Err(_) if found.is_file() && found.len() <= MOST_BYTES => Item::Copy(source.clone()),
            Err(_) => Item::Link(source.clone()),
        };
        if !matches!(item, Item::Copy(_)) || fs::File::open(&source).is_ok() {
            self.put(path, item);
        }
    }

    /// Where the worktree's version of a link leads: to the same place in the worktree, if the
    /// checkout's leads into the checkout.
    fn redirected(&self, link: &Path, target: PathBuf) -> PathBuf {
        let target = link.with_file_name(target);
        let folder = target.parent().and_then(|folder| folder.canonicalize().ok());
        let real = match folder.zip(target.file_name()) {
            Some((folder, name)) => folder.join(name),
            None => target.canonicalize().unwrap_or(target),
        };
        real.strip_prefix(self.from).map_or(real.clone(), |inside| self.to.join(inside))
    }
}
