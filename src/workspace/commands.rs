//! Running gates, hooks and other commands in the workspace. Each is in the journal while it runs, so
//! that `recover` can end it.

use std::path::PathBuf;

use super::{BaseFiles as _, Workspace, disk};
use crate::console::Event;
use crate::error::{Error, Result};
use crate::hook::{HookEnd, Hooks};
use crate::path::RepoPath;
use crate::process::{Exec, Finished, Group, Job};
use crate::{store, text};

impl Workspace<'_> {
    /// A folder for this run's logs and briefs.
    pub fn scratch(&self) -> PathBuf {
        self.repo.store.local.join("scratch")
    }

    /// A name in that folder that nothing else has.
    pub fn scratch_name(&self) -> PathBuf {
        self.scratch().join(store::stamp())
    }

    /// Puts a command's process group in the journal, so that `recover` can end it.
    pub fn process_watcher(&self) -> impl Fn(&Group) -> Result<()> + Sync + use<'_> {
        let journal = &self.journal;
        move |group| journal.watch(group)
    }

    fn new_log(&self) -> PathBuf {
        self.scratch_name().with_added_extension("log")
    }

    pub fn run(&self, job: Job) -> Result<Finished> {
        job.with(&self.repo.environment).run(&self.new_log(), &self.process_watcher())
    }

    /// The repository's hooks, with their output in logs, and on the terminal, where they may ask.
    pub fn with_hooks<T>(&self, work: impl FnOnce(&Hooks<'_>) -> T) -> T {
        let run = |hook: Exec| {
            self.console.tell(Event::Idle);
            let job = Job::hook(hook).with(&self.repo.environment);
            let mut show = |output: &[u8]| self.console.tell(Event::HookOutput(output));
            let Finished { ended, log, .. } =
                job.run_and_read(&self.new_log(), &self.process_watcher(), &mut show)?;
            Ok(if ended.succeeded() { HookEnd::Passed } else { HookEnd::Failed(Some(log)) })
        };
        work(&Hooks::new(self.repo, &run))
    }

    /// The untracked file, out of sight, that a command line names, which would be why it cannot start.
    pub fn set_aside_script(&self, command: &str) -> Option<RepoPath> {
        let mut paths = text::command_words(command)
            .filter_map(|word| RepoPath::new(word).or_else(|| self.checkout.locate(word.as_ref())));
        paths.find(|path| {
            (self.work.holds_new(path) || self.isolated.is_some() && self.holds_work_in(path))
                && !disk::exists(&self.repo.root, path).unwrap_or(false)
        })
    }

    /// `output` is searched too, since a Makefile or a package script may name the missing file.
    pub fn cannot_start(&self, what: &str, command: &str, output: &str) -> Error {
        let said = text::last_lines(output, 3);
        let in_output = || self.set_aside_script(&said.replace(':', " "));
        let Some(script) = self.set_aside_script(command).or_else(in_output) else {
            return Error::input("cannot-start", format!("{what} could not start: {said}"))
                .hint("check that it runs by itself from the repository's root");
        };
        let problem = format!(
            "{what} cannot start because {script} is untracked, so it is out of sight with your \
             other work"
        );
        Error::input("untracked-script", problem).hint(format!(
            "commit it, list it under `wip: {{leave: [{script}]}}` in .git-fix.yaml, or use \
             `--wip keep` without `--jobs`"
        ))
    }
}
