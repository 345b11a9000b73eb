//! The third stage: the gates run on the draft's tip, and may be no worse than at the baseline.
//!
//! [`Tested`] is the only source of what a commit's `Fix-Verified:` says. A run counts only if HEAD
//! stayed where it was, so neither a pass nor a failure is ever due to someone else's commit.

use std::collections::{BTreeSet, HashSet};

use super::candidate::findings_of;
use super::draft::Draft;
use super::testing::{GateRun, Tester, View};
use super::{Arrangement, Rejected};
use crate::console::Event;
use crate::error::Error;
use crate::gate::{Gate, OnFailure};
use crate::path::RepoPath;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{Files, Oid};
use crate::text;
use crate::workspace::Workspace;

/// What a change must achieve, besides making no gate worse.
#[derive(Debug, Clone, Default)]
pub enum Expect {
    #[default]
    NothingMore,
    /// The tests that the user names, in any runner's spelling, go from red to green.
    Passing(Vec<String>),
    /// These failed with the commit's new test alone. They pass, and no other test newly fails.
    RedThenGreen(Vec<String>),
}

/// What a commit's `Fix-Verified:` trailer says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verified {
    Each,
    /// Only a later commit was tested.
    Batch,
    /// A gate that covers it gave no verdict.
    Partial,
    /// The gates saw uncommitted work.
    Dirty,
    None,
}

impl std::fmt::Display for Verified {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Each => "each",
            Self::Batch => "batch",
            Self::Partial => "partial",
            Self::Dirty => "dirty",
            Self::None => "none",
        })
    }
}

/// What a commit says of how it was tested.
#[derive(Debug, Clone)]
pub(super) struct Verification {
    pub verified: Verified,
    /// The names of the gates that cover it and gave no verdict.
    pub set_aside: Vec<String>,
    /// The uncommitted files that were written during the walk, and that the gates saw.
    pub uncommitted: BTreeSet<RepoPath>,
}

impl Verification {
    pub const TRAILERS: [&str; 3] = ["Fix-Verified", "Fix-Set-Aside", "Fix-Uncommitted"];

    pub fn trailers(&self) -> Vec<String> {
        let [verified, set_aside, uncommitted] = Self::TRAILERS;
        let gates = self.set_aside.iter().map(|it| format!("{set_aside}: {}", text::one_line(it)));
        let files = Some(text::some_of(&self.uncommitted)).filter(|files| !files.is_empty());
        let files =
            files.map(|it| format!("{uncommitted}: {}", text::shorten(&text::one_line(&it), 80)));
        [format!("{verified}: {}", self.verified)].into_iter().chain(gates).chain(files).collect()
    }
}

/// What was seen to pass.
struct Evidence {
    tree: Oid,
    /// Other trees that passed, with nothing else in view.
    also_passed: HashSet<Oid>,
    /// The gates that ran on it and were no worse.
    passed: Vec<Gate>,
    without_verdict: Vec<Gate>,
    view: View,
    /// The files that no gate notices, and those of them that were to be fixed.
    unnoticed: BTreeSet<RepoPath>,
    unnoticed_targets: BTreeSet<RepoPath>,
}

impl Evidence {
    /// For a commit of `files` that gives `tree`. A file that only came along with the fix, such as a
    /// changelog, need not be noticed.
    fn verified(&self, tree: Oid, files: &Files) -> Verified {
        let is_covered =
            self.passed.iter().chain(&self.without_verdict).any(|gate| gate.covers(files.keys()));
        let is_unnoticed = files.keys().all(|path| self.unnoticed.contains(path))
            || files.keys().any(|path| self.unnoticed_targets.contains(path));
        if !is_covered || is_unnoticed {
            Verified::None
        } else if self.view != View::TreeAlone {
            Verified::Dirty
        } else if self.without_verdict.iter().any(|gate| gate.covers(files.keys())) {
            Verified::Partial
        } else if tree != self.tree && !self.also_passed.contains(&tree) {
            Verified::Batch
        } else {
            Verified::Each
        }
    }
}

pub(super) struct Tested<P> {
    draft: Draft<P>,
    evidence: Evidence,
}

impl<P> Tested<P> {
    pub fn draft(&self) -> &Draft<P> {
        &self.draft
    }

    /// For a commit of `files` that gives `tree`.
    pub fn verification(&self, tree: Oid, files: &Files) -> Verification {
        let Evidence { without_verdict, view, .. } = &self.evidence;
        let set_aside = without_verdict.iter().filter(|gate| gate.covers(files.keys()));
        Verification {
            verified: self.evidence.verified(tree, files),
            set_aside: set_aside.map(|gate| gate.name.clone()).collect(),
            uncommitted: if let View::WithWork(files) = view {
                files.clone()
            } else {
                BTreeSet::new()
            },
        }
    }

    pub fn into_draft(self) -> Draft<P> {
        self.draft
    }

    /// With a draft that was made after this one.
    pub fn then(self, mut later: Self) -> Self {
        let Evidence { tree, also_passed, view, .. } = self.evidence;
        later.evidence.also_passed = also_passed;
        later.evidence.also_passed.extend((view == View::TreeAlone).then_some(tree));
        Self { draft: self.draft.then(later.draft), evidence: later.evidence }
    }

    /// With what `tester` has seen of the commits that this gives.
    pub fn rearranged(
        mut self,
        workspace: &Workspace<'_>,
        tester: &Tester,
        arrangement: &Arrangement,
    ) -> Result<Self, Error> {
        self.evidence.also_passed.extend(tester.past_passes());
        let draft = self.draft.rearranged(workspace.repo, workspace.tree(), arrangement)?;
        Ok(Self { draft, evidence: self.evidence })
    }

