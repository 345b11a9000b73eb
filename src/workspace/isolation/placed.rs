//! The copies and links that stand for the checkout's dependencies in a worktree.
//!
//! They are there only during a run, since some hold secrets and all go out of date. Whatever a tool
//! has made of them goes too.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::error::{Context as _, Result};
use crate::path::RepoPath;
use crate::process::{os, signal};
use crate::repo::Repo;
use crate::store;
use crate::workspace::disk;

/// The mtime of every copy, which is the start of 2000. No build takes such a file for up to date.
const COPIED: Duration = Duration::from_secs(946_684_800);

pub(super) enum Item {
    Copy(PathBuf),
    /// With its permission bits.
    Text(Vec<u8>, u32),
    Link(PathBuf),
    /// A copy, where the file system allows none.
    HardLink(PathBuf),
}

/// What is to be at each path.
pub(super) type Plan = Vec<(PathBuf, Item)>;

/// The files and folders of the worktree that hold all of a plan.
#[derive(Default, Serialize, Deserialize)]
struct Placed {
    entries: Vec<RepoPath>,
}

/// Where things were placed, for removing them.
pub(in crate::workspace) struct Placement {
    root: PathBuf,
    list: PathBuf,
}

impl Placement {
    pub fn of(worktree: &Repo) -> Self {
        Self { root: worktree.root.clone(), list: worktree.store.local.join("placed.json") }
    }

    /// For what belongs to the worktree, and should not be in it.
    pub(super) fn side_folder(&self) -> PathBuf {
        self.root.with_added_extension("python")
    }

    pub(super) fn place(&self, entries: Vec<RepoPath>, plan: &Plan) -> Result<()> {
        let placed = Placed { entries };
        self.remove(&placed)?;
        store::save(&self.list, &placed)?;
        let mut folder = None;
        for (path, item) in plan {
            if std::mem::replace(&mut folder, path.parent()) != path.parent() {
                signal::check()?;
                store::make_parent(path)?;
            }
            // The user may have removed the original by now.
            store::if_present(make(path, item)).cannot("write", path.display())?;
        }
        Ok(())
    }

    pub fn withdraw(&self) -> Result<()> {
        self.remove(&store::load_if_whole(&self.list)?.unwrap_or_default())?;
        store::remove_dir(&self.side_folder())?;
        store::remove(&self.list)
    }

    /// No link is followed, since it may lead to the checkout's own files.
    fn remove(&self, placed: &Placed) -> Result<()> {
        for entry in &placed.entries {
            let path = self.root.join(entry.as_path());
            match disk::metadata(&self.root, entry)? {
                Some(found) if found.is_dir() => store::remove_dir(&path)?,
                Some(_) => store::remove(&path)?,
                None => {}
            }
        }
        Ok(())
    }
}

fn make(path: &Path, item: &Item) -> std::io::Result<()> {
    match item {
        Item::Link(target) => return os::symlink(target, path),
        Item::HardLink(from) if fs::hard_link(from, path).is_ok() => return Ok(()),
        Item::Copy(from) | Item::HardLink(from) => fs::copy(from, path).map(drop)?,
        Item::Text(bytes, bits) => {
            fs::write(path, bytes).and_then(|()| os::set_mode(path, *bits))?;
        }
    }
    File::open(path)?.set_modified(SystemTime::UNIX_EPOCH + COPIED)
}
