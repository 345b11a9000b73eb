//! How the disk and git spell a file's name, where names ignore case or are normalised.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::path::RepoPath;
use crate::process::os;
use crate::repo::{Oid, Repo};

/// Whether git has found that one file answers to several names here.
pub fn names_are_folded(repo: &Repo) -> bool {
    ["core.ignoreCase", "core.precomposeUnicode"]
        .iter()
        .any(|it| repo.settings.flag(it) == Some(true))
}

/// Equal for names that may mean one file.
fn folded(repo: &Repo, name: &OsStr) -> String {
    repo.precomposed(name).to_string_lossy().to_lowercase()
}

/// Whether two spellings lead to one file, or both to none.
fn is_one_file(repo: &Repo, a: &Path, b: &Path) -> bool {
    os::signature(&repo.root.join(a)) == os::signature(&repo.root.join(b))
}

/// Whether these are two spellings of one name.
pub fn are_twins(repo: &Repo, a: &RepoPath, b: &RepoPath) -> bool {
    let (a, b) = (a.as_path(), b.as_path());
    a != b && folded(repo, a.as_ref()) == folded(repo, b.as_ref()) && is_one_file(repo, a, b)
}

/// Each folder is listed once.
#[derive(Default)]
pub struct Spellings(HashMap<PathBuf, HashMap<String, Vec<OsString>>>);

impl Spellings {
    /// The file's name on disk, if that is not how `path` has it.
    pub fn other(&mut self, repo: &Repo, path: &RepoPath) -> Option<RepoPath> {
        if !names_are_folded(repo) || repo.file(path).symlink_metadata().is_err() {
            return None;
        }
        let (folder, name) = (path.as_path().with_file_name(""), os::path(path.file_name()));
        let names = self.0.entry(folder.clone()).or_insert_with(|| {
            let mut names = HashMap::<_, Vec<_>>::new();
            for entry in fs::read_dir(repo.root.join(&folder)).into_iter().flatten().flatten() {
                let name = repo.precomposed(&entry.file_name());
                names.entry(folded(repo, &name)).or_default().push(name);
            }
            names
        });
        match names.get(&folded(repo, name.as_os_str())).map(Vec::as_slice) {
            Some([only]) if only != name => RepoPath::from_path(&folder.join(only))
                .filter(|other| is_one_file(repo, other.as_path(), path.as_path())),
            _ => None,
        }
    }

    /// `path` with every name in it as the disk has it.
    pub fn on_disk(&mut self, repo: &Repo, path: &RepoPath) -> RepoPath {
        let spelt = path.parts().fold(PathBuf::new(), |folder, name| {
            let next = folder.join(os::path(name));
            let other = RepoPath::from_path(&next).and_then(|next| self.other(repo, &next));
            other.map_or(next, |other| other.as_path().into())
        });
        RepoPath::from_path(&spelt).unwrap_or_else(|| path.clone())
    }
}

/// Git's own spelling of those `paths` that it knows by another, or would give another: tracked files
/// and folders keep theirs, and a new name is as on disk. `tree` is HEAD's.
pub fn as_tracked<'p>(
    repo: &Repo,
    tree: Oid,
    paths: impl IntoIterator<Item = &'p RepoPath>,
) -> Result<BTreeMap<RepoPath, RepoPath>> {
    let mut unknown = Vec::new();
    for (path, staged) in
        repo.index().entries(paths.into_iter().filter(|_| names_are_folded(repo)))?
    {
        if staged.is_none() && repo.entry(tree, &path)?.is_none() {
            unknown.push(path);
        }
    }
    if unknown.is_empty() {
        return Ok(BTreeMap::new());
    }
    let (indexed, staged) = (repo.index().paths()?, repo.index().staged(tree)?);
    let mut tracked = HashMap::new();
    for path in indexed.iter().chain(staged.keys()) {
        for known in [path.as_path()].into_iter().chain(path.folders()) {
            tracked.entry(folded(repo, known.as_ref())).or_insert(known);
        }
    }
    let mut spellings = Spellings::default();
    let respelt = |path: RepoPath| {
        let on_disk = spellings.on_disk(repo, &path);
        let by_git = on_disk.as_path().ancestors().find_map(|start| {
            let known = tracked.get(&folded(repo, start.as_ref()))?;
            let rest = on_disk.as_path().strip_prefix(start).ok()?;
            RepoPath::from_path(&known.join(rest)).filter(|_| is_one_file(repo, known, start))
        });
        Some((path.clone(), by_git.unwrap_or(on_disk))).filter(|(typed, spelt)| typed != spelt)
    };
    Ok(unknown.into_iter().filter_map(respelt).collect())
}
