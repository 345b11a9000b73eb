//! Which fixes a branch holds.
//!
//! It holds one whose commit it contains and has not reverted. A commit that was rebased, picked or
//! squashed is found again by its `Fix-Id:` trailer or, where that is gone too, by its change.
//! The trace in the ledger stands in for that once the commit is collected or its lines are edited.

use std::cell::{OnceCell, RefCell};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use crate::error::Result;
use crate::finding::{LineDigests, Sighting, Trace, holds_change};
use crate::ledger::{Proposer, Record};
use crate::path::RepoPath;
use crate::repo::{Mode, Oid, Replaced, Repo};

/// The commits whose message names each id, newest first, with their times.
type Mentions = HashMap<String, Vec<(Oid, Timestamp)>>;

pub(super) struct BranchHistory<'r> {
    repo: &'r Repo,
    tip: Option<Oid>,
    /// The commits that the ledger has for fixes, and those of them that the branch lacks.
    recorded: HashSet<Oid>,
    missing: HashSet<Oid>,
    reverted: HashSet<Oid>,
    /// Those of the missing that left a trace.
    traced: HashSet<Oid>,
    mentions: OnceCell<Mentions>,
    versions: OnceCell<HashMap<RepoPath, Vec<Replaced>>>,
    /// By blob, since one file may have had thousands of fixes.
    lines: RefCell<HashMap<Oid, LineDigests>>,
}

impl<'r> BranchHistory<'r> {
    /// `fixes` are the ledger's, oldest first.
    pub fn new(repo: &'r Repo, tip: Option<Oid>, fixes: &[&Record]) -> Result<Self> {
        let recorded = fixes.iter().filter_map(|fix| fix.commit).collect();
        let missing = repo.not_reached(&recorded, tip.as_slice())?;
        let traced = fixes.iter().filter(|fix| fix.trace.is_some()).filter_map(|fix| fix.commit);
        let traced = traced.filter(|commit| missing.contains(commit)).collect();
        let (reverted, mentions, versions, lines) = Default::default();
        let mut history =
            Self { repo, tip, recorded, missing, reverted, traced, mentions, versions, lines };
        for fix in fixes {
            if let Some((oldest, tip)) = history.locate(fix)?.zip(tip) {
                history.reverted = repo.reverted_between(oldest, tip)?;
                break;
            }
        }
        Ok(history)
    }

    /// The commit of this branch that is the fix's, unless it is reverted.
    pub fn commit_of(&self, fix: &Record) -> Result<Option<Oid>> {
        let is_reverted = |commit: &Oid| self.reverted.contains(commit);
        let found = self.locate(fix)?;
        Ok(found
            .filter(|found| !is_reverted(found) && !fix.commit.as_ref().is_some_and(is_reverted)))
    }

    fn locate(&self, fix: &Record) -> Result<Option<Oid>> {
        let Some((commit, finding)) = fix.commit.zip(fix.finding.as_ref()) else { return Ok(None) };
        if !self.missing.contains(&commit) {
            return Ok(Some(commit));
        }
        // An author's id may also be that of last month's finding.
        let is_unique = *finding.key.0 == *finding.id;
        self.rewritten(&finding.id, if is_unique { i64::MIN } else { fix.time.as_second() })
    }

    /// The newest commit from `since` on that names this id, and is no other fix of ours.
    fn rewritten(&self, id: &str, since: i64) -> Result<Option<Oid>> {
        if self.mentions.get().is_none() {
            let _ = self.mentions.set(self.read_mentions()?);
        }
        let mut named = self.mentions.get().and_then(|all| all.get(id)).into_iter().flatten();
        let found = named
            .find(|(commit, time)| time.as_second() >= since && !self.recorded.contains(commit));
        Ok(found.map(|&(commit, _)| commit))
    }

    fn read_mentions(&self) -> Result<Mentions> {
        const TRAILER: &str = "Fix-Id: ";
        let mut mentions = Mentions::new();
        let Some(tip) = self.tip else { return Ok(mentions) };
        for (commit, time, message) in self.repo.commits_mentioning(tip, TRAILER)? {
            for id in message.lines().filter_map(|line| line.trim().strip_prefix(TRAILER)) {
                mentions.entry(id.to_owned()).or_default().push((commit, time));
            }
        }
        Ok(mentions)
    }

    /// Whether the branch's files have the change of the fix's commit.
    pub fn has_change_of(&self, fix: &Record) -> Result<bool> {
        let path = fix.finding.as_ref().and_then(|it| it.path.as_ref()).and_then(RepoPath::new);
        // There may be thousands of suggestions, so git is not asked which files each changed.
        let known = path.filter(|_| fix.by == Some(Proposer::Suggestion));
        let Some(commit) = fix.commit else { return Ok(false) };
        Ok(self.has_change(commit, known)? || self.has_trace(fix, commit)?)
    }

