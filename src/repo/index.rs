//! Reading and editing an index file. Only git writes one.
//!
//! Git replaces an index and never writes into one, so a hard link is a free private copy that
//! keeps the stat data, the format and the extensions. Where there are no hard links, it is copied.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::index_file;
use super::objects::raw_diff;
use super::{Entry, Files, Mode, Oid, Repo, fields, listed, literal};
use crate::error::{Context as _, Result};
use crate::path::RepoPath;
use crate::process::{Exec, Running, os};
use crate::store;

const STAGE: [&str; 4] = ["--add", "--remove", "--replace", "--ignore-skip-worktree-entries"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Flags {
    pub intent_to_add: bool,
    pub skip_worktree: bool,
    pub assume_unchanged: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexEntry {
    pub entry: Entry,
    pub flags: Flags,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Owner {
    /// It is the one that git uses by itself.
    Git,
    /// A `git commit` that works on a copy.
    Commit,
    /// It is removed when dropped.
    Us,
}

pub struct Index<'r> {
    pub(super) repo: &'r Repo,
    file: PathBuf,
    owner: Owner,
    /// What every git that uses it must be told.
    pub(super) setting: Option<&'static str>,
    /// A git that has read this index, and waits to be told what to stage.
    stager: RefCell<Option<Running>>,
}

impl Repo {
    fn index_at(&self, file: PathBuf, owner: Owner) -> Index<'_> {
        Index { repo: self, file, owner, setting: None, stager: None.into() }
    }

    /// The index that everyone shares. Only an `IndexLock` changes it.
    pub fn index(&self) -> Index<'_> {
        self.index_at(self.index_file.clone(), Owner::Git)
    }

    /// In a hook of `git commit -p`, which is shown `index.lock`, the index without the picked hunks.
    pub fn index_before_commit(&self) -> Index<'_> {
        self.index_at(self.index_file.with_extension(""), Owner::Commit)
    }

    /// An empty index that is removed when dropped.
    pub(super) fn scratch_index(&self, file: PathBuf) -> Result<Index<'_>> {
        store::make_parent(&file)?;
        store::remove(&file)?;
        store::remove(&file.with_added_extension("lock"))?;
        Ok(self.index_at(file, Owner::Us))
    }

    pub(super) fn copy_of_index(&self, file: PathBuf) -> Result<Index<'_>> {
        let copy = self.scratch_index(file)?;
        let made = fs::hard_link(&self.index_file, &copy.file)
            .or_else(|_| copy_with_time(&self.index_file, &copy.file));
        store::if_present(made).cannot("copy", self.index_file.display())?;
        Ok(copy)
    }

    /// A copy to try things on. Only the holder of the commit lock may use it.
    pub fn private_index(&self) -> Result<Index<'_>> {
        self.copy_of_index(self.store.local.join("index.private"))
    }

    /// Writes files under `dir` as a checkout would write them.
    pub fn check_out(&self, files: &Files, dir: &Path) -> Result<()> {
        let index = self.scratch_index(dir.with_added_extension("index"))?;
        index.set(files)?;
        let mut prefix = dir.as_os_str().to_owned();
        prefix.push("/");
        index.git(["checkout-index", "-a", "-f", "--prefix"]).arg(prefix).run().map(drop)
    }

    /// Stages files as `git add` does. Only the demo acts as a user in this way.
    pub fn add(&self, paths: &[&str]) -> Result<()> {
        self.git(["add", "-f", "--"]).args(paths).run().map(drop)
    }
}

/// Git distrusts the stat data of files that are as new as the index, so a copy keeps its time.
fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    let mut original = File::open(from)?;
    let mut copy = File::create_new(to)?;
    io::copy(&mut original, &mut copy)?;
    copy.set_modified(original.metadata()?.modified()?)
}

