//! Review threads, and the one-commit pass.

mod comments;
mod github;
mod verifying;

use serde_json::{Value, json};

use crate::reviews::project;
use crate::sandbox::{Ran, Sandbox, files_in, fixture};

const FIRST: &str = "PRRT_kwDOExample42T01";

fn threads(name: &str) -> String {
    fixture("reviews/threads").join(name).display().to_string()
}

fn assert_all_suggestions_applied(repo: &Sandbox) {
    let now = files_in(&repo.root);
    for (path, bytes) in files_in(&fixture("reviews/threads/after")) {
        assert_eq!(now[&path].escape_ascii().to_string(), bytes.escape_ascii().to_string());
    }
}

fn run(repo: &Sandbox, flags: &[&str]) -> Ran {
    repo.fix(&[&["pass", "run", "--threads", &threads("graphql.json"), "--json"], flags].concat())
}

#[test]
fn a_walk_makes_one_commit_for_each_suggestion_whatever_shape_the_threads_have() {
    for name in ["graphql.json", "graphql-paged.json", "rest.json", "rest-utf16.json"] {
        let repo = project();
        let ran = repo
            .fix(&["walk", &threads(name), "--yes", "--unsafe", "--test", "true", "--json"])
            .ok();
        assert_all_suggestions_applied(&repo);
        let severities: Vec<_> = ran.json()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|found| found["severity"].as_str().unwrap().to_owned())
            .collect();
        assert_eq!(
            severities.join(" "),
            "critical medium medium medium medium medium medium info",
            "{name}"
        );
        assert_eq!(
            repo.sh(
                "git rev-list --count HEAD; git log --format=%B | grep -c ^Co-authored-by:.reviewer"
            ),
            "8\n6"
        );
    }
}

#[test]
fn without_a_hunk_a_suggestion_is_only_prose() {
    for name in ["graphql-sparse.json", "array.json"] {
        let repo = project();
        assert_eq!(
            repo.fix(&["walk", &threads(name), "--yes", "--unsafe", "--no-test", "--json"])
                .exits(1)
                .fates(),
            ["pending"; 8]
        );
    }
}

/// Review comment 1, which suggests a new first line for `path`.
fn suggestion(path: &str) -> Value {
    json!({"id": 1, "path": path, "line": 1, "diff_hunk": "@@ -0,0 +1 @@\n+one", "body": "```suggestion\n1\n```", "user": null})
}

#[test]
fn a_contested_suggestion_waits() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    let reply = json!({"id": 2, "in_reply_to_id": 1, "path": "a.txt", "body": "Never mind."});
    repo.report_of(&[suggestion("a.txt"), reply]);
    assert_eq!(repo.walk("true", &["--unsafe"]).ok().fates(), ["pending"]);
    repo.fix(&["show", "1"]).stdout_has("ghost: Never mind.");
}

#[test]
fn a_suggestion_for_a_protected_path_is_refused() {
    let repo = Sandbox::with(&[("CLAUDE.md", "one\n")]);
    repo.report_of(&[suggestion("CLAUDE.md")]);
    assert_eq!(repo.walk("true", &["--unsafe"]).ok().fates(), ["policy"]);
}

#[test]
fn a_run_is_one_commit_that_passes_verify() {
    let repo = project();
    let fixer = r#"echo '{"reply": "Yes, that is meant."}'"#;
    let ran = run(
        &repo,
        &[
            "--test",
            "touch out.log",
            "--test",
            "no-such-linter",
            "--fixer",
            fixer,
            "--judge",
            "echo PASS",
            "-m",
            "fix: answer the review",
        ],
    )
    .ok();
    assert_all_suggestions_applied(&repo);
    assert_eq!(ran.json()["manifest"]["threads"].as_array().unwrap().len(), 8);
    assert_eq!(repo.sh("git log --format=%s; git log -1 --format='%(trailers)' | grep -v ^Fix- | cut -d' ' -f1,2"),
        "fix: answer the review\nbase\nApproved-by: echo\nCo-authored-by: reviewer-a\nCo-authored-by: reviewer-b\nSigned-off-by: Tester");
    repo.fix(&["pass", "verify"]).ok();
    repo.fix(&["pass", "finish", "--dry-run"])
        .ok()
        .stdout_has("Yes, that is meant.\n\nNo code changed.")
        .stdout_has("Applied the suggestion.\n\nThe changes are in ")
        .stdout_has("'no-such-linter' could not run");
}

