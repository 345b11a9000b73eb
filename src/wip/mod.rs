//! Uncommitted work: what counts, setting it aside, and putting it back.

pub mod disk;
mod kept;
mod release;
mod restore;
mod snapshot;
mod survey;

pub use disk::Content;
pub use kept::{Keeper, Kept};
pub use restore::Restored;
pub use snapshot::Snapshot;
pub use survey::{Leave, Survey, is_marked};

use crate::error::Result;
use crate::path::RepoPath;
use crate::repo::{Entry, Mode, Repo};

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
