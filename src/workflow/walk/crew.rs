//! The fixer and the judges of a run, and the steps that every workflow takes with them.

use std::collections::BTreeSet;

use serde_json::json;

use super::trial::Failed;
use super::{Consent, Walker, describe};
use crate::agent::{self, Agent, Answer, Role, Task, Verdict};
use crate::config::{AgentConfig, Config};
use crate::console::Event;
use crate::engine::{Changes, Draft, Polish, Rejection};
use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::ledger::{Action, Record};
use crate::path::Globs;
use crate::policy::change::{FileChange, Protection, Scope};
use crate::process::{self, Job};
use crate::repo::Repo;
use crate::workflow::docket::Docket;
use crate::{store, text};

/// What the command line says about agents.
#[derive(Debug, Clone, Default)]
pub struct Hiring {
    pub fixer: Option<String>,
    pub judges: Vec<String>,
    pub panel: Option<String>,
    pub attempts: Option<usize>,
    pub allow: Vec<String>,
    pub allow_protected: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Crew {
    pub fixer: Option<Agent>,
    pub judges: Vec<Agent>,
    pub attempts: usize,
    pub allow: Vec<String>,
    pub protection: Protection,
}

impl Crew {
    pub fn hire(hiring: &Hiring, config: &Config) -> Result<Self> {
        let mut judges: Vec<_> = hiring.judges.iter().cloned().map(AgentConfig::Command).collect();
        if let Some(name) = &hiring.panel {
            let unknown = || {
                Error::usage(format!(
                    "there is no panel '{name}' under `panels:` in the configuration"
                ))
            };
            judges.extend(
                config
                    .panels
                    .get(name)
                    .filter(|panel| !panel.is_empty())
                    .ok_or_else(unknown)?
                    .clone(),
            );
        }
        let fixer = hiring.fixer.clone().map(AgentConfig::Command).or_else(|| config.fixer.clone());
        Globs::new(&hiring.allow)?;
        Ok(Self {
            fixer: fixer.map(|fixer| Agent::new(&fixer, Role::Fixer)).transpose()?,
            judges: judges
                .iter()
                .map(|judge| Agent::new(judge, Role::Judge))
                .collect::<Result<_>>()?,
            attempts: hiring.attempts.unwrap_or(3),
            allow: hiring.allow.clone(),
            protection: Protection::new(&config.protected, &hiring.allow_protected)?,
        })
    }
}

/// Why an attempt by an agent ended. Its files are still in the work tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Setback {
    /// By policy, a gate or a hook.
    Refused,
    /// By a judge.
    Rejected,
    Escalated,
    Crashed,
}

pub(super) type Step<T> = Result<Result<T, (Setback, Failed)>>;

pub(super) fn setback<T>(kind: Setback, rejection: Rejection, diff: String) -> Step<T> {
    Ok(Err((kind, Failed { diff, ..rejection.into() })))
}

pub(super) struct Proposal {
    pub changes: Changes,
    pub answer: Answer,
}

/// A finding as a fixer's task, from what the docket alone knows.
pub(super) fn bare_task(
    repo: &Repo,
    docket: &Docket,
    index: usize,
    warnings: &mut Vec<String>,
) -> Task {
    let item = &docket.items[index];
    let (finding, own, (guidance, missing)) =
        (&item.finding, docket.files(item), agent::guidance(repo, item.path.as_ref()));
    warnings.extend(missing);
    Task {
        role: Role::Fixer,
        phase: "fix",
        request: "Fix the finding below at its root cause, with the smallest change that does."
            .into(),
        id: item.id.to_string(),
        severity: finding.severity,
        title: finding.title.to_string(),
        why: finding.why.as_deref().map(Into::into),
        advice: finding.advice.as_deref().map(Into::into),
        path: item.path.as_ref().map(|path| path.lossy().into()),
        line: item.line,
        symbol: finding.written.as_ref().and_then(|written| written.symbol.clone()),
        excerpt: None,
        scope: own.iter().map(|path| path.lossy().into()).collect(),
        goal: None,
        instruction: None,
        guidance,
        context: Vec::new(),
        attempt: 1,
        failures: Vec::new(),
        diff: None,
    }
}

impl Walker<'_, '_> {
    pub(super) fn scope(&self, index: usize) -> Result<Scope> {
        let item = &self.docket.items[index];
        Ok(Scope {
            own: self.docket.files(item),
            line: item.line,
            allowed: Globs::new(&self.options.crew.allow)?,
            ..Scope::default()
        })
    }

