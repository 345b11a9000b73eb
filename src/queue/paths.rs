//! Which file a report means. It may have been made in another checkout, on another machine or in
//! a subproject, and a reviewer may give only a file's name. An ambiguous path is never guessed.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::input::ReportOrigin;
use crate::error::Result;
use crate::finding::{FilePatch, Finding};
use crate::path::RepoPath;
use crate::process::os;
use crate::project::workspace_root;
use crate::rejection::{Cause, Rejection};
use crate::repo::Repo;
use crate::report::Report;
use crate::text;
use crate::workspace::spellings;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unresolved {
    Missing,
    Outside,
    Ambiguous(Vec<RepoPath>),
}

impl Unresolved {
    pub fn rejection(&self, written: &str) -> Rejection {
        let written = text::one_line(written);
        match self {
            Self::Missing => {
                Rejection::new(Cause::Stale, format!("there is no file {written} in this checkout"))
            }
            Self::Outside => Rejection::new(
                Cause::Policy,
                format!("{written} is outside the work tree, or in a submodule"),
            ),
            Self::Ambiguous(paths) => Rejection::new(
                Cause::Unusable,
                format!("{written} is ambiguous: it could be {}", text::some_of(paths)),
            ),
        }
    }
}

pub type Resolved = HashMap<Arc<str>, std::result::Result<RepoPath, Unresolved>>;

/// One way to read a path: take `strip` off its front, and put `base` there.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Mapping {
    strip: String,
    base: String,
}

pub struct Resolver<'r> {
    repo: &'r Repo,
    by_name: OnceCell<HashMap<Vec<u8>, Vec<RepoPath>>>,
}

/// With forward slashes, and a drive letter as the first folder.
fn normal(path: &str) -> String {
    let path = path.trim().replace('\\', "/");
    match path.as_bytes() {
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => format!("/{path}"),
        _ => path,
    }
}

