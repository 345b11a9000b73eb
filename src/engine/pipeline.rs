//! Running candidates through the stages, for the length of one run.
//!
//! Only `submit` can write a commit. Whichever way it or a probe ends, nothing stays laid out. When
//! someone else commits meanwhile, the baseline is taken again and the stages start again.

use std::rc::Rc;

use super::admit::{LeftOut, admit};
use super::apply::{Applied, Applier, editable};
use super::approve::Approver;
use super::draft::Draft;
use super::format::Formatters;
use super::land::{Landed, Lander};
use super::prepare::{Formatted, NO_HOOKS_HINT, Preparation, Prepared, Preparer};
use super::recorder::Recorder;
use super::rules::Rules;
use super::test::{Tested, test};
use super::testing::{FailedTests, NewTest, Tester};
use super::{
    Candidate, Cohesion, Confirmation, Expect, HookUse, News, OnRejection, Outcome,
    PipelineOptions, ProbeHook, Proposal, Proposed, Rejected, SignOff, Terms, Trial, Waiver,
    judges,
};
use crate::agent::Task;
use crate::console::Console;
use crate::error::{Error, Result};
use crate::finding::AppliedSuggestions;
use crate::gate::OnFailure;
use crate::hook::Hooks;
use crate::path::RepoPath;
use crate::policy::origin::Origin;
use crate::process::signal;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{HookName, Oid};
use crate::text;
use crate::workspace::{BaseFiles as _, Changes, Content, Contents, Site, Workspace};

/// A busy neighbour must not keep a run on one fix for ever.
const MOST_HEAD_MOVES: usize = 3;
/// After this many in a row, the hooks probably reject whatever they are shown.
const MOST_HOOK_REJECTIONS: usize = 3;

type Staged<T> = Result<T, Stop<Box<Rejected>>>;

/// How one pass of `submit` over its series ended, unless a single commit or proposal is to blame.
enum Pass {
    Done(Option<Landed>, LeftOut),
    FailedTogether(Box<Rejected>),
}

/// What has landed in this run.
#[derive(Default)]
struct Totals {
    commits: usize,
    untested: usize,
    /// With those that earlier runs landed.
    suggestions: AppliedSuggestions,
    hook_rejections_since: usize,
}

/// What the stages are told of the run's options.
struct Settings {
    hooks: HookUse,
    sign_off: Option<String>,
}

pub struct Pipeline<'r> {
    pub workspace: Workspace<'r>,
    pub tester: Tester,
    rules: Rules<'r>,
    formatters: Formatters,
    approver: Approver,
    recorder: Recorder<'r>,
    settings: Settings,
    landed: Totals,
}

impl<'r> Pipeline<'r> {
    /// Sets work aside, takes the baseline, lets `work` use the pipeline, and puts everything back
    /// however that ends. `landed` are the suggestions that HEAD has already.
    pub fn run<T>(
        site: Site<'r>,
        console: &'r dyn Console,
        options: PipelineOptions,
        landed: AppliedSuggestions,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Site { checkout: repo, lock, .. } = site;
        let rules = Rules::new(repo, console, &options)?;
        let tester = Tester::new(options.tests, &lock.run)?;
        let sign_off = (options.sign_off == SignOff::Add).then(|| repo.sign_off()).transpose()?;
        let mut pipeline = Self {
            workspace: Workspace::open(site, console, options.workspace)?,
            tester,
            rules,
            formatters: Formatters::new(options.formatters),
            approver: Approver::new(options.judges),
            recorder: Recorder::new(repo, lock.run.clone()),
            settings: Settings { hooks: options.hooks, sign_off },
            landed: Totals { suggestions: landed, ..Totals::default() },
        };
        let result = pipeline.catch_up().and_then(|()| work(&mut pipeline));
        pipeline.workspace.close(lock, result)
    }

    /// Names the run in the ledger.
    pub fn run_name(&self) -> &str {
        &self.recorder.run
    }

    pub fn commits(&self) -> usize {
        self.landed.commits
    }

    /// How many fixes have landed with `Fix-Verified: none`.
    pub fn untested_fixes(&self) -> usize {
        self.landed.untested
    }

