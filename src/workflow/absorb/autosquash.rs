//! What `git rebase --autosquash` will make of `fixup!` commits, found out with git's own merge.
//!
//! It must get through without a stop, and give the history that `--absorb` would.

use std::collections::{BTreeSet, HashMap};

use super::branch::{Branch, BranchCommit};
use super::placement::{Placed, Placement};
use super::versions::{History, Snapshot};
use crate::error::Result;
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::rejection::Stop;
use crate::repo::{Files, Oid, Repo};
use crate::text;

const MARKS: [&str; 3] = ["fixup! ", "squash! ", "amend! "];

/// For each commit, what follows `fixup!`: the subject of the one that it ends up in, or its id where that
/// could lead elsewhere.
pub(super) fn names(repo: &Repo, branch: &Branch, merge_base: Oid) -> Result<Vec<String>> {
    let all = repo.commits_between(merge_base, branch.commits[branch.tip()].id)?.into_iter();
    let all = all.map(|id| repo.subject(&repo.commit(id)?)).collect::<Result<Vec<_>>>()?;
    let names = homes(&targets(branch)).into_iter().map(|home| {
        let BranchCommit { id, subject, .. } = &branch.commits[home];
        let is_clear = *subject == text::one_line(subject)
            && target_named_by(subject).is_none()
            && all.iter().filter(|other| other.starts_with(subject)).count() == 1;
        if is_clear && !subject.is_empty() { subject.clone() } else { id.to_string() }
    });
    Ok(names.collect())
}

/// For each commit, the one that git takes its subject to name, if it is a `fixup!` or the like.
fn targets(Branch { commits, .. }: &Branch) -> Vec<Option<usize>> {
    let target = |(at, commit): (usize, &BranchCommit)| {
        let name = target_named_by(&commit.subject)?;
        let first = |is_it: &dyn Fn(&str, String) -> bool| {
            (1..at).find(|&it| is_it(&commits[it].subject, commits[it].id.to_string()))
        };
        first(&|subject, _| subject == name)
            .or_else(|| first(&|_, id| name.len() >= 4 && id.starts_with(name)))
            .or_else(|| first(&|subject, _| subject.starts_with(name)))
    };
    commits.iter().enumerate().map(target).collect()
}

/// For each commit, the one that it ends up in, which may be itself.
fn homes(targets: &[Option<usize>]) -> Vec<usize> {
    targets.iter().enumerate().fold(Vec::new(), |mut homes, (at, target)| {
        homes.push(target.map_or(at, |target| homes[target]));
        homes
    })
}

/// The order of git's list. It puts a `fixup!` behind the last one that names the same commit, or else
/// behind that commit.
fn order(targets: &[Option<usize>]) -> Vec<usize> {
    let (mut order, mut last) = (Vec::new(), HashMap::new());
    for (at, &target) in targets.iter().enumerate() {
        let before = target.map(|target| last.insert(target, at).unwrap_or(target));
        let place = order.iter().position(|it| Some(*it) == before);
        order.insert(place.map_or(order.len(), |it| it + 1), at);
    }
    order
}

fn target_named_by(subject: &str) -> Option<&str> {
    let rest = MARKS.iter().find_map(|mark| subject.strip_prefix(mark))?.trim_start();
    Some(target_named_by(rest).unwrap_or(rest))
}

/// A change that the rebase makes again.
struct Pick {
    trees: [Oid; 2],
    paths: BTreeSet<RepoPath>,
}

pub(super) struct Rebase<'p, 'f, 'r> {
    placement: &'p Placement<'f, 'r>,
    merged: HashMap<[Oid; 3], Option<Oid>>,
}

impl<'p, 'f, 'r> Rebase<'p, 'f, 'r> {
    pub fn new(placement: &'p Placement<'f, 'r>) -> Self {
        Self { placement, merged: HashMap::new() }
    }

