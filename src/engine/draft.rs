//! A chain of commits that do not exist yet.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::error::Result;
use crate::finding::{Reason, lines};
use crate::gate::Failure;
use crate::path::RepoPath;
use crate::repo::{Entry, Files, Oid, Repo};
use crate::wip::Content;

/// What some files are to hold, as in the work tree. `None` is no file.
pub type Changes = BTreeMap<RepoPath, Option<Content>>;

/// Why a proposal did not land.
#[derive(Debug, Clone)]
pub struct Rejection {
    /// `None` if the commit failed and not the fix, which leaves the finding as it was.
    pub reason: Option<Reason>,
    pub note: String,
    pub hint: Option<&'static str>,
    pub log: Option<PathBuf>,
    /// The tests that it broke.
    pub tests: Vec<String>,
}

impl Rejection {
    pub fn new(reason: Reason, note: impl Into<String>) -> Self {
        Self { reason: Some(reason), note: note.into(), hint: None, log: None, tests: Vec::new() }
    }

    pub fn wip_conflict(note: String) -> Self {
        Self {
            hint: Some("commit your own change to that file, run the linter again, and walk again"),
            ..Self::new(Reason::WipConflict, note)
        }
    }

    pub(super) fn by_hook(note: String, log: Option<PathBuf>) -> Self {
        Self { reason: None, note, hint: None, log, tests: Vec::new() }
    }
}

impl From<Failure> for Rejection {
    fn from(failure: Failure) -> Self {
        let reason = if failure.could_not_start { Reason::Error } else { Reason::Regression };
        Self { log: Some(failure.log), tests: failure.tests, ..Self::new(reason, failure.summary) }
    }
}

/// A file as HEAD has it.
#[derive(Debug, Clone)]
pub(super) struct Base {
    pub entry: Option<Entry>,
    pub content: Option<Content>,
}

/// One commit's change.
#[derive(Debug, Clone)]
pub(super) struct Link {
    pub new: Files,
    pub tree: Oid,
}

#[derive(Debug, Clone)]
pub struct Draft {
    pub(super) root: Oid,
    /// Every file that was looked at.
    pub(super) bases: BTreeMap<RepoPath, Base>,
    /// Every file that was changed, as at the tip.
    pub(super) contents: Changes,
    pub(super) entries: Files,
    pub(super) links: Vec<Link>,
    /// The last link's files as they were before it.
    pub(super) last_old: Changes,
}

impl Draft {
    pub(super) fn on(root: Oid) -> Self {
        Self {
            root,
            bases: BTreeMap::new(),
            contents: Changes::new(),
            entries: Files::new(),
            links: Vec::new(),
            last_old: Changes::new(),
        }
    }

    /// On the same tree, with no link.
    pub fn empty(like: &Self) -> Self {
        Self::on(like.root)
    }

    pub fn len(&self) -> usize {
        self.links.len()
    }

    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    /// The tree at the tip.
    pub fn tree(&self) -> Oid {
        self.links.last().map_or(self.root, |link| link.tree)
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.entries.keys()
    }

    pub(super) fn base_content(&self, path: &RepoPath) -> Option<&Content> {
        self.bases.get(path)?.content.as_ref()
    }

    pub fn content(&self, path: &RepoPath) -> Option<&Content> {
        self.contents.get(path).map_or_else(|| self.base_content(path), Option::as_ref)
    }

    pub(super) fn entry(&self, path: &RepoPath) -> Option<Entry> {
        self.entries.get(path).copied().unwrap_or_else(|| self.bases.get(path)?.entry)
    }

    /// `changes` as a patch on the tip.
    pub fn diff_of(&self, changes: &Changes) -> String {
        let bytes = |content: Option<&'_ Content>| content.map(|content| content.bytes.clone());
        let diffs = changes.iter().map(|(path, new)| {
            lines::unified(
                &path.lossy(),
                bytes(self.content(path)).as_deref(),
                bytes(new.as_ref()).as_deref(),
            )
        });
        diffs.collect()
    }

    /// The whole chain as a patch on HEAD.
    pub fn diff(&self) -> String {
        Self { bases: self.bases.clone(), ..Self::on(self.root) }.diff_of(&self.contents)
    }

    /// The last link as a patch, after the formatter and the hooks.
    pub fn last_diff(&self) -> String {
        let new =
            self.last_old.keys().map(|path| (path.clone(), self.content(path).cloned())).collect();
        Self { contents: self.last_old.clone(), ..Self::on(self.root) }.diff_of(&new)
    }

    /// A file in which this draft takes back a change of the `earlier` one that it grew from.
    pub fn undoes<'a>(&self, earlier: &'a Self) -> Option<&'a RepoPath> {
        earlier.paths().find(|path| {
            let now = self.content(path);
            Content::merge(earlier.base_content(path), now, earlier.content(path))
                .is_some_and(|with_both| !Content::same(with_both.as_ref(), now))
        })
    }

    /// Makes the whole chain one commit.
    pub fn squash(&mut self) {
        self.links = self
            .links
            .last()
            .map(|tip| Link { new: self.entries.clone(), tree: tip.tree })
            .into_iter()
            .collect();
    }

    /// Moves the chain onto another tree. Gives the first path that differs there, if one does.
    pub(super) fn rebase(&mut self, repo: &Repo, root: Oid) -> Result<Option<RepoPath>> {
        if root == self.root {
            return Ok(None);
        }
        for path in self.entries.keys() {
            if repo.entry(root, path)? != repo.entry(self.root, path)? {
                return Ok(Some(path.clone()));
            }
        }
        self.root = root;
        self.links.iter_mut().try_fold(root, |tree, link| {
            link.tree = repo.edit_tree(tree, &link.new)?;
            Result::<_>::Ok(link.tree)
        })?;
        Ok(None)
    }
}
