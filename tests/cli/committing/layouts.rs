//! Kinds of checkout, and kinds of content.

use super::{git_is_at_least, inert, last, shared, status};
use crate::sandbox::Sandbox;

/// After `prepare`, publishes beside someone's staged file: bare, then through a hook and the guard.
#[track_caller]
fn works(init_flags: &str, prepare: &str) {
    let repo = Sandbox::unborn(init_flags);
    let seen = repo.sh(&format!(
        r#"base() {{ mkdir in out; echo i >in/f; echo o >out/f; git add .; git commit -qm base; }}
        {prepare}
        echo b >b; git add b
        publish() {{ echo $1 >>a; git fix publish -m $1 -- a >&2; git show --format= --name-only; git log -g -1 --format=%gs | sed 's/.*: //'; }}
        publish one
        hooks=$(git rev-parse --git-path hooks); mkdir -p $hooks
        printf '#!/bin/sh\ngit diff --cached --name-only >~/hook-saw' >$hooks/pre-commit; chmod +x $hooks/pre-commit
        git fix hook install >&2; publish two; cat ~/hook-saw
        git commit -qm swept || echo refused
        git status --porcelain; git fsck --no-dangling >&2"#
    ));
    assert_eq!(seen, "a\none\na\ntwo\na\nrefused\nA  b");
}

#[test]
fn on_an_unborn_branch() {
    works("", "");
}

#[test]
fn on_a_detached_head() {
    works("", "base; git switch -q --detach");
}

#[test]
fn with_a_symlink_as_head() {
    works("", "base; ln -sf refs/heads/main .git/HEAD");
}

#[test]
fn a_symlink_as_head_stays_on_its_branch() {
    let repo = shared();
    repo.report(&[["sub/c", "R", "c", "C"]]);
    repo.sh("ln -sf refs/heads/main .git/HEAD; git fix publish -m m a");
    repo.walk("true", &[]).ok();
    assert_eq!(repo.sh("readlink .git/HEAD; git rev-list --count main"), "refs/heads/main\n3");
}

#[test]
fn with_an_index_of_version_4() {
    works("", "base; git update-index --index-version 4; git update-index --skip-worktree in/f");
}

#[test]
fn with_the_work_tree_set_elsewhere() {
    works(
        "",
        "base; mkdir ../files; git config core.worktree ~/files; cp -R in out ../files; cd ../files; echo 'gitdir: ../repo/.git' >.git",
    );
}

#[test]
fn a_folder_that_only_looks_like_a_repository_is_passed_over() {
    let repo = shared();
    repo.sh("mkdir sub/.git; cd sub; git fix publish -m m ../a");
    assert_eq!(last(&repo), "a");
}

#[test]
fn a_repository_that_git_does_not_trust_is_refused() {
    let script = "GIT_TEST_ASSUME_DIFFERENT_OWNER=1 git-fix publish -m m a";
    inert(&shared(), script).exits(2).stderr_has("dubious ownership");
}

#[test]
fn the_reflogs_are_those_that_git_writes() {
    for setup in
        ["true", "git config core.logAllRefUpdates false; rm -r .git/logs", "git pack-refs --all"]
    {
        let logs = ["fix publish", "commit"].map(|command| {
            let repo = Sandbox::unborn("");
            repo.sh(&format!(
                "export GIT_AUTHOR_DATE='@1700000000 +0100' GIT_COMMITTER_DATE='@1700000001 +0200'
                touch a; git add a; git commit -qm base; {setup}; echo x >a; git {command} -qm 'two  spaces' a
                cat .git/refs/heads/main; cat .git/logs/HEAD .git/logs/refs/heads/main || :; find .git -name '*.lock' ! -path '.git/fix/*'"
            ))
        });
        assert_eq!(logs[0], logs[1], "{setup}");
    }
}

#[test]
fn a_lock_on_the_branch_is_never_removed() {
    let repo = shared();
    repo.sh("touch .git/refs/heads/main.lock");
    inert(&repo, "git fix publish -m m a").exits(128).stderr_has("main.lock");
    assert!(repo.exists(".git/refs/heads/main.lock"));
}

#[test]
fn with_packed_refs_and_objects() {
    works("", "base; git pack-refs --all; git gc -q");
}

#[test]
fn in_a_linked_worktree() {
    works("", "base; git worktree add -q ../linked; cd ../linked");
}

#[test]
fn in_a_submodule() {
    works("", "base; git init -q ../top; cd ../top; git submodule -q add ../repo mod; cd mod");
}

#[test]
fn in_a_sparse_checkout() {
    works("", "base; git sparse-checkout set in");
    works("", "base; git sparse-checkout set --sparse-index in");
}

#[test]
fn with_a_split_index() {
    works("", "base; git config core.splitIndex true; git update-index --index-version 4");
}

#[test]
fn with_sha256() {
    works("--object-format=sha256", "base");
}

#[test]
fn with_reftable() {
    if git_is_at_least(&Sandbox::unborn(""), 45) {
        works("--ref-format=reftable", "");
        works("--ref-format=reftable", "base; git worktree add -qd ../linked; cd ../linked");
    }
}

#[test]
fn a_file_outside_the_sparse_checkout_is_not_taken_for_deleted() {
    let repo = shared();
    repo.sh("git sparse-checkout set elsewhere");
    inert(&repo, "git fix publish -m m -- sub/c").ok().stdout_has("skipped");
}

#[test]
fn a_gitlink_is_added_moved_and_removed() {
    let repo = shared();
    repo.sh("git init -q mod");
    for _ in 0..2 {
        let id = repo.sh("cd mod; git commit -q --allow-empty -m m; git rev-parse HEAD");
        repo.sh("git fix publish -m m -- mod/");
        assert_eq!(repo.sh("git ls-tree HEAD mod"), format!("160000 commit {id}\tmod"));
    }
    repo.sh("rm -rf mod; mkdir mod");
    inert(&repo, "git fix publish -m m -- mod").ok().stdout_has("skipped");
    repo.sh("rmdir mod; git fix publish -m m -- mod");
    assert_eq!((last(&repo), status(&repo)), ("mod".into(), " M a\nM  b".into()));
}

#[test]
#[ignore = "needs git-lfs"]
fn a_large_file_becomes_a_pointer() {
    let repo = shared();
    repo.sh(
        "git lfs install --local; git lfs track '*.bin'; git fix hook install; echo large >x.bin",
    );
    repo.sh("git fix publish -m m -- .gitattributes x.bin; git lfs fsck");
    repo.run("git show HEAD:x.bin").ok().stdout_has("oid sha256:");
    assert_eq!(status(&repo), " M a\nM  b");
}
