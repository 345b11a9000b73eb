//! Runs that passed, by tree and command, for the later rounds and steps of one walk.
//!
//! It cannot see ignored files or the environment, so no other walk gets an answer from it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::script::FailedLines;
use super::{Gate, Results, Run};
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
    failed_lines: FailedLines,
    is_incomplete: bool,
}

/// The cache as it concerns one tree in one walk.
#[derive(Debug, Clone)]
pub struct Cache {
    dir: PathBuf,
    root: PathBuf,
    /// Starts the name of each of this walk's files.
    walk: String,
    tree: Oid,
}

fn is_fresh(file: &Path) -> bool {
    file.metadata()
        .and_then(|found| found.modified())
        .is_ok_and(|time| time.elapsed().is_ok_and(|age| age < LIFETIME))
}

impl Cache {
    /// `run` names the walk in the ledger.
    pub fn new(repo: &Repo, run: &str, tree: Oid) -> Self {
        let walk = text::digest(&[run.as_bytes()]);
        Self { dir: repo.store.local.join("cache"), root: repo.root.clone(), walk, tree }
    }

    /// A script that the command names may be untracked or outside the tree, so it counts too.
    fn file(&self, gate: &Gate) -> PathBuf {
        let command = gate.command.as_str();
        let named = text::command_words(command).map(|word| self.root.join(word));
        let scripts = named
            .filter(|file| file.is_file())
            .filter_map(|file| store::read_up_to(&file, MAX_SCRIPT_BYTES).ok()?);
        let parts: Vec<_> = [command.into(), vec![gate.asks_for_results.into()]]
            .into_iter()
            .chain(scripts)
            .collect();
        let key = text::digest(&parts.iter().map(Vec::as_slice).collect::<Vec<_>>());
        self.dir.join(format!("{}-{}-{key}.json", self.walk, self.tree))
    }

    /// A damaged entry is only a miss.
    pub(super) fn get(&self, gate: &Gate) -> Option<Run> {
        let file = Some(self.file(gate)).filter(|file| is_fresh(file))?;
        let Stored { code, took, results, failed_lines, is_incomplete } =
            store::load(&file).ok()??;
        let finished = Finished { ended: Ended::Exit(code), log: PathBuf::new(), took };
        Some(Run {
            finished,
            results,
            failed_lines,
            is_incomplete,
            names_runner: false,
            is_cached: true,
        })
    }

    /// For a run that saw this tree and nothing else.
    pub fn put(&self, gate: &Gate, run: &Run) -> Result<()> {
        let Finished { ended: Ended::Exit(code), took, .. } = run.finished else { return Ok(()) };
        let Run { results, failed_lines, is_incomplete, .. } = run.clone();
        store::save(&self.file(gate), &Stored { code, took, results, failed_lines, is_incomplete })
    }

    /// Drops what other walks have left.
    pub fn prune(&self) -> Result<()> {
        let is_own = |file: &&PathBuf| {
            file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&self.walk))
        };
        let files = store::list(&self.dir)?;
        files.iter().filter(|file| !is_own(file)).try_for_each(|file| store::remove(file))
    }

    /// For when the environment is known to have changed.
    pub fn clear(&self) -> Result<()> {
        store::remove_dir(&self.dir)
    }
}
