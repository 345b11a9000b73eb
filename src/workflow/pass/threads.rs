//! Answering review threads one by one, and committing their changes together.
//!
//! Each change is tested and judged on top of those before it. A thread that fails is left out, so
//! that it comes back next time, and no reply claims a change that the commit lacks.
//!
//! The `pre-commit` hook is first shown the whole commit, since it may accept together what it
//! would reject apart. Only if that fails does each change have to pass it by itself.

use std::rc::Rc;

use super::manifest::Reply;
use super::verify::MAX_REPLY_UNITS;
use crate::agent::{Agents, Answer, Note};
use crate::engine::{
    Candidate, Message, OnRejection, Outcome, Pipeline, ProbeHook, Proposal, Rejected, Terms, Trial,
};
use crate::error::Result;
use crate::finding::{Safety, Status};
use crate::proposal::assignment::{Assignment, obstacle};
use crate::proposal::suggestion;
use crate::rejection::{Cause, Rejection};
use crate::report::words::{self, Meaning};
use crate::schedule::Session;
use crate::schedule::retry::{self, Ending};
use crate::text;

const ANSWER: &str = "Answer the review thread below. If it asks for a change that is right, make it; \
    later comments may withdraw an earlier suggestion. If it is a question, or no change is right, \
    change nothing. End with one JSON object: {\"reply\": \"one or two sentences to the reviewer\", \
    \"subject\": \"fix: a conventional subject of at most 50 characters\"}. If you could not do \
    it, end with {\"fixed\": false}.";

/// A change for one thread, with what is said if it lands.
struct Change {
    /// The thread's place in the queue.
    index: usize,
    proposal: Rc<Proposal>,
    reply: Reply,
    /// The fixer's idea of a subject for the commit.
    subject: Option<String>,
}

pub(super) struct Answering<'a> {
    agents: &'a Agents,
    goal: Option<String>,
    hook: ProbeHook,
    /// The changes that have passed so far.
    accepted: Vec<Change>,
    /// The replies that need no change, each with its thread's place in the queue.
    explanations: Vec<(usize, Reply)>,
}

impl<'a> Answering<'a> {
    pub fn new(agents: &'a Agents, goal: Option<String>) -> Self {
        let (accepted, explanations) = Default::default();
        Self { agents, goal, hook: ProbeHook::LeftOut, accepted, explanations }
    }

    /// By its suggestion if that passes, and else by the fixer.
    pub fn answer(&mut self, session: &mut Session<'_, '_>, index: usize) -> Result<()> {
        session.start(index);
        let item = &session.queue.items[index];
        if !item.has_suggestion_for(Safety::Unsafe) {
            return self.ask_fixer(session, index, Vec::new());
        }
        let proposal = Rc::new(suggestion::of(session.queue, index));
        if !session.pipeline.can_afford(&proposal) {
            return Ok(());
        }
        let reply = Reply::new(item.id.to_string(), "Applied the suggestion.");
        self.offer(session, Change { index, proposal, reply, subject: None })
    }

    /// Accepts the change if it passes, and else tells the fixer why it did not.
    fn offer(&mut self, session: &mut Session<'_, '_>, change: Change) -> Result<()> {
        let next =
            if self.agents.fixer.is_some() { OnRejection::Retry } else { OnRejection::Defer };
        let Some(rejected) = self.probe(session, &change.proposal, next)? else {
            self.accepted.push(change);
            return Ok(());
        };
        self.ask_fixer(session, change.index, vec![retry::account_of(&rejected)])
    }

    fn proposals(&self) -> Vec<Rc<Proposal>> {
        self.accepted.iter().map(|change| change.proposal.clone()).collect()
    }

    fn ask_fixer(
        &mut self,
        session: &mut Session<'_, '_>,
        index: usize,
        failures: Vec<String>,
    ) -> Result<()> {
        if self.agents.fixer.is_none() {
            return Ok(());
        }
        let mut assignment =
            Assignment::new(session.pipeline, session.queue, index, self.agents, self.proposals())?;
        // Even about a protected file, a question can be answered.
        if let Some(obstacle) =
            obstacle(&mut session.pipeline.workspace, &assignment.finding, self.agents, None)?
        {
            return session.reject(assignment.rejected(obstacle), OnRejection::Defer);
        }
        let task = &mut assignment.task;
        (task.request, task.goal, task.failures) = (ANSWER.into(), self.goal.clone(), failures);
        let ending = retry::until_it_passes(
            session,
            &mut { self.agents },
            assignment.clone(),
            None,
            &mut |session, proposal, _| self.probe(session, proposal, OnRejection::Retry),
        )?;
        let id = session.queue.items[index].id.to_string();
        match ending {
            Ending::Passed(proposal, answer) => {
                // What an agent prints as it works is not for the public.
                let reply = Reply::new(id, said(&answer, "reply").map_or("Fixed.".into(), fitted));
                self.accepted.push(Change {
                    index,
                    proposal,
                    reply,
                    subject: said(&answer, "subject"),
                });
            }
            Ending::Declined(answer) => {
                let words = reply_without_change(session, assignment, &answer)?;
                let reply = words.map(|words| Reply { no_change: true, ..Reply::new(id, words) });
                self.explanations.extend(reply.map(|reply| (index, reply)));
            }
            Ending::Failed(_) | Ending::OverBudget => {}
        }
        Ok(())
    }

