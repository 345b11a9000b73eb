//! `walk --step`: a walk that stops at each finding and returns to the shell. The edit that is made
//! meanwhile is a person's proposal.
//!
//! Only work that appeared during the pause is ever committed or rolled back.

use std::collections::BTreeSet;

use super::pause::Pause;
use super::run::{Context, Occasion, Run, RunSummary, refuse_flags};
use super::walk::{Mode, Request, WalkOptions, Walked};
use crate::agent::Agents;
use crate::config::Config;
use crate::console::{Attendance, Console};
use crate::engine::{Candidate, Outcome, PipelineOptions, Terms};
use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::ledger::{Action, Record};
use crate::path::RepoPath;
use crate::policy::origin::Origin;
use crate::proposal::fixer::Assignment;
use crate::proposal::person;
use crate::queue::input::Input;
use crate::queue::{Decision, Queue, display};
use crate::rejection::Cause;
use crate::repo::Repo;
use crate::schedule::{Session, Strategy};
use crate::text;
use crate::workspace::{CheckoutKind, WorkHandling};

/// How the user goes on from a pause.
pub enum Step {
    /// With the edit of the finding's files, and of these.
    Continue(Vec<RepoPath>),
    /// With the reason.
    Decide(Decision, String),
}

pub struct Stepped {
    pub walked: Walked,
    /// The finding that the walk is stopped at. `None` once it has ended.
    pub current: Option<usize>,
}

/// `arguments` are the command line, from which `request` is made again at each step.
pub fn begin(
    repo: &Repo,
    console: &dyn Console,
    mut request: Request,
    arguments: Vec<String>,
) -> Result<Stepped> {
    check_flags(&request)?;
    let mut config = Config::load(repo)?;
    request.complete(repo, console, &mut config, Mode::Step)?;
    enter(repo, console, (config, request), Occasion::Fresh, |stepper, request| {
        let Context { config, .. } = stepper.run.context;
        let mut queue = stepper.load(|| request.sources.read(repo, console))?;
        stepper.walk.check_reports(&queue)?;
        repo.refuse_during_operation()?;
        let options =
            stepper.walk.pipeline_options(stepper.run.context, &queue, BTreeSet::new())?;
        options.tests.check()?;
        options.workspace.check_tree(repo)?;
        queue.reconcile(repo, console)?;
        queue.remember(repo)?;
        display::introduce(&queue, &stepper.walk.filter.select(&queue)?, console);
        stepper.walk.feature.iter().try_for_each(|feature| feature.begin(repo))?;
        let pause = Pause::new(repo, arguments, &stepper.run.lock.run, &config.gates)?;
        stepper.go_to_next(queue, pause, RunSummary::default())
    })
}

/// `request` is the one that began the walk.
pub fn resume(
    repo: &Repo,
    console: &dyn Console,
    mut request: Request,
    pause: Pause,
    step: &Step,
) -> Result<Stepped> {
    let (mut config, run) = (pause.config(repo)?, pause.run.clone());
    request.add_feature_gates(repo, console, &mut config)?;
    request.settle_trust(Mode::Step);
    request.run.branch = None;
    enter(repo, console, (config, request), Occasion::Resumed(&run), |stepper, _| {
        let mut queue = stepper.load(|| Input::last_walked(repo))?;
        let (index, mut summary) = (pause.current(&queue)?, RunSummary::default());
        match step {
            // It was settled by another command, or just before a crash.
            _ if !queue.items[index].state.status.is_open() => {}
            Step::Continue(more) => summary = stepper.commit_edit(&mut queue, &pause, more)?,
            Step::Decide(decision, why) => {
                stepper.refuse_edit(&queue, &pause)?;
                queue.enter(repo, &[queue.decide(index, *decision, why)?])?;
            }
        }
        stepper.go_to_next(queue, pause, summary)
    })
}

