//! Digests of the uncommitted work, which show what is edited while a walk is paused.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::path::RepoPath;
use crate::repo::{Repo, Status};
use crate::text;
use crate::workspace::{LeftInPlace, disk, is_installed_or_cached};

/// A larger file is known by its size alone.
const MOST_DIGESTED_BYTES: u64 = 1024 * 1024;

pub(super) fn digests_of_work(
    repo: &Repo,
    status: &Status,
    left_in_place: &LeftInPlace,
) -> Result<BTreeMap<RepoPath, String>> {
    let new = left_in_place
        .untracked_work(repo, &status.untracked)
        .filter(|it| !is_installed_or_cached(repo, it));
    let digest = |path: &RepoPath| {
        let digest = match disk::metadata(&repo.root, path)? {
            Some(found) if found.len() > MOST_DIGESTED_BYTES => found.len().to_string(),
            _ => disk::read(repo, path)?.map(|it| text::digest(&[&it.bytes])).unwrap_or_default(),
        };
        Ok((path.clone(), digest))
    };
    status
        .tracked
        .keys()
        .chain(new)
        .filter(|path| !left_in_place.files.contains(path))
        .map(digest)
        .collect()
}
