//! The guard under real hook managers, with the entries that `hook install` prints.

use super::guard::UNSCOPED;
use super::{inert, last, message, shared, status};
use crate::sandbox::Sandbox;

/// `add` puts the entries, from `../entries`, in the manager's files.
fn guards_under(prepare: &str, add: &str) {
    let repo = shared();
    repo.sh(prepare);
    let hooks = || repo.run("cat .git/config $(git rev-parse --git-path hooks)/pre-commit").out;
    let before = hooks();
    repo.run("git fix hook install >../entries").ok().stderr_has("not live until you add this");
    assert_eq!(hooks(), before);
    repo.sh(&format!("{add}; git fix publish -m setup -- $(git ls-files -o --exclude-standard)"));
    let state = repo.run("git fix hook status --json").ok().json();
    assert!(state["hooks"].as_object().unwrap().values().all(|live| live == true), "{state}");
    for command in ["commit", "commit --no-verify", "commit -a"] {
        inert(&repo, &format!("git {command} -m m")).exits(1).stderr_has("names no paths");
    }
    repo.sh("git commit -m m -- a; echo x >>a; echo x >>sub/c; git fix publish -m m -- a");
    assert_eq!((last(&repo), status(&repo)), ("a".into(), "M  b\n M sub/c".into()));
    repo.run("ALLOW_UNSCOPED_COMMIT=1 git commit -m m").ok().stderr_has("is overridden");
    assert_eq!(message(&repo), format!("m\n\n{UNSCOPED}"));
    repo.sh("git worktree add -q ../linked; git fix hook install --scope publish; git fix publish -m m sub/c");
    repo.run("git fix hook uninstall").exits(1).stderr_has("still runs the guard");
    // A teammate without git-fix.
    repo.sh("echo x >>a; PATH=${PATH#*:}; command -v git-fix && exit 1; git commit -am m");
}

fn guards_under_the_config_of(tool: &str) {
    guards_under(
        &format!("echo repos: >.pre-commit-config.yaml; {tool} install"),
        "cat ../entries >>.pre-commit-config.yaml; $(sed -n 's/^# `\\(.*\\)`$/\\1/p' ../entries)",
    );
}

#[test]
#[ignore = "needs pre-commit"]
fn under_pre_commit() {
    guards_under_the_config_of("pre-commit");
}

#[test]
#[ignore = "needs prek"]
fn under_prek() {
    guards_under_the_config_of("prek");
}

#[test]
#[ignore = "needs lefthook"]
fn under_lefthook() {
    guards_under(
        "echo 'pre-commit: {commands: {own: {run: echo}}}' >lefthook.yml; lefthook install",
        "cp ../entries lefthook.yml; lefthook install",
    );
}

#[test]
#[ignore = "needs husky"]
fn under_husky() {
    guards_under(
        "husky",
        r#"awk '/^# in/ {sub(":", "", $3); file = $3; next} {print >file}' ../entries"#,
    );
}

#[test]
#[ignore = "needs pre-commit and prek"]
fn a_manager_that_comes_later_keeps_the_guard_and_the_earlier_hook() {
    let config = "repos: [{repo: local, hooks: [{id: a, name: a, language: system, entry: echo}]}]";
    for tool in ["pre-commit", "prek"] {
        let repo = Sandbox::with(&[("a", "a\n"), (".pre-commit-config.yaml", config)]);
        repo.hook("pre-commit", "echo the earlier hook");
        repo.sh(&format!("git fix hook install; {tool} install; echo x >>a"));
        inert(&repo, "git commit -am m").exits(1).stderr_has("names no paths");
        repo.run("git fix publish -m m a").ok().stderr_has("the earlier hook");
        repo.run("git fix hook uninstall; echo x >>a; git commit -am m")
            .ok()
            .stderr_has("the earlier hook");
    }
}
