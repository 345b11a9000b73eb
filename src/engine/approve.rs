//! The fourth stage: the judges, and then the user, see what has passed the gates.
//!
//! Whether judges are asked depends on the author alone. Nobody is asked twice about the same diff
//! for the same findings, as they would be after HEAD has moved or when a part is squashed.

use std::collections::{HashMap, HashSet};

use super::admit::Part;
use super::draft::PendingCommit;
use super::overrides::Override;
use super::rules::question_about;
use super::test::{Tested, Verified};
use super::testing::Tester;
use super::{Arrangement, Rejected, Share, judges};
use crate::agent::Agent;
use crate::console::{Attendance, Choice, Console, Event};
use crate::error::Result;
use crate::policy::origin::Origin;
use crate::rejection::{Cause, Rejection, Stop};
use crate::text;
use crate::workspace::{Changes, Workspace};

/// An approval that the user gives beforehand, or may give in the judges' place.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Waiver {
    #[default]
    None,
    /// `--approve-spec`.
    Specification,
    /// `--override-judges`. It overrides a rejection, and never an escalation.
    Judges,
    /// The same, if the user says so once the judges have spoken.
    JudgesOnRequest,
}

/// Whether the user sees the tested diff and the verdict last, after this text.
#[derive(Debug, Clone, Default)]
pub enum Confirmation {
    /// They chose or made the change themselves, or are not there.
    #[default]
    None,
    Show(String),
    Ask(String),
}

impl Confirmation {
    /// For a change that the user has neither chosen nor made.
    pub fn by(attendance: Attendance) -> Self {
        match attendance {
            Attendance::Attended => Self::Ask(String::new()),
            Attendance::Unattended => Self::None,
        }
    }
}

/// Who has vouched for one commit.
#[derive(Default)]
pub(super) struct Approval {
    /// Their names. Empty if none was asked, or they are overridden.
    pub judges: Vec<String>,
    pub overrides: Vec<Override>,
}

pub(super) struct Approved<P> {
    tested: Tested<P>,
    /// One for each commit.
    approvals: Vec<Approval>,
}

impl<P> Approved<P> {
    pub fn into_pieces(self) -> (Tested<P>, Vec<Approval>) {
        (self.tested, self.approvals)
    }

    pub fn tested(&self) -> &Tested<P> {
        &self.tested
    }

    /// With commits that were made after these.
    pub fn then(mut self, mut later: Self) -> Self {
        self.approvals.append(&mut later.approvals);
        Self { tested: self.tested.then(later.tested), approvals: self.approvals }
    }

    /// Each share has the approvals of the commits that its fixes were in.
    pub fn rearranged(
        self,
        workspace: &Workspace<'_>,
        tester: &Tester,
        arrangement: &Arrangement,
    ) -> Result<Self> {
        let approval = |share: &Share| {
            let (keys, mut joint) = (HashSet::from_iter(&share.findings), Approval::default());
            let commits = self.tested.draft().commits().iter().zip(&self.approvals);
            for (_, own) in commits.filter(|(commit, _)| commit.has_any_of(&keys)) {
                joint.judges = joint.judges.max(own.judges.clone());
                joint.overrides.extend(own.overrides.iter().cloned());
            }
            joint.judges.retain(|_| joint.overrides.is_empty());
            joint
        };
        let approvals = arrangement.shares.iter().map(approval).collect();
        Ok(Self { tested: self.tested.rearranged(workspace, tester, arrangement)?, approvals })
    }
}

pub(super) struct Approver {
    pub judges: Vec<Agent>,
    /// What the judges let through, with the override if that took one.
    judged: HashMap<String, Option<Override>>,
    /// What the user has said yes to.
    confirmed: HashSet<String>,
}

impl Approver {
    pub fn new(judges: Vec<Agent>) -> Self {
        Self { judges, judged: HashMap::new(), confirmed: HashSet::new() }
    }

    pub fn approve<P>(
        &mut self,
        workspace: &mut Workspace<'_>,
        tested: Tested<P>,
        waiver: Waiver,
        confirmation: &Confirmation,
    ) -> Result<Approved<P>, Stop<Box<Rejected>>> {
        let mut approvals = Vec::new();
        for commit in tested.draft().commits() {
            let mut approval =
                self.ask_judges(workspace, tested.draft().changes(), commit, waiver)?;
            let verdict = verdict_in_words(
                tested.verification(commit.tree, &commit.files).verified,
                &approval,
            );
            let asked =
                self.ask_about_specification(workspace, commit, waiver).and_then(|approved| {
                    approval.overrides.extend(approved);
                    self.confirm(workspace, commit, confirmation, &verdict)
                });
            asked.map_err(|stop| commit.blame(stop, workspace))?;
            approvals.push(approval);
        }
        Ok(Approved { tested, approvals })
    }

