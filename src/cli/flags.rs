//! Flags that several commands share, so that one idea has one spelling.

use std::path::PathBuf;

use clap::Args;

use super::App;
use crate::agent::AgentOptions;
use crate::config::{Config, WipMode};
use crate::console::{Attendance, Quiet};
use crate::engine::{CacheUse, CoverageProbe, HookUse, Placement, Testing};
use crate::error::{Context as _, Result};
use crate::finding::Severity;
use crate::ledger::costs::Usd;
use crate::path::{Globs, RepoPath};
use crate::queue::input::Input;
use crate::queue::linter::Linter;
use crate::queue::{Filter, Outcome, Queue};
use crate::repo::Repo;
use crate::report::{self, Format};
use crate::workflow::absorb::Absorb;
use crate::workflow::listing;
use crate::workflow::run::{Context, RunOptions};
use crate::workflow::sources::Sources;
use crate::workflow::walk::{WalkOptions, with_likely_tests};
use crate::workspace::CheckoutKind;

#[derive(Args, Default)]
#[command(next_help_heading = "Choosing findings")]
pub struct FilterFlags {
    /// Only what this branch introduced since REF
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    /// Only this severity and above
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    pub severity: Option<Severity>,
    /// Only rules that match
    #[arg(long, value_name = "GLOB")]
    rule: Vec<String>,
    #[command(flatten)]
    paths: PathFlags,
    /// Not this severity
    #[arg(long, value_name = "LEVEL", ignore_case = true, hide_possible_values = true)]
    exclude_severity: Vec<Severity>,
    /// Not rules that match
    #[arg(long, value_name = "GLOB")]
    exclude_rule: Vec<String>,
    /// Only this finding
    #[arg(long, value_name = "ID")]
    pub id: Vec<String>,
    /// The aim of an audit; critical and high findings that block it go first
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// At most N findings
    #[arg(long, value_name = "N")]
    pub limit: Option<usize>,
}

impl FilterFlags {
    pub fn for_walk(&self, repo: &Repo) -> Result<WalkOptions> {
        let (filter, since) = (self.filter(repo)?, self.since.clone());
        Ok(WalkOptions { filter, since, limit: self.limit, ..WalkOptions::default() })
    }

    pub fn filter(&self, repo: &Repo) -> Result<Filter> {
        Ok(Filter {
            severity: self.severity,
            without_severities: self.exclude_severity.clone(),
            rules: Globs::new(&self.rule)?,
            without_rules: Globs::new(&self.exclude_rule)?,
            ids: self.id.clone(),
            goal: self.goal.clone(),
            ..self.paths.filter(repo)?
        })
    }
}

#[derive(Args, Default)]
pub struct PathFlags {
    /// Only files that match, or lie in a folder that does
    #[arg(long, value_name = "GLOB")]
    path: Vec<String>,
    /// Not files that match
    #[arg(long, value_name = "GLOB")]
    exclude_path: Vec<String>,
}

impl PathFlags {
    pub fn filter(&self, repo: &Repo) -> Result<Filter> {
        // A glob may start at the root, as the listed paths do, or at the current folder.
        let paths = |globs: &[String]| {
            let from_here = globs
                .iter()
                .filter_map(|glob| repo.locate(glob.as_ref()))
                .map(|path| RepoPath::lossy(&path).into_owned());
            let from_root = globs
                .iter()
                .filter(|glob| repo.prefix.as_os_str().is_empty() || !glob.starts_with('.'));
            Globs::new(from_root.cloned().chain(from_here))
        };
        Ok(Filter {
            paths: paths(&self.path)?,
            without_paths: paths(&self.exclude_path)?,
            ..Filter::default()
        })
    }
}

/// What `list` and `check` take.
#[derive(Args)]
pub struct ListingFlags {
    /// Reports to read; `-` is stdin [default: the last one walked, or with --since the configured sources]
    #[arg(value_name = "REPORT")]
    reports: Vec<PathBuf>,
    /// Run a linter and read its output
    #[arg(long, value_name = "CMD")]
    from: Vec<String>,
    #[command(flatten)]
    report: ReportFlags,
    #[command(flatten)]
    pub filter: FilterFlags,
    /// Only what is pending, fixed, skipped, deferred or open, or deferred for a reason such as regression
    #[arg(
        long,
        value_name = "STATUS",
        value_delimiter = ',',
        ignore_case = true,
        hide_possible_values = true,
        help_heading = "Choosing findings"
    )]
    status: Vec<Outcome>,
}

impl ListingFlags {
    pub fn names_a_source(&self) -> bool {
        !(self.reports.is_empty() && self.from.is_empty() && self.report.report.is_empty())
    }

    pub fn load(&self, app: &App, repo: &Repo) -> Result<(Queue, Filter)> {
        let filter = Filter { outcomes: self.status.clone(), ..self.filter.filter(repo)? };
        let sources = self.report.sources(app, repo, &self.reports, &self.from)?;
        Ok((listing::load(repo, &app.ui, sources, self.filter.since.as_deref())?, filter))
    }
}

