//! Linting and fixing until nothing changes, with nothing committed.
//!
//! Each round has the fixes of one run of the linters, made on those of the rounds before. When a fix is
//! dropped, the rounds after it are made again, since they may have needed it. `vetting` drops
//! what the linters show to be wrong, and `outcome` says what became of each finding.

mod outcome;
mod vetting;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::rule::{Rule, RuleOrder};
use super::scanner::{Scan, Scanner};
use super::step::Step;
use crate::engine::{Applied, FindingSummary, Pipeline, Proposal, Proposed, Rejected};
use crate::error::Result;
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::process::signal;
use crate::proposal::suggestion;
use crate::queue::{Item, Queue};
use crate::rejection::{Cause, Rejection};
use crate::repo::Oid;
use crate::workflow::absorb;
use crate::workspace::Changes;

struct Round {
    scan: Scan,
    /// From HEAD to the files that the linters saw.
    below: Changes,
    steps: Vec<Step>,
    /// What the steps change, or with none the formatters.
    changes: Changes,
    /// The findings of the round before that went away with others' fixes, and the rules of those.
    vanished: Vec<(FindingSummary, Rule)>,
}

struct Dropped {
    rejection: Rejection,
    diff: String,
}

pub(super) struct Fixes<'a> {
    scanner: &'a Scanner<'a>,
    /// Never empty.
    rounds: Vec<Round>,
    /// The tree that the rounds start from. `None` if the first did not see just that.
    made_on: Option<Oid>,
    /// A scan of uncommitted work, whose findings may be in no commit.
    of_work: Option<Queue>,
    pub order: RuleOrder,
    dropped: HashMap<Key, Rc<Dropped>>,
    /// How many fixes a round may make in a file that several have broken together.
    limits: HashMap<RepoPath, usize>,
}

impl Round {
    fn of(scan: Scan, below: Changes) -> Self {
        Self { scan, below, steps: Vec::new(), changes: Changes::default(), vanished: Vec::new() }
    }

    fn tip(&self) -> Changes {
        let mut tip = self.below.clone();
        tip.then(self.changes.clone());
        tip
    }

    fn proposals(&self) -> Vec<Rc<Proposal>> {
        self.steps.iter().map(|step| step.proposal.clone()).collect()
    }

    /// Applies the steps, and takes out those that are not admitted.
    fn apply(&mut self, pipeline: &mut Pipeline<'_>) -> Result<Vec<Rejected>> {
        let (applied, refused) =
            pipeline.admit(&Applied::of(self.below.clone()), &self.proposals())?;
        let left_out =
            HashSet::<_>::from_iter(refused.iter().flat_map(|it| &it.proposals).map(Rc::as_ptr));
        self.steps.retain(|step| !left_out.contains(&Rc::as_ptr(&step.proposal)));
        self.changes = applied.changes;
        Ok(refused)
    }
}

impl<'a> Fixes<'a> {
    pub fn new(scanner: &'a Scanner<'a>, first: Scan, tree: Oid) -> Self {
        let (order, dropped, limits) = Default::default();
        let (rounds, made_on) = (vec![Round::of(first, Changes::default())], Some(tree));
        let made_on = made_on.filter(|_| !scanner.saw_work());
        Self { scanner, rounds, made_on, of_work: None, order, dropped, limits }
    }

    fn last(&self) -> &Round {
        &self.rounds[self.rounds.len() - 1]
    }

    /// From HEAD to the files with every fix.
    pub fn tip(&self) -> Changes {
        self.last().tip()
    }

    /// What the linters say of those files, once the fixes are settled.
    pub fn left(&self) -> &Queue {
        &self.last().scan.queue
    }

    /// A finding that is `left`, at its place without any fix if it is there too.
    pub fn on_head<'s>(&'s self, item: &'s Item) -> &'s Item {
        let is_alike = |it: &&Item| it.kind_in_file() == item.kind_in_file();
        let earlier =
            self.left().items.iter().filter(is_alike).take_while(|it| it.line < item.line);
        self.rounds[0].scan.queue.items.iter().filter(is_alike).nth(earlier.count()).unwrap_or(item)
    }

    /// Of findings that are `left`.
    pub fn filters_out_any(&self, items: &[&Item]) -> Result<bool> {
        let selected = self.scanner.selected(self.left())?.into_iter();
        let selected = HashSet::<_>::from_iter(selected.map(|it| self.left().items[it].key()));
        let chosen = self.scanner.chosen.as_ref().unwrap_or(&selected);
        Ok(items.iter().any(|item| !item.is_old && !chosen.contains(&item.key())))
    }

