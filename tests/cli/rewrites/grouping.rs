//! A diff's hunks that pass only together, under each way of walking them.

use super::diffs::{diff_of, walk};
use super::{BREAK, GATE, RENAME, library, tree, tree_after};
use crate::prompts::Screen;
use crate::sandbox::Sandbox;

/// With a diff of the rename and the bad hunk. Gives the tree with the rename alone.
fn scene() -> (Sandbox, String) {
    let repo = library(8);
    diff_of(&repo, &format!("{RENAME}; {BREAK}"), "");
    let wanted = tree_after(&repo, RENAME);
    (repo, wanted)
}

#[test]
fn under_a_group_or_a_batch_the_rename_lands_and_the_bad_hunk_alone_is_deferred() {
    let ways = [
        "--group rule",
        "--group file",
        "--strategy batch",
        "--group file --strategy batch",
        "--group file -j2",
    ];
    for flags in ways {
        let (repo, wanted) = scene();
        let ran = walk(&repo, &[&GATE[..], &Vec::from_iter(flags.split(' '))].concat()).ok();
        assert_eq!(tree(&repo), wanted, "{flags}: {ran}");
        assert_eq!(ran.fates(), ["fixed", "regression", "fixed", "fixed", "fixed", "fixed"]);
    }
}

#[test]
fn under_group_file_the_files_that_need_each_other_are_one_commit_and_another_has_its_own() {
    let repo = library(8);
    diff_of(&repo, &format!("{BREAK}; sed -i s/ok10/ok0/ test.sh; echo notes >notes"), "");
    walk(&repo, &[&GATE[..], &["--group", "file"]].concat()).ok();
    let subjects =
        repo.sh("git log -2 --format='%s %(trailers:key=Fix-Verified,valueonly,separator=)'");
    assert_eq!(subjects, "fix(diff): change lib.sh, test.sh each\nfix(diff): add notes each");
}

#[test]
fn a_walk_that_defers_them_one_by_one_names_the_flag_that_lands_them() {
    let (repo, wanted) = scene();
    walk(&repo, &GATE).ok().stderr_has("`--group rule`");
    let again = walk(&repo, &[&GATE[..], &["--group", "rule"]].concat()).ok();
    assert_eq!(tree(&repo), wanted);
    assert!(!again.err.contains("--group"), "{again}");
}

#[test]
fn one_bad_hunk_brings_no_such_hint() {
    let repo = library(8);
    diff_of(&repo, BREAK, "");
    assert!(!walk(&repo, &GATE).ok().err.contains("--group"));
}

#[test]
fn hunks_chosen_on_a_terminal_land_together_too() {
    let (repo, wanted) = scene();
    Screen::open(&repo, "git fix walk ../change.diff --group rule --test 'sh test.sh'")
        .answering(&["y"; 6]);
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn a_subject_names_the_file_and_none_of_its_text() {
    let repo = library(8);
    diff_of(&repo, BREAK, "");
    walk(&repo, &["--test", "true"]).ok();
    assert_eq!(repo.sh("git log -1 --format=%s"), "fix(diff): change lib.sh:10");
}

#[test]
fn a_subject_counts_the_files_that_it_has_no_room_for() {
    let repo = library(1);
    diff_of(&repo, "for n in $(seq 12); do echo $n >file-$n; done", "");
    walk(&repo, &["--test", "true", "--group", "rule"]).ok();
    assert_eq!(
        (repo.sh("git log -1 --format=%s"), repo.commits()),
        ("fix(diff): change 12 files".into(), 2)
    );
}

#[test]
fn no_commit_has_a_caller_without_its_definition_though_no_test_reaches_it() {
    for flags in [["--group", "file"], ["--strategy", "batch"]] {
        let repo = library(8);
        let wanted = diff_of(&repo, RENAME, "");
        walk(&repo, &[&flags[..], &["--test", "true"]].concat()).ok();
        assert_eq!((tree(&repo), repo.commits()), (wanted, 2));
    }
}

#[test]
fn the_hint_for_a_hunk_with_a_good_and_a_bad_line_lands_the_good_one() {
    let repo = library(1);
    diff_of(&repo, &format!("{RENAME}; {BREAK}"), "");
    let wanted = tree_after(&repo, RENAME);
    repo.sh("mv ../change.diff .");
    let ran = repo.fix(&["walk", "change.diff", "-y", "--group", "rule", GATE[0], GATE[1]]).ok();
    let hint = ran.err.rsplit_once("single lines: ").unwrap().1;
    repo.sh(&hint.replace("MESSAGE", "Rename -y --test 'sh test.sh'"));
    assert_eq!(tree(&repo), wanted);
}
