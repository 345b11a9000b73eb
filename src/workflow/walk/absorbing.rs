//! A walk with `--absorb` or `--fixup`. All its rounds are in one session, since their commits wait, and
//! the ledger knows nothing of them until they land together.
//!
//! The linters run again on the files with those commits. A reviewer, who would read the branch, does not.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::rounds::{Allowance, Rounds, what_is_left};
use super::{Walked, survivors};
use crate::engine::Proposal;
use crate::error::Result;
use crate::ledger::Key;
use crate::queue::{Item, Queue, display};
use crate::schedule::Session;
use crate::schedule::search::MOST_RESTARTS;
use crate::text;
use crate::workflow::absorb::{self, Absorber, Round, Targets};
use crate::workflow::uncommitted::UncommittedSettings;

struct Absorbing<'w, 'a> {
    walk: &'w Rounds<'a>,
    settings: UncommittedSettings,
    rounds: Vec<Round>,
    /// The queues before the session's own, oldest first.
    earlier: Vec<Queue>,
    /// What there was no further round for.
    left: Option<String>,
}

pub(super) fn walk(
    mut walk: Rounds<'_>,
    mut queue: Queue,
    mut absorber: Absorber<'_>,
) -> Result<Walked> {
    let settings = UncommittedSettings::of(walk.run.tree_to_fix()?, walk.run.context.config)?;
    let (mut left, mut targets) = (None, None);
    walk.summary = walk.round_with(&mut queue, &HashSet::new(), |session, taken| {
        let (rounds, earlier, settings) = (Vec::new(), Vec::new(), settings.clone());
        let mut absorbing = Absorbing { walk: &walk, settings, rounds, earlier, left: None };
        if !taken.is_empty() {
            let (context, head) = (walk.run.context, session.pipeline.workspace.head());
            let plan = absorber.plan_for(context, head, (session.queue, taken))?;
            context.console.note(plan.text().trim_end());
            plan.hint_at_push().inspect(|hint| context.console.hint(hint));
        }
        session.pipeline.put_off_landing();
        if let Err(error) = absorbing.walk_rounds(session, taken) {
            let passed = waiting(session).len();
            if passed > 0 {
                walk.run.context.console.warn(&format!(
                    "nothing is committed, though {} had passed; `git fix show ID` has each edit",
                    text::count(passed, "fix")
                ));
            }
            absorbing.earlier.into_iter().take(1).for_each(|first| *session.queue = first);
            return Err(error);
        }
        left = absorbing.left.take();
        targets = absorbing.land(session, &mut absorber)?;
        Ok(())
    })?;
    let mut walked = walk.end(queue, left)?;
    walked.hints.extend(targets.as_ref().and_then(Targets::hint));
    Ok(Walked { targets, ..walked })
}

/// How many fixes wait for each finding.
fn waiting(session: &Session<'_, '_>) -> HashMap<Key, usize> {
    let mut counts = HashMap::new();
    for finding in session.pipeline.waiting_proposals().flat_map(|proposal| &proposal.findings) {
        *counts.entry(finding.subject.key.clone()).or_default() += 1;
    }
    counts
}

