//! How often the linter runs, and on what.

use super::{LINTERS, absorb, branch, commit, configure, history, logged, reasons, two_mistakes};
use crate::sandbox::Sandbox;

/// Each of 32 commits adds a line to `a.txt` and a file, and the eleventh an import too.
fn long_branch() -> Sandbox {
    let repo = branch(&[("a.txt", "start")], &[]);
    repo.sh("for n in $(seq 32); do
        [ $n != 11 ] || echo use os >>a.txt; echo line$n >>a.txt; echo $n >$n.txt
        git add -A; git commit -qm $n; done");
    repo
}

#[test]
fn only_files_with_findings_are_linted_and_the_search_goes_by_halves() {
    let repo = long_branch();
    let before = repo.sh("git rev-parse HEAD~22");
    let ran = absorb(&repo, &[]).ok();
    assert_eq!(ran.json()["targets"][0]["subject"], "11");
    assert_eq!(
        repo.sh("git rev-parse HEAD~22; git log -p | grep -c 'use os' || :"),
        before + "\n0"
    );
    let linted = logged(&repo, "linted");
    let of_all = linted.iter().filter(|(files, _)| *files != "a.txt").map(|(_, runs)| runs);
    assert!(linted["a.txt"] <= 12 && of_all.sum::<usize>() <= 4, "{linted:?}");
}

#[test]
fn so_it_does_for_a_linter_of_the_whole_project() {
    let repo = long_branch();
    configure(&repo, LINTERS[1], "");
    assert_eq!(absorb(&repo, &[]).ok().json()["targets"][0]["subject"], "11");
    let runs = logged(&repo, "linted").values().sum::<usize>();
    assert!(runs <= 16, "{runs}");
}

#[test]
fn earlier_commits_are_linted_with_todays_settings() {
    let repo = two_mistakes();
    repo.script("../linter", "[ -e lint.toml ] && exec awk -f ~/imports.awk \"$@\"; echo '[]'");
    configure(&repo, "~/linter *.txt # lint.toml", "");
    commit(&repo, ("four", &[("lint.toml", "on")]));
    repo.write(
        ".git/fix/config.yaml",
        "sources: {stand-in: 'sh ~/with --config lint.toml'}\ngates: [{name: tests, run: ~/gate}]",
    );
    repo.write("../with", "exec ~/linter *.txt");
    absorb(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt")[..2], ["one: 1; 2; 3; 4", "two: 1; 2; 3; 4"]);
}

#[test]
fn where_the_linter_fails_on_the_commit_before_nothing_is_guessed() {
    let repo = branch(
        &[],
        &[("one", &[("a.txt", "use os; 1"), ("trap", "x")]), ("two", &[("a.txt", "use os; 1; 2")])],
    );
    repo.sh("git rm -q trap; git commit -q --amend --no-edit");
    repo.script(
        "../linter",
        "[ ! -e trap ] || { echo cannot >&2; exit 2; }; exec ~/codespell \"$@\"",
    );
    configure(&repo, LINTERS[1], "");
    let ran = absorb(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt")[..2], ["one: use os; 1", "two: use os; 1; 2"]);
    assert!(reasons(&ran)[0].starts_with("the linter fails on"), "{ran}");
    assert_eq!(repo.read("a.txt"), "1\n2\n");
}

#[test]
fn commits_in_which_a_directive_turned_the_rule_off_are_not_skipped() {
    let repo = branch(&[], &[("added", &[("a.txt", "use os; start")])]);
    repo.script("../codespell", "grep -q noqa \"$@\" && echo '[]' || ~/linter \"$@\"");
    repo.sh("for n in $(seq 12); do
        echo line$n >>a.txt; [ $n != 2 ] || echo '# noqa' >>a.txt; [ $n != 3 ] || sed -i /noqa/d a.txt
        git commit -qam $n; done");
    assert_eq!(absorb(&repo, &[]).ok().json()["targets"][0]["subject"], "3");
    assert_eq!(history(&repo, "a.txt")[2], "2: use os; start; line1; line2; # noqa");
}
