use super::{MENDS, fix_with, reviewed};
use crate::prompts::Screen;
use crate::sandbox::Sandbox;

#[test]
fn a_fixers_edit_with_a_new_file_and_a_new_test_becomes_one_commit() {
    let repo = reviewed(1);
    let fixer = format!("{MENDS}; echo new >src/helper.py; echo 'assert 1' >>tests/test_a.py");
    repo.fix(&["walk", "../report.json", "--yes", "--test", "true", "--fixer", &fixer])
        .ok()
        .stdout_has("approved  src/a.py:1 A-1");
    assert_eq!(
        repo.sh("git show --name-only --format=; git status --porcelain"),
        "src/a.py\nsrc/helper.py\ntests/test_a.py"
    );
}

#[test]
fn the_brief_holds_the_finding_its_code_the_goal_and_the_guidance() {
    let repo = reviewed(1);
    fix_with(&repo, MENDS, &["--goal", "ship it"]).ok().stderr_has("docs/gone.md as guidance");
    let brief = repo.read("../briefs");
    for part in ["```data\nA-1 (high): Line 1 is wrong", "   1 | one", "ship it", "CLAUDE.md"] {
        assert!(brief.contains(part), "no {part:?} in:\n{brief}");
    }
}

#[test]
fn the_task_file_names_the_files_in_scope() {
    let repo = reviewed(1);
    fix_with(&repo, &format!("{MENDS}; cp \"$GIT_FIX_TASK\" ../task"), &[]).ok();
    let task: serde_json::Value = serde_json::from_str(&repo.read("../task")).unwrap();
    assert_eq!(task["scope"][0], "src/a.py");
}

#[test]
fn a_fixers_environment_has_the_line_and_no_token() {
    let repo = reviewed(1);
    repo.write("../fixer", format!("{MENDS}; echo \"$GIT_FIX_LINE ${{GH_TOKEN-none}}\" >../env"));
    repo.sh("GH_TOKEN=made-up git fix walk ../report.json --yes --test true --fixer 'sh ../fixer'");
    assert_eq!(repo.read("../env"), "1 none\n");
}

#[test]
fn unattended_it_takes_only_grave_findings_unless_told() {
    let repo = reviewed(1);
    repo.write(
        "../report.json",
        "- [A-1] [Low] It is vague, `src/a.py:1`\n- [A-2] [High] The whole design is wrong\n",
    );
    assert_eq!(
        fix_with(&repo, MENDS, &[])
            .ok()
            .stderr_has("which leaves 1")
            .stderr_has("--allow GLOB")
            .fates(),
        ["policy", "pending"]
    );
    assert_eq!(
        fix_with(&repo, "echo x >>src/a.py", &["--severity", "low", "--allow", "src"]).ok().fates(),
        ["fixed"; 2]
    );
}

#[test]
fn a_regressing_attempt_is_retried_with_the_reason_and_then_escalated() {
    let repo = reviewed(1);
    let twice_bad = format!("{MENDS}; [ $GIT_FIX_ATTEMPT = 3 ] || echo BAD >>src/a.py");
    assert_eq!(fix_with(&repo, &twice_bad, &["--attempts", "2"]).ok().fates(), ["escalated"]);
    repo.fix(&["show", "A-1"]).stdout_has("+fix A-1 1").stdout_has("+fix A-1 2");
    assert!(repo.read("../briefs").contains("Why attempt 1 failed"));
    assert_eq!(fix_with(&repo, &twice_bad, &[]).ok().fates(), ["fixed"]);
    assert_eq!(repo.sh("tail -2 src/a.py"), "four\nfix A-1 3");
}

#[test]
fn no_change_is_declined_with_the_fixers_last_words() {
    let ran = fix_with(&reviewed(1), "echo thinking; echo it is right as it is", &[]).ok();
    assert_eq!(ran.stderr_has("it is right as it is").fates(), ["declined"]);
}

/// A fixer that makes two commits of its own, each of which adds `line`.
fn commits(line: &str) -> String {
    format!("for n in 1 2; do echo {line}$n >>src/a.py; git commit -qam own --no-verify; done")
}

#[test]
fn a_fixers_own_commits_are_taken_back_if_they_fail_the_gates() {
    let repo = reviewed(1);
    repo.sh("echo wip >>src/b.py; git add src/b.py");
    let before = repo.state();
    assert_eq!(fix_with(&repo, &commits("BAD"), &["--wip", "keep"]).ok().fates(), ["escalated"]);
    assert_eq!(repo.state(), before);
}

#[test]
fn a_fixers_own_commits_become_one_if_they_pass_the_gates() {
    let repo = reviewed(1);
    repo.sh("echo wip >>src/b.py; git add src/b.py");
    assert_eq!(fix_with(&repo, &commits("good"), &[]).ok().fates(), ["fixed"]);
    assert_eq!(
        repo.sh("git log --format=%s | cut -c1-16; git status --porcelain"),
        "fix(review): A-1\nbase\nM  src/b.py"
    );
}