#[derive(Args, Default)]
pub struct ReportFlags {
    /// A report to read; `-` is stdin [default: the last one walked]
    #[arg(long, value_name = "PATH")]
    pub report: Vec<PathBuf>,
    /// Read reports in this format instead of recognising it
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<String>,
}

impl ReportFlags {
    pub fn format(&self) -> Result<Option<&'static Format>> {
        self.input_format.as_deref().map(report::format).transpose()
    }

    /// `named` are the reports that were given without a flag.
    pub fn paths(&self, app: &App, named: &[PathBuf]) -> Vec<PathBuf> {
        let paths = [named, &self.report].concat();
        if paths.iter().any(|path| path.as_os_str() == "-") {
            app.ui.stdin_is_data();
        }
        paths
    }

    pub fn is_given(&self) -> bool {
        !self.report.is_empty() || self.input_format.is_some()
    }

    /// With the `linters` of `--from`.
    pub fn sources(
        &self,
        app: &App,
        repo: &Repo,
        named: &[PathBuf],
        linters: &[String],
    ) -> Result<Sources> {
        let here = |command: &String| Linter::new(command, &repo.root, &repo.prefix);
        Ok(Sources {
            reports: self.paths(app, named),
            linters: linters.iter().map(here).collect(),
            format: self.format()?,
            ..Sources::default()
        })
    }

    /// The queue that has this id, and its place there.
    pub fn finding(&self, app: &App, repo: &Repo, id: &str) -> Result<(Queue, usize)> {
        let found =
            self.queue_with(app, repo, id).and_then(|it| it.find(id).map(|index| (it, index)));
        match found {
            Err(error) if self.report.is_empty() => {
                Queue::from_ledger(repo, &repo.head()?, id)?.map(|queue| (queue, 0)).ok_or(error)
            }
            found => found,
        }
    }

    /// The named reports. Otherwise what a linter has listed since the last walk, if the id is there.
    pub fn queue_with(&self, app: &App, repo: &Repo, id: &str) -> Result<Queue> {
        let listed = if self.report.is_empty() { Input::last_listed(repo)? } else { Vec::new() };
        if !listed.is_empty() {
            let queue = Queue::load(repo, listed, &Quiet)?;
            if queue.find(id).is_ok() {
                return Ok(queue);
            }
        }
        let inputs = Input::named_or_last(repo, &self.paths(app, &[]), self.format()?)?;
        Queue::load(repo, inputs, &app.ui)
    }
}

