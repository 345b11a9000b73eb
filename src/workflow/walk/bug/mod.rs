//! `bug`: a fix at the highest layer that is wrong, with a test that proves a fix of the code.

mod diagnosis;
mod layers;

pub use diagnosis::{Diagnosis, Ending};
pub use layers::Whereabouts;

use super::crew::{Proposal, Setback};
use super::fixer::Fixed;
use super::{Outcome, Walk, Walker, describe};
use crate::agent::{Note, Task};
use crate::console::{Choice, Event};
use crate::engine::{Changes, Draft, Polish, Rejection};
use crate::error::{Error, Result};
use crate::finding::{Reason, Status};
use crate::ledger::{Action, Proposer};
use crate::path::Globs;
use crate::policy::change::{Scope, is_test_file};
use crate::process::{Job, ROLE};
use crate::text;
use crate::workflow::docket::Docket;
use layers::Layers;

const DIAGNOSE: &str = "Find the highest layer at which the bug below is wrong: 1 the requirements, 2 the constraints, 3 the code. \
    If it is layer 1 or 2, edit only that file; it is not protected for this task. If it is layer 3, write only a test that fails because of the bug, and do not fix it yet.";
const SPECIFY: &str = "The user has decided that the specification changes. Edit only the requirements or the constraints.";
const PROVE: &str = "Write only a test that fails because the code does not meet the specification. Do not fix the code yet. If it meets it, change nothing.";
const REPAIR: &str = "The new test is in place and fails. Fix the code so that it passes, and leave the tests as they are.";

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

