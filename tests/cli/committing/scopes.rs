//! The scope `shared`, and choosing a scope.

use super::guard::guarded;
use super::{inert, shared};
use crate::prompts::Screen;
use crate::sandbox::Sandbox;

#[test]
fn under_shared_a_person_alone_commits_as_usual() {
    let repo = guarded("--scope shared");
    let ran = repo
        .run("yes | git add -p >&2; git commit -qm m; echo x >>a; yes | git commit -qpm m")
        .ok();
    assert!(!ran.err.contains("git fix"), "{ran}");
    assert_eq!(repo.commits(), 3);
}

#[test]
fn under_shared_anyone_with_a_writer_id_names_their_paths() {
    let repo = guarded("--scope shared");
    for variable in ["GIT_FIX_WRITER", "CODEX_THREAD_ID"] {
        inert(&repo, &format!("{variable}=x git commit -m m"))
            .exits(1)
            .stderr_has("names no paths");
    }
    repo.sh("GIT_FIX_WRITER=x git commit -m m a");
}

#[test]
fn under_shared_everyone_does_while_another_writer_has_claims() {
    let repo = guarded("--scope shared");
    repo.sh("git fix claim --writer bob sub/c");
    let release = "git fix claim --release --writer bob";
    inert(&repo, "git commit -m m").exits(1).stderr_has("names no paths").stderr_has(release);
    repo.sh(&format!("{release}; git commit -m m"));
}

#[test]
fn status_says_when_a_scope_protects_nothing_at_present() {
    for (scope, is_idle) in [("paths", false), ("shared", true), ("claims", true), ("off", true)] {
        let repo = guarded(&format!("--scope {scope}"));
        let says_so = || repo.sh("git fix hook status").contains("protects nothing at present");
        assert_eq!(says_so(), is_idle, "{scope}");
        repo.sh("git fix claim --writer bob b");
        assert_eq!(says_so(), scope == "off", "{scope}");
    }
}

#[test]
fn on_a_terminal_install_explains_two_scopes_and_asks() {
    for (answer, scope) in
        [("", "paths"), ("paths", "paths"), ("s", "shared"), ("Shared", "shared")]
    {
        let repo = shared();
        let screen = Screen::open(&repo, "git fix hook install").sees("paths  ").sees("shared  ");
        screen.answer("Which scope", "what").answer("Which scope", answer).exits(0);
        assert_eq!(repo.run("git fix hook status --json").json()["scope"], scope);
    }
}

#[test]
fn install_does_not_ask_what_is_configured() {
    let repo = Sandbox::with(&[(".git-fix.yaml", "guard: {scope: claims}")]);
    Screen::open(&repo, "git fix hook install").sees("live: scope claims").exits(0);
}
