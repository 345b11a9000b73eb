//! The whole output of everyday commands: exit code, stdout and stderr.
//!
//! After a deliberate change, `cargo insta test --review` (from `cargo-insta`) renews them.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;
use crate::walking::{NO_BAD, three_fixes};

const WALK: [&str; 5] = ["walk", "../report.json", "--yes", "--test", NO_BAD];

fn walked() -> Sandbox {
    let repo = three_fixes();
    repo.fix(&WALK).ok();
    repo
}

#[test]
fn an_unattended_walk_reports_progress_on_stderr_and_totals_on_stdout() {
    let repo = three_fixes();
    repo.sh("echo wip >notes");
    let _filters = repo.snapshot_filters();
    assert_snapshot!(repo.fix(&WALK), @r"
    exit code: 0
    --- stdout

    fixed        2
    deferred     1  1 regression
    skipped      0
    pending      0
    2 commits, 4 test runs
    --- stderr
    3 findings: 3 high; 0 already settled
    setting aside your uncommitted work (1 file) in .git/fix/main/wip/[RUN]
    baseline: '! grep -rq BAD --exclude-dir=.git .' passes
    3 fixes to test, about [DURATION]
    fixed    a.txt:1 R1 Replace one
    deferred a.txt:2 R1 Replace two
             regression: '! grep -rq BAD --exclude-dir=.git .' exited with 1
    fixed    b.txt:1 R2 Replace three
    your uncommitted work is back
    hint: `git fix show R1-ac2bfd86ed` has the diff and the test output
    ");
}

#[test]
fn a_dry_run_prints_each_diff() {
    let repo = three_fixes();
    let _filters = repo.snapshot_filters();
    assert_snapshot!(repo.fix(&["walk", "../report.json", "--dry-run"]), @r"
    exit code: 0
    --- stdout
    # a.txt:1 R1 Replace one
    --- a/a.txt
    +++ b/a.txt
    @@ -1,2 +1,2 @@
    -one
    +ONE
     two
    # a.txt:2 R1 Replace two
    --- a/a.txt
    +++ b/a.txt
    @@ -1,2 +1,2 @@
     ONE
    -two
    +BAD
    # b.txt:1 R2 Replace three
    --- a/b.txt
    +++ b/b.txt
    @@ -1 +1 @@
    -three
    +THREE
    --- stderr
    3 findings: 3 high; 0 already settled
    dry run: 3 fixes would be tested; nothing was changed
    ");
}

#[test]
fn list_prints_a_line_for_each_finding() {
    let repo = walked();
    let _filters = repo.snapshot_filters();
    assert_snapshot!(repo.fix(&["list"]), @r"
    exit code: 0
    --- stdout
    R1-9ff7a9e24b high     fixed    a.txt:1 Replace one
    R1-ac2bfd86ed high     deferred (regression) a.txt:2 Replace two
    R2-2ccf6f60aa high     fixed    b.txt:1 Replace three
    --- stderr
    3 findings: 3 high; 2 already settled
    ");
}

#[test]
fn status_sums_up_the_last_walk_and_names_the_next_step() {
    let repo = walked();
    let _filters = repo.snapshot_filters();
    assert_snapshot!(repo.fix(&["status"]), @r"
    exit code: 0
    --- stdout
    nothing is running
    last walked: ../report.json
      2 fixed, 1 deferred, 0 skipped, 0 pending
    the guard is not installed
    next: git fix walk [HOME]/report.json
    --- stderr
    ");
}

#[test]
fn log_prints_the_newest_decision_first() {
    let repo = walked();
    let _filters = repo.snapshot_filters();
    assert_snapshot!(repo.fix(&["log"]), @r"
    exit code: 0
    --- stdout
    [TIME] fix      R2-2ccf6f60aa [COMMIT] Replace three
    [TIME] defer    R1-ac2bfd86ed (regression) '! grep -rq BAD --exclude-dir=.git .' exited with 1
    [TIME] fix      R1-9ff7a9e24b [COMMIT] Replace one
    --- stderr
    ");
}

#[test]
fn undo_names_each_commit_that_it_takes_back() {
    let repo = walked();
    let _filters = repo.snapshot_filters();
    assert_snapshot!(repo.fix(&["undo"]), @r"
    exit code: 0
    --- stdout
    rewound 2 commits; 2 findings reopened
    --- stderr
    took back [COMMIT] fix(ruff): replace three (R2)
    took back [COMMIT] fix(ruff): replace one (R1)
    ");
}

#[test]
fn publish_names_the_branch_and_the_commit() {
    let repo = three_fixes();
    repo.sh("echo more >>a.txt");
    let _filters = repo.snapshot_filters();
    assert_snapshot!(repo.fix(&["publish", "-m", "Add more", "--", "a.txt"]), @r"
    exit code: 0
    --- stdout
    [main [COMMIT]] Add more
     a.txt
    --- stderr
    ");
}

#[test]
fn a_refused_publish_gives_the_cause_and_a_hint() {
    let repo = three_fixes();
    let _filters = repo.snapshot_filters();
    assert_snapshot!(repo.fix(&["publish", "-m", "Add more", "--", "missing.txt"]), @r"
    exit code: 2
    --- stdout
    --- stderr
    error: 'missing.txt' is no file here, and git does not know it
    hint: `git status --short` lists the changed files
    ");
}

#[test]
fn a_usage_error_lists_the_possible_values() {
    let repo = three_fixes();
    let _filters = repo.snapshot_filters();
    assert_snapshot!(repo.fix(&["walk", "--strategy", "fastest"]), @r"
    exit code: 2
    --- stdout
    --- stderr
    error: invalid value 'fastest' for '--strategy <HOW>'
      [possible values: each, batch]

    For more information, try '--help'.
    ");
}
