//! Land: commits of exactly the blobs that were tested.

use super::journal::Step;
use super::{Changes, Draft, Engine, Hooks, Rejection};
use crate::console::Event;
use crate::error::{Error, Result};
use crate::finding::Reason;
use crate::ledger::{self, Record};
use crate::process::signal;
use crate::repo::{Files, HookName, IndexLock, NewCommit, Oid, Signing, Turn};
use crate::wip::{Content, disk, merge_entries};

/// What a commit's `Fix-Verified` trailer says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verified {
    Each,
    /// Only a later commit was tested.
    Batch,
    /// The gates saw uncommitted work.
    Dirty,
    None,
}

impl std::fmt::Display for Verified {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(["each", "batch", "dirty", "none"][*self as usize])
    }
}

/// What one link of a draft is to be.
#[derive(Debug, Clone)]
pub struct Plan {
    /// The subject and the body.
    pub text: String,
    /// `Fix-Verified` goes between these and `closing`.
    pub trailers: Vec<String>,
    pub closing: Vec<String>,
    /// They get the commit, and go into the ledger with it.
    pub records: Vec<Record>,
}

impl Plan {
    fn message(&self, verified: Verified) -> Vec<u8> {
        let verified = format!("Fix-Verified: {verified}");
        let trailers: Vec<&str> = self
            .trailers
            .iter()
            .chain([&verified])
            .chain(&self.closing)
            .map(String::as_str)
            .collect();
        format!("{}\n\n{}\n", self.text.trim_end(), trailers.join("\n")).into_bytes()
    }
}

/// The link that was refused, and why.
pub type Refused = (usize, Rejection);

