//! Dividing the tested change among commits: a share for each target, and then the commits of a plain run,
//! less what is absorbed.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::fix::Round;
use super::placement::{Placed, Placement};
use super::placing::OnTop;
use super::targets::Place;
use super::versions::Snapshot;
use crate::engine::{Arrangement, FindingSummary, Home, Rewrite, Share, WaitingCommit};
use crate::error::Result;
use crate::ledger::Key;
use crate::repo::{Files, Oid};

/// Shares, and the tree that they give.
struct Shares<'p, 'f, 'r> {
    placement: &'p Placement<'f, 'r>,
    shares: Vec<Share>,
    tree: Oid,
}

/// With `fixups`, which has what each commit is named by, no commit is rewritten.
pub(super) fn arrange(
    placement: &Placement<'_, '_>,
    (rounds, on_top): (&[Round], &OnTop),
    waiting: &[WaitingCommit],
    fixups: Option<&[String]>,
) -> Result<Arrangement> {
    let Placement { versions, history, .. } = placement;
    let (commits, tip) = (&versions.branch.commits, versions.branch.tip());
    let mut shares = Shares { placement, shares: Vec::new(), tree: commits[tip].tree };
    let findings = Vec::from_iter(waiting.iter().flat_map(WaitingCommit::findings));
    let mut homeless = HashSet::<_>::from_iter(findings.iter().map(|it| &it.subject.key));
    for (target, files) in placement.tips_by_target(&placement.all(), &history[tip])? {
        let own = placement.targets().filter(|(_, at)| *at == target).map(|(fix, _)| fix.key());
        let own = own.filter(|key| homeless.remove(key)).cloned().collect();
        let home =
            fixups.map_or(Home::Into(commits[target].id), |it| Home::Fixup(it[target].clone()));
        shares.push(home, own, &versions.files(&Snapshot::new(tip, files))?)?;
    }
    shares.add_on_top((rounds, on_top), waiting, &mut homeless)?;
    shares.end_in(&waiting.iter().flat_map(|commit| commit.files.clone()).collect())?;
    for finding in findings.into_iter().filter(|it| homeless.remove(&it.subject.key)) {
        shares.add_beside_its_file(finding);
    }

    let mut arrangement = Arrangement { shares: shares.shares, ..Arrangement::default() };
    for Share { findings, .. } in
        arrangement.shares.iter().filter(|it| matches!(it.home, Home::OnTop(_)))
    {
        let any = findings.iter().find_map(|key| on_top.get(key));
        let reason = |key: &Key| Some((key.clone(), on_top.get(key).or(any)?.clone()));
        arrangement.reasons.extend(findings.iter().filter_map(reason));
    }
    for snapshot in
        placement.first_target().filter(|_| fixups.is_none()).map_or(&[][..], |at| &history[at..])
    {
        arrangement
            .rewrites
            .push(Rewrite { commit: commits[snapshot.at].id, files: versions.files(snapshot)? });
    }
    Ok(arrangement)
}

/// Where the arrangement that `arrange` made of a placement has each finding.
pub(super) fn places<'a>(
    placement: &Placement<'_, '_>,
    arrangement: &'a Arrangement,
) -> HashMap<&'a Key, Place<'a>> {
    let targets = BTreeSet::from_iter(placement.placed.iter().map(|placed| placed.target));
    let absorbed = arrangement.shares.iter().zip(targets);
    let absorbed =
        absorbed.flat_map(|(share, at)| share.findings.iter().map(move |key| (key, Place::In(at))));
    absorbed
        .chain(arrangement.reasons.iter().map(|(key, reason)| (key, Place::OnTop(reason))))
        .collect()
}

