//! Fixes with the commits that they go into, and the history that this gives.
//!
//! Nothing is rebased, so nothing conflicts: each commit's own version of a file gets the fixes that go
//! into it or an earlier commit. Where the linter has seen that version, its own suggestion is used.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::first_commit::Sighting;
use super::fix::Fix;
use super::versions::{History, Snapshot, Versions};
use crate::engine::{Proposal, Proposed};
use crate::error::Result;
use crate::finding::{AnchoredEdits, AppliedEdits};
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::rejection::Stop;
use crate::workspace::{Content, Contents};

pub(super) struct Placed<'f> {
    pub fix: &'f Fix,
    /// The place of its commit in the branch.
    pub target: usize,
    /// Those of one wave were sought in one history, which had the earlier waves.
    pub wave: usize,
    pub sightings: Vec<Sighting>,
}

/// The edits that one version of a file has had in one wave, by the digest of the text that they are for.
type Made = HashMap<String, AppliedEdits>;

impl Placed<'_> {
    /// One of its files in one commit, with the fix. The outer `None` if that does not fit.
    #[allow(clippy::option_option)]
    fn apply(
        &self,
        path: &RepoPath,
        at: usize,
        file: Option<&Content>,
        made: &mut Made,
    ) -> Option<Option<Content>> {
        let next = self.sightings.partition_point(|sighting| sighting.at <= at);
        let nearest = self.sightings[next.saturating_sub(1)..].iter().take(2);
        let own =
            nearest.filter_map(|it| it.suggestion.as_ref()).find_map(|it| edited(file?, it, made));
        let by_the_run = |file: Option<Content>, proposal: &Proposal| match &proposal.proposed {
            Proposed::Edits(files) => match files.iter().find(|edits| edits.path == *path) {
                Some(edits) => edited(&file?, edits, made).map(Some),
                None => Some(file),
            },
            Proposed::Files(changes) | Proposed::Versions(changes) => match changes.get(path) {
                Some(change) => {
                    Content::merge(change.old.as_ref(), file.as_ref(), change.new.as_ref())
                }
                None => Some(file),
            },
            Proposed::Patches(_) | Proposed::Unplaceable(_) => None,
        };
        own.map(Some).or_else(|| {
            self.fix.proposals.iter().map(|it| &**it).try_fold(file.cloned(), by_the_run)
        })
    }
}

fn edited(file: &Content, edits: &AnchoredEdits, made: &mut Made) -> Option<Content> {
    let made = made
        .entry(edits.seen.digest().into())
        .or_insert_with(|| AppliedEdits::new(edits.seen.clone()));
    let bytes = made.apply_wherever_it_fits(&edits.splices, &file.bytes).ok()?;
    made.record(&edits.splices);
    Some(file.with_bytes(bytes))
}

/// What the formatters have made of a file's text, by its digest.
pub(super) type Formatted = HashMap<(RepoPath, String), Content>;

pub(super) struct Placement<'f, 'r> {
    pub versions: &'f Versions<'r>,
    /// In the order of their waves.
    pub placed: Vec<Placed<'f>>,
    /// The findings that went away with others' fixes, and their commits.
    pub closed_by_others: Vec<(&'f Fix, usize)>,
    /// The waves after which the formatters run.
    pub formatted_after: BTreeSet<usize>,
    pub formatted: Formatted,
    /// With all that are placed.
    pub history: History,
}

/// A history, and for each fix that is not wholly in it, a commit that it does not fit.
pub(super) struct Outcome<'f> {
    pub history: History,
    pub misfits: HashMap<&'f Key, usize>,
}

impl<'f, 'r> Placement<'f, 'r> {
    pub fn new(versions: &'f Versions<'r>) -> Self {
        let (placed, closed_by_others, formatted_after, formatted) = Default::default();
        Self {
            versions,
            placed,
            closed_by_others,
            formatted_after,
            formatted,
            history: versions.without_fixes(),
        }
    }

