//! `--jobs` with a fixer.

use std::process::Stdio;

use crate::sandbox::{BINARY, Ran, Sandbox, eventually};

/// It notices a file that is broken on purpose.
const GATE: &str = "! grep -rq -e BAD -e '[(]' src";
/// It reads the checkout, wherever it runs.
const BLIND_GATE: &str = "! grep -rq BAD ~/repo/src";

const MENDS: &str =
    r#"echo "$GIT_FIX_ID $GIT_FIX_ATTEMPT" >>~/calls; echo "fix $GIT_FIX_ID" >>"$GIT_FIX_FILE""#;
/// Ends only once three are at work together, and the later findings first.
const MEETS: &str = "mkdir -p ~/met; touch ~/met/$GIT_FIX_ID; until [ $(ls ~/met | wc -l) -ge 3 ]; do sleep 0.02; done
    [ $GIT_FIX_ID != A-1 ] || sleep 0.3";

/// A finding in each of these files of `src`.
fn reviewed(files: &[&str]) -> Sandbox {
    let repo =
        Sandbox::with(&["src/a", "src/b", "src/c", "notes"].map(|path| (path, "one\ntwo\n")));
    let finding = |(number, file)| {
        format!("- [A-{number}] [High] Number {number} is wrong, `src/{file}.py:1`\n")
    };
    repo.sh("for file in src/*; do git mv $file $file.py; done; git commit -q --amend -m base");
    repo.write("../report.json", String::from_iter((1..).zip(files).map(finding)));
    repo
}

fn fix(repo: &Sandbox, gate: &str, fixer: &str, flags: &[&str]) -> Ran {
    repo.walk(gate, &[&["--jobs", "3", "--fixer", fixer], flags].concat())
}

fn history(repo: &Sandbox) -> String {
    repo.sh("git log --format='%T %B'")
}

fn serial_history(files: &[&str], fixer: &str) -> String {
    let repo = reviewed(files);
    repo.walk(GATE, &["--fixer", fixer]).ok();
    history(&repo)
}

#[test]
fn fixers_work_at_once_and_the_history_is_that_of_a_serial_walk() {
    let (files, repo) = (["a", "b", "c"], reviewed(&["a", "b", "c"]));
    fix(&repo, GATE, &format!("{MEETS}; {MENDS}"), &[]).ok();
    assert_eq!(history(&repo), serial_history(&files, MENDS));
    assert_eq!(repo.sh("wc -l <~/calls; git status --porcelain").trim(), "3");
}

#[test]
fn the_user_goes_on_editing_and_none_of_that_is_a_fixers() {
    let repo = reviewed(&["a", "b"]);
    repo.sh("echo before >>notes");
    let types = "grep -q before ~/repo/notes && echo $GIT_FIX_ID >~/repo/src/typed-$GIT_FIX_ID";
    assert_eq!(fix(&repo, GATE, &format!("{types} && {MENDS}"), &[]).ok().fates(), ["fixed"; 2]);
    assert_eq!(repo.sh("git status --porcelain"), " M notes\n?? src/typed-A-1\n?? src/typed-A-2");
    assert_eq!(repo.sh("git log -2 --format=%B | grep -c 'Verified: each'"), "2");
}

#[test]
fn a_diff_that_no_longer_applies_is_made_again_and_costs_no_attempt() {
    let repo = reviewed(&["a", "a"]);
    fix(&repo, GATE, MENDS, &["--attempts", "1"]).ok().stderr_has("made again on top");
    assert_eq!(history(&repo), serial_history(&["a", "a"], MENDS));
    assert_eq!(repo.sh("sort ~/calls"), "A-1 1\nA-2 1\nA-2 1");
}

#[test]
fn a_bad_diff_is_tried_again_before_the_later_ones_land() {
    let fixer =
        format!("{MENDS}; [ \"$GIT_FIX_ID $GIT_FIX_ATTEMPT\" != 'A-1 1' ] || echo BAD >>src/a.py");
    let repo = reviewed(&["a", "b", "c"]);
    fix(&repo, GATE, &fixer, &[]).ok();
    assert_eq!(history(&repo), serial_history(&["a", "b", "c"], &fixer));
}

#[test]
fn gates_that_read_the_checkout_run_there_while_the_fixers_work_side_by_side() {
    let repo = reviewed(&["a", "b", "c"]);
    repo.sh("echo BAD >src/wip");
    let fixer = format!("{MEETS}; {MENDS}; [ $GIT_FIX_ID != A-2 ] || echo BAD >>src/b.py");
    let ran =
        fix(&repo, BLIND_GATE, &fixer, &[]).ok().stderr_has("run in the checkout, one at a time");
    assert_eq!(ran.fates(), ["fixed", "escalated", "fixed"]);
    assert_eq!(repo.sh("git status --porcelain"), "?? src/wip");
}

