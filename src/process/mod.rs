//! The only code that starts commands, and the home of every Unix-only call.

mod exec;
mod group;
mod job;
pub mod os;
pub mod signal;

pub use exec::{Exec, Output, Running};
pub use group::Group;
pub use job::{DEFAULT_TIMEOUT, Ended, Finished, Job, Watch, tail};

/// Set for everything that a run starts, so that a fixer cannot start another run.
pub const ROLE: &str = "GIT_FIX_ROLE";
