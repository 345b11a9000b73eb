//! `git fix bug`: its flags, and the diagnosis as a result.

use std::path::PathBuf;

use serde_json::json;

use super::flags::{EngineFlags, text_or_stdin, with_context};
use super::{App, Exit};
use crate::config::Config;
use crate::console::Console as _;
use crate::error::Result;
use crate::text;
use crate::workflow::bug::{self, Bug, BugLocation, Ending, Resolution};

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
    /// What is wrong, in a project whose requirements are in a CLAUDE.md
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
        let bug = Bug {
            description: self.description.clone(),
            location: BugLocation::find(&repo, self.file.as_deref(), self.path.as_deref())?,
            error: text_or_stdin(app, self.error.as_deref())?,
            expected: self.expected.clone(),
            actual: self.actual.clone(),
            approve_spec: self.approve_spec,
            resolution: self.resolve,
        };
        let options = self.engine.options();
        if self.brief {
            let task = bug.brief(&repo, &Config::load(&repo)?, &options)?;
            return app.ui.result(&task, || text::printable(&task.brief())).map(|()| Exit::Done);
        }
        let (diagnosis, queue, summary) =
            with_context(app, &repo, &options, |context| bug::bug(context, bug))?;
        let mut json = json!(diagnosis);
        (json["id"], json["commits"]) = (json!(queue.items[0].id), summary.commits.into());
        summary.cost.inspect(|cost| json["cost_usd"] = json!(cost));
        let is_spec_alone = summary.commits > 0 && !diagnosis.code_changed;
        app.ui.result(&json, || {
            let line = |key: &str| {
                format!(
                    "{:9} {}\n",
                    format!("{}:", key.replace('_', " ")),
                    text::one_line(json[key].as_str().unwrap_or("-"))
                )
            };
            ["status", "layer", "fix_type", "summary"].map(line).concat()
                + if is_spec_alone {
                    "code:     as it was; only the specification changed\n"
                } else {
                    ""
                }
                + &summary.cost.map(|cost| format!("cost:     {cost}\n")).unwrap_or_default()
        })?;
        if is_spec_alone && diagnosis.status == Ending::Fixed {
            app.ui.hint(
                "to bring the code in line, run this again, or configure a `regenerate:` command",
            );
        }
        Ok(if matches!(diagnosis.status, Ending::Fixed | Ending::NotABug) {
            Exit::Done
        } else {
            Exit::No
        })
    }
}
