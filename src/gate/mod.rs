//! Gates: commands that must not get worse. Which tree they run on, and when, is the business of
//! `engine`.
//!
//! | File | Job |
//! |---|---|
//! | This one | Running a gate once |
//! | `script` | Seeing that any line of it fails |
//! | `asking`, `runners`, `words` | Asking the runners in it for per-test results |
//! | `make` | Seeing whether a failure cut a Makefile's task short |
//! | `narrow`, `selection` | Running some of its tests, or listing them |
//! | `results/` | Reading those |
//! | `baseline` | The run that later ones are held against, and what makes one worse |
//! | `comparison`, `cache` | The gates on one tree, with their further tries; passes that are reused |

mod asking;
mod baseline;
mod cache;
mod comparison;
mod make;
mod narrow;
mod renames;
mod results;
mod runners;
mod script;
mod selection;
mod words;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use baseline::{Baseline, Failure};
pub use cache::Cache;
pub use comparison::{Comparison, OnFailure, TRIES_OF_A_FLAKY_TEST};
pub use renames::Renames;
pub use results::Results;

use crate::config::GateConfig;
use crate::error::Result;
use crate::path::{Globs, RepoPath};
use crate::process::{self, DEFAULT_TIMEOUT, Ended, Environment, Finished, Job, ROLE, Watch, os};
use crate::{store, text};
use asking::{Asking, asking};
use results::{OutputReader, ResultFolder};
use script::{CheckedLines, FailedLines};
use selection::Selection;

#[derive(Debug, Clone)]
pub struct Gate {
    pub name: String,
    pub command: String,
    checked_lines: CheckedLines,
    timeout: Duration,
    paths: Globs,
    without_paths: Globs,
    retries: u8,
    or_else: Vec<String>,
    selection: Selection,
    /// Off for a runner that has turned out to refuse what we add to its command.
    asks_for_results: bool,
    /// It will run code that reviewers suggested.
    pub runs_outside_code: bool,
    pub renames: Renames,
}

/// Where gates run.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub dir: &'a Path,
    pub environment: &'a Environment,
    /// Logs are named after this.
    pub stem: &'a Path,
    pub watch: Watch<'a>,
    pub cache: Option<&'a Cache>,
}

/// One run of one gate.
#[derive(Debug, Clone)]
pub struct Run {
    /// With the status of a line that failed, if that says more than the shell's own.
    pub finished: Finished,
    pub results: Results,
    failed_lines: FailedLines,
    /// A failure may have kept some of its tests or commands from running, or hidden theirs.
    pub is_incomplete: bool,
    names_runner: bool,
    pub is_cached: bool,
}

impl Run {
    /// A run in which no test passes is not, whatever its status.
    pub fn is_green(&self) -> bool {
        let passes_none = self.results.passed() == 0 && !self.results.is_empty();
        self.finished.ended.succeeded() && !self.results.ran_none() && !passes_none
    }

    /// Whether a later run could be told to be worse.
    pub fn can_guard(&self) -> bool {
        self.is_green()
            || (self.results.passed() > 0 && matches!(self.finished.ended, Ended::Exit(_)))
    }

    /// What is wrong with a run that is not green, to follow the gate's name.
    pub fn ending(&self) -> String {
        let ended = self.finished.ended;
        let is_cause = |statuses: &[i32]| statuses.iter().any(|&it| ended == Ended::Exit(it));
        match self.failed_lines.iter().find(|(_, statuses)| is_cause(statuses)) {
            _ if ended.succeeded() && self.results.ran_none() => "ran no test".into(),
            _ if ended.succeeded() => "passed no test".into(),
            Some((line, _)) => format!("{ended} at its line {line}"),
            None => ended.to_string(),
        }
    }
}

impl Gate {
    pub fn new(config: &GateConfig) -> Result<Self> {
        let paths = config.paths.iter().filter(|glob| !glob.starts_with('!'));
        Ok(Self {
            name: config
                .name
                .clone()
                .unwrap_or_else(|| text::shorten(&text::one_line(&config.run), 40)),
            command: config.run.clone(),
            checked_lines: CheckedLines::of(&config.run)?,
            timeout: config.timeout.map_or(DEFAULT_TIMEOUT, Duration::from),
            paths: Globs::new(paths)?,
            without_paths: Globs::new(config.paths.iter().filter_map(|it| it.strip_prefix('!')))?,
            or_else: config.or_else.clone(),
            selection: Selection::All,
            retries: config.retries,
            asks_for_results: true,
            runs_outside_code: false,
            renames: Renames::default(),
        })
    }

