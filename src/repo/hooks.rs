//! Running the repository's own hooks as `git commit -- FILE` would.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::lock::COMMIT_LOCK_VARIABLE;
use super::{Files, Head, Index, Oid, Repo};
use crate::error::Result;
use crate::process::{Exec, os};
use crate::store;

/// Holds the path of the index that our own commit shows to its hooks.
const OWN_COMMIT: &str = "GIT_FIX_COMMIT";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookName {
    PreCommit,
    PrepareCommitMsg,
    CommitMsg,
    PostCommit,
    PostRewrite,
}

impl HookName {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::PreCommit => "pre-commit",
            Self::PrepareCommitMsg => "prepare-commit-msg",
            Self::CommitMsg => "commit-msg",
            Self::PostCommit => "post-commit",
            Self::PostRewrite => "post-rewrite",
        }
    }
}

impl std::fmt::Display for HookName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.as_str())
    }
}

/// A tree plus the files of one commit, for hooks to look at. It keeps the shared index's stat
/// data, without which a hook's `git diff` would read every file.
pub struct HookIndex<'r> {
    pub index: Index<'r>,
    tree: Oid,
}

impl HookIndex<'_> {
    /// What a commit of it would change now.
    pub fn changes(&self) -> Result<Files> {
        self.index.staged(self.tree)
    }
}

impl Repo {
    pub fn has_hook_file(&self, name: HookName) -> bool {
        os::is_executable(&self.hooks_dir.join(name.as_str()))
    }

    /// A hook manager may keep its hooks in an ignored folder, which a new worktree lacks.
    pub fn borrow_hooks(&mut self, from: &Self) {
        if !self.hooks_dir.exists() && from.hooks_dir.exists() {
            (self.hooks_dir, self.borrows_hooks) = (from.hooks_dir.clone(), true);
        }
    }

    /// For a worktree that stands in for the checkout whose HEAD this is. Hooks ask for the branch's
    /// name, to protect it or to put it in the message.
    pub fn show_branch_to_hooks(&mut self, head: &Head) {
        self.branch_for_hooks = head.branch().map(|_| head.name.clone());
    }

    /// A git dir whose HEAD file holds `head`. `None` where HEAD is not such a file.
    fn stand_in(&self, name: &str, head: &str) -> Result<Option<PathBuf>> {
        if self.uses_reftable() {
            return Ok(None);
        }
        let dir = self.store.local.join(name);
        store::write(&dir.join("HEAD"), format!("{head}\n").as_bytes())?;
        store::write(&dir.join("commondir"), self.common_dir.as_os_str().as_encoded_bytes())?;
        Ok(Some(dir))
    }

    /// The commands of the hooks that git 2.54 and later take from the configuration.
    pub fn configured_hooks(&self, name: HookName) -> Vec<&str> {
        let events = self
            .settings
            .all()
            .filter(|(key, event)| key.starts_with("hook.") && *event == name.as_str());
        let hooks = events.filter_map(|(key, _)| key.strip_suffix(".event"));
        let enabled =
            hooks.filter(|hook| self.settings.flag(&format!("{hook}.enabled")) != Some(false));
        enabled.filter_map(|hook| self.settings.get(&format!("{hook}.command"))).collect()
    }

    /// The name by which hooks know a commit of named paths.
    fn hook_index_file(&self, pid: u32) -> PathBuf {
        self.git_dir.join(format!("next-index-{pid}.lock"))
    }

    /// Removes what a dead run of ours showed to its hooks.
    pub fn remove_hook_index_of(&self, pid: u32) -> Result<()> {
        store::remove(&self.hook_index_file(pid))
    }

