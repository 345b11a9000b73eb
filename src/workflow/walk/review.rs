//! `pass run`: every thread's fix goes on one draft, and the draft becomes one commit.

use std::collections::BTreeSet;

use super::crew::{Proposal, Setback};
use super::fixer::{Approved, Fixed};
use super::suggest::Patchworks;
use super::{Outcome, Walk, Walker, describe};
use crate::agent::{Answer, Note, Task};
use crate::engine::{Changes, Draft, Testing};
use crate::error::{Error, Result};
use crate::ledger::Proposer;
use crate::policy::change::Scope;
use crate::policy::pass::Pass;
use crate::text;
use crate::workflow::docket::Docket;
use crate::workflow::pass::manifest::{Ending, Manifest, Reply};
use crate::workflow::pass::verify::{MAX_REPLY_UNITS, subject_fault};

const ANSWER: &str = "Answer the review thread below. If it asks for a change that is right, make it; later comments may withdraw an earlier suggestion. \
    If it is a question, or no change is right, change nothing. End with one JSON object: \
    {\"reply\": \"one or two sentences to the reviewer\", \"subject\": \"fix: a conventional subject of at most 50 characters\"}.";
const SELECT: &str = "Change nothing. Say which of the review threads below the goal refers to. End with one JSON object: {\"threads\": [\"id\", ...]}.";
const DEFAULT_SUBJECT: &str = "fix: address review comments";

#[derive(Default)]
struct Handled {
    /// With a change in the draft.
    fixed: Vec<usize>,
    replies: Vec<Reply>,
    subject: Option<String>,
    credits: BTreeSet<String>,
}

fn said(answer: &Answer, key: &str) -> Option<String> {
    Some(answer.object(key)?.0[key].as_str()?.trim().to_owned()).filter(|words| !words.is_empty())
}

fn fitted(reply: String) -> String {
    // A character takes at most two UTF-16 units.
    if reply.encode_utf16().count() > MAX_REPLY_UNITS {
        text::shorten(&reply, MAX_REPLY_UNITS / 2)
    } else {
        reply
    }
}

/// Earlier threads' fixes are not committed yet, so a fixer may well take them for its own tries.
fn undone(later: &Draft, earlier: &Draft) -> Option<String> {
    later.undoes(earlier).map(|path| format!("it takes back another thread's fix in {path}"))
}

impl Walk<'_> {
    /// The threads that the goal refers to, as the fixer sees it.
    pub fn pick(&self, docket: &mut Docket, offered: &[usize]) -> Result<Vec<usize>> {
        let mut setup = self.setup(docket, BTreeSet::new())?;
        (setup.command, setup.testing) = ("pass", Testing::Off);
        let mut picked = Vec::new();
        let outcome = self.with_walker(docket, setup, 0, |walker| {
            let mut draft = walker.engine.draft()?;
            let threads = offered.iter().map(|&index| &walker.docket.items[index]);
            let context = threads
                .map(|item| {
                    Note::new(
                        "Thread",
                        format!(
                            "id: {}\n{}\n{}",
                            item.id,
                            item.place(),
                            item.finding.why.as_deref().unwrap_or_default()
                        ),
                    )
                })
                .collect();
            let blank = super::crew::bare_task(
                self.repo,
                &Docket::single("pass", "", "Choose threads", None, &[]),
                0,
                &mut Vec::new(),
            );
            let task = Task {
                phase: "select",
                request: SELECT.into(),
                context,
                goal: self.options.filter.goal.clone(),
                ..blank
            };
            let answer = walker
                .propose(&mut draft, &task, &Scope::default())?
                .map_err(|(_, failed)| Error::refused("agent-failed", failed.rejection.note))?
                .answer;
            let named = answer
                .object("threads")
                .map_or(answer.text.clone(), |(object, _)| object["threads"].to_string());
            let words: BTreeSet<_> =
                named.split(|c: char| !c.is_alphanumeric() && !"_-=".contains(c)).collect();
            picked.extend(
                offered.iter().filter(|&&index| words.contains(&*walker.docket.items[index].id)),
            );
            Ok(())
        })?;
        outcome.stopped.map_or(Ok(picked), Err)
    }

    /// Handles the threads, and makes the pass's commit if any needed a change.
    pub fn answer_review(
        &self,
        docket: &mut Docket,
        (pass, chosen): (&mut Pass, &[usize]),
        subject: Option<&str>,
    ) -> Result<(Manifest, Outcome)> {
        let rules = pass.config(self.repo)?.pass;
        if let Some(fault) = subject.and_then(|subject| subject_fault(subject, &rules)) {
            return Err(Error::usage(fault));
        }
        let mut setup = self.setup(
            docket,
            chosen.iter().flat_map(|&index| docket.files(&docket.items[index])).collect(),
        )?;
        (setup.command, setup.sets_aside_broken_gates) = ("pass", true);
        let (mut handled, mut caveats) = (Handled::default(), Vec::new());
        let mut outcome = self.with_walker(docket, setup, chosen.len(), |walker| {
            let mut draft = walker.engine.draft()?;
            caveats = walker.engine.caveats().to_vec();
            caveats.extend(self.options.conduct.no_test.then(|| "No tests were run.".into()));
            for &index in chosen {
                walker.handle(index, &mut draft, &mut handled)?;
            }
            let offered =
                handled.subject.take().filter(|subject| subject_fault(subject, &rules).is_none());
            walker.land_review(
                draft,
                &mut handled,
                subject.or(offered.as_deref()).unwrap_or(DEFAULT_SUBJECT),
            )
        })?;
        outcome.stopped.take().map_or(Ok(()), Err)?;
        // The tree was clean, and every edit is committed or rolled back.
        pass.excused.extend(self.repo.status()?.untracked);
        let summary = Some(caveats.join("\n")).filter(|caveats| !caveats.is_empty());
        if handled.replies.is_empty() {
            let next = if self.options.crew.fixer.is_some() {
                "a person needs to look at them"
            } else {
                "they need a person, or a run with a fixer"
            };
            return Ok((
                Manifest {
                    summary,
                    ..Manifest::blocked(format!("no thread could be handled; {next}."))
                },
                outcome,
            ));
        }
        let status = if outcome.commits > 0 { Ending::Done } else { Ending::Answered };
        Ok((Manifest { status, threads: handled.replies, summary, ..Manifest::default() }, outcome))
    }
}

