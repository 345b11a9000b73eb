//! The commits of a `lint`, and their messages.

use super::{committed, configure, lint, project, subjects};
use crate::sandbox::Sandbox;

fn two_rules() -> Sandbox {
    project("A aa X; B bb Y", &[("a.txt", "aa bb\naa\n"), ("b.txt", "bb\n")])
}

#[test]
fn each_rule_gets_one_commit_with_its_own_edits() {
    let repo = two_rules();
    let ran = lint(&repo, &[]).ok();
    assert_eq!(subjects(&repo), ["style(ruff): replace aa (A)", "style(ruff): replace bb (B)"]);
    assert_eq!(repo.sh("git show HEAD~:a.txt HEAD~:b.txt"), "X bb\nX\nbb");
    assert_eq!(committed(&repo), "X Y\nX\nY");
    assert_eq!(ran.json()["commits"][1]["commit"], repo.sh("git rev-parse HEAD"));
}

#[test]
fn only_the_last_commit_says_that_it_was_tested_itself() {
    let repo = two_rules();
    lint(&repo, &[]).ok();
    let verified = "git log -2 --format='%(trailers:key=Fix-Verified,valueonly)' | xargs";
    assert_eq!(repo.sh(verified), "each batch");
}

#[test]
fn a_rule_with_an_unsafe_fix_is_a_refactor() {
    let repo = project("A aa X unsafe", &[("a.txt", "aa\n")]);
    lint(&repo, &["--unsafe"]).ok();
    assert_eq!(subjects(&repo), ["refactor(ruff): replace aa (A)"]);
}

#[test]
fn a_fix_that_takes_many_rounds_is_in_its_rules_one_commit() {
    let repo = project("P (( (", &[("a.txt", "((((((((((((((x\n")]);
    lint(&repo, &[]).ok();
    assert_eq!((committed(&repo), repo.commits()), ("(x".into(), 2));
}

#[test]
fn a_finding_that_another_rules_fix_brings_up_joins_its_own_rule() {
    let repo = project("A aa X; B long aa", &[("a.txt", "aa\n\nlong\n")]);
    lint(&repo, &[]).ok();
    assert_eq!(subjects(&repo), ["style(ruff): replace long (B)", "style(ruff): replace aa (A)"]);
    assert_eq!(repo.sh("git show HEAD~:a.txt"), "aa\n\naa");
    assert_eq!(committed(&repo), "X\n\nX");
}

#[test]
fn rules_that_need_each_other_take_one_more_commit_with_a_subject_of_its_own() {
    let repo = project("A a1 b1; A a2 X; B b1 Y; B b2 a2", &[("a.txt", "a1\n\nb2\n")]);
    lint(&repo, &[]).ok();
    let all = subjects(&repo);
    assert_eq!((all.len(), committed(&repo)), (3, "Y\n\nX".into()));
    assert!(all[2].starts_with("style(ruff): fix what other fixes brought up ("), "{all:?}");
}

#[test]
fn imports_are_removed_and_sorted_after_the_code_that_used_them() {
    let repo = project("I001 ii X; F401 ff Y; Z longer Z", &[("a.txt", "ii\nff\nlonger\n")]);
    lint(&repo, &[]).ok();
    let rules =
        Vec::from_iter(subjects(&repo).iter().map(|it| it.rsplit(' ').next().unwrap().to_owned()));
    assert_eq!(rules, ["(Z)", "(F401)", "(I001)"]);
}

#[test]
fn a_fix_that_never_removes_its_finding_is_left_out() {
    let repo = project("A aa aa_; B bb Y", &[("a.txt", "aa\n\nbb\n")]);
    assert_eq!(lint(&repo, &[]).ok().fates(), ["declined", "fixed"]);
    assert_eq!(committed(&repo), "aa\n\nY");
}

