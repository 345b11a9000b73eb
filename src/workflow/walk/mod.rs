//! `walk`: each finding in turn becomes a tested commit, or a recorded reason why not.

mod batch;
pub mod bug;
mod crew;
mod describe;
mod first_run;
mod fixer;
pub mod one;
mod options;
mod prompt;
mod review;
mod rounds;
mod schedule;
mod step;
mod suggest;
mod trial;

use std::collections::{BTreeSet, HashSet};

pub use batch::Strategy;
pub use crew::{Crew, Hiring};
pub use describe::card;
pub use first_run::FirstRun;
pub use options::{Conduct, Consent, Group, Options};
pub use rounds::Sources;
pub use step::Pause;
pub use suggest::{Previews, preview};

use super::docket::Docket;
use super::spec;
use crate::config::Config;
use crate::console::Console;
use crate::engine::{Engine, Permit, Proof, Rejection, Setup};
use crate::error::{Error, Result};
use crate::finding::{Reason, Severity};
use crate::gate::Gate;
use crate::ledger::claims::Claims;
use crate::ledger::{Action, Key, Record};
use crate::path::RepoPath;
use crate::repo::{Oid, Repo};
use crate::text;
use suggest::Patchworks;

#[derive(Debug, Default)]
pub struct Outcome {
    pub test_runs: usize,
    pub commits: usize,
    /// Fixes whose commits say `Fix-Verified: none`.
    pub untested: usize,
    /// Why it did not run to its end.
    pub stopped: Option<Error>,
    from_tree: Option<Oid>,
}

impl Outcome {
    /// Counts a later round in, and gives its commits.
    fn add(&mut self, later: Self) -> usize {
        (self.test_runs, self.commits, self.stopped) =
            (self.test_runs + later.test_runs, self.commits + later.commits, later.stopped);
        self.untested += later.untested;
        later.commits
    }
}

/// What stays the same through all the rounds of a walk.
pub struct Walk<'a> {
    pub repo: &'a Repo,
    /// Where fixes are made: that same checkout, or a worktree of ours.
    pub site: &'a Repo,
    pub console: &'a dyn Console,
    pub permit: &'a Permit,
    pub config: &'a Config,
    pub options: &'a Options,
}

struct Walker<'w, 'r> {
    engine: &'w mut Engine<'r>,
    docket: &'w mut Docket,
    config: &'w Config,
    options: &'w Options,
    patchworks: Patchworks,
    /// Trailers that every commit of this walk ends with.
    closing: Vec<String>,
    /// Findings that this walk has dealt with.
    done: HashSet<usize>,
    total: usize,
    commits: usize,
    streaks: schedule::Streaks,
    /// So that nothing is said, or announced to `on-event:`, twice.
    warned: HashSet<String>,
    started: HashSet<usize>,
    /// Findings whose fix was tried and failed.
    blamed: Vec<usize>,
}

/// Says what there is to do.
pub fn introduce(docket: &Docket, selected: &[usize], console: &dyn Console) {
    let items = || selected.iter().map(|&index| &docket.items[index]);
    let counts = Severity::DESCENDING.map(|severity| {
        (items().filter(|item| item.finding.severity == severity).count(), severity)
    });
    let counts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, severity)| format!("{count} {severity}"))
        .collect();
    let settled = items().filter(|item| !item.standing.status.is_open()).count();
    let threads = docket.items.iter().enumerate().filter_map(|(index, item)| {
        item.finding.discussion().filter(|_| !selected.contains(&index))
    });
    let outsiders: BTreeSet<_> =
        threads.filter(|thread| !thread.is_answered).flat_map(|thread| &thread.outsiders).collect();
    if !outsiders.is_empty() {
        console.hint(&format!(
            "threads from outside the project ({}) are taken unattended only with `--trust LOGIN`",
            text::some_of(outsiders)
        ));
    }
    let left_out = docket.items.len() - selected.len();
    let left_out =
        if left_out > 0 { format!("; {left_out} left out by the filters") } else { String::new() };
    console.note(&match selected.len() {
        0 => format!("no findings{left_out}"),
        found => format!(
            "{}: {}; {settled} already settled{left_out}",
            text::count(found, "finding"),
            counts.join(", ")
        ),
    });
}

