//! `walk --absorb`, with linters, written reviews, fixers and questions.

use super::{BOTH_ABSORBED, branch, history, reasons, two_mistakes};
use crate::prompts::Screen;
use crate::sandbox::{Ran, Sandbox};

#[track_caller]
fn walk(repo: &Sandbox, more: &[&str]) -> Ran {
    repo.fix(&[&["walk", "--absorb", "--yes", "--json"], more].concat())
}

#[test]
fn a_walk_absorbs_in_each_of_its_ways() {
    let ways: [&[&str]; 6] = [
        &[],
        &["--from", "~/linter a.txt"],
        &["--strategy", "batch"],
        &["--group", "rule"],
        &["--jobs", "2"],
        &["--wip", "isolate"],
    ];
    for flags in ways {
        let repo = two_mistakes();
        let ran = walk(&repo, flags).ok();
        assert_eq!(history(&repo, "a.txt"), BOTH_ABSORBED, "{flags:?}\n{ran}");
        assert_eq!(ran.fates(), ["fixed"; 2]);
        assert_eq!(repo.sh("git status --porcelain"), "");
    }
}

#[test]
fn it_leaves_old_findings_alone_unless_all_is_given() {
    let repo = branch(&[("a.txt", "use old; 1")], &[("one", &[("a.txt", "use old; 1; oops")])]);
    walk(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt"), ["one: use old; 1; fine"]);
    assert_eq!(reasons(&walk(&repo, &["--all"]).ok()), ["it is older than the branch"]);
    assert_eq!((repo.commits(), repo.read("a.txt")), (3, "1\nfine\n".into()));
}

#[test]
fn a_later_round_lands_with_the_first() {
    let repo = branch(&[], &[("one", &[("a.txt", "oops  1; 2")]), ("two", &[("b.txt", "b")])]);
    super::configure(&repo, super::LINTERS[0], "format: sed -i 's/^fine  1/use os/'");
    let before = repo.state();
    walk(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt"), ["one: 2", "two: 2"]);
    repo.fix(&["undo"]).ok();
    assert_eq!(repo.state(), before);
}

#[test]
fn a_walk_makes_fixups_too() {
    let repo = branch(&[], &[("one", &[("a.txt", "oops")]), ("two", &[("b.txt", "oops")])]);
    repo.fix(&["walk", "--fixup", "--yes"]).ok();
    super::fixup::squash(&repo);
    assert_eq!(history(&repo, "a.txt b.txt"), ["one: fine", "two: fine; fine"]);
}

#[test]
fn a_fixers_change_goes_where_the_finding_first_appears() {
    let repo = branch(
        &[],
        &[
            ("one", &[("a.txt", "use os; 1; 2; call os")]),
            ("two", &[("a.txt", "1; 2; call os")]),
            ("three", &[("a.txt", "1; 2; call os; 3")]),
        ],
    );
    walk(&repo, &["--fixer", "sed -i 's/^call os/done/' a.txt"]).ok();
    assert_eq!(
        history(&repo, "a.txt"),
        ["one: use os; 1; 2; call os", "two: 1; 2; done", "three: 1; 2; done; 3"]
    );
}

#[test]
fn a_fixers_change_of_lines_that_came_later_goes_on_top() {
    let repo = branch(
        &[],
        &[("one", &[("a.txt", "call os; 1; 2")]), ("two", &[("a.txt", "call os; 1; 2; late")])],
    );
    let ran = walk(&repo, &["--fixer", "sed -i 's/^call os/done/; s/late/LATE/' a.txt"]).ok();
    let history = history(&repo, "a.txt");
    assert_eq!(history[..2], ["one: call os; 1; 2", "two: call os; 1; 2; late"]);
    assert!(history[2].ends_with(": done; 1; 2; LATE"), "{history:?}");
    assert_eq!(reasons(&ran).len(), 1);
}

#[test]
fn a_fix_that_leaves_its_finding_is_in_no_commit() {
    let repo = branch(&[], &[("one", &[("a.txt", "call os; 1; oops")])]);
    let ran = walk(&repo, &["--fixer", "echo in vain >>a.txt", "--attempts", "1"]);
    assert_eq!(history(&repo, "a.txt"), ["one: call os; 1; fine"], "{ran}");
    assert_eq!(repo.sh("git status --porcelain"), "");
}

/// A review of a line of the base, and of one from each commit.
fn reviewed() -> Sandbox {
    let repo = branch(
        &[("a.txt", "old; 1")],
        &[
            ("one", &[("a.txt", "old; 1; first")]),
            ("two", &[("a.txt", "old; 1; first; second")]),
            ("three", &[("a.txt", "0; old; 1; first; second")]),
        ],
    );
    let finding = |(line, word): (usize, &str)| {
        let new = word.to_uppercase();
        format!(
            "## R-{line}: Shout {word}\n\n- Severity: low\n- File: `a.txt:{line}`\n\n```suggestion\n{new}\n```\n\n"
        )
    };
    repo.write("../review.md", [(2, "old"), (4, "first"), (5, "second")].map(finding).concat());
    repo
}

#[test]
fn a_written_finding_goes_into_the_commit_that_wrote_its_lines() {
    let repo = reviewed();
    let ran = walk(&repo, &["../review.md", "--unsafe", "--all"]).ok();
    let history = history(&repo, "a.txt");
    assert_eq!(
        history[..3],
        ["one: old; 1; FIRST", "two: old; 1; FIRST; SECOND", "three: 0; old; 1; FIRST; SECOND"]
    );
    assert!(history[3].ends_with(": 0; OLD; 1; FIRST; SECOND"), "{history:?}");
    assert_eq!(reasons(&ran), ["it is older than the branch"]);
    assert_eq!(repo.fix(&["list", "../review.md", "--json"]).fates(), ["fixed"; 3]);
}

#[test]
fn what_was_accepted_before_quitting_is_absorbed() {
    let repo = two_mistakes();
    Screen::open(&repo, "exec git-fix walk --absorb").answering(&["y", "q"]);
    assert_eq!(history(&repo, "a.txt")[..2], ["one: 1; 2; 3; 4", "two: 1; 2; 3; 4; use re"]);
    assert_eq!((repo.commits(), repo.sh("git status --porcelain")), (4, String::new()));
}

/// Two fixes in two files, of which the first has passed when `script` runs.
fn with_a_neighbour(script: &str) -> Sandbox {
    let repo = branch(&[], &[("one", &[("a.txt", "oops; 1; 2; 3"), ("b.txt", "oops")])]);
    repo.script("../gate", &format!("grep -q oops b.txt || ! mkdir ~/once || {{ {script}; }}"));
    repo
}

#[test]
fn an_edit_beside_a_fix_that_waits_stays_and_the_fix_lands() {
    let repo = with_a_neighbour("echo mine >>a.txt");
    super::configure(&repo, super::LINTERS[0], "format: 'true'");
    assert_eq!(walk(&repo, &[]).ok().fates(), ["fixed"; 2]);
    assert_eq!(history(&repo, "a.txt b.txt"), ["one: fine; 1; 2; 3; fine"]);
    assert_eq!(repo.read("a.txt"), "fine\n1\n2\n3\nmine\n");
}

#[test]
fn an_edit_of_its_very_line_defers_that_fix_alone() {
    let repo = with_a_neighbour("sed -i '1s/.*/mine/' a.txt");
    walk(&repo, &[]).ok().stderr_has("deferred a.txt:1");
    assert_eq!(history(&repo, "a.txt b.txt"), ["one: oops; 1; 2; 3; fine"]);
    assert_eq!(repo.read("a.txt"), "mine\n1\n2\n3\n");
}

#[test]
fn so_does_a_commit_that_the_fix_does_not_go_with() {
    let repo = with_a_neighbour(
        "echo 'grep -q oops a.txt' >check; git add check; git commit -qm two check",
    );
    repo.script("../gate", &format!("{}\n{}", repo.read("../gate"), super::GATE));
    let ran = walk(&repo, &[]).ok();
    assert_eq!(ran.fates(), ["regression", "fixed"], "{ran}");
    assert_eq!(history(&repo, "a.txt b.txt")[0], "one: oops; 1; 2; 3; fine");
}

#[test]
fn the_plan_has_the_findings_that_a_fixer_is_to_get() {
    for (flag, lead) in [("--absorb", "into"), ("--fixup", "fixup! for")] {
        let repo = reviewed();
        repo.write("../review.md", "- [R-1] [High] It is unclear, `a.txt:5`\n");
        let plan = format!("{lead} {} two\n    a.txt:5 R-1", super::short(&repo, "HEAD~"));
        repo.fix(&["walk", "../review.md", flag, "--fixer", "true", "--dry-run"])
            .ok()
            .stdout_has(&plan);
        repo.fix(&["walk", "../review.md", flag, "--fixer", "true", "--yes"]).stderr_has(&plan);
    }
}

#[test]
fn a_finding_in_a_file_that_a_fix_renames_is_not_a_gained_one() {
    let repo = branch(
        &[],
        &[("one", &[("a.txt", "call os; 1; 2; 3; call re")]), ("two", &[("b.txt", "b")])],
    );
    super::configure(&repo, super::LINTERS[1], "");
    let fixer = "sed 's/^call os/done/' a.txt >c.txt; rm a.txt";
    let ran = walk(&repo, &["--fixer", fixer, "--limit", "1", "--allow", "*.txt"]);
    let moved = "done; 1; 2; 3; call re";
    assert_eq!(
        history(&repo, "c.txt"),
        [format!("one: {moved}"), format!("two: {moved}")],
        "{ran}"
    );
}

#[test]
fn an_interrupt_lands_nothing_and_says_where_the_edits_that_passed_are() {
    let repo = branch(&[], &[("one", &[("a.txt", "call os"), ("b.txt", "call re")])]);
    repo.script("../gate", "grep -q call b.txt || { kill -INT $(cat ~/pid); sleep 5; }");
    let before = repo.state();
    repo.run("echo $$ >~/pid; exec git-fix walk --absorb --yes --fixer 'echo done >$GIT_FIX_FILE'")
        .exits(130)
        .stderr_has("1 fix had passed; `git fix show ID`");
    assert_eq!(repo.state(), before);
    repo.run("git fix show $(git fix list --format ids | head -1)").ok().stdout_has("+done");
}
