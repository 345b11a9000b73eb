//! An edit that a person or a fixer made can be read back, however its submission ends.

use serde_json::Value;

use super::{threads, two_files};
use crate::prompts::Screen;
use crate::sandbox::Sandbox;

fn attempts(repo: &Sandbox) -> Value {
    let id = repo.sh("git fix list --format ids");
    repo.fix(&["show", &id, "--json"]).ok().json()["attempts"].take()
}

#[test]
fn a_step_that_is_rolled_back_keeps_the_exact_bytes() {
    let repo = two_files(&["a.txt"]);
    repo.sh("git fix walk ../report.json --step --test '! grep -q BAD a.txt'");
    let edit = b"BAD\r\n\xff\0";
    repo.write("a.txt", edit);
    repo.fix(&["walk", "--continue"]).ok();
    let kept = std::fs::read(attempts(&repo)[0]["overwritten"][0].as_str().unwrap()).unwrap();
    assert_eq!((&*repo.read("a.txt"), &*kept), ("old\n", &edit[..]));
}

#[test]
fn a_step_that_a_hook_rejects_stays_in_place() {
    let repo = two_files(&["a.txt"]);
    repo.hook("pre-commit", "! grep -q new a.txt");
    repo.sh("git fix walk ../report.json --step --test true; echo new >a.txt");
    repo.fix(&["walk", "--continue"]).exits(1);
    assert_eq!((repo.commits(), &*repo.read("a.txt")), (1, "new\n"));
    assert_eq!(repo.fix(&["status", "--json"]).json()["state"], "paused");
}

#[test]
fn a_fixers_diff_outlives_a_kill() {
    let repo = two_files(&[]);
    repo.write("../review.md", "## R-1: It is old (high)\n\n`a.txt:1` is old.\n");
    repo.script("../gate", "if grep -q new a.txt; then kill -9 $(cat ../pid); fi");
    let walk = "echo $$ >../pid; exec git-fix walk ../review.md --yes --test ../gate --fixer 'echo new >a.txt'";
    assert_eq!(repo.run(walk).code, None);
    repo.fix(&["recover"]).ok();
    assert_eq!(repo.read("a.txt"), "old\n");
    assert!(attempts(&repo)[0]["diff"].as_str().unwrap().contains("+new"));
}

#[test]
fn a_fixers_diff_for_an_earlier_thread_outlives_a_pass_that_is_stopped() {
    let repo = two_files(&[]);
    threads(&repo, &[("a.txt", "It should say new."), ("b.txt", "So should this.")]);
    let fixer =
        "case $GIT_FIX_FILE in a.txt) echo new >a.txt ;; *) git config meddled.with yes ;; esac";
    repo.fix(&["pass", "run", "--threads", "../threads.json", "--no-test", "--fixer", fixer])
        .exits(1);
    repo.fix(&["show", "1", "--report", "../threads.json"]).ok().stdout_has("+new");
}

#[test]
fn a_revision_that_is_cancelled_in_the_editor_is_not_judged() {
    let repo = two_files(&[]);
    repo.write("a.txt", "new\n");
    repo.script("../editor", "echo second >a.txt; exit 1");
    let one = "GIT_EDITOR=../editor exec git-fix one -m why --test true --judge 'echo >>../asked; echo REJECTED: no'";
    Screen::open(&repo, one).answer("Revise it yourself", "y").exits(1);
    assert_eq!(repo.sh("wc -l <../asked; cat a.txt .git/fix/kept/*/a.txt"), "1\nnew\nsecond");
}

#[test]
fn a_different_staged_version_is_kept_when_the_edit_lands() {
    let repo = two_files(&[]);
    repo.sh("echo staged >a.txt; git add a.txt; echo new >a.txt");
    repo.fix(&["one", "-m", "why", "--yes", "--test", "true"]).ok().stderr_has("you had staged");
    assert_eq!(repo.sh("git show HEAD:a.txt; cat .git/fix/kept/*/a.txt"), "new\nstaged");
}

#[test]
fn a_different_staged_version_is_kept_when_a_step_is_rolled_back() {
    let repo = two_files(&["a.txt"]);
    repo.sh("git fix walk ../report.json --step --test '! grep -q BAD a.txt'");
    repo.sh("echo staged >a.txt; git add a.txt; echo BAD >a.txt");
    repo.fix(&["walk", "--continue"]).ok().stderr_has("you had staged");
    assert_eq!(repo.sh("cat a.txt .git/fix/kept/*/a.txt"), "old\nstaged");
}
