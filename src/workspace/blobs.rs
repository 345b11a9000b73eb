//! Between files as the work tree has them and entries as git stores them, through git's own filters
//! and line-end conversion.

use std::collections::HashMap;

use super::Content;
use crate::error::Result;
use crate::path::RepoPath;
use crate::repo::{Entry, Mode, Repo};

/// Stores files as `git add` would, and starts git only for a file that it might convert.
pub(super) struct Blobs<'r> {
    repo: &'r Repo,
    /// For each path that git was asked about, whether it does more than convert line ends.
    filtered: HashMap<RepoPath, bool>,
}

impl<'r> Blobs<'r> {
    /// Asks about the `expected` paths all at once.
    pub fn new<'a>(
        repo: &'r Repo,
        expected: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<Self> {
        Ok(Self { repo, filtered: repo.filtered(expected)? })
    }

    fn is_filtered(&mut self, path: &RepoPath) -> Result<bool> {
        if !self.filtered.contains_key(path) {
            self.filtered.extend(self.repo.filtered([path])?);
        }
        Ok(self.filtered.get(path) != Some(&false))
    }

    fn mode(&self, base: Option<Entry>, content: &Content) -> Mode {
        let ignores_modes = self.repo.settings.flag("core.fileMode") == Some(false);
        if content.mode() == Mode::Symlink || !ignores_modes {
            return content.mode();
        }
        base.map(|base| base.mode).filter(|mode| mode.is_regular()).unwrap_or(Mode::File)
    }

    /// Whether git would see no change from `entry` to `content`.
    pub fn is_unchanged(&self, path: &RepoPath, entry: Entry, content: &Content) -> Result<bool> {
        Ok(self.mode(Some(entry), content) == entry.mode
            && (self.repo.blob_id(&content.bytes)? == entry.id
                || self.repo.write_converted(path, &content.bytes)? == entry.id))
    }

    /// Stores `new`. `base` is HEAD's entry, and `old` that entry as checked out.
    pub fn store(
        &mut self,
        path: &RepoPath,
        base: Option<Entry>,
        old: Option<&Content>,
        new: Option<&Content>,
    ) -> Result<Option<Entry>> {
        let Some(new) = new else { return Ok(None) };
        let mode = self.mode(base, new);
        let is_stored_as_it_is = match base.zip(old) {
            Some((base, old)) => {
                !self.is_filtered(path)?
                    && (old.bytes.contains(&b'\r') || !new.bytes.contains(&b'\r'))
                    && self.repo.blob_id(&old.bytes)? == base.id
            }
            None => false,
        };
        let id = if is_stored_as_it_is || mode == Mode::Symlink {
            self.repo.write_blob(&new.bytes)?
        } else {
            self.repo.write_converted(path, &new.bytes)?
        };
        Ok(Some(Entry { mode, id }))
    }

    /// An entry as a person would read it. Its line ends may be git's and not the work tree's.
    pub fn readable(&mut self, path: &RepoPath, entry: Entry) -> Result<Content> {
        if self.is_filtered(path)? {
            return content_of(self.repo, path, entry);
        }
        Ok(Content::new(self.repo.blob(entry.id)?, entry.mode))
    }
}

/// Both sides' changes to an entry. The outer `None` is a collision, the inner one no file.
#[allow(clippy::option_option)]
pub(super) fn merge_entries(
    repo: &Repo,
    path: &RepoPath,
    [base, ours, theirs]: [Option<Entry>; 3],
) -> Result<Option<Option<Entry>>> {
    if base == theirs || ours == theirs {
        return Ok(Some(ours));
    }
    if base == ours {
        return Ok(Some(theirs));
    }
    let regular = |side: Option<Entry>| side.filter(|entry| entry.mode.is_regular());
    let (Some(base), Some(ours), Some(theirs)) = (regular(base), regular(ours), regular(theirs))
    else {
        return Ok(None);
    };
    // What a filter stores, such as a pointer or ciphertext, cannot be merged.
    let filtered = repo.filtered([path])?.get(path) == Some(&true);
    let text = |entry: Entry| {
        if filtered { repo.checked_out(path, entry.id) } else { repo.blob(entry.id) }
    };
    let Some(merged) = crate::finding::merge(&text(base)?, &text(ours)?, &text(theirs)?) else {
        return Ok(None);
    };
    let id = if filtered { repo.write_converted(path, &merged) } else { repo.write_blob(&merged) }?;
    Ok(Some(Some(Entry { mode: if ours.mode == base.mode { theirs.mode } else { ours.mode }, id })))
}

/// An entry as a checkout would write it.
pub fn content_of(repo: &Repo, path: &RepoPath, entry: Entry) -> Result<Content> {
    let bytes = if entry.mode == Mode::Symlink {
        repo.blob(entry.id)
    } else {
        repo.checked_out(path, entry.id)
    }?;
    Ok(Content::new(bytes, entry.mode))
}
