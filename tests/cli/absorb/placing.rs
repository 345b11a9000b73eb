//! Which commit gets a fix.

use super::{
    BOTH_ABSORBED, Commit, LINTERS, absorb, branch, commit, configure, history, reasons, short,
    test_runs, tip, two_mistakes,
};

/// With either kind of linter, and with no commit added.
#[track_caller]
fn assert_absorbed(base: &[(&str, &str)], commits: &[Commit<'_>], wanted: &[&str]) {
    for linter in LINTERS {
        let repo = branch(base, commits);
        configure(&repo, linter, "");
        let ran = absorb(&repo, &[]).ok();
        assert_eq!(history(&repo, "a.txt"), wanted, "{ran}");
        assert_eq!(repo.sh("git status --porcelain"), "");
    }
}

#[test]
fn an_import_that_was_never_used_goes_from_the_commit_that_added_it() {
    assert_absorbed(
        &[],
        &[("one", &[("a.txt", "use os; 1")]), ("two", &[("a.txt", "use os; 1; 2")])],
        &["one: 1", "two: 1; 2"],
    );
}

#[test]
fn an_import_goes_from_the_commit_that_deleted_its_last_use() {
    assert_absorbed(
        &[],
        &[
            ("one", &[("a.txt", "use os; call os; 1")]),
            ("two", &[("a.txt", "use os; 1")]),
            ("three", &[("a.txt", "use os; 1; 2")]),
        ],
        &["one: use os; call os; 1", "two: 1", "three: 1; 2"],
    );
}

#[test]
fn so_does_one_that_is_older_than_the_branch() {
    assert_absorbed(
        &[("a.txt", "use os; call os")],
        &[("one", &[("a.txt", "use os; call os; 1")]), ("two", &[("a.txt", "use os; 1")])],
        &["one: use os; call os; 1", "two: 1"],
    );
}

#[test]
fn an_import_that_was_used_for_a_while_stays_until_then() {
    assert_absorbed(
        &[],
        &[
            ("one", &[("a.txt", "use os; 1")]),
            ("two", &[("a.txt", "use os; 1; 2")]),
            ("three", &[("a.txt", "use os; 1; 2; call os")]),
            ("four", &[("a.txt", "use os; 1; 2")]),
            ("five", &[("a.txt", "use os; 1; 2; 3")]),
        ],
        &[
            "one: use os; 1",
            "two: use os; 1; 2",
            "three: use os; 1; 2; call os",
            "four: 1; 2",
            "five: 1; 2; 3",
        ],
    );
}

#[test]
fn adjacent_imports_from_two_commits_each_go_from_their_own() {
    assert_absorbed(
        &[],
        &[
            ("one", &[("a.txt", "use os; use io; call io")]),
            ("two", &[("a.txt", "use os; use re; use io; call io; 2")]),
        ],
        &["one: use io; call io", "two: use io; call io; 2"],
    );
}

#[test]
fn a_line_that_a_later_commit_changed_is_fixed_in_each_of_its_forms() {
    assert_absorbed(
        &[],
        &[
            ("one", &[("a.txt", "1; oops it is long enough; 2")]),
            ("two", &[("a.txt", "1; oops it is long enough now; 2")]),
        ],
        &["one: 1; fine it is long enough; 2", "two: 1; fine it is long enough now; 2"],
    );
}

#[test]
fn equal_findings_from_two_commits_are_told_apart() {
    assert_absorbed(
        &[],
        &[
            ("one", &[("a.txt", "1; 2; oops; 3")]),
            ("two", &[("a.txt", "oops; 1; 2; oops; 3; 4; oops")]),
        ],
        &["one: 1; 2; fine; 3", "two: fine; 1; 2; fine; 3; 4; fine"],
    );
}

#[test]
fn a_commit_that_does_not_parse_does_not_end_the_search() {
    assert_absorbed(
        &[],
        &[
            ("one", &[("a.txt", "use os; 1")]),
            ("two", &[("a.txt", "use os; 1; (")]),
            ("three", &[("a.txt", "use os; 1; 2")]),
        ],
        &["one: 1", "two: 1; (", "three: 1; 2"],
    );
}

#[test]
fn a_finding_that_a_fix_brings_up_goes_into_the_same_history() {
    let repo = branch(
        &[],
        &[
            ("one", &[("a.txt", "oops  1; 2")]),
            ("two", &[("a.txt", "oops  1; 2; 3")]),
            ("three", &[("b.txt", "b")]),
        ],
    );
    // It turns a line that has been fixed into an import.
    configure(&repo, LINTERS[0], "format: sed -i 's/^fine  1/use os/'");
    let ran = absorb(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt"), ["one: 2", "two: 2; 3", "three: 2; 3"], "{ran}");
}

#[test]
fn a_rename_in_between_is_followed() {
    for linter in LINTERS {
        let repo = branch(&[], &[("one", &[("a.txt", "use os; 1; 2; 3; 4")])]);
        configure(&repo, linter, "");
        repo.sh("git mv a.txt b.txt");
        commit(&repo, ("two", &[("b.txt", "use os; 1; 2; 3; 4; 5")]));
        absorb(&repo, &[]).ok();
        assert_eq!(history(&repo, "a.txt"), ["one: 1; 2; 3; 4", "two:"]);
        assert_eq!(history(&repo, "b.txt"), ["one:", "two: 1; 2; 3; 4; 5"]);
    }
}

#[test]
fn line_ends_and_modes_stay_as_each_commit_has_them() {
    let repo = branch(&[], &[("one", &[("a.txt", "use os\r; 1\r")])]);
    repo.sh("chmod +x a.txt");
    commit(&repo, ("two", &[]));
    absorb(&repo, &[]).ok();
    assert_eq!(repo.run("git show HEAD~:a.txt HEAD:a.txt").out, "1\r\n1\r\n");
    assert_eq!(
        repo.sh("for c in HEAD~ HEAD; do git ls-tree $c a.txt | cut -c-6; done"),
        "100644\n100755"
    );
}

#[test]
fn files_that_git_converts_are_stored_as_git_would() {
    let repo = branch(
        &[(".gitattributes", "*.txt text eol=crlf")],
        &[("one", &[("a.txt", "use os\r; 1\r")]), ("two", &[("a.txt", "use os\r; 1\r; 2\r")])],
    );
    absorb(&repo, &[]).ok();
    assert_eq!(repo.run("git show HEAD~:a.txt HEAD:a.txt; cat a.txt").out, "1\n1\n2\n1\r\n2\r\n");
}

#[test]
fn each_commits_version_is_formatted_after_its_fix() {
    let repo = branch(
        &[],
        &[("one", &[("a.txt", "oops 1")]), ("two", &[("a.txt", "oops 1; 2; 3; oops 4")])],
    );
    configure(&repo, LINTERS[0], "format: sed -i 's/^fine /fine:/'");
    absorb(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt"), ["one: fine:1", "two: fine:1; 2; 3; fine:4"]);
}

fn with_an_old_finding() -> crate::sandbox::Sandbox {
    branch(&[("a.txt", "use old; 1")], &[("one", &[("a.txt", "use old; use os; 1; 2")])])
}

#[test]
fn a_finding_that_is_older_than_the_branch_is_left_alone() {
    let repo = with_an_old_finding();
    absorb(&repo, &[]).ok().stderr_has("--all");
    assert_eq!(history(&repo, "a.txt"), ["one: use old; 1; 2"]);
}

#[test]
fn with_all_it_gets_a_commit_on_top() {
    let repo = with_an_old_finding();
    let ran = absorb(&repo, &["--all"]).ok();
    let history = history(&repo, "a.txt");
    assert_eq!(history[0], "one: use old; 1; 2");
    assert!(history.len() == 2 && history[1].ends_with("(UNUSED): 1; 2"), "{history:?}");
    assert_eq!(reasons(&ran), ["it is older than the branch"]);
    assert!(repo.sh("git log -1 --format=%b").contains("because it is older than the branch"));
}

#[test]
fn a_fix_that_would_give_an_earlier_commit_a_finding_goes_on_top() {
    let repo = branch(
        &[],
        &[
            ("one", &[("a.txt", "1; 2; nothing os; oops")]),
            ("two", &[("a.txt", "use os; call os; 1; 2; nothing os; oops")]),
        ],
    );
    let ran = absorb(&repo, &[]).ok();
    let history = history(&repo, "a.txt");
    assert_eq!(history[0], "one: 1; 2; nothing os; fine");
    assert!(history[2].ends_with(": use os; call os; 1; 2; call os; fine"), "{history:?}");
    assert!(reasons(&ran)[0].contains("would gain a finding"), "{ran}");
}

#[test]
fn a_commit_that_has_nothing_left_stays_with_its_message() {
    let repo = two_mistakes();
    absorb(&repo, &[]).ok().stderr_has("'two' had nothing but what is fixed");
    assert_eq!(history(&repo, "a.txt"), BOTH_ABSORBED);
}

#[test]
fn commits_before_the_first_with_a_fix_keep_their_ids() {
    let repo = branch(&[], &[("one", &[("b.txt", "b")]), ("two", &[("a.txt", "oops")])]);
    let first = short(&repo, "HEAD~");
    absorb(&repo, &[]).ok();
    assert_eq!(history(&repo, "a.txt"), ["one:", "two: fine"]);
    assert_eq!(short(&repo, "HEAD~"), first);
}

#[test]
fn a_second_run_has_nothing_to_do() {
    let repo = two_mistakes();
    absorb(&repo, &[]).ok();
    let before = tip(&repo);
    absorb(&repo, &[]).ok();
    assert_eq!(tip(&repo), before);
}

#[test]
fn a_dry_run_shows_which_fix_goes_where_and_changes_nothing() {
    for command in ["lint", "walk"] {
        let repo = two_mistakes();
        let (before, [one, two]) = (repo.state(), ["HEAD~2", "HEAD~"].map(|it| short(&repo, it)));
        repo.fix(&[command, "--absorb", "--dry-run"]).ok().stdout_has(&format!(
            "into {one} one\n    a.txt:1 UNUSED `os` is unused\n\
             into {two} two\n    a.txt:6 UNUSED `re` is unused\n"
        ));
        assert_eq!((repo.state(), test_runs(&repo)), (before, 0));
    }
}

#[test]
fn the_plan_shows_it_before_the_question() {
    let repo = two_mistakes();
    let before = repo.state();
    let said = crate::prompts::Screen::open(&repo, "exec git-fix lint --absorb").answering(&["n"]);
    assert!(said.contains(&format!("into {} two", short(&repo, "HEAD~"))), "{said}");
    assert!(said.contains("rewrite 3 commits"), "{said}");
    assert_eq!(repo.state(), before);
}

#[test]
fn the_json_names_the_new_commits() {
    let repo = two_mistakes();
    let old = tip(&repo);
    let json = absorb(&repo, &[]).ok().json();
    assert_eq!(json["rewritten"][2], serde_json::json!({"old": old, "new": tip(&repo)}));
    assert_eq!(json["targets"][1]["commit"], repo.sh("git rev-parse HEAD~"));
    assert_eq!(json["findings"][1]["commit"], json["targets"][1]["commit"]);
    assert_eq!(json["commits"], serde_json::json!([]));
}

#[test]
fn a_finding_that_the_branch_made_anew_step_by_step_goes_where_its_line_was_written() {
    assert_absorbed(
        &[("a.txt", "1; oops a b c d e f; 2; 3; 4")],
        &[
            ("one", &[("a.txt", "1; oops a b c d g h; 2; 3; 4")]),
            ("two", &[("a.txt", "1; oops a b i j g h; 2; 3; 4")]),
            ("three", &[("a.txt", "1; 2; 3; oops a b i j g h; 4")]),
        ],
        &[
            "one: 1; oops a b c d g h; 2; 3; 4",
            "two: 1; oops a b i j g h; 2; 3; 4",
            "three: 1; 2; 3; fine a b i j g h; 4",
        ],
    );
}