    pub fn covers<'a>(&self, changed: impl IntoIterator<Item = &'a RepoPath>) -> bool {
        let is_own = |path| {
            (self.paths.is_empty() || self.paths.matches(path)) && !self.without_paths.matches(path)
        };
        (self.paths.is_empty() && self.without_paths.is_empty()) || changed.into_iter().any(is_own)
    }

    /// The gate that takes this one's place, if this one cannot run here.
    pub fn stand_in(&self) -> Result<Option<Self>> {
        let Some((command, or_else)) = self.or_else.split_first() else { return Ok(None) };
        let Self { name, command, checked_lines, .. } = Self::new(&GateConfig::command(command))?;
        Ok(Some(Self { name, command, checked_lines, or_else: or_else.to_vec(), ..self.clone() }))
    }

    /// For running in a worktree. A command for one project of several starts with a `cd`.
    pub fn relocated(&self, checkout: &Path, worktree: &Path) -> Result<Self> {
        let dir = self.command.strip_prefix("cd ").and_then(|it| text::command_words(it).next());
        let dir = dir.filter(|dir| !dir.starts_with("..")).unwrap_or_default();
        let command = process::relocated(&self.command, Path::new(&dir), [checkout, worktree]);
        let Self { command, checked_lines, .. } = Self::new(&GateConfig::command(&command))?;
        Ok(Self { command, checked_lines, ..self.clone() })
    }

    /// The command as it is run in `dir`, with its runners' files going to the folder `results`.
    fn asking(&self, dir: &Path, results: &Path) -> Asking {
        if self.asks_for_results {
            asking(&self.command, dir, results, &self.selection)
        } else {
            Asking { line: self.command.clone(), ..Asking::default() }
        }
    }

    fn run_once(&self, place: Place<'_>, label: &str) -> Result<Run> {
        let named = |extension| place.stem.with_added_extension(format!("{label}.{extension}"));
        let [given, asked, lines, log]: [PathBuf; 4] =
            ["xml", "results", "lines", "log"].map(named);
        let Asking { line, own_files, stops_at_failure, names_runner } =
            self.asking(place.dir, &asked);
        let script = self.checked_lines.noting(&line, &lines);
        let mut job = Job::shell(&script, place.dir)
            .with(place.environment)
            .env("GIT_FIX_RESULTS", &given)
            .env(ROLE, "gate");
        if self.asks_for_results {
            job = job.env(
                "PYTEST_ADDOPTS",
                runners::pytest_options(&asked, self.selection.pytest_flags()),
            );
        }
        if self.runs_outside_code {
            job = job.without_github_tokens();
        }

        let before = Vec::from_iter(own_files.iter().map(|file| os::signature(file)));
        let (mut output, mut folder) = (OutputReader::default(), ResultFolder::make(&asked)?);
        let mut finished =
            job.timeout(self.timeout).run_and_read(&log, place.watch, &mut |bytes| {
                output.feed(bytes);
                folder.put_away_finished();
            })?;
        let written =
            own_files.iter().zip(before).filter(|(file, old)| os::signature(file) != *old);
        let files =
            Vec::from_iter([&given, &asked].into_iter().chain(written.map(|(file, _)| file)));
        let results = Results::read(&files, output, place.dir);
        // Some runners take the name for a folder.
        if given.is_dir() { store::remove_dir(&given) } else { store::remove(&given) }?;
        // What else the script around such a runner does cannot be told.
        let has_hidden_runner = !names_runner && !store::list(&asked)?.is_empty();
        store::remove_dir(&asked)?;

        let failed_lines = script::failed_lines(&lines)?;
        let mut endings = failed_lines.values().flatten().map(|&status| Ended::Exit(status));
        finished.ended = match finished.ended {
            Ended::Exit(_) if let Some(it) = endings.clone().find(|it| it.could_not_start()) => it,
            ended @ Ended::Exit(0) => endings.next().unwrap_or(ended),
            ended => ended,
        };
        let is_incomplete = !finished.ended.succeeded()
            && (stops_at_failure
                || results.stopped_early()
                || make::had_more_to_run(&self.command, place.dir, &finished.tail())
                    .unwrap_or(has_hidden_runner));
        Ok(Run { finished, results, failed_lines, is_incomplete, names_runner, is_cached: false })
    }
}
