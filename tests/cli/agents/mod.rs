//! Fixers and judges, scripted, and some of them misbehaving.

mod answers;
mod bug;
mod costs;
mod fixers;
mod judges;
mod one;
mod policy;
mod proving;
mod side_by_side;
mod stepping_agent;
mod steps;

use crate::sandbox::{Ran, Sandbox};
use crate::walking::NO_BAD;

/// A review of `count` high findings, on the first lines of `src/a.py`.
fn reviewed(count: usize) -> Sandbox {
    let files = [
        ("src/a.py", "one\ntwo\nthree\nfour\n"),
        ("src/b.py", "other\n"),
        ("tests/test_a.py", "import a\n\nassert a\n"),
        ("CLAUDE.md", "workflow_doc: docs/gone.md\n"),
    ];
    let repo = Sandbox::with(&files);
    let findings: Vec<_> = (1..=count)
        .map(|line| format!("- [A-{line}] [High] Line {line} is wrong, `src/a.py:{line}`"))
        .collect();
    repo.write("../report.json", findings.join("\n"));
    repo
}

/// Appends a new line on each attempt, and keeps its briefs.
const MENDS: &str =
    "cat >>../briefs; echo \"fix $GIT_FIX_ID $GIT_FIX_ATTEMPT\" >>\"$GIT_FIX_FILE\"";

fn fix_with(repo: &Sandbox, fixer: &str, flags: &[&str]) -> Ran {
    repo.walk(NO_BAD, &[&["--fixer", fixer], flags].concat())
}
