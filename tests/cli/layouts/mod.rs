//! Written reviews in the layouts that people and agents produce.

mod headings;
mod lists;
mod structure;
mod wording;

use serde_json::Value;

use crate::reviews::project;

/// `id severity file:line status title`, with `-` for an id that the review does not give.
fn essence(found: &Value) -> String {
    let text = |key: &str| found[key].as_str().unwrap_or("-");
    let id = if text("id").starts_with("F-00") { "-" } else { text("id") };
    let file = text("path").trim_start_matches("src/parcel/");
    let (severity, status, title) = (text("severity"), text("status"), text("title"));
    format!("{id} {severity} {file}:{} {status} {title}", found["line"])
}

/// Each review opens with `=== name`. Its findings follow it after `=> `, and the start of each
/// part that a warning must name after `=! `.
fn check(reviews: &str) {
    let repo = project();
    for case in reviews.split("\n=== ").skip(1) {
        let (name, case) = case.split_once('\n').unwrap();
        let marked = |mark| case.lines().filter_map(move |line| line.strip_prefix(mark));
        let review = case.lines().take_while(|line| !line.starts_with("=> "));
        repo.write("../review.md", review.flat_map(|line| [line, "\n"]).collect::<String>());
        let ran = repo.fix(&["list", "../review.md", "--json"]).ok();
        let mut found: Vec<_> =
            ran.json()["findings"].as_array().unwrap().iter().map(essence).collect();
        let mut wanted: Vec<_> = marked("=> ").collect();
        found.sort();
        wanted.sort();
        assert_eq!(found, wanted, "{name}");
        assert_eq!(ran.err.lines().count(), marked("=! ").count(), "{name}: {}", ran.err);
        for part in marked("=! ") {
            assert!(ran.err.contains(&format!(": {part}")), "{name}: {}", ran.err);
        }
    }
}

#[test]
fn a_status_is_written_to_its_own_run_of_labels() {
    let repo = project();
    let finding = |place, status| {
        format!("- **File:** `{place}`\n- **Issue:** It is wrong\n- **Status:** {status}\n")
    };
    let first = finding("store.py:25", "pending");
    repo.write("../review.md", format!("## Low\n{first}{}", finding("rates.py:4", "pending")));
    repo.fix(&["skip", "F-002", "--report", "../review.md"]).ok();
    let written = std::fs::read_to_string(repo.root.join("../review.md")).unwrap();
    assert!(written.contains(&(first + &finding("rates.py:4", "skipped"))), "{written}");
}

#[test]
fn an_all_clear_for_one_part_does_not_cover_the_rest() {
    let repo = project();
    let list = |review: &str| {
        repo.write("../review.md", review);
        repo.fix(&["list", "../review.md"])
    };
    list("# Review\nNo blocking issues. But `labels.py:17` leaks.").ok().stdout_has("leaks");
    list("## Security\nNo issues found.\n## Logic\n- `save()` never closes its file.").exits(2);
    list("## Security\nNo issues found.\n## Logic\nNone.").ok();
    list("## Summary\nNo issues found.\n## Design\n- It is small and clear.").ok();
}

#[test]
fn a_suggestion_takes_all_the_lines_that_it_is_for() {
    for (place, fence) in [("lines 1 and 2", "suggestion"), ("line 2", "suggestion:-1+0")] {
        let repo = crate::sandbox::Sandbox::with(&[("a.txt", "1\n2\n3\n")]);
        let review = format!("### A-1 Too long\nFile: `a.txt` {place}\n```{fence}\n12\n```\n");
        repo.write("../report.json", review);
        repo.walk("true", &["--unsafe"]).ok();
        assert_eq!(repo.read("a.txt"), "12\n3\n", "{fence}");
    }
}
