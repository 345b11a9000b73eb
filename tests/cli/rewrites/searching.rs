//! `apply` when the gates fail: what is left out, and what that takes.

use super::{BREAK, GATE, RENAME, apply, library, spaced, tree, tree_after};
use crate::sandbox::Sandbox;

/// Files of ten lines each, `line 0 old` and so on, with a line between each two.
fn numbered(files: usize) -> Sandbox {
    let text = |file: usize| {
        let lines = Vec::from_iter((10 * file..10 * file + 10).map(|it| format!("line {it} old")));
        (format!("{file:02}.txt"), spaced(&Vec::from_iter(lines.iter().map(String::as_str)), 1))
    };
    let files = Vec::from_iter((0..files).map(text));
    Sandbox::with(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))))
}

const ALL: &str = "sed -i s/old/new/ *.txt";

fn still_old(repo: &Sandbox) -> String {
    repo.sh("git grep -h ' old' HEAD | cut -d' ' -f2 | xargs")
}

#[test]
fn one_bad_hunk_in_400_is_left_out_alone() {
    let repo = numbered(40);
    let ran = apply(&repo, &["--test", "! grep -q 'line 273 new' *.txt", "--json"], ALL).ok();
    assert_eq!(
        (still_old(&repo), ran.fates()),
        ("273".into(), vec!["fixed".into(), "regression".into()])
    );
    assert!(ran.json()["summary"]["test_runs"].as_u64() <= Some(22), "{ran}");
}

#[test]
fn several_bad_hunks_are_each_left_out() {
    let repo = numbered(6);
    apply(&repo, &["--test", "! grep -qE 'line (0|17|18|44|59) new' *.txt"], ALL).ok();
    assert_eq!(still_old(&repo), "0 17 18 44 59");
}

#[test]
fn of_two_hunks_that_fail_only_together_one_lands() {
    let repo = numbered(3);
    apply(&repo, &["--test", "[ $(cat *.txt | grep -cE 'line (3|25) new') != 2 ]"], ALL).ok();
    assert!(["3", "25"].contains(&&*still_old(&repo)));
}

#[test]
fn a_rename_lands_whole_around_a_bad_hunk_in_its_file() {
    let repo = library(1);
    let wanted = tree_after(&repo, RENAME);
    apply(&repo, &GATE, &format!("{RENAME}; {BREAK}")).ok();
    assert_eq!((tree(&repo), repo.commits()), (wanted, 2));
}

#[test]
fn hunks_that_need_each_other_land_even_if_no_word_shows_it() {
    let repo = numbered(3);
    let gate = "n=$(cat *.txt | grep -cE 'line (2|8|21) new'); [ $n = 0 -o $n = 3 ] && ! grep -qE 'line (5|14) new' *.txt";
    apply(&repo, &["--test", gate], ALL).ok();
    assert_eq!(still_old(&repo), "5 14");
}

#[test]
fn a_new_signature_lands_with_its_ten_callers_around_three_bad_hunks() {
    let repo = Sandbox::with(&[("lib.py", "def f(a):\n\nK = 1\n")]);
    repo.sh("for n in $(seq 10); do printf 'v = f(1)\\n#\\nw = 1\\n' >u$n.py; done");
    repo.commit_all();
    let gate = "n=$(cat *.py | grep -c ,); [ $n = 0 -o $n = 11 ] && ! grep -q 2 lib.py u4.py u8.py";
    apply(&repo, &["--test", gate], "sed -i 's/f(a)/f(a, b)/; s/f(1)/f(1, 0)/; s/= 1/= 2/' *.py")
        .ok();
    assert_eq!(
        repo.sh("grep -l '= 1' *.py | xargs; cat *.py | grep -c ,"),
        "lib.py u4.py u8.py\n11"
    );
}

#[test]
fn hunks_that_each_break_a_test_of_their_own_are_not_tried_in_combinations() {
    let repo = numbered(1);
    let gate = "echo TAP version 13; for n in $(seq 0 9); do
        if grep -q \"line $n new\" 00.txt; then echo \"not ok - t$n\"; else echo \"ok - t$n\"; fi; done";
    let json = apply(&repo, &["--test", gate, "--json"], ALL).exits(1).json();
    assert_eq!(json["hunks"]["stopped_early"], false);
    assert!(json["summary"]["test_runs"].as_u64() < Some(25), "{}", json["summary"]);
}

#[test]
fn with_named_tests_hunks_that_need_each_other_are_found_among_many_bad_ones() {
    let repo = numbered(2);
    let gate = r#"echo TAP version 13; has() { cat *.txt | grep -cE "line ($1) new"; }
        try() { if [ $2 ]; then echo "ok - $1"; else echo "not ok - $1"; fi; }
        try all "$(has '1|3|5|7|9|11|13|15') = 0 -a $(($(has '2|8|16') % 3)) = 0"
        for n in 1 3 5 7 9 11 13 15; do try own$n "$(has $n) = 0"; done"#;
    let json = apply(&repo, &["--test", gate, "--json"], ALL).ok().json();
    assert_eq!(still_old(&repo), "1 3 5 7 9 11 13 15");
    assert_eq!(json["hunks"]["stopped_early"], false);
}

