//! A `lint` and a walk under hooks that lint, fix or read the message.

use super::{committed, lint, project, subjects};
use crate::sandbox::Sandbox;

const STAGED: &str = "$(git diff --cached --name-only)";

/// `a.txt` has findings of two rules, and `b.txt` of one.
fn under(hook: &str, more_rules: &str) -> Sandbox {
    let rules = format!("A aa X; B bb Y{more_rules}");
    let repo = project(&rules, &[("a.txt", "aa\nbb\ncc\n"), ("b.txt", "aa\n")]);
    repo.hook("pre-commit", hook);
    repo
}

/// Rejects these files while they have a finding.
fn linting(files: &str) -> String {
    format!("~/linter {files} | tr , '\\n' | grep -e filename -e message && exit 1; exit 0")
}

#[test]
fn a_file_with_several_rules_is_fixed_in_one_commit() {
    let repo = under(&linting(STAGED), "");
    assert_eq!(lint(&repo, &[]).ok().fates(), ["fixed"; 3]);
    assert_eq!(
        subjects(&repo),
        ["style(ruff): fix 2 findings of 2 rules (A, B)", "style(ruff): replace aa (A)"]
    );
}

#[test]
fn under_a_hook_that_lints_the_whole_project_all_is_one_commit() {
    let repo = under(&linting("*.txt"), "");
    assert_eq!((lint(&repo, &[]).ok().fates(), repo.commits()), (vec!["fixed".into(); 3], 2));
}

#[test]
fn a_finding_with_no_fix_keeps_out_only_its_own_file_and_is_named() {
    let repo = under(&linting(STAGED), "; C cc -");
    let ran = lint(&repo, &[]).ok().stderr_has("still has a.txt:3 C").stderr_has("by hand");
    assert_eq!(ran.fates(), ["pending", "pending", "pending", "fixed"]);
    assert_eq!(ran.err.matches("Replace cc").count(), 1, "{ran}");
    assert_eq!(committed(&repo), "aa\nbb\ncc\nX");
}

#[test]
fn if_nothing_can_land_the_findings_in_the_way_are_the_error() {
    let repo = under(&linting("*.txt"), "; C cc -");
    let before = repo.state();
    lint(&repo, &[]).exits(1).stderr_has("while these findings are left: a.txt:3 C");
    assert_eq!(repo.state(), before);
}

#[test]
fn the_flag_that_a_hint_names_lands_the_rest() {
    let repo = under(&linting(STAGED), "; C cc Z unsafe");
    lint(&repo, &[]).ok().stderr_has("`--unsafe` also fixes the findings that are in the way");
    lint(&repo, &["--unsafe"]).ok();
    assert_eq!(committed(&repo), "X\nY\nZ\nX");
}

#[test]
fn an_old_finding_in_the_way_points_to_all() {
    let repo = under("", "");
    repo.sh("git switch -qc topic; echo '2 aa' >>b.txt; git commit -qam new");
    repo.hook("pre-commit", &linting(STAGED));
    repo.fix(&["lint", "--yes"]).exits(1).stderr_has("`--all` also fixes the findings that are in");
}

#[test]
fn a_hook_that_objects_to_one_rule_keeps_out_only_that() {
    let repo = under("! git diff --cached | grep -q '^+Y'", "");
    assert_eq!(lint(&repo, &[]).ok().fates(), ["fixed", "pending", "fixed"]);
}

#[test]
fn a_hook_that_is_no_linter_keeps_out_the_file_that_it_names_and_no_finding_is_blamed() {
    let repo = under(&format!("! grep -H TODO {STAGED}"), "; C cc Z unsafe");
    repo.sh("echo TODO >>b.txt; git commit -qnam todo");
    let ran = lint(&repo, &[]).ok().stderr_has("b.txt:TODO").stderr_has("rejects its file\n");
    assert!(!ran.err.contains("in the way"), "{ran}");
    assert_eq!(committed(&repo), "X\nY\ncc\naa\nTODO");
}

#[test]
fn under_a_silent_hook_the_findings_that_may_be_in_the_way_are_named() {
    let repo = under(&format!("exec >/dev/null; {}", linting(STAGED)), "; C cc -");
    lint(&repo, &[]).ok().stderr_has("if the hook is a linter, it may object to a.txt:3 C");
    assert_eq!(committed(&repo), "aa\nbb\ncc\nX");
}

#[test]
fn a_hook_that_rejects_everything_is_an_error_with_its_output() {
    let repo = under("echo not on main; exit 1", "");
    lint(&repo, &[]).exits(1).stderr_has("not on main").stderr_has("--no-hooks");
    assert_eq!((lint(&repo, &["--no-hooks"]).ok().fates().len(), repo.commits()), (3, 3));
}

