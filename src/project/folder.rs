//! A folder that may be a project: its files, and the programs that it can call.

use std::path::{Path, PathBuf};

use crate::{store, text};

const MAX_MANIFEST_BYTES: u64 = 1024 * 1024;

pub(super) struct Folder {
    pub path: PathBuf,
    /// How many of the folders above it belong to the repository.
    pub depth: usize,
}

impl Folder {
    /// By itself, with nothing taken from above.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), depth: 0 }
    }

    pub fn within(root: &Path, dir: &Path) -> Self {
        Self { path: root.join(dir), depth: dir.components().count() }
    }

    pub fn text(&self, name: &str) -> Option<String> {
        let bytes = store::read_up_to(&self.path.join(name), MAX_MANIFEST_BYTES).ok()??;
        Some(text::decode(&bytes).into_owned())
    }

    pub fn first_of<'a>(&self, names: &[&'a str]) -> Option<&'a str> {
        names.iter().copied().find(|name| self.path.join(name).is_file())
    }

    /// The first of its files whose name matches.
    pub fn file_like(&self, pattern: &str) -> Option<String> {
        let (files, wanted) = (store::list(&self.path).ok()?, text::pattern(pattern));
        let mut names = files.iter().filter_map(|file| file.file_name()?.to_str());
        names.find(|name| wanted.is_match(name)).map(str::to_owned)
    }

    /// Itself and each folder up to the root, with the way there, such as `../`.
    pub fn and_above(&self) -> impl Iterator<Item = (String, Self)> {
        let folders = self.path.ancestors().take(self.depth + 1).enumerate();
        folders.map(|(up, path)| ("../".repeat(up), Self::at(path)))
    }

    /// How to call the project's own copy of a program, in one of `bins` here or above.
    pub fn own_program(&self, name: &str, bins: &[&str]) -> Option<String> {
        self.and_above().find_map(|(up, folder)| {
            let mut paths = bins.iter().map(|bin| format!("{bin}/{name}"));
            paths.find(|path| folder.path.join(path).is_file()).map(|path| up + &path)
        })
    }

    /// That copy, or else the one on PATH.
    pub fn program(&self, name: &str, bins: &[&str]) -> Option<String> {
        self.own_program(name, bins).or_else(|| which::which(name).is_ok().then(|| name.into()))
    }
}
