//! `git fix hook`: installing the guard, its status, and the entry point of the shims.

use std::ffi::OsString;
use std::path::Path;

use serde_json::json;

use super::guard_state::State;
use super::{App, Exit};
use crate::config::{self, Scope};
use crate::console::Console as _;
use crate::error::{Context as _, Error, Result};
use crate::hook::{self, GUARD_HOOKS, Installed, Manager};
use crate::repo::Repo;
use crate::workflow::guard;

/// Install or inspect the guard against unscoped commits
///
/// The guard refuses a commit that names no paths, even with `--no-verify`. With the scope `shared`,
/// a person who is alone in the checkout commits as usual. It stops accidents, not a determined person.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git fix hook install --scope paths")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add the guard to this clone; hooks that are there keep running
    #[command(after_help = "Example:\n  git fix hook install --scope shared")]
    Install {
        /// Which commits it accepts [default: as configured; else it asks, or takes paths]
        #[arg(long)]
        scope: Option<Scope>,
        /// Allow commits only in linked worktrees
        #[arg(long)]
        require_worktree: bool,
        /// Allow commits in the primary checkout again
        #[arg(long, conflicts_with = "require_worktree")]
        no_require_worktree: bool,
    },
    /// Remove the guard, and put earlier hooks back
    #[command(after_help = "Example:\n  git fix hook uninstall")]
    Uninstall,
    /// Say which protections are live, and name the gaps
    #[command(after_help = "Example:\n  git fix hook status")]
    Status,
    /// Check the commit that is being made; for hooks and hook managers
    #[command(after_help = "Example:\n  git fix hook run pre-commit")]
    Run {
        /// The hook that is running
        #[arg(value_parser = GUARD_HOOKS.map(crate::repo::HookName::as_str))]
        hook: String,
        /// The hook's own arguments
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
}

/// `None` for the default, which is not saved, so that a team's later choice applies.
fn ask_for_scope(app: &App) -> Result<Option<Scope>> {
    app.ui.note("paths   every commit must name its files; a plain `git commit` is always refused");
    app.ui.note("shared  the same for coding agents, and while another writer has claims; alone, you commit as usual");
    loop {
        match app.ui.ask("Which scope, paths or shared [paths]")?.trim().to_lowercase() {
            answer if "paths".starts_with(&answer) => return Ok(None),
            answer if "shared".starts_with(&answer) => return Ok(Some(Scope::Shared)),
            _ => {}
        }
    }
}

fn install(
    app: &App,
    repo: &Repo,
    scope: Option<Scope>,
    require_worktree: Option<bool>,
) -> Result<()> {
    let is_open = || !app.ui.json && app.ui.can_ask() && !config::sets_guard_scope(repo);
    let scope = if scope.is_none() && is_open() { ask_for_scope(app)? } else { scope };
    let installed = hook::install(repo, &std::env::current_exe().cannot("find", "this program")?)?;
    let mut keys = serde_yaml::Mapping::new();
    keys.extend(scope.map(|scope| ("scope".into(), scope.to_string().into())));
    keys.extend(require_worktree.map(|is_on| ("require-worktree".into(), is_on.into())));
    if !keys.is_empty() {
        config::set_guard_keys(repo, keys)?;
    }
    // Git's settings were read before the guard may have entered them.
    let state = State::of(&app.repo()?)?;
    let mut json = state.json();
    let mut text = state.headline() + "\n";
    match installed {
        Installed::Manager(manager) if !state.live => {
            app.ui.note(&format!(
                "{manager} manages this clone's hooks, so the guard is not live until you add this:"
            ));
            if manager == Manager::Husky {
                app.ui
                    .hint("make it the first line of each file, so that an editor shows a refusal");
            }
            text = manager.entries();
            json["entries"] = text.clone().into();
        }
        Installed::Shims(earlier) => earlier
            .iter()
            .for_each(|name| app.ui.note(&format!("your {name} hook still runs, after the guard"))),
        Installed::Config => app
            .ui
            .note("it is in this clone's git configuration, which a git older than 2.54 ignores"),
        Installed::Manager(_) => {}
    }
    app.ui.result(&json, || text)?;
    state.setup_gaps.iter().filter(|_| state.live).for_each(|gap| app.ui.warn(gap));
    match state.config.scope {
        Scope::Paths | Scope::Publish => app.ui.hint("an editor's commit button names no paths and is refused; `--scope shared` allows it while you work alone"),
        Scope::Shared => app.ui.hint("have agents claim their files, so that your own plain commits are refused while they work"),
        Scope::Claims => app.ui.hint("plain commits, as from an editor's commit button, pass unless they hold another writer's file"),
        Scope::Warn | Scope::Off => {}
    }
    Ok(())
}

fn uninstall(app: &App, repo: &Repo) -> Result<()> {
    let removed = hook::uninstall(repo)?;
    // Git's settings were read before the guard may have left them.
    let repo = &app.repo()?;
    if hook::is_live(repo) {
        let owner = Manager::of(repo).map_or("a hook script".into(), |manager| manager.to_string());
        return Err(Error::refused("still-live", format!("{owner} still runs the guard"))
            .hint("remove the entries that mention git-fix there"));
    }
    if State::of(repo)?.config.require_worktree {
        app.ui.note("guard.require-worktree is still set, and `publish` and `walk` keep to it");
        app.ui.hint("`git fix hook install --no-require-worktree` lifts it for this clone");
    }
    app.ui.result(&json!({"removed": removed}), || {
        if removed { "the guard is removed\n" } else { "the guard was not installed\n" }.into()
    })
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        match &self.action {
            Action::Install { scope, require_worktree, no_require_worktree } => {
                let is_named = *require_worktree || *no_require_worktree;
                install(app, &app.repo()?, *scope, is_named.then_some(*require_worktree))?
            }
            Action::Uninstall => uninstall(app, &app.repo()?)?,
            Action::Status => {
                let state = State::of(&app.repo_to_read()?)?;
                app.ui.result(&state.json(), || state.text())?;
            }
            Action::Run { hook, arguments } => {
                for name in GUARD_HOOKS
                    .into_iter()
                    .filter(|name| name.as_str() == hook && guard::is_needed(*name))
                {
                    let mut repo = app.repo()?;
                    // Hooks run at the root, and a hint must work where the user is.
                    repo.prefix = std::env::var_os("GIT_PREFIX").map_or(repo.prefix, Into::into);
                    guard::check(&repo, &app.ui, name, arguments.first().map(Path::new))?;
                }
            }
        }
        Ok(Exit::Done)
    }
}
