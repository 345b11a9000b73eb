//! Short helper programs, such as git, whose output is wanted in memory.
//!
//! Each has a process group of its own unless it needs the terminal, so a Ctrl-C meant for us
//! cannot stop git half way through a write. Without input it reads an empty stdin. It may stop
//! reading its input early: only its exit status says whether it failed. There is no time limit.
//!
//! duct starts a thread for each stream that it captures or feeds, which shows in a command as short
//! as `publish`. So stdout is read through duct's reader, stderr goes to a file with no name, and
//! only long input gets a thread.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, IsTerminal as _, PipeWriter, Read as _, Seek as _, Write as _};
use std::path::Path;

use duct::{Expression, ReaderHandle};

use super::invocation::Invocation;
use super::{Group, os, signal};
use crate::error::{Context as _, Error, Result};
use crate::text;

/// This much can be written to a program without waiting for it to read.
const FITS_ANY_PIPE: usize = 4096;
const MOST_RESTARTS: usize = 100;

#[derive(Debug)]
pub struct Exec {
    pub(super) invocation: Invocation,
    input: Option<Vec<u8>>,
    foreground: bool,
}

impl Exec {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self { invocation: Invocation::new(program), input: None, foreground: false }
    }

    /// A user's command line, to which further arguments are passed as words.
    pub fn shell(line: &str) -> Self {
        Self::new("sh").args(["-c", &format!("{line} \"$@\""), "sh"])
    }

    #[must_use]
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    #[must_use]
    pub fn args<S: AsRef<OsStr>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.invocation.add_args(args);
        self
    }

    #[must_use]
    pub fn dir(mut self, dir: &Path) -> Self {
        self.invocation.dir = Some(dir.into());
        self
    }

    #[must_use]
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.invocation.env.insert(name.into(), Some(value.as_ref().into()));
        self
    }

    #[must_use]
    pub fn without_env(mut self, name: &str) -> Self {
        self.invocation.env.insert(name.into(), None);
        self
    }

    #[must_use]
    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    /// Keeps the program in our process group, where it can ask for a passphrase.
    #[must_use]
    pub fn foreground(mut self) -> Self {
        self.foreground = true;
        self
    }

    fn command(&self) -> Result<Expression> {
        if self.foreground {
            self.invocation.in_our_group()
        } else {
            self.invocation.in_own_group()
        }
    }

    /// The input is held back until `finish`, so a program that reads it first does nothing until
    /// then. Such a program must read all of it before it writes more than a pipe holds.
    pub fn start(&self) -> Result<Running> {
        let (command, name) = (self.command()?, self.invocation.name());
        let Some(input) = self.input.clone() else {
            return Running::start(&command.stdin_null(), name);
        };
        let (reader, writer) = io::pipe().cannot("run", &name)?;
        let running = Running::start(&command.stdin_file(reader), name)?;
        Ok(Running { stdin: Some(writer), input, ..running })
    }

    /// Runs to the end, with input and output of any size.
    ///
    /// A new process is in our group for an instant, and a Ctrl-C in that instant ends it before it
    /// has done anything. It is then started again, or clean-up would fail.
    pub fn output(self) -> Result<Output> {
        let mut output = self.output_once()?;
        for _ in 0..MOST_RESTARTS {
            if self.foreground || output.code.is_some() || signal::check().is_ok() {
                break;
            }
            output = self.output_once()?;
        }
        Ok(output)
    }

    fn output_once(&self) -> Result<Output> {
        let running = match self.input.as_ref().filter(|input| input.len() > FITS_ANY_PIPE) {
            Some(long) => {
                Running::start(&self.command()?.stdin_bytes(long.clone()), self.invocation.name())
            }
            None => self.start(),
        };
        running?.finish()
    }

    /// The standard output of a program that must succeed.
    pub fn run(self) -> Result<Vec<u8>> {
        self.output()?.checked()
    }

    pub fn line(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run()?).trim_end().to_owned())
    }

    /// Runs with the user's terminal, as an editor or a hook does. Says whether it succeeded.
    pub fn attached(self) -> Result<bool> {
        let terminal = (!io::stdin().is_terminal()).then(os::terminal_for_input);
        self.run_reading(terminal.and_then(Result::ok))
    }

    /// Like `attached`, for a prompt whose answers may come through a pipe.
    pub fn with_our_stdin(self) -> Result<bool> {
        self.run_reading(None)
    }

    fn run_reading(self, stdin: Option<File>) -> Result<bool> {
        // Our stdout is for results.
        let command = self.invocation.in_our_group()?.stdout_to_stderr();
        let command = stdin.into_iter().fold(command, |command, file| command.stdin_file(file));
        let status = command.run().cannot("run", self.invocation.name())?.status;
        signal::check()?;
        Ok(status.success())
    }
}

