//! `--wip isolate`: fixes land on the user's branch while their work is left alone.

use super::{LINES, assert_work_on, dirty, kept};
use crate::sandbox::{Ran, Sandbox};
use crate::speed::{STRICT, verified};

const EDIT: &str = "edit() { sed \"s/$2/$3/\" $1 >~/edited; cat ~/edited >$1; }";

fn isolate(repo: &Sandbox, gate: &str, more: &[&str]) -> Ran {
    repo.walk(gate, &[&["--wip", "isolate"], more].concat())
}

/// A gate that runs `script` in the checkout, the first time that it sees the fix of `dirty`.
fn meanwhile(script: &str) -> String {
    format!(
        "if grep -q ONE a.txt && mkdir ~/once; then ({EDIT}; cd ~/repo; {script}); fi; {STRICT}"
    )
}

#[test]
fn a_fix_is_merged_into_the_work_and_no_other_file_is_touched() {
    let (repo, stat) = (dirty(), "stat -c '%n %i %y %z' ~/repo/b.txt ~/repo/c.txt ~/repo/notes");
    repo.sh(&format!("{stat} >../before"));
    let gate = format!(
        "{stat} | cmp - ~/before && ! grep -q -e staged -e edited *.txt && [ ! -e notes ] && {STRICT}"
    );
    assert_eq!(isolate(&repo, &gate, &[]).ok().fates(), ["fixed"]);
    assert_work_on(&repo, "ONE");
    repo.sh(&format!("{stat} | cmp - ../before; [ ! -e .git/fix/main/wip ]"));
    assert_eq!(
        (verified(&repo, "main"), repo.sh("git branch --format='%(refname)'")),
        ("each".into(), "refs/heads/main".into())
    );
}

#[test]
fn a_failing_fix_never_reaches_the_checkout() {
    let repo = dirty();
    let before = repo.state();
    let gate =
        format!("grep -l -e ONE -e '[(]' ~/repo/a.txt >>~/seen; ! grep -q ONE a.txt && {STRICT}");
    assert_eq!(isolate(&repo, &gate, &[]).ok().fates(), ["regression"]);
    assert_eq!((repo.state(), repo.read("../seen")), (before, String::new()));
}

#[test]
fn a_fix_is_merged_into_a_file_that_is_edited_and_staged_meanwhile() {
    let repo = dirty();
    isolate(&repo, &meanwhile("edit a.txt two 2; git add a.txt; edit a.txt four 4"), &[]).ok();
    let staged = LINES.replace("one", "ONE").replace("two", "2") + "staged\nunstaged\n";
    assert_eq!(repo.sh("git show :a.txt") + "\n", staged);
    assert_eq!(repo.read("a.txt"), staged.replace("four", "4"));
    assert_eq!(repo.sh("git show HEAD:a.txt") + "\n", LINES.replace("one", "ONE"));
    assert_eq!(verified(&repo, "main"), "each");
}

#[test]
fn a_collision_that_is_typed_meanwhile_defers_only_that_fix() {
    let collisions =
        ["edit a.txt one uno", "edit a.txt one uno; git add a.txt; edit a.txt uno one", "rm a.txt"];
    for collision in collisions {
        let repo = dirty();
        repo.report(&[["a.txt", "R", "one", "ONE"], ["c.txt", "R", "one", "ONE"]]);
        let script = format!("{collision}; {{ cat a.txt; git show :a.txt; }} >~/typed");
        let ran = isolate(&repo, &meanwhile(&script), &["--strategy", "batch"]).ok();
        assert_eq!(ran.fates(), ["wip-conflict", "fixed"], "{collision}");
        repo.sh("{ cat a.txt || :; git show :a.txt; } | cmp - ../typed");
        assert_eq!(kept(&repo), [""; 0]);
    }
}

#[test]
fn a_program_that_holds_the_fixed_file_open_keeps_writing_to_it() {
    for mode in ["isolate", "stash"] {
        let repo = dirty();
        let walk = format!("git fix walk ../report.json --yes --wip {mode} --test \"{STRICT}\"");
        repo.sh(&format!("exec 7>>a.txt; {walk}; echo after >&7"));
        assert_eq!(repo.read("a.txt"), LINES.replace("one", "ONE") + "staged\nunstaged\nafter\n");
    }
}

#[test]
fn an_import_that_the_work_has_begun_to_use_is_not_removed() {
    for mode in ["isolate", "stash"] {
        let repo = Sandbox::with(&[("a.txt", "import os\nimport re\nx = 1\n")]);
        repo.report(&[["a.txt", "R", "import os\n", ""], ["a.txt", "R", "import re\n", ""]]);
        repo.sh("echo y = os.sep >>a.txt");
        assert_eq!(repo.walk(STRICT, &["--wip", mode]).ok().fates(), ["wip-conflict", "fixed"]);
    }
}

