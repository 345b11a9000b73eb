//! The findings of some reports as they stand in this checkout: each with its file, its id and
//! what has been decided about it, in the order of the queue. Loading writes nothing.

mod anchor;
mod filter;
mod load;
mod paths;
mod standing;
mod writeback;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::Serialize;

pub use filter::Filter;
pub use standing::standing_fixes;

use super::input::{self, Origin, Walked};
use crate::engine::Rejection;
use crate::error::{Error, Result};
use crate::finding::{Finding, Location, Misfit, Reason, Severity, Splice, Status, place_all};
use crate::ledger::{self, Action, Key, Proposer, Record, Subject};
use crate::path::RepoPath;
use crate::repo::{Oid, Repo};
use crate::{store, text};
use anchor::Seen;

/// One report.
pub struct Source {
    pub origin: Origin,
    pub format: &'static str,
    digest: String,
    /// Only until the report is stored.
    bytes: Vec<u8>,
    /// For a Markdown report, whether it has `Status:` lines or a fix log.
    tracks_itself: Option<bool>,
    paths: paths::Resolved,
    seen: HashMap<RepoPath, Seen>,
}

#[derive(Debug, Clone, Default)]
pub struct Standing {
    pub status: Status,
    pub reason: Option<Reason>,
    pub note: Option<Box<str>>,
    pub commit: Option<Oid>,
    pub by: Option<Proposer>,
    /// Someone has edited it in the report, and the ledger does not know yet.
    by_hand: bool,
    is_reopened: bool,
}

pub struct Item {
    pub finding: Finding,
    pub id: Box<str>,
    pub path: Option<RepoPath>,
    pub line: Option<u32>,
    pub standing: Standing,
    pub source: usize,
    /// Its place in the report.
    pub number: usize,
    /// Where that is not the id.
    key: Option<Key>,
    twins: Option<u32>,
}

impl Item {
    pub fn key(&self) -> Key {
        self.key.clone().unwrap_or_else(|| Key(self.id.clone()))
    }

    /// From the root if the file is known, or else as the report has it.
    pub fn path_text(&self) -> Option<std::borrow::Cow<'_, str>> {
        let written = || Some((&*self.finding.locations.first()?.path).into());
        self.path.as_ref().map(RepoPath::lossy).or_else(written)
    }

    pub fn place(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        self.path_text().map(|path| text::one_line(&format!("{path}{line}"))).unwrap_or_default()
    }

    /// What people know it by: the author's id, or the rule.
    pub fn label(&self) -> Option<String> {
        let written = self.finding.written.as_ref().map(|_| &*self.id);
        written.or(self.finding.rule.as_deref()).map(text::one_line)
    }

    /// One line that tells it from the others.
    pub fn describe(&self) -> String {
        let parts =
            [self.place(), self.label().unwrap_or_default(), text::one_line(&self.finding.title)];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }

    pub fn is_open_critical(&self) -> bool {
        self.finding.severity == Severity::Critical && self.standing.status.is_open()
    }
}

/// A suggestion's edits in the text that the report was made from.
pub type Patch = BTreeMap<RepoPath, Vec<Splice>>;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub fixed: usize,
    pub skipped: usize,
    pub deferred: usize,
    pub pending: usize,
}

impl<'a> FromIterator<&'a Item> for Counts {
    fn from_iter<I: IntoIterator<Item = &'a Item>>(items: I) -> Self {
        let mut counts = Self::default();
        for item in items {
            *match item.standing.status {
                Status::Fixed => &mut counts.fixed,
                Status::Skipped => &mut counts.skipped,
                Status::Deferred => &mut counts.deferred,
                Status::Pending => &mut counts.pending,
            } += 1;
        }
        counts
    }
}

#[derive(Default)]
pub struct Docket {
    pub sources: Vec<Source>,
    pub items: Vec<Item>,
    /// Decisions that their reports have not been told of.
    behind: Vec<Record>,
    by_key: std::cell::OnceCell<HashMap<Key, usize>>,
}

