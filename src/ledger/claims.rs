//! Which writer wrote which file. A claim locks nothing: it only informs `publish` and the guard.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::store::{self, Lock, Store};
use crate::text;

const LIFETIME: SignedDuration = SignedDuration::from_hours(6);

/// What coding agents set for the commands that they run.
const AGENT_VARIABLES: [&str; 4] =
    ["CLAUDE_CODE_SESSION_ID", "CLAUDE_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SESSION_ID"];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Writer(pub String);

impl Writer {
    pub fn current(config: &Config) -> Option<Self> {
        let configured = config.writer_env.iter().flatten().map(String::as_str);
        let defaults = AGENT_VARIABLES.into_iter().filter(|_| config.writer_env.is_none());
        let names = ["GIT_FIX_WRITER"].into_iter().chain(configured).chain(defaults);
        names.filter_map(|name| std::env::var(name).ok()).find(|id| !id.is_empty()).map(Self)
    }

    /// Whether one of the agents' own variables is set, and is in `writer-env`.
    pub fn is_coding_agent(config: &Config) -> bool {
        let is_listed = |name: &&str| {
            config.writer_env.as_ref().is_none_or(|all| all.iter().any(|it| it == name))
        };
        AGENT_VARIABLES
            .into_iter()
            .filter(is_listed)
            .any(|name| std::env::var(name).is_ok_and(|id| !id.is_empty()))
    }

    pub fn unknown() -> Error {
        Error::input("no-writer", "this writer has no id")
            .hint("set one with `export GIT_FIX_WRITER=NAME`")
            .hint("a `writer-env:` list in .git-fix.yaml counts once it is committed")
    }
}

impl std::fmt::Display for Writer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&text::one_line(&self.0))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Claim {
    pub path: RepoPath,
    pub writer: Writer,
    pub time: Timestamp,
}

/// The live claims of one worktree.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Claims {
    pub claims: Vec<Claim>,
}

fn file(store: &Store) -> PathBuf {
    store.local.join("claims.json")
}

impl Claims {
    pub fn load(store: &Store) -> Result<Self> {
        let mut all: Self = store::load_if_whole(&file(store))?.unwrap_or_default();
        let now = Timestamp::now();
        all.claims.retain(|claim| now.duration_since(claim.time) < LIFETIME);
        Ok(all)
    }

    fn update(store: &Store, change: impl FnOnce(&mut Vec<Claim>)) -> Result<()> {
        let lock = Lock::take(&store.local.join("claims.lock"), Duration::from_secs(10))?;
        let _lock =
            lock.ok_or_else(|| Error::system("busy", "another writer is holding the claims"))?;
        let mut all = Self::load(store)?;
        change(&mut all.claims);
        store::save(&file(store), &all)
    }

    pub fn add(store: &Store, writer: &Writer, paths: &BTreeSet<RepoPath>) -> Result<()> {
        Self::update(store, |claims| {
            claims.retain(|claim| claim.writer != *writer || !paths.contains(&claim.path));
            let time = Timestamp::now();
            claims.extend(paths.iter().map(|path| Claim {
                path: path.clone(),
                writer: writer.clone(),
                time,
            }));
        })
    }

    /// Says how many were released.
    pub fn release(store: &Store, which: impl Fn(&Claim) -> bool) -> Result<usize> {
        let count = Self::load(store)?.claims.iter().filter(|claim| which(claim)).count();
        if count > 0 {
            Self::update(store, |claims| claims.retain(|claim| !which(claim)))?;
        }
        Ok(count)
    }

    pub fn of<'a>(&'a self, me: Option<&'a Writer>) -> impl Iterator<Item = &'a Claim> {
        self.claims.iter().filter(move |claim| Some(&claim.writer) == me)
    }

    pub fn made_since(&self, time: Timestamp) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(move |claim| claim.time >= time)
    }

    pub fn of_others<'a>(&'a self, me: Option<&'a Writer>) -> impl Iterator<Item = &'a Claim> {
        self.claims.iter().filter(move |claim| Some(&claim.writer) != me)
    }
}
