//! Fixes from one report that must not both be applied.

use serde_json::json;

use crate::sandbox::Sandbox;

/// Each fix replaces the first `old` of `text` with `new`. Gives their fates and the committed text.
fn walk(text: &str, fixes: &[[&str; 2]], flags: &[&str]) -> (String, String) {
    let repo = Sandbox::with(&[("a.py", text)]);
    repo.report(&Vec::from_iter(fixes.iter().map(|[old, new]| ["a.py", "R", old, new])));
    let fates = repo.walk("true", flags).ok().fates().join(" ");
    (fates, repo.run("git show HEAD:a.py").out)
}

#[track_caller]
fn assert_second_waits(text: &str, fixes: [[&str; 2]; 2]) {
    let wanted = ("fixed stale".into(), text.replacen(fixes[0][0], fixes[0][1], 1));
    for flags in [&[][..], &["--group", "file"], &["--strategy", "batch"]] {
        assert_eq!(walk(text, &fixes, flags), wanted, "{flags:?}");
    }
}

#[test]
fn a_fix_that_touches_an_earlier_one_waits() {
    assert_second_waits("return (n)\n", [[" ", ""], ["(n)", "n"]]);
}

#[test]
fn a_fix_that_joins_two_lines_is_not_one_of_whole_lines() {
    assert_second_waits("a\nb c\n", [["a\n", "a"], ["b", "B"]]);
}

#[test]
fn fixes_that_meet_at_a_whole_line_both_land() {
    let fixes = [["a\n", ""], ["b\n", "B\n"], ["c", "C"]];
    assert_eq!(walk("a\nb\nc d\n", &fixes, &[]), ("fixed fixed fixed".into(), "B\nC d\n".into()));
}

#[test]
fn a_fix_still_waits_when_the_walk_is_taken_up_again() {
    let repo = Sandbox::with(&[("a.js", "return (n)\n")]);
    repo.report(&[["a.js", "R", " ", ""], ["a.js", "R", "(n)", "n"]]);
    repo.walk("true", &["--limit", "1"]).ok();
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed", "stale"]);
}

#[test]
fn two_fixes_do_not_remove_both_imports_of_a_name() {
    let text = "import os\n\n\ndef f():\n    import os\n    return os.sep\n";
    assert_second_waits(text, [["import os\n", ""], ["    import os\n", ""]]);
}

#[test]
fn imports_are_known_by_the_name_that_they_bind() {
    let text = "from a import (\n    b as c,  # (sic)\n    d,\n)\n\nimport c.e\nc.f(d)\n";
    assert_second_waits(text, [["    b as c,  # (sic)\n", ""], ["import c.e\n", ""]]);
}

#[test]
fn a_fix_does_not_use_a_name_whose_import_was_removed() {
    assert_second_waits("import sys\n\nexit()\n", [["import sys\n", ""], ["exit", "sys.exit"]]);
}

#[test]
fn an_import_is_not_removed_once_a_fix_uses_it() {
    assert_second_waits(
        "def f(): exit()\nimport sys\n",
        [["exit", "sys.exit"], ["import sys\n", ""]],
    );
}

#[test]
fn imports_of_different_names_from_one_module_both_go() {
    let fixes = [["from a import b\n", ""], ["from a import c\n", ""]];
    let text = "from a import b\nfrom a import c\nx = 1\n";
    assert_eq!(walk(text, &fixes, &[]), ("fixed fixed".into(), "x = 1\n".into()));
}

#[test]
fn two_fixes_do_not_empty_a_block_whatever_opens_it() {
    let text = "def f(\n        a):  # why\n    b = 1\n    pass  # nothing\nf(1)\n";
    assert_second_waits(text, [["    b = 1\n", ""], ["pass  ", ""]]);
}

#[test]
fn two_reports_do_not_remove_both_imports_either() {
    let repo = Sandbox::with(&[("a.py", "import os\n\n\ndef f():\n    import os\n    os.f()\n")]);
    repo.write(
        "../other.json",
        json!([repo.finding("a.py", "S", "    import os\n", "")]).to_string(),
    );
    repo.report(&[["a.py", "R", "import os\n", ""]]);
    assert_eq!(repo.walk("true", &["../other.json"]).ok().fates(), ["fixed", "stale"]);
}

#[test]
fn biomes_advice_is_no_suggestion() {
    for advice in [
        "Safe fix: Use const instead.",
        "'a' is never reassigned.",
        "Use a local variable instead.",
    ] {
        let repo = Sandbox::with(&[("a.js", "let a = 1;\n")]);
        let range = json!({"start": {"line": 1, "column": 5}, "end": {"line": 1, "column": 6}});
        let found = json!({
            "message": "Use const", "location": {"path": "a.js", "range": range},
            "suggestions": [{"range": range, "text": advice}],
        });
        let report = json!({"source": {"name": "Biome"}, "diagnostics": [found]});
        repo.write("../report.json", report.to_string());
        assert_eq!(repo.walk("true", &["--unsafe"]).ok().fates(), ["pending"], "{advice}");
    }
}