#[derive(Args, Default)]
pub struct WipFlag {
    /// Your work: `stash` (default), `isolate`, `keep`, `refuse`
    #[arg(id = "wip", long, value_name = "MODE", help_heading = None::<&str>)]
    pub mode: Option<WipMode>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Testing")]
pub struct TestFlags {
    /// Test with CMD, in place of the configured gates
    #[arg(long, value_name = "CMD")]
    test: Vec<String>,
    /// Run no gates; the commits say that they are untested
    #[arg(long)]
    no_test: bool,
    /// Run the gates even on a tree that passed earlier in this run
    #[arg(long)]
    no_cache: bool,
    /// Break each file once; fixes in one that no gate notices say that they are untested
    #[arg(long, conflicts_with = "no_test")]
    check_reach: bool,
}

impl TestFlags {
    pub fn added_to(&self, options: RunOptions) -> RunOptions {
        RunOptions {
            tests: self.test.clone(),
            testing: if self.no_test { Testing::Off } else { Testing::Required },
            cache: if self.no_cache { CacheUse::Off } else { CacheUse::On },
            coverage: if self.check_reach { CoverageProbe::EachFile } else { CoverageProbe::None },
            ..options
        }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Committing")]
pub struct CommitFlags {
    /// Skip the repository's hooks; this is logged
    #[arg(long, alias = "no-verify")]
    no_hooks: bool,
    /// Commit in the primary checkout despite guard.require-worktree; this is logged
    #[arg(long)]
    allow_out_of_tree: bool,
}

impl CommitFlags {
    pub fn options(&self) -> RunOptions {
        RunOptions {
            hooks: if self.no_hooks { HookUse::Skip } else { HookUse::Run },
            placement: if self.allow_out_of_tree {
                Placement::Overridden
            } else {
                Placement::Enforced
            },
            ..RunOptions::default()
        }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Agents")]
pub struct AgentFlags {
    /// What edits: a command, claude, codex, gemini or aider
    #[arg(long, value_name = "CMD")]
    fixer: Option<String>,
    /// A command or preset that must approve each tested diff but a linter's
    #[arg(long, value_name = "CMD")]
    judge: Vec<String>,
    /// The judges that the configuration lists under this name
    #[arg(long, value_name = "NAME")]
    panel: Option<String>,
    /// How often the fixer may try, from 1 to 5 [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=5))]
    attempts: Option<u8>,
    /// Let the fixer change these files too
    #[arg(long, value_name = "GLOB")]
    allow: Vec<String>,
    /// Let fixes change these protected files; this is logged
    #[arg(long, value_name = "GLOB")]
    allow_protected: Vec<String>,
    /// Let fixes change the existing tests in these files; this is logged
    #[arg(long, value_name = "GLOB")]
    allow_test_edits: Vec<String>,
    /// Start no more fixers or judges once they have cost this many dollars
    #[arg(long, value_name = "USD", value_parser = budget)]
    budget: Option<Usd>,
}

fn budget(text: &str) -> Result<Usd, &'static str> {
    let amount: Usd = text.parse()?;
    if amount == Usd::default() { Err("it must be more than 0") } else { Ok(amount) }
}

/// What every command that tests and commits fixes takes.
#[derive(Args, Default)]
pub struct EngineFlags {
    /// Go ahead without asking
    #[arg(short, long, help_heading = None::<&str>)]
    pub yes: bool,
    #[command(flatten)]
    wip: WipFlag,
    #[command(flatten)]
    test: TestFlags,
    #[command(flatten)]
    agents: AgentFlags,
    #[command(flatten)]
    commit: CommitFlags,
    #[command(flatten)]
    pub place: PlaceFlags,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Committing")]
pub struct PlaceFlags {
    /// Work on this branch, creating it if needed
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Work in a linked worktree on a fix/... branch, and leave this checkout untouched
    #[arg(long)]
    pub worktree: bool,
}

impl PlaceFlags {
    pub fn added_to(&self, options: RunOptions) -> RunOptions {
        let checkout = if self.worktree { CheckoutKind::OwnWorktree } else { CheckoutKind::Users };
        RunOptions { branch: self.branch.clone(), checkout, ..options }
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Committing")]
#[group(id = "absorbing", multiple = false)]
pub struct AbsorbFlags {
    /// Rewrite the branch, so that each fix is part of the commit that caused its finding
    #[arg(long)]
    absorb: bool,
    /// Make fixup! commits for those commits, and rewrite nothing
    #[arg(long)]
    fixup: bool,
}

impl AbsorbFlags {
    pub fn how(&self) -> Option<Absorb> {
        self.absorb.then_some(Absorb::Rewrite).or(self.fixup.then_some(Absorb::Fixup))
    }
}

pub fn attendance(yes: bool) -> Attendance {
    if yes { Attendance::Unattended } else { Attendance::Attended }
}

impl EngineFlags {
    pub fn options(&self) -> RunOptions {
        let agents = &self.agents;
        RunOptions {
            attendance: attendance(self.yes),
            wip: self.wip.mode,
            agents: AgentOptions {
                fixer: agents.fixer.clone(),
                judges: agents.judge.clone(),
                panel: agents.panel.clone(),
                attempts: agents.attempts.map(usize::from),
                allow: agents.allow.clone(),
                allow_protected: agents.allow_protected.clone(),
                allow_test_edits: agents.allow_test_edits.clone(),
                budget: agents.budget,
            },
            ..self.place.added_to(self.test.added_to(self.commit.options()))
        }
    }
}

/// Loads the configuration and the agents, for a command that may run the pipeline.
pub fn with_context<T>(
    app: &App,
    repo: &Repo,
    options: &RunOptions,
    work: impl FnOnce(Context<'_>) -> Result<T>,
) -> Result<T> {
    options.refuse_idle_flags()?;
    let config = Config::load(repo)?;
    let agents = options.agents(&config)?;
    work(Context { repo, console: &app.ui, config: &config, options, agents: &agents })
        .map_err(|error| with_likely_tests(error, repo))
}

/// `-` stands for stdin.
pub fn text_or_stdin(app: &App, text: Option<&str>) -> Result<Option<String>> {
    if text != Some("-") {
        return Ok(text.map(str::to_owned));
    }
    app.ui.stdin_is_data();
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes)
        .cannot("read", "standard input")?;
    Ok(Some(crate::text::decode(&bytes).into()))
}

#[derive(Args, Default)]
#[command(next_help_heading = "Pull requests")]
pub struct ThreadFlags {
    /// Take the review threads of this pull request, or of the current branch's
    #[arg(long, value_name = "N")]
    pub pr: Option<Option<u64>>,
    /// Only threads that this account opened
    #[arg(long, value_name = "LOGIN")]
    author: Vec<String>,
    /// Unattended, also take this outsider's threads and replies; testing a suggestion runs their code
    #[arg(long, value_name = "LOGIN")]
    trust: Vec<String>,
}

impl ThreadFlags {
    pub fn narrow(&self, filter: Filter) -> Filter {
        Filter {
            authors: self.author.clone(),
            trusted: self.trust.clone(),
            leaves_out_outsiders: true,
            ..filter
        }
    }
}
