//! What the ledger says about each finding, as seen from one branch.
//!
//! A fix counts only on a branch that holds it, and there nothing that happened on another branch
//! takes it away. A skip or a deferral counts wherever the finding is not fixed.

use std::collections::{HashMap, HashSet};

use super::history::{BranchHistory, WrittenCommit};
use super::state::{Basis, STILL_REPORTED};
use super::{FindingState, Item, Source};
use crate::console::Console;
use crate::error::Result;
use crate::finding::{Reason, Status, Written};
use crate::ledger::{self, Action, Key, Record, Subject};
use crate::repo::{Head, Oid, Repo};
use crate::report::READING;
use crate::text;

/// A fix that the branch holds.
#[derive(Debug, Clone)]
pub struct HeldFix {
    /// With the commit as it was made.
    pub record: Record,
    /// That commit or its rewritten form. `None` if only its change is found.
    pub commit: Option<Oid>,
}

/// All that is known of one finding.
#[derive(Default)]
struct Known {
    /// Oldest first.
    fixes: Vec<HeldFix>,
    /// What counts if there are none.
    otherwise: Option<Record>,
    /// The branch of a later fix that this one lacks.
    fixed_on: Option<String>,
    /// It has been fixed on some branch.
    was_fixed: bool,
    /// What was last recorded, on whichever branch.
    last_status: Option<Status>,
}

impl Known {
    /// `records` are one finding's, oldest first.
    fn of(records: Vec<Record>, branch: &Head, history: &BranchHistory<'_>) -> Result<Self> {
        let last_status = records.iter().rev().find_map(Record::status);
        let was_fixed = records.iter().any(|record| record.action == Action::Fix);
        let mut known = Self { last_status, was_fixed, ..Self::default() };
        let last_reopening = records.iter().rposition(|record| record.action == Action::Reopen);
        let mut unplaced = Vec::new();
        for (at, record) in records.into_iter().enumerate() {
            let is_here = record.branch.as_ref().is_none_or(|name| *name == branch.name);
            match record.action {
                Action::Fix if record.commit.is_some() => {
                    let was_reopened = Some(at) < last_reopening;
                    let mut commit = history.commit_of(&record)?;
                    // A revert that was rebased no longer names the commit that it takes back.
                    if was_reopened && commit != record.commit && !history.has_change_of(&record)? {
                        commit = None;
                    }
                    if commit.is_some() || is_here {
                        known.otherwise = None;
                    }
                    if commit.is_some() {
                        // Two branches can be given the very same commit. Each has its own walk.
                        let twin =
                            known.fixes.iter().position(|it| it.record.commit == record.commit);
                        if let Some(twin) = twin.filter(|_| is_here) {
                            known.fixes.remove(twin);
                        }
                        if twin.is_none() || is_here {
                            known.fixes.push(HeldFix { record, commit });
                        }
                    } else if !was_reopened {
                        known.fixed_on = record.branch.clone().filter(|_| !is_here);
                        unplaced.push(record);
                    }
                }
                Action::Fix => known.otherwise = Some(record),
                Action::Skip | Action::Defer | Action::Reopen => {
                    known.fixes.retain(|fix| !overrules(&record, &fix.record));
                    unplaced.retain(|fix| !overrules(&record, fix));
                    known.otherwise = if is_here { Some(record) } else { known.otherwise };
                }
                Action::Attempt => {
                    let status = known.otherwise.as_ref().and_then(Record::status);
                    if status.is_none_or(|status| status == Status::Pending) {
                        known.otherwise = Some(record);
                    }
                }
                Action::Override | Action::Rewrite => {}
            }
        }
        while let Some(record) = unplaced.pop().filter(|_| known.fixes.is_empty()) {
            if history.has_change_of(&record)? {
                known.fixes.push(HeldFix { record, commit: None });
            }
        }
        Ok(known)
    }

    /// The record that gives the finding its status here.
    fn record(&self) -> Option<&Record> {
        self.fixes.last().map(|fix| &fix.record).or(self.otherwise.as_ref())
    }

    fn state(&self) -> FindingState {
        let mut state = FindingState::default();
        if self.was_fixed {
            state.basis = Basis::Reopened;
        }
        self.record().inspect(|record| state.follow(record));
        if let Some(last) = self.fixes.last() {
            state.commit = last.commit;
            state.fixes = self.fixes.iter().filter_map(|fix| fix.record.commit).collect();
        } else if let (None, Some(branch)) = (self.record(), &self.fixed_on) {
            let branch = branch.trim_start_matches("refs/heads/");
            state.note =
                Some(format!("it was fixed on {branch}, and this branch lacks that").into());
        }
        state
    }
}

