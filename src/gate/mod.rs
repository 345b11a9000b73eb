//! Gates: commands that must not get worse. Which tree they run on, and when, is the business of
//! `engine`.
//!
//! | File | Job |
//! |---|---|
//! | This one | Running a gate once |
//! | `script` | Seeing that any line of it fails |
//! | `runners`, `words` | Asking the runners in it for per-test results |
//! | `results/` | Reading those |
//! | `baseline` | The run that later ones are held against, and what makes one worse |
//! | `comparison`, `cache` | The gates on one tree, with their further tries; passes that are reused |

mod baseline;
mod cache;
mod comparison;
mod results;
mod runners;
mod script;
mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use baseline::{Baseline, Failure};
pub use cache::Cache;
pub use comparison::{Comparison, OnFailure};
pub use results::Results;

use crate::config::GateConfig;
use crate::error::Result;
use crate::path::{Globs, RepoPath};
use crate::process::{DEFAULT_TIMEOUT, Ended, Finished, Job, ROLE, Watch};
use crate::{store, text};
use results::OutputReader;

#[derive(Debug, Clone)]
pub struct Gate {
    pub name: String,
    pub command: String,
    commands: script::Commands,
    timeout: Duration,
    paths: Globs,
    retries: u8,
    /// Off for a runner that has turned out to refuse what we add to its command.
    asks_for_results: bool,
    /// It will run code that reviewers suggested.
    pub runs_outside_code: bool,
}

/// Where gates run.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub dir: &'a Path,
    /// Logs are named after this.
    pub stem: &'a Path,
    pub watch: Watch<'a>,
    pub cache: Option<&'a Cache>,
}

/// One run of one gate.
#[derive(Debug, Clone)]
pub struct Run {
    /// With the status of the first line that failed, if the shell's own was 0.
    pub finished: Finished,
    pub results: Results,
    /// For a gate of several lines, the status of each that ended, by its number.
    lines: BTreeMap<usize, i32>,
    pub is_cached: bool,
}

impl Run {
    /// A run of no tests is not, whatever its status.
    pub fn is_green(&self) -> bool {
        self.finished.ended.succeeded() && !self.results.ran_none()
    }

    /// Whether a later run could be told to be worse.
    pub fn can_guard(&self) -> bool {
        self.is_green()
            || (self.results.passed() > 0 && matches!(self.finished.ended, Ended::Exit(_)))
    }

    /// What is wrong with a run that is not green, to follow the gate's name.
    pub fn ending(&self) -> String {
        let ended = self.finished.ended;
        match self.lines.iter().find(|(_, status)| ended == Ended::Exit(**status)) {
            _ if ended.succeeded() => "ran no test".into(),
            Some((line, _)) => format!("{ended} at its line {line}"),
            None => ended.to_string(),
        }
    }
}

impl Gate {
    pub fn new(config: &GateConfig) -> Result<Self> {
        Ok(Self {
            name: config
                .name
                .clone()
                .unwrap_or_else(|| text::shorten(&text::one_line(&config.run), 40)),
            command: config.run.clone(),
            commands: script::Commands::of(&config.run)?,
            timeout: config.timeout.map_or(DEFAULT_TIMEOUT, Duration::from),
            paths: Globs::new(&config.paths)?,
            retries: config.retries,
            asks_for_results: true,
            runs_outside_code: false,
        })
    }

    pub fn covers<'a>(&self, changed: impl IntoIterator<Item = &'a RepoPath>) -> bool {
        self.paths.is_empty() || changed.into_iter().any(|path| self.paths.matches(path))
    }

    /// The command as it is run in `dir`, with its runners' files going to the folder `results`.
    fn line(&self, dir: &Path, results: &Path) -> String {
        if self.asks_for_results {
            runners::asking(&self.command, dir, results)
        } else {
            self.command.clone()
        }
    }

    fn run_once(&self, place: Place<'_>, label: &str) -> Result<Run> {
        let named = |extension| place.stem.with_added_extension(format!("{label}.{extension}"));
        let [own, asked, lines, log]: [PathBuf; 4] = ["xml", "results", "lines", "log"].map(named);
        store::make_dir(&asked)?;
        let script = self.commands.noting(&self.line(place.dir, &asked), &lines);
        let mut job = Job::shell(&script, place.dir).env("GIT_FIX_RESULTS", &own).env(ROLE, "gate");
        if self.asks_for_results {
            job = job.env("PYTEST_ADDOPTS", runners::pytest_options(&asked));
        }
        if self.runs_outside_code {
            job = job.without_github_tokens();
        }
        let (job, mut output) = (job.timeout(self.timeout), OutputReader::default());
        let mut finished = job.run_and_read(&log, place.watch, &mut |bytes| output.feed(bytes))?;
        let results = Results::read(&[&own, &asked], output, place.dir);
        // Some runners take the name for a folder.
        if own.is_dir() { store::remove_dir(&own) } else { store::remove(&own) }?;
        store::remove_dir(&asked)?;

        let lines = script::statuses(&lines)?;
        let failed =
            lines.values().find(|status| **status != 0).filter(|_| finished.ended.succeeded());
        finished.ended = failed.map_or(finished.ended, |status| Ended::Exit(*status));
        Ok(Run { finished, results, lines, is_cached: false })
    }
}
