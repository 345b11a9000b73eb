//! Python in a worktree, with the packages that are installed for the checkout.
//!
//! A virtual environment in the checkout gets a counterpart that reads its packages and has a folder
//! of its own to install into, so no `pip install` or `uv sync` in the worktree can change the user's.
//! Wherever an environment lies, `sitecustomize.py` turns its editable installs to the worktree.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::dependencies::Planner;
use super::placed::Item;
use crate::error::{Context as _, Result};
use crate::process::{Environment, Exec, os};
use crate::repo::Repo;
use crate::store;

const MOST_SCRIPT_BYTES: u64 = 64 * 1024;

pub(super) fn is_environment(folder: &Path) -> bool {
    ["pyvenv.cfg", "conda-meta"].iter().any(|marker| folder.join(marker).exists())
}

/// For the virtual environment in this folder of the checkout.
pub(super) fn add_environment(planner: &mut Planner<'_>, venv: &Path) {
    for child in planner.children(venv) {
        if child.ends_with("bin") {
            planner.children(&child).iter().for_each(|program| add_program(planner, venv, program));
        } else if child.ends_with("lib") {
            for version in planner.children(&child) {
                let packages = version.join("site-packages");
                let path = serde_json::json!(planner.from.join(&packages).to_string_lossy());
                let line = format!("import site; site.addsitedir({path})\n");
                planner.put(&packages.join("git-fix.pth"), Item::Text(line.into(), 0o644));
            }
        } else {
            planner.add_one(&child);
        }
    }
}

/// A script names its environment's interpreter by the whole path.
fn add_program(planner: &mut Planner<'_>, venv: &Path, program: &Path) {
    let source = planner.from.join(program);
    let found = source.symlink_metadata().ok().filter(std::fs::Metadata::is_file);
    let small = found.as_ref().filter(|found| found.len() <= MOST_SCRIPT_BYTES);
    match small.zip(small.and_then(|_| std::fs::read_to_string(&source).ok())) {
        Some((found, script)) => {
            let [old, new] = [planner.from, planner.to].map(|root| root.join(venv));
            let script = script.replace(&*old.to_string_lossy(), &new.to_string_lossy());
            planner.put(program, Item::Text(script.into(), os::mode(found)));
        }
        None if found.is_some() && !is_python(program) => planner.put(program, Item::Link(source)),
        None => planner.add_one(program),
    }
}

fn is_python(program: &Path) -> bool {
    program.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"python"))
}

/// The environments that the checkout's commands run in.
pub(super) struct Environments {
    /// The one that is activated, or that poetry keeps elsewhere under the checkout's path.
    active: Option<PathBuf>,
}

impl Environments {
    pub fn find(checkout: &Repo) -> Self {
        let root = &checkout.root;
        let of_poetry = || {
            let is_elsewhere = root.join("poetry.lock").exists() && !root.join(".venv").exists();
            let ask = is_elsewhere.then(|| Exec::new("poetry").args(["env", "info", "--path"]))?;
            ask.dir(root).line().ok().map(PathBuf::from).filter(|it| is_environment(it))
        };
        Self { active: env::var_os("VIRTUAL_ENV").map(PathBuf::from).or_else(of_poetry) }
    }

    /// For a worktree that has its dependencies. A path into the checkout leads there instead.
    pub fn variables(&self, checkout: &Path, worktree: &Repo) -> Result<Environment> {
        let redirected = |path: PathBuf| {
            let real = path.canonicalize().unwrap_or_default();
            let inside = path.strip_prefix(checkout).or(real.strip_prefix(checkout));
            let there = inside.ok().map(|inside| worktree.root.join(inside));
            there.filter(|there| path.is_absolute() && there.exists()).unwrap_or(path)
        };
        let list = |first: Option<PathBuf>, name| -> Result<OsString> {
            let inherited = env::var_os(name).filter(|paths| !paths.is_empty());
            let inherited = inherited.iter().flat_map(env::split_paths).map(redirected);
            env::join_paths(first.into_iter().chain(inherited)).cannot("set", name)
        };
        let hook = worktree.root.with_file_name("python");
        store::write(&hook.join("sitecustomize.py"), include_bytes!("sitecustomize.py"))?;
        let mut variables = vec![
            ("GIT_FIX_CHECKOUT", checkout.into()),
            ("GIT_FIX_WORKTREE", worktree.root.clone().into()),
            ("PYTHONPATH", list(Some(hook), "PYTHONPATH")?),
            ("PATH", list(None, "PATH")?),
        ];
        variables.extend(self.active.clone().map(|it| ("VIRTUAL_ENV", redirected(it).into())));
        // `uv run` would install everything again, or point an environment that is shared at us.
        if checkout.join(".venv").exists() || env::var_os("UV_PROJECT_ENVIRONMENT").is_some() {
            variables.push(("UV_NO_SYNC", "1".into()));
        }
        Ok(variables)
    }
}
