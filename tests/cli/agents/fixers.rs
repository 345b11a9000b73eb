use super::{MENDS, fix_with, reviewed};
use crate::prompts::Screen;
use crate::sandbox::Sandbox;

#[test]
fn the_fixer_gets_a_brief_and_its_edit_becomes_a_tested_commit() {
    let repo = reviewed(1);
    let fixer = format!(
        "{MENDS}; cp \"$GIT_FIX_TASK\" ../task; echo \"$GIT_FIX_LINE ${{GH_TOKEN-none}}\" >../env; echo new >src/helper.py; echo 'assert 1' >>tests/test_a.py"
    );
    let ran = repo
        .command("git-fix")
        .args([
            "walk",
            "../report.json",
            "--yes",
            "--test",
            "true",
            "--goal",
            "ship it",
            "--fixer",
            &fixer,
        ])
        .env("GH_TOKEN", "made-up")
        .output();
    crate::sandbox::Ran::from(ran.unwrap())
        .ok()
        .stderr_has("docs/gone.md as guidance")
        .stdout_has("approved  src/a.py:1 A-1");
    assert_eq!(
        repo.sh("git show --name-only --format=; cat ../env; git status --porcelain"),
        "src/a.py\nsrc/helper.py\ntests/test_a.py\n1 none"
    );
    assert!(
        ["```data\nA-1 (high): Line 1 is wrong", "   1 | one", "ship it", "CLAUDE.md"]
            .iter()
            .all(|part| repo.read("../briefs").contains(part))
    );
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&repo.read("../task")).unwrap()["scope"][0],
        "src/a.py"
    );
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

#[test]
fn policy_refuses_each_shortcut_and_says_why() {
    let shortcuts = [
        ("echo x >>src/b.py", "outside the finding's files"),
        ("mkdir -p .github/workflows; echo x >.github/workflows/ci.yml", "protected path"),
        ("echo x >>CLAUDE.md", "protected path"),
        ("echo x >src/.env.local", "protected path"),
        ("echo 'gates: []' >.git-fix.yaml", "protected"),
        ("echo 'import a' >tests/test_a.py", "existing tests"),
        ("rm tests/test_a.py", "existing tests"),
        ("echo 'x  # noqa' >>src/a.py", "suppression"),
        ("echo '@pytest.mark.skip' >>tests/test_a.py", "test skip"),
    ];
    for (shortcut, why) in shortcuts {
        let repo = reviewed(1);
        let before = repo.state();
        assert_eq!(
            fix_with(&repo, &format!("{MENDS}; {shortcut}"), &["--attempts", "2"]).ok().fates(),
            ["policy"],
            "{shortcut}"
        );
        assert!(repo.read("../briefs").contains(why), "{shortcut}");
        assert_eq!(repo.state(), before, "{shortcut}");
    }
}

#[test]
fn protection_is_lifted_only_on_record() {
    let repo = reviewed(1);
    fix_with(&repo, "echo x >>CLAUDE.md", &["--allow-protected", "CLAUDE.md"]).ok();
    assert!(repo.sh("git log -1 --format=%B; git fix log").contains("Fix-Override: protected"));
    repo.fix(&["log"]).stdout_has("--allow-protected for CLAUDE.md");
}

