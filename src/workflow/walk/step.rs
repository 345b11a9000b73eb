//! A walk that is driven from outside: it stops at each finding and returns to the shell.
//!
//! Nothing is held aside across a pause, so a paused walk needs no recovery.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::fixer::Approved;
use super::{Outcome, Walk, Walker};
use crate::agent::Answer;
use crate::config::{FILE_NAME, WipMode};
use crate::engine::{Reach, Rejection};
use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::ledger::{Action, Key, Proposer, Record};
use crate::path::{Globs, RepoPath};
use crate::policy::change::Scope;
use crate::repo::Repo;
use crate::store::{self, Store};
use crate::text;
use crate::workflow::docket::Docket;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pause {
    /// The command line that began the walk, and the folder that it was given in.
    pub arguments: Vec<String>,
    pub dir: PathBuf,
    pub run: String,
    /// The id of the finding that it is stopped at.
    pub id: String,
    current: Option<Key>,
    passed: HashSet<Key>,
    /// Files that had uncommitted work when it stopped at that finding.
    dirty: BTreeSet<RepoPath>,
    #[serde(default)]
    terms: Option<Terms>,
}

/// What must stay as it was when the walk began.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Terms {
    branch: String,
    /// A digest of the project's file, which names the gates.
    config: String,
}

impl Terms {
    fn of(repo: &Repo) -> Result<Self> {
        let config = store::read(&repo.root.join(FILE_NAME))?.unwrap_or_default();
        Ok(Self { branch: repo.head()?.label().into(), config: text::digest(&[&config]) })
    }

    fn check(&self, repo: &Repo) -> Result<()> {
        let now = Self::of(repo)?;
        let error = if now.branch != self.branch {
            let problem = format!("the walk began on {}, and this is {}", self.branch, now.branch);
            Error::refused("branch-changed", problem)
        } else if now.config != self.config {
            Error::refused(
                "config-changed",
                format!("{FILE_NAME} has changed since the walk began"),
            )
        } else {
            return Ok(());
        };
        Err(error.hint("take that back, or end the walk with `git fix walk --abort`"))
    }
}

impl Pause {
    fn file(store: &Store) -> PathBuf {
        store.local.join("paused.json")
    }

    pub fn load(store: &Store) -> Result<Option<Self>> {
        store::load(&Self::file(store))
    }

    pub fn refuse_if_any(store: &Store) -> Result<()> {
        let Some(pause) = Self::load(store)? else { return Ok(()) };
        Err(Error::refused("paused", format!("a walk is paused at {}", pause.id)).hint(
            "go on with `git fix walk --continue`, `--skip` or `--defer`, or end it with `--abort`",
        ))
    }

    /// Commits and decisions stay, and so does any edit.
    pub fn end(store: &Store) -> Result<()> {
        store::remove(&Self::file(store))
    }

    /// The finding's place in the docket.
    pub fn current(&self, docket: &Docket) -> Result<usize> {
        let found = docket.items.iter().position(|item| Some(item.key()) == self.current);
        found.ok_or_else(|| {
            Error::refused("report-changed", format!("{} is no longer in the report", self.id))
                .hint("end the walk with `git fix walk --abort`")
        })
    }
}

