//! When a pass is taken for granted.

use super::{in_turn, one_fix, runs};
use crate::sandbox::Sandbox;

#[test]
fn another_walk_runs_the_gates_again() {
    let repo = one_fix();
    let gate = "[ ! -e ../slow-tests-on ] || grep -q before a.txt";
    assert_eq!(repo.walk(gate, &[]).ok().fates(), ["fixed"]);
    repo.sh("git fix undo; : >../slow-tests-on");
    assert_eq!(repo.walk(gate, &[]).ok().fates(), ["regression"]);
}

/// How often a walk of two rounds, with a fix in each, runs the gate.
fn runs_in_two_rounds(flags: &str) -> usize {
    let repo = Sandbox::with(&[("a.txt", "1\n")]);
    repo.write("../lint", "tr 12 23 <a.txt | diff -U0 -L a/a.txt -L b/a.txt a.txt -");
    let gate = in_turn(&repo, &["true"]);
    repo.sh(&format!("git fix walk --from 'sh ../lint' --yes --test '{gate}' {flags}"));
    assert_eq!(repo.read("a.txt"), "3\n");
    runs(&repo)
}

#[test]
fn a_later_round_takes_the_last_pass_for_its_baseline() {
    assert_eq!(runs_in_two_rounds(""), 3);
}

#[test]
fn no_pass_is_reused_if_the_cache_is_off() {
    assert_eq!(runs_in_two_rounds("--no-cache"), 4);
}

/// How often two steps of one walk run the gate, with `between` run after the first.
fn runs_in_two_steps(between: &str) -> usize {
    let repo = one_fix();
    repo.report(&[["a.txt", "R", "before", "after"], ["b.txt", "R", "other", "new"]]);
    let gate = in_turn(&repo, &["true"]);
    repo.sh(&format!("git fix walk ../report.json --step --wip keep --test '{gate}'"));
    repo.sh(&format!("echo 1 >a.txt; git fix walk --continue; {between}"));
    repo.sh("echo 2 >b.txt; git fix walk --continue");
    assert_eq!(repo.commits(), 3);
    runs(&repo)
}

#[test]
fn a_resumed_walk_takes_the_last_pass_for_its_baseline() {
    assert_eq!(runs_in_two_steps("true"), 3);
}

#[test]
fn no_pass_is_reused_once_the_gates_script_has_changed() {
    assert_eq!(runs_in_two_steps("echo >>../turn"), 4);
}

#[test]
fn no_pass_is_reused_if_the_gates_see_uncommitted_work() {
    assert_eq!(runs_in_two_steps("echo wip >new.txt"), 4);
}

#[test]
fn a_later_step_too_finds_that_a_runner_refuses_our_flags() {
    let repo = one_fix();
    repo.report(&[["a.txt", "R", "before", "after"], ["b.txt", "R", "other", "new"]]);
    repo.script("../pytest", "[ $# = 0 ]");
    repo.sh("git fix walk ../report.json --step --test ../pytest
        for file in a.txt b.txt; do echo 1 >$file; git fix walk --continue; done");
    assert_eq!(repo.commits(), 3);
}
