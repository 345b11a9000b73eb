//! The one pipeline: every mode under every rule, and what follows from there being only one.

mod branches;
mod dry_run;
mod flags;
mod hooks;
mod judges;
mod modes;
mod neighbours;
mod own_edits;
mod rules;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Writes `../threads.json`: for each path, a reviewer's comment on its first line, which is `old`.
fn threads(repo: &Sandbox, comments: &[(&str, &str)]) {
    let comment = |(number, (path, body)): (usize, &(&str, &str))| {
        let user = json!({"login": "reviewer-a", "id": 7});
        json!({"id": number + 1, "path": path, "line": 1, "diff_hunk": "@@ -0,0 +1 @@\n+old", "body": body, "user": user})
    };
    let comments: Value = comments.iter().enumerate().map(comment).collect();
    repo.write("../threads.json", comments.to_string());
}

fn suggesting(line: &str) -> String {
    format!("```suggestion\n{line}\n```")
}

/// `a.txt` and `b.txt` hold `old`, and `../report.json` has a linter's fix for each of `fixed`.
fn two_files(fixed: &[&str]) -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "old\n"), ("b.txt", "old\n")]);
    repo.report(&Vec::from_iter(fixed.iter().map(|path| [*path, "R1", "old", "new"])));
    repo
}

/// The values of one trailer in the last commit.
fn trailer(repo: &Sandbox, key: &str) -> String {
    repo.sh(&format!("git log -1 --format='%(trailers:key={key},valueonly,separator=%x2C)'"))
}

fn ledger(repo: &Sandbox) -> Vec<Value> {
    let lines = repo.run("cat .git/fix/ledger.jsonl").out;
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