    pub fn is_made_on(&self, tree: Oid) -> bool {
        self.made_on == Some(tree)
    }

    /// In the order that they were made.
    pub fn steps(&self) -> impl Iterator<Item = &Step> + Clone {
        self.rounds.iter().flat_map(|round| &round.steps)
    }

    pub fn vanished(&self) -> impl Iterator<Item = &(FindingSummary, Rule)> {
        self.rounds.iter().flat_map(|round| &round.vanished)
    }

    /// The steps with the formatters' changes between them, of which each is made on those before it.
    pub fn chain(&self) -> Vec<Rc<Proposal>> {
        let of_round = |round: &Round| match round.steps.is_empty() && !round.changes.is_empty() {
            true => vec![Rc::new(Proposal::by_linter(
                Vec::new(),
                Proposed::Files(round.changes.clone()),
            ))],
            false => round.proposals(),
        };
        self.rounds.iter().flat_map(of_round).collect()
    }

    /// The steps of each round, for placing them in the branch's commits.
    pub fn to_absorb(&self) -> Vec<absorb::Round> {
        let of_round = |(number, round): (usize, &Round)| {
            let is_formatted = self.rounds.get(number + 1).is_none_or(|next| next.steps.is_empty());
            absorb::Round::new(&round.scan.queue, &round.proposals(), is_formatted)
        };
        self.rounds
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.steps.is_empty())
            .map(of_round)
            .collect()
    }

    /// Goes on until the linters have nothing more to fix, and the formatters nothing more to change.
    pub fn settle(&mut self, pipeline: &mut Pipeline<'_>) -> Result<()> {
        loop {
            signal::check()?;
            pipeline.workspace.follow_head()?;
            if !self.is_made_on(pipeline.workspace.tree()) {
                self.begin_again(pipeline)?;
            }
            if self.last().changes.is_empty() && !self.fix(pipeline)? && !self.format(pipeline)? {
                return Ok(());
            }
            if !self.last().changes.is_empty() && !self.drop_circles(pipeline)? {
                self.lint(pipeline)?;
            }
        }
    }

    /// On HEAD as it is, after a scan of uncommitted work or someone else's commit.
    fn begin_again(&mut self, pipeline: &mut Pipeline<'_>) -> Result<()> {
        self.rounds.truncate(1);
        self.dropped.retain(|_, it| it.rejection.cause.is_gate_failure());
        self.rounds[0].steps.clear();
        let (scan, _) = self.scan(pipeline, &Changes::default(), &[])?;
        let first =
            std::mem::replace(&mut self.rounds[0], Round::of(scan, Changes::default())).scan;
        if self.made_on.replace(pipeline.workspace.tree()).is_none() {
            let mut queue = first.queue;
            let wanted =
                HashSet::<_>::from_iter(first.wanted.iter().map(|&it| queue.items[it].key()));
            queue.keep_only(|item| wanted.contains(&item.key()));
            self.of_work = Some(queue);
        }
        Ok(())
    }

    /// Lints `tip`. Also gives for each finding its place in the last round's queue, if it was there.
    fn scan(
        &self,
        pipeline: &mut Pipeline<'_>,
        tip: &Changes,
        changed: &[&RepoPath],
    ) -> Result<(Scan, Vec<Option<usize>>)> {
        let (last, repo) = (self.last(), pipeline.workspace.repo);
        let mut scan = self.scanner.again(&mut pipeline.workspace, tip, (&last.scan, changed))?;
        let fixed = HashSet::from_iter(last.steps.iter().flat_map(Step::keys).cloned());
        let found = scan.queue.predecessors(repo, &last.scan.queue, &fixed)?;
        let mut known = HashSet::from_iter(self.steps().flat_map(Step::keys).cloned());
        known.extend(self.vanished().map(|(finding, _)| finding.subject.key.clone()));
        known.extend(self.dropped.keys().chain(self.scanner.chosen.iter().flatten()).cloned());
        if self.made_on.is_none() {
            known.extend(last.scan.wanted.iter().map(|&index| last.scan.queue.items[index].key()));
        }
        scan.queue.inherit(&last.scan.queue, &found, &known);
        self.scanner.choose(repo, &mut scan).map(|()| (scan, found))
    }

    /// Gives the last round its steps. Says whether it has any.
    fn fix(&mut self, pipeline: &mut Pipeline<'_>) -> Result<bool> {
        loop {
            let (steps, number) = (self.next_steps(), self.rounds.len() - 1);
            let (round, is_any_left) = (&mut self.rounds[number], !steps.is_empty());
            round.steps = steps;
            let mut refused = round.apply(pipeline)?;
            // What overlaps another fix comes again in the next round.
            let waits = |it: &Rejected| {
                let mut paths = it.proposals.iter().flat_map(|it| it.paths());
                it.rejection.cause == Cause::Stale
                    && paths.any(|it| round.changes.get(it).is_some())
            };
            refused.retain(|it| !waits(it));
            let is_changed = |step: &Step| {
                step.proposal.paths().iter().any(|it| round.changes.get(it).is_some())
            };
            let idle = Vec::from_iter(round.steps.extract_if(.., |step| !is_changed(step)));
            let nothing = || Rejection::new(Cause::NoChange, "the suggestion changes nothing");
            refused
                .extend(idle.into_iter().map(|step| *Rejected::proposal(nothing(), step.proposal)));
            let has_steps = !round.steps.is_empty();
            for Rejected { rejection, proposals, diff, .. } in refused {
                self.note_dropped(&proposals, Dropped { rejection, diff });
            }
            if has_steps || !is_any_left {
                return Ok(has_steps);
            }
        }
    }

    /// The suggestions whose turn it is.
    fn next_steps(&mut self) -> Vec<Step> {
        let round = self.rounds.len() - 1;
        let Scan { queue, wanted, .. } = &self.rounds[round].scan;
        let mut open = wanted.clone();
        open.retain(|&index| !self.dropped.contains_key(&queue.items[index].key()));
        let (mut groups, mut turns) = (self.order.groups(queue, &open), HashMap::new());
        for group in &mut groups {
            group.retain(|&index| {
                let (item, stage) = (&queue.items[index], Rule::of(&queue.items[index]).stage);
                let limit = item.path.as_ref().and_then(|path| self.limits.get(path));
                let (first, count) = turns.entry(&item.path).or_insert((stage, 0));
                *count += 1;
                stage == *first && limit.is_none_or(|limit| *count <= *limit)
            });
        }
        let step = |proposal: Rc<Proposal>| {
            let item = &queue.items[queue.index_of(&proposal.findings.first()?.subject.key)?];
            let safety = item.finding.suggestion.as_ref()?.safety;
            Some(Step { proposal, rule: Rule::of(item), safety, round })
        };
        suggestion::of_groups(queue, &groups).into_iter().flatten().filter_map(step).collect()
    }

    /// Makes the formatters' changes the last round's. Says whether there is more to do.
    fn format(&mut self, pipeline: &mut Pipeline<'_>) -> Result<bool> {
        let (tip, number) = (self.tip(), self.rounds.len() - 1);
        let failure = match pipeline.format(&tip) {
            Ok(formatted) => {
                self.rounds[number].changes = tip.followed_by(&formatted);
                return Ok(!self.rounds[number].changes.is_empty());
            }
            Err(stop) => stop.rejection()?,
        };
        let mut failing = BTreeSet::new();
        for path in tip.paths() {
            let alone = tip.clone().partition(|other, _| other == path).0;
            failing.extend(
                pipeline.format(&alone).err().map(|it| it.rejection()).transpose()?.map(|_| path),
            );
        }
        let is_failing = |it: &RepoPath| failing.is_empty() || failing.contains(it);
        self.drop(pipeline, |step| step.proposal.paths().into_iter().any(is_failing), &failure)
    }

    /// Leaves out these steps for the rest of the run, with all steps for the same findings. Says
    /// whether there were any.
    pub fn drop(
        &mut self,
        pipeline: &mut Pipeline<'_>,
        is_bad: impl Fn(&Step) -> bool,
        rejection: &Rejection,
    ) -> Result<bool> {
        for step in Vec::from_iter(self.steps().filter(|step| is_bad(step)).cloned()) {
            let (below, own) =
                (Applied::of(self.rounds[step.round].below.clone()), [step.proposal]);
            let diff = pipeline.admit(&below, &own)?.0.changes.diff();
            self.note_dropped(&own, Dropped { rejection: rejection.clone(), diff });
        }
        let is_dropped = |step: &Step| step.keys().any(|key| self.dropped.contains_key(key));
        let Some(first) = self.steps().find(|step| is_dropped(step)).map(|step| step.round) else {
            return Ok(false);
        };
        self.rounds.truncate(first + 1);
        self.rounds[first].steps.retain(|step| !is_dropped(step));
        self.rounds[first].apply(pipeline).map(|_| true)
    }

    fn note_dropped(&mut self, proposals: &[Rc<Proposal>], dropped: Dropped) {
        let (findings, dropped) = (proposals.iter().flat_map(|it| &it.findings), Rc::new(dropped));
        self.dropped.extend(findings.map(|finding| (finding.subject.key.clone(), dropped.clone())));
    }
}
