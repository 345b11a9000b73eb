//! Showing a message to a hook, and taking back what the hook made of it.
//!
//! Hooks expect it in `COMMIT_EDITMSG`, which anyone's `git commit` may overwrite meanwhile, since we
//! leave the index unlocked. Where that may have happened, the hook is asked again.

use std::ffi::OsStr;

use super::run::{HookStop, Hooks};
use crate::error::{Error, Result};
use crate::process::os;
use crate::repo::{HookIndex, HookName, first_line};
use crate::store;

const ATTEMPTS: usize = 10;

/// Who wrote what the file holds after a hook.
#[derive(PartialEq, Eq)]
enum WrittenBy {
    Hook,
    /// The hook, or a commit that has not landed.
    Unknown,
    /// A commit has landed meanwhile.
    Another,
}

struct Shown {
    verdict: Result<(), HookStop>,
    left: Vec<u8>,
    written_by: WrittenBy,
}

impl Hooks<'_> {
    /// `source` is what git passes after the file, such as `message`, or `commit` and `HEAD`.
    pub fn prepare_message(
        &self,
        message: Vec<u8>,
        source: &[&str],
        index: &HookIndex<'_>,
    ) -> Result<Vec<u8>, HookStop> {
        self.pass_through(HookName::PrepareCommitMsg, message, source, index)
    }

    pub fn check_message(
        &self,
        message: Vec<u8>,
        index: &HookIndex<'_>,
    ) -> Result<Vec<u8>, HookStop> {
        self.pass_through(HookName::CommitMsg, message, &[], index)
    }

    fn pass_through(
        &self,
        name: HookName,
        message: Vec<u8>,
        source: &[&str],
        index: &HookIndex<'_>,
    ) -> Result<Vec<u8>, HookStop> {
        if !self.runs(name) {
            return Ok(message);
        }
        let mut earlier = None;
        for _ in 0..ATTEMPTS {
            let Shown { verdict, left, written_by } = self.show(name, &message, source, index)?;
            let is_confirmed = written_by == WrittenBy::Unknown && earlier.as_ref() == Some(&left);
            if written_by == WrittenBy::Hook
                || is_confirmed
                || matches!(verdict, Err(HookStop::Failed(_)))
            {
                return verdict.map(|()| left);
            }
            earlier = Some(left);
        }
        let problem = format!(
            "HEAD was moved, or another commit was begun, each time that the {name} hook ran, so \
             nothing is committed"
        );
        Err(Error::refused("head-moved", problem).hint("run the command again").into())
    }

    fn show(
        &self,
        name: HookName,
        message: &[u8],
        source: &[&str],
        index: &HookIndex<'_>,
    ) -> Result<Shown> {
        let repo = self.repo;
        let file = repo.show_message_to_hooks(message)?;
        let look =
            || repo.head().map(|head| (head, os::signature(&file), os::signature(&repo.git_dir)));
        let (head, written, folder) = look()?;
        let argument = repo.message_file_for_hooks();
        let args = [argument.as_os_str()].into_iter().chain(source.iter().map(OsStr::new));
        let verdict = self.call(name, &Vec::from_iter(args), Some(index));
        let left = store::read(&file)?.unwrap_or_default();
        let (head_now, written_now, folder_now) = look()?;
        // Git writes the file in place, and makes `index.lock` beside it.
        let is_like_git = folder != folder_now
            && written.zip(written_now).is_some_and(|(old, new)| old.is_of_same_file(new));
        // With no subject yet, the user is about to see the text in the editor.
        let is_like_a_hook = left.starts_with(message) || first_line(message).is_empty();
        let written_by = match left == message {
            false if head != head_now => WrittenBy::Another,
            false if is_like_git && !is_like_a_hook => WrittenBy::Unknown,
            _ => WrittenBy::Hook,
        };
        Ok(Shown { verdict, left, written_by })
    }
}