fn check_flags(Request { walk, run, .. }: &Request) -> Result<()> {
    let flags = [
        ("--fixer", run.agents.fixer.is_some()),
        ("--attempts", run.agents.attempts.is_some()),
        ("--allow", !run.agents.allow.is_empty()),
        ("--group", walk.group.is_some()),
        ("--strategy batch", walk.strategy == Strategy::Batch),
        ("--jobs", walk.jobs > 1),
        ("--rounds", walk.rounds.is_some()),
        ("--worktree", run.checkout == CheckoutKind::OwnWorktree),
    ];
    refuse_flags(
        &flags,
        "cannot be used with `--step`, which commits your own edits, one at a time",
    )
}

/// Nothing is asked, and no fixer runs, not even a configured one.
fn enter(
    repo: &Repo,
    console: &dyn Console,
    (mut config, mut request): (Config, Request),
    occasion: Occasion<'_>,
    work: impl FnOnce(&Stepper<'_>, &Request) -> Result<Stepped>,
) -> Result<Stepped> {
    (config.fixer, request.run.agents.fixer) = (None, None);
    request.run.attendance = Attendance::Unattended;
    let agents = Agents::new(&request.run.agents, &config)?;
    let context =
        Context { repo, console, config: &config, options: &request.run, agents: &agents };
    context.enter(occasion, |run| work(&Stepper { run, walk: &request.walk }, &request))
}

struct Stepper<'a> {
    run: &'a Run<'a>,
    walk: &'a WalkOptions,
}

