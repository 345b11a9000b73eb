//! What `apply` leaves out, as later commands see it.

use super::{BREAK, CHANGES, GATE, RENAME, apply, every_kind_of_file, library, tree, tree_after};
use crate::sandbox::Sandbox;

/// With the rename committed, and the limit left out.
fn applied() -> (Sandbox, String) {
    let repo = library(1);
    apply(&repo, &GATE, &format!("{RENAME}; {BREAK}; sed -i '1i # a new first line' lib.sh")).ok();
    let id = repo.sh("git fix list --format ids");
    (repo, id)
}

#[test]
fn show_has_its_diff_alone_and_the_gates_failure() {
    let (repo, id) = applied();
    let shown = repo.fix(&["show", &id, "--json"]).ok().json();
    assert_eq!(
        (&shown["finding"]["reason"], &shown["finding"]["line"]),
        (&"regression".into(), &4.into())
    );
    repo.write("../patch", shown["attempts"][0]["diff"].as_str().unwrap());
    assert_eq!(
        repo.sh("git apply ../patch; git diff -U0 | grep '^[-+][^-+]'"),
        "-limit=10\n+limit=0"
    );
    assert!(shown["finding"]["note"].as_str().unwrap().contains("sh test.sh"), "{shown}");
}

#[test]
fn the_summary_and_the_commit_name_it() {
    let (repo, _) = applied();
    repo.fix(&["summary"])
        .ok()
        .stdout_has("1 fixed, 1 dropped")
        .stdout_has("`Rewrite`")
        .stdout_has("lib.sh:4");
    repo.run("git log -1 --format=%b").stdout_has("- lib.sh:4\n");
}

#[test]
fn a_later_walk_lands_it_after_other_commits() {
    let (repo, _) = applied();
    repo.sh("echo true >test.sh; sed -i '1i # another' lib.sh; git commit -qam Mend");
    let wanted = tree_after(&repo, BREAK);
    assert_eq!(repo.fix(&["walk", "-y", GATE[0], GATE[1], "--json"]).ok().fates(), ["fixed"]);
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn once_it_is_skipped_a_walk_looks_for_other_findings_and_apply_keeps_it_so() {
    let (repo, id) = applied();
    repo.fix(&["skip", &id]).ok();
    repo.fix(&["walk", "-y", "--test", "true"]).exits(2).stderr_has("no linter was found");
    assert_eq!(
        apply(&repo, &[&GATE[..], &["--json"]].concat(), BREAK).exits(1).fates(),
        ["skipped"]
    );
}

#[test]
fn every_kind_of_change_can_be_left_out_and_walked_later() {
    let (repo, script) = (every_kind_of_file(), CHANGES.join("\n"));
    let wanted = tree_after(&repo, &script);
    apply(&repo, &["--test", "[ -z \"$(git status --porcelain)\" ]"], &script).exits(1);
    let fates = repo.fix(&["list", "--json"]).fates();
    assert!(fates.iter().all(|fate| fate == "regression"), "{fates:?}");
    repo.fix(&["walk", "-y", "--test", "true"]).ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn bad_hunks_a_line_apart_are_a_finding_each() {
    let repo = Sandbox::with(&[("a", "one\n-\ntwo\n-\nthree\n-\nfour")]);
    let script = "sed -i 's/one/1\\n1/; s/two/bad/; s/three/bad/; s/four/bad/' a";
    let wanted = tree_after(&repo, script);
    let json = apply(&repo, &["--test", "! grep -q bad a", "--json"], script).ok().json();
    let lines =
        json["findings"].as_array().unwrap()[1..].iter().map(|it| it["line"].as_u64().unwrap());
    assert_eq!(Vec::from_iter(lines), [4, 6, 8]);
    repo.fix(&["walk", "-y", "--test", "true"]).ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn after_undo_the_summary_no_longer_has_the_commit() {
    let (repo, _) = applied();
    repo.fix(&["undo"]).ok();
    repo.fix(&["summary"]).ok().stdout_has("0 fixed, 1 dropped, 0 left");
}
