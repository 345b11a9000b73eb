//! The fixer and the judges of one run, from the flags and the configuration.

use std::sync::Arc;

use super::{Agent, Bill, Role};
use crate::config::{AgentConfig, Config};
use crate::error::{Error, Result};
use crate::ledger::costs::Usd;
use crate::path::Globs;

const DEFAULT_ATTEMPTS: usize = 3;

/// What the command line says about agents.
#[derive(Debug, Clone, Default)]
pub struct AgentOptions {
    pub fixer: Option<String>,
    pub judges: Vec<String>,
    pub panel: Option<String>,
    pub attempts: Option<usize>,
    /// Globs of files that a fixer may change besides a finding's own.
    pub allow: Vec<String>,
    pub allow_protected: Vec<String>,
    pub allow_test_edits: Vec<String>,
    pub budget: Option<Usd>,
}

impl AgentOptions {
    /// The flags that only an agent who edits can honour, and whether each is given.
    pub fn flags_for_edits(&self) -> [(&'static str, bool); 2] {
        [("--attempts", self.attempts.is_some()), ("--allow", !self.allow.is_empty())]
    }
}

#[derive(Debug, Clone)]
pub struct Agents {
    pub fixer: Option<Agent>,
    pub judges: Vec<Agent>,
    /// How often the fixer may try one finding.
    pub attempts: usize,
    pub allow: Vec<String>,
    pub bill: Arc<Bill>,
}

impl Agents {
    pub fn new(options: &AgentOptions, config: &Config) -> Result<Self> {
        let mut judges: Vec<_> = options.judges.iter().cloned().map(AgentConfig::Command).collect();
        if let Some(name) = &options.panel {
            let panel = config.panels.get(name).filter(|panel| !panel.is_empty());
            let unknown =
                format!("there is no panel '{name}' under `panels:` in the configuration");
            judges.extend_from_slice(panel.ok_or_else(|| Error::usage(unknown))?);
        }
        let fixer =
            options.fixer.clone().map(AgentConfig::Command).or_else(|| config.fixer.clone());
        Globs::new(&options.allow)?;
        let bill = Arc::new(Bill::new(options.budget));
        Ok(Self {
            fixer: fixer.map(|fixer| Agent::new(&fixer, Role::Fixer, bill.clone())).transpose()?,
            judges: judges
                .iter()
                .map(|judge| Agent::new(judge, Role::Judge, bill.clone()))
                .collect::<Result<_>>()?,
            attempts: options.attempts.unwrap_or(DEFAULT_ATTEMPTS),
            allow: options.allow.clone(),
            bill,
        })
    }

    pub fn require_fixer(&self) -> Result<&Agent> {
        let none = || Error::usage("there is no fixer").hint("name one with `--fixer CMD`");
        self.fixer.as_ref().ok_or_else(none)
    }
}