pub fn stale(misfit: Misfit) -> Rejection {
    Rejection::new(Reason::Stale, misfit.to_string())
}

impl Docket {
    /// One finding that comes from the command line. `identity` tells it from others of its kind.
    pub fn single(
        kind: &'static str,
        identity: &str,
        title: &str,
        why: Option<&str>,
        files: &[RepoPath],
    ) -> Self {
        let digest = text::digest(&[kind.as_bytes(), identity.as_bytes()]);
        let locations: Box<[_]> =
            files.iter().map(|file| Location::new(&file.lossy(), None)).collect();
        let paths = locations
            .iter()
            .zip(files)
            .map(|(at, file)| (at.path.clone(), Ok(file.clone())))
            .collect();
        let finding = Finding {
            source: kind.into(),
            severity: Severity::High,
            title: title.into(),
            why: why.map(Into::into),
            locations,
            ..Finding::default()
        };
        let id = format!("{kind}-{}", &digest[..10]).into();
        let item = Item {
            finding,
            id,
            path: files.first().cloned(),
            line: None,
            standing: Standing::default(),
            source: 0,
            number: 0,
            key: None,
            twins: None,
        };
        let origin = Origin::now(kind.into(), std::path::Path::new(""));
        let source = Source {
            origin,
            format: kind,
            digest,
            bytes: Vec::new(),
            tracks_itself: None,
            paths,
            seen: HashMap::new(),
        };
        Self { sources: vec![source], items: vec![item], ..Self::default() }
    }

    /// A finding that only the ledger knows, such as one of `one` or `bug`.
    pub fn from_ledger(repo: &Repo, id: &str) -> Result<Option<Self>> {
        let mut records = ledger::read(&repo.store)?;
        records
            .retain(|record| record.finding.as_ref().is_some_and(|subject| *subject.key.0 == *id));
        let Some(subject) = records.last().and_then(|record| record.finding.as_ref()) else {
            return Ok(None);
        };
        let file = subject.path.as_ref().and_then(RepoPath::new);
        let mut docket = Self::single("ledger", id, &subject.title, None, file.as_slice());
        (docket.items[0].id, docket.items[0].finding.severity) = (id.into(), subject.severity);
        docket.follow(repo, &records).map(|()| Some(docket))
    }

    fn resolve(&self, item: &Item, path: &Arc<str>) -> std::result::Result<&RepoPath, Rejection> {
        let resolved =
            self.sources[item.source].paths.get(path).unwrap_or(&Err(paths::Unresolved::Missing));
        resolved.as_ref().map_err(|unresolved| unresolved.rejection(path))
    }

    /// The finding's own files that exist here.
    pub fn files(&self, item: &Item) -> BTreeSet<RepoPath> {
        item.finding.paths().filter_map(|path| self.resolve(item, path).ok().cloned()).collect()
    }

    /// The text of a file as the finding's report saw it.
    pub fn seen(
        &self,
        source: usize,
        path: &RepoPath,
    ) -> Option<&std::rc::Rc<crate::finding::Text>> {
        self.sources[source].seen.get(path).map(|seen| &seen.text)
    }

    pub fn patch(&self, item: &Item) -> std::result::Result<Patch, Rejection> {
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for edit in item.finding.edits() {
            by_file.entry(self.resolve(item, &edit.path)?).or_default().push(edit);
        }
        let place = |(path, edits): (&RepoPath, Vec<_>)| {
            let Some(seen) = self.sources[item.source].seen.get(path) else {
                return Err(Rejection::new(
                    Reason::Policy,
                    format!(
                        "{path} is not an ordinary file: it is a folder, a symlink or behind one"
                    ),
                ));
            };
            let splices = place_all(edits, &seen.text).map_err(stale)?;
            if seen.drifted.contains(&item.number) {
                return Err(Rejection::new(
                    Reason::Stale,
                    format!("{path} has changed since the report was made"),
                ));
            }
            Ok((path.clone(), splices))
        };
        by_file.into_iter().map(place).collect()
    }

