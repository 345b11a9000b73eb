//! Installing and removing the guard. Nothing outside the repository is written, and
//! `core.hooksPath` is never changed.

use std::fs;
use std::path::Path;

use super::{
    GUARD_HOOKS, Manager, SHIM, SHIM_MARK, earlier_dir, has_config_hooks, is_shim, manager, text_of,
};
use crate::error::{Context as _, Error, Result};
use crate::process::os;
use crate::repo::{HookName, Repo};
use crate::{store, text};

#[derive(Debug)]
pub enum Installed {
    /// With the hooks that were there before, which still run.
    Shims(Vec<HookName>),
    Config,
    /// Nothing is live until the user adds the manager's entries.
    Manager(Manager),
}

fn section(name: HookName) -> String {
    format!("hook.git-fix-{name}")
}

fn is_there(file: &Path) -> bool {
    file.symlink_metadata().is_ok()
}

pub fn install(repo: &Repo, binary: &Path) -> Result<Installed> {
    if let Some(manager) = Manager::of(repo) {
        return Ok(Installed::Manager(manager));
    }
    let binary = text::shell_word(&binary.to_string_lossy());
    let is_foreign =
        |&name: &HookName| is_there(&repo.hooks_dir.join(name.as_str())) && !is_shim(repo, name);
    let earlier: Vec<_> = GUARD_HOOKS.into_iter().filter(is_foreign).collect();
    let in_git_dir = repo.hooks_dir.starts_with(&repo.common_dir);
    // In the work tree, moving a hook aside would be a change for the whole team to commit.
    if !(in_git_dir || repo.hooks_dir.starts_with(&repo.root) && earlier.is_empty()) {
        return install_in_config(repo, &binary);
    }
    for name in &earlier {
        move_aside(repo, *name)?;
    }
    for name in GUARD_HOOKS {
        let file = repo.hooks_dir.join(name.as_str());
        store::write(
            &file,
            SHIM.replace("@HOOK@", name.as_str()).replace("@BINARY@", &binary).as_bytes(),
        )?;
        os::set_mode(&file, 0o755).cannot("write", file.display())?;
    }
    Ok(Installed::Shims(earlier))
}

fn move_aside(repo: &Repo, name: HookName) -> Result<()> {
    let dir = earlier_dir(&repo.hooks_dir);
    let (from, to) = (repo.hooks_dir.join(name.as_str()), dir.join(name.as_str()));
    if is_there(&to) {
        return Err(Error::refused(
            "hook-conflict",
            format!(
                "{} has replaced the guard, and an earlier hook is still in {}",
                from.display(),
                to.display()
            ),
        )
        .hint("merge the two or remove one, then run `git fix hook install` again"));
    }
    store::make_dir(&dir)?;
    // The moved hook finds its helpers beside it, as before.
    for other in store::list(&repo.hooks_dir)? {
        let (Some(file), Some(folder)) = (other.file_name(), repo.hooks_dir.file_name()) else {
            continue;
        };
        let is_helper = !GUARD_HOOKS.iter().any(|name| file == name.as_str())
            && other.extension().is_none_or(|e| e != "sample");
        if is_helper && !is_there(&dir.join(file)) {
            os::symlink(Path::new("..").join(folder).join(file), dir.join(file))
                .cannot("link", other.display())?;
        }
    }
    fs::rename(&from, &to).cannot("move", from.display())
}

fn install_in_config(repo: &Repo, binary: &str) -> Result<Installed> {
    if !has_config_hooks(repo) {
        let problem = format!(
            "hooks are in {}, which is not this clone's alone, and git before 2.54 cannot add a hook beside them",
            repo.hooks_dir.display()
        );
        let refusal = Error::refused("hooks-elsewhere", problem)
            .hint("upgrade git, or add a line to each of these hooks yourself:");
        return Err(GUARD_HOOKS.into_iter().fold(refusal, |refusal, name| {
            refusal.hint(format!("  {name}: {} || exit", manager::command(name, "\"$1\"")))
        }));
    }
    for name in GUARD_HOOKS {
        let gone = format!(
            "error: git-fix is gone; remove its guard with: git config --remove-section {}",
            section(name)
        );
        let command = format!(
            "[ -x {binary} ] || {{ echo '{gone}' >&2; exit 1; }}; {binary} hook run {name} --"
        );
        repo.configure(&format!("{}.command", section(name)), &command)?;
        repo.configure(&format!("{}.event", section(name)), name.as_str())?;
    }
    Ok(Installed::Config)
}

/// Puts earlier hooks back as they were. Says whether there was a guard to remove.
pub fn uninstall(repo: &Repo) -> Result<bool> {
    // `core.hooksPath` may have been set since.
    let mut removed = remove_shims(&repo.common_dir.join("hooks"))?;
    if [&repo.common_dir, &repo.root].iter().any(|own| repo.hooks_dir.starts_with(own)) {
        removed |= remove_shims(&repo.hooks_dir)?;
    }
    for name in GUARD_HOOKS {
        removed |= repo.unconfigure(&section(name))?;
    }
    Ok(removed)
}

fn remove_shims(hooks_dir: &Path) -> Result<bool> {
    let dir = earlier_dir(hooks_dir);
    let mut removed = false;
    for name in GUARD_HOOKS {
        let earlier = dir.join(name.as_str());
        let places = [name.to_string(), format!("{name}.legacy")].map(|file| hooks_dir.join(file));
        for shim in places.iter().filter(|file| text_of(file).contains(SHIM_MARK)) {
            removed = true;
            if is_there(&earlier) { fs::rename(&earlier, shim) } else { fs::remove_file(shim) }
                .cannot("remove", shim.display())?;
        }
    }
    if GUARD_HOOKS.iter().all(|name| !is_there(&dir.join(name.as_str()))) {
        for link in store::list(&dir)?.iter().filter(|file| file.is_symlink()) {
            store::remove(link)?;
        }
        // It stays if a hook has left something of its own there.
        let _ = fs::remove_dir(&dir);
    }
    Ok(removed)
}
