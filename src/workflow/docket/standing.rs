//! What the ledger and the history say about each finding.

use std::collections::{HashMap, HashSet};

use super::{Item, Source, Standing};
use crate::console::Console;
use crate::error::Result;
use crate::finding::{Reason, Status, Written};
use crate::ledger::{self, Action, Key, Record};
use crate::repo::Repo;
use crate::text;

impl Standing {
    pub(super) fn follow(&mut self, record: &Record) {
        let note = record.note.as_deref().map(Box::from);
        match record.status() {
            Some(status) => {
                *self = Self {
                    status,
                    reason: record.reason,
                    note,
                    commit: record.commit.filter(|_| status == Status::Fixed),
                    by: record.by,
                    by_hand: false,
                    is_reopened: record.action == Action::Reopen,
                }
            }
            None if record.action == Action::Attempt && self.status == Status::Pending => {
                self.note = note
            }
            None => {}
        }
    }

    /// A fix log from another clone names its commits in short.
    pub(super) fn with_commit_of(self, repo: &Repo, written: &Written) -> Result<Self> {
        let is_hash = |commit: &&String| commit.bytes().all(|b| b.is_ascii_hexdigit());
        match written
            .commit
            .as_ref()
            .filter(is_hash)
            .filter(|_| self.status == Status::Fixed && self.commit.is_none())
        {
            Some(commit) => Ok(Self { commit: repo.resolve(commit)?, ..self }),
            None => Ok(self),
        }
    }
}

pub(super) struct Decisions {
    latest: HashMap<Key, Record>,
    /// How many findings shared each content id when one of them was last decided.
    twins: HashMap<Box<str>, u32>,
}

impl Decisions {
    pub fn load(repo: &Repo) -> Result<Self> {
        let (mut latest, mut twins) = (HashMap::new(), HashMap::new());
        for record in ledger::read(&repo.store)? {
            let Some(subject) = &record.finding else { continue };
            twins.extend(
                subject
                    .twins
                    .map(|count| (subject.id.split('.').next().unwrap_or_default().into(), count)),
            );
            let is_pending = latest
                .get(&subject.key)
                .and_then(Record::status)
                .is_none_or(|status| status == Status::Pending);
            if record.status().is_some() || (record.action == Action::Attempt && is_pending) {
                latest.insert(subject.key.clone(), record);
            }
        }
        let mut decisions = Self { latest, twins };
        decisions.check_commits(repo)?;
        decisions.check_reverts(repo)?;
        Ok(decisions)
    }

    /// A fix counts only while its commit is in this history. After a rebase or a squash it is
    /// found again by its trailer; after a reset, or on another branch, the finding is open.
    fn check_commits(&mut self, repo: &Repo) -> Result<()> {
        let is_fix = |record: &Record| record.action == Action::Fix;
        let commits: HashSet<_> = self
            .latest
            .values()
            .filter(|record| is_fix(record))
            .filter_map(|record| record.commit)
            .collect();
        if commits.is_empty() {
            return Ok(());
        }
        let head = repo.head()?.commit;
        let branches: HashSet<_> = self
            .latest
            .values()
            .filter(|record| record.is_elsewhere)
            .filter_map(|record| record.branch.as_ref())
            .collect();
        let tips = branches
            .into_iter()
            .map(|branch| repo.resolve(branch))
            .chain([Ok(head)])
            .collect::<Result<Vec<_>>>()?;
        let lost = repo.not_reached(&commits, &tips.into_iter().flatten().collect::<Vec<_>>())?;
        if lost.is_empty() {
            return Ok(());
        }
        let mut by_trailer = HashMap::new();
        for (commit, time, message) in
            head.map(|_| repo.commits_mentioning("Fix-Id: ")).transpose()?.unwrap_or_default()
        {
            for id in message.lines().filter_map(|line| line.trim().strip_prefix("Fix-Id: ")) {
                by_trailer.entry(id.to_owned()).or_insert((commit, time));
            }
        }
        self.latest.retain(|_, record| {
            let Some(subject) = record
                .finding
                .as_ref()
                .filter(|_| is_fix(record) && record.commit.is_some_and(|id| lost.contains(&id)))
            else {
                return true;
            };
            // An author's id may also be that of last month's finding.
            let is_unique = *subject.key.0 == *subject.id;
            let found = by_trailer
                .get(&subject.id)
                .filter(|(_, time)| is_unique || time.as_second() >= record.time.as_second());
            record.commit = found.map(|&(commit, _)| commit);
            found.is_some()
        });
        Ok(())
    }

