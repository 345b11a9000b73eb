//! `--wip isolate`: a worktree of ours in which fixes are tried, while the user goes on in the checkout.
//!
//! The worktree has no branch. It follows the checkout's HEAD, and whatever else it holds is discarded.
//!
//! | File | Job |
//! |---|---|
//! | `dependencies`, `planner` | Which of the checkout's ignored files it gets, and in what form |
//! | `placed` | The copies and links that this takes, and removing them again |
//! | `python`, `sitecustomize.py` | Making Python's environments import the worktree's code |
//! | `merger` | Bringing a tested fix into the checkout |
//! | `past` | Such a worktree at an earlier commit, for a linter or the gates |
//! | `scratch` | One for a codemod, which is removed again |

mod dependencies;
mod merger;
mod past;
mod placed;
mod planner;
mod python;
mod scratch;

use std::cell::RefCell;
use std::collections::BTreeSet;

pub(super) use merger::Merger;
pub use past::PastTree;
pub(super) use past::discard;
pub(super) use placed::Placement;
pub(super) use planner::{is_environment, is_package_folder};
pub use scratch::{ScratchTree, about_a_submodule};

use super::options::check_head;
use super::stash::belongs_to_a_tool;
use super::{LeftInPlace, RunLock, Site, Workspace, WorkspaceOptions, worktree};
use crate::console::{Console, Event, Quiet};
use crate::error::Result;
use crate::path::RepoPath;
use crate::process::signal;
use crate::repo::{Head, Oid, Repo};
use crate::store;
use dependencies::Dependencies;
use planner::Packages;

pub struct Isolation {
    pub worktree: Repo,
    pub(super) lock: RunLock,
    /// The user's untracked files that the worktree has too, by `wip.leave`.
    pub(super) shared_work: BTreeSet<RepoPath>,
    dependencies: Dependencies,
    /// Of each worktree that has been given those.
    supplied: RefCell<Vec<Placement>>,
}

impl Isolation {
    pub(super) const LACKS_FILES: &str = "it has the checkout's ignored dependencies, but no \
        uncommitted work, build output, large data or submodules; a `setup:` command can add them";

    /// Gets the worktree ready at the checkout's HEAD. `setup` runs once the dependencies are there.
    pub fn open(
        checkout: &Repo,
        console: &dyn Console,
        left_in_place: &LeftInPlace,
        setup: Option<&str>,
    ) -> Result<Self> {
        let (head, commit) = check_head(checkout)?;
        signal::defer();
        console.tell(Event::Busy("preparing the worktree"));
        let worktree = checkout.own_worktree("isolate", commit)?;
        let lock = RunLock::take(&worktree, console)?;
        worktree::keep_edits(&worktree, console)?;
        let mut isolation = Self::supply(checkout, (worktree, lock), commit, left_in_place, setup)?;
        isolation.worktree.borrow_hooks(checkout);
        isolation.worktree.show_branch_to_hooks(&head);
        Ok(isolation)
    }

    /// The same for a fixer, in a `worktree` where nobody else has any reason to edit.
    pub fn open_for_fixer(
        checkout: &Repo,
        worktree: Repo,
        commit: Oid,
        left_in_place: &LeftInPlace,
        setup: Option<&str>,
    ) -> Result<Self> {
        let lock = RunLock::take(&worktree, &Quiet)?;
        Self::supply(checkout, (worktree, lock), commit, left_in_place, setup)
    }

    fn supply(
        checkout: &Repo,
        (worktree, lock): (Repo, RunLock),
        commit: Oid,
        left_in_place: &LeftInPlace,
        setup: Option<&str>,
    ) -> Result<Self> {
        let dependencies = Dependencies::find(checkout, left_in_place)?;
        let shared_work = dependencies.untracked.iter().filter(|path| {
            !(left_in_place.files.contains(path) || belongs_to_a_tool(checkout, path))
        });
        let shared_work = shared_work.cloned().collect();
        let supplied = RefCell::new(vec![Placement::of(&worktree)]);
        let mut isolation = Self { worktree, lock, shared_work, dependencies, supplied };
        isolation.dependencies.supply(&mut isolation.worktree, commit, Packages::Linked)?;
        worktree::set_up_before_run(&isolation.worktree, &isolation.lock, setup)?;
        Ok(isolation)
    }

    /// Lets `work` use the worktree by itself, at `head`, and rolls back whatever it leaves.
    pub fn at<T>(
        &self,
        head: &Head,
        options: WorkspaceOptions,
        work: impl FnOnce(&mut Workspace<'_>) -> Result<T>,
    ) -> Result<T> {
        self.follow(head)?;
        let site = Site { checkout: &self.worktree, lock: &self.lock, isolation: None };
        let mut workspace = Workspace::open(site, &Quiet, options)?;
        let result = work(&mut workspace);
        workspace.close(&self.lock, result)
    }

    /// Makes the worktree hold the checkout's HEAD, and no change to a tracked file.
    pub fn follow(&self, head: &Head) -> Result<()> {
        head.commit.map_or(Ok(()), |commit| worktree::reset(&self.worktree, commit))
    }

    /// A further worktree with the same dependencies, for `--jobs`.
    pub fn another_worktree(&self, checkout: &Repo, number: usize, commit: Oid) -> Result<Repo> {
        let mut worktree = checkout.own_worktree(&format!("isolate-{number}"), commit)?;
        self.supplied.borrow_mut().push(Placement::of(&worktree));
        self.dependencies.supply(&mut worktree, commit, Packages::Linked).map(|()| worktree)
    }
}

impl Drop for Isolation {
    fn drop(&mut self) {
        // What is left is removed by the next run, or by `recover`.
        self.supplied.get_mut().iter().for_each(|placement| drop(placement.withdraw()));
        // Or the next run would keep what a linter or `setup:` has changed, as someone's edit.
        if let Ok(head) = self.worktree.head() {
            let _ = self.follow(&head);
        }
    }
}

/// Removes what earlier runs left untracked and not ignored, which the commit would not have.
fn clean(worktree: &Repo) -> Result<()> {
    let untracked = worktree.status()?.untracked;
    let mut left = untracked.iter().filter(|path| !belongs_to_a_tool(worktree, path));
    left.try_for_each(|path| store::remove(&worktree.file(path)))
}
