//! `git fix publish`: its flags, and what it says of the commit.

use std::ffi::OsString;
use std::io::Read as _;
use std::path::PathBuf;

use serde_json::json;

use super::{App, Exit};
use crate::engine::{Placement, SignOff};
use crate::error::{Error, Result};
use crate::repo::Signing;
use crate::workflow::publish::{Ignored, Kind, Request, Version, publish};

/// Commit exactly the named files
///
/// Whatever else is staged stays staged. The repository's hooks, signing and filters apply as for
/// `git commit -- FILE`, and concurrent publishers take turns. After a refusal or a failure, the
/// index and HEAD are as they were.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  git fix publish -m 'Handle an empty basket' -- src/basket.py tests/test_basket.py"
)]
pub struct Args {
    /// Files to commit: new, changed or deleted; never folders or globs
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The message; each further one is a paragraph
    #[arg(short, long, value_name = "MSG", allow_hyphen_values = true)]
    message: Vec<OsString>,
    /// Take the message from a file; `-` is stdin
    #[arg(short = 'F', long, value_name = "FILE", conflicts_with = "message")]
    file: Option<PathBuf>,
    /// Commit the staged version of the files
    #[arg(long)]
    staged: bool,
    /// Commit the files that this writer has claimed
    #[arg(long)]
    claimed: bool,
    /// Allow ignored files
    #[arg(short, long)]
    force: bool,
    /// Replace the last commit
    #[arg(long)]
    amend: bool,
    /// With --amend, keep the message
    #[arg(long, requires = "amend")]
    no_edit: bool,
    /// Add a Signed-off-by trailer
    #[arg(short, long)]
    signoff: bool,
    /// Sign the commit, with this key or the configured one
    #[arg(short = 'S', long, value_name = "KEY", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    gpg_sign: Option<String>,
    /// Do not sign, whatever commit.gpgSign says
    #[arg(long, conflicts_with = "gpg_sign")]
    no_gpg_sign: bool,
    /// Add a trailer
    #[arg(long, value_name = "KEY: VALUE")]
    trailer: Vec<String>,
    /// Commit in the primary checkout despite guard.require-worktree; this is logged
    #[arg(long)]
    allow_out_of_tree: bool,
    /// Show what would be committed
    #[arg(short = 'n', long)]
    dry_run: bool,
}

impl Args {
    fn message(&self) -> Result<Option<Vec<u8>>> {
        let Some(file) = &self.file else {
            let paragraphs: Vec<_> = self
                .message
                .iter()
                .map(|paragraph| [paragraph.as_encoded_bytes(), b"\n"].concat())
                .collect();
            return Ok((!paragraphs.is_empty()).then(|| paragraphs.join(&b'\n')));
        };
        let mut bytes = Vec::new();
        let read = match file.to_str() {
            Some("-") => std::io::stdin().read_to_end(&mut bytes),
            _ => std::fs::File::open(file).and_then(|mut opened| opened.read_to_end(&mut bytes)),
        };
        read.map_err(|cause| {
            Error::input(
                "bad-message",
                format!("cannot read the message from {}: {cause}", file.display()),
            )
        })?;
        // Without a BOM the bytes are git's to judge, as i18n.commitEncoding says.
        let has_bom = encoding_rs::Encoding::for_bom(&bytes).is_some();
        Ok(Some(if has_bom { crate::text::decode(&bytes).into_owned().into() } else { bytes }))
    }

    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let unsigned = if self.no_gpg_sign { Signing::Off } else { Signing::Configured };
        let request = Request {
            paths: self.files.clone(),
            claimed: self.claimed,
            version: if self.staged { Version::Staged } else { Version::WorkTree },
            ignored: if self.force { Ignored::Committed } else { Ignored::Refused },
            message: self.message()?,
            kind: match self {
                Self { no_edit: true, .. } => Kind::AmendedWithItsMessage,
                Self { amend: true, .. } => Kind::Amended,
                _ => Kind::New,
            },
            sign_off: if self.signoff { SignOff::Add } else { SignOff::Omit },
            trailers: self.trailer.clone(),
            signing: self.gpg_sign.clone().map_or(unsigned, Signing::Key),
            placement: if self.allow_out_of_tree {
                Placement::Overridden
            } else {
                Placement::Enforced
            },
            dry_run: self.dry_run,
        };
        let published = publish(&app.repo()?, &app.ui, &request)?;
        let (status, headline) = match published.commit {
            Some(commit) => (
                "committed",
                format!("[{} {}] {}", published.head.label(), commit.short(), published.subject),
            ),
            None if published.files.is_empty() && !self.amend => {
                ("skipped", "skipped (no changes)".into())
            }
            None => ("dry-run", "would commit:".into()),
        };
        let paths: Vec<_> = published.files.keys().map(|path| path.lossy()).collect();
        let json = json!({"status": status, "commit": published.commit, "branch": published.head.branch(), "paths": paths});
        app.ui.result(&json, || {
            let line = |(path, entry): (_, &Option<_>)| {
                format!(" {path}{}\n", if entry.is_none() { " (deleted)" } else { "" })
            };
            format!("{headline}\n{}", published.files.iter().map(line).collect::<String>())
        })?;
        Ok(Exit::Done)
    }
}
