//! What a `lint` costs in test runs, and what it leaves out.

use super::{committed, lint, project, subjects, test_runs};

#[test]
fn when_all_is_well_the_tests_run_once() {
    let repo = project("A aa X; B bb Y", &[("a.txt", "aa bb\n"), ("b.txt", "bb\n")]);
    let ran = lint(&repo, &[]).ok();
    assert_eq!((test_runs(&repo), &ran.json()["summary"]["test_runs"]), (1, &1.into()));
}

#[test]
fn with_nothing_to_fix_no_test_runs() {
    let repo = project("A aa -", &[("a.txt", "aa\n")]);
    assert_eq!(lint(&repo, &[]).ok().fates(), ["pending"]);
    assert_eq!((test_runs(&repo), repo.commits()), (0, 1));
}

#[test]
fn only_the_fixes_that_break_a_test_are_left_out() {
    let repo = project(
        "A aa X; A b1 BAD; B bb Y; B b2 BAD",
        &[("a.txt", "aa\nb1\nbb\n"), ("b.txt", "b2\naa\n")],
    );
    let ran = lint(&repo, &[]).ok();
    assert_eq!(ran.fates(), ["fixed", "regression", "fixed", "regression", "fixed"]);
    assert_eq!((committed(&repo), repo.commits()), ("X\nb1\nY\nb2\nX".into(), 3));
    let dropped = ran.json()["findings"][1]["id"].as_str().unwrap().to_owned();
    repo.fix(&["show", &dropped]).ok().stdout_has("+BAD").stdout_has("broke a.txt");
}

#[test]
fn what_came_of_a_fix_that_is_left_out_goes_with_it() {
    let repo = project("A aa BAD_bb; B bb Y; C cc Z", &[("a.txt", "aa\n\ncc\n")]);
    assert_eq!(lint(&repo, &[]).ok().fates(), ["regression", "fixed"]);
    assert_eq!((committed(&repo), subjects(&repo).len()), ("aa\n\nZ".into(), 1));
}

#[test]
fn a_bad_fix_of_a_later_round_leaves_the_one_that_brought_it_up() {
    let repo = project("A aa bb; B bb BAD", &[("a.txt", "aa\n")]);
    let mut fates = lint(&repo, &[]).ok().fates();
    fates.sort();
    assert_eq!((fates, committed(&repo)), (vec!["fixed".into(), "regression".into()], "bb".into()));
}

#[test]
fn if_every_fix_fails_nothing_is_committed() {
    let repo = project("A aa BAD", &[("a.txt", "aa\n"), ("b.txt", "fine\n")]);
    let before = repo.state();
    assert_eq!(lint(&repo, &[]).ok().fates(), ["regression"]);
    assert_eq!(repo.state(), before);
}

#[test]
fn a_test_that_failed_before_costs_only_the_baseline() {
    let repo = project("A aa X", &[("a.txt", "aa\n"), ("b.txt", "BAD\n")]);
    let ran = lint(&repo, &[]).ok().stderr_has("fails already");
    assert_eq!(
        (ran.fates(), &ran.json()["summary"]["test_runs"]),
        (vec!["fixed".into()], &2.into())
    );
}

#[test]
fn a_gate_that_cannot_guard_refuses_the_run() {
    let repo = project("A aa X", &[("a.txt", "aa\n")]);
    let before = repo.state();
    let ran = lint(&repo, &["--test", "false"]).exits(1);
    assert_eq!((&ran.json()["error"]["code"], repo.state()), (&"no-usable-gate".into(), before));
}

#[test]
fn a_fix_to_a_test_that_makes_it_go_missing_is_left_out() {
    let repo = project("A aa X; B bb Y", &[("test_a.txt", "aa\n"), ("b.txt", "bb\n")]);
    let gate = "echo 'ok 1 - b'; n=1; grep -q aa test_a.txt && n=2 && echo 'ok 2 - a'; echo 1..$n";
    assert_eq!(lint(&repo, &["--test", gate]).ok().fates(), ["fixed", "regression"]);
}

#[test]
fn a_test_that_fails_only_once_blames_no_fix() {
    let repo = project("A aa X; B bb Y", &[("a.txt", "aa\nbb\n")]);
    let gate = "echo 1..2; echo 'ok 1 - a'; if mkdir ~/once; then echo 'not ok 2 - b'; false; else echo 'ok 2 - b'; fi";
    assert_eq!(lint(&repo, &["--test", gate]).ok().fates(), ["fixed"; 2]);
}

