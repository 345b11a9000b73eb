use super::reviewed;
use crate::walking::NO_BAD;

#[test]
fn a_stepped_walk_commits_or_rolls_back_each_edit_and_holds_nothing_across_a_pause() {
    let repo = reviewed(4);
    repo.sh("echo wip >>src/b.py");
    let step = |flags: &[&str]| repo.fix(&[&["walk", "--json"], flags].concat());
    assert_eq!(
        step(&["--step", "../report.json", "--test", NO_BAD]).ok().json()["current"]["id"],
        "A-1"
    );
    assert_eq!(repo.fix(&["status", "--json"]).json()["state"], "paused");
    repo.fix(&["recover"]).stdout_has("nothing to recover");
    step(&["../report.json", "--yes", "--no-test"]).exits(1).stderr_has("paused");
    step(&["--continue"]).exits(1).stderr_has("nothing has changed");
    repo.sh("echo good >>src/a.py; echo new >src/c.py");
    step(&["--continue", "--", "src/b.py"]).exits(1).stderr_has("uncommitted changes before A-1");
    assert_eq!(step(&["--continue", "--", "src/c.py"]).ok().json()["current"]["id"], "A-2");
    assert_eq!(
        repo.sh("git show --name-only --format=; git status --porcelain"),
        "src/a.py\nsrc/c.py\n M src/b.py"
    );
    repo.sh("echo BAD >>src/a.py");
    step(&["--defer"]).exits(1).stderr_has("is edited");
    step(&["--continue"]).ok();
    step(&["--skip", "-m", "as designed"]).ok();
    assert_eq!(step(&["--defer"]).ok().fates(), ["fixed", "regression", "skipped", "user"]);
    assert_eq!(repo.sh("tail -1 src/a.py; git status --porcelain"), "good\n M src/b.py");
    repo.fix(&["show", "A-2"]).stdout_has("+BAD");
    step(&["--continue"]).exits(1).stderr_has("no walk is paused");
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
fn an_edit_that_was_left_out_does_not_slip_into_a_later_commit() {
    let repo = reviewed(1);
    repo.write(
        "../report.json",
        "- [A-1] [High] Wrong, `src/a.py:1`\n- [A-2] [High] Odd, `src/b.py:1`",
    );
    repo.fix(&["walk", "--step", "../report.json", "--no-test"]).ok();
    repo.sh("echo edit | tee -a src/a.py src/b.py src/new.py");
    repo.fix(&["walk", "--continue", "--", "src/typo.py"])
        .exits(2)
        .stderr_has("src/typo.py has no change");
    let ran = repo.fix(&["walk", "--continue", "--json"]).ok().stderr_has("src/new.py changed too");
    assert_eq!(ran.fates(), ["fixed", "wip-conflict"]);
    assert_eq!(repo.sh("git status --porcelain"), " M src/b.py\n?? src/new.py");
}

#[test]
fn a_pause_changes_neither_the_gates_nor_the_branch_and_hides_no_shortcut() {
    let repo = reviewed(1);
    repo.sh("echo 'gates: [{run: \"! grep -q BAD src/a.py\"}]' | tee ../gates >.git-fix.yaml");
    repo.fix(&["walk", "--step", "../report.json"]).ok();
    repo.sh("echo 'fine # noqa' >>src/a.py; echo 'gates: [{run: \"true\"}]' >.git-fix.yaml");
    repo.fix(&["walk", "--continue"]).exits(1).stderr_has(".git-fix.yaml has changed");
    repo.sh("cp ../gates .git-fix.yaml; git switch -qc other");
    repo.fix(&["walk", "--continue"]).exits(1).stderr_has("the walk began on main");
    repo.sh("git switch -q main");
    repo.fix(&["walk", "--continue", "--no-test"])
        .ok()
        .stderr_has("keeps the gates")
        .stderr_has("suppression");
    assert_eq!(
        repo.sh("git log -1 --format=%B | grep -e Verified -e Override"),
        "Fix-Verified: each\nFix-Override: policy"
    );
}
