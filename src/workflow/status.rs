//! `status`: what is running, where work is held, and what to type next. It only reads.

use std::path::PathBuf;

use serde::Serialize;

use super::step::Pause;
use crate::config::Config;
use crate::console::{Console, Quiet};
use crate::error::Result;
use crate::policy::pass::Pass;
use crate::project::Project;
use crate::queue::Queue;
use crate::queue::input::Input;
use crate::queue::linter::Linter;
use crate::repo::Repo;
use crate::store::{self, Store};
use crate::text;
use crate::workspace::{self, Activity, Keeper, RunInfo, Snapshot};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Idle,
    Running,
    Paused,
    Stopped,
}

pub struct Status {
    pub state: State,
    pub run: Option<RunInfo>,
    pub pause: Option<Pause>,
    pub pass: Option<Pass>,
    /// Work that is set aside, here or in another worktree, which may since have been removed.
    pub held: Vec<Snapshot>,
    pub kept: Vec<PathBuf>,
    /// The last walk's.
    pub queue: Queue,
}

impl Status {
    pub fn of(repo: &Repo, console: &dyn Console) -> Result<Self> {
        let pause = Pause::load(&repo.store)?;
        let (state, run) = match activity(repo)? {
            Activity::Running(run) => (State::Running, run),
            Activity::Stopped(run) => (State::Stopped, run),
            Activity::Idle if repo.has_unfinished_commit() => (State::Stopped, None),
            Activity::Idle if pause.is_some() => (State::Paused, None),
            Activity::Idle => (State::Idle, None),
        };
        // Where someone's work is must be told even if the last report has become unreadable.
        let queue = Input::last_walked(repo).and_then(|inputs| Queue::load(repo, inputs, &Quiet));
        let queue = queue.inspect_err(|error| console.warn(&error.message)).unwrap_or_default();
        let (pass, kept) = (Pass::load(&repo.store)?, store::list(&Keeper::folder(&repo.store))?);
        Ok(Self { state, run, pause, pass, held: held(repo)?, kept, queue })
    }

    pub fn next_command(&self, repo: &Repo) -> String {
        let has_open = self.queue.items.iter().any(|item| item.state.status.is_open());
        let is_own =
            |pause: &Pause| pause.check_writer(&pause.config(repo).unwrap_or_default()).is_ok();
        match self.state {
            State::Stopped => "git fix recover".into(),
            State::Paused if self.pause.iter().all(is_own) => "git fix walk --continue".into(),
            State::Running | State::Paused => "git fix status".into(),
            State::Idle if self.pass.is_some() => "git fix pass verify".into(),
            State::Idle if has_open => walk_again(repo, &self.queue),
            State::Idle => "git fix walk".into(),
        }
    }
}

fn held(repo: &Repo) -> Result<Vec<Snapshot>> {
    let shared = &repo.store.shared;
    let mut held = Vec::new();
    for local in [shared.join("main")].into_iter().chain(store::list(&shared.join("worktrees"))?) {
        held.extend(Snapshot::all(&Store { shared: shared.clone(), local })?);
    }
    Ok(held)
}

/// Here, or else in the worktree of a `--worktree` run.
fn activity(repo: &Repo) -> Result<Activity> {
    let stores = repo.own_worktrees()?.into_iter().map(|worktree| worktree.store);
    for store in [repo.store.clone()].into_iter().chain(stores) {
        match workspace::activity(&store)? {
            Activity::Idle => {}
            other => return Ok(other),
        }
    }
    Ok(Activity::Idle)
}

/// The command that takes up the last walk's report or linter.
fn walk_again(repo: &Repo, queue: &Queue) -> String {
    let origin = queue.sources.first().map(|source| &source.origin);
    let is_default = |linter: &String| {
        let found = Project::detect(repo).unwrap_or_default().sources.into_iter().map(|it| it.run);
        let mut known = found.chain(Config::load(repo).unwrap_or_default().sources.into_values());
        known.any(|run| Linter::new(&run, &repo.root, "".as_ref()).command == *linter)
    };
    match origin.map(|origin| (origin.file.as_ref(), origin.command.as_ref(), &origin.dir)) {
        Some((Some(file), ..)) => {
            let file = file.strip_prefix(repo.current_dir()).unwrap_or(file);
            format!("git fix walk {}", text::shell_word(&file.to_string_lossy()))
        }
        Some((_, Some(linter), dir)) if *dir == repo.prefix && !is_default(linter) => {
            format!("git fix walk --from {}", text::shell_word(linter))
        }
        _ => "git fix walk".into(),
    }
}
