//! A finding's suggestion and its place, in the text that its report saw and in a later one.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::{Item, Queue};
use crate::error::Result;
use crate::finding::{AnchoredEdits, AppliedSuggestions, FilePatch, Status, Text, place_all};
use crate::ledger::Proposer;
use crate::path::RepoPath;
use crate::rejection::{Cause, Rejection};
use crate::workspace::{Change, Changes, Content};

impl Queue {
    /// The text of a file as a report saw it.
    pub fn seen(&self, source: usize, path: &RepoPath) -> Option<&Rc<Text>> {
        self.sources[source].seen.get(path).map(|seen| &seen.text)
    }

    /// The suggestion's edits in that text, file by file. None if it has no suggestion.
    pub fn edits(&self, item: &Item) -> Result<Vec<AnchoredEdits>, Rejection> {
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for edit in item.finding.edits() {
            by_file.entry(self.resolve(item, &edit.path)?).or_default().push(edit);
        }
        let anchor = |(path, edits): (&RepoPath, Vec<_>)| {
            let Some(seen) = self.sources[item.source].seen.get(path) else {
                let note = format!(
                    "{path} is not an ordinary file: it is a folder, a symlink or behind one"
                );
                return Err(Rejection::new(Cause::Policy, note));
            };
            let splices = place_all(edits, &seen.text)?;
            if seen.drifted.contains(&item.number) {
                let note = format!("{path} has changed since the report was made");
                return Err(Rejection::new(Cause::Stale, note));
            }
            let (report, path, seen) =
                (self.earlier_reports + item.source, path.clone(), seen.text.clone());
            let is_part_of_a_whole = item.finding.is_part_of_a_diff();
            Ok(AnchoredEdits { report, path, seen, splices, is_part_of_a_whole })
        };
        by_file.into_iter().map(anchor).collect()
    }

    /// What the suggestion does to files as a whole.
    pub fn patches(&self, item: &Item) -> Result<Vec<FilePatch<RepoPath>>, Rejection> {
        let resolve =
            |name: &Arc<[u8]>| self.resolve(item, &String::from_utf8_lossy(name).into()).cloned();
        item.finding.patches().iter().map(|patch| patch.with_names(resolve)).collect()
    }

    /// Those that earlier runs have committed on this branch.
    pub fn applied_suggestions(&self) -> AppliedSuggestions {
        let is_applied = |item: &&Item| {
            item.state.status == Status::Fixed && item.state.by == Some(Proposer::Suggestion)
        };
        let mut applied = AppliedSuggestions::default();
        for item in self.items.iter().filter(is_applied) {
            self.edits(item).iter().flatten().for_each(|edits| applied.record(edits, &[]));
        }
        applied
    }

    /// A fixed finding whose suggestion has an edit in common with this one's.
    pub fn fixed_with_the_same_edit(&self, item: &Item) -> Option<&Item> {
        let mut fixed = self.items.iter().filter(|other| other.state.status == Status::Fixed);
        fixed.find(|other| self.share_an_edit(item, other))
    }

    pub fn share_an_edit(&self, item: &Item, other: &Item) -> bool {
        if item.path != other.path {
            return false;
        }
        let (Ok(own), Ok(theirs)) = (self.edits(item), self.edits(other)) else { return false };
        theirs.iter().any(|theirs| {
            let mut own = own.iter().filter(|own| own.path == theirs.path);
            own.any(|own| own.splices.iter().any(|splice| theirs.splices.contains(splice)))
        })
    }

    /// Where the finding is in `now`, a later version of its file that has the `applied` suggestions.
    pub fn locate(
        &self,
        item: &Item,
        applied: &AppliedSuggestions,
        now: &[u8],
    ) -> Option<Range<usize>> {
        let path = item.path.clone()?;
        let seen = self.seen(item.source, &path)?.clone();
        let marked = item.finding.marked_in(&seen)?;
        let file = AnchoredEdits {
            report: self.earlier_reports + item.source,
            path,
            seen,
            splices: Vec::new(),
            is_part_of_a_whole: false,
        };
        Some(applied.in_file_of(&file, &[]).locate(marked, now))
    }

    /// The suggestion as a change to the files that `read` gives, for a person to read. `None` if it does not
    /// fit them. Whether it could be committed is not asked.
    pub fn suggested_diff(
        &self,
        item: &Item,
        read: impl Fn(&RepoPath) -> Result<Option<Content>>,
    ) -> Result<Option<String>> {
        let (Ok(files), Ok(patches)) = (self.edits(item), self.patches(item)) else {
            return Ok(None);
        };
        if !patches.is_empty() {
            return match Changes::of_patches(&patches, &mut |path| Ok(read(path)?)) {
                Ok(changes) => Ok(Some(changes.diff())),
                Err(stop) => stop.rejection().map(|_| None),
            };
        }
        let applied = self.applied_suggestions();
        let mut changes = Vec::new();
        for edits in files {
            let Some(old) = read(&edits.path)? else { return Ok(None) };
            let Ok(new) = edits.apply(&applied.in_file_of(&edits, &[]), &old.bytes) else {
                return Ok(None);
            };
            changes.push((edits.path, Change { new: Some(old.with_bytes(new)), old: Some(old) }));
        }
        Ok(Some(Changes::from_iter(changes).diff()))
    }
}
