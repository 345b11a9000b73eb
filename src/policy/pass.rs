//! An open pass, and what it forbids any commit to do.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::change::Protection;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::repo::{Head, Oid, Repo};
use crate::store::{self, Store};
use crate::text;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pass {
    pub start: Oid,
    pub branch: String,
    pub pull_request: Option<u64>,
    /// The commit whose configuration gives the rules.
    pub policy: Oid,
    /// The ids that were handed over.
    pub threads: Vec<String>,
    pub manifest: PathBuf,
    /// Untracked files that are nobody's edit: the saved threads, and what gates left.
    pub excused: BTreeSet<RepoPath>,
}

impl Pass {
    pub fn folder(store: &Store) -> PathBuf {
        store.local.join("pass")
    }

    pub fn load(store: &Store) -> Result<Option<Self>> {
        store::load(&Self::folder(store).join("pass.json"))
    }

    pub fn open(store: &Store) -> Result<Self> {
        Self::load(store)?.ok_or_else(|| {
            Error::refused("no-pass", "no pass is open here")
                .hint("begin one with `git fix pass begin --pr`")
        })
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        store::save(&Self::folder(store).join("pass.json"), self)
    }

    /// Also one whose file is damaged.
    pub fn abort(store: &Store) -> Result<()> {
        match Self::open(store) {
            Err(error) if !store::is_damage(&error) => Err(error),
            _ => Self::close(store),
        }
    }

    pub fn close(store: &Store) -> Result<()> {
        store::remove_dir(&Self::folder(store))
    }

    pub fn config(&self, repo: &Repo) -> Result<Config> {
        Config::committed(repo, repo.tree_of(Some(self.policy))?, &mut Vec::new())
    }

    /// The pass that a commit on `head` would belong to.
    pub fn on(repo: &Repo, head: &Head) -> Result<Option<Self>> {
        Ok(Self::load(&repo.store)?.filter(|pass| head.branch() == Some(&pass.branch)))
    }

    /// `amends` is known only for our own commits; git's hooks cannot tell.
    pub fn check_commit<'a>(
        &self,
        repo: &Repo,
        head: &Head,
        paths: impl IntoIterator<Item = &'a RepoPath>,
        amends: bool,
    ) -> Result<()> {
        let has_own = head
            .commit
            .map(|tip| repo.commit(tip))
            .transpose()?
            .is_some_and(|tip| tip.parents == [self.start]);
        if amends && !has_own {
            return Err(Error::refused(
                "not-the-pass-commit",
                "the last commit is not this pass's own, so it is not amended",
            )
            .hint("make the pass's commit with `git fix publish -s -m SUBJECT -- FILE...`"));
        }
        if !amends && head.commit != Some(self.start) {
            return Err(Error::refused(
                "second-commit",
                "a pass is one commit, and this one has made it already",
            )
            .hint("add to it with `git fix publish --amend --no-edit -- FILE...`"));
        }
        let protection = Protection::new(&self.config(repo)?.protected)?;
        let mut protected = Vec::new();
        for path in paths.into_iter().filter(|path| protection.forbids(path)) {
            // Taking such a change out again must be possible.
            let original =
                repo.file_entry(repo.tree_of(Some(self.start))?, path)?.map(|entry| entry.id);
            let now =
                store::read(&repo.file(path))?.map(|bytes| repo.blob_id(&bytes)).transpose()?;
            protected.extend((!amends || now != original).then_some(path));
        }
        if protected.is_empty() {
            return Ok(());
        }
        Err(Error::refused(
            "protected-path",
            format!("a pass may not change {}", text::some_of(protected)),
        )
        .hint("leave it out, and say in the reply that a person must change it"))
    }
}
