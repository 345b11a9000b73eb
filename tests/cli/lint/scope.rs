//! Which findings a `lint` takes, and how it asks.

use super::{committed, lint, project, test_runs};
use crate::prompts::Screen;
use crate::sandbox::Sandbox;

/// A finding on `main`, and one that the branch has added to the same file.
fn branched() -> Sandbox {
    let repo = project("A aa X; B bb Y unsafe", &[("a.txt", "old aa\n")]);
    repo.sh("git switch -qc topic; printf '\\nnew aa\\n' >>a.txt; git commit -qam new");
    repo
}

#[test]
fn it_takes_what_the_branch_introduced() {
    let repo = branched();
    repo.fix(&["lint", "--yes"]).ok().stderr_has("`--all`");
    assert_eq!(committed(&repo), "old aa\n\nnew X");
}

#[test]
fn master_stands_in_for_main() {
    let repo = branched();
    repo.sh("git branch -m main master; git fix lint --yes");
    assert_eq!(committed(&repo), "old aa\n\nnew X");
}

#[test]
fn the_remotes_default_branch_comes_first() {
    let repo = branched();
    repo.sh("git branch -m main trunk; git clone -q --bare -b trunk . ../origin; git branch main
        git remote add origin ../origin; git fetch -q; git remote set-head origin trunk; git fix lint --yes");
    assert_eq!(committed(&repo), "old aa\n\nnew X");
}

#[test]
fn without_a_default_branch_the_ways_out_are_named() {
    let repo = branched();
    repo.sh("git branch -qD main");
    repo.fix(&["lint", "--yes"]).exits(2).stderr_has("`--since REF`").stderr_has("`--all`");
}

#[test]
fn an_unsafe_fix_needs_its_flag() {
    let repo = project("B bb Y unsafe", &[("a.txt", "bb\n")]);
    assert_eq!(lint(&repo, &[]).ok().stderr_has("`--unsafe`").fates(), ["pending"]);
    assert_eq!(lint(&repo, &["--unsafe"]).ok().fates(), ["fixed"]);
}

#[test]
fn the_filters_hold_in_every_round() {
    let cases: [(&[&str], &str); 4] = [
        (&["--rule", "A"], "bb\nbb"),
        (&["--path", "b.txt"], "aa\nY"),
        (&["--exclude-rule", "A"], "aa\nY"),
        (&["--limit", "1"], "bb\nbb"),
    ];
    for (flags, wanted) in cases {
        let repo = project("A aa bb; B bb Y", &[("a.txt", "aa\n"), ("b.txt", "bb\n")]);
        lint(&repo, flags).ok();
        assert_eq!(committed(&repo), wanted, "{flags:?}");
    }
}

#[test]
fn one_finding_is_taken_by_its_id_and_a_skipped_one_never() {
    let repo = project("A aa X", &[("a.txt", "1 aa\n2 aa\n3 aa\n")]);
    let ids = repo.sh("git fix list --from '~/linter a.txt' --format ids");
    let ids = Vec::from_iter(ids.lines());
    repo.fix(&["skip", ids[0]]).ok();
    lint(&repo, &["--id", ids[2]]).ok();
    assert_eq!(committed(&repo), "1 aa\n2 aa\n3 X");
    lint(&repo, &[]).ok();
    assert_eq!(committed(&repo), "1 aa\n2 X\n3 X");
}

#[test]
fn a_dry_run_shows_the_plan_and_changes_nothing() {
    let repo = branched();
    let before = repo.state();
    repo.fix(&["lint", "-n"])
        .ok()
        .stdout_has("1  style(ruff): replace aa (A)")
        .stdout_has("+new X");
    assert_eq!((repo.state(), test_runs(&repo)), (before, 0));
}

#[test]
fn without_a_terminal_it_shows_the_plan_and_names_yes() {
    let repo = branched();
    let before = repo.state();
    repo.fix(&["lint"]).exits(2).stderr_has("replace aa (A)").stderr_has("`--yes`");
    assert_eq!(repo.state(), before);
}

#[test]
fn it_asks_once() {
    let repo = branched();
    let screen = Screen::open(&repo, "exec git-fix lint --all").sees("2 fixes of 1 rule");
    screen.answer("commit these", "y").exits(0);
    assert_eq!(committed(&repo), "old X\n\nnew X");
}

#[test]
fn nothing_happens_if_the_user_declines() {
    let repo = branched();
    let before = repo.state();
    Screen::open(&repo, "exec git-fix lint").answer("commit these", "n").exits(1);
    assert_eq!((repo.state(), test_runs(&repo)), (before, 0));
}

#[test]
fn a_linter_that_fails_is_an_error_that_does_not_stop_the_others() {
    let repo = project("A aa X", &[("a.txt", "aa\n")]);
    let ran = lint(&repo, &["--from", "exit 3", "--from", "~/linter a.txt"]).exits(2);
    assert_eq!(
        (&ran.json()["error"]["code"], committed(&repo)),
        (&"source-failed".into(), "X".into())
    );
}
