//! What is set aside, what stays, and how it comes back.

use std::fs;
use std::os::unix::fs::MetadataExt as _;

use super::{LINES, assert_work_on, dirty, kept, on_trial};
use crate::sandbox::Sandbox;

const SEES_ONLY_HEAD: &str = "[ -z \"$(git status --porcelain | grep -v '^ M a.txt')\" ]";

/// Does `work`, and checks that a walk with a failing fix leaves it all as it was.
#[track_caller]
fn survives(work: &str, gate: &str) -> Sandbox {
    let files = ["a.txt", "b.txt", "c.txt", "dir/d.txt"].map(|name| (name, LINES));
    let repo = Sandbox::with(&files);
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    repo.sh(work);
    let before = repo.state();
    let ran = repo.walk(&format!("{gate} && ! grep -q ONE a.txt"), &[]).ok();
    assert_eq!(ran.fates(), ["regression"]);
    assert_eq!(repo.state(), before, "{work}");
    assert_eq!(kept(&repo), [""; 0]);
    repo
}

#[test]
fn every_kind_of_work_is_hidden_from_the_gates_and_comes_back() {
    let kinds = [
        "echo x >>b.txt; git stash -q; echo 1 >>a.txt; git add a.txt; echo 2 >>a.txt",
        "echo x >new; chmod +x new; git add -N new; printf '\\0\\377' >bin; chmod 600 bin",
        "echo x >new; git add -N new; rm new",
        "git rm -q --cached b.txt; git add -N b.txt; rm b.txt",
        "printf 'caf\\351\\n' >>b.txt; git add b.txt; printf '\\351' >>b.txt",
        "git config core.autocrlf true; printf 'x\\r\\ny\\n' >b.txt; git add b.txt; printf 'z\\r\\n' >>b.txt",
        "git update-index --skip-worktree a.txt; git update-index --assume-unchanged b.txt; echo x | tee -a a.txt >>b.txt",
        "rm -r dir; echo x >dir; git add -A; rm b.txt; mkdir b.txt; echo x >b.txt/in",
        "mv dir ../away; ln -s ../away dir; git mv b.txt moved; chmod +x c.txt",
        "echo x >'new\nline'; echo x >':(top)*'; git add -N .; echo x >-n",
        "git update-index --split-index; echo x >>b.txt; git add b.txt",
        "git sparse-checkout set --sparse-index none; echo x >>b.txt; echo x >new; git add -N new",
    ];
    for work in kinds {
        survives(work, &format!("{SEES_ONLY_HEAD} && ! grep -qx x a.txt b.txt"));
    }
}

#[test]
fn folders_come_back_with_their_modes() {
    let repo = survives("rm dir/d.txt; mkdir own; echo x >own/x; chmod 700 dir own", "true");
    assert_eq!(repo.sh("ls -ld dir own | cut -c1-10"), "drwx------\ndrwx------");
}

#[test]
fn a_fix_is_committed_without_the_work_which_is_carried_on_top() {
    let repo = dirty();
    repo.walk(SEES_ONLY_HEAD, &[]).ok().stderr_has("(3 files) in .git/fix/main/wip/");
    assert_work_on(&repo, "ONE");
    assert_eq!(repo.sh("git show --format= --name-only; git for-each-ref refs/stash"), "a.txt");
}

#[test]
fn a_fix_that_collides_with_work_is_deferred_before_anything_is_committed() {
    let collisions = [
        "echo uno >a.txt",
        "cp a.txt ../a; echo uno >a.txt; git add a.txt; cp ../a a.txt",
        "rm a.txt",
        "git rm -q --cached a.txt; git commit -qm untrack",
    ];
    for work in collisions {
        let repo = Sandbox::with(&[("a.txt", LINES), ("b.txt", "")]);
        repo.report(&[["a.txt", "R", "one", "ONE"]]);
        repo.sh(work);
        let before = repo.state();
        assert_eq!(
            repo.walk("true", &[]).ok().stderr_has("hint:").fates(),
            ["wip-conflict"],
            "{work}"
        );
        assert_eq!(repo.state(), before);
    }
}

#[test]
fn environments_caches_and_agents_files_stay_in_place() {
    let stay = "ignored env/pyvenv.cfg env/lib/x web/node_modules/x cache/CACHEDIR.TAG cache/x \
        CLAUDE.md AGENTS.md .claude/settings.json data/big.csv";
    let work = format!(
        "mkdir -p .git/info; echo ignored >.git/info/exclude
        echo 'wip: {{leave: [\"data/**\"]}}' >.git-fix.yaml
        for f in {stay} goes; do mkdir -p $(dirname $f); echo x >$f; done"
    );
    survives(&work, &format!("cat {stay} && [ ! -e goes ]"));
}