    pub fn landed_suggestions(&self) -> &AppliedSuggestions {
        &self.landed.suggestions
    }

    /// What has been recorded since the last call.
    pub fn take_news(&mut self) -> Vec<News> {
        self.recorder.news.drain(..).collect()
    }

    /// Makes a commit of each candidate, if the last one passes the gates.
    pub fn submit(&mut self, series: &[Candidate], terms: &Terms) -> Result<Outcome> {
        self.recorder.hold(series)?;
        let outcome = self.submit_until_settled(series.to_vec(), terms)?;
        self.recorder.release().map(|()| outcome)
    }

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

    /// What those of the proposals that are admitted change on top of `below`, and why the others are
    /// not. Nothing is written or recorded.
    pub fn admit(
        &mut self,
        below: &Applied,
        proposals: &[Rc<Proposal>],
    ) -> Result<(Applied, Vec<Rejected>)> {
        self.rules.gates = self.tester.usable_gates();
        let (files, mut left_out) = (
            Applier::new(&mut self.workspace, &self.landed.suggestions, below),
            LeftOut::default(),
        );
        let admitted = admit(files, &mut self.rules, &Candidate::to_try(proposals), &mut left_out)?;
        Ok((admitted.map(|it| it.into_pieces().2).unwrap_or_default(), left_out.rejected))
    }

    /// These changes from HEAD, as the formatters leave them. They may stay laid out.
    pub fn format(&mut self, changes: &Changes) -> Result<Contents, Stop> {
        self.formatters.format(&mut self.workspace, &Changes::default(), changes)
    }

    /// `probe`, and whether the judges approve. They are not asked again about the same diff. The
    /// changes are held for `submit`, so that they can be read back if the run ends first.
    pub fn probe_with_judges(&mut self, candidate: &Candidate, hook: ProbeHook) -> Result<Trial> {
        self.recorder.hold(std::slice::from_ref(candidate))?;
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
        let laid = self.changes_of(&[], earlier)?;
        let judged = judges::ask(&mut self.workspace, &self.approver.judges, &laid, task, "");
        self.workspace.roll_back()?;
        judged
    }

    /// Moves the branch back to `commit`, if the series of reverts gives its tree.
    pub fn rewind(&mut self, reverts: &[Candidate], commit: Oid) -> Result<Outcome> {
        let (draft, mut left_out) = self.build::<Prepared>(reverts, OnRejection::Defer)?;
        if let Some(rejected) = left_out.rejected.pop() {
            return Ok(Outcome::Rejected(rejected.into()));
        }
        let records = self.lander().rewind(&draft, commit)?;
        self.recorder.news.push_back(News::Landed(records));
        self.recorder.news.extend(left_out.already_made.into_iter().map(News::AlreadyMade));
        Ok(Outcome::Landed)
    }

    /// Rolls back and records what failed a probe, or never became a candidate.
    pub fn reject(&mut self, mut rejected: Box<Rejected>, on_rejection: OnRejection) -> Result<()> {
        rejected.overwritten.extend(self.workspace.roll_back()?);
        self.recorder.reject(rejected, on_rejection)
    }

    /// What `proposals` would change on top of HEAD and `earlier`. No rule is checked.
    pub fn changes_of(
        &mut self,
        earlier: &[Rc<Proposal>],
        proposals: &[Rc<Proposal>],
    ) -> Result<Changes, Stop> {
        self.workspace.follow_head()?;
        let below = self.apply(&Applied::default(), earlier)?;
        Ok(self.apply(&below, proposals)?.changes)
    }

    /// A file's text on top of HEAD and `laid`, if a fix may edit it.
    pub fn text(&mut self, laid: &Changes, path: &RepoPath) -> Result<Content, Stop> {
        let content = match laid.get(path) {
            Some(change) => change.new.clone(),
            None => self.workspace.read(path)?,
        };
        Ok(editable(path, content)?)
    }

