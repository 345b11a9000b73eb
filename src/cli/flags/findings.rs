//! The flags that say where findings come from, and which of them are taken.

use std::path::PathBuf;

use clap::Args;

use crate::cli::App;
use crate::console::Quiet;
use crate::error::Result;
use crate::finding::Severity;
use crate::path::{Globs, RepoPath};
use crate::queue::input::Input;
use crate::queue::linter::Linter;
use crate::queue::{Filter, Outcome, Queue};
use crate::repo::Repo;
use crate::report::{self, Format};
use crate::workflow::listing;
use crate::workflow::sources::Sources;
use crate::workflow::walk::WalkOptions;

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
