//! Working in a worktree of our own, and proving that the gates see it.

use std::process::Stdio;
use std::time::SystemTime;

use crate::keeping::crash;
use crate::sandbox::{Ran, Sandbox, eventually};
use crate::speed::{STRICT, numbered, verified};
use crate::walking::three_fixes;

const THERE: &str = "cd ~/.cache/git-fix/*/git-fix-main";

/// Staged and unstaged work, and a setup command that makes `built` and counts its runs.
fn with_work_and_setup() -> Sandbox {
    let repo = three_fixes();
    repo.sh("echo 'setup: echo >>~/setups; touch built' >.git-fix.yaml; echo wip >>b.txt; echo x >new; git add new");
    repo
}

/// Also shows a file that was rewritten with the same bytes.
fn state_and_times(repo: &Sandbox) -> (String, [SystemTime; 3]) {
    let modified = |file| repo.root.join(file).metadata().unwrap().modified().unwrap();
    (repo.state(), ["a.txt", "b.txt", "new"].map(modified))
}

#[test]
fn a_worktree_leaves_the_checkout_untouched_and_is_reused() {
    let repo = with_work_and_setup();
    let (before, gate) = (state_and_times(&repo), format!("test -f built && {STRICT}"));
    repo.walk(&gate, &["--worktree", "--limit", "1"]).ok().stderr_has("git merge fix/main");
    assert_eq!(repo.walk(&gate, &["--worktree"]).ok().fates(), ["fixed", "regression", "fixed"]);
    assert_eq!(state_and_times(&repo), before);
    assert_eq!(
        repo.sh(
            "git show fix/main:a.txt fix/main:b.txt; git worktree list | wc -l; wc -l <~/setups"
        ),
        "ONE\ntwo\nTHREE\n2\n2"
    );
}

#[test]
fn one_commits_a_new_file_in_the_worktree_and_leaves_the_checkout_untouched() {
    let repo = with_work_and_setup();
    let (before, gate) = (state_and_times(&repo), format!("test -f built && {STRICT}"));
    repo.walk(&gate, &["--worktree"]).ok();
    repo.fix(&["one", "-m", "Mine", "--yes", "--worktree", "--test", &gate, "--", "new"]).ok();
    assert_eq!(repo.sh("git show fix/main:new"), "x");
    assert_eq!(state_and_times(&repo), before);
}

#[test]
fn a_setup_that_fails_stops_the_walk_with_its_output() {
    let repo = three_fixes();
    repo.write(".git-fix.yaml", "setup: echo no network; false\n");
    repo.walk(STRICT, &["--worktree"]).exits(2).stderr_has("no network");
}

#[test]
fn gates_that_read_the_main_checkout_are_found_out() {
    for flags in [&["--worktree"][..], &["--jobs", "2"]] {
        let repo = three_fixes();
        repo.walk(&format!("cd ~/repo && {STRICT}"), flags)
            .exits(1)
            .stderr_has("do not test that tree");
        assert_eq!(repo.sh("git rev-list --count --branches; git status --porcelain"), "1");
    }
}

#[test]
fn neither_a_broken_test_file_nor_a_linter_proves_that_the_code_is_seen() {
    for flags in [&["--worktree"][..], &["--jobs", "2"]] {
        let repo = Sandbox::with(&[("a.txt", "one\n"), ("tests/t.txt", "two\n")]);
        repo.report(&[["a.txt", "R", "one", "BAD"], ["tests/t.txt", "R", "two", "2"]]);
        let tests =
            "! grep -q -e BAD -e '[(]' tests/t.txt ~/repo/a.txt && echo '1..1' && echo 'ok 1'";
        repo.walk(tests, flags).exits(1).stderr_has("do not test that tree");
        let both = [flags, &["--test", tests]].concat();
        repo.walk("! grep -q '[(]' a.txt", &both).exits(1).stderr_has("do not test that tree");
        assert_eq!(repo.sh("git rev-list --count --branches"), "1");
    }
}

