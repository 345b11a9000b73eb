//! A chain of commits that do not exist yet, on top of HEAD. Their blobs and trees are written.
//!
//! Only a commit that has been admitted and prepared can be added, and the draft's type says how far
//! it was prepared.

use std::collections::{HashMap, HashSet};
use std::marker::PhantomData;
use std::rc::Rc;

use super::admit::Part;
use super::apply::Applied;
use super::prepare::Preparation;
use super::{Arrangement, Home, Message, Proposal, Rejected, Share};
use crate::error::{Error, Result};
use crate::finding::Trace;
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{Entry, Files, Oid, Repo};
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
    /// The branch's commit that gets its change, so that it is not written itself.
    pub absorbed_into: Option<Oid>,
    /// Why some findings' fixes are not absorbed.
    pub reasons: Vec<(Key, String)>,
}

impl PendingCommit {
    pub fn proposals(&self) -> impl Iterator<Item = &Rc<Proposal>> {
        self.parts.iter().map(|part| &part.proposal)
    }

    pub fn has_any_of(&self, findings: &HashSet<&Key>) -> bool {
        self.proposals().flat_map(|it| &it.findings).any(|it| findings.contains(&it.subject.key))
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
    /// HEAD's tree when it was begun.
    base: Oid,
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
        Self { base: tree, commits, applied, files, tree, preparation }
    }

    /// For commits that follow those of an `earlier` draft, which have not landed either.
    pub fn after<Q>(earlier: &Draft<Q>) -> Self {
        let (applied, files) = (earlier.applied.clone(), earlier.files.clone());
        Self { base: earlier.base, applied, files, ..Self::on(earlier.tree) }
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
            absorbed_into: None,
            reasons: Vec::new(),
        });
        Ok(())
    }
}

impl<P> Draft<P> {
    /// The stages start again if the workspace has taken up someone's commit since, which these trees
    /// would revert. So they do after a `git gc --prune=now`, and write the objects anew.
    pub fn check_is_current<R>(&self, workspace: &Workspace<'_>) -> Result<(), Stop<R>> {
        let is_whole = |commit: &PendingCommit| workspace.repo.has_all(commit.tree, &commit.files);
        let is_current = self.base == workspace.tree() && self.commits().iter().all(is_whole);
        if is_current { Ok(()) } else { Err(Stop::HeadMoved) }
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

    /// With a draft that was made [`after`](Self::after) this one.
    pub fn then(mut self, mut later: Self) -> Self {
        self.commits.append(&mut later.commits);
        Self { commits: self.commits, ..later }
    }

    /// The same change from `head`, as a commit for each share.
    pub fn rearranged(self, repo: &Repo, head: Oid, arrangement: &Arrangement) -> Result<Self> {
        let (mut commits, mut tree) = (Vec::new(), head);
        for share in &arrangement.shares {
            let commit = self.commit_for(repo, tree, share, &arrangement.reasons)?;
            tree = commit.tree;
            commits.push(commit);
        }
        if tree != self.tree {
            return Err(Error::system("internal", "the fixes, once sorted, are not those tested"));
        }
        Ok(Self { commits, ..self })
    }

    fn commit_for(
        &self,
        repo: &Repo,
        below: Oid,
        Share { home, findings, files }: &Share,
        reasons: &HashMap<Key, String>,
    ) -> Result<PendingCommit> {
        let keys = HashSet::from_iter(findings);
        let parts =
            self.commits.iter().flat_map(|it| &it.parts).filter_map(|it| it.for_only(&keys));
        let (mut old, mut traces) = (Files::new(), Vec::new());
        for (path, &new) in files {
            let before = repo.file_entry(below, path)?;
            let text = |entry: Option<Entry>| entry.map_or(Ok(Vec::new()), |it| repo.blob(it.id));
            traces.extend(
                Trace::of(&path.lossy(), &text(before)?, &text(new)?).filter(|_| new.is_some()),
            );
            old.insert(path.clone(), before);
        }
        let message = match home {
            Home::Into(_) => Message::Text(String::new()),
            Home::Fixup(target) => Message::Fixup { target: target.clone() },
            Home::OnTop(like) => self.commits[*like].message.clone(),
        };
        let edited_by_hook = self.applied.by_hook.paths().filter(|it| files.contains_key(it));
        let reason = |key: &Key| Some((key.clone(), reasons.get(key)?.clone()));
        Ok(PendingCommit {
            parts: parts.collect(),
            message,
            old,
            files: files.clone(),
            tree: repo.edit_tree(below, files)?,
            traces: traces.into(),
            edited_by_hook: edited_by_hook.cloned().collect(),
            absorbed_into: if let Home::Into(commit) = home { Some(*commit) } else { None },
            reasons: findings.iter().filter_map(reason).collect(),
        })
    }
}

fn trace((path, Change { old, new }): (&RepoPath, &Change)) -> Option<Trace> {
    Trace::of(&path.lossy(), old.as_ref().map_or(&[], |old| &old.bytes), &new.as_ref()?.bytes)
}
