//! A skip or a deferral stays with its finding, and with no other.

use super::{function, id_of, linted, listed};
use crate::sandbox::Sandbox;

/// `a.py` has these functions, and the finding in the first is skipped. Also gives its id.
fn skipped(names: &[&str]) -> (Sandbox, String) {
    let repo = linted(&[("a.py", &String::from_iter(names.iter().map(|name| function(name))))]);
    let id = id_of(&listed(&repo), 0);
    repo.fix(&["skip", &id, "-m", "it is meant"]).ok();
    (repo, id)
}

#[test]
fn a_skip_and_its_id_follow_a_renamed_file() {
    let (repo, id) = skipped(&["f"]);
    repo.sh("mkdir ui; git mv a.py ui/b.py; git commit -qm move");
    let ran = repo.fix(&["walk", "--yes", "--json"]).ok();
    assert_eq!((ran.fates(), id_of(&ran, 0), repo.commits()), (vec!["skipped".into()], id, 2));
}

#[test]
fn a_skip_stays_with_the_old_twin_and_the_new_one_is_fixed() {
    let (repo, _) = skipped(&["f"]);
    repo.write("a.py", function("new") + &function("f"));
    repo.commit_all();
    repo.fix(&["walk", "--yes"]).ok();
    assert_eq!(repo.read("a.py"), function("new").replace("bad", "good") + &function("f"));
}

#[test]
fn a_skip_follows_its_function_into_another_file_and_through_a_formatter() {
    let (repo, _) = skipped(&["f", "g"]);
    repo.write("a.py", function("g"));
    repo.write(
        "b.py",
        "B = 1\r\n\r\ndef f( x ):\r\n\tx.run(\r\n\t\tbad,  # why\r\n\t)\r\n\treturn x\r\n",
    );
    assert_eq!(listed(&repo).fates(), ["pending", "skipped"]);
}

#[test]
fn a_skip_ends_with_its_finding_and_does_not_pass_to_a_twin() {
    let (repo, id) = skipped(&["f", "g"]);
    repo.write("a.py", function("g"));
    let ran = listed(&repo);
    assert_eq!(ran.fates(), ["pending"]);
    assert_ne!(id_of(&ran, 0), id);
}

#[test]
fn a_new_finding_in_the_very_place_of_a_skipped_one_is_not_skipped() {
    let (repo, _) = skipped(&["f"]);
    repo.write("a.py", "def g(y):\n    total = 0\n".replace("total = 0", "yield bad + other(y)"));
    assert_eq!(listed(&repo).fates(), ["pending"]);
}

#[test]
fn a_skip_is_followed_after_its_report_is_pruned_and_its_commit_collected() {
    let (repo, _) = skipped(&["f"]);
    repo.write("c.py", function("other"));
    repo.sh(
        "git mv a.py b.py; git add c.py; git commit -q --amend -m again
        git reflog expire --expire=now --all; git gc -q --prune=now
        touch -d '40 days ago' .git/fix/reports/* .git/fix/texts/*; git fix walk --yes --path c.py",
    );
    assert_eq!(listed(&repo).fates(), ["skipped"]);
}

#[test]
fn of_two_findings_on_one_line_the_second_keeps_its_skip() {
    let repo = Sandbox::with(&[("a.py", "x = a == None or b == None\n")]);
    let list = |line: u32| {
        let found =
            [7, 20].map(|column| format!("a.py:{line}:{column}: E711 comparison to None\n"));
        repo.write("../out", found.concat());
        repo.fix(&["list", "--from", "cat ../out", "--json"]).ok()
    };
    repo.fix(&["skip", &id_of(&list(1), 1)]).ok();
    assert_eq!(list(1).fates(), ["pending", "skipped"]);
    repo.sh("sed -i '1i top = 1' a.py");
    assert_eq!(list(2).fates(), ["pending", "skipped"]);
}

#[test]
fn a_skip_that_does_not_say_where_its_finding_was_follows_it_too() {
    let (repo, id) = skipped(&["f"]);
    let mut record: serde_json::Value = repo.read(".git/fix/ledger.jsonl").parse().unwrap();
    record["finding"].as_object_mut().unwrap().remove("site").unwrap();
    repo.write(".git/fix/ledger.jsonl", format!("{record}\n"));
    repo.sh("rm -r .git/fix/texts a.py");
    repo.write("b.py", function("new") + &function("f"));
    let ran = listed(&repo);
    assert_eq!((ran.fates(), id_of(&ran, 1)), (vec!["pending".into(), "skipped".into()], id));
}

#[test]
fn a_regression_keeps_its_diff_and_output_when_another_fix_changes_its_line() {
    let repo =
        linted(&[("a.py", "call(first, old, bad)\n"), ("rules.cfg", "bad good\nold BREAKS\n")]);
    let gate = "echo >>../tests; ! grep BREAKS a.py";
    let ran = repo.fix(&["walk", "--yes", "--json", "--test", gate]).ok();
    assert_eq!(ran.fates(), ["regression", "fixed"]);
    let attempt = &repo.fix(&["show", &id_of(&ran, 0), "--json"]).json()["attempts"][0];
    assert!(attempt["diff"].as_str().unwrap().contains("+call(first, BREAKS, bad)"));
    assert!(attempt["output"].as_str().unwrap().contains("BREAKS"));
    assert_eq!(repo.read("../tests").len(), 3);
}

#[test]
fn a_deferral_follows_a_rename_with_its_reason() {
    let repo = linted(&[("a.py", &function("f"))]);
    repo.fix(&["defer", &id_of(&listed(&repo), 0), "-m", "next week"]).ok();
    repo.sh("git mv a.py b.py");
    assert_eq!(listed(&repo).json()["findings"][0]["note"], "next week");
}

#[test]
fn list_chooses_by_status_or_by_reason() {
    let repo = linted(&[
        ("a.py", "bad\nold\nkeep\nnone\n"),
        ("rules.cfg", "bad good\nold BREAKS\nkeep\nnone\n"),
    ]);
    repo.fix(&["skip", &id_of(&listed(&repo), 2)]).ok();
    repo.fix(&["walk", "--yes"]).ok();
    let with = |status| repo.fix(&["list", "--status", status, "--json"]).ok().fates().join(" ");
    let found = ["fixed", "Skipped,pending", "open", "regression", "stale"].map(with);
    assert_eq!(found, ["fixed", "skipped pending", "regression pending", "regression", ""]);
    repo.fix(&["list", "--status", "done"]).exits(2);
}
