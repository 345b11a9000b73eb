use std::path::PathBuf;

use serde_json::json;

use super::findings::{Selection, criticals_text, open_criticals};
use super::flags::{EngineFlags, FilterFlags, ReportFlags, ThreadFlags};
use super::step::StepFlags;
use super::terminal::error_json;
use super::{App, Exit, render};
use crate::config::{Config, WipMode};
use crate::console::Console as _;
use crate::error::{Error, Result};
use crate::finding::{Reason, Safety, Status};
use crate::repo::Repo;
use crate::text;
use crate::workflow::docket::Docket;
use crate::workflow::input::{Linter, WriteBack};
use crate::workflow::spec::Feature;
use crate::workflow::walk::{self, Consent, FirstRun, Group, Options, Outcome, Sources, Strategy};

/// Fix findings one at a time, each as a tested commit
///
/// Each fix is applied and the gates run. It then becomes one commit, or is rolled back alone and
/// deferred. Uncommitted work is set aside for the walk and put back. Decisions last, so a second
/// walk carries on where the first stopped.
#[derive(clap::Args, Default)]
#[command(
    after_help = "Example:\n  git fix walk --from 'ruff check --output-format json .' --test 'pytest -q'"
)]
#[command(mut_arg("yes", |flag| flag.help("Apply every safe suggestion without asking")))]
#[command(mut_arg("report", |flag| flag.help("The same as REPORT")))]
pub struct Args {
    /// Reports to walk; `-` is stdin [default: the configured sources, the newest review, or the
    /// project's own linter]
    #[arg(value_name = "REPORT")]
    pub reports: Vec<PathBuf>,
    /// Run a linter and walk its output
    #[arg(long, value_name = "CMD")]
    from: Vec<String>,
    #[command(flatten)]
    report: ReportFlags,
    /// With a linter, walk at most N times, running it again in between [default: ask, or 3]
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
    /// What to do with uncommitted work [default: stash]
    #[arg(long, value_name = "MODE")]
    wip: Option<WipMode>,
    /// How many commits share a test run [default: each]
    #[arg(long, value_name = "HOW", requires_if("batch", "yes"))]
    strategy: Option<Strategy>,
    /// Test the next N commits at once, in linked worktrees
    #[arg(short, long, value_name = "N", requires = "yes", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: Option<u8>,
    /// Make one commit for each rule or file
    #[arg(long, value_name = "BY")]
    group: Option<Group>,
    #[command(flatten)]
    pub(super) engine: EngineFlags,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    threads: ThreadFlags,
    #[command(flatten)]
    steps: StepFlags,
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        self.run_in(app, &app.repo()?)
    }

    pub(super) fn options(&self, repo: &Repo, config: &Config) -> Result<Options> {
        let safety = if self.take_unsafe { Safety::Unsafe } else { Safety::Safe };
        if self.strategy == Some(Strategy::Batch) && self.jobs > Some(1) {
            return Err(Error::usage(
                "`--jobs` tests each commit, and `--strategy batch` only a few; choose one",
            ));
        }
        Ok(Options {
            consent: if self.engine.yes || self.dry_run {
                Consent::Given(safety)
            } else {
                Consent::Ask
            },
            filter: self.threads.narrow(
                self.filter.filter(repo)?,
                self.threads.pr.is_some() && (self.engine.yes || self.steps.step),
            ),
            limit: self.filter.limit,
            group: self.group,
            strategy: self.strategy.unwrap_or_default(),
            jobs: self.jobs.map_or(1, usize::from),
            wip: self.wip,
            rounds: self.rounds.map(usize::from),
            feature: self.feature.as_ref().map(|name| Feature::open(repo, name)).transpose()?,
            ..self.engine.options(config)?
        })
    }

    pub(super) fn run_in(&self, app: &App, repo: &Repo) -> Result<Exit> {
        if self.steps.resumes() {
            if self.engine.names_checks() {
                app.ui.warn("a paused walk keeps the gates and judges that it began with");
            }
            return self.steps.resume(app, repo, &self.reports);
        }
        let mut config = Config::load(repo)?;
        let options = self.options(repo, &config)?;
        let mut sources = self.sources(app, repo)?.or_default(repo, &config, &options)?;
        let first_run = FirstRun {
            repo,
            console: &app.ui,
            options: &options,
            is_accepted: self.engine.yes,
            may_guess_tests: !self.dry_run && !self.steps.step,
        };
        first_run.complete(&mut sources, &mut config)?;
        let load = || Docket::load(repo, sources.read(repo, &app.ui)?, &app.ui);
        if self.dry_run {
            crate::workflow::mention_waiting_work(repo, &app.ui)?;
            return dry_run(app, repo, &load()?, &options);
        }
        self.engine.enter(app, repo, &config, &options, |walk| {
            if self.steps.step {
                let mut docket = load()?;
                let next = walk.begin_steps(&mut docket, Self::arguments())?;
                return super::step::show(
                    app,
                    repo,
                    &docket,
                    (&options, &Outcome::default()),
                    next,
                );
            }
            if options.crew.fixer.is_none() && !options.crew.judges.is_empty() {
                return Err(Error::usage("judges review a fixer's work, and there is no fixer")
                    .hint("name one with `--fixer CMD`"));
            }
            let (docket, outcome) = walk.run(&sources)?;
            let exit = conclude(app, &docket, &options, &outcome)?;
            suggest_publish(app, repo, &docket, &options).map(|()| exit)
        })
    }

    fn sources(&self, app: &App, repo: &Repo) -> Result<Sources> {
        let unless_refused = if self.no_write_report || self.engine.worktree {
            WriteBack::Never
        } else {
            WriteBack::IfTracked
        };
        Ok(Sources {
            reports: self.report.paths(app, &self.reports),
            linters: self
                .from
                .iter()
                .map(|command| Linter { command: command.clone(), dir: repo.prefix.clone() })
                .collect(),
            pull_request: self.threads.pr,
            format: self.report.format()?,
            write_back: if self.write_report { WriteBack::Always } else { unless_refused },
        })
    }
}

