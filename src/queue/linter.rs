//! Running a linter, and telling a run that found something from one that failed.
//!
//! Both exit with an error, and a failed one may have printed a part of its report.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::input::{Age, Input, ReportOrigin};
use crate::console::{Console, Event};
use crate::error::{Context as _, Error, Result};
use crate::process::{self, Ended, Finished, Job, ROLE, signal};
use crate::repo::Repo;
use crate::report::{self, Format, MAX_BYTES, Report};
use crate::workspace::Workspace;
use crate::{store, text};

/// What a runtime or a build tool prints as it gives up.
static CRASH: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(concat!(
        r"(?m)^(?:Traceback \(most recent call last\)|thread '.*panicked at|panic: |fatal error: ",
        r"|Exception in thread |Oops! Something went wrong|FATAL ERROR: |Node\.js v[0-9]|ruff failed|vet: ",
        r"|error: (?:failed to |linking with |internal compiler error)|.*: error: INTERNAL ERROR",
        r"|(?:Segmentation fault|Aborted|Killed)\b|(?:\S*/)?(?:ba|da|z)?sh: .*(?:not found|Segmentation fault)).*"
    ))
});

/// What a tool says that has done nothing, when a pipe or `|| true` hides its exit code.
static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(r"(?mi)^(?:(?:\S+: )?(?:error|fatal)\b|usage:|\S+: No module named).*")
});

/// What a launcher says, and exits with 1, when the tool is not there.
static MISSING: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(r#"(?m)^(?:\S+: No module named|npm (?:error|ERR!)|.*Command "?\S+ not found).*"#)
});

/// What a tool whose exit codes are not known may say on stderr, when its findings are not all.
static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    text::pattern(
        r"(?mi)^(?:\S.*\b)?(?:crash(?:ed)?|internal error|fatal|exception|panic|aborted|out of memory|timed out)\b.*",
    )
});

/// Make exits with 2 whatever its command did, and says what that was.
static MAKE: LazyLock<Regex> =
    LazyLock::new(|| text::pattern(r"(?m)^g?make(?:\[[0-9]+\])?: \*\*\* .*Error ([0-9]+)$"));

/// Xargs exits with this if any of its commands exited with an error.
const XARGS: i32 = 123;
/// From here on are those of `sysexits.h`. Pylint's, which are sums of bits, stay below.
const FIRST_SYSTEM_CODE: i32 = 64;

/// A command whose output is a report.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Linter {
    pub command: String,
    /// From the root.
    pub dir: PathBuf,
}

impl Linter {
    /// For a command that is given in `dir` of the checkout at `root`. One that begins by entering
    /// another of its folders runs there, and that is where its paths start.
    pub fn new(command: &str, root: &Path, dir: &Path) -> Self {
        static ENTERS: LazyLock<Regex> = LazyLock::new(|| {
            text::pattern(
                r#"(?s)^\s*cd +(?:'([^']+)'|"([^"$`\\]+)"|([\w./@+,=:%-]+)) *(?:&&|;) *(\S.*)"#,
            )
        });
        let entered = ENTERS.captures(command).and_then(|found| {
            let [folder, rest] = found.extract().1;
            let folder =
                root.join(dir).join(folder).canonicalize().ok().filter(|it| it.is_dir())?;
            Some(Self::new(rest, root, folder.strip_prefix(root).ok()?))
        });
        entered.unwrap_or_else(|| Self { command: command.into(), dir: dir.into() })
    }

    /// The one that printed a report.
    pub fn of(origin: &ReportOrigin) -> Option<Self> {
        Some(Self { command: origin.command.clone()?, dir: origin.dir.clone() })
    }

    /// `None` if it succeeded in silence, as many do when all is well.
    pub fn run(
        &self,
        repo: &Repo,
        format: Option<&'static Format>,
        console: &dyn Console,
    ) -> Result<Option<Input>> {
        signal::defer();
        console.tell(Event::Busy(&format!("running {}", self.command)));
        let scratch = tempfile::tempdir().cannot("create", "a temporary folder")?;
        let stdout = scratch.path().join("stdout");
        let finished = self.job(repo, &stdout).run(&scratch.path().join("stderr"), &|_| Ok(()))?;
        self.output(&finished, &stdout, format)
    }

    /// The command for a worktree.
    pub fn relocated(&self, checkout: &Path, worktree: &Path) -> String {
        process::relocated(&self.command, &self.dir, [checkout, worktree])
    }

    /// Runs it in a run's workspace, on what is laid out there.
    pub fn run_in(
        &self,
        workspace: &Workspace<'_>,
        format: Option<&'static Format>,
    ) -> Result<Option<Input>> {
        workspace.console.tell(Event::Busy(&format!("running {}", self.command)));
        let stdout = workspace.scratch_name();
        let output =
            self.output(&workspace.run(self.job(workspace.repo, &stdout))?, &stdout, format)?;
        Ok(output.map(|input| Input { age: Age::OfWhatIsLaidOut, ..input }))
    }

