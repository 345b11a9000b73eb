//! The hooks that run before a published commit, and what they leave of its files.

use super::declared::Declared;
use super::message::Composer;
use super::{Publisher, Source, entries, head_moved, left_out};
use crate::error::Result;
use crate::hook::Hooks;
use crate::path::RepoPath;
use crate::repo::{Files, HookName, Index, Oid};
use crate::text;

/// What the hooks were offered, and what they passed.
pub(super) struct Checked {
    offered: Files,
    passed: Files,
}

impl Checked {
    pub fn by_no_hook(offered: Files) -> Self {
        Self { passed: offered.clone(), offered }
    }
}

impl Publisher<'_> {
    /// Runs the hooks that come before a commit, and the editor. Gives the message too.
    pub(super) fn check(
        &self,
        hooks: &Hooks<'_>,
        composer: &Composer<'_>,
        offered: Files,
    ) -> Result<(Checked, Vec<u8>)> {
        let Self { repo, declared, .. } = self;
        let tree = repo.tree_of(self.start.commit)?;
        let index = hooks.index(tree, &offered)?;
        let is_whole = matches!(self.source, Source::WorkTree);
        if is_whole {
            // For the stat data, without which plumbing in a hook takes them for unstaged edits.
            entries::from_work_tree(repo, &index.index, declared)?;
        }
        let on_disk = || entries::from_work_tree(repo, &repo.private_index()?, declared);
        let before = (!is_whole && hooks.runs(HookName::PreCommit)).then(on_disk).transpose()?;
        hooks.call(HookName::PreCommit, &[], Some(&index))?;
        let staged = Hooks::changes(&index, &offered)?;
        let mut passed = entries::over(repo, tree, &declared.paths, &staged)?;
        if let Some(before) = before.filter(|_| passed != offered) {
            left_out::refuse_if_staged(repo, &offered, &passed, [&before, &on_disk()?])?;
        }
        // Not even a hook puts back what is private by now.
        let removed = declared.removed.iter().filter(|path| offered.get(path) == Some(&None));
        passed.extend(removed.map(|path| (path.clone(), None)));
        if is_whole && hooks.runs(HookName::PreCommit) {
            passed.extend(self.rewritten(&index.index, &offered, &passed)?);
        }
        let message = composer.compose(hooks, &index, self.console)?;
        Ok((Checked { offered, passed }, message))
    }

    /// The files that a formatter has rewritten and not staged.
    fn rewritten(&self, index: &Index<'_>, offered: &Files, passed: &Files) -> Result<Files> {
        let present = self.declared.paths.difference(&self.declared.removed);
        let paths = present.filter(|path| passed.get(path) == offered.get(path)).cloned().collect();
        let mut now =
            entries::from_work_tree(self.repo, index, &Declared { paths, ..Declared::default() })?;
        now.retain(|path, entry| entry.is_some() && offered.get(path) != Some(entry));
        if !now.is_empty() {
            self.console.warn(&format!(
                "{} changed while the pre-commit hook ran, and is committed with that change",
                text::some_of(now.keys())
            ));
        }
        Ok(now)
    }

    /// Brings `index` to what is committed. That is what the hooks passed, whatever came since.
    pub(super) fn settle(
        &self,
        index: &Index<'_>,
        checked: Option<&Checked>,
        base: Oid,
    ) -> Result<Files> {
        let repo = self.repo;
        let Some(Checked { offered, passed }) = checked else {
            return repo.changes_among(base, &self.take(index, base)?);
        };
        let committed = |tree| entries::over(repo, tree, &self.declared.paths, &Files::new());
        if committed(base)? != committed(repo.tree_of(self.start.commit)?)? {
            return Err(head_moved());
        }
        if let Source::Parts(parts) = &self.source {
            parts.stage(repo, index, base, passed)?;
            return repo.changes_among(base, passed);
        }
        let now = self.take(index, base)?;
        // Hunks that were staged meanwhile may be nowhere else.
        let may_replace = |path: &RepoPath| {
            matches!(self.source, Source::WorkTree) || now.get(path) == offered.get(path)
        };
        let mut behind = passed.clone();
        behind.retain(|path, entry| now.get(path) != Some(entry) && may_replace(path));
        index.set(&behind)?;
        repo.changes_among(base, passed)
    }
}
