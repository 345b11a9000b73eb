//! Findings in ignored files and in submodules. The merge base has neither, and no branch brings them.

use std::collections::HashSet;
use std::path::Path;

use crate::error::Result;
use crate::path::RepoPath;
use crate::queue::{Item, Queue};
use crate::repo::{Mode, Oid, Repo};

/// Their indexes, among those that are not known to be old.
pub(super) fn findings(repo: &Repo, queue: &Queue) -> Result<Vec<usize>> {
    // An absolute path into a submodule is not resolved.
    let path = |item: &Item| {
        let written = Path::new(&*item.finding.locations.first()?.path);
        item.path.clone().or_else(|| written.is_absolute().then(|| repo.locate(written))?)
    };
    let new = queue.items.iter().enumerate().filter(|(_, item)| !item.is_old);
    let new = Vec::from_iter(new.filter_map(|(index, item)| Some((index, path(item)?))));
    let (tip, mut untracked) = (repo.tree_of(repo.head()?.commit)?, Vec::new());
    for path in HashSet::<_>::from_iter(new.iter().map(|(_, path)| path)) {
        untracked.extend(repo.file_entry(tip, path)?.is_none().then_some(path));
    }
    let ignored = HashSet::from_iter(if untracked.is_empty() { vec![] } else { repo.ignored()? });
    let mut foreign = HashSet::new();
    for path in untracked {
        foreign.extend(is_foreign(repo, tip, &ignored, path)?.then_some(path));
    }
    Ok(new.iter().filter(|(_, path)| foreign.contains(path)).map(|&(index, _)| index).collect())
}

fn is_foreign(repo: &Repo, tip: Oid, ignored: &HashSet<RepoPath>, path: &RepoPath) -> Result<bool> {
    for above in path.as_path().ancestors().filter_map(RepoPath::from_path) {
        if ignored.contains(&above)
            || repo.entry(tip, &above)?.is_some_and(|it| it.mode == Mode::Gitlink)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