#[test]
fn threads_that_fail_are_left_out() {
    let repo = project();
    let judge = "grep -q 'unlisted zone' && echo 'REJECTED: no answer' || echo PASS";
    let ran = run(
        &repo,
        &[
            "--test",
            "! grep -q '<= limit' src/parcel/rates.py",
            "--fixer",
            r#"grep -q 'unlisted zone' && echo '{"reply": "Maybe."}'; true"#,
            "--judge",
            judge,
        ],
    )
    .ok();
    assert_eq!(ran.json()["manifest"]["threads"].as_array().unwrap().len(), 6);
    assert!(!ran.json()["manifest"].to_string().contains(FIRST));
}

#[test]
fn a_pass_whose_threads_all_fail_is_blocked() {
    let repo = project();
    assert_eq!(
        run(&repo, &["--test", "git diff --quiet"])
            .exits(1)
            .stdout_has("a run with a fixer")
            .json()["status"],
        "blocked"
    );
    repo.fix(&["pass", "verify"]).ok();
}

#[test]
fn a_goal_lets_the_fixer_pick_the_threads() {
    let repo = project();
    let ran = repo
        .fix(&[
            "pass",
            "begin",
            "--threads",
            &threads("graphql.json"),
            "--json",
            "--goal",
            "the weight",
            "--fixer",
            &format!("grep -q 'the weight' && echo {FIRST}"),
        ])
        .ok();
    assert_eq!(ran.json()["threads"].as_array().unwrap().len(), 1);
    repo.fix(&["pass", "answer", "PRRT_kwDOExample42T02", "-m", "x"])
        .exits(2)
        .stderr_has("not a thread that was handed over");
}

#[test]
fn an_agents_chatter_is_not_a_reply() {
    let ran = run(&project(), &["--test", "true", "--fixer", "echo not logged in >&2"]).ok();
    let manifest = &ran.json()["manifest"];
    assert_eq!(manifest["threads"].as_array().unwrap().len(), 7);
    assert!(manifest["summary"].is_null());
    assert!(!manifest.to_string().contains("logged"));
}

#[test]
fn the_gates_of_a_pass_get_no_token() {
    let script = format!(
        "GH_TOKEN=made-up git fix pass run --json --threads {} --test 'test -z \"$GH_TOKEN\"'",
        threads("graphql.json")
    );
    let ran = project().run(&script).ok();
    assert_eq!(ran.json()["manifest"]["threads"].as_array().unwrap().len(), 7);
}

#[test]
fn a_fixer_cannot_take_back_the_fixes_of_other_threads() {
    let repo = project();
    run(&repo, &["--test", "true", "--fixer", "git checkout -q -- $GIT_FIX_FILE; echo Done."])
        .ok()
        .stderr_has("takes back an earlier part of the commit");
    assert_all_suggestions_applied(&repo);
}

#[test]
fn a_run_keeps_an_answer_that_was_written_by_hand_and_posts_no_json() {
    let repo = project();
    repo.fix(&["pass", "begin", "--threads", &threads("graphql.json")]).ok();
    repo.fix(&["pass", "answer", FIRST, "-m", "It is meant.", "--no-change"]).ok();
    let fixer = r#"echo '{"status": "blocked"}'"#;
    repo.fix(&["pass", "run", "--test", "true", "--fixer", fixer])
        .ok()
        .stdout_has("answered 7 of 8");
    repo.fix(&["pass", "finish", "-n"]).ok().stdout_has("It is meant.\n\nNo code changed.");
}