/// A draft with a test that fails, the names that fail, and any code that came with it.
type Proof = (Draft, Vec<String>, Changes);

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
            bug.resolution.is_none().then(|| {
                console
                    .hint("decide with `--resolve both`, `--resolve spec` or `--resolve not-a-bug`")
            });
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

    /// Commits each changed layer alone, then what is generated from it. Gives why it stopped.
    fn change_specs(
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
                    .reject(
                        &[0],
                        &super::trial::Failed { diff, ..unapproved.into() },
                        Proposer::Fixer,
                    )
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
            if let Some(why) = self.commit_layer(draft, change, message, vec![approval])? {
                return Ok(Some(why));
            }
        }
        let Some(command) = self.config.regenerate.as_ref().filter(|_| !specs.is_empty()) else {
            return Ok(None);
        };
        let mut draft = self.engine.draft()?;
        let job = Job::shell(command, &self.engine.repo.root)
            .env(ROLE, "fixer")
            .env("GIT_FIX_PATH", &label);
        let observed =
            self.engine.observe(&mut draft, &std::collections::BTreeSet::new(), vec![job])?;
        let is_beyond = |path: &&crate::path::RepoPath| {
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
                return self.commit_layer(draft, observed.changes, message, Vec::new());
            }
        };
        let failed = super::trial::Failed {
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
        trailers: Vec<String>,
    ) -> Result<Option<String>> {
        let mut plan = crate::engine::Plan { text, ..self.plan(&[0], Proposer::Fixer) };
        plan.closing.splice(0..0, trailers);
        let landed = match self.test(&mut draft, changes)? {
            Ok(()) => self.land(&draft, &[vec![0]], &[plan])?.err().map(|(_, failed)| failed),
            Err((_, failed)) => Some(failed),
        };
        let Some(failed) = landed else { return Ok(None) };
        self.engine.roll_back()?;
        self.reject(&[0], &failed, Proposer::Fixer).map(|()| Some(failed.rejection.note))
    }

    fn failing_test(
        &mut self,
        case: &Case<'_>,
        mut offered: Changes,
    ) -> Result<Result<Proof, (Ending, String)>> {
        let mut task = case.asking("test", PROVE);
        for _ in 0..self.options.crew.attempts {
            if !offered.keys().any(is_test_file)
                && offered
                    .values()
                    .flatten()
                    .all(|content| !content.bytes.windows(7).any(|part| part == b"#[test]"))
            {
                match self.consult(case, task.clone())? {
                    Ok((_, said)) if said.status != Ending::Fixed => {
                        return Ok(Err((said.status, said.summary)));
                    }
                    Ok((proposal, _)) => offered = proposal.changes,
                    Err(ending) => return Ok(Err((ending.status, ending.summary))),
                }
            }
            // Rust keeps its tests in the source file, so there the change cannot be parted.
            let is_partable = offered.keys().any(is_test_file);
            let is_test = |path: &_, content: &Option<crate::wip::Content>| {
                is_test_file(path)
                    || (!is_partable
                        && content.as_ref().is_some_and(|content| {
                            content.bytes.windows(7).any(|part| part == b"#[test]")
                        }))
            };
            let (tests, code): (Changes, Changes) = std::mem::take(&mut offered)
                .into_iter()
                .partition(|(path, content)| is_test(path, content));
            let mut draft = self.engine.draft()?;
            tests.keys().try_for_each(|path| self.engine.content(&mut draft, path).map(drop))?;
            let mut failed = match self.police(0, &draft, &tests, &case.scope)? {
                _ if tests.is_empty() => {
                    Rejection::new(Reason::Policy, "a fix of the code must bring a test").into()
                }
                Err((_, failed)) => failed,
                Ok(_) => match self.add(&mut draft, tests, Polish::Full)? {
                    Err(failed) => failed,
                    Ok(()) => {
                        match (self.engine.verify(&draft)?, self.engine.newly_failing(&draft)) {
                            (Ok(()), names) if names.is_empty() => {
                                return Ok(Err((
                                    Ending::NotABug,
                                    "the new test passes without any fix".into(),
                                )));
                            }
                            (Err(rejection), _) if rejection.reason != Some(Reason::Regression) => {
                                rejection.into()
                            }
                            (_, names) => return Ok(Ok((draft, names, code))),
                        }
                    }
                },
            };
            task.failures.push(self.set_back(0, Setback::Refused, &mut failed, Proposer::Fixer)?);
            task.attempt += 1;
        }
        Ok(Err((Ending::Escalated, "no attempt brought a test that shows the bug".into())))
    }

    fn fix_code(
        &mut self,
        case: &Case<'_>,
        offered: Changes,
        said: &Diagnosis,
    ) -> Result<(Ending, Option<String>)> {
        let (mut tested, names, code) = match self.failing_test(case, offered)? {
            Ok(proof) => proof,
            Err((status, why)) => return Ok((status, Some(why))),
        };
        self.engine.roll_back()?;
        code.keys().try_for_each(|path| self.engine.content(&mut tested, path).map(drop))?;
        let mut task = case.asking("fix", REPAIR);
        task.context.push(Note::new("The failing test", tested.diff()));
        let first = (!code.is_empty())
            .then(|| Proposal { changes: code, answer: crate::agent::Answer::default() });
        let still_failing = |walker: &Self, draft: &Draft| {
            let failing =
                walker.engine.newly_failing(draft).into_iter().chain(
                    names.iter().filter(|name| walker.engine.is_skipped(draft, name)).cloned(),
                );
            Some(text::some_of(failing))
                .filter(|names| !names.is_empty())
                .map(|names| format!("{names} still does not pass"))
        };
        let mut approved =
            match self.run_fixer(0, &tested, (task, &case.scope), first, &still_failing)? {
                Fixed::Approved(approved) => approved,
                Fixed::Declined(answer) => {
                    return Ok((
                        Ending::Failed,
                        Some(format!("the fixer changed no code: {}", answer.last_words())),
                    ));
                }
                Fixed::Failed => {
                    return Ok((
                        Ending::Escalated,
                        self.docket.items[0].standing.note.as_deref().map(Into::into),
                    ));
                }
            };
        approved.draft.squash();
        approved.diff = approved.draft.diff();
        let summary = Diagnosis::read(&approved.answer)
            .map(|last| last.summary)
            .filter(|summary| !summary.is_empty())
            .unwrap_or_else(|| said.summary.clone());
        let fields = [
            ("Bug", &case.bug.description),
            ("Root cause", &said.summary),
            ("Files", &text::some_of(approved.draft.paths())),
        ];
        let text =
            describe::custom(&format!("bugfix({}): {summary}", case.layers.label()), &fields);
        let landed = self.land_approved(
            0,
            &approved,
            crate::engine::Plan { text, ..self.plan(&[0], Proposer::Fixer) },
            Proposer::Fixer,
        )?;
        Ok((if landed { Ending::Fixed } else { Ending::Failed }, Some(summary)))
    }
}