impl Walk<'_> {
    /// Walks a docket once, but for the findings that are `passed_over`.
    fn round(&self, docket: &mut Docket, passed_over: &HashSet<Key>) -> Result<Outcome> {
        let Self { repo, console, options, .. } = *self;
        docket.reconcile(repo, console)?;
        let mut selected = options.filter.select(docket)?;
        introduce(docket, &selected, console);
        selected.retain(|&index| {
            passed_over.is_empty() || !passed_over.contains(&docket.items[index].key())
        });
        let queue = options.queue(docket, &selected);
        if queue.is_empty() {
            return docket.remember(repo).map(|()| Outcome::default());
        }
        let setup = self.setup(
            docket,
            queue.iter().flat_map(|&index| docket.files(&docket.items[index])).collect(),
        )?;
        self.with_walker(docket, setup, queue.len(), |walker| {
            walker.docket.remember(repo)?;
            options.feature.iter().try_for_each(|feature| feature.begin(repo))?;
            walker.walk(&queue)
        })
    }

    /// Starts the engine and takes the baseline, for `total` findings to be worked on.
    fn with_walker(
        &self,
        docket: &mut Docket,
        setup: Setup,
        total: usize,
        work: impl FnOnce(&mut Walker<'_, '_>) -> Result<()>,
    ) -> Result<Outcome> {
        let Self { repo, site, console, permit, config, options } = *self;
        if options.consent == Consent::Ask && !console.can_ask() {
            return Err(Error::input("no-terminal", "there is no terminal to ask on")
                .hint("go ahead without asking with `--yes`"));
        }
        let claims = Claims::load(&site.store)?;
        if let Some(claim) =
            claims.of_others(setup.writer.as_ref()).next().filter(|_| options.crew.fixer.is_some())
        {
            let problem = format!(
                "another writer, {}, is at work in this checkout, and their edits would be taken for the fixer's",
                claim.writer
            );
            return Err(
                Error::refused("other-writers", problem).hint("work elsewhere with `--worktree`")
            );
        }
        let (closing, overrides) = options.conduct.clear(site, config, &setup.targets, console)?;
        let mut outcome = Outcome::default();
        let ended = Engine::run(site, console, permit, setup, |engine| {
            super::tidy::prune(&repo.store)?;
            engine.baseline()?;
            docket.enter(repo, &overrides)?;
            outcome.from_tree = Some(engine.draft()?.tree());
            let patchworks = Patchworks::new(docket);
            let (done, streaks, warned, started, blamed) = Default::default();
            let mut walker = Walker {
                engine,
                docket,
                config,
                options,
                patchworks,
                closing,
                done,
                total,
                commits: 0,
                streaks,
                warned,
                started,
                blamed,
            };
            let worked = work(&mut walker);
            (outcome.test_runs, outcome.commits) = (walker.engine.test_runs(), walker.commits);
            outcome.untested = walker.engine.untested_fixes();
            worked
        });
        if let Some(error) = ended.as_ref().err().filter(|error| error.code == "agent-meddled") {
            docket.enter(repo, &[Record::new(Action::Attempt, None).noting(&error.message)])?;
        }
        match ended {
            // Before fixing began, an error has changed nothing and there is nothing to sum up.
            Err(error) if outcome.from_tree.is_none() => Err(error),
            ended => Ok(Outcome { stopped: ended.err(), ..outcome }),
        }
    }

    fn setup(&self, docket: &Docket, targets: BTreeSet<RepoPath>) -> Result<Setup> {
        let options = self.options;
        let mut setup = options.conduct.setup("walk", self.config, targets)?;
        if self.site.root != self.repo.root {
            setup.is_elsewhere = true;
            setup.proof = if setup.proof == Proof::None { Proof::Tree } else { setup.proof };
        }
        setup.wip = options.wip.unwrap_or(setup.wip);
        setup.leave.files.extend(docket.report_files(self.repo));
        if let Some(feature) = &options.feature {
            setup.leave.files.insert(feature.status_file.clone());
            if setup.gates.is_empty() {
                setup.gates = feature
                    .gates(self.repo, self.console)?
                    .iter()
                    .map(Gate::new)
                    .collect::<Result<_>>()?;
            }
        }
        let has_threads = docket.items.iter().any(|item| item.finding.discussion().is_some());
        setup.gates.iter_mut().for_each(|gate| gate.runs_outside_code = has_threads);
        Ok(setup)
    }
}

impl Walker<'_, '_> {
    fn start(&mut self, index: usize) {
        if self.started.insert(index) {
            self.emit("start", index, None);
        }
    }

    /// In the spec cycle, a regression is named by its criterion.
    fn in_spec_terms(&self, rejection: Rejection) -> Rejection {
        let applies =
            self.options.feature.is_some() && rejection.reason == Some(Reason::Regression);
        let named = applies
            .then(|| {
                spec::by_criterion(&format!("{} {}", rejection.note, rejection.tests.join(" ")))
            })
            .flatten();
        Rejection { note: named.unwrap_or(rejection.note), ..rejection }
    }

    fn subject(&self) -> Option<&str> {
        self.options.feature.as_ref().map(|_| spec::SUBJECT).or(self
            .config
            .commit
            .subject
            .as_deref())
    }

    fn walk(&mut self, queue: &[usize]) -> Result<()> {
        let groups = self.options.groups(self.docket, queue);
        match self.options.consent {
            Consent::Ask => self.ask_about(&groups)?,
            Consent::Given(_) => self.apply(&groups)?,
        }
        self.engine.sweep().map(drop)
    }
}
