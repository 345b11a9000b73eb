//! What the gates saw besides the tree that they were to test, from the start of a run to its end.
//!
//! A file is a gate's own, as a log is, if the gate wrote it at the baseline and in every passing run
//! since. Any other that is written during a run, or is left uncommitted, may be the user's. So may
//! what any tracked file holds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::error::Result;
use crate::path::RepoPath;
use crate::text;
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
    /// By its path, less any date or process id in that.
    File(String),
    /// A file in this folder that came and went. Its name is likely to be a random one.
    Temporary(Option<RepoPath>),
}

impl Write {
    fn to(path: &RepoPath) -> Self {
        static NUMBERS: LazyLock<Regex> =
            LazyLock::new(|| text::pattern(r"[0-9][-0-9:.T_]{2,}[0-9]"));
        Self::File(NUMBERS.replace_all(&path.lossy(), "#").into())
    }
}

/// Whether a runner makes such a file where it is missing, in a fresh clone too, and then leaves it be.
fn is_made_once(path: &str) -> bool {
    let names = ["Cargo.lock", "uv.lock", "package-lock.json", "go.sum"];
    path.split('/').any(|part| names.contains(&part) || part.ends_with(".egg-info"))
}

/// One run of some gates.
#[derive(Default)]
pub(super) struct Observation {
    /// The uncommitted work that was in view from the start.
    work: BTreeSet<RepoPath>,
    uncommitted: BTreeSet<RepoPath>,
    /// Those of them that HEAD has.
    edited: BTreeSet<RepoPath>,
    writes: BTreeMap<RepoPath, Write>,
    /// What each of those paths is known by.
    kinds: BTreeSet<Write>,
}

impl Observation {
    pub fn wrote_nothing(&self) -> bool {
        self.writes.is_empty()
    }

    /// Its writes that need no baseline to be known for a gate's.
    fn harmless(&self) -> impl Iterator<Item = &Write> {
        let writes = self.writes.iter().filter(|(path, _)| !self.edited.contains(path));
        writes.map(|(_, write)| write).filter(|write| match write {
            Write::File(path) => is_made_once(path),
            Write::Temporary(_) => true,
        })
    }

    pub fn needs_baseline(&self) -> bool {
        self.harmless().count() < self.writes.len()
    }

    /// Whether it wrote a file that is still there, uncommitted.
    pub fn left_files(&self) -> bool {
        self.writes.keys().any(|path| self.uncommitted.contains(path))
    }

    fn repeats(&self, write: &Write) -> bool {
        match write {
            Write::File(path) => is_made_once(path) || self.kinds.contains(write),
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
        Ok(Observation { work: workspace.work_in_view(), uncommitted, ..Observation::default() })
    }

    /// Just after.
    pub fn end(workspace: &mut Workspace<'_>, mut seen: Observation) -> Result<Observation> {
        let Look { written, uncommitted } = workspace.look()?;
        for path in written {
            let write = if !(workspace.tracks(&path)?
                || uncommitted.contains(&path)
                || seen.uncommitted.contains(&path))
            {
                Write::Temporary(path.as_path().parent().and_then(RepoPath::from_path))
            } else {
                Write::to(&path)
            };
            seen.kinds.insert(Write::to(&path));
            seen.writes.insert(path, write);
        }
        seen.uncommitted.extend(uncommitted);
        for path in &seen.uncommitted {
            seen.edited.extend(workspace.tracks(path)?.then(|| path.clone()));
        }
        Ok(seen)
    }

    pub fn note_baseline(&mut self, gate: usize, seen: &Observation) {
        self.own.insert(gate, seen.writes.values().cloned().collect());
    }

    /// For a run that came before the gate's baseline, or stands for it.
    pub fn note_early_run(&mut self, gate: usize, seen: &Observation) {
        self.own.entry(gate).or_default().extend(seen.harmless().cloned());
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
        self.owns(&Write::to(path))
    }

    /// The files that someone else may have written during the run.
    pub fn changed(&self, seen: &Observation) -> BTreeSet<RepoPath> {
        let others =
            seen.writes.iter().filter(|(path, it)| !(self.owns(it) || self.owns_file(path)));
        others.map(|(path, _)| path.clone()).collect()
    }

    pub fn view(&self, seen: &Observation) -> View {
        let mut files = &self.changed(seen) | &seen.edited;
        files.extend(seen.uncommitted.iter().filter(|path| !self.owns_file(path)).cloned());
        if files.is_empty() && seen.work.iter().all(|path| self.owns_file(path)) {
            View::TreeAlone
        } else {
            View::WithWork(files)
        }
    }
}
