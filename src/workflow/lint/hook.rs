//! What a `lint` does when the `pre-commit` hook rejects a commit.
//!
//! A hook that lints rejects a file, or the whole project, until its last finding is fixed. So the fixes
//! are sorted into ever fewer commits. If it rejects even one commit of them all, the findings that are
//! left may stand in the way, and the fixes beside them are left out, or those in the files that it names.

use std::collections::{BTreeMap, BTreeSet};

use super::commits::Grouping;
use super::fixes::Fixes;
use super::step::is_rejected_in;
use crate::engine::{NO_HOOKS_HINT, Pipeline, Rejected};
use crate::error::{Error, Result};
use crate::finding::{Safety, Severity, Status};
use crate::path::RepoPath;
use crate::queue::Item;
use crate::rejection::Rejection;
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
    hints: BTreeSet<String>,
    /// The hook's own output has named those findings.
    is_sure: bool,
    blocked: BTreeMap<RepoPath, Rejection>,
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
        if self.keep_out_blocked_files(pipeline, fixes)? {
            return Ok(Grouping::ByRule);
        }
        let is_all_there_is = fixes.steps().all(is_rejected_in(rejected));
        if grouping == Grouping::ByRule {
            self.first = Some(rejected.clone());
        }
        match grouping {
            Grouping::ByRule if !is_all_there_is => return Ok(Grouping::WholeFiles),
            Grouping::WholeFiles if !is_all_there_is => return Ok(Grouping::AllAtOnce),
            _ => {}
        }
        if rejected.rejection.log.is_none() {
            // The hook has passed, and what it did is the trouble.
            let error = Error::refused("hook-failed", &rejected.rejection.note);
            return Err(error.hint(NO_HOOKS_HINT));
        }
        if self.drop_blocked_files(pipeline, fixes, &rejected.rejection)? {
            return Ok(Grouping::ByRule);
        }
        self.rejected_rules += 1;
        if let Some(first) = self
            .first
            .take()
            .filter(|_| self.in_the_way.is_empty() && self.rejected_rules < MOST_REJECTED_RULES)
            && fixes.drop(pipeline, is_rejected_in(&first), &first.rejection)?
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
        let names_file =
            |path: &RepoPath| said.contains(&*String::from_utf8_lossy(path.file_name()));
        let is_named = |item: &&Item| item.path.as_ref().is_some_and(names_file);
        let is_cited = |item: &&Item| {
            said.contains(&*item.finding.title) || item.label().is_some_and(|it| said.contains(&it))
        };
        let is_beside_a_fix =
            |item: &&Item| item.path.as_ref().is_some_and(|it| tip.get(it).is_some());
        let (left, mut files) = (fixes.left().items.iter(), BTreeSet::new());
        let mut suspects = Vec::from_iter(left.clone().filter(is_named));
        let is_sure = suspects.iter().any(is_cited);
        suspects.retain(|item| !is_sure || is_cited(item));
        if suspects.is_empty() {
            files.extend(tip.paths().filter(|path| names_file(path)).cloned());
            suspects.extend(left.filter(is_beside_a_fix).filter(|_| files.is_empty()));
        }
        self.is_sure |= is_sure;
        // A linter lets its warnings pass, unless it is told otherwise.
        if suspects.iter().any(|item| item.finding.severity >= Severity::High) {
            suspects.retain(|item| item.finding.severity >= Severity::High);
        }
        let is_hopeless = !suspects.iter().any(is_beside_a_fix);
        suspects.retain(|item| is_hopeless || is_beside_a_fix(item));
        // Their findings are back only because their fixes were left out.
        suspects.retain(|item| item.path.as_ref().is_none_or(|it| !self.blocked.contains_key(it)));
        let name = |item: &Item| {
            text::words(&[&fixes.on_head(item).place(), &item.label().unwrap_or_default()])
        };
        self.in_the_way.extend(suspects.iter().map(|item| name(item)));
        self.hints.extend(way_to_fix(&suspects, fixes.filters_out_any(&suspects)?));
        files.extend(suspects.iter().filter(|_| !is_hopeless).filter_map(|it| it.path.clone()));
        let notes = Vec::from_iter(files.into_iter().map(|path| {
            let own = suspects.iter().filter(|item| item.path.as_ref() == Some(&path));
            let why = match text::some_of(own.map(|item| name(item))) {
                names if names.is_empty() => names,
                names if is_sure => format!(", which still has {names}"),
                names => format!(", perhaps because it still has {names}"),
            };
            (format!("the pre-commit hook rejects its file{why}"), path)
        }));
        let with_log = |(note, path)| (path, Rejection { note, ..rejection.clone() });
        self.blocked.extend(notes.into_iter().map(with_log));
        self.keep_out_blocked_files(pipeline, fixes)
    }

    /// Says whether they had any fix. One that had waited for another comes up once that is left out.
    fn keep_out_blocked_files(
        &self,
        pipeline: &mut Pipeline<'_>,
        fixes: &mut Fixes<'_>,
    ) -> Result<bool> {
        self.blocked.iter().try_fold(false, |had_any, (path, rejection)| {
            Ok(fixes.drop(pipeline, |step| step.proposal.touches(path), rejection)? || had_any)
        })
    }

    fn ways_out(&self) -> impl Iterator<Item = String> {
        let by_hand = "fix those by hand, commit that with `--no-verify`, and run this again";
        let by_hand = (self.hints.is_empty() && !self.in_the_way.is_empty()).then_some(by_hand);
        let worded = |hint: &str| match self.is_sure {
            true => hint.to_owned(),
            false => {
                let names = text::some_of(&self.in_the_way);
                format!("if the hook is a linter, it may object to {names}: {hint}")
            }
        };
        self.hints
            .iter()
            .map(String::as_str)
            .chain(by_hand)
            .map(worded)
            .chain([NO_HOOKS_HINT.into()])
    }

    fn error(&self) -> Error {
        let problem = match text::some_of(&self.in_the_way) {
            names if names.is_empty() || !self.is_sure => {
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
        if self.blocked.is_empty() && self.rejected_rules == 0 {
            return Ok(());
        }
        hints.extend(self.ways_out());
        if commits == 0 { Err(self.error()) } else { Ok(()) }
    }
}

/// The flags with which this run would have fixed all of them.
fn way_to_fix(findings: &[&Item], is_filtered_out: bool) -> Option<String> {
    let all_have = |accepted| {
        let is_fixable =
            |it: &&Item| it.has_suggestion_for(accepted) && it.state.status == Status::Pending;
        !findings.is_empty() && findings.iter().all(is_fixable)
    };
    let flags =
        [("--all", findings.iter().any(|it| it.is_old)), ("--unsafe", !all_have(Safety::Safe))];
    let flags = Vec::from_iter(flags.iter().filter(|(_, is_due)| *is_due).map(|(flag, _)| *flag));
    let way = match (flags.join(" "), is_filtered_out) {
        (flags, false) if flags.is_empty() => return None,
        (flags, false) => format!("`{flags}`"),
        (flags, true) if flags.is_empty() => "a run without the filters".into(),
        (flags, true) => format!("`{flags}` without the filters"),
    };
    all_have(Safety::Unsafe).then(|| format!("{way} also fixes the findings that are in the way"))
}
