//! A rewrite as the smallest parts that can be taken or left: each run of changed lines, each rename,
//! each mode, and each file that has no lines to tell apart.

use std::collections::HashMap;
use std::ops::Range;

use crate::finding::lines::{self, Hunk};
use crate::finding::linked_groups;
use crate::path::RepoPath;
use crate::report::diff::FileDiff;
use crate::schedule::largest::Shape;
use crate::workspace::{Change, Changes, Content};

pub(super) enum Part {
    Lines(Hunk),
    Rename,
    Mode,
    /// All of the file.
    Whole,
}

pub(super) struct TextFile {
    pub from: RepoPath,
    pub to: RepoPath,
    pub old: Content,
    pub new: Content,
}

pub(super) enum File {
    Text(TextFile),
    /// A new, removed or binary one. A file and a folder of one name are one of these together.
    Whole(Changes),
}

pub(super) struct Parts {
    pub files: Vec<File>,
    /// Each with the place of its file, in order.
    pub all: Vec<(usize, Part)>,
}

impl Parts {
    /// `diffs` are git's for these changes, without context.
    pub fn of(changes: &Changes, diffs: &[FileDiff]) -> Self {
        let names = |diff: &FileDiff| {
            Some((RepoPath::new(diff.from.as_ref()?)?, RepoPath::new(diff.to.as_ref()?)?))
        };
        let diffs = diffs.iter().filter_map(|diff| Some((names(diff)?, diff)));
        let diffs = HashMap::<_, _>::from_iter(diffs.map(|((from, to), diff)| (from, (to, diff))));
        let links = changes.paths().map(|path| {
            let folders = path.folders().filter_map(RepoPath::from_path);
            let replaced = folders.filter(|folder| changes.get(folder).is_some());
            Vec::from_iter(
                replaced.chain([path.clone()]).chain(diffs.get(path).map(|it| it.0.clone())),
            )
        });
        let (changed, mut parts) =
            (Vec::from_iter(changes.iter()), Self { files: Vec::new(), all: Vec::new() });
        for group in linked_groups(&Vec::from_iter(links)) {
            let own = group.iter().map(|&at| (changed[at].0.clone(), changed[at].1.clone()));
            let own = Changes::from_iter(own);
            let found = own.paths().find_map(|from| Some((from, diffs.get(from)?)));
            let text = found.and_then(|(from, (to, diff))| text_file(&own, [from, to], diff));
            let (file, own) = text.unwrap_or((File::Whole(own), vec![Part::Whole]));
            parts.all.extend(own.into_iter().map(|part| (parts.files.len(), part)));
            parts.files.push(file);
        }
        parts
    }

