//! What to run: a program with its arguments, folder and environment, and its form for duct.
//!
//! The last change to a variable wins. The program is looked up in our own `PATH` and from our own
//! folder, whatever it is given to run in. An exit status is never an error: the caller judges it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt as _;
use std::path::PathBuf;

use duct::Expression;

use crate::error::{Context as _, Result};

#[derive(Debug)]
pub struct Invocation {
    pub program: OsString,
    pub args: Vec<OsString>,
    pub dir: Option<PathBuf>,
    /// Changes to our own environment, where `None` removes the variable. They are collected here
    /// because in duct the first change wins.
    pub env: BTreeMap<String, Option<OsString>>,
}

impl Invocation {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self { program: program.as_ref().into(), args: Vec::new(), dir: None, env: BTreeMap::new() }
    }

    pub fn add_args<S: AsRef<OsStr>>(&mut self, args: impl IntoIterator<Item = S>) {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().into()));
    }

    /// The program and its first argument after any `-c` settings, such as `git status`, for messages.
    pub fn name(&self) -> String {
        let settings = self.args.chunks(2).take_while(|pair| pair[0] == "-c").count();
        let first = self.args.get(2 * settings).or(self.args.first());
        let words = [&self.program].into_iter().chain(first);
        words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
    }

    /// Runs in our process group, so it can read the terminal and gets its Ctrl-C.
    pub fn in_our_group(&self) -> Result<Expression> {
        // duct replaces the whole environment. Given that and a bare name, the standard library
        // forks, which takes longer the more memory we hold. Given a path, it uses `posix_spawn`.
        let program = which::which(&self.program).cannot("run", self.name())?;
        let mut command = duct::cmd(program, &self.args).unchecked();
        if let Some(dir) = &self.dir {
            command = command.dir(dir);
        }
        for (name, value) in &self.env {
            command = match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Ok(command)
    }

    /// Runs as the leader of a new process group.
    pub fn in_own_group(&self) -> Result<Expression> {
        Ok(self.in_our_group()?.before_spawn(|command| {
            command.process_group(0);
            Ok(())
        }))
    }
}
