//! The branch and the settings that a paused walk began with, and goes on with.

use serde::{Deserialize, Serialize};

use crate::config::{Config, FILE_NAME, GateConfig};
use crate::error::{Error, Result};
use crate::repo::Repo;
use crate::{store, text};

/// What must stay as it was, since the gates would see it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Terms {
    branch: String,
    /// A digest of the project's file.
    config: String,
}

impl Terms {
    pub fn of(repo: &Repo) -> Result<Self> {
        let config = store::read(&repo.root.join(FILE_NAME))?.unwrap_or_default();
        Ok(Self { branch: repo.head()?.label().into(), config: text::digest(&[&config]) })
    }

    /// Refuses to commit on another branch, or with another project file in the work tree.
    pub fn check(&self, repo: &Repo) -> Result<()> {
        let now = Self::of(repo)?;
        let error = if self.branch != now.branch {
            let problem = format!("the walk began on {}, and this is {}", self.branch, now.branch);
            Error::refused("branch-changed", problem)
        } else if self.config != now.config {
            Error::refused(
                "config-changed",
                format!("{FILE_NAME} has changed since the walk began"),
            )
        } else {
            return Ok(());
        };
        Err(error.hint("take that back, or end the walk with `git fix walk --abort`"))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Settings {
    /// All the configuration's files, merged.
    config: String,
    /// The names and commands of the gates that `--feature` found.
    feature_gates: Vec<(Option<String>, String)>,
}

impl Settings {
    pub fn of(repo: &Repo, in_use: &Config) -> Result<Self> {
        let config = Config::load_as_text(repo)?;
        let found = in_use.gates.iter().skip(Config::from_text(&config)?.gates.len());
        let feature_gates = found.map(|gate| (gate.name.clone(), gate.run.clone())).collect();
        Ok(Self { config, feature_gates })
    }

    pub fn config(&self) -> Result<Config> {
        let mut config = Config::from_text(&self.config)?;
        let gate = |(name, run)| GateConfig { name, run, ..GateConfig::default() };
        config.gates.extend(self.feature_gates.iter().cloned().map(gate));
        Ok(config)
    }
}