    /// Those of each file.
    pub fn by_file<'a>(
        &'a self,
        parts: &'a [usize],
    ) -> impl Iterator<Item = (&'a File, &'a [usize])> {
        let runs = parts.chunk_by(|&a, &b| self.all[a].0 == self.all[b].0);
        runs.map(|own| (&self.files[self.all[own[0]].0], own))
    }

    /// For parts that are in order.
    pub fn changes(&self, parts: &[usize]) -> Changes {
        let mut changes = Changes::default();
        for (file, own) in self.by_file(parts) {
            changes.then(match file {
                File::Whole(whole) => whole.clone(),
                File::Text(file @ TextFile { from, old, .. }) => {
                    let (path, new) = self.version(file, own);
                    let mut moved = Changes::from_iter([(
                        from.clone(),
                        Change { old: Some(old.clone()), new: None },
                    )]);
                    moved.then(Changes::from_iter([(path, Change { old: None, new: Some(new) })]));
                    moved
                }
            });
        }
        changes
    }

    /// Where the file is with these parts of its own, and what it holds.
    pub fn version(
        &self,
        TextFile { from, to, old, new }: &TextFile,
        own: &[usize],
    ) -> (RepoPath, Content) {
        let (mut path, mut mode, mut hunks) = (from, None, Vec::new());
        for &part in own {
            match &self.all[part].1 {
                Part::Lines(hunk) => hunks.push(hunk),
                Part::Rename => path = to,
                Part::Mode | Part::Whole => mode = Some(new.mode()),
            }
        }
        (path.clone(), old.with_bytes(with_hunks(&old.bytes, &new.bytes, hunks)).with_mode(mode))
    }

    pub fn shapes(&self) -> Vec<Shape> {
        let shape = |(file, part): &(usize, Part)| match (&self.files[*file], part) {
            (File::Text(TextFile { from, old, new, .. }), Part::Lines(hunk)) => Shape::of_lines(
                Some(from),
                &old.bytes[hunk.old.clone()],
                &new.bytes[hunk.new.clone()],
            ),
            (File::Text(TextFile { from, to, .. }), Part::Rename) => {
                Shape::of_file((Some(from), &[]), (Some(to), &[]))
            }
            (File::Text(TextFile { from, .. }), _) => Shape::of_lines(Some(from), &[], &[]),
            (File::Whole(changes), _) => {
                let first = |side: fn(&Change) -> &Option<Content>| {
                    let found =
                        changes.iter().find_map(|(path, it)| Some((path, side(it).as_ref()?)));
                    found.map_or((None, &[][..]), |(path, content)| (Some(path), &*content.bytes))
                };
                Shape::of_file(first(|it| &it.old), first(|it| &it.new))
            }
        };
        self.all.iter().map(shape).collect()
    }
}

/// `None` unless `changes` are those of one ordinary file, which git's hunks add up to. They do not
/// where a filter stands between git and the file.
fn text_file(
    changes: &Changes,
    [from, to]: [&RepoPath; 2],
    diff: &FileDiff,
) -> Option<(File, Vec<Part>)> {
    let (old, new) = (changes.get(from)?.old.clone()?, changes.get(to)?.new.clone()?);
    let is_alone = changes.paths().all(|path| [from, to].contains(&path));
    if !(is_alone && old.mode().is_regular() && new.mode().is_regular()) {
        return None;
    }
    let [old_starts, new_starts] = [&old, &new].map(|it| lines::starts(&it.bytes));
    let bytes = |starts: &[usize], lines: Range<usize>| {
        Some(*starts.get(lines.start)?..*starts.get(lines.end)?)
    };
    let (mut hunks, mut old_line, mut new_line) = (Vec::new(), 0, 0);
    for hunk in &diff.hunks {
        let same = (hunk.first? as usize).checked_sub(old_line + 1)?;
        let (old_first, new_first) = (old_line + same, new_line + same);
        (old_line, new_line) = (old_first + hunk.count(b'-'), new_first + hunk.count(b'+'));
        let (old, new) =
            (bytes(&old_starts, old_first..old_line)?, bytes(&new_starts, new_first..new_line)?);
        hunks.push(Hunk { old, new });
    }
    if with_hunks(&old.bytes, &new.bytes, &hunks) != *new.bytes {
        return None;
    }
    let others =
        [(from != to).then_some(Part::Rename), (old.mode() != new.mode()).then_some(Part::Mode)];
    let parts = others.into_iter().flatten().chain(hunks.into_iter().map(Part::Lines)).collect();
    Some((File::Text(TextFile { from: from.clone(), to: to.clone(), old, new }), parts))
}

fn with_hunks<'a>(old: &[u8], new: &[u8], hunks: impl IntoIterator<Item = &'a Hunk>) -> Vec<u8> {
    let (mut bytes, mut done) = (Vec::with_capacity(new.len()), 0);
    for hunk in hunks {
        bytes.extend(&old[done..hunk.old.start]);
        bytes.extend(&new[hunk.new.clone()]);
        done = hunk.old.end;
    }
    bytes.extend(&old[done..]);
    bytes
}
