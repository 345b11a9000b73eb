//! Mount points, a git dir on another disk, and names that ignore case.

use super::{LINES, assert_work_on, dirty, on_trial};
use crate::sandbox::{Sandbox, fixture};
use crate::speed::verified;

const WALK: &str = "git fix walk ../report.json --yes --test";

/// Runs a script that may mount things, which nobody else sees.
fn with_mounts(repo: &Sandbox, script: &str) -> String {
    repo.write("../script", script);
    repo.run("unshare -rm sh -e ../script").ok().err
}

#[test]
#[ignore = "needs user namespaces"]
fn a_mount_point_and_files_on_another_mount_stay_in_place() {
    let repo = dirty();
    let said = with_mounts(&repo, &format!(
        "touch stub; mount --bind stub stub; mkdir volume; mount -t tmpfs none volume; exec 7>volume/db
        {WALK} 'ls stub volume/db && [ ! -e notes ]'; echo after >&7; grep -q after volume/db"
    ));
    assert!(said.contains("stub, volume/db cannot be moved"), "{said}");
    assert_work_on(&repo, "ONE");
    assert_eq!(verified(&repo, "HEAD"), "dirty");
}

/// The repository, with its git dir on another file system for as long as the second value lives.
fn with_git_dir_elsewhere() -> (Sandbox, tempfile::TempDir) {
    let (repo, disk) = (dirty(), tempfile::tempdir_in("/dev/shm").unwrap());
    repo.sh(&format!("mv .git {0}/git; echo 'gitdir: {0}/git' >.git", disk.path().display()));
    (repo, disk)
}

#[test]
#[ignore = "needs /dev/shm"]
fn work_is_held_on_its_own_file_system() {
    let (repo, _disk) = with_git_dir_elsewhere();
    repo.sh(&format!("exec 7>>notes; {WALK} '[ ! -e notes ] && echo during >&7'; echo after >&7"));
    assert_eq!(
        repo.sh("uniq notes | xargs; echo mine >notes; ls -A .. | grep held || :"),
        "mine during after"
    );
    assert_work_on(&repo, "ONE");
    assert_eq!(verified(&repo, "HEAD"), "each");
}

#[test]
#[ignore = "needs /dev/shm"]
fn work_that_is_held_there_outlives_a_crash_and_a_collision() {
    let (repo, _disk) = with_git_dir_elsewhere();
    let gate = on_trial("echo newer >notes; kill -9 $PPID");
    repo.sh(&format!("exec 7>>notes; ! {WALK} '{gate}'; git clean -fdxq -e notes; git fix recover; echo after >&7"));
    assert_eq!(
        repo.sh("cat notes $(git rev-parse --git-dir)/fix/kept/*/notes | xargs"),
        "newer mine after"
    );
    assert_eq!(repo.read("b.txt"), format!("{LINES}edited\n"));
}

#[test]
#[ignore = "needs cc and glibc"]
fn a_rename_that_changes_only_letter_case_comes_back() {
    let renames = [
        ("Read.md", "git mv Read.md READ.md", "READ.md"),
        ("READ.md", "git mv READ.md Read.md", "Read.md"),
        ("Read.md", "mv Read.md x; mv x READ.md", "READ.md"),
    ];
    for (old, rename, new) in renames {
        let repo = Sandbox::with(&[("a.txt", LINES), (old, "old\n")]);
        repo.report(&[["a.txt", "R", "one", "ONE"]]);
        repo.sh(&format!("cc -shared -fPIC -o ../any-case.so {}", fixture("any-case.c").display()));
        repo.sh(&format!("git config core.ignoreCase true; {rename}; echo mine >>{new}"));
        let state = "export LD_PRELOAD=~/any-case.so; cat read.md; ls; git status --porcelain";
        let before = repo.sh(state);
        repo.sh(&format!("export LD_PRELOAD=~/any-case.so; {WALK} '! grep -q mine read.md'"));
        assert_eq!((repo.sh(state), repo.commits()), (before, 2), "{rename}");
    }
}
