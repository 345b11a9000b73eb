//! What a rewritten commit keeps, and the hooks that hear of it.

use super::{BOTH_ABSORBED, absorb, branch, commit, history, logged, two_mistakes};
use crate::sandbox::Sandbox;

/// Each commit of the branch as git stores it, without its tree and its parent.
fn headers_and_messages(repo: &Sandbox) -> Vec<u8> {
    let script = "for c in $(git rev-list main..); do git cat-file commit $c | sed 1,2d; done";
    repo.command("sh").args(["-c", script]).output().unwrap().stdout
}

#[test]
fn subjects_bodies_authors_and_dates_stay_to_the_byte() {
    let repo = branch(&[], &[]);
    repo.sh(r"printf 'use os\n1\n' >a.txt; git add a.txt
        export GIT_AUTHOR_DATE='1000000000 +0545' GIT_COMMITTER_DATE='1100000000 -0330'
        printf 'one \n\n\n# kept\n\nSigned-off-by: Tester <t@example.invalid>' | git commit -qF- --cleanup=verbatim
        echo 2 >>a.txt; printf 'caf\351\n' | git -c i18n.commitEncoding=ISO-8859-1 commit -qaF-
        git commit -q --allow-empty --allow-empty-message -m ''");
    let before = headers_and_messages(&repo);
    absorb(&repo, &[]).ok();
    assert_eq!(repo.sh("git show HEAD~2:a.txt"), "1");
    assert_eq!(headers_and_messages(&repo), before);
}

#[test]
fn notes_of_every_kind_stay() {
    let repo = two_mistakes();
    repo.sh("git notes add -m plain HEAD~2; git notes --ref review add -m reviewed HEAD");
    absorb(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt"), BOTH_ABSORBED);
    assert_eq!(
        repo.sh("git notes show HEAD~2; git notes --ref review show HEAD"),
        "plain\nreviewed"
    );
}

const SIGNER: &str = r"sum=$(cksum); printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo $sum";

fn signatures(repo: &Sandbox) -> String {
    repo.sh(
        "for c in $(git rev-list main..); do git cat-file commit $c | grep '^gpgsig' || :; done",
    )
}

#[test]
fn commits_are_signed_if_git_would_sign_them() {
    let repo = two_mistakes();
    repo.script("../signer", SIGNER);
    repo.sh("git config gpg.program ~/signer; git config commit.gpgSign true");
    absorb(&repo, &[]).ok();
    let due = "for c in $(git rev-list main..); do
        echo gpgsig $(git cat-file commit $c | grep -v '^gpgsig' | cksum); done";
    assert_eq!(signatures(&repo), repo.sh(due));
}

#[test]
fn an_old_signature_is_never_carried_over() {
    let repo = two_mistakes();
    repo.script("../signer", SIGNER);
    repo.sh("git -c gpg.program=$HOME/signer commit -q --amend --no-edit -S");
    assert_ne!(signatures(&repo), "");
    absorb(&repo, &[]).ok();
    assert_eq!(signatures(&repo), "");
}

#[test]
fn a_signer_that_fails_leaves_all_as_it_was() {
    let repo = two_mistakes();
    repo.sh("git config gpg.program false; git config commit.gpgSign true; echo mine >>b.txt");
    let before = repo.state();
    absorb(&repo, &[]).exits(128).stderr_has("sign");
    assert_eq!(repo.state(), before);
}

#[test]
fn post_rewrite_gets_every_old_and_new_id_once_the_branch_has_moved() {
    let repo = two_mistakes();
    repo.hook("post-rewrite", "{ echo $1; cat; git rev-parse HEAD; } >>~/heard");
    repo.sh("git rev-list --reverse main.. >~/old");
    absorb(&repo, &[]).ok();
    let due =
        "echo rebase; git rev-list --reverse main.. | paste -d' ' ~/old -; git rev-parse HEAD";
    assert_eq!(repo.sh("cat ~/heard"), repo.sh(due));
}

#[test]
fn the_branch_moves_once() {
    let repo = two_mistakes();
    let count = || repo.sh("git reflog topic | wc -l").trim().parse::<usize>().unwrap();
    let before = count();
    repo.hook("post-commit", "echo >>~/committed");
    absorb(&repo, &[]).ok();
    assert_eq!(count(), before + 1);
    assert!(logged(&repo, "committed").is_empty());
}

#[test]
fn a_hook_that_lints_and_the_guard_let_it_through() {
    let repo = two_mistakes();
    repo.hook("pre-commit", "[ \"$(~/linter *.txt)\" = '[]' ]");
    repo.fix(&["hook", "install"]).ok();
    absorb(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt"), BOTH_ABSORBED);
}

/// Its second and third commits are `git fix one`'s, and say that they were tested.
fn with_tested_commits() -> Sandbox {
    let repo = branch(&[], &[("one", &[("a.txt", "oops")])]);
    repo.sh(
        "for name in two three; do echo $name >$name; git fix one --yes -m $name -- $name; done",
    );
    assert_eq!(verified(&repo), "each\neach");
    repo
}

fn verified(repo: &Sandbox) -> String {
    repo.sh("git log --reverse --format=%B main.. | sed -n 's/^Fix-Verified: //p'")
}

#[test]
fn a_commit_that_is_no_longer_tested_as_it_is_stops_saying_so() {
    let repo = with_tested_commits();
    absorb(&repo, &[]).ok();
    assert_eq!(verified(&repo), "batch\neach");
}

#[test]
fn one_that_is_tested_anew_goes_on_saying_so() {
    let repo = with_tested_commits();
    absorb(&repo, &["--strategy", "each"]).ok();
    assert_eq!(verified(&repo), "each\neach");
}

#[test]
fn with_no_tests_none_says_that_it_was_tested() {
    let repo = with_tested_commits();
    absorb(&repo, &["--no-test"]).ok();
    assert_eq!(verified(&repo), "none\nnone");
}

#[test]
fn uncommitted_work_is_as_it_was_and_staged_as_it_was() {
    for flags in [&[][..], &["--wip", "isolate"], &["--strategy", "each"]] {
        let repo = two_mistakes();
        commit(&repo, ("four", &[("gone.txt", "gone")]));
        repo.sh("echo stashed >>b.txt; git stash -q; echo staged >>b.txt; rm gone.txt
            sed -i 's/^2$/use mine/' a.txt; git add a.txt b.txt; sed -i 's/^3$/oops/' a.txt
            echo new >new; echo soon >soon; git add -N soon");
        let state =
            "git status --porcelain; git stash list --format=%H; git diff -U0 | grep '^[-+]'
            git diff --cached -U0 | grep '^[-+]'; cat new";
        let before = repo.sh(state);
        absorb(&repo, flags).ok();
        assert_eq!(history(&repo, "a.txt")[..3], BOTH_ABSORBED);
        assert_eq!(repo.sh(state), before);
    }
}

#[test]
fn a_pre_rebase_hook_can_forbid_it() {
    let repo = two_mistakes();
    repo.hook("pre-rebase", "echo $1 >~/upstream; echo it is published >&2; exit 1");
    let before = repo.state();
    absorb(&repo, &[]).exits(1).stderr_has("it is published").stderr_has("--no-hooks");
    assert_eq!(repo.state(), before);
    assert_eq!(repo.sh("cat ~/upstream"), repo.sh("git rev-parse main"));
}

#[test]
fn an_edit_of_the_pre_commit_hook_is_named() {
    let repo = two_mistakes();
    repo.hook("pre-commit", "sed -i s/^4$/four/ a.txt; git add a.txt");
    absorb(&repo, &[]).ok().stderr_has("the pre-commit hook also edited a.txt");
    assert_eq!(repo.sh("git status --porcelain; git show HEAD:a.txt | xargs"), "1 2 3 four");
}
