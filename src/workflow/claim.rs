//! `claim`: saying which writer wrote which files. A claim locks nothing.

use std::collections::BTreeSet;

use super::publish::is_plain_folder;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::ledger::claims::{Claims, Writer};
use crate::path::RepoPath;
use crate::process::ROLE;
use crate::repo::Repo;
use crate::workspace::spellings;

/// The `named` writer, else the one that a variable names, else the agent's `session`.
pub fn writer(repo: &Repo, named: Option<Writer>, session: Option<Writer>) -> Result<Writer> {
    let config = Config::committed(repo, repo.tree_of(repo.head()?.commit)?, &mut Vec::new())?;
    named.or_else(|| Writer::current(&config)).or(session).ok_or_else(Writer::unknown)
}

/// A fixer's edit hook claims nothing, or its edits would count as another writer's.
pub fn is_fixers_hook() -> bool {
    std::env::var_os(ROLE).is_some_and(|role| role == "fixer")
}

/// As git spells them, since that is how a commit's files are matched with claims.
pub fn as_tracked(repo: &Repo, paths: &BTreeSet<RepoPath>) -> Result<BTreeSet<RepoPath>> {
    let tracked = spellings::as_tracked(repo, repo.tree_of(repo.head()?.commit)?, paths)?;
    Ok(paths.iter().map(|path| tracked.get(path).unwrap_or(path).clone()).collect())
}

pub fn claim(repo: &Repo, writer: &Writer, paths: &BTreeSet<RepoPath>) -> Result<()> {
    if paths.is_empty() {
        return Err(Error::usage("no files are named").hint("git fix claim -- FILE..."));
    }
    if let Some(folder) = paths.iter().find(|path| is_plain_folder(repo, path)) {
        let problem = format!("'{folder}' is a folder");
        return Err(Error::input("is-a-folder", problem).hint("claim each file"));
    }
    Claims::add(&repo.store, writer, paths)
}

/// With no paths, all of the writer's claims. Says how many there were.
pub fn release(repo: &Repo, writer: &Writer, paths: &BTreeSet<RepoPath>) -> Result<usize> {
    Claims::release(&repo.store, |claim| {
        claim.writer == *writer && (paths.is_empty() || paths.contains(&claim.path))
    })
}
