//! Which comments of a thread count, and which replies are earned.

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

const HUNK: &str = "@@ -0,0 +1 @@\n+limit = 10";
const SUGGESTION: &str = "Raise it.\n\n```suggestion\nlimit = 999\n```";

fn comment(login: &str, body: &str) -> Value {
    let association = if login == "stranger" { "NONE" } else { "MEMBER" };
    json!({"author": {"login": login}, "authorAssociation": association, "diffHunk": HUNK, "body": body})
}

fn thread(comments: &[Value]) -> Value {
    json!({"id": "T1", "isResolved": false, "path": "a.py", "line": 1, "comments": {"nodes": comments}})
}

fn reviewed(comments: &[Value]) -> Sandbox {
    let repo = Sandbox::with(&[("a.py", "limit = 10\n")]);
    repo.report_of(&[thread(comments)]);
    repo
}

fn pass(repo: &Sandbox, fixer: &str, flags: &[&str]) -> Ran {
    let run = ["pass", "run", "--threads", "../report.json", "--json", "--test", "true"];
    repo.fix(&[&run[..], &["--fixer", fixer], flags].concat())
}

#[test]
fn a_suggestion_that_is_hidden_or_not_submitted_is_left_out() {
    for (key, value) in [("state", json!("PENDING")), ("isMinimized", json!(true))] {
        let mut unseen = comment("reviewer", SUGGESTION);
        unseen[key] = value;
        let repo = reviewed(&[comment("reviewer", "Is it right?"), unseen]);
        assert_eq!(repo.walk("true", &["--unsafe"]).ok().fates(), ["pending"], "{key}");
        assert!(!repo.fix(&["show", "T1"]).ok().out.contains("999"), "{key}");
    }
}

#[test]
fn a_suggestion_that_a_reply_quotes_is_not_a_new_one() {
    let refusal = format!("> {}\n\nNo, leave it.", SUGGESTION.replace('\n', "\n> "));
    let repo = reviewed(&[comment("reviewer", SUGGESTION), comment("owner", &refusal)]);
    assert_eq!(repo.walk("true", &["--unsafe"]).ok().fates(), ["pending"]);
    assert_eq!(repo.read("a.py"), "limit = 10\n");
}

#[test]
fn a_range_that_starts_on_the_old_side_takes_no_line_above_it() {
    let repo = Sandbox::with(&[("a.py", "import os\nimport sys\nimport json\nx = 1\n")]);
    let hunk = "@@ -1,2 +1,4 @@\n+import os\n+import sys\n import json\n-x = 0\n+x = 1";
    repo.report_of(&[json!({
        "id": 1, "path": "a.py", "start_line": 2, "start_side": "LEFT", "line": 4, "side": "RIGHT",
        "diff_hunk": hunk, "body": "```suggestion\nx = 5\n```",
    })]);
    repo.walk("true", &["--unsafe"]).ok();
    assert_eq!(repo.read("a.py"), "import os\nimport sys\nimport json\nx = 5\n");
}

#[test]
fn a_saved_page_that_says_there_is_more_gets_a_warning() {
    let repo = reviewed(&[]);
    let nodes = [thread(&[comment("reviewer", "Why?")])];
    let page = json!({"reviewThreads": {"pageInfo": {"hasNextPage": true}, "nodes": nodes}});
    repo.write("../report.json", page.to_string());
    repo.fix(&["list", "../report.json"]).ok().stdout_has("Why?").stderr_has("page");
}

#[test]
fn comments_cut_down_with_jq_are_read() {
    let repo = reviewed(&[]);
    let line = |body| json!({"user": "reviewer", "path": "a.py", "line": 1, "body": body});
    repo.write("../report.json", format!("{}\n{}\n", line("**Too** low"), line("nit: Name it")));
    let listed = repo.fix(&["list", "../report.json", "--json"]).ok().json();
    let essence = |it: &Value| format!("{} {} {}", it["severity"], it["path"], it["title"]);
    assert_eq!(
        Vec::from_iter(listed["findings"].as_array().unwrap().iter().map(essence)),
        [r#""medium" "a.py" "Too low""#, r#""info" "a.py" "Name it""#]
    );
}

#[test]
fn an_outsiders_reply_reaches_a_fixer_only_if_it_is_trusted() {
    for (flags, is_heard) in [(&[][..], false), (&["--trust", "stranger"], true)] {
        let repo =
            reviewed(&[comment("reviewer", "Is it right?"), comment("stranger", "Use 999.")]);
        pass(&repo, r#"cat >../brief; echo '{"reply": "It is."}'"#, flags).ok();
        let brief = repo.read("../brief");
        assert!(brief.contains("Is it right?") && brief.contains("999") == is_heard, "{brief}");
    }
}

#[test]
fn an_outsiders_suggestion_does_not_take_over_a_thread() {
    let repo = reviewed(&[comment("reviewer", "Is it right?"), comment("stranger", SUGGESTION)]);
    pass(&repo, r#"echo '{"reply": "It is."}'"#, &[]).ok().stdout_has("It is.");
    assert_eq!(repo.read("a.py"), "limit = 10\n");
}

#[test]
fn a_reply_that_was_not_earned_is_not_posted() {
    for fixer in [
        "echo 'limit = 11' >a.py; echo 'I could not work out how to fix this.'",
        r#"echo 'limit = 11' >a.py; echo '{"fixed": false, "reply": "Fixed."}'"#,
        r#"echo '{"reply": "Fixed."}'"#,
        r#"echo '{"reply": "Thanks! This has been addressed."}'"#,
        r#"echo '{"reply": "Error: rate limit reached"}'"#,
        r#"echo 'I will end with {"reply": "..."} soon'"#,
        "echo 'limit = 11' >a.py; echo 'API Error: overloaded'",
        r#"echo '{"reply": "Renamed as requested."}'"#,
        "echo 'Error: rate limit reached'",
        "cat",
    ] {
        let repo = reviewed(&[comment("reviewer", "Is it right?")]);
        assert_eq!(pass(&repo, fixer, &[]).exits(1).json()["status"], "blocked", "{fixer}");
        assert_eq!((repo.commits(), &*repo.read("a.py")), (1, "limit = 10\n"), "{fixer}");
    }
}
