//! What `publish` commits, and what it refuses.

use serde_json::json;

use super::{inert, last, message, shared, status};
use crate::sandbox::Sandbox;

#[test]
fn what_another_writer_staged_waits_for_their_commit() {
    let repo = shared();
    repo.run("echo n >n; git fix publish -m mine -- a n")
        .ok()
        .stdout_has("[main ")
        .stdout_has("] mine");
    assert_eq!(last(&repo), "a n");
    assert_eq!(repo.sh("git diff-files; git commit -qm theirs; git status --porcelain"), "");
    assert_eq!(last(&repo), "b");
    assert_eq!(repo.sh("git log -g -1 --format=%gs HEAD@{1}"), "commit: mine");
    assert_eq!(repo.sh("git log -g -1 --format=%gs main@{1}"), "commit: mine");
}

#[test]
fn paths_start_at_the_current_folder_or_with_repo_at_the_root() {
    let repo = shared();
    for (script, files) in [
        ("cd sub; git fix publish -m m -- c ../a", "a sub/c"),
        ("git fix publish -m m -- \"$PWD/sub/c\"", "sub/c"),
        ("cd ..; git fix publish --repo repo/sub -m m -- a", "a"),
        ("ln -s repo ../link; git fix publish -m m -- ~/link/a ../repo/./sub//c", "a sub/c"),
    ] {
        repo.sh(&format!("echo x >>a; echo x >>sub/c; {script}"));
        assert_eq!(last(&repo), files);
    }
}

#[test]
fn an_odd_name_means_that_file_only() {
    let repo = Sandbox::with(&[("I.js", "i\n")]);
    repo.write("I.js", "edited\n");
    let names = r"[ID].js *.js a\040b -n a\nb é \377 :(top)I.js :x \\ \042q".split(' ');
    for (name, edit) in names.flat_map(|name| [">", ">>", ""].map(|edit| (name, edit))) {
        let edit = if edit.is_empty() { "rm --".into() } else { format!("echo x {edit}") };
        repo.sh(&format!(
            r#"f=$(printf -- '{name}'); {edit} "$f"; git fix publish -m m -- "$f"
            git diff-tree -z --name-only HEAD~ HEAD >../got; printf '%s\0' "$f" | cmp - ../got"#
        ));
    }
    assert_eq!((repo.commits(), status(&repo).as_str()), (34, " M I.js"));
}

#[test]
fn one_bad_path_refuses_them_all() {
    let repo = shared();
    repo.sh("echo '*.log' >.gitignore; touch x.log ../out; ln -s sub link; git init -q nest; touch nest/f");
    for (path, words) in [
        ("sub", "is a folder"),
        (".", "is a folder"),
        ("../out", "outside the repository"),
        (".git/config", "outside the repository"),
        ("nope", "git does not know it"),
        ("''", "value is required"),
        ("'sub/*'", "looks like a glob"),
        ("x.log", "--force"),
        ("link/c", "behind the symlink"),
        ("nest/f", "belongs to the repository"),
    ] {
        inert(&repo, &format!("git fix publish -m m -- a {path}")).exits(2).stderr_has(words);
    }
}

#[test]
fn naming_no_files_is_refused() {
    let repo = shared();
    inert(&repo, "git fix publish -m m").exits(2).stderr_has("no files");
}

#[test]
fn an_ignored_file_needs_force_only_the_first_time() {
    let repo = shared();
    repo.sh("echo '*.log' >.gitignore; touch x.log");
    repo.sh("git fix publish -m m --force -- x.log; echo x >x.log; git fix publish -m m -- x.log");
    assert_eq!((repo.commits(), last(&repo).as_str()), (3, "x.log"));
}

#[test]
fn an_operation_in_progress_is_refused() {
    let repo = Sandbox::with(&[("a", "a\n"), ("b", "b\n")]);
    repo.sh("git switch -qc side; echo side >a; git commit -qam side; git switch -q main; echo main >a; git commit -qam main");
    for operation in ["merge", "rebase", "cherry-pick", "revert"] {
        repo.run(&format!("git {operation} side")).exits(1);
        inert(&repo, "git fix publish -m m -- a")
            .exits(1)
            .stderr_has(&format!("a {operation} is in"));
        repo.sh(&format!("git {operation} --abort"));
    }
}

#[test]
fn a_file_with_no_change_is_skipped() {
    let repo = shared();
    assert_eq!(inert(&repo, "git fix publish -m m -- sub/c").ok().out, "skipped (no changes)\n");
}

#[test]
fn a_skipped_publish_runs_no_hook() {
    let repo = shared();
    repo.hook("pre-commit", "exit 1");
    let ran = inert(&repo, "git fix publish -m m --json -- sub/c").ok();
    assert_eq!(ran.json()["status"], "skipped");
}

#[test]
fn a_dry_run_lists_the_changed_files_and_runs_no_hook() {
    let repo = shared();
    repo.hook("pre-commit", "exit 1");
    assert_eq!(
        inert(&repo, "git fix publish --dry-run -- a sub/c").ok().out,
        "would commit:\n a\n"
    );
}

#[test]
fn json_is_one_object_whatever_hooks_print() {
    let repo = shared();
    repo.hook("pre-commit", "echo noise");
    assert_eq!(
        repo.run("git fix publish --json -m m -- a").ok().stderr_has("noise").json(),
        json!({"version": 1, "status": "committed", "commit": repo.sh("git rev-parse HEAD"), "branch": "main", "paths": ["a"]})
    );
}

