//! Some of the stages before `land`, for a schedule that wants to know. Nothing here can commit.

use std::rc::Rc;

use super::{Pipeline, Staged};
use crate::agent::Task;
use crate::engine::prepare::{Formatted, Preparation, Prepared};
use crate::engine::test::{Tested, test};
use crate::engine::testing::{FailedTests, NewTest};
use crate::engine::{
    Candidate, Confirmation, Expect, OnRejection, ProbeHook, Proposal, Rejected, Trial, Waiver,
    judges,
};
use crate::error::Result;
use crate::gate::OnFailure;
use crate::rejection::Stop;

impl Pipeline<'_> {
    /// Whether a candidate would pass the gates. No hook runs, and nothing can land.
    pub fn probe(&mut self, candidate: &Candidate, on_failure: OnFailure) -> Result<Trial> {
        self.on_current_head(std::slice::from_ref(candidate), |this| {
            this.test_probe::<Formatted>(candidate, on_failure).map(drop)
        })
    }

    /// Whether these tests are no worse with a candidate, which may be empty. That is no pass.
    pub fn probe_narrowly(&mut self, candidate: &Candidate, tests: &FailedTests) -> Result<Trial> {
        self.on_current_head(std::slice::from_ref(candidate), |this| {
            let draft = this.build_whole::<Formatted>(candidate)?;
            let ran =
                this.tester.run_narrow(&mut this.workspace, (draft.tree(), draft.changes()), tests);
            ran.map_err(|stop| {
                stop.map_rejection(|it| Rejected::new(it, Vec::new(), String::new()))
            })
        })
    }

    /// `probe`, and whether the judges approve. They are not asked again about the same diff. The
    /// changes are held for `submit`, so that they can be read back if the run ends first.
    pub fn probe_with_judges(&mut self, candidate: &Candidate, hook: ProbeHook) -> Result<Trial> {
        self.hold(std::slice::from_ref(candidate))?;
        self.on_current_head(std::slice::from_ref(candidate), |this| match hook {
            ProbeHook::LeftOut => this.judge_probe::<Formatted>(candidate),
            ProbeHook::Run => this.judge_probe::<Prepared>(candidate),
        })
    }

    /// Runs the gates on a candidate that is meant to make them fail.
    pub fn probe_new_test(&mut self, candidate: &Candidate) -> Result<Trial<NewTest>> {
        self.on_current_head(std::slice::from_ref(candidate), |this| {
            let draft = this.build_whole::<Formatted>(candidate)?;
            let (workspace, tester) = (&mut this.workspace, &mut this.tester);
            let tried =
                tester.try_new_test(workspace, draft.tree(), draft.changes(), draft.files());
            tried.map_err(|stop| draft.blame(stop, workspace))
        })
    }

    /// Tests each commit of a series at once, in worktrees of ours. The results wait for `submit`.
    pub fn test_ahead(&mut self, series: &[Candidate]) -> Result<()> {
        self.catch_up()?;
        let (draft, _) = self.build::<Formatted>(series, OnRejection::Defer)?;
        self.tester.test_ahead(&mut self.workspace, &draft)?;
        self.workspace.roll_back().map(drop)
    }

    /// Asks the judges about an answer that changes nothing, with `earlier` laid out.
    pub fn judge_answer(&mut self, earlier: &[Rc<Proposal>], task: &Task) -> Result<(), Stop> {
        let laid = self.changes_below(earlier)?;
        let judged = judges::ask(&mut self.workspace, &self.approver.judges, &laid, task, "");
        self.workspace.roll_back()?;
        judged
    }

    /// `None` if nothing is left to test.
    fn test_probe<P: Preparation>(
        &mut self,
        candidate: &Candidate,
        on_failure: OnFailure,
    ) -> Staged<Option<Tested<P>>> {
        let draft = self.build_whole(candidate)?;
        if draft.commits().is_empty() {
            return Ok(None);
        }
        test(&mut self.workspace, &mut self.tester, draft, &Expect::NothingMore, on_failure)
            .map(Some)
    }

    fn judge_probe<P: Preparation>(&mut self, candidate: &Candidate) -> Staged<()> {
        let Some(tested) = self.test_probe::<P>(candidate, OnFailure::Blame)? else {
            return Ok(());
        };
        self.approver
            .approve(&mut self.workspace, tested, Waiver::None, &Confirmation::None)
            .map(drop)
    }
}