impl Engine<'_> {
    fn verified(&self, draft: &Draft, link: usize) -> Verified {
        let paths = || draft.links[link].new.keys();
        if self.is_unreached(paths())
            || !self.testing.guards.iter().any(|guard| guard.gate.covers(paths()))
        {
            Verified::None
        } else if !self.in_place.is_empty() {
            Verified::Dirty
        } else if link + 1 < draft.len() {
            Verified::Batch
        } else {
            Verified::Each
        }
    }

    /// Moves the draft onto HEAD, if someone has committed since it was begun.
    fn catch_up(&mut self, draft: &mut Draft) -> Result<Result<(), Refused>> {
        let tree = self.repo.tree_of(self.repo.head()?.commit)?;
        let Some(path) = draft.rebase(self.repo, tree)? else {
            return self.follow_head().map(|_| Ok(()));
        };
        let link =
            draft.links.iter().position(|link| link.new.contains_key(&path)).unwrap_or_default();
        Ok(Err((
            link,
            Rejection::new(
                Reason::Stale,
                format!("someone else committed {path} while the fix was being tested"),
            ),
        )))
    }

    /// Commits a verified draft, with one plan for each link. Gives the ledger's new records.
    pub fn land(
        &mut self,
        mut draft: Draft,
        plans: &[Plan],
    ) -> Result<Result<Vec<Record>, Refused>> {
        self.prove_reach(&draft.paths().cloned().collect())?;
        let tested = draft.tree();
        if let Err(refused) = self.catch_up(&mut draft)? {
            return Ok(Err(refused));
        }
        // Once only, or a busy neighbour could keep a fix from ever landing.
        if draft.tree() != tested
            && let Err(rejection) = self.verify(&draft)?
        {
            return Ok(Err((draft.len().saturating_sub(1), rejection)));
        }
        let tested = draft.tree();
        self.lay_out(&draft, &Changes::new())?;
        let turn = self.turn()?;
        let messages = match self.messages(&draft, plans)? {
            Ok(messages) => messages,
            Err(refused) => return Ok(Err(refused)),
        };
        let records = loop {
            signal::check()?;
            self.repo.refuse_during_operation()?;
            if let Err(refused) = self.catch_up(&mut draft)? {
                return Ok(Err(refused));
            }
            let (tip, records) = self.write_chain(&draft, plans, &messages)?;
            let subject =
                plans.last().and_then(|plan| plan.text.lines().next()).unwrap_or_default();
            if self.move_to(&turn, &draft, tip, &records, subject)? {
                break records;
            }
        };
        let untested = plans
            .iter()
            .enumerate()
            .filter(|(link, _)| self.verified(&draft, *link) == Verified::None);
        self.testing.untested += untested.map(|(_, plan)| plan.records.len()).sum::<usize>();
        self.raise_baseline(tested);
        if self.setup.run_hooks && Hooks::has_any(self.repo, &[HookName::PostCommit]) {
            let _ = self.with_hooks(|hooks| {
                plans.iter().for_each(|_| hooks.after_commit());
                Ok(())
            })?;
        }
        Ok(Ok(records))
    }

    /// Moves the branch back to `commit`, whose tree the draft has rebuilt.
    pub fn rewind(&mut self, draft: &Draft, commit: Oid, records: &[Record]) -> Result<()> {
        self.lay_out(draft, &Changes::new())?;
        let is_same = self.repo.tree_of(Some(commit))? == draft.tree();
        if is_same && self.move_to(&self.turn()?, draft, commit, records, "rewind")? {
            return Ok(());
        }
        Err(Error::refused("head-moved", "the branch has changed meanwhile, so it is not rewound")
            .hint("run the command again"))
    }

    /// The one step that moves the branch. `false` if someone else moved it first.
    fn move_to(
        &mut self,
        turn: &Turn<'_>,
        draft: &Draft,
        tip: Oid,
        records: &[Record],
        why: &str,
    ) -> Result<bool> {
        let lock = turn.lock_index()?;
        self.update_index(&lock, draft)?;
        self.journal.note(&[Step::Landing {
            from: self.head.clone(),
            tip,
            records: records.to_vec(),
        }])?;
        let signature = lock.index().signature();
        if !lock.commit(&self.head, tip, &format!("fix {}: {why}", self.setup.command))? {
            return Ok(false);
        }
        (self.head.commit, self.tree) = (Some(tip), draft.tree());
        let others = self
            .staged
            .take()
            .filter(|(_, files)| draft.paths().all(|path| !files.contains_key(path)));
        self.staged = others.map(|(_, files)| (signature, files));
        ledger::append(&self.repo.store, records)?;
        draft.paths().for_each(|path| self.bench.forget(path));
        self.forget_rewrites(draft.paths());
        self.roll_back().map(|_| true)
    }

    /// Each message, as the message hooks leave it.
    fn messages(&self, draft: &Draft, plans: &[Plan]) -> Result<Result<Vec<Vec<u8>>, Refused>> {
        let mut messages: Vec<_> = plans
            .iter()
            .enumerate()
            .map(|(link, plan)| plan.message(self.verified(draft, link)))
            .collect();
        if !self.setup.run_hooks
            || !Hooks::has_any(self.repo, &[HookName::PrepareCommitMsg, HookName::CommitMsg])
        {
            return Ok(Ok(messages));
        }
        self.console.tell(Event::Busy("running the message hooks"));
        for (number, (link, message)) in draft.links.iter().zip(&mut messages).enumerate() {
            let hooked = self.with_hooks(|hooks| {
                let index = hooks.index(self.tree, &link.new)?;
                hooks.write_message(message)?;
                hooks.prepare_message(&["message"], &index)?;
                hooks.check_message(&index)?;
                hooks.read_message()
            })?;
            match hooked {
                Ok(hooked) => {
                    *message = self.repo.clean_message(&hooked, self.repo.cleanup(false)?)
                }
                Err(rejection) => return Ok(Err((number, rejection))),
            }
        }
        Ok(Ok(messages))
    }

    fn write_chain(
        &self,
        draft: &Draft,
        plans: &[Plan],
        messages: &[Vec<u8>],
    ) -> Result<(Oid, Vec<Record>)> {
        let mut parents = Vec::from_iter(self.head.commit);
        let mut records = Vec::new();
        for ((link, plan), message) in draft.links.iter().zip(plans).zip(messages) {
            let new = NewCommit {
                tree: link.tree,
                parents: &parents,
                message,
                author: None,
                signing: &Signing::Configured,
            };
            let commit = self.repo.write_commit(new)?;
            records.extend(plan.records.iter().cloned().map(|record| Record {
                commit: Some(commit),
                branch: Some(self.head.name.clone()),
                run: Some(self.run.clone()),
                is_elsewhere: self.setup.is_elsewhere,
                ..record
            }));
            parents = vec![commit];
        }
        Ok((parents[0], records))
    }

    /// Brings the index up to the draft's tip. What someone staged meanwhile is carried on top.
    fn update_index(&mut self, lock: &IndexLock<'_>, draft: &Draft) -> Result<()> {
        let staged = self.staged()?.clone();
        let (mut exact, mut from_disk) = (Files::new(), Vec::new());
        for (path, &new) in &draft.entries {
            if let Some(&theirs) = staged.get(path) {
                let base = draft.bases.get(path).and_then(|base| base.entry);
                exact.extend(
                    merge_entries(self.repo, path, [base, theirs, new])?
                        .map(|entry| (path.clone(), entry)),
                );
            } else if Content::same(
                disk::read(&self.repo.root, path)?.as_ref(),
                draft.content(path),
            ) {
                // This gives the entry its stat data.
                from_disk.push(path);
            } else {
                exact.insert(path.clone(), new);
            }
        }
        lock.index().set(&exact)?;
        lock.index().stage(from_disk)
    }
}
