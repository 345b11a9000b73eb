//! Who wrote which file.

use serde_json::json;

use super::{inert, last, shared};
use crate::sandbox::Sandbox;

fn claims(repo: &Sandbox) -> String {
    repo.sh("git fix claim --list | awk '{print $(NF-1) \":\" $NF}' | sort | xargs")
}

/// Ann claims `a`, `b` and `sub/c`, and Bob claims `sub/c` too.
fn claimed() -> Sandbox {
    let repo = shared();
    repo.sh("export GIT_FIX_WRITER=ann; git fix claim a a b; cd sub; git fix claim c; git fix claim --writer bob c");
    repo
}

#[test]
fn claims_are_listed_for_all_writers_or_for_one() {
    let repo = claimed();
    assert_eq!(claims(&repo), "ann:a ann:b ann:sub/c bob:sub/c");
    assert_eq!(
        repo.run("git fix claim --list --writer bob --json").json()["claims"][0]["path"],
        "sub/c"
    );
}

#[test]
fn a_writer_releases_only_their_own_claims() {
    let repo = claimed();
    repo.run("GIT_FIX_WRITER=ann git fix claim --release sub/c")
        .ok()
        .stdout_has("released 1 claim");
    repo.run("git fix claim --release --writer ann").ok().stdout_has("released 2 claims");
    assert_eq!(claims(&repo), "bob:sub/c");
}

#[test]
fn a_claim_needs_a_writer_and_a_file_in_the_repository() {
    let repo = claimed();
    let before = claims(&repo);
    repo.run("git fix claim a").exits(2).stderr_has("GIT_FIX_WRITER");
    for bad in ["ann sub", "ann ../out", "ann", "'' a"] {
        repo.run(&format!("git fix claim --writer {bad}")).exits(2);
    }
    assert_eq!(claims(&repo), before);
}

#[test]
fn the_writer_is_the_first_variable_that_is_set() {
    let repo = shared();
    let writer = |env| repo.run(&format!("{env} git fix claim --json a")).json()["writer"].clone();
    assert_eq!(writer("GIT_FIX_WRITER=me CODEX_THREAD_ID=agent"), "me");
    assert_eq!(writer("GIT_FIX_WRITER= CLAUDE_CODE_SESSION_ID=agent"), "agent");
    repo.write(".git/fix/config.yaml", "writer-env: [ONE, TWO]");
    assert_eq!(writer("TWO=two CODEX_THREAD_ID=agent"), "two");
}

#[test]
fn a_claim_lasts_six_hours() {
    let repo = shared();
    repo.sh("git fix claim --writer ann a b");
    let file = repo.sh("find .git/fix -name claims.json");
    let mut stored: serde_json::Value = serde_json::from_str(&repo.read(&file)).unwrap();
    for (at, minutes) in [(0, 350), (1, 370)] {
        stored["claims"][at]["time"] =
            json!(jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes));
    }
    repo.write(file, stored.to_string());
    assert_eq!(claims(&repo), "ann:a");
}

#[test]
fn a_shared_file_is_announced_before_the_commit_which_ends_its_claims() {
    let repo = shared();
    repo.hook("pre-commit", "echo the hook");
    repo.sh("git fix claim --writer ann a b; git fix claim --writer bob a b");
    let ran = repo.run("GIT_FIX_WRITER=ann git fix publish -m m -- a").ok();
    assert!(ran.err.find("a is also claimed by bob").unwrap() < ran.err.find("the hook").unwrap());
    repo.sh("GIT_FIX_WRITER=ann git fix publish --staged -m m -- b");
    assert_eq!(claims(&repo), "bob:b");
}

#[test]
fn claimed_publishes_this_writers_files_but_not_its_scratch() {
    let repo = shared();
    repo.sh("echo x.log >.gitignore; touch x.log n; rm a; mkdir a; touch a/x");
    repo.sh("git fix claim --writer ann gone x.log n a/x; git fix claim --writer bob b");
    let refused = inert(&repo, "GIT_FIX_WRITER=ann git fix publish --claimed -m m");
    refused.exits(2).stderr_has("declare that too");
    repo.sh("GIT_FIX_WRITER=ann git fix publish --claimed -m m -- a");
    assert_eq!(last(&repo), "a a/x n");
}

#[test]
fn claimed_is_skipped_for_a_writer_with_no_claims() {
    let repo = claimed();
    inert(&repo, "GIT_FIX_WRITER=cy git fix publish --claimed -m m").ok().stdout_has("skipped");
}

#[test]
fn claimed_needs_a_writer() {
    let repo = claimed();
    inert(&repo, "git fix publish --claimed -m m").exits(2).stderr_has("no id");
}

#[test]
fn an_edit_hook_claims_the_file_in_the_worktree_that_holds_it() {
    let repo = shared();
    repo.sh("git worktree add -q trees/topic");
    let edit = |file: &str, more: &str| {
        let event = json!({"session_id": "s", "cwd": repo.root.join("sub"), "tool_input": {"file_path": file}});
        repo.run(&format!("cd ~; echo '{event}' | (cd {more} --stdin)")).ok().out
    };
    assert_eq!(edit("c", "repo; git fix claim"), "");
    edit(repo.root.join("new/deep/file").to_str().unwrap(), ".; git fix claim");
    edit("../trees/topic/a", "repo; git fix claim");
    edit("../../elsewhere", "repo; git fix claim");
    edit("../../elsewhere", "repo; git fix claim --release");
    edit("../.git/config", "repo; git fix claim");
    repo.sh("echo '{\"tool_input\": {\"command\": \"ls\"}}' | git fix claim --stdin");
    assert_eq!(claims(&repo), "s:new/deep/file s:sub/c");
    repo.run("cd trees/topic; git fix claim --list").ok().stdout_has("s  a");
}

#[test]
fn an_edit_hook_must_send_json() {
    let repo = shared();
    repo.run("echo nonsense | git fix claim --stdin").exits(2).stderr_has("JSON");
}
