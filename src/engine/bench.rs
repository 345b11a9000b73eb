//! The files of a candidate while they are in the work tree, and taking them out again.

use std::collections::BTreeMap;

use super::journal::{Journal, Step};
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::repo::Repo;
use crate::wip::{Content, Keeper, Kept, disk};

#[derive(Debug)]
struct Laid {
    before: Option<Content>,
    after: Option<Content>,
    /// What is still there if the last write was journalled but not made.
    previous: Option<Content>,
    lent: bool,
}

#[derive(Debug, Default)]
pub(super) struct Bench(BTreeMap<RepoPath, Laid>);

impl Bench {
    /// The same steps build it in a live run and in recovery.
    pub fn replay(&mut self, step: Step) {
        match step {
            Step::Opened { path, content } => {
                self.0.insert(
                    path,
                    Laid {
                        before: content.clone(),
                        after: content.clone(),
                        previous: content,
                        lent: false,
                    },
                );
            }
            Step::Wrote { path, content } if let Some(laid) = self.0.get_mut(&path) => {
                laid.previous = std::mem::replace(&mut laid.after, content);
                laid.lent = false;
            }
            Step::Lent { path } if let Some(laid) = self.0.get_mut(&path) => laid.lent = true,
            _ => {}
        }
    }

    fn take(&mut self, journal: &Journal, steps: Vec<Step>) -> Result<()> {
        journal.note(&steps)?;
        steps.into_iter().for_each(|step| self.replay(step));
        Ok(())
    }

    /// Takes charge of a file that holds `now` already, and held `before` until the fix began.
    pub fn adopt(
        &mut self,
        journal: &Journal,
        path: &RepoPath,
        before: Option<&Content>,
        now: Option<&Content>,
    ) -> Result<()> {
        let opened = (!self.0.contains_key(path))
            .then(|| Step::Opened { path: path.clone(), content: before.cloned() });
        let wrote = Step::Wrote { path: path.clone(), content: now.cloned() };
        self.take(journal, opened.into_iter().chain([wrote]).collect())
    }

    pub fn put(
        &mut self,
        repo: &Repo,
        journal: &Journal,
        path: &RepoPath,
        before: Option<&Content>,
        after: Option<&Content>,
    ) -> Result<()> {
        let expected = self.0.get(path).map_or(before, |laid| laid.after.as_ref());
        if expected == after {
            return Ok(());
        }
        if !Content::same(disk::read(&repo.root, path)?.as_ref(), expected) {
            return Err(Error::refused(
                "changed-meanwhile",
                format!("{path} was edited while a fix for it was being prepared"),
            )
            .hint("your edit is untouched; run the command again"));
        }
        self.adopt(journal, path, before, after)?;
        disk::write(repo, path, after)
    }

    pub fn lend<'a>(
        &mut self,
        journal: &Journal,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<()> {
        self.take(
            journal,
            paths.into_iter().map(|path| Step::Lent { path: path.clone() }).collect(),
        )
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.0.keys()
    }

    pub fn is_lent(&self, path: &RepoPath) -> bool {
        self.0.get(path).is_some_and(|laid| laid.lent)
    }

    /// What a file on the bench held before.
    pub fn before(&self, path: &RepoPath) -> Option<&Option<Content>> {
        self.0.get(path).map(|laid| &laid.before)
    }

    /// What was last written to a file on the bench.
    pub fn after(&self, path: &RepoPath) -> Option<&Content> {
        self.0.get(path)?.after.as_ref()
    }

    /// Leaves a file as it is, because it is committed.
    pub fn forget(&mut self, path: &RepoPath) {
        self.0.remove(path);
    }

    /// Takes the fix out of each file. An edit that someone made on top of it stays; if the two
    /// cannot be told apart, the whole file is kept first.
    pub fn roll_back(&mut self, repo: &Repo) -> Result<Vec<Kept>> {
        let keeper = Keeper::new(&repo.store);
        let mut kept = Vec::new();
        // New files go first, in case an old one needs their folder's place.
        let (new, old): (Vec<_>, Vec<_>) =
            self.0.iter().partition(|(_, laid)| laid.before.is_none());
        for (path, laid) in new.into_iter().chain(old) {
            let now = disk::read(&repo.root, path)?;
            let is = |version: &Option<Content>| Content::same(now.as_ref(), version.as_ref());
            let merged = match () {
                () if is(&laid.before) => continue,
                () if is(&laid.after) || is(&laid.previous) => Some(laid.before.clone()),
                () if laid.lent => None,
                () if now.is_none() => continue,
                () => Content::merge(laid.after.as_ref(), now.as_ref(), laid.before.as_ref()),
            };
            if let (None, Some(now)) = (&merged, &now) {
                kept.push(keeper.keep(path, now)?);
            }
            disk::write(repo, path, merged.as_ref().unwrap_or(&laid.before).as_ref())?;
        }
        self.0.clear();
        Ok(kept)
    }
}