#[test]
fn a_fixer_that_is_killed_with_its_run_is_undone_by_recover() {
    let repo = reviewed(1);
    repo.sh("echo wip >>src/b.py");
    let before = repo.state();
    assert_eq!(
        fix_with(
            &repo,
            "echo x >>src/a.py; git commit -qam own; echo z >src/new.py; kill -9 $PPID",
            &[]
        )
        .code,
        None
    );
    repo.fix(&["recover"]).ok().stderr_has("is kept in").stderr_has("may have changed src/new.py");
    repo.sh("rm src/new.py");
    assert_eq!(repo.state(), before);
}

const CRASHES: &str = "echo x >>src/a.py; echo y >>src/b.py; echo logged out >&2; exit 1";

#[test]
fn a_crash_is_rolled_back_and_its_diff_and_output_are_kept() {
    let repo = reviewed(1);
    assert_eq!(fix_with(&repo, CRASHES, &[]).ok().fates(), ["error"]);
    repo.fix(&["show", "A-1"]).stdout_has("+y").stdout_has("logged out");
    assert_eq!(repo.sh("git status --porcelain"), "");
}

#[test]
fn three_crashes_in_a_row_stop_the_run_and_reopen_their_findings() {
    let repo = reviewed(4);
    assert_eq!(fix_with(&repo, CRASHES, &["--limit", "1"]).ok().fates()[0], "error");
    assert_eq!(
        fix_with(&repo, CRASHES, &[]).exits(1).stderr_has("three times").fates(),
        ["pending"; 4]
    );
    assert_eq!(repo.sh("git status --porcelain"), "");
}

#[test]
fn a_preset_is_found_on_the_path_and_given_no_bypass_flag() {
    let repo = reviewed(1);
    repo.script("../bin/claude", "echo \"$*\" >../flags; echo x >>src/a.py");
    repo.sh("PATH=$HOME/bin:$PATH git fix walk ../report.json --yes --no-test --fixer claude");
    let flags =
        "-p --permission-mode acceptEdits --tools Read,Grep,Glob,Edit,Write --strict-mcp-config";
    assert_eq!(repo.sh("cat ../flags"), format!("{flags} --output-format json"));
    assert_eq!(repo.commits(), 2);
}

#[test]
fn a_fixers_commit_goes_to_the_named_branch() {
    let repo = reviewed(1);
    fix_with(&repo, MENDS, &["--branch", "topic"]).ok();
    assert_eq!(repo.sh("git branch --show-current; git rev-list --count main topic"), "topic\n2");
}

#[test]
fn events_go_to_the_configured_command_whose_failure_only_warns() {
    let repo = reviewed(1);
    repo.write(".git-fix.yaml", "on-event: cat >>../events; false\n");
    fix_with(&repo, &format!("{MENDS}; [ $GIT_FIX_ATTEMPT = 2 ] || echo BAD >>src/a.py"), &[])
        .ok()
        .stderr_has("on-event command exited with 1");
    let events: Vec<_> = repo
        .read("../events")
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["event"].to_string())
        .collect();
    assert_eq!(events.join(" "), r#""start" "attempt" "attempt" "finish""#);
}

#[test]
fn at_the_prompt_the_user_instructs_sees_the_diff_and_may_allow_a_refused_one() {
    let repo: Sandbox = reviewed(2);
    repo.write("../fixer", format!("{MENDS}; [ $GIT_FIX_ID = A-1 ] || echo x >>src/b.py"));
    let screen =
        Screen::open(&repo, "exec git-fix walk ../report.json --test true --fixer 'sh ../fixer'")
            .answer("(1/2)", "w")
            .answer("How", "gently");
    let screen = screen
        .sees("+fix A-1")
        .answer("Commit this", "n")
        .answer("(2/2)", "y")
        .sees("outside the finding's files");
    screen.answer("Allow it", "y").answer("Commit this", "y").exits(0);
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["user", "fixed"]);
    assert!(
        repo.read("../briefs").contains("gently")
            && repo.sh("git log -1 --format=%B").contains("Fix-Override: policy")
    );
}

#[test]
fn a_fixer_that_is_not_there_stops_the_walk_at_once() {
    let repo = reviewed(1);
    assert_eq!(
        fix_with(&repo, "no-such-agent", &[])
            .exits(2)
            .stderr_has("the fixer could not start")
            .fates(),
        ["pending"]
    );
}

#[test]
fn an_ignored_file_that_a_fix_may_lean_on_is_named() {
    let repo = reviewed(1);
    repo.sh("printf 'lib/\\n__pycache__\\n' >.gitignore; git add -A; git commit -qm ignore");
    let fixer =
        format!("mkdir src/lib src/__pycache__; touch src/lib/h src/__pycache__/a; {MENDS}");
    fix_with(&repo, &fixer, &[]).ok().stderr_has("the agent changed src/lib/h, which git ignores");
}
