//! Which fixes a branch holds.
//!
//! It holds one whose commit it contains, in any form, unless a revert names that commit or the files
//! are as they were before it. Where no commit is found, the change alone counts.

use std::collections::{HashMap, HashSet};

use super::Item;
use super::presence::Presence;
use super::rewrites::{Original, Rewrites};
use crate::error::Result;
use crate::finding::Sighting;
use crate::ledger::Record;
use crate::repo::{Oid, Repo};

pub(super) struct BranchHistory<'r> {
    repo: &'r Repo,
    tip: Option<Oid>,
    presence: Presence<'r>,
    rewrites: Rewrites<'r>,
    /// The ledger's commits that the branch lacks.
    missing: HashSet<Oid>,
    reverted: HashSet<Oid>,
    /// The last commit of each run.
    ends: HashMap<String, Oid>,
}

impl<'r> BranchHistory<'r> {
    /// `fixes` are the ledger's, oldest first.
    pub fn new(repo: &'r Repo, tip: Option<Oid>, fixes: &[&Record]) -> Result<Self> {
        let originals = Vec::from_iter(fixes.iter().filter_map(|fix| Original::of(fix)));
        let (presence, rewrites) = (Presence::new(repo, tip), Rewrites::new(repo, tip, &originals));
        let missing = repo.not_reached(&rewrites.recorded, tip.as_slice())?;
        let made = fixes.iter().filter(|fix| fix.branch.is_some());
        let ends = made.filter_map(|fix| fix.run.clone().zip(fix.commit)).collect();
        let reverted = HashSet::new();
        let mut history = Self { repo, tip, presence, rewrites, missing, reverted, ends };
        for fix in &originals {
            if let Some((oldest, tip)) = history.locate(fix)?.zip(tip) {
                history.reverted = repo.reverted_between(oldest, tip)?;
                break;
            }
        }
        Ok(history)
    }

    /// The commit of this branch that is the fix's, unless it has been taken back.
    pub fn commit_of(&self, record: &Record) -> Result<Option<Oid>> {
        let Some(fix) = Original::of(record) else { return Ok(None) };
        let Some(found) = self.locate(&fix)? else { return Ok(None) };
        let end = record.run.as_ref().and_then(|run| self.ends.get(run)).copied();
        // There may be thousands of fixes to a file that nothing has changed since.
        let is_as_left = match end.filter(|&end| self.repo.has(end)).zip(fix.path.as_ref()) {
            Some((end, path)) => {
                self.presence.blob(Some(end), path)? == self.presence.blob(self.tip, path)?
            }
            None => false,
        };
        let is_gone = [found, fix.commit].iter().any(|it| self.reverted.contains(it))
            || (!is_as_left && self.is_taken_back(&fix, found)?);
        Ok(Some(found).filter(|_| !is_gone))
    }

    fn locate(&self, fix: &Original) -> Result<Option<Oid>> {
        if self.missing.contains(&fix.commit) {
            self.rewrites.find(fix, &self.presence)
        } else {
            Ok(Some(fix.commit))
        }
    }

    /// By hand, by an amend, or by a revert whose message names no commit that is known for the fix.
    fn is_taken_back(&self, fix: &Original, found: Oid) -> Result<bool> {
        let Some((path, tip)) = fix.path.as_ref().zip(self.tip) else { return Ok(false) };
        let sighting = fix.trace.as_ref().map(|trace| self.presence.sighting(trace, tip));
        let sighting = sighting.transpose()?;
        if sighting.is_some_and(|it| it != Some(Sighting::Absent)) {
            return Ok(false);
        }
        for commit in [fix.commit, found] {
            if let Some(is_taken_back) = self.presence.is_taken_back(commit, path)? {
                return Ok(is_taken_back);
            }
        }
        Ok(sighting.is_some() && self.presence.parent(found)?.is_some())
    }

    /// Whether the branch's files have the change of the fix's commit.
    pub fn has_change_of(&self, fix: &Record) -> Result<bool> {
        self.presence.has_change_of(fix)
    }

    /// Where a commit stands that a report names for a finding, and that the ledger does not have.
    pub fn find_written(&self, commit: &str, item: &Item) -> Result<WrittenCommit> {
        let is_hash = commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        let known = if is_hash { self.repo.resolve(commit)? } else { None };
        let Some(commit) = known else { return Ok(WrittenCommit::Unknown) };
        let Some(tip) = self.tip else { return Ok(WrittenCommit::NotHeld) };
        let fix = Original {
            commit,
            id: item.id.to_string(),
            title: item.finding.title.to_string(),
            is_unique: false,
            time: self.repo.commit(commit)?.time,
            path: item.path.clone(),
            trace: None,
        };
        let found = match self.repo.is_ancestor(commit, &tip.to_string())? {
            true => Some(commit),
            false => self.rewrites.find(&fix, &self.presence)?,
        };
        if let Some(found) = found {
            let reverted = self.repo.reverted_between(found, tip)?;
            if !(reverted.contains(&found)
                || reverted.contains(&commit)
                || self.is_taken_back(&fix, found)?)
            {
                return Ok(WrittenCommit::Held(Some(found)));
            }
        }
        let has_change = self.presence.tip_has_change(commit, None)?;
        Ok(if has_change { WrittenCommit::Held(None) } else { WrittenCommit::NotHeld })
    }
}

pub(super) enum WrittenCommit {
    /// This clone does not have it, so the report is believed.
    Unknown,
    /// With the branch's own commit, where one can be named.
    Held(Option<Oid>),
    NotHeld,
}
