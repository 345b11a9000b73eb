//! A fixer's proposal: whatever changed while it ran, and not what it says that it changed.

use std::rc::Rc;

use super::assignment::Assignment;
use super::order::{Order, Site, Work};
use super::saved::{Saved, Slot};
use crate::agent::{Agent, Answer, Task};
use crate::console::Event;
use crate::engine::{Applied, Pipeline, Proposal, Rejected};
use crate::error::Result;
use crate::policy::origin::Origin;
use crate::rejection::Cause;
use crate::workspace::Change;

pub enum Reply {
    Changed(Rc<Proposal>, Answer),
    Unchanged(Answer),
    /// It is not on record yet.
    Failed(Box<Rejected>),
    /// The fixer was not asked, and the user has been told.
    OverBudget,
}

/// Runs the fixer once, where the gates run. What it changed stays laid out until it is submitted or
/// rejected.
pub fn ask(pipeline: &mut Pipeline<'_>, fixer: &Agent, assignment: &Assignment) -> Result<Reply> {
    let order = match order(pipeline, fixer, assignment)? {
        Next::Order(order) => order,
        Next::Reply(reply) => return Ok(reply),
    };
    let doing = format!(
        "the fixer is working on {} (attempt {})",
        assignment.task.id, assignment.task.attempt
    );
    pipeline.workspace.console.tell(Event::Busy(&doing));
    let work = order.carry_out(&mut pipeline.workspace, Site::WithTheGates)?;
    reply(pipeline, fixer, assignment, work)
}

pub enum Next {
    Order(Box<Order>),
    /// One that takes no call of the fixer.
    Reply(Reply),
}

pub fn order(pipeline: &mut Pipeline<'_>, fixer: &Agent, assignment: &Assignment) -> Result<Next> {
    let (console, task) = (pipeline.workspace.console, &assignment.task);
    let slot = Slot::of(&pipeline.workspace.repo.store, fixer, task);
    if let Some((saved, work)) = earlier_work(pipeline, &slot, assignment)? {
        let what = if task.phase == "test" { "test" } else { "change" };
        console.note(&format!(
            "{}: taking up the {what} that the fixer made in an earlier run",
            task.id
        ));
        let mut refused = slot.refused()?;
        slot.save(&saved)?;
        if let Some(at) = refused.iter().position(|it| it.changes == saved.changes) {
            refused.remove(at);
            slot.save_refused(refused)?;
        }
        return reply(pipeline, fixer, assignment, work).map(Next::Reply);
    }
    slot.clear()?;
    if !can_pay(pipeline, fixer, task)? {
        return Ok(Next::Reply(Reply::OverBudget));
    }
    Ok(match Order::new(pipeline, fixer, assignment) {
        Ok(order) => Next::Order(order.into()),
        Err(stop) => Next::Reply(Reply::Failed(assignment.rejected(stop.rejection()?))),
    })
}

/// If not, the next run goes on with this attempt.
pub fn can_pay(pipeline: &Pipeline<'_>, fixer: &Agent, task: &Task) -> Result<bool> {
    let can_pay = fixer.bill.allows_more(pipeline.workspace.console);
    if !can_pay && task.attempt > 1 {
        Slot::of(&pipeline.workspace.repo.store, fixer, task).save_unpaid(task)?;
    }
    Ok(can_pay)
}

/// What an earlier run has paid for, as it was saved and as it applies now. It can only stand in for
/// this run's first call.
pub fn earlier_work(
    pipeline: &mut Pipeline<'_>,
    slot: &Slot,
    assignment: &Assignment,
) -> Result<Option<(Saved, Work)>> {
    if assignment.task.attempt != slot.unpaid()?.map_or(1, |it| it.attempt) {
        return Ok(None);
    }
    for saved in slot.load()?.into_iter().chain(slot.refused()?.into_iter().rev()) {
        if let Some(work) = on_head(pipeline, assignment, saved.clone().into())?
            && !is_refused(pipeline, assignment, &work)?
        {
            return Ok(Some((saved, work)));
        }
    }
    Ok(None)
}

/// A fix that policy refused is worth another look only under flags that allow it.
fn is_refused(pipeline: &mut Pipeline<'_>, assignment: &Assignment, work: &Work) -> Result<bool> {
    if assignment.task.phase != "fix" {
        return Ok(false);
    }
    let earlier = pipeline.changes_below(&assignment.earlier);
    let earlier = earlier.or_else(|stop| stop.rejection().map(|_| Default::default()))?;
    let proposal = assignment.proposal(Origin::Fixer, work.changes.clone());
    let (_, rejected) = pipeline.admit(&Applied::of(earlier), &[proposal])?;
    Ok(rejected.iter().any(|it| it.rejection.cause == Cause::Policy))
}

/// Work that was done on an earlier commit or in another work tree, carried to the files as they are
/// now. `None` if it no longer applies, or they have it already.
pub fn on_head(
    pipeline: &mut Pipeline<'_>,
    assignment: &Assignment,
    work: Work,
) -> Result<Option<Work>> {
    if work.rejection.is_some() || work.changes.is_empty() {
        return Ok(Some(work));
    }
    let proposal = assignment.proposal(Origin::Fixer, work.changes.clone());
    let carried = match pipeline.changes_of(&assignment.earlier, &[proposal]) {
        Ok(carried) => carried,
        // Any other obstacle is named when the change is submitted.
        Err(stop) => return Ok((stop.rejection()?.cause != Cause::Stale).then_some(work)),
    };
    let with_own_permissions = |(path, Change { old, new }): (&_, &Change)| {
        let new = new.clone().map(|new| new.with_permissions_of(old.as_ref()));
        (Clone::clone(path), Change { old: old.clone(), new })
    };
    let changes = carried.iter().map(with_own_permissions).collect();
    Ok((!carried.is_empty()).then_some(Work { changes, ..work }))
}

pub fn reply(
    pipeline: &mut Pipeline<'_>,
    fixer: &Agent,
    assignment: &Assignment,
    work: Work,
) -> Result<Reply> {
    let Work { changes, answer, ignored, rejection, finished } = work;
    let workspace = &mut pipeline.workspace;
    workspace.note_ignored_changes(&ignored);
    match finished {
        Some(finished) if finished.ended.succeeded() => {
            fixer.warn_if_unpriced(&answer, workspace.console)
        }
        Some(finished)
            if workspace.set_aside_script(&fixer.command).is_some()
                || (finished.ended.could_not_start() && changes.is_empty()) =>
        {
            return Err(workspace.cannot_start("the fixer", &fixer.command, &finished.tail()));
        }
        _ => {}
    }
    if rejection.is_none() && changes.is_empty() {
        return workspace.roll_back().map(|_| Reply::Unchanged(answer));
    }
    let proposal = assignment.briefed(pipeline).proposal(Origin::Fixer, changes);
    Ok(match rejection {
        Some(rejection) => Reply::Failed(Rejected::proposal(rejection, proposal)),
        None => Reply::Changed(proposal, answer),
    })
}
