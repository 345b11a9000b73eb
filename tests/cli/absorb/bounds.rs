//! Which commits may be rewritten.

use super::{BOTH_ABSORBED, absorb, branch, commit, history, reasons, short, tip, two_mistakes};
use crate::sandbox::Sandbox;

/// In `two_mistakes`, the first commit must stay, for a reason that has these words.
#[track_caller]
fn assert_first_commit_stays(repo: &Sandbox, words: &str) {
    let first = short(repo, "HEAD~2");
    let ran = absorb(repo, &[]).ok();
    let history = history(repo, "a.txt");
    assert_eq!(history[1..3], ["two: use os; 1; 2; 3; 4", "three: use os; 1; 2; 3; 4"]);
    assert!(history[3].ends_with(": 1; 2; 3; 4"), "{history:?}");
    assert_eq!(short(repo, "HEAD~3"), first);
    assert!(reasons(&ran)[0].contains(words), "{ran}");
}

fn by_another_author(repo: &Sandbox, subject: &str) {
    repo.sh(&format!(
        "git rebase -q main --exec 'git log -1 --format=%s | grep -qvx {subject} ||
            git commit -q --amend --no-edit --author \"Other <other@example.invalid>\"'"
    )
    .replace("||\n", "|| "));
}

#[test]
fn another_authors_commit_stays() {
    let repo = two_mistakes();
    by_another_author(&repo, "one");
    assert_first_commit_stays(&repo, "which is by Other");
}

#[test]
fn so_do_the_users_own_commits_below_it() {
    let repo = two_mistakes();
    by_another_author(&repo, "three");
    let before = tip(&repo);
    absorb(&repo, &[]).ok();
    assert_eq!(repo.sh("git rev-parse HEAD~"), before);
    assert_eq!(repo.read("a.txt"), "1\n2\n3\n4\n");
}

#[test]
fn a_name_that_the_mailmap_gives_to_the_user_is_the_users() {
    let repo = two_mistakes();
    by_another_author(&repo, "one");
    repo.write("../mailmap", "Tester <tester@example.invalid> Other <other@example.invalid>\n");
    repo.sh("git config mailmap.file ~/mailmap");
    absorb(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt"), BOTH_ABSORBED);
    assert_eq!(repo.sh("git log -1 --format=%an HEAD~2"), "Other");
}

#[test]
fn a_commit_that_another_local_branch_holds_stays() {
    let repo = two_mistakes();
    repo.sh("git branch below HEAD~2");
    assert_first_commit_stays(&repo, "the branch below holds");
}

#[test]
fn a_branch_that_is_made_during_the_tests_counts() {
    let repo = two_mistakes();
    repo.script("../gate", "git branch below topic~2 2>/dev/null; true");
    assert_first_commit_stays(&repo, "the branch below holds");
}

#[test]
fn the_default_branchs_commits_stay_whatever_since_says() {
    let repo = two_mistakes();
    repo.sh("git tag start main; git branch -f main HEAD~2");
    let ran = absorb(&repo, &["--since", "start"]).ok();
    assert_eq!(repo.sh("git merge-base main HEAD"), repo.sh("git rev-parse main"));
    assert_eq!(history(&repo, "a.txt")[0], "two: use os; 1; 2; 3; 4");
    assert_eq!(reasons(&ran).len(), 1);
}

#[test]
fn on_the_default_branch_nothing_is_rewritten() {
    let repo = two_mistakes();
    repo.sh("git checkout -q main; git tag start; git merge -q topic; git branch -qD topic");
    let before = tip(&repo);
    absorb(&repo, &["--since", "start"]).ok();
    assert_eq!(repo.sh("git rev-parse HEAD~"), before);
}

#[test]
fn a_merge_stays_and_the_commits_after_it_get_their_fixes() {
    let repo = branch(&[], &[("one", &[("a.txt", "use os; 1")])]);
    repo.sh("git checkout -q main");
    commit(&repo, ("theirs", &[("c.txt", "c")]));
    repo.sh("git checkout -q topic; git merge -q -m merge main");
    let merge = tip(&repo);
    commit(&repo, ("two", &[("a.txt", "use os; 1; oops")]));
    let ran = absorb(&repo, &[]).ok();
    assert_eq!(repo.sh("git rev-parse HEAD~2"), merge);
    assert_eq!(history(&repo, "a.txt")[2], "two: use os; 1; fine");
    assert_eq!(repo.read("a.txt"), "1\nfine\n");
    assert!(reasons(&ran)[0].contains("already in the merge"), "{ran}");
}

fn pushed(revision: &str) -> Sandbox {
    let repo = branch(&[], &[("one", &[("b.txt", "b")]), ("two", &[("a.txt", "oops")])]);
    repo.sh(&format!(
        "git init -q --bare ~/remote; git remote add origin ~/remote
        git push -q origin main {revision}:refs/heads/topic; git branch -qu origin/topic"
    ));
    repo
}

#[test]
fn pushed_commits_are_rewritten_and_the_next_push_is_said_to_need_force() {
    let repo = pushed("HEAD");
    repo.fix(&["lint", "--absorb", "--dry-run"]).ok().stderr_has("--force-with-lease");
    let ran = absorb(&repo, &[]).ok().stderr_has("--force-with-lease");
    assert_eq!(ran.json()["needs_force_push"], true);
    assert_eq!(history(&repo, "a.txt"), ["one:", "two: fine"]);
    repo.sh("! git push -q && git push -q --force-with-lease");
}

#[test]
fn that_is_not_said_if_the_pushed_commits_stay() {
    let repo = pushed("HEAD~");
    let ran = absorb(&repo, &[]).ok();
    assert!(!ran.err.contains("force"), "{ran}");
    repo.sh("git push -q");
}

#[test]
fn a_commit_that_is_made_during_the_tests_is_kept() {
    let repo = two_mistakes();
    let commit = "echo late >late; git add late; git commit -qm late -- late";
    repo.script("../gate", &format!("[ -e late ] || {{ {commit}; }}"));
    absorb(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt"), [&BOTH_ABSORBED[..], &["late: 1; 2; 3; 4"]].concat());
    assert_eq!(repo.sh("git status --porcelain; git show HEAD:late"), "late");
}

#[test]
fn flags_that_do_not_go_with_it_are_refused() {
    let repo = two_mistakes();
    repo.report(&[["a.txt", "R", "use os", "0"]]);
    let before = repo.state();
    for (command, words) in [
        ("lint --absorb --fixup", "--fixup"),
        ("lint --absorb --worktree", "--worktree"),
        ("lint --absorb --branch new", "--branch"),
        ("lint --strategy each", "--absorb"),
        ("walk --absorb --step", "--step"),
        ("walk --absorb ../report.json", "--from"),
    ] {
        repo.run(&format!("git fix {command} --yes")).exits(2).stderr_has(words);
    }
    assert_eq!(repo.state(), before);
}
