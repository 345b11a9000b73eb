//! `one`: one error, one file, one commit. Other uncommitted work stays in place, and the user's own
//! edit is never discarded.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::run::{Context, Occasion, Run, RunSummary, refuse_flags};
use crate::agent::{Answer, Note};
use crate::config::WipMode;
use crate::console::{Attendance, Event};
use crate::engine::{
    Confirmation, Expect, Message, OnRejection, Proposal, Rejected, Terms, Testing, Waiver,
};
use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::ledger::{self, Action, Key, Record};
use crate::path::{Globs, RepoPath};
use crate::policy::origin::Origin;
use crate::policy::scope::{Limit, Scope};
use crate::proposal::assignment::Assignment;
use crate::proposal::fixer::{self, Reply};
use crate::proposal::person;
use crate::proposal::saved::{Saved, Slot};
use crate::queue::Queue;
use crate::rejection::{Cause, Rejection};
use crate::repo::Repo;
use crate::schedule::{Session, retry};
use crate::text;
use crate::workspace::{Changes, CheckoutKind, Keeper, WorkHandling, worktree};

const REJECTIONS_BEFORE_OVERRIDE: usize = 2;

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub why: String,
    pub files: Vec<RepoPath>,
    /// What went wrong, for the fixer to work from.
    pub error: Option<String>,
    pub expect_pass: Vec<String>,
    pub override_judges: bool,
}

/// What the judges have said of this file since it was last committed.
#[derive(Debug, Clone, Copy)]
struct Judged {
    rejections: usize,
    was_escalated: bool,
}

impl Judged {
    fn load(repo: &Repo, key: &Key) -> Result<Self> {
        let mut attempts = ledger::read(&repo.store)?;
        attempts.retain(|record| record.key() == Some(key) && record.action == Action::Attempt);
        let is_escalation = |it: &Record| it.reason == Some(Reason::Escalated) && !it.is_rejection;
        Ok(Self {
            rejections: attempts.iter().filter(|record| record.is_rejection).count(),
            was_escalated: attempts.iter().any(is_escalation),
        })
    }

    fn may_be_overridden(self) -> bool {
        self.rejections >= REJECTIONS_BEFORE_OVERRIDE && !self.was_escalated
    }

    fn after_a_rejection(self) -> Self {
        Self { rejections: self.rejections + 1, ..self }
    }
}

/// Gives a queue of the one finding.
pub fn one(context: Context<'_>, request: &Request) -> Result<(Queue, RunSummary)> {
    check_flags(context, request)?;
    context.enter(Occasion::Fresh, |run| {
        let (file, first_author) = choose_file(context, request)?;
        if let (Some(file), Origin::Person, CheckoutKind::OwnWorktree) =
            (&file, first_author, context.options.checkout)
        {
            worktree::copy_edit(context.repo, run.checkout, file)?;
            context.console.hint(&format!(
                "your edit stays here too, in the way of a merge; `git stash -u -- {}` moves it",
                text::shell_word(&context.repo.relative(file))
            ));
        }
        let mut queue = queue_for(run, request, file.as_ref())?;
        let summary = fix(run, request, &mut queue, first_author);
        // Every outcome gets a line in the log.
        if let Err(error) = &summary {
            queue
                .enter(context.repo, &[queue.record(0, Action::Attempt).noting(&error.message)])?;
        }
        Ok((queue, summary?))
    })
}

