//! The files as a run would find them, worked out without moving anything. For a dry run.

use std::collections::BTreeSet;

use super::base::{self, BaseFiles};
use super::{CheckoutKind, Content, WorkspaceOptions, content_of, disk};
use crate::error::Result;
use crate::path::RepoPath;
use crate::rejection::Stop;
use crate::repo::{Entry, Files, Oid, Repo};

pub struct Forecast<'a> {
    repo: &'a Repo,
    options: &'a WorkspaceOptions,
    /// What the fixes would be made on.
    tree: Oid,
    work: BTreeSet<RepoPath>,
    staged: Files,
}

impl<'a> Forecast<'a> {
    /// Fails as the run would before its first fix. `tip` is the commit that it would start from.
    pub fn new(repo: &'a Repo, options: &'a WorkspaceOptions, tip: Option<Oid>) -> Result<Self> {
        let (work, staged) = match options.kind {
            CheckoutKind::OwnWorktree => Default::default(),
            CheckoutKind::Users => {
                let work = options.survey(repo)?.work;
                (work, repo.index().staged(repo.tree_of(repo.head()?.commit)?)?)
            }
        };
        Ok(Self { repo, options, tree: repo.tree_of(tip)?, work, staged })
    }

    /// Git is asked only where the file on disk is not that entry.
    fn content(&self, path: &RepoPath, entry: Entry) -> Result<Content> {
        match disk::read(self.repo, path)? {
            Some(on_disk) if self.repo.blob_id(&on_disk.bytes)? == entry.id => Ok(on_disk),
            _ => content_of(self.repo, path, entry),
        }
    }
}

impl BaseFiles for Forecast<'_> {
    fn read(&mut self, path: &RepoPath) -> Result<Option<Content>, Stop> {
        base::check_path(self.repo, &self.options.left_in_place, path)?;
        let is_here = self.options.kind == CheckoutKind::Users;
        let is_on_disk = disk::exists(&self.repo.root, path)?;
        match self.repo.file_entry(self.tree, path)? {
            None if is_here && is_on_disk => Err(base::untracked(path)),
            None => Ok(None),
            Some(_) if self.work.contains(path) && !self.options.carries(self.repo, path) => {
                Err(base::uncommitted(path))
            }
            Some(_) if is_here && !is_on_disk && !self.work.contains(path) => {
                Err(base::not_checked_out(path))
            }
            Some(entry) => Ok(Some(self.content(path, entry)?)),
        }
    }

    fn holds_work_in(&self, path: &RepoPath) -> bool {
        self.work.contains(path) && self.options.carries(self.repo, path)
    }

    fn in_the_way_of(&self, path: &RepoPath) -> Result<Vec<RepoPath>> {
        base::in_the_way(self.repo, self.work.iter(), path)
    }

    fn can_carry(
        &mut self,
        path: &RepoPath,
        base: Option<&Content>,
        new: Option<&Content>,
    ) -> Result<bool> {
        if !self.holds_work_in(path) {
            return Ok(true);
        }
        let mut versions = vec![disk::read(self.repo, path)?];
        if let Some(&staged) = self.staged.get(path) {
            versions.push(staged.map(|entry| self.content(path, entry)).transpose()?);
        }
        Ok(versions.iter().all(|work| Content::merge_fix(base, work.as_ref(), new).is_some()))
    }
}
