//! Several fixers at once, on the findings whose turn is still to come.
//!
//! The run takes one finding at a time, as a serial one does, and finds most replies waiting. One that
//! no longer applies is made again on top, and that is not counted as an attempt.

use std::collections::{HashMap, VecDeque};

use super::retry::{self, Asking};
use super::{Fixing, Session, prove};
use crate::agent::Agents;
use crate::console::Event;
use crate::error::Result;
use crate::proposal::assignment::Assignment;
use crate::proposal::fixer::{self, Next, Reply};
use crate::proposal::order::{Order, Work};
use crate::proposal::saved::Slot;
use crate::proposal::workers::{Workers, WorktreePlan};
use crate::repo::{Oid, Repo};
use crate::workspace::{Workspace, no_commits};

/// The further ahead a change is made, the less likely it is to apply.
const MOST_WAITING_FOR_EACH_FIXER: usize = 4;

/// A call that the run has not asked for yet.
struct Early {
    /// The finding's place in the queue.
    index: usize,
    assignment: Assignment,
    /// The one that the fixer is given.
    tree: Oid,
}

impl Early {
    /// Whether the finding's files have changed since, so that the fixer may no longer decline.
    fn is_outdated(&self, workspace: &Workspace<'_>) -> Result<bool> {
        let changed = workspace.repo.changes(self.tree, workspace.tree())?;
        Ok(changed.keys().any(|path| self.assignment.scope.own.contains(path)))
    }
}

pub struct Ahead<'a> {
    fixing: &'a Fixing<'a>,
    checkout: &'a Repo,
    plan: WorktreePlan,
    jobs: usize,
    /// Started when a fixer is first needed.
    workers: Option<Workers>,
    /// The findings that no fixer has been given, in order.
    upcoming: VecDeque<usize>,
    early: HashMap<Slot, Early>,
    finished: HashMap<Slot, Work>,
    /// Finished early calls that may lead to another, as a test does to its fix.
    to_follow: VecDeque<Slot>,
}

impl<'a> Ahead<'a> {
    /// `upcoming` are the findings that are known to need a fixer.
    pub fn new(
        fixing: &'a Fixing<'a>,
        (checkout, plan): (&'a Repo, WorktreePlan),
        jobs: usize,
        upcoming: VecDeque<usize>,
    ) -> Self {
        let (jobs, (workers, early, finished, to_follow)) =
            (jobs.min(upcoming.len()).max(1), Default::default());
        Self { fixing, checkout, plan, jobs, workers, upcoming, early, finished, to_follow }
    }

    fn workers(&mut self, session: &Session<'_, '_>) -> Result<&mut Workers> {
        let workspace = &session.pipeline.workspace;
        Ok(match &mut self.workers {
            Some(workers) => workers,
            unstarted => {
                workspace.console.tell(Event::Busy("preparing the fixers' worktrees"));
                let commit = workspace.head().commit.ok_or_else(no_commits)?;
                unstarted.insert(Workers::start(self.checkout, &self.plan, self.jobs, commit)?)
            }
        })
    }

    fn keep(&mut self, (slot, work): (Slot, Work)) {
        self.to_follow.push_back(slot.clone());
        self.finished.insert(slot, work);
    }

    /// Gives each idle fixer the next thing to do.
    fn keep_busy(&mut self, session: &mut Session<'_, '_>) -> Result<()> {
        let fixer = self.agents().require_fixer()?.clone();
        loop {
            while let Some(finished) = self.workers(session)?.poll()? {
                self.keep(finished);
            }
            if !self.workers(session)?.has_idle() || fixer.bill.is_used_up() {
                return Ok(());
            }
            let Some(early) = self.next(session)? else { return Ok(()) };
            let mut assignment = early.assignment.clone();
            retry::resume(session, self.agents(), &mut assignment.task)?;
            match Order::new(session.pipeline, &fixer, &assignment) {
                Ok(order)
                    if fixer::earlier_work(session.pipeline, &order.slot, &assignment)?
                        .is_some() => {}
                Ok(order) => {
                    session.start(early.index);
                    self.early.insert(order.slot.clone(), early);
                    self.workers(session)?.give(order);
                }
                // It is named when the finding's turn comes.
                Err(stop) => drop(stop.rejection()?),
            }
        }
    }

    fn next(&mut self, session: &mut Session<'_, '_>) -> Result<Option<Early>> {
        let tree = session.pipeline.workspace.tree();
        while let Some(slot) = self.to_follow.pop_front() {
            if let Some((early, work)) = self.early.get(&slot).zip(self.finished.get(&slot))
                && let Some(assignment) =
                    prove::next_step(session, &early.assignment, &work.changes)?
            {
                return Ok(Some(Early { index: early.index, assignment, tree }));
            }
        }
        let waiting = self.early.values().filter(|it| !session.progress.is_done(it.index)).count();
        while waiting < self.jobs * MOST_WAITING_FOR_EACH_FIXER
            && let Some(index) = self.upcoming.pop_front()
        {
            if let Ok(assignment) = self.fixing.first_assignment(session, index)? {
                return Ok(Some(Early { index, assignment, tree }));
            }
        }
        Ok(None)
    }

    fn wait_for(&mut self, session: &mut Session<'_, '_>, slot: &Slot, id: &str) -> Result<Work> {
        loop {
            self.keep_busy(session)?;
            if let Some(work) = self.finished.remove(slot) {
                return Ok(work);
            }
            session
                .pipeline
                .workspace
                .console
                .tell(Event::Busy(&format!("the fixers are working on {id} and the next")));
            let finished = self.workers(session)?.wait()?;
            self.keep(finished);
        }
    }
}

impl Asking for Ahead<'_> {
    fn agents(&self) -> &Agents {
        self.fixing.agents
    }

    fn has_begun(&self, index: usize) -> bool {
        self.early.values().any(|early| early.index == index)
    }

    fn ask(&mut self, session: &mut Session<'_, '_>, assignment: &Assignment) -> Result<Reply> {
        let (fixer, task) = (self.fixing.agents.require_fixer()?, &assignment.task);
        let slot = Slot::of(&self.checkout.store, fixer, task);
        // Its turn has come, and that of those before it has passed.
        let index = session.queue.index_of(&task.finding);
        if let Some(at) = self.upcoming.iter().position(|&it| Some(it) == index) {
            self.upcoming.drain(..=at);
        }
        if let Some(early) = self.early.remove(&slot) {
            let work = self.wait_for(session, &slot, &task.id)?;
            if !(work.changes.is_empty() && early.is_outdated(&session.pipeline.workspace)?)
                && let Some(work) = fixer::on_head(session.pipeline, assignment, work)?
            {
                return fixer::reply(session.pipeline, fixer, assignment, work);
            }
            let console = session.pipeline.workspace.console;
            console.note(&format!(
                "{}: its answer no longer applies, so it is made again on top",
                task.id
            ));
        }
        let order = match fixer::order(session.pipeline, fixer, assignment)? {
            Next::Order(order) => order,
            Next::Reply(reply) => return Ok(reply),
        };
        while !self.workers(session)?.has_idle() {
            let finished = self.workers(session)?.wait()?;
            self.keep(finished);
        }
        if !fixer::can_pay(session.pipeline, fixer, task)? {
            return Ok(Reply::OverBudget);
        }
        self.workers(session)?.give(*order);
        let work = self.wait_for(session, &slot, &task.id)?;
        match fixer::on_head(session.pipeline, assignment, work)? {
            Some(work) => fixer::reply(session.pipeline, fixer, assignment, work),
            None => Ok(Reply::Failed(assignment.overtaken())),
        }
    }
}
