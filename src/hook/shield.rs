//! Keeping a `pre-commit` hook that stashes or resets away from other writers' files.
//!
//! pre-commit and prek take every unstaged edit out of the checkout while they run. lint-staged
//! resets the checkout when a task fails, and puts back what was there when it began. Git passes over
//! a file that is marked skip-worktree, so the hooks' index has that mark on all but our own. Other
//! hooks see the whole checkout, as they do under git.

use std::collections::BTreeSet;
use std::path::Path;

use super::manager::{LEFTHOOK_FILES, PRE_COMMIT_FILES};
use super::{earlier_dir, text_of};
use crate::error::Result;
use crate::path::RepoPath;
use crate::repo::{Files, HookIndex, HookName, Repo};
use crate::{store, text};

/// What a script or a `package.json` holds if it may run such a tool. The hooks that pre-commit and
/// prek install run `hook-impl`.
const STASHING_COMMANDS: [&str; 5] =
    ["lint-staged", "nano-staged", "hook-impl", "pre-commit run", "prek run"];
/// How the names of their configuration files start.
const STASHING_FILES: [&str; 3] = [".lintstagedrc", "lint-staged.config.", ".nano-staged."];

/// The text of each script that makes up the hook, as far as they are known.
fn scripts(repo: &Repo) -> String {
    let name = HookName::PreCommit.as_str();
    // husky's own scripts are in `.husky/_`, and the project's one folder up.
    let folders = [repo.hooks_dir.clone(), earlier_dir(&repo.hooks_dir), repo.hooks_dir.join("..")];
    let files = folders.iter().map(|folder| folder.join(name));
    let files = files.chain(LEFTHOOK_FILES.iter().map(|file| repo.root.join(file)));
    let configured = repo.configured_hooks(HookName::PreCommit).into_iter().map(str::to_owned);
    Vec::from_iter(files.map(|file| text_of(&file)).chain(configured)).join("\n")
}

fn stashes(text: &str) -> bool {
    STASHING_COMMANDS.iter().any(|command| text.contains(command))
}

fn configures_a_stashing_tool(folder: &Path) -> bool {
    let is_config = |file: &Path| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        STASHING_FILES.iter().any(|start| name.starts_with(start))
    };
    stashes(&text_of(&folder.join("package.json")))
        || store::list(folder).is_ok_and(|files| files.iter().any(|file| is_config(file)))
}

/// What the scripts `git add` by name. That would fail on a hidden file, even an unchanged one.
fn staged_by(scripts: &str) -> Vec<RepoPath> {
    let commands = scripts.split(['\n', ';', '&', '|']);
    let arguments = commands.filter_map(|command| Some(command.split_once("git add ")?.1));
    arguments.flat_map(text::command_words).filter_map(RepoPath::new).collect()
}

/// Whether the hook may run lint-staged or its like on these files.
pub(super) fn may_run_lint_staged<'a>(
    repo: &Repo,
    files: impl Iterator<Item = &'a RepoPath>,
) -> bool {
    let folders = BTreeSet::from_iter(files.flat_map(RepoPath::folders).chain([Path::new("")]));
    text::pattern("(lint|nano)-staged").is_match(&scripts(repo))
        || folders.iter().any(|folder| configures_a_stashing_tool(&repo.root.join(folder)))
}

pub(super) fn hide_other_files(repo: &Repo, hooks: &mut HookIndex<'_>, own: &Files) -> Result<()> {
    let scripts = scripts(repo);
    // With nothing to stash, a script's `git stash pop` would take an older stash.
    let stashes_by_hand = scripts.contains("git stash") && !hooks.changes()?.is_empty();
    let is_needed = stashes_by_hand
        || stashes(&scripts)
        || PRE_COMMIT_FILES.iter().any(|name| repo.root.join(name).exists())
        || may_run_lint_staged(repo, own.keys());
    if !is_needed {
        return Ok(());
    }
    let staged = staged_by(&scripts);
    // lint-staged does not read settings that are hidden, and would check nothing.
    let folders =
        BTreeSet::from_iter(own.keys().flat_map(RepoPath::folders).chain([Path::new("")]));
    let configures_it = |path: &RepoPath| {
        let (name, folder) = (path.file_name(), path.folders().next().unwrap_or(Path::new("")));
        folders.contains(folder)
            && (STASHING_FILES.iter().any(|start| name.starts_with(start.as_bytes()))
                || (name.starts_with(b"package.") && stashes(&text_of(&repo.file(path)))))
    };
    hooks.index.hide_all_but(|path| {
        own.contains_key(path)
            || configures_it(path)
            || staged.iter().any(|it| path.as_path().starts_with(it.as_path()))
    })
}
