//! Verdicts against the baseline.

mod asking;
mod flaky;
mod lines;
mod names;
mod output;
mod paths;
pub mod real_runners;
mod replayed;
mod reuse;
mod seen;

use crate::sandbox::{Ran, Sandbox, eventually};
use crate::walking::{NO_BAD, three_fixes};

/// One fix, which turns `a.txt` from "before" into "after".
fn one_fix() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "before\n"), ("b.txt", "other\n")]);
    repo.report(&[["a.txt", "R", "before", "after"]]);
    repo
}

/// A walk with these gates in the configuration.
fn walk_with(repo: &Sandbox, gates: &serde_json::Value, more: &[&str]) -> Ran {
    repo.write(".git-fix.yaml", format!("gates: {gates}"));
    repo.fix(&[&["walk", "../report.json", "--yes", "--json"], more].concat())
}

/// A gate that runs the first of these scripts the first time, the second the next, and so on. The
/// last is for all further runs.
fn in_turn(repo: &Sandbox, scripts: &[&str]) -> &'static str {
    for (number, script) in (1..).zip(scripts) {
        repo.write(format!("../turn{number}"), script);
    }
    let last = scripts.len();
    let turn =
        format!("echo >>../runs; n=$(wc -l <../runs); . ../turn$((n > {last} ? {last} : n))");
    repo.write("../turn", turn);
    "sh ../turn"
}

/// How often the gate of `in_turn` has run.
fn runs(repo: &Sandbox) -> usize {
    repo.read("../runs").len()
}

/// HEAD's trailers on how it was tested.
fn tested(repo: &Sandbox) -> String {
    repo.sh(
        "git log -1 --format='%(trailers:key=Fix-Verified,key=Fix-Set-Aside,key=Fix-Uncommitted)'",
    )
}

/// Why the only fix of a walk did not land, or `None` if it did.
#[track_caller]
fn note(repo: &Sandbox, ran: Ran) -> Option<String> {
    let ran = ran.ok();
    assert_eq!(ran.fates(), [if repo.commits() == 1 { "regression" } else { "fixed" }], "{ran}");
    ran.json()["findings"][0]["note"].as_str().map(str::to_owned)
}

#[test]
fn a_run_of_no_tests_is_a_regression_also_without_per_test_results() {
    let repo = one_fix();
    let gate = in_turn(&repo, &["echo 3 passed in 0.1s", "echo no tests ran in 0.01s"]);
    assert_eq!(note(&repo, repo.walk(gate, &[])).unwrap(), "'sh ../turn' ran no test");
}

#[test]
fn a_gate_that_runs_no_test_at_the_baseline_guards_nothing() {
    for gate in
        ["echo 1..0", "echo 'ok 1 - a # SKIP'", "echo '<testsuite tests=\"0\"/>' >$GIT_FIX_RESULTS"]
    {
        let repo = one_fix();
        repo.walk(gate, &[]).exits(1).stderr_has("runs no test");
        assert_eq!(repo.commits(), 1);
    }
}

#[test]
fn the_hint_for_a_red_gate_names_the_projects_own_runner() {
    let repo = one_fix();
    repo.write("go.mod", "");
    repo.commit_all();
    repo.script("../bin/go", "");
    let ran = repo.run("PATH=~/bin:$PATH git fix walk ../report.json --yes --test false").exits(1);
    assert!(!ran.stderr_has("--test 'go test -json ./...'").err.contains("pytest"));
}

#[test]
fn a_runner_that_refuses_our_flags_is_run_as_it_was_given() {
    let repo = three_fixes();
    repo.script("../bin/mocha", &format!("[ $# = 0 ] && {NO_BAD}"));
    assert_eq!(repo.walk("../bin/mocha", &[]).ok().fates(), ["fixed", "regression", "fixed"]);
}

#[test]
fn a_gate_keeps_the_settings_in_its_callers_environment() {
    let repo = one_fix();
    repo.sh("GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=a.b GIT_CONFIG_VALUE_0=1 git -c c.d=2 fix walk \
        ../report.json --yes --test 'git config a.b && git config c.d'");
    assert_eq!(tested(&repo), "Fix-Verified: each");
}

#[test]
fn a_green_run_of_no_tests_is_a_regression() {
    let repo = three_fixes();
    assert_eq!(
        repo.walk("grep -q BAD a.txt || echo 'ok 1 - works'", &[])
            .ok()
            .stderr_has("no longer runs works")
            .fates(),
        ["fixed", "regression", "fixed"]
    );
}

