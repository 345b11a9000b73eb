use super::reviewed;
use crate::prompts::Screen;
use crate::sandbox::{Ran, Sandbox};
use crate::walking::NO_BAD;

fn one(repo: &Sandbox, gate: &str, flags: &[&str]) -> Ran {
    repo.fix(&[&["one", "-m", "Mend it", "--yes", "--test", gate], flags].concat())
}

#[test]
fn the_edit_in_one_file_is_committed_and_other_work_stays_in_place() {
    let repo = reviewed(1);
    repo.sh("echo good >>src/a.py; echo wip >>src/b.py; git add src/b.py; echo 'one: {prefix: hotfix}' >.git-fix.yaml");
    one(&repo, "true", &["--", "src/a.py", "src/b.py"]).exits(1).stderr_has("git fix walk");
    repo.fix(&["log"]).stdout_has("commits one file");
    one(&repo, "grep -q wip src/b.py && grep -q good src/a.py", &["--", "src/a.py"])
        .ok()
        .stderr_has("must pass with the fix")
        .stderr_has("no judge");
    assert_eq!(
        repo.sh("git show --name-only --format=%s; git status --porcelain"),
        "hotfix: Mend it\n\nsrc/a.py\nM  src/b.py\n?? .git-fix.yaml"
    );
}

#[test]
fn an_edit_that_fails_is_never_discarded() {
    let repo = reviewed(1);
    repo.sh("echo BAD >>src/a.py; git add src/a.py; echo more >>src/a.py");
    let before = repo.state();
    one(&repo, NO_BAD, &[]).exits(1);
    one(&repo, "false", &[]).exits(1).stderr_has("still fails");
    one(&repo, "echo 'ok 1 - old'; echo 'not ok 2 - wanted'; false", &["--expect-pass", "wanted"])
        .exits(1)
        .stderr_has("red to green");
    one(&repo, "echo 'ok 1 - wanted'", &["--expect-pass", "wanted"])
        .exits(1)
        .stderr_has("passes without the fix");
    assert_eq!(repo.state(), before);
    one(
        &repo,
        "echo 'ok 1 - old'; grep -q more src/a.py && echo 'ok 2 - wanted'",
        &["--expect-pass", "wanted"],
    )
    .ok();
    assert_eq!(repo.sh("git status --porcelain; git show HEAD:src/a.py | tail -1"), "more");
}

#[test]
fn a_fixer_works_from_the_end_of_a_transcript_and_may_change_one_file() {
    let repo = reviewed(1);
    let turn = |text: &str| serde_json::json!({"type": "user", "message": {"role": "user", "content": [{"type": "text", "text": text}]}});
    repo.write(
        "../turns",
        format!("{}\n{}\n{}\n", turn("oldest"), turn("earlier"), turn("KeyError")),
    );
    one(&repo, "true", &["--error", "x", "--fixer", "echo x | tee -a src/a.py src/b.py"])
        .exits(1)
        .stderr_has("git fix walk");
    one(
        &repo,
        "true",
        &[
            "--transcript",
            "../turns",
            "--context",
            "2",
            "--fixer",
            "cat >../brief; echo x >>src/b.py",
        ],
    )
    .ok();
    assert!(
        repo.read("../brief").contains("user: earlier\n\nuser: KeyError")
            && !repo.read("../brief").contains("oldest")
    );
    assert_eq!(repo.sh("git show --name-only --format=; git status --porcelain"), "src/b.py");
}

#[test]
fn judges_are_overridden_only_after_two_rejections_and_never_after_an_escalation() {
    let repo = reviewed(1);
    let with = |verdict: &str, more: &[&str]| {
        let flags = [
            "--error",
            "x",
            "--fixer",
            "echo $GIT_FIX_ATTEMPT | tee -a ../tries >>src/a.py",
            "--judge",
            &format!("echo {verdict}"),
        ];
        one(&repo, "true", &[&flags, more, &["--", "src/a.py"]].concat())
    };
    with("DIRTY", &["--override-judges"]).exits(1).stderr_has("only after");
    with("DIRTY", &[]).exits(1).stderr_has("--override-judges");
    assert_eq!(repo.read("../tries"), "1\n2\n");
    with("DIRTY", &["--acknowledge-pnv-bypass"]).ok();
    assert_eq!(
        repo.sh("git log -1 --format='%(trailers:key=Fix-Override)'"),
        "Fix-Override: judges"
    );
    repo.fix(&["log"]).stdout_has("was refused").stdout_has("overridden");
    for verdict in ["DIRTY", "ESCALATE", "DIRTY"] {
        with(verdict, &[]).exits(1);
    }
    with("DIRTY", &["--override-judges"]).exits(1).stderr_has("never after an escalation");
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
fn the_users_edit_outlives_a_fixers_revision() {
    let repo = reviewed(1);
    repo.sh("echo BAD >>src/a.py");
    one(&repo, NO_BAD, &["--fixer", "(echo agent; cat src/a.py) >../a; cp ../a src/a.py"]).ok();
    assert_eq!(
        repo.sh("git show HEAD:src/a.py | xargs; xargs <src/a.py"),
        "agent one two three four\nagent one two three four BAD"
    );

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
