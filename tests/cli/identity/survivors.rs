//! A fix that does not remove its finding, and rounds that go on while a fix is untried.

use super::{function, linted, listed};
use crate::sandbox::Sandbox;

/// The linter's suggestion for `vain` leaves the word in place.
fn with_a_vain_suggestion(text: &str) -> Sandbox {
    linted(&[("a.py", text), ("rules.cfg", "bad good\nvain vain+1\n")])
}

#[test]
fn a_vain_suggestion_is_taken_back_from_under_later_fixes_in_every_mode() {
    for flags in ["", "--group rule", "--strategy batch", "--wip isolate", "--limit 2"] {
        let repo = with_a_vain_suggestion("f(x, vain)\n\n\ng(y, bad)\n");
        let ran = repo.run(&format!("git fix walk --yes --json {flags}")).ok();
        assert_eq!(repo.sh("git show HEAD:a.py"), "f(x, vain)\n\n\ng(y, good)", "{flags}");
        assert_eq!(ran.fates(), ["declined", "fixed"], "{flags}");
    }
}

#[test]
fn a_vain_suggestion_in_the_last_round_leaves_no_commit_and_the_work_as_it_was() {
    let repo = with_a_vain_suggestion("f(x, vain)\n\n\n\n\nend\n");
    repo.sh("echo mine >>a.py; git add a.py; echo more >>a.py");
    let before = repo.state();
    repo.fix(&["walk", "--yes", "--rounds", "1"]).ok().stdout_has("0 commits");
    assert_eq!(repo.state(), before);
}

#[test]
fn a_fix_that_takes_several_steps_is_kept() {
    let repo = linted(&[("a.py", "f(x, y, baaaaaad)\n"), ("rules.cfg", "baa ba\nbad good\n")]);
    repo.fix(&["walk", "--yes"]).ok();
    assert_eq!(repo.read("a.py"), "f(x, y, good)\n");
}

#[test]
fn a_twin_that_takes_a_deleted_lines_place_is_not_the_same_finding() {
    for text in ["print(a)\nprint(b)\n", "top\nprint(a)\nprint(a)\n"] {
        let repo = Sandbox::with(&[("a.py", text)]);
        let linter = "grep -Hn print a.py | sed 's/print.*/ error: a print [T1]/'";
        let fixer = "sed -i '0,/print/{/print/d}' a.py";
        repo.fix(&[
            "walk",
            "--from",
            linter,
            "--yes",
            "--no-test",
            "--limit",
            "1",
            "--fixer",
            fixer,
        ])
        .ok();
        assert_eq!(repo.read("a.py"), text.replacen("print(a)\n", "", 1));
    }
}

#[test]
fn a_fixer_is_told_that_its_edit_changed_nothing_and_may_try_again() {
    let repo = linted(&[("a.py", &function("f")), ("rules.cfg", "bad\n")]);
    let fixer =
        "if grep -q 'still reports'; then sed -i s/bad/fine/ a.py; else echo '# ok' >>a.py; fi";
    assert_eq!(repo.fix(&["walk", "--yes", "--json", "--fixer", fixer]).ok().fates(), ["fixed"]);
    assert_eq!((repo.read("a.py"), repo.commits()), (function("f").replace("bad", "fine"), 2));
}

#[test]
fn a_fixers_vain_edit_is_never_committed_and_a_twins_real_fix_is() {
    let repo = linted(&[("a.py", &["f", "g"].map(function).concat()), ("rules.cfg", "bad\n")]);
    let fixer = "sed -i 6s/bad/fine/ a.py";
    let ran = repo.fix(&["walk", "--yes", "--json", "--fixer", fixer]).ok();
    assert_eq!((ran.fates(), repo.commits()), (vec!["escalated".into(), "fixed".into()], 2));
}

#[test]
fn a_vain_edit_keeps_a_stepped_walk_paused_and_stays_in_place() {
    let repo = linted(&[("a.py", &function("f"))]);
    repo.sh("git fix walk --step; echo '# ok' >>a.py");
    repo.fix(&["walk", "--continue"]).exits(1).stderr_has("still reports");
    repo.sh("sed -i s/bad/fine/ a.py; git fix walk --continue");
    assert_eq!(repo.sh("git show HEAD:a.py"), function("f").replace("bad", "fine") + "# ok");
}

