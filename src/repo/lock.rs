//! Changing the shared index and the branch together, so that a crash can be finished or undone.
//!
//! `index.lock` is made as a hard link to a token file of ours. That proves who owns it, and the
//! token says which commit the prepared index belongs to. Where there are no hard links, a line
//! in the lock is the proof.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{ErrorKind, Write as _};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Head, Index, Oid, Repo};
use crate::error::{Context as _, Error, Result};
use crate::process::ancestors::ancestors;
use crate::process::{Group, os, signal};
use crate::store::{self, Lock, Log};

const COMMIT_PATIENCE: Duration = Duration::from_mins(10);
const INDEX_PATIENCE: Duration = Duration::from_secs(5);
const OWN_INDEX_LOCK: &[u8] = b"held by git fix\n";

/// Names the lock that a hook's parent holds, and that parent, so that a `publish` inside the hook can share it.
pub(super) const COMMIT_LOCK_VARIABLE: &str = "GIT_FIX_TURN";

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "kebab-case")]
enum Token {
    Move { from: Head, to: Oid, by: Option<Group>, writer: u32 },
}

/// The right to commit in this worktree. Writers take turns, their hooks included.
pub struct CommitLock<'r> {
    repo: &'r Repo,
    _lock: Option<Lock>,
}

fn busy() -> Error {
    Error::system("busy", "another writer has been committing for ten minutes")
        .hint("its editor or one of its hooks may be waiting; try again when it is done")
}

impl Repo {
    fn commit_lock_file(&self) -> PathBuf {
        self.store.local.join("turn.lock")
    }

    fn token_file(&self) -> PathBuf {
        self.store.local.join("index.token")
    }

    fn next_index_folder(&self) -> PathBuf {
        self.store.local.join("next-index")
    }

    /// Each writer has its own, since a dead one's `git update-index` may still be writing.
    fn next_index_file(&self, writer: u32) -> PathBuf {
        self.next_index_folder().join(writer.to_string())
    }

    fn index_lock_file(&self) -> PathBuf {
        self.index_file.with_added_extension("lock")
    }

    fn owns_index_lock(&self) -> bool {
        let (token, lock) = (os::signature(&self.token_file()), self.index_lock_file());
        let start = || store::read_up_to(&lock, OWN_INDEX_LOCK.len() as u64).ok().flatten();
        token.is_some()
            && (token == os::signature(&lock) || start().is_some_and(|it| it == OWN_INDEX_LOCK))
    }

    /// `None` if someone else has it.
    fn create_index_lock(&self) -> Result<Option<()>> {
        let lock = self.index_lock_file();
        let write = || {
            let written = File::create_new(&lock)?.write_all(OWN_INDEX_LOCK);
            written.or_else(|cause| fs::remove_file(&lock).and(Err(cause)))
        };
        match fs::hard_link(self.token_file(), &lock).or_else(|_| write()) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => Ok(None),
            other => other.map(Some).cannot("create", lock.display()),
        }
    }

    /// Gives a git command that holds the index a moment to end.
    pub(super) fn wait_for_index(&self) -> Result<()> {
        let is_free = || Ok((!self.index_lock_file().exists()).then_some(()));
        store::retry(INDEX_PATIENCE, is_free)?.ok_or_else(|| self.index_is_locked())
    }

    fn index_is_locked(&self) -> Error {
        let problem = format!("{} is held by another process", self.index_lock_file().display());
        Error::system("index-locked", problem)
            .hint("wait for the other git command; if none is running, remove that file")
    }

    /// Guards the token and the prepared index. The commit lock does not, since a hook shares it.
    fn token_lock(&self) -> Result<Lock> {
        Lock::take(&self.store.local.join("token.lock"), COMMIT_PATIENCE)?.ok_or_else(busy)
    }

    /// What tells a hook's `publish` that it may share our commit lock.
    pub(super) fn commit_lock_value(&self, holder: u32) -> OsString {
        OsString::from_iter([self.commit_lock_file().as_os_str(), format!(":{holder}").as_ref()])
    }

    /// A job that a hook has left in the background has the variable too, but not the ancestor.
    fn is_in_hook_of_holder(&self) -> bool {
        std::env::var_os(COMMIT_LOCK_VARIABLE).is_some_and(|value| {
            ancestors().any(|process| self.commit_lock_value(process.id) == value)
                && Lock::is_held(&self.commit_lock_file())
        })
    }

    /// Whether a writer died while it held the index.
    pub fn has_unfinished_commit(&self) -> bool {
        self.token_file().exists() && !Lock::is_held(&self.commit_lock_file())
    }

    /// Waits for other writers, then finishes whatever a dead one left. `on_wait` is called if that
    /// takes long enough to notice.
    pub fn commit_lock(&self, on_wait: impl FnOnce()) -> Result<CommitLock<'_>> {
        let (start, mut on_wait) = (Instant::now(), Some(on_wait));
        self.wait_for_commit_lock(|| {
            on_wait
                .take_if(|_| start.elapsed() > Duration::from_secs(2))
                .into_iter()
                .for_each(|say| say());
            signal::check()
        })
    }

    /// For clean-up, which a signal must not cut short.
    pub fn commit_lock_for_clean_up(&self) -> Result<CommitLock<'_>> {
        self.wait_for_commit_lock(|| Ok(()))
    }

    fn wait_for_commit_lock(
        &self,
        mut waiting: impl FnMut() -> Result<()>,
    ) -> Result<CommitLock<'_>> {
        signal::defer();
        let file = self.commit_lock_file();
        let shared = self.is_in_hook_of_holder();
        let attempt = || {
            Lock::take(&file, Duration::ZERO)?
                .map_or_else(|| waiting().map(|()| None), |lock| Ok(Some(lock)))
        };
        let lock = if shared { None } else { store::retry(COMMIT_PATIENCE, attempt)? };
        if !shared && lock.is_none() {
            return Err(busy());
        }
        let commit_lock = CommitLock { repo: self, _lock: lock };
        commit_lock.finish_interrupted()?;
        Ok(commit_lock)
    }
}

