//! `walk --step`: a walk that stops at each finding and returns to the shell. The edit that is made
//! meanwhile is a person's proposal, or with `--agent` is held to a fixer's policy.
//!
//! Only work that appeared during the pause is ever committed or rolled back.
//!
//! | File | Job |
//! |---|---|
//! | `pause` | What is kept from one step to the next, and whose walk it is |
//! | `terms` | The branch and the settings among that |
//! | `edits`, `digests` | Which files were changed during the pause |
//! | `commit` | Submitting the edit or the suggestion, and what a rejection means for the walk |
//! | `answer` | What a step gives back |

mod answer;
mod commit;
mod digests;
mod edits;
mod pause;
mod terms;

pub use answer::{Current, Last, Stepped};
pub use pause::Pause;

use super::run::{Context, Occasion, Run, RunSummary, files_of, refuse_flags};
use super::walk::{Mode, Request, WalkOptions};
use crate::agent::{AgentOptions, Agents};
use crate::config::Config;
use crate::console::{Attendance, Console};
use crate::engine::{CoverageProbe, PipelineOptions};
use crate::error::Result;
use crate::finding::Reason;
use crate::ledger::claims::{Claims, Writer};
use crate::ledger::{Action, Record};
use crate::path::RepoPath;
use crate::queue::input::Input;
use crate::queue::{Decision, Queue, display};
use crate::repo::Repo;
use crate::schedule::{Evidence, Session, Strategy};
use crate::workspace::{CheckoutKind, WorkHandling};

/// How the user goes on from a pause.
pub enum Step {
    /// With the edit of the finding's files, and of these.
    Continue(Vec<RepoPath>),
    /// With the report's suggestion.
    Accept,
    /// With the reason.
    Decide(Decision, String),
}

/// Who makes the edits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Driver {
    #[default]
    Person,
    Agent,
}

impl Driver {
    /// A coding agent need not say that it is one.
    fn or_implied(self, config: &Config) -> Self {
        if Writer::is_coding_agent(config) { Self::Agent } else { self }
    }
}

/// `arguments` are the command line, from which `request` is made again at each step.
pub fn begin(
    repo: &Repo,
    console: &dyn Console,
    (mut request, arguments): (Request, Vec<String>),
    driver: Driver,
) -> Result<Stepped> {
    let mut config = Config::load(repo)?;
    let driver = driver.or_implied(&config);
    check_flags(&request, driver)?;
    request.complete(repo, console, &mut config, Mode::Step)?;
    enter(repo, console, (config, request), Occasion::Fresh, |stepper, request| {
        let Context { config, .. } = stepper.run.context;
        let mut queue = stepper.load(|| request.sources.read(repo, console))?;
        stepper.walk.check_reports(&queue)?;
        repo.refuse_during_operation()?;
        queue.reconcile(repo, console)?;
        display::introduce(&queue, &stepper.walk.filter.select(&queue)?, console);
        let summary = stepper.try_gates(&mut queue)?;
        queue.remember(repo)?;
        stepper.walk.feature.iter().try_for_each(|feature| feature.begin(repo))?;
        let pause = Pause::new(repo, config, (arguments, &stepper.run.lock.run), driver)?;
        stepper.go_to_next(queue, pause, summary, None)
    })
}

/// `request` is the one that began the walk, and `given` has what this one step is allowed besides.
pub fn resume(
    repo: &Repo,
    console: &dyn Console,
    (mut request, mut pause): (Request, Pause),
    (step, driver, given): (&Step, Driver, AgentOptions),
) -> Result<Stepped> {
    let (mut config, run) = (pause.config(repo)?, pause.run.clone());
    pause.check_writer(&config)?;
    if driver.or_implied(&config) == Driver::Agent {
        pause.driver = Driver::Agent;
    }
    check_flags_for_agents(&given, pause.driver)?;
    let agents = &mut request.run.agents;
    agents.allow.extend(given.allow);
    agents.allow_protected.extend(given.allow_protected);
    agents.allow_test_edits.extend(given.allow_test_edits);
    request.add_feature_gates(repo, console, &mut config)?;
    request.settle_trust(Mode::Step);
    request.run.branch = None;
    enter(repo, console, (config, request), Occasion::Resumed(&run), |stepper, _| {
        let mut queue = stepper.load(|| Input::last_walked(repo))?;
        let index = pause.current(&queue)?;
        let edits = stepper.edits(&queue, &pause, step)?;
        let (summary, refusal) = match step {
            // It was settled by another command, or just before a crash.
            _ if !queue.items[index].state.status.is_open() => Default::default(),
            Step::Decide(decision, why) => {
                edits.refuse_any(repo)?;
                pause.ignored_in_view =
                    pause.ignored_changes(repo, &stepper.left_in_place(&queue)?)?;
                queue.enter(repo, &[queue.decide(index, *decision, why)?])?;
                Default::default()
            }
            Step::Continue(_) | Step::Accept => {
                stepper.commit(&mut queue, &mut pause, step, &edits)?
            }
        };
        let last = Last { index, refusal, left_out: edits.left_out };
        if summary.stopped.is_none() {
            last.mention_left_out(console);
            return stepper.go_to_next(queue, pause, summary, Some(last));
        }
        // With what the gates have written.
        let changed = pause.changed_work(repo, &repo.status()?, &stepper.left_in_place(&queue)?)?;
        pause.mentioned = &changed - &edits.files;
        pause.save(repo)?;
        stepper.answer(queue, &pause, summary, Some(last))
    })
}

