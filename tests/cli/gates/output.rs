//! Commands that print a lot.

use std::process::Stdio;

use serde_json::json;

use super::{note, one_fix, walk_with};
use crate::sandbox::{BINARY, eventually};

/// 12 MB, in long lines.
const FLOOD: &str = "yes $(printf %01000d 0) | head -c 12000000";

#[test]
fn the_start_and_the_end_of_a_long_output_are_kept() {
    let repo = one_fix();
    let gate =
        format!("grep -q before a.txt || {{ echo first; {FLOOD}; echo; echo last; false; }}");
    let id = repo.walk(&gate, &[]).ok().json()["findings"][0]["id"].as_str().unwrap().to_owned();
    let log = repo.sh("cat .git/fix/attempts/*/output*");
    assert!(log.len() <= 10_000_000 && log.starts_with("first\n"), "{} bytes", log.len());
    repo.fix(&["show", &id]).ok().stdout_has("| last\n").stdout_has("the output was cut");
}

#[test]
fn a_result_in_the_part_that_is_cut_still_counts() {
    let repo = one_fix();
    let middle = "grep -q before a.txt || printf 'not '; echo ok 2 - b";
    let gate = format!("echo ok 1 - a; {FLOOD} | head -n 7000; {middle}; {FLOOD}; false");
    assert_eq!(note(&repo, repo.walk(&gate, &[])).unwrap(), "broke b");
}

#[test]
fn a_gate_that_prints_without_end_stops_at_its_time_limit() {
    let repo = one_fix();
    let gates = json!([{"run": "grep -q before a.txt || yes ok 1 - a", "timeout": "1s"}]);
    assert!(note(&repo, walk_with(&repo, &gates, &[])).unwrap().contains("timed out"));
}

#[test]
fn a_gate_that_prints_without_end_stops_at_an_interrupt() {
    let repo = one_fix();
    let before = repo.state();
    let gate = "grep -q before a.txt || { : >../printing; trap '' TERM; yes; }";
    let mut walk = repo.command(BINARY);
    walk.args(["walk", "../report.json", "--yes", "--test", gate]);
    let mut walk = walk.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the gate", || repo.exists("../printing"));
    repo.sh(&format!("kill -INT {}", walk.id()));
    eventually("the walk to end", || !repo.exists(".git/fix/journal.jsonl"));
    assert!(!walk.wait().unwrap().success());
    assert_eq!(repo.state(), before);
}

#[test]
fn why_a_test_failed_is_repeated_at_the_end_of_the_log() {
    let repo = one_fix();
    let gate = "grep -q before a.txt && echo ok 1 a || printf 'not ok 1 a\\n  it is 4\\n'; seq 100";
    let id = repo.walk(gate, &[]).ok().json()["findings"][0]["id"].as_str().unwrap().to_owned();
    repo.fix(&["show", &id]).ok().stdout_has("it is 4");
}
