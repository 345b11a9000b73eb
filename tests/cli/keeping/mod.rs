//! Uncommitted work through walks, crashes and undo.

mod agents;
pub mod crash;
mod crashes;
mod damage;
mod dependencies;
mod encodings;
mod file_systems;
mod git_meanwhile;
mod isolating;
mod linters;
mod meanwhile;
mod random;
mod recovery;
mod stashing;
mod undoing;

use std::os::unix::process::CommandExt as _;
use std::path::Path;
use std::process::{Child, Stdio};

use crate::sandbox::{BINARY, Sandbox, eventually, files_in};

const LINES: &str = "one\ntwo\nthree\nfour\nfive\nsix\n";

/// One fix, in `a.txt`, which is half staged. `b.txt` is edited and `notes` is untracked.
fn dirty() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", LINES), ("b.txt", LINES), ("c.txt", LINES)]);
    repo.report(&[["a.txt", "R", "one", "ONE"]]);
    repo.sh("echo staged >>a.txt; git add a.txt; echo unstaged >>a.txt");
    repo.sh("echo edited >>b.txt; echo mine >notes");
    repo
}

/// Asserts that the work of `dirty` is there, under this first line of `a.txt`.
#[track_caller]
fn assert_work_on(repo: &Sandbox, first: &str) {
    let text = LINES.replace("one", first);
    assert_eq!(repo.sh("git show HEAD:a.txt") + "\n", text);
    assert_eq!(repo.sh("git show :a.txt"), format!("{text}staged"));
    assert_eq!(repo.read("a.txt"), format!("{text}staged\nunstaged\n"));
    assert_eq!(repo.read("b.txt") + &repo.read("notes"), format!("{LINES}edited\nmine\n"));
}

/// A gate that runs `script` the first time that it sees the fix of `dirty`.
fn on_trial(script: &str) -> String {
    format!("if grep -q ONE a.txt && mkdir ../once 2>/dev/null; then {script}; fi")
}

/// Kills a walk while its fix is on trial.
fn kill_walk(repo: &Sandbox) {
    assert_eq!(repo.walk(&on_trial("kill -9 $PPID"), &[]).code, None);
}

/// A walk whose gate waits, with the fix on trial, until `../go` exists.
fn waiting_walk(repo: &Sandbox, stderr: Stdio) -> Child {
    let gate = on_trial("while [ -d ../once ] && [ ! -e ../go ]; do sleep 0.02; done");
    let mut walk = repo.command(BINARY);
    walk.args(["walk", "../report.json", "--yes", "--test", &gate]);
    let child = walk.process_group(0).stdout(Stdio::null()).stderr(stderr).spawn().unwrap();
    eventually("the gate", || repo.exists("../once"));
    child
}

/// The texts of the versions that were kept aside.
fn kept(repo: &Sandbox) -> Vec<String> {
    let dir = repo.root.join(".git/fix/kept");
    let files = if Path::exists(&dir) { files_in(&dir) } else { Default::default() };
    files.into_values().map(|bytes| String::from_utf8(bytes).unwrap()).collect()
}

/// A zombie has ended, though nobody may ever collect it.
fn has_ended(repo: &Sandbox, pid_file: &str) -> bool {
    let state = repo.run(&format!("ps -o stat= -p $(cat {pid_file})"));
    assert_eq!(state.err, "");
    state.out.trim().is_empty() || state.out.contains('Z')
}
