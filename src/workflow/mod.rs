//! What each command does, a module each. Nothing here prints.
//!
//! A command that fixes gets its changes from `proposal`, has `schedule` put them through the
//! pipeline, and says what it wants of them. `run` is what those commands share.

pub mod absorb;
pub mod apply;
pub mod bug;
pub mod claim;
pub mod decide;
pub mod demo;
mod elsewhere;
pub mod guard;
pub mod lint;
pub mod listing;
pub mod one;
mod own_fix;
pub mod pass;
pub mod publish;
pub mod recover;
pub mod run;
pub mod since;
pub mod sources;
pub mod spec;
pub mod status;
pub mod step;
mod tidy;
mod uncommitted;
pub mod undo;
pub mod walk;

use elsewhere::Elsewhere;
