//! Several test runs at once, each commit on top of those before it, as in a merge queue. The
//! commits are those of a serial run.

use super::{Session, serial};
use crate::engine::{Candidate, Pipeline};
use crate::error::Result;

/// `setup` prepares each worktree.
pub fn land_all(
    session: &mut Session<'_, '_>,
    candidates: &[Candidate],
    jobs: usize,
    setup: Option<&str>,
) -> Result<()> {
    if candidates.len() > 1 {
        let Pipeline { tester, workspace, .. } = session.pipeline;
        tester.open_worktrees(workspace, jobs.min(candidates.len()) - 1, setup)?;
    }
    let mut rest = candidates;
    while !rest.is_empty() {
        let window = &rest[..jobs.min(rest.len())];
        session.start_all(window);
        session.pipeline.test_ahead(window)?;
        let regressed = session.regressed().len();
        for candidate in window {
            serial::land(session, candidate)?;
            rest = &rest[1..];
            // What was tested on top of a bad fix says nothing.
            if session.regressed().len() > regressed {
                break;
            }
        }
    }
    Ok(())
}
