//! A walk that is stopped at a finding, with all that it needs to go on as it began.
//!
//! Nothing is held aside across a pause, so a paused walk needs no recovery.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Driver;
use super::digests::digests_of_work;
use super::terms::{Settings, Terms};
use crate::config::Config;
use crate::console::Console;
use crate::error::{Error, Result};
use crate::ledger::claims::Writer;
use crate::ledger::{self, Action, Key, Record};
use crate::path::RepoPath;
use crate::queue::Queue;
use crate::repo::{Repo, Status};
use crate::store::{self, Store};
use crate::text;
use crate::workspace::{IgnoredFiles, LeftInPlace, RunLock};

/// The id of a writer who has none.
const NO_ID: &str = "user";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pause {
    /// The command line that began the walk, and the folder that it was given in.
    pub arguments: Vec<String>,
    pub dir: PathBuf,
    pub run: String,
    /// The id of the finding that it is stopped at.
    pub id: String,
    pub(super) current: Option<Key>,
    pub(super) passed: HashSet<Key>,
    /// Files that had uncommitted work when it stopped at that finding.
    pub(super) dirty: BTreeSet<RepoPath>,
    /// A digest of each of those files, but for the reports and tools' own.
    #[serde(default)]
    work: Vec<(RepoPath, String)>,
    /// Who began it. A stored pause that lacks this is anyone's.
    writer: Option<Writer>,
    #[serde(default)]
    pub(super) driver: Driver,
    /// How often a change for that finding has been refused.
    #[serde(default)]
    pub(super) attempts: usize,
    /// The files that are not named, and no longer hold an agent's edit for that finding up.
    #[serde(default)]
    pub(super) mentioned: BTreeSet<RepoPath>,
    /// For an agent's walk: the ignored files as of the last step, and those that it has changed.
    ignored: Option<IgnoredFiles>,
    #[serde(default)]
    pub(super) ignored_in_view: BTreeSet<RepoPath>,
    /// A stored pause may lack either. It then goes on with the settings as they are.
    terms: Option<Terms>,
    settings: Option<Settings>,
}

fn me(config: &Config) -> Writer {
    Writer::current(config).unwrap_or_else(|| Writer(NO_ID.into()))
}

impl Pause {
    fn file(store: &Store) -> PathBuf {
        store.local.join("paused.json")
    }

    /// Not yet at any finding.
    pub(super) fn new(
        repo: &Repo,
        in_use: &Config,
        (arguments, run): (Vec<String>, &str),
        driver: Driver,
    ) -> Result<Self> {
        Ok(Self {
            arguments,
            dir: repo.prefix.clone(),
            run: run.into(),
            id: String::new(),
            current: None,
            passed: HashSet::new(),
            dirty: BTreeSet::new(),
            work: Vec::new(),
            writer: Some(me(in_use)),
            driver,
            attempts: 0,
            mentioned: BTreeSet::new(),
            ignored: None,
            ignored_in_view: BTreeSet::new(),
            terms: Some(Terms::of(repo)?),
            settings: Some(Settings::of(repo, in_use)?),
        })
    }

    pub fn load(store: &Store) -> Result<Option<Self>> {
        store::load(&Self::file(store))
    }

    pub fn open(store: &Store) -> Result<Self> {
        Self::load(store)?.ok_or_else(|| {
            Error::refused("not-paused", "no walk is paused here")
                .hint("begin one with `git fix walk --step REPORT`")
        })
    }

    pub fn describe(&self) -> String {
        let writer = self.writer.as_ref().filter(|writer| writer.0 != NO_ID);
        let by = writer.map(|writer| format!(" for the writer {writer}")).unwrap_or_default();
        format!("a walk is paused at {}{by}", self.id)
    }

    pub fn refuse_if_any(repo: &Repo, config: &Config) -> Result<()> {
        let Some(pause) = Self::load(&repo.store)? else { return Ok(()) };
        pause.check_writer(config)?;
        Err(Error::refused("paused", pause.describe()).hint(
            "go on with `git fix walk --continue`, `--skip` or `--defer`, or end it with `--abort`",
        ))
    }

    /// For a run that is not in its way.
    pub fn mention_if_any(repo: &Repo, console: &dyn Console) -> Result<()> {
        Self::load(&repo.store)?
            .inspect(|pause| console.note(&format!("{} in this checkout", pause.describe())));
        Ok(())
    }

