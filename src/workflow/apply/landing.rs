//! Committing as much of a rewrite as passes.

use std::fmt::Write as _;
use std::rc::Rc;

use super::Request;
use super::left_out::LeftOut;
use super::parts::Parts;
use super::rewrite::Rewrite;
use crate::engine::{
    Applied, Candidate, LONGEST_LINE, MOST_LISTED, Message, Outcome, Pipeline, Proposal, Proposed,
    Terms,
};
use crate::error::Result;
use crate::rejection::{Cause, Rejection};
use crate::schedule::Session;
use crate::schedule::largest::{self, Refused, Shape, Thoroughness};
use crate::text;

/// How many parts a rewrite has, and what became of them.
#[derive(Debug, Clone, Copy)]
pub struct Tally {
    pub parts: usize,
    pub left_out: usize,
    pub thoroughness: Thoroughness,
}

type Proposing<'a> = &'a dyn Fn(&[usize]) -> Vec<Rc<Proposal>>;

/// The queue's one finding is the rewrite's own.
pub(super) fn land(
    session: &mut Session<'_, '_>,
    request: &Request,
    rewrite: Rewrite,
    (parts, shapes): (&Parts, &[Shape]),
) -> Result<Tally> {
    let (repo, finding) = (session.pipeline.workspace.checkout, session.queue.summary(0));
    let proposing = |chosen: &[usize]| {
        let files = Proposed::Files(parts.changes(chosen));
        vec![Rc::new(Proposal::by_linter(vec![finding.clone()], files))]
    };
    let refused = |pipeline: &mut Pipeline<'_>| refused(pipeline, parts, &proposing);
    let found = largest::find(session.pipeline, shapes, &refused, &proposing)?;
    let left_out = LeftOut::of(repo, rewrite, parts, &found)?;
    let (left, thoroughness) = (found.left_out.len(), found.thoroughness);
    let tally = Tally { parts: parts.all.len(), left_out: left, thoroughness };
    if found.kept.is_empty() {
        session.queue.keep_only(|_| false);
    } else {
        let message = message(request, &repo.prefix, &left_out);
        session.progress.lists_fixed = false;
        let commit = Candidate::new(proposing(&found.kept), message);
        // What is left out is a change on top of the commit.
        if !matches!(session.submit(&[commit], &Terms::default())?, Outcome::Landed) {
            return Ok(tally);
        }
    }
    left_out.defer(session).map(|()| tally)
}

/// Of a file that is refused, as many parts as fit are taken.
fn refused(
    pipeline: &mut Pipeline<'_>,
    parts: &Parts,
    proposing: Proposing<'_>,
) -> Result<Refused> {
    let mut refusal = |chosen: &[usize]| -> Result<Option<Rejection>> {
        let rejected = pipeline.admit(&Applied::default(), &proposing(chosen))?.1.pop();
        // It is the commit that a gate must cover, and not each of its files.
        let rejection = rejected.map(|it| it.rejection).filter(|it| it.cause != Cause::NoGate);
        Ok(rejection.map(|it| match it.cause {
            Cause::WipConflict => it.hint("commit your own change, and run the command again"),
            _ => it,
        }))
    };
    let (all, mut refused) = (Vec::from_iter(0..parts.all.len()), Refused::new());
    for (_, own) in parts.by_file(&all) {
        if refusal(own)?.is_none() {
            continue;
        }
        let mut taken = Vec::new();
        for &part in own {
            match refusal(&[&taken[..], &[part]].concat())? {
                Some(why) => drop(refused.insert(part, why)),
                None => taken.push(part),
            }
        }
    }
    Ok(refused)
}

fn message(request: &Request, dir: &std::path::Path, left_out: &LeftOut) -> Message {
    let (subject, command) = (request.message.trim(), request.command.block(dir));
    let mut text = format!("{subject}\n\nMade by this command:\n\n{command}");
    let filters =
        [("only in", &request.filter.paths), ("except in", &request.filter.without_paths)];
    for (words, globs) in filters.into_iter().filter(|(_, globs)| !globs.is_empty()) {
        let line = format!("Its change is taken {words} {}.", text::some_of(globs.patterns()));
        let _ = write!(text, "\n{}\n", text::shorten(&text::one_line(&line), LONGEST_LINE));
    }
    if !left_out.reasons.is_empty() {
        text += "\nLeft out of its change:\n";
    }
    for ((path, line), why) in left_out.reasons.iter().take(MOST_LISTED) {
        let place = text::place(Some(&path.lossy()), *line);
        let [place, why] =
            [place, text::one_line(&why.note)].map(|it| text::shorten(&it, LONGEST_LINE));
        let _ = writeln!(text, "- {place}\n  {why}");
    }
    if let Some(more) = left_out.reasons.len().checked_sub(MOST_LISTED).filter(|&it| it > 0) {
        let _ = writeln!(text, "- and {more} more");
    }
    Message::Text(text)
}
