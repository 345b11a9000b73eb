//! Verify: a verdict on a tree, against the baseline.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use super::lanes::LACKS_FILES;
use super::{Changes, Draft, Engine, Rejection, Testing};
use crate::console::Event;
use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::gate::{self, Cache, Failure, Gate, Guard, Run, Site, Verdict};
use crate::path::RepoPath;
use crate::repo::Oid;
use crate::wip::{Content, disk};
use crate::{store, text};

#[derive(Default)]
pub(super) struct State {
    pub guards: Vec<Guard>,
    has_baseline: bool,
    /// So that splitting a group or a batch never runs the gates on one tree twice.
    verdicts: HashMap<Oid, Verdict>,
    /// Trees whose verdict is for a commit that is still to come.
    ahead: HashSet<Oid>,
    runs: usize,
    /// Fixes that landed although no gate could see them.
    pub untested: usize,
    flaky: BTreeSet<String>,
    caveats: Vec<String>,
}

fn no_usable_gate(red: &[Guard], holds_untracked: bool) -> Error {
    let names: Vec<_> = red.iter().map(|guard| guard.gate.name.as_str()).collect();
    let problem = format!(
        "no gate can tell a good fix from a bad one: '{}' fails before any fix",
        names.join("', '")
    );
    let hints = [
        holds_untracked.then_some(
            "your untracked files were set aside; if it needs them, commit them or use `--wip keep`",
        ),
        Some(if red.iter().all(|guard| guard.gate.command.contains("GIT_FIX_RESULTS")) {
            "make at least one test pass, or name another command with `--test CMD`"
        } else {
            "make it pass, or give per-test results, as in `pytest --junitxml=\"$GIT_FIX_RESULTS\"`"
        }),
        Some("to commit untested fixes, which then say so, add `--no-test`"),
    ];
    hints.into_iter().flatten().fold(Error::refused("no-usable-gate", problem), Error::hint)
}

