//! Committing a part of a file's changes, with `-p` or `--lines`. The work tree is never written.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::declared::Declared;
use super::{entries, lines};
use crate::console::Console;
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::process::os;
use crate::repo::{Entry, Files, Index, Oid, Repo};
use crate::workspace::{disk, merge_entries};
use crate::{finding, text};

/// The chosen version of each file.
pub(super) struct Parts {
    pub committed: Files,
    staged_before: Files,
    /// What was staged, with the chosen changes.
    staged_after: Files,
}

impl Parts {
    /// As in `git commit -p`, the hunks go on top of what is staged in their files. With no file
    /// declared, every tracked one is offered, and those count in which a hunk is picked.
    pub fn ask_for_hunks(
        repo: &Repo,
        tree: Oid,
        declared: &Declared,
        console: &dyn Console,
    ) -> Result<Self> {
        if os::stdin_is_void() {
            return Err(Error::input("no-terminal", "-p needs a terminal, or answers on stdin")
                .hint("`--lines 10-20` picks changes without a prompt"));
        }
        let (index, offered) = (repo.private_index()?, &declared.paths - &declared.removed);
        let staged = index.staged(tree)?;
        if !offered.is_empty() || declared.paths.is_empty() {
            index.refresh()?;
            if !index.hunk_prompt(&offered)?.with_our_stdin()? {
                return Err(Error::system("git", "git's prompt failed, so nothing is committed"));
            }
        }
        let (picked, mut paths) = (index.staged(tree)?, declared.paths.clone());
        if paths.is_empty() {
            let all = staged.keys().chain(picked.keys());
            paths.extend(all.filter(|path| staged.get(path) != picked.get(path)).cloned());
        }
        let earlier = Vec::from_iter(paths.iter().filter(|path| staged.contains_key(path)));
        if !earlier.is_empty() {
            let files = text::some_of(earlier);
            console.note(&format!("what was staged already in {files} is part of the commit"));
        }
        let committed = entries::from_index(repo, &index, &paths, tree)?;
        let staged_before = entries::over(repo, tree, &paths, &staged)?;
        Ok(Self { staged_after: committed.clone(), committed, staged_before })
    }

    /// Whatever else is staged in the file stays staged, and is not committed.
    pub fn of_lines(
        repo: &Repo,
        tree: Oid,
        declared: &Declared,
        wanted: &[RangeInclusive<usize>],
        console: &dyn Console,
    ) -> Result<Self> {
        let (Some(path), 1) = (declared.paths.first(), declared.paths.len()) else {
            return Err(Error::usage("--lines takes exactly one file"));
        };
        let staged_before = entries::from_index(repo, &repo.index(), &declared.paths, tree)?;
        let on_disk = entries::from_work_tree(repo, &repo.private_index()?, declared)?;
        let (on_disk, new) =
            text_with_lines(repo, path, on_disk.get(path).copied().flatten(), wanted)?;
        let with_lines = |old: Option<Entry>, wanted: &[_]| -> Result<_> {
            let old = old.filter(|old| old.mode.is_regular());
            let old_text = old.map(|old| repo.blob(old.id)).transpose()?.unwrap_or_default();
            let lines::Picked { text, wider } = lines::pick(&old_text, &new, wanted);
            let entry = Entry { mode: old.unwrap_or(on_disk).mode, id: repo.write_blob(&text)? };
            Ok(((text != old_text).then_some(entry), wider))
        };
        let head = repo.file_entry(tree, path)?;
        let (committed, wider) = with_lines(head, wanted)?;
        for range in &wider {
            let (first, last) = (range.start(), range.end());
            console.note(&format!("lines {first}-{last} are one change, so all of them are taken"));
        }
        let staged = staged_before.get(path).copied().flatten();
        let committed = committed.or(head);
        let staged = match with_lines(staged, &[wanted, &wider].concat())?.0 {
            None => staged,
            // Only where those very lines are staged otherwise does the version on disk replace them.
            replaced => merge_entries(repo, path, [head, staged, committed])?.unwrap_or(replaced),
        };
        let only = |entry| Files::from([(path.clone(), entry)]);
        Ok(Self { committed: only(committed), staged_before, staged_after: only(staged) })
    }

    pub fn paths(&self) -> BTreeSet<RepoPath> {
        self.committed.keys().cloned().collect()
    }

    /// Stages the parts in `index`, as the hooks `passed` them, beside whatever was staged meanwhile.
    pub fn stage(&self, repo: &Repo, index: &Index<'_>, tree: Oid, passed: &Files) -> Result<()> {
        let now = entries::from_index(repo, index, &self.paths(), tree)?;
        let mut changed = Files::new();
        for (path, &committed) in &self.committed {
            let [before, after, now, passed] =
                [&self.staged_before, &self.staged_after, &now, passed]
                    .map(|files| files.get(path).copied().flatten());
            let after = merge_entries(repo, path, [committed, after, passed])?.unwrap_or(after);
            let merged = merge_entries(repo, path, [before, now, after])?;
            changed.extend(merged.filter(|&merged| merged != now).map(|it| (path.clone(), it)));
        }
        index.set(&changed)
    }
}

/// The file's entry and its text as git stores it, if the `wanted` lines mean something in that.
fn text_with_lines(
    repo: &Repo,
    path: &RepoPath,
    entry: Option<Entry>,
    wanted: &[RangeInclusive<usize>],
) -> Result<(Entry, Vec<u8>)> {
    let refused =
        |why: &str| Error::input("no-lines", format!("--lines cannot be used: {path} {why}"));
    let entry = entry.ok_or_else(|| refused("is removed"))?;
    let stored = entry.mode.is_regular().then(|| repo.blob(entry.id)).transpose()?;
    let stored = stored.filter(|text| !finding::lines::is_binary(text));
    let stored = stored.ok_or_else(|| refused("is no text file"))?;
    let count = |text: &[u8]| finding::lines::split(text).count();
    let on_disk = disk::read(repo, path)?.map(|content| count(&content.bytes));
    if on_disk != Some(count(&stored)) {
        return Err(refused("has other lines in git than on disk, because of a filter"));
    }
    // One more is where lines were removed from the end.
    if wanted.iter().any(|range| *range.start() > count(&stored) + 1) {
        return Err(refused(&format!("has only {}", text::count(count(&stored), "line"))));
    }
    Ok((entry, stored))
}