    pub fn check_writer(&self, config: &Config) -> Result<()> {
        let Some(writer) = self.writer.as_ref().filter(|writer| **writer != me(config)) else {
            return Ok(());
        };
        let problem =
            format!("a walk is paused at {}, and belongs to another writer, {writer}", self.id);
        Err(Error::refused("paused", problem)
            .hint("wait until they have ended it, or work elsewhere: `--worktree`, or `git worktree add`")
            .hint(format!(
                "if that writer is gone: git fix walk --abort --writer {}",
                text::shell_word(&writer.0)
            )))
    }

    /// Leaves the current finding, and notes what work there is now.
    pub(super) fn move_on(&mut self, repo: &Repo, left_in_place: &LeftInPlace) -> Result<()> {
        self.passed.extend(self.current.take());
        self.mentioned.clear();
        let status = repo.status()?;
        (self.dirty, self.attempts) = (status.paths().cloned().collect(), 0);
        self.work = digests_of_work(repo, &status, left_in_place)?.into_iter().collect();
        Ok(())
    }

    /// The files with uncommitted work that have changed since then.
    pub(super) fn changed_work(
        &self,
        repo: &Repo,
        status: &Status,
        left_in_place: &LeftInPlace,
    ) -> Result<BTreeSet<RepoPath>> {
        let before = BTreeMap::from_iter(self.work.iter().map(|(path, digest)| (path, digest)));
        let mut now = digests_of_work(repo, status, left_in_place)?;
        now.retain(|path, digest| {
            before.get(path).map_or(!self.dirty.contains(path), |then| **then != *digest)
        });
        Ok(now.into_keys().collect())
    }

    /// Those that an agent has changed in this walk.
    pub(super) fn ignored_changes(
        &self,
        repo: &Repo,
        left_in_place: &LeftInPlace,
    ) -> Result<BTreeSet<RepoPath>> {
        let Some(before) = &self.ignored else { return Ok(BTreeSet::new()) };
        let mut changed = &before.changed(repo, left_in_place)? | &self.ignored_in_view;
        changed.retain(|path| !self.ignored_in_view.contains(path) || repo.file(path).exists());
        Ok(changed)
    }

    pub(super) fn save(&mut self, repo: &Repo) -> Result<()> {
        self.ignored =
            (self.driver == Driver::Agent).then(|| IgnoredFiles::now(repo)).transpose()?;
        store::save(&Self::file(&repo.store), self)
    }

    /// Commits and decisions stay, and so does any edit.
    pub(super) fn end(store: &Store) -> Result<()> {
        store::remove(&Self::file(store))
    }

    /// Ends one's own walk, or on record that of the writer who is `gone`. One whose file is damaged
    /// is anyone's, and is not given back.
    pub fn abort(
        repo: &Repo,
        console: &dyn Console,
        gone: Option<&Writer>,
    ) -> Result<Option<Self>> {
        let _lock = RunLock::take(repo, console)?;
        let pause = match Self::open(&repo.store) {
            Err(error) if store::is_damage(&error) => return Self::end(&repo.store).map(|()| None),
            opened => opened?,
        };
        let config = pause.config(repo).unwrap_or_default();
        match gone.zip(pause.writer.as_ref()) {
            None => pause.check_writer(&config)?,
            Some((gone, writer)) if gone != writer => {
                return Err(Error::refused(
                    "paused",
                    format!("the paused walk belongs to {writer}, and not to {gone}"),
                ));
            }
            Some((_, writer)) => {
                let note = format!(
                    "{} ended the walk of {writer}, which was paused at {}",
                    me(&config),
                    pause.id
                );
                let record =
                    Record { run: Some(pause.run.clone()), ..Record::new(Action::Override, None) };
                ledger::append(&repo.store, &[record.noting(&note)])?;
                console.warn(&format!("{note}; this is logged"));
            }
        }
        Self::end(&repo.store).map(|()| Some(pause))
    }

    /// The configuration that the walk began with.
    pub fn config(&self, repo: &Repo) -> Result<Config> {
        self.settings.as_ref().map_or_else(|| Config::load(repo), Settings::config)
    }

    pub(super) fn check_terms(&self, repo: &Repo) -> Result<()> {
        self.terms.iter().try_for_each(|terms| terms.check(repo))
    }

    /// The finding's place in the queue.
    pub(super) fn current(&self, queue: &Queue) -> Result<usize> {
        self.current.as_ref().and_then(|key| queue.index_of(key)).ok_or_else(|| {
            Error::refused("report-changed", format!("{} is no longer in the report", self.id))
                .hint("end the walk with `git fix walk --abort`")
        })
    }
}