impl Shares<'_, '_, '_> {
    fn push(&mut self, home: Home, findings: Vec<Key>, files: &Files) -> Result<()> {
        let repo = self.placement.versions.repo;
        let files = repo.changes_among(self.tree, files)?;
        self.tree = repo.edit_tree(self.tree, &files)?;
        self.shares.push(Share { home, findings, files });
        Ok(())
    }

    /// A file that no absorbed fix is in has the text that the plain run gave it in each commit.
    fn add_on_top<'k>(
        &mut self,
        (rounds, on_top): (&[Round], &OnTop),
        waiting: &'k [WaitingCommit],
        homeless: &mut HashSet<&'k Key>,
    ) -> Result<()> {
        let Placement { versions, placed, .. } = self.placement;
        let (tip, mixed) = (
            versions.branch.tip(),
            BTreeSet::from_iter(placed.iter().flat_map(|it| it.fix.paths())),
        );
        let (first_wave, mut made) = (placed.last().map_or(0, |it| it.wave) + 1, Vec::new());
        for (number, commit) in waiting.iter().enumerate() {
            let keys = commit.findings().map(|it| &it.subject.key);
            let keys = Vec::from_iter(keys.filter(|key| on_top.contains_key(key)));
            let (own, mut files) = (HashSet::<_>::from_iter(&keys), commit.files.clone());
            files.retain(|path, _| !mixed.contains(path));
            let mut touched = BTreeSet::new();
            for (round, Round { fixes, .. }) in rounds.iter().enumerate() {
                for fix in fixes
                    .iter()
                    .filter(|fix| own.contains(&fix.key()) && !fix.paths().is_disjoint(&mixed))
                {
                    made.push(Placed {
                        fix,
                        target: tip,
                        wave: first_wave + round,
                        sightings: Vec::new(),
                    });
                    touched.extend(&fix.paths() & &mixed);
                }
            }
            if !touched.is_empty() {
                made.sort_by_key(|placed| placed.wave);
                let fixes = Vec::from_iter(placed.iter().chain(&made));
                let mut edited = self.placement.with(&fixes, tip)?.history[tip].edited.clone();
                edited.retain(|path, _| touched.contains(path));
                files.extend(versions.files(&Snapshot::new(tip, edited))?);
            }
            // What it cannot make on top of the absorbed fixes, the last commit of that file will.
            let later = waiting[number + 1..].iter().flat_map(WaitingCommit::findings);
            let later = HashSet::<_>::from_iter(
                later
                    .filter(|it| !touched.is_empty() && on_top.contains_key(&it.subject.key))
                    .map(|it| it.path.as_ref()),
            );
            for path in touched.into_iter().filter(|path| !later.contains(&Some(path))) {
                files.extend(
                    waiting
                        .iter()
                        .rev()
                        .find_map(|it| it.files.get(path))
                        .map(|it| (path.clone(), *it)),
                );
            }
            if !(keys.is_empty() || versions.repo.changes_among(self.tree, &files)?.is_empty()) {
                keys.iter().for_each(|key| _ = homeless.remove(key));
                self.push(Home::OnTop(number), keys.into_iter().cloned().collect(), &files)?;
            }
        }
        Ok(())
    }

    /// Gives each file its `tested` entry in the last share that changes it, or else in the last of all.
    fn end_in(&mut self, tested: &Files) -> Result<()> {
        for (path, entry) in self.placement.versions.repo.changes_among(self.tree, tested)? {
            let is_on_top = |share: &Share| matches!(share.home, Home::OnTop(_));
            let own =
                self.shares.iter().rposition(|it| is_on_top(it) && it.files.contains_key(&path));
            let at = own.or(self.shares.len().checked_sub(1));
            at.into_iter().for_each(|at| _ = self.shares[at].files.insert(path.clone(), entry));
        }
        Ok(())
    }

    /// For a finding that has no change of its own.
    fn add_beside_its_file(&mut self, finding: &FindingSummary) {
        let has_file =
            |share: &Share| finding.path.as_ref().is_some_and(|it| share.files.contains_key(it));
        let at = self.shares.iter().rposition(has_file).or(self.shares.len().checked_sub(1));
        at.into_iter().for_each(|at| self.shares[at].findings.push(finding.subject.key.clone()));
    }
}
