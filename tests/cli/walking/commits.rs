//! What a walk commits, and what it rolls back.

use serde_json::json;

use super::{NO_BAD, three_fixes};
use crate::sandbox::Sandbox;

#[test]
fn only_the_bad_fix_is_rolled_back() {
    let repo = three_fixes();
    let ran = repo.walk(NO_BAD, &[]).ok();
    assert_eq!(ran.fates(), ["fixed", "regression", "fixed"]);
    assert_eq!(
        ran.json()["summary"],
        json!({"fixed": 2, "skipped": 0, "deferred": 1, "pending": 0, "test_runs": 4})
    );
    assert_eq!(
        repo.sh("cat a.txt b.txt; git status --porcelain; git diff-files"),
        "ONE\ntwo\nTHREE"
    );
}

#[test]
fn each_fix_is_one_commit_that_names_its_finding() {
    let repo = three_fixes();
    let last = &repo.walk(NO_BAD, &[]).ok().json()["findings"][2];
    assert_eq!(
        repo.sh("git log -2 --format=%s --name-only"),
        "fix(ruff): replace three (R2)\n\nb.txt\nfix(ruff): replace one (R1)\n\na.txt"
    );
    assert_eq!(
        repo.sh("git log -1 --format='%(trailers)'"),
        format!("Fix-Id: {}\nFix-Verified: each", last["id"].as_str().unwrap())
    );
    assert_eq!(last["commit"], repo.sh("git rev-parse HEAD"));
}

#[test]
fn a_rolled_back_fix_is_shown_with_its_diff_and_the_gates_output() {
    let repo = three_fixes();
    let bad = &repo.walk(&format!("echo checking; {NO_BAD}"), &[]).ok().json()["findings"][1];
    repo.fix(&["show", bad["id"].as_str().unwrap()]).ok().stdout_has("+BAD").stdout_has("checking");
}

#[test]
fn a_dry_run_shows_the_diffs_and_changes_nothing() {
    let repo = three_fixes();
    let before = repo.state();
    repo.fix(&["walk", "../report.json", "--dry-run", "--test", "touch ran"])
        .ok()
        .stdout_has(" ONE\n-two\n+BAD\n");
    assert_eq!(repo.state(), before);
    assert!(!repo.exists(".git/fix"));
}

/// Six fixes of two rules in two files. The second and the fifth fail `NO_BAD`.
fn six_fixes() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "a\nb\nc\nd\ne\n"), ("z.txt", "z\n")]);
    repo.report(&[
        ["a.txt", "R", "a", "A"],
        ["a.txt", "R", "b", "BAD"],
        ["a.txt", "R", "c", "C"],
        ["a.txt", "S", "d", "D"],
        ["a.txt", "R", "e", "BAD"],
        ["z.txt", "R", "z", "Z"],
    ]);
    repo
}

#[test]
fn a_failing_group_of_one_rule_loses_only_its_bad_fixes() {
    let repo = six_fixes();
    assert_eq!(
        repo.walk(NO_BAD, &["--group", "rule"]).ok().fates(),
        ["fixed", "regression", "fixed", "fixed", "regression", "fixed"]
    );
    assert_eq!(
        repo.sh("git log -2 --format=%s"),
        "fix(ruff): replace d (S)\nfix(ruff): fix 3 findings (R)"
    );
    assert_eq!(
        repo.sh("git log -1 --format=%B HEAD~ | grep -c ^Fix-Id; cat a.txt z.txt | tr -d '\n'"),
        "3\nAbCDeZ"
    );
}

#[test]
fn a_failing_group_of_one_file_loses_only_its_bad_fixes() {
    let repo = six_fixes();
    repo.walk(NO_BAD, &["--group", "file"]).ok();
    assert_eq!(
        repo.sh("git log -2 --format=%s"),
        "fix(ruff): replace z in z.txt\nfix(ruff): fix 3 findings in a.txt"
    );
}

#[test]
fn the_formatter_runs_on_the_touched_files_before_the_gates() {
    let repo = Sandbox::with(&[
        ("a b.txt", "x = 1\ny = 2\n"),
        ("other.txt", "z  =  3\n"),
        (".git-fix.yaml", "format: sh ../squeeze\n"),
    ]);
    repo.write("../squeeze", r#"for f; do tr -s ' ' <"$f" >../tmp; cat ../tmp >"$f"; done"#);
    repo.report(&[["a b.txt", "R", "1", " 10"], ["a b.txt", "R", "2", " 20"]]);
    assert_eq!(repo.walk("! grep -q '  10' 'a b.txt'", &[]).ok().fates(), ["fixed"; 2]);
    assert_eq!(
        repo.sh("git show 'HEAD:a b.txt' HEAD:other.txt; git status --porcelain"),
        "x = 10\ny = 20\nz  =  3"
    );
}

#[test]
fn the_report_and_the_configuration_stay_in_place_and_out_of_commits() {
    let repo = three_fixes();
    repo.sh("mv ../report.json .; echo 'gates: [{run: test -f report.json -a -f .git-fix.yaml -a ! -f notes}]' >.git-fix.yaml; echo x >notes");
    repo.fix(&["walk", "report.json", "--yes"])
        .ok()
        .stderr_has("setting aside your uncommitted work (1 file)");
    assert_eq!(
        repo.sh("git ls-files; git status --porcelain"),
        "a.txt\nb.txt\n?? .git-fix.yaml\n?? notes\n?? report.json"
    );
    assert_eq!(repo.commits(), 4);
}