impl Stepper<'_> {
    fn load(&self, inputs: impl FnOnce() -> Result<Vec<Input>>) -> Result<Queue> {
        let Context { repo, console, .. } = self.run.context;
        let since = self.walk.since(self.run.context, &repo.head()?)?;
        let mut queue = Queue::load(repo, inputs()?, console)?;
        since.iter().try_for_each(|since| since.mark(repo, &mut queue)).map(|()| queue)
    }

    /// Stops at the next finding, or ends the walk.
    fn go_to_next(
        &self,
        mut queue: Queue,
        mut pause: Pause,
        summary: RunSummary,
    ) -> Result<Stepped> {
        let Context { repo, console, .. } = self.run.context;
        pause.passed.extend(pause.current.take());
        pause.dirty = repo.status()?.paths().cloned().collect();
        let mut current = None;
        for index in self.walk.filter.select(&queue)? {
            let item = &queue.items[index];
            let is_at_limit = self.walk.limit.is_some_and(|limit| pause.passed.len() >= limit);
            if !item.state.status.is_open() || pause.passed.contains(&item.key()) || is_at_limit {
                continue;
            }
            let Some(path) = item.path.as_ref().filter(|path| pause.dirty.contains(path)) else {
                (pause.id, pause.current, current) =
                    (item.id.to_string(), Some(item.key()), Some(index));
                break;
            };
            let note = format!("{path} has uncommitted changes");
            console.note(&format!("{} is deferred: {note}", item.id));
            pause.passed.insert(item.key());
            let deferral =
                Record { reason: Some(Reason::WipConflict), ..queue.record(index, Action::Defer) };
            queue.enter(repo, &[deferral.noting(note)])?;
        }
        if current.is_some() {
            pause.save(&repo.store)?;
        } else {
            Pause::end(&repo.store)?;
            self.walk.feature.iter().try_for_each(|feature| feature.end(repo, &queue))?;
        }
        Ok(Stepped { walked: self.walk.conclude(self.run.context, queue, summary)?, current })
    }

    /// The finding's files that were edited during the pause, and `more`.
    fn edited(
        &self,
        queue: &Queue,
        pause: &Pause,
        more: &[RepoPath],
    ) -> Result<BTreeSet<RepoPath>> {
        if let Some(path) = more.iter().find(|path| pause.dirty.contains(path)) {
            let problem = format!(
                "{path} had uncommitted changes before {}, which would be committed too",
                pause.id
            );
            return Err(Error::refused("wip-conflict", problem));
        }
        let own = queue.files(&queue.items[pause.current(queue)?]);
        let dirty: BTreeSet<_> = self.run.context.repo.status()?.paths().cloned().collect();
        let changed = &dirty - &pause.dirty;
        if let Some(path) = more.iter().find(|path| !changed.contains(path) && !own.contains(path))
        {
            return Err(Error::input("unknown-path", format!("{path} has no change to commit"))
                .hint("`git status` lists the changed files"));
        }
        Ok(changed.into_iter().filter(|path| own.contains(path) || more.contains(path)).collect())
    }

    fn refuse_edit(&self, queue: &Queue, pause: &Pause) -> Result<()> {
        let edited = self.edited(queue, pause, &[])?;
        if edited.is_empty() {
            return Ok(());
        }
        let problem =
            format!("{} is edited, and that would slip into a later fix", text::some_of(edited));
        Err(Error::refused("edit-in-the-way", problem)
            .hint("commit it with `--continue`, or take the edit back"))
    }

    fn commit_edit(
        &self,
        queue: &mut Queue,
        pause: &Pause,
        more: &[RepoPath],
    ) -> Result<RunSummary> {
        pause.check_terms(self.run.context.repo)?;
        let (index, files) = (pause.current(queue)?, self.edited(queue, pause, more)?);
        if files.is_empty() {
            let problem = format!("nothing has changed in the files of {}", pause.id);
            return Err(Error::refused("no-edit", problem).hint(
                "name other files with `git fix walk --continue -- FILE...`, or move on with \
                 `--skip -m WHY` or `--defer`",
            ));
        }
        let mut options = self.walk.pipeline_options(self.run.context, queue, files.clone())?;
        self.warn_of_other_edits(&options, pause)?;
        options.workspace.left_in_place.offered.clone_from(&files);
        if options.workspace.work == WorkHandling::Keep {
            options.workspace.work = WorkHandling::SetAsideTargets;
        }
        self.run
            .with_session(queue, options, 1, |session| self.submit(session, index, &files))?
            .finished()
    }

    fn warn_of_other_edits(&self, options: &PipelineOptions, pause: &Pause) -> Result<()> {
        let (Context { repo, console, .. }, workspace) = (self.run.context, &options.workspace);
        let is_left_out = |path: &&RepoPath| {
            ![&pause.dirty, &workspace.targets, &workspace.left_in_place.files]
                .iter()
                .any(|paths| paths.contains(path))
        };
        let status = repo.status()?;
        let new = workspace.left_in_place.untracked_work(repo, &status.untracked);
        let left_out: Vec<_> = status.tracked.keys().chain(new).filter(is_left_out).collect();
        if !left_out.is_empty() && workspace.work != WorkHandling::Refuse {
            console.warn(&format!(
                "{} changed too, and is left out; `--continue -- FILE` takes a file in",
                text::some_of(left_out)
            ));
        }
        Ok(())
    }

    /// An edit that was found wanting is rolled back, and the walk goes on. One that only could not
    /// be committed stays, and so does the pause.
    fn submit(
        &self,
        session: &mut Session<'_, '_>,
        index: usize,
        files: &BTreeSet<RepoPath>,
    ) -> Result<()> {
        let context = self.run.context;
        let changes = person::uncommitted_edit(session.pipeline, files)?;
        let mut assignment =
            Assignment::new(session.pipeline, session.queue, index, context.agents, Vec::new())?;
        assignment.task.goal.clone_from(&self.walk.filter.goal);
        let candidate = Candidate::new(
            [assignment.proposal(Origin::Person, changes)],
            self.walk.message(context),
        );
        if let Outcome::Rejected(rejected) = session.submit(&[candidate], &Terms::default())?
            && matches!(
                rejected.rejection.cause,
                Cause::PreCommitHook
                    | Cause::MessageHook
                    | Cause::Policy
                    | Cause::Stale
                    | Cause::StillReported
                    | Cause::NoGate
                    | Cause::JudgeCrashed
                    | Cause::WipConflict
            )
        {
            return Err(Error::refused(
                "not-committed",
                "the edit is not committed, and the walk stays paused",
            )
            .hint("mend it, then `git fix walk --continue`"));
        }
        session.pipeline.workspace.release_proposed_work()
    }
}
