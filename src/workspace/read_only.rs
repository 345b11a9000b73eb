//! Holding a linter to reading. One that fixes files by itself has made changes that nothing tested,
//! and reports on a text that is gone.

use std::collections::{BTreeMap, BTreeSet};

use super::stash::is_installed_or_cached;
use super::{Content, Keeper, disk};
use crate::error::{Error, Result};
use crate::ledger::claims::Claims;
use crate::path::RepoPath;
use crate::process::os::{self, Signature};
use crate::repo::{Repo, Status};
use crate::text;

/// A larger file is told by its size and mtime, and has no copy.
const MOST_COPIED_BYTES: u64 = 1024 * 1024;

/// The uncommitted files before the linter ran.
pub struct ReadOnly<'r> {
    repo: &'r Repo,
    started: jiff::Timestamp,
    before: BTreeMap<RepoPath, (Option<Signature>, Option<Content>)>,
}

/// What changed, if it is no reason to stop: caches, logs and new files.
pub type SideEffects = BTreeSet<RepoPath>;

/// With the files that git is told not to look at. Caches and environments are left out.
fn uncommitted(repo: &Repo, status: &Status) -> Result<BTreeSet<RepoPath>> {
    let untracked = status.untracked.iter().filter(|path| !is_installed_or_cached(repo, path));
    let mut paths = BTreeSet::from_iter(repo.index().hidden()?);
    paths.retain(|path| repo.file(path).exists());
    paths.extend(status.tracked.keys().chain(&status.unmerged).chain(untracked).cloned());
    Ok(paths)
}

impl<'r> ReadOnly<'r> {
    pub fn begin(repo: &'r Repo) -> Result<Self> {
        let (started, status, mut before) =
            (jiff::Timestamp::now(), repo.status_with_conflicts()?, BTreeMap::new());
        for path in &uncommitted(repo, &status)? {
            let is_small =
                disk::metadata(&repo.root, path)?.is_some_and(|it| it.len() <= MOST_COPIED_BYTES);
            let signature = os::signature(&repo.file(path));
            // One that cannot be read is told as a large one is.
            let copy = is_small.then(|| disk::read(repo, path).ok()).flatten().flatten();
            before.insert(path.clone(), (signature, copy));
        }
        Ok(Self { repo, started, before })
    }

    fn has_changed(&self, path: &RepoPath) -> Result<bool> {
        let Some((signature, copy)) = self.before.get(path) else { return Ok(true) };
        Ok(*signature != os::signature(&self.repo.file(path))
            && (copy.is_none()
                || !Content::same(copy.as_ref(), disk::read(self.repo, path)?.as_ref())))
    }

    /// Fails if a file of the project has changed, and keeps the work that it held. `output` is what
    /// the `command` printed, which it may also have saved.
    pub fn end(self, command: &str, output: &[u8]) -> Result<SideEffects> {
        let (repo, status) = (self.repo, self.repo.status_with_conflicts()?);
        let claims = Claims::load(&repo.store)?;
        let claimed = BTreeSet::from_iter(claims.made_since(self.started).map(|it| &it.path));
        let (mut changed, mut side_effects) = (Vec::new(), SideEffects::new());
        let now = uncommitted(repo, &status)?;
        for path in BTreeSet::from_iter(now.iter().chain(self.before.keys())) {
            if claimed.contains(path) || !self.has_changed(path)? {
                continue;
            }
            let name = path.file_name();
            let is_own = !self.before.contains_key(path)
                || name.ends_with(b"cache")
                || name.ends_with(b".log")
                || name.ends_with(b".lock")
                || disk::read(repo, path)?.is_some_and(|now| *now.bytes == *output);
            if status.untracked.contains(path) && is_own {
                side_effects.insert(path.clone());
            } else {
                changed.push(path);
            }
        }
        if changed.is_empty() {
            return Ok(side_effects);
        }
        let (command, files) = (text::one_line(command), text::some_of(&changed));
        let problem = format!("{files} changed while `{command}` ran, and a linter must only read");
        let mut error = Error::refused("source-changed-files", problem)
            .hint("if it fixes files, turn that off");
        if repo.is_own_worktree() {
            return Err(error.hint("it ran in a worktree, so your own files are as they were"));
        }
        error = error
            .hint("nothing is undone: `git diff` shows the change")
            .hint("if it was your own save, run the command again; a walk with `--wip isolate` ignores saves");
        let keeper = Keeper::new(repo);
        for path in changed {
            if let Some((_, Some(work))) = self.before.get(path) {
                let copy = keeper.keep(path, work)?.copy;
                error =
                    error.hint(format!("your {path} from before is kept in {}", copy.display()));
            }
        }
        Err(error)
    }
}
