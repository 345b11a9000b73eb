//! The last stage: commits of exactly the trees that were approved, with one move of the branch.
//!
//! It never rebases. If HEAD has moved, nothing lands and the pipeline starts again. Claims and
//! placement are checked once more under the commit lock.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;

use super::approve::Approved;
use super::draft::{Draft, PendingCommit};
use super::overrides::Override;
use super::prepare::Prepared;
use super::record::{History, outcome};
use super::rules::Rules;
use super::test::Verified;
use super::{HookUse, Rejected, Rewrite, candidate, rewrite};
use crate::error::{Error, Result};
use crate::finding::{AppliedSuggestions, lines};
use crate::hook::Hooks;
use crate::ledger::evidence::Evidence;
use crate::ledger::{Action, Record};
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{BranchUpdate, HookName, MessageEncoding, NewCommit, Oid, Rewritten};
use crate::text;
use crate::workspace::{CheckoutKind, Landing, Workspace};

/// What is in the branch and the ledger now.
pub(super) struct Landed {
    pub records: Vec<Record>,
    /// Those that were added.
    pub commits: usize,
    pub rewritten: Vec<Rewritten>,
    /// How many of the fixes say `Fix-Verified: none`.
    pub untested: usize,
    pub suggestions: AppliedSuggestions,
}

struct EncodedMessage {
    bytes: Vec<u8>,
    encoding: MessageEncoding,
}

pub(super) struct Lander<'a, 'r> {
    pub workspace: &'a mut Workspace<'r>,
    pub rules: &'a Rules<'r>,
    pub hooks: HookUse,
    pub sign_off: Option<&'a str>,
    /// Names the run in the ledger.
    pub run: &'a str,
}

