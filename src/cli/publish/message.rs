//! The flags of `publish` that shape the message and the author. They mean what they do to git.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ArgAction;

use crate::error::{Error, Result};
use crate::repo::{Autosquash, DraftOptions};
use crate::workflow::publish::Editing;

#[derive(clap::Args)]
#[command(next_help_heading = "Message and author")]
pub struct MessageFlags {
    /// The message; each further one is a paragraph
    #[arg(short, long, value_name = "MSG", allow_hyphen_values = true, group = "source")]
    message: Vec<OsString>,
    /// Take the message from a file; `-` is stdin
    #[arg(short = 'F', long, value_name = "FILE", group = "source")]
    file: Option<PathBuf>,
    /// Take the message and the author from a commit
    #[arg(short = 'C', long, value_name = "COMMIT", group = "source")]
    reuse_message: Option<String>,
    /// The same, and edit the message
    #[arg(short = 'c', long, value_name = "COMMIT", group = "source")]
    reedit_message: Option<String>,
    /// Make a commit that `git rebase --autosquash` folds into COMMIT; `amend:COMMIT` replaces its
    /// message too, and `reword:COMMIT` only that
    #[arg(long, value_name = "COMMIT", conflicts_with_all = ["file", "reuse_message", "reedit_message", "squash"])]
    fixup: Option<String>,
    /// The same, and add this message to that of COMMIT
    #[arg(long, value_name = "COMMIT")]
    squash: Option<String>,
    /// Start the editor with this file [default: as commit.template says]
    #[arg(short, long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// Edit the message, wherever it comes from
    #[arg(short, long)]
    edit: bool,
    /// Take the message as it is
    #[arg(long, overrides_with = "edit")]
    no_edit: bool,
    /// Show the diff in the editor; twice, the unstaged changes too
    #[arg(short, long, action = ArgAction::Count)]
    verbose: u8,
    /// Show no diff, whatever commit.verbose says
    #[arg(long, overrides_with = "verbose")]
    no_verbose: bool,
    /// Show no list of files in the editor
    #[arg(long)]
    pub no_status: bool,
    /// How to tidy the message [default: as commit.cleanup says]
    #[arg(long, value_name = "MODE", value_parser = ["strip", "whitespace", "verbatim", "scissors", "default"])]
    pub cleanup: Option<String>,
    /// Add a Signed-off-by trailer
    #[arg(short, long)]
    signoff: bool,
    /// Add a trailer
    #[arg(long, value_name = "KEY: VALUE")]
    trailer: Vec<OsString>,
    /// The author, as `Name <email>` or a part of an earlier author's name
    #[arg(long)]
    author: Option<OsString>,
    /// The author's date
    #[arg(long, allow_hyphen_values = true)]
    date: Option<OsString>,
    /// With --amend, -C or -c, make yourself the author, now
    #[arg(long, conflicts_with = "author")]
    reset_author: bool,
}

impl MessageFlags {
    /// The word before the colon of `--fixup`, if there is one, and the commit.
    fn fixup(&self) -> Option<(Option<&str>, &str)> {
        let value = self.fixup.as_deref()?;
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphabetic());
        let split = value.split_once(':').filter(|(word, _)| is_word(word));
        Some(split.map_or((None, value), |(word, commit)| (Some(word), commit)))
    }

    pub fn only_rewords(&self) -> bool {
        matches!(self.fixup(), Some((Some("reword"), _)))
    }

    pub fn replaces_a_message(&self) -> bool {
        matches!(self.fixup(), Some((Some(_), _)))
    }

    pub fn reads_stdin(&self) -> bool {
        self.file.as_deref() == Some(Path::new("-"))
    }

    fn text(&self) -> Result<Option<Vec<u8>>> {
        if let Some(file) = &self.file {
            return super::read_input(file, "bad-message", "the message").map(Some);
        }
        let mut text = Vec::new();
        for paragraph in &self.message {
            text.extend((!text.is_empty()).then_some(b'\n'));
            text.extend(paragraph.as_encoded_bytes());
            text.extend(text.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
        }
        Ok((!self.message.is_empty()).then_some(text))
    }

    fn autosquash(&self) -> Result<Option<Autosquash>> {
        Ok(match self.fixup() {
            None => self.squash.clone().map(Autosquash::Squash),
            Some((None, commit)) => Some(Autosquash::Fixup(commit.into())),
            Some((Some(word @ ("amend" | "reword")), _)) if !self.message.is_empty() => {
                return Err(Error::usage(format!("-m cannot be used with --fixup={word}:")));
            }
            Some((Some("amend" | "reword"), commit)) => Some(Autosquash::Amend(commit.into())),
            Some((Some(word), _)) => {
                return Err(Error::usage(format!(
                    "--fixup knows `amend:` and `reword:`, not `{word}:`"
                )));
            }
        })
    }

    pub fn draft(&self, amend: bool) -> Result<DraftOptions> {
        Ok(DraftOptions {
            text: self.text()?,
            reused: self.reuse_message.clone().or_else(|| self.reedit_message.clone()),
            autosquash: self.autosquash()?,
            template: self.template.clone(),
            amend,
            author: self.author.clone(),
            date: self.date.clone(),
            reset_author: self.reset_author,
            sign_off: self.signoff,
            trailers: self.trailer.clone(),
            verbosity: (self.verbose > 0 || self.no_verbose).then_some(self.verbose),
        })
    }

    pub fn editing(&self, draft: &DraftOptions) -> Editing {
        let is_complete = draft.text.is_some()
            || self.reuse_message.is_some()
            || matches!(draft.autosquash, Some(Autosquash::Fixup(_)));
        match draft {
            _ if self.edit => Editing::Always,
            _ if self.no_edit || is_complete => Editing::Never,
            DraftOptions { amend: true, reused: None, autosquash: None, .. } => {
                Editing::WherePossible
            }
            _ => Editing::Always,
        }
    }
}
