//! What the user is told of a baseline, and the ways out when no gate can guard.

use super::NO_TEST_HINT;
use crate::console::{Console, Event};
use crate::error::Error;
use crate::gate::Baseline;
use crate::process::Ended;
use crate::project::Project;
use crate::text;
use crate::workspace::Workspace;

pub(super) fn describe(console: &dyn Console, Baseline { gate, run, .. }: &Baseline) {
    let (name, failing) = (&gate.name, run.results.failing());
    let passing = text::count(run.results.passed(), "test");
    if run.is_green() {
        let tests = if run.results.is_empty() { String::new() } else { format!(" ({passing})") };
        let when = if run.is_cached { ", as it did a moment ago" } else { "" };
        console.note(&format!("baseline: '{name}' passes{tests}{when}"));
    } else if run.can_guard() {
        let known = if failing.is_empty() {
            String::new()
        } else {
            format!(" ({})", text::some_of(failing))
        };
        console
            .note(&format!("baseline: '{name}' fails already{known}; {passing} must keep passing"));
        if run.is_incomplete {
            console.warn(&format!(
                "'{name}' may stop at that failure, so commits say `Fix-Verified: partial`"
            ));
        }
    } else {
        console.tell(Event::Output(text::last_lines(&run.finished.tail(), 15)));
        let lacks = if run.results.ran_none() { "" } else { ", and reports no passing test" };
        console.warn(&format!(
            "gate '{name}' is set aside: it {} before any fix{lacks}",
            run.ending()
        ));
    }
}

fn names(baselines: &[&Baseline]) -> String {
    Vec::from_iter(baselines.iter().map(|baseline| baseline.gate.name.as_str())).join("', '")
}

pub(super) fn no_usable_gate(workspace: &Workspace<'_>, red: &[&Baseline]) -> Error {
    if red.is_empty() {
        let problem = format!("no gate covers {}", text::some_of(&workspace.options.targets));
        return Error::refused("no-usable-gate", problem)
            .hint("add to a gate's `paths:`, or name one with `--test CMD`")
            .hint(NO_TEST_HINT);
    }
    let fault =
        if red.iter().all(|it| it.run.results.ran_none()) { "runs no test" } else { "fails" };
    let problem = format!(
        "no gate can tell a good fix from a bad one: '{}' {fault} before any fix",
        names(red)
    );
    let mut error = Error::refused("no-usable-gate", problem);
    if workspace.holds_untracked_work() {
        error = error
            .hint("your untracked files were set aside; if it needs them, commit them or use `--wip keep`")
            .hint("their folders stay; if an empty one is in its way, use `--wip isolate`");
    }
    if workspace.isolation().is_some() {
        error =
            error.hint("if it passes in the checkout, add a `setup:` command or use `--wip stash`");
    }
    error.hint(way_out(workspace, red)).hint(NO_TEST_HINT)
}

/// A suite with a known failure guards if its runner is called in a way that gives per-test results.
fn way_out(workspace: &Workspace<'_>, red: &[&Baseline]) -> String {
    if red.iter().any(|it| matches!(it.run.finished.ended, Ended::TimedOut(_))) {
        return "if it needs longer, give it a `timeout:` under `gates:` in .git-fix.yaml".into();
    }
    if red.iter().all(|it| it.run.results.ran_none() || !it.run.results.is_empty()) {
        return "make at least one test pass, or name another command with `--test CMD`".into();
    }
    let runners = Project::detect(workspace.repo).unwrap_or_default().runners;
    let plain = |command: &str| command.replace(" run ", " ");
    let is_other = |command: &str| red.iter().all(|it| plain(&it.gate.command) != plain(command));
    match runners.iter().rfind(|runner| is_other(&runner.run)) {
        Some(runner) => format!(
            "make it pass, or get per-test results with `--test {}`",
            text::shell_word(&runner.run)
        ),
        None => "make it pass, or have it print TAP or write JUnit XML to $GIT_FIX_RESULTS".into(),
    }
}

pub(super) fn broken_by_others(red: &[&Baseline]) -> Error {
    let problem = format!(
        "'{}' fails on the commit that someone else made meanwhile, so no fix is blamed",
        names(red)
    );
    Error::refused("broken-environment", problem)
        .hint("repair what broke, then run the command again; it carries on from here")
}