impl<'r> Resolver<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { repo, by_name: OnceCell::new() }
    }

    /// A file whose deletion is not committed yet is still the one that is meant.
    fn exists(&self, path: &RepoPath) -> bool {
        let repo = self.repo;
        let committed = || repo.file_entry(repo.tree_of(repo.head()?.commit)?, path);
        repo.file(path).symlink_metadata().is_ok() || matches!(committed(), Ok(Some(_)))
    }

    fn named(&self, name: &[u8]) -> Result<&[RepoPath]> {
        if self.by_name.get().is_none() {
            let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
            for path in self.repo.index().paths()? {
                by_name.entry(path.file_name().to_vec()).or_default().push(path);
            }
            let _ = self.by_name.set(by_name);
        }
        Ok(self.by_name.get().and_then(|by_name| by_name.get(name)).map_or(&[], Vec::as_slice))
    }

    /// Every path that the report's findings name.
    pub fn resolve_report(&self, origin: &ReportOrigin, report: &Report) -> Result<Resolved> {
        let by_tool = report.is_from_a_tool();
        let beside = origin.file.as_ref().and_then(|file| self.repo.locate(file));
        let (root, beside) =
            (Path::new(""), beside.as_ref().and_then(|file| file.folders().next()));
        // Cargo's paths start at the workspace's root, and a reviewer's at the repository's.
        let workspace =
            (report.format == "cargo").then(|| workspace_root(&self.repo.root, &origin.dir));
        let mut bases: Vec<_> = [origin.dir.as_path(), root].into_iter().chain(beside).collect();
        if !by_tool || workspace.is_some() {
            bases.swap(0, 1);
        }
        bases.splice(0..0, workspace.iter().flatten().map(PathBuf::as_path));
        let patches = Vec::from_iter(report.findings.iter().flat_map(Finding::patches));
        let edited = report.findings.iter().filter(|finding| finding.patches().is_empty());
        let mut resolved =
            self.resolve(&edited.flat_map(Finding::paths).collect(), &bases, by_tool)?;
        if !patches.is_empty() {
            let base = self.base_of(&patches, &resolved, &bases);
            for name in patches.iter().flat_map(|patch| patch.names()) {
                let path = RepoPath::from_path(&base.join(os::path(name)));
                resolved
                    .insert(String::from_utf8_lossy(name).into(), path.ok_or(Unresolved::Outside));
            }
        }
        Ok(resolved)
    }

    /// The folder that a diff's names start from, as its hunks or else its old files show. A file that
    /// is to be moved or removed is never looked for elsewhere.
    fn base_of(&self, patches: &[&FilePatch], hunks: &Resolved, bases: &[&Path]) -> PathBuf {
        let of_hunks = hunks.iter().filter_map(|(written, found)| {
            found.as_ref().ok()?.bytes().strip_suffix(written.as_bytes()).map(os::path)
        });
        let files_under = |base: &&Path| {
            let old = patches.iter().filter_map(|patch| patch.from.as_ref());
            let old = old.filter_map(|name| RepoPath::from_path(&base.join(os::path(name))));
            old.filter(|path| self.exists(path)).count()
        };
        // Git writes them from the root, which wins a tie.
        let by_files = || bases.iter().copied().chain([Path::new("")]).max_by_key(files_under);
        of_hunks.min().or_else(by_files).unwrap_or(Path::new("")).into()
    }

    /// `bases` are the folders that relative paths are likeliest to start from, best first. A tool
    /// writes all its paths in one way, so for a tool the others settle an ambiguous one.
    fn resolve(
        &self,
        paths: &BTreeSet<&Arc<str>>,
        bases: &[&Path],
        by_tool: bool,
    ) -> Result<Resolved> {
        let (repo, mut resolved) = (self.repo, self.find(paths, bases, by_tool)?);
        let tree = repo.tree_of(repo.head()?.commit)?;
        let tracked = spellings::as_tracked(repo, tree, resolved.values().flatten())?;
        for path in resolved.values_mut().flatten() {
            *path = tracked.get(path).unwrap_or(path).clone();
        }
        Ok(resolved)
    }

    fn find(
        &self,
        paths: &BTreeSet<&Arc<str>>,
        bases: &[&Path],
        by_tool: bool,
    ) -> Result<Resolved> {
        let (absolute, relative): (Vec<_>, Vec<_>) =
            paths.iter().copied().partition(|path| normal(path).starts_with('/'));
        let mut resolved = Resolved::new();
        self.resolve_absolute(&absolute, by_tool, &mut resolved)?;
        let under = |base: &Path, path: &str| {
            [path, &normal(path)].into_iter().find_map(|path| {
                RepoPath::from_path(&base.join(path)).filter(|path| self.exists(path))
            })
        };
        if let Some(base) =
            bases.iter().find(|base| relative.iter().all(|path| under(base, path).is_some()))
        {
            resolved.extend(
                relative
                    .iter()
                    .map(|&path| (path.clone(), under(base, path).ok_or(Unresolved::Missing))),
            );
            return Ok(resolved);
        }
        let mut readings = Vec::new();
        for &path in &relative {
            let mut found = Vec::new();
            for base in bases {
                let mapping = Mapping {
                    strip: String::new(),
                    base: base.to_string_lossy().trim_end_matches('/').into(),
                };
                found.extend(under(base, path).map(|file| (mapping, file)));
            }
            let direct = found.len();
            if let Some(tail) = RepoPath::new(normal(path)).filter(|_| by_tool || direct == 0) {
                found.extend(self.ending_in("", &tail)?);
            }
            readings.push((path, found, direct));
        }
        let votes = count_votes(readings.iter().map(|(_, found, _)| found));
        for (path, found, direct) in &readings {
            let best = found.iter().map(|(mapping, _)| votes[mapping]).max().filter(|_| by_tool);
            let is_best = |(mapping, _): &&(Mapping, RepoPath)| {
                best.is_none_or(|best| votes[mapping] == best)
            };
            let outside =
                bases.iter().all(|base| RepoPath::from_path(&base.join(normal(path))).is_none());
            // Where the tool's other paths work as they are, this file is gone, and one with the
            // same name elsewhere is another file.
            let is_gone = by_tool
                && *direct == 0
                && best == Some(1)
                && readings.iter().any(|(.., direct)| *direct > 0);
            let choice = match found[..*direct].iter().find(is_best) {
                Some((_, file)) => Ok(file.clone()),
                None if outside => Err(Unresolved::Outside),
                None if is_gone => Err(Unresolved::Missing),
                None => only(found.iter().filter(is_best).map(|(_, file)| file)),
            };
            resolved.insert((*path).clone(), choice);
        }
        Ok(resolved)
    }

    /// The tracked files whose path ends in `tail`.
    fn ending_in(&self, strip: &str, tail: &RepoPath) -> Result<Vec<(Mapping, RepoPath)>> {
        let files = self
            .named(tail.file_name())?
            .iter()
            .filter(|file| file.as_path().ends_with(tail.as_path()));
        let mapped = files.map(|file| {
            let base =
                String::from_utf8_lossy(&file.bytes()[..file.bytes().len() - tail.bytes().len()]);
            (Mapping { strip: strip.into(), base: base.trim_end_matches('/').into() }, file.clone())
        });
        Ok(mapped.collect())
    }

    fn resolve_absolute(
        &self,
        paths: &[&Arc<str>],
        by_tool: bool,
        resolved: &mut Resolved,
    ) -> Result<()> {
        let root = self.repo.root.to_string_lossy();
        let here =
            |path: &str| match path.strip_prefix(&*root).and_then(|rest| rest.strip_prefix('/')) {
                Some(rest) => Some(RepoPath::new(rest)),
                None => path.starts_with('/').then(|| self.repo.locate(Path::new(path)))?.map(Some),
            };
        let mut readings = Vec::new();
        let mut made_here = false;
        for &path in paths {
            // A linked worktree inside this one is another checkout.
            let in_other = |file: &RepoPath| {
                file.folders().any(|folder| self.repo.root.join(folder).join(".git").is_file())
            };
            match here(path) {
                Some(Some(file)) if self.exists(&file) && !in_other(&file) => {
                    made_here = true;
                    resolved.insert(path.clone(), Ok(file));
                }
                Some(None) => drop(resolved.insert(path.clone(), Err(Unresolved::Outside))),
                Some(Some(file))
                    if !file
                        .folders()
                        .any(|folder| self.repo.root.join(folder).join(".git").exists())
                        && self.repo.file(&file).parent().is_some_and(Path::exists) =>
                {
                    resolved.insert(path.clone(), Err(Unresolved::Missing));
                }
                _ => readings.push((path, self.tails(&normal(path))?)),
            }
        }
        let votes = count_votes(readings.iter().map(|(_, found)| found));
        let top = votes.values().max().copied().unwrap_or_default();
        for (path, found) in readings {
            let found: Vec<_> = found
                .iter()
                .filter(|(mapping, _)| !by_tool || (!made_here && votes[mapping] == top))
                .collect();
            // The more of the path that is kept, and the less that is added, the better.
            let rank = |mapping: &Mapping| (!mapping.base.is_empty(), mapping.strip.len());
            let best = found.iter().map(|(mapping, _)| rank(mapping)).min();
            let choice = only(
                found
                    .iter()
                    .filter(|(mapping, _)| Some(rank(mapping)) == best)
                    .map(|(_, file)| file),
            );
            let is_elsewhere =
                found.is_empty() && (Path::new(&**path).exists() || path.contains("/.git/"));
            resolved
                .insert(path.clone(), if is_elsewhere { Err(Unresolved::Outside) } else { choice });
        }
        Ok(())
    }

    /// Every way in which the end of an absolute path names a file here.
    fn tails(&self, path: &str) -> Result<Vec<(Mapping, RepoPath)>> {
        let cuts = || {
            path.match_indices('/')
                .filter_map(|(at, _)| Some((&path[..at], RepoPath::new(&path[at + 1..])?)))
        };
        let in_git_dir = |strip: &str| strip.split('/').any(|part| part == ".git" || part == "..");
        let cuts = || cuts().filter(|(strip, _)| !in_git_dir(strip));
        let at_root = cuts().filter(|(_, tail)| self.exists(tail));
        let mut found: Vec<_> = at_root
            .map(|(strip, tail)| (Mapping { strip: strip.into(), base: String::new() }, tail))
            .collect();
        if found.is_empty() {
            for (strip, tail) in cuts() {
                found.extend(self.ending_in(strip, &tail)?);
            }
        }
        Ok(found)
    }
}

fn count_votes<'a>(
    readings: impl Iterator<Item = &'a Vec<(Mapping, RepoPath)>>,
) -> HashMap<Mapping, usize> {
    let mut votes = HashMap::new();
    for found in readings {
        for mapping in found.iter().map(|(mapping, _)| mapping).collect::<BTreeSet<_>>() {
            *votes.entry(mapping.clone()).or_default() += 1;
        }
    }
    votes
}

fn only<'a>(
    files: impl Iterator<Item = &'a RepoPath>,
) -> std::result::Result<RepoPath, Unresolved> {
    match &Vec::from_iter(files.cloned().collect::<BTreeSet<_>>())[..] {
        [] => Err(Unresolved::Missing),
        [file] => Ok(file.clone()),
        several => Err(Unresolved::Ambiguous(several.to_vec())),
    }
}
