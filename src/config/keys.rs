//! Every configuration key. The doc comments are the text of the schema and the manual.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

/// The configuration of git fix. Every key is optional.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", default)]
pub struct Config {
    /// Commands that must not get worse, run in this order. `--test` replaces them.
    pub gates: Vec<GateConfig>,
    /// Linter commands by name. `git fix lint`, and a walk with no report, run them all.
    pub sources: BTreeMap<String, String>,
    /// A command that reviews again after a walk of a written review. It prints the new report, or
    /// writes it to reports/code-review_*.md.
    pub review: Option<String>,
    /// A command that formats the files of each fix before the gates run, in place of the project's
    /// own formatters. It gets their paths as arguments, and only files that it left unchanged before
    /// the fix.
    pub format: Option<String>,
    /// A command that prepares a worktree of `--worktree` or `--jobs`, such as by installing
    /// dependencies. It runs at the start of each run.
    pub setup: Option<String>,
    /// The fixer, unless `--fixer` names one.
    pub fixer: Option<AgentConfig>,
    /// Lists of judges by name, for `--panel`.
    pub panels: BTreeMap<String, Vec<AgentConfig>>,
    /// A command that gets each start, attempt and finish as JSON on stdin.
    pub on_event: Option<String>,
    /// Settings of `git fix one`.
    pub one: OneConfig,
    /// Settings of `git fix bug`.
    pub bug: BugConfig,
    /// A command that `git fix bug` runs after a change to the specification. It may change only
    /// that folder, which is in $GIT_FIX_PATH.
    pub regenerate: Option<String>,
    /// Globs of paths that fixers and reviewers' suggestions may not touch, besides the built-in
    /// ones.
    pub protected: Vec<String>,
    /// How commits are written.
    pub commit: CommitConfig,
    /// What happens to uncommitted work during a walk.
    pub wip: WipConfig,
    /// What `git fix pass verify` asks of the commit.
    pub pass: PassConfig,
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
    /// A shell command, run at the root. Any failing line fails it.
    pub run: String,
    /// How long it may take, such as 90s or 10m. The default is 30m.
    pub timeout: Option<Timeout>,
    /// Globs. The gate is skipped for fixes that touch none of them. One that starts with ! leaves
    /// its paths out.
    #[serde(default)]
    pub paths: Vec<String>,
    /// How often a failure is run again before it counts.
    #[serde(default)]
    pub retries: u8,
    /// For a gate that was found in the project: the commands that take its place in turn.
    #[serde(skip)]
    pub or_else: Vec<String>,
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
    #[serde(deserialize_with = "some_in_any_case")]
    pub mode: Option<WipMode>,
    /// Globs of untracked paths that stay in place.
    pub leave: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum WipMode {
    /// Set it aside and put it back afterwards
    Stash,
    /// Leave it alone, and run the gates in a worktree
    Isolate,
    /// Leave it in place, where the gates see it
    Keep,
    /// Do not start while there is any
    Refuse,
}

#[derive(PartialEq, Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", default)]
pub struct GuardConfig {
    /// Which commits the guard accepts.
    #[serde(deserialize_with = "any_case")]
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
    /// As `paths` for anyone with a writer id, and for all while another writer has claims
    Shared,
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
        f.pad(["paths", "shared", "publish", "claims", "warn", "off"][*self as usize])
    }
}

fn any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<T, D::Error> {
    T::deserialize(serde::de::value::StringDeserializer::new(
        String::deserialize(from)?.to_lowercase(),
    ))
}

fn some_in_any_case<'de, D: Deserializer<'de>>(from: D) -> Result<Option<WipMode>, D::Error> {
    any_case(from).map(Some)
}

/// A command or a preset's name (claude, codex, gemini, aider), alone or with settings.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a command, or `run` with any of `name`, `model` and `timeout`"
)]
pub enum AgentConfig {
    Command(String),
    Settings(AgentSettings),
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentSettings {
    /// A shell command, or a preset's name.
    pub run: String,
    /// What messages and Approved-by trailers call it.
    pub name: Option<String>,
    /// The model to ask a preset for. A judge that reports another one escalates.
    pub model: Option<String>,
    /// How long it may take. The default is 30m.
    pub timeout: Option<Timeout>,
}

impl AgentConfig {
    pub fn spelt_out(&self) -> AgentSettings {
        match self {
            Self::Command(run) => AgentSettings { run: run.clone(), ..AgentSettings::default() },
            Self::Settings(settings) => settings.clone(),
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct OneConfig {
    /// What the subject starts with. The default is fix.
    pub prefix: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct BugConfig {
    /// The name of the files that hold requirements. The default is CLAUDE.md.
    pub requirements: Option<String>,
    /// The name of the file beside it that holds constraints. The default is DEVELOPERS.md.
    pub constraints: Option<String>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", default)]
pub struct PassConfig {
    /// Whether the subject must look like `type(scope): words`. The default is true.
    pub conventional: Option<bool>,
    /// How many characters the subject may have. The default is 50.
    pub max_subject: Option<usize>,
    /// Whether it must be signed off. The default is true.
    pub signoff: Option<bool>,
}
