//! The last stage: commits of exactly the trees that were approved, with one move of the branch.
//!
//! It never rebases. If HEAD has moved, nothing lands and the pipeline starts again. Claims and
//! placement are checked once more under the commit lock.

use super::approve::Approved;
use super::draft::{Draft, PendingCommit};
use super::overrides::Override;
use super::prepare::Prepared;
use super::record::{History, outcome};
use super::rules::Rules;
use super::test::Verified;
use super::{HookUse, Rejected, candidate};
use crate::error::{Error, Result};
use crate::finding::{AppliedSuggestions, lines};
use crate::hook::Hooks;
use crate::ledger::{Action, Record};
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{BranchUpdate, HookName, MessageEncoding, NewCommit, Oid};
use crate::text;
use crate::workspace::{CheckoutKind, Landing, Workspace};

/// What is in the branch and the ledger now.
pub(super) struct Landed {
    pub records: Vec<Record>,
    pub commits: usize,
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
    pub fn land(mut self, approved: Approved<Prepared>) -> Result<Landed, Stop<Box<Rejected>>> {
        let (tested, approvals) = approved.into_pieces();
        let draft = tested.draft();
        let commit_lock = self.workspace.commit_lock()?;
        self.workspace.check_head()?;
        self.rules.check_parent(self.workspace.head())?;
        self.workspace.lay_out(&[draft.changes()])?;

        let (mut histories, mut messages) = (Vec::new(), Vec::new());
        for (commit, approval) in draft.commits().iter().zip(approvals) {
            let mut history = History {
                parts: &commit.parts,
                traces: &commit.traces,
                verification: tested.verification(commit),
                approved_by: approval.judges,
                overrides: approval.overrides,
                sign_off: self.sign_off,
            };
            let message = self.check_and_compose(commit, &mut history);
            messages.push(message.map_err(|stop| commit.blame(stop, self.workspace))?);
            histories.push(history);
        }

        let update = BranchUpdate::begin(&commit_lock)?;
        draft.check_objects(self.workspace)?;
        let (mut tip, mut records) = (self.workspace.head().commit, Vec::new());
        for ((commit, history), message) in draft.commits().iter().zip(&histories).zip(&messages) {
            let new = NewCommit::new(commit.tree, tip.as_slice(), &message.bytes);
            tip = Some(update.write_commit(NewCommit { encoding: message.encoding, ..new })?);
            let placed = |record| self.on_this_branch(Record { commit: tip, ..record });
            records.extend(history.records().into_iter().map(placed));
        }
        if let Some(tip) = tip.filter(|_| !messages.is_empty()) {
            let repo = self.workspace.repo;
            self.move_branch(update, draft, tip, &records, &repo.subject(&repo.commit(tip)?)?)?;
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
            self.workspace.console.warn(&format!(
                "the gates saw uncommitted changes in {}, so the commit says `Fix-Verified: dirty`{advice}",
                text::some_of(seen)
            ));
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
        Ok(Landed { records, commits, untested, suggestions })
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
        if self.workspace.repo.tree_of(Some(commit))? != draft.tree() {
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

    /// The commit's message, as the message hooks leave it.
    fn check_and_compose(
        &self,
        commit: &PendingCommit,
        history: &mut History<'_>,
    ) -> Result<EncodedMessage, Stop> {
        history.overrides.extend(self.rules.check_paths(&Vec::from_iter(commit.files.keys()))?);
        history.overrides.extend((self.hooks == HookUse::Skip).then_some(Override::Hooks));
        let findings = candidate::findings_of(commit.proposals());
        let findings = Vec::from_iter(findings.iter().map(|(finding, _)| *finding));
        let text = commit.message.text(&findings, &commit.edited_by_hook);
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
