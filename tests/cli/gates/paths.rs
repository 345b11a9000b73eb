//! Gates with `paths:`, and gates that are set aside.

use serde_json::json;

use super::{one_fix, tested, walk_with};
use crate::sandbox::Sandbox;

fn two_fixes() -> Sandbox {
    let repo = one_fix();
    repo.report(&[["a.txt", "R", "before", "after"], ["b.txt", "R", "other", "new"]]);
    repo
}

#[test]
fn a_gate_for_other_paths_is_never_run() {
    let repo = one_fix();
    let gates = json!([{"run": ": >../ran; no-such-command", "paths": ["b.txt"]}, {"run": "true"}]);
    walk_with(&repo, &gates, &[]).ok();
    assert_eq!((tested(&repo).as_str(), repo.exists("../ran")), ("Fix-Verified: each", false));
}

#[test]
fn a_gate_gets_its_baseline_when_a_fixer_first_touches_its_paths() {
    let repo = one_fix();
    repo.write("../review.md", "## A-1: It is wrong (high)\n\n`a.txt:1` is wrong.\n");
    let gates =
        "gates: [{run: 'true'}, {run: 'cat b.txt >>../saw; grep -q other b.txt', paths: [b.txt]}]";
    repo.write(".git-fix.yaml", gates);
    let ran = repo.run(
        "git fix walk ../review.md --yes --json --attempts 1 --allow b.txt --fixer 'echo new | tee a.txt >b.txt'",
    );
    assert_eq!((ran.fates(), &*repo.read("../saw")), (vec!["escalated".into()], "other\nnew\n"));
}

#[test]
fn a_walk_is_refused_if_no_usable_gate_covers_any_fix() {
    let other = json!({"run": "true", "paths": ["b.txt"]});
    for gates in [json!([other]), json!([{"run": "false", "paths": ["a.txt"]}, other])] {
        let repo = one_fix();
        let ran = walk_with(&repo, &gates, &[]).exits(1).stderr_has("--no-test");
        assert_eq!((&ran.json()["error"]["code"], repo.commits()), (&json!("no-usable-gate"), 1));
    }
}

#[test]
fn a_fix_that_no_usable_gate_covers_does_not_land_beside_one_that_is_covered() {
    let gates = json!([{"run": "false", "paths": ["a.txt"]}, {"run": "true", "paths": ["b.txt"]}]);
    for flags in [&[][..], &["--group", "rule"], &["--strategy", "batch"], &["--jobs", "2"]] {
        let repo = two_fixes();
        let ran = walk_with(&repo, &gates, flags);
        assert_eq!(ran.stderr_has("no usable gate covers a.txt").fates()[0], "error", "{flags:?}");
        assert_eq!(repo.sh("git show HEAD:a.txt HEAD:b.txt"), "before\nnew");
    }
}

#[test]
fn a_dry_run_leaves_out_a_fix_that_no_gate_covers() {
    let gates = json!([{"run": "true", "paths": ["b.txt"]}]);
    walk_with(&two_fixes(), &gates, &["--dry-run"]).ok().stdout_has("no usable gate covers a.txt");
}

#[test]
fn no_gate_runs_for_any_fix_without_tests() {
    let repo = two_fixes();
    walk_with(&repo, &json!([{"run": ": >../ran"}]), &["--no-test"]).ok();
    assert_eq!((tested(&repo).as_str(), repo.exists("../ran")), ("Fix-Verified: none", false));
}

#[test]
fn only_a_commit_that_a_set_aside_gate_covers_says_partial() {
    let repo = two_fixes();
    let gates = json!([{"name": "types", "run": "false", "paths": ["b.txt"]}, {"run": "true"}]);
    walk_with(&repo, &gates, &[]).ok();
    assert_eq!(tested(&repo), "Fix-Verified: partial\nFix-Set-Aside: types");
    repo.sh("git checkout -q HEAD^");
    assert_eq!(tested(&repo), "Fix-Verified: each");
}
