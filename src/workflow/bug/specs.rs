//! Layers 1 and 2: a change to the specification, and what is generated from it. Each file is a
//! commit of its own.

use super::case::Case;
use super::diagnosis::Diagnosis;
use crate::engine::{Message, OnRejection, Rejected, Terms, Waiver};
use crate::error::Result;
use crate::policy::origin::Origin;
use crate::policy::scope::{Limit, Scope};
use crate::process::{Job, ROLE};
use crate::proposal::command::{self, Ran};
use crate::schedule::{Session, retry};
use crate::text;
use crate::workspace::Changes;

/// Commits each changed layer, highest first, and then what is generated. Gives why it stopped.
pub(super) fn change(
    session: &mut Session<'_, '_>,
    case: &Case<'_>,
    specs: &Changes,
    said: &Diagnosis,
    is_approved: bool,
) -> Result<Option<String>> {
    let waiver = if is_approved { Waiver::Specification } else { Waiver::None };
    for path in case.layers.specs().filter(|path| specs.get(path).is_some()) {
        let mut assignment = case.assignment(session, case.task.clone());
        assignment.scope = Scope { own: [path.clone()].into(), ..Scope::default() };
        let (own, _) = specs.clone().partition(|changed, _| changed == path);
        let proposal = assignment.proposal(Origin::Specification, own);
        let message = case.message(("spec", &said.summary), &said.summary, [path]);
        if let Some(rejected) =
            retry::submit(session, &[proposal], message, &Terms { waiver, ..Terms::default() })?
        {
            return Ok(Some(rejected.rejection.note));
        }
    }
    match case.context.config.regenerate.as_ref().filter(|_| !specs.is_empty()) {
        Some(command) => regenerate(session, case, command),
        None => Ok(None),
    }
}

fn regenerate(
    session: &mut Session<'_, '_>,
    case: &Case<'_>,
    command: &str,
) -> Result<Option<String>> {
    let label = case.layers.label();
    let job = Job::shell(command, &session.pipeline.workspace.repo.root);
    let job = job.env(ROLE, "fixer").env("GIT_FIX_PATH", &label);
    let Ran { changes, rejection } = command::run(session.pipeline, "regenerate", job)?;
    if changes.is_empty() && rejection.is_none() {
        return session.pipeline.workspace.roll_back().map(|_| None);
    }
    let subject = format!("bugfix({label}): regenerate from the specification");
    let message = Message::labelled(&subject, &[("Files", &text::some_of(changes.paths()))]);
    let mut assignment = case.assignment(session, case.task.clone());
    assignment.scope =
        Scope { limit: Limit::Folder(case.layers.folder.clone()), ..Scope::default() };
    let proposal = assignment.proposal(Origin::Command, changes);
    if let Some(rejection) = rejection {
        let note = rejection.note.clone();
        return session
            .reject(Rejected::proposal(rejection, proposal), OnRejection::Defer)
            .map(|()| Some(note));
    }
    let rejected = retry::submit(session, &[proposal], message, &Terms::default())?;
    Ok(rejected.map(|rejected| rejected.rejection.note))
}
