//! Where the repository is, and how it is configured.
//!
//! Git always finds it and reads its configuration, so we trust only what git trusts. A second git
//! names its folders, unless the first has shown that they are the ordinary ones.

use std::path::{Path, PathBuf};

use gix::hash::Kind;

use super::Settings;
use crate::error::{Error, Result};
use crate::process::{Exec, Output, os};

const MOVING_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];
const MOVING_SETTINGS: [&str; 3] = ["core.worktree", "core.hooksPath", "extensions.objectFormat"];

/// All absolute and without symlinks, but for `prefix`.
pub(super) struct Places {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
    pub hooks_dir: PathBuf,
    pub index: PathBuf,
    pub objects: PathBuf,
    pub prefix: PathBuf,
    pub hash: Kind,
}

impl Places {
    /// If the nearest `.git` is a folder with everything in its usual place.
    fn ordinary(dir: &Path) -> Option<Self> {
        let dir = dir.canonicalize().ok()?;
        let root = dir.ancestors().find(|dir| dir.join(".git").symlink_metadata().is_ok())?;
        let (git_dir, prefix) = (root.join(".git"), dir.strip_prefix(root).ok()?);
        let kind = |path: PathBuf| path.symlink_metadata().ok().map(|found| found.file_type());
        let head = std::fs::read(git_dir.join("HEAD")).ok()?;
        let is_ordinary = MOVING_VARIABLES.iter().all(|name| std::env::var_os(name).is_none())
            && prefix.as_os_str().as_encoded_bytes().is_ascii()
            && head.starts_with(b"ref: refs/")
            && kind(git_dir.clone())?.is_dir()
            && kind(git_dir.join("objects"))?.is_dir()
            && kind(git_dir.join("refs"))?.is_dir()
            && kind(git_dir.join("commondir")).is_none()
            && ["hooks", "index"].iter().all(|name| !git_dir.join(name).is_symlink());
        is_ordinary.then(|| Self {
            root: root.into(),
            hooks_dir: git_dir.join("hooks"),
            index: git_dir.join("index"),
            objects: git_dir.join("objects"),
            common_dir: git_dir.clone(),
            prefix: prefix.into(),
            hash: Kind::Sha1,
            git_dir,
        })
    }

    fn parse(output: &Output) -> Result<Self> {
        if !output.succeeded() {
            return Err(Error::input("no-repository", output.complaint())
                .hint("run it in a git checkout, or try `git fix demo`"));
        }
        let lines = output.stdout.split(|&b| b == b'\n').map(|line| os::path(line).to_owned());
        let Ok([hooks, root, git_dir, common_dir, index, objects, format, prefix, _]) =
            <[PathBuf; 9]>::try_from(Vec::from_iter(lines))
        else {
            return Err(Error::input("no-repository", "the current folder's path holds a newline"));
        };
        // Git cannot make this one absolute where it is `.git/hooks`, and `.git` is a file.
        let hooks = root.join(&prefix).join(hooks);
        let real = hooks.ancestors().find_map(|above| {
            Some(PathBuf::from_iter(
                &above.canonicalize().ok()?.join(hooks.strip_prefix(above).ok()?),
            ))
        });
        let hooks_dir = real.unwrap_or(hooks);
        let hash = if format.ends_with("sha256") { Kind::Sha256 } else { Kind::Sha1 };
        Ok(Self { root, git_dir, common_dir, hooks_dir, index, objects, prefix, hash })
    }
}

pub(super) fn discover(dir: &Path, git: impl Fn() -> Exec) -> Result<(Places, Settings)> {
    let ask_for_places = || {
        git()
            .args(["rev-parse", "--git-path", "hooks", "--path-format=absolute", "--show-toplevel"])
            .args(["--git-dir", "--git-common-dir", "--git-path", "index"])
            .args(["--git-path", "objects", "--show-object-format", "--show-prefix"])
            .output()
    };
    let listing = git().args(["config", "-z", "--list", "--show-origin"]).start()?;
    let ordinary = Places::ordinary(dir);
    let answer = ordinary.is_none().then(ask_for_places).transpose()?;
    let listing = listing.finish()?;
    let settings = Settings::parse(&listing.stdout);
    // Git has this name for the file only in a work tree that it has found and trusts.
    let is_confirmed = settings.has_origin("file:.git/config")
        && settings.flag("core.bare") == Some(false)
        && MOVING_SETTINGS.iter().all(|key| settings.get(key).is_none());
    let places = match ordinary.filter(|_| is_confirmed) {
        Some(places) => places,
        None => Places::parse(&answer.map_or_else(ask_for_places, Ok)?)?,
    };
    listing.checked().map(|_| (places, settings))
}