fn check_flags(Request { walk, run, .. }: &Request, driver: Driver) -> Result<()> {
    let flags = [
        ("--fixer", run.agents.fixer.is_some()),
        ("--prove", walk.evidence == Evidence::FailingTest),
        ("--budget", run.agents.budget.is_some()),
        ("--group", walk.group.is_some()),
        ("--strategy batch", walk.strategy == Strategy::Batch),
        ("--jobs", walk.jobs > 1),
        ("--rounds", walk.rounds.is_some()),
        ("--worktree", run.checkout == CheckoutKind::OwnWorktree),
    ];
    refuse_flags(
        &flags,
        "cannot be used with `--step`, which commits your own edits, one at a time",
    )?;
    check_flags_for_agents(&run.agents, driver)
}

fn check_flags_for_agents(agents: &AgentOptions, driver: Driver) -> Result<()> {
    match driver {
        Driver::Person => refuse_flags(
            &agents.flags_for_edits(),
            "cannot be used with `--step` unless you add `--agent`",
        ),
        Driver::Agent => Ok(()),
    }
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
        queue.trusted.clone_from(&self.walk.filter.trusted);
        since.iter().try_for_each(|since| since.mark(repo, &mut queue)).map(|()| queue)
    }

    /// The files that other writers have claimed, each with its writer.
    fn claimed_by_others(&self) -> Result<Vec<(RepoPath, Writer)>> {
        let Context { repo, config, .. } = self.run.context;
        let (me, claims) = (Writer::current(config), Claims::load(&repo.store)?);
        Ok(claims.of_others(me.as_ref()).map(|it| (it.path.clone(), it.writer.clone())).collect())
    }

    /// A walk cannot change its flags, so one that meets another writer's work finds its own way past:
    /// in a worktree, or else beside that work.
    fn with_session(
        &self,
        queue: &mut Queue,
        mut options: PipelineOptions,
        work: impl FnMut(&mut Session<'_, '_>) -> Result<()>,
    ) -> Result<RunSummary> {
        let Context { config, options: flags, .. } = self.run.context;
        let (mode, has_company) = (flags.wip_mode(config), !self.claimed_by_others()?.is_empty());
        let (is_open, handling) = (mode.is_none() && has_company, &mut options.workspace.work);
        let must_leave_work = match *handling {
            WorkHandling::Keep => true,
            WorkHandling::SetAsideAll => has_company,
            _ => is_open,
        };
        if must_leave_work {
            let has_edit = !options.workspace.left_in_place.offered.is_empty();
            *handling = if has_edit { WorkHandling::SetAsideTargets } else { WorkHandling::Keep };
        }
        if !is_open {
            return self.run.with_session(queue, options, 1, work)?.finished();
        }
        let then = "they run here, beside the other writer's work";
        self.run.with_session_isolated_if_possible(queue, (options, then), 1, work)?.finished()
    }

    /// A gate that cannot guard is refused now, while it can still be changed and nothing is edited.
    fn try_gates(&self, queue: &mut Queue) -> Result<RunSummary> {
        let mut open = self.walk.filter.select(queue)?;
        open.retain(|&index| queue.items[index].state.status.is_open());
        open.truncate(self.walk.limit.unwrap_or(usize::MAX));
        let mut options =
            self.walk.pipeline_options(self.run.context, queue, files_of(queue, &open))?;
        options.tests.check()?;
        options.workspace.check_tree(self.run.context.repo)?;
        if open.is_empty() {
            return Ok(RunSummary::default());
        }
        // Each file is probed when its turn comes.
        options.tests.coverage = CoverageProbe::None;
        self.with_session(queue, options, |_| Ok(()))
    }

    /// Stops at the next finding, or ends the walk.
    fn go_to_next(
        &self,
        mut queue: Queue,
        mut pause: Pause,
        summary: RunSummary,
        last: Option<Last>,
    ) -> Result<Stepped> {
        let Context { repo, console, .. } = self.run.context;
        pause.move_on(repo, &self.left_in_place(&queue)?)?;
        let claimed = self.claimed_by_others()?;
        for index in self.walk.filter.select(&queue)? {
            let item = &queue.items[index];
            let is_at_limit = self.walk.limit.is_some_and(|limit| pause.passed.len() >= limit);
            if !item.state.status.is_open() || pause.passed.contains(&item.key()) || is_at_limit {
                continue;
            }
            let files = queue.files(item);
            let claim = claimed.iter().find(|(path, _)| files.contains(path));
            let note = match (claim, files.intersection(&pause.dirty).next()) {
                (Some((path, writer)), _) => {
                    format!("another writer, {writer}, is at work on {path}")
                }
                (None, Some(path)) => {
                    format!("{path} has uncommitted changes")
                }
                (None, None) => {
                    (pause.id, pause.current) = (item.id.to_string(), Some(item.key()));
                    break;
                }
            };
            console.note(&format!("{} is deferred: {note}", item.id));
            pause.passed.insert(item.key());
            let deferral =
                Record { reason: Some(Reason::WipConflict), ..queue.record(index, Action::Defer) };
            queue.enter(repo, &[deferral.noting(note)])?;
        }
        if pause.current.is_some() {
            pause.save(repo)?;
        } else {
            Pause::end(&repo.store)?;
            self.walk.feature.iter().try_for_each(|feature| feature.end(repo, &queue))?;
        }
        self.answer(queue, &pause, summary, last)
    }
}