    /// Whether the gates have passed this very tree.
    pub fn has_passed(&self, tree: Oid) -> bool {
        tree == self.evidence.tree || self.evidence.also_passed.contains(&tree)
    }
}

/// The tip stays laid out, to be landed or rolled back.
pub(super) fn test<P>(
    workspace: &mut Workspace<'_>,
    tester: &mut Tester,
    draft: Draft<P>,
    expect: &Expect,
    on_failure: OnFailure,
) -> Result<Tested<P>, Stop<Box<Rejected>>> {
    let doing = match &findings_of(draft.proposals())[..] {
        [(only, _)] => only.describe(),
        findings => text::count(findings.len(), "fix"),
    };
    for proposal in draft.proposals() {
        let check =
            proposal.removal.as_ref().map_or(Ok(()), |it| it.check(workspace, draft.changes()));
        check.map_err(|stop| draft.blame(stop, workspace))?;
    }
    draft.check_is_current(workspace)?;
    tester.probe_coverage(workspace, &draft.files().keys().cloned().collect())?;
    workspace.console.tell(Event::Busy(&format!("testing {doing}")));
    let run = tester.run_on(workspace, draft.tree(), draft.changes(), draft.files(), on_failure);
    run.iter().for_each(|run| tester.note_failure(run));
    let run =
        run.and_then(|run| match tester.failure(&run).or_else(|| unmet(tester, &run, expect)) {
            Some(rejection) => Err(rejection.into()),
            None => Ok(run),
        });
    if !matches!(run, Err(Stop::Failed(_))) {
        draft.check_is_current(workspace)?;
    }
    let run = run.map_err(|stop| draft.blame(stop, workspace))?;
    let unnoticed = tester.unnoticed().clone();
    let evidence = Evidence {
        tree: draft.tree(),
        also_passed: HashSet::new(),
        passed: tester.runs_in(&run).map(|(baseline, _)| baseline.gate.clone()).collect(),
        without_verdict: tester.without_verdict(&run),
        view: run.view,
        unnoticed_targets: unnoticed.intersection(&workspace.options.targets).cloned().collect(),
        unnoticed,
    };
    Ok(Tested { draft, evidence })
}

fn unmet(tester: &Tester, run: &GateRun, expect: &Expect) -> Option<Rejection> {
    let note = match expect {
        Expect::NothingMore => return None,
        Expect::Passing(tests) => {
            let test = tests.iter().find(|test| !tester.turned_green(run, test))?;
            format!("{test} does not go from red to green")
        }
        Expect::RedThenGreen(tests) => {
            let mut failing = tester.newly_failing(run);
            failing.extend(tests.iter().filter(|test| !tester.mends(run, test)).cloned());
            let failing = Some(BTreeSet::from_iter(failing)).filter(|names| !names.is_empty())?;
            format!("{} still does not pass", text::some_of(failing))
        }
    };
    Some(Rejection::new(Cause::Regression, note))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::GateConfig;

    fn tree(digit: &str) -> Oid {
        Oid::parse(digit.repeat(40)).unwrap()
    }

    fn paths(names: &[&str]) -> BTreeSet<RepoPath> {
        names.iter().map(|name| RepoPath::new(name).unwrap()).collect()
    }

    fn files(names: &[&str]) -> Files {
        paths(names).into_iter().map(|path| (path, None)).collect()
    }

    /// A pass of tree 1 by a gate for `src`.
    fn evidence() -> Evidence {
        let gate = GateConfig { paths: vec!["src".into()], ..GateConfig::command("true") };
        Evidence {
            tree: tree("1"),
            also_passed: HashSet::new(),
            passed: vec![Gate::new(&gate).unwrap()],
            without_verdict: Vec::new(),
            view: View::TreeAlone,
            unnoticed: BTreeSet::new(),
            unnoticed_targets: BTreeSet::new(),
        }
    }

    #[test]
    fn only_the_tree_that_was_tested_says_each() {
        assert_eq!(evidence().verified(tree("1"), &files(&["src/a"])), Verified::Each);
        assert_eq!(evidence().verified(tree("2"), &files(&["src/a"])), Verified::Batch);
    }

    #[test]
    fn a_run_that_saw_uncommitted_work_says_dirty_for_every_commit() {
        let evidence = Evidence { view: View::WithWork(BTreeSet::new()), ..evidence() };
        assert_eq!(evidence.verified(tree("1"), &files(&["src/a"])), Verified::Dirty);
        assert_eq!(evidence.verified(tree("2"), &files(&["src/a"])), Verified::Dirty);
    }

    #[test]
    fn files_that_no_passing_gate_covers_are_untested() {
        assert_eq!(evidence().verified(tree("1"), &files(&["docs/a"])), Verified::None);
        let no_gate = Evidence { passed: Vec::new(), ..evidence() };
        assert_eq!(no_gate.verified(tree("1"), &files(&["src/a"])), Verified::None);
    }

    #[test]
    fn an_unnoticed_file_counts_only_if_it_was_to_be_fixed_or_is_all_there_is() {
        let evidence = Evidence {
            unnoticed: paths(&["src/notes", "src/b"]),
            unnoticed_targets: paths(&["src/b"]),
            ..evidence()
        };
        let verified = |names| evidence.verified(tree("1"), &files(names));
        assert_eq!(verified(&["src/a", "src/notes"]), Verified::Each);
        assert_eq!(verified(&["src/notes"]), Verified::None);
        assert_eq!(verified(&["src/a", "src/b"]), Verified::None);
    }
}
