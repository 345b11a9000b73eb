//! Testing several commits at once: the last in the checkout, the others in worktrees of our own.
//!
//! A failure in one of those may be the worktree's own, so no fix is blamed until it fails in the
//! checkout.

use std::path::PathBuf;

use super::coverage::{Noticed, code_among, unseen, with_broken};
use super::view::Observation;
use super::{GateRun, Tester, View};
use crate::console::Event;
use crate::engine::draft::Draft;
use crate::error::Result;
use crate::gate::{Comparison, Gate, OnFailure, Place};
use crate::path::RepoPath;
use crate::process::{self, Environment};
use crate::repo::{Files, Oid, Repo};
use crate::workspace::{Changes, Content, Workspace, disk, worktree};

#[derive(Default)]
pub(super) struct TestWorktrees {
    worktrees: Vec<Repo>,
    /// The tree that last failed in one of them.
    failed: Option<Oid>,
    has_warned: bool,
}

impl TestWorktrees {
    /// What these files hold in each. A gate that rewrites one has not tested the commit.
    fn contents(&self, files: &Files) -> Result<Vec<Option<Content>>> {
        let in_each =
            self.worktrees.iter().map(|there| files.keys().map(|path| disk::read(there, path)));
        in_each.flatten().collect()
    }

    /// Says so once if a tree that passes in the checkout failed in a worktree.
    pub fn note_pass_in_checkout(&mut self, workspace: &Workspace<'_>, tree: Oid) {
        let console = workspace.console;
        if self.failed == Some(tree) && !std::mem::replace(&mut self.has_warned, true) {
            console.warn("a fix that passes here failed in another worktree, which saves no time");
            console.hint(&format!("a test may be flaky, or else: {}", workspace.worktree_lacks()));
        }
    }
}

/// A folder to run the gates in, and the files that they must cover there.
struct TestFolder {
    dir: PathBuf,
    environment: Environment,
    files: Vec<RepoPath>,
}

impl TestFolder {
    fn new(repo: &Repo, files: Vec<RepoPath>) -> Self {
        Self { dir: repo.root.clone(), environment: repo.environment.clone(), files }
    }
}

impl Tester {
    /// Makes `count` worktrees, runs `setup` in each, and checks that the gates see them.
    pub fn open_worktrees(
        &mut self,
        workspace: &mut Workspace<'_>,
        count: usize,
        setup: Option<&str>,
    ) -> Result<()> {
        let (repo, tree, console) = (workspace.repo, workspace.tree(), workspace.console);
        let Some(head) = workspace.head().commit.filter(|_| !self.baselines.gates.is_empty())
        else {
            return Ok(());
        };
        if workspace.shows_work() {
            console.warn(
                "other worktrees would not see the uncommitted work, so fixes are tested one at a time",
            );
            return Ok(());
        }
        let (broken, files) = with_broken(workspace, &code_among(&workspace.options.targets))?;
        let mut worktrees = Vec::new();
        for number in 1..=count {
            let made = match workspace.isolation() {
                Some(isolation) => isolation.another_worktree(workspace.checkout, number, head)?,
                // Users have worktrees of this name, with what was built in them.
                None => repo.own_worktree(&format!("lane-{number}"), head)?,
            };
            worktree::check_out(&made, tree, Some(head))?;
            worktree::set_up(&made, setup, &workspace.process_watcher())?;
            worktree::check_out(&made, broken, Some(head))?;
            worktrees.push(made);
        }

        console.tell(Event::Busy("checking that the gates see the other worktrees"));
        let folder = |made: &Repo| TestFolder::new(made, files.clone());
        let folders: Vec<_> = worktrees.iter().map(folder).collect();
        for baseline in self.baselines.gates.clone() {
            let is_it = |gate: &Gate| gate.command == baseline.gate.command;
            let (comparisons, _) = self.compare_at_once(workspace, &folders, is_it)?;
            // A gate that notices nothing in the checkout either is not reading another tree.
            if let Some(blind) = comparisons.iter().position(|it| it.failure().is_none())
                && self.notices(workspace, &Changes::default(), &files, is_it)? == Noticed::Yes
            {
                return Err(unseen(workspace, &worktrees[blind], &[baseline]));
            }
        }
        self.worktrees.worktrees = worktrees;
        Ok(())
    }

    /// Tests every commit of the draft at once, if there are worktrees enough. The results are kept
    /// for when each commit comes to be tested.
    pub(in crate::engine) fn test_ahead<P>(
        &mut self,
        workspace: &mut Workspace<'_>,
        draft: &Draft<P>,
    ) -> Result<()> {
        let Some((tip, others)) = draft.commits().split_last() else { return Ok(()) };
        if others.is_empty() || others.len() > self.worktrees.worktrees.len() {
            return Ok(());
        }
        let mut folders = Vec::new();
        for (commit, there) in others.iter().zip(&self.worktrees.worktrees) {
            worktree::check_out(there, commit.tree, workspace.head().commit)?;
            let files = commit.files.keys().cloned().collect();
            folders.push(TestFolder::new(there, files));
        }
        let files = tip.files.keys().cloned().collect();
        folders.push(TestFolder::new(workspace.repo, files));
        workspace.lay_out(&[draft.changes()])?;
        let before = self.worktrees.contents(draft.files())?;
        let (mut comparisons, seen) = self.compare_at_once(workspace, &folders, |_| true)?;
        let is_intact = self.worktrees.contents(draft.files())? == before;

        let Some(here) = comparisons.pop() else { return Ok(()) };
        if here.failure().is_none() {
            self.observer.note_pass(&here.started, &seen);
        }
        for (commit, comparison) in others.iter().zip(comparisons).filter(|_| is_intact) {
            match comparison.failure() {
                Some(_) => self.worktrees.failed = Some(commit.tree),
                None => self.keep_ahead(commit.tree, GateRun { comparison, view: View::TreeAlone }),
            }
        }
        // After a change during the run, the commit is tested again when its turn comes.
        match self.view_of_run(workspace, draft.changes(), &seen) {
            Ok(_) if !self.observer.changed(&seen).is_empty() => self.observer.is_disturbed = true,
            Ok(view) => self.keep_ahead(tip.tree, GateRun { comparison: here, view }),
            Err(stop) => drop(stop.rejection()?),
        }
        Ok(())
    }

    fn keep_ahead(&mut self, tree: Oid, run: GateRun) {
        self.ahead.insert(tree);
        self.known.insert(tree, run);
    }

    /// With what was seen in the checkout.
    fn compare_at_once(
        &mut self,
        workspace: &mut Workspace<'_>,
        folders: &[TestFolder],
        wanted: impl Fn(&Gate) -> bool + Sync,
    ) -> Result<(Vec<Comparison>, Observation)> {
        let (comparisons, seen) =
            self.observe(workspace, None, |this, Place { stem, watch, .. }| {
                let baselines = &this.baselines.gates;
                process::side_by_side(folders, |number, TestFolder { dir, environment, files }| {
                    let stem = &stem.with_added_extension(number.to_string());
                    let wanted = |gate: &Gate| wanted(gate) && gate.covers(files);
                    let place = Place { dir, environment, stem, watch, cache: None };
                    Comparison::default().run(baselines, place, wanted, OnFailure::Report)
                })
            })?;
        for comparison in &comparisons {
            self.runs += usize::from(!comparison.started.is_empty());
            self.note_flaky(workspace, &comparison.flaky);
        }
        Ok((comparisons, seen))
    }
}
