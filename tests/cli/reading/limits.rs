//! Reports and files that are large, or that would grow so.

use serde_json::Value;

use super::{list, with_files};
use crate::sandbox::Sandbox;

#[test]
fn yaml_aliases_that_expand_past_the_limit_are_refused_in_little_memory() {
    let repo = with_files(&["a.py"]);
    let first = format!("- &a\n  issue: {}\n", "x".repeat(1 << 20));
    repo.write("../report.yaml", first + &"- *a\n".repeat(5_000));
    repo.run("ulimit -v 1500000; git-fix list ../report.yaml")
        .exits(2)
        .stderr_has("aliases that expand past the limit of 256 MiB");
}

#[test]
fn yaml_that_opens_endless_brackets_is_refused() {
    list(&with_files(&["a.py"]), format!("- issue: x\n  why: {}\n", "[".repeat(200_000)))
        .exits(2)
        .stderr_has("limit of 128");
}

#[test]
fn findings_on_one_long_line_have_ids_of_their_own_and_are_all_fixed() {
    let line = |word: &str| String::from_iter((0..300).map(|n| format!("{word}{n:03}=é;")));
    let repo = Sandbox::with(&[("a.js", &line("old"))]);
    let finding = |n| repo.finding("a.js", "X1", &format!("old{n:03}"), &format!("new{n:03}"));
    repo.report_of(&Vec::from_iter((0..300).map(finding)));
    let ran = repo.walk("true", &["--group", "rule"]).ok().json();
    let ids = ran["findings"].as_array().unwrap().iter().map(|it| it["id"].to_string());
    assert_eq!(std::collections::HashSet::<_>::from_iter(ids).len(), 300);
    assert_eq!(repo.sh("git show HEAD:a.js"), line("new"));
}

#[test]
fn many_copies_of_a_large_file_are_packed() {
    let mut random = fastrand::Rng::with_seed(1);
    let line = |n| format!("old{n:05} = {:032x}\n", random.u128(..));
    let repo = Sandbox::with(&[("a.py", &String::from_iter((0..8_000).map(line)))]);
    let finding = |n| repo.finding("a.py", "X1", &format!("old{:05}", n * 100), "new");
    repo.report_of(&Vec::<Value>::from_iter((0..30).map(finding)));
    repo.walk("true", &["--strategy", "batch"]).ok();
    let kilobytes: u32 = repo
        .sh("git fsck --strict 2>&1 >/dev/null; du -sk .git/objects | cut -f1")
        .parse()
        .unwrap();
    assert_eq!(repo.commits(), 31);
    assert!(kilobytes < 1_500, "{kilobytes} kB");
}
