//! The only code that uses gix or runs git.
//!
//! Git finds the repository and reads its configuration, so we trust what it trusts and see the
//! settings it sees. It also writes the index and refs, and runs hooks. gix reads and writes
//! objects and reads refs, which saves a process each time.

mod branch_update;
mod branches;
mod commit;
mod compact;
mod discovery;
mod draft;
mod encoding;
mod git_command;
mod history;
mod hooks;
mod identity;
mod index;
mod index_file;
mod lock;
mod loose_object;
mod loose_ref;
mod message;
mod message_encoding;
mod objects;
mod operation;
mod pack;
mod pathspec;
mod refs;
mod remote;
mod rewriting;
mod settings;
mod stand_in;
mod status;
mod tree_diff;
mod worktrees;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

pub use branch_update::{BranchMove, BranchUpdate};
pub use commit::{Commit, NewCommit, Signing, first_line};
pub use draft::{Autosquash, DraftOptions, MessageDraft};
pub use git_command::{GitCommit, Takes};
pub use history::Replaced;
pub use hooks::{CommitFacts, HookIndex, HookName};
pub use identity::Ident;
pub use index::{Flags, Index, IndexEntry};
pub use lock::{CommitLock, IndexLock};
pub use message::MessageRules;
pub use message_encoding::MessageEncoding;
pub use objects::{Conversion, Entry, Files, Mode, Oid};
pub use operation::PreparedChange;
pub use pathspec::{Untracked, listed_paths};
pub use refs::Head;
pub use rewriting::{Difference, Rewritten, Unshared};
pub use settings::Settings;
pub use status::Status;
pub use tree_diff::DiffForm;

use self::discovery::Places;
use crate::error::{Context as _, Error, Result};
use crate::path::RepoPath;
use crate::process::{Environment, Exec, os};
use crate::store::Store;

/// They would change how our own pathspecs are read.
const PATHSPEC_ENV: [&str; 4] =
    ["GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"];

pub struct Repo {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
    pub hooks_dir: PathBuf,
    /// The folder that the user is in, from the root.
    pub prefix: PathBuf,
    pub settings: Settings,
    pub store: Store,
    /// The hooks are another worktree's, so git has to be told where they are.
    borrows_hooks: bool,
    /// The branch that hooks are told that they commit on, in a worktree that is on none.
    head_for_hooks: Option<Head>,
    /// What is set for the project's own commands in this work tree.
    pub environment: Environment,
    index_file: PathBuf,
    objects_dir: PathBuf,
    hash: gix::hash::Kind,
    /// Set over what our caller's environment says, which may be relative or name another worktree.
    env: Vec<(&'static str, PathBuf)>,
    objects: OnceCell<gix::odb::Handle>,
    recent_objects: RefCell<HashMap<(gix::objs::Kind, Oid), Vec<u8>>>,
    loose_objects: RefCell<compact::LooseObjects>,
    /// The author and the committer.
    identity: OnceCell<[Ident; 2]>,
    encoded_files: OnceCell<BTreeSet<RepoPath>>,
}

impl Repo {
    /// The repository that git would use in `dir`.
    pub fn discover(dir: &Path) -> Result<Self> {
        Self::open(dir, || Exec::new("git").dir(dir))
    }

    /// The worktree at `dir`, whatever the environment names.
    pub fn at(dir: &Path) -> Result<Self> {
        let names = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];
        Self::open(dir, || names.into_iter().fold(Exec::new("git").dir(dir), Exec::without_env))
    }

    fn open(dir: &Path, git: impl Fn() -> Exec) -> Result<Self> {
        let (places, settings) = discovery::discover(dir, git)?;
        let Places { root, git_dir, common_dir, hooks_dir, index, objects, prefix, hash } = places;
        let env = [("GIT_DIR", &git_dir), ("GIT_WORK_TREE", &root), ("GIT_INDEX_FILE", &index)];
        let inherits_dir = std::env::var_os("GIT_DIR").is_some();
        let env =
            env.into_iter().filter(|(name, _)| inherits_dir || std::env::var_os(name).is_some());
        Ok(Self {
            env: env.map(|(name, path)| (name, path.clone())).collect(),
            store: Store::new(&common_dir, &git_dir),
            root,
            git_dir,
            common_dir,
            hooks_dir,
            prefix,
            settings,
            borrows_hooks: false,
            head_for_hooks: None,
            environment: Environment::new(),
            index_file: index,
            objects_dir: objects,
            hash,
            objects: OnceCell::new(),
            recent_objects: RefCell::default(),
            loose_objects: RefCell::default(),
            identity: OnceCell::new(),
            encoded_files: OnceCell::new(),
        })
    }