impl Index<'_> {
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Changes whenever anyone writes this index.
    pub fn signature(&self) -> Option<os::Signature> {
        os::signature(&self.file)
    }

    pub(super) fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Exec {
        self.dismiss_stager();
        let git = self.repo.git(self.setting.iter().flat_map(|setting| ["-c", setting])).args(args);
        if self.owner == Owner::Git { git } else { git.env("GIT_INDEX_FILE", &self.file) }
    }

    fn update<'a>(
        &self,
        options: &[&str],
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<()> {
        let input = listed(paths);
        if input.is_empty() {
            return Ok(());
        }
        self.git(["update-index"])
            .args(options)
            .args(["-z", "--stdin"])
            .input(input)
            .run()
            .map(drop)
    }

    /// Takes these paths from the work tree, as `git add` would.
    pub fn stage<'a>(&self, paths: impl IntoIterator<Item = &'a RepoPath>) -> Result<()> {
        match self.stager.take() {
            Some(stager) => stager.input(listed(paths)).finish()?.checked().map(drop),
            None => self.update(&STAGE, paths),
        }
    }

    pub fn write_tree(&self) -> Result<Oid> {
        Oid::parse(self.git(["write-tree"]).run()?)
    }

    /// Lets git start up and read the index before it is known what `stage` will get.
    pub fn expect_staging(&self) {
        let stage = self.git(["update-index"]).args(STAGE).args(["-z", "--stdin"]);
        self.stager.replace(stage.input("").start().ok());
    }

    /// It holds this index's lock until its input ends.
    pub(super) fn dismiss_stager(&self) {
        self.stager.take().map(Running::finish);
    }

    /// Sets entries, without flags or stat data.
    pub fn set(&self, files: &Files) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let update = self.git(["update-index", "-z", "--index-info"]);
        update.input(self.repo.index_info(files)).run().map(drop)
    }

    /// Renews the stat data of unchanged files, so that plumbing does not take them for changed.
    pub fn refresh(&self) -> Result<()> {
        let refresh =
            self.git(["update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh"]);
        refresh.output().map(drop)
    }

    /// Sets entries with their flags.
    pub fn restore(&self, entries: &BTreeMap<RepoPath, Option<IndexEntry>>) -> Result<()> {
        let with = |flag: fn(Flags) -> bool| {
            entries
                .iter()
                .filter_map(move |(path, e)| e.filter(|e| flag(e.flags)).map(|e| (path, e)))
        };
        let real = |e: &Option<IndexEntry>| e.filter(|e| !e.flags.intent_to_add).map(|e| e.entry);
        self.set(&entries.iter().map(|(path, e)| (path.clone(), real(e))).collect())?;
        self.intend(
            &with(|flags| flags.intent_to_add)
                .map(|(path, e)| (path, e.entry.mode))
                .collect::<Vec<_>>(),
        )?;
        self.update(&["--skip-worktree"], with(|flags| flags.skip_worktree).map(|(path, _)| path))?;
        self.update(
            &["--assume-unchanged"],
            with(|flags| flags.assume_unchanged).map(|(path, _)| path),
        )
    }

    /// Only `git add -N` makes such an entry, and it takes the mode from a file. So it is shown a
    /// work tree of stand-ins, whatever the real one holds by now.
    fn intend(&self, paths: &[(&RepoPath, Mode)]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let dir = self.repo.store.local.join("intent");
        store::remove_dir(&dir)?;
        for (path, mode) in paths {
            let file = dir.join(path.as_path());
            store::make_parent(&file)?;
            let bits = if *mode == Mode::Executable { 0o755 } else { 0o644 };
            match mode {
                Mode::Symlink => os::symlink("stand-in", &file),
                _ => fs::write(&file, "").and_then(|()| os::set_mode(&file, bits)),
            }
            .cannot("write", file.display())?;
        }
        self.git([
            "-c",
            "core.fsmonitor=false",
            "-c",
            "core.sparseCheckout=false",
            "add",
            "-N",
            "-f",
            "--sparse",
            "--",
        ])
        .args(paths.iter().map(|(path, _)| literal(path)))
        .env("GIT_DIR", &self.repo.git_dir)
        .env("GIT_WORK_TREE", &dir)
        .dir(&dir)
        .run()?;
        store::remove_dir(&dir)
    }

    /// Entries at or under `paths`, or all of them. Intent to add shows only in `staged`.
    fn list(&self, paths: &[&RepoPath]) -> Result<Vec<(RepoPath, IndexEntry)>> {
        // Matching is quadratic in git, and the command line is finite.
        let narrow = paths.iter().filter(|_| paths.len() <= 64).map(|path| literal(path));
        let output = self.git(["ls-files", "-z", "-s", "-v", "--"]).args(narrow).run()?;
        let rows = fields(&output).filter_map(|row| {
            let tab = row.iter().position(|&b| b == b'\t')?;
            let mut words = row[..tab].split(|&b| b == b' ');
            let tag = *words.next()?.first()?;
            let flags = Flags {
                intent_to_add: false,
                skip_worktree: tag.eq_ignore_ascii_case(&b'S'),
                assume_unchanged: tag.is_ascii_lowercase(),
            };
            let entry = Entry::parse(words.next()?, words.next()?)?;
            Some((RepoPath::new(&row[tab + 1..])?, IndexEntry { entry, flags }))
        });
        Ok(rows.collect())
    }

    pub fn entries<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a RepoPath>,
    ) -> Result<BTreeMap<RepoPath, Option<IndexEntry>>> {
        let mut found: BTreeMap<_, _> =
            paths.into_iter().map(|path| (path.clone(), None)).collect();
        if found.is_empty() {
            return Ok(found);
        }
        let wanted: Vec<_> = found.keys().collect();
        for (path, entry) in self.look_up(&wanted).map_or_else(|| self.list(&wanted), Ok)? {
            found.entry(path).and_modify(|slot| *slot = Some(entry));
        }
        Ok(found)
    }

    /// Saves a process. `None` for a sparse or split index, which only git reads in full.
    fn look_up(&self, paths: &[&RepoPath]) -> Option<Vec<(RepoPath, IndexEntry)>> {
        index_file::look_up(&self.file, self.repo.hash.len_in_bytes(), paths)
    }

    pub fn paths(&self) -> Result<Vec<RepoPath>> {
        Ok(fields(&self.git(["ls-files", "-z"]).run()?).filter_map(RepoPath::new).collect())
    }

    /// Paths that git is told not to look at, so that its status says nothing about them.
    pub fn hidden(&self) -> Result<Vec<RepoPath>> {
        let output = self.git(["ls-files", "-z", "-v"]).run()?;
        let flagged = fields(&output).filter(|row| row[0] == b'S' || row[0].is_ascii_lowercase());
        Ok(flagged.filter_map(|row| RepoPath::new(row.get(2..)?)).collect())
    }

    pub fn unhide(&self, paths: &[RepoPath]) -> Result<()> {
        self.update(&["--no-skip-worktree"], paths)?;
        self.update(&["--no-assume-unchanged"], paths)
    }

    /// What a commit of this index would change in `tree`.
    pub fn staged(&self, tree: Oid) -> Result<Files> {
        let diff =
            self.git(["diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index"]);
        Ok(raw_diff(&diff.args(["--ignore-submodules=none", &tree.to_string(), "--"]).run()?))
    }

    /// Those of `paths` that are untracked and ignored.
    pub fn ignored(&self, paths: &[&RepoPath]) -> Result<BTreeSet<RepoPath>> {
        if paths.is_empty() {
            return Ok(BTreeSet::new());
        }
        // `./` keeps a leading colon from being read as magic. With the index, a name that looks
        // like a glob would match tracked files.
        let input: Vec<u8> =
            paths.iter().flat_map(|path| [b"./", path.bytes(), b"\0"].concat()).collect();
        let output =
            self.git(["check-ignore", "--no-index", "-z", "--stdin"]).input(input).output()?;
        let output = if output.code == Some(1) { Vec::new() } else { output.checked()? };
        let matched: Vec<_> = fields(&output).filter_map(RepoPath::new).collect();
        let untracked = self.entries(&matched)?.into_iter().filter(|(_, entry)| entry.is_none());
        Ok(untracked.map(|(path, _)| path).collect())
    }

    /// Makes git pass over every other file.
    pub fn hide_all_but(&mut self, is_shown: impl Fn(&RepoPath) -> bool) -> Result<()> {
        // In a sparse checkout, git takes that mark off any file that is there.
        let is_sparse = self.repo.settings.flag("core.sparseCheckout") == Some(true);
        self.setting = is_sparse.then_some("core.sparseCheckout=false");
        self.update(&["--skip-worktree"], self.paths()?.iter().filter(|path| !is_shown(path)))
    }
}

impl Drop for Index<'_> {
    fn drop(&mut self) {
        self.dismiss_stager();
        if self.owner == Owner::Us {
            // The next user of the name removes it too.
            let _ = store::remove(&self.file);
        }
    }
}

impl Repo {
    /// Input for `git update-index -z --index-info`, removals first.
    pub fn index_info(&self, files: &Files) -> Vec<u8> {
        let (removed, written): (Vec<_>, Vec<_>) = files.iter().partition(|(_, e)| e.is_none());
        let rows = removed.into_iter().chain(written).flat_map(|(path, entry)| {
            let (mode, id) = entry.map_or(("0", self.hash.null()), |e| (e.mode.octal(), e.id.0));
            [format!("{mode} {id}\t").as_bytes(), path.bytes(), b"\0"].concat()
        });
        rows.collect()
    }

    /// What `index_info` was given.
    pub fn parse_index_info(bytes: &[u8]) -> Files {
        let rows = fields(bytes).filter_map(|row| {
            let tab = row.iter().position(|&b| b == b'\t')?;
            let mut words = row[..tab].split(|&b| b == b' ');
            Some((RepoPath::new(&row[tab + 1..])?, Entry::parse(words.next()?, words.next()?)))
        });
        rows.collect()
    }
}
