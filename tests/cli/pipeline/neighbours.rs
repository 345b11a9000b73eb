//! Someone else commits while a fix is being tested.

use super::{suggesting, threads, trailer, two_files};
use crate::sandbox::Sandbox;

/// `../gate` gives the verdict of `check`. Each time that it has seen the fix, a neighbour commits the
/// next of `versions` of `b.txt` before it ends.
fn with_neighbour(check: &str, versions: &[&str]) -> Sandbox {
    let repo = two_files(&["a.txt"]);
    repo.write("../versions", versions.iter().flat_map(|it| [it, "\n"]).collect::<String>());
    let gate = format!(
        "if {check}; then verdict=0; else verdict=1; fi
        if grep -q new a.txt && [ -s ../versions ]; then
            head -n 1 ../versions >b.txt; sed -i 1d ../versions; git commit -qm neighbour -- b.txt
        fi
        exit $verdict"
    );
    repo.script("../gate", &gate);
    repo
}

const NO_CLASH: &str = "! { grep -q new a.txt && grep -q clash b.txt; }";

#[test]
fn the_fix_lands_on_top_of_two_harmless_commits() {
    let repo = with_neighbour(NO_CLASH, &["one", "two"]);
    assert_eq!(repo.walk("../gate", &[]).ok().fates(), ["fixed"]);
    assert_eq!((repo.commits(), &*trailer(&repo, "Fix-Verified")), (4, "each"));
    assert_eq!(repo.sh("git show HEAD:a.txt HEAD:b.txt; git status --porcelain"), "new\ntwo");
}

#[test]
fn the_fix_is_tested_again_after_the_second_commit_too() {
    let repo = with_neighbour(NO_CLASH, &["harmless", "clash"]);
    assert_eq!(repo.walk("../gate", &[]).ok().fates(), ["regression"]);
    assert_eq!(repo.sh("git show HEAD:a.txt; git status --porcelain"), "old");
}

#[test]
fn the_third_commit_defers_the_fix() {
    let repo = with_neighbour("true", &["one", "two", "three", "four"]);
    assert_eq!(repo.walk("../gate", &[]).ok().fates(), ["stale"]);
    assert_eq!((repo.commits(), &*repo.read("a.txt")), (4, "old\n"));
}

#[test]
fn a_red_commit_stops_the_walk_and_no_fix_is_blamed() {
    for strategy in ["each", "batch"] {
        let repo = with_neighbour("! grep -q broken b.txt", &["broken"]);
        let ran = repo.walk("../gate", &["--strategy", strategy]).exits(1);
        assert_eq!(ran.json()["error"]["code"], "broken-environment");
        assert_eq!(ran.fates(), ["pending"]);
    }
}

#[test]
fn a_test_that_the_neighbour_broke_is_not_held_against_the_fix() {
    let tap =
        "echo 1..2; echo ok 1 - stays; if grep -q broken b.txt; then echo not ok 2 - goes; false
        else echo ok 2 - goes; fi";
    let repo = with_neighbour(tap, &["broken"]);
    assert_eq!(repo.walk("../gate", &[]).ok().fates(), ["fixed"]);
}

#[test]
fn ones_own_edit_is_tested_again() {
    let repo = with_neighbour(NO_CLASH, &["clash"]);
    repo.write("a.txt", "new\n");
    repo.fix(&["one", "-m", "why", "--yes", "--test", "../gate"]).exits(1);
    assert_eq!(repo.sh("git show HEAD:a.txt; cat a.txt"), "old\nnew");
}

#[test]
fn a_walk_does_not_go_on_without_the_gate_that_the_neighbour_broke() {
    let repo = with_neighbour("! grep -q broken b.txt", &["broken"]);
    let ran = repo.walk("../gate", &["--test", "true"]).exits(1);
    assert_eq!(ran.json()["error"]["code"], "broken-environment");
    assert_eq!(repo.sh("git show HEAD:a.txt"), "old");
}

#[test]
fn a_pass_does_not_become_the_second_commit() {
    let repo = with_neighbour("true", &["one"]);
    threads(&repo, &[("a.txt", &suggesting("new"))]);
    let ran = repo.run("git fix pass run --threads ../threads.json --test ../gate --json").exits(1);
    assert_eq!(ran.json()["error"]["code"], "second-commit");
    assert_eq!(repo.sh("git log --format=%s; git status --porcelain"), "neighbour\nbase");
}

#[test]
fn a_gate_that_rewrites_a_fix_in_another_worktree_has_not_tested_it() {
    let repo = two_files(&["a.txt", "b.txt"]);
    let gate = "sed -i s/new/old/ a.txt b.txt; ! grep -qvx old a.txt b.txt";
    assert_eq!(repo.walk(gate, &["--jobs", "2"]).fates(), ["wip-conflict"; 2]);
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_fix_whose_file_grew_while_it_was_tested_says_dirty() {
    let repo = Sandbox::with(&[("a.txt", "old\n1\n2\n3\n")]);
    repo.report(&[["a.txt", "R1", "old", "new"]]);
    repo.walk("if grep -q new a.txt; then echo more >>a.txt; fi", &[]);
    assert_eq!((repo.commits(), &*trailer(&repo, "Fix-Verified")), (2, "dirty"));
}

#[test]
fn an_uncommitted_edit_that_breaks_the_gate_is_not_blamed_on_the_fix() {
    let repo = two_files(&["a.txt"]);
    let gate = "if grep -q new a.txt; then echo broken >b.txt; fi; ! grep -q broken b.txt";
    let ran = repo.walk(gate, &[]).exits(1);
    assert_eq!(ran.json()["error"]["code"], "broken-environment");
    assert_eq!((ran.fates(), &*repo.read("b.txt")), (vec!["pending".to_owned()], "broken\n"));
}