fn overrules(decision: &Record, fix: &Record) -> bool {
    let named = |commits: &Vec<Oid>| fix.commit.is_some_and(|commit| commits.contains(&commit));
    decision.overrules.as_ref().is_none_or(named)
}

pub(super) struct Decisions<'r> {
    known: HashMap<Key, Known>,
    /// How many findings shared each content id when one of them was last decided.
    twins: HashMap<Box<str>, u32>,
    history: BranchHistory<'r>,
    /// What was recorded about tools' findings, newest first.
    pub reported: Vec<Record>,
    /// The written findings that an earlier version of the readers worded, each once.
    pub read_earlier: Vec<Subject>,
    /// The path and the title of each tool's finding that was recorded with only its id to know it by.
    pub known_by_id: HashSet<(String, String)>,
    /// The commits that were made for written findings, where the ledger can tell what became of them.
    written_fixes: Vec<(String, Subject)>,
}

impl<'r> Decisions<'r> {
    pub fn load(repo: &'r Repo, branch: &Head) -> Result<Self> {
        let records = ledger::read(&repo.store)?;
        let fixes: Vec<_> = records.iter().filter(|record| record.action == Action::Fix).collect();
        let rewritten = Vec::from_iter(records.iter().flat_map(|it| &it.rewritten).copied());
        let history = BranchHistory::new(repo, branch.commit, &fixes, &rewritten)?;
        let written_fix = |fix: &&Record| {
            let (commit, subject) = fix.commit.zip(fix.finding.as_ref())?;
            let is_told = subject.stated.is_some() && (fix.trace.is_some() || repo.has(commit));
            is_told.then(|| (commit.to_string(), subject.clone()))
        };
        let written_fixes = fixes.iter().filter_map(written_fix).collect();
        let is_reported = |record: &&Record| {
            let by_id = record.finding.as_ref().is_some_and(|it| *it.key.0 == *it.id);
            by_id && record.action != Action::Override
        };
        let reported = records.iter().rev().filter(is_reported).cloned().collect();
        let subjects = || records.iter().filter_map(|record| record.finding.as_ref());
        let mut keys = HashSet::new();
        let is_earlier = |it: &&Subject| it.stated.is_some() && it.reading < Some(READING);
        let read_earlier = Vec::from_iter(
            subjects().filter(is_earlier).filter(|it| keys.insert(&it.key)).cloned(),
        );
        let unsited = subjects().filter(|it| it.site.is_none() && it.stated.is_none());
        let known_by_id =
            unsited.filter_map(|it| Some((it.path.clone()?, it.title.clone()))).collect();
        let (mut by_key, mut twins) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for record in records {
            let Some(subject) = &record.finding else { continue };
            let (content_id, _) = subject.content_id();
            twins.extend(subject.twins.map(|count| (content_id.into(), count)));
            by_key.entry(subject.key.clone()).or_default().push(record);
        }
        let known =
            by_key.into_iter().map(|(key, own)| Ok((key, Known::of(own, branch, &history)?)));
        Ok(Self {
            known: known.collect::<Result<_>>()?,
            twins,
            history,
            reported,
            read_earlier,
            known_by_id,
            written_fixes,
        })
    }

    fn record(&self, key: &Key) -> Option<&Record> {
        self.known.get(key)?.record()
    }

    pub fn knows(&self, key: &Key) -> bool {
        self.record(key).is_some()
    }

    pub fn state(&self, key: &Key) -> FindingState {
        self.known.get(key).map(Known::state).unwrap_or_default()
    }

    pub fn twins_of(&self, id: &str) -> Option<u32> {
        self.twins.get(id).copied()
    }

    pub fn files_fixed_from(&self, digest: &str) -> HashSet<&str> {
        let records = self.known.values().filter_map(Known::record);
        let fixed =
            records.filter(|it| it.action == Action::Fix).filter_map(|it| it.finding.as_ref());
        fixed.filter(|it| it.report == digest).filter_map(|it| it.path.as_deref()).collect()
    }

