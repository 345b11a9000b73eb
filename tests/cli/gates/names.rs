//! Which tests of two runs are the same, and what counts as worse under a red baseline.

use super::{in_turn, note, one_fix, runs};

/// The verdict on a red suite that prints these lines before and after the fix. The shell expands them.
fn verdict(before: &[&str], after: &[&str]) -> Option<String> {
    let repo = one_fix();
    for (name, lines) in [("before", before), ("after", after)] {
        repo.write(format!("../{name}"), format!("cat <<E\n1..9\n{}\nE\nexit 1", lines.join("\n")));
    }
    note(&repo, repo.walk("sh ../$(cat a.txt)", &[]))
}

const RED: [&str; 2] = ["ok - good", "not ok - known"];
/// Other letters on each run.
const RANDOM: &str = "$(echo $$ | tr 0-9 g-p)";

#[test]
fn a_new_failing_test_is_a_regression() {
    assert_eq!(verdict(&RED, &[RED[0], RED[1], "not ok - new"]).unwrap(), "broke new");
}

#[test]
fn a_new_failing_test_is_a_regression_even_if_a_known_one_is_gone() {
    assert_eq!(verdict(&RED, &[RED[0], "not ok - new"]).unwrap(), "broke new");
}

#[test]
fn a_skipped_test_that_now_fails_is_a_regression() {
    let before = [RED[0], RED[1], "ok - later # SKIP"];
    assert_eq!(verdict(&before, &[RED[0], RED[1], "not ok - later"]).unwrap(), "broke later");
}

#[test]
fn a_failure_that_no_test_accounts_for_is_a_regression() {
    assert!(verdict(&RED, &[RED[0], "ok - known"]).unwrap().ends_with("exited with 1"));
}

#[test]
fn a_mended_test_does_not_hide_a_broken_one_of_the_same_name() {
    let (pass, fail) = ("ok - same", "not ok - same");
    assert_eq!(verdict(&[pass, fail], &[fail, pass]).unwrap(), "broke same");
}

#[test]
fn one_of_two_tests_with_the_same_name_may_not_go_missing() {
    assert_eq!(verdict(&[RED[0], RED[0], RED[1]], &RED).unwrap(), "no longer runs good");
}

#[test]
fn tests_of_the_same_name_may_come_in_any_order() {
    let repo = one_fix();
    let [one, other] = ["ok 1 - a\\nnot ok 2 - a", "not ok 1 - a\\nok 2 - a"]
        .map(|lines| format!("printf '{lines}\\n'; exit 1"));
    assert_eq!(note(&repo, repo.walk(in_turn(&repo, &[&one, &other, &one]), &[])), None);
}

#[test]
fn names_that_differ_on_each_run_invent_no_regression() {
    for id in ["$$000", "$(date +%T).$$", RANDOM] {
        let suite = [&format!("ok - key[{id}]"), &format!("not ok - known[{id}]"), RED[0]];
        assert_eq!(verdict(&suite, &suite), None, "{id}");
    }
}

#[test]
fn names_that_differ_on_each_run_hide_no_regression() {
    for id in ["$$000", RANDOM] {
        let (pass, fail) = (format!("ok - key[{id}]"), format!("not ok - key[{id}]"));
        let before = [RED[0], RED[1], &pass];
        assert!(verdict(&before, &[RED[0], RED[1], &fail]).unwrap().starts_with("broke key["));
        assert!(verdict(&before, &RED).unwrap().contains("no longer runs key["));
    }
}

#[test]
fn a_name_with_an_id_in_it_costs_no_further_run() {
    let repo = one_fix();
    repo.walk(in_turn(&repo, &["echo ok 1 - at 0x7f3a0000$$"]), &[]).ok();
    assert_eq!((repo.commits(), runs(&repo)), (2, 2));
}

#[test]
fn a_numbered_test_is_not_taken_for_another() {
    let after = [RED[1], "ok - case 2"];
    assert!(verdict(&[RED[1], "ok - case 1"], &after).unwrap().ends_with("no longer runs case 1"));
}
