//! `apply` when the gates pass: the commit, its message, and a dry run.

use super::{CHANGES, GATE, RENAME, apply, every_kind_of_file, library, tree, tree_after};
use crate::prompts::Screen;
use crate::sandbox::Sandbox;

#[test]
fn every_kind_of_change_is_in_the_one_commit() {
    let (repo, script) = (every_kind_of_file(), CHANGES.join("\n"));
    let wanted = tree_after(&repo, &script);
    apply(&repo, &["--test", "true"], &script).ok();
    assert_eq!((tree(&repo), repo.commits()), (wanted, 3));
    assert_eq!(repo.sh("git status --porcelain; git worktree list | sed 1d"), "");
}

#[test]
fn every_kind_of_change_is_rolled_back() {
    let repo = every_kind_of_file();
    repo.hook("commit-msg", "exit 1");
    let before = repo.state();
    apply(&repo, &["--test", "true"], &CHANGES.join("\n")).exits(1);
    assert_eq!(repo.state(), before);
}

#[test]
fn undo_takes_every_kind_of_change_back() {
    let repo = every_kind_of_file();
    let before = repo.state();
    apply(&repo, &["--test", "true"], &CHANGES.join("\n")).ok();
    repo.fix(&["undo"]).ok();
    assert_eq!(repo.state(), before);
}

#[test]
fn a_change_that_passes_takes_two_test_runs() {
    let repo = library(1);
    let json = apply(&repo, &[&GATE[..], &["--json"]].concat(), RENAME).ok().json();
    assert_eq!(json["summary"]["test_runs"], 2);
    assert_eq!(json["commits"][0]["commit"], repo.sh("git rev-parse HEAD"));
    assert_eq!(
        repo.sh("git log -1 --format='%s|%(trailers:key=Fix-Verified)'"),
        "Rewrite|Fix-Verified: each"
    );
}

#[test]
fn the_command_in_the_body_makes_the_same_change_again() {
    let repo = Sandbox::with(&[("sub dir/a", "it's\n")]);
    let script = format!(
        "sed -i \"s/it's/it is/\" a\n# {}\n\nFix-Verified: forged\ntrue",
        "long ".repeat(9)
    );
    repo.write("../script", script);
    repo.sh(&format!(
        "cd 'sub dir'; git fix apply -y --no-test -m Spell -- sh -c \"$(cat ~/script)\" {}",
        "word ".repeat(30)
    ));
    assert_eq!(
        repo.sh("git log -1 --format=%B | grep -e ^Fix-Verified -e '^ *word.\\{99\\}'"),
        "Fix-Verified: none"
    );
    repo.sh("git log -1 --format=%b | grep '^    ' >../again; git checkout -q HEAD~; bash ../again 2>&1");
    assert_eq!(repo.read("sub dir/a"), "it is\n");
}

#[test]
fn a_long_subject_is_kept_whole() {
    let (repo, subject) = (library(1), format!("#7 {}", "word ".repeat(20).trim()));
    repo.hook("commit-msg", "true");
    repo.fix(&["apply", "-y", "--no-test", "-m", &subject, "--", "touch", "new"]).ok();
    assert_eq!(repo.sh("git log -1 --format=%s"), subject);
}

#[test]
fn a_tool_that_commits_by_itself_still_gives_one_tested_commit() {
    let repo = library(1);
    apply(
        &repo,
        &GATE,
        &format!("{RENAME}; git commit -qam one; git mv test.sh t; git mv t test.sh; touch new"),
    )
    .ok();
    assert_eq!(
        repo.sh("git log --format=%s -1; git show --format= --name-only"),
        "Rewrite\nlib.sh\nnew\none.sh\ntwo.sh"
    );
    assert_eq!(repo.commits(), 2);
}

#[test]
fn caches_and_ignored_files_are_no_part_of_the_change() {
    let repo = Sandbox::with(&[("a", "old\n"), (".gitignore", "*.log\n")]);
    let script = "echo new >a; mkdir __pycache__ .cache; touch run.log __pycache__/a.pyc .cache/CACHEDIR.TAG";
    apply(&repo, &["--test", "true"], script).ok();
    assert_eq!(repo.sh("git show --format= --name-only; git status --porcelain --ignored"), "a");
}

