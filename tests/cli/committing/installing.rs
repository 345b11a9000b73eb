//! Putting the guard in place beside other hooks, and taking it out again.

use super::{git_is_at_least, inert, last, shared, status};
use crate::sandbox::{BINARY, Sandbox, files_in};

#[test]
fn earlier_hooks_keep_running_and_come_back_exactly() {
    let repo = shared();
    repo.hook("helper", "say() { echo \"${0##*/} $*\" >>../seen; }");
    repo.script("../lint", ". \"$(dirname \"$0\")/helper\"; say $#");
    repo.hook("prepare-commit-msg", "echo \"$2 $(cat)\" >>../seen");
    repo.write(".git/hooks/commit-msg", "exit 1 # not executable");
    repo.sh("ln -s ../../../lint .git/hooks/pre-commit");
    let hooks = || {
        (files_in(&repo.root.join(".git/hooks")), repo.sh("ls -d .git/hooks*; ls -l .git/hooks"))
    };
    let before = hooks();
    repo.run("git fix hook install; git fix hook install")
        .ok()
        .stderr_has("pre-commit hook still runs");
    repo.sh("git commit -m m a; git fix publish -m m b; echo input | .git/hooks/prepare-commit-msg file source");
    assert_eq!(repo.read("../seen"), "pre-commit 0\nmessage \n".repeat(2) + "source input\n");
    repo.run("git fix hook uninstall").ok().stdout_has("is removed");
    assert_eq!(hooks(), before);
}

#[test]
fn a_second_uninstall_says_that_there_is_nothing_to_remove() {
    let repo = shared();
    repo.sh("git fix hook install; git fix hook uninstall");
    repo.run("git fix hook uninstall").ok().stdout_has("was not installed");
}

#[test]
fn the_shim_needs_no_path_and_explains_a_missing_binary() {
    let repo = shared();
    repo.hook("pre-commit", "echo the earlier hook");
    let bare = r#"git=$(command -v git); mkdir -p ~/bin; ln -sf "$git" ~/bin/git; PATH=~/bin git commit -m m"#;
    repo.sh(&format!(r#"mkdir "../it's here"; cp {BINARY} ../it*; ../it*/git-fix hook install"#));
    inert(&repo, bare).exits(1).stderr_has("names no paths");
    repo.run(&format!("{bare} a")).ok().stderr_has("the earlier hook");
    repo.sh("rm ../it*/git-fix");
    inert(&repo, &format!("{bare} b"))
        .exits(1)
        .stderr_has("git-fix is gone")
        .stderr_has("rm pre-commit");
}

#[test]
fn under_a_global_hooks_path_nothing_outside_is_written() {
    let repo = shared();
    repo.script("../hooks/pre-commit", "echo the global hook");
    repo.sh("git config --global core.hooksPath ~/hooks");
    let outside =
        || repo.sh("ls -d ~/hooks*; cat ~/hooks/* ~/.gitconfig; git config core.hooksPath");
    let before = outside();
    let ran = repo.run("git fix hook install");
    assert_eq!(outside(), before);
    repo.run("git fix publish -m m a").ok().stderr_has("the global hook");
    if git_is_at_least(&repo, 54) {
        ran.ok().stdout_has("the guard is live");
        inert(&repo, "git commit -nm m").exits(1).stderr_has("names no paths");
        repo.sh("git fix hook uninstall; git commit -m m");
    } else {
        let said = ran.exits(1).stderr_has("before 2.54").err;
        let line =
            said.lines().find_map(|line| line.split_once(" prepare-commit-msg: ")).unwrap().1;
        repo.script("../hooks/prepare-commit-msg", line);
        inert(&repo, "git commit -nm m").exits(1).stderr_has("names no paths");
    }
}

#[test]
fn uninstall_follows_the_guard_and_stays_in_the_repository() {
    let (repo, other) = (shared(), shared());
    other.sh("git fix hook install");
    repo.sh(&format!(
        "git fix hook install; git config core.hooksPath {}/.git/hooks",
        other.root.display()
    ));
    repo.run("git fix hook uninstall").exits(1).stderr_has("still runs the guard");
    assert!(other.exists(".git/hooks/pre-commit") && !repo.exists(".git/hooks/pre-commit"));
}

#[test]
fn hooks_that_the_team_tracks_are_left_alone() {
    let repo = Sandbox::with(&[("a", "a\n")]);
    repo.script("githooks/pre-commit", "true");
    repo.commit_all();
    repo.sh("git config core.hooksPath githooks");
    repo.run("git fix hook install").exits(i32::from(!git_is_at_least(&repo, 54)));
    assert_eq!(status(&repo), "");
    repo.sh(
        "git fix hook uninstall; git config core.hooksPath own; git fix hook install; echo x >>a",
    );
    inert(&repo, "git commit -am m").exits(1).stderr_has("names no paths");
    repo.sh("git fix hook uninstall; git commit -am m");
    assert_eq!(status(&repo), "");
}

#[test]
fn a_hook_from_the_configuration_runs_for_publish() {
    let repo = shared();
    repo.sh("git config hook.lint.event pre-commit; git config hook.lint.command false");
    let runs = git_is_at_least(&repo, 54);
    repo.run("git fix publish -m m a").exits(i32::from(runs));
    assert_eq!(last(&repo) == "a", !runs);
}

#[test]
fn status_says_that_without_the_guard_every_commit_passes() {
    let repo = shared();
    repo.run("git fix hook status")
        .ok()
        .stdout_has("not installed")
        .stdout_has("every commit passes");
}

#[test]
fn each_scope_names_its_gap() {
    let repo = shared();
    repo.run("git fix hook install --scope claims").ok().stderr_has("commit button");
    repo.run("git fix hook install --scope paths; git fix hook status")
        .ok()
        .stdout_has("`git commit -- .`");
}

#[test]
fn status_notices_hooks_that_are_disabled_or_replaced() {
    let repo = shared();
    repo.sh("git fix hook install --scope paths");
    repo.run("chmod -x .git/hooks/prepare-commit-msg; git fix hook status")
        .stdout_has("`--no-verify` gets past");
    repo.hook("pre-commit", "true");
    assert_eq!(repo.run("git fix hook status --json").ok().json()["live"], false);
}