    pub(super) fn task(&mut self, index: usize, draft: &mut Draft) -> Result<Task> {
        let now = self.whereabouts(draft, index)?;
        let line = now.as_ref().map(|(text, marked)| text.line_of(marked.start));
        let excerpt =
            now.and_then(|(text, marked)| describe::excerpt(&text, marked)).map(|excerpt| {
                (excerpt.first_line..)
                    .zip(excerpt.text.lines())
                    .flat_map(|(number, line)| [format!("{number:4} | {line}"), "\n".into()])
                    .collect()
            });
        let mut warnings = Vec::new();
        let mut task = bare_task(self.engine.repo, self.docket, index, &mut warnings);
        warnings
            .into_iter()
            .filter(|warning| self.warned.insert(warning.clone()))
            .for_each(|warning| self.engine.console.warn(&warning));
        task.scope.extend(self.options.crew.allow.clone());
        Ok(Task {
            line: line.or(task.line),
            excerpt,
            goal: self.options.filter.goal.clone(),
            ..task
        })
    }

    /// Whatever the fixer changes on top of the draft.
    pub(super) fn propose(
        &mut self,
        draft: &mut Draft,
        task: &Task,
        scope: &Scope,
    ) -> Step<Proposal> {
        let fixer =
            self.options.crew.fixer.as_ref().ok_or_else(|| {
                Error::usage("there is no fixer").hint("name one with `--fixer CMD`")
            })?;
        self.engine.console.tell(Event::Busy(&format!(
            "the fixer is working on {} (attempt {})",
            task.id, task.attempt
        )));
        let call = fixer.call(
            task,
            &self.engine.repo.root,
            &self.engine.scratch().join(store::stamp()),
        )?;
        let ignored = self.engine.ignored_work()?;
        let observed = self.engine.observe(draft, &scope.own, vec![call.job])?;
        let hidden = &self.engine.ignored_work()? - &ignored;
        if !hidden.is_empty() {
            self.engine.console.warn(&format!(
                "the fixer made {}, which git ignores; the gates see that, and no commit will hold it",
                text::some_of(hidden)
            ));
        }
        let (finished, answer, diff) =
            (&observed.finished[0], Answer::read(&call.stdout)?, draft.diff_of(&observed.changes));
        let lacks_script =
            !finished.ended.succeeded() && self.engine.set_aside_script(&fixer.command).is_some();
        if lacks_script || (finished.ended.could_not_start() && observed.changes.is_empty()) {
            return Err(self.engine.cannot_start("the fixer", &fixer.command, &finished.tail()));
        }
        if !finished.ended.succeeded() {
            store::write(
                &finished.log,
                format!("{}\n{}", answer.text, finished.tail()).trim().as_bytes(),
            )?;
            let crash = Rejection {
                log: Some(finished.log.clone()),
                ..Rejection::new(Reason::Error, format!("the fixer {}", finished.ended))
            };
            return setback(Setback::Crashed, crash, diff);
        }
        if !observed.trespassed.is_empty() {
            let note = format!(
                "it changes {}, which is protected or holds uncommitted work",
                text::some_of(&observed.trespassed)
            );
            return setback(Setback::Refused, Rejection::new(Reason::Policy, note), diff);
        }
        let answer =
            if answer.text.trim().is_empty() { Answer::read_aside(&finished.log)? } else { answer };
        Ok(Ok(Proposal { changes: observed.changes, answer }))
    }

    /// What policy has against a change.
    pub(super) fn faults(&self, draft: &Draft, changes: &Changes, scope: &Scope) -> Vec<String> {
        let files = changes.iter().map(|(path, new)| FileChange {
            path,
            old: draft.content(path).map(|old| &*old.bytes),
            new: new.as_ref().map(|new| &*new.bytes),
            is_new_symlink: new.as_ref().is_some_and(|new| new.permissions.is_none()),
        });
        files.flat_map(|file| scope.faults(&file, &self.options.crew.protection)).collect()
    }

    /// Holds a fixer's change to policy. Gives the trailers of any overrides, which are logged.
    pub(super) fn police(
        &mut self,
        index: usize,
        draft: &Draft,
        changes: &Changes,
        scope: &Scope,
    ) -> Step<Vec<String>> {
        let (protection, console) = (&self.options.crew.protection, self.engine.console);
        let faults = self.faults(draft, changes, scope);
        let lifted: Vec<_> = changes.keys().filter(|path| protection.is_lifted_for(path)).collect();
        let mut overrides: Vec<_> = (!lifted.is_empty())
            .then(|| ("protected", format!("--allow-protected for {}", text::some_of(lifted))))
            .into_iter()
            .collect();
        if !faults.is_empty() {
            let (note, diff) = (faults.join("; "), draft.diff_of(changes));
            let can_ask = self.options.consent == Consent::Ask && console.can_ask();
            if can_ask {
                console.tell(Event::Diff(&diff));
                console.note(&format!("this attempt is refused: {note}"));
            }
            if !(can_ask && console.confirm("Allow it for this finding, on record")?) {
                return setback(Setback::Refused, Rejection::new(Reason::Policy, note), diff);
            }
            overrides.push(("policy", format!("allowed by the user: {note}")));
        }
        overrides
            .into_iter()
            .map(|(rule, note)| self.record_override(index, rule, &note))
            .collect::<Result<_>>()
            .map(Ok)
    }

