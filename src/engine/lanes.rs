//! Testing in more places than one: lanes, which are worktrees of our own.

use super::journal::{self, Journal};
use super::reach::{BROKEN, code_among, unseen};
use super::{Changes, Draft, Engine, Permit};
use crate::console::Event;
use crate::error::{Error, Result};
use crate::gate::{self, Gate, Site, Verdict};
use crate::path::RepoPath;
use crate::process::{self, Job, ROLE};
use crate::repo::{Entry, Files, NewCommit, Oid, Repo, Signing};
use crate::wip::disk;
use crate::{store, text};

pub(super) const LACKS_FILES: &str = "a worktree has no ignored or untracked files and no submodules; a `setup:` command can add them";

#[derive(Default)]
pub(super) struct State {
    lanes: Option<Vec<Repo>>,
    /// The tree that last failed in a lane.
    failed: Option<Oid>,
    has_warned: bool,
}

/// Runs the `setup:` command before a run in a worktree of our own, where `recover` can end it.
pub fn prepare(site: &Repo, permit: &Permit, setup: Option<&str>) -> Result<()> {
    let prepared = run_setup(site, setup, &Journal::begin(&site.store, permit.info("walk"))?);
    journal::close(&site.store).and(prepared)
}

fn run_setup(site: &Repo, setup: Option<&str>, journal: &Journal) -> Result<()> {
    let Some(command) = setup else { return Ok(()) };
    process::signal::defer();
    let finished = Job::shell(command, &site.root)
        .env(ROLE, "setup")
        .run(&site.store.local.join("setup.log"), &|group| journal.watch(group))?;
    if finished.ended.succeeded() {
        return Ok(());
    }
    let said = finished.tail();
    Err(Error::input(
        "setup-failed",
        format!(
            "the setup command {} in {}, so no fix was tried\n{}",
            finished.ended,
            site.root.display(),
            text::last_lines(&said, 10)
        )
        .trim_end(),
    ))
}

impl Engine<'_> {
    /// Puts a tree in a lane.
    fn check_out(&self, lane: &Repo, tree: Oid) -> Result<()> {
        let parents = Vec::from_iter(self.head.commit);
        let commit = self.repo.write_commit(NewCommit {
            tree,
            parents: &parents,
            message: b"on trial\n",
            author: None,
            signing: &Signing::Off,
        })?;
        let changed = lane.changes(lane.tree_of(lane.head()?.commit)?, tree)?;
        lane.reset_to(commit, None)?;
        changed.keys().for_each(|path| disk::forget_bytecode(&lane.file(path)));
        Ok(())
    }

    /// Runs the wanted gates in each folder at once, those that cover the files beside it.
    fn verify_all(
        &mut self,
        places: &[(std::path::PathBuf, Vec<RepoPath>)],
        wanted: impl Fn(&Gate) -> bool + Sync,
    ) -> Result<Vec<Verdict>> {
        let (journal, guards, stem) =
            (&self.journal, &self.testing.guards, self.scratch().join(store::stamp()));
        let verdicts = process::side_by_side(places, |number, (dir, files)| {
            let stem = &stem.with_added_extension(number.to_string());
            let site = Site { dir, stem, watch: &|group| journal.watch(group), cache: None };
            gate::verify(guards, site, |gate| wanted(gate) && gate.covers(files))
        });
        self.take_back_rewrites()?;
        verdicts.inspect(|verdicts| verdicts.iter().for_each(|verdict| self.count(verdict)))
    }

    /// Makes `count` lanes, and checks that the gates see them.
    pub fn open_lanes(&mut self, count: usize, setup: Option<&str>) -> Result<()> {
        let (Some(head), false) = (self.head.commit, self.testing.guards.is_empty()) else {
            return Ok(());
        };
        if !self.in_place.is_empty() {
            self.console.warn("other worktrees would not see the uncommitted work, so fixes are tested one at a time");
            return Ok(());
        }
        let lanes = (1..=count)
            .map(|number| self.repo.own_worktree(&format!("lane-{number}"), head))
            .collect::<Result<Vec<_>>>()?;
        let id = self.repo.write_blob(BROKEN)?;
        let mut broken = Files::new();
        for path in &code_among(&self.setup.targets) {
            broken.extend(
                self.repo
                    .file_entry(self.tree, path)?
                    .filter(|entry| entry.mode.is_regular())
                    .map(|entry| (path.clone(), Some(Entry { id, ..entry }))),
            );
        }
        for lane in &lanes {
            self.check_out(lane, self.tree)?;
            run_setup(lane, setup, &self.journal)?;
            self.check_out(lane, self.repo.edit_tree(self.tree, &broken)?)?;
        }
        self.console.tell(Event::Busy("checking that the gates see the other worktrees"));
        let files = Vec::from_iter(broken.into_keys());
        let places: Vec<_> = lanes.iter().map(|lane| (lane.root.clone(), files.clone())).collect();
        for guard in self.testing.guards.clone() {
            let is_it = |gate: &Gate| gate.command == guard.gate.command;
            let verdicts = self.verify_all(&places, is_it)?;
            let blind = lanes.iter().zip(&verdicts).find(|(_, verdict)| verdict.failure.is_none());
            // A gate that notices nothing here either is not reading another tree.
            if let Some((lane, _)) = blind
                && self.notices(Draft::on(self.tree), &files, is_it)? == Some(true)
            {
                return Err(unseen(lane));
            }
        }
        self.lanes.lanes = Some(lanes);
        Ok(())
    }

    /// Tests every link of the draft at once: its tip here, the others in the lanes. The verdicts
    /// are kept for when each link comes to be verified.
    pub fn test_ahead(&mut self, draft: &Draft) -> Result<()> {
        let Some(lanes) =
            self.lanes.lanes.as_ref().filter(|lanes| (2..=lanes.len() + 1).contains(&draft.len()))
        else {
            return self.roll_back().map(drop);
        };
        let mut places = Vec::new();
        for (number, link) in draft.links.iter().enumerate() {
            let lane = lanes.get(number).filter(|_| number + 1 < draft.len());
            lane.map_or(Ok(()), |lane| self.check_out(lane, link.tree))?;
            places
                .push((lane.unwrap_or(self.repo).root.clone(), link.new.keys().cloned().collect()));
        }
        self.lay_out(draft, &Changes::new())?;
        let verdicts = self.verify_all(&places, |_| true)?;
        let is_intact = self.lost_fix(draft)?.is_none();
        for (number, (link, verdict)) in draft.links.iter().zip(verdicts).enumerate() {
            // A failure in a lane may be the lane's own, so no fix is blamed until it fails here.
            let is_believed =
                if number + 1 == draft.len() { is_intact } else { verdict.failure.is_none() };
            if is_believed {
                self.remember_ahead(link.tree, verdict);
            } else if number + 1 < draft.len() {
                self.lanes.failed = Some(link.tree);
            }
        }
        self.roll_back().map(drop)
    }

    /// Says so once if a tree that passes here failed in a lane.
    pub(super) fn compare_with_lanes(&mut self, passed: Oid) {
        if self.lanes.failed == Some(passed) && !std::mem::replace(&mut self.lanes.has_warned, true)
        {
            self.console
                .warn("a fix that passes here failed in another worktree, which saves no time");
            self.console.hint(LACKS_FILES);
        }
    }
}
