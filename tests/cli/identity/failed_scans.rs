//! A linter that failed has not said that all is well.

use serde_json::json;

use crate::sandbox::Sandbox;

const LINE: &str = "echo 'a.txt:1:1: error: wrong [R1]'";

/// With `../report.json` in ruff's format.
fn scene() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    repo
}

#[track_caller]
fn assert_fails(repo: &Sandbox, linter: &str) {
    for command in [&["walk", "--yes", "--no-test"][..], &["list"], &["check"]] {
        let ran = repo.fix(&[command, &["--from", linter, "--json"]].concat()).exits(2);
        assert_eq!(ran.json()["error"]["code"], "source-failed", "{linter}");
    }
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_linter_that_dies_after_some_output_is_an_error() {
    let repo = scene();
    let deaths = [
        "kill -SEGV $$",
        "sh -c 'kill -KILL $$'; exit $?",
        "echo 'Traceback (most recent call last):' >&2; exit 1",
        "echo 'Traceback (most recent call last):'; exit 2",
        "echo \"thread 'main' panicked at src/main.rs:1:1:\" >&2; exit 101",
        "no-such-linter",
        "echo 'linter crashed' >&2; exit 1",
        "echo 'lint: error: cannot read b.txt' >&2; exit 2",
        "exit 70",
        "echo 'vet: q/a.go:4:23: undefined: nope' >&2; exit 1",
    ];
    deaths.iter().for_each(|death| assert_fails(&repo, &format!("{LINE}; {death}")));
}

#[test]
fn a_failure_that_no_finding_explains_is_an_error() {
    let repo = scene();
    for linter in
        ["echo '[]'; exit 1", "cat ../report.json; exit 2", "head -c 40 ../report.json; kill $$"]
    {
        assert_fails(&repo, linter);
    }
}

#[test]
fn a_crash_is_an_error_though_a_pipe_hides_its_status() {
    let repo = scene();
    let linters = [
        "no-such-linter | sort",
        "(echo 'error: unexpected argument' >&2; exit 2) || true",
        "(echo '[]'; echo 'Traceback (most recent call last):' >&2; exit 1) | cat",
    ];
    linters.iter().for_each(|linter| assert_fails(&repo, linter));
}

#[test]
fn a_run_that_fails_through_its_findings_is_a_report() {
    let repo = scene();
    let linters = [
        "cat ../report.json; exit 1".into(),
        format!("{LINE}; exit 2"),
        format!("{LINE} >&2; exit 1"),
        format!("{LINE}; echo 'run.sh: note: x not found'; echo 'Found 1 error' >&2; exit 2"),
        "cat ../report.json; echo 'make: *** [Makefile:2: lint] Error 1' >&2; exit 2".into(),
    ];
    for linter in linters {
        assert_eq!(repo.fix(&["list", "--from", &linter, "--json"]).ok().fates(), ["pending"]);
    }
}

/// Cargo's output for a build that failed after a diagnostic of this level.
fn failed_build(repo: &Sandbox, level: &str) {
    let span = json!({"file_name": "a.txt", "line_start": 1, "line_end": 1, "column_start": 1, "column_end": 4, "is_primary": true});
    let message = json!({"message": "wrong", "level": level, "code": null, "spans": [span]});
    let lines = [
        json!({"reason": "compiler-message", "message": message}),
        json!({"reason": "build-finished", "success": false}),
    ];
    repo.write("../cargo.json", format!("{}\n{}\n", lines[0], lines[1]));
}

#[test]
fn a_build_that_failed_is_a_report_only_if_a_diagnostic_is_the_cause() {
    let (repo, linter) = (scene(), "cat ../cargo.json; exit 101");
    failed_build(&repo, "error");
    assert_eq!(repo.fix(&["list", "--from", linter, "--json"]).ok().fates(), ["pending"]);
    assert_fails(&repo, &format!("echo 'error: failed to run custom build command' >&2; {linter}"));
    failed_build(&repo, "warning");
    assert_fails(&repo, linter);
    repo.fix(&["check", "../cargo.json"]).exits(2).stderr_has("did not finish");
}

#[test]
fn a_saved_report_that_says_that_its_scan_failed_is_an_error() {
    let (repo, tool) = (scene(), json!({"driver": {"name": "scan"}}));
    let reports = [
        json!({"runs": [{"tool": tool, "results": [], "invocations": [{"executionSuccessful": false}]}]}),
        json!({"runs": [{"tool": tool}]}),
        json!({"results": [], "paths": {}, "errors": [{"level": "error", "message": "no rules"}]}),
        json!({"Issues": [], "Report": {"Error": "no go files"}}),
    ];
    for report in reports {
        repo.write("../failed.json", report.to_string());
        repo.fix(&["check", "../failed.json"]).exits(2).stderr_has("did not finish");
    }
}

#[test]
fn a_scan_that_fails_in_a_later_round_stops_the_walk() {
    let repo = scene();
    let linter = "grep -q one a.txt && cat ../report.json || { echo '[]'; exit 2; }";
    let ran = repo.fix(&["walk", "--from", linter, "--yes", "--no-test", "--json"]).exits(2);
    assert_eq!(
        (ran.fates(), &ran.json()["error"]["code"]),
        (vec!["fixed".into()], &json!("source-failed"))
    );
}
