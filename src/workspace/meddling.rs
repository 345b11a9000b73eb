//! What a command did to the repository besides its files: commits, staging, flags and settings.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::journal::AGENT_REFLOG_MARK;
use crate::error::Result;
use crate::finding::lines;
use crate::path::RepoPath;
use crate::process::os;
use crate::repo::{Files, Head, Repo};
use crate::{store, text};

/// The repository before the command ran.
pub(super) struct GitState {
    pub head: Head,
    pub staged: Files,
    settings: BTreeSet<SettingsFile>,
    hidden: BTreeSet<RepoPath>,
}

impl GitState {
    pub fn of(repo: &Repo, staged: Files) -> Result<Self> {
        let hidden = repo.index().hidden()?.into_iter().collect();
        Ok(Self { head: repo.head()?, staged, settings: git_settings(repo)?, hidden })
    }

    /// Undoes the command's commits and staging, and leaves their content in the work tree. What is
    /// staged of files that are `theirs` stays. Says what happened, if it cannot be undone safely.
    pub fn restore(
        &self,
        repo: &Repo,
        own: &BTreeSet<RepoPath>,
        theirs: impl Fn(&RepoPath) -> bool,
    ) -> Result<Option<String>> {
        let meddling = self.take_back_commits(repo, own, theirs)?;
        unhide_files(repo, &self.hidden).map(|()| meddling)
    }

    /// In words.
    pub fn changed_settings(&self, repo: &Repo) -> Result<Option<String>> {
        let now = git_settings(repo)?;
        let changed =
            now.symmetric_difference(&self.settings).map(|file| file.path.display().to_string());
        let changed = Some(text::some_of(BTreeSet::from_iter(changed))).filter(|it| !it.is_empty());
        Ok(changed.map(|files| format!("changed git's configuration or hooks ({files})")))
    }

    /// Someone else's commit is followed as any other, unless it changes the command's `own` files.
    fn take_back_commits(
        &self,
        repo: &Repo,
        own: &BTreeSet<RepoPath>,
        theirs: impl Fn(&RepoPath) -> bool,
    ) -> Result<Option<String>> {
        let (mut head, now, mut staged) = (&self.head, repo.head()?, self.staged.clone());
        if now.name != head.name {
            return Ok(Some(format!("switched from {} to {}", head.label(), now.label())));
        }
        let (moves, is_agents) =
            (repo.moves_since(head)?, |why: &String| why.starts_with(AGENT_REFLOG_MARK));
        if !moves.iter().all(is_agents) {
            let committed = repo.changes(repo.tree_of(head.commit)?, repo.tree_of(now.commit)?)?;
            if moves.iter().any(is_agents)
                || own.is_empty()
                || committed.keys().any(|path| own.contains(path))
            {
                return Ok(Some("else committed on the branch".into()));
            }
            staged.retain(|path, _| !committed.contains_key(path));
            head = &now;
        }
        if now == *head {
            staged.retain(|path, _| !theirs(path));
            let staged_now = repo.index().staged(repo.tree_of(now.commit)?)?;
            staged.extend(staged_now.into_iter().filter(|(path, _)| theirs(path)));
        }
        repo.put_back(head, &staged).map(|()| None)
    }
}

/// Takes off any new flag that would keep an edit out of git's status, and so out of the diff.
fn unhide_files(repo: &Repo, hidden_before: &BTreeSet<RepoPath>) -> Result<()> {
    let mut hidden = repo.index().hidden()?;
    hidden.retain(|path| !hidden_before.contains(path));
    if hidden.is_empty() {
        return Ok(());
    }
    let commit_lock = repo.commit_lock_for_clean_up()?;
    let lock = commit_lock.lock_index()?;
    lock.index().unhide(&hidden)?;
    lock.write()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SettingsFile {
    path: PathBuf,
    bytes: Option<Vec<u8>>,
    is_executable: bool,
}

/// Claude Code has git ignore its own files, which hides nothing that a fix could hold.
fn without_agents_own(exclude: &[u8]) -> Vec<u8> {
    let own = text::byte_pattern(r"^(?:#|\s*$|(?:\*\*)?/?\.(?:claude/|codex/|gemini/|aider))");
    let rules = lines::split(exclude).map(lines::bare).filter(|line| !own.is_match(line));
    Vec::from_iter(rules).join(&b'\n')
}

/// A push, a new branch or an editor writes a branch's section, and nothing there changes a commit.
fn without_branches(config: &[u8]) -> Vec<u8> {
    let mut is_branch = false;
    let is_kept = |line: &&[u8]| {
        if line.trim_ascii().starts_with(b"[") {
            is_branch = line.starts_with(b"[branch \"") && line.trim_ascii().ends_with(b"\"]");
        }
        !is_branch
    };
    Vec::from_iter(lines::split(config).filter(is_kept)).concat()
}

fn git_settings(repo: &Repo) -> Result<BTreeSet<SettingsFile>> {
    let files = [
        repo.git_dir.join("config.worktree"),
        repo.common_dir.join("info/attributes"),
        repo.store.shared.join("config.yaml"),
    ];
    let files = files.into_iter().chain(store::list(&repo.hooks_dir)?);
    let read = |path: PathBuf| {
        let (bytes, is_executable) = (store::read(&path)?, os::is_executable(&path));
        Ok(SettingsFile { path, bytes, is_executable })
    };
    let part_of = |name: &str, part: fn(&[u8]) -> Vec<u8>| {
        let path = repo.common_dir.join(name);
        let bytes = Some(part(&store::read(&path)?.unwrap_or_default()));
        Ok(SettingsFile { path, bytes, is_executable: false })
    };
    let parts = [part_of("config", without_branches), part_of("info/exclude", without_agents_own)];
    files.filter(|file| file.is_file()).map(read).chain(parts).collect()
}
