//! `git fix claim`, also as an agent's edit hook, where a file outside any repository is no error.

use std::collections::BTreeSet;
use std::io::Read as _;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::log::local_time;
use super::{App, Exit};
use crate::error::{Context as _, Error, Result};
use crate::ledger::claims::{Claims, Writer};
use crate::path::RepoPath;
use crate::repo::Repo;
use crate::text;
use crate::workflow::claim;
use crate::workflow::publish::locate;

/// Record that this writer wrote some files
///
/// A claim locks nothing. It lets `publish` warn about a file that two writers share, and the guard
/// refuse a commit of someone else's file. It lasts 6 hours, or until the file is published.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  GIT_FIX_WRITER=api git fix claim -- src/api.py")]
pub struct Args {
    /// The files
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Show the live claims
    #[arg(long, conflicts_with_all = ["release", "stdin", "files"])]
    list: bool,
    /// Give up the claims on these files, or all of the writer's
    #[arg(long)]
    release: bool,
    /// Act for this writer [default: $GIT_FIX_WRITER, or a coding agent's session]
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    writer: Option<String>,
    /// Take the file from an agent's edit-hook JSON on stdin
    #[arg(long, conflicts_with = "files")]
    stdin: bool,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct EditEvent {
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    tool_input: ToolInput,
}

#[derive(Deserialize, Default)]
struct ToolInput {
    #[serde(alias = "notebook_path")]
    file_path: Option<PathBuf>,
}

fn read_event() -> Result<EditEvent> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).cannot("read", "standard input")?;
    serde_json::from_str(&text::decode(&bytes)).map_err(|cause| {
        Error::input("bad-event", format!("stdin is not an edit hook's JSON: {cause}"))
    })
}

impl EditEvent {
    /// The edited file in its own worktree, which need not be the one that the hook runs in.
    fn file(&self) -> Option<(Repo, RepoPath)> {
        let file = self.cwd.clone().unwrap_or_default().join(self.tool_input.file_path.as_ref()?);
        let file = std::path::absolute(file).ok()?;
        let folder = file.ancestors().skip(1).find(|folder| folder.is_dir())?;
        let repo = Repo::at(folder).ok()?;
        let path = repo.locate(file.strip_prefix(folder).ok()?)?;
        Some((repo, path))
    }
}

fn list(app: &App, repo: &Repo, only: Option<&Writer>) -> Result<()> {
    let mut claims = Claims::load(&repo.store)?.claims;
    claims.retain(|claim| only.is_none_or(|writer| claim.writer == *writer));
    let rows: Vec<_> = claims
        .iter()
        .map(
            |claim| json!({"path": claim.path.lossy(), "writer": claim.writer, "time": claim.time}),
        )
        .collect();
    app.ui.result(&json!({"claims": rows}), || {
        claims
            .iter()
            .flat_map(|claim| {
                [
                    format!("{}  {}  {}", local_time(claim.time), claim.writer, claim.path),
                    "\n".into(),
                ]
            })
            .collect()
    })
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let named = self.writer.clone().map(Writer);
        if self.list {
            return list(app, &app.repo()?, named.as_ref()).map(|()| Exit::Done);
        }
        let event = if self.stdin { read_event()? } else { EditEvent::default() };
        let (repo, paths) = match event.file().filter(|_| !claim::is_fixers_hook()) {
            Some((repo, path)) => (repo, BTreeSet::from([path])),
            // An agent also edits files outside any repository, and its hook must not fail then.
            None if self.stdin => {
                let nothing = json!({"writer": null, "claimed": []});
                return app.ui.result(&nothing, String::new).map(|()| Exit::Done);
            }
            None => {
                let repo = app.repo()?;
                let paths =
                    self.files.iter().map(|file| locate(&repo, file)).collect::<Result<_>>()?;
                (repo, paths)
            }
        };
        let paths = claim::as_tracked(&repo, &paths)?;
        let writer = claim::writer(&repo, named, event.session_id.map(Writer))?;
        if self.release {
            let released = claim::release(&repo, &writer, &paths)?;
            app.ui.result(&json!({"writer": writer, "released": released}), || {
                format!("released {}\n", text::count(released, "claim"))
            })?;
            return Ok(Exit::Done);
        }
        claim::claim(&repo, &writer, &paths)?;
        let claimed: Vec<_> = paths.iter().map(RepoPath::lossy).collect();
        app.ui.result(&json!({"writer": writer, "claimed": claimed}), String::new)?;
        Ok(Exit::Done)
    }
}
