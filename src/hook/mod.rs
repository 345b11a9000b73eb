//! Git's hooks: running the repository's own around a commit of ours, putting the guard in place,
//! and finding out whether it is there. The guard's rules are in `policy`.

mod install;
mod manager;
mod message;
mod run;
mod shield;

pub use install::{Installed, install, uninstall};
pub use manager::Manager;
pub use run::{HookEnd, Hooks};

use std::path::{Path, PathBuf};

use crate::repo::{HookName, Repo};

/// `pre-commit` refuses early, `prepare-commit-msg` is the one that `--no-verify` does not skip,
/// and `commit-msg` sees the message after the editor.
pub const GUARD_HOOKS: [HookName; 3] =
    [HookName::PreCommit, HookName::PrepareCommitMsg, HookName::CommitMsg];

const SHIM: &str = include_str!("../../hooks/shim.sh");
const SHIM_MARK: &str = "# git-fix guard shim";

fn text_of(file: &Path) -> String {
    let bytes = crate::store::read_up_to(file, crate::config::MAX_BYTES).ok().flatten();
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

fn is_shim(repo: &Repo, name: HookName) -> bool {
    text_of(&repo.hooks_dir.join(name.as_str())).contains(SHIM_MARK)
}

/// Hooks that the shims took the place of. The folder is beside the hooks' own, so that each keeps
/// its name and its relative paths.
fn earlier_dir(hooks_dir: &Path) -> PathBuf {
    hooks_dir.with_added_extension("before-git-fix")
}

/// Whether a script or a command line has the guard check a commit in this hook.
fn calls_guard(text: &str, name: HookName) -> bool {
    let call = format!(" hook run {name}");
    text.lines().any(|line| {
        !line.trim_start().starts_with('#') && line.contains("fix") && line.contains(&call)
    })
}

/// Whether this hook does anything but guard.
pub fn has_other_work(repo: &Repo, name: HookName) -> bool {
    let by_file = repo.has_hook_file(name)
        && (!is_shim(repo, name) || earlier_dir(&repo.hooks_dir).join(name.as_str()).exists());
    by_file || repo.configured_hooks(name).iter().any(|command| !calls_guard(command, name))
}

/// How the guard comes to run in a hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Shim,
    Script,
    Config,
    Manager(Manager),
}

impl std::fmt::Display for Route {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Shim => f.write_str("its own shim"),
            Self::Script => f.write_str("a hook script"),
            Self::Config => f.write_str("git's configuration"),
            Self::Manager(manager) => manager.fmt(f),
        }
    }
}

pub fn route(repo: &Repo, name: HookName) -> Option<Route> {
    if repo.has_hook_file(name) {
        let script = text_of(&repo.hooks_dir.join(name.as_str()));
        // pre-commit moves a hook that it finds to this name, and still runs it.
        let legacy = || text_of(&repo.hooks_dir.join(format!("{name}.legacy")));
        if script.contains(SHIM_MARK) || legacy().contains(SHIM_MARK) {
            return Some(Route::Shim);
        }
        if calls_guard(&script, name) {
            return Some(Route::Script);
        }
        if let Some(manager) = Manager::of(repo).filter(|manager| manager.calls_guard(repo, name)) {
            return Some(Route::Manager(manager));
        }
    }
    let through = |command: &str| {
        let by_prek =
            command.contains(manager::PREK_COMMAND) && Manager::Prek.calls_guard(repo, name);
        let by_prek = by_prek.then_some(Route::Manager(Manager::Prek));
        by_prek.or(calls_guard(command, name).then_some(Route::Config))
    };
    repo.configured_hooks(name).into_iter().find_map(through).filter(|_| has_config_hooks(repo))
}

fn has_config_hooks(repo: &Repo) -> bool {
    repo.version().is_ok_and(|version| version >= (2, 54))
}

pub fn is_live(repo: &Repo) -> bool {
    GUARD_HOOKS[..2].iter().any(|&name| route(repo, name).is_some())
}

/// What gets past the guard as it is installed now, besides what always does.
pub fn gaps(repo: &Repo) -> Vec<String> {
    let [early, always, message] = GUARD_HOOKS.map(|name| route(repo, name));
    let mut gaps = Vec::new();
    if early.is_none() && always.is_none() {
        return vec!["no hook runs the guard, so every commit passes".into()];
    }
    if always.is_none() {
        gaps.push(
            "prepare-commit-msg does not run the guard, so `--no-verify` gets past it".into(),
        );
    }
    if message.is_none() {
        gaps.push(
            "commit-msg does not run the guard, so an override leaves no trailer after the editor"
                .into(),
        );
    }
    if early == Some(Route::Config) {
        gaps.push(
            "a git older than 2.54, such as an editor's own, ignores hooks in the configuration"
                .into(),
        );
    }
    let is_relative = |path: &str| !path.starts_with(['/', '~']);
    if early == Some(Route::Shim) && repo.settings.get("core.hooksPath").is_some_and(is_relative) {
        gaps.push(
            "core.hooksPath is relative, so each linked worktree needs its own install".into(),
        );
    }
    if matches!(early, Some(Route::Manager(_))) && which::which("git-fix").is_err() {
        gaps.push("git-fix is not on PATH, so the hook manager's entries do nothing".into());
    }
    gaps
}
