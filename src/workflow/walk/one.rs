//! `one`: one error, one file, one commit. Other uncommitted work stays in place.

use std::collections::BTreeSet;

use super::crew::{Proposal, Setback, Step, setback};
use super::fixer::Approved;
use super::{Consent, Outcome, Walk, Walker};
use crate::agent::{Answer, Note, Task};
use crate::config::WipMode;
use crate::console::{Choice, Event};
use crate::engine::{Changes, Draft, Reach, Rejection, Testing};
use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::ledger::{self, Action, Proposer, Record};
use crate::path::{Globs, RepoPath};
use crate::policy::change::Scope;
use crate::repo::Repo;
use crate::text;
use crate::wip::{Content, Keeper, content_of, disk};
use crate::workflow::docket::Docket;

pub const MAX_TURNS: usize = 20;
const REJECTIONS_BEFORE_OVERRIDE: usize = 2;

#[derive(Debug, Clone, Default)]
pub struct One {
    pub why: String,
    pub file: Option<RepoPath>,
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
    fn may_be_overridden(self) -> bool {
        self.rejections >= REJECTIONS_BEFORE_OVERRIDE && !self.was_escalated
    }
}

fn second_file(files: impl IntoIterator<Item = impl ToString>) -> Error {
    Error::refused(
        "second-file",
        format!("`one` commits one file, and this is about {}", text::some_of(files)),
    )
    .hint("for more than one, use `git fix walk`")
}

/// Every outcome gets a line in the log, this one too.
pub fn refuse_second_file(repo: &Repo, files: impl IntoIterator<Item = impl ToString>) -> Error {
    let refusal = second_file(files);
    let record = Record::new(Action::Attempt, None).noting(&refusal.message);
    ledger::append(&repo.store, &[record]).err().unwrap_or(refusal)
}

impl Walk<'_> {
    pub fn one(&self, mut one: One) -> Result<(Docket, Outcome)> {
        let (repo, has_fixer) = (self.repo, self.options.crew.fixer.is_some());
        let status = repo.status()?;
        if one.file.is_none() && (one.error.is_none() || !has_fixer) {
            if status.tracked.len() > 1 {
                return Err(refuse_second_file(repo, status.tracked.keys())
                    .hint("or name the file: git fix one -m WHY -- FILE"));
            }
            one.file = status.tracked.keys().next().cloned();
        }
        let is_edited =
            one.file.as_ref().is_some_and(|file| status.paths().any(|changed| changed == file));
        let from_edit = is_edited && !(has_fixer && one.error.is_some());
        if !from_edit && !has_fixer {
            return Err(Error::usage("there is no edit to commit, and no fixer to make one")
                .hint("edit the file first, or add `--fixer CMD --error TEXT`"));
        }
        if let Some(file) = one.file.as_ref().filter(|_| from_edit && self.site.root != repo.root) {
            self.carry_over(file)?;
        }
        // Rejections add up until the file is committed.
        let tree = repo.tree_of(self.site.head()?.commit)?;
        let base = one
            .file
            .as_ref()
            .map(|file| {
                Ok::<_, Error>(format!(
                    "{file} {:?}",
                    repo.file_entry(tree, file)?.map(|entry| entry.id.to_string())
                ))
            })
            .transpose()?;
        let mut docket = Docket::single(
            "one",
            &base.unwrap_or_else(|| format!("{tree} {}", one.why)),
            &one.why,
            one.error.as_deref(),
            one.file.as_slice(),
        );
        let mut setup = self.setup(&docket, one.file.iter().cloned().collect())?;
        (setup.command, setup.wip, setup.reach) = ("one", WipMode::Stash, Reach::Targets);
        setup.leave.except.extend(one.file.clone());
        setup.testing = if setup.testing == Testing::Off { Testing::Off } else { Testing::Repair };
        let key = docket.items[0].key();
        let history: Vec<_> = ledger::read(&repo.store)?
            .into_iter()
            .filter(|record| record.key() == Some(&key) && record.action == Action::Attempt)
            .collect();
        let judged = Judged {
            rejections: history.iter().filter(|record| record.is_rejection).count(),
            was_escalated: history
                .iter()
                .any(|record| record.reason == Some(Reason::Escalated) && !record.is_rejection),
        };
        if one.override_judges && !judged.may_be_overridden() {
            let why = "judges can be overridden only after they have rejected the fix twice, and never after an escalation";
            docket.enter(
                repo,
                &[docket
                    .record(0, Action::Attempt)
                    .noting(format!("--override-judges was refused: {why}"))],
            )?;
            return Err(Error::refused("override-refused", why)
                .hint("revise the fix, and run the command without that flag"));
        }
        let mut revision = Changes::new();
        let outcome = self.with_walker(&mut docket, setup, 1, |walker| {
            walker.one(&one, from_edit, judged, &mut revision)
        });
        for (path, content) in revision.iter().filter(|_| docket.items[0].standing.status.is_open())
        {
            if let Some(content) = content {
                let copy = Keeper::new(&repo.store).keep(path, content)?.copy;
                self.console
                    .warn(&format!("your revision of {path} is kept in {}", copy.display()));
            }
        }
        if let Some(error) = outcome.as_ref().map_or_else(Some, |outcome| outcome.stopped.as_ref())
        {
            docket.enter(repo, &[docket.record(0, Action::Attempt).noting(&error.message)])?;
        }
        Ok((docket, outcome?))
    }

    /// Makes the user's edit in the worktree too, whose branch may have another version of the file.
    fn carry_over(&self, file: &RepoPath) -> Result<()> {
        let Self { repo, site, .. } = *self;
        let committed = repo.file_entry(repo.tree_of(repo.head()?.commit)?, file)?;
        let committed = committed.map(|entry| content_of(repo, file, entry)).transpose()?;
        let (edited, there) = (disk::read(&repo.root, file)?, disk::read(&site.root, file)?);
        let Some(merged) = Content::merge(committed.as_ref(), there.as_ref(), edited.as_ref())
        else {
            let problem = format!("your edit collides with the worktree's version of {file}");
            return Err(Error::refused("wip-conflict", problem).hint(
                "merge the worktree's branch first, or name a new one with `--branch NAME`",
            ));
        };
        disk::write(site, file, merged.as_ref())?;
        self.console.hint(&format!(
            "your edit stays here too, in the way of a merge; `git stash -u -- {}` moves it",
            text::shell_word(&repo.relative(file))
        ));
        // Staged, so that the next checkout there takes a new file away again.
        let turn = site.turn_regardless()?;
        let lock = turn.lock_index()?;
        lock.index().stage([file])?;
        lock.write()
    }
}

