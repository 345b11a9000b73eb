//! A diff's patches of whole files as a change, which is what `git apply` makes of them.

use super::{Change, Changes, Content};
use crate::finding::{FilePatch, Misfit};
use crate::path::RepoPath;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::Mode;

struct Patcher<'a> {
    read: &'a mut dyn FnMut(&RepoPath) -> Result<Option<Content>, Stop>,
    made: Changes,
}

impl Changes {
    /// One after the other, on the files that `read` gives.
    pub fn of_patches(
        patches: &[FilePatch<RepoPath>],
        read: &mut dyn FnMut(&RepoPath) -> Result<Option<Content>, Stop>,
    ) -> Result<Self, Stop> {
        let mut patcher = Patcher { read, made: Self::default() };
        // A file may move to the name of one that a later patch moves away.
        let moved_away = |path: &RepoPath| {
            patches
                .iter()
                .any(|it| it.from.as_ref() == Some(path) && it.to != it.from && !it.is_copy)
        };
        let (later, first): (Vec<_>, Vec<_>) = patches.iter().partition(|it| {
            it.to != it.from && it.to.as_ref().is_some_and(|to| moved_away(to) && patcher.has(to))
        });
        for patch in first {
            patcher.take(patch).and_then(|new| patcher.put(patch, new))?;
        }
        let taken = later.iter().map(|patch| patcher.take(patch)).collect::<Result<Vec<_>, _>>()?;
        later.into_iter().zip(taken).try_for_each(|(patch, new)| patcher.put(patch, new))?;
        for path in patcher.made.clone().paths() {
            patcher.check_folders(path)?;
        }
        Ok(patcher.made)
    }
}

fn stale(note: String) -> Stop {
    Rejection::new(Cause::Stale, note).into()
}

impl Patcher<'_> {
    fn current(&mut self, path: &RepoPath) -> Result<Option<Content>, Stop> {
        self.made.get(path).map(|it| it.new.clone()).map_or_else(|| (self.read)(path), Ok)
    }

    fn has(&mut self, path: &RepoPath) -> bool {
        matches!(self.current(path), Ok(Some(_)))
    }

    fn set(&mut self, path: &RepoPath, new: Option<Content>) -> Result<(), Stop> {
        let change = Change { old: self.current(path)?, new };
        self.made.then(Changes::from_iter([(path.clone(), change)]));
        Ok(())
    }

    /// Takes the old file away, and gives the new one.
    fn take(&mut self, patch: &FilePatch<RepoPath>) -> Result<Content, Stop> {
        let mut old = None;
        if let Some(from) = &patch.from {
            // A copy is of the file as it was before the diff.
            let found = if patch.is_copy { (self.read)(from)? } else { self.current(from)? };
            old = Some(found.ok_or_else(|| stale(format!("there is no file {from}")))?);
        }
        let bytes = patch.body.applied_to(old.as_ref().map(|it| &*it.bytes));
        let bytes = bytes.map_err(Rejection::from)?;
        if patch.to.is_none() && !bytes.is_empty() {
            return Err(Rejection::from(Misfit::OtherText).into());
        }
        if let Some(from) = patch.from.as_ref().filter(|_| !patch.is_copy) {
            self.set(from, None)?;
        }
        let new = old.unwrap_or_else(|| Content::new(Vec::new(), Mode::File));
        Ok(new.with_bytes(bytes).with_mode(patch.mode))
    }

    fn put(&mut self, patch: &FilePatch<RepoPath>, new: Content) -> Result<(), Stop> {
        let Some(to) = &patch.to else { return Ok(()) };
        if self.current(to)?.is_some_and(|there| !Content::same(Some(&there), Some(&new))) {
            return Err(stale(format!("there is a file {to} already")));
        }
        self.set(to, Some(new))
    }

    /// No file lies behind a symlink, or under another file.
    fn check_folders(&mut self, path: &RepoPath) -> Result<(), Stop> {
        if !self.has(path) {
            return Ok(());
        }
        match path.folders().filter_map(RepoPath::from_path).find(|folder| self.has(folder)) {
            None => Ok(()),
            Some(file) => {
                Err(Rejection::new(Cause::Policy, format!("{file} is no folder for {path}")).into())
            }
        }
    }
}
