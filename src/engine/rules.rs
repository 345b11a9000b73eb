//! The rules of `policy` as they bind one run: on a change, and on the paths of a commit.
//!
//! A rule that is broken gives a rejection or an [`Override`], never silence.

use std::collections::HashMap;

use super::overrides::Override;
use super::testing::NO_TEST_HINT;
use super::{PipelineOptions, Placement, Proposal, Testing};
use crate::config::{Config, GuardConfig};
use crate::console::{Attendance, Console, Event};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::ledger::claims::{Claims, Writer};
use crate::path::RepoPath;
use crate::policy::change::{Breach, FileChange, Protection, Rule};
use crate::policy::guard;
use crate::policy::origin::Consequence;
use crate::policy::pass::Pass;
use crate::policy::publish_command::PublishCommand;
use crate::rejection::{Cause, Rejection, Stop};
use crate::repo::{Head, Repo};
use crate::text;
use crate::workspace::{Change, Changes, CheckoutKind, disk};

const CLAIMED: &str = "wait until they have published it; if that writer is gone, use \
                       `git fix claim --release --writer ID`";

pub(super) struct Rules<'r> {
    repo: &'r Repo,
    console: &'r dyn Console,
    attendance: Attendance,
    pub protection: Protection,
    /// As committed. `None` in a worktree of ours, which has no other writers and is no primary one.
    guard: Option<GuardConfig>,
    placement: Placement,
    /// The pass that is open on the branch.
    pass: Option<Pass>,
    writer: Option<Writer>,
    /// One of these must cover each fix. `None` if fixes need no gate.
    pub gates: Option<Vec<Gate>>,
    /// Whether the user allowed each refused change that they were shown, so that none is asked twice.
    allowed: HashMap<String, bool>,
}

impl<'r> Rules<'r> {
    /// Refuses a run whose expected files may not be committed here, before any work is done.
    pub fn new(
        repo: &'r Repo,
        console: &'r dyn Console,
        options: &PipelineOptions,
    ) -> Result<Self> {
        let guard = match options.workspace.kind {
            CheckoutKind::OwnWorktree => None,
            CheckoutKind::Users => {
                let tree = repo.tree_of(repo.head()?.commit)?;
                Some(Config::committed(repo, tree, &mut Vec::new())?.guard)
            }
        };
        let rules = Self {
            repo,
            console,
            attendance: options.attendance,
            protection: options.protection.clone(),
            guard,
            placement: options.placement,
            pass: Pass::on(repo, &repo.head()?)?,
            writer: options.workspace.writer.clone(),
            gates: Some(options.tests.gates.clone())
                .filter(|gates| options.tests.testing != Testing::Off && !gates.is_empty()),
            allowed: HashMap::new(),
        };
        rules.check_placement(&Vec::from_iter(&options.workspace.targets)).map(|_| rules)
    }

    /// The rules that `changes` break as that proposal's.
    pub fn breaches(&self, proposal: &Proposal, changes: &Changes) -> Vec<Breach> {
        if proposal.origin.is_exempt() {
            return Vec::new();
        }
        let files: Vec<_> =
            changes.iter().map(|(path, change)| file_change(path, change)).collect();
        proposal.scope.breaches(&files, &self.protection)
    }

    /// The overrides that let these breaches through, or else their rejection.
    pub fn answer(
        &mut self,
        proposal: &Proposal,
        changes: &Changes,
        breaches: &[Breach],
    ) -> Result<Vec<Override>, Stop> {
        let origin = proposal.origin;
        let with = |wanted: &[Consequence]| -> Vec<&Breach> {
            breaches.iter().filter(|it| wanted.contains(&origin.consequence(it.rule))).collect()
        };
        let refused = with(&[Consequence::Refused, Consequence::Forbidden]);

        let (mut overrides, mut recorded) = (Vec::new(), with(&[Consequence::Recorded]));
        let mut take =
            |rule| Breach::notes(&Vec::from_iter(recorded.extract_if(.., |it| it.rule == rule)));
        let (protected, tests) =
            (take(Rule::ProtectedButAllowed), take(Rule::ChangesTestsButAllowed));
        overrides.extend((!protected.is_empty()).then_some(Override::Protected(protected)));
        overrides.extend((!tests.is_empty()).then_some(Override::TestEdits(tests)));
        if !recorded.is_empty() {
            let note = format!("a fixer could not make this edit: {}", Breach::notes(&recorded));
            overrides.push(Override::Policy(note));
        }
        if !refused.is_empty() {
            let note = Breach::notes(&refused);
            let may_ask = with(&[Consequence::Forbidden]).is_empty();
            if !(may_ask && self.user_allows(proposal, changes, &note)?) {
                return Err(Rejection::new(Cause::Policy, Breach::refusal(&refused)).into());
            }
            overrides.push(Override::Policy(format!("allowed by the user: {note}")));
        }
        Ok(overrides)
    }