    fn check_reverts(&mut self, repo: &Repo) -> Result<()> {
        let commit = |record: &Record| record.commit.filter(|_| record.action == Action::Fix);
        let fixes = self.latest.values().filter_map(|record| Some((record.time, commit(record)?)));
        let (Some((_, oldest)), Some(_)) =
            (fixes.min_by_key(|(time, _)| *time), repo.head()?.commit)
        else {
            return Ok(());
        };
        let reverted = repo.reverted_since(oldest)?;
        self.latest.retain(|_, record| commit(record).is_none_or(|id| !reverted.contains(&id)));
        Ok(())
    }

    pub fn knows(&self, key: &Key) -> bool {
        self.latest.contains_key(key)
    }

    pub fn twins_of(&self, id: &str) -> Option<u32> {
        self.twins.get(id).copied()
    }

    pub fn files_fixed_from(&self, digest: &str) -> HashSet<&str> {
        let fixed = self
            .latest
            .values()
            .filter(|record| record.action == Action::Fix)
            .filter_map(|record| record.finding.as_ref());
        fixed
            .filter(|subject| subject.report == digest)
            .filter_map(|subject| subject.path.as_deref())
            .collect()
    }

    /// Whether the fix was already in the text that this report was made from.
    pub fn was_fixed_before(&self, key: &Key, source: &Source, item: &Item) -> bool {
        let seen_at = item.path.as_ref().and_then(|path| source.seen.get(path)?.current_at);
        self.latest.get(key).is_some_and(|record| {
            record.action == Action::Fix
                && record.finding.as_ref().is_some_and(|subject| subject.report != source.digest)
                && seen_at.is_some_and(|seen_at| record.time < seen_at)
        })
    }

    /// The report and the ledger may disagree. The ledger wins if the report has not changed since
    /// the decision, which is then also given, to be written back. Otherwise someone has edited the
    /// report, and that wins. `earlier` is what the report said at the last walk.
    pub fn written_standing(
        &self,
        item: &Item,
        written: &Written,
        earlier: Option<Status>,
        console: &dyn Console,
    ) -> (Standing, Option<&Record>) {
        let record = self.latest.get(&item.key());
        let mut decided = Standing::default();
        record.inspect(|record| decided.follow(record));
        let settled = record.filter(|record| record.status().is_some());
        let is_unwritten = |record: &&Record| {
            record.finding.as_ref().is_some_and(|then| then.stated == Some(written.status))
                && written.logged != record.status()
        };
        if record.is_some() && decided.status == written.status {
            return (decided, None);
        }
        if let Some(record) = settled.filter(is_unwritten) {
            return (decided, Some(record));
        }
        if item.finding.lacks_skip_reason() {
            console.warn(&format!(
                "{} is critical and marked skipped without a reason, so it stays open",
                item.id
            ));
            console.hint(&format!("git fix skip {} -m WHY", text::shell_word(&item.id)));
            return (decided, None);
        }
        let before = settled.and_then(Record::status).or(written.logged).or(earlier);
        let by_hand = before.is_some_and(|before| before != written.status);
        let reason = Some(if written.is_reverted { Reason::Regression } else { Reason::User })
            .filter(|_| written.status == Status::Deferred);
        (
            Standing {
                status: written.status,
                reason,
                note: written.status_note.as_deref().map(Box::from),
                by_hand,
                ..Standing::default()
            },
            None,
        )
    }

    pub fn standing(&self, source: &Source, item: &Item) -> Standing {
        let mut standing = Standing::default();
        let key = item.key();
        match self.latest.get(&key) {
            Some(_) if self.was_fixed_before(&key, source, item) => {
                standing.note = Some("it is still reported after its fix".into());
            }
            Some(record) => standing.follow(record),
            None => {}
        }
        standing
    }
}

/// The fixes whose commits are in this history, oldest first.
pub fn standing_fixes(repo: &Repo) -> Result<Vec<Record>> {
    let mut fixes: Vec<_> = Decisions::load(repo)?
        .latest
        .into_values()
        .filter(|record| record.action == Action::Fix)
        .collect();
    fixes.sort_by_key(|fix| fix.time);
    Ok(fixes)
}
