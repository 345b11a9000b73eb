//! Finding out whether the gates see a worktree, or a file, at all.
//!
//! An editable install or a shared build folder can make a worktree's tests read the main checkout.
//! So files are broken on purpose, and the gates must notice.

use std::collections::BTreeSet;

use super::{Changes, Draft, Engine, Proof};
use crate::console::Event;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::path::RepoPath;
use crate::policy::change::is_test_file;
use crate::repo::Repo;
use crate::text;

/// A syntax error in any language.
pub(super) const BROKEN: &[u8] =
    b")]} git fix has broken this file to see whether a gate notices {[(\n";

#[derive(Default)]
pub(super) struct State {
    /// Files that no gate notices.
    unreached: BTreeSet<RepoPath>,
    probed: BTreeSet<RepoPath>,
    /// Test runs that were spent on broken files.
    pub runs: usize,
}

pub(super) fn unseen(site: &Repo) -> Error {
    let problem = format!(
        "the gates still pass when the files to be fixed are broken in {}, so they do not test \
         that tree",
        site.root.display()
    );
    let cause = "an editable install or a shared build folder may lead them to the main checkout";
    Error::refused("gates-miss-worktree", problem)
        .hint(format!("{cause}; mend that with a `setup:` command"))
        .hint("if no test covers those files, `--check-reach` commits their fixes as untested")
}

/// A runner finds its tests in the folder that it runs in, wherever they import the code from. So a
/// broken test proves nothing about the code.
pub(super) fn code_among<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Vec<RepoPath> {
    let (tests, code): (Vec<_>, Vec<_>) = paths.into_iter().cloned().partition(is_test_file);
    if code.is_empty() { tests } else { code }
}

impl Engine<'_> {
    /// Whether a wanted gate fails with these files broken on top of the draft. `None` if there is
    /// nothing to break, or no gate for it.
    pub fn notices(
        &mut self,
        mut draft: Draft,
        paths: &[RepoPath],
        wanted: impl Fn(&Gate) -> bool,
    ) -> Result<Option<bool>> {
        let mut broken = Changes::new();
        for path in paths {
            let content = self.text(&mut draft, path)?.ok();
            broken.extend(content.map(|old| (path.clone(), Some(old.with_bytes(BROKEN.into())))));
        }
        let applies = |gate: &Gate| wanted(gate) && gate.covers(broken.keys());
        if broken.is_empty() || !self.testing.guards.iter().any(|guard| applies(&guard.gate)) {
            return Ok(None);
        }
        let files = text::some_of(broken.keys());
        self.console.tell(Event::Busy(&format!("checking that the gates notice a broken {files}")));
        self.lay_out(&draft, &broken)?;
        let verdict = self.run_gates(applies)?;
        self.reach.runs += 1;
        self.roll_back().map(|_| Some(verdict.failure.is_some()))
    }

    /// Each gate on its own, or a linter that sees this tree would speak for tests that do not.
    fn prove_tree(&mut self, paths: &[RepoPath]) -> Result<()> {
        let (mut seeing, mut blind) = (Vec::new(), Vec::new());
        for guard in self.testing.guards.clone() {
            let is_it = |gate: &Gate| gate.command == guard.gate.command;
            match self.notices(Draft::on(self.tree), paths, is_it)? {
                Some(true) => seeing.push(guard),
                Some(false) => blind.push(guard),
                None => {}
            }
        }
        let has_tests = |guards: &[crate::gate::Guard]| {
            guards.iter().any(|guard| !guard.baseline.results.is_empty())
        };
        if !blind.is_empty() && (seeing.is_empty() || (has_tests(&blind) && !has_tests(&seeing))) {
            return Err(unseen(self.repo));
        }
        for guard in blind {
            self.console.warn(&format!(
                "gate '{}' passes with the files to be fixed broken in this worktree, so it may be \
                 testing the main checkout",
                guard.gate.name
            ));
        }
        if !seeing.is_empty() {
            self.setup.proof = Proof::None;
        }
        Ok(())
    }

    /// For the files that are known at the start, and later for those that a fixer chose.
    pub(super) fn prove_reach(&mut self, paths: &BTreeSet<RepoPath>) -> Result<()> {
        match self.setup.proof {
            Proof::Tree => self.prove_tree(&code_among(paths))?,
            Proof::EachFile if paths.is_disjoint(&self.reach.probed) => {
                for path in paths {
                    let only = std::slice::from_ref(path);
                    if self.notices(Draft::on(self.tree), only, |_| true)? == Some(false) {
                        self.console.warn(&format!(
                            "no gate notices when {path} is broken, so its fixes are untested"
                        ));
                        self.reach.unreached.insert(path.clone());
                    }
                }
                self.reach.probed.extend(paths.iter().cloned());
            }
            Proof::EachFile | Proof::None => {}
        }
        Ok(())
    }

    /// Whether a commit of these files holds a fix that no gate notices. A file that only came
    /// along, such as a changelog, does not count.
    pub(super) fn is_unreached<'a>(
        &self,
        mut paths: impl Iterator<Item = &'a RepoPath> + Clone,
    ) -> bool {
        let is_missed = |path| self.reach.unreached.contains(path);
        paths.clone().all(is_missed)
            || paths.any(|path| is_missed(path) && self.setup.targets.contains(path))
    }
}
