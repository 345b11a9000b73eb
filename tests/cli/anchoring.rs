//! Positions belong to the text that the linter saw.

use serde_json::json;

use crate::sandbox::{Ran, Sandbox};

const CODE: &str = "import os\nimport sys\n\nprint(sys.argv)\n";

/// ruff's finding for the unused import, from a report that is an hour old.
fn unused_import() -> Sandbox {
    let repo = Sandbox::with(&[("a.py", CODE)]);
    let mut found = repo.finding("a.py", "F401", "import os\n", "");
    found["message"] = "`os` imported but unused".into();
    (found["location"], found["end_location"]) =
        (json!({"row": 1, "column": 8}), json!({"row": 1, "column": 10}));
    repo.report_of(&[found]);
    let report = std::fs::File::options().append(true).open(repo.home.join("report.json")).unwrap();
    report.set_modified(std::time::SystemTime::now() - std::time::Duration::from_hours(1)).unwrap();
    repo
}

#[test]
fn an_edit_follows_its_text_through_a_later_commit() {
    for report_is_copied_later in [false, true] {
        let repo = unused_import();
        repo.write("a.py", format!("import re\n{CODE}"));
        repo.commit_all();
        repo.sh(if report_is_copied_later { "touch ../report.json" } else { ":" });
        assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed"]);
        assert_eq!(repo.read("a.py"), "import re\nimport sys\n\nprint(sys.argv)\n");
    }
}

#[test]
fn an_edit_whose_text_is_nowhere_in_history_is_stale() {
    let repo = unused_import();
    repo.write("a.py", format!("import re\n{CODE}"));
    repo.sh("git commit -qa --amend -m rewritten; touch ../report.json");
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["stale"]);
    assert_eq!(repo.commits(), 1);
}

#[test]
fn versions_that_the_evidence_cannot_tell_apart_must_agree() {
    let repo = Sandbox::with(&[("a.txt", "x;\ny;\n")]);
    let mut found = repo.finding("a.txt", "R", ";", "");
    found["message"] = "Needless semicolon".into();
    repo.report_of(&[found]);
    repo.sh(
        "touch -t 200101010000 ../report.json; printf 'w,\nx;\ny;\n' >a.txt; git commit -qam more",
    );
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["stale"]);
}

#[test]
fn a_report_made_on_uncommitted_work_is_mapped_to_the_committed_text() {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\nthree\n")]);
    repo.write("a.txt", "draft a\ndraft b\none\ntwo\nthree\n");
    repo.report(&[
        ["a.txt", "R", "draft b", "DRAFT"],
        ["a.txt", "R", "one", "1"],
        ["a.txt", "R", "three", "3"],
    ]);
    repo.walk("true", &["--limit", "2"]).ok();
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["wip-conflict", "fixed", "fixed"]);
    assert_eq!(repo.sh("git show HEAD:a.txt"), "1\ntwo\n3");
    assert_eq!(repo.read("a.txt"), "draft a\ndraft b\n1\ntwo\n3\n");
}

#[test]
fn a_fix_applies_whole_or_not_at_all() {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\nthree\n")]);
    let with_edit = |old, other: serde_json::Value| {
        let mut found = repo.finding("a.txt", "R", old, "X");
        found["fix"]["edits"].as_array_mut().unwrap().push(other);
        found
    };
    let overlapping =
        with_edit("two", repo.finding("a.txt", "R", "one\n", "")["fix"]["edits"][0].clone());
    let past_the_end = with_edit(
        "three",
        json!({"content": "", "location": {"row": 4, "column": 1}, "end_location": {"row": 9, "column": 1}}),
    );
    repo.report_of(&[repo.finding("a.txt", "R", "one", "1"), overlapping, past_the_end]);
    assert_eq!(
        repo.walk("true", &[]).ok().stderr_has("past the end").fates(),
        ["fixed", "stale", "stale"]
    );
    assert_eq!(repo.read("a.txt"), "1\ntwo\nthree\n");
}

#[test]
fn the_same_fix_twice_is_one_commit_that_closes_both() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.report(&[["a.txt", "R1", "one", "one one"], ["a.txt", "R2", "one", "one one"]]);
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed"; 2]);
    assert_eq!(
        repo.sh("cat a.txt; git log --format=%B | grep -c Fix-Id; git rev-list --count HEAD"),
        "one one\n2\n2"
    );
}

#[test]
fn a_checkout_with_crlf_commits_what_git_add_would() {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\n")]);
    repo.sh("git config core.autocrlf true; rm a.txt; git checkout a.txt");
    repo.report(&[["a.txt", "R", "one", "1\n1"]]);
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed"]);
    assert_eq!(repo.read("a.txt"), "1\r\n1\r\ntwo\r\n");
    assert_eq!(repo.sh("git cat-file blob HEAD:a.txt; git status --porcelain"), "1\n1\ntwo");
}

/// Two folders that each have a `src/a.txt`, and a report with a finding for each of `paths`.
fn two_projects(paths: &[&str]) -> Sandbox {
    let repo = Sandbox::with(&[
        ("api/src/a.txt", "one\n"),
        ("api/src/b.txt", "one\n"),
        ("web/src/a.txt", "one\n"),
    ]);
    let findings = paths.iter().map(|path| json!({"code": "R", "message": "m", "filename": path, "location": {"row": 1, "column": 1}}));
    repo.report_of(&findings.collect::<Vec<_>>());
    repo
}

fn listed(paths: &[&str]) -> Ran {
    two_projects(paths).fix(&["list", "../report.json"]).ok()
}

#[test]
fn a_path_from_another_machine_is_resolved_by_its_end() {
    listed(&["/builds/x/web/src/a.txt"]).stdout_has(" web/src/a.txt:1");
    listed(&[r"C:\My Work\x\web\src\a.txt"]).stdout_has(" web/src/a.txt:1");
}

#[test]
fn the_other_paths_of_a_report_settle_an_ambiguous_one() {
    listed(&["src/a.txt", "src/b.txt"]).stdout_has(" api/src/a.txt:1");
    listed(&["/app/src/a.txt", "/app/src/b.txt"]).stdout_has(" api/src/a.txt:1");
}

#[test]
fn the_current_folder_settles_an_ambiguous_path() {
    two_projects(&["src/a.txt"])
        .run("cd web; git fix list ../../report.json")
        .ok()
        .stdout_has(" web/src/a.txt:1");
}

#[test]
fn a_path_that_stays_ambiguous_is_reported() {
    listed(&["src/a.txt"]).stderr_has("ambiguous: it could be api/src/a.txt, web/src/a.txt");
}

#[test]
fn a_path_that_matches_no_file_is_reported() {
    listed(&["gone.txt"]).stderr_has("there is no file gone.txt");
}