#[test]
fn a_save_from_a_buffer_without_the_fix_stays_and_is_named() {
    let repo = dirty();
    repo.report(&[["a.txt", "R", "one", "ONE"], ["c.txt", "R", "two", "TWO"]]);
    repo.sh("cp a.txt ../buffer");
    let gate = format!("! grep -q TWO c.txt || cp ~/buffer ~/repo/a.txt; {STRICT}");
    isolate(&repo, &gate, &[]).ok().stderr_has("a.txt was saved without a fix that is committed");
    assert_eq!(repo.read("a.txt"), repo.read("../buffer"));
}

#[test]
fn a_commit_made_meanwhile_holds_no_fix_and_is_tested_under_it() {
    let repo = dirty();
    let gate = meanwhile("git commit -qam mine") + " && cat *.txt | cksum >>~/tested";
    assert_eq!(isolate(&repo, &gate, &[]).ok().fates(), ["fixed"]);
    assert_eq!(repo.sh("git show HEAD~:a.txt | head -n1; git status --porcelain"), "one\n?? notes");
    repo.sh("grep -qx \"$(cat *.txt | cksum)\" ../tested");
}

#[test]
fn publish_works_meanwhile() {
    let repo = dirty();
    isolate(&repo, &meanwhile("git fix publish -m mine -- b.txt notes"), &[]).ok();
    assert_eq!(repo.sh("git log -2 --format= --name-only | xargs"), "a.txt b.txt notes");
    assert_work_on(&repo, "ONE");
}

#[test]
fn nothing_is_committed_after_a_switch_of_branch() {
    let repo = dirty();
    isolate(&repo, &meanwhile("git switch -qc other"), &[])
        .exits(1)
        .stderr_has("from main to other");
    assert_work_on(&repo, "one");
}

#[test]
fn a_gate_that_reads_the_checkout_is_refused_with_the_ways_out() {
    let elsewhere = format!("cd ~/repo && {STRICT}");
    let tests = format!("{STRICT} && echo 1..1 && echo ok 1");
    for beside in [&[][..], &["--test", STRICT], &["--test", &tests]] {
        let repo = dirty();
        let before = repo.state();
        let ran = isolate(&repo, &elsewhere, beside).exits(1);
        assert_eq!(ran.json()["error"]["code"], "gates-miss-worktree");
        ran.stderr_has("--wip stash").stderr_has("setup:");
        assert_eq!(repo.state(), before);
    }
}

#[test]
fn what_an_earlier_run_left_in_the_worktree_helps_no_fix() {
    let repo = dirty();
    isolate(&repo, &format!("touch helper; ! grep -q ONE a.txt && {STRICT}"), &[]).ok();
    let gate = format!("{STRICT} && {{ ! grep -q ONE a.txt || [ -e helper ]; }}");
    assert_eq!(isolate(&repo, &gate, &[]).ok().fates(), ["regression"]);
    assert_eq!(repo.sh("git worktree list | wc -l"), "2");
}

#[test]
fn it_is_the_default_among_other_writers() {
    let repo = dirty();
    repo.sh("GIT_FIX_WRITER=other git fix claim b.txt");
    repo.walk(STRICT, &[]).ok().stderr_has(
        "another writer, other, is at work in this checkout, so this run uses `--wip isolate`",
    );
    assert_work_on(&repo, "ONE");
}

#[test]
fn a_stash_that_was_asked_for_is_still_refused_among_other_writers() {
    for (config, flags) in [("{}", &["--wip", "stash"][..]), ("wip: {mode: stash}", &[])] {
        let repo = dirty();
        repo.write(".git-fix.yaml", config);
        repo.sh("GIT_FIX_WRITER=other git fix claim b.txt");
        assert_eq!(repo.walk(STRICT, flags).exits(1).json()["error"]["code"], "other-writers");
    }
}

#[test]
fn a_linter_runs_on_the_committed_files_in_each_round() {
    let repo = dirty();
    repo.script(
        "../lint",
        "grep -l staged *.txt >>~/seen
        for step in one:two two:2; do
            sed -n \"1s/^${step%:*}$/${step#*:}/p\" c.txt | grep -q . || continue
            printf -- '--- a/c.txt\\n+++ b/c.txt\\n@@ -1 +1 @@\\n-%s\\n+%s\\n' ${step%:*} ${step#*:}
        done",
    );
    repo.fix(&[
        "walk", "--from", "~/lint", "--yes", "--unsafe", "--wip", "isolate", "--test", STRICT,
    ])
    .ok();
    assert_eq!(repo.sh("head -n1 c.txt; cat ../seen; git status --porcelain c.txt"), "2");
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["fixed"; 2]);
}

#[test]
fn a_fixer_works_in_the_worktree_while_the_user_types() {
    let repo = dirty();
    repo.write("../report.json", "- [A-1] [High] Wrong, `a.txt:1`");
    let fixer = format!(
        "{EDIT}; edit a.txt one ONE; echo new >test_a; git commit -qam own; echo typed | tee ~/repo/c.txt >~/repo/new"
    );
    assert_eq!(isolate(&repo, STRICT, &["--fixer", &fixer]).ok().fates(), ["fixed"]);
    assert_work_on(&repo, "ONE");
    assert_eq!(
        repo.sh("git show --format= --name-only | xargs; cat c.txt new test_a | xargs"),
        "a.txt test_a\ntyped typed new"
    );
}

