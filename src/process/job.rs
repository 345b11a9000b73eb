//! Other people's commands: gates, linters, hooks, fixers and judges.
//!
//! Each runs in a process group of its own, and only once the caller has recorded that group. Its
//! output goes to a log of limited size. The group is killed when the command ends; at the time limit
//! or on a signal it gets TERM first. A descendant that leaves the group with `setsid` is out of reach.
//!
//! A hook is treated as git treats it: what it leaves in the background goes on, and where there is a
//! terminal it runs in our own group, since only that may read the terminal.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write as _};
use std::os::unix::process::ExitStatusExt as _;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use duct::{Expression, Handle};
use rustix::process::Signal;

use super::capture::{self, Capture, KEPT_BYTES};
use super::invocation::Invocation;
use super::{Ended, Exec, Finished, Group, os, signal};
use crate::error::{Context as _, Result};
use crate::store;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_mins(30);
/// How long a command has between TERM and KILL.
const GRACE: Duration = Duration::from_secs(1);
const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// More than a pipe holds. A process that has left the group may write for ever.
const MOST_READS_AFTER_THE_END: usize = 64;

/// What `git rev-parse --local-env-vars` lists, less the settings, which git too passes on to a
/// command in another repository. With an inherited `GIT_DIR`, a test's `git init` would act on the
/// real repository.
const GIT_LOCAL_ENV: [&str; 14] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// The shell waits for a line from us before it does anything. So a command runs only once its
/// group is on record, and not at all if we die first.
const PROLOGUE: &str = r#"read -r _ || exit 125; exec <"$GIT_FIX_STDIN"; unset GIT_FIX_STDIN; "#;

/// Variables to set, besides our own.
pub type Environment = Vec<(&'static str, OsString)>;

/// Told of each group before its command runs.
pub type Watch<'a> = &'a (dyn Fn(&Group) -> Result<()> + Sync);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Command,
    Hook,
    HookOnTerminal,
}

#[derive(Debug)]
pub struct Job {
    shell: Invocation,
    kind: Kind,
    stdout: Option<PathBuf>,
    timeout: Duration,
    kept_bytes: u64,
    is_cancelled: Arc<AtomicBool>,
}

impl Job {
    fn new(script: &str) -> Self {
        let mut shell = Invocation::new("sh");
        shell.add_args(["-c", &format!("{PROLOGUE}{script}"), "sh"]);
        let (kind, timeout) = (Kind::Command, DEFAULT_TIMEOUT);
        Self {
            shell,
            kind,
            stdout: None,
            timeout,
            kept_bytes: KEPT_BYTES,
            is_cancelled: Arc::default(),
        }
        .stdin_from(Path::new("/dev/null"))
    }

    /// A user's command line, cut off from any repository that our own caller named.
    pub fn shell(line: &str, dir: &Path) -> Self {
        let mut job = Self::new(line);
        job.shell.dir = Some(dir.into());
        GIT_LOCAL_ENV.into_iter().fold(job, Self::without_env)
    }

    /// A helper program with its arguments, folder and environment.
    pub fn of(exec: Exec) -> Self {
        let Invocation { program, args, dir, env } = exec.invocation;
        let mut job = Self::new(r#"exec "$@""#).args([program]).args(args);
        job.shell.dir = dir;
        job.shell.env.extend(env);
        job
    }

    /// The program that runs one of the repository's hooks.
    pub fn hook(exec: Exec) -> Self {
        let kind = if os::terminal().is_ok() { Kind::HookOnTerminal } else { Kind::Hook };
        Self { kind, ..Self::of(exec) }
    }

    /// The script's `"$@"`.
    #[must_use]
    pub fn args<S: AsRef<OsStr>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.shell.add_args(args);
        self
    }

    #[must_use]
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.shell.env.insert(name.into(), Some(value.as_ref().into()));
        self
    }

    #[must_use]
    pub fn with(self, environment: &Environment) -> Self {
        environment.iter().fold(self, |job, (name, value)| job.env(name, value))
    }

    #[must_use]
    pub fn without_env(mut self, name: &str) -> Self {
        self.shell.env.insert(name.into(), None);
        self
    }

    /// With them, code that the user did not write could act on GitHub in the user's name.
    #[must_use]
    pub fn without_github_tokens(self) -> Self {
        ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]
            .into_iter()
            .fold(self, Self::without_env)
    }

    #[must_use]
    pub fn stdin_from(self, file: &Path) -> Self {
        self.env("GIT_FIX_STDIN", file)
    }

    /// Keeps stdout out of the log.
    #[must_use]
    pub fn stdout_to(mut self, file: &Path) -> Self {
        self.stdout = Some(file.to_owned());
        self
    }

    #[must_use]
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout = limit;
        self
    }

    /// It ends as at its time limit once this is set.
    #[must_use]
    pub fn cancelled_by(self, is_cancelled: Arc<AtomicBool>) -> Self {
        Self { is_cancelled, ..self }
    }

    /// For output that is read as data: none is cut until there is more than this.
    #[must_use]
    pub fn keeping(mut self, bytes: u64) -> Self {
        self.kept_bytes += bytes;
        self
    }

    /// Fails only if we are interrupted or the system fails.
    pub fn run(self, log: &Path, watch: Watch<'_>) -> Result<Finished> {
        self.run_and_read(log, watch, &mut |_| {})
    }

    /// `seen` gets the output as it comes, with what the log leaves out. While there is none, it is
    /// called with nothing every few milliseconds.
    pub fn run_and_read(
        self,
        log: &Path,
        watch: Watch<'_>,
        seen: &mut dyn FnMut(&[u8]),
    ) -> Result<Finished> {
        signal::check()?;
        let (command, captures) = self.logging_to(log)?;
        let start = Instant::now();
        let (reader, mut go_ahead) = io::pipe().cannot("run", "sh")?;
        let process = command.stdin_file(reader).start().cannot("run", "sh")?;
        // It holds the pipes' other ends.
        drop(command);
        let group = Group::led_by(process.pids()[0]);
        let recorded = watch(&group);
        if recorded.is_ok() {
            // A shell that found a syntax error has gone already.
            let _ = go_ahead.write_all(b"\n");
        }
        drop(go_ahead);
        let mut started = Started { process, captures, seen };
        let ended = started.wait(&group, self.timeout, &self.is_cancelled);
        let has_ended_by_itself = matches!(ended, Ok(Ended::Exit(_) | Ended::Killed(_)));
        if self.kind == Kind::Command || !has_ended_by_itself {
            group.send(Signal::KILL);
        }
        let ended = ended.and_then(|ended| started.finish(self.kind).map(|()| ended));
        recorded?;
        signal::check()?;
        let ended = ended.cannot("write", log.display())?;
        Ok(Finished { ended, log: log.to_owned(), took: start.elapsed() })
    }

    fn logging_to(&self, log: &Path) -> Result<(Expression, Vec<Capture>)> {
        store::make_parent(log)?;
        let mut captures = Vec::new();
        let mut pipe_to = |path: &Path| {
            Capture::to(path, self.kept_bytes).map(|(capture, pipe)| {
                captures.push(capture);
                pipe
            })
        };
        let command = match self.kind {
            Kind::HookOnTerminal => self.shell.in_our_group()?,
            Kind::Command | Kind::Hook => self.shell.in_own_group()?,
        };
        let command = match &self.stdout {
            Some(path) => command.stdout_file(pipe_to(path)?),
            None => command.stdout_to_stderr(),
        };
        Ok((command.stderr_file(pipe_to(log)?), captures))
    }
}