fn check_flags(context: Context<'_>, request: &Request) -> Result<()> {
    let (options, agents) = (context.options, &context.options.agents);
    if request.files.len() > 1 {
        return Err(second_file(context.repo, &request.files));
    }
    if agents.attempts.is_some() {
        return Err(Error::usage("`one` takes no `--attempts`: its fixer revises once"));
    }
    if request.why.trim().is_empty() {
        return Err(Error::usage("the message is empty"));
    }
    refuse_flags(
        &[("--allow", !agents.allow.is_empty())],
        "cannot widen `one`, which commits one file",
    )?;
    refuse_flags(
        &[("--wip", matches!(options.wip, Some(WipMode::Stash | WipMode::Refuse)))],
        "is `keep` or `isolate` for `one`, which leaves other work in place",
    )?;
    let is_untested = options.testing == Testing::Off && !request.expect_pass.is_empty();
    refuse_flags(
        &[("--expect-pass", is_untested)],
        "needs the gates, which `--no-test` turns off",
    )?;
    let has_reader = context.agents.fixer.is_some() || !context.agents.judges.is_empty();
    let is_unread = request.error.is_some() && !has_reader;
    refuse_flags(
        &[("--error", is_unread)],
        "and `--transcript` are for a fixer or a judge, and there is none",
    )
    .map_err(|error| error.hint("name one with `--fixer CMD`"))?;
    let is_unjudged = request.override_judges && context.agents.judges.is_empty();
    refuse_flags(&[("--override-judges", is_unjudged)], "needs the judges that it overrides")
}

/// The refusal is logged like any other outcome.
fn second_file(repo: &Repo, files: impl IntoIterator<Item = impl ToString>) -> Error {
    let problem = format!("`one` commits one file, and this is about {}", text::some_of(files));
    let logged =
        ledger::append(&repo.store, &[Record::new(Action::Attempt, None).noting(&problem)]);
    let refusal =
        Error::refused("second-file", problem).hint("for more than one, use `git fix walk`");
    logged.err().unwrap_or(refusal)
}

fn nothing_to_override() -> Error {
    Error::refused(
        "override-refused",
        "--override-judges was refused: the change that they rejected is no longer kept",
    )
    .hint("run the command without that flag")
}

/// The file, unless the fixer is to choose it, and whose change comes first.
fn choose_file(context: Context<'_>, request: &Request) -> Result<(Option<RepoPath>, Origin)> {
    let (status, has_fixer) = (context.repo.status()?, context.agents.fixer.is_some());
    let mut file = request.files.first().cloned();
    if has_fixer && request.error.is_some() {
        return Ok((file, Origin::Fixer));
    }
    if file.is_none() && status.tracked.len() > 1 {
        return Err(second_file(context.repo, status.tracked.keys())
            .hint("or name the file: git fix one -m WHY -- FILE"));
    }
    file = file.or_else(|| status.tracked.keys().next().cloned());
    if status.paths().any(|changed| Some(changed) == file.as_ref()) {
        Ok((file, Origin::Person))
    } else if has_fixer {
        Ok((file, Origin::Fixer))
    } else {
        Err(Error::usage("there is no edit to commit, and no fixer to make one")
            .hint("edit the file first, or add `--fixer CMD --error TEXT`"))
    }
}

/// The finding's identity lasts until the file is committed, so that rejections add up.
fn queue_for(run: &Run<'_>, request: &Request, file: Option<&RepoPath>) -> Result<Queue> {
    let repo = run.checkout;
    let tree = repo.tree_of(repo.head()?.commit)?;
    let identity = match file {
        Some(file) => {
            format!("{file} {:?}", repo.file_entry(tree, file)?.map(|it| it.id.to_string()))
        }
        None => format!("{tree} {}", request.why),
    };
    Ok(Queue::single(
        "one",
        &identity,
        &request.why,
        request.error.as_deref(),
        file.cloned().as_slice(),
    ))
}

fn fix(
    run: &Run<'_>,
    request: &Request,
    queue: &mut Queue,
    first_author: Origin,
) -> Result<RunSummary> {
    let context = run.context;
    let judged = Judged::load(context.repo, &queue.items[0].key())?;
    if request.override_judges && !judged.may_be_overridden() {
        let problem = "--override-judges was refused: judges can be overridden only after they have \
                       rejected the fix twice, and never after an escalation";
        return Err(Error::refused("override-refused", problem)
            .hint("revise the fix, and run the command without that flag"));
    }
    let file: BTreeSet<_> = queue.items[0].path.iter().cloned().collect();
    let mut options = context.pipeline_options("one", queue, file.clone())?;
    if context.options.wip_mode(context.config) != Some(WipMode::Isolate) {
        options.workspace.work = WorkHandling::SetAsideTargets;
    }
    options.workspace.left_in_place.offered.clone_from(&file);
    if options.tests.testing == Testing::Required {
        options.tests.testing = Testing::Repair;
    }
    let mut attempts = Attempts { context, request, judged, revision: Changes::default() };
    let summary =
        run.with_session(queue, options, 1, |session| attempts.run(session, file, first_author));
    if queue.items[0].state.status.is_open() {
        attempts.keep_revision()?;
    }
    summary?.finished()
}

