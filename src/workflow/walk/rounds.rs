//! Walking the findings, and reviewing again while that helps. A later round does not try again what
//! has failed, and the walk ends when a round commits nothing or a tree repeats.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use super::prompt::{self, Ending, Prompt};
use super::survivors::{self, offer};
use super::{WalkOptions, Walked, unattended};
use crate::config::WipMode;
use crate::console::{Attendance, Choice};
use crate::error::Result;
use crate::finding::{Reason, Safety, Severity, Status};
use crate::ledger::Key;
use crate::queue::input::Input;
use crate::queue::{Decision, Item, Queue, display};
use crate::repo::Repo;
use crate::schedule::Session;
use crate::text;
use crate::workflow::own_fix::OwnFixes;
use crate::workflow::run::{Context, Run, RunSummary, files_of};
use crate::workflow::since::Since;
use crate::workflow::sources::Sources;
use crate::workspace::{CheckoutKind, WorkHandling};

/// Unless `--rounds` says otherwise: those in which a fixer works or a reviewer is asked, which cost
/// money, and those for a linter whose suggestions never end.
const AGENT_ROUNDS: usize = 3;
const MOST_ROUNDS: usize = 100;

const IN_THE_CHECKOUT: &str =
    "run in the checkout, one at a time; the fixers still work side by side";

/// What a later round may do.
pub(super) struct Allowance {
    /// The user says whether there is one.
    pub is_asked: bool,
    pub may_walk: bool,
    /// For a fixer or a reviewer.
    pub may_pay: bool,
}

pub(super) struct Rounds<'a> {
    pub run: &'a Run<'a>,
    pub options: &'a WalkOptions,
    pub sources: &'a Sources,
    since: Option<Since<'a>>,
    own_fixes: OwnFixes<'a>,
    /// Of all the rounds so far.
    pub summary: RunSummary,
    has_quit: Cell<bool>,
}

impl<'a> Rounds<'a> {
    pub fn new(run: &'a Run<'a>, options: &'a WalkOptions, sources: &'a Sources) -> Result<Self> {
        let since = options.since(run.context, &run.checkout.head()?)?;
        let is_asked = run.context.options.attendance == Attendance::Attended;
        let own_fixes =
            OwnFixes::new(run.context, if is_asked { Safety::Unsafe } else { options.accepted });
        let (summary, has_quit) = Default::default();
        Ok(Self { run, options, sources, since, own_fixes, summary, has_quit })
    }

    /// The findings of the first round, and where the files are that a linter has seen.
    pub fn first_queue(&self) -> Result<(Queue, &'a Repo)> {
        let (Context { repo, console, .. }, options) = (self.run.context, self.options);
        // A report was made from the user's files, while a linter can be run where the fixes go.
        let is_linted = self.sources.reports.is_empty() && !self.sources.linters.is_empty();
        let seen_in = if is_linted { self.run.tree_to_fix()? } else { repo };
        self.name_unused_settings()?;
        let queue = self.load(seen_in, self.sources.read(seen_in, console)?)?;
        options.check_reports(&queue)?;
        options.check_authors(self.run.context, &queue)?;
        Ok((queue, seen_in))
    }

    /// Each round is a session of its own, whose fixes land as they pass.
    pub fn run(mut self, mut queue: Queue) -> Result<Walked> {
        self.summary = self.round(&mut queue, &HashSet::new())?;
        let left = self.later_rounds(&mut queue).unwrap_or_else(|error| {
            self.summary.stopped = Some(error);
            None
        });
        self.end(queue, left)
    }

    /// `left` says what there was no further round for.
    pub fn end(mut self, mut queue: Queue, left: Option<String>) -> Result<Walked> {
        let (repo, options) = (self.run.context.repo, self.options);
        if let Some(feature) = &options.feature {
            while !self.has_ended()
                && self.is_attended()
                && let Some(next) = self.settle_criticals(&mut queue)?
            {
                self.add(next);
            }
            if !self.has_ended() || queue.items.iter().any(Item::is_open_critical) {
                feature.end(repo, &queue)?;
            }
        }
        let mut walked = options.conclude(self.run.context, queue, self.summary)?;
        walked.hints.extend(left);
        walked.hints.extend(
            self.has_quit.get().then(|| "run the same command again to carry on from here".into()),
        );
        Ok(walked)
    }

