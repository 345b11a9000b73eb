//! Reports as tools and people really save them.

mod exports;
mod limits;
mod logs;
mod sarif;

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox, files_in, fixture};

fn list(repo: &Sandbox, report: impl AsRef<[u8]>) -> Ran {
    repo.write("../report.json", report);
    repo.fix(&["list", "../report.json", "--json"])
}

/// Each finding as `severity file:line title`, sorted.
#[track_caller]
fn found(repo: &Sandbox, report: impl AsRef<[u8]>) -> Vec<String> {
    let line = |it: &Value| {
        let text = |key: &str| it[key].as_str().unwrap_or("-");
        format!("{} {}:{} {}", text("severity"), text("path"), it["line"], text("title"))
    };
    let listed = list(repo, report).ok().json();
    let mut lines = Vec::from_iter(listed["findings"].as_array().unwrap().iter().map(line));
    lines.sort();
    lines
}

fn with_files(paths: &[&str]) -> Sandbox {
    Sandbox::with(&Vec::from_iter(paths.iter().map(|path| (*path, "one\ntwo\nthree\n"))))
}

fn agrees(wanted: &Value, found: &Value) -> bool {
    let keys = ["id", "severity", "path", "line", "status"];
    keys.iter().all(|key| wanted[key].is_null() || wanted[key] == found[key])
        && found["title"].as_str().unwrap().contains(wanted["title_has"].as_str().unwrap_or(""))
}

#[test]
fn every_small_report_gives_its_findings_however_it_was_saved() {
    let files = files_in(&fixture("reports"));
    let repo = with_files(&["README"]);
    let reports = files.iter().filter(|(name, _)| name.to_str().unwrap().split('.').count() == 2);
    let mut read = 0;
    for (name, bytes) in reports.filter(|(name, _)| !name.ends_with("README.md")) {
        let truth: Value =
            serde_json::from_slice(&files[&name.with_extension("expected.json")]).unwrap();
        let wanted = truth["findings"].as_array().unwrap();
        let others = truth["files"].as_array().into_iter().flatten();
        let paths = wanted.iter().map(|it| &it["path"]).chain(others).filter_map(Value::as_str);
        paths.for_each(|path| repo.write(path, ""));
        repo.sh("git add -A");
        let text = String::from_utf8(bytes.clone()).unwrap().replace("\r\n", "\n");
        let windows = format!("\u{feff}\r\n{}", text.replace('\n', " \r\n"));
        let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [bytes.clone(), text.replace('\n', "\r").into_bytes(), wide] {
            let ran = list(&repo, saved).ok();
            let mut left = ran.json()["findings"].as_array().unwrap().clone();
            for finding in wanted {
                match left.iter().position(|it| agrees(finding, it)) {
                    Some(at) => drop(left.remove(at)),
                    None => assert!(finding["optional"] == true, "{name:?} lacks {finding}: {ran}"),
                }
            }
            assert!(left.is_empty(), "{name:?} also has {left:?}");
            assert!(truth["no_warning"] != true || ran.err.is_empty(), "{name:?}: {}", ran.err);
        }
        read += 1;
    }
    assert_eq!(read, 24);
}

#[test]
fn sonarqubes_issues_are_read_as_a_bare_list_too() {
    let issues = r#"[
        {"rule": "py:S1", "severity": "BLOCKER", "component": "org:app:my dir/a.py", "project": "org:app", "line": 2, "message": "Open"},
        {"rule": "py:S1", "severity": "MINOR", "component": "app:b.py", "status": "CLOSED", "message": "Closed"}]"#;
    assert_eq!(found(&with_files(&["my dir/a.py"]), issues), ["critical my dir/a.py:2 Open"]);
}

#[test]
fn a_page_of_sonarqubes_issues_says_how_many_are_missing() {
    let page = r#"{"paging": {"total": 3}, "issues": [{"rule": "S1", "component": "app:a.py", "message": "Open"}]}"#;
    list(&with_files(&["a.py"]), page).ok().stderr_has("1 of 3 issues");
}

#[test]
fn a_lint_inside_a_macro_is_at_each_call_site() {
    let span = |file: &str, line: u32, expansion: Value| {
        serde_json::json!({
            "file_name": file, "byte_start": 0, "byte_end": 1, "line_start": line, "line_end": line,
            "column_start": 1, "column_end": 2, "is_primary": true, "text": [], "expansion": expansion,
        })
    };
    let message = |line| {
        let call = serde_json::json!({"span": span("src/lib.rs", line, Value::Null), "macro_decl_name": "assert_eq!"});
        let spans = [span("/rustc/0000/library/core/src/macros/mod.rs", 46, call)];
        let message = serde_json::json!({"level": "warning", "message": "Floats", "children": [], "spans": spans});
        format!("{}\n", serde_json::json!({"reason": "compiler-message", "message": message}))
    };
    assert_eq!(
        found(&with_files(&["src/lib.rs"]), message(2) + &message(3)),
        ["medium src/lib.rs:2 Floats", "medium src/lib.rs:3 Floats"]
    );
}