impl Walker<'_, '_> {
    /// `revision` gets what the user last made of a rejected change.
    fn one(
        &mut self,
        one: &One,
        from_edit: bool,
        mut judged: Judged,
        revision: &mut Changes,
    ) -> Result<()> {
        if let Some(test) = one.expect_pass.iter().find(|test| self.engine.passed_at_baseline(test))
        {
            return Err(Error::refused(
                "already-passes",
                format!("{test} passes without the fix, so it proves nothing"),
            ));
        }
        self.start(0);
        let mut base = self.engine.draft()?;
        let own: BTreeSet<_> = one.file.iter().cloned().collect();
        let mut edit = from_edit.then(|| self.engine.own_edit(&mut base, &own)).transpose()?;
        let mut task = self.task(0, &mut base)?;
        task.request += " Change exactly one file.";
        let scope = Scope {
            own,
            allowed: Globs::new(one.file.is_none().then_some("**"))?,
            ..Scope::default()
        };
        let mut revised = false;
        loop {
            let (mut draft, by) =
                (base.clone(), if edit.is_some() { Proposer::Person } else { Proposer::Fixer });
            let proposal = match edit.take() {
                Some(changes) => Ok(Proposal { changes, answer: Answer::default() }),
                None => self.propose(&mut draft, &task, &scope)?,
            };
            let tried =
                proposal.as_ref().map(|proposal| proposal.changes.clone()).unwrap_or_default();
            let examined = match proposal {
                Ok(proposal) if proposal.changes.is_empty() => {
                    return self.decline(0, &proposal.answer);
                }
                Ok(proposal) => {
                    self.examine_one(one, draft, proposal, (&task, &scope), by, &mut judged)?
                }
                Err(failure) => Err(failure),
            };
            let (kind, mut failed) = match examined {
                Ok(approved) => {
                    // A fixer's revision need not hold the user's edit, which then goes back as work.
                    let is_spent = self.land_one(one, &approved, by)? && !revised;
                    return if is_spent { self.engine.release_own_edit() } else { Ok(()) };
                }
                Err(failure) => failure,
            };
            task.failures.push(self.set_back(0, kind, &mut failed, by)?);
            task.attempt += 1;
            let may_revise =
                matches!(kind, Setback::Rejected | Setback::Refused) && tried.len() <= 1;
            if may_revise
                && self.options.crew.fixer.is_some()
                && !std::mem::replace(&mut revised, true)
            {
                task.context.extend(
                    (by == Proposer::Person)
                        .then(|| Note::new("The user's own edit, to be revised", &failed.diff)),
                );
                continue;
            }
            let console = self.engine.console;
            if kind == Setback::Rejected
                && self.options.consent == Consent::Ask
                && console.confirm("Revise it yourself (no aborts)")?
            {
                *revision = self.revise(&base, tried)?;
                edit = Some(revision.clone());
                continue;
            }
            let hint = (kind == Setback::Rejected && judged.may_be_overridden())
                .then_some("revise the fix, or commit it on record with `--override-judges`");
            return self.reject(
                &[0],
                &Rejection {
                    hint,
                    reason: failed.rejection.reason.or(Some(Reason::Policy)),
                    ..failed.rejection
                }
                .into(),
                by,
            );
        }
    }

