//! `git fix status`, and `git fix` alone. It only reads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::findings::{Selection, criticals_text};
use super::log::local_time;
use super::{App, Exit, guard_state};
use crate::console::Console as _;
use crate::error::Result;
use crate::queue::Counts;
use crate::store::Store;
use crate::text;
use crate::workflow::status::{State, Status};
use crate::workspace::Snapshot;

pub(super) fn run(app: &App) -> Result<Exit> {
    let repo = app.repo()?;
    let (status, guard) = (Status::of(&repo, &app.ui)?, guard_state::State::of(&repo)?);
    let next = status.next_command(&repo);
    let Status { state, run: info, pause, pass, held, kept, queue } = status;
    let counts: Counts = queue.items.iter().collect();
    let held_json = held.iter().map(
        |snapshot| json!({"dir": snapshot.dir.to_string_lossy(), "files": snapshot.paths().len()}),
    );
    let kept_json: Vec<_> = kept.iter().map(|dir| dir.to_string_lossy()).collect();
    let criticals = Selection { queue: &queue, indexes: &queue.open_criticals() };
    let json = json!({
        "state": state, "run": info, "wip": held_json.collect::<Vec<_>>(), "kept": kept_json,
        "summary": counts, "open_criticals": criticals, "guard": guard.json(), "next": next,
    });
    let what = info.map_or("a run of git fix".into(), |info| {
        let since = local_time(info.started);
        format!("`git fix {}` (process {}, since {since})", info.command, info.pid)
    });
    let mut lines = vec![match (state, pause) {
        (State::Running, _) => format!("{what} is running"),
        (State::Stopped, _) => format!("{what} was stopped before it could clean up"),
        (_, Some(pause)) => pause.describe(),
        (_, None) => "nothing is running".into(),
    }];
    lines.extend(where_work_is(&repo.store, &held, &kept));
    lines.extend(pass.map(|pass| {
        let threads = text::count(pass.threads.len(), "thread");
        format!("a pass is open on {}, with {threads}", pass.branch)
    }));
    if !queue.sources.is_empty() {
        let Counts { fixed, skipped, deferred, pending } = counts;
        // Each round of a linter is a report of its own.
        let names: BTreeSet<_> = queue.sources.iter().map(|source| &source.origin.name).collect();
        let names = text::some_of(names);
        lines.push(format!("last walked: {names}"));
        lines.push(format!(
            "  {fixed} fixed, {deferred} deferred, {skipped} skipped, {pending} pending"
        ));
    }
    let (lines, criticals) =
        (text::printable(&lines.join("\n")), criticals_text(&queue, app.ui.width()));
    let next = text::printable(&next);
    app.ui.result(&json, || format!("{lines}\n{criticals}{}\nnext: {next}\n", guard.headline()))?;
    if state == State::Idle && queue.sources.is_empty() {
        app.ui.hint("`git fix lint` fixes all that this branch introduced at once");
    }
    Ok(Exit::Done)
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
