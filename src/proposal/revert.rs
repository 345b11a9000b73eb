//! The reversal of a commit as a proposal. It is merged with whatever has been committed since.

use crate::engine::{FindingSummary, Proposal, Proposed};
use crate::error::Result;
use crate::policy::origin::Origin;
use crate::policy::scope::Scope;
use crate::repo::{Entry, Oid, Repo};
use crate::workspace::{Change, content_of, disk};

/// `findings` are those that the commit fixed, which its reversal opens again.
pub fn of(repo: &Repo, commit: Oid, findings: Vec<FindingSummary>) -> Result<Proposal> {
    back_to(repo, repo.commit(commit)?.parents.first().copied(), commit, findings)
}

/// The same for all in which `commit` differs from an `earlier` one.
pub fn back_to(
    repo: &Repo,
    earlier: Option<Oid>,
    commit: Oid,
    findings: Vec<FindingSummary>,
) -> Result<Proposal> {
    let (fixed, parent) = (repo.commit(commit)?, repo.tree_of(earlier)?);
    let mut changes = Vec::new();
    for (path, before) in repo.changes(fixed.tree, parent)? {
        // The file keeps its own permission bits.
        let on_disk = disk::read(repo, &path)?;
        let content = |entry: Option<Entry>| {
            let read =
                |entry| Ok(content_of(repo, &path, entry)?.with_permissions_of(on_disk.as_ref()));
            entry.map(read).transpose() as Result<_>
        };
        let change =
            Change { old: content(repo.file_entry(fixed.tree, &path)?)?, new: content(before)? };
        changes.push((path, change));
    }
    let proposed = Proposed::Files(changes.into_iter().collect());
    Ok(Proposal {
        findings,
        origin: Origin::Revert(commit),
        proposed,
        scope: Scope::default(),
        task: None,
        removal: None,
    })
}
