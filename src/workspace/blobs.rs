//! Between files as the work tree has them and entries as git stores them, through git's own filters
//! and line-end conversion.

use std::collections::HashMap;

use super::content::{Content, Encoded};
use crate::error::Result;
use crate::path::RepoPath;
use crate::repo::{Conversion, Entry, Mode, Oid, Repo};

/// Reads and stores files as git would, and starts git only for a file that it might convert.
pub struct Blobs<'r> {
    repo: &'r Repo,
    /// Of the paths that git was asked about.
    conversions: HashMap<RepoPath, Conversion>,
}

impl<'r> Blobs<'r> {
    /// Asks about the `expected` paths all at once.
    pub fn new<'a>(
        repo: &'r Repo,
        expected: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<Self> {
        Ok(Self { repo, conversions: repo.conversions(expected)? })
    }

    fn conversion(&mut self, path: &RepoPath) -> Result<Conversion> {
        if !self.conversions.contains_key(path) {
            self.conversions.extend(self.repo.conversions([path])?);
        }
        Ok(self.conversions.get(path).copied().unwrap_or(Conversion::Filter))
    }

    fn is_filtered(&mut self, path: &RepoPath) -> Result<bool> {
        Ok(self.conversion(path)? == Conversion::Filter)
    }

    /// As [`content_of`].
    pub fn checked_out(&mut self, path: &RepoPath, entry: Entry) -> Result<Content> {
        match self.conversion(path)? {
            Conversion::None => Ok(Content::new(self.repo.blob(entry.id)?, entry.mode)),
            _ => content_of(self.repo, path, entry),
        }
    }

    fn mode(&self, base: Option<Entry>, content: &Content) -> Mode {
        let ignores_modes = self.repo.settings.flag("core.fileMode") == Some(false);
        if content.mode() == Mode::Symlink || !ignores_modes {
            return content.mode();
        }
        let mode = content.stated_mode.or(base.map(|base| base.mode));
        mode.filter(|mode| mode.is_regular()).unwrap_or(Mode::File)
    }

    /// Whether git would see no change from `entry` to `content`.
    pub fn is_unchanged(&self, path: &RepoPath, entry: Entry, content: &Content) -> Result<bool> {
        Ok(self.mode(Some(entry), content) == entry.mode
            && is_blob(self.repo, path, content, entry.id)?)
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
        let id = if is_stored_as_it_is {
            self.repo.write_blob(&new.bytes)?
        } else {
            write_blob(self.repo, path, new)?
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

/// Whether git would store `content` as this blob.
pub(super) fn is_blob(repo: &Repo, path: &RepoPath, content: &Content, id: Oid) -> Result<bool> {
    Ok(repo.blob_id(&content.bytes)? == id
        || (!content.is_in_gits_form() && repo.converted_id(path, &content.bytes)? == id))
}

/// Stores `content` as `git add` would.
pub(super) fn write_blob(repo: &Repo, path: &RepoPath, content: &Content) -> Result<Oid> {
    if content.is_in_gits_form() {
        repo.write_blob(&content.bytes)
    } else {
        repo.write_converted(path, &content.bytes)
    }
}

/// Both sides' changes to an entry. The outer `None` is a collision, the inner one no file.
#[allow(clippy::option_option)]
pub fn merge_entries(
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
    let filtered = repo.conversions([path])?.get(path) == Some(&Conversion::Filter)
        && !repo.is_encoded(path)?;
    let text = |entry: Entry| {
        if filtered { repo.checked_out(path, entry.id) } else { repo.blob(entry.id) }
    };
    let Some(merged) = crate::finding::merge(&text(base)?, &text(ours)?, &text(theirs)?) else {
        return Ok(None);
    };
    let id = if filtered { repo.write_converted(path, &merged) } else { repo.write_blob(&merged) }?;
    Ok(Some(Some(Entry { mode: if ours.mode == base.mode { theirs.mode } else { ours.mode }, id })))
}

/// An entry as `disk::read` would give it after a checkout.
pub fn content_of(repo: &Repo, path: &RepoPath, entry: Entry) -> Result<Content> {
    if entry.mode == Mode::Symlink {
        return Ok(Content::new(repo.blob(entry.id)?, entry.mode));
    }
    if repo.is_encoded(path)? {
        let text = Content::new(repo.blob(entry.id)?, entry.mode);
        return Ok(Content { encoded: Some(Encoded::default()), ..text });
    }
    Ok(Content::new(repo.checked_out(path, entry.id)?, entry.mode))
}
