//! What others write in the checkout while a fixer runs. The fixer's script plays their part too.

use super::{LINES, assert_work_on, dirty, kept};
use crate::sandbox::{Ran, Sandbox};

const CLAIM: &str = "GIT_FIX_WRITER=other git fix claim";

fn while_fixing(repo: &Sandbox, script: &str) -> Ran {
    repo.write("../report.json", "- [A-1] [High] Wrong, `a.txt:1`");
    repo.walk(
        "true",
        &["--attempts", "1", "--fixer", &format!("sed -i s/one/ONE/ a.txt; {script}")],
    )
}

#[test]
fn files_that_another_writer_edits_and_claims_stay_and_are_not_committed() {
    let repo = dirty();
    let script = format!("echo theirs | tee -a c.txt >new; git add new; {CLAIM} c.txt new");
    assert_eq!(while_fixing(&repo, &script).ok().fates(), ["fixed"]);
    assert_eq!(
        repo.sh("git show --format= --name-only; git status -s c.txt new"),
        "a.txt\n M c.txt\nA  new"
    );
    assert_work_on(&repo, "ONE");
}

#[test]
fn the_findings_own_file_is_left_to_a_writer_who_claims_it() {
    let repo = Sandbox::with(&[("a.txt", LINES)]);
    let ran = while_fixing(&repo, &format!("echo theirs >>a.txt; {CLAIM} a.txt")).ok();
    assert_eq!((ran.fates(), repo.commits()), (vec!["wip-conflict".into()], 1));
    assert!(repo.read("a.txt").ends_with("theirs\n"));
}

#[test]
fn a_claimed_file_is_not_rolled_back_after_a_crash() {
    let repo =
        Sandbox::with(&[("a.txt", LINES), (".git-fix.yaml", "wip: {mode: keep}"), ("c.txt", "")]);
    repo.write("c.txt", "earlier\n");
    while_fixing(&repo, &format!("echo theirs >>c.txt; {CLAIM} c.txt; kill -9 $PPID"));
    repo.fix(&["recover"]).ok();
    assert_eq!(repo.read("a.txt") + &repo.read("c.txt"), format!("{LINES}earlier\ntheirs\n"));
}

#[test]
fn a_fixers_own_edit_hook_claims_nothing() {
    let repo = dirty();
    let event = r#"{"session_id": "nested", "tool_input": {"file_path": "a.txt"}}"#;
    let ran = while_fixing(&repo, &format!("echo '{event}' | git fix claim --stdin"));
    assert_eq!(ran.ok().fates(), ["fixed"]);
}

#[test]
fn a_save_of_a_file_that_is_set_aside_stays() {
    let repo = dirty();
    repo.write("../buffer", format!("typed\n{LINES}edited\n"));
    assert_eq!(while_fixing(&repo, "cp ../buffer b.txt").ok().fates(), ["fixed"]);
    assert_eq!((repo.read("b.txt"), kept(&repo)), (repo.read("../buffer"), vec![]));
}

#[test]
fn work_that_is_saved_into_the_findings_file_is_never_committed() {
    let repo = dirty();
    repo.sh("cp a.txt ../buffer");
    assert_eq!(while_fixing(&repo, "cp ../buffer a.txt").ok().fates(), ["wip-conflict"]);
    assert_work_on(&repo, "one");
}

#[test]
fn any_other_write_outside_the_scope_is_kept_and_named() {
    for (ending, code) in [("true", 0), ("kill -INT $PPID; sleep 60", 130)] {
        let repo = dirty();
        while_fixing(&repo, &format!("echo typed >c.txt; {ending}"))
            .exits(code)
            .stderr_has(".git/fix/kept/");
        assert!(kept(&repo).contains(&"typed\n".into()));
        assert_work_on(&repo, "one");
    }
}

#[test]
fn another_writers_commit_is_followed() {
    let repo = dirty();
    let script = "echo theirs >>c.txt; env -u GIT_REFLOG_ACTION git fix publish -m theirs -- c.txt";
    assert_eq!(while_fixing(&repo, script).ok().fates(), ["fixed"]);
    assert_eq!(repo.sh("git log -2 --format= --name-only | xargs"), "a.txt c.txt");
    assert_work_on(&repo, "ONE");
}

#[test]
fn a_judge_that_crashes_leaves_a_stepped_edit_in_place() {
    let repo = Sandbox::with(&[("a.txt", LINES)]);
    repo.write("../report.json", "- [A-1] [High] Wrong, `a.txt:1`");
    repo.fix(&["walk", "../report.json", "--step", "--test", "true", "--judge", "cat ~/verdict"])
        .ok();
    repo.write("a.txt", "mine\n");
    repo.fix(&["walk", "--continue"]).exits(1).stderr_has("stays paused");
    repo.sh("echo APPROVED >~/verdict; git fix walk --continue");
    assert_eq!(repo.sh("git show HEAD:a.txt"), "mine");
}
