//! Finding the commit that wrote the lines of a written finding, which no linter can be asked about.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::fix::Fix;
use super::versions::{History, Versions};
use crate::engine::Proposed;
use crate::error::Result;
use crate::finding::lines;
use crate::path::RepoPath;

/// Lines of the tip, counted from 0.
type Lines<'p> = BTreeSet<(&'p RepoPath, usize)>;

pub(super) struct Authorship<'a, 'r> {
    versions: &'a Versions<'r>,
    history: &'a History,
    /// For each line of a file at the tip, the commit that wrote it.
    writers: HashMap<RepoPath, Vec<usize>>,
}

impl<'a, 'r> Authorship<'a, 'r> {
    pub fn new(versions: &'a Versions<'r>, history: &'a History) -> Self {
        Self { versions, history, writers: HashMap::new() }
    }

    /// The last commit that wrote one of the finding's lines which the fix changes. Where there are none,
    /// the finding's lines count, or else those of the fix. `None` if the tip has none of either.
    pub fn commit_for(&mut self, fix: &Fix) -> Result<Option<usize>> {
        let (mut marked, changed) = (Lines::new(), self.changed_by(fix)?);
        if let Some((spot, seen)) = &fix.spot
            && let Some(path) = &spot.path
        {
            marked = self.at_tip(path, seen.bytes(), spot.range.iter().cloned())?;
        }
        let choices = [&marked & &changed, marked, changed];
        let mut last = None;
        for (path, line) in choices.into_iter().find(|it| !it.is_empty()).unwrap_or_default() {
            last = last.max(self.writers(path)?.get(line).copied());
        }
        Ok(last)
    }

    fn changed_by<'f>(&self, fix: &'f Fix) -> Result<Lines<'f>> {
        let mut changed = Lines::new();
        for proposal in &fix.proposals {
            if let Proposed::Edits(files) = &proposal.proposed {
                for file in files {
                    let ranges = file.splices.iter().map(|splice| splice.range());
                    changed.extend(self.at_tip(&file.path, file.seen.bytes(), ranges)?);
                }
            }
            for (path, change) in proposal.files().into_iter().flat_map(|it| it.iter()) {
                let [old, new] = [&change.old, &change.new]
                    .map(|it| it.as_ref().map_or(&[][..], |it| &it.bytes));
                changed.extend(self.at_tip(
                    path,
                    old,
                    lines::hunks(old, new).into_iter().map(|it| it.old),
                )?);
            }
        }
        Ok(changed)
    }

    fn bytes(&self, path: &RepoPath, at: usize) -> Result<std::sync::Arc<[u8]>> {
        Ok(self.versions.content(path, &self.history[at])?.map(|it| it.bytes).unwrap_or_default())
    }

    /// The lines that these bytes of `seen` are in. An empty range at a line's start is of the line above.
    fn at_tip<'p>(
        &self,
        path: &'p RepoPath,
        seen: &[u8],
        ranges: impl Iterator<Item = Range<usize>>,
    ) -> Result<Lines<'p>> {
        let now = origins(&self.bytes(path, self.history.len() - 1)?, seen);
        let line_of = |at: usize| seen[..at].iter().filter(|&&byte| byte == b'\n').count();
        let lines = ranges.flat_map(|range| {
            let last = range.end.saturating_sub(1);
            line_of(range.start.min(last))..=line_of(last)
        });
        Ok(lines.filter_map(|line| Some((path, (*now.get(line)?)?))).collect())
    }

    fn writers(&mut self, path: &RepoPath) -> Result<&[usize]> {
        if !self.writers.contains_key(path) {
            let mut old = self.bytes(path, 0)?;
            let mut writers = vec![0; lines::split(&old).count()];
            for at in 1..self.history.len() {
                let new = self.bytes(path, at)?;
                writers = origins(&old, &new)
                    .iter()
                    .map(|it| it.map_or(at, |old| writers[old]))
                    .collect();
                old = new;
            }
            self.writers.insert(path.clone(), writers);
        }
        Ok(&self.writers[path])
    }
}

/// For each line of `new`, the line of `old` that it is, unless it was written anew.
fn origins(old: &[u8], new: &[u8]) -> Vec<Option<usize>> {
    let [old, new] = [old, new].map(|it| Vec::from_iter(lines::split(it).map(lines::bare)));
    let (mut origins, mut next) = (Vec::with_capacity(new.len()), 0);
    for (removed, added) in lines::changed_runs(&old, &new) {
        origins.extend((next..removed.start).map(Some).chain(added.map(|_| None)));
        next = removed.end;
    }
    origins.extend((next..old.len()).map(Some));
    origins
}
