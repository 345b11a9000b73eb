//! `bug`: a fix at the highest layer that is wrong, with a test that proves a fix of the code.

mod code;
mod diagnosis;
mod layers;
mod specs;

pub use diagnosis::{Diagnosis, Ending};
pub use layers::Whereabouts;

use super::crew::{Proposal, Setback};
use super::{Outcome, Walk, Walker};
use crate::agent::Task;
use crate::console::Choice;
use crate::engine::{Changes, Rejection};
use crate::error::{Error, Result};
use crate::finding::{Reason, Status};
use crate::ledger::{Action, Proposer};
use crate::path::Globs;
use crate::policy::change::Scope;
use crate::workflow::docket::Docket;
use layers::Layers;

const DIAGNOSE: &str = "Find the highest layer at which the bug below is wrong: 1 the requirements, 2 the constraints, 3 the code. \
    If it is layer 1 or 2, edit only that file; it is not protected for this task. If it is layer 3, write only a test that fails because of the bug, and do not fix it yet.";
const SPECIFY: &str = "The user has decided that the specification changes. Edit only the requirements or the constraints.";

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
    pub whereabouts: Whereabouts,
    pub error: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub approve_spec: bool,
    pub resolution: Option<Resolution>,
}

/// One bug on its way through the layers.
struct Case<'a> {
    bug: &'a Bug,
    layers: &'a Layers,
    task: Task,
    scope: Scope,
}

impl Case<'_> {
    fn asking(&self, phase: &'static str, request: &str) -> Task {
        Task { phase, request: format!("{request}\n{}", diagnosis::FORM), ..self.task.clone() }
    }
}

impl Bug {
    fn docket(&self) -> Docket {
        let file =
            if let Whereabouts::File(file) = &self.whereabouts { Some(file.clone()) } else { None };
        let parts =
            [("expected", &self.expected), ("actual", &self.actual), ("error", &self.error)];
        let details: Vec<_> = parts
            .iter()
            .filter_map(|(name, text)| Some(format!("{name}: {}", text.as_ref()?)))
            .collect();
        Docket::single(
            "bug",
            &self.description,
            &self.description,
            Some(details.join("\n").as_str()).filter(|text| !text.is_empty()),
            file.as_slice(),
        )
    }

    fn is_unclear(&self) -> bool {
        let contrasts = ["should", "expect", "instead", " but ", "must", "rather than"]
            .iter()
            .any(|word| self.description.to_lowercase().contains(word));
        !contrasts && self.error.is_none() && self.expected.is_none()
    }

    /// What the fixer would be given first.
    pub fn brief(&self, repo: &crate::repo::Repo, config: &crate::config::Config) -> Result<Task> {
        let layers = Layers::find(repo, config, &self.whereabouts)?;
        let docket = self.docket();
        let task = super::crew::bare_task(repo, &docket, 0, &mut Vec::new());
        let scope = vec![format!("{}/**", layers.label())];
        Ok(Task {
            phase: "diagnose",
            request: format!("{DIAGNOSE}\n{}", diagnosis::FORM),
            scope,
            context: layers.notes(repo)?,
            ..task
        })
    }
}

impl Walk<'_> {
    pub fn bug(&self, mut bug: Bug) -> Result<(Diagnosis, Docket, Outcome)> {
        let layers = Layers::find(self.site, self.config, &bug.whereabouts)?;
        if self.options.crew.fixer.is_none() || self.options.conduct.no_test {
            return Err(Error::usage("`bug` needs a fixer, and gates to prove the fix")
                .hint("add `--fixer CMD --test CMD`, or print the brief with `--brief`"));
        }
        if bug.is_unclear() && self.options.consent == super::Consent::Ask && self.console.can_ask()
        {
            (bug.expected, bug.actual) = (
                Some(self.console.ask("What did you expect")?),
                Some(self.console.ask("What happens instead")?),
            );
        }
        let mut docket = bug.docket();
        let scope = Scope {
            own: docket.files(&docket.items[0]),
            line: None,
            allowed: Globs::new([layers.label()].iter().chain(&self.options.crew.allow))?,
            // They change only with approval, and alone.
            frozen: layers.specs().cloned().collect(),
        };
        let case =
            Case { task: bug.brief(self.site, self.config)?, bug: &bug, layers: &layers, scope };
        let mut setup = self.setup(
            &docket,
            case.scope
                .own
                .iter()
                .chain(layers.specs())
                .chain(
                    layers
                        .sources
                        .iter()
                        .filter(|_| case.scope.own.is_empty() && !self.options.conduct.check_reach),
                )
                .cloned()
                .collect(),
        )?;
        setup.command = "bug";
        let mut diagnosis = Diagnosis::of(Ending::Failed, "");
        let outcome = self.with_walker(&mut docket, setup, 1, |walker| {
            diagnosis = walker.bug(case)?;
            walker.close_bug(&diagnosis)
        })?;
        Ok((diagnosis, docket, outcome))
    }
}

impl Walker<'_, '_> {
    /// Every outcome gets a line in the log.
    fn close_bug(&mut self, diagnosis: &Diagnosis) -> Result<()> {
        self.engine.roll_back()?;
        let reason = match diagnosis.status {
            _ if self.docket.items[0].standing.status == Status::Deferred => return Ok(()),
            Ending::Fixed => return Ok(()),
            Ending::NotABug => {
                return self.enter(vec![
                    self.docket
                        .record(0, Action::Skip)
                        .noting(format!("not a bug: {}", diagnosis.summary)),
                ]);
            }
            Ending::Escalated => Reason::Escalated,
            Ending::Failed => Reason::Error,
        };
        self.reject(&[0], &Rejection::new(reason, &diagnosis.summary).into(), Proposer::Fixer)
    }