impl Walker<'_, '_> {
    /// A thread that fails is left out, so that it comes back next time.
    fn handle(&mut self, index: usize, draft: &mut Draft, handled: &mut Handled) -> Result<()> {
        self.start(index);
        let (mut task, scope) =
            (Task { request: ANSWER.into(), ..self.task(index, draft)? }, self.scope(index)?);
        let item = &self.docket.items[index];
        let (id, credit) = (
            item.id.to_string(),
            item.finding.discussion().and_then(|discussion| discussion.credit.clone()),
        );
        if self.options.consent.covers(item) {
            match self.try_suggestion(index, draft, (&task, &scope))? {
                Ok(approved) => {
                    *draft = approved.draft;
                    handled.fixed.push(index);
                    handled.credits.extend(credit);
                    handled.replies.push(Reply::new(id, "Applied the suggestion."));
                    return Ok(());
                }
                Err(why) => task.failures.push(why),
            }
        }
        if self.options.crew.fixer.is_none() || self.is_out_of_reach(index, draft)? {
            return Ok(());
        }
        let keeps = |_: &Self, later: &Draft| undone(later, draft);
        let reply = match self.run_fixer(index, draft, (task.clone(), &scope), None, &keeps)? {
            Fixed::Approved(approved) => {
                *draft = approved.draft;
                handled.fixed.push(index);
                handled.subject =
                    handled.subject.take().or_else(|| said(&approved.answer, "subject"));
                // What an agent prints as it works is not for the public.
                Reply::new(id, said(&approved.answer, "reply").map_or("Fixed.".into(), fitted))
            }
            Fixed::Declined(answer) => {
                // JSON without a reply is meant for us, and not for the reviewer.
                let prose = Some(answer.last_words()).filter(|words| !words.ends_with('}'));
                let words = said(&answer, "reply").or(prose).unwrap_or_default();
                if words.is_empty() || answer.is_aside {
                    return self.decline(index, &answer);
                }
                task.context.push(Note::new("The reply, which changes no code", &words));
                if let Err((_, failed)) = self.judge(draft, &task, "")? {
                    self.engine.roll_back()?;
                    return self.reject(&[index], &failed, Proposer::Fixer);
                }
                Reply { no_change: true, ..Reply::new(id, fitted(words)) }
            }
            Fixed::Failed => return Ok(()),
        };
        handled.replies.push(reply);
        Ok(())
    }

    /// Gives why it failed, for the fixer.
    fn try_suggestion(
        &mut self,
        index: usize,
        base: &Draft,
        about: (&Task, &Scope),
    ) -> Result<Result<Approved, String>> {
        let (mut draft, mut applied) = (base.clone(), Patchworks::default());
        let examined = match self.suggested(&mut draft, &mut applied, index, &Changes::new())? {
            Ok(changes) => self.examine(
                index,
                draft,
                Proposal { changes, answer: Answer::default() },
                about,
                &|_, later| undone(later, base),
            )?,
            Err(rejection) => Err((Setback::Refused, rejection.into())),
        };
        match examined {
            Ok(approved) => {
                self.patchworks.absorb(applied);
                Ok(Ok(approved))
            }
            Err((kind, mut failed)) => {
                self.set_back(index, kind, &mut failed, Proposer::Suggestion).map(Err)
            }
        }
    }

    fn land_review(
        &mut self,
        mut draft: Draft,
        handled: &mut Handled,
        subject: &str,
    ) -> Result<()> {
        if draft.is_empty() {
            return Ok(());
        }
        draft.squash();
        let mut plan = self.plan(&handled.fixed, Proposer::Fixer);
        let places: Vec<_> =
            handled.fixed.iter().map(|&index| self.docket.items[index].place()).collect();
        plan.text = describe::custom(subject, &[("Review threads", &places.join(", "))]);
        plan.closing.splice(0..0, std::mem::take(&mut handled.credits));
        let sign_off = self.engine.repo.sign_off()?;
        plan.closing.retain(|trailer| *trailer != sign_off);
        plan.closing.push(sign_off);
        if let Err((_, failed)) =
            self.land(&draft, std::slice::from_ref(&handled.fixed), &[plan])?
        {
            self.reject(&handled.fixed, &failed, Proposer::Fixer)?;
            handled.replies.retain(|reply| {
                handled.fixed.iter().all(|&index| *self.docket.items[index].id != reply.id)
            });
        }
        Ok(())
    }
}