#[test]
fn submodules_and_nested_repositories_are_untouched() {
    let work = "git init -q ../lib; (cd ../lib; echo 1 >f; git add f; git commit -qm 1)
        git submodule -q add ../lib sub; git commit -qm sub; git config submodule.recurse true
        (cd sub; echo 2 >f; git commit -qam 2; echo dirty >f; echo x >new); git add sub
        git init -q nested; echo x >nested/f; echo x >>b.txt";
    survives(work, "grep -q dirty sub/f && cat sub/new nested/f");
}

#[test]
fn what_only_an_uncommitted_gitignore_hides_stays_ignored() {
    let gate = "git check-ignore secret dir/key && ! find .git/fix | grep -e secret -e key";
    let work =
        "echo secret >.gitignore; echo key >dir/.gitignore; git add dir; touch secret dir/key";
    survives(work, gate);
}

#[test]
fn what_an_uncommitted_gitignore_hides_outlives_a_clean_after_a_crash() {
    let repo = Sandbox::with(&[("a.txt", LINES), (".gitignore", "*.o\n")]);
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    repo.sh("echo data/ >>.gitignore; mkdir data; echo precious >data/x; echo mine >notes");
    let before = repo.state();
    super::kill_walk(&repo);
    repo.sh("git clean -fdq; git fix recover");
    assert_eq!(repo.state(), before);
}

#[test]
fn a_huge_untracked_file_is_moved_and_never_read() {
    let repo = dirty();
    let huge = fs::File::create(repo.root.join("huge")).unwrap();
    huge.set_len(1 << 40).unwrap();
    repo.walk("[ ! -e huge ]", &[]).ok();
    let back = fs::metadata(repo.root.join("huge")).unwrap();
    assert_eq!((back.ino(), back.len()), (huge.metadata().unwrap().ino(), 1 << 40));
}

#[test]
fn a_file_that_is_rolled_back_or_restored_gets_a_new_mtime() {
    let repo = dirty();
    repo.report(&[["c.txt", "R", "one", "ONE"]]);
    repo.sh("touch -t 200101010000 *; touch -t 200201010000 ../then");
    assert_eq!(repo.walk("! grep ONE c.txt", &[]).ok().fates(), ["regression"]);
    assert_eq!(repo.sh("find * -newer ../then"), "a.txt\nb.txt\nc.txt\nnotes");
}

#[test]
fn a_gate_whose_script_is_untracked_is_told_so() {
    let repo = dirty();
    repo.script("check.sh", "true");
    let before = repo.state();
    for gate in ["./check.sh", "sh check.sh"] {
        repo.walk(gate, &[]).exits(2).stderr_has("cannot start because check.sh is untracked");
        assert_eq!(repo.state(), before);
    }
}

#[test]
fn an_untracked_file_that_the_gates_write_anew_is_kept_and_named() {
    let repo = dirty();
    repo.walk("echo log >notes", &[]).ok().stderr_has("notes changed while your work in it");
    assert_eq!((repo.read("notes"), kept(&repo)), ("log\n".into(), vec!["mine\n".into()]));
}

#[test]
fn keep_moves_nothing_and_defers_findings_in_dirty_files() {
    let repo = dirty();
    repo.report(&[["a.txt", "R", "one", "ONE"], ["c.txt", "R", "one", "ONE"]]);
    let ran = repo.walk("grep -q unstaged a.txt && cat notes", &["--wip", "keep"]).ok();
    assert_eq!(ran.fates(), ["wip-conflict", "fixed"]);
    assert_work_on(&repo, "one");
    assert!(repo.sh("git log -1").contains("Fix-Verified: dirty"));
}

#[test]
fn refuse_names_the_work_and_walks_a_clean_tree() {
    let repo = dirty();
    repo.walk("true", &["--wip", "refuse"]).exits(1).stderr_has("uncommitted work in a.txt");
    assert_work_on(&repo, "one");
    repo.commit_all();
    assert_eq!(repo.walk("true", &["--wip", "refuse"]).ok().fates(), ["fixed"]);
}

#[test]
fn another_writers_work_is_not_set_aside() {
    let repo = dirty();
    repo.sh("GIT_FIX_WRITER=other git fix claim b.txt");
    repo.walk("true", &[]).exits(1).stderr_has("--wip keep").stderr_has("--worktree");
    assert_work_on(&repo, "one");
    repo.walk("true", &["--wip", "keep"]).ok();
}

#[test]
fn an_operation_in_progress_is_refused_before_anything_is_touched() {
    for operation in ["merge side", "rebase side", "cherry-pick side", "revert HEAD~"] {
        let repo = Sandbox::with(&[("a.txt", LINES), ("b.txt", "0\n")]);
        repo.report(&[["a.txt", "R", "one", "ONE"]]);
        repo.sh(&format!(
            "git checkout -qb side; echo s >b.txt; git commit -qam s; git checkout -q main
            for n in 1 2; do echo $n >b.txt; git commit -qam $n; done
            git {operation} || echo x >notes"
        ));
        let before = repo.state();
        repo.walk("true", &[]).exits(1).stderr_has("is in progress");
        assert_eq!(repo.state(), before);
        assert!(!repo.exists(".git/fix/main/wip"));
    }
}

