//! `pass run`: answering the threads unattended, in one commit or none, and checking the result as
//! anyone's pass would be.

use super::begin::{self, Opened, Opening};
use super::manifest::{Ending, Manifest};
use super::threads::Answering;
use super::verify::{PassCheck, subject_fault};
use crate::engine::{BrokenGate, HookUse, SignOff, Testing};
use crate::error::{Error, Result};
use crate::policy::change::Protection;
use crate::policy::pass::Pass;
use crate::queue::{Filter, Queue};
use crate::store;
use crate::workflow::run::{Context, Occasion, Run, RunSummary, files_of};
use crate::workspace::CheckoutKind;

const DEFAULT_SUBJECT: &str = "fix: address review comments";

pub struct Answered {
    pub queue: Queue,
    /// The threads that this run took up.
    pub chosen: Vec<usize>,
    /// How many others had a reply already.
    pub answered_before: usize,
    pub manifest: Manifest,
    pub check: PassCheck,
    pub summary: RunSummary,
}

/// Goes on with the open pass, unless `opening` names threads. Of a pull request's, only those are
/// taken whose authors are in the project or trusted by the filter.
pub fn run(context: Context<'_>, mut opening: Opening, subject: Option<&str>) -> Result<Answered> {
    check_flags(context)?;
    let repo = context.repo;
    let open = Pass::load(&repo.store)?
        .filter(|_| opening.pull_request.is_none() && opening.saved.is_none());
    let was_open = open.is_some();
    let is_fetched =
        open.as_ref().map_or(opening.pull_request.is_some(), |it| it.pull_request.is_some());
    opening.filter.leaves_out_outsiders &= is_fetched;
    context.enter(Occasion::Pass, |run| {
        let Opened { mut pass, mut queue, mut chosen } = match open {
            Some(pass) => reopen(run, pass, &opening)?,
            None => begin::open(run, &opening)?,
        };
        let by_hand = if was_open { Manifest::load(&pass.manifest)? } else { None };
        let by_hand = by_hand.unwrap_or_default().threads;
        chosen.retain(|&index| by_hand.iter().all(|reply| reply.id != *queue.items[index].id));
        let answered =
            answer(run, (&pass, &mut queue, &chosen), opening.filter.goal.as_ref(), subject);
        if answered.is_err() && !was_open && repo.head()?.commit == Some(pass.start) {
            Pass::close(&repo.store)?;
        }
        let (manifest, summary) = answered?;
        let (answered_before, manifest) = (by_hand.len(), manifest.with(by_hand));
        store::save(&pass.manifest, &manifest)?;
        // The tree was clean, and every edit is committed or rolled back.
        pass.excused.extend(repo.status()?.untracked);
        pass.save(&repo.store)?;
        let check = PassCheck::of_checkout(repo, &pass)?;
        Ok(Answered { queue, chosen, answered_before, manifest, check, summary })
    })
}

fn check_flags(Context { options, .. }: Context<'_>) -> Result<()> {
    if !options.agents.allow_protected.is_empty() {
        return Err(Error::usage(
            "a pass changes no protected path, so it takes no `--allow-protected`",
        ));
    }
    if options.checkout == CheckoutKind::OwnWorktree {
        let problem =
            "a pass is made on the pull request's own branch, so it takes no `--worktree`";
        return Err(Error::usage(problem));
    }
    Ok(())
}

/// The open pass, with those of its threads that are wanted now.
fn reopen(run: &Run<'_>, mut pass: Pass, opening: &Opening) -> Result<Opened> {
    let Context { repo, console, .. } = run.context;
    if opening.manifest.is_some() {
        pass.manifest = super::manifest_file(repo, opening.manifest.as_ref());
    }
    let mut queue = Queue::load(repo, begin::handed_over(repo)?, console)?;
    queue.trusted.clone_from(&opening.filter.trusted);
    let ids = if opening.filter.ids.is_empty() { &pass.threads } else { &opening.filter.ids };
    let mut offered = Filter { ids: ids.clone(), ..opening.filter.clone() }.select(&queue)?;
    offered.retain(|&index| pass.threads.iter().any(|id| **id == *queue.items[index].id));
    let chosen = begin::pick(run, &mut queue, offered, opening.filter.goal.as_ref())?;
    Ok(Opened { pass, queue, chosen })
}

fn answer(
    run: &Run<'_>,
    (pass, queue, chosen): (&Pass, &mut Queue, &[usize]),
    goal: Option<&String>,
    subject: Option<&str>,
) -> Result<(Manifest, RunSummary)> {
    let context = run.context;
    pass.check_commit(context.repo, &context.repo.head()?, [], false)?;
    if chosen.is_empty() {
        return Err(Error::refused("no-threads", "there is no thread to answer")
            .hint("name the review with `--pr N`, or a saved one with `--threads FILE`"));
    }
    let rules = pass.config(context.repo)?;
    if let Some(fault) = subject.and_then(|subject| subject_fault(subject, &rules.pass)) {
        return Err(Error::usage(fault));
    }
    let mut options = context.pipeline_options("pass", queue, files_of(queue, chosen))?;
    options.protection =
        Protection::new(&[&context.config.protected[..], &rules.protected].concat())?
            .with_open_tests(&context.options.agents.allow_test_edits)?;
    options.tests.broken_gate = BrokenGate::IsSetAside;
    options.sign_off = SignOff::Add;
    options.hooks = options.hooks.or_skipped(HookUse::RunOnWholeFiles);

    let (mut replies, mut caveats) = (Vec::new(), Vec::new());
    let summary = run.with_session(queue, options, chosen.len(), |session| {
        let mut answering = Answering::new(context.agents, goal.cloned());
        chosen.iter().try_for_each(|&index| answering.answer(session, index))?;
        replies = answering.commit(session, |offered| {
            let offered = offered.filter(|it| subject_fault(it, &rules.pass).is_none());
            subject.or(offered).unwrap_or(DEFAULT_SUBJECT).into()
        })?;
        caveats = session.pipeline.tester.caveats().to_vec();
        Ok(())
    });
    let summary = summary?.finished()?;
    caveats.extend((context.options.testing == Testing::Off).then(|| "No tests were run.".into()));
    let manifest = if replies.is_empty() {
        let next = match context.agents.fixer {
            Some(_) => "a person needs to look at them",
            None => "they need a person, or a run with a fixer",
        };
        Manifest::blocked(format!("no thread could be handled; {next}."))
    } else {
        let status = if summary.commits > 0 { Ending::Done } else { Ending::Answered };
        Manifest { status, threads: replies, ..Manifest::default() }
    };
    Ok((
        Manifest { summary: Some(caveats.join("\n")).filter(|it| !it.is_empty()), ..manifest },
        summary,
    ))
}
