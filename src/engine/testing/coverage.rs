//! Finding out whether the gates see a worktree, or a file, at all.
//!
//! An editable install or a shared build folder can make a worktree's tests read the main checkout.
//! So files are broken on purpose, and the gates must notice. That shows that a file is loaded or
//! compiled, and not that its lines are exercised.

use std::collections::BTreeSet;

use super::Tester;
use crate::console::Event;
use crate::error::{Error, Result};
use crate::gate::{Baseline, Failure, Gate, OnFailure};
use crate::path::RepoPath;
use crate::policy::change::is_test_file;
use crate::repo::{Entry, Files, Oid, Repo};
use crate::text;
use crate::workspace::{BaseFiles as _, Change, Changes, Workspace};

/// A syntax error in any language.
const BROKEN: &[u8] = b")]} git fix has broken this file to see whether a gate notices {[(\n";

/// A script that compiles, and fails when it is loaded.
fn failing_on_import(path: &RepoPath, text: &[u8]) -> Option<Vec<u8>> {
    let ending: &[u8] = match path.as_path().extension()?.to_str()? {
        "py" => b"\n\nraise RuntimeError(\"git fix has broken this file\")\n",
        "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => {
            b"\nthrow new Error(\"git fix has broken this file\");\n"
        }
        _ => return None,
    };
    Some([text, ending].concat())
}

/// What the gates must be shown to notice before they are trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CoverageProbe {
    None,
    /// That the files to be fixed are broken.
    Tree,
    /// Each of them, or its fixes count as untested.
    EachFile,
    /// Each package in an isolated run's worktree, where all the gates must pass too.
    Worktree,
}

pub(super) struct Coverage {
    /// What is still to be shown.
    wanted: CoverageProbe,
    probed: BTreeSet<RepoPath>,
    pub unnoticed: BTreeSet<RepoPath>,
    /// Test runs that were spent on broken files.
    pub runs: usize,
}

impl Coverage {
    pub fn new(wanted: CoverageProbe) -> Self {
        Self { wanted, probed: BTreeSet::new(), unnoticed: BTreeSet::new(), runs: 0 }
    }

