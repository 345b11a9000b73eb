//! The copies and links that stand for the checkout's dependencies in a worktree.
//!
//! They are there only during a run, since some hold secrets and all go out of date. What a tool has
//! made or replaced is never overwritten or removed.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::error::{Context as _, Result};
use crate::process::os;
use crate::store::{self, Store};

/// The mtime of every copy, which is the start of 2000. It shows that no tool has written the file,
/// and no build takes it for up to date.
const COPIED: Duration = Duration::from_secs(946_684_800);

pub(super) enum Item {
    Copy(PathBuf),
    /// With its permission bits.
    Text(Vec<u8>, u32),
    Link(PathBuf),
}

/// What is to be at each path.
pub(super) type Plan = Vec<(PathBuf, Item)>;

/// The paths, each ending in a NUL.
fn list_file(store: &Store) -> PathBuf {
    store.local.join("placed")
}

pub(super) fn place(store: &Store, mut plan: Plan) -> Result<()> {
    plan.retain(|(path, _)| path.symlink_metadata().is_err());
    let paths = plan.iter().flat_map(|(path, _)| [path.as_os_str().as_encoded_bytes(), b"\0"]);
    store::write(&list_file(store), &Vec::from_iter(paths).concat())?;
    plan.iter().try_for_each(|(path, item)| {
        store::make_parent(path)?;
        // The user may have removed the original by now.
        store::if_present(make(path, item)).map(drop).cannot("write", path.display())
    })
}

fn make(path: &Path, item: &Item) -> std::io::Result<()> {
    match item {
        Item::Link(target) => return os::symlink(target, path),
        Item::Copy(from) => fs::copy(from, path).map(drop)?,
        Item::Text(bytes, bits) => {
            fs::write(path, bytes).and_then(|()| os::set_mode(path, *bits))?
        }
    }
    File::open(path)?.set_modified(SystemTime::UNIX_EPOCH + COPIED)
}

/// Removes what was placed in the worktree that has this store.
pub fn withdraw(store: &Store) -> Result<()> {
    let list = store::read(&list_file(store))?.unwrap_or_default();
    let is_ours = |found: fs::Metadata| {
        found.is_symlink() || found.modified().is_ok_and(|it| it == SystemTime::UNIX_EPOCH + COPIED)
    };
    for path in list.split(|&b| b == 0).map(os::path) {
        // Behind a link that a tool has put in a folder's place lie the checkout's own files.
        let is_direct =
            || path.parent().is_some_and(|it| it.canonicalize().is_ok_and(|real| real == it));
        if path.symlink_metadata().is_ok_and(is_ours) && is_direct() {
            store::remove(path)?;
            path.ancestors().skip(1).all(|folder| fs::remove_dir(folder).is_ok());
        }
    }
    store::remove(&list_file(store))
}
