//! `walk --step`, and the flags that go on from a pause.

use std::path::PathBuf;

use crate::error::Result;
use crate::ledger::claims::Writer;
use crate::queue::Decision;
use crate::repo::Repo;
use crate::workflow::publish::locate;
use crate::workflow::step::{Driver, Step};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Driving it from outside")]
pub struct StepFlags {
    /// Stop at each finding and return to the shell
    #[arg(long, group = "stepping", conflicts_with_all = ["dry_run", "worktree", "absorbing"])]
    pub step: bool,
    /// Hold edits to a fixer's policy, let them try again, and keep the JSON short [default: in a coding agent]
    #[arg(long, requires = "stepping")]
    agent: bool,
    /// Test and commit the edit, with any files after `--`, and go on
    #[arg(long = "continue", group = "stepping")]
    go_on: bool,
    /// Test and commit the report's suggestion, and go on
    #[arg(long, group = "stepping")]
    accept: bool,
    /// Skip the current finding and go on
    #[arg(long, group = "stepping")]
    skip: bool,
    /// Defer the current finding and go on
    #[arg(long, group = "stepping")]
    defer: bool,
    /// End the paused walk; its commits and your edits stay
    #[arg(long, group = "stepping")]
    pub abort: bool,
    /// With --abort, end the walk of this writer, who is gone; this is logged
    #[arg(long, value_name = "ID", requires = "abort")]
    writer: Option<String>,
    /// The reason for --skip or --defer
    #[arg(short, long, value_name = "WHY", requires = "stepping", allow_hyphen_values = true)]
    message: Option<String>,
}

impl StepFlags {
    pub fn driver(&self) -> Driver {
        if self.agent { Driver::Agent } else { Driver::Person }
    }

    pub fn writer(&self) -> Option<Writer> {
        self.writer.clone().map(Writer)
    }

    /// How the user goes on from a pause, if they do. `files` are those after `--`.
    pub fn step(&self, repo: &Repo, files: &[PathBuf]) -> Result<Option<Step>> {
        let why = self.message.clone().unwrap_or_default();
        Ok(match self {
            Self { go_on: true, .. } => Some(Step::Continue(
                files.iter().map(|file| locate(repo, file)).collect::<Result<_>>()?,
            )),
            Self { accept: true, .. } => Some(Step::Accept),
            Self { skip: true, .. } => Some(Step::Decide(Decision::Skip, why)),
            Self { defer: true, .. } => Some(Step::Decide(Decision::Defer, why)),
            _ => None,
        })
    }

    /// Whether the argument with this id may be given together with these flags. A paused walk takes
    /// no setting, since it keeps those that it began with. A refusal by policy can be lifted for one step.
    pub fn allow(&self, id: &str) -> bool {
        let commits = self.go_on || self.accept;
        let is_paused = commits || self.skip || self.defer || self.abort;
        match id {
            "message" => self.skip || self.defer,
            "reports" => self.go_on || !is_paused,
            "writer" => self.abort,
            "allow" | "allow_protected" | "allow_test_edits" => commits || !is_paused,
            "agent" | "go_on" | "accept" | "skip" | "defer" | "abort" | "yes" | "json"
            | "color" | "repo" => true,
            _ => !is_paused,
        }
    }
}