#[test]
fn a_gate_that_breaks_by_itself_blames_no_fix() {
    let repo = project("A aa X; B bb Y", &[("a.txt", "aa\nbb\n")]);
    let ran = lint(&repo, &["--test", "echo >>~/runs; [ $(wc -l <~/runs) = 2 ]"]).exits(1);
    assert_eq!(ran.json()["error"]["code"], "broken-environment");
    assert_eq!((ran.fates(), repo.commits()), (vec!["pending".into(); 2], 1));
}

#[test]
fn a_gates_own_log_is_not_taken_for_uncommitted_work() {
    let repo = project("A aa X", &[("a.txt", "aa\n")]);
    lint(&repo, &["--test", "echo ran >out.log"]).ok();
    assert!(repo.sh("git log -1 --format=%B").ends_with("Fix-Verified: each"));
}

#[test]
fn a_commit_that_someone_makes_meanwhile_is_linted_and_tested_too() {
    let repo = project("A aa X", &[("a.txt", "aa\n"), ("b.txt", "b\n")]);
    let theirs = "mkdir ~/once || exit 0; echo aa >b.txt; git commit -qm theirs -- b.txt";
    repo.script("../neighbour", theirs);
    lint(&repo, &["--test", "~/neighbour; ~/gate"]).ok();
    assert_eq!(repo.sh("git log --format=%s -2 | tail -1; git show HEAD:a.txt"), "theirs\nX");
}

#[test]
fn one_that_is_made_while_the_gates_run_again_is_not_reverted() {
    let repo = project("A aa X", &[("a.txt", "aa\n1\n2\n")]);
    repo.script(
        "../neighbour",
        "if mkdir ~/first; then echo mine >>a.txt
        elif mkdir ~/second; then echo theirs >c.txt; git add c.txt; git commit -qm theirs c.txt; fi",
    );
    repo.write("b.txt", "aa\n");
    repo.commit_all();
    lint(&repo, &["--test", "~/neighbour"]).ok();
    assert_eq!(repo.sh("git show HEAD:b.txt HEAD:c.txt"), "X\ntheirs");
}

#[test]
fn a_gate_for_other_paths_does_not_run() {
    let repo = project("A aa X", &[("a.txt", "aa\n")]);
    let gates =
        "sources: {s: ~/linter *.txt}\ngates: [{run: 'false', paths: ['!a.txt']}, {run: ~/gate}]";
    repo.write(".git/fix/config.yaml", gates);
    assert_eq!((lint(&repo, &[]).ok().fates(), test_runs(&repo)), (vec!["fixed".into()], 1));
}

#[test]
fn without_gates_the_commits_say_so() {
    let repo = project("A aa BAD", &[("a.txt", "aa\n")]);
    lint(&repo, &["--no-test"]).ok();
    assert!(repo.sh("git log -1 --format=%B").ends_with("Fix-Verified: none"));
}

#[test]
fn a_test_that_fails_now_and_then_gets_no_fix_blamed() {
    for failing_runs in ["1|4|7|10|13", "1|3", "1|4|5|6"] {
        let repo = project("A aa X; B bb Y", &[("a.txt", "aa\n"), ("b.txt", "bb\n")]);
        let flaky =
            format!("case $(grep -c '' ~/runs) in {failing_runs}) printf 'not '; code=1;; esac");
        repo.script(
            "../gate",
            &format!("echo >>~/runs; echo ok 1 - steady\n{flaky}\necho ok 2 - flaky; exit $code"),
        );
        assert_eq!(lint(&repo, &[]).ok().fates(), ["fixed"; 2], "{failing_runs}");
    }
}

#[test]
fn a_fix_whose_own_gate_is_set_aside_does_not_ride_along_with_another_of_its_rule() {
    let repo = project("A aa X", &[("a.txt", "aa\n"), ("b.txt", "aa\n")]);
    let gates = "gates: [{run: 'true', paths: [a.txt]}, {run: 'false', paths: [b.txt]}]";
    repo.write(".git/fix/config.yaml", format!("sources: {{stand-in: ~/linter *.txt}}\n{gates}"));
    assert_eq!(lint(&repo, &[]).ok().fates(), ["fixed", "error"]);
    assert_eq!(committed(&repo), "X\naa");
    assert!(repo.sh("git log -1 --format=%B").ends_with("Fix-Verified: each"));
}
