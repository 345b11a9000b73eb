//! What is kept of an attempt that did not land: its diff, the output that sank it, and whatever
//! its rollback overwrote.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::path::RepoPath;
use crate::process::{self, os};
use crate::store::{self, Store};

const DIFF: &str = "change.diff";
const OUTPUT: &str = "output.log";

#[derive(Debug, Clone)]
pub struct Evidence {
    pub name: String,
    dir: PathBuf,
}

pub fn folder(store: &Store) -> PathBuf {
    store.shared.join("attempts")
}

impl Evidence {
    /// The folder is made when something is put in it.
    pub fn new(store: &Store) -> Self {
        Self::named(store, &store::stamp())
    }

    pub fn named(store: &Store, name: &str) -> Self {
        Self { name: name.to_owned(), dir: folder(store).join(name) }
    }

    /// It may hold someone's uncommitted work, so others cannot read it.
    fn write(&self, name: &str, text: &str) -> Result<()> {
        os::make_private_dir(&self.dir)?;
        store::write(&self.dir.join(name), text.as_bytes())
    }

    pub fn keep_diff(&self, diff: &str) -> Result<()> {
        self.write(DIFF, diff)
    }

    pub fn keep_output(&self, output: &str) -> Result<()> {
        self.write(OUTPUT, output)
    }

    /// A link, so that a large log is not copied.
    pub fn keep_log(&self, log: &Path) -> Result<()> {
        os::make_private_dir(&self.dir)?;
        std::fs::hard_link(log, self.dir.join(OUTPUT))
            .or_else(|_| self.keep_output(&process::tail(log)))
    }

    /// Where the exact bytes of a person's edit to `path` go.
    pub fn place_for(&self, path: &RepoPath) -> PathBuf {
        self.dir.join("files").join(path.as_path())
    }

    pub fn remove(&self) -> Result<()> {
        store::remove_dir(&self.dir)
    }

    /// Names the copies of files that the rollback overwrote.
    pub fn keep_overwritten(&self, files: &[PathBuf]) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let lines: String = files.iter().map(|file| format!("{}\n", file.display())).collect();
        self.write("overwritten.txt", &lines)
    }

    fn text(&self, name: &str) -> Option<String> {
        std::fs::read(self.dir.join(name))
            .ok()
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// `None` if there was none, or it has been pruned.
    pub fn diff(&self) -> Option<String> {
        self.text(DIFF)
    }

    pub fn log(&self) -> Option<PathBuf> {
        Some(self.dir.join(OUTPUT)).filter(|log| log.exists())
    }

    /// Where the copies of overwritten files are.
    pub fn overwritten(&self) -> Vec<PathBuf> {
        self.text("overwritten.txt").unwrap_or_default().lines().map(PathBuf::from).collect()
    }
}
