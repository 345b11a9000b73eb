//! The message and the author that `git commit` starts from, given its flags.
//!
//! Git works them out itself: it is run with no hooks and with an editor that prints what it was
//! given and fails, so it commits nothing. Only a message with no other flag needs no git.

use std::ffi::OsString;
use std::path::PathBuf;

use super::identity::Role;
use super::{CommitLock, Ident, Index, MessageRules, Repo};
use crate::error::{Error, Result};
use crate::process::os;

const PRINTING_EDITOR: &str = r#"show() { printf '%s <%s> %s\0' "$GIT_AUTHOR_NAME" "$GIT_AUTHOR_EMAIL" "${GIT_AUTHOR_DATE#@}"; cat "$1"; exit 1; }; show"#;

/// A message that `git rebase --autosquash` acts on, with the revision that it refers to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Autosquash {
    Fixup(String),
    Amend(String),
    Squash(String),
}

/// The flags of `git commit` that shape the message and the author.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct DraftOptions {
    /// From `-m` or `-F`.
    pub text: Option<Vec<u8>>,
    /// The revision of `-C` or `-c`.
    pub reused: Option<String>,
    pub autosquash: Option<Autosquash>,
    pub template: Option<PathBuf>,
    pub amend: bool,
    pub author: Option<OsString>,
    pub date: Option<OsString>,
    pub reset_author: bool,
    pub sign_off: bool,
    pub trailers: Vec<OsString>,
    /// How often `-v` was given. `None` leaves it to `commit.verbose`.
    pub verbosity: Option<u8>,
}

#[derive(Debug, Clone)]
pub struct MessageDraft {
    pub text: Vec<u8>,
    pub author: Ident,
}

impl DraftOptions {
    /// Whether there is a message and nothing that git would have to work out.
    pub fn is_plain(&self) -> bool {
        self.text.is_some() && self.flags().is_empty()
    }

    fn flags(&self) -> Vec<OsString> {
        let autosquash = self.autosquash.as_ref().map(|kind| match kind {
            Autosquash::Fixup(revision) => format!("--fixup={revision}"),
            Autosquash::Amend(revision) => format!("--fixup=amend:{revision}"),
            Autosquash::Squash(revision) => format!("--squash={revision}"),
        });
        let switches = [
            self.amend.then_some("--amend"),
            self.reset_author.then_some("--reset-author"),
            self.sign_off.then_some("--signoff"),
        ];
        let valued = [
            ("--reuse-message", self.reused.clone().map(OsString::from)),
            ("--template", self.template.clone().map(OsString::from)),
            ("--author", self.author.clone()),
            ("--date", self.date.clone()),
        ];
        let trailers = self.trailers.iter().map(|trailer| ("--trailer", Some(trailer.clone())));
        let valued = valued.into_iter().chain(trailers);
        let valued = valued.filter_map(|(flag, value)| Some([flag.into(), value?])).flatten();
        let switches = switches.into_iter().flatten().map(OsString::from);
        autosquash.map(OsString::from).into_iter().chain(switches).chain(valued).collect()
    }
}

impl Repo {
    /// What git tells `prepare-commit-msg` about where the message comes from.
    pub fn message_source<'o>(&self, options: &'o DraftOptions) -> Vec<&'o str> {
        let has = |name| self.git_dir.join(name).exists();
        match options {
            DraftOptions { autosquash: Some(Autosquash::Squash(_)), .. } => vec!["message", ""],
            DraftOptions { autosquash: Some(_), .. } | DraftOptions { text: Some(_), .. } => {
                vec!["message"]
            }
            DraftOptions { reused: Some(revision), .. } => vec!["commit", revision],
            DraftOptions { amend: true, .. } => vec!["commit", "HEAD"],
            _ if has("SQUASH_MSG") => vec!["squash"],
            _ if has("MERGE_MSG") => vec!["merge"],
            _ if options.template.is_some() || self.settings.get("commit.template").is_some() => {
                vec!["template"]
            }
            _ => Vec::new(),
        }
    }
}

impl CommitLock<'_> {
    /// With `status`, the text ends in git's comments for the editor about a commit of that index.
    pub fn draft(
        &self,
        options: &DraftOptions,
        rules: &MessageRules,
        status: Option<&Index<'_>>,
    ) -> Result<MessageDraft> {
        let repo = self.repo();
        let user = repo.ident_now(Role::Author)?;
        if let Some(text) = options.text.as_ref().filter(|_| options.is_plain() && status.is_none())
        {
            return Ok(MessageDraft { text: rules.tidy(text), author: user });
        }
        let empty = repo.scratch_index(repo.store.local.join("index.draft"))?;
        let git = repo.git_without_hooks().dir(&repo.nearest_dir());
        let git =
            git.args(["commit", "--edit", "--no-verify", "--allow-empty"]).args(options.flags());
        let git = git.arg(format!("--cleanup={}", rules.cleanup_name()));
        let git = git.args(status.is_none().then_some("--no-status"));
        let git = git.args(options.verbosity.map(|_| "--no-verbose"));
        let git = git.args(std::iter::repeat_n("-v", options.verbosity.unwrap_or(0).into()));
        let git = match (&options.text, &options.autosquash) {
            // `--fixup` does not go with a file.
            (Some(text), Some(Autosquash::Fixup(_))) => git.arg("-m").arg(os::path(text)),
            (Some(text), _) => git.args(["--file", "-"]).input(text.clone()),
            (None, _) => git,
        };
        let git = git.env("GIT_INDEX_FILE", status.unwrap_or(&empty).file());
        // The text goes through `COMMIT_EDITMSG`, and this keeps other commits from writing that.
        let _index_lock = self.lock_index()?;
        let output = git.env("GIT_EDITOR", PRINTING_EDITOR).output()?;
        let mut parts = output.stdout.splitn(2, |&b| b == 0);
        match (parts.next(), parts.next()) {
            (Some(author), Some(text)) => {
                Ok(MessageDraft { text: text.into(), author: Ident::parse(author)? })
            }
            _ => Err(Error::usage(output.last_complaint())),
        }
    }
}