/// The first change, one revision by a fixer, and as many as the user makes after the judges.
struct Attempts<'a> {
    context: Context<'a>,
    request: &'a Request,
    judged: Judged,
    /// What the user last made of a rejected change.
    revision: Changes,
}

impl Attempts<'_> {
    fn run(
        &mut self,
        session: &mut Session<'_, '_>,
        file: BTreeSet<RepoPath>,
        first_author: Origin,
    ) -> Result<()> {
        let (agents, tester) = (self.context.agents, &session.pipeline.tester);
        if let Some(test) = self.request.expect_pass.iter().find(|it| tester.passes_at_baseline(it))
        {
            let problem = format!("{test} passes without the fix, so it proves nothing");
            return Err(Error::refused("already-passes", problem));
        }
        session.start(0);
        let is_edit = first_author == Origin::Person;
        let mut edit =
            is_edit.then(|| person::uncommitted_edit(session.pipeline, &file)).transpose()?;
        let mut assignment =
            Assignment::new(session.pipeline, session.queue, 0, agents, Vec::new())?;
        let allowed = Globs::new(file.is_empty().then_some("**"))?;
        assignment.scope = Scope { own: file, allowed, limit: Limit::OneFile, ..Scope::default() };

        let (store, is_overriding) = (&self.context.repo.store, self.request.override_judges);
        let slot =
            Slot::of_rejected(store, &assignment.task.finding, &edit.clone().unwrap_or_default());
        let mut shown =
            slot.load()?.filter(|it| is_overriding && Some(&it.changes) != edit.as_ref());
        let mut has_fixer_revised = shown.is_some() && edit.take().is_some();
        if !(is_edit || is_overriding) {
            retry::resume(session, agents, &mut assignment.task)?;
        }
        loop {
            let reply = match edit.take() {
                Some(changes) => {
                    Reply::Changed(assignment.proposal(Origin::Person, changes), Answer::default())
                }
                None if is_overriding => {
                    let Saved { changes, answer, ignored } =
                        shown.take().ok_or_else(nothing_to_override)?;
                    session.pipeline.workspace.note_ignored_changes(&ignored);
                    Reply::Changed(assignment.proposal(Origin::Fixer, changes), Answer::of(answer))
                }
                None => fixer::ask(session.pipeline, agents.require_fixer()?, &assignment)?,
            };
            let rejected = match reply {
                Reply::OverBudget => return Ok(()),
                Reply::Unchanged(answer) => return retry::decline(session, &assignment, &answer),
                Reply::Failed(rejected) => retry::log(session, rejected)?,
                Reply::Changed(proposal, answer) => {
                    match self.submit(session, proposal.clone(), &answer)? {
                        Some(rejected) if rejected.rejection.cause == Cause::JudgesRejected => {
                            let changes = proposal.files().cloned().unwrap_or_default();
                            let ignored = session.pipeline.workspace.ignored_changes();
                            slot.save(&Saved { changes, answer: answer.text, ignored })?;
                            rejected
                        }
                        Some(rejected) => rejected,
                        // A fixer's revision need not hold the user's edit, which then goes back as work.
                        None if has_fixer_revised => return Ok(()),
                        None => return session.pipeline.workspace.release_proposed_work(),
                    }
                }
            };
            let (cause, proposal) = (rejected.rejection.cause, &rejected.proposals[0]);
            if session.progress.is_done(0) {
                return Ok(());
            }
            if cause == Cause::JudgesRejected {
                self.judged = self.judged.after_a_rejection();
            }
            retry::count_failure(session, agents, &mut assignment.task, &rejected)?;
            let is_one_file = proposal.files().is_some_and(|files| files.paths().count() <= 1);
            if cause.invites_another_attempt()
                && is_one_file
                && agents.fixer.is_some()
                && !(has_fixer_revised || is_overriding)
            {
                has_fixer_revised = true;
                let own_edit = Note::new("The user's own edit, to be revised", &rejected.diff);
                assignment
                    .task
                    .context
                    .extend((proposal.origin == Origin::Person).then_some(own_edit));
            } else if cause == Cause::JudgesRejected && self.user_revises(session, proposal)? {
                edit = Some(self.revision.clone());
            } else {
                return self.give_up(session, *rejected);
            }
        }
    }

    fn submit(
        &self,
        session: &mut Session<'_, '_>,
        proposal: Rc<Proposal>,
        answer: &Answer,
    ) -> Result<Option<Box<Rejected>>> {
        let (Context { config, options, agents, .. }, why) = (self.context, &self.request.why);
        let is_attended = options.attendance == Attendance::Attended;
        let approach = match proposal.origin {
            Origin::Person => "your own edit".into(),
            _ => answer.clone().or_else("the fixer did not say").last_words(),
        };
        let preface = format!("diagnosis: {why}\napproach: {approach}");
        let terms = Terms {
            expect: Expect::Passing(self.request.expect_pass.clone()),
            waiver: if self.request.override_judges {
                Waiver::Judges
            } else if is_attended && self.judged.after_a_rejection().may_be_overridden() {
                Waiver::JudgesOnRequest
            } else {
                Waiver::None
            },
            confirmation: if is_attended {
                Confirmation::Ask(preface)
            } else {
                Confirmation::Show(preface)
            },
            // Only a fixer or the judges can lead to another attempt.
            on_rejection: if agents.fixer.is_none() && agents.judges.is_empty() {
                OnRejection::Defer
            } else {
                OnRejection::Retry
            },
        };
        let prefix = config.one.prefix.as_deref().unwrap_or("fix").trim_end_matches([':', ' ']);
        let subject = format!("{prefix}: {}", why.lines().next().unwrap_or_default());
        let files = text::some_of(proposal.files().into_iter().flat_map(Changes::paths));
        retry::submit(
            session,
            &[proposal],
            Message::labelled(&subject, &[("Why", why), ("File", &files)]),
            &terms,
        )
    }

    /// Lets the user edit the rejected change, if they are there and want to.
    fn user_revises(
        &mut self,
        session: &mut Session<'_, '_>,
        rejected: &Rc<Proposal>,
    ) -> Result<bool> {
        let Context { console, options, .. } = self.context;
        if options.attendance == Attendance::Unattended
            || !console.confirm("Revise it yourself (no aborts)")?
        {
            return Ok(false);
        }
        let edited =
            session.pipeline.changes_of(&[], std::slice::from_ref(rejected)).and_then(|laid| {
                person::edit(session.pipeline, &laid, &Vec::from_iter(laid.paths().cloned()), None)
            });
        match edited {
            Ok(edited) => {
                self.revision = edited.changes;
                Ok(!edited.is_cancelled)
            }
            Err(stop) => {
                console.note(&stop.rejection()?.note);
                Ok(false)
            }
        }
    }

    fn give_up(&self, session: &mut Session<'_, '_>, last: Rejected) -> Result<()> {
        let mut rejection: Rejection = last.rejection;
        if rejection.cause == Cause::JudgesRejected && self.judged.may_be_overridden() {
            self.context.console.tell(Event::Diff(&last.diff));
            rejection =
                rejection.hint("revise the fix, or commit it on record with `--override-judges`");
        }
        let rejected =
            Rejected::finding(rejection, session.queue.summary(0), last.proposals[0].origin);
        session.reject(rejected, OnRejection::Defer)
    }

    /// Unlike the first edit, it does not go back in place.
    fn keep_revision(&self) -> Result<()> {
        for (path, change) in self.revision.iter() {
            if let Some(content) = &change.new {
                let copy = Keeper::new(self.context.repo).keep(path, content)?.copy;
                self.context
                    .console
                    .warn(&format!("your revision of {path} is kept in {}", copy.display()));
            }
        }
        Ok(())
    }
}
