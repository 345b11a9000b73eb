//! The linters, formatters and gates of a `lint`: those that are named or configured, or else the
//! project's own.

use super::Extent;
use crate::config::Config;
use crate::console::Console;
use crate::engine::Testing;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::repo::Repo;
use crate::workflow::walk::{Request, first_run};

pub(super) fn complete(
    repo: &Repo,
    console: &dyn Console,
    (request, extent): (&mut Request, Extent),
    config: &mut Config,
) -> Result<()> {
    request.refuse_idle_flags()?;
    if extent == Extent::Branch {
        request.keep_to_the_branch(repo)?;
    }
    let mut project = Project::detect(repo)?;
    if request.sources.is_empty() {
        request.sources.add_configured(repo, config);
        request.walk.filter.within.clone_from(&project.dir);
    }
    let Request { sources, run, .. } = request;
    project.sources.retain(|_| sources.is_empty());
    project
        .gates
        .retain(|_| run.testing != Testing::Off && run.tests.is_empty() && config.gates.is_empty());
    if sources.is_empty() && project.sources.is_empty() {
        let error =
            Error::input("no-report", "no linter was found, and no `sources:` are configured");
        return Err(first_run::with_ways_to_install(error, &project)
            .hint("name one that prints its findings with `--from CMD`"));
    }
    project.formatters.retain(|_| config.format.is_none());
    first_run::show(&project, console);
    first_run::adopt(repo, project, request, config);
    Ok(())
}
