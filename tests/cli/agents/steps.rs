use super::reviewed;
use crate::sandbox::{Ran, Sandbox};
use crate::walking::NO_BAD;

fn step(repo: &Sandbox, flags: &[&str]) -> Ran {
    repo.fix(&[&["walk", "--json"], flags].concat())
}

/// A walk of `count` findings that is paused at the first. `src/b.py` was edited before it began.
fn paused(count: usize) -> Sandbox {
    let repo = reviewed(count);
    repo.sh("echo wip >>src/b.py");
    let ran = step(&repo, &["--step", "../report.json", "--test", NO_BAD]).ok();
    assert_eq!(ran.json()["current"]["id"], "A-1");
    repo
}

#[test]
fn a_paused_walk_shows_in_the_status_and_needs_no_recovery() {
    let repo = paused(1);
    assert_eq!(repo.fix(&["status", "--json"]).json()["state"], "paused");
    repo.fix(&["recover"]).stdout_has("nothing to recover");
}

#[test]
fn no_other_walk_starts_during_a_pause() {
    step(&paused(1), &["../report.json", "--yes", "--no-test"]).exits(1).stderr_has("paused");
}

#[test]
fn continuing_needs_an_edit() {
    step(&paused(1), &["--continue"]).exits(1).stderr_has("nothing has changed");
}

#[test]
fn continuing_refuses_a_file_that_was_edited_before_the_pause() {
    let repo = paused(1);
    repo.sh("echo good >>src/a.py");
    step(&repo, &["--continue", "--", "src/b.py"])
        .exits(1)
        .stderr_has("uncommitted changes before A-1");
}

#[test]
fn continuing_commits_the_findings_file_and_the_named_ones() {
    let repo = paused(2);
    repo.sh("echo good >>src/a.py; echo new >src/c.py");
    assert_eq!(step(&repo, &["--continue", "--", "src/c.py"]).ok().json()["current"]["id"], "A-2");
    assert_eq!(
        repo.sh("git show --name-only --format=; git status --porcelain"),
        "src/a.py\nsrc/c.py\n M src/b.py"
    );
}

#[test]
fn a_finding_whose_file_is_edited_cannot_be_deferred() {
    let repo = paused(1);
    repo.sh("echo BAD >>src/a.py");
    step(&repo, &["--defer"]).exits(1).stderr_has("is edited");
}

#[test]
fn a_stepped_walk_commits_rolls_back_skips_and_defers_until_it_ends() {
    let repo = paused(4);
    repo.sh("echo good >>src/a.py");
    step(&repo, &["--continue"]).ok();
    repo.sh("echo BAD >>src/a.py");
    step(&repo, &["--continue"]).ok();
    step(&repo, &["--skip", "-m", "as designed"]).ok();
    assert_eq!(step(&repo, &["--defer"]).ok().fates(), ["fixed", "regression", "skipped", "user"]);
    assert_eq!(repo.sh("tail -1 src/a.py; git status --porcelain"), "good\n M src/b.py");
    repo.fix(&["show", "A-2"]).stdout_has("+BAD");
    step(&repo, &["--continue"]).exits(1).stderr_has("no walk is paused");
}

#[test]
fn findings_in_dirty_files_are_deferred_and_abort_keeps_the_edit() {
    let repo = reviewed(1);
    repo.fix(&["walk", "--step", "../report.json", "--no-test"]).ok();
    repo.sh("echo edit >>src/a.py; git fix walk --abort");
    assert_eq!(
        repo.fix(&["walk", "--step", "../report.json", "--no-test", "--json"]).ok().fates(),
        ["wip-conflict"]
    );
    assert_eq!(repo.sh("tail -1 src/a.py"), "edit");
}

#[test]
fn continuing_refuses_a_named_file_that_has_no_change() {
    let repo = paused(1);
    repo.sh("echo edit >>src/a.py");
    repo.fix(&["walk", "--continue", "--", "src/typo.py"])
        .exits(2)
        .stderr_has("src/typo.py has no change");
}

#[test]
fn an_edit_that_was_left_out_does_not_slip_into_a_later_commit() {
    let repo = reviewed(1);
    repo.write(
        "../report.json",
        "- [A-1] [High] Wrong, `src/a.py:1`\n- [A-2] [High] Odd, `src/b.py:1`",
    );
    repo.fix(&["walk", "--step", "../report.json", "--no-test"]).ok();
    repo.sh("echo edit | tee -a src/a.py src/b.py src/new.py");
    let ran = step(&repo, &["--continue"]).ok().stderr_has("src/new.py changed too");
    assert_eq!(ran.fates(), ["fixed", "wip-conflict"]);
    assert_eq!(repo.sh("git status --porcelain"), " M src/b.py\n?? src/new.py");
}

/// A paused walk with a configured gate, whose finding has been silenced by a comment.
fn paused_with_a_suppression() -> Sandbox {
    let repo = reviewed(1);
    repo.write(".git-fix.yaml", "gates: [{run: \"! grep -q BAD src/a.py\"}]\n");
    repo.fix(&["walk", "--step", "../report.json"]).ok();
    repo.sh("echo 'fine # noqa' >>src/a.py");
    repo
}

#[test]
fn a_walk_continues_only_with_the_configuration_it_began_with() {
    let repo = paused_with_a_suppression();
    let original = repo.read(".git-fix.yaml");
    repo.write(".git-fix.yaml", "gates: [{run: \"true\"}]\n");
    repo.fix(&["walk", "--continue"]).exits(1).stderr_has(".git-fix.yaml has changed");
    repo.write(".git-fix.yaml", original);
    repo.fix(&["walk", "--continue"]).ok();
}

#[test]
fn a_walk_continues_only_on_the_branch_it_began_on() {
    let repo = paused_with_a_suppression();
    repo.sh("git switch -qc other");
    repo.fix(&["walk", "--continue"]).exits(1).stderr_has("the walk began on main");
    repo.sh("git switch -q main");
    repo.fix(&["walk", "--continue"]).ok();
}

#[test]
fn continuing_records_a_shortcut() {
    let repo = paused_with_a_suppression();
    repo.fix(&["walk", "--continue"]).ok().stderr_has("suppression");
    assert_eq!(
        repo.sh("git log -1 --format=%B | grep -e Verified -e Override"),
        "Fix-Verified: each\nFix-Override: policy"
    );
}