    pub fn hook_index(&self, tree: Oid) -> Result<HookIndex<'_>> {
        let index = self.copy_of_index(self.hook_index_file(std::process::id()))?;
        index
            .git(["read-tree", "--reset", "-i", "--no-recurse-submodules", &tree.to_string()])
            .run()?;
        Ok(HookIndex { index, tree })
    }

    /// pre-commit and prek take every unstaged edit out of the checkout while they run, and fail
    /// if one appears. Other writers' files are hidden from them, so that those are left alone.
    pub fn shield_other_files(&self, hooks: &HookIndex<'_>, own: &Files) -> Result<()> {
        let stashes = [".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml"];
        if stashes.iter().any(|name| self.root.join(name).exists()) {
            hooks.index.hide_all_but(own)?;
        }
        Ok(())
    }

    /// `index` is that of the commit being made, for the hooks that run before it.
    pub fn hook<S: AsRef<OsStr>>(
        &self,
        name: HookName,
        args: impl IntoIterator<Item = S>,
        index: Option<&HookIndex<'_>>,
    ) -> Result<Exec> {
        let index = index.map_or(self.index_file.as_path(), |hooks| hooks.index.file());
        let mut borrowed = OsString::from("core.hooksPath=");
        borrowed.push(&self.hooks_dir);
        let options = self.borrows_hooks.then(|| ["-c".into(), borrowed]);
        let run = self.git(options.into_iter().flatten());
        let run = run.args(["hook", "run", "--ignore-missing", name.as_str(), "--"]).args(args);
        let run =
            run.env("GIT_INDEX_FILE", index).env(COMMIT_LOCK_VARIABLE, self.commit_lock_file());
        let run = if index == self.index_file { run } else { run.env(OWN_COMMIT, index) };
        let on_branch = |branch| self.stand_in("on-branch", &format!("ref: {branch}"));
        let run = match self.branch_for_hooks.as_ref().map(on_branch).transpose()?.flatten() {
            Some(dir) => run.env("GIT_DIR", dir).env("GIT_WORK_TREE", &self.root),
            None => run,
        };
        self.as_author(run.env("GIT_EDITOR", ":"), None)
    }

    /// The `pre-commit` hook, shown a commit of `index` as though HEAD were `head`. `None` where
    /// HEAD is not a file that can be stood in for.
    pub fn pre_commit_on(&self, head: Oid, index: &HookIndex<'_>) -> Result<Option<Exec>> {
        let Some(dir) = self.stand_in("stand-in", &head.to_string())? else { return Ok(None) };
        let hook = self.hook(HookName::PreCommit, [""; 0], Some(index))?;
        Ok(Some(hook.env("GIT_DIR", dir).env("GIT_WORK_TREE", &self.root)))
    }

    /// Tells notes and the `post-rewrite` hook of an amended commit. Neither can undo it.
    pub fn announce_amend(&self, old: Oid, new: Oid) -> Result<()> {
        let pair = format!("{old} {new}\n");
        self.git(["notes", "copy", "--for-rewrite=amend"]).input(pair.clone()).output()?;
        // `git hook run` cannot pass input before 2.40.
        if self.has_hook_file(HookName::PostRewrite) {
            let hook = Exec::new(self.hooks_dir.join(HookName::PostRewrite.as_str()));
            hook.arg("amend")
                .env(COMMIT_LOCK_VARIABLE, self.commit_lock_file())
                .dir(&self.root)
                .input(pair)
                .output()?;
        }
        Ok(())
    }

    /// Whether the hook that is running belongs to a commit of ours, which is checked already.
    pub fn in_own_commit() -> bool {
        let own = std::env::var_os(OWN_COMMIT);
        own.is_some() && own == std::env::var_os("GIT_INDEX_FILE")
    }

    /// Whether the commit whose hook is running names its paths.
    pub fn commit_names_paths(&self) -> bool {
        self.index_file
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"next-index-"))
    }

    /// Sets a key in the clone's own configuration.
    pub fn configure(&self, key: &str, value: &str) -> Result<()> {
        self.git(["config", "--local", "--replace-all", key, value]).run().map(drop)
    }

    /// Says whether there was such a section.
    pub fn unconfigure(&self, section: &str) -> Result<bool> {
        Ok(self.git(["config", "--local", "--remove-section", section]).output()?.succeeded())
    }
}
