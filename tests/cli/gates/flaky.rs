//! Tests that fail and then pass on the same tree.

use super::{in_turn, note, one_fix, runs, tested};
use crate::speed::numbered;

const GREEN: &str = "printf 'ok 1 - a\\nok 2 - b\\n'";
const A_FAILS: &str = "printf 'not ok 1 - a\\nok 2 - b\\n'; exit 1";
const B_FAILS: &str = "printf 'ok 1 - a\\nnot ok 2 - b\\n'; exit 1";

#[test]
fn a_gate_that_fails_once_at_the_baseline_still_guards() {
    let repo = one_fix();
    let ran = repo.walk("true", &["--test", in_turn(&repo, &["false", "grep -q before a.txt"])]);
    assert!(note(&repo, ran.stderr_has("sh ../turn is flaky")).is_some());
}

#[test]
fn a_red_baseline_is_tried_only_once_more() {
    let repo = one_fix();
    repo.walk(in_turn(&repo, &["false", "false", "true"]), &[]).exits(1);
    assert_eq!((repo.commits(), runs(&repo)), (1, 2));
}

#[test]
fn a_test_that_fails_once_under_a_fix_is_named_and_the_fix_lands() {
    let repo = one_fix();
    repo.walk(in_turn(&repo, &[GREEN, A_FAILS, GREEN]), &[]).ok().stderr_has("a is flaky");
    assert_eq!(tested(&repo), "Fix-Verified: each");
}

#[test]
fn a_test_that_was_flaky_at_the_baseline_gets_three_tries() {
    let repo = one_fix();
    let gate = in_turn(&repo, &[A_FAILS, GREEN, A_FAILS, A_FAILS, GREEN]);
    repo.walk(gate, &[]).ok().stderr_has("a is flaky");
    assert_eq!(tested(&repo), "Fix-Verified: each");
}

#[test]
fn a_flaky_test_that_a_fix_breaks_for_good_is_a_regression() {
    let repo = one_fix();
    let ran = repo.walk(in_turn(&repo, &[A_FAILS, GREEN, A_FAILS]), &[]);
    assert_eq!(note(&repo, ran).unwrap(), "broke a");
}

#[test]
fn a_gate_in_which_another_test_flakes_each_time_gives_no_verdict() {
    let repo = one_fix();
    repo.walk(in_turn(&repo, &[GREEN, A_FAILS, B_FAILS, A_FAILS]), &[]).ok();
    assert_eq!(tested(&repo), "Fix-Verified: partial\nFix-Set-Aside: sh ../turn");
}

#[test]
fn no_schedule_blames_a_fix_for_a_flake() {
    for flags in [["--strategy", "batch"], ["--group", "rule"]] {
        // Each tree but the first fails the first time that it is tested.
        let gate = format!(
            "! grep -q new 0.txt || ! mkdir ~/$(cat *.txt | cksum | tr -d ' ') || {{ {A_FAILS}; }}; {GREEN}"
        );
        let repo = numbered(4, |_| "new".into());
        assert_eq!(repo.walk(&gate, &flags).ok().fates(), ["fixed"; 4], "{flags:?}");
    }
}

#[test]
fn a_test_that_passes_on_the_runners_own_rerun_is_named() {
    let repo = one_fix();
    let gate = r#"echo '<testsuite name="pytest"><testcase name="t"/><testcase name="t"/></testsuite>' >$GIT_FIX_RESULTS"#;
    repo.walk(gate, &[]).ok().stderr_has("t is flaky");
    assert_eq!(repo.commits(), 2);
}