    fn apply(&mut self, below: &Applied, proposals: &[Rc<Proposal>]) -> Result<Applied, Stop> {
        let mut files = Applier::new(&mut self.workspace, &self.landed.suggestions, below);
        for proposal in proposals {
            let changes = files.changes_of(proposal)?;
            files.accept(proposal, changes);
        }
        Ok(files.finish())
    }

    /// Takes up others' commits, and has a baseline for HEAD as it then is.
    fn catch_up(&mut self) -> Result<()> {
        self.workspace.follow_head()?;
        self.tester.ensure_baseline(&mut self.workspace)
    }

    /// Runs `stages` until they end with HEAD where it was when they began, and rolls back.
    fn on_current_head<T>(
        &mut self,
        series: &[Candidate],
        mut stages: impl FnMut(&mut Self) -> Staged<T>,
    ) -> Result<Trial<T>> {
        for _ in 0..MOST_HEAD_MOVES {
            self.catch_up()?;
            match stages(self) {
                Ok(value) => return self.workspace.roll_back().map(|_| Trial::Passed(value)),
                Err(Stop::Rejected(mut rejected)) => {
                    rejected.overwritten = self.workspace.roll_back()?;
                    return Ok(Trial::Rejected(rejected));
                }
                Err(Stop::HeadMoved) => drop(self.workspace.roll_back()?),
                Err(Stop::Failed(error)) => return Err(error),
            }
        }
        let note =
            format!("someone else committed {MOST_HEAD_MOVES} times while it was being tested");
        let rejection = Rejection::new(Cause::Stale, note)
            .hint("run the command again when the branch is quiet, or use `--worktree`");
        let proposals: Vec<_> = series.iter().flat_map(|it| it.proposals.clone()).collect();
        let diff = proposals.iter().filter_map(|it| it.files()).map(Changes::diff).collect();
        Ok(Trial::Rejected(Rejected::new(rejection, proposals, diff)))
    }

    /// A commit that the judges, the user or a message hook reject is taken out, and the rest of the
    /// series goes through the stages again.
    fn submit_until_settled(
        &mut self,
        mut series: Vec<Candidate>,
        terms: &Terms,
    ) -> Result<Outcome> {
        let mut outcome = Outcome::Unchanged;
        while !series.is_empty() {
            match self.on_current_head(&series, |this| this.run_stages(&series, terms))? {
                Trial::Passed(Pass::Done(landed, left_out)) => {
                    return self.finish(landed, left_out, terms, outcome);
                }
                Trial::Passed(Pass::FailedTogether(rejected)) => {
                    return Ok(Outcome::FailedTogether(rejected));
                }
                Trial::Rejected(rejected) if terms.on_rejection == OnRejection::Abandon => {
                    return Ok(Outcome::Rejected(rejected));
                }
                Trial::Rejected(mut rejected) => {
                    take_out(&mut series, &mut rejected);
                    outcome = self.record_rejection(rejected, terms)?;
                }
            }
        }
        Ok(outcome)
    }

    fn run_stages(&mut self, series: &[Candidate], terms: &Terms) -> Staged<Pass> {
        self.tester.forget_failure();
        let (draft, mut left_out) = self.build::<Prepared>(series, terms.on_rejection)?;
        if terms.on_rejection == OnRejection::Abandon && !left_out.rejected.is_empty() {
            return Err(Stop::Rejected(left_out.rejected.swap_remove(0).into()));
        }
        if draft.commits().is_empty() {
            self.workspace.check_head()?;
            return Ok(Pass::Done(None, left_out));
        }
        let on_failure = if is_one_suspect(series) { OnFailure::Blame } else { OnFailure::Report };
        let tested =
            match test(&mut self.workspace, &mut self.tester, draft, &terms.expect, on_failure) {
                Err(Stop::Rejected(rejected)) if on_failure == OnFailure::Report => {
                    return Ok(Pass::FailedTogether(rejected));
                }
                tested => tested?,
            };
        let approved = self.approver.approve(
            &mut self.workspace,
            tested,
            terms.waiver,
            &terms.confirmation,
        )?;
        Ok(Pass::Done(Some(self.lander().land(approved)?), left_out))
    }

