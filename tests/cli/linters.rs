//! Real linter output, against the tree that the linter's own fix gives.

use std::path::PathBuf;

use serde_json::json;

use crate::sandbox::{Ran, Sandbox, files_in, fixture};

fn cases() -> Vec<String> {
    let names = std::fs::read_dir(fixture("linters"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.collect()
}

pub fn report_of(case: &str) -> PathBuf {
    let files = std::fs::read_dir(fixture("linters").join(case))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    files.into_iter().find(|file| file.file_stem().unwrap() == "report").unwrap()
}

fn walk(case: &str, flags: &[&str]) -> (Sandbox, Ran) {
    let repo = Sandbox::from_fixture(&format!("linters/{case}/before"));
    let ran = repo
        .fix(
            &[
                &["walk", report_of(case).to_str().unwrap(), "--yes", "--json", "--test", "true"],
                flags,
            ]
            .concat(),
        )
        .ok();
    assert_eq!(repo.sh("git status --porcelain"), "", "{case}");
    (repo, ran)
}

fn assert_tree(repo: &Sandbox, case: &str, tree: &str) {
    let text = |dir: &std::path::Path| -> Vec<_> {
        files_in(dir)
            .into_iter()
            .map(|(path, bytes)| (path, bytes.escape_ascii().to_string()))
            .collect()
    };
    assert_eq!(
        text(&repo.root),
        text(&fixture(&format!("linters/{case}/{tree}"))),
        "{case}/{tree}"
    );
}

#[test]
fn every_case_gives_the_linters_own_result() {
    let mut compared = 0;
    for case in cases() {
        for (tree, flags) in [("after", &[][..]), ("after-unsafe", &["--unsafe"])] {
            if fixture(&format!("linters/{case}/{tree}")).exists() {
                assert_tree(&walk(&case, flags).0, &case, tree);
                compared += 1;
            }
        }
    }
    assert_eq!(compared, 23);
}

#[test]
fn a_walk_resumed_after_every_fix_gives_the_same_tree() {
    for case in ["ruff-json", "clippy-json", "eslint-json"] {
        let (repo, _) = walk(case, &["--limit", "1"]);
        let mut commits = 0;
        while commits < repo.commits() {
            commits = repo.commits();
            repo.fix(&[
                "walk",
                report_of(case).to_str().unwrap(),
                "--yes",
                "--no-test",
                "--limit",
                "2",
            ])
            .ok();
        }
        assert_tree(&repo, case, "after");
    }
}

#[test]
fn every_path_in_every_case_leads_to_its_file() {
    for case in cases() {
        let repo = Sandbox::from_fixture(&format!("linters/{case}/before"));
        let ran = repo.fix(&["list", report_of(&case).to_str().unwrap(), "--json"]).ok();
        assert!(!ran.fates().is_empty() && ran.err.is_empty(), "{case}: {}", ran.err);
        for found in ran.json()["findings"].as_array().unwrap() {
            assert!(repo.root.join(found["path"].as_str().unwrap()).is_file(), "{case}: {found}");
        }
    }
}

#[test]
fn a_notebook_is_not_edited_by_positions_that_run_through_its_cells() {
    assert_tree(&walk("ruff-sarif-notebook", &["--unsafe"]).0, "ruff-sarif-notebook", "before");
}

#[test]
fn in_a_notebook_only_the_source_of_the_cell_changes() {
    let (repo, _) = walk("ruff-json-notebook", &[]);
    let before = repo.sh("git show HEAD~:notes.ipynb");
    assert_eq!(repo.sh("git show HEAD:notes.ipynb"), before.replace(r#"f\"done"#, r#"\"done"#));
}

#[test]
fn a_format_that_cannot_mark_safe_fixes_applies_none_unasked() {
    for case in
        ["ruff-sarif", "ruff-sarif-displayonly", "ruff-rdjson", "biome-rdjson", "gcc-gnu-fixits"]
    {
        assert_tree(&walk(case, &[]).0, case, "before");
    }
}

#[test]
fn overlapping_fixes_are_stale_and_a_shared_edit_is_made_once() {
    let (repo, ran) = walk("ruff-json-overlap", &["--unsafe"]);
    assert_eq!(ran.fates().iter().filter(|fate| *fate == "stale").count(), 3);
    let shared = repo.read("shared_import.py");
    assert!(
        shared.starts_with("from functools import lru_cache, cache\nimport sys\n\n"),
        "{shared}"
    );
    assert_eq!((shared.matches("@cache\n").count(), shared.matches("sys.exit(").count()), (2, 2));
    assert!(repo.read("nested.py").contains("print(\"{} item\".format(a))\n"));
}

#[test]
fn two_deletions_do_not_empty_a_python_block() {
    let (repo, ran) = walk("ruff-json-isolation", &[]);
    assert_eq!(ran.fates(), ["fixed", "stale"]);
    assert!(repo.read("guarded.py").contains("\"linux\":\n    import termios\n"));
}

#[test]
fn alternatives_are_not_applied_together_and_repeats_count_once() {
    let (repo, ran) = walk("clippy-json-alternatives", &["--unsafe"]);
    assert_eq!(ran.fates().iter().filter(|fate| *fate == "fixed").count(), 2);
    assert!(repo.read("crates/alt/src/lib.rs").contains("    0755\n"));
    assert!(!repo.read("crates/alt/src/main.rs").contains("use std"));
}

#[test]
fn a_fix_that_a_report_marks_as_suppressed_is_no_finding() {
    let repo = Sandbox::from_fixture("linters/eslint-sarif/before");
    let log: serde_json::Value =
        serde_json::from_slice(&std::fs::read(report_of("eslint-sarif")).unwrap()).unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let live = results
        .iter()
        .filter(|result| result["suppressions"].as_array().is_none_or(Vec::is_empty))
        .count();
    assert!(live < results.len());
    assert_eq!(
        repo.fix(&["list", report_of("eslint-sarif").to_str().unwrap(), "--json"]).fates().len(),
        live
    );
}

#[test]
fn nested_shell_fixes_give_what_shellchecks_own_diff_gives() {
    for (json, diff) in [
        ("shellcheck-json1-overlap", "shellcheck-diff-overlap"),
        ("shellcheck-json1-crlf-bom", "shellcheck-diff-crlf-bom"),
    ] {
        let ((by_json, _), (by_diff, _)) = (walk(json, &[]), walk(diff, &[]));
        let patched = Sandbox::from_fixture(&format!("linters/{diff}/before"));
        patched.sh(&format!("git apply '{}'", report_of(diff).display()));
        assert_eq!(files_in(&by_diff.root), files_in(&patched.root), "{diff}");
        assert_eq!(files_in(&by_json.root), files_in(&patched.root), "{json}");
    }
}

#[test]
fn unmarked_fixes_land_in_the_right_place_when_asked_for() {
    let (repo, _) = walk("gcc-gnu-fixits", &["--unsafe"]);
    assert!(
        ["#include <string.h>\n", "printf(\"%s\\n\"", "b.colour"]
            .iter()
            .all(|fixed| repo.read("src/main.c").contains(fixed))
    );
    let (repo, _) = walk("biome-rdjson", &["--unsafe"]);
    assert!(repo.read("cart.js").contains(" === ") && !repo.read("cart.js").contains("let "));
}

#[test]
fn notes_join_the_diagnostic_that_they_explain() {
    let count = |case| walk(case, &[]).1.fates().len();
    assert_eq!(["mypy-gnu", "mypy-gnu-default", "mypy-gnu-end"].map(count), [9; 3]);
    assert_eq!(["gcc-gnu", "gcc-gnu-fixits"].map(count), [13; 2]);
    assert_eq!(
        ["shellcheck-gnu", "shellcheck-checkstyle"].map(count),
        [count("shellcheck-json1"); 2]
    );
}

#[test]
fn sarif_regions_of_every_kind_are_read_by_the_specification() {
    let repo = Sandbox::with(&[("src/a b.txt", "🎉 one\n🎉 two\n🎉 three\nfour\n")]);
    let result = |region: serde_json::Value, text: &str| {
        let file = json!({"uri": "a%20b.txt", "uriBaseId": "SRC"});
        let change = json!({"artifactLocation": file, "replacements": [{"deletedRegion": region, "insertedContent": {"text": text}}]});
        json!({"message": {"text": text}, "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}], "fixes": [{"artifactChanges": [change]}]})
    };
    let results = [
        result(json!({"startLine": 1, "startColumn": 4, "endColumn": 7}), "1"),
        result(json!({"charOffset": 10, "charLength": 3}), "2"),
        result(json!({"byteOffset": 23, "byteLength": 5}), "3"),
        result(json!({"startLine": 4}), "4"),
    ];
    let bases =
        json!({"SRC": {"uri": "src/", "uriBaseId": "ROOT"}, "ROOT": {"uri": "file:///C:/build/"}});
    let run = json!({"tool": {"driver": {"name": "other"}}, "columnKind": "utf16CodeUnits", "originalUriBaseIds": bases, "results": results});
    repo.write("../report.json", json!({"version": "2.1.0", "runs": [run]}).to_string());
    repo.walk("true", &["--unsafe"]).ok();
    assert_eq!(repo.read("src/a b.txt"), "🎉 1\n🎉 2\n🎉 3\n4\n");
}

#[test]
fn rdjsonl_counts_bytes() {
    let repo = Sandbox::with(&[("a.txt", "é one\n")]);
    let range = json!({"start": {"line": 1, "column": 4}, "end": {"line": 1, "column": 7}});
    let line = json!({"message": "m", "location": {"path": "a.txt", "range": range}, "suggestions": [{"range": range, "text": "1"}]});
    repo.write("../report.json", format!("{line}\n{line}\n"));
    assert_eq!(repo.walk("true", &["--unsafe"]).ok().fates(), ["fixed"]);
    assert_eq!(repo.read("a.txt"), "é 1\n");
}

#[test]
fn what_linters_print_for_people_is_read_with_its_severity() {
    let repo = Sandbox::with(&[("a.py", "1\n2\n")]);
    for (output, rule, severity) in [
        ("************* Module a\na.py:2:0: W0611: Unused\n", Some("W0611"), "medium"),
        ("a.py:2:1: Unused (errcheck)\n1 issues:\n* errcheck: 1\n", Some("errcheck"), "medium"),
        ("a.py:2:1: Unused [Error/no-unused-vars]\n", Some("no-unused-vars"), "high"),
        ("a.py:2:1: [error] Unused (unused)\n", Some("unused"), "high"),
        ("a.py(2,1): error TS6133: Unused\n", Some("TS6133"), "high"),
        ("a.py\n  a.py:2:1 - error: Unused\n", None, "high"),
        ("Critical:\na.py:2: Unused\n", None, "critical"),
        (
            "error[E0308]: Unused\r\n --> a.py:2:1\r\n  |\r\nnote: here\r\n --> a.py:1:1\r\n",
            Some("E0308"),
            "high",
        ),
        ("F401 [*] Unused\n --> a.py:2:1\n  |\n  - import os\n", Some("F401"), "high"),
        ("- severity: low\r  file: a.py\r  line: 2\r  issue: Unused\r", None, "low"),
        (r#"[{"priority": "low", "location": "a.py:2", "issue": "Unused"}]"#, None, "low"),
    ] {
        repo.write("../report", output);
        let json = repo.fix(&["list", "../report", "--json"]).ok().json();
        let [found] = &json["findings"].as_array().unwrap()[..] else { panic!("{json}") };
        let words = ["rule", "severity", "title", "path"].map(|key| found[key].as_str());
        assert_eq!(words, [rule, Some(severity), Some("Unused"), Some("a.py")], "{output}");
        assert_eq!(found["line"], 2, "{output}");
    }
}
