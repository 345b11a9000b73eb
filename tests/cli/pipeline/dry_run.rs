//! `--dry-run` promises only what the walk would try.

use super::{suggesting, threads, two_files};
use crate::sandbox::{Ran, Sandbox};

/// A dry run, which must change nothing.
#[track_caller]
fn dry_run(repo: &Sandbox, args: &[&str]) -> Ran {
    let before = repo.state();
    let ran = repo.fix(&[&["walk", "--dry-run", "--test", "true"], args].concat()).ok();
    assert_eq!((repo.state(), repo.exists(".git/fix/ledger.jsonl")), (before, false));
    ran
}

#[test]
fn a_suggestion_that_policy_refuses_is_not_promised() {
    let repo = two_files(&[]);
    threads(&repo, &[("a.txt", &suggesting("new  # noqa")), ("b.txt", &suggesting("new"))]);
    let ran = dry_run(&repo, &["../threads.json", "--unsafe"]).stdout_has("+++ b/b.txt");
    assert!(!ran.out.contains("+++ b/a.txt"), "{ran}");
    ran.stdout_has("suppression").stderr_has("1 fix would be tested");
}

#[test]
fn a_fix_that_collides_with_uncommitted_work_is_not_promised() {
    let repo = two_files(&["a.txt"]);
    repo.write("a.txt", "old and mine\n");
    dry_run(&repo, &["../report.json"])
        .stdout_has("uncommitted work")
        .stderr_has("0 fixes would be");
}

#[test]
fn a_fix_of_another_writers_file_is_not_promised() {
    let repo = two_files(&["a.txt"]);
    repo.sh("git fix hook install; git fix claim --writer other a.txt");
    let ran = dry_run(&repo, &["../report.json", "--wip", "keep"]);
    ran.stdout_has("claimed").stderr_has("0 fixes would be");
}

#[test]
fn a_finding_for_the_fixer_is_said_to_be_and_the_fixer_does_not_run() {
    let repo = two_files(&[]);
    repo.write("../review.md", "## R-1: It is old (high)\n\n`a.txt:1` is old.\n");
    let ran = dry_run(&repo, &["../review.md", "--fixer", "touch ../ran"]).stderr_has("the fixer");
    assert!(!ran.err.contains("earlier suggestion") && !repo.exists("../ran"), "{ran}");
}

#[test]
fn nothing_is_promised_while_a_walk_is_paused() {
    let repo = two_files(&["a.txt"]);
    repo.sh("git fix walk ../report.json --step --test true");
    dry_run(&repo, &["../report.json"]).stdout_has("paused").stderr_has("0 fixes would be");
}

#[test]
fn a_suggestion_that_changes_nothing_is_said_to() {
    let repo = two_files(&[]);
    repo.report(&[["a.txt", "R1", "old", "old"]]);
    dry_run(&repo, &["../report.json"]).stdout_has("changes nothing");
}
