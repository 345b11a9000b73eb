//! The scope rule, the placement rule and their overrides.

use super::{inert, last, message, shared};
use crate::sandbox::Sandbox;

pub const UNSCOPED: &str = "Unscoped-Publish: authorized via ALLOW_UNSCOPED_COMMIT=1";
const OUT_OF_TREE: &str = "Out-Of-Tree: authorized via ALLOW_OUT_OF_TREE=1";

pub fn guarded(flags: &str) -> Sandbox {
    let repo = shared();
    repo.sh(&format!("git fix hook install {flags}"));
    repo
}

#[test]
fn each_scope_accepts_its_own_kinds_of_commit() {
    let commands = [
        "commit",
        "commit -n",
        "commit -a",
        "commit -i a",
        "commit --amend",
        "commit a",
        "commit .",
        "fix publish a",
    ];
    for (scope, expected) in [
        ("paths", "11111000"),
        ("publish", "11111110"),
        ("shared", "00000000"),
        ("claims", "00000000"),
        ("warn", "00000000"),
        ("off", "00000000"),
    ] {
        let repo = guarded(&format!("--scope {scope}"));
        let code = |command| {
            repo.run(&format!("rm -rf ../copy; cp -a . ../copy; cd ../copy; git {command} -m m"))
                .code
                .unwrap()
                .to_string()
        };
        assert_eq!(commands.map(code).concat(), expected, "{scope}");
    }
}

#[test]
fn the_warn_scope_says_what_it_would_refuse() {
    guarded("--scope warn").run("git commit -m m").ok().stderr_has("names no paths");
}

#[test]
fn a_file_that_only_another_writer_claimed_is_refused() {
    for scope in ["paths", "claims"] {
        let repo = guarded(&format!("--scope {scope}"));
        repo.sh("git fix claim --writer bob a b");
        for command in ["commit -m m -- a", "commit -nm m -- .", "fix publish -m m -- a"] {
            inert(&repo, &format!("GIT_FIX_WRITER=ann git {command}"))
                .exits(1)
                .stderr_has("--release --writer bob");
        }
        inert(&repo, "git commit -m m").exits(1);
        repo.sh("export GIT_FIX_WRITER=ann; git fix claim a; git commit -m m -- a");
        repo.run("ALLOW_UNSCOPED_COMMIT=1 git fix publish -m m -- b").ok().stderr_has("overridden");
        assert_eq!(message(&repo), format!("m\n\n{UNSCOPED}"));
    }
}

