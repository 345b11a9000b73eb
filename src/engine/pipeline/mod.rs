//! Running candidates through the stages, for the length of one run.
//!
//! Only `submit` can write a commit. Whichever way it or a probe ends, nothing stays laid out. When
//! someone else commits meanwhile, the baseline is taken again and the stages start again.
//!
//! `building` makes a draft of candidates, `probing` tries one, and `submitting` lands it.
//! `waiting` puts that off until the end of the run.

mod building;
mod probing;
mod submitting;
mod waiting;

use std::rc::Rc;

pub use waiting::WaitingCommit;

use super::admit::{LeftOut, admit};
use super::apply::{Applied, Applier, editable};
use super::approve::Approver;
use super::format::Formatters;
use super::recorder::Recorder;
use super::rules::Rules;
use super::testing::Tester;
use super::{
    Candidate, HookUse, News, OnRejection, PipelineOptions, Proposal, Rejected, SignOff, Trial,
};
use crate::console::Console;
use crate::error::Result;
use crate::finding::AppliedSuggestions;
use crate::path::RepoPath;
use crate::policy::change::Protection;
use crate::rejection::{Cause, Rejection, Stop};
use crate::workspace::{BaseFiles as _, Changes, Content, Contents, Site, Workspace};
use waiting::Waiting;

/// A busy neighbour must not keep a run on one fix for ever.
const MOST_HEAD_MOVES: usize = 3;
/// After this many in a row, the hooks probably reject whatever they are shown.
const MOST_HOOK_REJECTIONS: usize = 3;

type Staged<T> = Result<T, Stop<Box<Rejected>>>;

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
    /// `None` if commits land as they pass.
    waiting: Option<Waiting>,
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
            waiting: None,
        };
        let result = pipeline.catch_up().and_then(|()| work(&mut pipeline));
        pipeline.workspace.close(lock, result)
    }

    /// Names the run in the ledger.
    pub fn run_name(&self) -> &str {
        &self.recorder.run
    }

    pub fn protection(&self) -> &Protection {
        &self.rules.protection
    }

    pub fn judges_have_a_budget(&self) -> bool {
        self.approver.judges.iter().any(|judge| judge.bill.has_budget())
    }

    /// Whether the budget allows for the judges that it needs. If not, the user is told.
    pub fn can_afford(&self, proposal: &Proposal) -> bool {
        let mut judges = self.approver.judges.iter().filter(|_| proposal.origin.is_judged());
        judges.all(|judge| judge.bill.allows_more(self.workspace.console))
    }

    pub fn commits(&self) -> usize {
        self.landed.commits
    }

    /// With those that wait to land.
    pub fn commits_that_passed(&self) -> usize {
        self.landed.commits + self.waiting.as_ref().map_or(0, |it| it.candidates.len())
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

    /// Rolls back and records what failed a probe, or never became a candidate.
    pub fn reject(&mut self, mut rejected: Box<Rejected>, on_rejection: OnRejection) -> Result<()> {
        rejected.overwritten.extend(self.workspace.roll_back()?);
        self.recorder.reject(rejected, on_rejection)
    }

    /// What `proposals` would change on top of the changes below them. No rule is checked.
    pub fn changes_of(
        &mut self,
        earlier: &[Rc<Proposal>],
        proposals: &[Rc<Proposal>],
    ) -> Result<Changes, Stop> {
        let below = self.applied_with(earlier)?;
        Ok(self.apply(&below, proposals)?.changes)
    }

    /// From HEAD to the files that the next fix starts from: the commits that wait, and `earlier`.
    pub fn changes_below(&mut self, earlier: &[Rc<Proposal>]) -> Result<Changes, Stop> {
        self.applied_with(earlier).map(|applied| applied.changes)
    }

    fn applied_with(&mut self, earlier: &[Rc<Proposal>]) -> Result<Applied, Stop> {
        self.workspace.follow_head()?;
        self.renew_waiting()?;
        let mut below = self.waiting_draft().map(|it| it.applied().clone()).unwrap_or_default();
        below.then(self.apply(&below, earlier)?);
        Ok(below)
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
        self.tester.ensure_baseline(&mut self.workspace)?;
        self.renew_waiting()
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
                    if !self.is_waiting_stale()? {
                        return Ok(Trial::Rejected(rejected));
                    }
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
}
