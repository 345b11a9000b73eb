//! What a command makes of a commit's tree.

use super::Request;
use crate::console::Event;
use crate::error::{Error, Result};
use crate::path::RepoPath;
use crate::repo::{DiffForm, Entry, Files, Mode, Oid, Repo};
use crate::report::diff::{self, FileDiff};
use crate::text;
use crate::workflow::run::Context;
use crate::workspace::{Blobs, Change, Changes, Content, ScratchTree, about_a_submodule, disk};

/// Two trees.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rewrite {
    pub old: Oid,
    pub new: Oid,
}

impl Rewrite {
    /// Runs the command, and keeps what it does within the paths that are asked for.
    pub fn make(context: Context<'_>, request: &Request, commit: Oid) -> Result<Self> {
        let (Context { repo, console, config, .. }, command) = (context, &request.command);
        console.tell(Event::Busy("preparing a worktree"));
        let mut scratch = ScratchTree::open(repo, console, commit, config.setup.as_deref())?;
        if repo.settings.flag("core.sparseCheckout") == Some(true) {
            console.warn("this checkout is sparse, so the command sees only a part of the files");
        }
        let script = command.script(repo);
        let lent = script.as_ref().map(|it| scratch.lend(it)).transpose()?.unwrap_or_default();
        context.name_unused_settings(&[&command.line()], script.as_ref().filter(|_| lent))?;

        console.tell(Event::Busy(&format!("running {}", command.line())));
        let (ended, said) = scratch.run(command.job(repo, scratch.worktree())?)?;
        let show_output = || console.tell(Event::Output(text::last_lines(&said, 20)));
        let old = repo.tree_of(Some(commit))?;
        if let Err(error) = command.check(ended, &said) {
            show_output();
            return Err(with_missing_files(error, request, repo, scratch.worktree()));
        }
        let whole = Self { old, new: scratch.snapshot()? };
        if whole.is_nothing() {
            show_output();
        }
        let chosen = whole.within(context, request)?;
        let submodules = chosen.sides(repo)?.into_iter().flatten();
        let mut submodules =
            submodules.filter(|(_, it)| it.is_some_and(|it| it.mode == Mode::Gitlink));
        submodules.next().map_or(Ok(chosen), |(path, _)| Err(about_a_submodule([&path])))
    }

    pub fn is_nothing(self) -> bool {
        self.old == self.new
    }

    /// The files that differ, as each tree has them.
    pub fn sides(self, repo: &Repo) -> Result<[Files; 2]> {
        Ok([repo.changes(self.new, self.old)?, repo.changes(self.old, self.new)?])
    }

    /// Git's renames, and its hunks without any context.
    pub fn runs(self, repo: &Repo) -> Result<Vec<FileDiff>> {
        diff::files_of(&repo.diff_trees(self.old, self.new, DiffForm::Runs)?)
    }

    /// Only for these files.
    pub fn of_only(self, repo: &Repo, is_taken: impl Fn(&RepoPath) -> bool) -> Result<Self> {
        let mut files = repo.changes(self.old, self.new)?;
        files.retain(|path, _| is_taken(path));
        Ok(Self { old: self.old, new: repo.edit_tree(self.old, &files)? })
    }

    /// With the files as a checkout has them.
    pub fn changes(self, repo: &Repo) -> Result<Changes> {
        let [old, new] = self.sides(repo)?;
        let mut blobs = Blobs::new(repo, new.keys())?;
        let change = |(path, new): (RepoPath, Option<Entry>)| {
            let entry = old.get(&path).copied().flatten();
            let old = entry.map(|it| blobs.checked_out(&path, it)).transpose()?;
            // Git converts no line ends of a file that is committed with CRLF.
            let has_crlf = old.as_ref().zip(entry).is_some_and(|(file, entry)| {
                file.bytes.contains(&b'\r') && entry.id.names(&file.bytes)
            });
            let mut read = |it: Entry| match has_crlf {
                true => repo.blob(it.id).map(|bytes| Content::new(bytes, it.mode)),
                false => blobs.checked_out(&path, it),
            };
            let new =
                new.map(|it| read(it).map(|file| file.with_mode(Some(it.mode)))).transpose()?;
            let old = old.map(|file| file.with_mode(entry.map(|it| it.mode)));
            Ok((path, Change { old, new }))
        };
        new.into_iter().map(change).collect()
    }

    /// A rename counts only if both its names do.
    fn within(self, Context { repo, console, .. }: Context<'_>, request: &Request) -> Result<Self> {
        let mut outside = repo.changes(self.old, self.new)?;
        outside.retain(|path, _| !request.filter.admits_path(path));
        if outside.is_empty() {
            return Ok(self);
        }
        for FileDiff { from, to, .. } in self.runs(repo)? {
            let names = Vec::from_iter(from.into_iter().chain(to).filter_map(RepoPath::new));
            if names.iter().any(|name| outside.contains_key(name)) {
                outside.extend(names.into_iter().map(|name| (name, None)));
            }
        }
        let (count, names) = (text::count(outside.len(), "file"), text::some_of(outside.keys()));
        console.note(&format!("the filters leave out its change to {count}: {names}"));
        self.of_only(repo, |path| !outside.contains_key(path))
    }
}

/// Names the arguments that are files of the checkout alone.
fn with_missing_files(error: Error, request: &Request, repo: &Repo, worktree: &Repo) -> Error {
    let named = request.command.words.iter().filter_map(|word| repo.locate(word.as_ref()));
    let has = |repo: &Repo, path: &RepoPath| {
        disk::metadata(&repo.root, path).is_ok_and(|it| it.is_some())
    };
    let missing = text::some_of(named.filter(|path| has(repo, path) && !has(worktree, path)));
    if missing.is_empty() {
        return error;
    }
    let hint = format!("the command sees only committed files, and not {missing}");
    Error { hints: [hint].into_iter().chain(error.hints).collect(), ..error }
}
