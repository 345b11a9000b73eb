//! `walk --feature`.

use crate::prompts::Screen;
use crate::reviews::{project, sample};
use crate::sandbox::{Sandbox, files_in, fixture};

const STATUS: &str = "docs/specs/parcel/spec-status.md";
const REPORT: &str = "reports/code-review_parcel_2026-03-09_101500.md";

/// The sample project, with a stand-in for Python that fails as unittest does once the label's
/// fix is in.
fn cycle(instructions: &str) -> Sandbox {
    let repo = project();
    files_in(&fixture("reviews/spec-cycle"))
        .iter()
        .for_each(|(path, bytes)| repo.write(path, bytes));
    repo.write(
        "CLAUDE.md",
        repo.read(instructions).replace("python3 -B -m unittest discover", "sh ../python"),
    );
    repo.write("../python", "echo \"$*\" >>../calls; ! grep -q 'with open' src/parcel/labels.py || { echo 'FAIL: test_AC_1_2_label (x)'; exit 1; }");
    repo.write(REPORT, sample("patch-fences.md"));
    repo.write("reports/code-review_parcel_2027-01-01_000000.md", "No findings.\n");
    repo.commit_all();
    repo
}

fn phase(repo: &Sandbox) -> Vec<String> {
    let status = repo.read(STATUS);
    let cells: Vec<_> = status
        .lines()
        .find(|line| line.contains("4. fix"))
        .unwrap()
        .split('|')
        .map(str::trim)
        .collect();
    vec![cells[2].into(), cells[4].into()]
}

const WALK: [&str; 5] = ["walk", "--feature", "parcel", "--yes", "--unsafe"];

#[test]
fn the_latest_review_is_walked_with_the_default_test_command() {
    let repo = cycle("CLAUDE.md");
    repo.fix(&WALK)
        .exits(1)
        .stderr_has("regression: broke AC-1.2")
        .stderr_has(&format!("-- {STATUS}"));
    assert_eq!(
        repo.sh("sort -u ../calls; git log -1 --format=%s"),
        "-s tests -v\nfix(sdd:review): R-1 — A weight on the limit falls into the dearer band"
    );
    assert_eq!(phase(&repo), ["paused", "1 critical left"]);
    repo.fix(&["skip", "R-3", "-m", "accepted risk"]).ok();
    repo.fix(&WALK).ok();
    assert_eq!(phase(&repo), ["done", "1 fixed, 1 skipped, 1 deferred, 1 pending"]);
    assert_eq!(repo.sh(&format!("git diff --numstat -- {STATUS} | cut -f1,2")), "1\t1");
}

#[test]
fn each_service_is_a_gate() {
    let repo = cycle("CLAUDE.services.md");
    repo.fix(&WALK).exits(1).stderr_has("'pricing unit' passes").stderr_has("'depot unit' passes");
}

#[test]
fn without_a_latest_review_the_newest_is_taken() {
    let repo = cycle("CLAUDE.md");
    repo.sh(&format!("git mv {REPORT} reports/code-review_parcel_2020-01-01.md"));
    repo.fix(&WALK).ok().stderr_has("no findings");
}

#[test]
fn a_criterion_that_does_not_pass_refuses_the_walk() {
    let repo = cycle("CLAUDE.md");
    repo.write(STATUS, repo.read(STATUS).replace("AC-3.1 | pass", "AC-3.1 | fail"));
    let before = repo.state();
    repo.fix(&WALK).exits(1).stderr_has("AC-3.1 (fail)");
    assert_eq!(repo.state(), before);
}

#[test]
fn open_criticals_can_be_walked_again_or_skipped_with_a_reason() {
    let repo = cycle("CLAUDE.md");
    let screen = Screen::open(&repo, "exec git-fix walk --feature parcel --severity critical")
        .answer("(1/1)", "d");
    let screen = screen.answer("Walk again", "w").answer("(1/1)", "d").answer("Walk again", "s");
    screen.answer("Which is it", "a").answer("own words", "internal tool").exits(0);
    assert_eq!(phase(&repo)[0], "done");
}
