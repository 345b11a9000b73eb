//! Rules, each enforced on what a change or a commit really holds.

pub mod change;
pub mod guard;
pub mod pass;