    /// Admits and prepares each candidate on top of those before it.
    fn build<P: Preparation>(
        &mut self,
        series: &[Candidate],
        on_rejection: OnRejection,
    ) -> Result<(Draft<P>, LeftOut)> {
        let (mut draft, mut left_out) = (Draft::on(self.workspace.tree()), LeftOut::default());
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
    fn build_whole<P: Preparation>(&mut self, candidate: &Candidate) -> Staged<Draft<P>> {
        let (draft, mut left_out) =
            self.build(std::slice::from_ref(candidate), OnRejection::Defer)?;
        match left_out.rejected.pop().filter(|_| candidate.cohesion == Cohesion::Inseparable) {
            Some(rejected) => Err(Stop::Rejected(rejected.into())),
            None => Ok(draft),
        }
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

    fn lander(&mut self) -> Lander<'_, 'r> {
        Lander {
            workspace: &mut self.workspace,
            rules: &self.rules,
            hooks: self.settings.hooks,
            sign_off: self.settings.sign_off.as_deref(),
            run: &self.recorder.run,
        }
    }

    /// What was left out is recorded only now, since it may be stale only on top of what has landed.
    fn finish(
        &mut self,
        landed: Option<Landed>,
        left_out: LeftOut,
        terms: &Terms,
        mut outcome: Outcome,
    ) -> Result<Outcome> {
        let has_landed = landed.is_some();
        if let Some(Landed { records, commits, untested, suggestions }) = landed {
            self.tester.raise_baseline(self.workspace.tree());
            self.formatters.follow(self.workspace.tree());
            self.landed.commits += commits;
            self.landed.untested += untested;
            self.landed.suggestions.absorb(suggestions);
            self.landed.hook_rejections_since = 0;
            self.recorder.news.push_back(News::Landed(records));
            outcome = Outcome::Landed;
        }
        self.recorder.news.extend(left_out.already_made.into_iter().map(News::AlreadyMade));
        for rejected in left_out.rejected {
            if has_landed {
                self.recorder.reject(rejected.into(), terms.on_rejection)?;
            } else {
                outcome = self.record_rejection(rejected.into(), terms)?;
            }
        }
        Ok(outcome)
    }

    /// Ends the run once hooks have rejected several fixes with no commit in between.
    fn record_rejection(&mut self, rejected: Box<Rejected>, terms: &Terms) -> Result<Outcome> {
        self.recorder.reject(rejected.clone(), terms.on_rejection)?;
        let is_settled = matches!(self.recorder.news.back(), Some(News::Rejected(..)));
        self.landed.hook_rejections_since +=
            usize::from(is_settled && rejected.rejection.cause.is_hook());
        if self.landed.hook_rejections_since < MOST_HOOK_REJECTIONS {
            return Ok(Outcome::Rejected(rejected));
        }
        let fixes = text::count(MOST_HOOK_REJECTIONS, "fix");
        let problem = format!("the repository's hooks rejected {fixes} in a row");
        Err(Error::refused("hook-rejects-all", problem).hint(NO_HOOKS_HINT))
    }
}

/// Whether a failure of the series leaves no doubt about whose it is.
fn is_one_suspect(series: &[Candidate]) -> bool {
    matches!(series, [only] if only.proposals.len() == 1 || only.cohesion == Cohesion::Inseparable)
}

/// Takes the rejected proposals out of the series. Those that cannot go on without them join them.
fn take_out(series: &mut Vec<Candidate>, rejected: &mut Rejected) {
    let blamed: std::collections::HashSet<_> = rejected.proposals.iter().map(Rc::as_ptr).collect();
    let is_blamed = |proposal: &Rc<Proposal>| blamed.contains(&Rc::as_ptr(proposal));
    for candidate in series.iter_mut().filter(|it| it.proposals.iter().any(is_blamed)) {
        candidate.proposals.retain(|proposal| !is_blamed(proposal));
        if candidate.cohesion == Cohesion::Inseparable {
            rejected.proposals.append(&mut candidate.proposals);
        }
    }
    series.retain(|candidate| !candidate.proposals.is_empty());
}
