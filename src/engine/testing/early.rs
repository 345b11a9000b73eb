//! Testing fixes before there is a baseline, which is then taken only if it could change the verdict.
//!
//! A green run is no worse than any baseline, unless it lost tests or saw someone's edit. Where a fix
//! touches a test, pytest lists the committed tests, and it runs those that it now skips. Any other
//! runner needs the baseline then.

use super::notices::no_usable_gate;
use super::{GateRun, Tester, Testing, check_run_stands, warn_of_flaky};
use crate::console::Event;
use crate::error::Result;
use crate::finding::{lines, removes_import};
use crate::gate::{Baseline, Comparison};
use crate::path::RepoPath;
use crate::policy::change::is_test_file;
use crate::rejection::Stop;
use crate::repo::{Files, Oid};
use crate::text;
use crate::workspace::{Change, Changes, Workspace};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BaselineTiming {
    /// Before any fix is tested.
    First,
    OnDemand,
}

/// Rust keeps its tests at the end of the file that they are for.
fn touches_a_test((path, Change { old, new }): (&RepoPath, &Change)) -> bool {
    let [old, new] = [old, new].map(|side| side.as_ref().map_or(&[][..], |it| &it.bytes));
    let is_mark = |line: &&[u8]| matches!(line.trim_ascii(), b"#[cfg(test)]" | b"#[test]");
    let code: usize = lines::split(old).take_while(|line| !is_mark(line)).map(<[u8]>::len).sum();
    is_test_file(path) || (code < old.len() && !new.ends_with(&old[code..]))
}

/// The import may have registered something that tests take their parameters from.
fn loses_an_import((_, Change { old, new }): (&RepoPath, &Change)) -> bool {
    old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| removes_import(&old.bytes, &new.bytes))
}

impl Tester {
    /// The run of `tree`, if it passes without a baseline. Otherwise there is one afterwards.
    pub(super) fn run_early(
        &mut self,
        workspace: &mut Workspace<'_>,
        tree: Oid,
        changes: &Changes,
        files: &Files,
    ) -> Result<Option<GateRun>, Stop> {
        if self.options.baseline == BaselineTiming::First || self.options.testing == Testing::Off {
            return Ok(None);
        }
        // They stood for the baselines of a tree that did not land.
        self.baselines.gates.clear();
        workspace.check_head()?;
        workspace.lay_out(&[changes])?;
        let (early, seen) = self.observe(workspace, None, |this, place| {
            let mut runs = Vec::<Baseline>::new();
            for (number, gate) in this.options.gates.iter().enumerate() {
                if gate.covers(files.keys()) && runs.iter().all(|it| it.run.is_green()) {
                    runs.push(Baseline::early(gate.clone(), number, place)?);
                }
            }
            Ok(runs)
        })?;
        self.runs += 1;
        check_run_stands(workspace, changes)?;
        let is_intact = workspace.changed_beyond(changes)?.is_empty();
        let is_green =
            is_intact && !seen.needs_baseline() && early.iter().all(|it| it.run.is_green());
        let has_passed = is_green && self.keeps_every_test(workspace, changes, &early)?;
        if has_passed {
            for Baseline { gate, run, flaky, .. } in &early {
                let tests = Some(run.results.passed()).filter(|&passed| passed > 0);
                let tests = tests.map(|it| format!(" ({})", text::count(it, "test")));
                workspace.console.note(&format!(
                    "'{}' passes{}",
                    gate.name,
                    tests.unwrap_or_default()
                ));
                flaky.iter().for_each(|test| warn_of_flaky(workspace, test));
            }
            self.baselines.gates.clone_from(&early);
        } else {
            self.take_baselines_now(workspace, files)?;
        }
        early.iter().for_each(|it| self.observer.note_early_run(it.number, &seen));
        let comparison = Comparison::of_early(&self.baselines.gates, early)?;
        let run = GateRun { comparison, view: self.observer.view(&seen) };
        if has_passed {
            return workspace.lay_out(&[changes]).map(|()| Some(run)).map_err(Stop::from);
        }
        if is_intact && self.observer.changed(&seen).is_empty() {
            self.known.insert(tree, run);
        }
        // The fixes were admitted in the belief that every gate can guard.
        if self.baselines.set_aside.is_empty() { Ok(None) } else { Err(Stop::HeadMoved) }
    }

    fn take_baselines_now(&mut self, workspace: &mut Workspace<'_>, files: &Files) -> Result<()> {
        self.options.baseline = BaselineTiming::First;
        self.extend_baseline(workspace, files.keys())?;
        if self.baselines.gates.is_empty() {
            return Err(no_usable_gate(workspace, &Vec::from_iter(&self.baselines.set_aside)));
        }
        Ok(())
    }

    /// Whether these green runs are known to have every test that passes on HEAD.
    fn keeps_every_test(
        &mut self,
        workspace: &mut Workspace<'_>,
        changes: &Changes,
        runs: &[Baseline],
    ) -> Result<bool> {
        for run in runs.iter().filter(|it| !it.run.results.is_empty()) {
            let covered = || changes.iter().filter(|(path, _)| run.gate.covers([*path]));
            let must_list = covered().any(touches_a_test)
                || (run.has_listable_parameters() && covered().any(loses_an_import));
            if !run.can_be_checked_in_part() {
                if must_list {
                    return Ok(false);
                }
            } else if must_list || run.has_skipped() {
                workspace.console.tell(Event::Busy("checking that no test went missing"));
                workspace.roll_back()?;
                self.narrow_runs += usize::from(run.has_skipped());
                let (keeps_all, seen) = self.observe(workspace, None, |_, place| {
                    Ok((!must_list || run.has_all_listed(place)?)
                        && (!run.has_skipped() || run.skips_nothing_new(place)?))
                })?;
                if !keeps_all || seen.needs_baseline() {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
