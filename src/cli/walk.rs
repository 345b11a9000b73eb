//! The arguments of `walk`, in all its modes.

use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{ArgMatches, FromArgMatches as _};
use serde_json::json;

use super::flags::{AbsorbFlags, EngineFlags, FilterFlags, ReportFlags, ThreadFlags};
use super::step::StepFlags;
use super::{App, Exit, help, stepped, walked};
use crate::agent::AgentOptions;
use crate::engine::Group;
use crate::error::{Error, Result};
use crate::finding::Safety;
use crate::queue::input::WriteBack;
use crate::repo::Repo;
use crate::schedule::{Evidence, Strategy};
use crate::workflow::sources::Sources;
use crate::workflow::spec::Feature;
use crate::workflow::step::{self, Driver, Pause, Step};
use crate::workflow::walk::{self, Request, WalkOptions};

/// Fix findings one at a time, each as a tested commit
///
/// Each fix is applied and the gates run. It then becomes one commit, or is rolled back alone and
/// deferred. Uncommitted work is set aside for the walk and put back. Decisions last, so a second
/// walk carries on where the first stopped.
#[derive(clap::Args, Default)]
#[command(
    after_help = "Example:\n  git fix walk --from 'ruff check --output-format json .' --test pytest"
)]
#[command(mut_arg("yes", |flag| flag.help("Apply every safe suggestion without asking")))]
#[command(mut_arg("report", |flag| flag.help("The same as REPORT")))]
pub struct Args {
    /// Reports to walk; `-` is stdin [default: the project's linters]
    ///
    /// With none named, it takes the configured sources, or else the newest review, or else the
    /// linters that it finds. What an `apply` has just left out comes with those.
    #[arg(value_name = "REPORT")]
    pub reports: Vec<PathBuf>,
    /// Run a linter and walk its output
    #[arg(long, value_name = "CMD")]
    from: Vec<String>,
    #[command(flatten)]
    report: ReportFlags,
    /// With a linter, walk at most N times, running it again in between [default: ask, or while a suggestion is untried]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    rounds: Option<u16>,
    /// Fix the review of a feature under docs/specs
    #[arg(long, value_name = "NAME", conflicts_with = "worktree")]
    feature: Option<String>,
    /// Write statuses and a fix log to any Markdown report
    #[arg(long)]
    write_report: bool,
    /// Leave the report as it is
    #[arg(long, conflicts_with = "write_report")]
    no_write_report: bool,
    /// With --yes or --dry-run, take unsafe suggestions too
    #[arg(long = "unsafe")]
    pub take_unsafe: bool,
    /// Show the diffs and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// A test run for `each` commit, or for a `batch`
    #[arg(long, value_name = "HOW", requires_if("batch", "yes"))]
    strategy: Option<Strategy>,
    /// Run N fixers at once, or test the next N suggestions at once, in linked worktrees
    #[arg(short, long, value_name = "N", requires = "yes", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: Option<u8>,
    /// Make one commit for each `rule` or `file`
    #[arg(long, value_name = "BY")]
    group: Option<Group>,
    #[command(flatten)]
    pub(super) engine: EngineFlags,
    #[command(flatten)]
    absorb: AbsorbFlags,
    /// With --absorb or --fixup, also fix what is older than this branch
    #[arg(long, requires = "absorbing", conflicts_with = "since", help_heading = "Committing")]
    all: bool,
    /// Have the fixer write a failing test first, and commit it with the fix
    #[arg(long, help_heading = "Agents")]
    prove: bool,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    threads: ThreadFlags,
    #[command(flatten)]
    steps: StepFlags,
}

impl Args {
    /// `given` says which arguments were on the command line.
    pub(super) fn run(&self, app: &App, given: &ArgMatches) -> Result<Exit> {
        self.refuse_idle_arguments(given)?;
        let repo = &app.repo()?;
        if self.steps.abort {
            let pause = Pause::abort(repo, &app.ui, self.steps.writer().as_ref())?;
            let name = pause.and_then(|pause| first_arguments(&pause).ok()?.feature);
            let feature = name.and_then(|name| Feature::open(repo, &name).ok());
            feature.iter().try_for_each(|feature| feature.break_off(repo))?;
            let text = || "the walk is ended; its commits and your edits stay\n".into();
            return app.ui.result(&json!({"state": "aborted"}), text).map(|()| Exit::Done);
        }
        match self.steps.step(repo, &self.reports)? {
            Some(step) => {
                resume(app, repo, (&step, self.steps.driver(), self.engine.options().agents))
            }
            None => self.begin(app, repo),
        }
    }