    pub(super) fn load(&self, seen_in: &Repo, inputs: Vec<Input>) -> Result<Queue> {
        let (branch, console) = (self.run.checkout.head()?, self.run.context.console);
        let mut queue = Queue::load_for(seen_in, &branch, inputs, console)?;
        queue.trusted.clone_from(&self.options.filter.trusted);
        self.since.iter().try_for_each(|since| since.mark(seen_in, &mut queue))?;
        // An id that was named may be of an earlier round.
        let selected = self.options.filter.select(&queue).unwrap_or_default();
        self.own_fixes.add_to(&mut queue, &selected, seen_in).map(|()| queue)
    }

    /// Counts a later session in, and gives its commits.
    fn add(&mut self, later: RunSummary) -> usize {
        let commits = later.commits;
        self.summary.add(later);
        commits
    }

    /// Gives what to say of the findings that were left for want of another round.
    fn later_rounds(&mut self, queue: &mut Queue) -> Result<Option<String>> {
        let (Context { repo, console, config, agents, .. }, options) =
            (self.run.context, self.options);
        let (mut trees, mut commits) =
            (HashSet::<_>::from_iter(self.summary.from_tree), self.summary.commits);
        for round in 2.. {
            if commits == 0 || self.has_ended() {
                break;
            }
            let is_new_tree = trees.insert(repo.tree_of(self.run.checkout.head()?.commit)?);
            let Allowance { is_asked, may_walk, may_pay } = self.allowance(round, is_new_tree);
            let has_review = may_pay
                && !agents.bill.is_used_up()
                && queue.items.iter().any(|item| item.finding.written.is_some());
            let review = config.review.as_deref().filter(|_| has_review);
            let question = if review.is_some() { "Review again" } else { "Run the linter again" };
            if (review.is_none() && self.sources.linters.is_empty())
                || (is_asked && !console.confirm(question)?)
            {
                break;
            }
            // Even if no round follows, this shows whether the fixes worked, and what is left.
            if may_walk {
                console.note(&format!("\nround {round}"));
            }
            let old = std::mem::replace(queue, self.review_again(review)?);
            let taken_back = self.take_back(&old, queue, may_walk)?;
            let mut passed_over = self.passed_over(&old, queue, review.is_some());
            passed_over.extend(taken_back.iter().cloned());
            let untried = self.untried(queue, &passed_over)?;
            if !may_walk || self.summary.stopped.is_some() {
                let is_at_limit = is_new_tree && options.limit.is_none() && !untried.is_empty();
                let left = is_at_limit.then(|| what_is_left(queue, &untried, round - 1));
                // The last round's queue says why each finding is left, if it has them all.
                if taken_back.is_empty() && open_count(queue) <= open_count(&old) {
                    *queue = old;
                }
                return queue.remember(repo).map(|()| left);
            }
            let untried = untried.iter().map(|&index| &queue.items[index]);
            let for_fixer = Vec::from_iter(
                untried
                    .filter(|it| !may_pay && !it.has_suggestion_for(options.accepted))
                    .map(Item::key),
            );
            passed_over.extend(for_fixer.iter().cloned());
            let next = self.round(queue, &passed_over)?;
            commits = self.add(next);
            if commits == 0 && !for_fixer.is_empty() {
                let left = Vec::from_iter(for_fixer.iter().filter_map(|key| queue.index_of(key)));
                return Ok(Some(what_is_left(queue, &left, AGENT_ROUNDS)));
            }
        }
        Ok(None)
    }

    pub(super) fn allowance(&self, round: usize, is_new_tree: bool) -> Allowance {
        let options = self.options;
        let is_within = |usual| {
            is_new_tree && options.limit.is_none() && round <= options.rounds.unwrap_or(usual)
        };
        let is_asked = self.is_attended() && options.rounds.is_none() && options.limit.is_none();
        let may_pay = is_within(if is_asked { MOST_ROUNDS } else { AGENT_ROUNDS });
        Allowance { is_asked, may_walk: is_within(MOST_ROUNDS), may_pay }
    }