    fn job(&self, repo: &Repo, stdout: &Path) -> Job {
        let job = Job::shell(&self.command, &repo.root.join(&self.dir)).with(&repo.environment);
        job.env(ROLE, "source").stdout_to(stdout).keeping(MAX_BYTES)
    }

    /// The report of a job that has ended.
    fn output(
        &self,
        finished: &Finished,
        stdout: &Path,
        format: Option<&'static Format>,
    ) -> Result<Option<Input>> {
        let read =
            |file: &Path| store::read_up_to(file, MAX_BYTES + 1).map(Option::unwrap_or_default);
        let name = format!("the output of `{}`", text::shorten(&text::one_line(&self.command), 60));
        let (mut bytes, mut said) = (read(stdout)?, finished.tail());
        // Compilers report on stderr.
        let is_on_stderr = bytes.trim_ascii().is_empty();
        if is_on_stderr {
            bytes = read(&finished.log)?;
        }
        let report = report::read(&name, &bytes, format);
        let is_silent = is_on_stderr && !report.as_ref().is_ok_and(Report::is_from_a_tool);
        let is_text = report.as_ref().map_or(true, |it| ["gnu", "rustc"].contains(&it.format));
        if !is_on_stderr && is_text && !finished.ended.succeeded() {
            said = process::tail(stdout) + &said;
        }
        let failure = match &report {
            _ if is_silent && finished.ended.succeeded() => {
                crash(&said).or(quoted(&REFUSAL, &said))
            }
            _ if is_silent => Some("gave no report".into()),
            Err(error) if error.code == report::FAILED_SCAN => {
                Some(format!("failed: {}", error.message))
            }
            _ if finished.ended.succeeded() => crash(&said),
            Err(_) => death(finished.ended, &said),
            Ok(report) => {
                let aside = if is_on_stderr { String::new() } else { finished.tail() };
                death(finished.ended, &said)
                    .or_else(|| other_failure(finished.ended, report, &said, &aside))
            }
        };
        let failed = |what: &str| {
            let (command, ended, said) =
                (&self.command, finished.ended, text::last_lines(&said, 15));
            format!("`{command}` {ended} and {what}\n{said}").trim_end().to_owned()
        };
        match (failure, report) {
            (Some(failure), _) => return Err(Error::input(report::FAILED_SCAN, failed(&failure))),
            (None, Err(error)) if !finished.ended.succeeded() => {
                return Err(Error {
                    message: failed(&format!("gave no report: {}", error.message)),
                    ..error
                });
            }
            _ => {}
        }
        let origin = ReportOrigin {
            command: Some(self.command.clone()),
            ..ReportOrigin::now(name, &self.dir)
        };
        (!is_silent).then(|| Input::new(origin, bytes, format)).transpose()
    }
}

fn quoted(pattern: &Regex, said: &str) -> Option<String> {
    pattern.find(said).map(|line| format!("did not finish: {}", text::shorten(line.as_str(), 200)))
}

/// How a tool has given up, if its output shows that.
pub fn gave_up(said: &str) -> Option<String> {
    crash(said).or(quoted(&MISSING, said))
}

fn crash(said: &str) -> Option<String> {
    quoted(&CRASH, said)
}

/// For a run that did not succeed: how it was cut short, if it was.
fn death(ended: Ended, said: &str) -> Option<String> {
    // From 126 on are the shell's codes for a command that is missing, or that a signal ended.
    let is_dead = matches!(ended, Ended::Exit(126..=159) | Ended::Killed(_) | Ended::TimedOut(_));
    crash(said).or(is_dead.then(|| "did not finish".into()))
}

/// For a run that ended by itself with an error: why its findings are not the cause, if they are not.
/// `aside` is what it said on stderr besides its report.
fn other_failure(ended: Ended, report: &Report, said: &str, aside: &str) -> Option<String> {
    let Ended::Exit(code) = ended else { return None };
    let code = MAKE.captures(said).and_then(|it| it[1].parse().ok()).unwrap_or(code);
    if report.findings.iter().all(|it| it.written.is_none() && it.locations.is_empty()) {
        return Some("reported nothing that would explain it".into());
    }
    let is_for_findings = match report.format {
        _ if code == XARGS => true,
        "ruff" | "eslint" | "oxlint" | "shellcheck" | "shellcheck-json1" | "semgrep"
        | "golangci-lint" => code == 1,
        "typos" => code == 2,
        "cargo" | "rustc" => [1, 101].contains(&code),
        format if report.is_from_a_tool() => {
            // Yarn ends with "error Command failed with exit code 2".
            let error = quoted(&REFUSAL, aside).filter(|it| code != 1 && !it.contains("exit code"));
            if let Some(complaint) = quoted(&COMPLAINT, aside).or(error) {
                return Some(complaint);
            }
            // Checkstyle's code is its number of errors.
            code < FIRST_SYSTEM_CODE || format == "checkstyle"
        }
        _ => true,
    };
    (!is_for_findings).then(|| "so has failed: that is not its code for findings".into())
}
