//! A walk that is stopped at a finding, with all that it needs to go on as it began.
//!
//! Nothing is held aside across a pause, so a paused walk needs no recovery.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::config::{Config, FILE_NAME, GateConfig};
use crate::error::{Error, Result};
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::queue::Queue;
use crate::repo::Repo;
use crate::store::{self, Store};
use crate::text;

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
    /// A stored pause may lack either. It then goes on with the settings as they are.
    terms: Option<Terms>,
    settings: Option<Settings>,
}

/// What must stay as it was when the walk began, since the gates would see it.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Terms {
    branch: String,
    /// A digest of the project's file.
    config: String,
}

impl Terms {
    fn of(repo: &Repo) -> Result<Self> {
        let config = store::read(&repo.root.join(FILE_NAME))?.unwrap_or_default();
        Ok(Self { branch: repo.head()?.label().into(), config: text::digest(&[&config]) })
    }
}

/// The configuration as it was when the walk began.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Settings {
    /// All its files, merged.
    config: String,
    /// The names and commands of the gates that `--feature` found.
    feature_gates: Vec<(Option<String>, String)>,
}

impl Pause {
    fn file(store: &Store) -> PathBuf {
        store.local.join("paused.json")
    }

    /// Not yet at any finding. `gates` are those of the walk, unless `--test` replaces them.
    pub(super) fn new(
        repo: &Repo,
        arguments: Vec<String>,
        run: &str,
        gates: &[GateConfig],
    ) -> Result<Self> {
        let config = Config::load_as_text(repo)?;
        let found = gates.iter().skip(Config::from_text(&config)?.gates.len());
        let feature_gates = found.map(|gate| (gate.name.clone(), gate.run.clone())).collect();
        Ok(Self {
            arguments,
            dir: repo.prefix.clone(),
            run: run.into(),
            id: String::new(),
            current: None,
            passed: HashSet::new(),
            dirty: BTreeSet::new(),
            terms: Some(Terms::of(repo)?),
            settings: Some(Settings { config, feature_gates }),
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

    pub fn refuse_if_any(store: &Store) -> Result<()> {
        let Some(pause) = Self::load(store)? else { return Ok(()) };
        Err(Error::refused("paused", format!("a walk is paused at {}", pause.id)).hint(
            "go on with `git fix walk --continue`, `--skip` or `--defer`, or end it with `--abort`",
        ))
    }

    pub(super) fn save(&self, store: &Store) -> Result<()> {
        store::save(&Self::file(store), self)
    }

    /// Commits and decisions stay, and so does any edit.
    pub fn end(store: &Store) -> Result<()> {
        store::remove(&Self::file(store))
    }

    /// Also one whose file is damaged.
    pub fn abort(store: &Store) -> Result<()> {
        match Self::open(store) {
            Err(error) if !store::is_damage(&error) => Err(error),
            _ => Self::end(store),
        }
    }

    /// The configuration that the walk began with.
    pub(super) fn config(&self, repo: &Repo) -> Result<Config> {
        let Some(Settings { config, feature_gates }) = self.settings.clone() else {
            return Config::load(repo);
        };
        let mut config = Config::from_text(&config)?;
        let gate = |(name, run)| GateConfig { name, run, ..GateConfig::default() };
        config.gates.extend(feature_gates.into_iter().map(gate));
        Ok(config)
    }

    /// Refuses to commit on another branch, or with another project file in the work tree.
    pub(super) fn check_terms(&self, repo: &Repo) -> Result<()> {
        let now = Terms::of(repo)?;
        let error = match &self.terms {
            Some(then) if then.branch != now.branch => {
                let problem =
                    format!("the walk began on {}, and this is {}", then.branch, now.branch);
                Error::refused("branch-changed", problem)
            }
            Some(then) if then.config != now.config => Error::refused(
                "config-changed",
                format!("{FILE_NAME} has changed since the walk began"),
            ),
            _ => return Ok(()),
        };
        Err(error.hint("take that back, or end the walk with `git fix walk --abort`"))
    }

    /// The finding's place in the queue.
    pub(super) fn current(&self, queue: &Queue) -> Result<usize> {
        self.current.as_ref().and_then(|key| queue.index_of(key)).ok_or_else(|| {
            Error::refused("report-changed", format!("{} is no longer in the report", self.id))
                .hint("end the walk with `git fix walk --abort`")
        })
    }
}
