//! What a command asks of one submission or probe, and the answer that it gets.

use super::{Confirmation, Expect, OnRejection, Rejected, Waiver};

/// What one submission asks for beyond the run's options.
#[derive(Debug, Clone, Default)]
pub struct Terms {
    pub expect: Expect,
    pub waiver: Waiver,
    pub confirmation: Confirmation,
    pub on_rejection: OnRejection,
}

/// Whether a probe runs the `pre-commit` hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProbeHook {
    LeftOut,
    Run,
}

pub enum Outcome {
    /// All of the series that was not rejected by itself has landed, or waits to.
    Landed,
    /// The files had every change already.
    Unchanged,
    /// Nothing has landed. This is the last rejection, which is on record as the terms say.
    Rejected(Box<Rejected>),
    /// The gates failed several proposals together. None is blamed, and nothing is recorded.
    FailedTogether(Box<Rejected>),
}

/// How some of the stages ended. A rejection is not on record yet.
pub enum Trial<T = ()> {
    Passed(T),
    Rejected(Box<Rejected>),
}
