//! Which files the matcher reads, and which old file each new one is.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Version;
use super::code::Code;
use super::links::{Bodies, Links, Repeats};
use crate::error::Result;
use crate::path::RepoPath;

/// Of two files with the same words, the one whose path ends in more of the same parts is meant.
const MOST_SHARED_PARTS: usize = 3;
/// A line that more files have says little about any.
const MOST_HOMES: usize = 16;

/// A path's index in the old code and in the new. A file that did not change is in neither.
#[derive(Clone, Copy, Default)]
pub(super) struct Indexes {
    pub old: Option<usize>,
    pub new: Option<usize>,
}

#[derive(Default)]
pub(super) struct Files {
    pub links: Links,
    by_path: BTreeMap<RepoPath, Indexes>,
    /// The new file that each old one has become, under whatever name.
    successors: HashMap<usize, usize>,
    /// Two versions of one path with little in common. The old one may have been renamed.
    rewritten: Vec<(usize, usize)>,
}

impl Files {
    pub fn get(&self, path: Option<&RepoPath>) -> Indexes {
        path.and_then(|path| self.by_path.get(path)).copied().unwrap_or_default()
    }

    pub fn successor(&self, old: usize) -> Option<usize> {
        self.successors.get(&old).copied()
    }

    /// The old word that a new one is, if its code stayed or moved.
    pub fn origin(&self, new: usize) -> Option<usize> {
        let (links, old) = (&self.links, self.links.new.other(new)?);
        let (before, after) = (links.old.code.line(old).file, links.new.code.line(new).file);
        links.is_same_code((old, new), self.successor(before) == Some(after)).then_some(old)
    }

    /// Reads both versions of a file, and links what stayed in it.
    pub fn add(&mut self, path: &RepoPath, old: Version<'_>, new: Version<'_>) -> Result<()> {
        if self.by_path.contains_key(path) {
            return Ok(());
        }
        let (old, new) = ((old.text)(path)?, (new.text)(path)?);
        let mut indexes = Indexes::default();
        if old.as_ref().map(|it| it.bytes()) != new.as_ref().map(|it| it.bytes()) {
            indexes.old = old.map(|text| self.links.old.add(text.bytes()));
            indexes.new = new.map(|text| self.links.new.add(text.bytes()));
        }
        match indexes.old.zip(indexes.new) {
            Some((old, new)) if self.is_rewritten(old, new) => self.rewritten.push((old, new)),
            Some((old, new)) => self.join(old, new),
            None => {}
        }
        self.by_path.insert(path.clone(), indexes);
        Ok(())
    }

    /// Whether the new file has fewer than half of the old one's pairs of words.
    fn is_rewritten(&self, old: usize, new: usize) -> bool {
        let (before, after) = (&self.links.old.code, &self.links.new.code);
        let now = HashSet::<_>::from_iter(after.words[after.files[new].clone()].windows(2));
        let pairs = before.words[before.files[old].clone()].windows(2);
        pairs.clone().filter(|pair| now.contains(pair)).count() * 2 < pairs.len()
    }

    fn join(&mut self, old: usize, new: usize) {
        self.successors.insert(old, new);
        self.links.link_file(old, new, Bodies::WithHeaders);
    }

    /// Links all else, once the files have been added. `has_strays` says that code may have left its file.
    pub fn link_the_rest(&mut self, has_strays: bool) {
        (0..=MOST_SHARED_PARTS).rev().for_each(|parts| self.join_equal_files(parts));
        let taken = HashSet::<_>::from_iter(self.successors.values().copied());
        for (old, new) in std::mem::take(&mut self.rewritten) {
            if self.successor(old).is_none() && !taken.contains(&new) {
                self.join(old, new);
            }
        }
        if has_strays {
            self.links.link_across_files(Bodies::WithHeaders);
            self.join_similar_files();
            self.join_files_with_the_same_lines();
        }
        for (&old, &new) in &self.successors {
            self.links.link_moved_lines(old, new, Repeats::NoneLost);
            self.links.link_file(old, new, Bodies::Alone);
        }
        if has_strays {
            self.links.link_across_files(Bodies::Alone);
            self.join_similar_files();
        }
        self.links.link_edits();
        for (&old, &new) in &self.successors {
            self.links.link_moved_lines(old, new, Repeats::Any);
        }
    }

