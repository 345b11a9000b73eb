//! How a job ended, and its log.

use std::fs::File;
use std::io::{Read as _, Seek as _, SeekFrom, Write as _};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{Context as _, Result};
use crate::text;

const TAIL_BYTES: u64 = 16 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ended {
    Exit(i32),
    Killed(i32),
    TimedOut(Duration),
}

impl Ended {
    pub fn succeeded(self) -> bool {
        self == Self::Exit(0)
    }

    /// The shell's codes for a command that is missing or not executable.
    pub fn could_not_start(self) -> bool {
        matches!(self, Self::Exit(126 | 127))
    }
}

impl std::fmt::Display for Ended {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            _ if self.could_not_start() => write!(f, "could not start"),
            Self::Exit(code) => write!(f, "exited with {code}"),
            Self::Killed(signal) => write!(f, "was killed by signal {signal}"),
            Self::TimedOut(limit) => write!(f, "timed out after {limit:?}"),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Finished {
    pub ended: Ended,
    pub log: PathBuf,
    pub took: Duration,
}

impl Finished {
    pub fn tail(&self) -> String {
        tail(&self.log)
    }

    /// A few kilobytes at most.
    pub fn add_to_log(&self, text: &str) -> Result<()> {
        let log = File::options().append(true).open(&self.log);
        log.and_then(|mut log| log.write_all(text.as_bytes())).cannot("write", self.log.display())
    }
}

/// The end of a log, safe to print. Empty if the log is gone.
pub fn tail(log: &Path) -> String {
    let mut bytes = Vec::new();
    if let Ok(mut file) = File::open(log) {
        // Fails for a shorter file, which is then read from its start.
        let _ = file.seek(SeekFrom::End(-(TAIL_BYTES as i64)));
        let _ = file.take(TAIL_BYTES).read_to_end(&mut bytes);
    }
    text::printable(&String::from_utf8_lossy(&bytes))
}
