//! `bug`: a fix at the highest layer that is wrong, with a test that proves a fix of the code.
//!
//! | File | Job |
//! |---|---|
//! | `layers`, `diagnosis` | The requirements, the constraints and the code; what the fixer says |
//! | `case` | One bug on its way through the layers |
//! | `specs`, `code` | Changing the first two layers; changing the third |

mod case;
mod code;
mod diagnosis;
mod layers;
mod specs;

pub use diagnosis::{Diagnosis, Ending};
pub use layers::BugLocation;

use super::run::{Context, Occasion, RunOptions, RunSummary};
use crate::agent::Task;
use crate::config::Config;
use crate::console::{Attendance, Choice, Quiet};
use crate::engine::{CoverageProbe, OnRejection, Testing};
use crate::error::{Error, Result};
use crate::finding::Status;
use crate::ledger::Action;
use crate::path::Globs;
use crate::policy::scope::Scope;
use crate::queue::Queue;
use crate::rejection::{Cause, Rejection};
use crate::repo::Repo;
use crate::schedule::Session;
use crate::workspace::Changes;
use case::{Case, Consulted};
use layers::Layers;

const DIAGNOSE: &str = "Find the highest layer at which the bug below is wrong: 1 the requirements, \
    2 the constraints, 3 the code. If it is layer 1 or 2, edit only that file; it is not protected \
    for this task. If it is layer 3, write only a test that fails because of the bug, and do not fix \
    it yet.";
const SPECIFY: &str = "The user has decided that the specification changes. Edit only the \
    requirements or the constraints.";

/// What the user decides when it is unclear which layer is wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Resolution {
    /// Change the specification and the code
    Both,
    /// Change the specification
    Spec,
    /// Close it
    NotABug,
}

#[derive(Debug, Clone)]
pub struct Bug {
    pub description: String,
    pub location: BugLocation,
    pub error: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub approve_spec: bool,
    pub resolution: Option<Resolution>,
}

impl Bug {
    fn queue(&self) -> Queue {
        let file =
            if let BugLocation::File(file) = &self.location { Some(file.clone()) } else { None };
        let parts =
            [("expected", &self.expected), ("actual", &self.actual), ("error", &self.error)];
        let details =
            parts.iter().filter_map(|(name, text)| Some(format!("{name}: {}", text.as_ref()?)));
        let details = Some(Vec::from_iter(details).join("\n")).filter(|text| !text.is_empty());
        Queue::single(
            "bug",
            &self.description,
            &self.description,
            details.as_deref(),
            file.as_slice(),
        )
    }

    fn is_unclear(&self) -> bool {
        let contrasts = ["should", "expect", "instead", " but ", "must", "rather than"];
        let has_contrast =
            contrasts.iter().any(|word| self.description.to_lowercase().contains(word));
        !has_contrast && self.error.is_none() && self.expected.is_none()
    }

    fn scope(&self, layers: &Layers, allow: &[String]) -> Result<Scope> {
        let (queue, folder) = (self.queue(), format!("{}/**", Globs::literal(&layers.label())));
        let allowed = Globs::new([&folder].into_iter().chain(allow))?;
        Ok(Scope { own: queue.files(&queue.items[0]), allowed, ..Scope::default() })
    }

    fn task(&self, repo: &Repo, layers: &Layers) -> Result<Task> {
        Ok(Task {
            phase: "diagnose",
            request: format!("{DIAGNOSE}\n{}", diagnosis::FORM),
            context: layers.notes(repo)?,
            ..self.queue().summary(0).task(repo, &Quiet, &Scope::default())
        })
    }

    /// What the fixer would be given first.
    pub fn brief(&self, repo: &Repo, config: &Config, options: &RunOptions) -> Result<Task> {
        let layers = Layers::find(repo, config, &self.location)?;
        let scope = self.scope(&layers, &options.agents.allow)?;
        Ok(scope.explain_in(self.task(repo, &layers)?, &options.protection(config)?))
    }
}

/// Gives a queue of the one finding.
pub fn bug(context: Context<'_>, mut bug: Bug) -> Result<(Diagnosis, Queue, RunSummary)> {
    let Context { console, config, options, agents, .. } = context;
    context.enter(Occasion::Fresh, |run| {
        let layers = Layers::find(run.checkout, config, &bug.location)?;
        if agents.fixer.is_none() || options.testing == Testing::Off {
            return Err(Error::usage("`bug` needs a fixer, and gates to prove the fix")
                .hint("add `--fixer CMD --test CMD`, or print the brief with `--brief`"));
        }
        if bug.is_unclear() && options.attendance == Attendance::Attended && console.can_ask() {
            bug.expected = Some(console.ask("What did you expect")?);
            bug.actual = Some(console.ask("What happens instead")?);
        }
        let mut queue = bug.queue();
        // They change only with approval, and alone.
        let frozen = layers.specs().cloned().collect();
        let scope = Scope { frozen, ..bug.scope(&layers, &agents.allow)? };
        // With no file named it may be any source, but probing each of them would take too long.
        let takes_sources = scope.own.is_empty() && options.coverage != CoverageProbe::EachFile;
        let sources = layers.sources.iter().filter(|_| takes_sources);
        let targets = scope.own.iter().chain(layers.specs()).chain(sources).cloned().collect();
        let pipeline = context.pipeline_options("bug", &queue, targets)?;
        let task = bug.task(run.checkout, &layers)?;
        let mut case =
            Case { context, description: &bug.description, layers: &layers, task, scope };

        let mut diagnosis = Diagnosis::of(Ending::Failed, "");
        let summary = run.with_session(&mut queue, pipeline, 1, |session| {
            session.start(0);
            let before = session.pipeline.workspace.tree();
            diagnosis = mend(session, &mut case, &bug)?;
            let changed = run.checkout.changes(before, session.pipeline.workspace.tree())?;
            diagnosis.code_changed = session.pipeline.commits() > 0
                && changed.keys().any(|path| layers.specs().all(|spec| spec != path));
            record_ending(session, &case, &diagnosis)
        })?;
        Ok((diagnosis, queue, summary.finished()?))
    })
}

