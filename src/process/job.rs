//! Other people's commands: gates, linters, hooks, fixers and judges.
//!
//! Each runs in a process group of its own, which is ended with it. A descendant that leaves the
//! group with `setsid` is out of reach.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read as _, Seek as _, SeekFrom, Write as _};
use std::os::unix::process::{CommandExt as _, ExitStatusExt as _};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rustix::process::Signal;

use super::{Exec, Group, signal};
use crate::error::{Context as _, Result};
use crate::{store, text};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_mins(30);
const TAIL_BYTES: u64 = 16 * 1024;
const GRACE: Duration = Duration::from_secs(1);

/// What `git rev-parse --local-env-vars` lists. With an inherited `GIT_DIR`, a test's `git init`
/// would act on the real repository.
const GIT_LOCAL_ENV: [&str; 16] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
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

/// Told of each group before its command runs.
pub type Watch<'a> = &'a (dyn Fn(&Group) -> Result<()> + Sync);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ended {
    Exit(i32),
    Killed(i32),
    TimedOut(Duration),
}

impl Ended {
    pub fn succeeded(self) -> bool {
        self == Self::Exit(0)
    }

    /// The shell's codes for a command that is missing or not executable.
    pub fn could_not_start(self) -> bool {
        matches!(self, Self::Exit(126 | 127))
    }
}

impl std::fmt::Display for Ended {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            _ if self.could_not_start() => write!(f, "could not start"),
            Self::Exit(code) => write!(f, "exited with {code}"),
            Self::Killed(signal) => write!(f, "was killed by signal {signal}"),
            Self::TimedOut(limit) => write!(f, "timed out after {limit:?}"),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Finished {
    pub ended: Ended,
    pub log: PathBuf,
    pub took: Duration,
}

impl Finished {
    pub fn tail(&self) -> String {
        tail(&self.log)
    }
}

/// The end of a log, safe to print. Empty if the log is gone.
pub fn tail(log: &Path) -> String {
    let mut bytes = Vec::new();
    if let Ok(mut file) = File::open(log) {
        // Fails for a shorter file, which is then read from its start.
        let _ = file.seek(SeekFrom::End(-(TAIL_BYTES as i64)));
        let _ = file.take(TAIL_BYTES).read_to_end(&mut bytes);
    }
    text::printable(&String::from_utf8_lossy(&bytes))
}

#[derive(Debug)]
pub struct Job {
    command: Command,
    stdout: Option<PathBuf>,
    timeout: Duration,
}

impl Job {
    fn new(script: &str) -> Self {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{PROLOGUE}{script}"), "sh"]);
        command.env("GIT_FIX_STDIN", "/dev/null");
        Self { command, stdout: None, timeout: DEFAULT_TIMEOUT }
    }

    /// A user's command line, cut off from any repository that our own caller named.
    pub fn shell(line: &str, dir: &Path) -> Self {
        let mut job = Self::new(line);
        job.command.current_dir(dir);
        GIT_LOCAL_ENV.into_iter().fold(job, Self::without_env)
    }

    /// A helper program with its arguments, folder and environment.
    pub fn of(exec: Exec) -> Self {
        let inner = exec.into_command();
        let mut job = Self::new(r#"exec "$@""#).args([inner.get_program()]).args(inner.get_args());
        if let Some(dir) = inner.get_current_dir() {
            job.command.current_dir(dir);
        }
        for (name, value) in inner.get_envs() {
            match value {
                Some(value) => job.command.env(name, value),
                None => job.command.env_remove(name),
            };
        }
        job
    }

    /// The script's `"$@"`.
    #[must_use]
    pub fn args<S: AsRef<OsStr>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.command.args(args);
        self
    }

    #[must_use]
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    #[must_use]
    pub fn without_env(mut self, name: &str) -> Self {
        self.command.env_remove(name);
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

    /// Fails only if we are interrupted or the system fails. No member of the group outlives it.
    pub fn run(mut self, log: &Path, watch: Watch<'_>) -> Result<Finished> {
        signal::check()?;
        store::make_parent(log)?;
        let create = |path: &Path| File::create(path).cannot("create", path.display());
        let stderr = create(log)?;
        let stdout = match &self.stdout {
            Some(path) => create(path)?,
            None => stderr.try_clone().cannot("create", log.display())?,
        };
        let start = Instant::now();
        self.command.process_group(0).stdin(Stdio::piped()).stdout(stdout).stderr(stderr);
        let mut child = self.command.spawn().cannot("run", "sh")?;
        let group = Group::led_by(child.id());
        let recorded = watch(&group);
        if let (Ok(()), Some(mut stdin)) = (&recorded, child.stdin.take()) {
            // A shell that found a syntax error has gone already.
            let _ = stdin.write_all(b"\n");
        }
        let (sender, exited) = mpsc::channel();
        std::thread::spawn(move || sender.send(child.wait()));
        let ended = loop {
            match exited.recv_timeout(Duration::from_millis(20)) {
                Ok(status) => break status.map(ended_by).cannot("wait for", "a command"),
                Err(RecvTimeoutError::Timeout)
                    if signal::check().is_ok() && start.elapsed() < self.timeout => {}
                Err(_) => {
                    group.send(Signal::TERM);
                    let _ = exited.recv_timeout(GRACE);
                    break Ok(Ended::TimedOut(self.timeout));
                }
            }
        };
        group.send(Signal::KILL);
        recorded?;
        signal::check()?;
        Ok(Finished { ended: ended?, log: log.to_owned(), took: start.elapsed() })
    }
}

fn ended_by(status: ExitStatus) -> Ended {
    status.code().map_or_else(|| Ended::Killed(status.signal().unwrap_or_default()), Ended::Exit)
}