#[test]
fn a_bad_hunk_in_a_renamed_file_leaves_the_rename_and_the_mode() {
    let (repo, good) =
        (numbered(1), "mv 00.txt moved.txt; chmod +x moved.txt; sed -i 's/1 old/1 new/' moved.txt");
    let wanted = tree_after(&repo, good);
    apply(
        &repo,
        &["--test", "! grep -q bad *.txt"],
        &format!("{good}; sed -i 's/4 old/bad/' moved.txt"),
    )
    .ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn a_rename_that_breaks_a_test_leaves_the_old_file_with_its_edits() {
    let (repo, edit) = (numbered(1), "sed -i 's/1 old/1 new/' 00.txt");
    let wanted = tree_after(&repo, edit);
    apply(&repo, &["--test", "test -e 00.txt"], &format!("{edit}; mv 00.txt moved.txt")).ok();
    assert_eq!(tree(&repo), wanted);
}

#[test]
fn if_nothing_passes_nothing_is_committed() {
    let repo = library(1);
    let before = repo.state();
    let ran = apply(&repo, &[&GATE[..], &["--json"]].concat(), BREAK).exits(1);
    assert_eq!((repo.state(), ran.fates()), (before, vec!["regression".into()]));
}

#[test]
fn what_the_search_finds_is_tested_in_full_and_searched_again() {
    let repo = numbered(2);
    // It stops at its first failure, so that only a second full run shows the other.
    let gate = "echo TAP version 13; git hash-object *.txt | cksum >>~/tested; for n in 3 16; do
        if grep -q \"line $n new\" *.txt; then echo \"not ok - $n\"; exit 1; fi; echo \"ok - $n\"; done";
    apply(&repo, &["--test", gate], ALL).ok();
    assert_eq!(still_old(&repo), "3 16");
    repo.sh("git hash-object *.txt | cksum | grep -qxFf - ~/tested");
}

#[test]
fn the_search_is_bounded_and_says_that_it_stopped() {
    let repo = numbered(60);
    let gate = "! grep -qE 'line [12]?[0-9]?[02468] new' *.txt";
    let ran = apply(&repo, &["--test", gate, "--json"], ALL).ok().stderr_has("stopped early");
    assert!(ran.json()["summary"]["test_runs"].as_u64() < Some(310), "{}", ran.json()["summary"]);
    assert_eq!(ran.json()["hunks"]["stopped_early"], true);
    repo.sh(&format!("{gate} && [ $(cat *.txt | grep -c new) -ge 300 ]"));
}

#[test]
fn a_broken_environment_blames_no_hunk() {
    let repo = numbered(1);
    let ran = apply(&repo, &["--test", "mkdir ~/once", "--json"], ALL).exits(1);
    assert_eq!(ran.json()["error"]["code"], "broken-environment");
    assert_eq!((repo.commits(), repo.sh("git fix log | grep -c defer || true")), (1, "0".into()));
}

#[test]
fn a_hunk_that_the_formatter_cannot_read_is_left_out_alone() {
    let repo = numbered(2);
    repo.script("../formatter", r#"! grep -q 'line 7 new' "$@""#);
    repo.write(".git-fix.yaml", "format: ~/formatter\n");
    apply(&repo, &["--test", "true"], ALL).ok();
    assert_eq!(still_old(&repo), "7");
}

#[test]
#[ignore = "needs pytest"]
fn the_search_runs_only_the_failing_test() {
    let module = spaced(&["A = 1", "B = 1", "C = 1", "D = 1"], 1).replace(": gap", "#");
    let tests = "import m, os\ndef test_c(): assert m.C == 1\ndef test_other(): open(os.environ['HOME'] + '/ran', 'a').write('x')\n";
    let repo =
        Sandbox::with(&[("m.py", &module), ("test_m.py", tests), (".gitignore", "__pycache__\n")]);
    apply(&repo, &["--test", "python -m pytest -q"], "sed -i 's/= 1/= 2/' m.py").ok();
    assert_eq!(repo.sh("git grep -h '= 1$' HEAD -- m.py"), "C = 1");
    assert_eq!(repo.read("../ran"), "xxx", "the baseline, the whole change and the commit");
}

/// Each function of a `test_*` file is a test.
const NAMED_TESTS: &str = r#"echo TAP version 13; . ./lib.sh; for file in test_*; do . ./$file
    for name in $(grep -o '^test_\w*' $file); do $name >/dev/null && echo "ok - $file $name"; done; done"#;

fn library_with_tests() -> Sandbox {
    let repo = library(1);
    repo.write("test_lib.sh", "test_old_name() { old_name; }\n\ntest_run() { run; }\n");
    repo.commit_all();
    repo
}

#[test]
fn a_test_that_is_renamed_with_its_function_or_its_file_is_the_same_test() {
    for script in ["sed -i s/old_name/new_name/g *.sh", "mv test_lib.sh test_all.sh"] {
        for is_walked in [false, true] {
            let (repo, gate) = (library_with_tests(), ["--test", NAMED_TESTS]);
            let wanted = super::diffs::diff_of(&repo, script, "-M");
            let flags = [&gate[..], &["--group", "rule"]].concat();
            if is_walked { super::diffs::walk(&repo, &flags) } else { apply(&repo, &gate, script) }
                .ok();
            assert_eq!(tree(&repo), wanted, "{script}");
        }
    }
}

#[test]
fn a_test_that_is_renamed_away_or_swapped_for_another_is_missing() {
    let repo = library_with_tests();
    let script = "sed -i s/test_run/check_run/ test_lib.sh; echo 'test_new() { :; }' >test_new.sh";
    apply(&repo, &["--test", NAMED_TESTS], script).ok();
    assert_eq!(repo.sh("git show --format= --name-only"), "test_new.sh");
}
