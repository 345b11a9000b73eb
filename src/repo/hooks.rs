//! Running the repository's own hooks as `git commit -- FILE` would.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::identity::Role;
use super::lock::COMMIT_LOCK_VARIABLE;
use super::rewriting::as_lines;
use super::{Files, Head, Ident, Index, Oid, Repo, Rewritten};
use crate::error::Result;
use crate::process::{Exec, os};
use crate::store;

/// Holds the path of the index that our own commit shows to its hooks.
const OWN_COMMIT: &str = "GIT_FIX_COMMIT";
const MESSAGE_FILE: &str = "COMMIT_EDITMSG";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookName {
    PreCommit,
    PrepareCommitMsg,
    CommitMsg,
    PostCommit,
    PreRebase,
    PostRewrite,
    ReferenceTransaction,
}

impl HookName {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::PreCommit => "pre-commit",
            Self::PrepareCommitMsg => "prepare-commit-msg",
            Self::CommitMsg => "commit-msg",
            Self::PostCommit => "post-commit",
            Self::PreRebase => "pre-rebase",
            Self::PostRewrite => "post-rewrite",
            Self::ReferenceTransaction => "reference-transaction",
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

/// What hooks are told of a commit through their environment.
#[derive(Debug, Clone, Copy, Default)]
pub struct CommitFacts<'a> {
    /// `None` is the user, now.
    pub author: Option<&'a Ident>,
    pub opens_editor: bool,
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
        self.head_for_hooks = head.branch().map(|_| head.clone());
    }

    /// Git, with the hooks turned off that are files and those that are configured.
    pub(super) fn git_without_hooks(&self) -> Exec {
        let hooks = self.settings.all().filter(|(key, _)| key.starts_with("hook."));
        let hooks = hooks.filter_map(|(key, _)| key.strip_suffix(".command"));
        let off = hooks.flat_map(|hook| ["-c".into(), format!("{hook}.enabled=false")]);
        self.git(["-c", "core.hooksPath=/dev/null"]).args(off)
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

    /// `COMMIT_EDITMSG`, by the name that git gives to hooks, which run at the root.
    pub fn message_file_for_hooks(&self) -> PathBuf {
        self.as_hooks_know(&self.git_dir.join(MESSAGE_FILE)).into()
    }

    fn as_hooks_know<'p>(&self, file: &'p Path) -> &'p Path {
        let is_usual = self.git_dir == self.root.join(".git");
        file.strip_prefix(&self.root).ok().filter(|_| is_usual).unwrap_or(file)
    }

    /// Puts a message where hooks look for it, once no `git commit` that holds the index needs the
    /// file. Gives the file.
    pub fn show_message_to_hooks(&self, message: &[u8]) -> Result<PathBuf> {
        self.wait_for_index()?;
        let file = self.git_dir.join(MESSAGE_FILE);
        store::write(&file, message).map(|()| file)
    }

    fn with_commit(&self, exec: Exec, facts: CommitFacts<'_>) -> Result<Exec> {
        let author = self.author_or_user(facts.author)?;
        Ok(author
            .export(Role::Author, exec)
            .env(COMMIT_LOCK_VARIABLE, self.commit_lock_value(std::process::id())))
    }

    /// `git hook run`, up to the hook's name. It starts in the user's folder, for `GIT_PREFIX`.
    fn hook_runner(&self, index: Option<&HookIndex<'_>>, facts: CommitFacts<'_>) -> Result<Exec> {
        let mut borrowed = OsString::from("core.hooksPath=");
        borrowed.push(&self.hooks_dir);
        let hidden = index.and_then(|it| it.index.setting).map(OsString::from);
        let settings = self.borrows_hooks.then_some(borrowed).into_iter().chain(hidden);
        let run = self.git(settings.flat_map(|setting| ["-c".into(), setting]));
        let run = run.args(["hook", "run", "--ignore-missing"]).dir(&self.nearest_dir());
        let Some(head) = &self.head_for_hooks else { return self.with_commit(run, facts) };
        let stand_in = self.stand_in("on-branch", head)?;
        // It is there already after the first time.
        let _ = os::symlink(self.git_dir.join(MESSAGE_FILE), stand_in.dir.join(MESSAGE_FILE));
        self.with_commit(stand_in.enter(run), facts)
    }

    /// `index` is that of the commit being made, for the hooks that run before it.
    pub fn hook<S: AsRef<OsStr>>(
        &self,
        name: HookName,
        args: impl IntoIterator<Item = S>,
        index: Option<&HookIndex<'_>>,
        facts: CommitFacts<'_>,
    ) -> Result<Exec> {
        let run = self.hook_runner(index, facts)?.args([name.as_str(), "--"]).args(args);
        let run = if facts.opens_editor { run } else { run.env("GIT_EDITOR", ":") };
        Ok(match index.map(|hooks| hooks.index.file()) {
            Some(index) => run.env("GIT_INDEX_FILE", index).env(OWN_COMMIT, index),
            None => run.env("GIT_INDEX_FILE", self.as_hooks_know(&self.index_file)),
        })
    }

    /// The `pre-commit` hook, shown a commit of `index` as though HEAD were `head`.
    pub fn pre_commit_on(&self, head: Oid, index: &HookIndex<'_>) -> Result<Exec> {
        let hook = self.hook(HookName::PreCommit, [""; 0], Some(index), CommitFacts::default())?;
        Ok(self.stand_in("stand-in", &Head::detached(head))?.enter(hook))
    }

    /// Git's editor on `file`, in the environment that `git commit` gives it.
    pub fn message_editor(
        &self,
        editor: &str,
        file: &Path,
        index: &HookIndex<'_>,
        facts: CommitFacts<'_>,
    ) -> Result<Exec> {
        let edit =
            Exec::shell(editor).arg(file).dir(&self.root).env("GIT_PREFIX", self.prefix.join(""));
        let author = self.author_or_user(facts.author)?;
        Ok(author.export(Role::Author, edit).env("GIT_INDEX_FILE", index.index.file()))
    }

    /// Lets the notes of an amended commit follow it, as `notes.rewriteRef` says.
    pub fn copy_notes_after_amend(&self, old: Oid, new: Oid) -> Result<()> {
        let copy = self.git(["notes", "copy", "--for-rewrite=amend"]);
        copy.input(format!("{old} {new}\n")).output().map(drop)
    }

    /// `command` is `amend` or `rebase`.
    pub fn post_rewrite_hook(
        &self,
        command: &str,
        commits: &[Rewritten],
        facts: CommitFacts<'_>,
    ) -> Result<Exec> {
        let (name, input) = (HookName::PostRewrite.as_str(), self.store.local.join("rewritten"));
        store::write(&input, as_lines(commits).as_bytes())?;
        if self.version()? >= (2, 40) {
            let run = self.hook_runner(None, facts)?.arg("--to-stdin").arg(input);
            return Ok(run.args([name, "--", command]));
        }
        // Before that, `git hook run` cannot pass input.
        let run = Exec::new("sh").args(["-c", r#""$0" "$2" <"$1""#]);
        let run = run.args([self.hooks_dir.join(name), input]).arg(command).dir(&self.root);
        self.with_commit(run.env("GIT_PREFIX", self.prefix.join("")), facts)
    }

    /// Whether the hook that is running belongs to a commit of ours, which is checked already.
    pub fn in_own_commit() -> bool {
        let own = std::env::var_os(OWN_COMMIT);
        own.is_some() && own == std::env::var_os("GIT_INDEX_FILE")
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
