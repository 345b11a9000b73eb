//! A fixer's proposal: whatever changed while it ran, and not what it says that it changed.

use std::rc::Rc;

use super::rescan::Rescan;
use crate::agent::{Agent, Agents, Answer, Task};
use crate::console::Event;
use crate::engine::{FindingSummary, Pipeline, Proposal, Proposed, Rejected, Removal};
use crate::error::Result;
use crate::finding::Text;
use crate::path::Globs;
use crate::policy::change::Scope;
use crate::policy::origin::Origin;
use crate::queue::{Queue, display};
use crate::rejection::{Cause, Rejection};
use crate::workspace::{BaseFiles, Changes, watch};
use crate::{store, text};

/// What a fixer is to do.
#[derive(Debug, Clone)]
pub struct Assignment {
    pub finding: FindingSummary,
    pub task: Task,
    pub scope: Scope,
    /// Parts of the same commit, which are in the files while it works.
    pub earlier: Vec<Rc<Proposal>>,
    pub removal: Option<Rc<dyn Removal>>,
}

pub enum Reply {
    Changed(Rc<Proposal>, Answer),
    Unchanged(Answer),
    /// It is not on record yet.
    Failed(Box<Rejected>),
}

impl Assignment {
    /// For a finding of the queue, with its line and an excerpt as they are on top of `earlier`.
    pub fn new(
        pipeline: &mut Pipeline<'_>,
        queue: &Queue,
        index: usize,
        agents: &Agents,
        earlier: Vec<Rc<Proposal>>,
    ) -> Result<Self> {
        let (item, finding) = (&queue.items[index], queue.summary(index));
        let allowed = Globs::new(&agents.allow)?;
        let scope = Scope { own: queue.files(item), line: item.line, allowed, ..Scope::default() };
        let mut task = finding.task(pipeline.workspace.repo, pipeline.workspace.console, &scope);
        task.scope.extend(agents.allow.clone());
        if let Some((text, marked)) = place_now(pipeline, queue, index, &earlier)? {
            task.line = Some(text.line_of(marked.start));
            task.excerpt = display::excerpt(&text, marked).map(|excerpt| {
                let numbered = (excerpt.first_line..).zip(excerpt.text.lines());
                numbered.map(|(number, line)| format!("{number:4} | {line}\n")).collect()
            });
        }
        Ok(Self { finding, task, scope, earlier, removal: Rescan::of(queue, index) })
    }

    /// These changes as the answer to it, from an author of this kind.
    pub fn proposal(&self, origin: Origin, changes: Changes) -> Rc<Proposal> {
        Rc::new(Proposal {
            findings: vec![self.finding.clone()],
            origin,
            proposed: Proposed::Files(changes),
            scope: self.scope.clone(),
            task: Some(self.task.clone()),
            removal: self.removal.clone(),
        })
    }

    /// For when the fixer is given up on, or has nothing to propose.
    pub fn rejected(&self, rejection: Rejection) -> Box<Rejected> {
        Rejected::finding(rejection, self.finding.clone(), Origin::Fixer)
    }
}

/// The finding's file on top of HEAD and `earlier`, and where the finding has moved to in it.
pub fn place_now(
    pipeline: &mut Pipeline<'_>,
    queue: &Queue,
    index: usize,
    earlier: &[Rc<Proposal>],
) -> Result<Option<(Text, std::ops::Range<usize>)>> {
    let item = &queue.items[index];
    let Some(path) = &item.path else { return Ok(None) };
    let now = match pipeline.changes_of(&[], earlier).and_then(|laid| pipeline.text(&laid, path)) {
        Ok(now) => now,
        Err(stop) => return stop.rejection().map(|_| None),
    };
    let marked = queue.locate(item, pipeline.landed_suggestions(), &now.bytes);
    Ok(marked.map(|marked| (Text::new(now.bytes.to_vec()), marked)))
}

/// Why no fixer could work on a finding, if there is a reason that spares asking one.
pub fn obstacle(
    base: &mut dyn BaseFiles,
    finding: &FindingSummary,
    agents: &Agents,
) -> Result<Option<Rejection>> {
    match &finding.path {
        Some(path) => base.read(path).err().map(|stop| stop.rejection()).transpose(),
        None if agents.allow.is_empty() => {
            let hint = "say which files a fixer may change for it with `--allow GLOB`";
            Ok(Some(Rejection::new(Cause::Policy, "it names no file here").hint(hint)))
        }
        None => Ok(None),
    }
}

/// Runs the fixer once. What it changed stays laid out until it is submitted or rejected.
pub fn ask(pipeline: &mut Pipeline<'_>, fixer: &Agent, assignment: &Assignment) -> Result<Reply> {
    let Assignment { task, scope, earlier, .. } = assignment;
    let laid = match pipeline.changes_of(&[], earlier) {
        Ok(laid) => laid,
        Err(stop) => return Ok(Reply::Failed(assignment.rejected(stop.rejection()?))),
    };
    let workspace = &mut pipeline.workspace;
    let doing = format!("the fixer is working on {} (attempt {})", task.id, task.attempt);
    workspace.console.tell(Event::Busy(&doing));
    let call = fixer.call(task, &workspace.repo.root, &workspace.scratch_name())?;
    let ignored_before = watch::ignored_work(workspace)?;
    let watched = watch::run(workspace, &laid, watch::Purpose::Edit(&scope.own), vec![call.job])?;
    let is_outside = |path: &&_| {
        !scope.reaches(path, watched.changes.get(path).is_some_and(|it| it.old.is_none()))
    };
    workspace.keep_copies(&watched.changes, watched.changes.paths().filter(is_outside))?;
    let ignored = &watch::ignored_work(workspace)? - &ignored_before;
    if !ignored.is_empty() {
        workspace.console.warn(&format!(
            "the fixer made {}, which git ignores; the gates see that, and no commit will hold it",
            text::some_of(ignored)
        ));
    }

    let (finished, answer) = (&watched.finished[0], Answer::read(&call.stdout)?);
    let has_failed = !finished.ended.succeeded();
    let lacks_script = has_failed && workspace.set_aside_script(&fixer.command).is_some();
    if lacks_script || (finished.ended.could_not_start() && watched.changes.is_empty()) {
        return Err(workspace.cannot_start("the fixer", &fixer.command, &finished.tail()));
    }
    let rejection = if has_failed {
        store::write(
            &finished.log,
            format!("{}\n{}", answer.text, finished.tail()).trim().as_bytes(),
        )?;
        let note = format!("the fixer {}", finished.ended);
        Some(Rejection::new(Cause::FixerCrashed, note).with_log(finished.log.clone()))
    } else {
        watched.trespass()
    };
    let answer =
        if answer.text.trim().is_empty() { Answer::read_aside(&finished.log)? } else { answer };
    if rejection.is_none() && watched.changes.is_empty() {
        return workspace.roll_back().map(|_| Reply::Unchanged(answer));
    }
    let proposal = assignment.proposal(Origin::Fixer, watched.changes);
    Ok(match rejection {
        Some(rejection) => Reply::Failed(Rejected::proposal(rejection, proposal)),
        None => Reply::Changed(proposal, answer),
    })
}
