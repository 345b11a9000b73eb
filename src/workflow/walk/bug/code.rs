//! Layer 3: first a test that fails, then the fix that makes it pass.

use super::{Case, Diagnosis, Ending};
use crate::agent::{Answer, Note};
use crate::engine::{Changes, Draft, Plan, Polish, Rejection};
use crate::error::Result;
use crate::finding::Reason;
use crate::ledger::Proposer;
use crate::policy::change::is_test_file;
use crate::text;
use crate::wip::Content;
use crate::workflow::walk::crew::{Proposal, Setback};
use crate::workflow::walk::fixer::Fixed;
use crate::workflow::walk::{Walker, describe};

const PROVE: &str = "Write only a test that fails because the code does not meet the specification. Do not fix the code yet. If it meets it, change nothing.";
const REPAIR: &str = "The new test is in place and fails. Fix the code so that it passes, and leave the tests as they are.";

/// A draft with a test that fails, the names that fail, and any code that came with it.
type Proof = (Draft, Vec<String>, Changes);

fn has_rust_test(content: &Content) -> bool {
    content.bytes.windows(7).any(|part| part == b"#[test]")
}

impl Walker<'_, '_> {
    /// A test that no gate runs passes too.
    fn runs_tests_of(&mut self, draft: &Draft) -> Result<bool> {
        let files = Vec::from_iter(draft.paths().cloned());
        Ok(self.engine.gains_a_test(draft)
            || self.engine.notices(draft.clone(), &files, |_| true)? == Some(true))
    }

    fn failing_test(
        &mut self,
        case: &Case<'_>,
        mut offered: Changes,
    ) -> Result<Result<Proof, (Ending, String)>> {
        let mut task = case.asking("test", PROVE);
        for _ in 0..self.options.crew.attempts {
            if !offered.keys().any(is_test_file) && !offered.values().flatten().any(has_rust_test) {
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
            let is_test = |path: &_, content: &Option<Content>| {
                is_test_file(path) || (!is_partable && content.as_ref().is_some_and(has_rust_test))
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
                            (Ok(()), names)
                                if names.is_empty() && !self.runs_tests_of(&draft)? =>
                            {
                                let files = text::some_of(draft.paths());
                                Rejection::new(Reason::Policy, format!("no gate runs {files}"))
                                    .into()
                            }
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

    pub(super) fn fix_code(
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
        let first =
            (!code.is_empty()).then(|| Proposal { changes: code, answer: Answer::default() });
        let mut scope = case.scope.clone();
        scope.frozen.extend(tested.paths().filter(|path| is_test_file(path)).cloned());
        let still_failing = |walker: &Self, draft: &Draft| {
            if draft.paths().all(|path| is_test_file(path) && !scope.own.contains(path)) {
                return Some("it changes only tests, and none of the code".into());
            }
            let failing = walker
                .engine
                .newly_failing(draft)
                .into_iter()
                .chain(names.iter().filter(|name| !walker.engine.mends(draft, name)).cloned());
            Some(text::some_of(failing))
                .filter(|names| !names.is_empty())
                .map(|names| format!("{names} still does not pass"))
        };
        let mut approved =
            match self.run_fixer(0, &tested, (task, &scope), first, &still_failing)? {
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
            Plan { text, ..self.plan(&[0], Proposer::Fixer) },
            Proposer::Fixer,
        )?;
        Ok((if landed { Ending::Fixed } else { Ending::Failed }, Some(summary)))
    }
}
