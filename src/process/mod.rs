//! The only code that starts commands, and the home of every Unix-only call.
//!
//! duct starts every command, and captures and waits for it. Ending a process group is done here.
//!
//! - `exec`: helper programs such as git, with their output in memory.
//! - `job`: other people's commands, with a log, a time limit and a recorded process group.
//! - `finished`: how a job ended, and its log.
//! - `capture`: keeping the start and the end of a job's output.
//! - `invocation`: the program, arguments, folder and environment of either.
//! - `relocation`: a command's paths, for another worktree.
//! - `group`: ending a process group, also that of a run which died.
//! - `ancestors`: the commands that started this one.
//! - `signal`: putting signals off until work can stop safely.
//! - `notifier`: being told what is written in a folder.
//! - `os`: file and terminal facts.

pub mod ancestors;
mod capture;
mod exec;
mod finished;
mod group;
mod invocation;
mod job;
mod notifier;
pub mod os;
mod relocation;
pub mod signal;

pub use exec::{Exec, Output, Running};
pub use finished::{Ended, Finished, tail};
pub use group::Group;
pub use job::{DEFAULT_TIMEOUT, Environment, Job, Watch};
pub use notifier::Notifier;
pub use relocation::relocated;

/// Set for everything that a run starts, so that a fixer cannot start another run.
pub const ROLE: &str = "GIT_FIX_ROLE";

/// Does `work` for every item at once, and gives the results in order. It gets the item's number.
pub fn side_by_side<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(usize, I) -> crate::error::Result<T> + Sync,
) -> crate::error::Result<Vec<T>> {
    std::thread::scope(|scope| {
        let work = &work;
        let start = |(number, item)| scope.spawn(move || work(number, item));
        let threads: Vec<_> = items.into_iter().enumerate().map(start).collect();
        let ended = threads.into_iter().map(std::thread::ScopedJoinHandle::join);
        ended.map(|ended| ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}
