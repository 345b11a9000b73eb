//! `apply` and the user's uncommitted work.

use super::{GATE, RENAME, apply, library};
use crate::keeping::crash::{at_every_step, dies_at, outcome, recover, scene};
use crate::sandbox::{Sandbox, eventually};

/// It reaches every file that it can, those under `.git` and the ignored ones too.
const EVERYWHERE: &str = "find . -type f | tee ~/seen | xargs grep -h old >~/read; find . -type f | xargs sed -i s/old/new/";

#[test]
fn the_tool_sees_and_changes_no_uncommitted_work_in_any_mode() {
    for mode in ["stash", "keep", "isolate"] {
        let repo = Sandbox::with(&[("a", "old\n"), ("b", "b\n"), (".gitignore", "local\n")]);
        repo.sh(
            "echo old work | tee -a b untracked CLAUDE.md staged; echo old >local; git add staged",
        );
        let others = || repo.sh("cat b untracked CLAUDE.md staged local; git status --porcelain");
        let before = others();
        apply(&repo, &["--test", "grep -q -e old -e new a", "--wip", mode], EVERYWHERE).ok();
        assert_eq!((others(), repo.sh("git show --format= --name-only")), (before, "a".into()));
        assert!(!repo.read("../read").contains("work"), "{mode}: {}", repo.read("../seen"));
    }
}

#[test]
fn what_the_user_types_while_the_tool_runs_is_not_committed() {
    let repo = library(1);
    repo.write("../codemod", format!("{RENAME}; cd ~/repo; echo '# typed' | tee -a one.sh >notes"));
    apply(&repo, &GATE, "sh ~/codemod").ok();
    assert_eq!(
        repo.sh("git show HEAD:one.sh; git status --porcelain"),
        "one() { new_name; }\n M one.sh\n?? notes"
    );
    assert_eq!(repo.read("one.sh"), "one() { new_name; }\n# typed\n");
}

#[test]
fn a_commit_made_while_the_tool_runs_is_kept() {
    let repo = library(1);
    repo.write(
        "../codemod",
        format!("{RENAME}; cd ~/repo; echo '# theirs' >>one.sh; git commit -qam Theirs"),
    );
    apply(&repo, &GATE, "sh ~/codemod").ok();
    assert_eq!(
        repo.sh("git show HEAD:one.sh; git log -2 --format=%s"),
        "one() { new_name; }\n# theirs\nRewrite\nTheirs"
    );
}

#[test]
fn a_hunk_that_collides_with_work_is_left_out_and_the_rest_of_its_file_lands() {
    let repo = Sandbox::with(&[("a", "one old\n-\ntwo old\n")]);
    repo.write("a", "one mine\n-\ntwo old\n");
    let ran = apply(&repo, &["--test", "true", "--json"], "sed -i s/old/new/ a").ok();
    assert_eq!(ran.fates(), ["fixed", "wip-conflict"]);
    assert_eq!(
        (repo.sh("git show HEAD:a"), repo.read("a")),
        ("one old\n-\ntwo new".into(), "one mine\n-\ntwo new\n".into())
    );
}

#[test]
fn a_rename_waits_whole_if_one_caller_collides_with_work() {
    let repo = library(1);
    repo.write("two.sh", "two() { old_name; echo mine; }\n");
    let before = repo.state();
    let ran = apply(&repo, &["--test", "true", "--json"], RENAME).exits(1);
    assert_eq!((repo.state(), ran.fates()), (before, vec!["wip-conflict".into(); 5]));
}

#[test]
fn no_file_with_work_is_removed_moved_or_replaced() {
    let repo = Sandbox::with(&[("a", "a\n"), ("b", "b\nb\n")]);
    repo.sh("echo mine | tee -a a b new; mkdir folder; echo mine >folder/file");
    let before = repo.state();
    let ran =
        apply(&repo, &["--test", "true", "--json"], "rm a; mv b c; echo x >new; echo x >folder")
            .exits(1);
    assert_eq!((repo.state(), ran.fates()), (before, vec!["wip-conflict".into(); 4]));
}

#[test]
fn after_a_kill_at_any_step_the_work_is_back_with_all_of_the_commit_or_none() {
    let script = "sed -i 's/one/ONE/; s/four/BAD/' a.txt; mv b.txt c.txt";
    let command =
        ["apply", "-y", "-m", "Rewrite", "--test", "! grep -q BAD a.txt", "--", "sh", "-c", script];
    let whole = scene();
    let before = outcome(&whole);
    whole.fix(&command).ok();
    let outcomes = [before, outcome(&whole)];
    let steps = at_every_step(|step| {
        let repo = scene();
        let has_died = dies_at(&repo, &command, step);
        recover(&repo);
        assert_eq!(outcome(&repo), outcomes[repo.commits() - 1]);
        assert_eq!(repo.sh("git worktree list | sed 1d"), "");
        has_died
    });
    assert!(steps > 20, "{steps}");
}

#[test]
fn the_tool_of_a_killed_run_is_ended_before_the_next_one_runs() {
    let repo = library(1);
    let stray = "echo $$ >~/stray; kill -9 $(cat ~/pid); while :; do touch \"$PWD/stray\"; sleep 0.01; done";
    repo.write("../codemod", stray);
    repo.run("echo $$ >~/pid; exec git-fix apply -y -m Rewrite --test true -- sh ~/codemod >/dev/null 2>&1");
    eventually("the tool has started", || repo.exists("../stray"));
    apply(&repo, &GATE, &format!("{RENAME}; sleep 0.1")).ok();
    assert_eq!(repo.sh("git show --format= --name-only"), "lib.sh\none.sh\ntwo.sh");
}

#[test]
fn an_edit_next_to_the_bad_hunk_while_it_is_tried_again_does_not_end_the_run() {
    let repo = Sandbox::with(&[("a", "old\n-\n"), ("b", "old\n-\n")]);
    let gate = "echo >>~/runs; [ $(wc -l <~/runs) != 3 ] || printf 'old\\n-\\nmine\\n' >b; ! grep -q new b";
    apply(&repo, &["--test", gate], "sed -i s/old/new/ *").ok();
    assert_eq!(repo.sh("git show --format= --name-only; cat b"), "a\nold\n-\nmine");
}

#[test]
fn an_edit_during_the_search_keeps_out_only_the_hunks_of_its_file() {
    for run in 2..6 {
        let repo = Sandbox::with(&["a", "b", "c", "d", "e", "f"].map(|name| (name, "old\n-\n")));
        let gate = format!(
            "echo >>~/runs; [ $(wc -l <~/runs) != {run} ] || echo mine >>a; ! grep -q new e"
        );
        apply(&repo, &["--test", &gate], "sed -i s/old/new/ *").ok();
        assert_eq!(
            repo.sh("git show --format= --name-only | grep -v a | xargs; tail -1 a"),
            "b c d f\nmine"
        );
    }
}

#[test]
fn a_tool_that_writes_into_installed_packages_leaves_the_users_alone() {
    let packages = "node_modules/left/lib/a node_modules/@scope/right/a vendor/gem/a";
    let repo = Sandbox::with(&[("own/a", "old\n"), (".gitignore", "node_modules\nvendor\n")]);
    repo.sh(&format!("for a in {packages}; do mkdir -p ${{a%/a}}; echo old >$a; done"));
    repo.sh("ln -s ../own node_modules/own");
    let script = format!("set -e; for a in {packages} own/a; do grep old $a; echo new >$a; done");
    apply(&repo, &["--test", "true"], &script).ok();
    assert_eq!(repo.sh(&format!("cat {packages} own/a")), "old\nold\nold\nnew");
}
