//! Decisions, and the rule for critical findings.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::walking::three_fixes;

/// One critical finding with no fix, in `../critical.sarif`.
pub fn critical(repo: &Sandbox) -> String {
    let place = json!({"physicalLocation": {"artifactLocation": {"uri": "a.txt"}, "region": {"startLine": 1}}});
    let result = json!({"ruleId": "sqli", "message": {"text": "Injection"}, "locations": [place], "properties": {"security-severity": "9.8"}});
    repo.write("../critical.sarif", json!({"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scan"}}, "results": [result]}]}).to_string());
    repo.fix(&["list", "../critical.sarif", "--json"]).json()["findings"][0]["id"]
        .as_str()
        .unwrap()
        .into()
}

const REASON: &str = "false positive: a constant";

/// After a walk that left a critical finding open. Also gives the finding's id.
fn walked_critical() -> (Sandbox, String) {
    let repo = three_fixes();
    let id = critical(&repo);
    repo.fix(&["walk", "../critical.sarif", "--yes"]).exits(1);
    (repo, id)
}

#[test]
fn an_open_critical_finding_fails_the_walk() {
    let repo = three_fixes();
    let id = critical(&repo);
    repo.fix(&["walk", "../critical.sarif", "--yes"])
        .exits(1)
        .stdout_has("1 critical finding still open")
        .stdout_has(&id);
}

#[test]
fn skipping_a_critical_finding_needs_a_reason() {
    let (repo, id) = walked_critical();
    repo.fix(&["skip", &id]).exits(1).stderr_has("written reason");
    repo.fix(&["skip", &id, "-m", " "]).exits(1);
    assert_eq!(repo.fix(&["log", "--json"]).json()["entries"], json!([]));
}

#[test]
fn a_deferred_critical_finding_still_fails_the_check() {
    let (repo, id) = walked_critical();
    repo.fix(&["defer", &id]).ok();
    assert_eq!(repo.fix(&["check", "--json"]).exits(1).fates(), ["user"]);
}

#[test]
fn a_skipped_critical_finding_passes_the_check_until_it_is_reopened() {
    let (repo, id) = walked_critical();
    repo.fix(&["skip", &id, "-m", REASON]).ok();
    repo.fix(&["check", "../critical.sarif"]).ok();
    repo.fix(&["reopen", &id]).ok();
    repo.fix(&["check"]).exits(1);
}

#[test]
fn the_log_lists_decisions_with_their_reasons_newest_first() {
    let (repo, id) = walked_critical();
    repo.fix(&["defer", &id]).ok();
    repo.fix(&["skip", &id, "-m", REASON]).ok();
    repo.fix(&["reopen", &id]).ok();
    let log = repo.fix(&["log", "--json"]).json();
    let entries = log["entries"].as_array().unwrap();
    let actions: Vec<_> = entries.iter().map(|entry| entry["action"].as_str().unwrap()).collect();
    assert_eq!(actions, ["reopen", "skip", "defer"]);
    assert_eq!(entries[1]["note"], REASON);
}

#[test]
fn a_skip_survives_moved_lines_and_a_new_run_of_the_linter() {
    let repo = three_fixes();
    let id = repo.fix(&["list", "../report.json", "--json"]).json()["findings"][1]["id"].clone();
    repo.fix(&["skip", id.as_str().unwrap(), "--report", "../report.json"]).ok();
    repo.write("a.txt", "new\nlines\none\ntwo\n");
    repo.commit_all();
    repo.report(&[["a.txt", "R1", "one", "ONE"], ["a.txt", "R1", "two", "BAD"]]);
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed", "skipped"]);
}

#[test]
fn an_unknown_id_is_named() {
    let repo = three_fixes();
    repo.walk("true", &[]).ok();
    repo.fix(&["show", "nope"]).exits(2).stderr_has("no finding 'nope'");
}

#[test]
fn look_alike_findings_keep_their_decisions_when_one_of_them_is_fixed() {
    let repo = Sandbox::with(&[("a.txt", "x\nx\nx\n")]);
    let on_line = |row: u32| {
        let mut found = repo.finding("a.txt", "R", "x", "y");
        for pointer in
            ["/location", "/end_location", "/fix/edits/0/location", "/fix/edits/0/end_location"]
        {
            found.pointer_mut(pointer).unwrap()["row"] = row.into();
        }
        found
    };
    let findings = [1, 2, 3].map(on_line);
    repo.report_of(&findings);
    let second = repo.walk("true", &["--limit", "1"]).ok().json()["findings"][1]["id"].clone();
    repo.fix(&["skip", second.as_str().unwrap()]).ok();
    repo.report_of(&findings[1..]);
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["skipped", "fixed"]);
    assert_eq!(repo.read("a.txt"), "y\nx\ny\n");
}

#[test]
fn a_ledger_from_a_newer_release_is_refused_and_left_alone() {
    let repo = three_fixes();
    repo.write(".git/fix/ledger.jsonl", "{\"version\":2}\n");
    repo.walk("true", &[]).exits(2).stderr_has("format version 2");
    assert_eq!(
        (repo.read(".git/fix/ledger.jsonl").as_str(), repo.commits()),
        ("{\"version\":2}\n", 1)
    );
}

#[test]
fn check_fails_from_the_severity_that_is_named() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.write("../review.md", "- [SEC-1] [High] Wrong, `a.txt:1`\n");
    repo.fix(&["check", "../review.md"]).ok();
    repo.fix(&["check", "../review.md", "--severity", "medium"]).exits(1).stdout_has("SEC-1");
}

#[test]
fn on_a_narrow_screen_a_findings_place_and_title_get_a_line_of_their_own() {
    let repo = Sandbox::with(&[("a/long/way/down/to/the/file.txt", "one\n")]);
    repo.report(&[["a/long/way/down/to/the/file.txt", "A-RULE-WITH-A-NAME", "one", "ONE"]]);
    let list = "stty cols 80 rows 24; git fix list ../report.json";
    crate::prompts::Screen::open(&repo, list)
        .sees("    a/long/way/down/to/the/file.txt:1 ")
        .exits(0);
}
