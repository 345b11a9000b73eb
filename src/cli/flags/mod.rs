//! Flags that several commands share, so that one idea has one spelling: `findings` has those that
//! choose findings, and `running` those of a run.

mod findings;
mod running;

pub use findings::{FilterFlags, ListingFlags, PathFlags, ReportFlags, ThreadFlags};
pub use running::{
    AbsorbFlags, CommitFlags, EngineFlags, PlaceFlags, TestFlags, WipFlag, attendance,
};

use crate::cli::App;
use crate::config::Config;
use crate::error::{Context as _, Result};
use crate::repo::Repo;
use crate::workflow::run::{Context, RunOptions};
use crate::workflow::walk::with_likely_tests;

/// Loads the configuration and the agents, for a command that may run the pipeline.
pub fn with_context<T>(
    app: &App,
    repo: &Repo,
    options: &RunOptions,
    work: impl FnOnce(Context<'_>) -> Result<T>,
) -> Result<T> {
    options.refuse_idle_flags()?;
    let config = Config::load(repo)?;
    let agents = options.agents(&config)?;
    work(Context { repo, console: &app.ui, config: &config, options, agents: &agents })
        .map_err(|error| with_likely_tests(error, repo))
}

/// `-` stands for stdin.
pub fn text_or_stdin(app: &App, text: Option<&str>) -> Result<Option<String>> {
    if text != Some("-") {
        return Ok(text.map(str::to_owned));
    }
    app.ui.stdin_is_data();
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes)
        .cannot("read", "standard input")?;
    Ok(Some(crate::text::decode(&bytes).into()))
}