#[test]
fn a_finding_that_a_linter_reports_again_is_not_fixed() {
    let repo = linted(&[("a.py", &function("f"))]);
    repo.sh("git fix walk --yes; sed -i 's/good/bad, good/' a.py; git commit -qam again");
    assert_eq!(listed(&repo).fates(), ["pending"]);
}

/// Each fix brings up the next, six in all.
fn chained() -> Sandbox {
    linted(&[("a.py", "w1\n"), ("rules.cfg", "w1 w2\nw2 w3\nw3 w4\nw4 w5\nw5 w6\nw6 done\n")])
}

#[test]
fn rounds_go_on_while_a_safe_fix_is_untried() {
    let repo = chained();
    repo.fix(&["walk", "--yes"]).ok();
    assert_eq!(repo.read("a.py"), "done\n");
}

#[test]
fn a_new_twin_of_a_fixed_finding_is_fixed_in_the_next_round() {
    let text = function("f").replace("bad", "worse") + &function("g");
    let repo = linted(&[("a.py", &text), ("rules.cfg", "bad good\nworse bad\n")]);
    assert_eq!(repo.fix(&["walk", "--yes", "--json"]).ok().fates(), ["fixed"; 3]);
}

#[test]
fn a_walk_that_stops_at_its_rounds_says_what_is_left() {
    let repo = chained();
    let ran = repo.fix(&["walk", "--yes", "--json", "--rounds", "2"]).ok();
    let ran = ran.stderr_has("stopped after 2 rounds with 1 finding left untried: a.py:1 W1");
    assert_eq!((&ran.json()["summary"]["pending"], repo.read("a.py")), (&1.into(), "w3\n".into()));
}

#[test]
fn a_walk_that_is_done_in_its_last_round_says_nothing_is_left() {
    let ran = chained().fix(&["walk", "--yes", "--rounds", "6"]).ok();
    assert!(!ran.err.contains("--rounds"), "{ran}");
}

#[test]
fn a_fixer_works_in_three_rounds_at_most() {
    let repo = linted(&[("a.py", "w1\n"), ("rules.cfg", "w1\nw2\nw3\nw4\nw5\n")]);
    let fixer = "echo w$(($(tr -d w <a.py) + 1)) >a.py";
    repo.fix(&["walk", "--yes", "--fixer", fixer]).ok().stderr_has("1 finding left untried");
    assert_eq!(repo.read("a.py"), "w4\n");
}

#[test]
fn a_step_that_shortens_the_text_stays_when_the_rounds_end() {
    let repo = linted(&[("a.py", "f(x, y, baaaa)\n"), ("rules.cfg", "baa ba\n")]);
    repo.fix(&["walk", "--yes", "--rounds", "1"]).ok().stderr_has("1 finding left untried");
    assert_eq!(repo.read("a.py"), "f(x, y, baaa)\n");
}

#[test]
fn the_same_output_about_a_later_text_is_not_fixed() {
    let repo = Sandbox::with(&[("a.py", "x = 1")]);
    let mut end = repo.finding("a.py", "W", "1", "\n");
    end["fix"]["edits"][0]["location"] = end["end_location"].clone();
    repo.report_of(&[end]);
    let linter = "test -z \"$(tail -c1 a.py)\" || cat ../report.json";
    repo.fix(&["walk", "--from", linter, "--yes", "--no-test"]).ok();
    repo.sh("printf 'x = 2' >a.py; git commit -qam again");
    assert_eq!(repo.fix(&["list", "--from", linter, "--json"]).fates(), ["pending"]);
}

#[test]
fn a_linters_finding_is_listed_as_open_once_its_fix_is_reverted() {
    let repo = linted(&[("a.py", &function("f"))]);
    repo.sh("git fix walk --yes; git revert --no-edit HEAD");
    assert_eq!(repo.fix(&["list", "--json"]).fates(), ["pending"]);
}

#[test]
fn an_edit_that_hides_its_finding_behind_a_syntax_error_is_not_committed() {
    let repo = Sandbox::with(&[("a.py", "bad\n")]);
    let linter =
        "grep -q bad a.py && echo 'a.py:1:1: error: bad [R1]' || echo 'a.py:1:1: E999 SyntaxError'";
    repo.fix(&["walk", "--from", linter, "--yes", "--no-test", "--fixer", "echo '(' >a.py"]).ok();
    assert_eq!(repo.commits(), 1);
}
