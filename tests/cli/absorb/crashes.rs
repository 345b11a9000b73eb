//! `kill -9` at every step of an absorb and of its undo.

use super::{branch, history};
use crate::keeping::crash::{at_every_step, dies_at, recover};
use crate::sandbox::Sandbox;

/// Two fixes to absorb and one for on top, under work that is half staged.
fn scene() -> Sandbox {
    let repo = branch(
        &[("old.txt", "oops")],
        &[("one", &[("a.txt", "use os; 1; 2")]), ("two", &[("a.txt", "use os; 1; 2; oops")])],
    );
    repo.sh("git notes add -m note HEAD~; sed -i s/^1$/staged/ a.txt; git add a.txt
        echo unstaged >>base.txt; echo mine >mine");
    repo
}

/// The history, its note and the work.
fn outcome(repo: &Sandbox) -> String {
    let note = repo.sh("git notes show $(git rev-list main.. | tail -1)");
    format!("{:?}\n{note}\n{}", history(repo, "a.txt old.txt"), repo.work())
}

fn fixed(repo: &Sandbox) -> usize {
    let fates = repo.fix(&["list", "--json"]);
    if fates.code == Some(0) { fates.fates().iter().filter(|it| *it == "fixed").count() } else { 0 }
}

fn kill_at_every_step(command: &[&str]) {
    let whole = scene();
    let before = outcome(&whole);
    whole.fix(command).ok();
    let after = outcome(&whole);
    assert!(after.starts_with(r#"["one: 1; 2; oops", "two: 1; 2; fine; oops", "#), "{after}");
    let steps = at_every_step(|step| {
        let repo = scene();
        let died = dies_at(&repo, command, step);
        recover(&repo);
        let has_landed = repo.commits() == 4;
        assert_eq!(outcome(&repo), *if has_landed { &after } else { &before });
        let logged = repo.sh("git fix log | grep -c ' fix ' || :");
        assert_eq!(logged, if has_landed { "3" } else { "0" });
        repo.fix(command).ok();
        assert_eq!(outcome(&repo), after);
        died
    });
    assert!(steps > 15, "only {steps} steps");
}

#[test]
fn a_killed_lint_leaves_the_old_history_or_the_new() {
    kill_at_every_step(&["lint", "--absorb", "--all", "--yes", "--strategy", "each"]);
}

#[test]
fn so_does_a_killed_walk_that_is_isolated() {
    let flags = ["--wip", "isolate", "--strategy", "batch"];
    kill_at_every_step(&[&["walk", "--absorb", "--all", "--yes"], &flags[..]].concat());
}

#[test]
fn and_a_killed_undo() {
    let absorbed = || {
        let repo = scene();
        let before = outcome(&repo);
        repo.fix(&["lint", "--absorb", "--all", "--yes"]).ok();
        (repo, before)
    };
    let after = outcome(&absorbed().0);
    let steps = at_every_step(|step| {
        let (repo, before) = absorbed();
        let died = dies_at(&repo, &["undo"], step);
        recover(&repo);
        let due = if repo.commits() == 4 { (after.clone(), 3) } else { (before, 0) };
        assert_eq!((outcome(&repo), fixed(&repo)), due);
        died
    });
    assert!(steps > 5, "only {steps} steps");
}
