//! Per-test results: JUnit from a file, or cargo test, TAP or `go test -json` from the output.

mod cargo;
mod go;
mod junit;
mod tap;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead as _, BufReader, Read as _};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::{store, text};

const MAX_LINE: u64 = 64 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Passed,
    Failed,
    Skipped,
}

/// Names repeat, so each has counts.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Tally {
    passed: u32,
    failed: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Results(BTreeMap<String, Tally>);

impl Results {
    /// A runner that writes nothing readable has no results. `root` is taken out of names, so that
    /// they are the same in every worktree.
    pub fn read(junit: &Path, log: &Path, root: &Path) -> Self {
        let mut results = Self::default();
        let files = if junit.is_dir() {
            store::list(junit).unwrap_or_default()
        } else {
            vec![junit.to_owned()]
        };
        for bytes in files.iter().filter_map(|file| std::fs::read(file).ok()) {
            junit::read(&text::decode(&bytes), &mut results);
        }
        if let (true, Ok(log)) = (results.0.is_empty(), File::open(log)) {
            results.read_output(BufReader::new(log));
        }
        let root = format!("{}/", root.display());
        let mut named = Self::default();
        for (name, tally) in results.0 {
            let sum = named.0.entry(text::one_line(&name.replace(&root, ""))).or_default();
            *sum = Tally { passed: sum.passed + tally.passed, failed: sum.failed + tally.failed };
        }
        named
    }

    fn read_output(&mut self, mut log: BufReader<File>) {
        let (mut cargo, mut tap) = (cargo::Reader::default(), tap::Reader::default());
        let mut bytes = Vec::new();
        while log.by_ref().take(MAX_LINE).read_until(b'\n', &mut bytes).is_ok_and(|read| read > 0) {
            let line = text::printable(String::from_utf8_lossy(&bytes).trim_end());
            go::line(&line, self);
            if !cargo.line(&line, self) {
                tap.line(&line);
            }
            bytes.clear();
        }
        tap.finish(self);
    }

    fn add(&mut self, name: String, outcome: Outcome) {
        let tally = self.0.entry(name).or_default();
        tally.passed += u32::from(outcome == Outcome::Passed);
        tally.failed += u32::from(outcome == Outcome::Failed);
    }

    fn tally(&self, name: &str) -> Tally {
        self.0.get(name).copied().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn passed(&self) -> usize {
        self.0.values().map(|tally| tally.passed as usize).sum()
    }

    pub fn fails(&self, name: &str) -> bool {
        self.tally(name).failed > 0
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// For a name as a person gives it: its last part will do, in any runner's spelling.
    pub fn passes_like(&self, wanted: &str) -> bool {
        let parts = |name: &str| {
            format!(
                "::{}",
                name.replace(".py::", "::")
                    .replace(" > ", "::")
                    .replace(": ", "::")
                    .replace(['/', '.'], "::")
            )
        };
        let mut named =
            self.0.iter().filter(|(name, _)| parts(name).ends_with(&parts(wanted))).peekable();
        named.peek().is_some() && named.all(|(_, tally)| tally.passed > 0 && tally.failed == 0)
    }

    pub fn failing(&self) -> Vec<String> {
        self.0.keys().filter(|name| self.fails(name)).cloned().collect()
    }

    /// The tests that passed here and fail, are skipped or are missing in `later`.
    pub fn lost_in(&self, later: &Self) -> Vec<String> {
        let lost = self.0.iter().filter(|(name, tally)| later.tally(name).passed < tally.passed);
        lost.map(|(name, _)| name.clone()).collect()
    }
}

/// Tests that pytest, unittest, go or jest call failed in their ordinary output. Good enough for a
/// message, but not for a verdict.
pub(super) fn mentioned(output: &str) -> Vec<String> {
    static FAILED: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(r"(?m)^\s*(?:FAILED|FAIL:?|--- FAIL:|ERROR:?) +(\S*(?i:test|spec)\S*)")
    });
    let mut names: Vec<_> = FAILED.captures_iter(output).map(|found| found[1].to_owned()).collect();
    names.dedup();
    names
}