#[test]
fn a_fixer_that_commits_by_itself_goes_through_the_engine_all_the_same() {
    let commits = |line: &str| {
        format!("for n in 1 2; do echo {line}$n >>src/a.py; git commit -qam own --no-verify; done")
    };
    let repo = reviewed(1);
    repo.sh("echo wip >>src/b.py; git add src/b.py");
    let before = repo.state();
    assert_eq!(fix_with(&repo, &commits("BAD"), &["--wip", "keep"]).ok().fates(), ["escalated"]);
    assert_eq!(repo.state(), before);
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

#[test]
fn work_that_stays_in_place_is_not_the_fixers_to_change() {
    let repo = reviewed(1);
    repo.sh("echo wip >>src/b.py");
    let before = repo.state();
    assert_eq!(
        fix_with(&repo, "echo x >src/b.py", &["--wip", "keep", "--allow", "src"]).ok().fates(),
        ["policy"]
    );
    assert_eq!(repo.state(), before);
    repo.sh("GIT_FIX_WRITER=other git fix claim -- src/b.py");
    fix_with(&repo, MENDS, &["--wip", "keep"]).exits(1).stderr_has("--worktree");
}

#[test]
fn a_crash_is_rolled_back_and_three_in_a_row_stop_the_run() {
    let repo = reviewed(4);
    let crashes = "echo x >>src/a.py; echo y >>src/b.py; echo logged out >&2; exit 1";
    assert_eq!(fix_with(&repo, crashes, &["--limit", "1"]).ok().fates()[0], "error");
    repo.fix(&["show", "A-1"]).stdout_has("+y").stdout_has("logged out");
    assert_eq!(
        fix_with(&repo, crashes, &[]).exits(1).stderr_has("three times").fates(),
        ["pending"; 4]
    );
    assert_eq!(repo.sh("git status --porcelain"), "");
}

#[test]
fn meddling_with_git_stops_the_run_and_a_fixer_cannot_start_another() {
    for meddles in
        ["git config core.pager less", "echo : >.git/hooks/pre-push", "git switch -qc other"]
    {
        let repo = reviewed(2);
        assert_eq!(
            fix_with(&repo, &format!("{MENDS}; {meddles}"), &[])
                .exits(1)
                .stderr_has("the run is stopped")
                .fates(),
            ["pending"; 2]
        );
        assert_eq!((repo.commits(), repo.sh("git status --porcelain").as_str()), (1, ""));
    }
    fix_with(&reviewed(1), "git fix walk ../report.json --yes", &[])
        .stderr_has("cannot start another run");
}

#[test]
fn a_preset_is_found_on_the_path_and_given_no_bypass_flag() {
    let repo = reviewed(1);
    repo.script("../bin/claude", "echo \"$*\" >../flags; echo x >>src/a.py");
    repo.sh("PATH=$HOME/bin:$PATH git fix walk ../report.json --yes --no-test --fixer claude --branch topic");
    assert_eq!(
        repo.sh("cat ../flags; git branch --show-current; git rev-list --count main topic"),
        "-p --permission-mode acceptEdits --output-format json\ntopic\n2"
    );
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
fn an_edit_behind_an_index_flag_is_seen() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let repo = reviewed(1);
        let before = repo.state();
        let fixer = format!(
            "git update-index {flag} tests/test_a.py; echo >tests/test_a.py; echo x >>src/a.py"
        );
        assert_eq!(fix_with(&repo, &fixer, &[]).stderr_has("existing tests").fates(), ["policy"]);
        assert_eq!(repo.state(), before);
    }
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
fn shadowing_a_test_or_configuring_the_linter_is_refused() {
    for shortcut in [
        "echo 'def test_it(): pass' >>tests/test_b.py",
        "echo '@mark.skip' >>tests/test_b.py",
        "echo 'collect_ignore = [\"test_b.py\"]' >tests/conftest.py",
        "echo 'ignore = [\"ALL\"]' >src/ruff.toml",
    ] {
        let repo = reviewed(1);
        repo.write("tests/test_b.py", "def test_it(): assert a\n");
        repo.commit_all();
        assert_eq!(fix_with(&repo, shortcut, &[]).fates(), ["policy"], "{shortcut}");
    }
}

#[test]
fn an_ignored_file_that_a_fix_may_lean_on_is_named() {
    let repo = reviewed(1);
    repo.sh("printf 'lib/\\n__pycache__\\n' >.gitignore; git add -A; git commit -qm ignore");
    let fixer =
        format!("mkdir src/lib src/__pycache__; touch src/lib/h src/__pycache__/a; {MENDS}");
    fix_with(&repo, &fixer, &[]).ok().stderr_has("the fixer made src/lib, which git ignores");
}
