//! The findings of a run as they stand on this branch: each with its file, its id and what has been
//! decided about it, in the order that they are offered. Loading writes nothing.
//!
//! | File | Job |
//! |---|---|
//! | `input`, `load` | Where reports come from; from reports to a queue |
//! | `paths`, `anchor` | Which file a path means; which version of it a report saw |
//! | `ids`, `following`, `texts` | A finding's id; knowing it again in the ledger; the code kept for that |
//! | `linter`, `review`, `scan` | Running a linter or a reviewer; a linter's findings in another tree |
//! | `reported` | The same with their suggestions, for `--absorb` |
//! | `succession` | Following findings through fixes that are not committed yet |
//! | `suggestion` | A finding's edits in that version |
//! | `state`, `decisions` | Its status; what the ledger says |
//! | `history`, `rewrites`, `presence` | Which fixes this branch holds, in which commits, and in its files |
//! | `filter`, `display`, `writeback` | Choosing findings; showing them; telling a Markdown report |

mod anchor;
mod decisions;
pub mod display;
mod filter;
mod following;
mod history;
mod ids;
pub mod input;
pub mod linter;
mod load;
mod paths;
mod presence;
pub mod reported;
mod rereading;
mod review;
mod rewrites;
pub mod scan;
mod state;
mod succession;
mod suggestion;
pub mod texts;
mod writeback;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde::Serialize;

pub use decisions::{HeldFix, fixes_on_branch};
pub use filter::{Filter, Outcome};
pub use state::{Decision, FindingState, STILL_REPORTED};

use crate::engine::FindingSummary;
use crate::error::{Error, Result};
use crate::finding::identity::Kind;
use crate::finding::{Finding, Location, Safety, Severity, Status, Suggestion};
use crate::ledger::costs::{self, Usd};
use crate::ledger::{self, Action, Key, Record, Subject};
use crate::path::RepoPath;
use crate::rejection::Rejection;
use crate::repo::{Head, Oid, Repo};
use crate::report::Format;
use crate::{store, text};
use anchor::Seen;
use input::{Occasion, ReportOrigin, Walked};

/// One report.
pub struct Source {
    pub origin: ReportOrigin,
    pub format: &'static str,
    /// The one that the user named.
    pub forced_format: Option<&'static Format>,
    digest: String,
    /// Only until the report is stored.
    bytes: Vec<u8>,
    /// For a Markdown report, whether it has `Status:` lines or a fix log.
    tracks_itself: Option<bool>,
    open_report: Option<writeback::OpenReport>,
    paths: paths::Resolved,
    seen: HashMap<RepoPath, Seen>,
    /// The branch's tip when it was loaded.
    commit: Option<Oid>,
}

pub struct Item {
    pub finding: Finding,
    pub id: Box<str>,
    pub path: Option<RepoPath>,
    pub line: Option<u32>,
    pub state: FindingState,
    /// All that its fixers and judges have ever reported.
    pub cost: Option<Usd>,
    pub source: usize,
    /// Its place in the report.
    pub number: usize,
    /// Where that is not the id.
    key: Option<Key>,
    twins: Option<u32>,
    kind: Kind,
    /// How many findings of its kind with its very place come before it.
    nth: usize,
    /// `--since` has found it to be older than the branch.
    pub is_old: bool,
}

impl Item {
    fn new(finding: Finding, path: Option<RepoPath>) -> Self {
        Self {
            kind: Kind::of(&finding, path.as_ref()),
            finding,
            id: "".into(),
            path,
            line: None,
            state: FindingState::default(),
            cost: None,
            source: 0,
            number: 0,
            key: None,
            twins: None,
            nth: 0,
            is_old: false,
        }
    }

    pub fn key(&self) -> Key {
        self.key.clone().unwrap_or_else(|| Key(self.id.clone()))
    }