    /// About each finding's change by itself: the whole commit, unless it fixes others too.
    fn ask_judges(
        &mut self,
        workspace: &mut Workspace<'_>,
        laid: &Changes,
        commit: &PendingCommit,
        waiver: Waiver,
    ) -> Result<Approval, Stop<Box<Rejected>>> {
        let mut approval = Approval::default();
        let is_judged = |parts: &&[Part]| parts.iter().any(|part| part.proposal.origin.is_judged());
        let fixes = commit.parts.chunk_by(|a, b| a.proposal.is_for_the_same_findings(&b.proposal));
        let fixes: Vec<_> = fixes.filter(is_judged).collect();
        if self.judges.is_empty() || fixes.is_empty() {
            return Ok(approval);
        }
        for parts in fixes {
            let Some(Part { proposal, .. }) = parts.last() else { continue };
            let own_diff: String = parts.iter().map(|part| part.diff.as_str()).collect();
            let question = question_about(proposal, &own_diff);
            if !self.judged.contains_key(&question) {
                let is_whole = parts.len() == commit.parts.len();
                let diff = if is_whole { commit.diff(workspace)? } else { own_diff };
                let (repo, console) = (workspace.repo, workspace.console);
                let bare = || Some(proposal.findings.first()?.task(repo, console, &proposal.scope));
                let Some(task) = proposal.task.clone().or_else(bare) else { continue };
                let overridden = match judges::ask(workspace, &self.judges, laid, &task, &diff) {
                    Ok(()) => None,
                    Err(Stop::Rejected(rejection))
                        if overrides(console, waiver, &rejection, &diff)? =>
                    {
                        Some(Override::Judges(format!(
                            "the judges are overridden: {}",
                            rejection.note
                        )))
                    }
                    Err(stop) => {
                        let proposals = parts.iter().map(|part| part.proposal.clone()).collect();
                        return Err(stop.map_rejection(|why| Rejected::new(why, proposals, diff)));
                    }
                };
                self.judged.insert(question.clone(), overridden);
            }
            approval.overrides.extend(self.judged[&question].clone());
        }
        if approval.overrides.is_empty() {
            approval.judges = self.judges.iter().map(|judge| judge.name.clone()).collect();
        }
        Ok(approval)
    }

    /// A change to the specification needs the user's own approval, which `--yes` is not.
    fn ask_about_specification(
        &mut self,
        workspace: &mut Workspace<'_>,
        commit: &PendingCommit,
        waiver: Waiver,
    ) -> Result<Option<Override>, Stop> {
        let Some(proposal) = commit.proposals().find(|it| it.origin == Origin::Specification)
        else {
            return Ok(None);
        };
        let (console, diff) = (workspace.console, commit.diff(workspace)?);
        let (question, files) =
            (question_about(proposal, &diff), text::some_of(commit.files.keys()));
        if !self.confirmed.contains(&question) {
            console.tell(Event::Diff(&diff));
            let is_approved = waiver == Waiver::Specification
                || (console.can_ask()
                    && console.confirm(&format!("Approve this change to {files}"))?);
            if !is_approved {
                let note = format!("the change to {files} is not approved");
                let hint = "approve a change to the specification with `--approve-spec`; `--yes` is \
                            not enough";
                return Err(Rejection::new(Cause::Unapproved, note).hint(hint).into());
            }
            self.confirmed.insert(question);
        }
        Ok(Some(Override::Protected(format!("the change to {files} is approved"))))
    }

    fn confirm(
        &mut self,
        workspace: &mut Workspace<'_>,
        commit: &PendingCommit,
        confirmation: &Confirmation,
        verdict: &str,
    ) -> Result<(), Stop> {
        let (Confirmation::Show(preface) | Confirmation::Ask(preface), Some(proposal)) =
            (confirmation, commit.proposals().next())
        else {
            return Ok(());
        };
        let (console, diff) = (workspace.console, commit.diff(workspace)?);
        let question = question_about(proposal, &diff);
        if self.confirmed.contains(&question) {
            return Ok(());
        }
        if !preface.is_empty() {
            console.note(preface);
        }
        console.tell(Event::Diff(&diff));
        console.note(&format!("verdict: {verdict}"));
        if matches!(confirmation, Confirmation::Ask(_)) && !console.confirm("Commit this")? {
            return Err(Rejection::new(Cause::User, "the user turned the change down").into());
        }
        self.confirmed.insert(question);
        Ok(())
    }
}

/// Whether the user overrides the judges.
fn overrides(
    console: &dyn Console,
    waiver: Waiver,
    rejection: &Rejection,
    diff: &str,
) -> Result<bool> {
    const CHOICES: [Choice; 2] = [
        Choice::new('n', "no", "revise it or abort"),
        Choice::new('o', "override", "commit it all the same, on record"),
    ];
    match (rejection.cause, waiver) {
        (Cause::JudgesRejected, Waiver::Judges) => Ok(true),
        (Cause::JudgesRejected, Waiver::JudgesOnRequest) => {
            console.tell(Event::Diff(diff));
            console.note(&rejection.note);
            Ok(console.choose("Override the judges", &CHOICES)? == Some('o'))
        }
        _ => Ok(false),
    }
}

fn verdict_in_words(verified: Verified, approval: &Approval) -> String {
    let tests = match verified {
        Verified::None => "no tests were run",
        Verified::Partial => "the gates pass, but one was set aside",
        Verified::Each | Verified::Batch | Verified::Dirty => "the gates pass",
    };
    match approval.judges.len() {
        _ if !approval.overrides.is_empty() => {
            format!("{tests}; the judges rejected it and are overridden")
        }
        0 => format!("{tests}; no judge has reviewed it"),
        1 => format!("{tests}; approved, but by only one judge"),
        judges => format!("{tests}; approved by all {judges} judges"),
    }
}
