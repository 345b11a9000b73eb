//! `--absorb` and `--fixup`: putting each fix into the commit that caused its finding.
//!
//! The run is a plain one, except that its commits wait and do not land. So its tree is that of a plain
//! run. Then the fixes are placed, and all lands with one move of the branch.
//!
//! | File | Job |
//! |---|---|
//! | `branch`, `versions` | Which commits may be rewritten; each file as they have it |
//! | `fix` | The run's fixes, one for each finding |
//! | `linting`, `first_commit`, `surroundings` | Linting earlier commits; the search for a finding's first; where that may skip |
//! | `authorship` | The commit that wrote a written finding's lines |
//! | `placing`, `placement` | Giving the fixes their commits; the history that this makes |
//! | `vetting`, `autosquash` | What speaks against that history; against `fixup!` commits for it |
//! | `shares`, `targets` | What the pipeline is given to land; what the user is shown |

mod authorship;
mod autosquash;
mod branch;
mod first_commit;
mod fix;
mod linting;
mod placement;
mod placing;
mod shares;
mod surroundings;
mod targets;
mod versions;
mod vetting;

use std::collections::BTreeSet;
use std::rc::Rc;

pub(super) use fix::Round;
pub use targets::{FORCE_PUSH, Targets};

use super::run::Context;
use super::since::{default_branch, merge_base};
use super::sources::Sources;
use super::walk::WalkOptions;
use crate::console::Attendance;
use crate::engine::{NO_HOOKS_HINT, Pipeline, Proposal, WaitingCommit};
use crate::error::{Error, Result};
use crate::policy::origin::Origin;
use crate::proposal::suggestion;
use crate::queue::Queue;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{Head, Repo};
use crate::schedule::Strategy;
use crate::text;
use crate::workspace::{Changes, Contents};
use autosquash::Rebase;
use branch::{Bounds, Branch};
use linting::{Linting, PastLinter};
use placement::Placement;
use placing::OnTop;
use targets::Place;
use versions::{Snapshot, Versions};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Absorb {
    Rewrite,
    Fixup,
}

impl Absorb {
    pub fn flag(self) -> &'static str {
        if self == Self::Fixup { "--fixup" } else { "--absorb" }
    }
}

/// How closely a placement is checked. Each has the checks of the one before.
#[derive(Clone, Copy)]
pub(super) enum Scrutiny<'t> {
    /// For a plan that nobody decides by. Its `fixup!` commits would squash.
    Outline,
    /// No commit gains a finding.
    Forecast,
    /// It ends in these files, which were tested. The gates run if the strategy says so.
    Landing(&'t Contents),
}

pub(super) struct Absorber<'a> {
    repo: &'a Repo,
    how: Absorb,
    strategy: Strategy,
    setup: Option<&'a str>,
    bounds: Bounds,
    linting: Linting<'a>,
}

impl<'a> Absorber<'a> {
    /// `None` for a plain run. The `queue` was made from the files of `seen_in`, which has today's settings.
    pub fn open(
        context: Context<'a>,
        (options, sources): (&WalkOptions, &Sources),
        (seen_in, queue): (&Repo, &Queue),
        head: &Head,
    ) -> Result<Option<Self>> {
        let (repo, Some(how)) = (context.repo, options.absorb) else { return Ok(None) };
        let (reference, default_branch) = match (&options.since, default_branch(repo)) {
            (Some(since), default) => (since.clone(), default.ok()),
            (None, Ok(default)) => (default.clone(), Some(default)),
            (None, Err(error)) => return Err(without_base(error)),
        };
        let merge_base = merge_base(repo, &reference, head)?;
        let bounds = Bounds { merge_base, default_branch, is_only_new: options.since.is_some() };
        let linted = BTreeSet::from_iter(queue.items.iter().filter_map(|item| item.path.as_ref()));
        let past =
            |linter| PastLinter::new(seen_in, bounds.merge_base, (linter, sources.format), &linted);
        let linting =
            Linting::new(context, sources.linters.iter().map(past).collect::<Result<_>>()?);
        let (strategy, setup) = (options.strategy, context.config.setup.as_deref());
        Ok(Some(Self { repo, how, strategy, setup, bounds, linting }))
    }