impl Lander<'_, '_> {
    /// The `rewrites` are for the commits that are absorbed.
    pub fn land(
        mut self,
        approved: Approved<Prepared>,
        rewrites: &[Rewrite],
    ) -> Result<Landed, Stop<Box<Rejected>>> {
        let (tested, approvals) = approved.into_pieces();
        let (draft, repo) = (tested.draft(), self.workspace.repo);
        let commit_lock = self.workspace.commit_lock()?;
        self.workspace.check_head()?;
        self.rules.check_parent(self.workspace.head())?;
        self.workspace.lay_out(&[draft.changes()])?;

        let (mut histories, mut messages) = (Vec::new(), Vec::new());
        for (commit, approval) in draft.commits().iter().zip(approvals) {
            // An absorbed fix may be part of another's change at the tip.
            let files = if commit.files.is_empty() { draft.files() } else { &commit.files };
            let mut history = History {
                parts: &commit.parts,
                traces: &commit.traces,
                verification: tested.verification(commit.tree, files),
                approved_by: approval.judges,
                overrides: approval.overrides,
                sign_off: self.sign_off,
            };
            let message = self.check_and_compose(commit, &mut history);
            messages.push(message.map_err(|stop| commit.blame(stop, self.workspace))?);
            histories.push(history);
        }

        if let Some(first) = rewrites.first().filter(|_| self.runs_any(&[HookName::PreRebase])) {
            let upstream = repo.commit(first.commit)?.parents.first().map(Oid::to_string);
            let arguments = Vec::from_iter(upstream.iter().map(OsStr::new));
            let asked =
                self.workspace.with_hooks(|it| it.call(HookName::PreRebase, &arguments, None));
            asked.map_err(|stop| draft.blame(stop.into(), self.workspace))?;
        }

        let update = BranchUpdate::begin(&commit_lock)?;
        if update.from() != self.workspace.head() {
            return Err(Stop::HeadMoved);
        }
        draft.check_is_current(self.workspace)?;
        let rewritten = rewrite::write(repo, &update, &tested, rewrites)?;
        let mut tip = rewritten.last().map(|it| it.new).or(self.workspace.head().commit);
        let mut records = Vec::new();
        for ((commit, history), message) in draft.commits().iter().zip(&histories).zip(&messages) {
            if let Some(EncodedMessage { bytes, encoding }) = message {
                let new = NewCommit::new(commit.tree, tip.as_slice(), bytes);
                tip = Some(update.write_commit(NewCommit { encoding: *encoding, ..new })?);
            }
            let target = rewritten.iter().find(|it| Some(it.old) == commit.absorbed_into);
            records.extend(self.records_of(commit, history, target.map(|it| it.new).or(tip))?);
        }
        let messages = Vec::from_iter(messages.into_iter().flatten());
        if let Some(tip) = tip.filter(|_| !histories.is_empty()) {
            let mut why = repo.subject(&repo.commit(tip)?)?;
            if let Some(Rewritten { old, .. }) = rewritten.last() {
                let commits = text::count(rewritten.len(), "commit");
                why = format!("rewrite {commits}; the tip was {}", old.short());
                let record = Record::new(Action::Rewrite, None).noting(&why);
                let (commit, rewritten) = (Some(tip), rewritten.clone());
                records.push(self.on_this_branch(Record { commit, rewritten, ..record }));
            }
            self.move_branch(update, draft, tip, &records, &why)?;
        }

        for (lifted, _) in histories.iter().flat_map(History::all_overrides) {
            self.workspace.console.warn(&lifted.warning());
        }
        if let Some(seen) = histories.last().map(|history| &history.verification.uncommitted)
            && !seen.is_empty()
        {
            let is_agents = seen.is_subset(&self.workspace.ignored_changes());
            let advice =
                if is_agents { "" } else { "; if they are a gate's output, have git ignore them" };
            let says =
                if messages.is_empty() { "" } else { ", so the commit says `Fix-Verified: dirty`" };
            self.workspace.console.warn(&format!(
                "the gates saw uncommitted changes in {}{says}{advice}",
                text::some_of(seen)
            ));
        }
        let absorbed = draft.commits().iter().filter(|it| it.absorbed_into.is_some());
        let by_hook = BTreeSet::from_iter(absorbed.flat_map(|it| &it.edited_by_hook));
        if !by_hook.is_empty() {
            self.workspace.console.warn(&format!(
                "the pre-commit hook also edited {}, which is part of the last commit that changes it",
                text::some_of(by_hook)
            ));
        }
        if !rewritten.is_empty() && self.runs_any(&[HookName::PostRewrite]) {
            // Its failure changes nothing, as in git.
            let _ = self.workspace.with_hooks(|hooks| hooks.after_rewrite("rebase", &rewritten));
        }
        if self.runs_any(&[HookName::PostCommit]) {
            let tell =
                |hooks: &Hooks<'_>| messages.iter().for_each(|it| hooks.after_commit(&it.bytes));
            self.workspace.with_hooks(tell);
        }
        let untested =
            histories.iter().filter(|history| history.verification.verified == Verified::None);
        let untested =
            untested.flat_map(History::records).filter(|it| it.action == Action::Fix).count();
        let commits = messages.len();
        let suggestions = tested.into_draft().into_applied().suggestions;
        Ok(Landed { records, commits, rewritten, untested, suggestions })
    }

    /// Moves the branch back to `commit`, whose tree the draft's reverts have rebuilt. No commit is
    /// written.
    pub fn rewind(mut self, draft: &Draft<Prepared>, commit: Oid) -> Result<Vec<Record>> {
        let findings = candidate::findings_of(draft.proposals()).into_iter();
        let records: Vec<_> = findings
            .map(|(finding, origin)| self.on_this_branch(outcome(finding, origin)))
            .collect();
        let moved =
            Error::refused("head-moved", "the branch has changed meanwhile, so it is not rewound")
                .hint("run the command again");
        if self.workspace.repo.tree_of(Some(commit))? != draft.tree()
            || draft.check_is_current::<()>(self.workspace).is_err()
        {
            return Err(moved);
        }
        let commit_lock = self.workspace.commit_lock()?;
        self.workspace.lay_out(&[draft.changes()])?;
        match self.move_branch(
            BranchUpdate::begin(&commit_lock)?,
            draft,
            commit,
            &records,
            "rewind",
        ) {
            Ok(()) => Ok(records),
            Err(Stop::Failed(error)) => Err(error),
            Err(_) => Err(moved),
        }
    }

    fn runs_any(&self, hooks: &[HookName]) -> bool {
        self.hooks != HookUse::Skip && Hooks::has_any(self.workspace.repo, hooks)
    }

