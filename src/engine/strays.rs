//! Files that change during a run although no fix touches them.
//!
//! A gate that rewrites a lockfile looks just like a person who saves a file. They are told apart
//! by experiment: the change is set aside and the gates run again. If exactly the same change comes
//! back it is the gates', and is undone after every run. Anything else is someone's work, and stays.

use std::collections::{BTreeMap, BTreeSet};

use super::{Engine, recover};
use crate::console::Event;
use crate::error::{Error, Result};
use crate::ledger::claims::Claims;
use crate::path::RepoPath;
use crate::repo::Status;
use crate::text;
use crate::wip::{Content, Snapshot, disk};

#[derive(Default)]
pub(super) struct State {
    /// Changed or untracked paths that need no more said about them.
    pub known: BTreeSet<RepoPath>,
    /// What the gates write to a tracked file, and what HEAD has there.
    rewrites: BTreeMap<RepoPath, (Content, Content)>,
}

impl Engine<'_> {
    /// An editor also writes an untracked file anew while it is set aside. Only a gate does so
    /// every time.
    pub(super) fn sweep_after_baseline(&mut self) -> Result<()> {
        let mut made = self.sweep()?;
        made.retain(|path| self.holds_work_in(path));
        if made.is_empty() {
            return Ok(());
        }
        self.console.tell(Event::Busy("testing again without the files that appeared"));
        let status = Status { untracked: made.clone(), ..Status::default() };
        let mut trial = Snapshot::prepare(self.repo, self.tree, &status, &made)?;
        trial.clear(&self.turn()?)?;
        self.run_gates(|_| true)?;
        made.retain(|path| disk::exists(&self.repo.root, path).unwrap_or(false));
        for snapshot in self.snapshot.iter_mut().chain([&mut trial]) {
            snapshot.note_regenerated(&made)?;
        }
        trial.restore(self.repo).map(drop)
    }

    /// Scans the whole tree, with nothing on trial. Gives the new untracked files.
    pub fn sweep(&mut self) -> Result<BTreeSet<RepoPath>> {
        if self.testing.guards.is_empty() {
            return Ok(BTreeSet::new());
        }
        self.follow_head()?;
        let status = self.repo.status()?;
        let is_new = |path: &&RepoPath| {
            !self.strays.known.contains(path) && !self.setup.leave.files.contains(path)
        };
        let made: BTreeSet<_> = status.untracked.iter().filter(is_new).cloned().collect();
        let mut changed: BTreeSet<_> = status.tracked.keys().filter(is_new).cloned().collect();
        let worth_saying: Vec<_> = self.setup.leave.untracked_work(self.repo, &made).collect();
        if !worth_saying.is_empty() {
            let files = text::some_of(worth_saying);
            self.console.note(&format!(
                "new untracked files appeared while the gates ran, and are not committed: {files}"
            ));
        }
        self.strays.known.extend(made.iter().cloned());
        if self.setup.owns_tree() {
            self.in_place.retain(|path| status.tracked.contains_key(path));
            self.try_without(&status, &changed)?;
            changed.retain(|path| !self.strays.rewrites.contains_key(path));
        }
        if !changed.is_empty() {
            self.console.warn(&format!(
                "{} changed during the run; that stays in place and is not committed",
                text::some_of(&changed)
            ));
        }
        self.strays.known.extend(changed.iter().cloned());

        self.in_place.extend(changed);
        Ok(made)
    }

    fn try_without(&mut self, status: &Status, changed: &BTreeSet<RepoPath>) -> Result<()> {
        let claims = Claims::load(&self.repo.store)?;
        // No gate stages or claims a file.
        let is_doubtful = |path: &&RepoPath| {
            status.tracked.get(path).is_some_and(|change| !change.staged && !change.intent_to_add)
                && claims.claims.iter().all(|claim| claim.path != **path)
        };
        let doubtful: BTreeSet<_> = changed.iter().filter(is_doubtful).cloned().collect();
        if doubtful.is_empty() {
            return Ok(());
        }
        self.console.tell(Event::Busy("testing again without the files that changed"));
        let snapshot = Snapshot::prepare(self.repo, self.tree, status, &doubtful)?;
        snapshot.clear(&self.turn()?)?;
        let verdict = self.run_gates(|_| true)?;
        for path in doubtful {
            if let Some(versions) = snapshot.give_up_if_repeated(self.repo, &path)? {
                self.console
                    .warn(&format!("the gates rewrite {path}; that is undone and not committed"));
                self.strays.rewrites.insert(path, versions);
            }
        }
        recover::restore(self.repo, &snapshot, self.console)?;
        let can_guard = self.testing.guards.iter().all(|guard| guard.baseline.can_guard());
        let Some(failure) = verdict.failure.filter(|_| can_guard) else { return Ok(()) };
        crate::gate::Cache::new(self.repo, self.tree).prune(true)?;
        self.console.tell(Event::Output(text::last_lines(&crate::process::tail(&failure.log), 20)));
        Err(Error::refused(
            "tip-fails",
            format!(
                "without the files that changed during the run, HEAD fails: {}",
                failure.summary
            ),
        )
        .hint("`git fix undo` takes back this walk's commits"))
    }

    pub(super) fn take_back_rewrites(&self) -> Result<()> {
        for (path, (written, original)) in &self.strays.rewrites {
            if self.bench.before(path).is_none()
                && Content::same(disk::read(&self.repo.root, path)?.as_ref(), Some(written))
            {
                disk::write(self.repo, path, Some(original))?;
            }
        }
        Ok(())
    }

    /// A fix has changed these files, so what the gates did to the old version no longer applies.
    pub(super) fn forget_rewrites<'a>(&mut self, paths: impl IntoIterator<Item = &'a RepoPath>) {
        for path in paths {
            self.strays.rewrites.remove(path);
        }
    }
}