impl<'r> CommitLock<'r> {
    pub fn repo(&self) -> &'r Repo {
        self.repo
    }

    fn finish_interrupted(&self) -> Result<()> {
        let repo = self.repo;
        if !repo.token_file().exists() {
            return Ok(());
        }
        let token_lock = repo.token_lock()?;
        let noted = Log::read_whole_records(&repo.token_file())?.pop();
        if let Some(Token::Move { from, to, by, writer }) = noted {
            by.as_ref().map(Group::end_leftovers);
            self.drop_ref_locks(&from, to)?;
            let landed = repo.head()?.name == from.name && repo.has_moved(&from, to)?;
            let next = repo.next_index_file(writer);
            if landed && next.exists() {
                return self.catch_up(&from, to, &next, token_lock);
            }
        }
        release(repo)
    }

    /// A ref's lock is ours if it holds the commit that only we knew.
    fn drop_ref_locks(&self, from: &Head, to: Oid) -> Result<()> {
        let dir = if from.branch().is_some() { &self.repo.common_dir } else { &self.repo.git_dir };
        let lock = dir.join(format!("{}.lock", from.name));
        if store::read(&lock)?.is_some_and(|held| held.trim_ascii() == to.to_string().as_bytes()) {
            // The same transaction holds HEAD, with an empty lock, to write its reflog.
            let head_lock = self.repo.git_dir.join("HEAD.lock");
            if store::read(&head_lock)?.is_some_and(|held| held.is_empty()) {
                store::remove(&head_lock)?;
            }
            store::remove(&lock)?;
        }
        Ok(())
    }

    /// The branch moved and the index did not follow, so the next plain commit would revert it.
    fn catch_up(&self, from: &Head, to: Oid, next: &Path, token_lock: Lock) -> Result<()> {
        let repo = self.repo;
        if repo.owns_index_lock() {
            fs::rename(next, &repo.index_file).cannot("write", "the index")?;
            return release(repo);
        }
        // Someone removed our lock and may have staged more. Only untouched entries follow.
        let old = repo.tree_of(from.commit)?;
        let mut files = repo.changes(old, to)?;
        let lock = self.lock_index_under(token_lock)?;
        let staged = lock.index().staged(old)?;
        files.retain(|path, _| !staged.contains_key(path));
        lock.index().set(&files)?;
        lock.write()
    }

    /// Takes `index.lock`, waiting a little for whoever has it.
    pub fn lock_index(&self) -> Result<IndexLock<'_>> {
        self.lock_index_under(self.repo.token_lock()?)
    }

    fn lock_index_under(&self, token_lock: Lock) -> Result<IndexLock<'_>> {
        let repo = self.repo;
        release(repo)?;
        let token = Log::open(&repo.token_file())?;
        let taken = store::retry(INDEX_PATIENCE, || repo.create_index_lock());
        signal::crash_point();
        let index = taken.and_then(|taken| match taken {
            Some(()) => repo.copy_of_index(repo.next_index_file(std::process::id())),
            None => Err(repo.index_is_locked()),
        });
        match index {
            Ok(index) => Ok(IndexLock { repo, token, index, _token_lock: token_lock }),
            Err(error) => release(repo).and(Err(error)),
        }
    }
}

fn release(repo: &Repo) -> Result<()> {
    if repo.owns_index_lock() {
        store::remove(&repo.index_lock_file())?;
    }
    store::remove(&repo.token_file())?;
    store::list(&repo.next_index_folder())?.iter().try_for_each(|file| store::remove(file))
}

/// Holds `index.lock` over a private copy of the index. Dropping it changes nothing.
pub struct IndexLock<'t> {
    repo: &'t Repo,
    token: Log,
    index: Index<'t>,
    _token_lock: Lock,
}

impl IndexLock<'_> {
    pub fn index(&self) -> &Index<'_> {
        &self.index
    }

    /// Puts the copy in the shared index's place.
    pub fn write(self) -> Result<()> {
        signal::crash_point();
        store::if_present(fs::rename(self.index.file(), &self.repo.index_file))
            .cannot("write", "the index")?;
        signal::crash_point();
        Ok(())
    }

    /// Moves the branch and then the index. `false`, with nothing changed, if HEAD had moved.
    pub(super) fn commit(self, from: &Head, to: Oid, reflog: &str) -> Result<bool> {
        if self.repo.head()? != *from {
            return Ok(false);
        }
        let moved = self.repo.move_ref(from, to, reflog, |by| {
            let writer = std::process::id();
            self.token.append(&[Token::Move { from: from.clone(), to, by, writer }])?;
            signal::crash_point();
            Ok(())
        })?;
        if moved {
            self.write()?;
        }
        Ok(moved)
    }
}

impl Drop for IndexLock<'_> {
    fn drop(&mut self) {
        self.index.dismiss_stager();
        // If this fails, the token stays and the next writer tries again.
        let _ = release(self.repo);
    }
}
