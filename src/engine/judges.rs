//! Asking a run's judges about one diff. All must approve, and none may change a file.

use std::path::PathBuf;

use crate::agent::{Agent, Task, Verdict};
use crate::console::Event;
use crate::error::Result;
use crate::rejection::{Cause, Rejection, Stop};
use crate::workspace::{Changes, Workspace, watch};
use crate::{store, text};

/// From the mildest to the gravest.
const OBJECTIONS: [Cause; 3] = [Cause::JudgesRejected, Cause::Escalated, Cause::JudgeCrashed];

/// Asks them all at once, with `laid` in the work tree.
pub(super) fn ask(
    workspace: &mut Workspace<'_>,
    judges: &[Agent],
    laid: &Changes,
    task: &Task,
    diff: &str,
) -> Result<(), Stop> {
    if judges.is_empty() {
        return Ok(());
    }
    workspace.check_head()?;
    workspace.console.tell(Event::Busy(&format!("asking {}", text::count(judges.len(), "judge"))));
    let (task, dir) = (task.for_judge(diff.into()), workspace.scratch_name());
    let (mut jobs, mut outputs) = (Vec::new(), Vec::new());
    for (number, judge) in judges.iter().enumerate() {
        let call = judge.call(&task, &workspace.repo.root, &dir.join(number.to_string()))?;
        jobs.push(call.job);
        outputs.push(call.stdout);
    }
    let watched = watch::run(workspace, laid, watch::Purpose::Read, jobs);
    // A judge that has answered is paid, however the others end.
    let read =
        |(judge, stdout): (&Agent, &PathBuf)| judge.answer(&task, stdout, &workspace.repo.store);
    let answers = judges.iter().zip(&outputs).map(read).collect::<Result<Vec<_>>>();
    let (watched, answers) = (watched?, answers?);

    let (mut causes, mut notes, mut transcript) = (Vec::new(), Vec::new(), Vec::new());
    for ((judge, finished), answer) in judges.iter().zip(&watched.finished).zip(answers) {
        transcript.push(format!(
            "== {}\n{}\n{}",
            judge.name,
            answer.text.trim_end(),
            finished.tail()
        ));
        if let Some(crash) = answer.crash(finished.ended) {
            causes.push(Cause::JudgeCrashed);
            notes.push(format!("judge '{}' {crash}", judge.name));
            continue;
        }
        judge.warn_if_unpriced(&answer, workspace.console);
        let (cause, note) = match answer.verdict(judge.model.as_deref()) {
            Verdict::Approved => continue,
            Verdict::Rejected(why) => (Cause::JudgesRejected, format!("rejected it: {why}")),
            Verdict::Escalated(why) => (Cause::Escalated, format!("escalated: {why}")),
        };
        causes.push(cause);
        notes.push(format!("judge '{}' {note}", judge.name));
    }
    if !watched.left.is_empty() {
        let files = text::some_of(&watched.left);
        workspace
            .console
            .warn(&format!("{files} changed while the judges ran; that stays in place"));
    }
    if let Some(rejection) = watched.contested {
        return Err(rejection.into());
    }
    if let Some(path) = watched.changes.paths().chain(&watched.restored).chain(&watched.left).next()
    {
        causes = vec![Cause::Escalated];
        notes.push(format!("{path} changed while the judges ran"));
    }
    let Some(gravest) = OBJECTIONS.into_iter().rfind(|cause| causes.contains(cause)) else {
        return Ok(());
    };
    let log = dir.join("verdicts.log");
    store::write(&log, transcript.concat().as_bytes())?;
    Err(Rejection::new(gravest, notes.join("; ")).with_log(log).into())
}
