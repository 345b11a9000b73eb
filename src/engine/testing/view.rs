//! What the gates saw besides the tree that they were to test, from the start of a run to its end.
//!
//! A file is a gate's own, as a log is, if the gate wrote it at the baseline and in every passing run
//! since. Any other that is written during a run, or is left uncommitted, may be the user's.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use crate::path::RepoPath;
use crate::workspace::{Look, Workspace};

/// What the gates could see.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::engine) enum View {
    TreeAlone,
    /// With the files among that work which were written during this run of ours.
    WithWork(BTreeSet<RepoPath>),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Write {
    File(RepoPath),
    /// A file in this folder that came and went. Its name is likely to be a random one.
    Temporary(Option<RepoPath>),
}

/// Whether a runner makes such a file where it is missing, in a fresh clone too, and then leaves it be.
fn is_made_once(path: &RepoPath) -> bool {
    matches!(path.file_name(), b"Cargo.lock" | b"uv.lock" | b"package-lock.json" | b"go.sum")
        || path.parts().any(|part| part.ends_with(b".egg-info"))
}

/// One run of some gates.
pub(super) struct Observation {
    had_work: bool,
    uncommitted: BTreeSet<RepoPath>,
    writes: BTreeMap<RepoPath, Write>,
}

impl Observation {
    pub fn wrote_nothing(&self) -> bool {
        self.writes.is_empty()
    }

    fn repeats(&self, write: &Write) -> bool {
        match write {
            Write::File(path) => self.writes.contains_key(path) || is_made_once(path),
            Write::Temporary(_) => true,
        }
    }
}

#[derive(Default)]
pub(super) struct Observer {
    /// By the gate's number.
    own: BTreeMap<usize, BTreeSet<Write>>,
    /// Whether someone may have changed a file since the gates last passed.
    pub is_disturbed: bool,
}

impl Observer {
    /// Just before the gates run.
    pub fn begin(&mut self, workspace: &mut Workspace<'_>) -> Result<Observation> {
        let Look { written, uncommitted } = workspace.look()?;
        self.is_disturbed |= written.intersection(&uncommitted).any(|path| !self.owns_file(path));
        let had_work = workspace.shows_any_work();
        Ok(Observation { had_work, uncommitted, writes: BTreeMap::new() })
    }

    /// Just after.
    pub fn end(workspace: &mut Workspace<'_>, mut seen: Observation) -> Result<Observation> {
        let Look { written, uncommitted } = workspace.look()?;
        for path in written {
            let write = if workspace.lacks(&path)? && !seen.uncommitted.contains(&path) {
                Write::Temporary(path.as_path().parent().and_then(RepoPath::from_path))
            } else {
                Write::File(path.clone())
            };
            seen.writes.insert(path, write);
        }
        seen.uncommitted.extend(uncommitted);
        Ok(seen)
    }

    pub fn note_baseline(&mut self, gate: usize, seen: &Observation) {
        self.own.insert(gate, seen.writes.values().cloned().collect());
    }

    /// These gates have run to their end.
    pub fn note_pass(&mut self, gates: &BTreeSet<usize>, seen: &Observation) {
        let own = self.own.iter_mut().filter(|(gate, _)| gates.contains(gate));
        own.for_each(|(_, writes)| writes.retain(|write| seen.repeats(write)));
        self.is_disturbed = false;
    }

    /// One of these gates has failed. What it wrote only at the baseline may have been someone's edit.
    pub fn note_failure(&mut self, gates: &BTreeSet<usize>, seen: &Observation) {
        let mut own = gates.iter().filter_map(|gate| self.own.get(gate)).flatten();
        self.is_disturbed |= own.any(|write| !seen.repeats(write));
    }

    fn owns(&self, write: &Write) -> bool {
        self.own.values().any(|writes| writes.contains(write))
    }

    fn owns_file(&self, path: &RepoPath) -> bool {
        self.owns(&Write::File(path.clone()))
    }

    /// The files that someone else may have written during the run.
    pub fn changed(&self, seen: &Observation) -> BTreeSet<RepoPath> {
        let others =
            seen.writes.iter().filter(|(path, it)| !(self.owns(it) || self.owns_file(path)));
        others.map(|(path, _)| path.clone()).collect()
    }

    pub fn view(&self, seen: &Observation) -> View {
        let mut files = self.changed(seen);
        files.extend(seen.uncommitted.iter().filter(|path| !self.owns_file(path)).cloned());
        if files.is_empty() && !seen.had_work { View::TreeAlone } else { View::WithWork(files) }
    }
}
