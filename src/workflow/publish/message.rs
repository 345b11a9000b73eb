//! A published commit's message, through the same steps as in `git commit`.

use std::path::PathBuf;

use super::request::{Editing, Request};
use crate::console::{Console, Event};
use crate::error::{Error, Result};
use crate::hook::Hooks;
use crate::repo::{Autosquash, CommitLock, HookIndex, MessageDraft, MessageRules, Repo};
use crate::{store, text};

pub(super) struct Composer<'a> {
    lock: &'a CommitLock<'a>,
    request: &'a Request,
    rules: MessageRules,
    /// Those that record an override.
    trailers: Vec<Vec<u8>>,
    pub draft: MessageDraft,
    pub editor: Option<String>,
}

/// The editor, if one is to be opened. Without a terminal, only one that was set for git is.
fn editor(repo: &Repo, request: &Request, console: &dyn Console) -> Result<Option<String>> {
    let can_edit = || {
        console.can_ask()
            || std::env::var_os("GIT_EDITOR").is_some()
            || repo.settings.get("core.editor").is_some()
    };
    let has_start = request.draft.text.is_some()
        || request.draft.reused.is_some()
        || request.draft.autosquash.is_some()
        || request.amends();
    match request.editing {
        Editing::Never => Ok(None),
        _ if can_edit() => repo.editor().map(Some),
        Editing::WherePossible => Ok(None),
        Editing::Always if has_start => {
            Err(Error::input("no-terminal", "there is no terminal for an editor")
                .hint("`--no-edit` takes the message as it is"))
        }
        Editing::Always => {
            Err(Error::input("no-terminal", "there is no message, and no terminal for an editor")
                .hint("give one with `-m MESSAGE` or `-F FILE`"))
        }
    }
}

impl<'a> Composer<'a> {
    /// Refuses flags that git would refuse, before any hook has run.
    pub fn new(
        lock: &'a CommitLock<'a>,
        request: &'a Request,
        trailers: Vec<Vec<u8>>,
        console: &dyn Console,
    ) -> Result<Self> {
        let editor = editor(lock.repo(), request, console)?;
        let rules = lock.repo().message_rules(request.cleanup.as_deref(), editor.is_some())?;
        let rules = rules.verbose(request.draft.verbosity.map(|count| count > 0));
        let draft = lock.draft(&request.draft, &rules, None)?;
        Ok(Self { lock, request, rules: rules.starting_from(&draft.text), trailers, draft, editor })
    }

    /// Where there is no editor, and no hook that looks at the message.
    pub fn compose_alone(&self) -> Result<Vec<u8>> {
        self.finish(&self.draft.text)
    }

    pub fn compose(
        &self,
        hooks: &Hooks<'_>,
        index: &HookIndex<'_>,
        console: &dyn Console,
    ) -> Result<Vec<u8>> {
        let Self { lock, request, rules, .. } = self;
        let repo = lock.repo();
        let shows_status =
            !request.hides_status && repo.settings.flag("commit.status") != Some(false);
        let mut message = match self.editor.is_some() && shows_status {
            true => lock.draft(&request.draft, rules, Some(&index.index))?.text,
            false => self.draft.text.clone(),
        };
        message = hooks.prepare_message(message, &repo.message_source(&request.draft), index)?;
        if let Some(editor) = &self.editor {
            console.tell(Event::Idle);
            store::write(&self.own_file(), &message)?;
            if !repo.message_editor(editor, &self.own_file(), index, hooks.commit)?.attached()? {
                let problem = "the editor failed, so nothing is committed";
                return Err(Error::refused("editor-failed", problem)
                    .hint("give the message with `-m MESSAGE`"));
            }
            message = store::read(&self.own_file())?.unwrap_or_default();
        }
        if self.is_empty(&message) {
            return self.finish(&hooks.check_message(message, index)?);
        }
        store::write(&self.own_file(), &rules.clean(&message))?;
        let checked = hooks.check_message(rules.with_trailers(&message, &self.trailers), index);
        self.finish(&checked.map_err(|stop| {
            let file = text::shell_word(&self.own_file().to_string_lossy());
            Error::from(stop)
                .hint(format!("the message is kept; edit it, and give it with `-F {file}`"))
        })?)
    }

    /// Not the `COMMIT_EDITMSG` that every writer shares. The name lets editors know the kind.
    fn own_file(&self) -> PathBuf {
        self.lock.repo().store.local.join("COMMIT_EDITMSG")
    }

    /// A template counts for nothing, and so do trailers with no text above them.
    fn is_empty(&self, message: &[u8]) -> bool {
        let options = &self.request.draft;
        let is_prefilled = match self.lock.repo().message_source(options)[..] {
            [] | ["template"] => true,
            _ => {
                options.autosquash.is_none()
                    && options.text.as_ref().is_some_and(|it| it.trim_ascii().is_empty())
            }
        };
        self.rules.is_empty(
            message,
            if is_prefilled { &self.draft.text } else { b"" },
            &self.trailers,
        )
    }

    fn finish(&self, message: &[u8]) -> Result<Vec<u8>> {
        let cleaned = self.rules.clean(message);
        // The rebase would make the body the whole message.
        let is_bare_amend = matches!(self.request.draft.autosquash, Some(Autosquash::Amend(_)))
            && cleaned.starts_with(b"amend! ")
            && self.rules.is_empty(&cleaned, crate::repo::first_line(&cleaned), &self.trailers);
        if self.is_empty(message) || is_bare_amend {
            let problem = "the commit message is empty, so nothing is committed";
            return Err(Error::refused("empty-message", problem).hint("give one with `-m MESSAGE`"));
        }
        Ok(self.rules.with_trailers(&cleaned, &self.trailers))
    }
}
