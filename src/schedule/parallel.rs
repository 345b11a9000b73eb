//! Several test runs at once, each commit on top of those before it, as in a merge queue. The
//! commits are those of a serial run, which is what one job gives.

use super::Session;
use crate::engine::{Candidate, Pipeline};
use crate::error::Result;

/// For `jobs` test runs at once. `setup` prepares each worktree.
pub fn open_worktrees(
    session: &mut Session<'_, '_>,
    jobs: usize,
    setup: Option<&str>,
) -> Result<()> {
    let Pipeline { tester, workspace, .. } = session.pipeline;
    if jobs > 1 { tester.open_worktrees(workspace, jobs - 1, setup) } else { Ok(()) }
}

/// `land` deals with one candidate, an empty one too, and `after` is then called with its place.
pub fn land_all(
    session: &mut Session<'_, '_>,
    candidates: &[Candidate],
    jobs: usize,
    mut land: impl FnMut(&mut Session<'_, '_>, &Candidate) -> Result<()>,
    mut after: impl FnMut(&mut Session<'_, '_>, usize) -> Result<()>,
) -> Result<()> {
    let (is_full, mut tested_ahead) = (|it: &&Candidate| !it.proposals.is_empty(), 0_usize);
    for (at, candidate) in candidates.iter().enumerate() {
        if jobs > 1 && tested_ahead == 0 && is_full(&candidate) {
            let window =
                Vec::from_iter(candidates[at..].iter().filter(is_full).take(jobs).cloned());
            session.start_all(&window);
            session.pipeline.test_ahead(&window)?;
            tested_ahead = window.len();
        }
        let regressed = session.regressed().len();
        land(session, candidate)?;
        tested_ahead = tested_ahead.saturating_sub(usize::from(is_full(&candidate)));
        let commits = session.pipeline.commits_that_passed();
        after(session, at)?;
        // What was tested on top of a bad fix, or without a commit in between, says nothing.
        if session.regressed().len() > regressed || session.pipeline.commits_that_passed() > commits
        {
            tested_ahead = 0;
        }
    }
    Ok(())
}
