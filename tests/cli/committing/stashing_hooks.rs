//! A `pre-commit` hook that stashes and resets, while another writer saves a file.

use super::{inert, last, shared, status};
use crate::sandbox::Sandbox;

/// What lint-staged does when a task fails. The task is another writer's save.
const RESETS: &str = r#"backup=$(git stash create); echo saved >>~/repo/sub/c
git reset -q --hard; git stash apply -q --index $backup; exit 1"#;

#[test]
fn the_save_survives_wherever_the_tool_is_named() {
    let namings = [
        "echo '# lint-staged' >>.git/hooks/pre-commit",
        r#"echo '{"lint-staged": {}}' >package.json"#,
        "echo '# prek hook-impl --config web/hooks.yaml' >>.git/hooks/pre-commit",
        "touch .lintstagedrc.json",
        "touch web/lint-staged.config.mjs",
        "echo 'git stash list' >>.git/hooks/pre-commit",
        "touch .lintstagedrc; git sparse-checkout set sub web",
    ];
    for naming in namings {
        let repo = shared();
        repo.script("../tool", RESETS);
        repo.hook("pre-commit", "exec ~/tool");
        repo.sh(&format!("mkdir web; echo new >web/n; {naming}"));
        repo.run("git fix publish -m m a web/n").exits(1);
        assert_eq!(
            repo.sh("cat sub/c b a web/n | xargs"),
            "c saved b theirs a mine new",
            "{naming}"
        );
    }
}

#[test]
fn the_save_survives_in_a_walk() {
    let repo = Sandbox::with(&[("a", "one\n"), ("sub/c", "c\n"), (".lintstagedrc", "{}")]);
    repo.report(&[["a", "R", "one", "ONE"]]);
    repo.hook("pre-commit", &format!("[ -e ~/ran ] && exit; touch ~/ran; {RESETS}"));
    repo.walk("true", &[]);
    assert_eq!(repo.read("sub/c"), "c\nsaved\n");
}

#[test]
fn such_a_hook_may_still_add_a_file_by_name() {
    let repo = shared();
    repo.hook("pre-commit", "set -e; : lint-staged; git add sub");
    repo.sh("git fix publish -m m a; echo x >>a; echo x >>sub/c");
    inert(&repo, "git fix publish -m m a").exits(1).stderr_has("a hook staged sub/c");
}

/// husky runs lint-staged with `task` on JavaScript, and commitlint.
fn with_real_tools(task: &str) -> Sandbox {
    let repo = Sandbox::with(&[
        ("a.js", "one\n2\n3\n4\n5\n6\n7\n8\nnine\n"),
        ("theirs.txt", "first\n"),
        (".lintstagedrc.json", r#"{"*.js": "../task"}"#),
        (".commitlintrc.json", r#"{"rules": {"type-empty": [2, "never"]}}"#),
        (".husky/pre-commit", "lint-staged\n"),
        (".husky/commit-msg", "commitlint --edit\n"),
    ]);
    repo.script("../task", task);
    repo.sh("husky");
    repo
}

#[test]
#[ignore = "needs husky and lint-staged"]
fn the_save_survives_the_real_lint_staged() {
    let repo = with_real_tools("echo saved >>theirs.txt; exit 1");
    repo.run("echo ten >>a.js; git fix publish -m 'fix: m' a.js").exits(1);
    assert_eq!(repo.sh("cat theirs.txt; tail -1 a.js; git stash list"), "first\nsaved\nten");
}

#[test]
#[ignore = "needs husky, lint-staged and commitlint"]
fn some_lines_pass_through_lint_staged_and_commitlint() {
    let repo = with_real_tools("sed -i s/uno/UNO/ \"$@\"");
    repo.sh("sed -i 's/one/uno/; s/nine/theirs/' a.js");
    repo.run("git fix publish -m 'no type' --lines 1 a.js").exits(1).stderr_has("type-empty");
    repo.sh("git fix publish -m 'fix: translate' --lines 1 a.js");
    assert_eq!(
        repo.sh("git show @:a.js | sed -n '1p;$p'; sed -n '1p;$p' a.js"),
        "UNO\nnine\nUNO\ntheirs"
    );
    assert_eq!((last(&repo), status(&repo)), ("a.js".into(), " M a.js".into()));
}

#[test]
fn a_script_that_stashes_does_not_pop_an_older_stash_when_only_a_message_changes() {
    let repo = shared();
    repo.sh("echo old >>sub/c; git stash -q -- sub/c");
    repo.hook("pre-commit", "git stash -q --keep-index; git stash pop -q");
    repo.sh("git fix publish --amend -m m");
    assert_eq!(repo.sh("git stash list | wc -l | xargs; cat sub/c"), "1\nc");
}