    /// The reports that lie in the work tree.
    pub fn report_files(&self, repo: &Repo) -> BTreeSet<RepoPath> {
        self.sources.iter().filter_map(|source| repo.locate(source.origin.file.as_ref()?)).collect()
    }

    /// Any unique start of a generated id will do, and letter case does not matter.
    pub fn find(&self, id: &str) -> Result<usize> {
        let matching = |matches: &dyn Fn(&Item) -> bool| -> Vec<usize> {
            (0..self.items.len()).filter(|&index| matches(&self.items[index])).collect()
        };
        let mut found = matching(&|item| item.id.eq_ignore_ascii_case(id));
        if found.is_empty() && id.len() >= 4 {
            let starts = |text: &str| text.to_lowercase().starts_with(&id.to_lowercase());
            found = matching(&|item| {
                item.key.is_none()
                    && (starts(&item.id) || item.id.rsplit('-').next().is_some_and(starts))
            });
        }
        match found[..] {
            [index] => Ok(index),
            [] => Err(Error::input("unknown-id", format!("there is no finding '{id}'"))
                .hint("`git fix list` shows the ids; `--report` names another report")),
            _ => {
                let line = |&index: &usize| {
                    let item = &self.items[index];
                    format!(
                        "\n    {} in {}: {}",
                        item.id,
                        self.sources[item.source].origin.name,
                        item.describe()
                    )
                };
                let candidates: String = found.iter().take(20).map(line).collect();
                Err(Error::input(
                    "ambiguous-id",
                    format!("'{id}' could be any of these:{candidates}"),
                )
                .hint("give the whole id, or name the report with `--report`"))
            }
        }
    }

    pub fn record(&self, index: usize, action: Action) -> Record {
        let item = &self.items[index];
        let subject = Subject {
            key: item.key(),
            id: item.id.to_string(),
            severity: item.finding.severity,
            title: text::shorten(&item.finding.title, 200),
            path: item.path_text().map(String::from),
            report: self.sources[item.source].digest.clone(),
            twins: item.twins,
            stated: item.finding.written.as_ref().map(|written| written.status),
        };
        Record::new(action, Some(subject))
    }

    /// Puts records in the ledger.
    pub fn enter(&mut self, repo: &Repo, records: &[Record]) -> Result<()> {
        ledger::append(&repo.store, records)?;
        self.follow(repo, records)
    }

    /// Takes note of records that are in the ledger already.
    pub fn follow(&mut self, repo: &Repo, records: &[Record]) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let by_key = self.by_key.get_or_init(|| {
            self.items.iter().enumerate().map(|(index, item)| (item.key(), index)).collect()
        });
        let own: Vec<_> = records
            .iter()
            .filter_map(|record| Some((*by_key.get(record.key()?)?, record)))
            .collect();
        own.iter().for_each(|(index, record)| self.items[*index].standing.follow(record));
        self.write_back(repo, &own)
    }

    /// Of an earlier round's report, keeps only the findings that were fixed or reopened.
    pub fn drop_superseded(&mut self) {
        self.items.retain(|item| {
            !self.sources[item.source].origin.superseded
                || item.standing.status == Status::Fixed
                || item.standing.is_reopened
        });
        self.by_key.take();
    }

    /// Stores the reports and the texts that they saw, for the commands that follow and for a
    /// resumed walk.
    pub fn remember(&mut self, repo: &Repo) -> Result<()> {
        let mut walked = Vec::new();
        for source in &mut self.sources {
            let dir = input::folder(&repo.store).join(&source.digest);
            if !source.bytes.is_empty() {
                store::write(&dir.join("report"), &std::mem::take(&mut source.bytes))?;
            }
            anchor::store_all(&dir, &source.seen)?;
            walked.push(Walked {
                origin: source.origin.clone(),
                digest: source.digest.clone(),
                format: source.format.into(),
            });
        }
        input::remember(&repo.store, walked)
    }
}
