//! The spec cycle: a feature's `spec-status.md` says whether its review may be fixed, and is told
//! how that went.

mod gates;

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::queue::{Counts, Queue, input};
use crate::repo::Repo;
use crate::report::markdown::blocks::{self, Block, Table};
use crate::{store, text};

pub const SUBJECT: &str = "fix(sdd:review): {id} — {title}";

#[derive(Debug, Clone)]
pub struct Feature {
    name: String,
    pub status_file: RepoPath,
}

fn tables(source: &str) -> impl Iterator<Item = Table> {
    blocks::parse(source)
        .unwrap_or_default()
        .into_iter()
        .filter_map(|block| if let Block::Table(table) = block { Some(table) } else { None })
}

impl Feature {
    /// Refuses unless every acceptance criterion passes.
    pub fn open(repo: &Repo, name: &str) -> Result<Self> {
        let status_file = RepoPath::new(format!("docs/specs/{name}/spec-status.md"))
            .filter(|_| !name.contains(".."));
        let feature = Self {
            name: name.into(),
            status_file: status_file
                .ok_or_else(|| Error::usage(format!("'{name}' is not a feature's name")))?,
        };
        let source = text::decode(&feature.read(repo)?).into_owned();
        let mut criteria = Vec::new();
        for table in tables(&source) {
            let rows = table
                .rows
                .iter()
                .filter(|row| row[0].text.trim_start_matches('`').to_uppercase().starts_with("AC"));
            let status = |row: &Vec<blocks::Words>| {
                Some((row[0].text.clone(), row[table.column(&["status"])?].text.to_lowercase()))
            };
            criteria.extend(
                rows.filter_map(status).filter(|(id, _)| id.contains(|c: char| c.is_ascii_digit())),
            );
        }
        let file = &feature.status_file;
        if criteria.is_empty() {
            return Err(Error::input(
                "no-criteria",
                format!("{file} has no table of acceptance criteria with a Status column"),
            ));
        }
        let is_fine = |status: &str| {
            matches!(
                status.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()),
                Some("pass" | "passed" | "passing" | "removed")
            )
        };
        let open: Vec<_> = criteria
            .iter()
            .filter(|(_, status)| !is_fine(status))
            .map(|(id, status)| format!("{id} ({status})"))
            .collect();
        if open.is_empty() {
            return Ok(feature);
        }
        Err(Error::refused(
            "criteria-open",
            format!("not every acceptance criterion in {file} passes: {}", text::some_of(open)),
        )
        .hint("finish building the feature, then fix its review"))
    }

    fn read(&self, repo: &Repo) -> Result<Vec<u8>> {
        let missing = || Error::input("no-feature", format!("there is no {}", self.status_file));
        store::read(&repo.file(&self.status_file))?.ok_or_else(missing)
    }

    /// The `Latest review:` line may have been written in another clone.
    pub fn report(&self, repo: &Repo) -> Result<PathBuf> {
        let source = text::decode(&self.read(repo)?).replace('*', "");
        let line = source
            .lines()
            .filter_map(|line| line.split_once(':'))
            .find(|(key, _)| key.to_lowercase().ends_with("latest review"));
        let named = line
            .map(|(_, path)| {
                path.rsplit("](")
                    .next()
                    .unwrap_or(path)
                    .trim_matches([' ', '`', ')', '<', '>'])
                    .replace('\\', "/")
            })
            .unwrap_or_default();
        let tails = [named.as_str()]
            .into_iter()
            .chain(named.match_indices('/').map(|(at, _)| &named[at + 1..]));
        let here = tails
            .filter_map(RepoPath::new)
            .map(|tail| repo.file(&tail))
            .find(|file| file.is_file());
        let prefix = format!("code-review_{}_", self.name);
        let none = || {
            Error::input(
                "no-report",
                format!("there is no review of '{}': no reports/{prefix}*.md", self.name),
            )
            .hint("name one with `--report PATH`")
        };
        match here.or_else(|| {
            Some(Path::new(&named).to_owned()).filter(|file| file.is_absolute() && file.is_file())
        }) {
            Some(file) => Ok(file),
            None => input::newest_review(repo, &prefix)?.ok_or_else(none),
        }
    }

    pub fn begin(&self, repo: &Repo) -> Result<()> {
        self.set_phase(repo, "in-progress", None)
    }

    /// For a stepped walk that is ended early.
    pub fn break_off(&self, repo: &Repo) -> Result<()> {
        self.set_phase(repo, "paused", None)
    }

    pub fn end(&self, repo: &Repo, queue: &Queue) -> Result<()> {
        let Counts { fixed, skipped, deferred, pending } = queue.items.iter().collect();
        match queue.items.iter().filter(|item| item.is_open_critical()).count() {
            0 => self.set_phase(
                repo,
                "done",
                Some(format!(
                    "{fixed} fixed, {skipped} skipped, {deferred} deferred, {pending} pending"
                )),
            ),
            open => self.set_phase(repo, "paused", Some(format!("{open} critical left"))),
        }
    }

    fn set_phase(&self, repo: &Repo, status: &str, notes: Option<String>) -> Result<()> {
        let bytes = self.read(repo)?;
        let source = text::decode(&bytes);
        let today = text::local_time(jiff::Timestamp::now());
        let values = [
            ("status", Some(status)),
            ("updated", today.split(' ').next()),
            ("notes", notes.as_deref()),
        ];
        let mut edits = Vec::new();
        for table in tables(&source) {
            for row in
                table.rows.iter().filter(|row| row[0].text.to_lowercase().starts_with("4. fix"))
            {
                let cells = values.iter().filter_map(|(name, value)| {
                    Some((row[table.column(&[name])?].range.clone(), (*value)?))
                });
                // The columns stay aligned where the new text fits.
                edits.extend(cells.map(|(cell, value)| {
                    (
                        cell.clone(),
                        format!(
                            " {value:width$} ",
                            width = source[cell].chars().count().saturating_sub(2)
                        ),
                    )
                }));
            }
        }
        edits.sort_by_key(|(cell, _)| cell.start);
        let edits = edits.iter().map(|(at, text)| (at.clone(), text.as_str()));
        store::write(&repo.file(&self.status_file), &text::edit_encoded(&bytes, edits))
    }
}

/// A regression's note in the specification's terms, if its tests are named after criteria.
pub fn by_criterion(note: &str) -> Option<String> {
    let named = text::pattern(r"(?i)(?:^|[^a-z])AC[-_]?([0-9]+(?:[._][0-9]+)*)");
    let criteria: std::collections::BTreeSet<_> = named
        .captures_iter(note)
        .map(|found| format!("AC-{}", found[1].replace('_', ".")))
        .collect();
    (!criteria.is_empty()).then(|| format!("broke {}", text::some_of(criteria)))
}
