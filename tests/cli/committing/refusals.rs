//! What the guard says when it refuses, and what the command that it offers commits.

use super::guard::guarded;
use super::{inert, last, message, offered, status};

#[test]
fn the_first_line_says_who_refused_why_and_what_to_do() {
    let repo = guarded("");
    repo.write(".git-fix.yaml", "guard: {novel: 1}");
    repo.sh("git fix publish -m m .git-fix.yaml");
    for flag in ["", "--no-verify"] {
        assert_eq!(
            inert(&repo, &format!("git commit {flag} -m m")).exits(1).err.lines().next().unwrap(),
            "error: git fix guard: this commit names no paths; name your files, as with `git fix publish`"
        );
    }
}

#[test]
fn one_staged_file_is_offered_with_the_message_from_the_users_folder() {
    let repo = guarded("");
    let command = offered(&inert(&repo, "cd sub; git commit -m \"it's mine\"").exits(1));
    assert!(!command.contains("--staged"), "{command}");
    repo.sh(&format!("cd sub; {command}"));
    assert_eq!((last(&repo), message(&repo)), ("b".into(), "it's mine".into()));
}

#[test]
fn the_command_commits_what_was_staged_and_not_what_is_on_disk() {
    for meanwhile in [
        "echo private >>b",
        "rm b",
        "git update-index --assume-unchanged b; echo private >>b",
        "git rm -qf --cached b",
        "git rm -qf --cached b; echo b >.gitignore",
    ] {
        let repo = guarded("");
        let staged = repo.sh(&format!("{meanwhile}; git write-tree"));
        repo.sh(&offered(&inert(&repo, "git commit -m m").exits(1)));
        assert_eq!(repo.sh("git rev-parse @^{tree}"), staged, "{meanwhile}");
    }
}

#[test]
fn after_commit_a_the_command_commits_what_is_on_disk() {
    let repo = guarded("");
    repo.sh("git checkout -q a; echo more >>b");
    repo.sh(&offered(&inert(&repo, "git commit -am m").exits(1)));
    assert_eq!(status(&repo), "");
}

#[test]
fn the_command_keeps_an_amend_and_a_fixup() {
    for (flags, log) in [("--amend --no-edit", "base"), ("--fixup HEAD", "fixup! base\nbase")] {
        let repo = guarded("");
        repo.sh(&offered(&inert(&repo, &format!("git commit {flags}")).exits(1)));
        assert_eq!((repo.sh("git log --format=%s"), status(&repo)), (log.into(), " M a".into()));
    }
}

#[test]
fn a_message_that_one_line_cannot_repeat_is_left_to_fill_in() {
    for script in ["git commit -m 'one\ntwo'", "echo m | git commit -F -"] {
        let ran = inert(&guarded(""), script).exits(1);
        assert_eq!(offered(&ran), "git fix publish -m MESSAGE -- b");
    }
}

#[test]
fn several_files_with_no_claims_are_listed_and_none_is_chosen() {
    let repo = guarded("");
    repo.sh("git add a");
    let ran = inert(&repo, "git commit -m m").exits(1).stderr_has("\n    a\n    b\n");
    assert_eq!(offered(&ran), "git fix publish -m m -- FILE...");
}

#[test]
fn claims_choose_the_writers_own_files() {
    for claim in ["--writer me a", "--writer bob b"] {
        let repo = guarded("");
        repo.sh(&format!("git add a; git fix claim {claim}"));
        let ran = inert(&repo, "GIT_FIX_WRITER=me git commit -m m").exits(1);
        assert_eq!(offered(&ran), "git fix publish -m m -- a");
    }
}

#[test]
fn picked_hunks_beside_anothers_staged_file_are_refused_with_its_name() {
    let repo = guarded("");
    let ran = inert(&repo, "yes | git commit -p -m m -- a").exits(1);
    assert!(
        ran.err.lines().next().unwrap().contains("the whole index, which also holds b;"),
        "{ran}"
    );
    repo.sh(&format!("yes | {}", offered(&ran)));
    assert_eq!((last(&repo), status(&repo)), ("a".into(), "M  b".into()));
}

#[test]
#[ignore = "needs pre-commit"]
fn hunks_that_a_hook_manager_hides_are_not_offered() {
    let repo = super::shared();
    repo.sh("echo repos: >.pre-commit-config.yaml; pre-commit install; git fix hook install >>.pre-commit-config.yaml
        git fix publish -m m .pre-commit-config.yaml; echo private >>b");
    repo.sh(&offered(&repo.run("git commit -m m").exits(1)));
    assert_eq!(repo.sh("git show @:b"), "b\ntheirs");
}

#[test]
fn picked_hunks_of_a_folder_do_not_cover_what_was_staged_in_it() {
    let repo = guarded("");
    inert(&repo, "yes | git commit -p -m m .").exits(1).stderr_has("also holds b;");
    repo.sh("git reset -q; yes | git commit -p -m m .");
}

#[test]
fn after_git_with_a_folder_the_command_works_where_the_user_is() {
    let repo = guarded("");
    repo.sh("git reset -q; echo new >sub/a; git add sub/a");
    repo.sh(&offered(&inert(&repo, "git -C sub commit -m m").exits(1)));
    assert_eq!(last(&repo), "sub/a");
}
