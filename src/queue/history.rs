//! Which fixes a branch holds.
//!
//! It holds one whose commit it contains, in any form, unless a revert names that commit or the files
//! are as they were before it. Where no commit is found, the change alone counts.
//! A fix that was absorbed into another commit has only its trace to show its change.

use std::collections::{HashMap, HashSet};

use super::Item;
use super::presence::Presence;
use super::rewrites::{Original, Rewrites};
use crate::error::Result;
use crate::finding::Sighting;
use crate::ledger::Record;
use crate::path::RepoPath;
use crate::repo::{Oid, Repo, Rewritten};

pub(super) struct BranchHistory<'r> {
    repo: &'r Repo,
    tip: Option<Oid>,
    presence: Presence<'r>,
    rewrites: Rewrites<'r>,
    /// The ledger's commits that the branch lacks.
    missing: HashSet<Oid>,
    /// What `--absorb` has put in a commit's place.
    successors: HashMap<Oid, Vec<Oid>>,
    reverted: HashSet<Oid>,
    /// The last commit of each run.
    ends: HashMap<String, Oid>,
    /// Oldest first.
    by_file: HashMap<RepoPath, Vec<Original>>,
}

impl<'r> BranchHistory<'r> {
    /// `fixes` are the ledger's, oldest first.
    pub fn new(
        repo: &'r Repo,
        tip: Option<Oid>,
        fixes: &[&Record],
        rewritten: &[Rewritten],
    ) -> Result<Self> {
        let originals = Vec::from_iter(fixes.iter().filter_map(|fix| Original::of(fix)));
        let (presence, rewrites) = (Presence::new(repo, tip), Rewrites::new(repo, tip, &originals));
        let (mut known, mut successors) = (rewrites.recorded.clone(), HashMap::<_, Vec<_>>::new());
        for &Rewritten { old, new } in rewritten {
            successors.entry(old).or_default().push(new);
            known.insert(new);
        }
        let missing = repo.not_reached(&known, tip.as_slice())?;
        let made = fixes.iter().filter(|fix| fix.branch.is_some());
        let ends = made.filter_map(|fix| fix.run.clone().zip(fix.commit)).collect();
        let (reverted, by_file) = Default::default();
        let mut history =
            Self { repo, tip, presence, rewrites, missing, successors, reverted, ends, by_file };
        for fix in &originals {
            if let Some((oldest, tip)) = history.locate(fix)?.zip(tip) {
                history.reverted = repo.reverted_between(oldest, tip)?;
                break;
            }
        }
        for fix in originals {
            if let Some(path) = fix.path.clone() {
                history.by_file.entry(path).or_default().push(fix);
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
        let (mut forms, mut tried) = (vec![fix.commit], HashSet::new());
        while let Some(form) = forms.pop() {
            if !self.missing.contains(&form) {
                return Ok(Some(form));
            }
            forms.extend(
                self.successors.get(&form).filter(|_| tried.insert(form)).into_iter().flatten(),
            );
        }
        if fix.is_absorbed { Ok(None) } else { self.rewrites.find(fix, &self.presence) }
    }

    /// By hand, by an amend, or by a revert whose message names no commit that is known for the fix.
    fn is_taken_back(&self, fix: &Original, found: Oid) -> Result<bool> {
        let Some((path, tip)) = fix.path.as_ref().zip(self.tip) else { return Ok(false) };
        let sighting = fix.trace.as_ref().map(|trace| self.presence.sighting(trace, tip));
        let sighting = sighting.transpose()?;
        if fix.is_absorbed {
            return Ok(sighting == Some(Some(Sighting::Absent)));
        }
        if sighting.is_some_and(|it| it != Some(Sighting::Absent)) {
            return self.is_gone_without_trace(fix);
        }
        for commit in [fix.commit, found] {
            if let Some(is_taken_back) = self.presence.is_taken_back(commit, path)? {
                return Ok(is_taken_back);
            }
        }
        Ok(sighting.is_some() && self.presence.parent(found)?.is_some())
    }

    /// Whether its lines are gone because it was taken back, and not because they were edited further.
    /// That also holds if it changed a line that an earlier fix wrote, which was taken back.
    fn is_gone_without_trace(&self, fix: &Original) -> Result<bool> {
        let Some((trace, tip)) = fix.trace.as_ref().zip(self.tip) else { return Ok(false) };
        if self.presence.sighting(trace, tip)? != Some(Sighting::Rewritten) {
            return Ok(false);
        }
        if self.presence.before_rewriting(trace, fix.time)? == Some(Sighting::Absent) {
            return Ok(true);
        }
        let of_file = fix.path.as_ref().and_then(|path| self.by_file.get(path));
        let earlier = of_file.into_iter().flatten().take_while(|it| it.commit != fix.commit);
        let below = earlier.filter(|it| it.trace.as_ref().is_some_and(|it| trace.builds_on(it)));
        below.last().map_or(Ok(false), |it| self.is_taken_back(it, it.commit))
    }

    /// Whether the branch's files have the change of the fix's commit.
    pub fn has_change_of(&self, record: &Record) -> Result<bool> {
        if record.is_absorbed {
            let Some((trace, tip)) = record.trace.as_ref().zip(self.tip) else { return Ok(false) };
            return Ok(self.presence.sighting(trace, tip)? == Some(Sighting::Whole));
        }
        Ok(self.presence.has_change_of(record)?
            && !Original::of(record).map_or(Ok(false), |fix| self.is_gone_without_trace(&fix))?)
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
            is_absorbed: false,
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
