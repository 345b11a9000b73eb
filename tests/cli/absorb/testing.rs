//! What is tested, and where a fix goes that breaks a commit.

use super::{
    BOTH_ABSORBED, absorb, branch, commit, history, logged, reasons, short, test_runs, two_mistakes,
};
use crate::sandbox::Sandbox;

#[test]
fn the_new_tip_is_tested_once_and_has_the_tree_of_a_plain_run() {
    let [absorbed, plain] = [two_mistakes(), two_mistakes()];
    absorbed.script("../gate", "cat a.txt | xargs >>~/runs");
    absorb(&absorbed, &[]).ok();
    plain.fix(&["lint", "--yes"]).ok();
    assert_eq!(absorbed.sh("git rev-parse HEAD^{tree}"), plain.sh("git rev-parse HEAD^{tree}"));
    assert_eq!(absorbed.sh("cat ~/runs"), "1 2 3 4");
}

#[test]
fn a_fix_that_breaks_the_tip_is_in_no_commit() {
    let repo = two_mistakes();
    commit(&repo, ("four", &[("check", "grep -q 'use re' a.txt")]));
    assert_eq!(absorb(&repo, &[]).ok().fates(), ["fixed", "regression"]);
    assert_eq!(history(&repo, "a.txt")[..2], ["one: 1; 2; 3; 4", "two: 1; 2; 3; 4; use re"]);
    assert_eq!(repo.commits(), 5);
}

#[test]
fn if_every_fix_breaks_the_tip_the_branch_stays() {
    let repo = branch(&[], &[("one", &[("a.txt", "oops"), ("check", "grep -q oops a.txt")])]);
    let before = repo.state();
    assert_eq!(absorb(&repo, &[]).fates(), ["regression"]);
    assert_eq!(repo.state(), before);
}

#[test]
fn with_each_every_rewritten_commit_is_tested_as_it_will_be() {
    let repo = branch(
        &[],
        &[
            ("one", &[("a.txt", "0")]),
            ("two", &[("a.txt", "oops; 1"), ("gone", "g")]),
            ("three", &[("a.txt", "oops; 1; 2")]),
        ],
    );
    repo.sh("git rm -q gone; echo b >b.txt; git add b.txt; git commit -qm four; echo mine >mine");
    repo.script("../gate", "echo * $(cat a.txt) >>~/runs");
    absorb(&repo, &["--strategy", "each"]).ok();
    let seen = logged(&repo, "runs");
    for files in ["a.txt base.txt gone fine 1", "a.txt base.txt gone fine 1 2"] {
        assert_eq!(seen.get(files), Some(&1), "{seen:?}");
    }
    assert_eq!(seen.get("a.txt b.txt base.txt fine 1 2"), Some(&1), "{seen:?}");
    assert_eq!(test_runs(&repo), 3, "{seen:?}");
    assert_eq!(repo.sh("git status --porcelain"), "?? mine");
}

/// The tests of the second commit alone need the first import.
fn needed_on_the_way() -> Sandbox {
    branch(
        &[],
        &[
            ("one", &[("a.txt", "use os; 1; oops")]),
            ("two", &[("check", "grep -q 'use os' a.txt")]),
            ("three", &[("check", "true")]),
        ],
    )
}

#[test]
fn a_fix_that_breaks_a_commit_on_the_way_goes_on_top_with_the_reason() {
    let repo = needed_on_the_way();
    let second = short(&repo, "HEAD~");
    let ran = absorb(&repo, &["--strategy", "each"]).ok();
    let history = history(&repo, "a.txt");
    assert_eq!(history[..3], ["one", "two", "three"].map(|it| format!("{it}: use os; 1; fine")));
    assert!(history[3].ends_with(": 1; fine"), "{history:?}");
    let reason = format!("with it, {second} fails the gates");
    assert!(reasons(&ran)[0].starts_with(&reason), "{ran}");
    assert!(repo.sh("git log -1 --format=%b").contains(&reason));
    assert_eq!(ran.fates(), ["fixed"; 2]);
}

#[test]
fn a_commit_that_failed_before_is_no_fixs_fault() {
    let repo = two_mistakes();
    repo.script("../gate", "[ -e b.txt ]");
    absorb(&repo, &["--strategy", "each"]).ok();
    assert_eq!(history(&repo, "a.txt"), BOTH_ABSORBED);
}

#[test]
fn an_interrupt_while_an_earlier_commit_is_tested_leaves_all_as_it_was() {
    let repo = two_mistakes();
    repo.sh("echo mine >>b.txt");
    repo.script("../gate", "[ -e b.txt ] || { kill -INT $(cat ~/pid); sleep 5; }");
    let before = repo.state();
    let ran = repo.run("echo $$ >~/pid; exec git-fix lint --absorb --yes --strategy each");
    assert_ne!(ran.code, Some(0), "{ran}");
    assert_eq!(repo.state(), before);
}