    pub(super) fn begin(&self, app: &App, repo: &Repo) -> Result<Exit> {
        let request = self.request(app, repo)?;
        if self.dry_run {
            walked::dry_run(app, &walk::dry_run(repo, &app.ui, request)?, None)
        } else if self.steps.step {
            let arguments = std::env::args_os().map(|word| word.to_string_lossy().into()).collect();
            stepped::print(
                app,
                step::begin(repo, &app.ui, (request, arguments), self.steps.driver())?,
            )
        } else {
            walked::ended(app, &walk::walk(repo, &app.ui, request)?, None)
        }
    }

    fn refuse_idle_arguments(&self, given: &ArgMatches) -> Result<()> {
        let is_given = |id: &str| given.value_source(id) == Some(ValueSource::CommandLine);
        let own = <Self as clap::Args>::augment_args(clap::Command::new("walk"));
        let mut arguments = own.get_arguments().map(|it| (it.get_id().as_str(), it.get_long()));
        let problem = match arguments.find(|(id, _)| is_given(id) && !self.steps.allow(id)) {
            None => return Ok(()),
            Some(("message", _)) => "`-m` is the reason for `--skip` or `--defer`".into(),
            Some(("writer", _)) => "`--writer` is for `--abort`".into(),
            Some((_, None)) => "only `--continue` takes files".into(),
            Some((_, Some(flag))) => {
                format!(
                    "`--{flag}` cannot be given to a paused walk, which keeps the settings that it began with"
                )
            }
        };
        Err(Error::usage(problem)
            .hint("leave it out, or end the walk with `git fix walk --abort` and begin another"))
    }

    fn request(&self, app: &App, repo: &Repo) -> Result<Request> {
        let walk = WalkOptions {
            accepted: if self.take_unsafe { Safety::Unsafe } else { Safety::Safe },
            filter: self.threads.narrow(self.filter.filter(repo)?),
            since: self.filter.since.clone(),
            limit: self.filter.limit,
            group: self.group,
            strategy: self.strategy.unwrap_or_default(),
            jobs: self.jobs.map_or(1, usize::from),
            evidence: if self.prove { Evidence::FailingTest } else { Evidence::Gates },
            rounds: self.rounds.map(usize::from),
            feature: self.feature.as_ref().map(|name| Feature::open(repo, name)).transpose()?,
            absorb: self.absorb.how(),
        };
        let run = self.engine.options();
        let mut request = Request { sources: self.sources(app, repo)?, walk, run };
        if request.walk.absorb.is_some() && !self.all {
            request.keep_to_the_branch(repo)?;
        }
        Ok(request)
    }

    fn sources(&self, app: &App, repo: &Repo) -> Result<Sources> {
        let unless_refused = if self.no_write_report || self.engine.place.worktree {
            WriteBack::Never
        } else {
            WriteBack::IfTracked
        };
        Ok(Sources {
            pull_request: self.threads.pr,
            write_back: if self.write_report { WriteBack::Always } else { unless_refused },
            ..self.report.sources(app, repo, &self.reports, &self.from)?
        })
    }
}

/// The command line that began the walk.
fn first_arguments(pause: &Pause) -> Result<Args> {
    let given = help::command().try_get_matches_from(&pause.arguments).ok();
    let first =
        given.and_then(|given| Args::from_arg_matches(given.subcommand_matches("walk")?).ok());
    first.ok_or_else(|| {
        Error::system("damaged-store", "the paused walk's command line cannot be read")
            .hint("end it with `git fix walk --abort`")
    })
}

/// Goes on with that command line, in the folder that it was given in.
fn resume(app: &App, repo: &Repo, given: (&Step, Driver, AgentOptions)) -> Result<Exit> {
    let pause = Pause::open(&repo.store)?;
    let repo = &Repo::at(&repo.root.join(&pause.dir))?;
    let request = first_arguments(&pause)?.request(app, repo)?;
    stepped::print(app, step::resume(repo, &app.ui, (request, pause), given)?)
}