    /// From the root if the file is known, or else as the report has it.
    pub fn path_text(&self) -> Option<std::borrow::Cow<'_, str>> {
        let written = || Some((&*self.finding.locations.first()?.path).into());
        self.path.as_ref().map(RepoPath::lossy).or_else(written)
    }

    pub fn place(&self) -> String {
        text::place(self.path_text().as_deref(), self.line)
    }

    /// What people know it by: the author's id, or the rule.
    pub fn label(&self) -> Option<String> {
        let written = self.finding.written.as_ref().map(|_| &*self.id);
        written.or(self.finding.rule.as_deref()).map(text::one_line)
    }

    /// One line that tells it from the others.
    pub fn describe(&self) -> String {
        text::words(&[&self.place(), &self.label().unwrap_or_default(), &self.finding.title])
    }

    /// Whether its suggestion is applied without asking, where those this safe are. Replies to a
    /// reviewer's suggestion may have withdrawn it.
    pub fn has_suggestion_for(&self, accepted: Safety) -> bool {
        let is_contested = self.finding.discussion().is_some_and(|thread| thread.is_contested);
        let is_accepted = |it: &Suggestion| it.safety == Safety::Safe || accepted == Safety::Unsafe;
        !is_contested && self.finding.suggestion.as_ref().is_some_and(is_accepted)
    }

    /// What it shares with its twins.
    pub fn kind_in_file(&self) -> (Kind, Option<&RepoPath>) {
        (self.kind, self.path.as_ref())
    }

    pub fn is_open_critical(&self) -> bool {
        self.finding.severity == Severity::Critical && self.state.status.is_open() && !self.is_old
    }
}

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
            *match item.state.status {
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
pub struct Queue {
    /// The outsiders whose replies an agent is given.
    pub trusted: Vec<String>,
    pub sources: Vec<Source>,
    pub items: Vec<Item>,
    /// The full name of the branch whose statuses these are.
    branch: Option<String>,
    /// How many reports the pipeline has had from this run's earlier queues, whose fixes have not landed.
    earlier_reports: usize,
    /// Decisions that their reports have not been told of.
    behind: Vec<Record>,
    by_key: OnceCell<HashMap<Key, usize>>,
}

impl Queue {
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
        let id = input::id_of_single(kind, &digest).into();
        let item = Item { id, ..Item::new(finding, files.first().cloned()) };
        let origin = ReportOrigin::now(kind.into(), std::path::Path::new(""));
        let source = Source {
            origin,
            format: kind,
            forced_format: None,
            digest,
            bytes: Vec::new(),
            tracks_itself: None,
            open_report: None,
            paths,
            seen: HashMap::new(),
            commit: None,
        };
        Self { sources: vec![source], items: vec![item], ..Self::default() }
    }

    /// A finding that only the ledger knows, such as one of `one` or `bug`.
    pub fn from_ledger(repo: &Repo, branch: &Head, id: &str) -> Result<Option<Self>> {
        let mut records = ledger::read(&repo.store)?;
        records
            .retain(|record| record.finding.as_ref().is_some_and(|subject| *subject.key.0 == *id));
        let Some(subject) = records.last().and_then(|record| record.finding.as_ref()) else {
            return Ok(None);
        };
        let file = subject.path.as_ref().and_then(RepoPath::new);
        let mut queue = Self::single("ledger", id, &subject.title, None, file.as_slice());
        (queue.items[0].id, queue.items[0].finding.severity) = (id.into(), subject.severity);
        if let Some((source, _)) = id.split_once('-').filter(|(kind, _)| *kind == input::APPLY) {
            queue.items[0].finding.source = source.into();
        }
        queue.items[0].state = decisions::Decisions::load(repo, branch)?.state(&subject.key);
        queue.load_costs(repo).map(|()| Some(queue))
    }

    pub fn load_costs(&mut self, repo: &Repo) -> Result<()> {
        for (key, cost) in costs::by_finding(&repo.store)? {
            self.index_of(&key).inspect(|&index| self.items[index].cost = Some(cost));
        }
        Ok(())
    }

    fn resolve(&self, item: &Item, path: &Arc<str>) -> Result<&RepoPath, Rejection> {
        let resolved =
            self.sources[item.source].paths.get(path).unwrap_or(&Err(paths::Unresolved::Missing));
        resolved.as_ref().map_err(|unresolved| unresolved.rejection(path))
    }

    /// The finding's own files that exist here.
    pub fn files(&self, item: &Item) -> BTreeSet<RepoPath> {
        item.finding.paths().filter_map(|path| self.resolve(item, path).ok().cloned()).collect()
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

    fn subject(&self, item: &Item) -> Subject {
        Subject {
            key: item.key(),
            id: item.id.to_string(),
            severity: item.finding.severity,
            title: text::shorten(&item.finding.title, 200),
            path: item.path_text().map(String::from),
            report: self.sources[item.source].digest.clone(),
            twins: item.twins,
            stated: item.finding.written.as_ref().map(|written| written.status),
            reading: item.finding.written.as_ref().map(|_| crate::report::READING),
            site: self.sources[item.source].site(item).map(Box::new),
        }
    }

    pub fn record(&self, index: usize, action: Action) -> Record {
        let item = &self.items[index];
        Record::about(self.subject(item), action, &item.state.fixes)
    }

    /// The finding as the pipeline is told of it.
    pub fn summary(&self, index: usize) -> FindingSummary {
        let item = &self.items[index];
        let finding = &item.finding;
        FindingSummary {
            subject: self.subject(item),
            fixes: item.state.fixes.clone(),
            source: finding.source.to_string(),
            label: item.label(),
            title: finding.title.to_string(),
            why: self.why(item),
            advice: finding.advice.as_deref().map(Into::into),
            symbol: finding.written.as_ref().and_then(|written| written.symbol.clone()),
            path: item.path.clone(),
            line: item.line,
            credit: finding.discussion().and_then(|thread| thread.credit.clone()),
        }
    }

    /// The reasons for a finding, as far as an agent may read them.
    pub fn why(&self, item: &Item) -> Option<String> {
        let said = item.finding.discussion().map(|thread| thread.text(Some(&self.trusted)));
        said.or_else(|| item.finding.why.as_deref().map(Into::into))
    }

    pub fn index_of(&self, key: &Key) -> Option<usize> {
        let by_key = self.by_key.get_or_init(|| {
            self.items.iter().enumerate().map(|(index, item)| (item.key(), index)).collect()
        });
        by_key.get(key).copied()
    }

    /// Whether gates would run code that reviewers wrote.
    pub fn has_threads(&self) -> bool {
        self.items.iter().any(|item| item.finding.discussion().is_some())
    }

    /// The findings that keep `walk` and `check` from succeeding.
    pub fn open_criticals(&self) -> Vec<usize> {
        (0..self.items.len()).filter(|&index| self.items[index].is_open_critical()).collect()
    }

    /// Puts records in the ledger.
    pub fn enter(&mut self, repo: &Repo, records: &[Record]) -> Result<()> {
        // Or a report could get two decisions in another order than the ledger.
        let _lock = self.lock_reports(repo, records)?;
        ledger::append(&repo.store, records)?;
        self.take_note(repo, records)
    }

    /// Takes note of records that are in the ledger already.
    pub fn follow(&mut self, repo: &Repo, records: &[Record]) -> Result<()> {
        let _lock = self.lock_reports(repo, records)?;
        self.take_note(repo, records)
    }

    fn take_note(&mut self, repo: &Repo, records: &[Record]) -> Result<()> {
        let own: Vec<_> = records
            .iter()
            .filter_map(|record| Some((self.index_of(record.key()?)?, record)))
            .collect();
        for &(index, record) in &own {
            self.items[index].state.follow(record);
            let item = &self.items[index];
            let text =
                self.sources[item.source].text_of(item).filter(|_| texts::is_needed_by(record));
            text.map_or(Ok(()), |text| texts::keep(&repo.store, text))?;
        }
        self.write_back(repo, &own)
    }

    /// Of an earlier round's report, keeps only the findings that were fixed or reopened.
    pub fn drop_superseded(&mut self) {
        self.items.retain(|item| {
            !self.sources[item.source].origin.superseded
                || item.state.status == Status::Fixed
                || item.state.is_reopened()
        });
        self.by_key.take();
    }

    /// Adds another queue's findings after its own, for the branch of that one.
    pub fn append(&mut self, mut other: Self) {
        other.items.iter_mut().for_each(|item| item.source += self.sources.len());
        self.sources.append(&mut other.sources);
        self.items.append(&mut other.items);
        self.branch = other.branch.or(self.branch.take());
        self.by_key.take();
    }

    pub fn keep_only(&mut self, is_kept: impl Fn(&Item) -> bool) {
        self.items.retain(is_kept);
        self.by_key.take();
    }

    /// Stores the reports and the texts that they saw, for the commands that follow and for a
    /// resumed walk.
    pub fn remember(&mut self, repo: &Repo) -> Result<()> {
        self.store_as(repo, Occasion::Walked)
    }

    /// The same, for a command that is no walk and has shown ids that one may want to decide.
    pub fn remember_as_listed(&mut self, repo: &Repo) -> Result<()> {
        self.store_as(repo, Occasion::Listed)
    }

    fn store_as(&mut self, repo: &Repo, occasion: Occasion) -> Result<()> {
        let mut walked = Vec::new();
        // An earlier round's report comes later, and may have the same folder.
        for (number, source) in self.sources.iter_mut().enumerate().rev() {
            let old = self.items.iter().filter(|item| item.source == number && item.is_old);
            let dir = input::folder(&repo.store).join(&source.digest);
            if !source.bytes.is_empty() {
                store::write(&dir.join("report"), &std::mem::take(&mut source.bytes))?;
            }
            anchor::store_all(&dir, &source.seen)?;
            walked.push(Walked {
                origin: source.origin.clone(),
                digest: source.digest.clone(),
                format: source.format.into(),
                old: old.map(|item| item.number).collect(),
            });
        }
        walked.reverse();
        input::remember(&repo.store, occasion, walked, self.branch.clone())
    }
}
