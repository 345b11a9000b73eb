//! What a `lint` does when the `pre-commit` hook rejects a commit.
//!
//! A hook that lints rejects a file, or the whole project, until its last finding is fixed. So the fixes
//! are sorted into ever fewer commits. If it rejects even one commit of them all, the findings that are
//! left stand in the way, and the fixes beside them are left out.

use std::collections::BTreeSet;

use super::commits::Grouping;
use super::fixes::Fixes;
use super::step::{Step, is_among};
use crate::engine::{NO_HOOKS_HINT, Pipeline, Rejected};
use crate::error::{Error, Result};
use crate::finding::{Safety, Severity, Status};
use crate::path::RepoPath;
use crate::queue::Item;
use crate::rejection::{Cause, Rejection};
use crate::{store, text};

/// After this many rules, the hook probably rejects whatever it is shown.
const MOST_REJECTED_RULES: usize = 3;

#[derive(Default)]
pub(super) struct HookTrouble {
    /// Of one rule's commit, which may be all that the hook objects to.
    first: Option<Rejected>,
    rejected_rules: usize,
    /// The findings that keep other fixes out, and the ways to fix them.
    in_the_way: BTreeSet<String>,
    hints: BTreeSet<&'static str>,
    blocked: BTreeSet<RepoPath>,
}

impl HookTrouble {
    /// The grouping to try next.
    pub fn answer(
        &mut self,
        pipeline: &mut Pipeline<'_>,
        fixes: &mut Fixes<'_>,
        grouping: Grouping,
        rejected: &Rejected,
    ) -> Result<Grouping> {
        let is_all_there_is = fixes.steps().all(is_among(rejected));
        if grouping == Grouping::ByRule {
            self.first = Some(rejected.clone());
        }
        match grouping {
            Grouping::ByRule if !is_all_there_is => return Ok(Grouping::WholeFiles),
            Grouping::WholeFiles if !is_all_there_is => return Ok(Grouping::AllAtOnce),
            _ => {}
        }
        if self.drop_blocked_files(pipeline, fixes, &rejected.rejection)? {
            return Ok(Grouping::ByRule);
        }
        self.rejected_rules += 1;
        if let Some(first) = self
            .first
            .take()
            .filter(|_| self.in_the_way.is_empty() && self.rejected_rules < MOST_REJECTED_RULES)
            && fixes.drop(pipeline, is_among(&first), &first.rejection)?
        {
            return Ok(Grouping::ByRule);
        }
        pipeline.workspace.console.show_log(rejected.rejection.log.as_deref());
        Err(self.error())
    }

    /// Says whether that may help: the findings in the way are in files that were to be committed.
    fn drop_blocked_files(
        &mut self,
        pipeline: &mut Pipeline<'_>,
        fixes: &mut Fixes<'_>,
        rejection: &Rejection,
    ) -> Result<bool> {
        let log = rejection.log.as_deref().map(store::read).transpose()?.flatten();
        let (said, tip) =
            (text::decode(log.as_deref().unwrap_or_default()).into_owned(), fixes.tip());
        let is_named = |item: &&Item| {
            let name = item.path.as_ref().map(|path| String::from_utf8_lossy(path.file_name()));
            name.is_some_and(|name| said.contains(&*name))
        };
        let is_beside_a_fix =
            |item: &&Item| item.path.as_ref().is_some_and(|it| tip.get(it).is_some());
        let left = fixes.left().items.iter();
        let mut suspects = Vec::from_iter(left.clone().filter(is_named));
        if suspects.is_empty() {
            suspects.extend(left.filter(is_beside_a_fix));
        }
        // A linter lets its warnings pass, unless it is told otherwise.
        if suspects.iter().any(|item| item.finding.severity >= Severity::High) {
            suspects.retain(|item| item.finding.severity >= Severity::High);
        }
        let is_hopeless = !suspects.iter().any(is_beside_a_fix);
        suspects.retain(|item| is_hopeless || is_beside_a_fix(item));
        // Their findings are back only because their fixes were left out.
        suspects.retain(|item| item.path.as_ref().is_none_or(|it| !self.blocked.contains(it)));
        let name = |item: &Item| text::words(&[&item.place(), &item.label().unwrap_or_default()]);
        self.in_the_way.extend(suspects.iter().map(|item| name(item)));
        self.hints.extend(way_to_fix(&suspects));
        let files = BTreeSet::from_iter(
            suspects.iter().filter(|_| !is_hopeless).filter_map(|it| it.path.clone()),
        );
        let notes = Vec::from_iter(files.into_iter().map(|path| {
            let own = suspects.iter().filter(|item| item.path.as_ref() == Some(&path));
            let names = text::some_of(own.map(|item| name(item)));
            (format!("the pre-commit hook rejects its file, which still has {names}"), path)
        }));
        for (note, path) in &notes {
            let is_in_it = |step: &Step| step.proposal.touches(path);
            fixes.drop(pipeline, is_in_it, &Rejection::new(Cause::PreCommitHook, note))?;
        }
        self.blocked.extend(notes.iter().map(|(_, path)| path.clone()));
        Ok(!notes.is_empty())
    }

    fn ways_out(&self) -> impl Iterator<Item = String> {
        let by_hand = "fix those by hand, commit that, and run this again";
        let own = self
            .hints
            .iter()
            .copied()
            .chain((self.hints.is_empty() && !self.in_the_way.is_empty()).then_some(by_hand));
        own.chain([NO_HOOKS_HINT]).map(str::to_owned)
    }

    fn error(&self) -> Error {
        let problem = match text::some_of(&self.in_the_way) {
            names if names.is_empty() => {
                "the pre-commit hook rejects the fixes, however they are grouped".into()
            }
            names => format!(
                "the pre-commit hook rejects the fixes while these findings are left: {names}"
            ),
        };
        self.ways_out().fold(Error::refused("hook-rejects-file", problem), Error::hint)
    }

    /// When all that is left has landed, in this many commits.
    pub fn conclude(&self, commits: usize, hints: &mut Vec<String>) -> Result<()> {
        if self.in_the_way.is_empty() && self.rejected_rules == 0 {
            return Ok(());
        }
        hints.extend(self.ways_out());
        if commits == 0 { Err(self.error()) } else { Ok(()) }
    }
}

/// A flag with which this run would have fixed all of them.
fn way_to_fix(findings: &[&Item]) -> Option<&'static str> {
    let all_have = |accepted| {
        let is_fixable =
            |it: &&Item| it.has_suggestion_for(accepted) && it.state.status == Status::Pending;
        !findings.is_empty() && findings.iter().all(is_fixable)
    };
    match (
        findings.iter().any(|item| item.is_old),
        all_have(Safety::Safe),
        all_have(Safety::Unsafe),
    ) {
        (true, true, _) => Some("`--all` also fixes the findings that are in the way"),
        (true, false, true) => Some("`--all --unsafe` also fixes the findings that are in the way"),
        (false, false, true) => Some("`--unsafe` also fixes the findings that are in the way"),
        _ => None,
    }
}
