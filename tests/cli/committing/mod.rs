//! `publish`, claims and the guard, in a checkout that several writers share.

mod claims;
mod differential;
mod file_systems;
mod guard;
mod hooks;
mod installing;
mod layouts;
mod like_git;
mod managers;
mod messages;
mod naming;
mod parts;
mod publishing;
mod refusals;
mod scopes;
mod stashing_hooks;
mod writers;

use crate::sandbox::{Ran, Sandbox};

/// `a` is edited, and another writer has staged an edit of `b`.
fn shared() -> Sandbox {
    let repo = Sandbox::with(&[("a", "a\n"), ("b", "b\n"), ("sub/c", "c\n")]);
    repo.sh("echo mine >>a; echo theirs >>b; git add b");
    repo
}

/// The files of the last commit.
fn last(repo: &Sandbox) -> String {
    repo.sh("git diff-tree -r --root --no-commit-id --name-only HEAD | xargs")
}

fn message(repo: &Sandbox) -> String {
    repo.sh("git log -1 --format=%B")
}

fn status(repo: &Sandbox) -> String {
    repo.sh("git --no-optional-locks status --porcelain")
}

/// Runs a script that must leave HEAD, the index and the files as they were.
#[track_caller]
fn inert(repo: &Sandbox, script: &str) -> Ran {
    let before = repo.state();
    let ran = repo.run(script);
    assert_eq!(repo.state(), before, "{script}\n{ran:?}");
    assert_eq!(repo.sh("ls .git | grep '[.]lock$' || true"), "");
    ran
}

/// The first whole command in a refusal.
#[track_caller]
fn offered(ran: &Ran) -> String {
    let command =
        ran.err.lines().find_map(|line| line.find(": git fix publish ").map(|at| &line[at + 2..]));
    command.unwrap_or_else(|| panic!("no command is offered\n{ran}")).to_owned()
}

fn git_is_at_least(repo: &Sandbox, minor: u32) -> bool {
    repo.sh("git version | cut -d. -f2").parse::<u32>().unwrap() >= minor
}