#[test]
fn path_takes_only_the_files_that_match_and_no_half_of_a_rename() {
    let repo = Sandbox::with(&[("src/a", "old\n"), ("src/b", "moves\n"), ("docs/a", "old\n")]);
    apply(&repo, &["--test", "true", "--path", "src"], "sed -i s/old/new/ */a; mv src/b docs/")
        .ok()
        .stderr_has("docs/a, docs/b, src/b");
    assert_eq!(repo.sh("git show --format= --name-only; git status --porcelain"), "src/a");
}

#[test]
fn a_command_that_changes_nothing_makes_no_commit_and_runs_no_gate() {
    let repo = library(1);
    apply(&repo, &["--test", "touch ../ran"], "true").ok().stderr_has("changed nothing");
    assert_eq!((repo.commits(), repo.exists("../ran")), (1, false));
}

#[test]
fn permission_bits_and_converted_line_ends_stay_as_the_checkout_has_them() {
    let repo = Sandbox::with(&[("a", "old\nrest\n"), (".gitattributes", "a text eol=crlf\n")]);
    repo.sh("rm a; git checkout -q a; chmod 600 a");
    apply(&repo, &["--test", "true"], "sed -i s/old/new/ a").ok();
    assert_eq!(repo.read("a"), "new\r\nrest\r\n");
    assert_eq!(
        repo.sh("git show HEAD:a; find a -perm 600; git status --porcelain"),
        "new\nrest\na"
    );
}

#[test]
fn a_file_that_is_committed_with_crlf_can_lose_it_under_autocrlf() {
    let repo = Sandbox::with(&[("a", "x\r\ny\r\n"), ("b", "x\r\ny\r\n")]);
    let script = "sed -i 's/\\r//' a b; sed -i s/x/z/ b";
    let wanted = tree_after(&repo, script);
    repo.sh("git config core.autocrlf true");
    apply(&repo, &["--test", "true"], script).ok();
    assert_eq!((tree(&repo), repo.sh("git status --porcelain")), (wanted, String::new()));
}

#[test]
fn a_dry_run_prints_a_patch_of_it_all_needs_no_gate_and_leaves_nothing() {
    let (repo, script) = (every_kind_of_file(), CHANGES.join("\n"));
    let wanted = tree_after(&repo, &script);
    repo.write("../script", script);
    repo.write("untracked", "mine");
    let before = repo.state();
    repo.sh("git fix apply --dry-run -- sh ../script >../patch");
    assert_eq!(
        (repo.state(), repo.sh("git worktree list | sed 1d; git fix log")),
        (before, String::new())
    );
    assert_eq!(repo.sh("git apply --cached ../patch 2>/dev/null; git write-tree"), wanted);
}

#[test]
fn on_a_terminal_it_shows_the_change_and_asks() {
    let repo = library(1);
    let command = format!("git fix apply -m Rename --test 'sh test.sh' -- {RENAME}");
    let screen = Screen::open(&repo, &command).sees("3 files changed").answer("commit this", "p");
    screen.sees("+one() { new_name; }").answer("commit this", "n").exits(1);
    assert_eq!(repo.commits(), 1);
    Screen::open(&repo, &command).answer("commit this", "y").sees("5 hunks committed").exits(0);
    assert_eq!(repo.commits(), 2);
}

#[test]
fn worktree_commits_on_a_branch_of_its_own() {
    let (repo, flags) = (library(1), [&GATE[..], &["--worktree"]].concat());
    let (before, wanted) = (repo.state(), tree_after(&repo, RENAME));
    apply(&repo, &flags, RENAME).ok();
    assert_eq!((repo.state(), repo.sh("git rev-parse fix/main^{tree}")), (before, wanted));
    repo.fix(&["summary"]).ok().stdout_has("1 fixed");
}
