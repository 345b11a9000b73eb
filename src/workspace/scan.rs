//! Finding the files that change during a run although no fix touches them.
//!
//! A gate that rewrites a lockfile looks just like a person who saves a file. They are told apart
//! by experiment: the change is set aside and the gates run again. If exactly the same change comes
//! back it is the gates', and is undone after every run. Anything else is someone's work, and stays.

use std::collections::BTreeSet;

use super::outside_edits::GatesWrite;
use super::stash::belongs_to_a_tool;
use super::{Snapshot, Workspace, disk, recovery};
use crate::console::Event;
use crate::error::Result;
use crate::ledger::claims::Claims;
use crate::path::RepoPath;
use crate::repo::Status;
use crate::text;

/// Runs the gates on the work tree as it is.
pub type RunGates<'a, 'r> = &'a mut dyn FnMut(&mut Workspace<'r>) -> Result<()>;

/// Scans the whole tree, with no fix laid out. Gives the new untracked files.
pub fn find_outside_edits<'r>(
    workspace: &mut Workspace<'r>,
    run_gates: RunGates<'_, 'r>,
) -> Result<BTreeSet<RepoPath>> {
    let (repo, console) = (workspace.repo, workspace.console);
    let (status, left_in_place) = (repo.status()?, &workspace.options.left_in_place);
    let is_new = |path: &&RepoPath| {
        !workspace.outside_edits.known.contains(path) && !left_in_place.files.contains(path)
    };
    let made: BTreeSet<_> = status.untracked.iter().filter(is_new).cloned().collect();
    let mut changed: BTreeSet<_> = status.tracked.keys().filter(is_new).cloned().collect();
    let worth_saying: Vec<_> = left_in_place.untracked_work(repo, &made).collect();
    if !worth_saying.is_empty() {
        console.note(&format!(
            "new untracked files appeared while the gates ran, and are not committed: {}",
            text::some_of(worth_saying)
        ));
    }
    workspace.outside_edits.known.extend(made.iter().cloned());
    // They may be from before the first look.
    workspace.sight.written.extend(made.iter().filter(|it| !belongs_to_a_tool(repo, it)).cloned());
    if workspace.options.owns_tree() {
        workspace.work.in_place.retain(|path| status.tracked.contains_key(path));
        find_gates_writes(workspace, &status, &changed, run_gates)?;
        changed.retain(|path| !workspace.outside_edits.gates_writes.contains_key(path));
    }
    if !changed.is_empty() {
        console.warn(&format!(
            "{} changed during the run; that stays in place and is not committed",
            text::some_of(&changed)
        ));
    }
    workspace.outside_edits.known.extend(changed.iter().cloned());
    workspace.work.in_place.extend(changed);
    Ok(made)
}

fn find_gates_writes<'r>(
    workspace: &mut Workspace<'r>,
    status: &Status,
    changed: &BTreeSet<RepoPath>,
    run_gates: RunGates<'_, 'r>,
) -> Result<()> {
    let (repo, console) = (workspace.repo, workspace.console);
    let claims = Claims::load(&repo.store)?;
    // No gate stages or claims a file.
    let is_doubtful = |path: &&RepoPath| {
        status.tracked.get(path).is_some_and(|change| !change.staged && !change.intent_to_add)
            && claims.claims.iter().all(|claim| claim.path != **path)
    };
    let doubtful: BTreeSet<_> = changed.iter().filter(is_doubtful).cloned().collect();
    if doubtful.is_empty() {
        return Ok(());
    }
    console.tell(Event::Busy("testing again without the files that changed"));
    let snapshot = Snapshot::prepare(repo, workspace.tree(), status, &doubtful)?;
    snapshot.clear(&workspace.commit_lock()?)?;
    run_gates(workspace)?;
    for path in doubtful {
        if let Some((written, committed)) = snapshot.give_up_if_repeated(repo, &path)? {
            console.warn(&format!("the gates rewrite {path}; that is undone and not committed"));
            workspace.outside_edits.gates_writes.insert(path, GatesWrite { written, committed });
        }
    }
    recovery::restore(repo, &snapshot, console).map(drop)
}

/// Finds out which of the `made` files the gates write in the place of set-aside untracked ones. An
/// editor also writes such a file anew, but only a gate does so every time.
pub fn find_regenerated<'r>(
    workspace: &mut Workspace<'r>,
    mut made: BTreeSet<RepoPath>,
    run_gates: RunGates<'_, 'r>,
) -> Result<()> {
    let repo = workspace.repo;
    made.retain(|path| workspace.work.holds(path));
    if made.is_empty() {
        return Ok(());
    }
    workspace.console.tell(Event::Busy("testing again without the files that appeared"));
    let status = Status { untracked: made.clone(), ..Status::default() };
    let mut first_versions = Snapshot::prepare(repo, workspace.tree(), &status, &made)?;
    first_versions.clear(&workspace.commit_lock()?)?;
    run_gates(workspace)?;
    made.retain(|path| disk::exists(&repo.root, path).unwrap_or(false));
    for snapshot in workspace.work.snapshot.iter_mut().chain([&mut first_versions]) {
        snapshot.note_regenerated(&made)?;
    }
    first_versions.restore(repo).map(drop)
}
