//! Knowing a tool's finding again: which of the ledger's findings each one in a report is.
//!
//! Each record says where its finding was, and in what text. The matcher follows it from there. One
//! whose text is gone is known by its id alone.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::decisions::Decisions;
use super::ids::{self, Followed};
use super::scan::{committed_text, text_on_disk};
use super::{Item, Source, texts};
use crate::error::Result;
use crate::finding::identity::{Kind, Known, Spot, Version, match_up};
use crate::finding::{Span, Text};
use crate::ledger::{Action, Key, Record, Site, Subject};
use crate::path::RepoPath;
use crate::repo::{Oid, Repo};
use crate::text;

impl Source {
    /// The finding's file, as this report saw it.
    pub(super) fn text_of(&self, item: &Item) -> Option<&Rc<Text>> {
        Some(&self.seen.get(item.path.as_ref()?)?.text)
    }

    pub(super) fn spot(&self, item: &Item) -> Spot {
        let range = self.text_of(item).and_then(|text| item.finding.marked_in(text));
        Spot { kind: item.kind, path: item.path.clone(), range }
    }

    pub(super) fn site(&self, item: &Item) -> Option<Site> {
        let text = self.text_of(item).filter(|_| item.finding.written.is_none())?.digest().into();
        let Spot { kind, range, .. } = self.spot(item);
        Some(Site { kind, text, range, nth: item.nth, number: item.number, commit: self.commit })
    }

    /// Any file as this report saw it, or else as it is now.
    pub(super) fn text(&self, repo: &Repo, path: &RepoPath) -> Result<Option<Rc<Text>>> {
        match self.seen.get(path) {
            Some(seen) => Ok(Some(seen.text.clone())),
            None => text_on_disk(repo, path),
        }
    }
}

/// A tool that gives only lines may report the same thing twice on one.
pub(super) fn number_within_spots(source: &Source, items: &mut [Item]) {
    let mut counts = HashMap::new();
    for item in items {
        let Spot { kind, path, range } = source.spot(item);
        let count = counts.entry((kind, path, range)).or_insert(0);
        item.nth = std::mem::replace(count, *count + 1);
    }
}

/// Recorded findings that were seen in one version of the tree.
#[derive(Default)]
struct Earlier<'a> {
    commit: Option<Oid>,
    texts: HashMap<RepoPath, Rc<Text>>,
    findings: Vec<(&'a Key, Spot, usize)>,
}

struct Follower<'a> {
    repo: &'a Repo,
    source: &'a Source,
    items: &'a [Item],
    /// The indexes of the tool's findings.
    by_kind: HashMap<Kind, Vec<usize>>,
    followed: Followed,
}

/// `items` are the source's, with their content ids.
pub(super) fn follow(
    repo: &Repo,
    decisions: &Decisions<'_>,
    source: &Source,
    items: &[Item],
) -> Result<Followed> {
    let followed = Followed { keys: vec![None; items.len()], ..Followed::default() };
    if decisions.reported.is_empty() {
        return Ok(followed);
    }
    let mut by_kind: HashMap<_, Vec<_>> = HashMap::new();
    for (index, item) in items.iter().enumerate().filter(|(_, it)| it.finding.written.is_none()) {
        by_kind.entry(item.kind).or_default().push(index);
    }
    let mut follower = Follower { repo, source, items, by_kind, followed };
    follower.find_in_same_text(&decisions.reported);
    follower.find_in_same_report(&decisions.reported);
    for earlier in follower.versions_to_follow(&decisions.reported)? {
        follower.find_from(&earlier)?;
    }
    Ok(follower.followed)
}

fn subject_and_path(record: &Record) -> Option<(&Subject, RepoPath)> {
    let subject = record.finding.as_ref()?;
    Some((subject, RepoPath::new(subject.path.as_ref()?)?))
}

impl<'a> Follower<'a> {
    fn give(&mut self, index: usize, key: &Key) {
        self.followed.keys[index] = Some(key.clone());
        self.followed.reserved.insert(key.clone());
    }

    fn find_in_same_text(&mut self, records: &[Record]) {
        let place =
            |path: RepoPath, site: &Site| (path, Site { number: 0, commit: None, ..site.clone() });
        let own = self.by_kind.values().flatten().filter_map(|&index| {
            let item = &self.items[index];
            Some((place(item.path.clone()?, &self.source.site(item)?), index))
        });
        let mut own = HashMap::<_, _>::from_iter(own);
        for (subject, path) in records.iter().filter_map(subject_and_path) {
            let site =
                subject.site.as_ref().filter(|_| !self.followed.reserved.contains(&subject.key));
            if let Some(index) = site.and_then(|site| own.remove(&place(path, site))) {
                self.give(index, &subject.key);
            }
        }
    }

    /// A saved report still has the old name of a file that was renamed, and leads elsewhere or nowhere.
    fn find_in_same_report(&mut self, records: &[Record]) {
        let source = self.source;
        if source.origin.command.is_some() {
            return;
        }
        for (subject, path) in records.iter().filter_map(subject_and_path) {
            let is_moved = subject.report == source.digest
                && !source.seen.contains_key(&path)
                && !self.followed.reserved.contains(&subject.key);
            let number = subject.site.as_ref().map(|site| site.number).filter(|_| is_moved);
            if let Some(number) = number.filter(|&it| self.followed.keys.get(it) == Some(&None)) {
                self.give(number, &subject.key);
            }
        }
    }

