//! The parts that did not land, as a report for later commands: a diff from the files as they are
//! committed, in which each run of changed lines is a hunk of its own.

use std::collections::HashMap;

use super::parts::{File, Part, Parts, TextFile};
use super::rewrite::Rewrite;
use crate::engine::Rejected;
use crate::error::Result;
use crate::finding::{Status, lines};
use crate::path::RepoPath;
use crate::proposal::suggestion;
use crate::queue::Queue;
use crate::queue::input::Input;
use crate::rejection::Rejection;
use crate::repo::{DiffForm, Repo};
use crate::schedule::Session;
use crate::schedule::largest::Found;
use crate::workspace::disk;

const CONTEXT_LINES: usize = 3;

/// A file, and the line of a hunk.
pub(super) type Place = (RepoPath, Option<u32>);

#[derive(Default)]
pub(super) struct LeftOut {
    diff: Vec<u8>,
    pub reasons: Vec<(Place, Rejection)>,
}

impl LeftOut {
    pub fn of(repo: &Repo, rewrite: Rewrite, parts: &Parts, found: &Found) -> Result<Self> {
        let (all, mut left_out) = (Vec::from_iter(0..parts.all.len()), Self::default());
        for (file, own) in parts.by_file(&all) {
            let Some(why) = own.iter().find_map(|part| found.left_out.get(part)) else { continue };
            match file {
                File::Text(file) => left_out.add_text(parts, (file, own), found),
                File::Whole(changes) => {
                    let Rewrite { old, new } =
                        rewrite.of_only(repo, |it| changes.get(it).is_some())?;
                    left_out.diff.extend(repo.diff_trees(old, new, DiffForm::Patch)?);
                    let places = changes.paths().map(|path| ((path.clone(), None), why.clone()));
                    left_out.reasons.extend(places);
                }
            }
        }
        Ok(left_out)
    }

    fn add_text(&mut self, parts: &Parts, (file, own): (&TextFile, &[usize]), found: &Found) {
        let kept =
            Vec::from_iter(own.iter().copied().filter(|it| !found.left_out.contains_key(it)));
        let (path, now) = parts.version(file, &kept);
        let (text, starts) = (Vec::from_iter(lines::split(&now.bytes)), lines::starts(&now.bytes));
        let (mut header, mut hunks, mut added, mut removed) = (String::new(), Vec::new(), 0, 0);
        for part in own {
            let (part, why, mut line) = (&parts.all[*part].1, found.left_out.get(part), None);
            match (part, why) {
                (Part::Lines(hunk), None) => {
                    (added, removed) = (added + hunk.new.len(), removed + hunk.old.len());
                }
                (_, None) => {}
                (Part::Lines(hunk), _) => {
                    let [first, end] = [hunk.old.start, hunk.old.end]
                        .map(|at| starts.partition_point(|&start| start < at + added - removed));
                    hunks.extend(written_hunk(
                        &text,
                        first..end,
                        &file.new.bytes[hunk.new.clone()],
                    ));
                    line = Some(first as u32 + 1);
                }
                (Part::Rename, _) => {
                    let [from, to] = [&file.from, &file.to].map(|it| quoted("", it));
                    header += &format!("rename from {from}\nrename to {to}\n");
                }
                (Part::Mode | Part::Whole, _) => {
                    let [old, new] = [&file.old, &file.new].map(|it| it.mode().octal());
                    header += &format!("old mode {old}\nnew mode {new}\n");
                }
            }
            self.reasons.extend(why.map(|why| ((path.clone(), line), why.clone())));
        }
        let (old, new) = (quoted("a/", &path), quoted("b/", &file.to));
        self.diff.extend(format!("diff --git {old} {new}\n{header}").bytes());
        if !hunks.is_empty() {
            self.diff.extend(format!("--- {old}\n+++ {new}\n").bytes().chain(hunks));
        }
    }

    /// Adds them to the queue as deferred findings, once the rest has landed. One that the user has
    /// skipped stays so.
    pub fn defer(self, session: &mut Session<'_, '_>) -> Result<()> {
        let workspace = &session.pipeline.workspace;
        let (repo, first) = (workspace.repo, session.queue.items.len());
        let diff = Some(self.diff).filter(|diff| !diff.is_empty());
        let inputs = Vec::from_iter(diff.map(Input::left_out_now).transpose()?);
        session.queue.append(Queue::load_for(repo, workspace.head(), inputs, workspace.console)?);
        let by_place = HashMap::<_, _>::from_iter(self.reasons.iter().map(|(at, why)| (at, why)));
        let by_file =
            HashMap::<_, _>::from_iter(self.reasons.iter().rev().map(|(at, why)| (&at.0, why)));
        let (queue, mut rejected) = (&*session.queue, Vec::new());
        for (index, item) in queue.items.iter().enumerate().skip(first) {
            let own = item.path.clone().and_then(|path| by_place.get(&(path, item.line)).copied());
            let why = own.or_else(|| by_file.get(item.path.as_ref()?).copied());
            let why = why.unwrap_or(&self.reasons[0].1).clone();
            if item.state.status != Status::Skipped {
                let diff = queue.suggested_diff(item, |path| disk::read(repo, path))?;
                let proposal = suggestion::of(queue, index).into();
                rejected.push(*Rejected::new(why, vec![proposal], diff.unwrap_or_default()));
            }
        }
        session.reject_all(rejected)
    }
}

/// It stands alone, so its context may be another one's too.
fn written_hunk(text: &[&[u8]], changed: std::ops::Range<usize>, new: &[u8]) -> Vec<u8> {
    let before = &text[changed.start.saturating_sub(CONTEXT_LINES)..changed.start];
    let after = &text[changed.end..text.len().min(changed.end + CONTEXT_LINES)];
    let (old, new) = (&text[changed.clone()], Vec::from_iter(lines::split(new)));
    let side = |count: usize| match before.len() + count + after.len() {
        0 => "0,0".into(),
        lines => format!("{},{lines}", changed.start - before.len() + 1),
    };
    let mut hunk = format!("@@ -{} +{} @@\n", side(old.len()), side(new.len())).into_bytes();
    for (sign, lines) in [(b" ", before), (b"-", old), (b"+", &new), (b" ", after)] {
        for line in lines {
            let end = if line.ends_with(b"\n") { "" } else { "\n\\ No newline at end of file\n" };
            hunk.extend([sign, *line, end.as_bytes()].concat());
        }
    }
    hunk
}

/// As git quotes a name.
fn quoted(prefix: &str, path: &RepoPath) -> String {
    let byte = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{prefix}{}\"", String::from_iter(path.bytes().iter().map(byte)))
}
