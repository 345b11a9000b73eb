//! Submitting the edit or the suggestion of one step, and what its rejection means for the walk.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::answer::Refusal;
use super::edits::Edits;
use super::{Driver, Pause, Step, Stepper};
use crate::engine::{Candidate, HookUse, OnRejection, Outcome, Proposal, Terms};
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::policy::origin::Origin;
use crate::process;
use crate::proposal::assignment::Assignment;
use crate::proposal::{person, suggestion};
use crate::queue::Queue;
use crate::rejection::{Cause, Rejection};
use crate::schedule::{Session, retry};
use crate::workflow::run::RunSummary;

const MOVE_ON: &str = "move on with `--skip -m WHY` or `--defer`";

impl Stepper<'_> {
    /// The summary has an error if the walk stays at this finding.
    pub(super) fn commit(
        &self,
        queue: &mut Queue,
        pause: &mut Pause,
        step: &Step,
        edits: &Edits,
    ) -> Result<(RunSummary, Option<Refusal>)> {
        let (context, index) = (self.run.context, pause.current(queue)?);
        pause.check_terms(context.repo)?;
        let is_edit = matches!(step, Step::Continue(_));
        self.check_step(queue, pause, is_edit, edits)?;
        let targets = if is_edit { edits.files.clone() } else { queue.files(&queue.items[index]) };
        let mut options = self.walk.pipeline_options(context, queue, targets)?;
        options.workspace.left_in_place.offered.clone_from(&edits.files);
        // One file's hook may well reject it for another finding, which the same edit can mend.
        options.hooks = options.hooks.or_skipped(HookUse::RunWithoutInquiry);
        let ignored = pause.ignored_changes(context.repo, &options.workspace.left_in_place)?;
        if let Some(refusal) = self.refusal_for_unnamed(pause, edits) {
            pause.ignored_in_view = ignored;
            let stopped = Some(Error::refused("not-committed", &refusal.note));
            return Ok((RunSummary { stopped, ..RunSummary::default() }, Some(refusal)));
        }
        let mut refusal = None;
        let mut summary = self.with_session(queue, options, |session| {
            session.pipeline.workspace.note_ignored_changes(&ignored);
            refusal = self.submit(session, pause, index, is_edit.then_some(&edits.files))?;
            pause.ignored_in_view = session.pipeline.workspace.ignored_changes();
            Ok(())
        })?;
        summary.stopped =
            refusal.as_ref().filter(|it| it.stays).map(|it| not_committed(is_edit, it.cause));
        Ok((summary, refusal))
    }

    /// An agent is asked once about a file that may be part of its edit, such as a new test. That is
    /// no attempt.
    fn refusal_for_unnamed(&self, pause: &Pause, edits: &Edits) -> Option<Refusal> {
        let unnamed = &(&edits.left_out - &pause.dirty) - &pause.mentioned;
        let is_asked = pause.driver == Driver::Agent && !edits.files.is_empty();
        (is_asked && !unnamed.is_empty()).then(|| Refusal {
            cause: Cause::Policy,
            note: format!(
                "{} changed too: name it after `--`, or `--continue` again to leave it out",
                crate::text::some_of(unnamed)
            ),
            output: String::new(),
            attempts_left: Some(self.run.context.agents.attempts.saturating_sub(pause.attempts)),
            stays: true,
        })
    }

    fn check_step(&self, queue: &Queue, pause: &Pause, is_edit: bool, edits: &Edits) -> Result<()> {
        let (id, item) = (&pause.id, &queue.items[pause.current(queue)?]);
        if let Some(claimed) = &edits.claimed {
            return Err(Error::refused(
                "other-writers",
                format!("{claimed}, so it is not committed"),
            )
            .hint(format!("wait until they have published it, or {MOVE_ON}")));
        }
        if !is_edit && item.finding.suggestion.is_none() {
            return Err(Error::refused(
                "no-suggestion",
                format!("{id} has no suggestion to accept"),
            )
            .hint("make the edit, then `git fix walk --continue`"));
        }
        if !is_edit {
            return edits.refuse_any(self.run.context.repo);
        }
        if !edits.files.is_empty() {
            return Ok(());
        }
        let others = match crate::text::some_of(&edits.left_out) {
            files if files.is_empty() => files,
            files => format!(", and {files} is not named"),
        };
        Err(Error::refused("no-edit", format!("nothing has changed in the files of {id}{others}"))
            .hint(format!(
                "name other files with `git fix walk --continue -- FILE...`, or {MOVE_ON}"
            )))
    }

    /// The edit of these files, or else the report's suggestion.
    fn proposal(
        &self,
        session: &mut Session<'_, '_>,
        (index, driver): (usize, Driver),
        files: Option<&BTreeSet<RepoPath>>,
    ) -> Result<Rc<Proposal>> {
        let changes =
            files.map(|files| person::uncommitted_edit(session.pipeline, files)).transpose()?;
        let agents = self.run.context.agents;
        let mut assignment =
            Assignment::new(session.pipeline, session.queue, index, agents, Vec::new())?;
        assignment.task.goal.clone_from(&self.walk.filter.goal);
        let origin = if driver == Driver::Agent { Origin::SteppingAgent } else { Origin::Person };
        Ok(match changes {
            Some(changes) => assignment.briefed(session.pipeline).proposal(origin, changes),
            // No later round will look whether it has worked.
            None => {
                Proposal { removal: assignment.removal, ..suggestion::of(session.queue, index) }
                    .into()
            }
        })
    }

    /// An edit that the walk moves on from is rolled back, and its exact bytes are kept.
    fn submit(
        &self,
        session: &mut Session<'_, '_>,
        pause: &mut Pause,
        index: usize,
        files: Option<&BTreeSet<RepoPath>>,
    ) -> Result<Option<Refusal>> {
        let (context, driver) = (self.run.context, pause.driver);
        let proposal = self.proposal(session, (index, driver), files)?;
        let on_rejection =
            if driver == Driver::Agent { OnRejection::Retry } else { OnRejection::Defer };
        let candidate = Candidate::new([proposal], self.walk.message(context));
        let Outcome::Rejected(mut rejected) =
            session.submit(&[candidate], &Terms { on_rejection, ..Terms::default() })?
        else {
            return session.pipeline.workspace.release_proposed_work().map(|()| None);
        };
        let Rejection { cause, note, log, .. } = rejected.rejection.clone();
        pause.attempts += usize::from(cause.invites_another_attempt());
        let stays = match driver {
            Driver::Person => !is_found_wanting(cause),
            Driver::Agent if cause.invites_another_attempt() => {
                pause.attempts < context.agents.attempts
            }
            Driver::Agent => cause != Cause::Escalated,
        };
        if !stays {
            if driver == Driver::Agent {
                // The attempt has its evidence on record already.
                (rejected.rejection, rejected.diff) =
                    (Rejection::new(retry::giving_up(&[cause]), &note), String::new());
                session.reject(rejected, OnRejection::Defer)?;
            }
            session.pipeline.workspace.release_proposed_work()?;
        }
        let attempts_left = (driver == Driver::Agent)
            .then(|| context.agents.attempts.saturating_sub(pause.attempts));
        let output = log.as_deref().map(process::tail).unwrap_or_default();
        Ok(Some(Refusal { cause, note, output, attempts_left, stays }))
    }
}

/// Whether the change itself has failed, and not only its commit.
fn is_found_wanting(cause: Cause) -> bool {
    use Cause::{CommandFailed, Escalated, JudgesRejected, NoChange, Regression, Unusable};
    matches!(cause, Regression | CommandFailed | Unusable | NoChange | JudgesRejected | Escalated)
}

fn not_committed(is_edit: bool, cause: Cause) -> Error {
    let (problem, way_on) = match is_edit {
        true => (
            "the edit is not committed; it is still in place, and the walk stays paused",
            "mend it",
        ),
        false => {
            ("the suggestion is not applied, and the walk stays paused", "make the edit yourself")
        }
    };
    let error = Error::refused("not-committed", problem)
        .hint(format!("{way_on}, then `git fix walk --continue`; or {MOVE_ON}"));
    match cause {
        Cause::PreCommitHook => {
            error.hint("if the hook rejects other lines of the file, mend those too")
        }
        _ => error,
    }
}
