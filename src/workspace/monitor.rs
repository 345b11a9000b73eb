//! Which files of the work tree were written between two looks, even if they are as before again.
//!
//! Where the kernel tells us, a look costs only what has changed. Elsewhere each look lists the whole
//! tree, and misses a file that came and went in between. Ignored files, tools' own files and nested
//! repositories are left out.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use super::stash::belongs_to_a_tool;
use crate::error::Result;
use crate::path::RepoPath;
use crate::process::{Notifier, os};
use crate::repo::{Oid, Repo};

pub(super) struct Monitor {
    source: Source,
    /// For each untracked path that git was asked about.
    is_ignored: HashMap<RepoPath, bool>,
}

enum Source {
    Kernel(Notifier),
    Listing(HashMap<RepoPath, os::Signature>),
}

/// `tree` is HEAD's, in every method.
impl Monitor {
    pub fn start(repo: &Repo, tree: Oid) -> Result<Self> {
        Self::with(Notifier::new(), repo, tree)
    }

    fn with(notifier: Option<Notifier>, repo: &Repo, tree: Oid) -> Result<Self> {
        let source = notifier.map_or_else(|| Source::Listing(HashMap::new()), Source::Kernel);
        let mut monitor = Self { source, is_ignored: HashMap::new() };
        match monitor.files_under(repo, tree, vec![None])? {
            Some(files) if let Source::Listing(known) = &mut monitor.source => {
                *known = signatures(repo, files);
            }
            Some(_) => {}
            None => return Self::with(None, repo, tree),
        }
        Ok(monitor)
    }

    /// A tracked folder that is gone stands for its files.
    pub fn written(&mut self, repo: &Repo, tree: Oid) -> Result<BTreeSet<RepoPath>> {
        let written = match self.source {
            Source::Kernel(_) => self.told(repo, tree)?,
            Source::Listing(_) => Some(self.listed(repo, tree)?),
        };
        let written = match written {
            Some(written) => written,
            None => {
                *self = Self::with(None, repo, tree)?;
                repo.status()?.paths().cloned().collect()
            }
        };
        Ok(self.without_ignored(repo, tree, written, "")?.into_iter().collect())
    }

    /// `None` if the kernel cannot tell any more.
    fn told(&mut self, repo: &Repo, tree: Oid) -> Result<Option<Vec<RepoPath>>> {
        let Source::Kernel(notifier) = &mut self.source else { return Ok(None) };
        let Some(events) = notifier.take() else { return Ok(None) };
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for (file, is_folder) in events {
            let Some(path) = file.strip_prefix(&repo.root).ok().and_then(RepoPath::from_path)
            else {
                continue;
            };
            if is_folder && file.is_dir() {
                folders.push(path);
            } else if !is_folder || repo.entry(tree, &path)?.is_some() {
                files.push(path);
            }
        }
        let folders = self.folders_to_enter(repo, tree, folders)?;
        Ok(self.files_under(repo, tree, folders)?.map(|inside| [files, inside].concat()))
    }

    fn listed(&mut self, repo: &Repo, tree: Oid) -> Result<Vec<RepoPath>> {
        let now = signatures(repo, self.files_under(repo, tree, vec![None])?.unwrap_or_default());
        let Source::Listing(known) = &mut self.source else { return Ok(Vec::new()) };
        let differs = |path: &&RepoPath| known.get(*path) != now.get(*path);
        let written = known.keys().chain(now.keys()).filter(differs).cloned().collect();
        *known = now;
        Ok(written)
    }

    /// Each folder is watched before it is listed, so no file is missed. `None` among them is the
    /// root. The result is `None` if one cannot be watched.
    fn files_under(
        &mut self,
        repo: &Repo,
        tree: Oid,
        mut folders: Vec<Option<RepoPath>>,
    ) -> Result<Option<Vec<RepoPath>>> {
        let mut files = Vec::new();
        while !folders.is_empty() {
            let mut below = Vec::new();
            for folder in folders {
                let dir = folder.as_ref().map_or_else(|| repo.root.clone(), |it| repo.file(it));
                if let Source::Kernel(notifier) = &mut self.source
                    && notifier.watch(&dir).is_none()
                {
                    return Ok(None);
                }
                let start = folder.map(|it| [it.bytes(), b"/"].concat()).unwrap_or_default();
                for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
                    let path =
                        RepoPath::new([&start, entry.file_name().as_encoded_bytes()].concat());
                    let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                    if is_folder { &mut below } else { &mut files }.extend(path);
                }
            }
            folders = self.folders_to_enter(repo, tree, below)?;
        }
        Ok(Some(files))
    }

    fn folders_to_enter(
        &mut self,
        repo: &Repo,
        tree: Oid,
        mut folders: Vec<RepoPath>,
    ) -> Result<Vec<Option<RepoPath>>> {
        folders.retain(|folder| !repo.file(folder).join(".git").exists());
        Ok(self.without_ignored(repo, tree, folders, "/")?.into_iter().map(Some).collect())
    }

    /// `ending` is a slash for folders. What is tracked is never left out.
    fn without_ignored(
        &mut self,
        repo: &Repo,
        tree: Oid,
        paths: Vec<RepoPath>,
        ending: &str,
    ) -> Result<Vec<RepoPath>> {
        let (mut tracked, mut untracked) = (Vec::new(), Vec::new());
        for path in paths {
            if repo.entry(tree, &path)?.is_some() {
                tracked.push(path);
            } else if !belongs_to_a_tool(repo, &path) {
                untracked.push(path);
            }
        }
        let unknown =
            Vec::from_iter(untracked.iter().filter(|it| !self.is_ignored.contains_key(it)));
        let ignored = repo.ignored_among(&unknown, ending)?;
        self.is_ignored.extend(unknown.into_iter().map(|it| (it.clone(), ignored.contains(it))));
        tracked.extend(untracked.into_iter().filter(|path| !self.is_ignored[path]));
        Ok(tracked)
    }
}

fn signatures(repo: &Repo, files: Vec<RepoPath>) -> HashMap<RepoPath, os::Signature> {
    files
        .into_iter()
        .filter_map(|path| os::signature(&repo.file(&path)).map(|it| (path, it)))
        .collect()
}