    /// What a round would take up.
    pub(super) fn untried(&self, queue: &Queue, passed_over: &HashSet<Key>) -> Result<Vec<usize>> {
        let mut selected = self.options.filter.select(queue)?;
        selected.retain(|&index| {
            passed_over.is_empty() || !passed_over.contains(&queue.items[index].key())
        });
        Ok(self.options.take_up(self.run.context, queue, &selected))
    }

    /// Before the linter runs, since with other settings it may find nothing.
    fn name_unused_settings(&self) -> Result<()> {
        let Context { config, options, .. } = self.run.context;
        let configured = config.gates.iter().filter(|_| options.tests.is_empty()).map(|it| &it.run);
        let commands = self.sources.linters.iter().map(|it| &it.command).chain(&options.tests);
        let commands = Vec::from_iter(commands.chain(configured).map(String::as_str));
        self.run.name_unused_settings(self.run.context.isolates()?.is_some(), &commands)
    }

    pub(super) fn has_ended(&self) -> bool {
        self.summary.stopped.is_some() || self.has_quit.get()
    }

    fn is_attended(&self) -> bool {
        self.run.context.options.attendance == Attendance::Attended
    }

    /// Walks a queue once, but for the findings that are `passed_over`.
    fn round(&self, queue: &mut Queue, passed_over: &HashSet<Key>) -> Result<RunSummary> {
        self.round_with(queue, passed_over, |session, taken| self.walk(session, taken))
    }

    pub(super) fn walk(&self, session: &mut Session<'_, '_>, taken: &[usize]) -> Result<()> {
        let (context, options) = (self.run.context, self.options);
        let groups = options.groups(session.queue, taken);
        if !self.is_attended() {
            return unattended::walk(session, context, options, &groups);
        }
        let ending = Prompt { session, context, options }.walk(&groups);
        ending.map(|ending| self.has_quit.set(ending == Ending::Quit))
    }

    /// `walk` gets a session, and the findings to take up in it.
    pub(super) fn round_with(
        &self,
        queue: &mut Queue,
        passed_over: &HashSet<Key>,
        mut walk: impl FnMut(&mut Session<'_, '_>, &[usize]) -> Result<()>,
    ) -> Result<RunSummary> {
        let (context, options) = (self.run.context, self.options);
        queue.reconcile(context.repo, context.console)?;
        display::introduce(queue, &options.filter.select(queue)?, context.console);
        let mut taken = self.untried(queue, passed_over)?;
        if taken.is_empty() {
            return queue.remember(context.repo).map(|()| RunSummary::default());
        }
        let (mut pipeline, total) =
            (options.pipeline_options(context, queue, files_of(queue, &taken))?, taken.len());
        let are_side_by_side = options.jobs > 1
            && !options.for_fixer(context.agents, queue, &taken).is_empty()
            && context.options.checkout == CheckoutKind::Users;
        let work = |session: &mut Session<'_, '_>| {
            session.queue.remember(context.repo)?;
            options.feature.iter().try_for_each(|feature| feature.begin(context.repo))?;
            let walked = walk(session, &taken);
            // Should another session follow, it has nothing of what did not land.
            taken.retain(|&index| options.absorb.is_some() || !session.progress.is_done(index));
            walked.and_then(|()| session.scan_tree())
        };
        if are_side_by_side {
            match context.options.wip_mode(context.config) {
                None => {
                    pipeline.workspace.work = WorkHandling::SetAsideAll;
                    let otherwise = (pipeline, &*format!("they {IN_THE_CHECKOUT}"));
                    return self
                        .run
                        .with_session_isolated_if_possible(queue, otherwise, total, work);
                }
                Some(WipMode::Isolate) => {}
                Some(_) => context.console.note(&format!("the gates {IN_THE_CHECKOUT}")),
            }
        }
        self.run.with_session(queue, pipeline, total, work)
    }

    /// Takes back the last round's fixes whose findings are still in `queue`, and gives those findings.
    fn take_back(&mut self, old: &Queue, queue: &mut Queue, may_walk: bool) -> Result<Vec<Key>> {
        let survivors =
            survivors::find([old, queue], &HashMap::new(), self.options.accepted, may_walk);
        if !survivors.is_empty() {
            queue.remember(self.run.context.repo)?;
            let (summary, removed) =
                survivors::take_back(self.run, self.options, queue, &survivors)?;
            self.add(summary);
            self.summary.commits -= removed;
            if self.summary.stopped.is_none() {
                *queue = self.review_again(None)?;
            }
        }
        Ok(survivors)
    }

