//! Verdicts against the baseline.

use crate::sandbox::{Sandbox, eventually, fixture};
use crate::walking::{NO_BAD, three_fixes};

/// A red suite that replays a real runner's output, with one replacement once the file is fixed.
/// Gives the fix's note, or `None` if it landed.
fn replay(report: &str, old: &str, new: &str) -> Option<String> {
    let repo = Sandbox::with(&[("a.txt", "before\n")]);
    let output = std::fs::read_to_string(fixture("test-results").join(report)).unwrap();
    assert!(output.contains(old), "{report} has no {old}");
    repo.write("../before", &output);
    repo.write("../after", output.replacen(old, new, 1));
    repo.report(&[["a.txt", "R", "before", "after"]]);
    let redirect = if report.contains(".xml") { ">\"$GIT_FIX_RESULTS\"" } else { "" };
    let ran = repo.walk(&format!("cat ../$(cat a.txt) {redirect}; exit 1"), &[]).ok();
    assert_eq!(repo.commits() == 1, ran.fates() == ["regression"]);
    ran.json()["findings"][0]["note"].as_str().map(str::to_owned)
}

#[test]
fn a_suite_with_known_failures_still_guards_every_passing_test() {
    let go_pass = r#""Action":"pass","Package":"example.com/till/till","Test":"TestAdds","#;
    let cases = [
        (
            "cargo-test-text/report.txt",
            "test tests::adds ... ok",
            "test tests::adds ... FAILED",
            "broke till: tests::adds",
        ),
        (
            "cargo-test-text/report-stdout-only.txt",
            "test tests::adds ... ok",
            "test tests::adds ... ignored",
            "no longer runs tests::adds",
        ),
        ("node-tap/report.tap", "    ok 1 - adds", "    not ok 1 - adds", "broke coins > adds"),
        ("node-tap/report.tap", "ok 2 - adds", "ok 2 - adds # SKIP", "no longer runs adds"),
        ("node-tap/report.xml", "name=\"adds\"", "name=\"other\"", "no longer runs adds"),
        (
            "go-test-json/report.jsonl",
            go_pass,
            &go_pass.replace("pass", "fail"),
            "broke example.com/till/till.TestAdds",
        ),
        (
            "pytest-junit/report.xml",
            r#"test_adds" time="0.000" />"#,
            r#"test_adds"><failure/></testcase>"#,
            "broke tests.test_till::test_adds",
        ),
        ("nextest-junit/report.xml", "tests::refuses", "tests::other", "tests::refuses"),
    ];
    for (report, old, new, note) in cases {
        assert!(
            replay(report, old, new).is_some_and(|said| said.ends_with(note)),
            "{report}: {note}"
        );
        assert_eq!(replay(report, old, old), None, "{report}");
    }
}

#[test]
fn a_moved_doctest_is_no_regression() {
    assert_eq!(replay("cargo-test-text/report.txt", "add (line 1)", "add (line 2)"), None);
}

#[test]
fn a_line_that_a_test_prints_is_not_taken_for_a_result() {
    assert_eq!(
        replay("cargo-test-text/report.txt", "test decoy ... ok", "test decoy ... FAILED"),
        None
    );
}

#[test]
fn a_test_binary_with_a_new_hash_is_no_regression() {
    assert_eq!(
        replay("cargo-test-text/report.txt", "till-08a90677e73daa2f", "till-0000000000000000"),
        None
    );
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
        .stderr_has("the gates rewrite deps.lock")
        .stderr_has("out.log");
    assert_eq!(
        repo.sh("git diff --name-only HEAD~3 HEAD; git status --porcelain; cat deps.lock"),
        "a.txt\nb.txt\n?? out.log\nv1"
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
fn a_refused_walk_does_not_leave_a_gates_output_in_place_of_work() {
    let repo = three_fixes();
    repo.sh("echo mine | tee b.txt out.log");
    let before = repo.state();
    repo.walk("echo gate | tee b.txt out.log; false", &[]).exits(1).stderr_has("--wip keep");
    assert_eq!(repo.state(), before);
}

#[test]
fn a_walk_is_refused_during_a_bisection() {
    let repo = three_fixes();
    repo.sh("git bisect start; git checkout -q --detach");
    repo.walk(NO_BAD, &[]).exits(1).stderr_has("git bisect reset");
    assert_eq!(repo.commits(), 1);
}
