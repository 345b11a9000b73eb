//! Moving a branch that is a plain file, by the steps that git takes, which saves a process.
//!
//! gix would also lock `packed-refs`, and so collide with a garbage collection.

use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use super::identity::Role;
use super::{Head, HookName, Oid, Repo};
use crate::error::{Context as _, Result};
use crate::process::{os, signal};

/// A ref's `.lock` file, which is removed unless it takes the ref's place.
struct RefLock(Option<PathBuf>);

impl RefLock {
    fn take_empty(of: &Path) -> io::Result<Self> {
        let lock = of.with_added_extension("lock");
        File::create_new(&lock).map(|_| Self(Some(lock)))
    }

    /// It is written as `draft` first, so that no crash leaves a lock that does not say whose it is.
    fn take_for(of: &Path, to: Oid, draft: &Path) -> io::Result<Self> {
        let lock = of.with_added_extension("lock");
        fs::write(draft, format!("{to}\n"))?;
        os::rename_if_absent(draft, &lock).map(|()| Self(Some(lock)))
    }

    fn replace(mut self, file: &Path) -> io::Result<()> {
        self.0.iter().try_for_each(|lock| fs::rename(lock, file))?;
        self.0 = None;
        Ok(())
    }
}

impl Drop for RefLock {
    fn drop(&mut self) {
        self.0.iter().for_each(|lock| drop(fs::remove_file(lock)));
    }
}

impl Repo {
    /// Says whether it was done. If not, nothing has changed, and git has to do it or to say why not.
    pub(super) fn move_loose_branch(&self, from: &Head, to: Oid, why: &str) -> Result<bool> {
        let hook = HookName::ReferenceTransaction;
        let is_for_git = from.branch().is_none()
            || self.leaves_writing_to_git()
            || self.uses_reftable()
            || self.has_hook_file(hook)
            || !self.configured_hooks(hook).is_empty();
        let (Some(old), false) = (from.commit, is_for_git) else { return Ok(false) };
        let (branch, head) = (self.common_dir.join(&from.name), self.git_dir.join("HEAD"));
        // In this order, the branch's lock shows recovery that both are ours.
        let draft = self.store.local.join("next-ref");
        let Ok(branch_lock) = RefLock::take_for(&branch, to, &draft) else { return Ok(false) };
        signal::crash_point();
        let Ok(head_lock) = RefLock::take_empty(&head) else { return Ok(false) };
        signal::crash_point();
        let holds = |file, line: String| fs::read(file).is_ok_and(|held| held == line.as_bytes());
        // Whether a reflog is begun is git's to decide.
        let logs = [self.common_dir.join("logs").join(&from.name), self.git_dir.join("logs/HEAD")];
        let [Ok(branch_log), Ok(head_log)] = logs.map(|log| File::options().append(true).open(log))
        else {
            return Ok(false);
        };
        if !holds(&branch, format!("{old}\n")) || !holds(&head, format!("ref: {}\n", from.name)) {
            return Ok(false);
        }
        let why = Vec::from_iter(why.split_ascii_whitespace()).join(" ");
        let who = self.ident_now(Role::Committer)?.line();
        let entry =
            [format!("{old} {to} ").as_bytes(), &who, format!("\t{why}\n").as_bytes()].concat();
        for mut log in [branch_log, head_log] {
            log.write_all(&entry).cannot("write", "the reflog")?;
        }
        drop(head_lock);
        branch_lock.replace(&branch).cannot("move", &from.name).map(|()| true)
    }
}