struct Started<'a> {
    process: Handle,
    captures: Vec<Capture>,
    seen: &'a mut dyn FnMut(&[u8]),
}

impl Started<'_> {
    /// At the time limit or on a signal, asks the group to stop and gives it a moment to do so.
    fn wait(
        &mut self,
        group: &Group,
        limit: Duration,
        is_cancelled: &AtomicBool,
    ) -> io::Result<Ended> {
        let start = Instant::now();
        let is_unwanted = || signal::check().is_err() || is_cancelled.load(Ordering::Relaxed);
        if let Some(ended) = self.copy_until(|| is_unwanted() || start.elapsed() >= limit)? {
            return Ok(ended);
        }
        group.send(Signal::TERM);
        let asked = Instant::now();
        self.copy_until(|| asked.elapsed() >= GRACE)?;
        Ok(Ended::TimedOut(limit))
    }

    /// `None` if the command is still running.
    fn copy_until(&mut self, is_over: impl Fn() -> bool) -> io::Result<Option<Ended>> {
        loop {
            let output = if self.captures.iter().any(Capture::is_open) {
                capture::copy_some(&mut self.captures, SIGNAL_CHECK_INTERVAL, self.seen)?;
                self.process.try_wait()?
            } else {
                self.process.wait_timeout(SIGNAL_CHECK_INTERVAL)?
            };
            (self.seen)(&[]);
            if output.is_some() || is_over() {
                return Ok(output.map(|output| ended_by(output.status)));
            }
        }
    }

    fn finish(mut self, kind: Kind) -> io::Result<()> {
        for _ in 0..MOST_READS_AFTER_THE_END {
            if !capture::copy_some(&mut self.captures, Duration::ZERO, self.seen)? {
                break;
            }
        }
        if kind != Kind::Command {
            self.captures.iter_mut().for_each(Capture::discard_the_rest);
        }
        self.captures.into_iter().try_for_each(Capture::finish)
    }
}

fn ended_by(status: ExitStatus) -> Ended {
    status.code().map_or_else(|| Ended::Killed(status.signal().unwrap_or_default()), Ended::Exit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    fn run(job: Job, dir: &Path) -> Finished {
        job.run(&dir.join("log"), &|_| Ok(())).unwrap()
    }

    #[test]
    fn the_log_holds_both_streams_in_order() {
        let dir = tempfile::tempdir().unwrap();
        let finished =
            run(Job::shell("echo a; echo b >&2; echo c; exit 3", dir.path()), dir.path());
        assert_eq!(finished.ended, Ended::Exit(3));
        assert_eq!(std::fs::read(finished.log).unwrap(), b"a\nb\nc\n");
    }

    #[test]
    fn a_command_does_not_run_if_its_group_cannot_be_recorded() {
        let dir = tempfile::tempdir().unwrap();
        let fail = |_: &Group| Err(Error::system("io", "the disk is full"));
        let error = Job::shell(": >ran", dir.path()).run(&dir.path().join("log"), &fail);
        assert_eq!(error.unwrap_err().message, "the disk is full");
        assert!(!dir.path().join("ran").exists());
    }

    #[test]
    fn a_command_that_ignores_term_is_given_up_after_the_grace_period() {
        let (dir, limit) = (tempfile::tempdir().unwrap(), Duration::from_millis(200));
        let job = Job::shell("trap '' TERM; sleep 60", dir.path()).timeout(limit);
        let finished = run(job, dir.path());
        assert_eq!(finished.ended, Ended::TimedOut(limit));
        assert!(finished.took < Duration::from_secs(30));
    }

    #[test]
    fn a_helper_program_keeps_its_arguments_folder_and_environment() {
        let dir = tempfile::tempdir().unwrap();
        let exec = Exec::shell("echo >said $A").arg("b  c").env("A", "a").dir(dir.path());
        run(Job::of(exec), dir.path());
        assert_eq!(std::fs::read(dir.path().join("said")).unwrap(), b"a b  c\n");
    }
}
