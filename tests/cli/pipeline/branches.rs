//! A finding is fixed on a branch only if that branch holds its fix.

use super::two_files;
use crate::sandbox::Sandbox;

fn fates(repo: &Sandbox) -> Vec<String> {
    repo.fix(&["list", "../report.json", "--json"]).ok().fates()
}

/// Both findings are fixed on `topic`, which is checked out. `main` has moved on without them.
fn fixed_on_topic() -> Sandbox {
    let repo = two_files(&["a.txt", "b.txt"]);
    repo.sh("git branch topic; echo more >c.txt; git add c.txt; git commit -qm more; git switch -q topic");
    repo.walk("true", &[]).ok();
    repo
}

fn fixed_on_both() -> Sandbox {
    let repo = fixed_on_topic();
    repo.sh("git switch -q main");
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed"; 2]);
    repo
}

#[test]
fn a_fix_on_another_branch_leaves_the_finding_pending() {
    let repo = fixed_on_topic();
    repo.sh("git switch -q main");
    assert_eq!(fates(&repo), ["pending"; 2]);
}

#[test]
fn each_branch_names_its_own_commits() {
    let repo = fixed_on_both();
    for branch in ["topic", "main"] {
        repo.sh(&format!("git switch -q {branch}"));
        let listed = repo.fix(&["list", "--json"]).json();
        assert_eq!(listed["findings"][1]["commit"], repo.sh("git rev-parse HEAD"));
    }
}

#[test]
fn undo_takes_back_the_whole_walk_of_this_branch_and_nothing_of_the_other() {
    let repo = fixed_on_both();
    repo.sh("git switch -q topic");
    repo.fix(&["undo"]).ok();
    assert_eq!((repo.commits(), fates(&repo)), (1, vec!["pending".to_owned(); 2]));
    repo.sh("git switch -q main");
    assert_eq!(fates(&repo), ["fixed"; 2]);
    repo.fix(&["undo"]).ok();
    assert_eq!(repo.sh("cat a.txt b.txt c.txt"), "old\nold\nmore");
}

#[test]
fn a_rebased_fix_stays_fixed_after_its_old_commit_is_gone() {
    let repo = fixed_on_topic();
    repo.sh("git rebase -q main; git reflog expire --expire=now --all; git gc -q --prune=now");
    assert_eq!(fates(&repo), ["fixed"; 2]);
}

#[test]
fn a_rebased_walk_is_undone() {
    let repo = fixed_on_topic();
    repo.sh("git rebase -q main");
    repo.fix(&["undo"]).ok();
    assert_eq!(repo.sh("git rev-parse HEAD"), repo.sh("git rev-parse main"));
}

#[test]
fn a_squash_that_keeps_the_messages_stays_fixed() {
    let repo = fixed_on_topic();
    repo.sh("git switch -q main; git merge -q --squash topic; git commit -q --no-edit");
    assert_eq!(fates(&repo), ["fixed"; 2]);
}

#[test]
fn a_squash_with_a_new_message_stays_fixed() {
    let repo = fixed_on_topic();
    repo.sh("git switch -q main; git merge -q --squash topic; git commit -qm 'Tidy up'");
    assert_eq!(fates(&repo), ["fixed"; 2]);
}

#[test]
fn a_picked_fix_counts_and_the_one_left_behind_does_not() {
    let repo = fixed_on_topic();
    repo.sh("git switch -q main; git cherry-pick topic");
    assert_eq!(fates(&repo), ["pending", "fixed"]);
}

const CRITICAL: &str = "## R-1: It is old (critical)\n\n`a.txt:1` is old.\n";

#[test]
fn check_fails_until_the_worktrees_fix_is_merged() {
    let repo = two_files(&[]);
    repo.write("../review.md", CRITICAL);
    repo.run("git fix walk ../review.md --yes --worktree --no-test --fixer 'echo new >a.txt'");
    assert_eq!(repo.sh("git show fix/main:a.txt"), "new");
    repo.fix(&["check", "../review.md"]).exits(1);
    repo.sh("git merge -q fix/main");
    repo.fix(&["check", "../review.md"]).ok();
}

#[test]
fn a_written_status_stands_in_a_clone_that_lacks_its_commit() {
    let repo = two_files(&[]);
    repo.write("../review.md", format!("{CRITICAL}\nStatus: pending\n"));
    repo.sh("git clone -q . ../clone");
    repo.sh("git fix walk ../review.md --yes --no-test --fixer 'echo new >a.txt'");
    let listed = repo.run("cd ../clone; git fix list ../review.md --json").ok();
    assert_eq!(listed.fates(), ["fixed"]);
}

#[test]
fn a_written_status_does_not_stand_on_a_branch_that_is_known_to_lack_its_commit() {
    let repo = two_files(&[]);
    repo.write("../review.md", format!("{CRITICAL}\nStatus: pending\n"));
    repo.sh("git switch -qc topic");
    repo.sh("git fix walk ../review.md --yes --no-test --fixer 'echo new >a.txt'");
    repo.sh("git switch -q main");
    repo.fix(&["check", "../review.md"]).exits(1);
}

const COLLECT: &str = "git reflog expire --expire=now --all; git gc -q --prune=now";

fn squashed_and_collected() -> Sandbox {
    let repo = fixed_on_topic();
    repo.sh("git switch -q main; git merge -q --squash topic; git commit -qm 'Tidy up'");
    repo.sh(&format!("git branch -qD topic; {COLLECT}"));
    repo
}

#[test]
fn a_squashed_fix_stays_fixed_after_its_commit_is_gone() {
    assert_eq!(fates(&squashed_and_collected()), ["fixed"; 2]);
}

#[test]
fn a_squashed_fix_stays_fixed_when_its_line_is_edited_and_not_when_it_is_taken_back() {
    let repo = squashed_and_collected();
    repo.sh("echo newer >a.txt; echo old >b.txt; git commit -qam later");
    assert_eq!(fates(&repo), ["fixed", "pending"]);
}

#[test]
fn another_edit_of_the_line_is_not_the_fix() {
    let repo = fixed_on_topic();
    repo.sh("git switch -q main; echo other >a.txt; git commit -qam other");
    assert_eq!(fates(&repo), ["pending"; 2]);
}

#[test]
fn a_written_status_does_not_come_back_when_a_dropped_commit_is_collected() {
    let repo = two_files(&[]);
    repo.write("../review.md", format!("{CRITICAL}\nStatus: pending\n"));
    repo.sh("git fix walk ../review.md --yes --no-test --fixer 'echo new >a.txt'");
    repo.sh(&format!("git reset -q --hard HEAD^; {COLLECT}"));
    repo.fix(&["check", "../review.md"]).exits(1);
}

#[test]
fn reverting_a_merge_opens_its_findings() {
    let repo = fixed_on_topic();
    repo.sh("git switch -q main; git merge -q --no-edit topic; git revert -m 1 --no-edit HEAD");
    assert_eq!(fates(&repo), ["pending"; 2]);
}

#[test]
fn a_walk_is_undone_whole_though_another_branch_was_given_the_same_commit() {
    let repo = two_files(&["a.txt", "b.txt"]);
    repo.sh("export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
        git branch other; git fix walk ../report.json --yes --test true
        git switch -q other; git fix walk ../report.json --yes --test true --limit 1
        git merge-base --is-ancestor other main; git switch -q main; git fix undo");
    assert_eq!(repo.commits(), 1);
}
