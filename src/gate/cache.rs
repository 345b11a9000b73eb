//! Runs that passed, by tree and command. It cannot see ignored files or the environment, so it is
//! short-lived.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Results, Run};
use crate::error::Result;
use crate::process::{Ended, Finished};
use crate::repo::{Oid, Repo};
use crate::{store, text};

const MAX_SCRIPT_BYTES: u64 = 1024 * 1024;
const LIFETIME: Duration = Duration::from_mins(15);

#[derive(Serialize, Deserialize)]
struct Stored {
    code: i32,
    took: Duration,
    results: Results,
}

/// The cache as it concerns one tree in one worktree.
#[derive(Debug, Clone)]
pub struct Cache {
    dir: PathBuf,
    root: PathBuf,
    tree: Oid,
}

fn is_fresh(file: &std::path::Path) -> bool {
    file.metadata()
        .and_then(|found| found.modified())
        .is_ok_and(|time| time.elapsed().is_ok_and(|age| age < LIFETIME))
}

impl Cache {
    pub fn new(repo: &Repo, tree: Oid) -> Self {
        Self { dir: repo.store.local.join("cache"), root: repo.root.clone(), tree }
    }

    /// A script that the command names may be untracked or outside the tree, so it counts too.
    fn file(&self, command: &str) -> PathBuf {
        let named = text::command_words(command).map(|word| self.root.join(word));
        let scripts = named
            .filter(|file| file.is_file())
            .filter_map(|file| store::read_up_to(&file, MAX_SCRIPT_BYTES).ok()?);
        let parts: Vec<_> = [command.into()].into_iter().chain(scripts).collect();
        let key = text::digest(&parts.iter().map(Vec::as_slice).collect::<Vec<_>>());
        self.dir.join(format!("{}-{key}.json", self.tree))
    }

    /// A damaged entry is only a miss.
    pub(super) fn get(&self, command: &str) -> Option<Run> {
        let file = Some(self.file(command)).filter(|file| is_fresh(file))?;
        let Stored { code, took, results } = store::load(&file).ok()??;
        Some(Run {
            finished: Finished { ended: Ended::Exit(code), log: PathBuf::new(), took },
            results,
            is_cached: true,
        })
    }

    pub(super) fn put(&self, command: &str, run: &Run) -> Result<()> {
        let Ended::Exit(code) = run.finished.ended else { return Ok(()) };
        store::save(
            &self.file(command),
            &Stored { code, took: run.finished.took, results: run.results.clone() },
        )
    }

    /// Drops what is too old, or everything once the environment is known to have changed.
    pub fn prune(&self, all: bool) -> Result<()> {
        store::list(&self.dir)?
            .iter()
            .filter(|file| all || !is_fresh(file))
            .try_for_each(|file| store::remove(file))
    }
}