    /// Tries a proposal as the next part of the commit. Gives its rejection, which is on record.
    fn probe(
        &self,
        session: &mut Session<'_, '_>,
        proposal: &Rc<Proposal>,
        on_rejection: OnRejection,
    ) -> Result<Option<Box<Rejected>>> {
        let (pipeline, own) = (&mut *session.pipeline, std::slice::from_ref(proposal));
        let is_empty = pipeline.changes_of(&[], own).is_ok_and(|changes| changes.is_empty());
        let rejection = if is_empty && proposal.files().is_none() {
            Rejection::new(Cause::NoChange, "the suggestion changes nothing")
        } else {
            let so_far = [&self.proposals(), own].concat();
            let so_far = Candidate::new(so_far, Message::Text(String::new()));
            match rejection_of(pipeline, &so_far, self.hook)? {
                Some(rejection) => rejection,
                None => return Ok(None),
            }
        };
        let changes = pipeline.changes_of(&self.proposals(), own);
        let diff = changes.map(|changes| changes.diff()).unwrap_or_default();
        let rejected = Rejected::new(rejection, own.to_vec(), diff);
        session.reject(rejected.clone(), on_rejection).map(|()| Some(rejected))
    }

    /// Makes the pass's commit, if any thread needed a change. Gives the replies that are true.
    /// `subject` chooses one, given the first that a fixer offered.
    pub fn commit(
        mut self,
        session: &mut Session<'_, '_>,
        subject: impl Fn(Option<&str>) -> String,
    ) -> Result<Vec<Reply>> {
        let all_or_nothing = Terms { on_rejection: OnRejection::Abandon, ..Terms::default() };
        loop {
            let offered = self.accepted.iter().find_map(|change| change.subject.as_deref());
            let whole =
                Candidate::new(self.proposals(), Message::Threads { subject: subject(offered) });
            let (Outcome::Rejected(mut rejected) | Outcome::FailedTogether(mut rejected)) =
                session.submit(std::slice::from_ref(&whole), &all_or_nothing)?
            else {
                break;
            };
            if self.hook == ProbeHook::Run || rejected.rejection.cause.is_circumstance() {
                rejected.proposals = whole.proposals;
                session.reject(rejected, OnRejection::Defer)?;
                break;
            }
            self.hook = ProbeHook::Run;
            for change in std::mem::take(&mut self.accepted) {
                self.offer(session, change)?;
            }
        }
        let has_commit = session.pipeline.commits() > 0;
        let is_fixed = |change: &Change| {
            has_commit && session.queue.items[change.index].state.status == Status::Fixed
        };
        let landed = self.accepted.into_iter().filter(is_fixed).map(|it| (it.index, it.reply));
        let mut replies: Vec<_> = landed.chain(self.explanations).collect();
        replies.sort_by_key(|(index, _)| *index);
        Ok(replies.into_iter().map(|(_, reply)| reply).collect())
    }
}

/// A hook may reformat what the gates insist on, so they are not believed until it has had its turn.
fn rejection_of(
    pipeline: &mut Pipeline<'_>,
    candidate: &Candidate,
    hook: ProbeHook,
) -> Result<Option<Rejection>> {
    let Trial::Rejected(rejected) = pipeline.probe_with_judges(candidate, hook)? else {
        return Ok(None);
    };
    if hook == ProbeHook::LeftOut && rejected.rejection.cause == Cause::Regression {
        return rejection_of(pipeline, candidate, ProbeHook::Run);
    }
    Ok(Some(rejected.rejection))
}

/// What a fixer that changed nothing has to say to the reviewer, if the judges agree with it.
fn reply_without_change(
    session: &mut Session<'_, '_>,
    mut assignment: Assignment,
    answer: &Answer,
) -> Result<Option<String>> {
    let words = said(answer, "reply").filter(|it| answer.gave_up().is_none() && !claims_a_fix(it));
    let Some(words) = words else {
        return retry::decline(session, &assignment, answer).map(|()| None);
    };
    assignment.task.context.push(Note::new("The reply, which changes no code", &words));
    match session.pipeline.judge_answer(&assignment.earlier, &assignment.task) {
        Ok(()) => Ok(Some(fitted(words))),
        Err(stop) => session
            .reject(assignment.rejected(stop.rejection()?), OnRejection::Defer)
            .map(|()| None),
    }
}

/// "Fixed.", "This has been addressed" or "I renamed it", but not what was so already.
fn claims_a_fix(reply: &str) -> bool {
    let clauses = reply.split(['.', '!', ',']).flat_map(|it| it.split(" been "));
    clauses.filter(|it| !it.contains("already")).any(|clause| {
        let first = words::terms(clause).into_iter().find(|it| !it.is(Meaning::Filler));
        Status::from_words(clause) == Some(Status::Fixed)
            || first.is_some_and(|it| it.is(Meaning::Done))
    })
}

/// Only what it ends with, for the reviewer: not its stderr, an echo of its brief or an error.
fn said(answer: &Answer, key: &str) -> Option<String> {
    let (object, after) = answer.object(key).filter(|_| !answer.is_aside)?;
    let words = object[key].as_str()?.trim();
    let is_chatter = ANSWER.contains(&format!("\"{words}\""))
        || !after.lines().next().unwrap_or("").trim_matches(['`', ' ']).is_empty();
    let is_error = ["Error:", "API Error", "Traceback "].iter().any(|it| words.starts_with(it));
    (!words.is_empty() && !is_chatter && !is_error).then(|| words.into())
}

fn fitted(reply: String) -> String {
    // A character takes at most two UTF-16 units.
    if reply.encode_utf16().count() > MAX_REPLY_UNITS {
        text::shorten(&reply, MAX_REPLY_UNITS / 2)
    } else {
        reply
    }
}
