//! From a proposal to a change of the files as they are after the proposals before it.
//!
//! A proposal applies whole or not at all. Nothing is written, and no rule is checked here.

use super::{Proposal, Proposed};
use crate::finding::{AnchoredEdits, AppliedSuggestions, Misfit};
use crate::path::RepoPath;
use crate::policy::origin::Origin;
use crate::rejection::{Cause, Rejection, Stop};
use crate::workspace::{BaseFiles, Change, Changes, Content};

/// What some proposals have done together.
#[derive(Clone, Default)]
pub struct Applied {
    pub changes: Changes,
    pub(super) suggestions: AppliedSuggestions,
    /// The part of that which the `pre-commit` hook did.
    pub(super) by_hook: Changes,
}

impl Applied {
    pub fn of(changes: Changes) -> Self {
        Self { changes, ..Self::default() }
    }

    pub fn then(&mut self, later: Self) {
        self.changes.then(later.changes);
        self.suggestions.absorb(later.suggestions);
        self.by_hook.then(later.by_hook);
    }
}

/// Applies the proposals of one commit.
pub(super) struct Applier<'a> {
    base: &'a mut dyn BaseFiles,
    /// The suggestions that HEAD has.
    landed: &'a AppliedSuggestions,
    /// The commits before this one that have not landed yet.
    earlier: &'a Applied,
    own: Applied,
}

impl<'a> Applier<'a> {
    pub fn new(
        base: &'a mut dyn BaseFiles,
        landed: &'a AppliedSuggestions,
        earlier: &'a Applied,
    ) -> Self {
        Self { base, landed, earlier, own: Applied::default() }
    }

    /// What the proposal would change. Empty if the files have all of it already.
    pub fn changes_of(&mut self, proposal: &Proposal) -> Result<Changes, Stop> {
        let changes: Changes = match &proposal.proposed {
            Proposed::Files(files) => files
                .iter()
                .map(|(path, change)| self.merged(path, change, proposal.origin))
                .collect::<Result<_, _>>()?,
            Proposed::Versions(files) => files
                .iter()
                .map(|(path, change)| self.replaced(path, change))
                .collect::<Result<_, _>>()?,
            Proposed::Edits(files) => {
                files.iter().map(|edits| self.edited(edits)).collect::<Result<_, _>>()?
            }
            Proposed::Patches(patches) => {
                Changes::of_patches(patches, &mut |path| self.current(path))?
            }
            Proposed::Unplaceable(rejection) => {
                return Err(self.explain(proposal, rejection).into());
            }
        };
        check_work_fits(self.base, &[&self.earlier.changes, &self.own.changes], &changes)?;
        Ok(changes)
    }

    /// Makes `changes_of` that proposal part of the commit.
    pub fn accept(&mut self, proposal: &Proposal, changes: Changes) {
        if let Proposed::Edits(files) = &proposal.proposed {
            let below = [&self.earlier.suggestions, self.landed];
            files.iter().for_each(|edits| self.own.suggestions.record(edits, &below));
        }
        self.own.changes.then(changes);
    }

    /// What the commit changes so far.
    pub fn changes(&self) -> &Changes {
        &self.own.changes
    }

    pub fn finish(self) -> Applied {
        self.own
    }

    fn current(&mut self, path: &RepoPath) -> Result<Option<Content>, Stop> {
        match self.own.changes.get(path).or(self.earlier.changes.get(path)) {
            Some(change) => Ok(change.new.clone()),
            None => self.base.read(path),
        }
    }

    fn merged(
        &mut self,
        path: &RepoPath,
        change: &Change,
        origin: Origin,
    ) -> Result<(RepoPath, Change), Stop> {
        let old = self.current(path)?;
        let as_stated =
            old.clone().zip(old.as_ref()).map(|(file, it)| file.with_mode(it.stated_mode));
        if [&old, &as_stated].iter().any(|it| Content::same(it.as_ref(), change.old.as_ref())) {
            // Its author may have seen only git's mode of the file, and not its permission bits.
            let bits = |side: &Option<Content>| side.as_ref().map(|it| it.permissions);
            let file = old.as_ref().filter(|_| bits(&change.old) == bits(&change.new));
            let new = change.new.clone().map(|new| new.with_permissions_of(file));
            return Ok((path.clone(), Change { old, new }));
        }
        let Some(new) = Content::merge(change.old.as_ref(), old.as_ref(), change.new.as_ref())
        else {
            let note = match origin {
                Origin::Revert(_) if old.is_none() => {
                    format!("a later commit renamed or removed {path}")
                }
                Origin::Revert(_) => format!("a later commit changed the same lines of {path}"),
                _ => format!("someone else committed {path} while the fix was being tested"),
            };
            return Err(Rejection::new(Cause::Stale, note).into());
        };
        Ok((path.clone(), Change { old, new }))
    }

