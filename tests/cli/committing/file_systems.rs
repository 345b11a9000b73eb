//! File systems that lack hard links, ignore case or normalise names. A preloaded library stands in
//! for each.

use super::{inert, last, offered, shared, status};
use crate::sandbox::{Sandbox, fixture};

const WALK: &str = "git fix walk ../report.json --yes --test true";

/// Gives the words that put a script on that file system.
fn preload(repo: &Sandbox, name: &str) -> String {
    repo.sh(&format!(
        "cc -shared -fPIC -o ../{name}.so {}",
        fixture(&format!("{name}.c")).display()
    ));
    format!("export LD_PRELOAD=~/{name}.so")
}

#[test]
#[ignore = "needs cc and glibc"]
fn without_hard_links_a_publish_and_a_walk_commit() {
    let repo = shared();
    let there = preload(&repo, "no-links");
    repo.report(&[["sub/c", "R", "c", "C"]]);
    repo.sh(&format!("{there}; ! ln a linked; git fix publish -m m a"));
    repo.hook("pre-commit", "git diff --cached --name-only >../seen");
    repo.sh(&format!("{there}; {WALK}"));
    assert_eq!(
        (repo.commits(), repo.read("../seen"), status(&repo)),
        (3, "sub/c\n".into(), "M  b".into())
    );
}

#[test]
#[ignore = "needs cc and glibc"]
fn without_hard_links_a_crash_at_any_step_is_recovered() {
    let mut crashes = 0;
    for step in 1.. {
        let repo = shared();
        let there = preload(&repo, "no-links");
        if repo.run(&format!("{there}; GIT_FIX_CRASH_AT={step} git-fix publish -m m a")).code
            == Some(0)
        {
            break;
        }
        crashes += 1;
        repo.sh(&format!("{there}; git fix recover; git commit -qm theirs"));
        assert_eq!((last(&repo), repo.read("a")), ("b".into(), "a\nmine\n".into()), "step {step}");
    }
    assert!(crashes > 3);
}

#[test]
#[ignore = "needs cc and glibc"]
fn without_hard_links_anothers_lock_is_never_removed() {
    let repo = shared();
    let there = preload(&repo, "no-links");
    repo.run(&format!("{there}; touch .git/index.lock; git fix publish -m m a")).exits(128);
    assert!(repo.exists(".git/index.lock"));
}

/// With the words for it. `Read.md`, `Src/a` and `café` are tracked.
fn with_folded_names() -> (Sandbox, String) {
    let repo = Sandbox::with(&[("Read.md", "old\n"), ("Src/a", "a\n"), ("caf\u{e9}", "c\n")]);
    repo.sh("git config core.ignoreCase true; git config core.precomposeUnicode true");
    let there = preload(&repo, "any-case");
    (repo, there)
}

fn changes(repo: &Sandbox) -> String {
    repo.sh("git -c core.quotePath=false show --format= --name-status --no-renames | xargs")
}

#[test]
#[ignore = "needs cc and glibc"]
fn a_name_is_committed_as_git_or_else_the_disk_spells_it() {
    for (edit, typed, expected) in [
        ("echo x >>Read.md", "read.MD", "M Read.md"),
        ("rm Read.md", "read.MD", "D Read.md"),
        ("git rm -q Read.md", "read.MD", "D Read.md"),
        ("echo x >Src/New", "src/new", "A Src/New"),
        ("mv Src src; echo x >src/b", "src/b", "A Src/b"),
        ("echo x >>caf\u{e9}", "cafe\u{301}", "M caf\u{e9}"),
        ("echo x >the\u{301}", "the\u{301}", "A th\u{e9}"),
        ("git mv Read.md READ.md", "Read.md READ.md", "A READ.md D Read.md"),
        ("mv Read.md READ.md", "Read.md READ.md", "A READ.md D Read.md"),
    ] {
        let (repo, there) = with_folded_names();
        repo.sh(&format!(
            "{edit}; {there}; git fix publish -m m {typed}; git diff --cached --quiet"
        ));
        assert_eq!(changes(&repo), expected, "{edit}");
    }
}

#[test]
#[ignore = "needs cc and glibc"]
fn half_of_a_rename_of_letter_case_is_never_committed() {
    let (repo, there) = with_folded_names();
    repo.sh("git mv Read.md READ.md; echo other >READ.md; git add READ.md");
    let ran = inert(&repo, &format!("{there}; git fix publish -f -m m READ.md")).exits(2);
    repo.sh(&format!("{there}; {}", offered(&ran)));
    assert_eq!(changes(&repo), "A READ.md D Read.md");
}

#[test]
#[ignore = "needs cc and glibc"]
fn a_report_and_a_claim_may_use_another_spelling() {
    let (repo, there) = with_folded_names();
    repo.write("../report.json", "--- a/src/A\n+++ b/src/A\n@@ -1 +1 @@\n-a\n+b\n");
    repo.run(&format!("{there}; {WALK}; git fix claim --writer w read.md; git fix claim --list"))
        .ok()
        .stdout_has("w  Read.md");
    assert_eq!(changes(&repo), "M Src/a");
}

#[test]
fn two_files_stay_apart_where_the_setting_is_wrong() {
    let repo = Sandbox::with(&[("Read.md", "old\n"), ("Src/a", "a\n")]);
    repo.sh("git config core.precomposeUnicode true; echo x >>Read.md");
    if repo.run("mkdir src").code == Some(0) {
        repo.sh("echo x >src/b; git fix publish -m m src/b");
        assert_eq!(changes(&repo), "A src/b");
    }
}