    /// The findings that are not worth another try: the last round dealt with them, and nothing is new.
    pub(super) fn passed_over(
        &self,
        old: &Queue,
        queue: &Queue,
        is_reviewed: bool,
    ) -> HashSet<Key> {
        let is_settled = |item: &&Item| {
            let earlier = old.index_of(&item.key()).map(|index| &old.items[index]);
            earlier.is_some_and(|earlier| {
                earlier.state.status != Status::Fixed
                    && earlier.state.reason != Some(Reason::Stale)
                    && (self.is_attended()
                        || item.state.status != Status::Pending
                        || item.state.note.is_some())
                    && (offer(earlier) == offer(item) || item.state.reason == Some(Reason::User))
            })
        };
        let mut passed_over =
            HashSet::from_iter(queue.items.iter().filter(is_settled).map(Item::key));
        if is_reviewed && !queue.items.iter().any(Item::is_open_critical) {
            let written = queue.items.iter().filter(|item| item.finding.written.is_some());
            passed_over.extend(written.map(Item::key));
        }
        passed_over
    }

    /// What the linters and the `review` command say now, and what earlier rounds have fixed.
    fn review_again(&self, review: Option<&str>) -> Result<Queue> {
        let Context { repo, console, .. } = self.run.context;
        let seen_in = if review.is_some() { self.run.checkout } else { self.run.tree_to_fix()? };
        let linters = Sources { reports: Vec::new(), pull_request: None, ..self.sources.clone() };
        let mut inputs = linters.read(seen_in, console)?;
        let reviewed =
            review.map(|it| Input::review(seen_in, it, self.sources.write_back, console));
        inputs.extend(reviewed.transpose()?);
        for mut earlier in Input::last_walked(repo)? {
            earlier.origin.superseded |= earlier.origin.file.is_none() || review.is_some();
            inputs.push(earlier);
        }
        self.load(seen_in, inputs)
    }

    /// Offers the ways out while criticals are open. `None` when there is nothing more to do.
    fn settle_criticals(&self, queue: &mut Queue) -> Result<Option<RunSummary>> {
        let open = queue.open_criticals();
        if open.is_empty() || !self.run.context.console.can_ask() {
            return Ok(None);
        }
        let choices = [
            Choice::new('w', "walk", "walk them again"),
            Choice::new('s', "skip", "skip each, with a reason"),
            Choice::new('q', "quit", "stop here"),
        ];
        let question = format!(
            "{} open. Walk again, skip each, or stop",
            text::count(open.len(), "critical finding")
        );
        match self.run.context.console.choose(&question, &choices)? {
            Some('w') => {
                let milder = queue
                    .items
                    .iter()
                    .filter(|item| item.finding.severity != Severity::Critical)
                    .map(Item::key)
                    .collect();
                self.round(queue, &milder).map(Some)
            }
            Some('s') => {
                for index in open {
                    self.run.context.console.note(&queue.items[index].describe());
                    let skip = prompt::ask_excuse(self.run.context.console)?
                        .map(|why| queue.decide(index, Decision::Skip, &why))
                        .transpose()?;
                    queue.enter(self.run.context.repo, skip.as_slice())?;
                }
                Ok(Some(RunSummary::default()))
            }
            _ => Ok(None),
        }
    }
}

fn open_count(queue: &Queue) -> usize {
    queue.items.iter().filter(|item| item.state.status.is_open()).count()
}

pub(super) fn what_is_left(queue: &Queue, untried: &[usize], rounds: usize) -> String {
    let places = untried.iter().map(|&index| &queue.items[index]);
    let places =
        places.map(|item| text::words(&[&item.place(), &item.label().unwrap_or_default()]));
    format!(
        "stopped after {} with {} left untried: {}; walk again, or raise `--rounds`",
        text::count(rounds, "round"),
        text::count(untried.len(), "finding"),
        text::some_of(places)
    )
}
