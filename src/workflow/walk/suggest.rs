//! From a finding's suggestion to a change of the files as they are now.

use std::collections::HashMap;

use crate::engine::{Changes, Rejection};
use crate::error::Result;
use crate::finding::{Misfit, Patchwork, Status, lines};
use crate::ledger::Proposer;
use crate::path::RepoPath;
use crate::repo::Repo;
use crate::wip::{Content, disk};
use crate::workflow::docket::{Docket, Item, Patch, stale};

/// For each report and file, the suggestions that are in that file already.
#[derive(Debug, Default)]
pub(super) struct Patchworks(HashMap<(usize, RepoPath), Patchwork>);

/// The files that a suggestion is applied to.
pub(super) trait Texts {
    fn text(&mut self, path: &RepoPath) -> Result<Result<Content, Rejection>>;

    /// Why an edit has no place in the file.
    fn explain(&self, _path: &RepoPath, misfit: Misfit) -> Rejection {
        stale(misfit)
    }
}

impl Patchworks {
    pub fn new(docket: &Docket) -> Self {
        let mut all = Self::default();
        let landed = docket.items.iter().filter(|item| {
            item.standing.status == Status::Fixed && item.standing.by == Some(Proposer::Suggestion)
        });
        for item in landed {
            if let Ok(patch) = docket.patch(item) {
                all.record(&Self::default(), docket, item, &patch);
            }
        }
        all
    }

    /// This one's, or else that of the set that it lies over.
    pub fn of(
        &self,
        under: &Self,
        docket: &Docket,
        source: usize,
        path: &RepoPath,
    ) -> Option<std::borrow::Cow<'_, Patchwork>> {
        let key = (source, path.clone());
        if let Some(own) = self.0.get(&key) {
            return Some(std::borrow::Cow::Borrowed(own));
        }
        let fresh = || docket.seen(source, path).map(|seen| Patchwork::new(seen.clone()));
        under.0.get(&key).cloned().or_else(fresh).map(std::borrow::Cow::Owned)
    }

    pub fn record(&mut self, under: &Self, docket: &Docket, item: &Item, patch: &Patch) {
        for (path, splices) in patch {
            let key = (item.source, path.clone());
            let known = self
                .0
                .remove(&key)
                .or_else(|| Some(self.of(under, docket, item.source, path)?.into_owned()));
            if let Some(mut patchwork) = known {
                patchwork.record(splices);
                self.0.insert(key, patchwork);
            }
        }
    }

    /// Takes back a `record`, for a fix that was refused after all.
    pub fn forget(&mut self, item: &Item, patch: &Patch) {
        for (path, splices) in patch {
            self.0
                .entry((item.source, path.clone()))
                .and_modify(|patchwork| patchwork.forget(splices));
        }
    }

    pub fn absorb(&mut self, over: Self) {
        self.0.extend(over.0);
    }

    /// The files with the whole patch applied, on top of `so_far`. Empty if it is in them already.
    pub fn apply(
        &self,
        under: &Self,
        docket: &Docket,
        (item, patch): (&Item, &Patch),
        so_far: &Changes,
        texts: &mut dyn Texts,
    ) -> Result<Result<Changes, Rejection>> {
        let mut changes = Changes::new();
        for (path, splices) in patch {
            let current = match so_far
                .get(path)
                .cloned()
                .flatten()
                .map_or_else(|| texts.text(path), |content| Ok(Ok(content)))?
            {
                Ok(current) => current,
                Err(rejection) => return Ok(Err(rejection)),
            };
            let patchwork = self.of(under, docket, item.source, path);
            match patchwork.map_or(Err(Misfit::OtherText), |patchwork| {
                patchwork.apply(splices, &current.bytes)
            }) {
                Ok(fixed) if *fixed == *current.bytes => {}
                Ok(fixed) => drop(changes.insert(path.clone(), Some(current.with_bytes(fixed)))),
                Err(misfit) => return Ok(Err(texts.explain(path, misfit))),
            }
        }
        Ok(Ok(changes))
    }
}

struct OnDisk<'r>(&'r Repo);

impl Texts for OnDisk<'_> {
    fn text(&mut self, path: &RepoPath) -> Result<Result<Content, Rejection>> {
        Ok(disk::read(&self.0.root, path)?.ok_or_else(|| stale(Misfit::OtherText)))
    }
}

/// Each finding's place in the docket, with its diff or why it has none.
pub type Previews = Vec<(usize, Result<String, Rejection>)>;

/// What each suggestion would change in the work tree after the ones before it. Writes nothing.
pub fn preview(repo: &Repo, docket: &Docket, queue: &[usize]) -> Result<Previews> {
    let (mut patchworks, nothing) = (Patchworks::new(docket), Patchworks::default());
    let (mut files, mut previews) = (Changes::new(), Vec::new());
    for &index in queue {
        let item = &docket.items[index];
        let applied = match docket.patch(item) {
            Ok(patch) => patchworks
                .apply(&nothing, docket, (item, &patch), &files, &mut OnDisk(repo))?
                .map(|changes| (patch, changes)),
            Err(rejection) => Err(rejection),
        };
        let mut diff = String::new();
        if let Ok((patch, changes)) = &applied {
            patchworks.record(&nothing, docket, item, patch);
            for (path, new) in changes {
                let old = files
                    .insert(path.clone(), new.clone())
                    .map_or_else(|| disk::read(&repo.root, path), Ok)?;
                diff += &lines::unified(
                    &path.lossy(),
                    old.as_ref().map(|old| &*old.bytes),
                    new.as_ref().map(|new| &*new.bytes),
                );
            }
        }
        previews.push((index, applied.map(|_| diff)));
    }
    Ok(previews)
}
