//! Propose: turning a change into the next link of a draft.

use super::draft::{Base, Link};
use super::{Changes, Draft, Engine, Hooks, Rejection};
use crate::error::Result;
use crate::finding::Reason;
use crate::path::RepoPath;
use crate::repo::{Entry, Files, HookName, Mode};
use crate::wip::{Content, disk};

/// What may still change a proposal before it is tested.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Polish {
    /// The formatter and the `pre-commit` hook.
    Full,
    /// The formatter alone, for a trial that will not land.
    FormatOnly,
}

impl Engine<'_> {
    pub fn draft(&mut self) -> Result<Draft> {
        self.follow_head()?;
        Ok(Draft::on(self.tree))
    }

    /// A file's text at the draft's tip, if it is one that a fix may edit.
    pub fn text(
        &mut self,
        draft: &mut Draft,
        path: &RepoPath,
    ) -> Result<Result<Content, Rejection>> {
        if let Err(rejection) = self.open(draft, path)? {
            return Ok(Err(rejection));
        }
        Ok(match draft.content(path) {
            Some(content) if content.permissions.is_some() => Ok(content.clone()),
            Some(_) => Err(Rejection::new(Reason::Policy, format!("{path} is a symlink"))),
            None if draft.entry(path).is_some() => {
                Err(Rejection::new(Reason::Error, format!("{path} is not checked out")))
            }
            None => Err(Rejection::new(Reason::Stale, format!("there is no file {path}"))),
        })
    }

    /// Whatever the draft's tip has at `path`.
    pub fn content(
        &mut self,
        draft: &mut Draft,
        path: &RepoPath,
    ) -> Result<Result<Option<Content>, Rejection>> {
        Ok(self.open(draft, path)?.map(|()| draft.content(path).cloned()))
    }

    /// Whether the user's work in `path` is set aside.
    pub fn holds_work_in(&self, path: &RepoPath) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| snapshot.holds(path))
    }

    /// Looks at a file for the first time. It must be just as HEAD has it.
    fn open(&mut self, draft: &mut Draft, path: &RepoPath) -> Result<Result<(), Rejection>> {
        if draft.bases.contains_key(path) {
            return Ok(Ok(()));
        }
        let repo = self.repo;
        let refused = |why: String| Ok(Err(Rejection::new(Reason::Policy, why)));
        if self.setup.leave.files.contains(path) {
            return refused(format!(
                "{path} is the report or the configuration, which no fix may change"
            ));
        }
        if let Some(link) = disk::linked_folder(&repo.root, path) {
            return refused(format!("{path} lies behind the symlink {}", link.display()));
        }
        if let Some(nested) =
            path.folders().find(|folder| repo.root.join(folder).join(".git").exists())
        {
            return refused(format!("{path} belongs to the repository in {}", nested.display()));
        }
        let entry = repo.file_entry(self.tree, path)?;
        let content = match self.bench.before(path) {
            Some(before) => before.clone(),
            None => disk::read(&repo.root, path)?,
        };
        let is_held_new = self.snapshot.as_ref().is_some_and(|snapshot| snapshot.holds_new(path))
            && !self.proposed_work.contains(path);
        if entry.is_none() && (content.is_some() || is_held_new) {
            return Ok(Err(Rejection::wip_conflict(format!(
                "{path} is untracked: it is not in any commit yet"
            ))));
        }
        if self.in_place.contains(path)
            || self.staged()?.contains_key(path)
            || !self.is_committed(path, entry, content.as_ref())?
        {
            return Ok(Err(Rejection::wip_conflict(format!("{path} has uncommitted changes"))));
        }
        draft.bases.insert(path.clone(), Base { entry, content });
        Ok(Ok(()))
    }

    fn is_committed(
        &self,
        path: &RepoPath,
        entry: Option<Entry>,
        content: Option<&Content>,
    ) -> Result<bool> {
        let Some((entry, content)) = entry.zip(content) else { return Ok(true) };
        Ok(self.mode_for(Some(entry), content) == entry.mode
            && (self.repo.blob_id(&content.bytes)? == entry.id
                || self.repo.write_converted(path, &content.bytes)? == entry.id))
    }

    fn mode_for(&self, base: Option<Entry>, content: &Content) -> Mode {
        if content.mode() == Mode::Symlink
            || self.repo.settings.flag("core.fileMode") != Some(false)
        {
            return content.mode();
        }
        base.map(|base| base.mode).filter(|mode| mode.is_regular()).unwrap_or(Mode::File)
    }

    /// Stores `new` as `git add` would. Git is asked only if it might convert the file.
    pub(super) fn entry_for(
        &self,
        path: &RepoPath,
        (base, old): (Option<Entry>, Option<&Content>),
        new: Option<&Content>,
    ) -> Result<Option<Entry>> {
        let Some(new) = new else { return Ok(None) };
        let mode = self.mode_for(base, new);
        let stored_as_is = match base.zip(old) {
            Some((base, old)) => {
                self.filtered.get(path) == Some(&false)
                    && (old.bytes.contains(&b'\r') || !new.bytes.contains(&b'\r'))
                    && self.repo.blob_id(&old.bytes)? == base.id
            }
            None => false,
        };
        let id = if stored_as_is || mode == Mode::Symlink {
            self.repo.write_blob(&new.bytes)
        } else {
            self.repo.write_converted(path, &new.bytes)
        }?;
        Ok(Some(Entry { mode, id }))
    }

    pub(super) fn entry_in(
        &self,
        draft: &Draft,
        path: &RepoPath,
        new: Option<&Content>,
    ) -> Result<Option<Entry>> {
        let base = draft.bases.get(path).and_then(|base| base.entry);
        self.entry_for(path, (base, draft.base_content(path)), new)
    }

    /// Whether the work that is set aside could go back on top of this version of a file.
    pub fn carries(
        &self,
        draft: &Draft,
        path: &RepoPath,
        new: Option<&Content>,
    ) -> Result<Result<(), Rejection>> {
        let Some(snapshot) = self.snapshot.as_ref().filter(|_| !self.proposed_work.contains(path))
        else {
            return Ok(Ok(()));
        };
        let fits = snapshot.can_carry(self.repo, path, new, || self.entry_in(draft, path, new))?;
        Ok(if fits {
            Ok(())
        } else {
            Err(Rejection::wip_conflict(format!(
                "it collides with your uncommitted work in {path}"
            )))
        })
    }

    /// Puts `changes` on the draft as one commit. After a rejection the draft is as it was.
    /// `false` if nothing is left of them.
    pub fn add(
        &mut self,
        draft: &mut Draft,
        mut changes: Changes,
        polish: Polish,
    ) -> Result<Result<bool, Rejection>> {
        for path in changes.keys() {
            if let Err(rejection) = self.open(draft, path)? {
                return Ok(Err(rejection));
            }
            if !self.filtered.contains_key(path) {
                self.filtered.extend(self.repo.filtered([path])?);
            }
        }
        let hooks = polish == Polish::Full
            && self.setup.run_hooks
            && Hooks::has_any(self.repo, &[HookName::PreCommit]);
        if let Err(rejection) = self.format(draft, &mut changes)? {
            return Ok(Err(rejection));
        }
        if hooks && let Err(rejection) = self.pre_commit(draft, &mut changes)? {
            return Ok(Err(rejection));
        }
        let mut new = Files::new();
        for (path, content) in &changes {
            if let Err(rejection) = self.carries(draft, path, content.as_ref())? {
                return Ok(Err(rejection));
            }
            let entry = self.entry_in(draft, path, content.as_ref())?;
            if entry != draft.entry(path) {
                new.insert(path.clone(), entry);
            }
        }
        if new.is_empty() {
            return Ok(Ok(false));
        }
        let tree = self.repo.edit_tree(draft.tree(), &new)?;
        draft.last_old =
            new.keys().map(|path| (path.clone(), draft.content(path).cloned())).collect();
        draft.contents.extend(changes.into_iter().filter(|(path, _)| new.contains_key(path)));
        draft.entries.extend(new.clone());
        draft.links.push(Link { new, tree });
        Ok(Ok(true))
    }

    /// Makes the work tree hold the draft's tip, and `extra` on top of it.
    pub(super) fn lay_out(&mut self, draft: &Draft, extra: &Changes) -> Result<()> {
        let mut paths: Vec<_> =
            self.bench.paths().chain(draft.contents.keys()).chain(extra.keys()).cloned().collect();
        paths.sort();
        paths.dedup();
        for path in &paths {
            let before = self
                .bench
                .before(path)
                .cloned()
                .unwrap_or_else(|| draft.base_content(path).cloned());
            let wanted = extra.get(path).or(draft.contents.get(path)).unwrap_or(&before);
            self.bench.put(self.repo, &self.journal, path, before.as_ref(), wanted.as_ref())?;
        }
        Ok(())
    }

    /// Lets a person change these files in the work tree, and gives what they made of them.
    pub fn capture(
        &mut self,
        draft: &mut Draft,
        paths: &[RepoPath],
        edit: impl FnOnce() -> Result<()>,
    ) -> Result<Result<Changes, Rejection>> {
        for path in paths {
            if let Err(rejection) = self.text(draft, path)? {
                return Ok(Err(rejection));
            }
        }
        self.lay_out(draft, &Changes::new())?;
        // Nothing is journalled until the editor ends: after a crash, the edit is the person's own.
        edit()?;
        let mut changes = Changes::new();
        for path in paths {
            let now = disk::read(&self.repo.root, path)?;
            if !Content::same(now.as_ref(), draft.content(path)) {
                self.bench.adopt(&self.journal, path, draft.base_content(path), now.as_ref())?;
                changes.insert(path.clone(), now);
            }
        }
        Ok(Ok(changes))
    }
}
