//! A chain of commits that do not exist yet, on top of HEAD. Their blobs and trees are written.
//!
//! Only a commit that has been admitted and prepared can be added, and the draft's type says how far
//! it was prepared.

use std::marker::PhantomData;
use std::rc::Rc;

use super::admit::Part;
use super::apply::Applied;
use super::prepare::Preparation;
use super::{Message, Proposal, Rejected};
use crate::error::Result;
use crate::finding::Trace;
use crate::path::RepoPath;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{Files, Oid};
use crate::workspace::{Change, Changes, Workspace};

pub(super) struct PendingCommit {
    pub parts: Vec<Part>,
    pub message: Message,
    /// The files that it changes, as its parent has them and as it does.
    old: Files,
    pub files: Files,
    pub tree: Oid,
    /// For each of those files in which it leaves one.
    pub traces: Box<[Trace]>,
    pub edited_by_hook: Vec<RepoPath>,
}

impl PendingCommit {
    pub fn proposals(&self) -> impl Iterator<Item = &Rc<Proposal>> {
        self.parts.iter().map(|part| &part.proposal)
    }

    pub fn diff(&self, workspace: &mut Workspace<'_>) -> Result<String> {
        workspace.diff(&self.old, &self.files)
    }

    /// Makes this commit the one that a rejection is about.
    pub fn blame(&self, stop: Stop, workspace: &mut Workspace<'_>) -> Stop<Box<Rejected>> {
        match self.diff(workspace) {
            Ok(diff) => stop.map_rejection(|rejection| {
                Rejected::new(rejection, self.proposals().cloned().collect(), diff)
            }),
            Err(error) => error.into(),
        }
    }
}

pub(super) struct Draft<P> {
    commits: Vec<PendingCommit>,
    /// All of them together.
    applied: Applied,
    files: Files,
    tree: Oid,
    preparation: PhantomData<P>,
}

impl<P: Preparation> Draft<P> {
    pub fn on(tree: Oid) -> Self {
        let (commits, applied, files, preparation) = Default::default();
        Self { commits, applied, files, tree, preparation }
    }

    /// After a rejection the draft is as it was.
    pub fn push(&mut self, workspace: &mut Workspace<'_>, prepared: P) -> Result<(), Stop> {
        let (parts, message, applied) = prepared.into_admitted().into_pieces();
        let (mut old, mut files) = (Files::new(), Files::new());
        for (path, change) in applied.changes.iter() {
            let base = &self.applied.changes.get(path).unwrap_or(change).old;
            let entry = workspace.store_blob(path, base.as_ref(), change.new.as_ref())?;
            let before = workspace.repo.file_entry(self.tree, path)?;
            if entry != before {
                old.insert(path.clone(), before);
                files.insert(path.clone(), entry);
            }
        }
        if files.is_empty() {
            let note = "nothing is left of the change once it is formatted";
            return Err(Rejection::new(Cause::NoChange, note).into());
        }
        self.tree = workspace.repo.edit_tree(self.tree, &files)?;
        let (changes, _) = applied.changes.partition(|path, _| files.contains_key(path));
        let traces = changes.iter().filter_map(trace).collect();
        let edited_by_hook = applied.by_hook.paths().cloned().collect();
        self.applied.then(Applied { changes, ..applied });
        self.files.extend(files.clone());
        self.commits.push(PendingCommit {
            parts,
            message,
            old,
            files,
            tree: self.tree,
            traces,
            edited_by_hook,
        });
        Ok(())
    }
}

impl<P> Draft<P> {
    /// After a `git gc --prune=now` the stages start again, which writes the objects anew.
    pub fn check_objects<R>(&self, workspace: &Workspace<'_>) -> Result<(), Stop<R>> {
        let is_whole = |commit: &PendingCommit| workspace.repo.has_all(commit.tree, &commit.files);
        if self.commits().iter().all(is_whole) { Ok(()) } else { Err(Stop::HeadMoved) }
    }

    pub fn commits(&self) -> &[PendingCommit] {
        &self.commits
    }

    pub fn proposals(&self) -> impl Iterator<Item = &Rc<Proposal>> {
        self.commits.iter().flat_map(PendingCommit::proposals)
    }

    pub fn applied(&self) -> &Applied {
        &self.applied
    }

    /// From HEAD to the tip.
    pub fn changes(&self) -> &Changes {
        &self.applied.changes
    }

    /// Every file that a commit changes, as the tip has it.
    pub fn files(&self) -> &Files {
        &self.files
    }

    /// The tip's.
    pub fn tree(&self) -> Oid {
        self.tree
    }

    /// Makes the whole draft what a rejection is about. Nobody is shown the diff of many commits.
    pub fn blame(&self, stop: Stop, workspace: &mut Workspace<'_>) -> Stop<Box<Rejected>> {
        match self.commits() {
            [only] => only.blame(stop, workspace),
            _ => stop.map_rejection(|rejection| {
                Rejected::new(rejection, self.proposals().cloned().collect(), String::new())
            }),
        }
    }

    pub fn into_applied(self) -> Applied {
        self.applied
    }
}

fn trace((path, Change { old, new }): (&RepoPath, &Change)) -> Option<Trace> {
    Trace::of(&path.lossy(), old.as_ref().map_or(&[], |old| &old.bytes), &new.as_ref()?.bytes)
}
