//! What is tested, and where a fix goes that breaks a commit.

use super::{BOTH_ABSORBED, absorb, branch, commit, history, logged, reasons, tip, two_mistakes};
use crate::sandbox::{Ran, Sandbox};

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
    repo.script("../gate", "echo * $(cat a.txt) >>~/runs; ! grep -q [\\(] a.txt");
    assert_eq!(absorb(&repo, &["--strategy", "each"]).ok().json()["summary"]["test_runs"], 3);
    let seen = logged(&repo, "runs");
    for files in ["a.txt base.txt gone fine 1", "a.txt base.txt gone fine 1 2"] {
        assert_eq!(seen.get(files), Some(&1), "{seen:?}");
    }
    assert_eq!(seen.get("a.txt b.txt base.txt fine 1 2"), Some(&1), "{seen:?}");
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
    let ran = absorb(&repo, &["--strategy", "each"]).ok();
    let history = history(&repo, "a.txt");
    assert_eq!(history[..3], ["one", "two", "three"].map(|it| format!("{it}: use os; 1; fine")));
    assert!(history[3].ends_with(": 1; fine"), "{history:?}");
    let reason = "with it, 'two' fails the gates";
    assert!(reasons(&ran)[0].starts_with(reason), "{ran}");
    assert!(repo.sh("git log -1 --format=%b").contains(reason));
    assert_eq!(ran.fates(), ["fixed"; 2]);
}

#[test]
fn a_commit_that_failed_before_is_no_fixs_fault() {
    let repo = two_mistakes();
    repo.script("../gate", "[ -e b.txt ]");
    absorb(&repo, &["--strategy", "each"]).ok().stderr_has("fails on 'two' even without a fix");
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

#[track_caller]
fn each(repo: &Sandbox, gate: &str) -> Ran {
    absorb(repo, &["--strategy", "each", "--test", gate]).ok()
}

#[test]
fn the_checkout_never_goes_back_in_time_and_keeps_nothing_that_a_gate_wrote_then() {
    let repo = branch(
        &[("deps", "1"), ("lock", "1")],
        &[("one", &[("a.txt", "oops"), ("deps", "2")]), ("two", &[("deps", "3"), ("lock", "3")])],
    );
    each(&repo, "cp deps lock; cat ~/repo/deps >>~/seen");
    assert_eq!(history(&repo, "a.txt lock"), ["one: fine; 1", "two: fine; 3"]);
    assert_eq!(repo.sh("git status --porcelain; sort -u ~/seen"), "3");
}

#[test]
fn a_file_of_the_users_does_not_stand_in_for_an_earlier_commits() {
    for ignored in ["", "check"] {
        let repo = needed_on_the_way();
        repo.sh("git rm -q check; git commit -qm four; echo true >check");
        repo.write(".git/info/exclude", ignored);
        assert!(reasons(&each(&repo, "~/gate"))[0].contains("fails the gates"));
        assert_eq!(repo.read("check"), "true\n");
    }
}

#[test]
fn files_that_become_folders_and_links_are_as_each_commit_has_them() {
    let repo = branch(
        &[(".gitignore", "cache")],
        &[("one", &[("a.txt", "oops"), ("tool", "file"), ("d/f", "1")])],
    );
    repo.sh("git rm -q tool; git mv d e; ln -s e d");
    commit(&repo, ("two", &[("tool/m", "folder")]));
    repo.sh("git rm -qr tool");
    commit(&repo, ("three", &[("tool", "file again")]));
    let ran = each(&repo, "cat d/f; [ -f tool ] || touch tool/cache; ~/gate");
    assert_eq!(history(&repo, "a.txt"), ["one: fine", "two: fine", "three: fine"]);
    assert!(!ran.err.contains("warning"), "{ran}");
}

#[test]
fn a_gate_may_name_the_checkout_or_a_script_beside_it() {
    for gate in ["../gate", "cd ROOT && ~/gate"] {
        let repo = needed_on_the_way();
        let ran = each(&repo, &gate.replace("ROOT", repo.root.to_str().unwrap()));
        assert!(reasons(&ran)[0].contains("fails the gates"), "{ran}");
    }
}

#[track_caller]
fn assert_nothing_is_rewritten(repo: &Sandbox, gate: &str, words: &str) {
    let old = tip(repo);
    let ran = each(repo, gate).stderr_has("--strategy batch");
    assert!(reasons(&ran)[0].contains(words), "{ran}");
    assert_eq!(repo.sh("git rev-parse HEAD~; cat a.txt | xargs"), old + "\n1 2 3 4");
}

#[test]
fn with_gates_that_read_only_the_checkout_no_commit_is_rewritten_untested() {
    assert_nothing_is_rewritten(&two_mistakes(), "cd ~/repo; ~/gate", "do not read the worktree");
}

#[test]
fn nor_with_gates_that_need_what_a_worktree_lacks() {
    let repo = two_mistakes();
    repo.write(".git/info/exclude", "build");
    repo.write("build/tool", "");
    assert_nothing_is_rewritten(&repo, "test -e build/tool && ~/gate", "fail in the worktree");
}
