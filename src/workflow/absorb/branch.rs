//! The commits that may be rewritten: the user's own at the branch's tip, which no other branch holds.

use crate::error::Result;
use crate::repo::{Difference, Head, Oid, Repo, Unshared};
use crate::text;
use crate::workflow::since::default_branches;
use crate::workspace::no_commits;

/// What bounds those commits.
pub(super) struct Bounds {
    pub merge_base: Oid,
    /// As the user would name it.
    pub default_branch: Option<String>,
    /// The run takes only findings that the merge base does not have.
    pub is_only_new: bool,
}

pub(super) struct BranchCommit {
    pub id: Oid,
    pub tree: Oid,
    pub subject: String,
    pub difference: Difference,
}

pub(super) struct Branch {
    /// Oldest first. The first is the newest commit that must stay, and has no difference.
    pub commits: Vec<BranchCommit>,
    /// Why a finding that this one has cannot be absorbed.
    pub too_old: String,
    /// That one is known to have none of the run's findings.
    pub has_caused_all: bool,
}

impl Bounds {
    /// Oldest first, with the merge or the other author's commit that is their parent, if it is one.
    pub fn own_commits(&self, repo: &Repo, head: &Head) -> Result<(Vec<Oid>, Option<Unshared>)> {
        let mut holders = default_branches(repo);
        holders.extend(self.default_branch.iter().cloned().chain([self.merge_base.to_string()]));
        let mut unshared = repo.unshared_commits(head, &holders)?.into_iter().peekable();
        let is_own = |commit: &Unshared| !commit.is_merge && commit.other_author.is_none();
        let mut own =
            Vec::from_iter(std::iter::from_fn(|| unshared.next_if(is_own)).map(|it| it.id));
        own.reverse();
        Ok((own, unshared.next()))
    }
}

impl Branch {
    pub fn read(repo: &Repo, head: &Head, bounds: &Bounds) -> Result<Self> {
        let (own, barrier) = bounds.own_commits(repo, head)?;
        let parent = own.first().map(|&it| repo.commit(it)).transpose()?;
        let stays =
            parent.map_or(head.commit, |it| it.parents.first().copied()).ok_or_else(no_commits)?;
        let short = stays.short();
        let too_old = match barrier {
            Some(Unshared { is_merge: true, .. }) => {
                format!("the finding is already in the merge {short}, which is never rewritten")
            }
            Some(Unshared { other_author, .. }) => {
                let author = text::one_line(&other_author.unwrap_or_default());
                format!("the finding is already in {short}, which is by {author}")
            }
            None if stays == bounds.merge_base => "it is older than the branch".into(),
            None => {
                let other = repo.other_branch_with(stays, head)?;
                let holder =
                    other.map_or("the default branch".into(), |it| format!("the branch {it}"));
                format!("the finding is already in {short}, which {holder} holds")
            }
        };
        let differences = [Difference::default()].into_iter().chain(repo.differences(&own)?);
        let read = |(id, difference)| {
            let commit = repo.commit(id)?;
            Ok(BranchCommit { id, tree: commit.tree, subject: repo.subject(&commit)?, difference })
        };
        let commits = [stays].into_iter().chain(own).zip(differences).map(read);
        let has_caused_all = bounds.is_only_new && stays == bounds.merge_base;
        Ok(Self { commits: commits.collect::<Result<_>>()?, too_old, has_caused_all })
    }

    /// The place of the last commit.
    pub fn tip(&self) -> usize {
        self.commits.len() - 1
    }

    /// By its subject, which outlives its id.
    pub fn name(&self, at: usize) -> String {
        format!("'{}'", text::shorten(&text::one_line(&self.commits[at].subject), 50))
    }
}
