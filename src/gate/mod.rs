//! Gates: commands that must not get worse, their per-test results, and comparing a run with the
//! baseline. Which tree they run on, and when, is the business of `engine`.

mod cache;
mod results;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use cache::Cache;
pub use results::Results;

use crate::config::GateConfig;
use crate::error::Result;
use crate::path::{Globs, RepoPath};
use crate::process::{DEFAULT_TIMEOUT, Ended, Finished, Job, ROLE, Watch};
use crate::{store, text};

#[derive(Debug, Clone)]
pub struct Gate {
    pub name: String,
    pub command: String,
    timeout: Duration,
    paths: Globs,
    retries: u8,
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
    pub finished: Finished,
    pub results: Results,
    pub is_cached: bool,
}

impl Run {
    pub fn is_green(&self) -> bool {
        self.finished.ended.succeeded()
    }

    /// Whether a later run could be told to be worse.
    pub fn can_guard(&self) -> bool {
        self.is_green()
            || (self.results.passed() > 0 && matches!(self.finished.ended, Ended::Exit(_)))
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
            timeout: config.timeout.map_or(DEFAULT_TIMEOUT, Duration::from),
            paths: Globs::new(&config.paths)?,
            retries: config.retries,
            runs_outside_code: false,
        })
    }

    pub fn covers<'a>(&self, changed: impl IntoIterator<Item = &'a RepoPath>) -> bool {
        self.paths.is_empty() || changed.into_iter().any(|path| self.paths.matches(path))
    }

    fn run_once(&self, place: Place<'_>, label: &str) -> Result<Run> {
        let named = |extension| place.stem.with_added_extension(format!("{label}.{extension}"));
        let junit = named("xml");
        store::remove(&junit)?;
        let job =
            Job::shell(&self.command, place.dir).env("GIT_FIX_RESULTS", &junit).env(ROLE, "gate");
        let job = if self.runs_outside_code { job.without_github_tokens() } else { job };
        let finished = job.timeout(self.timeout).run(&named("log"), place.watch)?;
        let results = Results::read(&junit, &finished.log, place.dir);
        // Some runners take the name for a folder.
        if junit.is_dir() { store::remove_dir(&junit) } else { store::remove(&junit) }?;
        Ok(Run { finished, results, is_cached: false })
    }

    /// Runs until `fault` finds none or the retries are used up. Also gives what passed only on a
    /// retry.
    fn run_until(
        &self,
        place: Place<'_>,
        number: usize,
        fault: impl Fn(&Run) -> Option<Failure>,
    ) -> Result<(Run, Vec<String>)> {
        if let Some(run) = place
            .cache
            .and_then(|cache| cache.get(&self.command))
            .filter(|run| fault(run).is_none())
        {
            return Ok((run, Vec::new()));
        }
        let mut failed = Vec::new();
        let mut attempt = 0;
        loop {
            let run = self.run_once(place, &format!("{number}.{attempt}"))?;
            match fault(&run) {
                Some(failure) if attempt < self.retries && !failure.could_not_start => {
                    failed.extend(if failure.tests.is_empty() {
                        vec![self.name.clone()]
                    } else {
                        failure.tests
                    });
                }
                Some(_) => return Ok((run, Vec::new())),
                None => {
                    place.cache.map_or(Ok(()), |cache| cache.put(&self.command, &run))?;
                    return Ok((run, failed));
                }
            }
            attempt += 1;
        }
    }

    /// The run that later ones are held against.
    pub fn baseline(&self, place: Place<'_>, number: usize) -> Result<(Run, Vec<String>)> {
        self.run_until(place, number, |run| {
            (!run.is_green()).then(|| self.failure(run, run.results.failing()))
        })
    }

    fn failure(&self, run: &Run, tests: Vec<String>) -> Failure {
        let ended = run.finished.ended;
        let (failing, lost): (Vec<_>, Vec<_>) =
            tests.iter().partition(|test| run.results.fails(test));
        let summary = match (&failing[..], &lost[..]) {
            ([_, ..], _) => format!("broke {}", text::some_of(failing)),
            ([], [_, ..]) if ended.succeeded() => format!("no longer runs {}", text::some_of(lost)),
            ([], [_, ..]) => {
                format!("'{}' {ended} and no longer runs {}", self.name, text::some_of(lost))
            }
            ([], []) => match results::mentioned(&run.finished.tail()) {
                names if names.is_empty() => format!("'{}' {ended}", self.name),
                names => format!("broke {}", text::some_of(names)),
            },
        };
        Failure {
            summary,
            tests,
            log: run.finished.log.clone(),
            could_not_start: ended.could_not_start(),
        }
    }

    fn regression(&self, baseline: &Run, run: &Run) -> Option<Failure> {
        let mut tests = baseline.results.lost_in(&run.results);
        // A baseline that could not guard is one that the fix must mend.
        let turned_red = (baseline.is_green() || !baseline.can_guard()) && !run.is_green();
        if turned_red && tests.is_empty() {
            tests = run.results.failing();
        }
        let is_worse = turned_red || !tests.is_empty() || !run.can_guard();
        let mut failure = is_worse.then(|| self.failure(run, tests))?;
        if !baseline.can_guard() && !failure.could_not_start {
            failure.summary = format!("'{}' still fails, and must pass with the fix", self.name);
        }
        Some(failure)
    }
}