    /// For when another gate has come into use.
    pub fn want(&mut self, wanted: CoverageProbe) {
        self.wanted = wanted;
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Noticed {
    Yes,
    No,
    /// There is nothing to break, or no gate for it.
    Untried,
}

/// The refusal for gates that are `blind` to a worktree.
pub(super) fn unseen(workspace: &Workspace<'_>, worktree: &Repo, blind: &[Baseline]) -> Error {
    let problem = format!(
        "the gates still pass when the files to be fixed are broken in {}, so they do not test \
         that tree",
        worktree.root.display()
    );
    let names = text::some_of(blind.iter().map(|it| format!("'{}'", it.gate.name)));
    let mut error = Error::refused("gates-miss-worktree", problem).hint(format!(
        "a path to the main checkout, an installed copy or a shared build folder may mislead \
         {names}; mend the command, or prepare the worktree with `setup:`"
    ));
    if workspace.isolation().is_some() {
        error = error
            .hint("if they test this checkout, run them here with `--wip stash` or `--wip keep`")
            .hint("if a gate is for other files, give it `paths:` in .git-fix.yaml");
    }
    error.hint("if no test covers those files, `--check-reach` commits their fixes as untested")
}

pub(super) fn has_tests(gates: &[Baseline]) -> bool {
    gates.iter().any(|it| !it.run.results.is_empty())
}

/// A runner finds its tests in the folder that it runs in, wherever they import the code from. So a
/// broken test proves nothing about the code.
pub(super) fn code_among<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Vec<RepoPath> {
    let (tests, code): (Vec<_>, Vec<_>) = paths.into_iter().cloned().partition(is_test_file);
    if code.is_empty() { tests } else { code }
}

/// HEAD's tree with those of the files broken that it has, and those files.
pub(super) fn with_broken(
    workspace: &Workspace<'_>,
    paths: &[RepoPath],
) -> Result<(Oid, Vec<RepoPath>)> {
    let (repo, tree) = (workspace.repo, workspace.tree());
    let (id, mut broken) = (repo.write_blob(BROKEN)?, Files::new());
    for path in paths {
        let entry = repo.file_entry(tree, path)?.filter(|entry| entry.mode.is_regular());
        broken.extend(entry.map(|entry| (path.clone(), Some(Entry { id, ..entry }))));
    }
    Ok((repo.edit_tree(tree, &broken)?, broken.into_keys().collect()))
}

impl Tester {
    /// The files that no gate notices.
    pub(in crate::engine) fn unnoticed(&self) -> &BTreeSet<RepoPath> {
        &self.coverage.unnoticed
    }

    /// For the files that are known at the start, and later for those that a fixer chose.
    pub(in crate::engine) fn probe_coverage(
        &mut self,
        workspace: &mut Workspace<'_>,
        paths: &BTreeSet<RepoPath>,
    ) -> Result<()> {
        self.prove_isolation(workspace, paths)?;
        match self.coverage.wanted {
            CoverageProbe::None | CoverageProbe::Worktree => Ok(()),
            CoverageProbe::Tree => self.probe_tree(workspace, &code_among(paths)),
            CoverageProbe::EachFile => self.probe_each_file(workspace, paths),
        }
    }

    fn probe_each_file(
        &mut self,
        workspace: &mut Workspace<'_>,
        paths: &BTreeSet<RepoPath>,
    ) -> Result<()> {
        // The other files only come along with that one.
        if code_among(paths).iter().any(|path| self.coverage.probed.contains(path)) {
            return Ok(());
        }
        for path in &(paths - &self.coverage.probed) {
            let only = std::slice::from_ref(path);
            if self.notices(workspace, &Changes::default(), only, |_| true)? == Noticed::No {
                let warning =
                    format!("no gate notices when {path} is broken, so its fixes are untested");
                workspace.console.warn(&warning);
                self.coverage.unnoticed.insert(path.clone());
            }
            self.coverage.probed.insert(path.clone());
        }
        Ok(())
    }

    /// The gates that fail with these files broken, and those that do not. Each runs on its own, or a
    /// linter that sees this tree would speak for tests that do not.
    pub(super) fn sort_by_sight(
        &mut self,
        workspace: &mut Workspace<'_>,
        paths: &[RepoPath],
    ) -> Result<(Vec<Baseline>, Vec<Baseline>)> {
        let (mut seeing, mut blind) = (Vec::new(), Vec::new());
        for baseline in self.baselines.gates.clone() {
            let is_it = |gate: &Gate| gate.command == baseline.gate.command;
            match self.notices(workspace, &Changes::default(), paths, is_it)? {
                Noticed::Yes => seeing.push(baseline),
                Noticed::No => blind.push(baseline),
                Noticed::Untried => {}
            }
        }
        Ok((seeing, blind))
    }

    fn probe_tree(&mut self, workspace: &mut Workspace<'_>, paths: &[RepoPath]) -> Result<()> {
        let (seeing, blind) = self.sort_by_sight(workspace, paths)?;
        if !blind.is_empty() && (seeing.is_empty() || (has_tests(&blind) && !has_tests(&seeing))) {
            return Err(unseen(workspace, workspace.repo, &blind));
        }
        for Baseline { gate, .. } in blind {
            workspace.console.warn(&format!(
                "gate '{}' passes with the files to be fixed broken in this worktree, so it may be \
                 testing the main checkout",
                gate.name
            ));
        }
        if !seeing.is_empty() {
            self.coverage.wanted = CoverageProbe::None;
        }
        Ok(())
    }

    /// Whether a wanted gate fails with these files broken on top of `laid`.
    pub(super) fn notices(
        &mut self,
        workspace: &mut Workspace<'_>,
        laid: &Changes,
        paths: &[RepoPath],
        wanted: impl Fn(&Gate) -> bool,
    ) -> Result<Noticed> {
        let failure =
            self.fail_with(workspace, laid, paths, &wanted, |_, _| Some(BROKEN.into()))?;
        let failure = match failure {
            // A compiler or a linter before the tests says nothing of what those read.
            Some(Some(early)) if early.is_before_tests && workspace.isolation().is_some() => self
                .fail_with(workspace, laid, paths, &wanted, failing_on_import)?
                .or(Some(Some(early))),
            other => other,
        };
        Ok(failure
            .map_or(Noticed::Untried, |it| if it.is_some() { Noticed::Yes } else { Noticed::No }))
    }

    /// The outer `None` if there is nothing to break, or no gate for it.
    #[allow(clippy::option_option)]
    fn fail_with(
        &mut self,
        workspace: &mut Workspace<'_>,
        laid: &Changes,
        paths: &[RepoPath],
        wanted: impl Fn(&Gate) -> bool,
        damage: fn(&RepoPath, &[u8]) -> Option<Vec<u8>>,
    ) -> Result<Option<Option<Failure>>> {
        let mut broken = Vec::new();
        for path in paths {
            let old = match laid.get(path) {
                Some(change) => change.new.clone(),
                None => workspace.read(path).or_else(|stop| stop.rejection().map(|_| None))?,
            };
            let new = old.as_ref().filter(|old| old.permissions.is_some());
            let new = new.and_then(|old| Some(old.with_bytes(damage(path, &old.bytes)?)));
            broken.extend(new.is_some().then(|| (path.clone(), Change { old, new })));
        }
        let broken = Changes::from_iter(broken);
        let applies = |gate: &Gate| wanted(gate) && gate.covers(broken.paths());
        if broken.is_empty() || !self.baselines.gates.iter().any(|it| applies(&it.gate)) {
            return Ok(None);
        }
        let files = text::some_of(broken.paths());
        workspace
            .console
            .tell(Event::Busy(&format!("checking that the gates notice a broken {files}")));
        workspace.lay_out(&[laid, &broken])?;
        let failure = self.try_gates(workspace, applies, OnFailure::Report)?;
        self.coverage.runs += 1;
        workspace.roll_back()?;
        Ok(Some(failure))
    }
}
