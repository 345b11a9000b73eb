//! A walk with no configuration: what is missing is guessed, shown, and run only with consent.

use super::{Mode, Request};
use crate::config::{Config, FILE_NAME};
use crate::console::{Attendance, Console};
use crate::engine::{Testing, no_gate};
use crate::error::{Error, Result};
use crate::project::{Guess, Project};
use crate::repo::Repo;
use crate::text;

/// Adds the project's own linters if there is nothing to walk, and its tests if there is no gate.
pub(super) fn complete(
    repo: &Repo,
    console: &dyn Console,
    request: &mut Request,
    config: &mut Config,
    mode: Mode,
) -> Result<()> {
    let Request { sources, walk, run } = request;
    let has_gate = !(config.gates.is_empty() && run.tests.is_empty()) || walk.feature.is_some();
    // A dry run needs no gate, and whoever drives a walk from outside names theirs.
    let needs_gate = mode == Mode::Walk && run.testing != Testing::Off && !has_gate;
    if !needs_gate && !sources.is_empty() {
        return Ok(());
    }
    let mut project = Project::detect(repo)?;
    project.sources.retain(|_| sources.is_empty());
    project.gates.retain(|_| needs_gate);
    if project.sources.is_empty() {
        project.formatters.clone_from(&run.formatters);
    } else {
        walk.filter.within.clone_from(&project.dir);
    }
    if sources.is_empty() && project.sources.is_empty() {
        return Err(nothing_to_walk(&project));
    }
    let is_scripted = run.attendance == Attendance::Unattended || !console.can_ask();
    if project.sources.is_empty() && (project.gates.is_empty() || is_scripted) {
        // Whoever scripts a walk of a report says how it is tested. The pipeline refuses it if there
        // turns out to be something to fix.
        likely_tests(&project).inspect(|hint| console.hint(hint));
        return Ok(());
    }

    project.formatters.retain(|_| config.format.is_none());
    show(&project, console);
    if needs_gate && project.gates.is_empty() {
        return Err(no_gate());
    }
    get_consent(repo, console, run.attendance)?;
    adopt(repo, project, request, config);
    Ok(())
}

fn likely_tests(project: &Project) -> Option<String> {
    let flag = |gate: &Guess| format!("--test {}", text::shell_word(&gate.run));
    let flags = Some(Vec::from_iter(project.gates.iter().map(flag))).filter(|it| !it.is_empty())?;
    Some(format!("this project seems to be tested with {}", flags.join(" ")))
}

/// For a command that runs only the gates that are named.
pub fn with_likely_tests(error: Error, repo: &Repo) -> Error {
    let project = (error.code == no_gate().code).then(|| Project::detect(repo).ok()).flatten();
    project.as_ref().and_then(likely_tests).into_iter().fold(error, Error::hint)
}

pub(in crate::workflow) fn show(project: &Project, console: &dyn Console) {
    let line = |role: &str, guess: &Guess| {
        let or_else = String::from_iter(
            guess.or_else.iter().map(|it| format!(", or else {}", text::one_line(it))),
        );
        format!("\n  {role:6}  {}  ({}){or_else}", guess.run, guess.from)
    };
    let linters = project.sources.iter().map(|guess| line("linter", guess));
    let formatters = project.formatters.iter().rev().map(|it| format!("\n  format  {it}"));
    let found = String::from_iter(
        linters.chain(formatters).chain(project.gates.iter().map(|it| line("tests", it))),
    );
    if !found.is_empty() {
        console.note(&format!("found in this project:{found}"));
    }
}

pub(in crate::workflow) fn adopt(
    repo: &Repo,
    project: Project,
    request: &mut Request,
    config: &mut Config,
) {
    request.sources.add_linters(repo, project.sources.iter().map(|guess| &guess.run));
    config.gates.extend(project.gates.iter().map(Guess::as_gate));
    request.run.formatters = project.formatters;
}

pub(in crate::workflow) fn with_ways_to_install(error: Error, project: &Project) -> Error {
    let hint = |install| format!("get a linter, then run this again: {install}");
    project.missing.iter().map(hint).fold(error, Error::hint)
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
    with_ways_to_install(Error::input("no-report", problem), project)
        .hint("walk a report with `git fix walk REPORT`")
        .hint(
            "or a linter's output, as in `git fix walk --from 'ruff check --output-format json .'`",
        )
}
