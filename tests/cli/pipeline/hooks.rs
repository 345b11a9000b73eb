//! Hooks see the commit that is made, however many changes were squashed into it.

use super::modes::{MODES, Mode, project};
use super::{suggesting, threads, two_files};
use crate::sandbox::Sandbox;

const NOTE_FILES: &str = "git diff --cached --name-only | xargs >>../seen";

fn pass_of_two(hook: &str) -> Sandbox {
    let repo = two_files(&[]);
    threads(&repo, &[("a.txt", &suggesting("new")), ("b.txt", &suggesting("new"))]);
    repo.hook("pre-commit", hook);
    repo.sh("git fix pass run --threads ../threads.json --test true");
    repo
}

#[test]
fn a_pass_shows_the_hook_its_one_commit() {
    assert_eq!(pass_of_two(NOTE_FILES).read("../seen"), "a.txt b.txt\n");
}

#[test]
fn a_pass_commits_only_as_much_as_the_hook_accepts_together() {
    let repo = pass_of_two("[ $(git diff --cached --name-only | wc -l) -le 1 ]");
    assert_eq!(repo.sh("git show --name-only --format=; git status --porcelain"), "a.txt");
}

#[test]
fn a_bugs_failing_test_is_shown_only_with_its_fix() {
    let repo = project("", "new");
    repo.hook("pre-commit", &format!("{NOTE_FILES}; ../gate"));
    Mode::Bug.run(&repo, "");
    assert_eq!((repo.commits(), &*repo.read("../seen")), (2, "shop/a.py shop/test_bug.sh\n"));
}

#[test]
fn a_pass_commits_what_the_hook_accepts_only_together() {
    let repo = pass_of_two("[ $(git diff --cached --name-only | wc -l) = 2 ]");
    assert_eq!(repo.sh("git show --name-only --format="), "a.txt\nb.txt");
}

#[test]
fn the_gates_see_what_the_hook_reformats_in_every_mode() {
    for mode in MODES {
        let repo = project("", "new BAD");
        repo.hook("pre-commit", "sed -i 's/ BAD//' shop/a.py; git add shop/a.py");
        let said = mode.run(&repo, "");
        assert_eq!(repo.sh("git show HEAD:shop/a.py"), "new", "{mode:?}\n{said}");
    }
}

#[test]
fn a_fixer_tries_again_when_the_hook_rejects_a_pass() {
    let repo = two_files(&[]);
    threads(&repo, &[("a.txt", "It should say new.")]);
    repo.hook("pre-commit", "! grep -q first a.txt");
    repo.script(
        "../fixer",
        "if [ -e ../tried ]; then echo new; else touch ../tried; echo first; fi >a.txt",
    );
    repo.sh("git fix pass run --threads ../threads.json --test true --fixer ../fixer");
    assert_eq!(repo.sh("git show HEAD:a.txt"), "new");
}

#[test]
fn a_thread_that_needs_one_that_the_hook_rejects_does_not_take_a_third_along() {
    let repo = Sandbox::with(&[("a.txt", "old\n"), ("b.txt", "old\n"), ("c.txt", "old\n")]);
    let new = suggesting("new");
    threads(&repo, &[("a.txt", &new), ("b.txt", &new), ("c.txt", &new)]);
    repo.hook("pre-commit", "grep -q old a.txt");
    repo.sh("git fix pass run --threads ../threads.json --test 'grep -q old b.txt || grep -q new a.txt'");
    assert_eq!(repo.sh("git show --name-only --format="), "c.txt");
}

#[test]
fn a_message_that_a_hook_empties_is_not_committed() {
    let repo = two_files(&["a.txt"]);
    repo.hook("commit-msg", ": >$1");
    assert_eq!(repo.walk("true", &[]).fates(), ["pending"]);
    assert_eq!(repo.commits(), 1);
}
