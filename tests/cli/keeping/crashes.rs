//! `kill -9` at every step of each command that writes.

use super::crash::{self, at_every_step, dies_at, outcome, scene, walk};
use super::kill_walk;

#[test]
fn a_walk_killed_at_any_step_is_recovered() {
    crash::kill_walk_at_every_step(&[]);
}

#[test]
fn a_walk_killed_at_random_times_is_recovered() {
    crash::kill_walk_at_random_times(&[]);
}

#[test]
fn an_isolated_walk_killed_at_any_step_is_recovered() {
    crash::kill_walk_at_every_step(&["--wip", "isolate"]);
}

#[test]
fn an_isolated_walk_killed_at_random_times_is_recovered() {
    crash::kill_walk_at_random_times(&["--wip", "isolate"]);
}

/// It makes the edits that the report suggests, at once, and the bad one on every attempt.
const FIXERS: [&str; 6] = [
    "--jobs",
    "2",
    "--attempts",
    "1",
    "--fixer",
    r#"case $(cat) in *"Replace one"*) edit=s/one/ONE/ ;; *) edit=s/four/BAD/ ;; esac
    sed $edit $GIT_FIX_FILE >~/edited.$$; cat ~/edited.$$ >$GIT_FIX_FILE"#,
];

#[test]
fn a_walk_with_fixers_side_by_side_killed_at_any_step_is_recovered() {
    crash::kill_walk_at_every_step(&FIXERS);
}

#[test]
fn a_walk_with_fixers_side_by_side_killed_at_random_times_is_recovered() {
    crash::kill_walk_at_random_times(&FIXERS);
}

#[test]
fn recover_can_be_killed_at_any_step_and_run_again() {
    let course = crash::Course::of(&[]);
    let steps = at_every_step(|step| {
        let repo = scene();
        // One fix has landed under the work, and another is on trial.
        let gate = "if grep -q BAD a.txt; then kill -9 $PPID; fi";
        assert_eq!(repo.walk(gate, &[]).code, None);
        let died = dies_at(&repo, &["recover"], step);
        course.finish(&repo);
        died
    });
    assert!(steps > 8, "only {steps} steps");
}

#[test]
fn a_killed_publish_has_happened_wholly_or_not_at_all() {
    let publish = ["publish", "-m", "new", "--", "new/binary", "gone.txt"];
    let whole = scene();
    let before = outcome(&whole);
    whole.fix(&publish).ok();
    let stages = [before, outcome(&whole)];
    let steps = at_every_step(|step| {
        let repo = scene();
        let died = dies_at(&repo, &publish, step);
        crash::recover(&repo);
        assert_eq!(outcome(&repo), stages[repo.commits() - 1]);
        died
    });
    assert!(steps > 3, "only {steps} steps");
}

fn kill_undo_at_every_step(preparation: &str) {
    let walked = || {
        let repo = scene();
        repo.fix(&walk(&["--limit", "1"])).ok();
        repo.sh(preparation);
        repo
    };
    let whole = walked();
    let before = outcome(&whole);
    whole.fix(&["undo"]).ok();
    let after = outcome(&whole);
    let steps = at_every_step(|step| {
        let repo = walked();
        let died = dies_at(&repo, &["undo"], step);
        crash::recover(&repo);
        if repo.commits() == 2 {
            assert_eq!(outcome(&repo), before);
            repo.fix(&["undo"]).ok();
        }
        assert_eq!(outcome(&repo), after);
        assert_eq!(repo.fix(&["list", "--json"]).fates(), ["pending"; 3]);
        died
    });
    assert!(steps > 10, "only {steps} steps");
}

#[test]
fn a_killed_rewind_has_happened_wholly_or_not_at_all() {
    kill_undo_at_every_step("true");
}

#[test]
fn a_killed_revert_has_happened_wholly_or_not_at_all() {
    kill_undo_at_every_step("git update-ref refs/remotes/origin/main HEAD");
}

#[test]
fn a_restore_that_is_blocked_keeps_the_work_until_the_cause_is_gone() {
    let repo = scene();
    let before = repo.state();
    kill_walk(&repo);
    repo.sh("mkdir -p .git/fix/main/draft/obstacle");
    repo.fix(&["recover"]).exits(128).stderr_has("cannot remove");
    repo.sh("rm -r .git/fix/main/draft");
    crash::recover(&repo);
    assert_eq!(repo.state(), before);
}
