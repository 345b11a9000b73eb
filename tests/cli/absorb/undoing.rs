//! `undo` after an absorb, and what the ledger knows of the commits that were rewritten.

use super::{BOTH_ABSORBED, absorb, branch, commit, history, tip, two_mistakes};
use crate::sandbox::Sandbox;

#[test]
fn undo_puts_back_the_very_same_tip_under_the_work() {
    let repo = two_mistakes();
    repo.sh("echo staged >>b.txt; git add b.txt; echo more >>b.txt; sed -i s/^2$/mine/ a.txt");
    let before = repo.state();
    absorb(&repo, &[]).ok();
    repo.fix(&["undo"]).ok();
    assert_eq!(repo.state(), before);
}

#[test]
fn it_takes_the_commits_on_top_along_and_the_findings_can_be_absorbed_again() {
    let repo = branch(&[("a.txt", "use old; 1")], &[("one", &[("a.txt", "use old; 1; oops")])]);
    let before = repo.state();
    absorb(&repo, &["--all"]).ok();
    repo.fix(&["undo"]).ok();
    assert_eq!(repo.state(), before);
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["pending"; 2]);
    absorb(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt"), ["one: use old; 1; fine"]);
}

#[test]
fn two_absorbs_are_undone_one_after_the_other() {
    let repo = branch(&[], &[("one", &[("a.txt", "use os; 1; oops")])]);
    let first = tip(&repo);
    absorb(&repo, &["--rule", "TYPO"]).ok();
    let second = tip(&repo);
    absorb(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt"), ["one: 1; fine"]);
    for old in [second, first] {
        repo.fix(&["undo"]).ok();
        assert_eq!(tip(&repo), old);
    }
}

#[test]
fn after_a_later_commit_the_fixes_are_reverted_and_no_commit_is_lost() {
    let repo = two_mistakes();
    absorb(&repo, &[]).ok();
    commit(&repo, ("later", &[("c.txt", "c")]));
    let later = tip(&repo);
    repo.fix(&["undo"]).ok();
    assert_eq!(repo.sh("git rev-parse HEAD~"), later);
    assert_eq!(
        repo.sh("git status --porcelain; cat a.txt c.txt | xargs"),
        "use os 1 2 3 4 use re c"
    );
}

#[test]
fn one_absorbed_fix_never_takes_the_users_commit_along() {
    let repo = two_mistakes();
    let json = absorb(&repo, &[]).ok().json();
    let before = repo.state();
    repo.fix(&["undo", json["findings"][0]["id"].as_str().unwrap()]).exits(1).stderr_has("undo");
    assert_eq!(repo.state(), before);
}

/// The branch's last commit is a walk's fix of a review's finding.
fn with_an_earlier_fix() -> Sandbox {
    let repo = two_mistakes();
    repo.report(&[["b.txt", "R", "b", "B"]]);
    repo.walk("true", &[]).ok();
    repo
}

#[track_caller]
fn assert_fixed_by_the_tip(repo: &Sandbox) {
    let listed = repo.fix(&["list", "../report.json", "--json"]);
    assert_eq!(listed.fates(), ["fixed"]);
    assert_eq!(listed.json()["findings"][0]["commit"], tip(repo));
}

#[test]
fn the_ledgers_earlier_fixes_stay_fixed_through_an_absorb_and_its_undo() {
    let repo = with_an_earlier_fix();
    let before = tip(&repo);
    absorb(&repo, &[]).ok();
    assert_fixed_by_the_tip(&repo);
    repo.fix(&["undo"]).ok();
    assert_eq!(tip(&repo), before);
    assert_fixed_by_the_tip(&repo);
}

#[test]
fn an_earlier_fix_can_be_undone_in_the_new_history() {
    let repo = with_an_earlier_fix();
    absorb(&repo, &[]).ok();
    repo.sh("git fix undo $(git fix list ../report.json --format ids)");
    assert_eq!(history(&repo, "a.txt")[..3], BOTH_ABSORBED);
    assert_eq!(repo.sh("git show HEAD:b.txt"), "b");
}

#[test]
fn an_absorb_that_git_has_reset_away_leaves_its_findings_open() {
    let repo = two_mistakes();
    let old = tip(&repo);
    absorb(&repo, &[]).ok();
    repo.sh(&format!("git reset -q --hard {old}"));
    absorb(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt"), BOTH_ABSORBED);
}

#[test]
fn absorbed_fixes_stay_fixed_through_a_rebase() {
    let repo = two_mistakes();
    absorb(&repo, &[]).ok();
    repo.sh("git checkout -q main");
    commit(&repo, ("theirs", &[("c.txt", "c")]));
    repo.sh("git checkout -q topic; git rebase -q main");
    assert_eq!(repo.fix(&["summary", "--json"]).json()["summary"]["fixed"], 2);
}

#[test]
fn show_has_the_fix_and_not_the_commit_that_it_is_part_of() {
    let repo = two_mistakes();
    let json = absorb(&repo, &[]).ok().json();
    repo.fix(&["show", json["findings"][0]["id"].as_str().unwrap()]).ok().stdout_has("\n-use os\n");
}
