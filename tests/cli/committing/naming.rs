//! Paths that name more or less than the writer means, and the commands that are offered for them.

use super::{inert, last, message, offered, shared, status};
use crate::sandbox::Sandbox;

#[test]
fn a_folder_a_glob_and_all_are_refused_with_a_command_for_their_files() {
    for (typed, files) in [
        ("sub", "sub/c sub/new one"),
        ("a 'sub/c*'", "a sub/c"),
        ("':/'", "a b sub/c sub/new one"),
        (". ':!sub'", "a b"),
        ("-a", "a b sub/c"),
    ] {
        let repo = shared();
        repo.sh("echo x >>sub/c; touch 'sub/new one' sub/x.log; mkdir -p .git/info; echo '*.log' >.git/info/exclude");
        let ran = inert(&repo, &format!("git fix publish -sm \"it's mine\" {typed}")).exits(2);
        repo.sh(&offered(&ran));
        assert_eq!(last(&repo), files);
        assert!(message(&repo).starts_with("it's mine\n\nSigned-off-by:"));
    }
}

#[test]
fn the_command_for_a_folder_works_from_a_subfolder_and_leaves_out_claimed_files() {
    let repo = shared();
    repo.sh("git fix claim --writer bob b");
    let ran = inert(&repo, "cd sub; git fix publish -m m ..").exits(2).stderr_has("has claimed b");
    repo.sh(&format!("cd sub; {}", offered(&ran)));
    assert_eq!(last(&repo), "a");
}

#[test]
fn a_list_of_files_may_have_a_bom_and_blank_lines() {
    let repo = shared();
    repo.write("../list", "\u{feff}a\r\n\r\nb\r\n");
    repo.sh("git fix publish -m m --pathspec-from-file ../list");
    assert_eq!(last(&repo), "a b");
}

fn renamed() -> Sandbox {
    let repo = shared();
    repo.sh("git mv sub/c d");
    repo
}

#[test]
fn half_of_a_staged_rename_is_refused_with_the_command_for_the_whole() {
    for half in ["d", "sub/c", "--staged d"] {
        let repo = renamed();
        let ran = inert(&repo, &format!("git fix publish -m m {half}")).exits(2);
        repo.sh(&offered(&ran.stderr_has("rename of sub/c to d")));
        assert_eq!((last(&repo), status(&repo)), ("d sub/c".into(), " M a\nM  b".into()));
    }
}

#[test]
fn half_of_a_rename_can_be_forced() {
    let repo = renamed();
    repo.sh("git fix publish -m m --force d");
    assert_eq!(last(&repo), "d");
}

#[test]
fn another_writers_rename_is_not_in_the_way() {
    let repo = renamed();
    repo.sh("echo n >n; git add n; git fix publish -m m n");
    assert_eq!(last(&repo), "n");
}

/// `a` has private content, is ignored, and is staged as removed.
fn untracking() -> Sandbox {
    let repo = shared();
    repo.sh("echo a >.gitignore; git rm -qf --cached a");
    repo
}

#[test]
fn a_file_that_is_staged_as_removed_and_ignored_is_committed_as_removed() {
    for (hook, script) in [
        ("", "git fix publish -m m a"),
        ("", "yes | git fix publish -p -m m a"),
        ("", "export GIT_FIX_WRITER=me; git fix claim a; git fix publish -m m --claimed"),
        ("true", "git fix publish -m m a"),
        ("git add -f a", "git fix publish -m m a"),
    ] {
        let repo = untracking();
        [hook].iter().filter(|it| !it.is_empty()).for_each(|it| repo.hook("pre-commit", it));
        repo.sh(script);
        assert_eq!(
            repo.sh("git show --format= --name-status; git ls-files a; cat a"),
            "D\ta\na\nmine"
        );
    }
}

#[test]
fn force_commits_its_contents() {
    let repo = untracking();
    repo.sh("git fix publish -m m --force a");
    assert_eq!(repo.sh("git show @:a"), "a\nmine");
}

/// Stopped at an `edit` of the first of two commits, with `a` edited.
fn at_an_edit_stop() -> Sandbox {
    let repo = Sandbox::with(&[("a", "a\n")]);
    repo.sh("for f in one two; do touch $f; git add $f; git commit -qm $f; done
        GIT_SEQUENCE_EDITOR='sed -i.old 1s/pick/edit/' git rebase -qi HEAD~2; echo mine >>a");
    repo
}

#[test]
fn amend_works_at_an_edit_stop() {
    let repo = at_an_edit_stop();
    repo.sh("git fix publish --amend --no-edit a; git fix publish --amend -m first; git rebase --continue");
    assert_eq!(repo.sh("git log -2 --format=%s --name-only main | xargs"), "two two first a one");
}

#[test]
fn a_new_commit_does_not_go_into_someones_rebase() {
    inert(&at_an_edit_stop(), "git fix publish -m m a").exits(1).stderr_has("`--amend`");
}

#[test]
fn amend_is_refused_at_a_conflict() {
    for command in ["edit", "fixup"] {
        let repo = Sandbox::with(&[("a", "a\n")]);
        repo.sh(&format!(
            "for n in 1 2 3; do echo $n >a; git commit -qam $n; done
            ! GIT_SEQUENCE_EDITOR='sed -i.old -e 2d -e 3s/pick/{command}/' git rebase -qi HEAD~3; echo both >a; git add a"
        ));
        inert(&repo, "git fix publish --amend --no-edit a")
            .exits(1)
            .stderr_has("rebase is in progress");
    }
}

#[test]
fn the_command_for_a_folder_has_both_sides_of_a_rename() {
    let repo = renamed();
    repo.sh(&offered(&inert(&repo, "git fix publish -m m sub").exits(2)));
    assert_eq!(last(&repo), "d sub/c");
}

#[test]
fn lines_of_a_renamed_file_come_after_the_rename() {
    let repo = renamed();
    repo.sh("echo mine >>d");
    repo.sh(&offered(&inert(&repo, "git fix publish -m m --lines 2 d").exits(2)));
    assert_eq!((last(&repo), repo.sh("git show @:d")), ("d sub/c".into(), "c".into()));
}

#[test]
fn the_command_for_all_leaves_out_a_file_that_is_no_longer_tracked() {
    let repo = shared();
    repo.sh("git rm -qf --cached a");
    let ran = inert(&repo, "git fix publish -am m").exits(2).stderr_has("removal of a");
    assert_eq!(offered(&ran), "git fix publish -m m -- b");
}

#[test]
fn force_is_not_suggested_where_it_would_commit_a_private_file() {
    let repo = untracking();
    repo.sh("git mv sub/c d");
    let ran = inert(&repo, "git fix publish -m m a d").exits(2);
    assert!(!ran.err.contains("--force"), "{ran}");
}
