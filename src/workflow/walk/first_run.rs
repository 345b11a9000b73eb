//! A walk with no configuration: what is missing is guessed, shown, and run only with consent.

use std::path::PathBuf;

use super::{Mode, Request};
use crate::config::{Config, FILE_NAME, GateConfig};
use crate::console::{Attendance, Console};
use crate::engine::{Testing, no_gate};
use crate::error::{Error, Result};
use crate::project::{Guess, Project};
use crate::queue::linter::Linter;
use crate::repo::Repo;
use crate::text;

/// Adds the project's own linters if there is nothing to walk, and its tests if there is no gate.
pub(super) fn complete(
    repo: &Repo,
    console: &dyn Console,
    Request { sources, walk, run }: &mut Request,
    config: &mut Config,
    mode: Mode,
) -> Result<()> {
    let has_gate = !(config.gates.is_empty() && run.tests.is_empty()) || walk.feature.is_some();
    // A dry run needs no gate, and whoever drives a walk from outside names theirs.
    let needs_gate = mode == Mode::Walk && run.testing != Testing::Off && !has_gate;
    if !needs_gate && !sources.is_empty() {
        return Ok(());
    }
    let mut project = Project::detect(&repo.root, &repo.prefix);
    project.sources.retain(|_| sources.is_empty());
    project.gates.retain(|_| needs_gate);
    if sources.is_empty() && project.sources.is_empty() {
        return Err(nothing_to_walk(&project));
    }
    let is_scripted = run.attendance == Attendance::Unattended || !console.can_ask();
    if project.sources.is_empty() && (project.gates.is_empty() || is_scripted) {
        // Whoever scripts a walk of a report says how it is tested. The pipeline refuses it if there
        // turns out to be something to fix.
        let flag = |gate: &Guess| format!("--test {}", text::shell_word(&gate.run));
        let flags: Vec<_> = project.gates.iter().map(flag).collect();
        if !flags.is_empty() {
            console.hint(&format!("this project seems to be tested with {}", flags.join(" ")));
        }
        return Ok(());
    }

    console.note("found in this project:");
    for (role, guesses) in [("linter", &project.sources), ("tests", &project.gates)] {
        for guess in guesses {
            console.note(&format!("  {role:6}  {}  ({})", guess.run, guess.from));
        }
    }
    if needs_gate && project.gates.is_empty() {
        return Err(no_gate());
    }
    get_consent(repo, console, run.attendance)?;
    let linter = |guess: Guess| Linter { command: guess.run, dir: PathBuf::new() };
    sources.linters.extend(project.sources.into_iter().map(linter));
    let gate =
        |it: &Guess| GateConfig { name: Some(it.name.into()), ..GateConfig::command(&it.run) };
    config.gates.extend(project.gates.iter().map(gate));
    Ok(())
}

fn get_consent(repo: &Repo, console: &dyn Console, attendance: Attendance) -> Result<()> {
    let keep = if repo.root.join(FILE_NAME).exists() {
        format!("put them under `sources:` and `gates:` in {FILE_NAME}")
    } else {
        format!("`git fix init` saves them in {FILE_NAME}")
    };
    let must_ask = attendance == Attendance::Attended;
    if must_ask && !console.can_ask() {
        let error =
            Error::input("no-terminal", "there is no terminal to ask on, so nothing was run");
        return Err(error.hint("run them without asking by adding `--yes`").hint(keep));
    }
    if must_ask && !console.confirm("Run these")? {
        return Err(Error::refused("declined", "nothing was run")
            .hint("name your own with `git fix walk --from LINTER --test CMD`")
            .hint(keep));
    }
    console.hint(&keep);
    Ok(())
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