    fn replaced(&mut self, path: &RepoPath, version: &Change) -> Result<(RepoPath, Change), Stop> {
        if !Content::same(self.base.read(path)?.as_ref(), version.old.as_ref()) {
            let note = format!("someone else committed {path} while the fix was being tested");
            return Err(Rejection::new(Cause::Stale, note).into());
        }
        let by_hook = self.earlier.by_hook.get(path);
        if by_hook.is_some_and(|it| Content::is_reworded(it.old.as_ref(), it.new.as_ref())) {
            let note = format!("it would take back what the pre-commit hook did to {path}");
            return Err(Rejection::new(Cause::PreCommitHook, note).into());
        }
        Ok((path.clone(), Change { old: self.current(path)?, new: version.new.clone() }))
    }

    fn edited(&mut self, edits: &AnchoredEdits) -> Result<(RepoPath, Change), Stop> {
        let path = &edits.path;
        let old = editable(path, self.current(path)?)?;
        let applied =
            self.own.suggestions.in_file_of(edits, &[&self.earlier.suggestions, self.landed]);
        match edits.apply(&applied, &old.bytes) {
            Ok(new) => {
                Ok((path.clone(), Change { new: Some(old.with_bytes(new)), old: Some(old) }))
            }
            Err(Misfit::Changed) if self.base.holds_work_in(path) => {
                let note = format!("it lies within your uncommitted work in {path}");
                Err(Rejection::wip_conflict(note).into())
            }
            Err(misfit) => Err(Rejection::from(misfit).into()),
        }
    }

    /// A report that no longer fits a file with work in it was probably made from that work.
    fn explain(&self, proposal: &Proposal, rejection: &Rejection) -> Rejection {
        let mut paths = proposal.findings.iter().filter_map(|finding| finding.path.as_ref());
        if rejection.cause == Cause::Stale && paths.any(|path| self.base.holds_work_in(path)) {
            let note = format!("{}, and the file has uncommitted work", rejection.note);
            return Rejection::wip_conflict(note);
        }
        rejection.clone()
    }
}

/// The file, if it has text to edit.
pub(super) fn editable(path: &RepoPath, content: Option<Content>) -> Result<Content, Rejection> {
    match content {
        Some(content) if content.permissions.is_some() => Ok(content),
        Some(_) => Err(Rejection::new(Cause::Policy, format!("{path} is a symlink"))),
        None => Err(Rejection::new(Cause::Stale, format!("there is no file {path}"))),
    }
}

/// Refuses `changes`, made on top of those `below`, if the set-aside work could not go back on them.
pub(super) fn check_work_fits(
    base: &mut dyn BaseFiles,
    below: &[&Changes],
    changes: &Changes,
) -> Result<(), Stop> {
    for (path, change) in changes.iter() {
        let first = below.iter().find_map(|layer| layer.get(path)).unwrap_or(change);
        if !base.can_carry(path, first.old.as_ref(), change.new.as_ref())? {
            let note = format!("it collides with your uncommitted work in {path}");
            return Err(Rejection::wip_conflict(note).into());
        }
        if change.old.is_none() && change.new.is_some() {
            let is_removed = |file: &RepoPath| {
                let last = below.iter().chain([&changes]).rev().find_map(|layer| layer.get(file));
                last.is_some_and(|it| it.new.is_none())
            };
            if let Some(file) = base.in_the_way_of(path)?.iter().find(|it| !is_removed(it)) {
                let note = format!("{file} is in the way of the new file {path}");
                return Err(Rejection::new(Cause::WipConflict, note).into());
            }
        }
    }
    Ok(())
}
