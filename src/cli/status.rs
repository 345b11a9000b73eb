use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::findings::{Selection, criticals_text, open_criticals};
use super::log::local_time;
use super::{App, Exit, hook};
use crate::config::Config;
use crate::console::{Console as _, Quiet};
use crate::engine::{self, Activity};
use crate::error::Result;
use crate::project::Project;
use crate::repo::Repo;
use crate::store::{self, Store};
use crate::text;
use crate::wip::{Keeper, Snapshot};
use crate::workflow::docket::{Counts, Docket};
use crate::workflow::input::Input;
use crate::workflow::walk::Pause;

/// Work that is set aside, here or in another worktree, which may since have been removed.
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
    let stores = repo.own_worktrees()?.into_iter().map(|site| site.store);
    for store in [repo.store.clone()].into_iter().chain(stores) {
        match engine::activity(&store)? {
            Activity::Idle => {}
            other => return Ok(other),
        }
    }
    Ok(Activity::Idle)
}

pub(super) fn run(app: &App) -> Result<Exit> {
    let repo = app.repo()?;
    let pass = crate::policy::pass::Pass::load(&repo.store)?;
    let pause = Pause::load(&repo.store)?;
    let (state, info) = match activity(&repo)? {
        Activity::Running(info) => ("running", info),
        Activity::Stopped(info) => ("stopped", info),
        Activity::Idle if repo.has_unfinished_commit() => ("stopped", None),
        Activity::Idle if pause.is_some() => ("paused", None),
        Activity::Idle => ("idle", None),
    };
    let (held, kept, guard) =
        (held(&repo)?, store::list(&Keeper::folder(&repo.store))?, hook::State::of(&repo)?);
    // Where someone's work is must be told even if the last report has become unreadable.
    let docket = Input::last_walked(&repo)
        .and_then(|inputs| Docket::load(&repo, inputs, &Quiet))
        .unwrap_or_else(|error| {
            app.ui.warn(&error.message);
            Docket::default()
        });
    let counts: Counts = docket.items.iter().collect();
    let next = match state {
        "stopped" => "git fix recover".into(),
        "paused" => "git fix walk --continue".into(),
        "running" => "git fix status".into(),
        _ if pass.is_some() => "git fix pass verify".into(),
        _ if counts.pending + counts.deferred > 0 => walk_again(&repo, &docket),
        _ => "git fix walk".into(),
    };
    let held_json = held.iter().map(
        |snapshot| json!({"dir": snapshot.dir.to_string_lossy(), "files": snapshot.paths().len()}),
    );
    let kept_json: Vec<_> = kept.iter().map(|dir| dir.to_string_lossy()).collect();
    let criticals = Selection { docket: &docket, indexes: &open_criticals(&docket) };
    let json = json!({
        "state": state, "run": info, "wip": held_json.collect::<Vec<_>>(), "kept": kept_json,
        "summary": counts, "open_criticals": criticals, "guard": guard.json(), "next": next,
    });
    let what = info.map_or("a run of git fix".into(), |info| {
        let since = local_time(info.started);
        format!("`git fix {}` (process {}, since {since})", info.command, info.pid)
    });
    let mut lines = vec![match (state, pause) {
        ("running", _) => format!("{what} is running"),
        ("stopped", _) => format!("{what} was stopped before it could clean up"),
        (_, Some(pause)) => format!("a walk is paused at {}", pause.id),
        (_, None) => "nothing is running".into(),
    }];
    lines.extend(where_work_is(&repo.store, &held, &kept));
    lines.extend(pass.map(|pass| {
        let threads = text::count(pass.threads.len(), "thread");
        format!("a pass is open on {}, with {threads}", pass.branch)
    }));
    if !docket.sources.is_empty() {
        let Counts { fixed, skipped, deferred, pending } = counts;
        // Each round of a linter is a report of its own.
        let names: BTreeSet<_> = docket.sources.iter().map(|source| &source.origin.name).collect();
        let names = text::some_of(names);
        lines.push(format!("last walked: {names}"));
        lines.push(format!(
            "  {fixed} fixed, {deferred} deferred, {skipped} skipped, {pending} pending"
        ));
    }
    let (lines, criticals) =
        (text::printable(&lines.join("\n")), criticals_text(&docket, app.ui.width()));
    let next = text::printable(&next);
    app.ui.result(&json, || format!("{lines}\n{criticals}{}\nnext: {next}\n", guard.headline()))?;
    Ok(Exit::Done)
}

/// The command that takes up the last walk's report or linter.
fn walk_again(repo: &Repo, docket: &Docket) -> String {
    let origin = docket.sources.first().map(|source| &source.origin);
    let is_default = |linter: &String| {
        let found = Project::detect(&repo.root, &repo.prefix).sources;
        found.iter().any(|guess| guess.run == *linter)
            || Config::load(repo)
                .is_ok_and(|config| config.sources.values().any(|run| run == linter))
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

fn where_work_is(store: &Store, held: &[Snapshot], kept: &[PathBuf]) -> Vec<String> {
    let held = held.iter().map(|snapshot| {
        let files = text::count(snapshot.paths().len(), "file");
        let worktree = snapshot.dir.ancestors().nth(2).filter(|local| *local != store.local);
        let advice = worktree.and_then(Path::file_name).map(|name| {
            format!("\n  it belongs to the worktree '{}': run `git fix recover` there, or copy it from files/", name.display())
        });
        format!("uncommitted work ({files}) is held in {}{}", snapshot.dir.display(), advice.unwrap_or_default())
    });
    let kept = kept.iter().map(|dir| {
        let advice = "remove it once you have what you need";
        format!("versions that collided are kept in {}; {advice}", dir.display())
    });
    held.chain(kept).collect()
}
