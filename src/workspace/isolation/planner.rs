//! What stands in a worktree for each of the checkout's ignored files and folders.
//!
//! A folder of packages becomes a real folder with a link for each package, so a tool that empties it
//! or keeps a cache in it leaves the checkout's alone. A link back into the project, as a workspace
//! package has, leads into the worktree. Other small files are copied. Build output is never shared:
//! it may have been made from uncommitted work.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::placed::{Item, Plan};
use crate::process::os;
use crate::workspace::ignored::is_cache_or_log;
use crate::{store, text};

const PACKAGE_FOLDERS: [&str; 9] = [
    "node_modules",
    "bower_components",
    "vendor",
    "deps",
    "Pods",
    "__pypackages__",
    ".bundle",
    ".yarn",
    ".pixi",
];

/// Where package managers keep the packages that `node_modules` links to.
const STORES: [&str; 4] = [".pnpm", ".store", ".bun", ".deno"];

static BUILD_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"^(?:_?build|dist|out|obj|target|cmake-build-.*|.*\.(?:o|class)|.*[._]\w*cache)$";
    text::byte_pattern(names)
});

/// An ignored file or folder that is larger than this is not copied.
const MOST_BYTES: u64 = 32 * 1024 * 1024;
const MOST_FILES: usize = 2000;
const MOST_SCRIPT_BYTES: u64 = 64 * 1024;

pub(in crate::workspace) fn is_package_folder(path: &Path) -> bool {
    PACKAGE_FOLDERS.iter().any(|name| path.ends_with(name))
}

fn is_output(path: &Path) -> bool {
    is_cache_or_log(path)
        || path.file_name().is_some_and(|name| BUILD_OUTPUT.is_match(name.as_encoded_bytes()))
}

/// What one entry's copies have come to.
#[derive(Default)]
struct Budget {
    files: usize,
    bytes: u64,
}

impl Budget {
    fn is_spent(&self) -> bool {
        self.files > MOST_FILES || self.bytes > MOST_BYTES
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Packages {
    Linked,
    /// File by file. Node finds a package's imports from its real path, so a linked one would load
    /// the checkout's workspace packages.
    HardLinked,
    /// For a command that rewrites whatever files it finds, and would write through either kind of link.
    Copied,
}

/// Paths are from the root of either tree. What cannot be read is left out.
pub(super) struct Planner<'a> {
    from: &'a Path,
    to: &'a Path,
    packages: Packages,
    pub plan: Plan,
    pub has_workspace_package: bool,
}

pub(in crate::workspace) fn is_environment(folder: &Path) -> bool {
    ["pyvenv.cfg", "conda-meta"].iter().any(|marker| folder.join(marker).exists())
}

/// The file in a virtual environment of ours that leads to the user's packages.
pub(super) const PTH: &str = "git-fix.pth";

impl<'a> Planner<'a> {
    pub fn new(from: &'a Path, to: &'a Path, packages: Packages) -> Self {
        Self { from, to, packages, plan: Plan::new(), has_workspace_package: false }
    }

    /// Says whether anything of it is to be there.
    pub fn add_entry(&mut self, path: &Path) -> bool {
        let start = self.plan.len();
        self.add(path, &mut Budget::default());
        self.plan.len() > start
    }

    fn put(&mut self, path: &Path, item: Item) {
        self.plan.push((self.to.join(path), item));
    }

    fn children(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = store::list(&self.from.join(folder)).unwrap_or_default();
        entries.iter().filter_map(|entry| Some(folder.join(entry.file_name()?))).collect()
    }

    fn add(&mut self, path: &Path, budget: &mut Budget) {
        let source = self.from.join(path);
        let Ok(found) = source.symlink_metadata() else { return };
        if source.join("pyvenv.cfg").is_file() {
            self.add_environment(path);
        } else if source.is_dir() && (is_package_folder(path) || is_environment(&source)) {
            self.add_packages(path);
        } else if is_output(path)
            || ["CACHEDIR.TAG", ".git"].iter().any(|it| source.join(it).exists())
        {
            // Another repository is none of this project's dependencies either.
        } else if found.is_dir() {
            let start = self.plan.len();
            for child in self.children(path) {
                self.add(&child, budget);
                if budget.is_spent() {
                    return self.plan.truncate(start);
                }
            }
        } else {
            (budget.files, budget.bytes) = (budget.files + 1, budget.bytes + found.len());
            if !budget.is_spent() {
                self.add_one(path);
            }
        }
    }

