//! How folders spell their files' names, on a file system where names ignore case.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::PathBuf;

use crate::path::RepoPath;
use crate::process::os;
use crate::repo::Repo;

/// Each folder is listed once.
#[derive(Default)]
pub struct Spellings(HashMap<PathBuf, HashMap<String, Vec<OsString>>>);

impl Spellings {
    /// The file's name on disk, if that is not how `path` has it.
    pub fn other(&mut self, repo: &Repo, path: &RepoPath) -> Option<RepoPath> {
        if repo.settings.flag("core.ignoreCase") != Some(true)
            || repo.file(path).symlink_metadata().is_err()
        {
            return None;
        }
        let folded = |name: &OsStr| name.to_string_lossy().to_lowercase();
        let (folder, name) = (path.as_path().with_file_name(""), os::path(path.file_name()));
        let names = self.0.entry(folder.clone()).or_insert_with(|| {
            let mut names = HashMap::<_, Vec<_>>::new();
            for entry in fs::read_dir(repo.root.join(&folder)).into_iter().flatten().flatten() {
                names.entry(folded(&entry.file_name())).or_default().push(entry.file_name());
            }
            names
        });
        match names.get(&folded(name.as_os_str())).map(Vec::as_slice) {
            Some([only]) if only != name => RepoPath::from_path(&folder.join(only)),
            _ => None,
        }
    }
}
