//! `undo`: rewinding, reverting and refusing.

use super::{LINES, assert_work_on, dirty};
use crate::sandbox::Sandbox;
use crate::walking::{NO_BAD, three_fixes};

/// `dirty` after a walk that fixed `a.txt` and then `c.txt`, with the findings' ids.
fn walked() -> (Sandbox, [String; 2]) {
    let repo = dirty();
    repo.report(&[["a.txt", "R", "one", "ONE"], ["c.txt", "R", "one", "ONE"]]);
    let found = repo.walk("true", &[]).ok().json();
    (repo, [0, 1].map(|n| found["findings"][n]["id"].as_str().unwrap().to_owned()))
}

fn fates(repo: &Sandbox) -> Vec<String> {
    repo.fix(&["list", "--json"]).fates()
}

#[test]
fn the_last_walk_is_rewound_and_can_be_walked_again() {
    let (repo, _) = walked();
    repo.fix(&["undo"]).ok().stdout_has("rewound 2 commits; 2 findings reopened");
    assert_work_on(&repo, "one");
    assert_eq!((repo.commits(), repo.read("c.txt")), (1, LINES.into()));
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed"; 2]);
}

#[test]
fn undo_refuses_when_no_fix_is_left() {
    let (repo, _) = walked();
    repo.fix(&["undo"]).ok();
    repo.fix(&["undo"]).exits(1).stderr_has("no fix on this branch");
}

#[test]
fn each_undo_takes_back_one_walk() {
    let (repo, _) = walked();
    repo.sh(
        "git fix undo; for n in 1 2; do git fix walk ../report.json -y --test true --limit 1; done",
    );
    repo.fix(&["undo"]).ok();
    assert_eq!(fates(&repo), ["fixed", "pending"]);
    repo.fix(&["undo"]).ok();
    assert_eq!(repo.commits(), 1);
}

#[test]
fn commits_that_are_pushed_or_buried_are_reverted() {
    for since in
        ["git update-ref refs/remotes/origin/main HEAD~", "git commit -qm on --allow-empty --only"]
    {
        let (repo, _) = walked();
        let tip = repo.sh(&format!("{since}; git rev-parse HEAD"));
        repo.fix(&["undo"]).ok().stdout_has("reverted 2 commits");
        assert_eq!(repo.sh("git rev-parse HEAD~2"), tip);
        assert_work_on(&repo, "one");
        assert_eq!(fates(&repo), ["pending"; 2]);
    }
}

#[test]
fn the_last_fix_is_rewound_alone() {
    let (repo, [_, last]) = walked();
    repo.fix(&["undo", &last]).ok().stdout_has("rewound 1 commit");
    assert_eq!(fates(&repo), ["fixed", "pending"]);
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed"; 2]);
}

#[test]
fn a_finding_is_not_undone_twice() {
    let (repo, [_, last]) = walked();
    repo.fix(&["undo", &last]).ok();
    repo.fix(&["undo", &last]).exits(1).stderr_has("it is pending");
}

#[test]
fn an_earlier_fix_is_reverted_alone() {
    let (repo, [first, _]) = walked();
    repo.fix(&["undo", &first]).ok().stdout_has("reverted 1 commit");
    assert_work_on(&repo, "one");
    assert_eq!(fates(&repo), ["pending", "fixed"]);
}

#[test]
fn undo_refuses_and_changes_nothing_if_work_or_a_later_commit_is_in_the_way() {
    for since in ["echo uno >a.txt", "rm c.txt", "echo uno >c.txt; git commit -qm later c.txt"] {
        let (repo, _) = walked();
        repo.sh(since);
        let before = repo.state();
        repo.fix(&["undo"]).exits(1).stderr_has("nothing was changed");
        assert_eq!((repo.state(), fates(&repo)), (before, vec!["fixed".into(); 2]));
    }
}

#[test]
fn a_rewind_is_exact_under_line_end_conversion() {
    for committed in ["one\ntwo\n", "one\r\ntwo\r\n"] {
        let repo = Sandbox::with(&[("a.txt", committed)]);
        repo.sh("git config core.autocrlf true; rm a.txt; git checkout -q a.txt");
        repo.report(&[["a.txt", "R", "one", "ONE"]]);
        let before = repo.state();
        assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed"]);
        repo.fix(&["undo"]).ok();
        assert_eq!(repo.state(), before);
    }
}

/// One fix, whose commit has been amended without a change to its files.
fn amended_fix() -> Sandbox {
    let repo = three_fixes();
    repo.walk(NO_BAD, &["--limit", "1"]).ok();
    repo.sh("git commit -q --amend --no-edit --date=2001-02-03");
    repo
}

#[test]
fn work_that_was_amended_into_a_fix_is_not_undone_with_it() {
    let repo = amended_fix();
    repo.sh("echo mine >mine.txt; git add mine.txt; git commit -q --amend --no-edit");
    let before = repo.state();
    repo.fix(&["undo"]).exits(1).stderr_has("more than the fix");
    assert_eq!(repo.state(), before);
}

#[test]
fn a_fix_that_was_amended_without_new_work_is_undone() {
    let repo = amended_fix();
    repo.fix(&["undo"]).ok().stderr_has("took back");
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_fix_that_git_reverts_is_open_until_that_is_reverted_too() {
    let repo = three_fixes();
    repo.walk(NO_BAD, &[]).ok();
    for last in ["pending", "fixed"] {
        repo.sh("git revert --no-edit HEAD");
        assert_eq!(repo.fix(&["list", "--json"]).fates(), ["fixed", "regression", last]);
    }
}
