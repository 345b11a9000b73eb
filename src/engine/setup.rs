//! What a run of the engine is told, and what it refuses before it touches anything.

use std::collections::BTreeSet;

use crate::config::WipMode;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::ledger::claims::{Claims, Writer};
use crate::path::RepoPath;
use crate::repo::Repo;
use crate::text;
use crate::wip::{Leave, Survey};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Testing {
    /// Without a gate that can guard, nothing is fixed.
    Required,
    /// The same, but a red gate without per-test results must turn green.
    Repair,
    Off,
}

/// Whose uncommitted work `WipMode` is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    WholeTree,
    /// The rest stays in place.
    Targets,
}

/// What the gates must be shown to notice before they are trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Proof {
    None,
    /// That the files to be fixed are broken.
    Tree,
    /// Each of them, or its fixes count as untested.
    EachFile,
}

#[derive(Debug, Clone)]
pub struct Setup {
    /// The command's name, for `status` and the reflog.
    pub command: &'static str,
    pub gates: Vec<Gate>,
    pub testing: Testing,
    pub wip: WipMode,
    pub reach: Reach,
    pub leave: Leave,
    /// The files that are expected to be fixed.
    pub targets: BTreeSet<RepoPath>,
    pub format: Option<String>,
    /// A gate that cannot start is only named, as a red one is, while another can guard.
    pub sets_aside_broken_gates: bool,
    pub proof: Proof,
    pub uses_cache: bool,
    /// The worktree is one of our own.
    pub is_elsewhere: bool,
    pub run_hooks: bool,
    pub writer: Option<Writer>,
}

pub fn no_gate() -> Error {
    Error::refused("no-gate", "there is no test command, so no fix could be tested")
        .hint("name one with `--test CMD`, or under `gates:` in .git-fix.yaml")
        .hint("to commit untested fixes, which then say so, add `--no-test`")
}

impl Setup {
    pub fn check_gates(&self) -> Result<()> {
        if self.testing != Testing::Off && self.gates.is_empty() {
            return Err(no_gate());
        }
        Ok(())
    }

    pub(super) fn sets_aside(&self, path: &RepoPath) -> bool {
        self.wip == WipMode::Stash
            && (self.reach == Reach::WholeTree || self.targets.contains(path))
    }

    /// Whether files that change during the run may be moved to see who changed them.
    pub(super) fn owns_tree(&self) -> bool {
        self.wip != WipMode::Keep && self.reach == Reach::WholeTree
    }
}

pub(super) fn check_wip(repo: &Repo, setup: &Setup, survey: &Survey) -> Result<()> {
    if setup.wip == WipMode::Refuse && !survey.work.is_empty() {
        return Err(Error::refused(
            "dirty-tree",
            format!("there is uncommitted work in {}", text::some_of(&survey.work)),
        )
        .hint("commit it, or use `--wip stash` or `--wip keep`"));
    }
    let claims = Claims::load(&repo.store)?;
    let mut others = claims.of_others(setup.writer.as_ref());
    let Some(claim) = others.find(|claim| setup.sets_aside(&claim.path)) else { return Ok(()) };
    let problem = format!(
        "another writer, {}, is at work in this checkout (on {}), and their work must not be set aside",
        claim.writer, claim.path
    );
    let way_out = match setup.reach {
        Reach::WholeTree => {
            "leave it in place with `--wip keep`, or work elsewhere with `--worktree`"
        }
        Reach::Targets => "wait until they have published it",
    };
    Err(Error::refused("other-writers", problem).hint(way_out).hint(format!(
        "if that writer is gone: git fix claim --release --writer {}",
        text::shell_word(&claim.writer.0)
    )))
}