    /// Announces and logs it, and gives its trailer.
    pub(super) fn record_override(
        &mut self,
        index: usize,
        rule: &str,
        note: &str,
    ) -> Result<String> {
        self.engine.console.warn(&format!("{note}; this is logged"));
        self.enter(vec![self.docket.record(index, Action::Override).noting(note)])?;
        Ok(format!("Fix-Override: {rule}"))
    }

    /// Puts a change on the draft and runs the gates.
    pub(super) fn test(&mut self, draft: &mut Draft, changes: Changes) -> Step<()> {
        let diff = draft.diff_of(&changes);
        if let Err(failed) = self.add(draft, changes, Polish::Full)? {
            return Ok(Err((Setback::Refused, failed)));
        }
        self.engine.console.tell(Event::Busy("testing the change"));
        self.engine.verify(draft)?.map_or_else(
            |rejection| setback(Setback::Refused, self.in_spec_terms(rejection), diff),
            |()| Ok(Ok(())),
        )
    }

    /// Asks every judge at once. Gives the trailers of their approvals.
    pub(super) fn judge(&mut self, draft: &Draft, task: &Task, diff: &str) -> Step<Vec<String>> {
        let (judges, task) = (&self.options.crew.judges, task.for_judge(diff.into()));
        if judges.is_empty() {
            return Ok(Ok(Vec::new()));
        }
        self.engine
            .console
            .tell(Event::Busy(&format!("asking {}", text::count(judges.len(), "judge"))));
        let dir = self.engine.scratch().join(store::stamp());
        let calls = judges.iter().enumerate().map(|(number, judge)| {
            judge.call(&task, &self.engine.repo.root, &dir.join(number.to_string()))
        });
        let (jobs, outputs): (Vec<_>, Vec<_>) =
            calls.map(|call| call.map(|call| (call.job, call.stdout))).collect::<Result<_>>()?;
        let observed = self.engine.observe(&mut draft.clone(), &BTreeSet::new(), jobs)?;
        let (mut kind, mut notes, mut transcript) = (None, Vec::new(), String::new());
        for ((judge, finished), stdout) in judges.iter().zip(&observed.finished).zip(outputs) {
            let answer = Answer::read(&stdout)?;
            transcript.extend([format!(
                "== {}\n{}\n{}",
                judge.name,
                answer.text.trim_end(),
                finished.tail()
            )]);
            let (own, note) = match answer.verdict(judge.model.as_deref()) {
                _ if !finished.ended.succeeded() => (Setback::Crashed, finished.ended.to_string()),
                Verdict::Approved => continue,
                Verdict::Rejected(why) => (Setback::Rejected, format!("rejected it: {why}")),
                Verdict::Escalated(why) => (Setback::Escalated, format!("escalated: {why}")),
            };
            kind = kind.into_iter().chain([own]).max_by_key(|&kind| kind as u8);
            notes.push(format!("judge '{}' {note}", judge.name));
        }
        if let Some(path) = observed.changes.keys().chain(&observed.trespassed).next() {
            kind = Some(Setback::Escalated);
            notes.push(format!("a judge changed {path}"));
        }
        let Some(kind) = kind else {
            return Ok(Ok(judges
                .iter()
                .map(|judge| format!("Approved-by: {}", judge.name))
                .collect()));
        };
        let log = dir.join("verdicts.log");
        store::write(&log, transcript.as_bytes())?;
        setback(
            kind,
            Rejection { log: Some(log), ..Rejection::new(Reason::Escalated, notes.join("; ")) },
            diff.into(),
        )
    }

    /// Tells the `on-event:` command, whose failure only warns.
    pub(super) fn emit(&self, event: &str, index: usize, record: Option<&Record>) {
        let Some(command) = &self.config.on_event else { return };
        let item = &self.docket.items[index];
        let standing = &item.standing;
        let value = json!({
            "event": event, "time": jiff::Timestamp::now(), "run": self.engine.run, "id": item.id, "severity": item.finding.severity,
            "title": item.finding.title, "path": item.path_text(), "line": item.line, "status": standing.status, "commit": standing.commit,
            "reason": record.map_or(standing.reason, |record| record.reason), "note": record.map_or(standing.note.as_deref(), |record| record.note.as_deref()),
        });
        let file = self.engine.scratch().join("event.json");
        let job = Job::shell(command, &self.engine.repo.root)
            .env(process::ROLE, "event")
            .stdin_from(&file)
            .timeout(std::time::Duration::from_mins(1));
        match store::save(&file, &value).and_then(|()| self.engine.start(job)) {
            Ok(finished) if finished.ended.succeeded() => {}
            Ok(finished) => {
                self.engine.console.warn(&format!("the on-event command {}", finished.ended))
            }
            Err(error) => {
                self.engine.console.warn(&format!("the on-event command failed: {error}"))
            }
        }
    }
}