fn mend(session: &mut Session<'_, '_>, case: &mut Case<'_>, bug: &Bug) -> Result<Diagnosis> {
    let (mut changes, mut said) = match case.consult(session, case.task.clone())? {
        Consulted::Answered(changes, said) => (changes, said),
        Consulted::Ended(ending) => return Ok(ending),
    };
    let layers = case.layers;
    let is_spec = |path: &_| layers.specs().any(|spec| spec == path);
    let mut needs_code = matches!(said.layer.as_deref(), Some("3" | "multi") | None);
    if said.is_ambiguous {
        match resolve(case.context, bug, &said)? {
            None => return Ok(Diagnosis { status: Ending::Escalated, ..said }),
            Some(Resolution::NotABug) => return Ok(Diagnosis { status: Ending::NotABug, ..said }),
            Some(choice) => needs_code = choice == Resolution::Both,
        }
        if !changes.paths().any(is_spec) {
            (changes, said) = match case.consult(session, case.asking("spec", SPECIFY))? {
                Consulted::Answered(changes, said) => (changes, said),
                Consulted::Ended(ending) => return Ok(ending),
            };
        }
    } else if said.status != Ending::Fixed {
        return Ok(said);
    }

    let (specs, rest) = changes.partition(|path, _| is_spec(path));
    if specs.is_empty() && !needs_code {
        let summary = "the fixer blames the specification, but did not change it".into();
        return Ok(Diagnosis { status: Ending::Failed, summary, ..said });
    }
    if let Some(why) = specs::change(session, case, &specs, &said, bug.approve_spec)? {
        return Ok(Diagnosis { status: Ending::Escalated, summary: why, ..said });
    }
    if !needs_code {
        return Ok(Diagnosis { status: Ending::Fixed, ..said });
    }
    // What was written against the old specification is not trusted against the new one.
    case.task.context = layers.notes(session.pipeline.workspace.repo)?;
    let offered = if specs.is_empty() { rest } else { Changes::default() };
    let code = code::fix(session, case, offered, &said)?;
    Ok(match code.status {
        Ending::Fixed | Ending::NotABug if !specs.is_empty() => {
            Diagnosis { status: Ending::Fixed, ..said }
        }
        status => Diagnosis { status, summary: code.summary, ..said },
    })
}

/// Every outcome gets a line in the log.
fn record_ending(
    session: &mut Session<'_, '_>,
    case: &Case<'_>,
    diagnosis: &Diagnosis,
) -> Result<()> {
    let cause = match diagnosis.status {
        _ if session.queue.items[0].state.status == Status::Deferred => return Ok(()),
        _ if diagnosis.is_over_budget() => return Ok(()),
        Ending::Fixed => return Ok(()),
        Ending::NotABug => {
            let skip = session.queue.record(0, Action::Skip);
            return session.settle(0, skip.noting(format!("not a bug: {}", diagnosis.summary)));
        }
        Ending::Escalated => Cause::Escalated,
        Ending::Failed => Cause::Unusable,
    };
    let assignment = case.assignment(session, case.task.clone());
    session
        .reject(assignment.rejected(Rejection::new(cause, &diagnosis.summary)), OnRejection::Defer)
}

/// `None` if nobody decides.
fn resolve(
    Context { console, .. }: Context<'_>,
    bug: &Bug,
    said: &Diagnosis,
) -> Result<Option<Resolution>> {
    let fallbacks = [
        ("expected", bug.expected.as_ref().or(Some(&bug.description))),
        ("actual", bug.actual.as_ref().or(bug.error.as_ref())),
        ("specified", said.details.get("escalation")),
        ("proposed_change", None),
    ];
    console.note("it is not clear which layer is wrong:");
    for (name, fallback) in fallbacks {
        let words = said.details.get(name).or(fallback).map_or("not said", String::as_str);
        console.note(&format!("  {}: {words}", name.replace('_', " ")));
    }
    if bug.resolution.is_some() {
        return Ok(bug.resolution);
    }
    if !console.can_ask() {
        console.hint("decide with `--resolve both`, `--resolve spec` or `--resolve not-a-bug`");
        return Ok(None);
    }
    let choices = [
        Choice::new('b', "both", "change the specification and the code"),
        Choice::new('s', "specification", "change the specification"),
        Choice::new('n', "no bug", "close it as no bug"),
    ];
    let key = console.choose("Change both, the specification, or nothing", &choices)?;
    Ok(key.map(|key| match key {
        'b' => Resolution::Both,
        's' => Resolution::Spec,
        _ => Resolution::NotABug,
    }))
}
