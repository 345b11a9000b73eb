//! What an author is to do about one finding: where it is now, and what may be changed for it.

use std::rc::Rc;

use super::rescan::Rescan;
use crate::agent::{Agents, Task};
use crate::engine::{FindingSummary, Pipeline, Proposal, Proposed, Rejected, Removal};
use crate::error::Result;
use crate::finding::Text;
use crate::path::Globs;
use crate::policy::change::{Breach, Protection};
use crate::policy::origin::Origin;
use crate::policy::scope::Scope;
use crate::queue::{Queue, display};
use crate::rejection::{Cause, Rejection};
use crate::workspace::{BaseFiles, Changes};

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
        if let Some((text, marked)) = place_now(pipeline, queue, index, &earlier)? {
            task.line = Some(text.line_of(marked.start));
            task.excerpt = display::excerpt(&text, marked).map(|excerpt| {
                let numbered = (excerpt.first_line..).zip(excerpt.text.lines());
                numbered.map(|(number, line)| format!("{number:4} | {line}\n")).collect()
            });
        }
        Ok(Self { finding, task, scope, earlier, removal: Rescan::of(queue, index) })
    }

    /// With the policy of this run spelt out in its task.
    #[must_use]
    pub fn briefed(&self, pipeline: &Pipeline<'_>) -> Self {
        Self {
            task: self.scope.explain_in(self.task.clone(), pipeline.protection()),
            ..self.clone()
        }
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

    /// For when someone's commit has come in the way of the fixer's change.
    pub fn overtaken(&self) -> Box<Rejected> {
        self.rejected(Rejection::new(
            Cause::Stale,
            "someone else committed its files while the fixer worked",
        ))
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
    let now = match pipeline.changes_below(earlier).and_then(|laid| pipeline.text(&laid, path)) {
        Ok(now) => now,
        Err(stop) => return stop.rejection().map(|_| None),
    };
    let marked = queue.locate(item, pipeline.landed_suggestions(), &now.bytes);
    Ok(marked.map(|marked| (Text::new(now.bytes.to_vec()), marked)))
}

/// Why no fixer could work on a finding, if there is a reason that spares asking one. `protection`
/// is given if nobody could lift it later.
pub fn obstacle(
    base: &mut dyn BaseFiles,
    finding: &FindingSummary,
    agents: &Agents,
    protection: Option<&Protection>,
) -> Result<Option<Rejection>> {
    let (has_more, refuse) =
        (!agents.allow.is_empty(), |note| Some(Rejection::new(Cause::Policy, note)));
    match (&finding.path, protection) {
        (Some(path), Some(protection)) if protection.forbids(path) && !has_more => {
            Ok(refuse(Breach::refusal(&[&protection.breach(path)])))
        }
        (Some(path), _) => base.read(path).err().map(|stop| stop.rejection()).transpose(),
        (None, _) if has_more => Ok(None),
        (None, _) => Ok(refuse(
            "it names no file here (`--allow GLOB` says which a fixer may change)".into(),
        )),
    }
}
