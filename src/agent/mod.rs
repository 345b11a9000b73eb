//! Fixers and judges: outside commands that propose an edit, and that review one.
//!
//! This builds their commands and briefs, and reads their answers. Outside text reaches them only
//! as data, and nothing that they say is trusted to be true of the files.

mod agents;
mod answer;
mod bill;
mod guidance;
mod model;
mod task;
pub mod transcript;
mod wrapper;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

pub use agents::{AgentOptions, Agents};
pub use answer::{Answer, Verdict};
pub use bill::Bill;
pub use guidance::{guidance, nearest};
pub use task::{Note, Task};

use crate::config::AgentConfig;
use crate::console::Console;
use crate::error::{Context as _, Error, Result};
use crate::ledger::costs::{self, Cost};
use crate::process::{DEFAULT_TIMEOUT, Job, ROLE};
use crate::store::{self, Store};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Fixer,
    Judge,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        ["fixer", "judge"][self as usize]
    }
}

#[derive(Deserialize)]
struct Preset {
    fixer: String,
    judge: String,
    /// More flags for either.
    #[serde(default)]
    both: String,
    model: String,
    /// What its command line finds in `$GIT_FIX_POLICY`.
    policy: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Agent {
    pub name: String,
    pub command: String,
    pub model: Option<String>,
    /// It is shared by all the agents of a command.
    pub bill: Arc<Bill>,
    role: Role,
    timeout: Duration,
    policy: Option<String>,
}

/// The files of one call.
pub struct Call {
    pub job: Job,
    pub stdout: PathBuf,
}

impl Agent {
    fn new(config: &AgentConfig, role: Role, bill: Arc<Bill>) -> Result<Self> {
        let config = config.spelt_out();
        let mut presets: BTreeMap<String, Preset> =
            serde_yaml::from_str(include_str!("presets.yaml")).cannot("read", "the presets")?;
        let (command, policy) = match presets.remove(config.run.trim()) {
            Some(_) if which::which(config.run.trim()).is_err() => {
                return Err(Error::input(
                    "no-agent",
                    format!("the {} '{}' is not installed", role.as_str(), config.run),
                )
                .hint("put it on PATH, or give a command of your own"));
            }
            Some(Preset { fixer, judge, both, model, policy }) => {
                let model = config
                    .model
                    .as_ref()
                    .map(|name| format!(" {model} {}", text::shell_word(name)));
                let own = if role == Role::Fixer { fixer } else { judge };
                (format!("{own} {both}{}", model.unwrap_or_default()), policy)
            }
            None => (config.run.clone(), None),
        };
        let name = text::shorten(&text::one_line(config.name.as_ref().unwrap_or(&config.run)), 50);
        Ok(Self {
            name,
            command,
            model: config.model,
            bill,
            role,
            policy,
            timeout: config.timeout.map_or(DEFAULT_TIMEOUT, Duration::from),
        })
    }

    /// Writes the task into `dir`, which is this call's alone. Outside text reaches the command only
    /// through files and the environment.
    pub fn call(&self, task: &Task, root: &Path, dir: &Path) -> Result<Call> {
        let (brief, json, diff, stdout) = (
            dir.join("brief.md"),
            dir.join("task.json"),
            dir.join("change.diff"),
            dir.join("stdout"),
        );
        store::write(&brief, task.brief().as_bytes())?;
        store::save(&json, task)?;
        let variables = [
            ("GIT_FIX_ID", task.id.clone()),
            ("GIT_FIX_FILE", task.path.clone().unwrap_or_default()),
            ("GIT_FIX_LINE", task.line.map(|line| line.to_string()).unwrap_or_default()),
            ("GIT_FIX_ATTEMPT", task.attempt.to_string()),
            ("GIT_FIX_PHASE", task.phase.into()),
            ("GIT_FIX_MODEL", self.model.clone().unwrap_or_default()),
        ];
        let job = Job::shell(&self.command, root)
            .env(ROLE, self.role.as_str())
            .env("GIT_FIX_TASK", &json)
            .env("GIT_FIX_BRIEF", &brief);
        let job = variables
            .into_iter()
            .fold(job, |job, (name, value)| job.env(name, value.replace('\0', "")));
        let mut job = job.without_github_tokens();
        if let Some(text) = &task.diff {
            store::write(&diff, text.as_bytes())?;
            job = job.env("GIT_FIX_DIFF", &diff);
        }
        if let Some(policy) = &self.policy {
            let file = dir.join("policy.toml");
            store::write(&file, policy.as_bytes())?;
            job = job.env("GIT_FIX_POLICY", file);
        }
        Ok(Call { job: job.stdin_from(&brief).stdout_to(&stdout).timeout(self.timeout), stdout })
    }

    /// Reads what a call printed, and puts its cost on the bill and on record.
    pub fn answer(&self, task: &Task, stdout: &Path, store: &Store) -> Result<Answer> {
        let answer = Answer::read(stdout)?;
        if let Some(usd) = answer.cost {
            self.bill.add(usd);
            let (finding, agent) = (task.finding.clone(), self.name.clone());
            costs::append(store, Cost { time: jiff::Timestamp::now(), finding, agent, usd })?;
        }
        Ok(answer)
    }

    /// For an answer of a call that ended well.
    pub fn warn_if_unpriced(&self, answer: &Answer, console: &dyn Console) {
        if answer.cost.is_none() && self.bill.has_budget() {
            let (role, name) = (self.role.as_str(), &self.name);
            console.warn(&format!(
                "the {role} '{name}' reports no cost, so `--budget` cannot limit it"
            ));
        }
    }
}
