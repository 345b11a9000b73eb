//! A configured command's proposal: whatever changed while it ran.

use std::collections::BTreeSet;

use crate::engine::Pipeline;
use crate::error::Result;
use crate::process::Job;
use crate::rejection::{Cause, Rejection};
use crate::workspace::{Changes, watch};

pub struct Ran {
    /// They stay laid out until they are submitted or rejected.
    pub changes: Changes,
    /// Why they cannot be proposed, if the command failed or touched someone's work.
    pub rejection: Option<Rejection>,
}

/// Runs it on HEAD. `name` is what messages call it.
pub fn run(pipeline: &mut Pipeline<'_>, name: &str, job: Job) -> Result<Ran> {
    let workspace = &mut pipeline.workspace;
    workspace.follow_head()?;
    let watched = watch::run(
        workspace,
        &Changes::default(),
        watch::Purpose::Edit(&BTreeSet::new()),
        vec![job],
    )?;
    let finished = &watched.finished[0];
    let rejection = if finished.ended.succeeded() {
        watched.trespass()
    } else {
        let note = format!("the {name} command {}", finished.ended);
        Some(Rejection::new(Cause::CommandFailed, note).with_log(finished.log.clone()))
    };
    Ok(Ran { changes: watched.changes, rejection })
}
