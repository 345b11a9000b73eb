//! Letting the formatter, a hook or an editor rewrite the files of a fix.
//!
//! In the user's checkout someone may save such a file meanwhile, and that must not pass for the
//! command's doing. [`Workspace::written_by_others`] says what is known of that.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{BaseFiles as _, Change, Changes, Content, Contents, Keeper, Workspace, disk};
use crate::error::Result;
use crate::ledger::claims::Claims;
use crate::path::RepoPath;
use crate::rejection::{Rejection, Stop};
use crate::text;

impl Workspace<'_> {
    /// Lays `changes` out over `below`, and lets `command` rewrite their files. Gives its result,
    /// and what the files hold afterwards, which is rolled back even if it fails.
    pub fn lend<T>(
        &mut self,
        below: &Changes,
        changes: &Changes,
        command: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<(T, Contents), Stop> {
        self.lay_out(&[below, changes])?;
        refuse_contested(&self.changed_beyond(changes)?)?;
        let (started, own) = (Timestamp::now(), BTreeSet::from_iter(changes.paths().cloned()));
        // So that even after a crash, what is written to a file that holds no fix is rolled back.
        for (path, Change { old, .. }) in changes.iter() {
            if self.applied.before(path).is_none() {
                self.applied.adopt(&self.journal, path, old.as_ref(), old.as_ref())?;
            }
        }
        self.applied.lend(&self.journal, &own)?;
        let result = command(self);
        let (mut contents, mut theirs) =
            (Contents::new(), self.written_by_others(&own, started, |path| own.contains(path))?);
        for (path, Change { old, new }) in changes.iter() {
            let now = disk::read(self.repo, path)?;
            let is = |version: &Option<Content>| Content::same(now.as_ref(), version.as_ref());
            // From an editor whose buffer never had the fix.
            let is_stale = || {
                Content::lacks_change(now.as_ref(), old.as_ref(), new.as_ref())
                    && [old, new].iter().all(|it| Content::is_reworded(it.as_ref(), now.as_ref()))
                    && !Content::has_part_of_change(now.as_ref(), old.as_ref(), new.as_ref())
            };
            if !is(new) && self.is_in_users_checkout() && (theirs.contains(path) || is_stale()) {
                self.applied.give_up(&self.journal, path, true)?;
                theirs.insert(path.clone());
                continue;
            }
            theirs.remove(path);
            let base = below.get(path).map_or(old, |below| &below.old);
            self.applied.adopt(&self.journal, path, base.as_ref(), now.as_ref())?;
            contents.insert(path.clone(), now);
        }
        if result.is_err() {
            self.keep_rewrites(changes, &contents)?;
        }
        let result = result?;
        refuse_contested(&(&theirs & &own)).map(|()| (result, contents))
    }

    /// Takes charge of the files that hold these changes from HEAD already, as they do after a hook
    /// that fixes the whole project. They are rolled back like any other.
    pub fn take_over(&mut self, changes: &Changes) -> Result<()> {
        for (path, Change { old, new }) in changes.iter() {
            if self.applied.before(path).is_none()
                && Content::same(disk::read(self.repo, path)?.as_ref(), new.as_ref())
            {
                self.applied.adopt(&self.journal, path, old.as_ref(), new.as_ref())?;
            }
        }
        Ok(())
    }

    /// What a lent file holds besides `fixed` is not part of the fix, and stays when that goes.
    pub fn leave_rewrite(&mut self, path: &RepoPath, fixed: Option<&Content>) -> Result<()> {
        self.applied.adopt(&self.journal, path, None, fixed)?;
        // Or a rollback would take the rewrite for the version before, whose write was cut short.
        self.applied.give_up(&self.journal, path, true)
    }

    /// For what a command that failed has made of `offered`, which may be someone's typing.
    pub fn keep_rewrites(&self, offered: &Changes, contents: &Contents) -> Result<()> {
        let rewritten = offered.followed_by(contents);
        let is_typed =
            |(_, it): &(_, &Change)| Content::is_reworded(it.old.as_ref(), it.new.as_ref());
        self.keep_copies(&rewritten, rewritten.iter().filter(is_typed).map(|(path, _)| path))
    }

    /// For changes that are about to be rolled back, and that may not be the command's.
    pub fn keep_copies<'a>(
        &self,
        changes: &Changes,
        paths: impl Iterator<Item = &'a RepoPath>,
    ) -> Result<()> {
        let keeper = Keeper::new(self.repo);
        for path in paths.filter(|_| self.is_in_users_checkout()) {
            let Some(content) = changes.get(path).and_then(|it| it.new.as_ref()) else { continue };
            self.console.warn(&format!(
                "{path} changed while a command that edits files ran; in case that was not its \
                 doing, that version is kept in {}",
                keeper.keep(path, content)?.copy.display()
            ));
        }
        Ok(())
    }

    /// The files that someone else is known to have written: those that they claimed, and those that
    /// have their set-aside work in them, which no command has seen. One of the command's `own` files
    /// counts only if it was claimed since the command `started`.
    pub(super) fn written_by_others(
        &self,
        own: &BTreeSet<RepoPath>,
        started: Timestamp,
        is_of_interest: impl Fn(&RepoPath) -> bool,
    ) -> Result<BTreeSet<RepoPath>> {
        let claims = Claims::load(&self.repo.store)?;
        let claimed = claims.of_others(self.options.writer.as_ref());
        let claimed = claimed.filter(|claim| claim.time >= started || !own.contains(&claim.path));
        let mut theirs = BTreeSet::from_iter(claimed.map(|claim| claim.path.clone()));
        let Some(snapshot) = &self.work.snapshot else { return Ok(theirs) };
        let held = snapshot.paths().filter(|path| !self.work.proposed.contains(path));
        for path in held.filter(|path| is_of_interest(path)) {
            let is_as_laid = |now: Option<Content>| {
                own.contains(path) && Content::same(now.as_ref(), self.applied.after(path))
            };
            if snapshot.is_back_in_place(self.repo, path)?
                && !is_as_laid(disk::read(self.repo, path)?)
            {
                theirs.insert(path.clone());
            }
        }
        Ok(theirs)
    }

    /// Lets a person change these files, starting from `laid`. Gives the change from HEAD, which is
    /// then laid out like any other.
    pub fn capture_edit(
        &mut self,
        laid: &Changes,
        paths: &[RepoPath],
        edit: impl FnOnce() -> Result<()>,
    ) -> Result<Changes, Stop> {
        let bases = paths.iter().map(|path| self.read(path)).collect::<Result<Vec<_>, _>>()?;
        self.lay_out(&[laid])?;
        // Nothing is journalled until the editor ends: after a crash, the edit is the person's own.
        edit()?;
        let mut changes = Vec::new();
        for (path, old) in paths.iter().zip(bases) {
            let new = disk::read(self.repo, path)?;
            self.applied.adopt(&self.journal, path, old.as_ref(), new.as_ref())?;
            changes.push((path.clone(), Change { old, new }));
        }
        Ok(changes.into_iter().collect())
    }
}

fn refuse_contested(files: &BTreeSet<RepoPath>) -> Result<(), Stop> {
    contested(files).map_or(Ok(()), |rejection| Err(rejection.into()))
}

/// For a fix whose files someone else has written too.
pub(super) fn contested(files: &BTreeSet<RepoPath>) -> Option<Rejection> {
    let note = || format!("someone else wrote {} meanwhile", text::some_of(files));
    (!files.is_empty()).then(|| Rejection::wip_conflict(note()))
}