#[test]
fn the_message_says_when_a_hook_has_added_edits() {
    for command in ["lint --all", "walk"] {
        let repo = under(&format!("sed -i s/bb/Y/ {STAGED}; git add {STAGED}"), "");
        repo.sh(&format!("git fix {command} --yes --rule A --path a.txt"));
        let message = repo.sh("git log -1 --format=%B");
        assert!(
            message.contains("The pre-commit hook added edits of its own to a.txt."),
            "{message}"
        );
    }
}

#[test]
fn a_hook_that_fixes_the_whole_project_gets_no_edit_past_its_rule() {
    let repo = under(&format!("sed -i 's/aa/X/; s/bb/Y/' *.txt; git add {STAGED}"), "");
    assert_eq!(lint(&repo, &[]).ok().fates(), ["fixed"; 3]);
    assert_eq!(committed(&repo), "X\nY\ncc\nX");
    assert!(!repo.sh("git log --format=%B").contains("hook"));
}

#[test]
fn a_hook_that_makes_a_fix_which_was_left_out_keeps_its_file_out() {
    let repo = under(&format!("sed -i s/cc/BAD/ {STAGED}; git add {STAGED}"), "; C cc BAD");
    assert_eq!(lint(&repo, &[]).ok().fates(), ["regression", "regression", "regression", "fixed"]);
    assert_eq!(committed(&repo), "aa\nbb\ncc\nX");
}

#[test]
fn a_rejected_message_points_to_a_setting_that_works() {
    for command in ["lint --all", "walk"] {
        let repo = under("", "");
        repo.hook("commit-msg", "grep -q ^chore: $1");
        let ran =
            repo.run(&format!("git fix {command} --yes")).exits(1).stderr_has("commit.subject");
        assert!(!ran.err.contains("--group"), "{ran}");
        repo.write(
            ".git-fix.yaml",
            ran.err.split('`').find(|it| it.starts_with("commit: ")).unwrap(),
        );
        repo.sh(&format!("git fix {command} --yes"));
        assert_eq!(repo.sh("cat a.txt b.txt"), "X\nY\ncc\nX");
    }
}

#[test]
fn a_walk_finds_a_lint_hook_behind_a_tool_that_ignores_git_dir() {
    let repo = under(
        &format!(
            ": lint-staged; unset GIT_DIR GIT_WORK_TREE; {}",
            linting(&format!("{STAGED} /dev/null"))
        ),
        "",
    );
    repo.fix(&["walk", "--yes"])
        .exits(1)
        .stderr_has("even without the fix")
        .stderr_has("--group file");
    repo.fix(&["walk", "--yes", "--group", "file"]).ok();
    assert_eq!(committed(&repo), "X\nY\ncc\nX");
}

#[test]
fn a_walk_does_not_name_a_grouping_that_would_fail() {
    let repo = under(&linting(STAGED), "; C cc -");
    let ran = repo.fix(&["walk", "--yes", "--path", "a.txt"]).exits(1).stderr_has("a.txt:3 C");
    assert!(!ran.err.contains("--group file"), "{ran}");
}

#[test]
fn lint_staged_is_shown_its_settings_and_no_other_file() {
    let repo = Sandbox::with(&[("web/a", "1\n"), ("web/.lintstagedrc", "{}"), ("other", "")]);
    repo.hook("pre-commit", "git ls-files -t >~/shown");
    repo.sh("echo 2 >web/a; git fix publish -m m web/a");
    assert_eq!(repo.sh("xargs <~/shown"), "S other H web/.lintstagedrc H web/a");
}

#[test]
fn a_fix_that_waited_for_another_stays_out_of_a_rejected_file() {
    let files = [("a.txt", "aab\ncc\n"), ("b.txt", "aa\n")];
    let repo = project("A aa X; B ab Y; D Xb Z; C cc -", &files);
    repo.hook("pre-commit", &linting(STAGED));
    lint(&repo, &[]).ok().stderr_has("still has a.txt:2 C");
    assert_eq!(committed(&repo), "aab\ncc\nX");
}

#[test]
fn a_walk_points_to_lint_where_the_fixes_of_a_file_overlap() {
    let repo = project("A aa X; B ab Y; D Xb Z", &[("a.txt", "aab\n")]);
    repo.hook("pre-commit", &linting(STAGED));
    repo.fix(&["walk", "--yes"]).exits(1).stderr_has("`git fix lint --all`");
    lint(&repo, &[]).ok();
    assert_eq!(committed(&repo), "Z");
}

#[test]
fn a_finding_in_the_way_that_is_filtered_out_points_to_the_filters() {
    let repo = under(&linting(STAGED), "");
    lint(&repo, &["--rule", "A"]).ok().stderr_has("a run without the filters also fixes");
    lint(&repo, &[]).ok();
    assert_eq!(committed(&repo), "X\nY\ncc\nX");
}

#[test]
fn a_hook_that_stages_another_file_is_not_taken_for_a_linter() {
    let repo = under("echo 2 >VERSION; git add VERSION", "; C cc -");
    let ran = lint(&repo, &[]).exits(1).stderr_has("VERSION");
    assert!(!ran.err.contains("linter") && repo.commits() == 1, "{ran}");
}
