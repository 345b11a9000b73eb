//! Testing in more places than one, and finding out whether the gates see a place at all.
//!
//! An editable install or a shared build folder can make a worktree's tests read the main checkout.
//! So files are broken on purpose, and the gates must notice.

use std::collections::BTreeSet;

use super::{Changes, Draft, Engine, Proof};
use crate::console::Event;
use crate::error::{Error, Result};
use crate::gate::{self, Site, Verdict};
use crate::path::RepoPath;
use crate::process::{self, Job, ROLE, Watch};
use crate::repo::{Entry, Files, NewCommit, Oid, Repo, Signing};
use crate::wip::disk;
use crate::{store, text};

/// A syntax error in any language.
const BROKEN: &[u8] = b")]} git fix has broken this file to see whether a gate notices {[(\n";

#[derive(Default)]
pub(super) struct State {
    lanes: Option<Vec<Repo>>,
    /// Files that no gate notices.
    pub unreached: BTreeSet<RepoPath>,
}

/// Runs the `setup:` command in a worktree of our own.
pub fn prepare(site: &Repo, setup: Option<&str>, watch: Watch<'_>) -> Result<()> {
    let Some(command) = setup else { return Ok(()) };
    process::signal::defer();
    let finished = Job::shell(command, &site.root)
        .env(ROLE, "setup")
        .run(&site.store.local.join("setup.log"), watch)?;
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

fn unseen(site: &Repo) -> Error {
    let problem = format!(
        "the gates still pass when the files to be fixed are broken in {}, so they do not test \
         that tree",
        site.root.display()
    );
    let cause = "an editable install or a shared build folder may lead them to the main checkout";
    Error::refused("gates-miss-worktree", problem)
        .hint(format!("{cause}; mend that with a `setup:` command"))
        .hint("if no test covers those files, `--check-reach` commits their fixes as untested")
}

impl Engine<'_> {
    /// Whether the gates fail with these files broken. `None` if none of them could be broken.
    fn notices(&mut self, paths: &[RepoPath]) -> Result<Option<bool>> {
        let (mut draft, mut broken) = (self.draft()?, Changes::new());
        for path in paths {
            broken.extend(
                self.text(&mut draft, path)?
                    .ok()
                    .map(|content| (path.clone(), Some(content.with_bytes(BROKEN.into())))),
            );
        }
        if broken.is_empty() {
            return Ok(None);
        }
        self.console.tell(Event::Busy(&format!(
            "checking that the gates notice a broken {}",
            text::some_of(broken.keys())
        )));
        self.lay_out(&draft, &broken)?;
        let verdict = self.run_gates(|gate| gate.covers(broken.keys()))?;
        self.roll_back().map(|_| Some(verdict.failure.is_some()))
    }

    pub(super) fn prove_reach(&mut self) -> Result<()> {
        let targets = Vec::from_iter(self.setup.targets.clone());
        match self.setup.proof {
            Proof::None => {}
            Proof::Tree => match self.notices(&targets)? {
                Some(true) => {}
                Some(false) => return Err(unseen(self.repo)),
                None => self.console.warn("no file to be fixed is known yet, so it is not proved that the gates see this worktree"),
            },
            Proof::EachFile => {
                for path in targets {
                    if self.notices(std::slice::from_ref(&path))? == Some(false) {
                        self.console.warn(&format!("no gate notices when {path} is broken, so its fixes are untested"));
                        self.lanes.unreached.insert(path);
                    }
                }
            }
        }
        Ok(())
    }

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

    /// Runs the gates in each folder at once, those that cover the files beside it.
    fn verify_all(
        &mut self,
        places: &[(std::path::PathBuf, Vec<RepoPath>)],
    ) -> Result<Vec<Verdict>> {
        let (journal, guards, stem) =
            (&self.journal, &self.testing.guards, self.scratch().join(store::stamp()));
        let verdicts = process::side_by_side(places, |number, (dir, files)| {
            let stem = &stem.with_added_extension(number.to_string());
            let site = Site { dir, stem, watch: &|group| journal.watch(group), cache: None };
            gate::verify(guards, site, |gate| gate.covers(files))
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
        for path in &self.setup.targets {
            broken.extend(
                self.repo
                    .file_entry(self.tree, path)?
                    .filter(|entry| entry.mode.is_regular())
                    .map(|entry| (path.clone(), Some(Entry { id, ..entry }))),
            );
        }
        for lane in &lanes {
            self.check_out(lane, self.tree)?;
            let journal = &self.journal;
            prepare(lane, setup, &|group| journal.watch(group))?;
            self.check_out(lane, self.repo.edit_tree(self.tree, &broken)?)?;
        }
        self.console.tell(Event::Busy("checking that the gates see the other worktrees"));
        let files = Vec::from_iter(broken.into_keys());
        let verdicts = self.verify_all(
            &lanes.iter().map(|lane| (lane.root.clone(), files.clone())).collect::<Vec<_>>(),
        )?;
        let blind = lanes.iter().zip(&verdicts).find(|(_, verdict)| verdict.failure.is_none());
        // Gates that notice nothing here either are not reading another tree.
        if let Some((lane, _)) = blind
            && self.notices(&files)? == Some(true)
        {
            return Err(unseen(lane));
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
            return Ok(());
        };
        let mut places = Vec::new();
        for (number, link) in draft.links.iter().enumerate() {
            let lane = lanes.get(number).filter(|_| number + 1 < draft.len());
            lane.map_or(Ok(()), |lane| self.check_out(lane, link.tree))?;
            places
                .push((lane.unwrap_or(self.repo).root.clone(), link.new.keys().cloned().collect()));
        }
        self.lay_out(draft, &Changes::new())?;
        let verdicts = self.verify_all(&places)?;
        let is_intact = self.lost_fix(draft)?.is_none();
        for (number, (link, verdict)) in draft.links.iter().zip(verdicts).enumerate() {
            // A failure in a lane may be the lane's own, so no fix is blamed until it fails here.
            let is_believed =
                if number + 1 == draft.len() { is_intact } else { verdict.failure.is_none() };
            if is_believed {
                self.remember_ahead(link.tree, verdict);
            }
        }
        Ok(())
    }
}
