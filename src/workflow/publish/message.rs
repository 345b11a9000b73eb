//! A published commit's message, through the same steps as in `git commit`.

use super::{Kind, Request};
use crate::console::{Console, Event};
use crate::engine::SignOff;
use crate::error::{Error, Result};
use crate::hook::Hooks;
use crate::process::Exec;
use crate::repo::{Commit, Files, HookIndex, Repo};
use crate::text;

pub(super) struct Composer<'a> {
    pub repo: &'a Repo,
    pub request: &'a Request,
    pub amended: Option<&'a Commit>,
    /// Those that record an override.
    pub trailers: Vec<String>,
    pub editor: Option<String>,
}

/// The editor, if one is to be opened. Without a terminal, only one that was set for git is.
pub(super) fn editor(
    repo: &Repo,
    request: &Request,
    console: &dyn Console,
) -> Result<Option<String>> {
    if request.message.is_some() || request.kind == Kind::AmendedWithItsMessage {
        return Ok(None);
    }
    if console.can_ask()
        || std::env::var_os("GIT_EDITOR").is_some()
        || repo.settings.get("core.editor").is_some()
    {
        return repo.editor().map(Some);
    }
    if request.amends() {
        return Ok(None);
    }
    Err(Error::input("no-terminal", "there is no message, and no terminal for an editor")
        .hint("give one with `-m MESSAGE` or `-F FILE`"))
}

fn empty() -> Error {
    Error::refused("empty-message", "the commit message is empty, so nothing is committed")
        .hint("give one with `-m MESSAGE`")
}

impl Composer<'_> {
    /// `hooks` is absent when there are none and no editor.
    pub fn compose(
        &self,
        hooks: Option<(&Hooks<'_>, &HookIndex<'_>)>,
        changes: &Files,
        console: &dyn Console,
    ) -> Result<Vec<u8>> {
        let Self { repo, request, .. } = *self;
        let cleanup = repo.cleanup(self.editor.is_some())?;
        let (start, source): (_, &[&str]) = match (&request.message, self.amended) {
            (Some(message), _) => (repo.clean_message(message, repo.cleanup(false)?), &["message"]),
            (None, Some(amended)) => (amended.message.clone(), &["commit", "HEAD"]),
            (None, None) => (repo.message_template()?, &[]),
        };
        let mut asked = request.trailers.clone();
        if request.sign_off == SignOff::Add {
            asked.insert(0, repo.sign_off()?);
        }
        let was_blank = start.trim_ascii().is_empty();
        let mut message =
            if was_blank { start.clone() } else { repo.add_trailers(&start, &asked)? };
        let template = source.is_empty().then(|| repo.clean_message(&message, cleanup));
        if let Some((hooks, index)) = hooks {
            if self.editor.is_some() {
                let listed: String =
                    changes.keys().flat_map(|path| ["\n  ".into(), path.to_string()]).collect();
                let advice = format!(
                    "Write the commit message. An empty one aborts the commit.\n\nFiles to be committed:{listed}"
                );
                message.extend(format!("\n{}", repo.commented(&advice, cleanup)).bytes());
            }
            hooks.write_message(&message)?;
            hooks.prepare_message(source, index)?;
            if let Some(editor) = &self.editor {
                console.tell(Event::Idle);
                if !Exec::shell(editor).arg(hooks.message_file()).dir(&repo.root).attached()? {
                    return Err(Error::refused(
                        "editor-failed",
                        "the editor failed, so nothing is committed",
                    )
                    .hint("give the message with `-m MESSAGE`"));
                }
            }
            message = hooks.read_message()?;
        }
        let is_bare_template = template == Some(repo.clean_message(&message, cleanup));
        if is_bare_template || repo.is_empty_message(&message, cleanup, &[]) {
            return Err(empty());
        }
        let later = [if was_blank { &asked[..] } else { &[] }, &self.trailers].concat();
        message = repo.add_trailers(&repo.clean_message(&message, cleanup), &later)?;
        if let Some((hooks, index)) = hooks {
            hooks.write_message(&message)?;
            hooks.check_message(index).map_err(|stop| {
                let file = text::shell_word(&hooks.message_file().to_string_lossy());
                Error::from(stop)
                    .hint(format!("the message is kept; edit it, and give it with `-F {file}`"))
            })?;
            message = repo.clean_message(&hooks.read_message()?, cleanup);
        }
        if repo.is_empty_message(&message, cleanup, &self.trailers) {
            Err(empty())
        } else {
            Ok(message)
        }
    }
}