impl Walk<'_> {
    pub fn begin_steps(
        &self,
        docket: &mut Docket,
        arguments: Vec<String>,
    ) -> Result<Option<usize>> {
        let repo = self.repo;
        repo.refuse_during_operation()?;
        self.setup(docket, BTreeSet::new())?.check_gates()?;
        docket.reconcile(repo, self.console)?;
        docket.remember(repo)?;
        super::introduce(docket, &self.options.filter.select(docket)?, self.console);
        let pause = Pause {
            arguments,
            dir: repo.prefix.clone(),
            run: self.permit.run.clone(),
            id: String::new(),
            current: None,
            passed: HashSet::new(),
            dirty: BTreeSet::new(),
            terms: Some(Terms::of(repo)?),
        };
        self.next_step(docket, pause)
    }

    /// Stops at the next finding, or ends the walk.
    pub fn next_step(&self, docket: &mut Docket, mut pause: Pause) -> Result<Option<usize>> {
        let repo = self.repo;
        pause.passed.extend(pause.current.take());
        pause.dirty = repo.status()?.paths().cloned().collect();
        for index in self.options.filter.select(docket)? {
            let item = &docket.items[index];
            if !item.standing.status.is_open()
                || pause.passed.contains(&item.key())
                || self.options.limit.is_some_and(|limit| pause.passed.len() >= limit)
            {
                continue;
            }
            let Some(path) = item.path.as_ref().filter(|path| pause.dirty.contains(path)) else {
                (pause.id, pause.current) = (item.id.to_string(), Some(item.key()));
                return store::save(&Pause::file(&repo.store), &pause).map(|()| Some(index));
            };
            let note = format!("{path} has uncommitted changes");
            self.console.note(&format!("{} is deferred: {note}", item.id));
            pause.passed.insert(item.key());
            docket.enter(
                repo,
                &[Record {
                    reason: Some(Reason::WipConflict),
                    ..docket.record(index, Action::Defer)
                }
                .noting(note)],
            )?;
        }
        Pause::end(&repo.store).map(|()| None)
    }

    /// The finding's files that were edited during the pause, and `more`.
    pub fn edited(
        &self,
        docket: &Docket,
        pause: &Pause,
        more: &[RepoPath],
    ) -> Result<BTreeSet<RepoPath>> {
        if let Some(path) = more.iter().find(|path| pause.dirty.contains(path)) {
            return Err(Error::refused(
                "wip-conflict",
                format!(
                    "{path} had uncommitted changes before {}, which would be committed too",
                    pause.id
                ),
            ));
        }
        let own = docket.files(&docket.items[pause.current(docket)?]);
        let changed = self
            .repo
            .status()?
            .paths()
            .filter(|path| !pause.dirty.contains(path))
            .cloned()
            .collect::<BTreeSet<_>>();
        if let Some(path) = more.iter().find(|path| !changed.contains(path) && !own.contains(path))
        {
            return Err(Error::input("unknown-path", format!("{path} has no change to commit"))
                .hint("`git status` lists the changed files"));
        }
        Ok(changed.into_iter().filter(|path| own.contains(path) || more.contains(path)).collect())
    }

    /// Tests the edit, and commits it or rolls it back.
    pub fn finish_step(
        &self,
        docket: &mut Docket,
        pause: &Pause,
        more: &[RepoPath],
    ) -> Result<Outcome> {
        pause.terms.iter().try_for_each(|terms| terms.check(self.repo))?;
        let (index, files) = (pause.current(docket)?, self.edited(docket, pause, more)?);
        if files.is_empty() {
            return Err(Error::refused("no-edit", format!("nothing has changed in the files of {}", pause.id))
                .hint("name other files with `git fix walk --continue -- FILE...`, or move on with `--skip -m WHY` or `--defer`"));
        }
        let mut setup = self.setup(docket, files.clone())?;
        let stays = |path: &&RepoPath| {
            !pause.dirty.contains(path)
                && !files.contains(path)
                && !setup.leave.files.contains(path)
        };
        let status = self.repo.status()?;
        let new = setup.leave.untracked_work(self.repo, &status.untracked);
        let left: Vec<_> = status.tracked.keys().chain(new).filter(stays).cloned().collect();
        if !left.is_empty() {
            self.console.warn(&format!(
                "{} changed too, and is left out; `--continue -- FILE` takes a file in",
                text::some_of(left)
            ));
        }
        setup.reach = if setup.wip == WipMode::Stash { Reach::WholeTree } else { Reach::Targets };
        setup.wip = WipMode::Stash;
        setup.leave.except.clone_from(&files);
        self.with_walker(docket, setup, 1, |walker| walker.land_step(index, &files))
    }
}

impl Walker<'_, '_> {
    fn land_step(&mut self, index: usize, files: &BTreeSet<RepoPath>) -> Result<()> {
        let mut draft = self.engine.draft()?;
        let changes = self.engine.own_edit(&mut draft, files)?;
        let task = self.task(index, &mut draft)?;
        // A person's edit is exempt from policy, but an agent may have made this one.
        let scope = Scope { allowed: Globs::new(["**"])?, ..self.scope(index)? };
        let faults = self.faults(&draft, &changes, &scope);
        let judged = match self.test(&mut draft, changes)? {
            Ok(()) => self.judge(&draft, &task, &draft.diff())?,
            Err(refusal) => Err(refusal),
        };
        match judged {
            Ok(mut trailers) => {
                if !faults.is_empty() {
                    let note = format!("a fixer could not make this edit: {}", faults.join("; "));
                    trailers.push(self.record_override(index, "policy", &note)?);
                }
                let approved =
                    Approved { diff: draft.diff(), draft, answer: Answer::default(), trailers };
                if !self.land_approved(
                    index,
                    &approved,
                    self.plan(&[index], Proposer::Person),
                    Proposer::Person,
                )? {
                    return Err(Error::refused(
                        "not-committed",
                        "the edit is not committed, and stays in place",
                    )
                    .hint("mend it, then `git fix walk --continue`"));
                }
            }
            Err((_, mut failed)) => {
                failed.overwritten = self.engine.roll_back()?;
                failed.rejection = Rejection {
                    reason: failed.rejection.reason.or(Some(Reason::Policy)),
                    ..failed.rejection
                };
                self.reject(&[index], &failed, Proposer::Person)?;
            }
        }
        self.engine.release_own_edit()
    }
}
