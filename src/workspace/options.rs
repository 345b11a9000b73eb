//! What a run may do with the checkout, and what it refuses before it touches anything.

use std::collections::BTreeSet;

use super::stash::{LeftInPlace, Survey};
use crate::config::WipMode;
use crate::error::{Error, Result};
use crate::ledger::claims::{Claims, Writer};
use crate::path::RepoPath;
use crate::repo::{Head, Oid, Repo};
use crate::text;

/// What happens to uncommitted work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WorkHandling {
    SetAsideAll,
    /// Only the work in the files to be fixed. The gates see the rest.
    SetAsideTargets,
    /// It is not touched: the gates run in a worktree of ours.
    Isolate,
    /// The gates see it, and its files are not fixed.
    Keep,
    /// There may be none, other than an edit that is offered as the fix.
    Refuse,
}

impl From<WipMode> for WorkHandling {
    fn from(mode: WipMode) -> Self {
        match mode {
            WipMode::Stash => Self::SetAsideAll,
            WipMode::Isolate => Self::Isolate,
            WipMode::Keep => Self::Keep,
            WipMode::Refuse => Self::Refuse,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CheckoutKind {
    Users,
    /// A linked worktree of ours, where whatever is untracked was made by `setup:` or a gate.
    OwnWorktree,
}

#[derive(Debug, Clone)]
pub struct WorkspaceOptions {
    /// The command's name, for `status` and the reflog.
    pub command: &'static str,
    pub kind: CheckoutKind,
    pub work: WorkHandling,
    pub left_in_place: LeftInPlace,
    /// The files that are expected to be fixed.
    pub targets: BTreeSet<RepoPath>,
    pub writer: Option<Writer>,
}

impl WorkspaceOptions {
    pub(super) fn sets_aside(&self, path: &RepoPath) -> bool {
        match self.work {
            WorkHandling::SetAsideAll => true,
            WorkHandling::SetAsideTargets => self.targets.contains(path),
            WorkHandling::Isolate | WorkHandling::Keep => false,
            WorkHandling::Refuse => self.left_in_place.offered.contains(path),
        }
    }

    /// Whether a fix can be merged with the work in this file.
    pub(super) fn carries(&self, repo: &Repo, path: &RepoPath) -> bool {
        self.work == WorkHandling::Isolate || (self.sets_aside(path) && !self.must_stay(repo, path))
    }

    /// Set aside, a `.gitignore` would bare what it hides to `git clean` and `git add -A`.
    pub(super) fn must_stay(&self, repo: &Repo, path: &RepoPath) -> bool {
        path.file_name() == b".gitignore"
            && repo.file(path).is_file()
            && !self.left_in_place.offered.contains(path)
    }

    /// The uncommitted work, if a run may start here. It only reads.
    pub(super) fn survey(&self, repo: &Repo) -> Result<Survey> {
        check_head(repo)?;
        let survey = Survey::take(repo, &self.left_in_place, &self.targets)?;
        self.check_work(&survey)?;
        self.check_other_writers(repo).map(|()| survey)
    }

    /// Gives HEAD's commit, if a run may start here.
    pub fn check_start(&self, repo: &Repo) -> Result<Oid> {
        self.survey(repo)?.head.commit.ok_or_else(no_commits)
    }

    /// Refuses uncommitted work if it is to be refused, for a command that starts no run yet.
    pub fn check_tree(&self, repo: &Repo) -> Result<()> {
        self.check_work(&Survey::take(repo, &self.left_in_place, &self.targets)?)
    }

    fn check_work(&self, survey: &Survey) -> Result<()> {
        let mut work = survey.work.difference(&self.left_in_place.offered).peekable();
        if self.work != WorkHandling::Refuse || work.peek().is_none() {
            return Ok(());
        }
        let problem = format!("there is uncommitted work in {}", text::some_of(work));
        Err(Error::refused("dirty-tree", problem)
            .hint("commit it, or use `--wip stash`, `--wip isolate` or `--wip keep`"))
    }

    /// Refuses to set aside what another writer has claimed.
    pub fn check_other_writers(&self, repo: &Repo) -> Result<()> {
        let claims = Claims::load(&repo.store)?;
        let mut others = claims.of_others(self.writer.as_ref());
        let Some(claim) = others.find(|claim| self.sets_aside(&claim.path)) else { return Ok(()) };
        let problem = format!(
            "another writer, {}, is at work in this checkout (on {}), and their work must not be \
             set aside",
            claim.writer, claim.path
        );
        let way_out = if self.work == WorkHandling::SetAsideAll {
            "leave it in place with `--wip keep`, or work elsewhere with `--worktree`"
        } else {
            "wait until they have published it"
        };
        Err(Error::refused("other-writers", problem).hint(way_out).hint(format!(
            "if that writer is gone: git fix claim --release --writer {}",
            text::shell_word(&claim.writer.0)
        )))
    }
}

/// Gives HEAD and its commit, if fixes can be committed on it.
pub(super) fn check_head(repo: &Repo) -> Result<(Head, Oid)> {
    repo.refuse_during_operation()?;
    let head = repo.head()?;
    let Some(commit) = head.commit else {
        return Err(no_commits()
            .hint("commit your files first, with `git fix publish -m MESSAGE -- FILE...`"));
    };
    if repo.git_dir.join("BISECT_LOG").exists() && head.branch().is_none() {
        let problem = "a bisection is in progress, and commits made here would be on no branch";
        return Err(Error::refused("operation-in-progress", problem)
            .hint("end it with `git bisect reset`, or add `--branch NAME`"));
    }
    Ok((head, commit))
}

pub fn no_commits() -> Error {
    Error::refused("no-commits", "this branch has no commits yet, so there is nothing to fix")
}
