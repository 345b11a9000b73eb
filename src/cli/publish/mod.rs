//! `git fix publish`: its flags, and what it says of the commit.

mod files;
mod message;

use std::io::Read as _;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args as _};
use serde_json::json;

use super::{App, Exit};
use crate::engine::Placement;
use crate::error::{Error, Result};
use crate::policy::publish_command::PublishCommand;
use crate::repo::{HookName, Signing};
use crate::workflow::publish::{IfUnchanged, Published, Request, publish};

/// Those that name files, which a hint does in its own way.
const NOT_REPEATED: [&str; 3] = ["all", "pathspec-from-file", "pathspec-file-nul"];

/// Commit exactly the named files
///
/// Whatever else is staged stays staged. It takes the flags of `git commit`. The repository's hooks,
/// signing and filters apply as for `git commit -- FILE`, and concurrent publishers take turns. After
/// a refusal or a failure, the index and HEAD are as they were.
#[derive(clap::Args)]
#[command(
    args_override_self = true,
    after_help = "Example:\n  git fix publish -m 'Handle an empty basket' -- basket.py test_basket.py\n  git fix publish --fixup HEAD~2 --lines 10-20 -- src/basket.py"
)]
pub struct Args {
    /// Replace the last commit; this works at a rebase's `edit` stop too
    #[arg(long)]
    amend: bool,
    /// Commit even if no file has changed
    #[arg(long)]
    allow_empty: bool,
    /// Skip the repository's pre-commit and commit-msg hooks, but not the guard; this is logged
    #[arg(long, visible_alias = "no-hooks")]
    no_verify: bool,
    /// Sign the commit, with this key or the configured one
    #[arg(short = 'S', long, value_name = "KEY", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    gpg_sign: Option<String>,
    /// Do not sign, whatever commit.gpgSign says
    #[arg(long, overrides_with = "gpg_sign")]
    no_gpg_sign: bool,
    /// Commit in the primary checkout despite guard.require-worktree; this is logged
    #[arg(long)]
    allow_out_of_tree: bool,
    /// Show what would be committed
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Do not print the summary of the commit
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    selection: files::FileFlags,
    #[command(flatten)]
    wording: message::MessageFlags,
}

/// The command as it was typed, without its files.
fn repeated(app: &App, given: &ArgMatches) -> PublishCommand {
    let definition = Args::augment_args(clap::Command::new("publish"));
    let mut flags =
        Vec::from_iter(app.dir.iter().map(|dir| ("repo", Some(dir.display().to_string()))));
    for argument in definition.get_arguments() {
        let id = argument.get_id().as_str();
        let is_typed = given.value_source(id) == Some(ValueSource::CommandLine);
        let Some(name) =
            argument.get_long().filter(|name| is_typed && !NOT_REPEATED.contains(name))
        else {
            continue;
        };
        let values = given.get_raw(id).into_iter().flatten();
        let takes_value = argument.get_action().takes_values();
        flags.extend(values.map(|it| (name, takes_value.then(|| it.to_string_lossy().into()))));
    }
    flags.extend(app.ui.json.then_some(("json", None)));
    PublishCommand::with_flags(&flags)
}

impl Args {
    fn request(&self, app: &App, given: &ArgMatches) -> Result<Request> {
        let Self { selection, wording, .. } = self;
        if wording.only_rewords() && selection.names_files() {
            return Err(Error::usage(
                "--fixup=reword: changes only a message, so it takes no files",
            )
            .hint("`--fixup=amend:` takes both"));
        }
        if wording.reads_stdin() && selection.reads_stdin() {
            return Err(Error::usage(
                "stdin cannot hold the message, and also the files or the answers",
            ));
        }
        let draft = wording.draft(self.amend)?;
        let unsigned = if self.no_gpg_sign { Signing::Off } else { Signing::Configured };
        let may_be_empty = self.allow_empty || wording.replaces_a_message();
        Ok(Request {
            paths: selection.paths()?,
            more_files: selection.more_files(),
            version: selection.version(),
            doubtful: selection.doubtful(),
            if_unchanged: if may_be_empty { IfUnchanged::Commit } else { IfUnchanged::Skip },
            editing: wording.editing(&draft),
            draft,
            cleanup: wording.cleanup.clone(),
            hides_status: wording.no_status,
            skipped_hooks: match self.no_verify {
                true => &[HookName::PreCommit, HookName::CommitMsg],
                false => &[],
            },
            signing: self.gpg_sign.clone().map_or(unsigned, Signing::Key),
            placement: match self.allow_out_of_tree {
                true => Placement::Overridden,
                false => Placement::Enforced,
            },
            dry_run: self.dry_run,
            command: repeated(app, given),
        })
    }

    /// `given` says which arguments were on the command line.
    pub(super) fn run(&self, app: &App, given: &ArgMatches) -> Result<Exit> {
        let request = self.request(app, given)?;
        let Published { commit, head, subject, files } = publish(&app.repo()?, &app.ui, &request)?;
        let (status, headline) = match commit {
            Some(commit) => {
                ("committed", format!("[{} {}] {subject}", head.label(), commit.short()))
            }
            None if files.is_empty() && !request.needs_no_change() => {
                ("skipped", "skipped (no changes)".into())
            }
            None => ("dry-run", "would commit:".into()),
        };
        let paths: Vec<_> = files.keys().map(|path| path.lossy()).collect();
        let json =
            json!({"status": status, "commit": commit, "branch": head.branch(), "paths": paths});
        app.ui.result(&json, || {
            let line = |(path, entry): (_, &Option<_>)| {
                format!(" {path}{}\n", if entry.is_none() { " (deleted)" } else { "" })
            };
            match self.quiet && commit.is_some() {
                true => String::new(),
                false => format!("{headline}\n{}", files.iter().map(line).collect::<String>()),
            }
        })?;
        Ok(Exit::Done)
    }
}

/// A file that a flag names, or stdin for `-`.
fn read_input(file: &Path, code: &'static str, what: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = match file.to_str() {
        Some("-") => std::io::stdin().read_to_end(&mut bytes),
        _ => std::fs::File::open(file).and_then(|mut opened| opened.read_to_end(&mut bytes)),
    };
    read.map_err(|cause| {
        Error::input(code, format!("cannot read {what} from {}: {cause}", file.display()))
    })?;
    // Without a BOM the bytes are git's to judge.
    let has_bom = encoding_rs::Encoding::for_bom(&bytes).is_some();
    Ok(if has_bom { crate::text::decode(&bytes).into_owned().into() } else { bytes })
}