/// The files that record the walk are left for the user to commit.
fn suggest_publish(app: &App, repo: &Repo, docket: &Docket, options: &Options) -> Result<()> {
    let written = docket
        .sources
        .iter()
        .filter(|source| source.is_written_back())
        .filter_map(|source| repo.locate(source.origin.file.as_ref()?));
    let mut files: Vec<_> =
        written.chain(options.feature.iter().map(|feature| feature.status_file.clone())).collect();
    if !files.is_empty() {
        let status = repo.status()?;
        files.retain(|file| status.paths().any(|changed| changed == file));
    }
    if !files.is_empty() {
        let words: Vec<_> =
            files.iter().map(|file| text::shell_word(&repo.relative(file))).collect();
        app.ui.hint(&format!(
            "commit the record with: git fix publish -m 'Record the review fixes' -- {}",
            words.join(" ")
        ));
    }
    Ok(())
}

fn dry_run(app: &App, repo: &Repo, docket: &Docket, options: &Options) -> Result<Exit> {
    let selected = options.filter.select(docket)?;
    walk::introduce(docket, &selected, &app.ui);
    let previews = walk::preview(repo, docket, &options.queue(docket, &selected))?;
    let selection = Selection { docket, indexes: &selected };
    if app.ui.json {
        let mut listing = selection.listing(0);
        let diffs = previews.iter().map(|(index, preview)| {
            json!({"id": docket.items[*index].id, "diff": preview.as_ref().ok(), "note": preview.as_ref().err().map(|why| &why.note)})
        });
        listing.more.insert("diffs", diffs.collect());
        return app.ui.print_json(&listing).map(|()| Exit::Done);
    }
    for (index, preview) in &previews {
        let what = docket.items[*index].describe();
        app.ui.print(&match preview {
            Ok(diff) if diff.is_empty() => {
                format!("# {what}\n# is fixed by an earlier suggestion\n")
            }
            Ok(diff) => format!("# {what}\n{}", render::diff(diff)),
            Err(why) => format!("# {what}\n# cannot be applied: {}\n", text::one_line(&why.note)),
        })?;
    }
    let applies = previews.iter().filter(|(_, preview)| preview.is_ok()).count();
    app.ui.note(&format!(
        "dry run: {} would be tested; nothing was changed",
        text::count(applies, "fix")
    ));
    suggest_unsafe(app, selection, options);
    Ok(Exit::Done)
}

fn suggest_unsafe(app: &App, selection: Selection<'_>, options: &Options) {
    let is_unsafe = |item: &&crate::workflow::docket::Item| {
        item.finding.suggestion.as_ref().is_some_and(|s| s.safety == Safety::Unsafe)
    };
    let left = selection
        .items()
        .filter(|item| item.standing.status == Status::Pending)
        .filter(is_unsafe)
        .count();
    if left > 0 && options.consent == Consent::Given(Safety::Safe) {
        app.ui
            .hint(&format!("`--unsafe` also takes the {}", text::count(left, "unsafe suggestion")));
    }
}

pub(super) fn conclude(
    app: &App,
    docket: &Docket,
    options: &Options,
    outcome: &Outcome,
) -> Result<Exit> {
    let selected = options.filter.select(docket)?;
    let selection = Selection { docket, indexes: &selected };
    let mut listing = selection.listing(outcome.test_runs);
    listing.summary.untested = Some(outcome.untested).filter(|_| options.conduct.check_reach);
    listing.more.extend(outcome.stopped.as_ref().map(|error| ("error", error_json(error))));
    let printed = app.ui.result(&listing, || {
        let work = format!(
            "{}, {}",
            text::count(outcome.commits, "commit"),
            text::count(outcome.test_runs, "test run")
        );
        let work = if outcome.untested > 0 {
            format!("{work}; {} untested", text::count(outcome.untested, "fix"))
        } else {
            work
        };
        let by_fixer = if options.crew.fixer.is_some() {
            selection.fixer_table(app.ui.width())
        } else {
            String::new()
        };
        format!(
            "\n{by_fixer}{}{work}\n{}",
            selection.table(),
            criticals_text(docket, app.ui.width())
        )
    });
    if let Some(error) = &outcome.stopped {
        app.ui.explain(error);
        return Ok(Exit::Code(error.exit_code()));
    }
    printed?;
    if let Some(item) =
        selection.items().find(|item| item.standing.reason == Some(Reason::Regression))
    {
        app.ui.hint(&format!(
            "`git fix show {}` has the diff and the test output",
            text::shell_word(&item.id)
        ));
    }
    suggest_unsafe(app, selection, options);
    let left = selection
        .items()
        .filter(|item| item.standing.status == Status::Pending && !options.suits_fixer(item))
        .count();
    let has_prose = selection
        .items()
        .any(|item| item.standing.status == Status::Pending && item.finding.suggestion.is_none());
    if has_prose && options.crew.fixer.is_none() && options.consent != Consent::Ask {
        app.ui.hint("what has no suggestion needs `--fixer CMD`, or your own edit in a walk without `--yes`");
    }
    if left > 0 && options.crew.fixer.is_some() && options.consent != Consent::Ask {
        app.ui.hint(&format!("the fixer takes only critical and high findings, which leaves {left}; `--severity LEVEL` takes more"));
    }
    Ok(if open_criticals(docket).is_empty() { Exit::Done } else { Exit::No })
}