#[derive(Debug)]
pub struct Running {
    process: ReaderHandle,
    stderr: File,
    /// Where `input` goes, if it was held back.
    stdin: Option<PipeWriter>,
    input: Vec<u8>,
    name: String,
}

impl Running {
    fn start(command: &Expression, name: String) -> Result<Self> {
        let stderr = os::unnamed_file().cannot("run", &name)?;
        let process = stderr.try_clone().and_then(|stderr| command.stderr_file(stderr).reader());
        let process = process.cannot("run", &name)?;
        Ok(Self { process, stderr, stdin: None, input: Vec::new(), name })
    }

    pub fn group(&self) -> Group {
        Group::led_by(self.process.pids()[0])
    }

    /// In place of the input that it was started with.
    #[must_use]
    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    pub fn finish(self) -> Result<Output> {
        let name = self.name.clone();
        self.feed_and_wait().cannot("run", name)
    }

    fn feed_and_wait(mut self) -> io::Result<Output> {
        if let Some(mut stdin) = self.stdin {
            // A program that stops reading says why in its exit status.
            let _ = stdin.write_all(&self.input);
        }
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        // At the end of the output, duct waits for the program.
        self.process.read_to_end(&mut stdout)?;
        let code = self.process.try_wait()?.and_then(|ended| ended.status.code());
        self.stderr.rewind()?;
        self.stderr.read_to_end(&mut stderr)?;
        Ok(Output { code, stdout, stderr, name: self.name })
    }
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    stderr: Vec<u8>,
    name: String,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    pub fn complaint(&self) -> String {
        let said = text::printable(&text::decode(&self.stderr));
        said.trim().trim_start_matches("fatal: ").trim_start_matches("error: ").to_owned()
    }

    /// Git's reason for giving up, without the warnings and the advice before it.
    pub fn last_complaint(&self) -> String {
        self.complaint().lines().last().unwrap_or_default().trim_start_matches("fatal: ").to_owned()
    }

    pub fn checked(self) -> Result<Vec<u8>> {
        if self.succeeded() {
            return Ok(self.stdout);
        }
        if self.code.is_none() {
            signal::check()?;
        }
        Err(Error::system("git", format!("{} failed: {}", self.name, self.complaint())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MORE_THAN_A_PIPE_HOLDS: usize = 1 << 20;

    fn sh(script: &str) -> Exec {
        Exec::new("sh").args(["-c", script])
    }

    #[test]
    fn a_failure_gives_its_code_and_both_streams() {
        let output = sh("echo out; echo 'fatal: no' >&2; exit 3").output().unwrap();
        assert_eq!(output.code, Some(3));
        assert_eq!(output.stdout, b"out\n");
        assert_eq!(output.complaint(), "no");
    }

    #[test]
    fn a_missing_program_is_named() {
        let error = Exec::new("no-such-program").arg("status").run().unwrap_err();
        assert!(error.message.starts_with("cannot run no-such-program status: "), "{error}");
    }

    #[test]
    fn the_last_change_to_a_variable_wins() {
        let echo = sh("echo $A ${B-unset} $C").env("A", "1").env("B", "1").without_env("C");
        assert_eq!(echo.env("A", "2").without_env("B").env("C", "3").line().unwrap(), "2 unset 3");
    }

    #[test]
    fn large_input_and_output_do_not_block_each_other() {
        let input = vec![b'x'; MORE_THAN_A_PIPE_HOLDS];
        assert!(Exec::new("cat").input(input.clone()).run().unwrap() == input);
    }

    #[test]
    fn a_long_complaint_does_not_block_the_output() {
        let input = vec![b'x'; MORE_THAN_A_PIPE_HOLDS];
        let output = sh("cat >&2; echo done").input(input).output().unwrap();
        assert_eq!(output.stdout, b"done\n");
        assert_eq!(output.complaint().len(), MORE_THAN_A_PIPE_HOLDS);
    }

    #[test]
    fn a_program_may_stop_reading_its_input() {
        let deaf = || sh("exit 4").input(vec![b'x'; MORE_THAN_A_PIPE_HOLDS]);
        assert_eq!(deaf().output().unwrap().code, Some(4));
        assert_eq!(deaf().start().unwrap().finish().unwrap().code, Some(4));
    }

    #[test]
    fn input_can_be_given_after_the_start() {
        let running = Exec::new("cat").input("early").start().unwrap();
        assert_eq!(running.input("late").finish().unwrap().stdout, b"late");
    }

    #[test]
    fn only_a_foreground_program_shares_our_group() {
        let leads_a_group = || sh("kill -s 0 -- -$$");
        assert!(leads_a_group().output().unwrap().succeeded());
        assert!(!leads_a_group().foreground().output().unwrap().succeeded());
    }
}
