//! Choosing findings.

use std::path::PathBuf;

use super::{FindingState, Item, Queue};
use crate::error::Result;
use crate::finding::{Discussion, Finding, Reason, Severity, Status, has_login};
use crate::path::{Globs, RepoPath};

#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// This and above.
    pub severity: Option<Severity>,
    pub without_severities: Vec<Severity>,
    pub rules: Globs,
    pub without_rules: Globs,
    pub paths: Globs,
    pub without_paths: Globs,
    /// The folder of the project that a command was started in, from the root.
    pub within: PathBuf,
    pub ids: Vec<String>,
    /// The aim of an audit. Grave findings that block it go first.
    pub goal: Option<String>,
    /// Who opened the thread.
    pub authors: Vec<String>,
    /// Outsiders who count as members of the project.
    pub trusted: Vec<String>,
    /// The threads of other outsiders are left out.
    pub leaves_out_outsiders: bool,
    /// Threads in which the last word is ours are taken too.
    pub takes_answered: bool,
    /// Any of these, if there are any.
    pub outcomes: Vec<Outcome>,
}

/// What has become of a finding: a status, or the reason for a deferral.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Outcome {
    Pending,
    Fixed,
    Skipped,
    Deferred,
    Open,
    User,
    Regression,
    Stale,
    WipConflict,
    Policy,
    Declined,
    Escalated,
    Error,
    NotReproduced,
}

impl Outcome {
    fn is_that_of(self, FindingState { status, reason, .. }: &FindingState) -> bool {
        let wanted = match self {
            Self::Pending => return *status == Status::Pending,
            Self::Fixed => return *status == Status::Fixed,
            Self::Skipped => return *status == Status::Skipped,
            Self::Deferred => return *status == Status::Deferred,
            Self::Open => return status.is_open(),
            Self::User => Reason::User,
            Self::Regression => Reason::Regression,
            Self::Stale => Reason::Stale,
            Self::WipConflict => Reason::WipConflict,
            Self::Policy => Reason::Policy,
            Self::Declined => Reason::Declined,
            Self::Escalated => Reason::Escalated,
            Self::Error => Reason::Error,
            Self::NotReproduced => Reason::NotReproduced,
        };
        *status == Status::Deferred && *reason == Some(wanted)
    }
}

impl Filter {
    fn admits(&self, item: &Item) -> bool {
        let finding = &item.finding;
        // `needless_return` finds `clippy::needless_return` too.
        let has_rule = |globs: &Globs| {
            let rule = finding.rule.as_deref();
            rule.is_some_and(|rule| {
                globs.matches_text(rule)
                    || rule.rsplit([':', '/']).next().is_some_and(|short| globs.matches_text(short))
            })
        };
        let has_path = |globs: &Globs| {
            !globs.is_empty() && item.path_text().is_some_and(|path| globs.matches_text(&path))
        };
        let trusted = self.leaves_out_outsiders.then_some(&self.trusted[..]);
        let is_offered = |thread: &Discussion| {
            (!thread.is_answered(trusted) || self.takes_answered || !self.ids.is_empty())
                && (self.authors.is_empty() || has_login(&self.authors, &thread.author))
                && trusted
                    .is_none_or(|it| thread.outsiders.iter().all(|login| has_login(it, login)))
        };
        !item.is_old
            && (self.outcomes.is_empty()
                || self.outcomes.iter().any(|it| it.is_that_of(&item.state)))
            && finding.discussion().is_none_or(is_offered)
            && self.severity.is_none_or(|least| finding.severity >= least)
            && !self.without_severities.contains(&finding.severity)
            && (self.rules.is_empty() || has_rule(&self.rules))
            && (self.paths.is_empty() || has_path(&self.paths))
            && item.path.as_ref().is_none_or(|path| path.as_path().starts_with(&self.within))
            && !has_rule(&self.without_rules)
            && !has_path(&self.without_paths)
    }

    pub fn admits_path(&self, path: &RepoPath) -> bool {
        (self.paths.is_empty() || self.paths.matches(path)) && !self.without_paths.matches(path)
    }

    /// Places in the queue, in the order of the queue.
    pub fn select(&self, queue: &Queue) -> Result<Vec<usize>> {
        let named = self.ids.iter().map(|id| queue.find(id)).collect::<Result<Vec<_>>>()?;
        let is_wanted = |index: &usize| {
            (named.is_empty() || named.contains(index)) && self.admits(&queue.items[*index])
        };
        let mut selected: Vec<_> = (0..queue.items.len()).filter(is_wanted).collect();
        let blocks_goal = |finding: &Finding| {
            finding.severity >= Severity::High
                && finding.written.as_ref().is_some_and(|written| written.blocks_goal)
        };
        if self.goal.is_some() {
            selected.sort_by_key(|&index| !blocks_goal(&queue.items[index].finding));
        }
        Ok(selected)
    }
}