    /// The old files that have no successor yet, and the new ones that are none.
    fn unjoined(&self) -> [Vec<(&RepoPath, usize)>; 2] {
        let taken = HashSet::<_>::from_iter(self.successors.values());
        let paths = || self.by_path.iter();
        let old = paths().filter_map(|(path, it)| Some((path, it.old?)));
        let new = paths().filter_map(|(path, it)| Some((path, it.new?)));
        [
            old.filter(|(_, file)| !self.successors.contains_key(file)).collect(),
            new.filter(|(_, file)| !taken.contains(file)).collect(),
        ]
    }

    /// Those with the same words, whose paths end in the same `parts` parts.
    fn join_equal_files(&mut self, parts: usize) {
        let [gone, born] = self.unjoined();
        let key = |code: &Code, &(path, file): &(&RepoPath, usize)| {
            let tail = path.bytes().rsplit(|&byte| byte == b'/').take(parts).map(<[u8]>::to_vec);
            (code.hash_of(code.files[file].clone()), Vec::from_iter(tail))
        };
        let mut free: HashMap<_, Vec<_>> = HashMap::new();
        for file in born.iter().rev() {
            free.entry(key(&self.links.new.code, file)).or_default().push(file.1);
        }
        let equal =
            |old: &(_, usize)| Some((old.1, free.get_mut(&key(&self.links.old.code, old))?.pop()?));
        for (old, new) in Vec::from_iter(gone.iter().filter_map(equal)) {
            self.join(old, new);
        }
    }

    /// For files that are too short for a phrase: those that share half of their lines.
    fn join_files_with_the_same_lines(&mut self) {
        let ([gone, born], Links { old, new }) = (self.unjoined(), &self.links);
        let lines = |code: &Code, file: usize| {
            let lines = code.lines[code.lines_within(&code.files[file])].iter();
            let lines = lines.filter(|line| code.is_text(line.words.start));
            HashSet::<_>::from_iter(lines.map(|line| code.hash_of(line.words.clone())))
        };
        let mut homes: HashMap<_, Vec<_>> = HashMap::new();
        for (_, file) in born {
            let own = lines(&new.code, file);
            own.iter().for_each(|&line| homes.entry(line).or_default().push((file, own.len())));
        }
        let mut pairs = BTreeMap::new();
        for (_, file) in gone {
            let (own, mut shares) = (lines(&old.code, file), BTreeMap::<_, usize>::new());
            for home in
                own.iter().filter_map(|it| homes.get(it)).flat_map(|it| it.iter().take(MOST_HOMES))
            {
                *shares.entry(*home).or_default() += 1;
            }
            shares.retain(|(other, count), share| {
                !pairs.contains_key(other) && *share * 4 >= own.len() + count
            });
            pairs.extend(
                shares.into_iter().max_by_key(|it| it.1).map(|((best, _), _)| (best, file)),
            );
        }
        pairs.into_iter().for_each(|(new, old)| self.join(old, new));
    }

    /// Those that share most of the words of the shorter, not counting the marks at its ends.
    fn join_similar_files(&mut self) {
        let ([gone, born], Links { old, new }) = (self.unjoined(), &self.links);
        let mut born = HashSet::<_>::from_iter(born.iter().map(|it| it.1));
        let mut pairs = Vec::new();
        for (_, file) in gone {
            let (words, mut shares) = (old.code.files[file].clone(), BTreeMap::<_, usize>::new());
            for word in words.clone().filter_map(|word| old.other(word)) {
                *shares.entry(new.code.line(word).file).or_default() += 1;
            }
            let is_most = |(other, share): &(usize, usize)| {
                born.contains(other)
                    && (share + 1) * 2 > words.len().min(new.code.files[*other].len())
            };
            if let Some((best, _)) = shares.into_iter().filter(is_most).max_by_key(|it| it.1) {
                born.remove(&best);
                pairs.push((file, best));
            }
        }
        pairs.into_iter().for_each(|(old, new)| self.join(old, new));
    }
}
