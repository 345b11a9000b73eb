use std::path::PathBuf;

use serde_json::json;

use super::flags::{EngineFlags, text_or_stdin};
use super::{App, Exit};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::text;
use crate::workflow::publish::locate;
use crate::workflow::walk::bug::{Bug, Ending, Resolution, Whereabouts};

/// Have a fixer mend a bug, in the specification or the code
///
/// Layer 1 is the requirements (CLAUDE.md), layer 2 the constraints (DEVELOPERS.md beside it) and
/// layer 3 the code. A change to the first two needs your approval. A fix of the code must bring a
/// test that fails without it.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  git fix bug '500 g should cost 395, not 640' --file src/rates.py --fixer claude --test 'pytest -q'"
)]
pub struct Args {
    /// What is wrong
    description: String,
    /// A file that the bug shows in
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// The folder that it is in [default: the current one]
    #[arg(long, value_name = "DIR", conflicts_with = "file")]
    path: Option<PathBuf>,
    /// The error that it gives; `-` is stdin
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    error: Option<String>,
    /// What should happen
    #[arg(long, value_name = "TEXT")]
    expected: Option<String>,
    /// What happens instead
    #[arg(long, value_name = "TEXT")]
    actual: Option<String>,
    /// Print the fixer's brief and stop
    #[arg(long)]
    brief: bool,
    /// Approve a change to the requirements or the constraints; this is logged
    #[arg(long)]
    approve_spec: bool,
    /// What to do if it is unclear which layer is wrong [default: ask]
    #[arg(long, value_name = "CHOICE")]
    resolve: Option<Resolution>,
    #[command(flatten)]
    engine: EngineFlags,
}

impl Args {
    pub(super) fn run(&self, app: &App) -> Result<Exit> {
        let repo = app.repo()?;
        let config = Config::load(&repo)?;
        let named = self.file.clone().or(self.path.clone()).unwrap_or_else(|| ".".into());
        let real = repo
            .current_dir()
            .join(&named)
            .canonicalize()
            .ok()
            .and_then(|real| Some(real.strip_prefix(&repo.root).ok()?.to_owned()));
        let real = real.ok_or_else(|| {
            Error::input(
                "unknown-path",
                format!("there is no {} in this checkout", named.display()),
            )
        })?;
        let bug = Bug {
            description: self.description.clone(),
            whereabouts: if self.file.is_some() {
                Whereabouts::File(locate(&repo, &named)?)
            } else {
                Whereabouts::Folder(real)
            },
            error: text_or_stdin(app, self.error.as_deref())?,
            expected: self.expected.clone(),
            actual: self.actual.clone(),
            approve_spec: self.approve_spec,
            resolution: self.resolve,
        };
        if self.brief {
            let task = bug.brief(&repo, &config)?;
            return app.ui.result(&task, || text::printable(&task.brief())).map(|()| Exit::Done);
        }
        let (diagnosis, docket, outcome) =
            self.engine
                .enter(app, &repo, &config, &self.engine.options(&config)?, |walk| walk.bug(bug))?;
        outcome.stopped.map_or(Ok(()), Err)?;
        let mut json = json!(diagnosis);
        (json["id"], json["commits"]) = (json!(docket.items[0].id), outcome.commits.into());
        app.ui.result(&json, || {
            let line = |key: &str| {
                format!(
                    "{:9} {}\n",
                    format!("{}:", key.replace('_', " ")),
                    text::one_line(json[key].as_str().unwrap_or("-"))
                )
            };
            ["status", "layer", "fix_type", "summary"].map(line).concat()
        })?;
        Ok(if matches!(diagnosis.status, Ending::Fixed | Ending::NotABug) {
            Exit::Done
        } else {
            Exit::No
        })
    }
}
