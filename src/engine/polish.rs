//! The formatter and the `pre-commit` hook, which may still change a proposal before it is tested.

use super::{Changes, Draft, Engine, Hooks, Rejection};
use crate::console::Event;
use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::process::{Job, ROLE};
use crate::repo::{Files, HookName, NewCommit, Signing};
use crate::text;
use crate::wip::{Content, content_of, disk};

impl Engine<'_> {
    /// Lets `command` change the files of `changes` in the work tree, and reads them back.
    fn lend<T>(
        &mut self,
        draft: &Draft,
        changes: &mut Changes,
        command: impl FnOnce(&Self, &Changes) -> Result<T>,
    ) -> Result<T> {
        self.lay_out(draft, changes)?;
        self.bench.lend(&self.journal, changes.keys())?;
        let result = command(self, changes);
        for (path, content) in changes {
            *content = disk::read(&self.repo.root, path)?;
            self.bench.adopt(&self.journal, path, draft.base_content(path), content.as_ref())?;
        }
        result
    }

    pub(super) fn format(
        &mut self,
        draft: &Draft,
        changes: &mut Changes,
    ) -> Result<Result<(), Rejection>> {
        let is_file = |content: &Option<Content>| {
            content.as_ref().is_some_and(|content| content.permissions.is_some())
        };
        let Some(command) = self.setup.format.clone().filter(|_| changes.values().any(is_file))
        else {
            return Ok(Ok(()));
        };
        let finished = self.lend(draft, changes, |engine, changes| {
            // `./` keeps a name with a leading dash from being read as an option.
            let files =
                changes.iter().filter(|(_, content)| is_file(content)).map(|(path, _)| match path
                    .bytes()
                {
                    [b'-', ..] => std::path::Path::new(".").join(path.as_path()),
                    _ => path.as_path().to_owned(),
                });
            let line = if command.contains("$@") {
                command.clone()
            } else {
                format!("{} \"$@\"", command.trim_end())
            };
            engine.start(Job::shell(&line, &engine.repo.root).args(files).env(ROLE, "format"))
        })?;
        if finished.ended.could_not_start() {
            return Err(self.cannot_start("the formatter", &command, &finished.tail()));
        }
        let rejection = || Rejection {
            log: Some(finished.log.clone()),
            ..Rejection::new(Reason::Error, format!("the formatter {}", finished.ended))
        };
        Ok(if finished.ended.succeeded() { Ok(()) } else { Err(rejection()) })
    }

    /// It runs before the gates, so that what it changes is tested. Many hooks fail when they
    /// reformat a file, so one that did is asked once more.
    pub(super) fn pre_commit(
        &mut self,
        draft: &Draft,
        changes: &mut Changes,
    ) -> Result<Result<(), Rejection>> {
        self.console.tell(Event::Busy("running the pre-commit hook"));
        let _turn = self.turn()?;
        let offered = changes.clone();
        let mut outcome = self.pre_commit_once(draft, changes)?;
        if outcome.is_err() && *changes != offered {
            outcome = self.pre_commit_once(draft, changes)?;
        }
        match outcome {
            Err(rejection)
                if rejection.log.is_some() && self.hook_rejects_unfixed(draft, changes)? =>
            {
                self.console.tell(Event::Output(text::last_lines(
                    &rejection.log.as_deref().map(crate::process::tail).unwrap_or_default(),
                    20,
                )));
                Err(Error::refused(
                    "hook-rejects-file",
                    format!(
                        "the pre-commit hook rejects {} even without the fix",
                        text::some_of(changes.keys())
                    ),
                )
                .hint(
                    "if it is a linter, fix each file's findings in one commit with `--group file`",
                )
                .hint("or skip the repository's hooks, on record, with `--no-hooks`"))
            }
            outcome => Ok(outcome),
        }
    }

    fn entries_in(&self, draft: &Draft, changes: &Changes) -> Result<Files> {
        changes
            .iter()
            .map(|(path, content)| {
                Ok((path.clone(), self.entry_in(draft, path, content.as_ref())?))
            })
            .collect()
    }

    fn pre_commit_once(
        &mut self,
        draft: &Draft,
        changes: &mut Changes,
    ) -> Result<Result<(), Rejection>> {
        let offered = changes.clone();
        let files = self.entries_in(draft, changes)?;
        let staged = self.lend(draft, changes, |engine, _| {
            engine.with_hooks(|hooks| {
                let index = hooks.index(engine.tree, &files)?;
                hooks.call(HookName::PreCommit, &[], Some(&index))?;
                Hooks::changes(&index, &files)
            })
        })?;
        let staged = match staged {
            Ok(staged) => staged,
            Err(rejection) => return Ok(Err(rejection)),
        };
        // A hook may also change only what is staged.
        for (path, entry) in staged {
            if files.get(&path) != Some(&entry) && changes.get(&path) == offered.get(&path) {
                let content = entry.map(|entry| content_of(self.repo, &path, entry)).transpose()?;
                changes.insert(path, content);
            }
        }
        Ok(Ok(()))
    }

    /// Hooks look only at files that differ from HEAD. So this one is shown the unfixed files as a
    /// change to a commit that has the fix.
    fn hook_rejects_unfixed(&mut self, draft: &Draft, changes: &Changes) -> Result<bool> {
        let tree = self.repo.edit_tree(self.tree, &self.entries_in(draft, changes)?)?;
        let parents = Vec::from_iter(self.head.commit);
        let fixed = self.repo.write_commit(NewCommit {
            tree,
            parents: &parents,
            message: b"fixed\n",
            author: None,
            signing: &Signing::Off,
        })?;
        let mut unfixed: Changes =
            changes.keys().map(|path| (path.clone(), draft.content(path).cloned())).collect();
        let (original, files) = (unfixed.clone(), self.entries_in(draft, &unfixed)?);
        let passed = self.lend(draft, &mut unfixed, |engine, _| {
            engine.with_hooks(|hooks| {
                let index = hooks.index(engine.tree, &files)?;
                engine.repo.pre_commit_on(fixed, &index)?.map_or(Ok(true), hooks.run)
            })
        })?;
        // A hook that fails because it reformats would accept the file afterwards.
        Ok(matches!(passed, Ok(false)) && unfixed == original)
    }
}