#[test]
fn a_file_that_the_fixer_chose_is_probed_too() {
    let repo = three_fixes();
    let one = |flag| {
        let fixer = "echo more >>a.txt";
        repo.fix(&["one", "-ym", "Why", "--error", "x", "--fixer", fixer, "--test", "true", flag])
    };
    one("--worktree").exits(1).stderr_has("do not test that tree");
    one("--check-reach").ok();
    assert_eq!(verified(&repo, "--branches"), "none");
}

#[test]
fn fixes_in_a_file_that_no_gate_notices_say_so() {
    let repo = three_fixes();
    let ran = repo
        .walk("! grep -q -e BAD -e '[(]' a.txt", &["--check-reach"])
        .ok()
        .stderr_has("when b.txt is broken");
    assert_eq!(
        (ran.json()["summary"]["untested"].as_u64(), verified(&repo, "HEAD").as_str()),
        (Some(1), "each none")
    );
}

#[test]
fn a_group_with_an_unnoticed_file_says_that_it_is_untested() {
    let repo = numbered(4, |n| format!("new{n}"));
    repo.walk("! grep -q '[(]' 0.txt", &["--check-reach", "--group", "rule"]).ok();
    assert_eq!(verified(&repo, "HEAD"), "none");
}

#[test]
fn a_worktree_run_is_recovered_and_carries_on() {
    for step in (1..40).step_by(3) {
        let repo = three_fixes();
        let walk = ["walk", "../report.json", "--yes", "--worktree", "--test", STRICT];
        crash::dies_at(&repo, &walk, step);
        repo.fix(&["recover"]).ok();
        repo.fix(&walk).ok();
        assert_eq!(repo.sh("git show fix/main:a.txt fix/main:b.txt; git rev-list --count fix/main; git status --porcelain"), "ONE\ntwo\nTHREE\n3");
    }
}

/// The worktree's branch has a fix in the first line of `0.txt`, which the checkout lacks.
fn worktree_one_fix_ahead() -> Sandbox {
    let repo = numbered(20, |n| format!("new{n}"));
    repo.walk(STRICT, &["--worktree", "--limit", "1"]).ok();
    repo
}

fn one_in_worktree(repo: &Sandbox, file: &str) -> Ran {
    repo.fix(&["one", "-ym", "Mine", "--worktree", "--test", STRICT, "--", file])
}

#[test]
fn one_brings_only_the_users_edit_to_the_worktree() {
    let repo = worktree_one_fix_ahead();
    repo.sh("echo mine >>0.txt; echo BAD >new.txt");
    one_in_worktree(&repo, "0.txt").ok();
    assert_eq!(repo.sh("git show fix/main:0.txt | xargs"), "new0 old1. old2. old3. old4. mine");
}

#[test]
fn one_leaves_no_rejected_file_in_the_worktree() {
    let repo = worktree_one_fix_ahead();
    repo.sh("echo BAD >new.txt");
    one_in_worktree(&repo, "new.txt").exits(1);
    assert_eq!(repo.sh(&format!("{THERE}; git status --porcelain")), "");
}

#[test]
fn one_refuses_an_edit_that_collides_with_a_fix_in_the_worktree() {
    let repo = worktree_one_fix_ahead();
    repo.sh("sed -i s/old0/clash/ 0.txt");
    one_in_worktree(&repo, "0.txt").exits(1).stderr_has("collides");
}

#[test]
fn an_edit_in_the_worktree_is_kept() {
    let repo = three_fixes();
    repo.walk(STRICT, &["--worktree"]).ok();
    repo.sh(&format!("{THERE}; echo mine >>a.txt"));
    repo.walk(STRICT, &["--worktree"]).ok().stderr_has("a.txt was edited in the worktree");
    repo.sh("grep -q mine .git/fix/kept/*/a.txt");
}

#[test]
fn a_named_branch_is_worked_on_from_its_own_tip() {
    let repo = three_fixes();
    repo.sh("git branch release; git commit -q --allow-empty -m unreleased");
    repo.walk(STRICT, &["--worktree", "--branch", "release"])
        .ok()
        .stderr_has("lacks newer commits");
    assert_eq!(repo.sh("git log --format=%s release | cut -c1-4 | xargs"), "fix( fix( base");
}

