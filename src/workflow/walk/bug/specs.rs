//! Layers 1 and 2: a change to the specification, and what is generated from it.

use std::collections::BTreeSet;

use super::{Case, Diagnosis};
use crate::agent::Task;
use crate::console::Event;
use crate::engine::{Changes, Draft, Plan, Rejection};
use crate::error::Result;
use crate::finding::Reason;
use crate::ledger::Proposer;
use crate::path::RepoPath;
use crate::process::{Job, ROLE};
use crate::text;
use crate::workflow::walk::trial::Failed;
use crate::workflow::walk::{Walker, describe};

/// Who vouches for a commit, besides the gates.
enum Warrant<'a> {
    /// With the trailer that records the approval.
    User(String),
    Judges(&'a Task),
}

impl Walker<'_, '_> {
    /// Commits each changed layer alone, then what is generated from it. Gives why it stopped.
    pub(super) fn change_specs(
        &mut self,
        case: &Case<'_>,
        specs: &Changes,
        said: &Diagnosis,
    ) -> Result<Option<String>> {
        let (console, label) = (self.engine.console, case.layers.label());
        for (path, content) in case.layers.specs().filter_map(|path| specs.get_key_value(path)) {
            let mut draft = self.engine.draft()?;
            let change = Changes::from([(path.clone(), content.clone())]);
            let _ = self.engine.content(&mut draft, path)?;
            let diff = draft.diff_of(&change);
            console.tell(Event::Diff(&diff));
            if !(case.bug.approve_spec
                || (console.can_ask()
                    && console.confirm(&format!("Approve this change to {path}"))?))
            {
                let note = format!("the change to {path} is not approved");
                let unapproved = Rejection {
                    hint: Some(
                        "approve a change to the specification with `--approve-spec`; `--yes` is not enough",
                    ),
                    ..Rejection::new(Reason::Escalated, &note)
                };
                return self
                    .reject(&[0], &Failed { diff, ..unapproved.into() }, Proposer::Fixer)
                    .map(|()| Some(note));
            }
            let approval =
                self.record_override(0, "protected", &format!("the change to {path} is approved"))?;
            let message = describe::custom(
                &format!("spec({label}): {}", said.summary),
                &[
                    ("Bug", &case.bug.description),
                    ("Root cause", &said.summary),
                    ("Files", &path.to_string()),
                ],
            );
            if let Some(why) = self.commit_layer(draft, change, message, Warrant::User(approval))? {
                return Ok(Some(why));
            }
        }
        match self.config.regenerate.as_ref().filter(|_| !specs.is_empty()) {
            Some(command) => self.regenerate(case, command),
            None => Ok(None),
        }
    }

    fn regenerate(&mut self, case: &Case<'_>, command: &str) -> Result<Option<String>> {
        let label = case.layers.label();
        let mut draft = self.engine.draft()?;
        let job = Job::shell(command, &self.engine.repo.root)
            .env(ROLE, "fixer")
            .env("GIT_FIX_PATH", &label);
        let observed = self.engine.observe(&mut draft, &BTreeSet::new(), vec![job])?;
        let is_beyond = |path: &&RepoPath| {
            !path.as_path().starts_with(&case.layers.folder)
                || self.options.crew.protection.forbids(path)
        };
        let fault = match observed
            .changes
            .keys()
            .filter(is_beyond)
            .chain(&observed.trespassed)
            .next()
        {
            _ if !observed.finished[0].ended.succeeded() => Rejection {
                log: Some(observed.finished[0].log.clone()),
                ..Rejection::new(
                    Reason::Error,
                    format!("the regenerate command {}", observed.finished[0].ended),
                )
            },
            Some(path) => Rejection::new(
                Reason::Policy,
                format!(
                    "the regenerate command changed {path}, which is protected or outside {label}"
                ),
            ),
            None if observed.changes.is_empty() => return self.engine.roll_back().map(|_| None),
            None => {
                let message = describe::custom(
                    &format!("bugfix({label}): regenerate from the specification"),
                    &[("Files", &text::some_of(observed.changes.keys()))],
                );
                return self.commit_layer(
                    draft,
                    observed.changes,
                    message,
                    Warrant::Judges(&case.task),
                );
            }
        };
        let failed = Failed {
            diff: draft.diff_of(&observed.changes),
            overwritten: self.engine.roll_back()?,
            rejection: fault,
        };
        self.reject(&[0], &failed, Proposer::Fixer).map(|()| Some(failed.rejection.note))
    }

    fn commit_layer(
        &mut self,
        mut draft: Draft,
        changes: Changes,
        text: String,
        warrant: Warrant<'_>,
    ) -> Result<Option<String>> {
        let mut plan = Plan { text, ..self.plan(&[0], Proposer::Fixer) };
        let trailers = match (self.test(&mut draft, changes)?, warrant) {
            (Ok(()), Warrant::User(trailer)) => Ok(vec![trailer]),
            (Ok(()), Warrant::Judges(task)) => self.judge(&draft, task, &draft.diff())?,
            (Err(refusal), _) => Err(refusal),
        };
        let landed = match trailers {
            Ok(trailers) => {
                plan.closing.splice(0..0, trailers);
                self.land(&draft, &[vec![0]], &[plan])?.err().map(|(_, failed)| failed)
            }
            Err((_, failed)) => Some(failed),
        };
        let Some(failed) = landed else { return Ok(None) };
        self.engine.roll_back()?;
        self.reject(&[0], &failed, Proposer::Fixer).map(|()| Some(failed.rejection.note))
    }
}
