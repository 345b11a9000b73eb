//! Written reviews and plain lists.

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, files_in, fixture};

pub fn project() -> Sandbox {
    Sandbox::from_fixture("reviews/project")
}

pub fn sample(name: &str) -> String {
    std::fs::read_to_string(fixture("reviews/reviews").join(name)).unwrap()
}

fn list(repo: &Sandbox, report: impl AsRef<[u8]>) -> Ran {
    repo.write("../review", report);
    repo.fix(&["list", "../review", "--json"])
}

/// Each finding as `id severity file:line status`, sorted.
fn essence(findings: &Value) -> Vec<String> {
    let line = |(number, found): (usize, &Value)| {
        let id = found["id"].as_str().map_or_else(|| format!("F-{:03}", number + 1), str::to_owned);
        let file = found["path"].as_str().unwrap_or("-").trim_start_matches("src/parcel/");
        format!(
            "{id} {} {file}:{} {}",
            found["severity"].as_str().unwrap(),
            found["line"],
            found["status"].as_str().unwrap()
        )
    };
    let mut lines: Vec<_> = findings.as_array().unwrap().iter().enumerate().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn every_sample_gives_its_findings_however_it_was_saved() {
    let repo = project();
    let reports: Vec<_> = files_in(&fixture("reviews/reviews"))
        .into_keys()
        .filter(|name| {
            !name.to_str().unwrap().contains(['/']) && name.with_extension("expected.json") != *name
        })
        .collect();
    let mut read = 0;
    for name in reports.iter().filter(|name| !name.to_str().unwrap().contains("expected")) {
        let text = sample(name.to_str().unwrap());
        let wanted = essence(
            &serde_json::from_str(&sample(name.with_extension("expected.json").to_str().unwrap()))
                .unwrap(),
        );
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for bytes in [
            text.into_bytes(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.into_bytes(),
        ] {
            let ran = list(&repo, bytes).ok();
            assert_eq!(essence(&ran.json()["findings"]), wanted, "{name:?}");
            assert_eq!(ran.err, "", "{name:?}");
        }
        read += 1;
    }
    assert_eq!(read, 11);
}

#[test]
fn other_layouts_are_read_by_their_structure() {
    let repo = project();
    let cases: [(&str, &[&str]); 10] = [
        (
            "# Review\n\n- **High**: `store.py:25` builds SQL by hand.\n- [nit] rates.py line 4 has an unused import\n- The label file in labels.py:17 is never closed\n",
            &[
                "F-001 high store.py:25 pending",
                "F-002 info rates.py:4 pending",
                "F-003 medium labels.py:17 pending",
            ],
        ),
        (
            "## Strengths\n- Clear names in `rates.py`\n\n## 🔴 Must fix\n- [x] Commit the removal (`store.py:29`)\n- [ ] Quote the printer's name\n\n## Nits\nNone.\n",
            &["F-001 high store.py:29 fixed", "F-002 high -:null pending"],
        ),
        (
            "## Summary\n| # | Severity | Issue | Location |\n|-|-|-|-|\n| 1 | High | SQL | store.py:25 |\n\n## Details\n### 1. The query is built from text\nSee `store.py:25`.\n",
            &["F-001 high store.py:25 pending"],
        ),
        (
            "# Audit\n## [H-01] Shell injection\n### Location\n[labels.py](https://example.com/o/r/blob/main/src/parcel/labels.py#L24)\n### Severity\nCritical\n### Recommendation\nUse a list.\n",
            &["H-01 critical labels.py:24 pending"],
        ),
        (
            "## src/parcel/rates.py\n\n1. Line 15: the limit is left out (major)\n2. ~~Lines 34-35 drop the remainder~~\n",
            &["F-001 high rates.py:15 pending", "F-002 medium rates.py:34 fixed"],
        ),
        (
            "**[P1] Bind the recipient** — `store.py:25`\nA quote changes the query.\n\n**[P3] Name the rate** — `rates.py:30`\nIt is a bare number.\n",
            &["F-001 high store.py:25 pending", "F-002 low rates.py:30 pending"],
        ),
        (
            "## Error handling\n- `store.py:20` hides every failure\n\n## High memory use in count\n`store.py:32` loads all rows.\n",
            &["F-001 medium store.py:20 pending", "F-002 medium store.py:32 pending"],
        ),
        (
            "### Issue 1: Weak codes\n- **File**: tracking.py | **Line**: 10\n- **Severity**: low\n- **Status**: Won't fix\n",
            &["Issue 1 low tracking.py:10 skipped"],
        ),
        (
            "Critical:\n- printing runs a shell, labels.py:24\n\nMinor issues:\n- the width is a literal, labels.py:10\n",
            &["F-001 critical labels.py:24 pending", "F-002 low labels.py:10 pending"],
        ),
        ("# Review\n\nNo issues found.\n", &[]),
    ];
    for (report, wanted) in cases {
        assert_eq!(essence(&list(&repo, report).ok().json()["findings"]), wanted, "{report}");
    }
}

#[test]
fn a_review_with_no_readable_finding_is_refused() {
    let repo = project();
    list(&repo, "# Thoughts\n\nThe storage layer worries me.\n")
        .exits(2)
        .stderr_has("no finding could be made out");
}

#[test]
fn parts_of_a_review_that_were_not_read_are_named() {
    let repo = project();
    let partly = "## High\n- `store.py:25` builds SQL\n\n## Low\nSome names are vague.\n\n## Next steps\n1. Close the file in `labels.py:17`\n";
    list(&repo, partly)
        .ok()
        .stderr_has("line 4 looks like findings and was not read")
        .stderr_has("line 8 looks like");
}

#[test]
fn an_unknown_severity_is_refused() {
    let repo = project();
    list(&repo, "- severity: urgent\n  issue: x\n")
        .exits(2)
        .stderr_has("'urgent' is not a severity");
}

#[test]
fn fences_that_apply_are_unsafe_suggestions() {
    let repo = project();
    repo.write("../report.json", sample("patch-fences.md"));
    assert_eq!(repo.walk("true", &[]).exits(1).fates(), ["pending"; 4]);
    assert_eq!(
        repo.walk("true", &["--unsafe"]).exits(1).fates(),
        ["pending", "fixed", "fixed", "pending"]
    );
    for (path, bytes) in files_in(&fixture("reviews/reviews/patch-fences.after")) {
        assert_eq!(files_in(&repo.root)[&path], bytes);
    }
    assert_eq!(repo.sh("git log -1 --format=%s"), "fix(review): R-2 — The label file is left open");
}

#[test]
fn a_fence_that_does_not_apply_is_prose() {
    let other = list(&project(), sample("patch-fences.md").replace("< limit", "> limit"));
    assert_eq!(other.json()["findings"][1]["suggestion"], Value::Null);
}

#[test]
fn findings_that_block_the_goal_go_first() {
    let repo = project();
    repo.write("../list.yaml", sample("list.yaml"));
    let first = |flags: &[&str]| {
        repo.fix(&[&["list", "../list.yaml", "--json"], flags].concat()).json()["findings"][0]["id"]
            .clone()
    };
    assert_eq!((first(&[]), first(&["--goal", "track parcels"])), (json!("F-002"), json!("F-003")));
}

#[test]
fn next_months_finding_does_not_inherit_a_skip() {
    let repo = project();
    list(&repo, "- [SEC-001] [High] The query is built from text, `store.py:25`\n");
    repo.fix(&["skip", "sec-001", "--report", "../review"]).ok();
    assert_eq!(
        list(&repo, "# March\n- [SEC-001] [High] The query is built from text, `store.py:25`\n")
            .fates(),
        ["skipped"]
    );
    assert_eq!(
        list(&repo, "- [SEC-001] [High] Printing runs a shell, `labels.py:24`\n").fates(),
        ["pending"]
    );
}

#[test]
fn an_id_that_two_reviews_use_is_ambiguous() {
    let repo = project();
    repo.write("../review", "- [SEC-001] [High] Printing runs a shell, `labels.py:24`\n");
    repo.write("../other.md", "- [SEC-001] [Low] Codes can be guessed, `tracking.py:10`\n");
    repo.fix(&["show", "SEC-001", "--report", "../review", "--report", "../other.md"])
        .exits(2)
        .stderr_has("could be any of these");
}

#[test]
fn the_outcome_is_exported_in_forms_that_read_back() {
    let repo = project();
    let wanted = essence(&list(&repo, sample("bracketed-ids.md")).json()["findings"]);
    let export = |format| repo.fix(&["list", "../review", "--format", format]).ok().out;
    let (markdown, sarif) = (export("markdown"), export("sarif"));
    assert_eq!(essence(&list(&repo, markdown).json()["findings"]), wanted);
    assert_eq!(
        list(&repo, sarif).ok().fates().len(),
        4,
        "the fixed and the skipped one are not findings any more"
    );
}

#[test]
fn with_no_argument_and_no_review_a_walk_asks_for_a_linter() {
    let repo = project();
    repo.fix(&["walk", "--yes"]).exits(2).stderr_has("--from");
}

#[test]
fn with_no_argument_the_newest_review_is_taken() {
    let repo = project();
    repo.write(
        "reports/code-review_b_2026-03-10_090000.md",
        "- [NEW-1] [Critical] The query is built from text, `store.py:25`\n",
    );
    repo.write(
        "reports/code-review_z_2026-03-09_090000.md",
        "- [OLD-1] [Low] Codes can be guessed, `tracking.py:10`\n",
    );
    repo.fix(&["check"]).exits(1).stdout_has("NEW-1");
    repo.fix(&["walk", "--yes"]).exits(1).stdout_has("NEW-1");
}

#[test]
fn a_report_that_is_too_large_is_refused() {
    let repo = project();
    std::fs::File::create(repo.home.join("huge")).unwrap().set_len(257 << 20).unwrap();
    repo.fix(&["list", "../huge"]).exits(2).stderr_has("256 MiB");
}

#[test]
fn a_report_with_too_many_findings_is_refused() {
    let repo = project();
    list(
        &repo,
        format!(
            "[{}]",
            vec![r#"{"filename":"a","location":null,"message":""}"#; 200_001].join(",")
        ),
    )
    .exits(2)
    .stderr_has("200000 findings");
}

#[test]
fn a_review_that_nests_too_deep_is_refused() {
    let repo = project();
    list(&repo, format!("# Review\n{} deep\n", ">".repeat(500)))
        .exits(2)
        .stderr_has("limit of 128");
}
