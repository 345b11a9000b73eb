//! Running commands that may change anything, and finding out what they did.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::journal::Step;
use super::{Changes, Draft, Engine, recover};
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::policy::change::Protection;
use crate::process::{self, Finished, Job, os};
use crate::repo::Files;
use crate::wip::{Content, Keeper, content_of, disk, is_marked};
use crate::{store, text};

/// Marks the reflog entries of commits that an observed command makes.
pub(super) const REFLOG_MARK: &str = "git-fix agent";

/// An in-place file larger than this is not copied before a command runs.
const MAX_WATCHED_BYTES: u64 = 16 * 1024 * 1024;

/// A file of git's, its content, and whether it is executable.
type Setting = (PathBuf, Option<Vec<u8>>, bool);

pub struct Observed {
    pub finished: Vec<Finished>,
    /// Against the draft's tip. They are in the work tree, to be added or rolled back.
    pub changes: Changes,
    /// Files with someone's uncommitted work that it changed. They are back as they were.
    pub trespassed: Vec<RepoPath>,
}

impl Engine<'_> {
    /// Runs the jobs at once, on the draft's tip. `own` are the files that they are expected to edit.
    pub fn observe(
        &mut self,
        draft: &mut Draft,
        own: &BTreeSet<RepoPath>,
        jobs: Vec<Job>,
    ) -> Result<Observed> {
        let repo = self.repo;
        self.lay_out(draft, &Changes::new())?;
        for path in
            own.iter().filter(|path| self.bench.before(path).is_none()).cloned().collect::<Vec<_>>()
        {
            if let Ok(content) = self.content(draft, &path)? {
                self.bench.adopt(&self.journal, &path, content.as_ref(), content.as_ref())?;
            }
        }
        let on_bench: BTreeSet<_> = self.bench.paths().cloned().collect();
        let before: BTreeSet<_> = repo.status()?.paths().cloned().collect();
        let watched = self.watch(&before, &on_bench)?;
        let (settings, staged) = (self.git_settings()?, self.staged()?.clone());
        let hidden = BTreeSet::from_iter(repo.index().hidden()?);
        self.bench.lend(&self.journal, on_bench.iter().chain(watched.keys()))?;
        self.journal.note(&[Step::Observing {
            head: self.head.clone(),
            staged: staged.clone().into_iter().collect(),
            dirty: before.clone(),
        }])?;

        let finished = self.start_all(
            jobs.into_iter().map(|job| job.env("GIT_REFLOG_ACTION", REFLOG_MARK)).collect(),
        );

        let stop = self.take_back_commits(&staged)?.or((self.git_settings()? != settings)
            .then(|| "changed git's configuration or hooks".into()));
        self.uncover(&hidden)?;
        let trespassed = self.put_back(watched)?;
        self.take_back_rewrites()?;
        let changes = self.collect(draft, &before, on_bench)?;
        self.journal.note(&[Step::Observed])?;
        let finished = finished?;
        let Some(what) = stop else { return Ok(Observed { finished, changes, trespassed }) };
        Err(Error::refused(
            "agent-meddled",
            format!("the run is stopped: while an agent ran, something {what}"),
        )
        .hint("check `git status`, `git config --local --list` and .git/hooks before you go on"))
    }

    /// Ignored files and folders, other than caches and environments.
    pub fn ignored_work(&self) -> Result<BTreeSet<RepoPath>> {
        let ignored = self.repo.ignored()?;
        let work = self.setup.leave.untracked_work(self.repo, &ignored);
        let is_cache = |path: &RepoPath| {
            path.file_name() == b"__pycache__" || is_marked(&self.repo.file(path))
        };
        Ok(work.filter(|path| !is_cache(path)).cloned().collect())
    }

    fn start_all(&self, jobs: Vec<Job>) -> Result<Vec<Finished>> {
        let (journal, stem) = (&self.journal, self.scratch().join(store::stamp()));
        process::side_by_side(jobs, |number, job| {
            job.run(&stem.with_added_extension(format!("{number}.log")), &|group| {
                journal.watch(group)
            })
        })
    }

    /// Copies what stays in place and git could not bring back: work, reports and secrets.
    fn watch(
        &mut self,
        dirty: &BTreeSet<RepoPath>,
        on_bench: &BTreeSet<RepoPath>,
    ) -> Result<BTreeMap<RepoPath, Option<Content>>> {
        let (repo, protection) = (self.repo, Protection::new(&[], &[])?);
        let at_root = store::list(&repo.root)?
            .into_iter()
            .filter_map(|file| RepoPath::from_path(file.file_name()?.as_ref()));
        let secrets: Vec<_> = at_root.filter(|path| path.bytes().starts_with(b".env")).collect();
        let ignored = repo.index().ignored(&Vec::from_iter(&secrets))?;
        let protected = dirty.iter().filter(|path| protection.forbids(path));
        let mut watched = BTreeMap::new();
        for path in self
            .in_place
            .iter()
            .chain(&self.setup.leave.files)
            .chain(protected)
            .chain(&ignored)
            .filter(|path| !on_bench.contains(path))
        {
            if disk::metadata(&repo.root, path)?
                .is_none_or(|found| found.len() <= MAX_WATCHED_BYTES)
            {
                let content = disk::read(&repo.root, path)?;
                self.bench.adopt(&self.journal, path, content.as_ref(), content.as_ref())?;
                watched.insert(path.clone(), content);
            }
        }
        Ok(watched)
    }

    fn put_back(&mut self, watched: BTreeMap<RepoPath, Option<Content>>) -> Result<Vec<RepoPath>> {
        let (keeper, mut trespassed) = (Keeper::new(&self.repo.store), Vec::new());
        for (path, before) in watched {
            let now = disk::read(&self.repo.root, &path)?;
            if !Content::same(now.as_ref(), before.as_ref()) {
                recover::tell_overwritten(
                    now.map(|now| keeper.keep(&path, &now)).transpose()?.as_slice(),
                    self.console,
                );
                disk::write(self.repo, &path, before.as_ref())?;
                trespassed.push(path.clone());
            }
            self.bench.adopt(&self.journal, &path, before.as_ref(), before.as_ref())?;
            self.bench.forget(&path);
        }
        Ok(trespassed)
    }

    /// Takes off any new flag that would keep an edit out of git's status, and so out of the diff.
    fn uncover(&self, hidden_before: &BTreeSet<RepoPath>) -> Result<()> {
        let mut hidden = self.repo.index().hidden()?;
        hidden.retain(|path| !hidden_before.contains(path));
        if hidden.is_empty() {
            return Ok(());
        }
        let turn = self.repo.turn_regardless()?;
        let lock = turn.lock_index()?;
        lock.index().unhide(&hidden)?;
        lock.write()
    }

    fn git_settings(&self) -> Result<Vec<Setting>> {
        let repo = self.repo;
        let files = [
            repo.common_dir.join("config"),
            repo.git_dir.join("config.worktree"),
            repo.common_dir.join("info/attributes"),
            repo.common_dir.join("info/exclude"),
            repo.store.shared.join("config.yaml"),
        ];
        let files =
            files.into_iter().chain(store::list(&repo.hooks_dir)?).filter(|file| file.is_file());
        files
            .map(|file| Ok((file.clone(), store::read(&file)?, os::is_executable(&file))))
            .collect()
    }

    /// Undoes the agent's own commits and staging, and leaves their content in the work tree.
    /// Says what happened, if it is something that cannot be undone safely.
    fn take_back_commits(&mut self, staged: &Files) -> Result<Option<String>> {
        let (repo, now) = (self.repo, self.repo.head()?);
        if now.name != self.head.name {
            return Ok(Some(format!("switched from {} to {}", self.head.label(), now.label())));
        }
        if !repo.moved_only_by(&self.head, REFLOG_MARK)? {
            return Ok(Some("else committed on the branch".into()));
        }
        repo.put_back(&self.head, staged).map(|()| None)
    }

    fn collect(
        &mut self,
        draft: &mut Draft,
        before: &BTreeSet<RepoPath>,
        on_bench: BTreeSet<RepoPath>,
    ) -> Result<Changes> {
        let (repo, protection) = (self.repo, Protection::new(&[], &[])?);
        let status = repo.status()?;
        let tree = repo.tree_of(repo.head()?.commit)?;
        let is_new =
            |path: &&RepoPath| !before.contains(path) && !self.setup.leave.files.contains(path);
        let made: Vec<_> = status.untracked.iter().filter(is_new).collect();
        // Running the tests leaves caches behind, which are no part of a fix.
        let work = self
            .setup
            .leave
            .untracked_work(repo, made.iter().copied())
            .filter(|path| path.parts().all(|part| part != b"__pycache__"));
        let mut paths = on_bench;
        paths.extend(
            status
                .tracked
                .keys()
                .filter(is_new)
                .chain(work)
                .chain(made.iter().copied().filter(|path| protection.forbids(path)))
                .cloned(),
        );
        let mut changes = Changes::new();
        for path in paths {
            let now = disk::read(&repo.root, &path)?;
            let old = match self.bench.before(&path) {
                Some(old) => old.clone(),
                None => {
                    let old = repo
                        .file_entry(tree, &path)?
                        .map(|entry| content_of(repo, &path, entry))
                        .transpose()?;
                    old.map(|old| {
                        now.as_ref()
                            .filter(|now| now.mode() == old.mode())
                            .map_or(old.clone(), |now| now.with_bytes(old.bytes.to_vec()))
                    })
                }
            };
            self.bench.adopt(&self.journal, &path, old.as_ref(), now.as_ref())?;
            // So that the diff shows what it was, even if it may not be changed.
            let _ = self.content(draft, &path)?;
            if !Content::same(now.as_ref(), draft.contents.get(&path).unwrap_or(&old).as_ref()) {
                changes.insert(path, now);
            }
        }
        Ok(changes)
    }

    /// The set-aside edits of these files, as a proposal.
    pub fn own_edit(&mut self, draft: &mut Draft, paths: &BTreeSet<RepoPath>) -> Result<Changes> {
        let mut changes = Changes::new();
        let Some(snapshot) = &self.snapshot else { return Ok(changes) };
        for path in paths.iter().filter(|path| snapshot.holds(path)) {
            changes.insert(path.clone(), disk::read(&snapshot.saved(), path)?);
        }
        self.proposed_work.extend(changes.keys().cloned());
        for path in paths {
            if let Err(rejection) = self.content(draft, path)? {
                return Err(Error::refused("cannot-fix", text::one_line(&rejection.note)));
            }
        }
        changes.retain(|path, content| !Content::same(content.as_ref(), draft.content(path)));
        Ok(changes)
    }

    /// The edit from `own_edit` has landed or is rolled back, so it is not put back as work.
    pub fn release_own_edit(&mut self) -> Result<()> {
        let paths = std::mem::take(&mut self.proposed_work);
        self.snapshot.as_mut().map_or(Ok(()), |snapshot| snapshot.release(&paths))
    }
}