    /// The fixer's changes and answer, taken out of the work tree again. Without an answer in due
    /// form it is asked again.
    fn consult(
        &mut self,
        case: &Case<'_>,
        mut task: Task,
    ) -> Result<Result<(Proposal, Diagnosis), Diagnosis>> {
        loop {
            let mut draft = self.engine.draft()?;
            let (kind, mut failed) = match self.propose(&mut draft, &task, &case.scope)? {
                Ok(proposal) => match Diagnosis::read(&proposal.answer) {
                    Some(said) => return self.engine.roll_back().map(|_| Ok((proposal, said))),
                    None => (
                        Setback::Refused,
                        super::trial::Failed {
                            diff: draft.diff_of(&proposal.changes),
                            ..Rejection::new(
                                Reason::Error,
                                "the answer has no result in the form that was asked for",
                            )
                            .into()
                        },
                    ),
                },
                Err(failure) => failure,
            };
            task.failures.push(self.set_back(0, kind, &mut failed, Proposer::Fixer)?);
            task.attempt += 1;
            if kind == Setback::Crashed || task.attempt > self.options.crew.attempts {
                return Ok(Err(Diagnosis::of(
                    if kind == Setback::Crashed { Ending::Failed } else { Ending::Escalated },
                    failed.rejection.note,
                )));
            }
        }
    }

    fn bug(&mut self, mut case: Case<'_>) -> Result<Diagnosis> {
        self.start(0);
        let (mut proposal, mut said) = match self.consult(&case, case.task.clone())? {
            Ok(answered) => answered,
            Err(ending) => return Ok(ending),
        };
        let is_spec = |path: &_| case.layers.specs().any(|spec| spec == path);
        let mut needs_code = matches!(said.layer.as_deref(), Some("3" | "multi") | None);
        if said.is_ambiguous {
            match self.resolve(case.bug, &said)? {
                None => return Ok(Diagnosis { status: Ending::Escalated, ..said }),
                Some(Resolution::NotABug) => {
                    return Ok(Diagnosis { status: Ending::NotABug, ..said });
                }
                Some(choice) => needs_code = choice == Resolution::Both,
            }
            if !proposal.changes.keys().any(is_spec) {
                (proposal, said) = match self.consult(&case, case.asking("spec", SPECIFY))? {
                    Ok(answered) => answered,
                    Err(ending) => return Ok(ending),
                };
            }
        } else if said.status != Ending::Fixed {
            return Ok(said);
        }
        let (specs, rest): (Changes, Changes) =
            proposal.changes.into_iter().partition(|(path, _)| is_spec(path));
        if specs.is_empty() && !needs_code {
            return Ok(Diagnosis {
                status: Ending::Failed,
                summary: "the fixer blames the specification, but did not change it".into(),
                ..said
            });
        }
        if let Some(why) = self.change_specs(&case, &specs, &said)? {
            return Ok(Diagnosis { status: Ending::Escalated, summary: why, ..said });
        }
        if !needs_code {
            return Ok(Diagnosis { status: Ending::Fixed, ..said });
        }
        // What was written against the old specification is not trusted against the new one.
        case.task.context = case.layers.notes(self.engine.repo)?;
        let offered = if specs.is_empty() { rest } else { Changes::new() };
        let (status, summary) = self.fix_code(&case, offered, &said)?;
        let status =
            if status == Ending::NotABug && !specs.is_empty() { Ending::Fixed } else { status };
        Ok(Diagnosis {
            status,
            summary: summary
                .filter(|_| status != Ending::Fixed || specs.is_empty())
                .unwrap_or(said.summary),
            ..said
        })
    }

    fn resolve(&self, bug: &Bug, said: &Diagnosis) -> Result<Option<Resolution>> {
        let console = self.engine.console;
        let own = [
            ("expected", bug.expected.as_ref().or(Some(&bug.description))),
            ("actual", bug.actual.as_ref().or(bug.error.as_ref())),
            ("specified", said.details.get("escalation")),
            ("proposed_change", None),
        ];
        console.note("it is not clear which layer is wrong:");
        for (name, fallback) in own {
            console.note(&format!(
                "  {}: {}",
                name.replace('_', " "),
                said.details.get(name).or(fallback).map_or("not said", String::as_str)
            ));
        }
        if bug.resolution.is_some() || !console.can_ask() {
            if bug.resolution.is_none() {
                console.hint(
                    "decide with `--resolve both`, `--resolve spec` or `--resolve not-a-bug`",
                );
            }
            return Ok(bug.resolution);
        }
        let choices = [
            Choice::new('b', "both", "change the specification and the code"),
            Choice::new('s', "specification", "change the specification"),
            Choice::new('n', "no bug", "close it as no bug"),
        ];
        let key = console.choose("Change both, the specification, or nothing", &choices)?;
        Ok(key.map(|key| {
            if key == 'b' {
                Resolution::Both
            } else if key == 's' {
                Resolution::Spec
            } else {
                Resolution::NotABug
            }
        }))
    }
}
