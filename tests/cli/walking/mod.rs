//! The walk: its commits, its queue, its hooks and its refusals.

mod commits;
mod demo;
mod hooks;
mod input;
mod queue;

use crate::sandbox::Sandbox;

pub const NO_BAD: &str = "! grep -rq BAD --exclude-dir=.git .";

/// Three fixes, of which the second fails `NO_BAD`.
pub fn three_fixes() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\n"), ("b.txt", "three\n")]);
    repo.report(&[
        ["a.txt", "R1", "one", "ONE"],
        ["a.txt", "R1", "two", "BAD"],
        ["b.txt", "R2", "three", "THREE"],
    ]);
    repo
}
