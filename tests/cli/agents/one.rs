use super::reviewed;
use crate::prompts::Screen;
use crate::sandbox::{Ran, Sandbox};
use crate::walking::NO_BAD;

fn one(repo: &Sandbox, gate: &str, flags: &[&str]) -> Ran {
    repo.fix(&[&["one", "-m", "Mend it", "--yes", "--test", gate], flags].concat())
}

/// An unstaged edit in `src/a.py` and a staged one in `src/b.py`.
fn two_edits() -> Sandbox {
    let repo = reviewed(1);
    repo.sh("echo good >>src/a.py; echo wip >>src/b.py; git add src/b.py; echo 'one: {prefix: hotfix}' >.git-fix.yaml");
    repo
}

#[test]
fn two_files_are_refused_and_the_refusal_is_logged() {
    let repo = two_edits();
    let before = repo.state();
    one(&repo, "true", &["--", "src/a.py", "src/b.py"]).exits(1).stderr_has("git fix walk");
    repo.fix(&["log"]).stdout_has("commits one file");
    assert_eq!(repo.state(), before);
}

#[test]
fn the_edit_in_one_file_is_committed_and_other_work_stays_in_place() {
    let repo = two_edits();
    one(&repo, "grep -q wip src/b.py && grep -q good src/a.py", &["--", "src/a.py"])
        .ok()
        .stderr_has("must pass with the fix")
        .stderr_has("no judge");
    assert_eq!(
        repo.sh("git show --name-only --format=%s; git status --porcelain"),
        "hotfix: Mend it\n\nsrc/a.py\nM  src/b.py\n?? .git-fix.yaml"
    );
}

/// `src/a.py` has a staged line, which fails `NO_BAD`, and an unstaged one.
fn half_staged() -> Sandbox {
    let repo = reviewed(1);
    repo.sh("echo BAD >>src/a.py; git add src/a.py; echo more >>src/a.py");
    repo
}

/// Asserts that the edit of `half_staged` is refused and left as it was.
#[track_caller]
fn refused(gate: &str, flags: &[&str]) -> Ran {
    let repo = half_staged();
    let before = repo.state();
    let ran = one(&repo, gate, flags).exits(1);
    assert_eq!(repo.state(), before);
    ran
}

#[test]
fn an_edit_that_breaks_the_gate_is_refused_and_kept() {
    refused(NO_BAD, &[]);
}

#[test]
fn an_edit_that_leaves_the_gate_red_is_refused_and_kept() {
    refused("false", &[]).stderr_has("still fails");
}

#[test]
fn an_expected_test_must_pass_with_the_edit() {
    let gate = "echo 'ok 1 - old'; echo 'not ok 2 - wanted'; false";
    refused(gate, &["--expect-pass", "wanted"]).stderr_has("red to green");
}

#[test]
fn an_expected_test_must_not_pass_without_the_edit() {
    refused("echo 'ok 1 - wanted'", &["--expect-pass", "wanted"])
        .stderr_has("passes without the fix");
}

#[test]
fn a_half_staged_edit_that_makes_the_expected_test_pass_is_committed_whole() {
    let repo = half_staged();
    let gate = "echo 'ok 1 - old'; grep -q more src/a.py && echo 'ok 2 - wanted'";
    one(&repo, gate, &["--expect-pass", "wanted"]).ok();
    assert_eq!(repo.sh("git status --porcelain; git show HEAD:src/a.py | tail -1"), "more");
}

#[test]
fn a_fixer_may_change_only_one_file() {
    let repo = reviewed(1);
    let before = repo.state();
    one(&repo, "true", &["--error", "x", "--fixer", "echo x | tee -a src/a.py src/b.py"])
        .exits(1)
        .stderr_has("git fix walk");
    assert_eq!(repo.state(), before);
}

#[test]
fn a_fixer_works_from_the_end_of_a_transcript() {
    let repo = reviewed(1);
    let turn = |text: &str| serde_json::json!({"type": "user", "message": {"role": "user", "content": [{"type": "text", "text": text}]}});
    repo.write(
        "../turns",
        format!("{}\n{}\n{}\n", turn("oldest"), turn("earlier"), turn("KeyError")),
    );
    let fixer = "cat >../brief; echo x >>src/b.py";
    one(&repo, "true", &["--transcript", "../turns", "--context", "2", "--fixer", fixer]).ok();
    let brief = repo.read("../brief");
    assert!(brief.contains("user: earlier\n\nuser: KeyError"));
    assert!(!brief.contains("oldest"));
    assert_eq!(repo.sh("git show --name-only --format=; git status --porcelain"), "src/b.py");
}

