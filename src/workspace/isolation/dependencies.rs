//! What a project needs besides its tracked files, taken from the checkout.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::placed::Placement;
use super::planner::{Packages, Planner, is_environment};
use super::{clean, python};
use crate::error::Result;
use crate::path::RepoPath;
use crate::repo::{Oid, Repo};
use crate::workspace::{LeftInPlace, disk, worktree};

pub(super) struct Dependencies {
    checkout: PathBuf,
    /// Files and folders, from the root.
    pub entries: BTreeSet<RepoPath>,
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
                    || is_environment(&checkout.root.join(folder))
                    || checkout.root.join(folder).join("CACHEDIR.TAG").exists()
            };
            let whole = path.folders().filter(is_whole).last().and_then(RepoPath::from_path);
            entries.insert(whole.unwrap_or_else(|| path.clone()));
        }
        // Git lists an untracked folder of ignored files, and those files too.
        let all = entries.clone();
        entries.retain(|path| {
            !path.folders().filter_map(RepoPath::from_path).any(|it| all.contains(&it))
        });
        let python = python::Environments::find(checkout);
        Ok(Self { checkout: checkout.root.clone(), entries, untracked, python })
    }

    /// Makes the worktree hold `commit` and the dependencies, and its commands use those.
    pub fn supply(&self, worktree: &mut Repo, commit: Oid, packages: Packages) -> Result<()> {
        let placement = Placement::of(worktree);
        placement.withdraw()?;
        worktree::reset(worktree, commit)?;
        clean(worktree)?;
        let (tree, mut free) = (worktree.tree_of(Some(commit))?, Vec::new());
        for path in &self.entries {
            if worktree.entry(tree, path)?.is_none() && !disk::is_under_a_file(&worktree.root, path)
            {
                free.push(path);
            }
        }
        let plan_with = |packages| {
            let mut planner = Planner::new(&self.checkout, &worktree.root, packages);
            let entries = free.iter().filter(|path| planner.add_entry(path.as_path()));
            (entries.map(|&path| path.clone()).collect(), planner)
        };
        let (mut entries, mut planner) = plan_with(packages);
        if packages == Packages::Linked && planner.has_workspace_package {
            (entries, planner) = plan_with(Packages::HardLinked);
        }
        let (side, mut plan) = (placement.side_folder(), planner.plan);
        self.python.complete(&mut plan, &self.checkout, &worktree.root, &side);
        placement.place(entries, &plan)?;
        worktree.environment.extend(self.python.variables(
            &self.checkout,
            &worktree.root,
            &side,
        )?);
        // In a shared folder, cargo would take the checkout's build for the worktree's.
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"] {
            if std::env::var_os(name).is_some() {
                worktree.environment.push((name, worktree.root.join("target").into()));
            }
        }
        Ok(())
    }
}
