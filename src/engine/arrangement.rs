//! Another way to divide fixes that have passed among commits: new ones, and ones that the branch has.
//!
//! These are plain values. Whatever they say, the branch ends on the very tree that was tested.

use std::collections::HashMap;

use crate::ledger::Key;
use crate::repo::{Files, Oid};

#[derive(Debug, Clone)]
pub enum Home {
    /// This commit, which is among the rewrites.
    Into(Oid),
    /// A commit whose subject is `fixup!` and this.
    Fixup(String),
    /// A commit like the waiting one at this place.
    OnTop(usize),
}

/// The fixes that go to one place.
#[derive(Debug, Clone)]
pub struct Share {
    pub home: Home,
    pub findings: Vec<Key>,
    /// What they change in HEAD, with the shares before this one.
    pub files: Files,
}

/// A commit of the branch, and what its tree is to have instead.
#[derive(Debug, Clone)]
pub struct Rewrite {
    pub commit: Oid,
    pub files: Files,
}

#[derive(Debug, Clone, Default)]
pub struct Arrangement {
    /// Those that are absorbed come first.
    pub shares: Vec<Share>,
    /// Oldest first, up to HEAD.
    pub rewrites: Vec<Rewrite>,
    /// Why a finding's fix is on top.
    pub reasons: HashMap<Key, String>,
}