#[test]
fn a_test_that_fails_only_in_a_worktree_still_guards() {
    let repo = reviewed(&["a", "b"]);
    let gate = format!(
        "echo 1..2; if {{ ! grep -rq '[(]' src; }}; then echo ok 1 loads; else echo not ok 1 loads; exit 1; fi
        if [ -d .git ] && {GATE}; then echo ok 2 good; else echo not ok 2 good; exit 1; fi"
    );
    let ran = fix(&repo, &gate, "echo BAD >>$GIT_FIX_FILE", &["--attempts", "1"]).ok();
    assert_eq!((ran.fates(), repo.commits()), (vec!["escalated".to_owned(); 2], 1));
}

#[test]
fn suggestions_and_fixers_diffs_land_in_the_order_of_the_queue() {
    let repo = reviewed(&[]);
    let mut findings =
        ["a", "b", "c"].map(|file| repo.finding(&format!("src/{file}.py"), "R", "one", "ONE"));
    findings[1]["fix"].take();
    repo.report_of(&findings);
    fix(&repo, GATE, MENDS, &["--severity", "info"]).ok();
    assert_eq!(
        repo.sh("git log -3 --reverse --name-only --format="),
        "src/a.py\nsrc/b.py\nsrc/c.py"
    );
}

#[test]
fn a_file_keeps_permissions_that_its_worktree_copy_lacks() {
    let repo = reviewed(&["a", "b"]);
    repo.sh("chmod 600 src/a.py");
    fix(&repo, GATE, MENDS, &["--wip", "stash"]).ok();
    assert_eq!((repo.commits(), repo.sh("ls -l src/a.py | cut -c-10")), (3, "-rw-------".into()));
}

#[test]
fn a_change_to_the_shared_packages_makes_the_commit_dirty() {
    let repo = reviewed(&["a"]);
    repo.write("node_modules/dep/index.js", "old\n");
    repo.sh("echo node_modules >.gitignore; git add .gitignore; git commit -qm ignore");
    fix(&repo, GATE, &format!("{MENDS}; echo new >node_modules/dep/index.js"), &[]).ok();
    assert_eq!(repo.sh("git log -1 --format=%B | grep Verified"), "Fix-Verified: dirty");
}

/// Signals a walk whose first fixer never ends, once the other two have finished.
fn interrupted(signal: &str) -> (Sandbox, String) {
    let repo = reviewed(&["a", "b", "c"]);
    let fixer = format!(
        "{MENDS}; [ $GIT_FIX_ID != A-1 ] || [ -e ~/pid ] || {{ echo $$ >~/pid; sleep 100; }}"
    );
    let mut walk = repo.command(BINARY);
    walk.args([
        "walk",
        "../report.json",
        "--yes",
        "--jobs",
        "3",
        "--test",
        GATE,
        "--fixer",
        &fixer,
    ]);
    let mut child = walk.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let saved = || repo.run("ls .git/fix/finished/*/*.json").out.lines().count();
    eventually("two diffs", || saved() == 2 && repo.exists("../pid"));
    repo.sh(&format!("kill -{signal} {}", child.id()));
    child.wait().unwrap();
    (repo, fixer)
}

#[test]
fn diffs_that_wait_for_their_turn_survive_a_signal_and_the_running_fixer_is_ended() {
    for signal in ["TERM", "KILL"] {
        let (repo, fixer) = interrupted(signal);
        repo.fix(&["recover"]).ok();
        assert_eq!(repo.run("ps -o stat= -p $(cat ~/pid) | grep -v Z").out, "");
        assert_eq!(fix(&repo, GATE, &fixer, &[]).ok().fates(), ["fixed"; 3]);
        assert_eq!(repo.sh("sort ~/calls; git status --porcelain"), "A-1 1\nA-1 1\nA-2 1\nA-3 1");
    }
}

#[test]
fn a_spent_budget_starts_no_more_fixers_and_what_is_paid_for_lands() {
    let repo = reviewed(&["a", "b", "c", "c", "c"]);
    let fixer = format!(r#"{MEETS}; {MENDS}; echo '{{"cost_usd": 1}}'"#);
    let ran = fix(&repo, GATE, &fixer, &["--budget", "1"]).ok();
    assert_eq!(ran.fates(), ["fixed", "fixed", "fixed", "pending", "pending"]);
    assert_eq!(ran.json()["summary"]["cost_usd"], 3.0);
}

#[test]
fn a_push_that_sets_the_upstream_meanwhile_stops_nothing() {
    let repo = reviewed(&["a"]);
    repo.sh("git init -q --bare ~/origin; git remote add origin ~/origin");
    let fixer = format!("{MENDS}; git -C ~/repo push -qu origin main");
    assert_eq!(fix(&repo, GATE, &fixer, &[]).ok().fates(), ["fixed"]);
    assert_eq!(repo.sh("git config branch.main.remote"), "origin");
}

#[test]
fn a_fixer_that_declined_is_asked_again_once_its_file_has_changed() {
    let fixer = format!("[ $GIT_FIX_ID = A-1 ] || grep -q A-1 src/a.py || exit 0; {MENDS}");
    let repo = reviewed(&["a", "a"]);
    assert_eq!(fix(&repo, GATE, &fixer, &[]).ok().fates(), ["fixed"; 2]);
    assert_eq!(history(&repo), serial_history(&["a", "a"], &fixer));
}
