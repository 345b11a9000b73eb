//! Every configuration key. The doc comments are the text of the schema and the manual.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The configuration of git fix. Every key is optional.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", default)]
pub struct Config {
    /// Commands that must not get worse, run in this order. `--test` replaces them.
    pub gates: Vec<GateConfig>,
    /// Linter commands by name. A walk with no report runs them all.
    pub sources: BTreeMap<String, String>,
    /// A command that reviews again after a walk of a written review. It prints the new report, or
    /// writes it to reports/code-review_*.md.
    pub review: Option<String>,
    /// A command that formats the files of each fix before the gates run. It gets their paths as
    /// arguments.
    pub format: Option<String>,
    /// Globs of paths that fixers and reviewers' suggestions may not touch, besides the built-in
    /// ones.
    pub protected: Vec<String>,
    /// How commits are written.
    pub commit: CommitConfig,
    /// What happens to uncommitted work during a walk.
    pub wip: WipConfig,
    /// What the guard hook refuses.
    pub guard: GuardConfig,
    /// Variables that name the writer when GIT_FIX_WRITER is not set. The first that is set counts.
    pub writer_env: Option<Vec<String>>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GateConfig {
    /// What messages call the gate.
    pub name: Option<String>,
    /// A shell command, run at the root. It may write JUnit XML to $GIT_FIX_RESULTS.
    pub run: String,
    /// How long it may take, such as 90s or 10m. The default is 30m.
    pub timeout: Option<Timeout>,
    /// Globs. The gate is skipped for fixes that touch none of them.
    #[serde(default)]
    pub paths: Vec<String>,
    /// How often a failure is run again before it counts.
    #[serde(default)]
    pub retries: u8,
}

impl GateConfig {
    pub fn command(run: &str) -> Self {
        Self { run: run.to_owned(), ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Timeout(Duration);

impl TryFrom<String> for Timeout {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let seconds = text.parse().ok().map(Duration::from_secs);
        let parsed = seconds.or_else(|| text.parse::<jiff::SignedDuration>().ok()?.try_into().ok());
        let limit = parsed.filter(|limit| !limit.is_zero());
        limit
            .map(Self)
            .ok_or_else(|| format!("'{text}' is not a time limit such as 90s, 10m or 2h"))
    }
}

impl From<Timeout> for Duration {
    fn from(timeout: Timeout) -> Self {
        timeout.0
    }
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", default)]
pub struct CommitConfig {
    /// Adds a Signed-off-by trailer to each fix.
    pub signoff: bool,
    /// The subject of each fix, with {source}, {id}, {rule}, {title}, {severity} and {path}.
    pub subject: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct WipConfig {
    /// The default for `--wip`.
    pub mode: WipMode,
    /// Globs of untracked paths that stay in place.
    pub leave: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum WipMode {
    /// Set it aside and put it back afterwards
    #[default]
    Stash,
    /// Leave it in place, where the gates see it
    Keep,
    /// Do not start while there is any
    Refuse,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", default)]
pub struct GuardConfig {
    /// Which commits the guard accepts.
    pub scope: Scope,
    /// Allows commits only in linked worktrees.
    pub require_worktree: bool,
    /// Globs of paths that may be committed in the primary checkout all the same.
    pub anywhere: Vec<String>,
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Commits that name their paths, without a file that only another writer claimed
    #[default]
    Paths,
    /// Only the commits of git fix itself
    Publish,
    /// Any commit without a file that only another writer claimed
    Claims,
    /// Any commit, with a warning where `paths` would refuse
    Warn,
    /// Any commit
    Off,
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(["paths", "publish", "claims", "warn", "off"][*self as usize])
    }
}
