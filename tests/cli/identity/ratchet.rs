//! `check --since` in CI.

use super::{branched, id_of, places};
use crate::sandbox::Sandbox;

const CHECK: [&str; 4] = ["check", "--since", "main", "--json"];

/// An old finding in `a.py`, and a new one in `b.py`.
fn with_a_new_finding() -> Sandbox {
    let repo = branched(&[("a.py", "bad\n")]);
    repo.sh("echo 'f(bad)' >b.py; git add b.py; git commit -qm new");
    repo
}

#[test]
fn old_findings_pass_and_a_new_one_of_any_severity_fails() {
    let repo = branched(&[("a.py", "bad\n")]);
    let check = [
        "check",
        "--since",
        "main",
        "--from",
        "grep -Hn bad *.py | sed 's/$/ [x]/; s/:[a-z]/: info: &/'",
    ];
    repo.fix(&check).ok().stdout_has("no new finding");
    repo.write("b.py", "fine(bad)\n");
    repo.fix(&check).exits(1).stdout_has("1 new finding open").stdout_has("b.py:1");
}

#[test]
fn a_new_finding_that_is_skipped_or_filtered_out_passes_and_a_deferred_one_fails() {
    let repo = with_a_new_finding();
    for filter in [["--exclude-path", "b.py"], ["--rule", "F*"], ["--severity", "critical"]] {
        repo.fix(&[&CHECK[..], &filter].concat()).ok();
    }
    repo.fix(&[&CHECK[..], &["--limit", "0"]].concat()).exits(1);
    let id = id_of(&repo.fix(&CHECK).exits(1), 0);
    repo.fix(&["defer", &id]).ok();
    repo.fix(&CHECK).exits(1);
    repo.fix(&["skip", &id]).ok();
    repo.fix(&CHECK).ok();
}

#[test]
fn without_since_the_filters_choose_among_critical_findings() {
    let repo = Sandbox::with(&[("a.py", "one\n")]);
    repo.write("../review.md", "## R-1: Injection (critical)\n\n`a.py:1` is wrong.\n");
    repo.fix(&["check", "../review.md", "--path", "a.py"]).exits(1);
    repo.fix(&["check", "../review.md", "--exclude-path", "a.py"]).ok();
}

#[test]
fn the_linter_of_the_last_walk_is_run_again() {
    let repo = branched(&[("a.py", "bad\n")]);
    repo.sh("git rm -q .git-fix.yaml; git fix walk --from ../lint --yes --no-test --rule none; echo bad >>b.py");
    assert_eq!(places(&repo.fix(&CHECK).exits(1)), ["b.py:1"]);
}

#[test]
fn github_actions_gets_an_annotation_in_which_text_stays_text() {
    let repo = branched(&[("a.py", "x\n")]);
    repo.write("a,b.py", "x\n");
    let finding =
        r#"[{"id":"::x","file":"a,b.py","line":1,"issue":"100% bad\n::stop-commands::x"}]"#;
    repo.write("../report.json", finding);
    let check = "git fix check --since main ../report.json";
    assert!(!repo.run(check).exits(1).out.contains("::error"));
    let ran = repo.run(&format!("GITHUB_ACTIONS=true {check}")).exits(1);
    let commands = Vec::from_iter(ran.out.lines().filter(|line| line.trim().starts_with("::")));
    assert_eq!(commands.len(), 1, "{ran}");
    assert!(
        commands[0].starts_with("::error file=a%2Cb.py,line=1,title=%3A%3Ax::100%25 bad"),
        "{ran}"
    );
    let ran = repo.run(&format!("GITHUB_ACTIONS=true {check} --json")).exits(1);
    assert_eq!(places(&ran.stderr_has("::error file=")), ["a,b.py:1"]);
}

#[test]
fn the_fetch_that_a_clone_without_the_merge_base_is_told_of_mends_it() {
    let clones = [
        ("--depth 1", "origin/main"),
        ("--depth 1", "main"),
        ("--depth 1", "origin/main~0"),
        ("--depth 1 --no-single-branch", "origin/main"),
        ("--single-branch", "origin/main"),
    ];
    for (flags, reference) in clones {
        let repo = with_a_new_finding();
        repo.sh(&format!("git clone -q {flags} -b topic \"file://$PWD\" ../clone"));
        let check = format!("cd ../clone; git fix check --since {reference} --json");
        let ran = repo.run(&check).exits(2).stdout_has("no-merge-base");
        let fetch = ran.err.lines().find_map(|line| line.strip_prefix("hint: ")).unwrap();
        assert!(fetch.starts_with("git fetch"), "{ran}");
        repo.sh(&format!("cd ../clone; {fetch}"));
        assert_eq!(places(&repo.run(&check).exits(1)), ["b.py:1"], "{flags} {reference}");
    }
}

#[test]
fn an_unknown_or_unrelated_reference_is_refused_before_any_linter_runs() {
    let repo = with_a_new_finding();
    repo.sh("git branch alone $(git commit-tree -m alone HEAD^{tree})");
    repo.fix(&["check", "--since", "alone"]).exits(2).stderr_has("no commit in common");
    repo.fix(&["walk", "--since=--all", "--yes"]).exits(2).stderr_has("no commit '--all'");
    assert!(!repo.exists("../runs"));
}
