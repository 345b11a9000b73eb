//! Our own exports, read back.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{list, with_files};

#[test]
fn exports_read_back_with_the_same_places_and_severities() {
    let paths = [
        "my dir/a b.py",
        "read me.txt",
        "app/(shop)/[id]/page.tsx",
        "a|b.py",
        "a<b>.py",
        "Makefile",
        "bin/run",
        "run",
        "src/__init__.py",
        "日本/語.py",
        "100%.py",
        "a#1.py",
        ".env",
        "site.com/a.js",
    ];
    let titles = [
        "It differs from `Makefile:3`",
        "`x` is ✅ twice (high)",
        "Use a | b, <i>c</i> and *d* or __e__",
        "1. No issues",
        "SEC-1: Fixed",
        "See [a](b) &amp; `c\\|d`",
    ];
    let repo = with_files(&paths);
    let finding = |(number, (path, title)): (usize, (&&str, &&str))| {
        let line = (number % 3 > 0).then_some(2);
        json!({"id": format!("A-{number}"), "file": path, "line": line, "issue": title, "severity": "low"})
    };
    let findings = Vec::from_iter(paths.iter().zip(titles.iter().cycle()).enumerate().map(finding));
    let places = |report: String| {
        let listed = list(&repo, report).ok().json();
        let place = |it: &Value| {
            ["path", "line", "severity", "status"].map(|key| it[key].to_string()).join(" ")
        };
        BTreeSet::from_iter(listed["findings"].as_array().unwrap().iter().map(place))
    };
    let wanted = places(json!(findings).to_string());
    assert_eq!(wanted.len(), paths.len());
    let exports = ["markdown", "sarif"]
        .map(|format| repo.fix(&["list", "../report.json", "--format", format]).ok().out);
    for export in exports {
        assert_eq!(places(export.clone()), wanted, "{export}");
    }
}

#[test]
fn a_skipped_critical_keeps_its_reason_in_another_clone() {
    let repo = with_files(&["a.py"]);
    list(&repo, "- [A-1] [Critical] It leaks, `a.py:1`\n").ok();
    repo.sh("git fix skip A-1 -m 'Only in tests' --report ../report.json");
    let export = repo.sh("git fix list ../report.json --format markdown; rm -r .git/fix");
    assert_eq!(list(&repo, export).ok().fates(), ["skipped"]);
}
