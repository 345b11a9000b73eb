//! Python in a worktree, with the packages that are installed for the checkout.
//!
//! `sitecustomize.py` turns editable installs to the worktree. Any Python finds it on `PYTHONPATH`,
//! and a virtual environment of ours runs it even in a process that has lost that variable.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::placed::{Item, Plan};
use super::planner::{PTH, Packages, Planner};
use crate::error::{Context as _, Result};
use crate::process::{Environment, Exec};
use crate::repo::Repo;

/// In a worktree's side folder.
const HOOK: &str = "hook";
const ACTIVE: &str = "venv";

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
            ask.dir(root).line().ok().map(PathBuf::from)
        };
        let active = env::var_os("VIRTUAL_ENV").map(PathBuf::from).or_else(of_poetry);
        let active = active.filter(|venv| venv.join("pyvenv.cfg").is_file());
        Self { active: active.and_then(|venv| venv.canonicalize().ok()) }
    }

    fn outside(&self, checkout: &Path) -> Option<&Path> {
        self.active.as_deref().filter(|venv| !venv.starts_with(checkout))
    }

    /// Adds what goes into the worktree's `side` folder, and has each environment run the hook.
    pub fn complete(&self, plan: &mut Plan, checkout: &Path, worktree: &Path, side: &Path) {
        if let Some(venv) = self.outside(checkout) {
            let counterpart = side.join(ACTIVE);
            let mut planner = Planner::new(venv, &counterpart, Packages::Linked);
            planner.add_entry(Path::new(""));
            plan.extend(planner.plan);
        }
        let hook = side.join(HOOK).join("sitecustomize.py");
        let literal = |path: &Path| json!(path.to_string_lossy()).to_string();
        for (_, item) in plan.iter_mut().filter(|(path, _)| path.ends_with(PTH)) {
            if let Item::Text(text, _) = item {
                let run =
                    "exec(compile(open(hook, 'rb').read(), hook, 'exec'), {'__name__': 'git_fix'})";
                text.extend(format!("import sys; hook = {}; {run}\n", literal(&hook)).bytes());
            }
        }
        let roots = format!("ROOTS = ({}, {})", literal(checkout), literal(worktree));
        let source = include_str!("sitecustomize.py").replacen(r#"ROOTS = ("", "")"#, &roots, 1);
        plan.push((hook, Item::Text(source.into(), 0o644)));
    }

    /// For a worktree that has its dependencies. A path into the checkout, or into the active
    /// environment, leads to its counterpart instead.
    pub fn variables(&self, checkout: &Path, worktree: &Path, side: &Path) -> Result<Environment> {
        let active = self.outside(checkout).map(|venv| (venv, side.join(ACTIVE)));
        let pairs = Vec::from_iter([(checkout, worktree.to_owned())].into_iter().chain(active));
        let redirected = |path: PathBuf| {
            let real = path.canonicalize().unwrap_or_default();
            let there = pairs.iter().find_map(|(old, new)| {
                let inside = path.strip_prefix(old).or(real.strip_prefix(old)).ok()?;
                Some(PathBuf::from_iter(&new.join(inside)))
            });
            there.filter(|there| path.is_absolute() && there.exists()).unwrap_or(path)
        };
        let list = |first: Option<PathBuf>, name| -> Result<OsString> {
            let inherited = env::var_os(name).filter(|paths| !paths.is_empty());
            let inherited = inherited.iter().flat_map(env::split_paths).map(redirected);
            env::join_paths(first.into_iter().chain(inherited)).cannot("set", name)
        };
        let mut variables = vec![
            ("PYTHONPATH", list(Some(side.join(HOOK)), "PYTHONPATH")?),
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