#[test]
fn rules_that_undo_each_other_are_both_left_out() {
    let repo = project("A aa bb; B bb aa; C cc Z", &[("a.txt", "aa\n\ncc\n")]);
    assert_eq!(lint(&repo, &[]).ok().fates(), ["declined", "fixed"]);
    assert_eq!((committed(&repo), repo.commits()), ("aa\n\nZ".into(), 2));
}

#[test]
fn of_two_fixes_that_break_a_file_together_one_lands() {
    let rules = "A aa X; A bb Y; invalid-syntax X_Y -";
    let repo = project(rules, &[("a.txt", "aa bb\n")]);
    assert_eq!(lint(&repo, &[]).ok().fates(), ["fixed", "declined"]);
    assert_eq!(committed(&repo), "X bb");
}

fn many_findings() -> Sandbox {
    let name = |n| format!("{}{n}.txt", "a-long-name-".repeat(10));
    let files = Vec::from_iter((0..40).map(|n| (name(n), "aa\naa\n")));
    let rule = "a-plugin/a-rule-with-a-name-that-is-long";
    let files = Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), *text)));
    project(&format!("{rule} aa X"), &files)
}

#[test]
fn a_message_is_short_however_many_findings_it_closes() {
    let repo = many_findings();
    assert_eq!(lint(&repo, &[]).ok().fates(), ["fixed"; 80]);
    let message = repo.sh("git log -1 --format=%B");
    let lines = Vec::from_iter(message.lines());
    assert!(lines.len() <= 30 && lines.iter().all(|it| it.chars().count() <= 100), "{message}");
    assert_eq!(lines[0], "style(ruff): replace aa (a-plugin/a-rule-with-a-name-that-is-long)");
}

#[test]
fn findings_that_its_trailers_do_not_name_follow_a_rebased_commit() {
    let repo = many_findings();
    lint(&repo, &[]).ok();
    repo.sh("fix=$(git rev-parse HEAD); git reset -q --hard HEAD~; echo x >x; git add x; git commit -qm x; git cherry-pick $fix");
    let (listed, head) = (repo.fix(&["list", "--json"]).json(), repo.sh("git rev-parse HEAD"));
    assert!(
        listed["findings"].as_array().unwrap().iter().all(|it| it["commit"] == head),
        "{listed}"
    );
}

#[test]
fn the_findings_of_all_rounds_are_listed_and_undone() {
    let repo = project("A aa X; B long aa", &[("a.txt", "first aa\n\nsecond long\n")]);
    let before = repo.state();
    lint(&repo, &[]).ok();
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["fixed"; 3]);
    repo.fix(&["undo"]).ok().stdout_has("rewound 2 commits; 3 findings reopened");
    assert_eq!(repo.state(), before);
}

#[test]
fn a_configured_subject_is_used() {
    let repo = two_rules();
    configure(&repo, "commit: {subject: 'chore: {title}, for {rule}'}");
    lint(&repo, &[]).ok();
    assert_eq!(subjects(&repo), ["chore: replace aa, for A", "chore: replace bb, for B"]);
}

#[test]
fn a_walks_subject_starts_in_lower_case_and_is_never_cut() {
    let long = "Whatever this finding has to say goes on for much longer than a subject may";
    let cases = [
        ("`one` imported but unused.", "fix(ruff): `one` imported but unused (R)"),
        ("TypeError is raised", "fix(ruff): fix TypeError is raised (R)"),
        ("Überflüssig", "fix(ruff): überflüssig (R)"),
        (long, "fix(ruff): whatever this finding has to say goes on for much longer (R)"),
    ];
    for (title, subject) in cases {
        let repo = Sandbox::with(&[("a.txt", "one\n")]);
        let mut finding = repo.finding("a.txt", "R", "one", "ONE");
        finding["message"] = title.into();
        finding["url"] = format!("https://example.invalid/{}", "long/".repeat(30)).into();
        repo.report_of(&[finding]);
        repo.walk("true", &[]).ok();
        assert_eq!(subjects(&repo), [subject]);
        assert!(repo.sh("git log -1 --format=%B").lines().all(|line| line.chars().count() <= 100));
    }
}