    /// Where the fixes of these findings would go. No formatter or gate runs.
    pub fn plan(
        &mut self,
        head: &Head,
        (queue, indexes): (&Queue, &[usize]),
        scrutiny: Scrutiny<'_>,
    ) -> Result<Targets> {
        let proposal = |&index: &usize| match queue.items[index].finding.suggestion {
            Some(_) => suggestion::of(queue, index),
            None => Proposal::of_files(queue.summary(index), Origin::Fixer, Changes::default()),
        };
        let proposals = Vec::from_iter(indexes.iter().map(proposal).map(Rc::new));
        let (rounds, mut on_top) = ([Round::new(queue, &proposals, false)], OnTop::new());
        let versions = self.versions(head, &rounds)?;
        let placement = self
            .settle(&versions, &rounds, &mut on_top, scrutiny, None)
            .or_else(|it| Err(refusal(it.rejection()?)))?;
        let placed = placement.targets().map(|(fix, at)| (&fix.finding, Place::In(at)));
        let left = rounds[0]
            .fixes
            .iter()
            .filter_map(|it| Some((&it.finding, Place::OnTop(on_top.get(it.key())?))));
        let ending = (Vec::new(), self.needs_force_push(&placement)?);
        Ok(Targets::new(self.how, &versions.branch, placed.chain(left), ending))
    }

    /// For the start of a run.
    pub fn plan_for(
        &mut self,
        context: Context<'_>,
        head: &Head,
        taken: (&Queue, &[usize]),
    ) -> Result<Targets> {
        let is_asked = context.options.attendance != Attendance::Unattended;
        self.plan(head, taken, if is_asked { Scrutiny::Forecast } else { Scrutiny::Outline })
    }

    /// Lands the commits that wait, whose fixes are those of the `rounds`. `None` if the branch or
    /// one of their files has changed meanwhile, and they must be submitted again.
    pub fn land(
        &mut self,
        pipeline: &mut Pipeline<'_>,
        rounds: &[Round],
    ) -> Result<Option<Targets>> {
        match self.try_to_land(pipeline, rounds) {
            Ok(targets) => Ok(Some(targets)),
            Err(Stop::HeadMoved) => pipeline.workspace.roll_back().map(|_| None),
            Err(Stop::Rejected(rejection)) if rejection.cause == Cause::WipConflict => Ok(None),
            Err(Stop::Rejected(rejection)) => {
                pipeline.workspace.console.show_log(rejection.log.as_deref());
                Err(refusal(rejection))
            }
            Err(Stop::Failed(error)) => Err(error),
        }
    }

    fn try_to_land(
        &mut self,
        pipeline: &mut Pipeline<'_>,
        rounds: &[Round],
    ) -> Result<Targets, Stop> {
        let tested = pipeline.changes_to_land()?;
        let tested = tested.iter().map(|(path, it)| (path.clone(), it.new.clone())).collect();
        let (head, waiting) = (pipeline.workspace.head().clone(), pipeline.waiting_commits());
        let (versions, mut on_top) = (self.versions(&head, rounds)?, OnTop::new());
        let placement = self.settle(
            &versions,
            rounds,
            &mut on_top,
            Scrutiny::Landing(&tested),
            Some(pipeline),
        )?;
        let (branch, needs_force_push) = (&versions.branch, self.needs_force_push(&placement)?);
        let names = || autosquash::names(self.repo, branch, self.bounds.merge_base);
        let fixups = (self.how == Absorb::Fixup).then(names).transpose()?;
        let arrangement =
            shares::arrange(&placement, (rounds, &on_top), &waiting, fixups.as_deref())?;
        if self.strategy == Strategy::Each {
            vetting::test_commits_on_top(pipeline, &arrangement, self.setup)?;
        }
        // Another branch may have been made meanwhile, or an edit.
        pipeline.changes_to_land()?;
        if *pipeline.workspace.head() != head
            || self.bounds.own_commits(self.repo, &head)?.0.len() != branch.tip()
        {
            return Err(Stop::HeadMoved);
        }
        let emptied = if self.how == Absorb::Rewrite { placement.emptied()? } else { Vec::new() };
        let rewritten = pipeline.land_waiting(&arrangement)?;
        for subject in emptied.into_iter().map(|at| text::one_line(&branch.commits[at].subject)) {
            let warning =
                format!("'{subject}' had nothing but what is fixed, and is now an empty commit");
            pipeline.workspace.console.warn(&warning);
        }
        let places = shares::places(&placement, &arrangement);
        let findings = waiting.iter().flat_map(WaitingCommit::findings);
        let places = findings.filter_map(|it| Some((it, *places.get(&it.subject.key)?)));
        Ok(Targets::new(self.how, branch, places, (rewritten, needs_force_push)))
    }