impl Absorbing<'_, '_> {
    fn walk_rounds(&mut self, session: &mut Session<'_, '_>, first: &[usize]) -> Result<()> {
        let (walk, console) = (self.walk, self.walk.run.context.console);
        let (mut taken, mut texts) = (first.to_vec(), vec![session.pipeline.waiting_changes()?]);
        for number in 2.. {
            let before = Vec::from_iter(session.pipeline.waiting_proposals().cloned());
            walk.walk(session, &taken)?;
            let before = HashSet::<_>::from_iter(before.iter().map(Rc::as_ptr));
            let commits =
                session.pipeline.waiting_commits().into_iter().flat_map(|it| it.proposals);
            let new = Vec::from_iter(commits.filter(|it| !before.contains(&Rc::as_ptr(it))));
            self.rounds.push(Round::new(session.queue, &new, true));

            let changes = session.pipeline.waiting_changes()?;
            let is_new_tree = !texts.contains(&changes);
            texts.push(changes);
            let Allowance { is_asked, may_walk, may_pay } = walk.allowance(number, is_new_tree);
            if new.is_empty()
                || walk.has_ended()
                || walk.sources.linters.is_empty()
                || (is_asked && !console.confirm("Run the linter again")?)
            {
                break;
            }
            let (queue, survivors) = self.lint_again(session, may_walk)?;
            let (waiting, mut passed_over) =
                (waiting(session), walk.passed_over(session.queue, &queue, false));
            passed_over.retain(|key| !waiting.contains_key(key));
            passed_over.extend(survivors);
            let untried = walk.untried(&queue, &passed_over)?;
            taken.clone_from(&untried);
            taken.retain(|&it| {
                may_walk && (may_pay || queue.items[it].has_suggestion_for(walk.options.accepted))
            });
            if !taken.is_empty() {
                console.note(&format!("\nround {number}"));
                display::introduce(&queue, &walk.options.filter.select(&queue)?, console);
            } else if !untried.is_empty() && is_new_tree && walk.options.limit.is_none() {
                self.left = Some(what_is_left(&queue, &untried, number - 1));
            }
            self.earlier.push(session.move_on_to(queue, taken.len()));
        }
        Ok(())
    }

    /// The linters' findings once the fixes are withdrawn that did not remove theirs, and those findings.
    fn lint_again(
        &mut self,
        session: &mut Session<'_, '_>,
        may_walk: bool,
    ) -> Result<(Queue, Vec<Key>)> {
        let (mut queue, run) = (self.lint(session)?, self.walk.run);
        let survivors = survivors::find(
            [session.queue, &queue],
            &waiting(session),
            self.walk.options.accepted,
            may_walk,
        );
        if survivors.is_empty() {
            return Ok((queue, survivors));
        }
        let is_in_vain =
            |it: &Proposal| it.findings.iter().any(|it| survivors.contains(&it.subject.key));
        if let Some(why) = session.pipeline.withdraw(is_in_vain)? {
            let problem = "a fix that did not remove its finding cannot be taken back";
            run.context.console.warn(&format!("{problem}: {}", why.note));
            return Ok((queue, survivors));
        }
        survivors::defer(run, &mut queue, &survivors)?;
        Ok((self.lint(session)?, survivors))
    }

    fn lint(&self, session: &mut Session<'_, '_>) -> Result<Queue> {
        let (fixes, sources) = (session.pipeline.waiting_changes()?, self.walk.sources);
        let (fixed, workspace) =
            (HashSet::from_iter(waiting(session).into_keys()), &mut session.pipeline.workspace);
        self.settings.lay_out(workspace, &fixes)?;
        let outputs = sources
            .linters
            .iter()
            .filter_map(|it| it.run_in(workspace, sources.format).transpose());
        let mut queue = self.walk.load(workspace.repo, outputs.collect::<Result<_>>()?)?;
        let predecessors = queue.predecessors(workspace.repo, session.queue, &fixed)?;
        queue.inherit(session.queue, &predecessors, &fixed);
        workspace.roll_back().map(|_| queue)
    }

    /// `None` if no fix has passed.
    fn land(
        mut self,
        session: &mut Session<'_, '_>,
        absorber: &mut Absorber<'_>,
    ) -> Result<Option<Targets>> {
        let waiting = waiting(session);
        for queue in self.earlier.into_iter().rev() {
            let is_kept =
                |item: &Item| item.finding.written.is_some() || waiting.contains_key(&item.key());
            session.queue.add_earlier(queue, is_kept);
        }
        for _ in 0..MOST_RESTARTS {
            let left = self::waiting(session);
            if left.is_empty() {
                return Ok(None);
            }
            self.rounds.iter_mut().for_each(|round| round.retain(|key| left.contains_key(key)));
            if let Some(targets) = absorber.land(session.pipeline, &self.rounds)? {
                session.tell_in_short()?;
                return session.queue.remember(self.walk.run.context.repo).map(|()| Some(targets));
            }
            session.pipeline.resubmit_waiting()?;
            session.tell_in_short()?;
        }
        Err(absorb::overtaken())
    }
}