#[test]
fn a_branch_that_is_checked_out_elsewhere_is_not_moved() {
    let places = [
        "git switch -qc theirs",
        "git worktree add -q -b theirs ../side",
        "git worktree add -q -b theirs ../side; cd ../side; ! git rebase -q --root -x false",
    ];
    for place in places {
        let repo = three_fixes();
        repo.sh(place);
        repo.walk(STRICT, &["--worktree", "--branch", "theirs"])
            .exits(1)
            .stderr_has("is checked out in");
        assert_eq!(repo.sh("git rev-list --count theirs; git status --porcelain"), "1", "{place}");
    }
}

#[test]
fn a_branch_that_is_checked_out_meanwhile_is_not_moved() {
    let repo = three_fixes();
    let gate = format!("git -C ~/repo switch -q --ignore-other-worktrees fix/main; {STRICT}");
    repo.walk(&gate, &["--worktree"]).exits(1).stderr_has("is checked out in");
    assert_eq!(repo.sh("git rev-list --count fix/main; git status --porcelain"), "1");
}

#[test]
fn uncommitted_settings_are_said_not_to_be_in_effect() {
    for flags in [&["--worktree"][..], &["--wip", "isolate"]] {
        let repo = three_fixes();
        repo.script("check", STRICT);
        repo.commit_all();
        repo.sh("echo >>check; echo 'line-length = 1' >ruff.toml; echo x >notes");
        repo.walk("./check", flags)
            .ok()
            .stderr_has("settings in check, ruff.toml are not in effect");
    }
}

#[test]
fn what_a_gate_rewrites_in_a_worktree_is_undone_before_its_next_run() {
    for (flags, branch) in [(&["--worktree"][..], "fix/main"), (&["--wip", "isolate"], "main")] {
        let repo = three_fixes();
        repo.write("deps.lock", "v1\n");
        repo.commit_all();
        let gate = format!("[ $(wc -l <deps.lock) = 1 ] && echo $$ >>deps.lock && {STRICT}");
        repo.walk(&gate, flags).ok().stderr_has("deps.lock was rewritten in the worktree");
        assert_eq!(verified(&repo, branch), "each each");
        assert_eq!(repo.sh(&format!("git show {branch}:deps.lock; git status --porcelain")), "v1");
    }
}

#[test]
fn hooks_in_an_ignored_folder_run_there_too() {
    let repo = three_fixes();
    repo.script(".husky/_/commit-msg", "echo Hooked: yes >>\"$1\"");
    repo.sh("echo '*' >.husky/_/.gitignore; git config core.hooksPath .husky/_");
    repo.walk(STRICT, &["--worktree"]).ok();
    assert_eq!(repo.sh("git log --format=%B fix/main | grep -c ^Hooked"), "2");
}

#[test]
fn a_run_that_is_killed_in_its_setup_shows_in_the_status_and_is_recovered() {
    let repo = three_fixes();
    repo.write(".git-fix.yaml", "setup: touch ~/began; exec sleep 600\n");
    let walk = ["walk", "../report.json", "--yes", "--worktree", "--test", STRICT];
    let mut walk =
        repo.command(crate::sandbox::BINARY).args(walk).stderr(Stdio::null()).spawn().unwrap();
    eventually("the setup", || repo.exists("../began"));
    let state = || repo.fix(&["status", "--json"]).json()["state"].clone();
    assert_eq!(state(), "running");
    walk.kill().and_then(|()| walk.wait()).unwrap();
    assert_eq!(state(), "stopped");
    repo.fix(&["recover"]).ok().stdout_has("1 command ended");
    repo.sh("git switch -q fix/main");
}

#[test]
fn a_hooks_path_into_dot_git_does_not_keep_a_worktree_from_opening_and_its_hooks_run() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.sh("git config core.hooksPath .git/hooks");
    repo.hook("pre-commit", "touch ~/ran");
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    repo.walk("grep -qix one a.txt", &["--wip", "isolate"]).ok();
    assert_eq!((repo.commits(), repo.exists("../ran")), (2, true));
}
