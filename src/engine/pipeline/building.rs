//! From candidates to a draft: `admit` and `prepare` for each, on top of those before it.

use super::{MOST_HOOK_REJECTIONS, Pipeline, Staged};
use crate::engine::admit::{LeftOut, admit};
use crate::engine::apply::Applier;
use crate::engine::draft::Draft;
use crate::engine::prepare::{Preparation, Preparer};
use crate::engine::{Candidate, Cohesion, OnRejection, Proposed, Rejected};
use crate::error::Result;
use crate::hook::Hooks;
use crate::policy::origin::Origin;
use crate::process::signal;
use crate::rejection::Stop;
use crate::repo::HookName;

impl Pipeline<'_> {
    /// Admits and prepares each candidate on top of those before it.
    pub(super) fn build<P: Preparation>(
        &mut self,
        series: &[Candidate],
        on_rejection: OnRejection,
    ) -> Result<(Draft<P>, LeftOut)> {
        let mut draft = self.waiting_draft().map_or(Draft::on(self.workspace.tree()), Draft::after);
        let mut left_out = LeftOut::default();
        let proposals = series.iter().flat_map(|candidate| &candidate.proposals);
        let paths = proposals.clone().flat_map(|it| it.paths());
        self.tester.extend_baseline(&mut self.workspace, paths.clone())?;
        if series.len() > 1 && !proposals.clone().any(|it| matches!(it.origin, Origin::Revert(_))) {
            // It spares a try for each commit, which is where a rejection will count.
            self.formatters
                .try_on(&mut self.workspace, paths)
                .or_else(|it| it.rejection().map(drop))?;
        }
        let versions = Vec::from_iter(proposals.filter_map(|it| match &it.proposed {
            Proposed::Versions(changes) => Some(changes),
            _ => None,
        }));
        let has_hook = Hooks::has_any(self.workspace.repo, &[HookName::PreCommit]);
        self.rules.gates = self.tester.usable_gates();
        let mut hook_rejections = 0;
        for candidate in series {
            signal::check()?;
            if on_rejection == OnRejection::Abandon && !left_out.rejected.is_empty() {
                break;
            }
            let files =
                Applier::new(&mut self.workspace, &self.landed.suggestions, draft.applied());
            let Some(admitted) = admit(files, &mut self.rules, candidate, &mut left_out)? else {
                continue;
            };
            let (proposals, offered) =
                (admitted.proposals().cloned().collect(), admitted.changes().clone());
            let mut preparer = Preparer {
                workspace: &mut self.workspace,
                rules: &mut self.rules,
                formatters: &mut self.formatters,
                hooks: self.settings.hooks,
                below: draft.changes(),
            };
            let prepared = P::make(&mut preparer, admitted);
            versions.iter().filter(|_| has_hook).try_for_each(|it| self.workspace.take_over(it))?;
            let Err(stop) = prepared.and_then(|it| draft.push(&mut self.workspace, it)) else {
                continue;
            };
            let rejection = stop.rejection()?;
            hook_rejections += usize::from(rejection.cause.is_hook());
            left_out.rejected.push(*Rejected::new(rejection, proposals, offered.diff()));
            // Recording these ends the run, so the hook is spared the rest.
            if hook_rejections == MOST_HOOK_REJECTIONS && draft.commits().is_empty() {
                break;
            }
        }
        Ok((draft, left_out))
    }

    /// For a probe, where a refused proposal is a rejection like any other if it takes its commit along.
    pub(super) fn build_whole<P: Preparation>(
        &mut self,
        candidate: &Candidate,
    ) -> Staged<Draft<P>> {
        let (draft, mut left_out) =
            self.build(std::slice::from_ref(candidate), OnRejection::Defer)?;
        match left_out.rejected.pop().filter(|_| candidate.cohesion == Cohesion::Inseparable) {
            Some(rejected) => Err(Stop::Rejected(rejected.into())),
            None => Ok(draft),
        }
    }
}