#[test]
fn gits_own_commits_pass_as_does_one_that_changes_no_file() {
    let repo = Sandbox::with(&[("a", "a\n")]);
    repo.sh("for b in pull merge pick squash onto; do git switch -qc $b main; touch $b; git add $b; git commit -qm $b; done
        git switch -qc clash main; echo clash >a; git commit -qam clash; git switch -q main; echo main >a; git commit -qam main
        git fix hook install --scope publish --require-worktree");
    for script in [
        "git pull --rebase . onto",
        "GIT_SEQUENCE_EDITOR='sed -i.old s/^pick/reword/' git rebase -i HEAD~",
        "git pull --no-rebase . pull",
        "git merge merge",
        "git cherry-pick pick",
        "git revert HEAD",
        "git revert --no-edit HEAD",
        "git revert --strategy=resolve HEAD",
        "git merge --squash squash; git commit",
        "git cherry-pick clash || git add a; git cherry-pick --continue",
        "git merge clash || git add a; git commit",
        "git commit --allow-empty -m empty",
        "git commit --amend --allow-empty -m reworded",
        "echo x >>a; git stash; git stash pop",
    ] {
        repo.sh(&format!("export GIT_EDITOR=true; {script}"));
    }
    inert(&repo, "git commit -am m").exits(1);
}

/// Only `TODO.md`, which is staged, may be committed outside a topic worktree.
fn worktree_required() -> Sandbox {
    let repo = shared();
    repo.write(".git-fix.yaml", "guard: {anywhere: ['**/TODO.md']}");
    repo.sh("git fix publish -m m .git-fix.yaml; git fix hook install --require-worktree; touch TODO.md; git add TODO.md");
    repo
}

#[test]
fn the_primary_checkout_takes_only_what_may_be_committed_anywhere() {
    let repo = worktree_required();
    for command in ["git commit", "git commit -n", "git fix publish"] {
        let ran = inert(&repo, &format!("{command} -m m -- a")).exits(1);
        assert!(ran.err.starts_with("error: commit is outside any topic worktree\n"));
        inert(&repo, &format!("{command} -m m -- a TODO.md"))
            .exits(1)
            .stderr_has("split the commit");
    }
    repo.sh("git commit -m m -- TODO.md");
}

#[test]
fn a_walk_in_the_primary_checkout_is_refused_before_its_gates_run() {
    let repo = worktree_required();
    repo.report(&[["sub/c", "R", "c", "C"]]);
    repo.walk("touch ../tested", &[]).exits(1).stderr_has("outside any topic worktree");
    assert!(!repo.exists("../tested"));
}

#[test]
fn a_topic_worktree_takes_any_file() {
    let repo = worktree_required();
    repo.sh("git worktree add ../topic; cd ../topic; echo x >>a; git commit -m m a; echo x >>a; git fix publish -m m a");
    assert_eq!(repo.sh("git rev-list --count main..topic"), "2");
}

#[test]
fn an_override_lifts_only_its_own_rule() {
    let repo = guarded("--require-worktree");
    inert(&repo, "ALLOW_UNSCOPED_COMMIT=1 git commit -m m")
        .exits(1)
        .stderr_has("outside any topic");
    inert(&repo, "ALLOW_OUT_OF_TREE=1 git commit -m m").exits(1).stderr_has("names no paths");
}

#[test]
fn an_override_is_recorded_only_where_it_was_needed() {
    let repo = guarded("--require-worktree");
    let both = "export ALLOW_UNSCOPED_COMMIT=1 ALLOW_OUT_OF_TREE=1; git";
    let scripts = [
        (format!("{both} commit -am m"), vec![UNSCOPED, OUT_OF_TREE]),
        (format!("{both} commit -anm m"), vec![UNSCOPED, OUT_OF_TREE]),
        (format!("{both} -c core.editor='echo m >' commit -av"), vec![UNSCOPED, OUT_OF_TREE]),
        (format!("{both} commit -m m a"), vec![OUT_OF_TREE]),
        (format!("{both} fix publish -m m a"), vec![OUT_OF_TREE]),
        ("git fix publish --allow-out-of-tree -m m a".into(), vec![OUT_OF_TREE]),
    ];
    for (script, trailers) in scripts {
        let ran = repo.run(&format!("echo x >>a; {script}")).ok();
        assert_eq!(ran.err.matches("is overridden").count(), trailers.len(), "{script}");
        assert_eq!(message(&repo), format!("m\n\n{}", trailers.join("\n")), "{script}");
    }
    let log = repo.sh("git fix log --json");
    assert_eq!([UNSCOPED, OUT_OF_TREE].map(|trailer| log.matches(trailer).count()), [3, 6]);
    assert_eq!(inert(&repo, &format!("{both} fix publish -m m a")).ok().err, "");
}

#[test]
fn an_override_does_not_turn_an_empty_message_into_a_commit() {
    let repo = guarded("");
    repo.write("../template", "fill this in\n");
    repo.write("../hashed", "#1 fill this in\n");
    for command in [
        "commit -m ''",
        "commit -nm ''",
        "commit",
        "commit -sv",
        "-c commit.template=../template commit",
        "-c core.commentChar=auto -c commit.template=../hashed commit -v",
        "-c core.editor='sed -i.old 1d' commit -em typed",
    ] {
        inert(&repo, &format!("ALLOW_UNSCOPED_COMMIT=1 EDITOR=true git {command}"))
            .exits(1)
            .stderr_has("Aborting commit");
    }
}

#[test]
fn the_rules_are_those_committed_and_an_unknown_key_only_warns() {
    let repo = guarded("");
    repo.write(".git-fix.yaml", "guard: {scope: off, novel: 1}");
    inert(&repo, "git commit -m m").exits(1);
    repo.run("git fix publish -m m .git-fix.yaml; git commit -m m")
        .ok()
        .stderr_has("unknown key 'novel'");
    assert_eq!(last(&repo), "b");
}

#[test]
fn a_published_squash_does_not_let_the_next_commit_through() {
    let repo = crate::sandbox::Sandbox::with(&[("a", "1\n")]);
    repo.sh("git switch -qc topic; echo t >t; git add t; git commit -qm t; git switch -q main
        git fix hook install; git merge -q --squash topic; git fix publish -m Squash -- t");
    repo.run("echo 2 >a; git commit -qam Sweep").exits(1).stderr_has("names no paths");
}

#[test]
fn the_placement_rule_survives_a_bad_glob_and_can_be_lifted() {
    let rules = "guard: {require-worktree: true, anywhere: ['[a']}\n";
    let repo = crate::sandbox::Sandbox::with(&[("a", "1\n"), (".git-fix.yaml", rules)]);
    repo.run("git fix hook install; echo 2 >a; git commit -qm Two a")
        .exits(1)
        .stderr_has("no valid glob");
    repo.sh("ALLOW_OUT_OF_TREE=1 git commit -qm Two a");
    repo.sh("git fix hook install --no-require-worktree; echo 3 >a; git commit -qm Three a");
    assert_eq!(repo.commits(), 3);
}

#[test]
fn picked_hunks_of_named_files_pass_if_nothing_else_is_staged() {
    for command in
        ["commit -p -m m -- a", "-c alias.ci=commit ci -qpm m a", "-C sub commit --patch -m m ../a"]
    {
        let repo = guarded("");
        repo.sh(&format!("git reset -q; yes | git {command}"));
        assert_eq!(last(&repo), "a");
    }
}

#[test]
fn a_message_that_looks_like_a_flag_does_not_pass_for_one() {
    inert(&guarded(""), "git commit -i -m -p a b").exits(1);
}

/// The branch `side` edits `c`, and nothing is staged.
fn with_a_side_branch() -> Sandbox {
    let repo = Sandbox::with(&[("a", "a\n"), ("b", "b\n"), ("c", "1\n2\n3\n")]);
    repo.sh("git switch -qc side; echo side >>c; git commit -qam side; git switch -q main; git fix hook install");
    repo
}

#[test]
fn a_message_file_left_by_a_discarded_change_does_not_turn_the_guard_off() {
    let discard = "git restore --staged --worktree c";
    for script in [
        format!("git cherry-pick -n side; {discard}; echo x >>b; git add b"),
        format!("git cherry-pick -n side; {discard}; echo x >>c; git add c"),
        format!("echo x >>b; git add b; git cherry-pick -n side; {discard}"),
        format!("git merge --squash side; {discard}; echo x >>b; git add b"),
        format!("echo x >>b; git add b; git cherry-pick -n side; {discard}; echo x >>c; git add c"),
        "echo x >>b; git add b; git fix claim --writer bob b; git cherry-pick -n side".into(),
        "git cherry-pick -n side; echo x >>b; git add b".into(),
    ] {
        let repo = with_a_side_branch();
        repo.sh(&script);
        inert(&repo, "git commit -m m").exits(1).stderr_has("names no paths");
        inert(&repo, "git commit -nm m").exits(1);
    }
}

#[test]
fn a_change_that_git_prepared_passes_with_later_edits_or_a_conflict() {
    let diverge = "echo main >>c; git commit -qm main c";
    for script in [
        "git cherry-pick -n side".into(),
        "git merge --squash side".into(),
        "git cherry-pick -n side; sed -i.old s/1/one/ c; git add c".into(),
        format!("{diverge}; ! git cherry-pick -n side; echo both >c; git add c"),
        format!("{diverge}; ! git merge --squash side; echo both >c; git add c"),
    ] {
        let repo = with_a_side_branch();
        repo.sh(&format!("{script}; git commit --no-edit"));
        assert_eq!(last(&repo), "c", "{script}");
    }
}
