//! Fixers at work side by side: a thread and a worktree of ours for each.
//!
//! A thread shares nothing with the run but its orders and their results. Its worktree has its own
//! journal, so `recover` ends a fixer that outlives the run.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::order::{Order, Site, Work};
use super::saved::Slot;
use crate::error::{Context as _, Error, Result};
use crate::process::signal;
use crate::repo::{Oid, Repo};
use crate::workspace::{CheckoutKind, Isolation, LeftInPlace, WorkHandling, WorkspaceOptions};

const PATIENCE: Duration = Duration::from_millis(50);

/// What each worktree is made from.
#[derive(Clone)]
pub struct WorktreePlan {
    /// The user's, which has the dependencies.
    pub checkout: PathBuf,
    pub left_in_place: LeftInPlace,
    pub setup: Option<String>,
}

struct Worker {
    orders: Sender<Order>,
    thread: JoinHandle<()>,
    working_on: Option<Slot>,
}

pub struct Workers {
    workers: Vec<Worker>,
    /// Each with its worker's number.
    results: Receiver<(usize, Result<Work>)>,
    is_cancelled: Arc<AtomicBool>,
}

impl Workers {
    pub fn start(checkout: &Repo, plan: &WorktreePlan, count: usize, commit: Oid) -> Result<Self> {
        // Git cannot add several worktrees at once.
        (0..count).try_for_each(|number| checkout.fixers_worktree(number, commit).map(drop))?;
        let (finished, results) = mpsc::channel();
        let mut all = Self { workers: Vec::new(), results, is_cancelled: Arc::default() };
        for number in 0..count {
            let ((orders, inbox), finished) = (mpsc::channel(), finished.clone());
            let (plan, is_cancelled) = (plan.clone(), all.is_cancelled.clone());
            let give = move |work| drop(finished.send((number, work)));
            let run = move || {
                if let Err(error) = serve(&plan, (number, commit), &inbox, &is_cancelled, &give) {
                    give(Err(error));
                }
            };
            let thread = thread::Builder::new().spawn(run).cannot("start", "a thread")?;
            all.workers.push(Worker { orders, thread, working_on: None });
        }
        Ok(all)
    }

    pub fn has_idle(&self) -> bool {
        self.workers.iter().any(|worker| worker.working_on.is_none())
    }

    /// To the first that is idle. If its thread has ended, `wait` says why.
    pub fn give(&mut self, order: Order) {
        if let Some(worker) = self.workers.iter_mut().find(|worker| worker.working_on.is_none()) {
            worker.working_on = Some(order.slot.clone());
            drop(worker.orders.send(order));
        }
    }

    /// Work that is finished already.
    pub fn poll(&mut self) -> Result<Option<(Slot, Work)>> {
        self.results.try_recv().ok().map_or(Ok(None), |result| self.take(result))
    }

    /// For the next fixer to finish. One must be at work.
    pub fn wait(&mut self) -> Result<(Slot, Work)> {
        loop {
            signal::check()?;
            let has_died = self.workers.iter().any(|worker| worker.thread.is_finished());
            match self.results.recv_timeout(PATIENCE) {
                Ok(result) => {
                    if let Some(finished) = self.take(result)? {
                        return Ok(finished);
                    }
                }
                Err(_) if has_died => {
                    return Err(Error::system("io", "a fixer's thread has ended"));
                }
                Err(_) => {}
            }
        }
    }

    fn take(&mut self, (number, work): (usize, Result<Work>)) -> Result<Option<(Slot, Work)>> {
        let work = work?;
        Ok(self.workers[number].working_on.take().map(|slot| (slot, work)))
    }
}

/// Ends the fixers that are still at work, and waits until their worktrees are clean.
impl Drop for Workers {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
        let threads = Vec::from_iter(self.workers.drain(..).map(|worker| worker.thread));
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}

/// The worktree is prepared only when the first order comes.
fn serve(
    plan: &WorktreePlan,
    (number, commit): (usize, Oid),
    inbox: &Receiver<Order>,
    is_cancelled: &Arc<AtomicBool>,
    give: &dyn Fn(Result<Work>),
) -> Result<()> {
    let Ok(first) = inbox.recv() else { return Ok(()) };
    let WorktreePlan { checkout, left_in_place, setup } = plan;
    let checkout = Repo::at(checkout)?;
    let worktree = checkout.fixers_worktree(number, commit)?;
    let isolation =
        Isolation::open_for_fixer(&checkout, worktree, commit, left_in_place, setup.as_deref())?;
    let options = WorkspaceOptions {
        command: "walk",
        kind: CheckoutKind::OwnWorktree,
        work: WorkHandling::Keep,
        left_in_place: left_in_place.clone(),
        targets: BTreeSet::new(),
        writer: None,
    };
    for order in
        [first].into_iter().chain(inbox).take_while(|_| !is_cancelled.load(Ordering::Relaxed))
    {
        let site = Site::Beside(&checkout, is_cancelled);
        give(
            isolation
                .at(&order.head, options.clone(), |workspace| order.carry_out(workspace, site)),
        );
    }
    Ok(())
}