    fn user_allows(&mut self, proposal: &Proposal, changes: &Changes, note: &str) -> Result<bool> {
        if self.attendance == Attendance::Unattended || !self.console.can_ask() {
            return Ok(false);
        }
        let diff = changes.diff();
        let question = question_about(proposal, &diff);
        if let Some(&answer) = self.allowed.get(&question) {
            return Ok(answer);
        }
        self.console.tell(Event::Diff(&diff));
        self.console.note(&format!("this attempt is refused: {note}"));
        let answer = self.console.confirm("Allow it for this finding, on record")?;
        self.allowed.insert(question, answer);
        Ok(answer)
    }

    /// Claims and placement, as for `publish`. Another writer's claim rejects the change. A commit in
    /// the wrong checkout ends the run, as it does when that is known beforehand.
    pub fn check_paths(&self, paths: &[&RepoPath]) -> Result<Vec<Override>, Stop> {
        let Some(config) = &self.guard else { return Ok(Vec::new()) };
        let placed = self.check_placement(paths)?;
        let claims = Claims::load(&self.repo.store)?;
        let claimed = self.guard_rules(config, &claims).check_claims(
            paths,
            &PublishCommand::default(),
            self.console,
        );
        let claimed = claimed.map_err(|refusal| Rejection {
            hint: Some(CLAIMED.into()),
            ..Rejection::new(Cause::Policy, refusal.message)
        })?;
        let lifted = placed.into_iter().chain(claimed);
        Ok(lifted.map(|lifted| Override::Guard(lifted, text::some_of(paths))).collect())
    }

    /// A file that only comes along with a fix, such as a changelog, needs no gate of its own.
    pub fn check_covered<'p>(
        &self,
        paths: impl Iterator<Item = &'p RepoPath>,
    ) -> Result<(), Rejection> {
        let paths = Vec::from_iter(paths);
        let has_gate =
            |gates: &Vec<Gate>| gates.iter().any(|gate| gate.covers(paths.iter().copied()));
        if paths.is_empty() || self.gates.as_ref().is_none_or(has_gate) {
            return Ok(());
        }
        let note = format!("no usable gate covers {}", text::some_of(paths));
        Err(Rejection::new(Cause::NoGate, note).hint(NO_TEST_HINT))
    }

    pub fn check_encodings(&self, changes: &Changes) -> Result<(), Stop> {
        for (path, change) in changes.iter() {
            if let Some(new) = change.new.as_ref().filter(|new| new.encoded.is_some())
                && self.repo.encode(path, &new.bytes)?.is_none()
            {
                return Err(Rejection::new(Cause::Unusable, disk::unencodable(path).message).into());
            }
        }
        Ok(())
    }

    /// A pass is one commit, so it cannot go on top of someone else's.
    pub fn check_parent(&self, head: &Head) -> Result<()> {
        if self.pass.as_ref().is_none_or(|pass| head.commit == Some(pass.start)) {
            return Ok(());
        }
        let problem = "a pass is one commit, and the branch has had another since it began";
        Err(Error::refused("second-commit", problem)
            .hint("close it with `git fix pass abort`, and begin again"))
    }

    fn check_placement(&self, paths: &[&RepoPath]) -> Result<Option<guard::Override>> {
        let Some(config) = &self.guard else { return Ok(None) };
        let is_overridden = self.placement == Placement::Overridden;
        let placed = self.guard_rules(config, &Claims::default()).placement(
            paths,
            is_overridden,
            &PublishCommand::default(),
        );
        placed.map_err(|error| error.hint("`--worktree` makes one for this run"))
    }

    fn guard_rules<'a>(&'a self, config: &'a GuardConfig, claims: &'a Claims) -> guard::Rules<'a> {
        guard::Rules { repo: self.repo, config, claims, writer: self.writer.as_ref() }
    }
}

fn file_change<'a>(path: &'a RepoPath, Change { old, new }: &'a Change) -> FileChange<'a> {
    FileChange {
        path,
        old: old.as_ref().map(|old| &*old.bytes),
        new: new.as_ref().map(|new| &*new.bytes),
        is_new_symlink: new.as_ref().is_some_and(|new| new.permissions.is_none()),
    }
}

/// Tells one question to a person or a judge from another: the same diff for the same findings.
pub(super) fn question_about(proposal: &Proposal, diff: &str) -> String {
    let keys = proposal.findings.iter().map(|finding| finding.subject.key.0.as_bytes());
    text::digest(&Vec::from_iter(keys.chain([diff.as_bytes()])))
}
