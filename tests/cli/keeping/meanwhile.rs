//! What people and other writers do while a walk runs. The gate plays their part.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::{LINES, assert_work_on, dirty, kept, on_trial, waiting_walk};

const EDIT: &str = "edit() { sed \"s/$2/$3/\" $1 >../edited; cat ../edited >$1; }";

#[test]
fn a_signal_rolls_back_restores_and_leaves_the_finding_pending() {
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143), (Signal::HUP, 129)] {
        let repo = dirty();
        let mut walk = waiting_walk(&repo, Stdio::piped());
        // As when the terminal has closed, nothing can be printed.
        drop(walk.stderr.take());
        kill_process(Pid::from_child(&walk), signal).unwrap();
        assert_eq!(walk.wait().unwrap().code(), Some(code));
        assert_work_on(&repo, "one");
        assert_eq!(repo.fix(&["list", "--json"]).fates(), ["pending"]);
        repo.fix(&["recover"]).ok().stdout_has("nothing to recover");
    }
}

#[test]
fn no_number_of_interrupts_cuts_the_restore_short() {
    // As from a terminal, they go to the whole group, which each new git is in for an instant.
    for _ in 0..5 {
        let repo = dirty();
        let mut walk = waiting_walk(&repo, Stdio::null());
        while walk.try_wait().unwrap().is_none() {
            kill_process_group(Pid::from_child(&walk), Signal::INT).unwrap();
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        assert_work_on(&repo, "one");
    }
}

#[test]
fn an_edit_that_is_saved_during_every_run_is_never_undone() {
    let repo = dirty();
    let gate = "[ ! -e ../saved ] || grep -q typed c.txt; seen=$?; echo typed >c.txt; : >../saved; exit $seen";
    assert_eq!(repo.walk(gate, &[]).ok().fates(), ["fixed"]);
    assert_eq!(repo.read("c.txt"), "typed\n");
    assert!(repo.sh("git log -1").contains("Fix-Verified: dirty"));
    assert_work_on(&repo, "ONE");
}

#[test]
fn a_deleted_file_that_someone_changes_meanwhile_stays_and_is_named() {
    let repo = dirty();
    repo.sh("rm c.txt");
    repo.walk(&on_trial("echo newer >>c.txt"), &[]).ok().stderr_has("c.txt, which you had deleted");
    assert_eq!(repo.read("c.txt"), format!("{LINES}newer\n"));
}

#[test]
fn an_edit_made_or_staged_during_the_tests_is_merged_with_the_earlier_work() {
    for (verdict, first) in [("true", "ONE"), ("false", "one")] {
        let repo = dirty();
        let edits = "edit a.txt three 3; edit b.txt two 2; git add a.txt b.txt";
        let gate = on_trial(&format!("{EDIT}; {edits}"));
        repo.walk(&format!("{gate}; ! grep -q ONE a.txt || {verdict}"), &[]).ok();
        let a = LINES.replace("one", first).replace("three", "3");
        assert_eq!(repo.read("a.txt"), format!("{a}staged\nunstaged\n"));
        assert_eq!(repo.read("b.txt"), LINES.replace("two", "2") + "edited\n");
        assert_eq!(repo.sh("git show :a.txt"), format!("{a}staged"));
        assert_eq!(repo.sh("git show :b.txt") + "\n", LINES.replace("two", "2"));
        assert_eq!(repo.sh("git show HEAD:a.txt") + "\n", LINES.replace("one", first));
    }
}

#[test]
fn edits_that_collide_are_both_kept_and_named_without_markers() {
    let repo = dirty();
    let gate = on_trial("echo newer >>b.txt; echo MINE >notes");
    repo.walk(&gate, &[]).ok().stderr_has("b.txt changed while").stderr_has(".git/fix/kept/");
    assert_eq!(repo.read("b.txt") + &repo.read("notes"), format!("{LINES}newer\nMINE\n"));
    assert_eq!(kept(&repo), [format!("{LINES}edited\n"), "mine\n".into()]);
    repo.fix(&["status"]).ok().stdout_has(".git/fix/kept/");
}

#[test]
fn an_untracked_file_saved_during_the_baseline_is_not_taken_for_the_gates() {
    let repo = dirty();
    repo.walk("if mkdir ../once; then echo newer >notes; fi", &[]).ok();
    assert_eq!((repo.read("notes"), kept(&repo)), ("newer\n".into(), vec!["mine\n".into()]));
}

#[test]
fn an_edit_of_a_fixs_own_line_stays_and_the_rest_of_the_fix_goes() {
    let repo = dirty();
    repo.report(&[["a.txt", "R", "one\ntwo\nthree", "ONE\ntwo\nTHREE"]]);
    let gate =
        on_trial(&format!("{EDIT}; edit a.txt ONE typed; false")) + " && ! grep -q THREE a.txt";
    repo.walk(&gate, &[]).ok().stderr_has("a.txt was edited in the lines of a fix");
    assert_eq!(repo.read("a.txt"), LINES.replace("one", "typed") + "staged\nunstaged\n");
    assert_eq!((repo.commits(), kept(&repo)), (1, vec![]));
}

#[test]
fn a_rollback_does_not_bring_back_a_file_that_someone_moved() {
    let repo = crate::sandbox::Sandbox::with(&[("a.txt", LINES)]);
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    repo.walk(&on_trial("git mv a.txt z.txt"), &[]).ok();
    assert_eq!((repo.sh("ls"), repo.commits()), ("z.txt".into(), 1));
}

#[test]
fn nothing_is_committed_after_a_switch_of_branch() {
    let repo = dirty();
    repo.walk(&on_trial("git checkout -qb other"), &[])
        .exits(1)
        .stderr_has("moved from main to other");
    assert_eq!(repo.sh("git rev-list --count --all"), "1");
    assert_work_on(&repo, "one");
}

#[test]
fn a_stash_made_meanwhile_is_neither_applied_nor_dropped() {
    let repo = dirty();
    repo.walk(&on_trial("echo theirs >>c.txt; git stash -q"), &[]).ok();
    assert_work_on(&repo, "one");
    assert_eq!(repo.read("c.txt"), LINES);
    assert_eq!(repo.sh("git show stash:c.txt"), format!("{LINES}theirs"));
}

#[test]
fn work_is_not_put_back_into_a_merge_whose_abort_would_wipe_it() {
    let repo = dirty();
    repo.sh("git worktree add -q ../side; cd ../side; echo side >b.txt; git commit -qam side");
    let gate = on_trial("echo main >b.txt; git commit -qm main b.txt; git merge side; true");
    repo.walk(&gate, &[]).exits(1).stderr_has("your uncommitted work is safe in");
    assert_eq!(repo.sh("git diff --name-only --diff-filter=U"), "b.txt");
    repo.fix(&["recover"]).exits(1).stderr_has("a merge is in progress");
    repo.sh("git merge --abort; git reset -q --hard HEAD~; git fix recover");
    assert_work_on(&repo, "one");
}

#[test]
fn a_second_walk_is_refused_but_publish_and_status_work() {
    let repo = dirty();
    let mut walk = waiting_walk(&repo, Stdio::null());
    repo.walk("true", &[]).exits(1).stderr_has("is running in this worktree");
    repo.fix(&["recover"]).exits(1).stderr_has("is running in this worktree");
    let status = repo.fix(&["status", "--json"]).ok().json();
    assert_eq!((&status["state"], &status["wip"][0]["files"]), (&"running".into(), &3.into()));
    repo.sh("echo theirs >>c.txt; git fix publish -m theirs -- c.txt; touch ../go");
    assert!(walk.wait().unwrap().success());
    assert_work_on(&repo, "ONE");
    assert_eq!(repo.sh("git log -2 --format= --name-only"), "a.txt\nc.txt");
}

#[test]
fn walks_in_two_worktrees_each_keep_their_own_work() {
    let repo = dirty();
    repo.sh("git worktree add -q ../side; echo theirs >../side/notes");
    let mut walk = waiting_walk(&repo, Stdio::null());
    repo.sh("sed s,/repo/,/side/, ../report.json >../side.json; cd ../side
        git fix walk ../side.json --yes --test '[ ! -e notes ]'; touch ../go");
    assert!(walk.wait().unwrap().success());
    assert_work_on(&repo, "ONE");
    assert_eq!(repo.sh("cd ../side; head -n1 a.txt; cat notes"), "ONE\ntheirs");
}

#[test]
fn a_save_while_the_pre_commit_hook_runs_stays_and_is_not_committed() {
    let repo = dirty();
    repo.hook("pre-commit", "sed -i s/three/typed/ a.txt");
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["fixed"]);
    assert_eq!(repo.sh("git show HEAD:a.txt") + "\n", LINES.replace("one", "ONE"));
    assert_eq!(repo.sh("head -n3 a.txt | xargs"), "ONE two typed");
}

#[test]
fn what_a_hook_reformats_and_does_not_stage_is_committed() {
    let repo = dirty();
    repo.hook("pre-commit", "sed -i 's/^ONE$/ONE;/' a.txt");
    repo.walk("true", &[]).ok();
    assert_work_on(&repo, "ONE;");
}

#[test]
fn an_editors_buffer_that_is_saved_while_the_formatter_runs_stays_and_is_not_committed() {
    for work in ["echo mine >>a.txt", ":"] {
        let repo = crate::sandbox::Sandbox::with(&[
            ("a.txt", LINES),
            (".git-fix.yaml", "format: grep -q one a.txt || cp ../buffer"),
        ]);
        repo.report(&[["a.txt", "R", "one", "ONE"]]);
        repo.sh(&format!("{work}; sed s/three/typed/ a.txt >../buffer"));
        assert_eq!(repo.walk("true", &[]).ok().fates(), ["wip-conflict"]);
        assert_eq!((repo.read("a.txt"), kept(&repo)), (repo.read("../buffer"), vec![]));
    }
}

#[test]
fn a_save_while_the_formatter_is_tried_on_the_committed_file_is_kept_and_named() {
    let config = (".git-fix.yaml", "format: test ! -e ../buffer || mv ../buffer");
    let repo = crate::sandbox::Sandbox::with(&[("a.txt", LINES), config]);
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    repo.sh("sed s/three/typed/ a.txt >../buffer");
    repo.walk("true", &[]).ok().stderr_has(".git/fix/kept/");
    assert_eq!(kept(&repo), [LINES.replace("three", "typed")]);
}

#[test]
fn a_save_while_a_hook_fails_is_kept_and_named() {
    let repo = dirty();
    repo.hook("pre-commit", "! grep -q ONE a.txt || { sed -i s/three/typed/ a.txt; false; }");
    repo.walk("true", &[]).stderr_has(".git/fix/kept/");
    assert_eq!(kept(&repo), [LINES.replace("one", "ONE").replace("three", "typed")]);
}

#[test]
fn a_save_is_kept_when_a_signal_ends_the_hook() {
    let repo = dirty();
    repo.hook("pre-commit", "echo typed >>a.txt; kill -TERM $(cat ../pid); sleep 60");
    let walk = "echo $$ >../pid; exec git-fix walk ../report.json --yes --test true";
    repo.run(walk).exits(143).stderr_has(".git/fix/kept/");
    assert_eq!(kept(&repo), [LINES.replace("one", "ONE") + "typed\n"]);
}

#[test]
fn a_formatter_that_changes_a_line_which_the_work_deletes_is_not_taken_for_the_user() {
    let config = (".git-fix.yaml", "format: grep -q one a.txt || sed -i 's/^three$/three;/'");
    let repo = crate::sandbox::Sandbox::with(&[("a.txt", LINES), config]);
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    repo.sh("sed -i /three/d a.txt");
    let before = repo.state();
    assert_eq!(repo.walk("true", &[]).ok().fates(), ["wip-conflict"]);
    assert_eq!((repo.state(), kept(&repo)), (before, vec![]));
}

#[test]
fn a_save_while_the_hook_runs_stays_when_the_fix_then_fails() {
    let repo = dirty();
    repo.hook("pre-commit", "sed -i s/three/typed/ a.txt");
    repo.walk("! grep -q ONE a.txt", &[]).ok();
    assert_eq!(repo.sh("head -n3 a.txt | xargs"), "one two typed");
}