    fn versions(&self, head: &Head, rounds: &[Round]) -> Result<Versions<'a>> {
        let fixes = rounds.iter().flat_map(|round| &round.fixes);
        let branch = Branch::read(self.repo, head, &self.bounds)?;
        Versions::new(self.repo, branch, &fixes.flat_map(|fix| fix.paths()).collect())
    }

    /// Places the fixes, and leaves ever more `on_top` until nothing speaks against the rest.
    fn settle<'f>(
        &mut self,
        versions: &'f Versions<'a>,
        rounds: &'f [Round],
        on_top: &mut OnTop,
        scrutiny: Scrutiny<'_>,
        mut pipeline: Option<&mut Pipeline<'_>>,
    ) -> Result<Placement<'f, 'a>, Stop> {
        let tip = versions.branch.tip();
        loop {
            let mut placement = placing::place(
                (versions, &mut self.linting),
                rounds,
                on_top,
                pipeline.as_deref_mut(),
            )?;
            let mut last = placement.history[tip].clone();
            if let Scrutiny::Landing(tested) = scrutiny {
                let fixes = rounds.iter().flat_map(|it| &it.fixes);
                let left = fixes.filter(|it| on_top.contains_key(it.key()));
                let (open, mut done) =
                    (BTreeSet::from_iter(left.flat_map(|it| it.paths())), tested.clone());
                done.retain(|path, _| !open.contains(path));
                placement.end_in(&done)?;
                last = Snapshot::new(tip, tested.clone());
            }

            let mut culprits = Vec::new();
            if self.how == Absorb::Fixup {
                culprits = Rebase::new(&placement).culprits()?;
            }
            if culprits.is_empty() && !matches!(scrutiny, Scrutiny::Outline) {
                culprits = vetting::gained_findings(&placement, &mut self.linting, &last)?;
            }
            if let Some(pipeline) =
                pipeline.as_deref_mut().filter(|_| self.strategy == Strategy::Each)
                && culprits.is_empty()
            {
                culprits = vetting::broken_commits(&placement, pipeline, self.setup)?;
            }
            if culprits.is_empty() {
                return Ok(placement);
            }
            on_top.extend(culprits);
        }
    }

    fn needs_force_push(&self, placement: &Placement<'_, '_>) -> Result<bool> {
        let first = placement.first_target().filter(|_| self.how == Absorb::Rewrite);
        first.map_or(Ok(false), |at| {
            self.repo.may_be_pushed(placement.versions.branch.commits[at].id)
        })
    }
}

/// For the lack of a default branch, which `--all` does not make up for here.
pub(super) fn without_base(error: Error) -> Error {
    Error { hints: Vec::new(), ..error }.hint("say where the branch starts with `--since REF`")
}

/// For a run whose branch keeps changing.
pub(super) fn overtaken() -> Error {
    refusal(Rejection::new(Cause::Stale, "the branch kept changing while the fixes were placed"))
}

fn refusal(Rejection { cause, note, hint, .. }: Rejection) -> Error {
    let code = if cause.is_hook() { "hook-failed" } else { "changed-meanwhile" };
    let error = Error::refused(code, format!("nothing was committed: {note}"));
    let way_out = if cause.is_hook() { NO_HOOKS_HINT } else { "run the command again" };
    hint.into_iter().fold(error, Error::hint).hint(way_out)
}