    /// Where each finding that may be in the report was last recorded: newest first, and fixes last.
    fn versions_to_follow(&mut self, records: &'a [Record]) -> Result<Vec<Earlier<'a>>> {
        let mut known = HashSet::new();
        let mut last = Vec::from_iter(records.iter().filter(|it| known.insert(it.key())));
        last.retain(|it| it.key().is_some_and(|key| !self.followed.reserved.contains(key)));
        last.sort_by_key(|it| it.action == Action::Fix);
        let in_files =
            HashSet::<_>::from_iter(self.items.iter().map(|it| (it.kind, it.path.as_ref())));
        let by_title = std::cell::LazyCell::new(|| {
            let titled = |item: &'a Item| (text::shorten(item.finding.message(), 200), item);
            HashMap::<_, _>::from_iter(self.items.iter().map(titled))
        });

        let (mut versions, mut numbers, mut read) = (Vec::new(), HashMap::new(), HashMap::new());
        for record in last {
            let Some((subject, path)) = subject_and_path(record) else { continue };
            let (site, is_fix) = (subject.site.as_deref(), record.action == Action::Fix);
            let may_be_here = match site {
                Some(site) if is_fix => in_files.contains(&(site.kind, Some(&path))),
                Some(site) => self.by_kind.contains_key(&site.kind),
                None => !is_fix && by_title.contains_key(&subject.title),
            };
            let name = (&subject.report, path.clone(), site.map(|it| &it.text));
            if may_be_here && !read.contains_key(&name) {
                read.insert(
                    name.clone(),
                    texts::of(&self.repo.store, subject, &path)?.map(Rc::new),
                );
            }
            let text = read.get(&name).cloned().flatten().filter(|_| may_be_here);
            if site.is_some() && (text.is_some() || !may_be_here) {
                self.followed.reserved.insert(subject.key.clone());
            }
            let Some(text) = text else { continue };
            let found = match site {
                Some(site) => Some((site.kind, site.range.clone(), site.nth)),
                None => by_title.get(&subject.title).and_then(|like| {
                    Some((like.kind, Some(line_with_id(subject, like, &text)?), 0))
                }),
            };
            let Some((kind, range, nth)) = found else { continue };
            let commit = site.and_then(|site| site.commit);
            let number = numbers.entry((&subject.report, commit, is_fix)).or_insert(versions.len());
            let has_other_text = |earlier: &Earlier<'_>| {
                earlier.texts.get(&path).is_some_and(|other| other.digest() != text.digest())
            };
            if versions.get(*number).is_none_or(has_other_text) {
                *number = versions.len();
                versions.push(Earlier { commit, ..Earlier::default() });
            }
            versions[*number].texts.insert(path.clone(), text);
            versions[*number].findings.push((
                &subject.key,
                Spot { kind, path: Some(path), range },
                nth,
            ));
        }
        Ok(versions)
    }

    fn find_from(&mut self, earlier: &Earlier<'_>) -> Result<()> {
        // Those that came before a finding in its very place need no record to keep their turn.
        let mut in_places: HashMap<_, Vec<_>> = HashMap::new();
        for (key, spot, nth) in &earlier.findings {
            let place = in_places.entry((spot.kind, &spot.path, &spot.range)).or_default();
            place.resize(place.len().max(nth + 1), (None, spot));
            place[*nth].0 = Some(*key);
        }
        let mut old = in_places.into_values().flatten().collect::<Vec<_>>();
        old.sort_by_key(|(_, spot)| (&spot.path, spot.range.as_ref().map(|it| (it.start, it.end))));
        let (keys, old): (Vec<_>, Vec<_>) =
            old.into_iter().map(|(key, it)| (key, it.clone())).unzip();
        let kinds = HashSet::<_>::from_iter(old.iter().map(|spot| spot.kind));
        let mut own =
            Vec::from_iter(kinds.iter().filter_map(|it| self.by_kind.get(it)).flatten().copied());
        own.sort_unstable();
        let new = Vec::from_iter(own.iter().map(|&index| self.source.spot(&self.items[index])));

        let (repo, read) = (self.repo, RefCell::default());
        let commit = earlier.commit.filter(|&commit| repo.has(commit));
        let tree = repo.tree_of(commit)?;
        let then = |path: &RepoPath| match earlier.texts.get(path) {
            Some(text) => Ok(Some(text.clone())),
            None => committed_text(repo, tree, path, &read),
        };
        let now = |path: &RepoPath| self.source.text(repo, path);
        let matches = match_up(
            Version { spots: &old, text: &then },
            Version { spots: &new, text: &now },
            Known::Some,
        )?;
        for (index, found) in own.into_iter().zip(matches) {
            if let Some(key) =
                found.and_then(|old| keys[old]).filter(|_| self.followed.keys[index].is_none())
            {
                self.give(index, key);
            }
        }
        Ok(())
    }
}

/// For a record that does not say where its finding was: the line that its id was made from. `like`
/// has the same message.
fn line_with_id(subject: &Subject, like: &Item, text: &Text) -> Option<Range<usize>> {
    let ((base, twin), path) = (subject.content_id(), subject.path.as_deref()?);
    let lines = (1..).map_while(|number| Some((number, text.line_text(number)?)));
    let lines =
        Vec::from_iter(lines.filter(|(_, it)| ids::content_id(&like.finding, path, it) == base));
    let is_clear = lines.len() == subject.twins.unwrap_or(1) as usize;
    let &(line, _) = lines.get(twin.checked_sub(1)?).filter(|_| is_clear)?;
    text.range(&Span::Lines { first: line, last: line })
}
