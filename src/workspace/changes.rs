//! A change to some files, with each file's version before and after it, as in the work tree.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Content;
use crate::path::RepoPath;

/// What some files hold. `None` is no file.
pub type Contents = BTreeMap<RepoPath, Option<Content>>;

/// `None` is no file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub old: Option<Content>,
    pub new: Option<Content>,
}

impl Change {
    /// Whether git would see no difference.
    pub fn is_nothing(&self) -> bool {
        Content::same(self.old.as_ref(), self.new.as_ref())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Changes(BTreeMap<RepoPath, Change>);

impl Changes {
    /// These files, each staying as it is.
    pub fn staying_at(contents: Contents) -> Self {
        let unchanged =
            |(path, old): (_, Option<Content>)| (path, Change { new: old.clone(), old });
        Self::with_all(contents.into_iter().map(unchanged))
    }

    /// Even those of them that change nothing.
    pub fn with_all(changes: impl Iterator<Item = (RepoPath, Change)>) -> Self {
        Self(changes.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, path: &RepoPath) -> Option<&Change> {
        self.0.get(path)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&RepoPath, &Change)> {
        self.0.iter()
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> + Clone {
        self.0.keys()
    }

    /// Adds a change that comes after these. A file keeps its first old version, and one that is
    /// back at that version is left out.
    pub fn then(&mut self, later: Self) {
        for (path, Change { old, new }) in later.0 {
            let old = self.0.remove(&path).map_or(old, |earlier| earlier.old);
            self.0.extend(Some((path, Change { old, new })).filter(|(_, both)| !both.is_nothing()));
        }
    }

    /// The same files, with these versions in place of their new ones.
    #[must_use]
    pub fn ending_in(&self, contents: &Contents) -> Self {
        let ended = self.iter().map(|(path, change)| {
            let new = contents.get(path).unwrap_or(&change.new).clone();
            (path.clone(), Change { old: change.old.clone(), new })
        });
        ended.collect()
    }

    /// The further change from the new versions to `contents`.
    #[must_use]
    pub fn followed_by(&self, contents: &Contents) -> Self {
        let further = self.iter().filter_map(|(path, change)| {
            let new = contents.get(path)?.clone();
            Some((path.clone(), Change { old: change.new.clone(), new }))
        });
        further.collect()
    }

    /// What is left of them once the `earlier` changes are made, which start from the same versions.
    #[must_use]
    pub fn after(&self, earlier: &Self) -> Self {
        let rest = self.iter().map(|(path, Change { old, new })| {
            let old = earlier.get(path).map_or(old, |earlier| &earlier.new).clone();
            (path.clone(), Change { old, new: new.clone() })
        });
        rest.collect()
    }

    /// The same files, each staying at its old version.
    #[must_use]
    pub fn undone(&self) -> Self {
        Self::staying_at(self.iter().map(|(path, it)| (path.clone(), it.old.clone())).collect())
    }

    /// Those that `wanted` picks, and the rest.
    pub fn partition(self, wanted: impl Fn(&RepoPath, &Change) -> bool) -> (Self, Self) {
        let (picked, rest) = self.0.into_iter().partition(|(path, change)| wanted(path, change));
        (Self(picked), Self(rest))
    }
}

/// Leaves out the files that do not change.
impl FromIterator<(RepoPath, Change)> for Changes {
    fn from_iter<I: IntoIterator<Item = (RepoPath, Change)>>(changes: I) -> Self {
        Self(changes.into_iter().filter(|(_, change)| !change.is_nothing()).collect())
    }
}

/// As a list, since a path need not be text.
impl Serialize for Changes {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Changes {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Vec::<(RepoPath, Change)>::deserialize(from).map(Self::from_iter)
    }
}
