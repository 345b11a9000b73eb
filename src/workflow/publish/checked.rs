//! The hooks that run before a published commit, and what they leave of its files.

use super::message::Composer;
use super::{Publisher, Version, entries, head_moved};
use crate::error::{Error, Result};
use crate::hook::Hooks;
use crate::path::RepoPath;
use crate::repo::{Files, HookName, Index, Oid};
use crate::text;

/// What the hooks were offered, and what they passed.
pub(super) struct Checked {
    offered: Files,
    passed: Files,
    pub message: Vec<u8>,
}

/// With `--staged`, a hook's `git add` would take in the hunks that were left out.
fn refuse_swept_hunks(
    offered: &Files,
    passed: &Files,
    (before, after): (&Files, &Files),
) -> Result<()> {
    let is_swept = |path: &&RepoPath| {
        let was_partial = before.get(path) != offered.get(path);
        was_partial && passed.get(path) != offered.get(path) && passed.get(path) == after.get(path)
    };
    passed.keys().find(is_swept).map_or(Ok(()), |path| {
        let problem =
            format!("a hook staged all of {path}, with the hunks that were not to be committed");
        Err(Error::refused("hook-failed", problem)
            .hint("commit the whole file, without `--staged`"))
    })
}

impl Publisher<'_> {
    /// Runs the hooks that come before a commit, and the editor.
    pub(super) fn check(
        &self,
        hooks: &Hooks<'_>,
        composer: &Composer<'_>,
        offered: Files,
    ) -> Result<Checked> {
        let Self { repo, paths, .. } = self;
        let tree = repo.tree_of(self.start.commit)?;
        let index = hooks.index(tree, &entries::changes(repo, tree, &offered)?)?;
        let is_whole = self.request.version == Version::WorkTree;
        if is_whole {
            // For the stat data, without which plumbing in a hook takes them for unstaged edits.
            self.take(&index.index, tree)?;
        }
        let on_disk =
            || entries::take(repo, &repo.private_index()?, paths, Version::WorkTree, tree);
        let is_shared = !is_whole && Hooks::has_any(repo, &[HookName::PreCommit]);
        let before = is_shared.then(on_disk).transpose()?;
        hooks.call(HookName::PreCommit, &[], Some(&index))?;
        let mut passed = entries::over(repo, tree, paths, &Hooks::changes(&index, &offered)?)?;
        if let Some(before) = before.filter(|_| passed != offered) {
            refuse_swept_hunks(&offered, &passed, (&before, &on_disk()?))?;
        }
        if is_whole {
            // A formatter may rewrite a file and not stage it.
            let unstaged = paths.iter().filter(|path| passed.get(path) == offered.get(path));
            let unstaged = unstaged.cloned().collect();
            let mut now = entries::take(repo, &index.index, &unstaged, Version::WorkTree, tree)?;
            now.retain(|path, entry| entry.is_some() && offered.get(path) != Some(entry));
            if !now.is_empty() {
                self.console.warn(&format!(
                    "{} changed while the pre-commit hook ran, and is committed with that change",
                    text::some_of(now.keys())
                ));
            }
            passed.extend(now);
        }
        let changes = entries::changes(repo, tree, &passed)?;
        let message = composer.compose(Some((hooks, &index)), &changes, self.console)?;
        Ok(Checked { offered, passed, message })
    }

    /// Brings `index` to what is committed. That is what the hooks passed, whatever came since.
    pub(super) fn settle(
        &self,
        index: &Index<'_>,
        checked: Option<&Checked>,
        base: Oid,
    ) -> Result<Files> {
        let Self { repo, paths, .. } = self;
        let now = self.take(index, base)?;
        let Some(Checked { offered, passed, .. }) = checked else {
            return entries::changes(repo, base, &now);
        };
        let committed = |tree| entries::over(repo, tree, paths, &Files::new());
        if committed(base)? != committed(repo.tree_of(self.start.commit)?)? {
            return Err(head_moved());
        }
        // Hunks that were staged meanwhile may be nowhere else.
        let may_replace = |path: &RepoPath| {
            self.request.version == Version::WorkTree || now.get(path) == offered.get(path)
        };
        let mut behind = passed.clone();
        behind.retain(|path, entry| now.get(path) != Some(entry) && may_replace(path));
        index.set(&behind)?;
        entries::changes(repo, base, passed)
    }
}
