//! A flag is honoured or refused, and a paused walk keeps its settings.

use super::{trailer, two_files};
use crate::sandbox::Sandbox;

/// The command is a usage error that names `flag`, and changes nothing.
#[track_caller]
fn assert_refuses(repo: &Sandbox, command: &str, flag: &str) {
    let before = repo.state();
    let name = flag.split(' ').next().unwrap();
    repo.run(&format!("git fix {command} {flag}")).exits(2).stderr_has(name);
    assert_eq!(repo.state(), before);
}

#[test]
fn a_step_refuses_what_it_cannot_honour() {
    let repo = two_files(&["a.txt"]);
    for flag in [
        "--fixer true",
        "--group rule",
        "--strategy batch",
        "--jobs 2",
        "--attempts 2",
        "--rounds 2",
    ] {
        assert_refuses(&repo, "walk ../report.json --step --test true", flag);
    }
    assert_eq!(repo.fix(&["status", "--json"]).json()["state"], "idle");
}

#[test]
fn other_commands_refuse_what_they_cannot_honour() {
    let repo = two_files(&["a.txt"]);
    repo.write("../review.md", "## R-1: It is old (high)\n\n`a.txt:1` is old.\n");
    for (command, flag) in [
        ("walk ../report.json --yes --test true", "--attempts 2"),
        ("walk ../report.json --yes --test true", "--allow b.txt"),
        ("walk ../report.json --yes --test true", "--judge true"),
        ("walk ../report.json --yes --test true --worktree", "--wip keep"),
        ("one -m why --error boom --fixer true --test true", "--allow b.txt"),
        ("one -m why --error boom --fixer true --no-test", "--expect-pass it"),
        ("one -m why --error boom --fixer true --test true", "--override-judges"),
        ("walk ../report.json --yes --test true", "--author nobody"),
        ("walk ../report.json --yes --test true", "--write-report"),
        ("walk ../review.md --yes --test true --fixer true", "--group file"),
        ("walk ../review.md --yes --test true --fixer true", "--strategy batch"),
        ("one -m why --test true", "--error boom"),
        ("pass begin", "--fixer true"),
        ("pass run --test true", "--worktree"),
        ("undo", "--report ../report.json"),
        ("list ../report.json --format ids", "--json"),
    ] {
        assert_refuses(&repo, command, flag);
    }
}

fn paused(flags: &str) -> Sandbox {
    let repo = two_files(&["a.txt"]);
    repo.write(".git/fix/config.yaml", "gates: [{name: tests, run: '! grep -q BAD a.txt'}]");
    repo.sh(&format!("git fix walk ../report.json --step {flags}"));
    repo
}

#[test]
fn a_paused_walk_takes_no_new_setting() {
    let repo = paused("");
    repo.write("a.txt", "new\n");
    for flag in ["--no-test", "--test true", "--no-hooks", "--severity high", "--wip keep"] {
        assert_refuses(&repo, "walk --continue", flag);
    }
}

#[test]
fn a_paused_walk_keeps_the_gates_that_were_configured_when_it_began() {
    let repo = paused("");
    repo.write(".git/fix/config.yaml", "gates: [{name: tests, run: 'true'}]");
    repo.write("a.txt", "BAD\n");
    assert_eq!(repo.fix(&["walk", "--continue", "--json"]).ok().fates(), ["regression"]);
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_paused_walk_keeps_its_judges_and_its_formatter() {
    let repo = paused("--judge 'echo APPROVED'");
    repo.write("../.config/git-fix/config.yaml", "format: 'echo changed >a.txt; true'");
    repo.write("a.txt", "new\n");
    repo.fix(&["walk", "--continue"]).ok();
    assert_eq!(
        (&*trailer(&repo, "Approved-by"), &*repo.sh("git show HEAD:a.txt")),
        ("echo APPROVED", "new")
    );
}

#[test]
fn a_step_that_refuses_work_does_not_begin_on_a_dirty_tree() {
    let repo = two_files(&["a.txt"]);
    repo.write("b.txt", "mine\n");
    let ran =
        repo.run("git fix walk ../report.json --step --wip refuse --test true --json").exits(1);
    assert_eq!(ran.json()["error"]["code"], "dirty-tree");
}