#[derive(Debug, Clone)]
pub struct Failure {
    /// One line that names the tests, or else the gate.
    pub summary: String,
    pub tests: Vec<String>,
    pub log: PathBuf,
    pub could_not_start: bool,
}

/// A gate, and the run of it that later ones must not be worse than.
#[derive(Debug, Clone)]
pub struct Baseline {
    pub gate: Gate,
    pub run: Run,
}

/// The gates on one tree, against their baselines.
#[derive(Debug, Clone, Default)]
pub struct Comparison {
    pub failure: Option<Failure>,
    /// Each gate's run, if it ran and passed.
    pub runs: Vec<Option<Run>>,
    pub flaky: Vec<String>,
    /// Whether any gate ran, and was not skipped or answered from the cache.
    pub ran: bool,
}

impl Comparison {
    /// Whether it speaks for the wanted gates. One tree can come of changes to different paths.
    pub fn answers(&self, baselines: &[Baseline], wanted: impl Fn(&Gate) -> bool) -> bool {
        if self.failure.is_some() {
            return baselines.get(self.runs.len()).is_some_and(|failed| wanted(&failed.gate));
        }
        baselines
            .iter()
            .zip(&self.runs)
            .all(|(baseline, run)| run.is_some() || !wanted(&baseline.gate))
    }

    /// Whether it is still a pass, now that the baseline may have been raised.
    pub fn holds(&self, baselines: &[Baseline]) -> bool {
        let is_worse = |(baseline, run): (&Baseline, &Option<Run>)| {
            run.as_ref().is_some_and(|run| baseline.gate.regression(&baseline.run, run).is_some())
        };
        self.failure.is_none() && !baselines.iter().zip(&self.runs).any(is_worse)
    }
}

/// Runs the wanted gates in order, and stops at the first that got worse.
pub fn compare(
    baselines: &[Baseline],
    place: Place<'_>,
    wanted: impl Fn(&Gate) -> bool,
) -> Result<Comparison> {
    let mut comparison = Comparison::default();
    for (number, Baseline { gate, run: baseline }) in baselines.iter().enumerate() {
        if !wanted(gate) {
            comparison.runs.push(None);
            continue;
        }
        let (run, flaky) = gate.run_until(place, number, |run| gate.regression(baseline, run))?;
        comparison.flaky.extend(flaky);
        comparison.ran |= !run.is_cached;
        comparison.failure = gate.regression(baseline, &run);
        if comparison.failure.is_some() {
            break;
        }
        store::remove(&run.finished.log)?;
        comparison.runs.push(Some(run));
    }
    Ok(comparison)
}
