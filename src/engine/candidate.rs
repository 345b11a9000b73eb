//! What a command hands to the pipeline, and what it gets back of one that did not land.
//!
//! These are plain values that anyone can make. Nothing in them is trusted.

use std::rc::Rc;

use super::{FindingSummary, Message};
use crate::agent::Task;
use crate::error::Error;
use crate::finding::{AnchoredEdits, FilePatch};
use crate::path::RepoPath;
use crate::policy::origin::Origin;
use crate::policy::scope::Scope;
use crate::rejection::{Rejection, Stop};
use crate::workspace::{Changes, Kept, Workspace};

#[derive(Debug, Clone)]
pub enum Proposed {
    /// Whole files. If one has changed since its old version, the two changes are merged.
    Files(Changes),
    /// Whole files as they are to be after this commit, made from HEAD's. They have the changes of
    /// the commits before it in their series, which they replace.
    Versions(Changes),
    /// A suggestion, which is carried to the files as they are when its turn comes.
    Edits(Vec<AnchoredEdits>),
    /// What a diff does to files as a whole, which is done to them as they are when its turn comes.
    Patches(Vec<FilePatch<RepoPath>>),
    /// A suggestion that has no place even in the text that its report saw.
    Unplaceable(Rejection),
}

/// One author's change.
#[derive(Debug, Clone)]
pub struct Proposal {
    /// What it fixes. Several findings may have one and the same suggestion.
    pub findings: Vec<FindingSummary>,
    pub origin: Origin,
    pub proposed: Proposed,
    pub scope: Scope,
    /// What its author was asked, for the judges. Without it they get the bare finding.
    pub task: Option<Task>,
    pub removal: Option<Rc<dyn Removal>>,
}

/// A way to ask a linter whether a change has removed its finding. That is asked before the gates.
pub trait Removal: std::fmt::Debug {
    /// `changes` need not be laid out, before or after.
    fn check(&self, workspace: &mut Workspace<'_>, changes: &Changes) -> Result<(), Stop>;

    /// Whether the linter is seen to report it no longer, with only these changes from HEAD.
    fn is_gone(&self, workspace: &mut Workspace<'_>, below: &Changes) -> Result<bool, Error>;
}

impl Proposal {
    pub fn of_files(finding: FindingSummary, origin: Origin, changes: Changes) -> Self {
        let proposed = Proposed::Files(changes);
        Self {
            findings: vec![finding],
            origin,
            proposed,
            scope: Scope::default(),
            task: None,
            removal: None,
        }
    }

    pub fn by_linter(findings: Vec<FindingSummary>, proposed: Proposed) -> Self {
        let (scope, task, removal) = Default::default();
        Self { findings, origin: Origin::Linter, proposed, scope, task, removal }
    }

    /// Its whole files, which a suggestion does not have.
    pub fn files(&self) -> Option<&Changes> {
        if let Proposed::Files(changes) = &self.proposed { Some(changes) } else { None }
    }

    pub fn paths(&self) -> Vec<&RepoPath> {
        match &self.proposed {
            Proposed::Files(changes) | Proposed::Versions(changes) => changes.paths().collect(),
            Proposed::Edits(files) => files.iter().map(|edits| &edits.path).collect(),
            Proposed::Patches(patches) => patches.iter().flat_map(FilePatch::names).collect(),
            Proposed::Unplaceable(_) => Vec::new(),
        }
    }

    pub fn touches(&self, path: &RepoPath) -> bool {
        self.paths().contains(&path)
    }

    pub(super) fn is_for_the_same_findings(&self, other: &Self) -> bool {
        let ours = self.findings.iter().map(|finding| &finding.subject.key);
        ours.eq(other.findings.iter().map(|finding| &finding.subject.key))
    }
}

/// What happens to the other proposals of a commit when one is refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cohesion {
    /// They go on without it.
    Independent,
    /// They are rejected with it.
    Inseparable,
}

/// One commit to be. Its proposals are applied in order and squashed before any hook or gate runs.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub proposals: Vec<Rc<Proposal>>,
    pub cohesion: Cohesion,
    pub message: Message,
}

impl Candidate {
    pub fn new(proposals: impl IntoIterator<Item = Rc<Proposal>>, message: Message) -> Self {
        Self {
            proposals: proposals.into_iter().collect(),
            cohesion: Cohesion::Inseparable,
            message,
        }
    }

    /// For a probe, in which each proposal that does not fit is left out.
    pub fn to_try(proposals: &[Rc<Proposal>]) -> Self {
        let (proposals, message) = (proposals.to_vec(), Message::Text(String::new()));
        Self { proposals, cohesion: Cohesion::Independent, message }
    }

    /// The same commit, of these proposals only.
    #[must_use]
    pub fn of_only(&self, proposals: Vec<Rc<Proposal>>) -> Self {
        Self { proposals, cohesion: self.cohesion, message: self.message.clone() }
    }
}

/// Proposals that did not land, with the evidence.
#[derive(Debug, Clone)]
pub struct Rejected {
    pub rejection: Rejection,
    pub proposals: Vec<Rc<Proposal>>,
    /// Empty if no change was tried.
    pub diff: String,
    /// Newer edits that the rollback had to overwrite.
    pub overwritten: Vec<Kept>,
}

impl Rejected {
    pub fn new(rejection: Rejection, proposals: Vec<Rc<Proposal>>, diff: String) -> Box<Self> {
        Box::new(Self { rejection, proposals, diff, overwritten: Vec::new() })
    }

    /// For one proposal of whole files, which are the evidence.
    pub fn proposal(rejection: Rejection, proposal: Rc<Proposal>) -> Box<Self> {
        let diff = proposal.files().map(Changes::diff).unwrap_or_default();
        Self::new(rejection, vec![proposal], diff)
    }

    /// For a finding that this kind of author has no change for.
    pub fn finding(rejection: Rejection, finding: FindingSummary, origin: Origin) -> Box<Self> {
        Self::proposal(rejection, Proposal::of_files(finding, origin, Changes::default()).into())
    }
}

/// Each finding once, with the origin of the first proposal that has it.
pub(super) fn findings_of<'a>(
    proposals: impl IntoIterator<Item = &'a Rc<Proposal>>,
) -> Vec<(&'a FindingSummary, Origin)> {
    let mut known = std::collections::HashSet::new();
    let each = |proposal: &'a Rc<Proposal>| {
        proposal.findings.iter().map(|finding| (finding, proposal.origin))
    };
    let findings = proposals.into_iter().flat_map(each);
    findings.filter(|(finding, _)| known.insert(&finding.subject.key)).collect()
}