    /// A whole trace counts only once the commit is gone, since that tells more while it is there.
    /// A rewritten one counts if the branch had it whole at some time since the fix.
    fn has_trace(&self, fix: &Record, commit: Oid) -> Result<bool> {
        let Some((trace, tip)) = fix.trace.as_ref().zip(self.tip) else { return Ok(false) };
        let (repo, tree) = (self.repo, self.repo.commit(tip)?.tree);
        let Some(path) = RepoPath::new(&trace.path) else { return Ok(false) };
        let entry = repo.file_entry(tree, &path)?.filter(|it| it.mode != Mode::Gitlink);
        let Some(now) = entry else { return Ok(false) };
        match self.look_for(trace, now.id)? {
            Sighting::Absent => return Ok(false),
            Sighting::Whole => return Ok(!repo.has(commit)),
            Sighting::Rewritten => {}
        }
        if self.versions.get().is_none() {
            let _ = self.versions.set(repo.earlier_versions(tip)?);
        }
        let earlier = self.versions.get().and_then(|all| all.get(&path)).into_iter().flatten();
        for version in earlier.filter(|it| it.at.as_second() >= fix.time.as_second()) {
            if self.look_for(trace, version.blob)? == Sighting::Whole {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn look_for(&self, trace: &Trace, blob: Oid) -> Result<Sighting> {
        Ok(match self.lines.borrow_mut().entry(blob) {
            Entry::Occupied(known) => trace.look_in(known.get()),
            Entry::Vacant(new) => {
                trace.look_in(new.insert(LineDigests::of(&self.repo.blob(blob)?)))
            }
        })
    }

    fn has_change(&self, commit: Oid, only: Option<RepoPath>) -> Result<bool> {
        let repo = self.repo;
        let Some(tip) = self.tip.filter(|_| repo.has(commit)) else { return Ok(false) };
        let (commit, tip) = (repo.commit(commit)?, repo.commit(tip)?);
        let parent = commit.parents.first().copied().filter(|&parent| repo.has(parent));
        if parent.is_none() || tip.time < commit.time {
            return Ok(false);
        }
        let before = repo.tree_of(parent)?;
        let paths = match only {
            Some(path) => vec![path],
            None => repo.changes(before, commit.tree)?.into_keys().collect(),
        };
        for path in &paths {
            if !self.file_has_change(path, [before, commit.tree, tip.tree])? {
                return Ok(false);
            }
        }
        Ok(!paths.is_empty())
    }

    fn file_has_change(&self, path: &RepoPath, [before, after, now]: [Oid; 3]) -> Result<bool> {
        let entry = |tree| self.repo.file_entry(tree, path);
        let (before, after, now) = (entry(before)?, entry(after)?, entry(now)?);
        if now == before || now == after {
            return Ok(now != before);
        }
        let Some((after, now)) = after.zip(now) else { return Ok(false) };
        if [before, Some(after), Some(now)].iter().flatten().any(|it| it.mode == Mode::Gitlink) {
            return Ok(false);
        }
        let before =
            before.map(|before| self.repo.blob(before.id)).transpose()?.unwrap_or_default();
        Ok(holds_change(&before, &self.repo.blob(after.id)?, &self.repo.blob(now.id)?))
    }

    /// Where the commit that a report names for the finding `id` stands.
    pub fn find_written(&self, commit: &str, id: &str) -> Result<WrittenCommit> {
        let is_hash = commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        let known = if is_hash { self.repo.resolve(commit)? } else { None };
        let Some(commit) = known else {
            // Its trace was looked for, and not found.
            let is_own =
                is_hash && self.traced.iter().any(|own| own.to_string().starts_with(commit));
            return Ok(if is_own { WrittenCommit::NotHeld } else { WrittenCommit::Unknown });
        };
        // The ledger has had its say on a commit of its own.
        let Some(tip) = self.tip.filter(|_| !self.recorded.contains(&commit)) else {
            return Ok(WrittenCommit::NotHeld);
        };
        if self.repo.is_ancestor(commit, &tip.to_string())? {
            return Ok(WrittenCommit::Held(Some(commit)));
        }
        Ok(match self.rewritten(id, self.repo.commit(commit)?.time)? {
            Some(rewritten) => WrittenCommit::Held(Some(rewritten)),
            None if self.has_change(commit, None)? => WrittenCommit::Held(None),
            None => WrittenCommit::NotHeld,
        })
    }
}

pub(super) enum WrittenCommit {
    /// This clone does not have it, so the report is believed.
    Unknown,
    /// With the branch's own commit, where one can be named.
    Held(Option<Oid>),
    NotHeld,
}
