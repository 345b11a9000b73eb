//! `git fix summary`.

use super::{lint, project};

#[test]
fn it_has_what_was_fixed_dropped_and_left() {
    let repo =
        project("A aa X; B bb BAD; C cc -; D dd Y unsafe", &[("a.txt", "aa\naa bb\ncc dd\n")]);
    lint(&repo, &[]).ok();
    let _filters = repo.snapshot_filters();
    insta::assert_snapshot!(repo.fix(&["summary"]).ok().out, @r"
    ## Findings: 2 fixed, 1 dropped, 2 left

    ### Fixed

    | Rule | Findings | For example | Commits |
    |---|---|---|---|
    | `ruff A` | 2 | `Replace aa` | [COMMIT] |

    ### Dropped

    | Place | Rule | Finding | Why |
    |---|---|---|---|
    | `a.txt:2` | `B` | `Replace bb` | `broke a.txt` |

    ### Left

    | Rule | Findings | For example | Why |
    |---|---|---|---|
    | `ruff C` | 1 | `Replace cc` | no automatic fix |
    | `ruff D` | 1 | `Replace dd` | its fix is unsafe |
    ");
}

#[test]
fn it_leaves_out_what_is_older_than_the_branch() {
    let repo = project("A aa X", &[("a.txt", "old aa\n")]);
    repo.sh("git switch -qc topic; echo 'new aa' >b.txt; git add b.txt; git commit -qm new; git fix lint --yes");
    repo.fix(&["summary"]).ok().stdout_has("1 fixed, 0 dropped, 0 left");
}

#[test]
fn it_is_true_after_an_undo() {
    let repo = project("A aa X", &[("a.txt", "aa\n")]);
    repo.sh("git fix lint --all --yes; git fix undo");
    repo.fix(&["summary"]).ok().stdout_has("0 fixed, 0 dropped, 1 left");
}

#[test]
fn a_findings_text_cannot_break_the_table_or_mention_anyone() {
    let repo = project("A a|`@b -", &[("a.txt", "a|`@b\n")]);
    repo.sh("git fix walk --yes");
    repo.fix(&["summary"]).ok().stdout_has(r"| `` Replace a\|`@b `` |");
}

#[test]
fn before_any_run_it_says_where_to_begin() {
    project("A aa X", &[("a.txt", "aa\n")]).fix(&["summary"]).exits(2).stderr_has("git fix lint");
}

#[test]
fn after_a_run_in_a_worktree_it_tells_of_that_branch() {
    let repo = project("A aa X", &[("a.txt", "aa\n")]);
    repo.fix(&["lint", "--all", "--yes", "--worktree", "--no-test"]).ok();
    repo.fix(&["summary"]).ok().stdout_has("1 fixed, 0 dropped, 0 left");
}
