//! Whether a tree's files have a fix's change, whatever history says.
//!
//! The fix's commit shows what that change is. The trace in the ledger stands in for it once the commit
//! is collected.

use std::cell::{OnceCell, RefCell};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use crate::error::Result;
use crate::finding::{LineDigests, Sighting, Trace, has_taken_back, holds_change};
use crate::ledger::{Proposer, Record};
use crate::path::RepoPath;
use crate::repo::{self, Mode, Oid, Replaced, Repo};

/// The commits on top of a run's fixes, and the versions that they have of some files.
struct OnTop {
    commits: Vec<Oid>,
    versions: HashMap<RepoPath, HashSet<Oid>>,
}

pub(super) struct Presence<'r> {
    repo: &'r Repo,
    tip: Option<Oid>,
    versions: OnceCell<HashMap<RepoPath, Vec<Replaced>>>,
    renames: OnceCell<Vec<(RepoPath, RepoPath)>>,
    on_top: RefCell<HashMap<Option<String>, OnTop>>,
    /// By blob, since one file may have had thousands of fixes.
    lines: RefCell<HashMap<Oid, LineDigests>>,
}

impl<'r> Presence<'r> {
    pub fn new(repo: &'r Repo, tip: Option<Oid>) -> Self {
        let (versions, renames, on_top, lines) = Default::default();
        Self { repo, tip, versions, renames, on_top, lines }
    }

    /// The file that a commit has at `path`, or under a name that the branch has given it since.
    pub fn blob(&self, commit: Option<Oid>, path: &RepoPath) -> Result<Option<Oid>> {
        let entry = self.entry(self.repo.tree_of(commit)?, path)?;
        Ok(entry.filter(|it| it.mode != Mode::Gitlink).map(|it| it.id))
    }

    fn entry(&self, tree: Oid, path: &RepoPath) -> Result<Option<repo::Entry>> {
        let mut found = self.repo.file_entry(tree, path)?;
        let Some(tip) = self.tip.filter(|_| found.is_none()) else { return Ok(found) };
        if self.renames.get().is_none() {
            let _ = self.renames.set(self.repo.recent_renames(tip)?);
        }
        let mut name = path;
        for (old, new) in self.renames.get().into_iter().flatten() {
            if old == name && found.is_none() {
                (name, found) = (new, self.repo.file_entry(tree, new)?);
            }
        }
        Ok(found)
    }

    /// `None` where this clone lacks either.
    pub fn parent(&self, commit: Oid) -> Result<Option<Oid>> {
        if !self.repo.has(commit) {
            return Ok(None);
        }
        Ok(self.repo.commit(commit)?.parents.first().copied().filter(|&it| self.repo.has(it)))
    }

    /// Whether the tip has the change of the fix's commit.
    pub fn has_change_of(&self, fix: &Record) -> Result<bool> {
        let path = fix.finding.as_ref().and_then(|it| it.path.as_ref()).and_then(RepoPath::new);
        // There may be thousands of suggestions, so git is not asked which files each changed.
        let known = path.filter(|_| fix.by == Some(Proposer::Suggestion));
        let Some(commit) = fix.commit else { return Ok(false) };
        Ok(self.tip_has_change(commit, known)? || self.has_trace(fix, commit)?)
    }

    /// A whole trace counts only once the commit is gone, since that tells more while it is there.
    /// A rewritten one counts if the branch had it whole at some time since the fix, or was given
    /// the file as a commit on top of the fix has it, as by a squash.
    fn has_trace(&self, fix: &Record, commit: Oid) -> Result<bool> {
        let Some((trace, tip)) = fix.trace.as_ref().zip(self.tip) else { return Ok(false) };
        match self.sighting(trace, tip)? {
            None | Some(Sighting::Absent) => return Ok(false),
            Some(Sighting::Whole) => return Ok(!self.repo.has(commit)),
            Some(Sighting::Rewritten) => {}
        }
        let Some(path) = RepoPath::new(&trace.path) else { return Ok(false) };
        if let Some(last) = self.before_rewriting(trace, fix.time.as_second())? {
            return Ok(last == Sighting::Whole);
        }
        let mut versions = self.versions_since(&path, fix.time.as_second())?;
        versions.extend(self.blob(self.tip, &path)?);
        let on_top = self.versions_on_top(fix, commit, &path)?;
        Ok(versions.iter().any(|version| on_top.contains(version)))
    }