    /// The fixes that are to get an ordinary commit.
    pub fn culprits(&mut self) -> Result<Vec<(Key, String)>, Stop> {
        // In a plan, a fixer has made no change yet.
        let has_change = |placed: &&Placed<'f>| !placed.fix.paths().is_empty();
        let (placement, mut all) = (self.placement, self.placement.all());
        all.retain(has_change);
        let Some(objection) = self.objection(&all, &placement.history)? else {
            return Ok(Vec::new());
        };
        placement.culprits(&all, objection, |fixes| {
            let fixes = Vec::from_iter(fixes.iter().copied().filter(has_change));
            Ok(self.objection(&fixes, &placement.with(&fixes, 0)?.history)?)
        })
    }

    fn objection(&mut self, fixes: &[&Placed<'f>], history: &History) -> Result<Option<String>> {
        let Placement { versions, .. } = self.placement;
        let (branch, tip) = (&versions.branch, versions.branch.tip());
        let mut targets = targets(branch);
        let (own_homes, is_in_order) = (homes(&targets), targets.iter().all(Option::is_none));
        let commits = (1..=tip).map(|at| {
            let trees = [at - 1, at].map(|it| branch.commits[it].tree);
            Pick { trees, paths: branch.commits[at].difference.paths.clone() }
        });
        let (mut picks, mut fixed) = (Vec::from_iter(commits), branch.commits[tip].tree);
        for (target, files) in self.placement.tips_by_target(fixes, &history[tip])? {
            let (paths, tree) =
                (files.keys().cloned().collect(), versions.tree(&Snapshot::new(tip, files))?);
            if tree == fixed {
                return Ok(Some("its `fixup!` would have no change of its own".into()));
            }
            targets.push(Some(own_homes[target]));
            picks.push(Pick { trees: [std::mem::replace(&mut fixed, tree), tree], paths });
        }
        let homes = homes(&targets);
        let picks =
            Vec::from_iter(order(&targets)[1..].iter().map(|&at| (homes[at], &picks[at - 1])));

        let mut tree = branch.commits[0].tree;
        for own in picks.chunk_by(|a, b| a.0 == b.0) {
            let (at, parent) = (own[0].0, tree);
            let conflict =
                format!("its `fixup!` would conflict when {} is rebased", branch.name(at));
            for (_, pick) in own {
                let Some(picked) = self.pick(pick, tree)? else { return Ok(Some(conflict)) };
                if picked == parent && pick.trees[0] != pick.trees[1] {
                    return Ok(Some(format!(
                        "its `fixup!` would leave {} empty, which stops a rebase",
                        branch.name(at)
                    )));
                }
                tree = picked;
            }
            if is_in_order && tree != versions.tree(&history[at])? {
                return Ok(Some(format!(
                    "{} needs it in another form than its `fixup!` would have",
                    branch.name(at)
                )));
            }
        }
        Ok((tree != fixed).then(|| "a rebase with its `fixup!` would end in other files".into()))
    }

    /// `None` is a conflict. Git is started only where both sides have changed a file.
    fn pick(
        &mut self,
        Pick { trees: [base, theirs], paths }: &Pick,
        ours: Oid,
    ) -> Result<Option<Oid>> {
        let (repo, key) = (self.placement.versions.repo, [*base, ours, *theirs]);
        if let Some(&known) = self.merged.get(&key) {
            return Ok(known);
        }
        let (mut files, mut is_apart) = (Files::new(), true);
        for path in paths {
            let [base, ours, theirs] = key.map(|tree| repo.file_entry(tree, path));
            let (base, ours, theirs) = (base?, ours?, theirs?);
            is_apart &= base == theirs || base == ours;
            files.extend((base != theirs).then(|| (path.clone(), theirs)));
        }
        let merged =
            if is_apart { Some(repo.edit_tree(ours, &files)?) } else { repo.merge_trees(key)? };
        self.merged.insert(key, merged);
        Ok(merged)
    }
}