    pub fn all(&self) -> Vec<&Placed<'f>> {
        self.placed.iter().collect()
    }

    /// Each fix that is not on top, with its commit.
    pub fn targets(&self) -> impl Iterator<Item = (&'f Fix, usize)> {
        self.placed
            .iter()
            .map(|it| (it.fix, it.target))
            .chain(self.closed_by_others.iter().copied())
    }

    /// The oldest commit that gets a fix.
    pub fn first_target(&self) -> Option<usize> {
        self.placed.iter().map(|placed| placed.target).min()
    }

    /// The commits that had a change, and have none with their fixes.
    pub fn emptied(&self) -> Result<Vec<usize>> {
        let trees =
            self.history.iter().map(|it| self.versions.tree(it)).collect::<Result<Vec<_>>>()?;
        let had_a_change =
            |at: &usize| !self.versions.branch.commits[*at].difference.paths.is_empty();
        Ok((1..trees.len()).filter(|&at| trees[at] == trees[at - 1]).filter(had_a_change).collect())
    }

    /// The commits from the one at `from` on, with only these fixes.
    pub fn with(&self, fixes: &[&Placed<'f>], from: usize) -> Result<Outcome<'f>> {
        let (tip, mut by_file) = (self.versions.branch.tip(), BTreeMap::<_, Vec<_>>::new());
        for &placed in fixes {
            placed
                .fix
                .paths()
                .into_iter()
                .for_each(|path| by_file.entry(path).or_default().push(placed));
        }
        let (mut edited, mut misfits) = (vec![Contents::new(); tip + 1], HashMap::new());
        for (path, own) in by_file {
            let mut before = None::<[Option<Content>; 2]>;
            for (at, edited) in edited.iter_mut().enumerate().skip(from) {
                let original = self.versions.original(path, at)?;
                let is_same =
                    |[then, _]: &[_; 2]| *then == original && own.iter().all(|it| it.target != at);
                let fixed = match before.filter(is_same) {
                    Some([_, fixed]) => fixed,
                    None => self.file_with(&own, (path, at), original.clone(), &mut misfits),
                };
                edited.extend(
                    (!Content::same(fixed.as_ref(), original.as_ref()))
                        .then(|| (path.clone(), fixed.clone())),
                );
                before = Some([original, fixed]);
            }
        }
        let history = edited.into_iter().enumerate().map(|(at, edited)| Snapshot::new(at, edited));
        Ok(Outcome { history: history.collect(), misfits })
    }

    fn file_with(
        &self,
        fixes: &[&Placed<'f>],
        (path, at): (&RepoPath, usize),
        mut file: Option<Content>,
        misfits: &mut HashMap<&'f Key, usize>,
    ) -> Option<Content> {
        let due = Vec::from_iter(fixes.iter().filter(|placed| placed.target <= at));
        let waves = Vec::from_iter(due.chunk_by(|a, b| a.wave == b.wave));
        for (number, wave) in waves.iter().enumerate() {
            let mut made = Made::new();
            for placed in *wave {
                match placed.apply(path, at, file.as_ref(), &mut made) {
                    Some(fixed) => file = fixed,
                    None => drop(misfits.insert(placed.fix.key(), at)),
                }
            }
            let next = waves.get(number + 1).map_or(usize::MAX, |next| next[0].wave);
            if let Some(text) = file
                .as_ref()
                .filter(|_| self.formatted_after.range(wave[0].wave..next).next().is_some())
            {
                let key = (path.clone(), self.versions.text_of(text).digest().to_owned());
                file = self.formatted.get(&key).cloned().or(file);
            }
        }
        file
    }

    /// Those of the `suspects` without which there is no objection to the history, each with the one that
    /// it raised on top of those before it. `objection` holds against them all, and is asked by halves.
    pub fn culprits(
        &self,
        suspects: &[&Placed<'f>],
        objection: String,
        mut object: impl FnMut(&[&Placed<'f>]) -> Result<Option<String>, Stop>,
    ) -> Result<Vec<(Key, String)>, Stop> {
        let (mut rest, mut culprits) = (suspects, Vec::<(Key, String)>::new());
        let mut object_without = |later: &[&Placed<'f>], culprits: &[(Key, String)]| {
            let is_out = |it: &&Placed<'f>| {
                later.iter().any(|other| std::ptr::eq(*other, *it))
                    || culprits.iter().any(|(key, _)| key == it.fix.key())
            };
            object(&Vec::from_iter(self.placed.iter().filter(|it| !is_out(it))))
        };
        let mut objection = Some(objection);
        while let Some(mut why) = objection.filter(|_| !rest.is_empty()) {
            let (mut good, mut bad) = (0, rest.len());
            while bad > good + 1 {
                let middle = usize::midpoint(good, bad);
                match object_without(&rest[middle..], &culprits)? {
                    Some(again) => (bad, why) = (middle, again),
                    None => good = middle,
                }
            }
            culprits.push((rest[good].fix.key().clone(), why));
            rest = &rest[bad..];
            objection = if rest.is_empty() { None } else { object_without(&[], &culprits)? };
        }
        Ok(culprits)
    }

    /// Gives these files the very text that the run tested, from the last commit that changes each.
    pub fn end_in(&mut self, tested: &Contents) -> Result<()> {
        let mut edited = Vec::from_iter(self.history.iter().map(|it| it.edited.clone()));
        for (path, content) in tested {
            let own = self.placed.iter().filter(|placed| placed.fix.paths().contains(path));
            let Some(first) = own.map(|placed| placed.target).min() else { continue };
            let last = self.versions.content(path, &self.history[edited.len() - 1])?;
            for at in (first..edited.len()).rev() {
                if self.versions.content(path, &self.history[at])? != last {
                    break;
                }
                edited[at].insert(path.clone(), content.clone());
            }
        }
        self.history =
            edited.into_iter().enumerate().map(|(at, it)| Snapshot::new(at, it)).collect();
        Ok(())
    }

    /// For each commit that gets any of these fixes, the tip with those up to its own. The last is `tip`.
    pub fn tips_by_target(
        &self,
        fixes: &[&Placed<'f>],
        tip: &Snapshot,
    ) -> Result<Vec<(usize, Contents)>> {
        let mut tips = Vec::new();
        for target in BTreeSet::from_iter(fixes.iter().map(|placed| placed.target)) {
            let (so_far, later): (Vec<&Placed<'f>>, Vec<_>) =
                fixes.iter().partition(|it| it.target <= target);
            let mut files = self.with(&so_far, tip.at)?.history[tip.at].edited.clone();
            let open = BTreeSet::from_iter(later.iter().flat_map(|placed| placed.fix.paths()));
            files.retain(|path, _| open.contains(path));
            files.extend(
                tip.edited
                    .iter()
                    .filter(|(path, _)| !open.contains(path))
                    .map(|(path, it)| (path.clone(), it.clone())),
            );
            tips.push((target, files));
        }
        Ok(tips)
    }
}
