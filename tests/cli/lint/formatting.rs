//! Which files the formatter gets.

use super::{committed, configure, lint, project};
use crate::sandbox::Sandbox;

/// With a formatter that squeezes spaces.
fn formatted(rules: &str, files: &[(&str, &str)]) -> Sandbox {
    let repo = project(rules, files);
    configure(&repo, "format: sed -i 's/  */ /g'");
    repo
}

#[test]
fn every_commit_is_formatted() {
    let repo = formatted("A aa X__1; B bb Y__2", &[("a.txt", "aa bb\n")]);
    lint(&repo, &[]).ok();
    assert_eq!(repo.sh("git show HEAD~:a.txt HEAD:a.txt"), "X 1 bb\nX 1 Y 2");
}

#[test]
fn a_file_that_was_not_formatted_is_not_swept() {
    for command in ["lint --all", "walk"] {
        let repo = formatted("A aa X__1", &[("a.txt", "aa\n"), ("b.txt", "aa\nwide  gap\n")]);
        repo.sh(&format!("git fix {command} --yes"));
        assert_eq!(committed(&repo), "X 1\nX  1\nwide  gap");
    }
}

#[test]
fn a_file_that_the_formatter_cannot_read_does_not_keep_it_from_the_others() {
    let repo = project("A aa X__1", &[("a.txt", "aa\n"), ("b.txt", "aa\nforeign\n")]);
    configure(&repo, r#"format: "! grep -q foreign \"$@\" && sed -i 's/  */ /g' \"$@\"""#);
    lint(&repo, &[]).ok().stderr_has("on b.txt before any fix");
    assert_eq!(committed(&repo), "X 1\nX  1\nforeign");
}

#[test]
fn a_known_formatter_never_gets_another_language() {
    let repo = project("A aa X", &[("a.txt", "aa\n")]);
    repo.script("../ruff", "touch ~/formatted");
    configure(&repo, "format: ~/ruff format");
    lint(&repo, &[]).ok();
    assert!(!repo.exists("../formatted"));
}

#[test]
fn a_finding_that_the_formatter_brings_up_is_fixed_too() {
    let repo = formatted("A aa b__b; B b_b Y", &[("a.txt", "aa\n")]);
    lint(&repo, &[]).ok();
    assert_eq!(committed(&repo), "Y");
}

#[test]
fn a_fix_that_the_formatter_takes_back_is_left_out() {
    let repo = formatted("A a_a a__a; B bb Y", &[("a.txt", "a a\n\nbb\n")]);
    assert_eq!(lint(&repo, &[]).ok().fates(), ["declined", "fixed"]);
    assert_eq!((committed(&repo), repo.commits()), ("a a\n\nY".into(), 2));
}

#[test]
fn a_fix_that_the_formatter_fails_on_is_left_out() {
    let repo = project("A aa broken; B bb Y", &[("a.txt", "aa\n"), ("b.txt", "bb\n")]);
    configure(&repo, "format: '! grep -q broken'");
    assert_eq!(lint(&repo, &[]).ok().fates(), ["error", "fixed"]);
}
