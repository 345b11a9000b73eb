//! The command of an `apply`: how it may end, and where its paths lead.

use super::apply;
use crate::sandbox::{Ran, Sandbox};

fn scene() -> Sandbox {
    Sandbox::with(&[("a", "old\n"), ("sub/b", "old\n")])
}

#[track_caller]
fn run(repo: &Sandbox, command: &str) -> Ran {
    repo.run(&format!("PATH=~/bin:$PATH; git fix apply -y -m Rewrite --test true {command}"))
}

#[test]
fn a_command_that_fails_commits_nothing_and_names_the_flag() {
    let repo = scene();
    let before = repo.state();
    let ran = apply(&repo, &["--test", "true"], "echo new >a; echo half way; exit 1");
    ran.exits(1).stderr_has("half way").stderr_has("--any-exit");
    assert_eq!(repo.state(), before);
}

#[test]
fn any_exit_takes_its_change() {
    let repo = scene();
    apply(&repo, &["--test", "true", "--any-exit"], "echo new >a; exit 3").ok();
    assert_eq!(repo.sh("git show HEAD:a"), "new");
}

#[test]
fn any_exit_does_not_take_the_change_of_a_command_that_was_killed() {
    let repo = scene();
    apply(&repo, &["--test", "true", "--any-exit"], "echo new >a; kill -9 $$").exits(1);
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_known_linter_may_exit_with_1_whatever_launches_it() {
    let linters =
        ["ruff check --fix", "npx --no-install eslint --fix", "uv run ruff check", "~/bin/oxlint"];
    for linter in linters {
        let repo = scene();
        for name in ["ruff", "npx", "uv", "oxlint"] {
            repo.script(&format!("../bin/{name}"), "echo new >a; exit 1");
        }
        run(&repo, &format!("-- {linter}")).ok();
        assert_eq!(repo.commits(), 2, "{linter}");
    }
}

#[test]
fn no_other_failure_of_a_linter_or_of_a_command_that_names_one_is_taken() {
    let cases = [
        ("ruff check", "exit 2"),
        ("ruff check", "echo 'ruff failed' >&2; exit 1"),
        ("npx eslint", "echo 'npm error 404' >&2; exit 1"),
        ("ruff format", "exit 1"),
        ("npx tool eslint", "exit 1"),
        ("sh -c 'ruff check && false'", "exit 0"),
    ];
    for (command, end) in cases {
        let repo = scene();
        for name in ["ruff", "npx"] {
            repo.script(&format!("../bin/{name}"), &format!("echo new >a; {end}"));
        }
        run(&repo, &format!("-- {command}")).exits(1);
        assert_eq!(repo.commits(), 1, "{command}");
    }
}

#[test]
fn a_command_in_one_word_is_told_about_sh() {
    run(&scene(), "-- 'sed -i s/old/new/ a'").exits(2).stderr_has("sh -c");
}

#[test]
fn without_a_gate_or_a_terminal_the_command_is_not_run() {
    let repo = scene();
    repo.run("git fix apply -y -m Rewrite -- touch ~/ran").exits(1).stderr_has("--test");
    repo.run("git fix apply -m Rewrite --test true -- touch ~/ran").exits(2).stderr_has("--yes");
    assert!(!repo.exists("../ran"));
}

#[test]
fn it_runs_in_the_current_folder_and_finds_what_lies_beside_the_checkout() {
    let repo = scene();
    repo.script("../codemod", "sed -i s/old/new/ b");
    repo.sh("cd sub; git fix apply -y -m One --test true -- ../../codemod");
    repo.script("../codemod", "sed -i s/old/new/ a");
    repo.sh("git fix apply -y -m Two --test true -- sh -c 'sh ../codemod'");
    assert_eq!(repo.sh("git show HEAD:a HEAD:sub/b"), "new\nnew");
}

#[test]
fn dots_in_an_argument_stay_the_text_that_they_are() {
    let repo = Sandbox::with(&[("a", "import '../old'\n")]);
    apply(&repo, &["--test", "true"], r#"sed -i "s|'../old'|'../new'|" a"#).ok();
    assert_eq!(repo.read("a"), "import '../new'\n");
}

#[test]
fn an_absolute_path_into_the_checkout_means_the_committed_file() {
    let repo = scene();
    repo.write("a", "old\n\nold work\n");
    run(&repo, r#"-- sh -c "sed -i s/old/new/ $PWD/sub/b \$1" sh $PWD/a"#).ok();
    assert_eq!(repo.sh("git show HEAD:a HEAD:sub/b"), "new\nnew");
    assert_eq!(repo.read("a"), "new\n\nold work\n");
}

#[test]
fn an_untracked_script_can_be_the_codemod_and_is_neither_changed_nor_committed() {
    for command in ["./codemod", "sh codemod"] {
        let repo = scene();
        repo.script("codemod", "cd \"$(dirname \"$0\")\"; sed -i s/old/new/ a codemod; git add -A");
        run(&repo, &format!("-- {command}")).ok();
        assert_eq!(repo.sh("git show --format= --name-only; grep -c s/old/ codemod"), "a\n1");
    }
}

#[test]
fn a_failure_names_the_untracked_file_that_the_command_cannot_see() {
    let repo = scene();
    repo.write("edits.sed", "s/old/new/\n");
    run(&repo, "-- sed -i -f edits.sed a")
        .exits(1)
        .stderr_has("only committed files, and not edits.sed");
}

#[test]
fn a_new_repository_is_refused() {
    let repo = scene();
    apply(&repo, &["--test", "true"], "echo new >a; git init -q inner")
        .exits(1)
        .stderr_has("inner");
    assert_eq!(repo.commits(), 1);
}

#[test]
fn a_sparse_checkout_is_told_that_the_command_sees_only_a_part() {
    let repo = scene();
    repo.sh("git sparse-checkout set other");
    run(&repo, "-- sed -i s/old/new/ a").ok().stderr_has("sparse");
    assert_eq!(repo.sh("git show --format= --name-status"), "M\ta");
}
