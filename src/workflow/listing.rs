//! The findings that `list`, `check` and `summary` are about: those of reports, of linters that are run now, or of
//! the last walk.

use super::since::Since;
use super::sources::Sources;
use super::walk::first_run;
use crate::config::Config;
use crate::console::Console;
use crate::error::{Error, Result};
use crate::project::Project;
use crate::queue::input::Input;
use crate::queue::linter::Linter;
use crate::queue::{Filter, Queue};
use crate::repo::Repo;

/// With `since`, those that are older than the branch are marked.
pub fn load(
    repo: &Repo,
    console: &dyn Console,
    mut sources: Sources,
    since: Option<&str>,
) -> Result<Queue> {
    // Without a command to run, a broken configuration need not stop anyone from reading.
    let config = since.map(|_| Config::load(repo)).transpose()?.unwrap_or_default();
    let since = Since::open((repo, console, &config), since, &repo.head()?)?;
    if sources.is_empty() {
        sources.add_configured(repo, &config);
    }
    if since.is_some() && sources.is_empty() && !Input::has_been_walked(repo) {
        let project = Project { sources: Project::detect(repo)?.sources, ..Project::default() };
        first_run::show(&project, console);
        sources.add_linters(repo, project.sources.iter().map(|guess| &guess.run));
    }
    let mut inputs = Vec::new();
    if sources.is_empty() {
        let hint = |error: Error| error.hint("or run a linter with `--from CMD`");
        inputs = Input::named_or_last(repo, &[], sources.format).map_err(hint)?;
    }
    if since.is_some() && sources.is_empty() {
        // What a linter said at the last walk is not true of the branch now.
        for linter in inputs.iter().filter_map(|input| Linter::of(&input.origin)) {
            sources.linters.extend(Some(linter).filter(|it| !sources.linters.contains(it)));
        }
        inputs.retain(|input| input.origin.command.is_none());
    }
    inputs.extend(sources.read(repo, console)?);
    let mut queue = Queue::load(repo, inputs, console)?;
    since.iter().try_for_each(|since| since.mark(repo, &mut queue))?;
    if !sources.linters.is_empty() {
        queue.remember_as_listed(repo)?;
    }
    Ok(queue)
}

/// The findings of the last `lint`, `apply` or walk as they stand now, and those that it was about.
pub fn last_run(repo: &Repo, console: &dyn Console) -> Result<(Queue, Vec<usize>)> {
    if !Input::has_been_walked(repo) {
        return Err(Error::input("no-report", "nothing has been run here yet")
            .hint("begin with `git fix lint`"));
    }
    let mut queue =
        Queue::load_for(repo, &Input::last_branch(repo)?, Input::last_walked(repo)?, console)?;
    queue.complete_as_last_run(repo)?;
    Filter::default().select(&queue).map(|selected| (queue, selected))
}