#[test]
fn without_a_gate_nothing_is_fixed() {
    let repo = three_fixes();
    repo.fix(&["walk", "../report.json", "--yes"]).exits(1).stderr_has("--no-test");
    assert_eq!(repo.commits(), 1);
}

#[test]
fn nothing_is_fixed_if_the_only_gate_is_red_and_gives_no_results() {
    let repo = three_fixes();
    repo.walk("echo broken; false", &[]).exits(1).stderr_has("broken").stderr_has("--no-test");
    assert_eq!(repo.commits(), 1);
}

#[test]
fn nothing_is_fixed_if_the_gate_cannot_start() {
    let repo = three_fixes();
    repo.walk("no-such-command", &[]).exits(2).stderr_has("could not start");
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_red_gate_without_results_is_set_aside_if_there_is_another() {
    let ran = three_fixes()
        .walk("false", &["--test", NO_BAD])
        .ok()
        .stderr_has("gate 'false' is set aside");
    assert_eq!(ran.fates(), ["fixed", "regression", "fixed"]);
}

#[test]
fn a_gate_that_cannot_start_after_a_fix_is_an_error() {
    let repo = three_fixes();
    assert_eq!(
        repo.walk("if grep -q BAD a.txt; then no-such-command; fi", &[]).ok().fates(),
        ["fixed", "error", "fixed"]
    );
}

#[test]
fn a_gate_that_hangs_after_a_fix_is_a_regression() {
    let repo = three_fixes();
    repo.write(
        ".git-fix.yaml",
        "gates: [{run: 'if grep -q BAD a.txt; then sleep 600; fi', timeout: 2s}]",
    );
    assert_eq!(
        repo.fix(&["walk", "../report.json", "--yes", "--json"])
            .ok()
            .stderr_has("timed out")
            .fates(),
        ["fixed", "regression", "fixed"]
    );
}

#[test]
fn a_broken_environment_stops_the_walk_and_blames_no_fix() {
    let repo = Sandbox::with(&[("a.txt", "a\nb\nc\nd\n")]);
    repo.report(&["a", "b", "c", "d"].map(|old| ["a.txt", "R", old, "x"]));
    let ran = repo.walk("mkdir ../once", &[]).exits(1).stderr_has("no fix is blamed");
    assert_eq!(ran.fates(), ["pending"; 4]);
    assert_eq!(ran.json()["summary"]["test_runs"], 5);
}

#[test]
fn what_a_gate_writes_is_reported_and_enters_no_commit() {
    let repo = three_fixes();
    repo.write("deps.lock", "v1\n");
    repo.commit_all();
    repo.walk("echo touched >>deps.lock; echo log >out.log", &[])
        .ok()
        .stderr_has("deps.lock changed during the run; that stays in place")
        .stderr_has("out.log");
    assert_eq!(
        repo.sh("git diff --name-only HEAD~3 HEAD; git status --porcelain; uniq deps.lock"),
        "a.txt\nb.txt\n M deps.lock\n?? out.log\nv1\ntouched"
    );
}

#[test]
fn what_a_gate_leaves_running_is_ended_with_it() {
    let repo = three_fixes();
    repo.walk("(sleep 600; echo late >>a.txt) & echo $! >../pid", &[]).ok();
    eventually("the gate's child to end", || {
        !repo.run("ps -o stat= -p $(cat ../pid)").out.contains('S')
    });
}

#[test]
fn a_gate_does_not_inherit_the_repository() {
    let repo = three_fixes();
    repo.run(
        "GIT_DIR=.git git fix walk ../report.json --yes --test 'git init -q --bare ../scratch'",
    )
    .ok();
    assert_eq!((repo.sh("git config core.bare").as_str(), repo.commits()), ("false", 4));
}

#[test]
fn a_refused_walk_keeps_the_work_that_a_gate_has_written_over() {
    let repo = three_fixes();
    repo.sh("echo mine | tee b.txt out.log");
    repo.walk("echo gate | tee b.txt out.log; false", &[]).exits(1).stderr_has("--wip keep");
    assert_eq!(repo.sh("cat b.txt out.log .git/fix/kept/*/* | xargs"), "gate gate mine mine");
}

#[test]
fn a_walk_is_refused_during_a_bisection() {
    let repo = three_fixes();
    repo.sh("git bisect start; git checkout -q --detach");
    repo.walk(NO_BAD, &[]).exits(1).stderr_has("git bisect reset");
    assert_eq!(repo.commits(), 1);
}
