//! Today's files as each commit of the branch has them, through renames, with and without fixes.
//!
//! A path is today's name unless it is called a `name`, which is the one in some commit.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use super::branch::Branch;
use crate::error::Result;
use crate::finding::Text;
use crate::path::RepoPath;
use crate::repo::{Entry, Files, Mode, Oid, Repo};
use crate::workspace::{Blobs, Content, Contents};

/// One commit with some fixes in it.
pub(super) struct Snapshot {
    /// The commit's place in the branch.
    pub at: usize,
    /// The files that differ from the commit's own.
    pub edited: Contents,
    tree: OnceCell<Oid>,
}

/// A snapshot for each commit.
pub(super) type History = Vec<Rc<Snapshot>>;

impl Snapshot {
    pub fn new(at: usize, edited: Contents) -> Rc<Self> {
        Rc::new(Self { at, edited, tree: OnceCell::new() })
    }
}

/// One file's name and entry in each commit.
type Lineage = Rc<[(RepoPath, Option<Entry>)]>;

/// A name, the entry that it had, and the mode and digest of what it gets.
type Replacement = (RepoPath, Option<Entry>, Mode, String);

type BytesWithText = (Arc<[u8]>, Rc<Text>);

pub(super) struct Versions<'r> {
    pub repo: &'r Repo,
    pub branch: Branch,
    blobs: RefCell<Blobs<'r>>,
    lineages: RefCell<HashMap<RepoPath, Lineage>>,
    contents: RefCell<HashMap<(RepoPath, Entry), Content>>,
    stored: RefCell<HashMap<Replacement, Option<Entry>>>,
    /// By the address of their bytes, which are kept so that no others get it.
    texts: RefCell<HashMap<*const u8, BytesWithText>>,
}

impl<'r> Versions<'r> {
    /// `fixed` are the files that have fixes.
    pub fn new(repo: &'r Repo, branch: Branch, fixed: &BTreeSet<&RepoPath>) -> Result<Self> {
        let changed =
            BTreeSet::from_iter(branch.commits.iter().flat_map(|it| &it.difference.paths));
        let blobs = RefCell::new(Blobs::new(repo, changed.union(fixed).copied())?);
        let (lineages, contents, stored, texts) = Default::default();
        Ok(Self { repo, branch, blobs, lineages, contents, stored, texts })
    }

    pub fn without_fixes(&self) -> History {
        (0..=self.branch.tip()).map(|at| Snapshot::new(at, Contents::new())).collect()
    }

    /// Before a file was added, whatever had its name was another file.
    fn lineage(&self, path: &RepoPath) -> Result<Lineage> {
        if let Some(known) = self.lineages.borrow().get(path) {
            return Ok(known.clone());
        }
        let (mut name, mut lineage) = (path, Vec::<(_, Option<Entry>)>::new());
        for commit in self.branch.commits.iter().rev() {
            let is_unborn = lineage
                .first()
                .zip(lineage.last())
                .is_some_and(|(now, next)| now.1.is_some() && next.1.is_none());
            let entry = self.repo.file_entry(commit.tree, name)?;
            lineage.push((name.clone(), entry.filter(|it| !is_unborn && it.mode != Mode::Gitlink)));
            name = commit.difference.old_names.get(name).unwrap_or(name);
        }
        let lineage = Lineage::from_iter(lineage.into_iter().rev());
        self.lineages.borrow_mut().insert(path.clone(), lineage.clone());
        Ok(lineage)
    }

    pub fn name(&self, path: &RepoPath, at: usize) -> Result<RepoPath> {
        Ok(self.lineage(path)?[at].0.clone())
    }

    fn read(&self, name: &RepoPath, entry: Option<Entry>) -> Result<Option<Content>> {
        let Some(entry) = entry.filter(|it| it.mode != Mode::Gitlink) else { return Ok(None) };
        let key = (name.clone(), entry);
        if !self.contents.borrow().contains_key(&key) {
            let content = self.blobs.borrow_mut().checked_out(name, entry)?;
            self.contents.borrow_mut().insert(key.clone(), content);
        }
        Ok(self.contents.borrow().get(&key).cloned())
    }

    /// What a tree has under a name.
    pub fn in_tree(&self, tree: Oid, name: &RepoPath) -> Result<Option<Content>> {
        self.read(name, self.repo.file_entry(tree, name)?)
    }

    pub fn original(&self, path: &RepoPath, at: usize) -> Result<Option<Content>> {
        let (name, entry) = &self.lineage(path)?[at];
        self.read(name, *entry)
    }

    pub fn content(&self, path: &RepoPath, snapshot: &Snapshot) -> Result<Option<Content>> {
        snapshot.edited.get(path).cloned().map_or_else(|| self.original(path, snapshot.at), Ok)
    }

    pub fn text_of(&self, content: &Content) -> Rc<Text> {
        let new = || (content.bytes.clone(), Rc::new(Text::new(content.bytes.to_vec())));
        self.texts.borrow_mut().entry(content.bytes.as_ptr()).or_insert_with(new).1.clone()
    }

    /// A symlink has none.
    pub fn text(&self, path: &RepoPath, snapshot: &Snapshot) -> Result<Option<Rc<Text>>> {
        let content = self.content(path, snapshot)?.filter(|it| it.permissions.is_some());
        Ok(content.map(|content| self.text_of(&content)))
    }

    /// The edited files as git would store them, by their names in that commit.
    pub fn files(&self, Snapshot { at, edited, .. }: &Snapshot) -> Result<Files> {
        let mut files = Files::new();
        for (path, new) in edited {
            let (name, base) = self.lineage(path)?[*at].clone();
            let entry = new.as_ref().map(|new| self.store(&name, base, new)).transpose()?;
            files.insert(name, entry.flatten());
        }
        Ok(files)
    }

    fn store(&self, name: &RepoPath, base: Option<Entry>, new: &Content) -> Result<Option<Entry>> {
        let key = (name.clone(), base, new.mode(), self.text_of(new).digest().to_owned());
        if let Some(&known) = self.stored.borrow().get(&key) {
            return Ok(known);
        }
        let old = self.read(name, base)?;
        let entry = self.blobs.borrow_mut().store(name, base, old.as_ref(), Some(new))?;
        self.stored.borrow_mut().insert(key, entry);
        self.contents.borrow_mut().extend(entry.map(|entry| ((name.clone(), entry), new.clone())));
        Ok(entry)
    }

    pub fn tree(&self, snapshot: &Snapshot) -> Result<Oid> {
        let own = self.branch.commits[snapshot.at].tree;
        match snapshot.tree.get() {
            Some(&tree) => Ok(tree),
            None if snapshot.edited.is_empty() => Ok(own),
            None => {
                let tree = self.repo.edit_tree(own, &self.files(snapshot)?)?;
                Ok(*snapshot.tree.get_or_init(|| tree))
            }
        }
    }

    /// By name, all that a snapshot has where it differs from the tip without fixes.
    pub fn differences_from_tip(&self, snapshot: &Snapshot) -> Result<Contents> {
        let (commits, edited) = (&self.branch.commits, self.files(snapshot)?);
        let later = commits[snapshot.at + 1..].iter().flat_map(|commit| &commit.difference.paths);
        let (tree, tip, mut files) =
            (self.tree(snapshot)?, commits[self.branch.tip()].tree, Contents::new());
        for name in BTreeSet::from_iter(later.chain(edited.keys())) {
            let entry = self.repo.file_entry(tree, name)?;
            if entry != self.repo.file_entry(tip, name)? {
                files.insert(name.clone(), self.read(name, entry)?);
            }
        }
        Ok(files)
    }
}
