//! What became of single tests in a run, for a fix that must make one pass.

use std::path::PathBuf;

use super::coverage::Noticed;
use super::{GateRun, Tester};
use crate::gate::{Baseline, Comparison, Gate, OnFailure, Run};
use crate::path::RepoPath;
use crate::rejection::{Cause, Stop};
use crate::repo::{Files, Oid};
use crate::workspace::{Changes, Workspace};
use crate::{process, text};

/// What the gates make of a new test without its fix.
pub enum NewTest {
    /// With the names of the tests that fail, if the gates give any.
    Fails(Vec<String>),
    Passes,
    /// This file of it has a syntax error, which no fix could mend.
    Unparsed(RepoPath, PathBuf),
    NeverRuns,
}

/// As Python, Node, Go and the shells place one. A missing export is the code's to mend.
fn has_syntax_error(path: &RepoPath, output: &str) -> bool {
    let name = regex::escape(&String::from_utf8_lossy(path.file_name()));
    let with_caret = r#"(?:", line |:)\d+\n.*\n.*\^.*\n+(?:E +)?(?:Syntax|Indentation|Tab)Error"#;
    let on_one_line = r":[ \d:]*(?:line \d+: )?(?:(?i)syntax error|expected ')";
    let error = text::pattern(&format!("{name}(?:{with_caret}|{on_one_line}).*"));
    error
        .find_iter(output)
        .any(|found| !found.as_str().lines().last().is_some_and(|it| it.contains("export")))
}

impl Tester {
    pub fn passes_at_baseline(&self, test: &str) -> bool {
        self.baselines.gates.iter().any(|baseline| baseline.run.results.passes_like(test))
    }

    /// Each gate that ran and was no worse, with its baseline.
    pub(in crate::engine) fn runs_in<'a>(
        &'a self,
        run: &'a GateRun,
    ) -> impl Iterator<Item = (&'a Baseline, &'a Run)> {
        self.baselines
            .gates
            .iter()
            .filter_map(|it| Some((it, run.comparison.passed.get(&it.number)?)))
    }

    /// The gates that gave no verdict on that run or only part of one, and those that give none on any.
    pub(in crate::engine) fn without_verdict(&self, run: &GateRun) -> Vec<Gate> {
        let Comparison { passed, undecided, .. } = &run.comparison;
        let unsure = self.baselines.gates.iter().filter(|it| {
            undecided.contains(&it.number)
                || passed.get(&it.number).is_some_and(|run| run.is_incomplete)
        });
        unsure.chain(&self.baselines.set_aside).map(|it| it.gate.clone()).collect()
    }

    /// Without per-test results, a whole gate that turned green stands for the test.
    pub(in crate::engine) fn turned_green(&self, run: &GateRun, test: &str) -> bool {
        self.runs_in(run).any(|(before, now)| {
            (now.results.passes_like(test) && !before.run.results.passes_like(test))
                || (now.results.is_empty() && now.is_green() && !before.run.is_green())
        })
    }

    /// Whether a test passes that did not at the baseline.
    fn gains_a_test(&self, run: &GateRun) -> bool {
        self.runs_in(run).any(|(before, now)| now.results.gains_on(&before.run.results))
    }

    /// Whether a test that failed passes. A failure to load a file has a name that goes away with
    /// it, and the tests in that file then stand for it.
    pub(in crate::engine) fn mends(&self, run: &GateRun, test: &str) -> bool {
        let mut listed = self.runs_in(run).filter(|(_, now)| now.results.has(test)).peekable();
        if listed.peek().is_none() {
            return self.gains_a_test(run);
        }
        listed.all(|(_, now)| now.results.passes_like(test))
    }

    /// The tests that fail and did not fail at the baseline.
    pub(in crate::engine) fn newly_failing(&self, run: &GateRun) -> Vec<String> {
        let tolerated = self.runs_in(run).flat_map(|(before, now)| {
            now.results.failing().into_iter().filter(|test| !before.run.results.fails(test))
        });
        let failure = run.comparison.failure().into_iter();
        tolerated.chain(failure.flat_map(|failure| failure.tests.clone())).collect()
    }

    /// Tests `tree`, whose `changes` to `files` add a test. One that no gate runs passes too, so
    /// that is told apart.
    pub(in crate::engine) fn try_new_test(
        &mut self,
        workspace: &mut Workspace<'_>,
        tree: Oid,
        changes: &Changes,
        files: &Files,
    ) -> Result<NewTest, Stop> {
        let run = self.run_on(workspace, tree, changes, files, OnFailure::Report)?;
        let failing = self.newly_failing(&run);
        let failure = self.failure(&run);
        if let Some(log) = failure.as_ref().and_then(|it| it.log.as_ref())
            && let output = process::tail(log)
            && let Some(path) = files.keys().find(|path| has_syntax_error(path, &output))
        {
            return Ok(NewTest::Unparsed(path.clone(), log.clone()));
        }
        match failure {
            Some(rejection) if rejection.cause != Cause::Regression => return Err(rejection.into()),
            None if failing.is_empty() => {}
            _ => return Ok(NewTest::Fails(failing)),
        }
        let paths = Vec::from_iter(files.keys().cloned());
        // A runner that names its tests has run none in a new file if it names no new one.
        let is_new = changes.iter().all(|(_, change)| change.old.is_none());
        let naming = self.runs_in(&run).filter(|(_, now)| is_new && !now.results.is_empty());
        let naming = Vec::from_iter(naming.map(|(baseline, _)| baseline.gate.command.clone()));
        let may_run_it = |gate: &Gate| !naming.contains(&gate.command);
        let runs = self.gains_a_test(&run)
            || self.notices(workspace, changes, &paths, may_run_it)? == Noticed::Yes;
        Ok(if runs { NewTest::Passes } else { NewTest::NeverRuns })
    }
}
