//! `--fixup`, and what git's own rebase makes of its commits.

use super::{LINTERS, branch, commit, configure, history, reasons, tip};
use crate::sandbox::{Ran, Sandbox};

/// The old tip must still be on the branch.
#[track_caller]
fn fixup(repo: &Sandbox) -> Ran {
    let (old, ran) = (tip(repo), repo.fix(&["lint", "--fixup", "--yes", "--json"]).ok());
    repo.sh(&format!("git merge-base --is-ancestor {old} HEAD"));
    ran
}

/// It must not stop, nor change the tip's files.
#[track_caller]
pub fn squash(repo: &Sandbox) {
    let tree = repo.sh("git rev-parse HEAD^{tree}");
    repo.sh("GIT_SEQUENCE_EDITOR=: GIT_EDITOR=: git rebase -qi --autosquash main");
    assert_eq!(repo.sh("git rev-parse HEAD^{tree}"), tree);
}

fn subjects(repo: &Sandbox) -> String {
    repo.sh("git log --reverse --format=%s main.. | paste -sd,")
}

fn far_apart(first: &str, second: &str) -> Sandbox {
    branch(
        &[],
        &[
            (first, &[("a.txt", "use os; 1; 2; 3; 4")]),
            (second, &[("a.txt", "use os; 1; 2; 3; 4; 5; use re")]),
        ],
    )
}

#[test]
fn each_target_gets_a_fixup_commit_which_git_squashes() {
    let repo = far_apart("one", "two");
    fixup(&repo).stderr_has("git rebase -i --autosquash");
    assert_eq!(subjects(&repo), "one,two,fixup! one,fixup! two");
    squash(&repo);
    assert_eq!(history(&repo, "a.txt"), ["one: 1; 2; 3; 4", "two: 1; 2; 3; 4; 5"]);
}

#[test]
fn a_subject_that_two_commits_have_does_not_mislead_git() {
    let repo = far_apart("wip", "wip");
    fixup(&repo);
    squash(&repo);
    assert_eq!(history(&repo, "a.txt"), ["wip: 1; 2; 3; 4", "wip: 1; 2; 3; 4; 5"]);
}

#[test]
fn a_target_that_is_itself_a_fixup_is_squashed_along() {
    let repo = far_apart("one", "fixup! one");
    fixup(&repo);
    squash(&repo);
    assert_eq!(history(&repo, "a.txt"), ["one: 1; 2; 3; 4; 5"]);
}

#[test]
fn of_adjacent_lines_from_two_commits_one_gets_an_ordinary_commit_with_the_reason() {
    let repo = branch(
        &[],
        &[
            ("one", &[("a.txt", "use os; 1; 2; 3")]),
            ("two", &[("a.txt", "use os; use re; 1; 2; 3; 4")]),
        ],
    );
    let ran = fixup(&repo);
    assert!(reasons(&ran)[0].contains("would conflict"), "{ran}");
    assert!(repo.sh("git log -1 --format=%b").contains("would conflict"));
    squash(&repo);
    let history = history(&repo, "a.txt");
    assert_eq!(history[..2], ["one: use os; 1; 2; 3", "two: use os; 1; 2; 3; 4"]);
    assert!(history[2].ends_with(": 1; 2; 3; 4"), "{history:?}");
}

#[test]
fn a_fixup_that_would_empty_its_commit_and_so_stop_the_rebase_is_not_made() {
    let repo = branch(&[("a.txt", "1")], &[("one", &[("a.txt", "use os; 1")])]);
    assert!(reasons(&fixup(&repo))[0].contains("empty"));
    squash(&repo);
    assert_eq!(repo.read("a.txt"), "1\n");
}

#[test]
fn a_rename_in_between_does_not_stop_the_rebase() {
    for linter in LINTERS {
        let repo = branch(&[], &[("one", &[("a.txt", "use os; 1; 2; 3; 4; 5; 6; 7; 8; 9")])]);
        configure(&repo, linter, "");
        repo.sh("git mv a.txt b.txt");
        commit(&repo, ("two", &[]));
        fixup(&repo);
        squash(&repo);
        assert_eq!(history(&repo, "a.txt"), ["one: 1; 2; 3; 4; 5; 6; 7; 8; 9", "two:"]);
    }
}

#[test]
fn undo_takes_them_back() {
    let repo = far_apart("one", "two");
    let before = repo.state();
    fixup(&repo);
    repo.fix(&["undo"]).ok();
    assert_eq!(repo.state(), before);
}

#[test]
fn the_users_own_fixups_are_in_the_order_that_git_gives_them() {
    for name in ["one", "$(git rev-parse HEAD~)"] {
        let repo = branch(&[], &[("one", &[("a.txt", "oops 1")])]);
        repo.sh("echo oops 2 >>a.txt; git commit -qam 'fixup! one'");
        repo.sh(&format!("echo oops 3 >>a.txt; git commit -qam \"fixup! {name}\""));
        repo.sh("echo oops 4 >>a.txt; git commit -qam \"fixup! $(git rev-parse HEAD)\"");
        let ran = fixup(&repo);
        assert!(!ran.err.contains("empty"), "{ran}");
        squash(&repo);
        assert_eq!(repo.read("a.txt"), "fine 1\nfine 2\nfine 3\nfine 4\n");
    }
}