    /// The commit's message, as the message hooks leave it. One that is absorbed has none.
    fn check_and_compose(
        &self,
        commit: &PendingCommit,
        history: &mut History<'_>,
    ) -> Result<Option<EncodedMessage>, Stop> {
        history.overrides.extend(self.rules.check_paths(&Vec::from_iter(commit.files.keys()))?);
        history.overrides.extend((self.hooks == HookUse::Skip).then_some(Override::Hooks));
        commit.absorbed_into.is_none().then(|| self.compose(commit, history)).transpose()
    }

    fn compose(
        &self,
        commit: &PendingCommit,
        history: &History<'_>,
    ) -> Result<EncodedMessage, Stop> {
        let findings = candidate::findings_of(commit.proposals());
        let findings = Vec::from_iter(findings.iter().map(|(finding, _)| *finding));
        let reasons = commit.reasons.iter().map(|(_, reason)| reason.as_str()).collect();
        let text = commit.message.text(&findings, &commit.edited_by_hook, &reasons);
        let (repo, tree, trailers) = (
            self.workspace.repo,
            self.workspace.tree(),
            history.trailers(commit.message.most_ids()),
        );
        let (bytes, encoding) =
            repo.encode_message(&format!("{}\n\n{}\n", text.trim_end(), trailers.join("\n")))?;
        if !self.runs_any(&[HookName::PrepareCommitMsg, HookName::CommitMsg]) {
            return Ok(EncodedMessage { bytes, encoding });
        }
        let rules = repo.message_rules(None, false)?.starting_from(&bytes);
        // A hook may reword the credits, and not the record of how the commit came about.
        let record = lines::split(&bytes).rev().take(trailers.len()).map(lines::bare);
        let is_credit = |line: &&[u8]| {
            line.starts_with(b"Co-authored-by:") || line.starts_with(b"Signed-off-by:")
        };
        let mut record = Vec::from_iter(record.filter(|line| !is_credit(line)).map(Vec::from));
        record.reverse();
        let hooked = self.workspace.with_hooks(|hooks| {
            let index = hooks.index(tree, &commit.files)?;
            hooks.check_message(hooks.prepare_message(bytes, &["message"], &index)?, &index)
        });
        let hooked = hooked.map_err(|stop| {
            Stop::from(stop).map_rejection(|it| Rejection { hint: commit.message.hint(), ..it })
        })?;
        if rules.is_empty(&hooked, b"", &record) {
            return Err(Rejection::new(Cause::MessageHook, "a hook left the message empty").into());
        }
        Ok(EncodedMessage { bytes: rules.with_trailers(&rules.clean(&hooked), &record), encoding })
    }

    /// `id` is that of the commit which has its change.
    fn records_of(
        &mut self,
        commit: &PendingCommit,
        history: &History<'_>,
        id: Option<Oid>,
    ) -> Result<Vec<Record>> {
        // An absorbed fix's commit is the user's, and does not show it.
        let evidence = commit.absorbed_into.map(|_| Evidence::new(&self.workspace.repo.store));
        if let Some(evidence) = &evidence {
            evidence.keep_diff(&commit.diff(self.workspace)?)?;
        }
        let reasons = HashMap::<_, _>::from_iter(commit.reasons.iter().map(|(key, it)| (key, it)));
        let placed = |mut record: Record| {
            if record.action == Action::Fix {
                let reason = record.key().and_then(|key| reasons.get(key));
                record.note = reason.map(|reason| format!("on top because {reason}"));
                record.evidence = evidence.as_ref().map(|it| it.name.clone());
                record.is_absorbed = commit.absorbed_into.is_some();
            }
            self.on_this_branch(Record { commit: id, ..record })
        };
        Ok(history.records().into_iter().map(placed).collect())
    }

    fn on_this_branch(&self, record: Record) -> Record {
        Record {
            branch: Some(self.workspace.head().name.clone()),
            run: Some(self.run.into()),
            is_elsewhere: self.workspace.options.kind == CheckoutKind::OwnWorktree,
            ..record
        }
    }

    fn move_branch(
        &mut self,
        update: BranchUpdate<'_>,
        draft: &Draft<Prepared>,
        tip: Oid,
        records: &[Record],
        why: &str,
    ) -> Result<(), Stop<Box<Rejected>>> {
        let (tree, changes, entries) = (draft.tree(), draft.changes(), draft.files());
        self.workspace.land(update, &Landing { tip, tree, changes, entries, records, why })
    }
}