    /// A new repository with its own identity, for the demo.
    pub fn create(dir: &Path, name: &str, email: &str) -> Result<Self> {
        let init = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"]
            .into_iter()
            .fold(Exec::new("git"), Exec::without_env);
        init.args(["init", "-q", "--template=", "-b", "main"]).dir(dir).run()?;
        let repo = Self::at(dir)?;
        let settings = [
            ("user.name", name),
            ("user.email", email),
            ("commit.gpgSign", "false"),
            ("core.hooksPath", ".git/hooks"),
        ];
        for (key, value) in settings {
            repo.git(["config", key, value]).run()?;
        }
        Self::at(dir)
    }

    fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Exec {
        let git = PATHSPEC_ENV.into_iter().fold(Exec::new("git"), Exec::without_env);
        self.env
            .iter()
            .fold(git, |git, (name, value)| git.env(name, value))
            .dir(&self.root)
            .args(args)
    }

    /// Whether files in the git dir need permissions or flushes, which only git knows.
    fn leaves_writing_to_git(&self) -> bool {
        ["core.sharedRepository", "core.fsync"].iter().any(|key| self.settings.get(key).is_some())
    }

    /// As though the user were at the root.
    #[must_use]
    pub fn seen_from_root(self) -> Self {
        Self { prefix: PathBuf::new(), ..self }
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.common_dir
    }

    pub fn file(&self, path: &RepoPath) -> PathBuf {
        self.root.join(path.as_path())
    }

    pub fn current_dir(&self) -> PathBuf {
        self.root.join(&self.prefix)
    }

    /// The user's folder, or the root once a fix has removed that.
    fn nearest_dir(&self) -> PathBuf {
        Some(self.current_dir()).filter(|dir| dir.is_dir()).unwrap_or_else(|| self.root.clone())
    }

    /// A name in the form that git records, which on macOS is the composed one.
    pub fn precomposed(&self, name: &OsStr) -> OsString {
        match self.settings.flag("core.precomposeUnicode") {
            Some(true) => gix::utils::str::precompose_os_string(name.into()).into_owned(),
            _ => name.into(),
        }
    }

    /// The work tree's name for a path on this machine, if it is inside. Symlinks that lead to the
    /// root are followed, and those below it are not.
    pub fn locate(&self, path: &Path) -> Option<RepoPath> {
        if path.is_relative() {
            return RepoPath::from_path(&self.prefix.join(path))
                .or_else(|| self.locate(&self.current_dir().join(path)));
        }
        let is_root = |dir: &&Path| dir.canonicalize().is_ok_and(|dir| dir == self.root);
        let root = path.ancestors().skip(1).find(is_root)?;
        RepoPath::from_path(path.strip_prefix(root).ok()?)
    }

    /// A path as the user would type it from where they are.
    pub fn relative(&self, path: &RepoPath) -> String {
        let mut up = PathBuf::new();
        for base in self.prefix.ancestors() {
            if let Ok(rest) = path.as_path().strip_prefix(base) {
                return up.join(rest).to_string_lossy().into_owned();
            }
            up.push("..");
        }
        path.lossy().into_owned()
    }

    /// Git's editor as a command line.
    pub fn editor(&self) -> Result<String> {
        self.git(["var", "GIT_EDITOR"]).line().map_err(|_| {
            Error::usage("no editor is set").hint("set one with `git config core.editor vi`")
        })
    }

    pub fn version(&self) -> Result<(u32, u32)> {
        let line = self.git(["version"]).line()?;
        let mut numbers = line.split([' ', '.']).filter_map(|part| part.parse().ok());
        numbers.next().zip(numbers.next()).ok_or(line.as_str()).cannot("read", "git's version")
    }
}

/// The fields of `-z` output.
fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&b| b == 0).filter(|field| !field.is_empty())
}

/// Paths as `-z --stdin` input.
fn listed<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| [path.bytes(), b"\0"].concat()).collect()
}

fn literal(path: &RepoPath) -> PathBuf {
    os::path(&[b":(literal)", path.bytes()].concat()).to_owned()
}
