//! One call of a fixer, in whichever work tree. What it takes and gives can pass between threads.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::assignment::Assignment;
use super::saved::{Saved, Slot};
use crate::agent::{Agent, Answer, Task};
use crate::engine::Pipeline;
use crate::error::Result;
use crate::path::RepoPath;
use crate::policy::scope::Scope;
use crate::process::Finished;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{Head, Repo};
use crate::store;
use crate::workspace::{Changes, IgnoredFiles, Workspace, watch};

pub struct Order {
    pub slot: Slot,
    pub(super) head: Head,
    fixer: Agent,
    task: Task,
    scope: Scope,
    /// What is in the files on top of `head` while it works.
    laid: Changes,
    /// For its brief and its output.
    dir: PathBuf,
}

/// Where a fixer works.
#[derive(Clone, Copy)]
pub(super) enum Site<'a> {
    WithTheGates,
    /// In a worktree of its own, which shares only the installed packages of this checkout.
    Beside(&'a Repo, &'a Arc<AtomicBool>),
}

/// What a fixer has done.
pub struct Work {
    pub changes: Changes,
    pub(super) answer: Answer,
    /// The ignored files that it changed, where the gates see them.
    pub(super) ignored: BTreeSet<RepoPath>,
    /// Why the changes cannot be proposed.
    pub(super) rejection: Option<Rejection>,
    /// `None` for the work of an earlier run.
    pub(super) finished: Option<Finished>,
}

impl From<Saved> for Work {
    fn from(Saved { changes, answer, ignored }: Saved) -> Self {
        Self { changes, answer: Answer::of(answer), ignored, rejection: None, finished: None }
    }
}

impl Order {
    /// On HEAD as it is now.
    pub fn new(
        pipeline: &mut Pipeline<'_>,
        fixer: &Agent,
        assignment: &Assignment,
    ) -> Result<Self, Stop> {
        let laid = pipeline.changes_below(&assignment.earlier)?;
        let Assignment { task, scope, .. } = assignment.briefed(pipeline);
        let workspace = &pipeline.workspace;
        Ok(Self {
            slot: Slot::of(&workspace.repo.store, fixer, &task),
            head: workspace.head().clone(),
            fixer: fixer.clone(),
            task,
            scope,
            laid,
            dir: workspace.scratch_name(),
        })
    }

    /// What the fixer changed stays laid out. A finished change is saved before anything can stop the run.
    pub(super) fn carry_out(&self, workspace: &mut Workspace<'_>, site: Site<'_>) -> Result<Work> {
        let (Self { fixer, task, scope, .. }, repo) = (self, workspace.repo);
        let mut call = fixer.call(task, &repo.root, &self.dir)?;
        if let Site::Beside(_, is_cancelled) = site {
            call.job = call.job.cancelled_by(is_cancelled.clone());
        }
        let ignored_before = IgnoredFiles::now(repo)?;
        let watched =
            watch::observe(workspace, &self.laid, watch::Purpose::Edit(&scope.own), vec![call.job]);
        let answer = fixer.answer(task, &call.stdout, &repo.store);
        let ((mut watched, settings_kept), answer) = (watched?, answer?);
        let is_outside = |path: &&_| {
            !scope.reaches(path, watched.changes.get(path).is_some_and(|it| it.old.is_none()))
        };
        workspace.keep_copies(&watched.changes, watched.changes.paths().filter(is_outside))?;
        let mut ignored = changed_in_gates_sight(&ignored_before, workspace, site)?;
        ignored.retain(|path| !watched.restored.contains(path));

        let mut finished = watched.finished.remove(0);
        let (stderr, crash) = (finished.tail(), answer.crash(finished.ended));
        let output = format!("{}\n{stderr}", answer.text);
        let answer = if answer.text.trim().is_empty() { answer.or_aside(&stderr) } else { answer };
        // The log of a worktree of its own does not outlast the call.
        finished.log = self.dir.join("output.log");
        store::write(&finished.log, output.trim().as_bytes())?;
        let is_fix = task.phase == "fix" && !watched.changes.is_empty();
        let gave_up =
            answer.gave_up().filter(|_| is_fix).map(|why| Rejection::new(Cause::GaveUp, why));
        let crash = crash.map(|how| {
            Rejection::new(Cause::FixerCrashed, format!("the fixer {how}"))
                .with_log(finished.log.clone())
        });
        let rejection = crash.or_else(|| watched.trespass()).or(gave_up);
        let changes = watched.changes;
        // A diagnosis is worth its price without any change.
        if rejection.is_none() && (!changes.is_empty() || task.phase == "diagnose") {
            let (changes, answer, ignored) =
                (changes.clone(), answer.text.clone(), ignored.clone());
            self.slot.save(&Saved { changes, answer, ignored })?;
        }
        settings_kept?;
        Ok(Work { changes, answer, ignored, rejection, finished: Some(finished) })
    }
}

fn changed_in_gates_sight(
    before: &IgnoredFiles,
    workspace: &Workspace<'_>,
    site: Site<'_>,
) -> Result<BTreeSet<RepoPath>> {
    let here = || before.changed(workspace.repo, &workspace.options.left_in_place);
    match site {
        Site::Beside(checkout, _) => before.changed_packages(checkout),
        Site::WithTheGates if workspace.isolation().is_none() => here(),
        Site::WithTheGates => Ok(&here()? | &before.changed_packages(workspace.checkout)?),
    }
}