impl Engine<'_> {
    /// How often the gates have run, the baseline included.
    pub fn test_runs(&self) -> usize {
        self.testing.runs
    }

    /// Those that were not spent on broken files.
    pub fn trial_runs(&self) -> usize {
        self.testing.runs.saturating_sub(self.reach.runs)
    }

    /// A sentence for each gate that was not green at the baseline.
    pub fn caveats(&self) -> &[String] {
        &self.testing.caveats
    }

    /// How long the gates took when they last passed.
    pub fn test_time(&self) -> Duration {
        self.testing.guards.iter().map(|guard| guard.baseline.finished.took).sum()
    }

    pub fn untested_fixes(&self) -> usize {
        self.testing.untested
    }

    /// `tree` is what the work tree holds, if the cache may answer for it.
    fn at_site<T>(&self, tree: Option<Oid>, work: impl FnOnce(Site<'_>) -> Result<T>) -> Result<T> {
        let journal = &self.journal;
        let stem = self.scratch().join(store::stamp());
        let cache = tree
            .filter(|_| self.setup.uses_cache && self.in_place.is_empty())
            .map(|tree| Cache::new(self.repo, tree));
        store::make_dir(&self.scratch())?;
        work(Site {
            dir: &self.repo.root,
            stem: &stem,
            watch: &|group| journal.watch(group),
            cache: cache.as_ref(),
        })
    }

    pub(super) fn count(&mut self, verdict: &Verdict) {
        self.testing.runs += usize::from(verdict.ran);
        self.note_flaky(&verdict.flaky);
    }

    pub(super) fn remember_ahead(&mut self, tree: Oid, verdict: Verdict) {
        self.testing.ahead.insert(tree);
        self.testing.verdicts.insert(tree, verdict);
    }

    fn note_flaky(&mut self, names: &[String]) {
        for name in names.iter().filter(|name| self.testing.flaky.insert((*name).clone())) {
            self.console.warn(&format!("{name} is flaky: it failed and then passed"));
        }
    }

    /// Runs every gate on HEAD, once in a run, to learn what must not get worse.
    pub fn baseline(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.testing.has_baseline, true)
            || self.setup.testing == Testing::Off
        {
            return Ok(());
        }
        Cache::new(self.repo, self.tree).prune(false)?;
        // Only a real run shows which of the set-aside untracked files the gates make anew.
        let holds_untracked = self
            .snapshot
            .as_ref()
            .is_some_and(|snapshot| snapshot.paths().any(|path| snapshot.holds_new(path)));
        let mut set_aside = Vec::new();
        for (number, gate) in self.setup.gates.clone().into_iter().enumerate() {
            self.console.tell(Event::Busy(&format!("running '{}' for the baseline", gate.name)));
            let (run, flaky) = self.at_site((!holds_untracked).then_some(self.tree), |site| {
                gate.baseline(site, number)
            })?;
            self.testing.runs |= usize::from(!run.is_cached);
            self.note_flaky(&flaky);
            let lacks_script = !run.can_guard() && self.set_aside_script(&gate.command).is_some();
            if !run.is_green() {
                let how = if run.finished.ended.could_not_start() {
                    "could not run"
                } else {
                    "was failing before any change"
                };
                self.testing.caveats.push(format!("The gate '{}' {how}.", gate.name));
                if self.setup.is_elsewhere {
                    self.console
                        .hint(&format!("'{}' fails in the worktree: {LACKS_FILES}", gate.name));
                }
            }
            if (run.finished.ended.could_not_start() && !self.setup.sets_aside_broken_gates)
                || lacks_script
            {
                return Err(self.cannot_start(
                    &format!("gate '{}'", gate.name),
                    &gate.command,
                    &run.finished.tail(),
                ));
            }
            let must_mend = self.setup.testing == Testing::Repair && !run.can_guard();
            if must_mend {
                self.console
                    .note(&format!("baseline: '{}' fails, and must pass with the fix", gate.name));
            } else {
                self.describe(&gate, &run);
            }
            if run.can_guard() || must_mend {
                self.testing.guards.push(Guard { gate, baseline: run });
            } else {
                set_aside.push(Guard { gate, baseline: run });
            }
        }
        if self.testing.guards.is_empty() {
            let refusal = no_usable_gate(&set_aside, holds_untracked);
            // What they have written must not be taken for newer work.
            self.testing.guards = set_aside;
            return self.sweep_after_baseline().and(Err(refusal));
        }
        self.sweep_after_baseline()?;
        self.prove_reach(&self.setup.targets.clone())
    }

    fn describe(&self, gate: &Gate, run: &Run) {
        let (name, failing) = (&gate.name, run.results.failing());
        let passing = text::count(run.results.passed(), "test");
        if run.is_green() {
            let tests =
                if run.results.is_empty() { String::new() } else { format!(" ({passing})") };
            self.console.note(&format!(
                "baseline: '{name}' passes{tests}{}",
                if run.is_cached { ", as it did a moment ago" } else { "" }
            ));
        } else if run.can_guard() {
            let known = if failing.is_empty() {
                String::new()
            } else {
                format!(" ({})", text::some_of(failing))
            };
            self.console.note(&format!(
                "baseline: '{name}' fails already{known}; {passing} must keep passing"
            ));
        } else {
            self.console.tell(Event::Output(text::last_lines(&run.finished.tail(), 15)));
            self.console.warn(&format!(
                "gate '{name}' is set aside: it {} before any fix, and reports no passing test",
                run.finished.ended
            ));
        }
    }

    /// `output` is searched too, since a Makefile or a package script may name the missing file.
    pub fn cannot_start(&self, what: &str, command: &str, output: &str) -> Error {
        let said = text::last_lines(output, 3);
        let script = self
            .set_aside_script(command)
            .or_else(|| self.set_aside_script(&said.replace(':', " ")));
        let Some(script) = script else {
            return Error::input("cannot-start", format!("{what} could not start: {said}"))
                .hint("check that it runs by itself from the repository's root");
        };
        let problem = format!(
            "{what} cannot start because {script} is untracked, so it was set aside with your \
             other work"
        );
        Error::input("untracked-script", problem).hint(format!(
            "commit it, list it under `wip: {{leave: [{script}]}}` in .git-fix.yaml, or use \
             `--wip keep`"
        ))
    }

    /// Runs the wanted gates on the work tree as it is, without the cache.
    pub(super) fn run_gates(&mut self, wanted: impl Fn(&Gate) -> bool) -> Result<Verdict> {
        self.run_gates_on(None, wanted)
    }

    fn run_gates_on(
        &mut self,
        tree: Option<Oid>,
        wanted: impl Fn(&Gate) -> bool,
    ) -> Result<Verdict> {
        let verdict =
            self.at_site(tree, |site| gate::verify(&self.testing.guards, site, wanted))?;
        self.count(&verdict);
        self.take_back_rewrites().map(|()| verdict)
    }

    /// A file whose fix a stash or an editor's save has taken away, so that it was not tested.
    pub(super) fn lost_fix<'d>(&self, draft: &'d Draft) -> Result<Option<&'d RepoPath>> {
        for (path, tested) in &draft.contents {
            let now = disk::read(&self.repo.root, path)?;
            let with_fix = Content::merge(draft.base_content(path), now.as_ref(), tested.as_ref());
            if !with_fix.is_some_and(|with_fix| Content::same(with_fix.as_ref(), now.as_ref())) {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Tests the draft's tip. It stays in the work tree, to be landed or rolled back.
    pub fn verify(&mut self, draft: &Draft) -> Result<Result<(), Rejection>> {
        let wanted = |gate: &Gate| gate.covers(draft.paths());
        let known = self.testing.verdicts.get(&draft.tree());
        let known = known.filter(|verdict| verdict.answers(&self.testing.guards, wanted));
        if let Some(failure) = known.and_then(|verdict| verdict.failure.clone()) {
            return Ok(Err(failure.into()));
        }
        let has_passed = known.is_some_and(|verdict| verdict.holds(&self.testing.guards));
        self.lay_out(draft, &Changes::new())?;
        if has_passed {
            return Ok(Ok(()));
        }
        let verdict = self.run_gates_on(Some(draft.tree()), wanted)?;
        if let Some(path) = self.lost_fix(draft)? {
            Cache::new(self.repo, self.tree).prune(true)?;
            self.follow_head()?;
            return Ok(Err(Rejection {
                hint: Some("if a gate formats or fixes files, move that step to `format:`"),
                ..Rejection::new(
                    Reason::WipConflict,
                    format!("{path} was changed while the gates ran"),
                )
            }));
        }
        let failure = verdict.failure.clone();
        if failure.is_none() {
            self.compare_with_lanes(draft.tree());
        }
        self.testing.verdicts.insert(draft.tree(), verdict);
        Ok(failure.map_or(Ok(()), |failure| Err(failure.into())))
    }

    pub fn passed_at_baseline(&self, test: &str) -> bool {
        self.testing.guards.iter().any(|guard| guard.baseline.results.passes_like(test))
    }

    /// Each guard's baseline with its run on the draft, which has been verified.
    fn runs_on(&self, draft: &Draft) -> impl Iterator<Item = (&Run, &Run)> {
        let runs =
            self.testing.verdicts.get(&draft.tree()).into_iter().flat_map(|verdict| &verdict.runs);
        self.testing
            .guards
            .iter()
            .zip(runs)
            .filter_map(|(guard, run)| Some((&guard.baseline, run.as_ref()?)))
    }

    /// Without per-test results, a whole gate that turned green stands for the test.
    pub fn now_passes(&self, draft: &Draft, test: &str) -> bool {
        self.runs_on(draft).any(|(before, now)| {
            now.results.passes_like(test)
                || (now.results.is_empty() && now.is_green() && !before.is_green())
        })
    }

    /// Whether a test passes on the draft that did not in the baseline.
    pub fn gains_a_test(&self, draft: &Draft) -> bool {
        self.runs_on(draft).any(|(before, now)| !now.results.lost_in(&before.results).is_empty())
    }

    /// Whether a test that failed passes on the draft. A failure to load a file has a name that
    /// goes away with it, and the tests in that file then stand for it.
    pub fn mends(&self, draft: &Draft, test: &str) -> bool {
        let mut listed = self.runs_on(draft).filter(|(_, now)| now.results.has(test)).peekable();
        if listed.peek().is_none() {
            return self.gains_a_test(draft);
        }
        listed.all(|(_, now)| now.results.passes_like(test))
    }

    /// The tests that fail on the draft and did not fail in the baseline.
    pub fn newly_failing(&self, draft: &Draft) -> Vec<String> {
        let failure =
            self.testing.verdicts.get(&draft.tree()).and_then(|verdict| verdict.failure.as_ref());
        let tolerated = self.runs_on(draft).flat_map(|(before, now)| {
            now.results.failing().into_iter().filter(|test| !before.results.fails(test))
        });
        tolerated.chain(failure.into_iter().flat_map(|failure| failure.tests.clone())).collect()
    }

    /// What passes on a tree that has landed must keep passing.
    pub(super) fn raise_baseline(&mut self, landed: Oid) {
        let runs =
            self.testing.verdicts.remove(&landed).map(|verdict| verdict.runs).unwrap_or_default();
        for (guard, run) in self.testing.guards.iter_mut().zip(runs) {
            if let Some(run) = run {
                guard.baseline = run;
            }
        }
        let State { verdicts, ahead, .. } = &mut self.testing;
        ahead.remove(&landed);
        verdicts.retain(|tree, verdict| verdict.failure.is_some() || ahead.contains(tree));
    }

    /// Runs the gates on HEAD again. A failure now is the environment's and no fix's.
    pub fn recheck(&mut self) -> Result<Option<Failure>> {
        self.console.tell(Event::Busy("checking the baseline again"));
        let failure = self.run_gates(|_| true)?.failure;
        Cache::new(self.repo, self.tree).prune(failure.is_some()).map(|()| failure)
    }
}
