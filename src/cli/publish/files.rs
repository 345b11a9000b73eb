//! The flags of `publish` that say which files are committed, and which version of each.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::repo::listed_paths;
use crate::workflow::publish::{Doubtful, MoreFiles, Version};

#[derive(clap::Args)]
#[command(next_help_heading = "Files")]
pub struct FileFlags {
    /// Files to commit: new, changed or deleted; never folders or globs
    #[arg(value_name = "FILE", help_heading = None::<&str>)]
    files: Vec<PathBuf>,
    /// Read the files from here, one on a line; `-` is stdin
    #[arg(long, value_name = "FILE", conflicts_with_all = ["files", "patch"])]
    pathspec_from_file: Option<PathBuf>,
    /// In that list, a NUL ends each name
    #[arg(long, requires = "pathspec_from_file")]
    pathspec_file_nul: bool,
    /// Commit the files that this writer has claimed
    #[arg(long)]
    claimed: bool,
    /// Commit the staged version of the files
    #[arg(long, group = "part")]
    staged: bool,
    /// Pick hunks at git's prompt
    #[arg(short, long, group = "part")]
    patch: bool,
    /// Commit only the changes that touch these lines of one file; may be repeated
    #[arg(long, value_name = "FIRST-LAST", group = "part", value_parser = line_range)]
    lines: Vec<RangeInclusive<usize>>,
    /// Allow ignored files, and half of a rename
    #[arg(short, long)]
    force: bool,
    /// Refused, with a command that names the files
    #[arg(short, long, hide = true)]
    all: bool,
    /// What publish always does
    #[arg(short, long, hide = true)]
    only: bool,
}

fn line_range(word: &str) -> Result<RangeInclusive<usize>, &'static str> {
    let (first, last) = word.split_once('-').unwrap_or((word, word));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(0), _) => Err("lines are counted from 1"),
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        (Ok(_), Ok(_)) => Err("the first line comes after the last"),
        _ => Err("give one line or a range, such as 10-20, and repeat the flag for more"),
    }
}

impl FileFlags {
    pub fn names_files(&self) -> bool {
        !self.files.is_empty() || self.pathspec_from_file.is_some() || self.claimed || self.patch
    }

    pub fn reads_stdin(&self) -> bool {
        self.patch || self.pathspec_from_file.as_deref() == Some(Path::new("-"))
    }

    pub fn paths(&self) -> Result<Vec<PathBuf>> {
        let Some(file) = &self.pathspec_from_file else { return Ok(self.files.clone()) };
        let list = super::read_input(file, "usage", "the files")?;
        listed_paths(&list, if self.pathspec_file_nul { 0 } else { b'\n' })
    }

    pub fn more_files(&self) -> MoreFiles {
        match self {
            Self { all: true, .. } => MoreFiles::AllChanged,
            Self { claimed: true, .. } => MoreFiles::Claimed,
            _ => MoreFiles::None,
        }
    }

    pub fn version(&self) -> Version {
        match self {
            Self { staged: true, .. } => Version::Staged,
            Self { patch: true, .. } => Version::Hunks,
            Self { lines, .. } if !lines.is_empty() => Version::Lines(lines.clone()),
            _ => Version::WorkTree,
        }
    }

    pub fn doubtful(&self) -> Doubtful {
        if self.force { Doubtful::Committed } else { Doubtful::Refused }
    }
}
