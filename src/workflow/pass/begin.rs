//! `pass begin`: opening a pass on a clean tree, and choosing the threads that it is to answer.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::manifest::Manifest;
use crate::agent::{Answer, Note, Task};
use crate::engine::Testing;
use crate::error::{Error, Result};
use crate::forge::{self, PullRequest};
use crate::policy::pass::Pass;
use crate::policy::scope::Scope;
use crate::proposal::assignment::Assignment;
use crate::proposal::fixer::{self, Reply};
use crate::queue::input::Input;
use crate::queue::{Filter, Queue, display};
use crate::repo::Repo;
use crate::workflow::run::{Context, Occasion, Run, refuse_flags};
use crate::{store, text};

const SELECT: &str = "Change nothing. Say which of the review threads below the goal refers to. End \
    with one JSON object: {\"threads\": [\"id\", ...]}.";

/// Where the threads come from, and which of them are wanted.
pub struct Opening {
    pub saved: Option<PathBuf>,
    pub pull_request: Option<forge::Which>,
    /// Its `goal` has the fixer choose among them.
    pub filter: Filter,
    pub manifest: Option<PathBuf>,
}

pub struct Opened {
    pub pass: Pass,
    pub queue: Queue,
    /// The threads that are handed over.
    pub chosen: Vec<usize>,
}

/// Nothing is tested yet, so outsiders' threads are handed over too, unless the filter names whom to trust.
pub fn begin(context: Context<'_>, mut opening: Opening) -> Result<Opened> {
    opening.filter.leaves_out_outsiders &= !opening.filter.trusted.is_empty();
    let is_idle = context.options.agents.fixer.is_some() && opening.filter.goal.is_none();
    refuse_flags(
        &[("--fixer", is_idle)],
        "only picks the threads for `--goal` here; `pass run` answers them",
    )?;
    context.enter(Occasion::Pass, |run| open(run, &opening))
}

pub(super) fn open(run: &Run<'_>, opening: &Opening) -> Result<Opened> {
    let Context { repo, console, .. } = run.context;
    let mut pass = on_clean_tree(repo, opening)?;
    let mut input = opening.saved.as_ref().map(|file| Input::open(repo, file, None)).transpose()?;
    if let Some(which) = opening.pull_request {
        let request = PullRequest::find(repo, which)?;
        let name = format!("pull request {}", request.number);
        input = Some(Input::of_threads(&name, request.threads()?.into())?);
        (pass.pull_request, pass.policy) =
            (Some(request.number), super::target_of(repo, &request)?);
        if request.head_branch != pass.branch {
            let (here, there) = (&pass.branch, &request.head_branch);
            console.warn(&format!("this is {here}, and the pull request's branch is {there}"));
        }
    }
    if Manifest::load(&pass.manifest)
        .is_ok_and(|old| old.is_some_and(|old| !old.threads.is_empty()))
    {
        let file = pass.manifest.display();
        console.warn(&format!("{file} has replies from before, which count for this pass too"));
    }
    let saved = input.as_ref().map(|input| input.bytes.clone()).unwrap_or_default();
    let mut queue = Queue::load(repo, input.into_iter().collect(), console)?;
    queue.trusted.clone_from(&opening.filter.trusted);
    let offered = opening.filter.select(&queue)?;
    display::introduce(&queue, &offered, console);
    let chosen = pick(run, &mut queue, offered, opening.filter.goal.as_ref())?;
    pass.threads = chosen.iter().map(|&index| queue.items[index].id.to_string()).collect();
    store::write(&threads_file(repo), &saved)?;
    pass.save(&repo.store).map(|()| Opened { pass, queue, chosen })
}

fn threads_file(repo: &Repo) -> PathBuf {
    Pass::folder(&repo.store).join("threads.json")
}

/// The threads that an open pass was given.
pub(super) fn handed_over(repo: &Repo) -> Result<Vec<Input>> {
    let bytes = store::read(&threads_file(repo))?.filter(|bytes| !bytes.is_empty());
    bytes.map(|bytes| Input::of_threads("the pass's threads", bytes)).into_iter().collect()
}

/// A pass with no threads yet. It discards nothing, so the tree must be clean.
fn on_clean_tree(repo: &Repo, opening: &Opening) -> Result<Pass> {
    if Pass::load(&repo.store)?.is_some() {
        return Err(Error::refused("pass-open", "a pass is open already")
            .hint("end it with `git fix pass finish`, or close it with `git fix pass abort`"));
    }
    repo.refuse_during_operation()?;
    let head = repo.head()?;
    let (Some(branch), Some(start)) = (head.branch(), head.commit) else {
        let problem = "a pass needs a branch with a commit, and HEAD is detached or unborn";
        return Err(Error::refused("no-branch", problem).hint("git switch -c BRANCH"));
    };
    let manifest = super::manifest_file(repo, opening.manifest.as_ref());
    let excused: BTreeSet<_> =
        opening.saved.iter().chain([&manifest]).filter_map(|file| repo.locate(file)).collect();
    let status = repo.status()?;
    let is_excused = |path: &&_| excused.contains(*path) && status.untracked.contains(*path);
    let dirty: Vec<_> = status.paths().filter(|path| !is_excused(path)).collect();
    if !dirty.is_empty() {
        let problem = format!(
            "a pass needs a clean tree, and there is uncommitted work in {}",
            text::some_of(dirty)
        );
        return Err(
            Error::refused("dirty-tree", problem).hint("commit it, or begin in another worktree")
        );
    }
    let (branch, threads) = (branch.into(), Vec::new());
    Ok(Pass { start, branch, pull_request: None, policy: start, threads, manifest, excused })
}

/// Those of the `offered` threads that the goal refers to, as the fixer sees it. All, with no goal.
pub(super) fn pick(
    run: &Run<'_>,
    queue: &mut Queue,
    mut offered: Vec<usize>,
    goal: Option<&String>,
) -> Result<Vec<usize>> {
    if goal.is_none() || offered.is_empty() {
        return Ok(offered);
    }
    let Context { repo, console, agents, .. } = run.context;
    let describe = |&index: &usize| {
        let item = &queue.items[index];
        let comments = queue.why(item).unwrap_or_default();
        Note::new("Thread", format!("id: {}\n{}\n{comments}", item.id, item.place()))
    };
    let (finding, scope) =
        (Queue::single("pass", "", "Choose threads", None, &[]).summary(0), Scope::default());
    let task = Task {
        phase: "select",
        request: SELECT.into(),
        context: offered.iter().map(describe).collect(),
        goal: goal.cloned(),
        ..finding.task(repo, console, &scope)
    };
    let assignment = Assignment { finding, task, scope, earlier: Vec::new(), removal: None };
    let mut options = run.context.pipeline_options("pass", queue, BTreeSet::new())?;
    options.tests.testing = Testing::Off;
    let summary = run.with_session(queue, options, 0, |session| {
        let answer = match fixer::ask(session.pipeline, agents.require_fixer()?, &assignment)? {
            Reply::Changed(_, answer) | Reply::Unchanged(answer) => answer,
            Reply::OverBudget => Answer::default(),
            Reply::Failed(rejected) => {
                return Err(Error::refused("agent-failed", rejected.rejection.note));
            }
        };
        let listed = answer.object("threads").map(|(object, _)| object["threads"].to_string());
        let named = listed.unwrap_or(answer.text);
        let words: BTreeSet<_> =
            named.split(|c: char| !c.is_alphanumeric() && !"_-=".contains(c)).collect();
        offered.retain(|&index| words.contains(&*session.queue.items[index].id));
        Ok(())
    });
    summary?.finished().map(|_| offered)
}