#[test]
fn a_full_disk_is_a_clear_error_and_costs_no_work() {
    let repo = dirty();
    repo.write("big.txt", "line\n".repeat(2000) + "old\n");
    repo.sh("git add big.txt; git commit -qm big big.txt; echo x >>big.txt");
    repo.report(&[["big.txt", "R", "line", "LINE"]]);
    let before = repo.state();
    // Writes fail from the first byte, in the snapshot, and in the journal.
    for blocks in [0, 4, 24] {
        let walk = "git-fix walk ../report.json --yes --test true";
        repo.run(&format!("trap '' XFSZ; ulimit -f {blocks}; {walk}"))
            .exits(128)
            .stderr_has("error:");
        repo.fix(&["recover"]).ok();
        assert_eq!(repo.state(), before, "{blocks}");
    }
}

#[test]
fn a_file_that_became_a_folder_comes_back_with_all_that_it_held() {
    let work =
        "rm c.txt; mkdir -p c.txt/node_modules c.txt/empty; touch c.txt/in c.txt/node_modules/x
        ls -di c.txt c.txt/empty >../inodes";
    let repo = survives(work, "[ -f c.txt ]");
    repo.sh("ls -di c.txt c.txt/empty | cmp - ../inodes");
}

#[test]
fn a_folder_that_became_a_file_comes_back_over_the_gates_bytecode() {
    survives(
        "rm -r dir; echo mine >dir",
        "mkdir -p dir/__pycache__ && touch dir/__pycache__/d.pyc",
    );
}

#[test]
fn a_submodule_that_is_staged_in_a_folders_place_stays_staged() {
    let work = "git init -q ../lib; (cd ../lib; echo theirs >d.txt; git add .; git commit -qm 1)
        git rm -qr dir; git submodule -q add ../lib dir";
    let repo = survives(work, "grep -q theirs dir/d.txt");
    repo.walk("true", &[]).ok();
    assert_eq!(repo.sh("git diff --cached --name-only | xargs"), ".gitmodules dir dir/d.txt");
    assert!(repo.sh("git log -1").contains("Fix-Verified: dirty"));
}

#[test]
fn folders_stay_where_they_are() {
    let work = "mkdir -p new/deep; touch new/deep/x; rm dir/d.txt; ls -di new/deep dir >../inodes";
    let same = "ls -di new/deep dir | cmp - ../inodes";
    survives(work, same).sh(same);
}

#[test]
fn a_folder_stays_when_a_fixers_file_in_it_is_rolled_back() {
    let repo = dirty();
    repo.write("../report.json", "- [A-1] [High] Wrong, `c.txt:1`");
    repo.sh("mkdir tests; touch tests/mine; ls -di tests >../inodes");
    let fixer = "echo BAD >tests/new; mkdir -p own/deep; echo x >own/deep/test_x";
    repo.walk("mkdir -p ../$$; [ ! -e tests/new ]", &["--fixer", fixer, "--attempts", "1"]).ok();
    repo.sh("ls -di tests | cmp - ../inodes; [ ! -e own ]");
}

#[test]
fn a_program_that_holds_a_file_open_keeps_writing_to_it() {
    let repo = dirty();
    repo.sh(
        "exec 7>>notes; git fix walk ../report.json --yes --test 'echo during >&7'; echo after >&7",
    );
    assert_eq!(repo.sh("uniq notes | xargs"), "mine during after");
}

#[test]
fn nothing_that_holds_work_is_open_to_others() {
    let repo = dirty();
    repo.sh("mkdir -m 700 private; echo SECRET >private/key; echo SECRET >>a.txt; chmod 600 a.txt");
    // Files below a folder that others cannot enter are left out.
    let open =
        "find .git/fix -type d ! -perm -001 -prune -o -type f -perm -004 -exec grep -l SECRET {} +";
    let gate = format!("{open} >>../open; echo newer >private/key");
    repo.walk(&gate, &[]).ok();
    assert_eq!(kept(&repo), ["SECRET\n"]);
    assert_eq!(repo.read("../open") + &repo.run(open).out, "");
}

#[test]
fn a_grandchild_of_a_gate_is_ended_before_the_rollback() {
    let repo = dirty();
    let late = "(while grep -q ONE a.txt; do :; done; echo late >>a.txt) & echo $! >../pid; false";
    assert_eq!(repo.walk(&on_trial(late), &[]).ok().fates(), ["regression"]);
    crate::sandbox::eventually("its end", || super::has_ended(&repo, "../pid"));
    assert_work_on(&repo, "one");
}
