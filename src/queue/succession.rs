//! The queues of a linter's runs on fixes that are not committed yet, of which the ledger knows nothing.

use std::collections::{HashMap, HashSet};

use super::scan::text_on_disk;
use super::{Item, Queue};
use crate::error::Result;
use crate::finding::identity::{Known, Spot, Version, match_up};
use crate::ledger::Key;
use crate::path::RepoPath;
use crate::repo::Repo;

impl Queue {
    fn spots(&self) -> Vec<Spot> {
        self.items.iter().map(|item| self.sources[item.source].spot(item)).collect()
    }

    /// For each finding, the one of an `earlier` run that it is. Those with the keys in `fixed` have had
    /// a fix since, and are found again only where their file has more of their kind than should be left.
    pub fn predecessors(
        &self,
        repo: &Repo,
        earlier: &Self,
        fixed: &HashSet<Key>,
    ) -> Result<Vec<Option<usize>>> {
        let text_in = |queue: &Self, path: &RepoPath| {
            let seen = (0..queue.sources.len()).find_map(|source| queue.seen(source, path));
            seen.cloned().map_or_else(|| text_on_disk(repo, path), |text| Ok(Some(text)))
        };
        let mut found = match_up(
            Version { spots: &earlier.spots(), text: &|path| text_in(earlier, path) },
            Version { spots: &self.spots(), text: &|path| text_in(self, path) },
            Known::All,
        )?;
        let is_fixed = |old: usize| fixed.contains(&earlier.items[old].key());
        let mut unmatched = HashMap::<_, Vec<_>>::new();
        let matched = HashSet::<_>::from_iter(found.iter().flatten().copied());
        for old in (0..earlier.items.len()).rev().filter(|old| !matched.contains(old)) {
            unmatched
                .entry(earlier.items[old].kind_in_file())
                .or_default()
                .extend(Some(old).filter(|&it| !is_fixed(it)));
        }
        // Among lines that are alike, no diff can tell which one is gone.
        for old in found.iter_mut().flatten().filter(|old| is_fixed(**old)) {
            let twins = unmatched.get_mut(&earlier.items[*old].kind_in_file());
            *old = twins.and_then(Vec::pop).unwrap_or(*old);
        }
        Ok(found)
    }

    /// Takes the place of the `earlier` queue. A finding whose predecessor's id is `taken` gets that id
    /// and its state. Any other gets an id that a later command will give it too, and none of those.
    pub fn inherit(
        &mut self,
        earlier: &Self,
        predecessors: &[Option<usize>],
        taken: &HashSet<Key>,
    ) {
        self.earlier_reports = earlier.earlier_reports + earlier.sources.len();
        let mut used = HashSet::<_>::from_iter(self.items.iter().map(Item::key));
        for (item, old) in self.items.iter_mut().zip(predecessors) {
            let old = old.map(|old| &earlier.items[old]);
            if let Some(earlier) = old.filter(|old| taken.contains(&old.key())) {
                (item.id, item.state) = (earlier.id.clone(), earlier.state.clone());
            } else if taken.contains(&item.key()) {
                let base = item.id.split('.').next().unwrap_or_default().to_owned();
                let mut keys = (2..).map(|number: usize| Key(format!("{base}.{number}").into()));
                let free = keys.find(|key| !taken.contains(key) && used.insert(key.clone()));
                item.id = free.map_or(item.id.clone(), |Key(id)| id);
            }
        }
        self.by_key.take();
    }

    /// Adds those findings of an earlier queue that are `kept`, and that this one lacks.
    pub fn add_earlier(&mut self, earlier: Self, is_kept: impl Fn(&Item) -> bool) {
        let mut items = earlier.items;
        items.retain(|item| is_kept(item) && self.index_of(&item.key()).is_none());
        for (number, mut source) in earlier.sources.into_iter().enumerate() {
            let own = items.extract_if(.., |item| item.source == number);
            let own = Vec::from_iter(own.map(|item| Item { source: self.sources.len(), ..item }));
            source.origin.superseded = source.origin.command.is_some();
            let is_needed = !(source.origin.superseded && own.is_empty());
            self.sources.extend(is_needed.then_some(source));
            self.items.extend(own);
        }
        self.sort();
    }
}
