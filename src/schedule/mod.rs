//! In what order candidates go through the pipeline, and how many at a time: a file for each way.
//!
//! A schedule only chooses what to submit or probe next, so it can change how long a run takes, and
//! never what a commit has passed.
//!
//! | File | Schedule |
//! |---|---|
//! | `serial` | One commit to a test run |
//! | `batch` | Many commits to a test run, and a search for the first bad one |
//! | `parallel` | Several test runs at once |
//! | `search` | The part of one commit that passes |
//! | `largest/`, `diff` | The same where the parts may need each other; a diff's hunks by that |
//! | `bisect` | The first of many fixes that some tests fail with |
//! | `retry`, `prove` | A fixer's attempts at one finding; a failing test before the fix |
//! | `fixing`, `ahead` | One finding of a walk by those; several fixers at once |
//!
//! They work through a [`Session`], which keeps the queue and the user up to date.

mod ahead;
pub mod batch;
pub mod bisect;
mod budget;
pub mod diff;
mod fixing;
pub mod largest;
pub mod parallel;
mod progress;
pub mod prove;
pub mod retry;
pub mod search;
pub mod serial;
mod session;

pub use ahead::Ahead;
pub use fixing::{Evidence, Fixing};
pub use progress::Progress;
pub use session::Session;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Strategy {
    /// One test run for each commit
    #[default]
    Each,
    /// Test many commits at once, and search for the bad ones only on a failure
    Batch,
}