    /// Whether the fix was already in the text that this report was made from.
    pub fn was_fixed_before(&self, key: &Key, source: &Source, item: &Item) -> bool {
        let seen_at = match item.finding.patches() {
            [] => item.path.as_ref().and_then(|path| source.seen.get(path)?.current_at),
            _ => Some(source.origin.made),
        };
        self.record(key).is_some_and(|record| {
            let is_other = |subject: &Subject| subject.report != source.digest;
            record.action == Action::Fix
                && ((source.origin.command.is_some() && item.finding.patches().is_empty())
                    || record.finding.as_ref().is_some_and(is_other))
                && seen_at.is_some_and(|seen_at| record.time < seen_at)
        })
    }

    /// For a tool's finding.
    pub fn reported_state(&self, source: &Source, item: &Item) -> FindingState {
        let state = self.state(&item.key());
        if !self.was_fixed_before(&item.key(), source, item) {
            return state;
        }
        let (note, basis) = (Some(STILL_REPORTED.into()), Basis::StillReported);
        FindingState { note, basis, fixes: state.fixes, ..FindingState::default() }
    }

    /// Where the commit that a report names for a finding stands. The ledger has its say on a commit of
    /// its own, also if the finding has another key by now, because its words were edited.
    fn find_written(&self, commit: &str, item: &Item) -> Result<WrittenCommit> {
        let own = self.written_fixes.iter().filter(|(own, _)| own.starts_with(commit));
        let own = own.map(|(_, subject)| subject);
        let Some(subject) = own.max_by_key(|it| (it.key == item.key(), *it.id == *item.id)) else {
            return self.history.find_written(commit, item);
        };
        let state = self.state(&subject.key);
        let is_held = subject.key != item.key() && state.status == Status::Fixed;
        Ok(if is_held { WrittenCommit::Held(state.commit) } else { WrittenCommit::NotHeld })
    }

    /// For a written finding, where the report and the ledger may disagree. The ledger wins if the
    /// report has not changed since its record, which is then also given, to be written back. It also
    /// wins if the report only repeats what happened on another branch. Otherwise the report does.
    /// `earlier` is what the report said at the last walk.
    pub fn written_state(
        &self,
        item: &Item,
        written: &Written,
        earlier: Option<Status>,
        console: &dyn Console,
    ) -> Result<(FindingState, Option<&Record>)> {
        let key = item.key();
        let (record, decided) = (self.record(&key), self.state(&key));
        let settled = record.filter(|record| record.status().is_some());
        if record.is_some() && decided.status == written.status {
            return Ok((decided, None));
        }
        let is_unwritten = |record: &&Record| {
            record.finding.as_ref().is_some_and(|then| then.stated == Some(written.status))
                && written.logged != record.status()
        };
        let last_status = self.known.get(&key).and_then(|known| known.last_status);
        let is_from_another_branch = decided.status == Status::Fixed
            && written.logged == Some(written.status)
            && last_status == Some(written.status);
        if is_from_another_branch {
            return Ok((decided, None));
        }
        if let Some(record) = settled.filter(is_unwritten) {
            return Ok((decided, Some(record)));
        }
        if item.finding.lacks_skip_reason() {
            let id = &item.id;
            console.warn(&format!(
                "{id} is critical and marked skipped without a reason, so it stays open"
            ));
            console.hint(&format!("git fix skip {} -m WHY", text::shell_word(id)));
            return Ok((decided, None));
        }
        let named = written.commit.as_ref().filter(|_| written.logged == Some(Status::Fixed));
        let commit = match named.map(|it| self.find_written(it, item)).transpose()? {
            Some(WrittenCommit::NotHeld) => return Ok((decided, None)),
            Some(WrittenCommit::Held(commit)) => commit,
            Some(WrittenCommit::Unknown) | None => None,
        };
        let before = settled.and_then(Record::status).or(written.logged).or(earlier);
        let is_edited = before.is_some_and(|before| before != written.status);
        let reason = if written.is_reverted { Reason::Regression } else { Reason::User };
        let state = FindingState {
            status: written.status,
            reason: Some(reason).filter(|_| written.status == Status::Deferred),
            note: written.status_note.as_deref().map(Box::from),
            commit,
            by: None,
            fixes: decided.fixes,
            basis: if is_edited { Basis::EditedReport } else { Basis::Other },
        };
        Ok((state, None))
    }
}

/// Oldest first.
pub fn fixes_on_branch(repo: &Repo, branch: &Head) -> Result<Vec<HeldFix>> {
    let known = Decisions::load(repo, branch)?.known.into_values();
    let mut fixes: Vec<_> = known.flat_map(|known| known.fixes).collect();
    fixes.sort_by_key(|fix| fix.record.time);
    Ok(fixes)
}
