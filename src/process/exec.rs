//! Short helper programs, such as git, whose output is wanted in memory.

use std::ffi::OsStr;
use std::io::{self, Write as _};
use std::os::unix::process::CommandExt as _;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::Group;
use crate::error::{Context as _, Error, Result};
use crate::text;

#[derive(Debug)]
pub struct Exec {
    command: Command,
    input: Option<Vec<u8>>,
    foreground: bool,
}

impl Exec {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self { command: Command::new(program), input: None, foreground: false }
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
        self.command.args(args);
        self
    }

    #[must_use]
    pub fn dir(mut self, dir: &Path) -> Self {
        self.command.current_dir(dir);
        self
    }

    #[must_use]
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    #[must_use]
    pub fn without_env(mut self, name: &str) -> Self {
        if std::env::var_os(name).is_some() {
            self.command.env_remove(name);
        }
        self
    }

    #[must_use]
    pub fn input(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    /// Lets the program ask for a passphrase. Others get a process group of their own, so that a
    /// Ctrl-C meant for us cannot stop git half way through a write.
    #[must_use]
    pub fn foreground(mut self) -> Self {
        self.foreground = true;
        self
    }

    pub(super) fn into_command(self) -> Command {
        self.command
    }

    fn name(&self) -> String {
        let words = [self.command.get_program()].into_iter().chain(self.command.get_args().take(1));
        words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
    }

    /// The input is sent by `finish`, so a program that reads it first does nothing until then.
    pub fn start(mut self) -> Result<Running> {
        if !self.foreground {
            self.command.process_group(0);
        }
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        let child = self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let name = self.name();
        Ok(Running { child: child.cannot("run", &name)?, input: self.input, name })
    }

    pub fn output(self) -> Result<Output> {
        self.start()?.finish()
    }

    /// The standard output of a program that must succeed.
    pub fn run(self) -> Result<Vec<u8>> {
        self.output()?.checked()
    }

    pub fn line(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run()?).trim_end().to_owned())
    }

    /// Runs with the user's terminal, as an editor or a hook does. Says whether it succeeded.
    pub fn attached(mut self) -> Result<bool> {
        if let (false, Ok(terminal)) =
            (io::IsTerminal::is_terminal(&io::stdin()), super::os::terminal())
        {
            self.command.stdin(terminal);
        }
        // Our stdout is for results.
        let status = self.command.stdout(io::stderr()).status().cannot("run", self.name())?;
        super::signal::check()?;
        Ok(status.success())
    }
}

#[derive(Debug)]
pub struct Running {
    child: Child,
    input: Option<Vec<u8>>,
    name: String,
}

impl Running {
    pub fn group(&self) -> Group {
        Group::led_by(self.child.id())
    }

    /// In place of the input that it was started with.
    #[must_use]
    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    /// Ends a program that is still waiting for its input.
    pub fn cancel(mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }

    pub fn finish(self) -> Result<Output> {
        const FITS_ANY_PIPE: usize = 4096;
        let Self { mut child, input, name } = self;
        let input = input.unwrap_or_default();
        let stdin = child.stdin.take();
        // A program that stops reading says why in its exit status.
        let feed = || drop(stdin.map(|mut stdin| stdin.write_all(&input)));
        let output = std::thread::scope(|scope| {
            if input.len() <= FITS_ANY_PIPE {
                feed();
            } else {
                scope.spawn(feed);
            }
            child.wait_with_output()
        });
        let output = output.cannot("run", &name)?;
        Ok(Output {
            code: output.status.code(),
            stdout: output.stdout,
            stderr: output.stderr,
            name,
        })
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

    pub fn checked(self) -> Result<Vec<u8>> {
        if self.succeeded() {
            return Ok(self.stdout);
        }
        if self.code.is_none() {
            super::signal::check()?;
        }
        Err(Error::system("git", format!("{} failed: {}", self.name, self.complaint())))
    }
}