#[test]
fn hooks_see_the_branch_and_none_of_the_work() {
    let repo = dirty();
    repo.hook(
        "pre-commit",
        &format!("{EDIT}; ! grep -q staged a.txt && edit a.txt ONE Uno && git add a.txt"),
    );
    repo.hook("commit-msg", "echo \"On: $(git branch --show-current)\" >>\"$1\"");
    repo.hook(
        "post-commit",
        "git log -1 --format=%s main >~/after; git status --porcelain >>~/after",
    );
    isolate(&repo, STRICT, &[]).ok();
    assert_work_on(&repo, "Uno");
    assert!(repo.sh("git log -1").contains("On: main"));
    assert_eq!(repo.read("../after"), repo.sh("git log -1 --format=%s") + "\n");
}

#[test]
fn a_stepped_edit_lands_or_is_rolled_back_as_with_a_stash() {
    let repo = dirty();
    repo.write(
        "../report.json",
        "- [A-1] [High] Wrong, `c.txt:1`\n- [A-2] [High] Wrong, `c.txt:2`",
    );
    repo.fix(&["walk", "../report.json", "--step", "--wip", "isolate", "--test", STRICT]).ok();
    repo.sh(&format!(
        "{EDIT}; edit c.txt one ONE; git add c.txt; git fix walk --continue
        edit c.txt two BAD; git fix walk --continue; git diff --quiet HEAD c.txt"
    ));
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["fixed", "regression"]);
    assert_eq!(repo.read("c.txt"), LINES.replace("one", "ONE"));
    repo.sh("grep -q BAD .git/fix/attempts/*/files/c.txt");
    assert_work_on(&repo, "one");
}

#[test]
fn one_follows_the_configured_mode() {
    let repo = dirty();
    repo.sh("echo 'wip: {mode: Isolate}' >.git-fix.yaml; echo mine >>c.txt; ls -i c.txt >../inode");
    repo.fix(&[
        "one",
        "-ym",
        "Mine",
        "--test",
        &format!("[ ! -e notes ] && {STRICT}"),
        "--",
        "c.txt",
    ])
    .ok();
    assert_eq!(verified(&repo, "main"), "each");
    repo.sh("ls -i c.txt | cmp - ../inode; git diff --quiet HEAD c.txt");
}

#[test]
fn a_dry_run_forecasts_the_merge_and_makes_no_worktree() {
    let repo = dirty();
    repo.report(&[["a.txt", "R", "one", "ONE"], ["b.txt", "R", "edited", "EDITED"]]);
    repo.fix(&["walk", "../report.json", "-n", "--wip", "isolate"])
        .ok()
        .stdout_has("+ONE")
        .stdout_has("uncommitted work in b.txt");
    assert_eq!(repo.sh("git worktree list | wc -l"), "1");
}

#[test]
fn undo_takes_an_isolated_walk_back() {
    let repo = dirty();
    let before = repo.state();
    isolate(&repo, STRICT, &[]).ok();
    repo.fix(&["undo"]).ok();
    assert_eq!(repo.state(), before);
}

#[test]
fn check_reach_does_not_excuse_a_gate_that_reads_the_checkout() {
    let repo = dirty();
    let elsewhere = format!("cd ~/repo && {STRICT}");
    isolate(&repo, STRICT, &["--test", &elsewhere, "--check-reach"])
        .exits(1)
        .stderr_has("do not test that tree");
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_package_that_no_gate_reads_there_is_not_said_to_be_tested() {
    let repo = Sandbox::with(&[("src/app/a.txt", LINES), ("src/util/b.txt", LINES)]);
    repo.report(&[["src/app/a.txt", "R", "one", "ONE"], ["src/util/b.txt", "R", "one", "BAD"]]);
    let gate = "! grep -q -e BAD -e '[(]' src/app/a.txt ~/repo/src/util/b.txt";
    isolate(&repo, gate, &[]).ok().stderr_has("when src/util/b.txt is broken");
    assert_eq!(verified(&repo, "main"), "each none");
}

#[test]
fn a_broken_test_proves_nothing_of_the_code_that_a_fixer_changes() {
    let repo = Sandbox::with(&[("a.txt", LINES), ("tests/t.txt", LINES)]);
    repo.write("../report.json", "- [A-1] [High] Wrong, `tests/t.txt:1`");
    let gate = "! grep -q -e BAD -e '[(]' tests/t.txt ~/repo/a.txt";
    isolate(&repo, gate, &["--fixer", "echo BAD >>a.txt", "--allow", "a.txt"])
        .exits(1)
        .stderr_has("do not test that tree");
    assert_eq!(repo.commits(), 1);
}
