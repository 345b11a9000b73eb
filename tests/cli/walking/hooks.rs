//! Git's hooks during a walk.

use super::{NO_BAD, three_fixes};
use crate::sandbox::Sandbox;

#[test]
fn what_a_hook_reformats_is_tested_and_committed() {
    let repo = three_fixes();
    repo.hook("pre-commit", "if grep -q THREE b.txt; then echo tidy >b.txt; git add b.txt; fi");
    repo.walk(&format!("cat b.txt >>../tested; {NO_BAD}"), &[]).ok();
    assert_eq!(
        repo.sh("git show HEAD:b.txt; tail -1 ../tested; git status --porcelain"),
        "tidy\ntidy"
    );
}

#[test]
fn hooks_run_once_for_each_commit_even_if_one_of_them_reformats() {
    let repo = three_fixes();
    repo.hook("pre-commit", "if grep -q THREE b.txt; then echo tidy >b.txt; git add b.txt; fi");
    repo.hook("commit-msg", "echo 'Change-Id: I1' >>\"$1\"");
    repo.hook("post-commit", "git rev-parse HEAD >>../seen");
    repo.walk(NO_BAD, &[]).ok();
    assert_eq!(repo.sh("git log --format=%B | grep -c Change-Id"), "2");
    assert_eq!(repo.sh("cat ../seen"), repo.sh("git rev-list --reverse -2 HEAD"));
}

#[test]
fn a_hook_that_rejects_a_fix_leaves_it_open_with_its_diff() {
    let repo = three_fixes();
    repo.hook(
        "pre-commit",
        "if git diff --cached | grep -q '^+BAD'; then echo 'no BAD here'; exit 1; fi",
    );
    let ran = repo.walk("true", &[]).ok().stderr_has("no BAD here");
    assert_eq!(ran.fates(), ["fixed", "pending", "fixed"]);
    repo.fix(&["show", ran.json()["findings"][1]["id"].as_str().unwrap()])
        .stdout_has("+BAD")
        .stdout_has("no BAD here");
    assert_eq!(repo.sh("git status --porcelain"), "");
}

/// Four findings in one file, and a hook that rejects the file while any of them is left.
fn with_lint_hook() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "lint1\nlint2\nlint3\nlint4\n")]);
    repo.report(&["lint1", "lint2", "lint3", "lint4"].map(|old| ["a.txt", "R", old, "clean"]));
    repo.hook("pre-commit", "echo >>../calls; for f in $(git diff --cached --name-only); do ! grep lint $f || exit 1; done");
    repo
}

#[test]
fn a_lint_hook_stops_the_walk_once_with_the_ways_out() {
    let repo = with_lint_hook();
    let before = repo.state();
    repo.walk("true", &[])
        .exits(1)
        .stderr_has("even without the fix")
        .stderr_has("--group file")
        .stderr_has("--no-hooks");
    assert_eq!((repo.state(), repo.read("../calls").len()), (before, 2));
}

#[test]
fn skipping_a_lint_hook_is_logged() {
    let repo = with_lint_hook();
    repo.walk("true", &["--no-hooks", "--limit", "1"]).ok();
    repo.fix(&["log"]).stdout_has("--no-hooks");
    assert_eq!(repo.commits(), 2);
}

#[test]
fn grouping_by_file_satisfies_a_lint_hook_that_stopped_a_walk() {
    let repo = with_lint_hook();
    repo.walk("true", &[]).exits(1);
    assert_eq!(repo.walk("true", &["--group", "file"]).ok().fates(), ["fixed"; 4]);
    assert_eq!(repo.commits(), 2);
}