    fn examine_one(
        &mut self,
        one: &One,
        mut draft: Draft,
        proposal: Proposal,
        (task, scope): (&Task, &Scope),
        by: Proposer,
        judged: &mut Judged,
    ) -> Step<Approved> {
        let Proposal { changes, answer } = proposal;
        let diff = draft.diff_of(&changes);
        let files: BTreeSet<_> = changes.keys().chain(&one.file).collect();
        if files.len() > 1 {
            let note =
                format!("{}; for more than one, use `git fix walk`", second_file(files).message);
            return setback(Setback::Escalated, Rejection::new(Reason::Policy, note), diff);
        }
        let policed = if by == Proposer::Fixer {
            self.police(0, &draft, &changes, scope)?
        } else {
            Ok(Vec::new())
        };
        let mut trailers = match policed {
            Ok(trailers) => trailers,
            Err(refusal) => return Ok(Err(refusal)),
        };
        if let Err(refusal) = self.test(&mut draft, changes)? {
            return Ok(Err(refusal));
        }
        if let Some(test) =
            one.expect_pass.iter().find(|test| !self.engine.now_passes(&draft, test))
        {
            return setback(
                Setback::Refused,
                Rejection::new(Reason::Regression, format!("{test} does not go from red to green")),
                diff,
            );
        }
        let (diff, console) = (draft.diff(), self.engine.console);
        match self.judge(&draft, task, &diff)? {
            Ok(approvals) => trailers.extend(approvals),
            Err((Setback::Rejected, failed)) => {
                judged.rejections += 1;
                let choices = [
                    Choice::new('n', "no", "revise it or abort"),
                    Choice::new('o', "override", "commit it all the same, on record"),
                ];
                let may_ask = !one.override_judges
                    && judged.may_be_overridden()
                    && self.options.consent == Consent::Ask;
                if may_ask {
                    console.tell(Event::Diff(&diff));
                    console.note(&failed.rejection.note);
                }
                if !(one.override_judges
                    || (may_ask && console.choose("Override the judges", &choices)? == Some('o')))
                {
                    return Ok(Err((Setback::Rejected, failed)));
                }
                trailers.push(self.record_override(
                    0,
                    "judges",
                    &format!("the judges are overridden: {}", failed.rejection.note),
                )?);
            }
            Err(escalation) => return Ok(Err(escalation)),
        }
        Ok(Ok(Approved { draft, diff, answer, trailers }))
    }

    /// The rejected change, after the user has edited it.
    fn revise(&mut self, base: &Draft, rejected: Changes) -> Result<Changes> {
        let (mut draft, files) = (base.clone(), Vec::from_iter(rejected.keys().cloned()));
        let _ = self.add(&mut draft, rejected.clone(), crate::engine::Polish::FormatOnly)?;
        let (repo, console) = (self.engine.repo, self.engine.console);
        let edited = self.engine.capture(&mut draft, &files, || {
            super::prompt::open_editor(repo, console, &files[0], None).map(drop)
        })?;
        Ok(rejected.into_iter().chain(edited.unwrap_or_default()).collect())
    }

    /// Says whether it landed.
    fn land_one(&mut self, one: &One, approved: &Approved, by: Proposer) -> Result<bool> {
        let approach = if by == Proposer::Person {
            "your own edit".into()
        } else {
            approved.answer.clone().or_else("the fixer did not say").last_words()
        };
        let console = self.engine.console;
        console.note(&format!("diagnosis: {}\napproach: {approach}", one.why));
        if self.options.consent != Consent::Ask {
            console.tell(Event::Diff(&approved.diff));
            console.note(&format!("verdict: {}", self.verdict_in_words(approved)));
        }
        let mut plan = self.plan(&[0], by);
        let prefix =
            self.config.one.prefix.as_deref().unwrap_or("fix").trim_end_matches([':', ' ']);
        let files = text::some_of(approved.draft.paths());
        plan.text = super::describe::custom(
            &format!("{prefix}: {}", one.why.lines().next().unwrap_or_default()),
            &[("Why", &one.why), ("File", &files)],
        );
        self.land_approved(0, approved, plan, by)
    }
}