    /// For a trace that the tip has rewritten: whether it was whole until then, or had been taken back.
    /// `None` if the branch has not had it whole since that second.
    pub fn before_rewriting(&self, trace: &Trace, since: i64) -> Result<Option<Sighting>> {
        let Some(path) = RepoPath::new(&trace.path) else { return Ok(None) };
        let mut last = Sighting::Whole;
        for version in self.versions_since(&path, since)? {
            match self.look_for(trace, version)? {
                Sighting::Whole => return Ok(Some(last)),
                Sighting::Absent => last = Sighting::Absent,
                Sighting::Rewritten => {}
            }
        }
        Ok(None)
    }

    /// The versions of a file that the branch has replaced since that second, newest first.
    fn versions_since(&self, path: &RepoPath, since: i64) -> Result<Vec<Oid>> {
        if let Some(tip) = self.tip.filter(|_| self.versions.get().is_none()) {
            let _ = self.versions.set(self.repo.earlier_versions(tip)?);
        }
        let earlier = self.versions.get().and_then(|all| all.get(path)).into_iter().flatten();
        Ok(earlier.filter(|it| it.at.as_second() >= since).map(|it| it.blob).collect())
    }

    /// A file as the commits on top of a fix have it. Git is asked once for all the fixes of a run.
    fn versions_on_top(&self, fix: &Record, commit: Oid, path: &RepoPath) -> Result<HashSet<Oid>> {
        let mut runs = self.on_top.borrow_mut();
        let OnTop { commits, versions } = match runs.entry(fix.run.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(OnTop {
                commits: self.repo.descendants(commit)?,
                versions: HashMap::new(),
            }),
        };
        if !versions.contains_key(path) {
            let blobs = commits.iter().filter_map(|&it| self.blob(Some(it), path).transpose());
            versions.insert(path.clone(), blobs.collect::<Result<_>>()?);
        }
        Ok(versions[path].clone())
    }

    /// `None` if the commit lacks the file.
    pub fn sighting(&self, trace: &Trace, commit: Oid) -> Result<Option<Sighting>> {
        let blob = RepoPath::new(&trace.path).map(|path| self.blob(Some(commit), &path));
        blob.transpose()?.flatten().map(|blob| self.look_for(trace, blob)).transpose()
    }

    fn look_for(&self, trace: &Trace, blob: Oid) -> Result<Sighting> {
        Ok(match self.lines.borrow_mut().entry(blob) {
            Entry::Occupied(known) => trace.look_in(known.get()),
            Entry::Vacant(new) => {
                trace.look_in(new.insert(LineDigests::of(&self.repo.blob(blob)?)))
            }
        })
    }

    /// In `only` that file, if one is given.
    pub fn tip_has_change(&self, commit: Oid, only: Option<RepoPath>) -> Result<bool> {
        let Some(tip) = self.tip.filter(|_| self.repo.has(commit)) else { return Ok(false) };
        Ok(self.repo.commit(tip)?.time >= self.repo.commit(commit)?.time
            && self.has_change(tip, commit, only)?)
    }

    pub fn has_change(&self, later: Oid, commit: Oid, only: Option<RepoPath>) -> Result<bool> {
        let (repo, Some(parent)) = (self.repo, self.parent(commit)?) else { return Ok(false) };
        let paths = match only {
            Some(path) => vec![path],
            None => repo.changes(parent, commit)?.into_keys().collect(),
        };
        let trees =
            [repo.commit(parent)?.tree, repo.commit(commit)?.tree, repo.commit(later)?.tree];
        for path in &paths {
            if !self.file_has_change(path, trees)? {
                return Ok(false);
            }
        }
        Ok(!paths.is_empty())
    }

    fn file_has_change(&self, path: &RepoPath, [before, after, now]: [Oid; 3]) -> Result<bool> {
        let entry = |tree| self.entry(tree, path);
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

    /// Whether the tip has this file as it was before `commit` changed it, in each place that it changed.
    /// `None` if that commit is gone, or did not change the file.
    pub fn is_taken_back(&self, commit: Oid, path: &RepoPath) -> Result<Option<bool>> {
        let Some(parent) = self.parent(commit)? else { return Ok(None) };
        let blob = |commit| self.blob(commit, path);
        let (before, after, now) = (blob(Some(parent))?, blob(Some(commit))?, blob(self.tip)?);
        if before == after {
            return Ok(None);
        }
        let (Some(before), Some(after), Some(now)) = (before, after, now) else {
            return Ok(Some(now.is_some() && now == before));
        };
        let text = |id| self.repo.blob(id);
        Ok(Some(now != after && has_taken_back(&text(before)?, &text(after)?, &text(now)?)))
    }
}
