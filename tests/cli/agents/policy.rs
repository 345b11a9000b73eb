//! What a fixer may not do.

use super::{MENDS, fix_with, reviewed};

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
fn work_that_stays_in_place_is_not_the_fixers_to_change() {
    let repo = reviewed(1);
    repo.sh("echo wip >>src/b.py");
    let before = repo.state();
    assert_eq!(
        fix_with(&repo, "echo x >src/b.py", &["--wip", "keep", "--allow", "src"]).ok().fates(),
        ["policy"]
    );
    assert_eq!(repo.state(), before);
}

#[test]
fn a_fixer_is_not_run_next_to_work_that_another_writer_claims() {
    let repo = reviewed(1);
    repo.sh("echo wip >>src/b.py");
    repo.sh("GIT_FIX_WRITER=other git fix claim -- src/b.py");
    fix_with(&repo, MENDS, &["--wip", "keep"]).exits(1).stderr_has("--worktree");
}

#[test]
fn meddling_with_git_stops_the_run() {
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
}

#[test]
fn a_fixer_cannot_start_another_run() {
    fix_with(&reviewed(1), "git fix walk ../report.json --yes", &[])
        .stderr_has("cannot start another run");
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
