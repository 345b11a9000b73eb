//! Running the source again after a walk.

use crate::prompts::Screen;
use crate::sandbox::Sandbox;

/// A repository whose configured linter prints, as a diff, what these `sed` scripts would change.
fn linted(text: &str, scripts: &[&str]) -> Sandbox {
    let repo = Sandbox::with(&[
        ("a.txt", text),
        (
            ".git-fix.yaml",
            "sources: {lint: sh ../lint}\ngates: [{run: 'echo >>../runs; ! grep -q BAD a.txt'}]\n",
        ),
    ]);
    let diffs = scripts
        .iter()
        .map(|script| format!("sed '{script}' a.txt | diff -U0 -L a/a.txt -L b/a.txt a.txt -"));
    repo.write("../lint", diffs.chain(["true".into()]).collect::<Vec<_>>().join("\n"));
    repo
}

/// Two fixes on one line, so that the first makes the second stale, and a third that needs both.
fn three_rounds() -> Sandbox {
    linted("a b\n", &["s/a/A/", "s/b/B/", "s/A B/done/"])
}

#[test]
fn stale_and_new_findings_are_walked_until_none_is_left() {
    let repo = three_rounds();
    assert_eq!(repo.fix(&["walk", "--yes", "--json"]).ok().fates(), ["fixed"; 3]);
    assert_eq!(repo.read("a.txt"), "done\n");
    assert_eq!(repo.fix(&["list", "--json"]).fates().len(), 3);
}

#[test]
fn undo_takes_back_every_round_of_a_walk() {
    let repo = three_rounds();
    repo.fix(&["walk", "--yes"]).ok();
    repo.fix(&["undo"]).ok();
    assert_eq!(repo.commits(), 1);
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["pending"; 3]);
}

#[test]
fn a_single_round_leaves_a_stale_finding() {
    let ran = three_rounds().fix(&["walk", "--yes", "--json", "--rounds", "1"]).ok();
    assert_eq!(ran.fates(), ["fixed", "stale"]);
}

#[test]
fn a_fix_that_regressed_is_not_tried_again() {
    let repo = linted("x\n\n1\n", &["s/x/BAD/", "s/1/2/", "s/2/3/"]);
    let ran = repo.fix(&["walk", "--yes", "--json"]).ok();
    assert_eq!(ran.fates(), ["regression", "fixed", "fixed"]);
    assert_eq!(repo.fix(&["log", "--json"]).out.matches("\"regression\"").count(), 1);
}

#[test]
fn fixes_that_undo_each_other_stop_when_a_tree_repeats() {
    let repo = linted("a\n", &["s/a/b/", "s/b/a/"]);
    repo.fix(&["walk", "--yes", "--rounds", "50"]).ok();
    assert_eq!(repo.commits(), 3);
}

#[test]
fn a_suggestion_that_did_not_remove_its_finding_is_taken_back() {
    let repo = Sandbox::with(&[("a.txt", "TODO\n")]);
    repo.report(&[["a.txt", "R", "TODO", "TODO!"]]);
    let ran = repo
        .fix(&["walk", "--from", "cat ../report.json", "--yes", "--no-test", "--json"])
        .ok()
        .stdout_has("still reported");
    assert_eq!((ran.fates(), repo.commits()), (vec!["declined".into()], 1));
}

#[test]
fn a_terminal_is_asked_before_the_linter_runs_again() {
    let repo = linted("1\n", &["s/1/2/", "s/2/3/", "s/3/4/"]);
    let screen = Screen::open(&repo, "exec git-fix walk")
        .answer("(1/1)", "y")
        .answer("Run the linter again", "y");
    screen.answer("(1/1)", "y").answer("Run the linter again", "n").exits(0);
    assert_eq!(repo.read("a.txt"), "3\n");
}

#[test]
fn a_review_command_is_run_again_while_it_finds_criticals() {
    let repo = Sandbox::with(&[("a.txt", "1\n"), (".git-fix.yaml", "review: sh ../review\n")]);
    let review = r#"n=$(cat a.txt); [ $n -lt 3 ] && level=Critical || level=Low; mkdir -p reports
        printf '### R-%s: Too small\nSeverity: %s\nFile: a.txt:1\n```suggestion\n%s\n```\n' $n $level $((n + 1)) >reports/code-review_$n.md"#;
    repo.write("../review", review);
    repo.sh("sh ../review");
    assert_eq!(
        repo.fix(&["walk", "--yes", "--unsafe", "--no-test", "--json", "--rounds", "9"])
            .ok()
            .fates(),
        ["fixed", "fixed", "pending"]
    );
    assert_eq!(repo.read("a.txt"), "3\n");
}

#[test]
fn the_status_names_a_linter_once_and_gives_the_command_that_runs_it_again() {
    let repo = linted("1\nx\n", &["s/1/2/", "s/2/3/", "s/x/BAD/"]);
    repo.fix(&["walk", "--yes"]).ok();
    repo.fix(&[])
        .ok()
        .stdout_has("walked: the output of `sh ../lint`\n")
        .stdout_has("next: git fix walk\n");
    repo.sh("git rm -q .git-fix.yaml");
    repo.fix(&[]).ok().stdout_has("next: git fix walk --from 'sh ../lint'\n");
}