#[test]
fn a_refusal_is_json_too() {
    let repo = shared();
    repo.hook("pre-commit", "echo noise");
    let failed = repo.run("git fix publish --json -m m -- nope").exits(2);
    assert_eq!(failed.json()["error"]["code"], "unknown-path");
}

#[test]
fn staged_commits_one_writers_hunks_of_a_shared_file() {
    let repo = shared();
    repo.sh(
        "git add a; echo later >>a; touch n; git add -N n; git fix publish --staged -m m -- a n",
    );
    assert_eq!(repo.sh("git show HEAD:a"), "a\nmine");
    assert_eq!(status(&repo), " M a\nM  b\n A n");
}

#[test]
fn staged_does_not_take_a_conflict_for_a_deletion() {
    let repo = shared();
    repo.run("git stash -q; echo other >>a; git commit -qam other; git stash pop").exits(1);
    inert(&repo, "git fix publish --staged -m m -- a").exits(1).stderr_has("no staged version");
    repo.sh("git fix publish -m m -- b; echo resolved >a; git fix publish -m m -- a");
    assert_eq!((last(&repo), status(&repo)), ("a".into(), String::new()));
}

#[test]
fn a_file_and_a_folder_swap_places_only_if_all_that_goes_is_declared() {
    for prepare in ["true", "git add -A -- a sub"] {
        let repo = shared();
        repo.sh(&format!("rm -r a sub; mkdir a; echo x >a/x; ln -s a sub; {prepare}"));
        inert(&repo, "git fix publish -m m -- a/x").exits(2).stderr_has("the file 'a'");
        inert(&repo, "git fix publish -m m -- sub").exits(2).stderr_has("'sub/c'");
        repo.sh("git fix publish -m m -- a a/x sub sub/c");
        assert_eq!((last(&repo), status(&repo)), ("a a/x sub sub/c".into(), "M  b".into()));
    }
}

#[test]
fn an_edit_that_git_assumes_unchanged_is_committed() {
    let repo = shared();
    repo.sh("git update-index --assume-unchanged a; git fix publish -m m -- a");
    assert_eq!(repo.sh("git show HEAD:a"), "a\nmine");
}

#[test]
fn an_edit_behind_skip_worktree_is_refused() {
    let repo = shared();
    repo.sh("git update-index --skip-worktree sub/c; echo x >>sub/c; echo x >>a");
    inert(&repo, "git fix publish -m m -- a sub/c").exits(2).stderr_has("--no-skip-worktree");
}

#[test]
fn amend_keeps_the_author_the_parents_and_the_notes() {
    let repo = shared();
    repo.hook("post-rewrite", "echo $1 $(cat) >../rewritten");
    let old = repo.sh("git commit -qm first --author='Ann <ann@example.invalid>' -- a; git config notes.rewriteRef refs/notes/commits; git notes add -m note; git rev-parse HEAD");
    repo.sh("echo n >n; git fix publish --amend --no-edit -- n");
    assert_eq!(repo.sh("git log -1 --format='%an %s %N'"), "Ann first note");
    assert_eq!(repo.read("../rewritten"), format!("amend {old} {}\n", repo.sh("git rev-parse @")));
    repo.sh("git fix publish --amend -m second");
    assert_eq!((repo.commits(), last(&repo), message(&repo)), (2, "a n".into(), "second".into()));
}

#[test]
fn an_amend_that_would_empty_the_commit_is_refused() {
    let repo = shared();
    repo.sh("echo n >n; git fix publish -m first -- a n");
    repo.sh("rm n; echo a >a");
    inert(&repo, "git fix publish --amend --no-edit -- a n").exits(1).stderr_has("empty");
}

#[test]
fn a_lock_on_the_index_is_waited_for() {
    let repo = shared();
    repo.sh("touch .git/index.lock; (sleep 0.3; rm .git/index.lock) & git fix publish -m m -- a");
    assert_eq!(last(&repo), "a");
}

#[test]
fn a_lock_on_the_index_is_never_removed() {
    let repo = shared();
    repo.sh("echo more >>a; echo theirs >.git/index.lock");
    let before = repo.state();
    repo.run("git fix publish -m m -- a").exits(128).stderr_has("index.lock is held");
    assert_eq!((repo.state(), repo.read(".git/index.lock")), (before, "theirs\n".into()));
}

#[test]
fn trouble_after_the_commit_is_not_reported_as_a_failure_to_commit() {
    let repo = shared();
    repo.hook("post-commit", "cd .git/fix/main; rm claims.json; mkdir claims.json; exit 1");
    let script = "export GIT_FIX_WRITER=me; git fix claim a; git fix publish -m m -- a";
    repo.run(script).ok().stderr_has("claims.json");
    assert_eq!(last(&repo), "a");
}

#[test]
fn a_plain_publish_starts_one_git_for_the_settings_and_one_for_the_index() {
    let started = shared().sh(
        "GIT_TRACE=~/trace git-fix publish -qm m a; sed -n 's/.*built-in: git \\([a-z-]*\\).*/\\1/p' ~/trace",
    );
    assert_eq!(started, "config\nupdate-index");
}
