//! Git commands that the user runs during a walk.

use super::{LINES, assert_work_on, dirty, kept, on_trial};
use crate::sandbox::{Sandbox, eventually};

const UNAWARES: &str = "with an untested change that was on trial in a.txt";

#[test]
fn a_fix_on_trial_that_is_committed_unawares_is_reported_and_logged() {
    let repo = dirty();
    repo.walk(&on_trial("echo theirs >>c.txt; git commit -qam mine; false"), &[])
        .stderr_has(UNAWARES);
    repo.fix(&["log"]).stdout_has("an untested change");
    assert_work_on(&repo, "ONE");
    assert_eq!(repo.sh("git status --porcelain c.txt"), "");
}

#[test]
fn so_is_one_that_is_committed_after_a_crash() {
    let repo = dirty();
    super::kill_walk(&repo);
    repo.run("git commit -qam mine; git fix recover").ok().stderr_has(UNAWARES);
}

#[test]
fn a_commit_of_the_file_without_the_fix_does_not_leave_the_fix_behind() {
    let repo = Sandbox::with(&[("a.txt", LINES)]);
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    let commit = "echo more >>a.txt; blob=$(sed s/ONE/one/ a.txt | git hash-object -w --stdin)
        git update-index --cacheinfo 100644,$blob,a.txt; git commit -qm mine";
    let ran = repo.walk(&(on_trial(commit) + "; ! grep -q ONE a.txt"), &[]).ok();
    assert!(!ran.err.contains(UNAWARES), "{ran}");
    assert_eq!(
        (repo.read("a.txt"), repo.sh("git status --porcelain")),
        (format!("{LINES}more\n"), String::new())
    );
}

#[test]
fn a_commit_that_is_under_way_at_the_start_is_not_reversed() {
    let repo = dirty();
    repo.hook("pre-commit", "[ -z \"$SLOW\" ] || { touch ../began; sleep 1; }");
    let mut commit = repo.command("git");
    let mut commit = commit.args(["commit", "-qam", "mine"]).env("SLOW", "1").spawn().unwrap();
    eventually("the hook", || repo.exists("../began"));
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed"]);
    assert!(commit.wait().unwrap().success());
    assert_eq!(repo.sh("git status --porcelain"), "?? notes");
    assert_eq!(repo.read("b.txt"), format!("{LINES}edited\n"));
}

#[test]
fn a_stash_and_pop_leave_the_edit_and_the_work() {
    let repo = dirty();
    let gate = on_trial("echo theirs >>c.txt; git stash -q; git stash pop -q");
    assert_eq!(repo.walk(&gate, &[]).ok().fates(), ["fixed"]);
    assert_work_on(&repo, "ONE");
    assert_eq!(repo.read("c.txt"), format!("{LINES}theirs\n"));
}

#[test]
fn a_fix_on_trial_that_is_stashed_is_reported() {
    let repo = dirty();
    repo.walk(&on_trial("git stash -q"), &[])
        .ok()
        .stderr_has("the stash that was made meanwhile holds");
}

#[test]
fn what_a_pull_brings_is_merged_with_the_work() {
    let repo = dirty();
    repo.sh("git clone -q . ../up; cd ../up; sed -i s/two/2/ b.txt; git rm -q c.txt; git commit -qam up");
    assert_eq!(repo.walk(&on_trial("git pull -q --ff-only ../up"), &[]).ok().fates(), ["fixed"]);
    assert_eq!(repo.read("b.txt"), LINES.replace("two", "2") + "edited\n");
    assert_eq!(repo.sh("git status --porcelain"), "MM a.txt\n M b.txt\n?? notes");
    assert_eq!(kept(&repo), [""; 0]);
}

#[test]
fn publish_refuses_a_file_that_is_set_aside() {
    for files in ["-- b.txt", "-- b.txt new", "-- notes", "--claimed"] {
        let repo = dirty();
        repo.sh("GIT_FIX_WRITER=me git fix claim notes");
        let publish = format!(
            "touch new; git fix claim new; git fix publish --json -m x {files} >../said; echo $? >../code"
        );
        repo.sh(&format!(
            "GIT_FIX_WRITER=me git fix walk ../report.json --yes --test '{}'",
            on_trial(&publish)
        ));
        assert_eq!((repo.read("../code"), repo.commits()), ("1\n".into(), 2), "{files}");
        assert!(repo.read("../said").contains("set-aside"));
        assert_work_on(&repo, "ONE");
    }
}

#[test]
fn a_garbage_collection_takes_nothing_that_a_commit_needs() {
    for flags in [&[][..], &["--wip", "isolate"], &["--strategy", "batch"]] {
        let repo = Sandbox::with(&[("deep/a.txt", LINES)]);
        repo.report(
            &[["one", "ONE"], ["two", "BAD"], ["six", "SIX"]]
                .map(|[old, new]| ["deep/a.txt", "R", old, new]),
        );
        let ran = repo.walk(&format!("git prune; {}", crate::speed::STRICT), flags).ok();
        assert_eq!(ran.fates(), ["fixed", "regression", "fixed"]);
        repo.sh("git fsck --no-dangling");
    }
}

#[test]
fn a_commit_during_the_search_of_a_group_gets_no_good_fix_blamed() {
    // It comes in the first or second run that the first fix passes, and makes that fix bad.
    for run in 1..=2 {
        let repo = Sandbox::with(&[("a.txt", LINES), ("b.txt", "")]);
        let fixes = [["one", "ONE"], ["two", "BAD"], ["four", "FOUR"], ["six", "SIX"]];
        repo.report(&fixes.map(|[old, new]| ["a.txt", "R", old, new]));
        let gate = format!(
            "if grep -q ONE a.txt && ! grep -q BAD a.txt && echo >>../runs && [ $(wc -l <../runs) = {run} ]
            then echo strict >b.txt; git commit -qm strict b.txt; fi
            ! grep -q BAD a.txt && {{ [ ! -s b.txt ] || ! grep -q ONE a.txt; }} || exit 1"
        );
        let fates = repo.walk(&gate, &["--group", "rule"]).ok().fates();
        assert_eq!(fates, ["regression", "regression", "fixed", "fixed"], "{run}");
    }
}