    fn add_packages(&mut self, folder: &Path) {
        for child in self.children(folder) {
            let name = child.file_name().unwrap_or_default().as_encoded_bytes();
            let holds_more = name.starts_with(b"@") || name == b".bin";
            let is_cache = name.starts_with(b".") && is_output(&child);
            if holds_more && !self.from.join(&child).is_symlink() {
                self.add_packages(&child);
            } else if !is_cache {
                // A generator such as prisma writes into a folder of its own there.
                let is_own = name.starts_with(b".") && !STORES.iter().any(|it| child.ends_with(it));
                if !(is_own && self.add_entry(&child)) {
                    self.add_package(&child);
                }
            }
        }
    }

    fn add_package(&mut self, path: &Path) {
        let (source, is_nodes) =
            (self.from.join(path), |it: &Path| it.iter().any(|name| name == "node_modules"));
        let Ok(found) = source.symlink_metadata() else { return };
        let is_file_by_file = match self.packages {
            Packages::Linked => false,
            Packages::HardLinked => is_nodes(path),
            Packages::Copied => found.is_dir(),
        };
        if !is_file_by_file || found.is_symlink() {
            self.add_one(path);
        } else if found.is_dir() {
            self.children(path).iter().for_each(|child| self.add_package(child));
        } else if found.is_file() {
            self.put(path, Item::HardLink(source));
        }
        if let Some((_, Item::Link(target))) =
            self.plan.last().filter(|_| found.is_symlink() && is_nodes(path))
        {
            self.has_workspace_package |=
                target.strip_prefix(self.to).is_ok_and(|it| !is_nodes(it));
        }
    }

    /// A counterpart of a Python virtual environment, which reads its packages and has a folder of its
    /// own to install into. So no `pip install` or `uv sync` in the worktree changes the user's.
    fn add_environment(&mut self, venv: &Path) {
        for child in self.children(venv) {
            if child.ends_with("bin") {
                self.children(&child).iter().for_each(|program| self.add_program(venv, program));
            } else if child.ends_with("lib") {
                for packages in self.children(&child).iter().map(|it| it.join("site-packages")) {
                    let path = serde_json::json!(self.from.join(&packages).to_string_lossy());
                    let line = format!("import site; site.addsitedir({path})\n");
                    self.put(&packages.join(PTH), Item::Text(line.into(), 0o644));
                }
            } else {
                self.add_one(&child);
            }
        }
    }

    /// A script names its environment's interpreter by the whole path.
    fn add_program(&mut self, venv: &Path, program: &Path) {
        let source = self.from.join(program);
        let found = source.symlink_metadata().ok().filter(fs::Metadata::is_file);
        let small = found.as_ref().filter(|found| found.len() <= MOST_SCRIPT_BYTES);
        let is_python =
            program.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"python"));
        match small.zip(small.and_then(|_| fs::read_to_string(&source).ok())) {
            Some((found, script)) => {
                let [old, new] =
                    [self.from, self.to].map(|root| PathBuf::from_iter(&root.join(venv)));
                let script = script.replace(&*old.to_string_lossy(), &new.to_string_lossy());
                self.put(program, Item::Text(script.into(), os::mode(found)));
            }
            None if found.is_some() && !is_python => self.put(program, Item::Link(source)),
            None => self.add_one(program),
        }
    }

    /// A small file is copied, a link is made again, and a folder or a large file is linked to.
    fn add_one(&mut self, path: &Path) {
        let source = self.from.join(path);
        let Ok(found) = source.symlink_metadata() else { return };
        let item = match fs::read_link(&source) {
            Ok(target) => Item::Link(self.redirected(&source, target)),
            Err(_) if found.is_file() && found.len() <= MOST_BYTES => Item::Copy(source.clone()),
            Err(_) => Item::Link(source.clone()),
        };
        if !matches!(item, Item::Copy(_)) || fs::File::open(&source).is_ok() {
            self.put(path, item);
        }
    }

    /// Where the worktree's version of a link leads: to the same place in the worktree, if the
    /// checkout's leads into the checkout.
    fn redirected(&self, link: &Path, target: PathBuf) -> PathBuf {
        let target = link.with_file_name(target);
        let folder = target.parent().and_then(|folder| folder.canonicalize().ok());
        let real = match folder.zip(target.file_name()) {
            Some((folder, name)) => folder.join(name),
            None => target.canonicalize().unwrap_or(target),
        };
        real.strip_prefix(self.from).map_or(real.clone(), |inside| self.to.join(inside))
    }
}