/// Runs a fixer, which notes its attempts in `../tries`, before a judge that always says `verdict`.
fn judged(repo: &Sandbox, verdict: &str, more: &[&str]) -> Ran {
    let fixer = "echo $GIT_FIX_ATTEMPT | tee -a ../tries >>src/a.py";
    let flags = ["--error", "x", "--fixer", fixer, "--judge", &format!("echo {verdict}")];
    one(repo, "true", &[&flags, more, &["--", "src/a.py"]].concat())
}

#[test]
fn judges_are_overridden_only_after_two_rejections() {
    let repo = reviewed(1);
    judged(&repo, "DIRTY", &["--override-judges"]).exits(1).stderr_has("only after");
    judged(&repo, "DIRTY", &[]).exits(1).stderr_has("--override-judges");
    assert_eq!(repo.read("../tries"), "1\n2\n");
    judged(&repo, "DIRTY", &["--acknowledge-pnv-bypass"]).ok();
    assert_eq!(
        repo.sh("git log -1 --format='%(trailers:key=Fix-Override)'"),
        "Fix-Override: judges"
    );
    repo.fix(&["log"]).stdout_has("was refused").stdout_has("overridden");
}

#[test]
fn judges_are_never_overridden_after_an_escalation() {
    let repo = reviewed(1);
    for verdict in ["DIRTY", "ESCALATE", "DIRTY"] {
        judged(&repo, verdict, &[]).exits(1);
    }
    judged(&repo, "DIRTY", &["--override-judges"]).exits(1).stderr_has("never after an escalation");
}

#[test]
fn the_confirmation_comes_after_the_judges_and_the_user_may_revise() {
    let repo = reviewed(1);
    repo.script("../editor", "echo better >>\"$1\"");
    repo.sh("echo first >>src/a.py; git config core.editor ../editor");
    let screen = Screen::open(
        &repo,
        "exec git-fix one -m Why --test true --judge 'grep -q better src/a.py && echo PASS || echo DIRTY'",
    );
    let screen = screen
        .answer("Revise it yourself", "y")
        .sees("diagnosis: Why")
        .sees("approach: your own edit")
        .sees("+better")
        .sees("only one judge");
    screen.answer("Commit this", "y").exits(0);
    assert_eq!(repo.sh("git status --porcelain; tail -2 src/a.py"), "first\nbetter");
}

#[test]
fn the_users_edit_is_put_back_on_top_of_a_fixers_revision() {
    let repo = reviewed(1);
    repo.sh("echo BAD >>src/a.py");
    one(&repo, NO_BAD, &["--fixer", "(echo agent; cat src/a.py) >../a; cp ../a src/a.py"]).ok();
    assert_eq!(
        repo.sh("git show HEAD:src/a.py | xargs; xargs <src/a.py"),
        "agent one two three four\nagent one two three four BAD"
    );
}

#[test]
fn the_users_edit_is_kept_if_it_collides_with_a_fixers_revision() {
    let repo = reviewed(1);
    repo.sh("echo BAD >>src/a.py");
    one(&repo, NO_BAD, &["--fixer", "echo agent >>src/a.py"]).ok().stderr_has("kept");
    repo.sh("git show HEAD:src/a.py | grep agent; grep -rq BAD src/a.py .git/fix/kept");
}

#[test]
fn a_new_file_with_a_name_that_usually_stays_in_place_can_be_the_fix() {
    let repo = reviewed(1);
    repo.write("AGENTS.md", "Be brief.\n");
    one(&repo, "true", &["--", "AGENTS.md"]).ok();
    assert_eq!(repo.sh("git show --name-only --format=; git status --porcelain"), "AGENTS.md");
}

#[test]
fn a_revision_that_is_aborted_is_kept() {
    let repo = reviewed(1);
    repo.script("../editor", "echo better >>\"$1\"");
    repo.sh("echo first >>src/a.py; git config core.editor ../editor");
    Screen::open(&repo, "exec git-fix one -m Why --test true --judge 'echo DIRTY'")
        .answer("Revise it yourself", "y")
        .answer("Override the judges", "n")
        .answer("Revise it yourself", "n")
        .sees("your revision of src/a.py is kept")
        .exits(1);
    assert_eq!(repo.sh("tail -qn1 src/a.py .git/fix/kept/*/src/a.py"), "first\nbetter");
}

#[test]
fn wip_isolate_tests_the_edit_without_the_other_work() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.sh("echo ONE >a.txt; touch other");
    let gate = "grep -qix one a.txt && ! ls other";
    repo.fix(&["one", "-y", "-m", "Shout", "--wip", "isolate", "--test", gate, "--", "a.txt"]).ok();
    assert_eq!(repo.sh("git show HEAD:a.txt; git status --porcelain"), "ONE\n?? other");
}
