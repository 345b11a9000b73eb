//! Which findings a walk takes, and in what order.

use serde_json::json;

use super::three_fixes;
use crate::sandbox::Sandbox;

/// The warning W1 and the errors E2 and E1, reported in that order.
fn mixed_findings() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\n"), ("sub/b.txt", "three\n")]);
    let mut mild = repo.finding("a.txt", "W1", "one", "1");
    mild["severity"] = "warning".into();
    repo.report_of(&[
        mild,
        repo.finding("sub/b.txt", "E2", "three", "3"),
        repo.finding("a.txt", "E1", "two", "2"),
    ]);
    repo
}

fn listed_rules(repo: &Sandbox, flags: &str) -> String {
    let listed = repo.run(&format!("git fix list ../report.json --json {flags}")).ok().json();
    let findings = listed["findings"].as_array().unwrap();
    findings.iter().map(|found| found["rule"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_queue_is_by_severity_file_and_line() {
    assert_eq!(listed_rules(&mixed_findings(), ""), "E1 E2 W1");
}

#[test]
fn filters_narrow_the_queue_and_listing_writes_nothing() {
    let repo = mixed_findings();
    let cases = [
        ("--severity high", "E1 E2"),
        ("--exclude-severity high", "W1"),
        ("--rule 'E*' --exclude-rule E1", "E2"),
        ("--path sub", "E2"),
        ("--exclude-path '*/b.txt'", "E1 W1"),
        ("--limit 1", "E1"),
        ("", "E1 E2 W1"),
    ];
    for (flags, rules) in cases {
        assert_eq!(listed_rules(&repo, flags), rules, "{flags}");
    }
    assert!(!repo.exists(".git/fix"));
}

#[test]
fn an_id_picks_one_finding() {
    let repo = mixed_findings();
    let id = repo.fix(&["list", "../report.json", "--json"]).json()["findings"][2]["id"].clone();
    repo.walk("true", &["--id", id.as_str().unwrap()]).ok();
    assert_eq!(repo.read("a.txt"), "1\ntwo\n");
}

#[test]
fn unsafe_suggestions_wait_for_their_flag() {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\n")]);
    let (mut risky, mut bare) =
        (repo.finding("a.txt", "R", "one", "1"), repo.finding("a.txt", "R", "two", "2"));
    (risky["fix"]["applicability"], bare["fix"]) = ("unsafe".into(), json!(null));
    repo.report_of(&[risky, bare]);
    assert_eq!(repo.walk("true", &[]).ok().stderr_has("--unsafe").fates(), ["pending", "pending"]);
    assert_eq!(repo.walk("true", &["--unsafe"]).ok().fates(), ["fixed", "pending"]);
}

#[test]
fn a_second_walk_carries_on_where_the_first_stopped() {
    let repo = three_fixes();
    assert_eq!(repo.walk("true", &["--limit", "1"]).ok().fates(), ["fixed", "pending", "pending"]);
    assert_eq!(repo.walk("true", &[]).ok().stderr_has("1 already settled").fates(), ["fixed"; 3]);
    assert_eq!(repo.commits(), 4);
}

#[test]
fn a_reset_reopens_a_finding_and_an_amend_does_not() {
    let repo = three_fixes();
    repo.walk("true", &[]).ok();
    repo.sh("git reset -q --hard HEAD~; git commit -q --amend --no-edit --date=2001-01-01T00:00");
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["fixed", "fixed", "pending"]);
}
