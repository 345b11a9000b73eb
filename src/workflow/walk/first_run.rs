//! A walk with no configuration: what is missing is guessed, shown, and run only with consent.

use super::{Options, Sources};
use crate::config::{Config, FILE_NAME, GateConfig};
use crate::console::Console;
use crate::engine::no_gate;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::repo::Repo;
use crate::text;
use crate::workflow::input::Linter;

pub struct FirstRun<'a> {
    pub repo: &'a Repo,
    pub console: &'a dyn Console,
    pub options: &'a Options,
    /// `--yes`.
    pub is_accepted: bool,
    /// A dry run needs none, and a paused walk would not remember them.
    pub may_guess_tests: bool,
}

impl FirstRun<'_> {
    /// Adds the project's own linters if there is nothing to walk, and its tests if there is no gate.
    pub fn complete(&self, sources: &mut Sources, config: &mut Config) -> Result<()> {
        let (conduct, console) = (&self.options.conduct, self.console);
        let has_gate = !(config.gates.is_empty() && conduct.tests.is_empty())
            || self.options.feature.is_some();
        let needs_gate = self.may_guess_tests && !conduct.no_test && !has_gate;
        if !needs_gate && !sources.is_empty() {
            return Ok(());
        }
        let mut project = Project::detect(&self.repo.root, &self.repo.prefix);
        project.sources.retain(|_| sources.is_empty());
        project.gates.retain(|_| needs_gate);
        if sources.is_empty() && project.sources.is_empty() {
            return Err(nothing_to_walk(&project));
        }
        if project.sources.is_empty()
            && (project.gates.is_empty() || self.is_accepted || !console.can_ask())
        {
            // Whoever scripts a walk of a report says how it is tested. The engine refuses it if
            // there turns out to be something to fix.
            let flags: Vec<_> = project
                .gates
                .iter()
                .map(|gate| format!("--test {}", text::shell_word(&gate.run)))
                .collect();
            if !flags.is_empty() {
                console.hint(&format!("this project seems to be tested with {}", flags.join(" ")));
            }
            return Ok(());
        }
        console.note("found in this project:");
        for (role, guesses) in [("linter", &project.sources), ("tests", &project.gates)] {
            guesses.iter().for_each(|guess| {
                console.note(&format!("  {role:6}  {}  ({})", guess.run, guess.from))
            });
        }
        if needs_gate && project.gates.is_empty() {
            return Err(no_gate());
        }
        self.ask()?;
        sources.linters.extend(
            project
                .sources
                .into_iter()
                .map(|guess| Linter { command: guess.run, dir: std::path::PathBuf::new() }),
        );
        config.gates.extend(project.gates.iter().map(|guess| GateConfig {
            name: Some(guess.name.into()),
            ..GateConfig::command(&guess.run)
        }));
        Ok(())
    }

    fn ask(&self) -> Result<()> {
        let keep = if self.repo.root.join(FILE_NAME).exists() {
            format!("put them under `sources:` and `gates:` in {FILE_NAME}")
        } else {
            format!("`git fix init` saves them in {FILE_NAME}")
        };
        if !self.is_accepted && !self.console.can_ask() {
            let error =
                Error::input("no-terminal", "there is no terminal to ask on, so nothing was run");
            return Err(error.hint("run them without asking by adding `--yes`").hint(keep));
        }
        if !self.is_accepted && !self.console.confirm("Run these")? {
            let error = Error::refused("declined", "nothing was run");
            return Err(error
                .hint("name your own with `git fix walk --from LINTER --test CMD`")
                .hint(keep));
        }
        self.console.hint(&keep);
        Ok(())
    }
}

fn nothing_to_walk(project: &Project) -> Error {
    let problem = "there are no findings to walk: no report is named, no `sources:` are configured, \
        there is no reports/code-review_*.md, and no linter was found";
    let installs = project
        .missing
        .iter()
        .map(|install| format!("get a linter, then run this again: {install}"));
    installs
        .fold(Error::input("no-report", problem), Error::hint)
        .hint("walk a report with `git fix walk REPORT`")
        .hint(
            "or a linter's output, as in `git fix walk --from 'ruff check --output-format json .'`",
        )
}
