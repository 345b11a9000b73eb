//! A `lint` in a checkout with uncommitted work.

use super::{add_tools, lint, project};
use crate::keeping::crash::{self, at_every_step, dies_at, outcome};
use crate::sandbox::Sandbox;

#[test]
fn work_comes_back_around_the_fixes_staged_as_it_was() {
    for mode in ["stash", "isolate"] {
        let repo = project("A aa X", &[("a.txt", "aa\n2\n3\n")]);
        repo.sh("echo staged >>a.txt; git add a.txt; echo unstaged >>a.txt; echo mine >notes");
        lint(&repo, &["--wip", mode, "--test", "! grep -q -e BAD -e '[(]' a.txt"]).ok();
        assert_eq!(
            repo.sh(
                "for v in HEAD: :; do git show ${v}a.txt | xargs; done; xargs <a.txt; cat notes"
            ),
            "X 2 3\nX 2 3 staged\nX 2 3 staged unstaged\nmine"
        );
    }
}

#[test]
fn a_finding_that_only_the_work_has_is_named_and_left() {
    let repo = project("A aa X", &[("a.txt", "1 aa\n2\n")]);
    repo.sh("echo '3 aa' >>a.txt; echo aa >new.txt");
    assert_eq!(lint(&repo, &[]).ok().fates(), ["fixed", "wip-conflict", "wip-conflict"]);
    assert_eq!(repo.sh("git show HEAD:a.txt; cat a.txt new.txt"), "1 X\n2\n1 X\n2\n3 aa\naa");
}

#[test]
fn a_fix_that_collides_with_the_work_is_left() {
    let repo = project("A aa X", &[("a.txt", "aa\n"), ("b.txt", "aa\n")]);
    repo.write("a.txt", "aa mine\n");
    assert_eq!(lint(&repo, &[]).ok().fates(), ["wip-conflict", "fixed"]);
    assert_eq!(repo.sh("git show HEAD:a.txt; cat a.txt"), "aa\naa mine");
}

#[test]
fn uncommitted_settings_hold_in_every_round_and_enter_no_commit() {
    let repo = project("none none -", &[("a.txt", "aa\n")]);
    repo.write("lint.toml", "A aa bb\nB bb Y\n");
    lint(&repo, &["--test", "test ! -e lint.toml"]).ok();
    assert_eq!(repo.sh("git show HEAD:a.txt; git status --porcelain"), "Y\n?? lint.toml");
}

fn scene() -> Sandbox {
    let repo = crash::scene();
    add_tools(&repo, "R one ONE; S four BAD");
    repo.write("lint.toml", "R one ONE\nS four BAD\n");
    repo.sh("echo 'format: sed -i s/ONE/One/' >>.git/fix/config.yaml");
    repo
}

#[test]
fn a_lint_killed_at_any_step_has_happened_wholly_or_not_at_all() {
    let lint = ["lint", "--all", "--yes", "--path", "a.txt", "--rule", "R"];
    let whole = scene();
    let before = outcome(&whole);
    whole.fix(&lint).ok();
    let stages = [before, outcome(&whole)];
    let steps = at_every_step(|step| {
        let repo = scene();
        let died = dies_at(&repo, &lint, step);
        repo.fix(&["recover"]).ok();
        assert_eq!(outcome(&repo), stages[repo.commits() - 1]);
        died
    });
    assert!(steps > 20, "only {steps} steps");
}
