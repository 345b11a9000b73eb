//! A unified diff, with one finding for each hunk, and one for each change to a file as a whole.
//!
//! It is read as bytes, since its lines are those of files in any encoding.
//!
//! | File | Job |
//! |---|---|
//! | `parse` | The files of a diff. Reviews quote diffs too, more loosely |
//! | `file`, `names` | What the header of one says; which file that is |
//! | `hunk`, `binary` | Its changed lines as edits; git's binary patches |

mod binary;
mod file;
mod hunk;
mod names;
mod parse;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

pub use file::FileDiff;

use super::json::Probe;
use super::{Fault, Read, Report};
use crate::error::{Error, Result};
use crate::finding::{Finding, Location, Safety, Span, Suggestion, linked_groups};
use crate::text;
use hunk::Hunk;
use parse::Counts;

/// The files of a diff that git has made.
pub fn files_of(diff: &[u8]) -> Result<Vec<FileDiff>> {
    parse::files(diff, Counts::Binding)
        .map_err(|_| Error::system("git", "git has made a diff that cannot be read"))
}

/// The files of a diff in a review.
pub(super) fn quoted(diff: &str) -> Option<Vec<FileDiff>> {
    parse::files(diff.as_bytes(), Counts::Ignored).ok()
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    let lines = probe.plain().unwrap_or_default().lines();
    let lines =
        lines.take_while(|it| !it.trim_start().starts_with("```") && !it.starts_with("~~~"));
    lines.clone().zip(lines.skip(1)).any(|(line, next)| {
        let next = next.as_bytes();
        (line.starts_with("+++ ") && Hunk::header(next).is_some())
            || (line.starts_with("diff --git ") && FileDiff::default().read_header(next))
    })
}

pub(super) fn read(bytes: &[u8], report: &mut Report) -> Read {
    let files = parse::files(bytes, Counts::Binding)?;
    if files.is_empty() {
        return Err(Fault::Malformed("it has no hunk".into()));
    }
    let tied = tied_together(&files);
    for (number, file) in files.iter().enumerate() {
        if file.from.is_none() && file.to.is_none() {
            return Err(Fault::Malformed("a hunk comes before any file name".into()));
        }
        match tied.get(&number) {
            Some(numbers) if numbers[0] == number => {
                let own = Vec::from_iter(numbers.iter().map(|&at| &files[at]));
                let finding = of_whole_files(&own, report);
                report.push(finding)?;
            }
            Some(_) => {}
            None => push_parts(file, report)?,
        }
    }
    report.warnings.extend(parse::unread_files(bytes));
    Ok(())
}

/// The diffs that cannot be made apart, by each one's place: those that make, move or remove a file
/// or that change it again in a series, with all others for that file or for a folder of its name.
fn tied_together(files: &[FileDiff]) -> HashMap<usize, Rc<[usize]>> {
    let mut known = HashSet::new();
    let whole =
        files.iter().filter(|file| !file.is_edit() || (file.is_gits && !known.insert(&file.from)));
    let whole = HashSet::<_>::from_iter(whole.flat_map(FileDiff::names));
    let links = files.iter().map(|file| {
        let names = file.names().flat_map(|name| {
            let ends = (0..name.len()).filter(|&at| name[at] == b'/').chain([name.len()]);
            ends.map(|end| &name[..end])
        });
        Vec::from_iter(names.filter(|name| whole.contains(name)))
    });
    let links = Vec::from_iter(links);
    let mut tied = HashMap::new();
    for group in linked_groups(&links).into_iter().filter(|group| !links[group[0]].is_empty()) {
        let shared = Rc::<[usize]>::from(&group[..]);
        tied.extend(group.into_iter().map(|at| (at, shared.clone())));
    }
    tied
}

fn of_whole_files(files: &[&FileDiff], report: &mut Report) -> Finding {
    let mut deeds = Vec::from_iter(files.iter().map(|file| file.describe()));
    deeds.dedup();
    let title = deeds.join(", ");
    let patches = files.iter().map(|file| file.patch()).collect::<Result<Box<[_]>, _>>();
    if let Err(why) = patches {
        report.warnings.push(format!("'{title}' is listed without a suggestion: {why}"));
    }
    let mut known = HashSet::new();
    let names = files.iter().flat_map(|file| file.names()).filter(|name| known.insert(*name));
    let place = |name| Location { path: report.name(&String::from_utf8_lossy(name)), span: None };
    let locations = names.map(place).collect();
    // Two diffs may make a file of one name with different texts.
    let digest = text::digest(&Vec::from_iter(files.iter().flat_map(|file| file.contents())));
    Finding {
        source: report.name(Finding::DIFF),
        message: Some(format!("{title} x{digest}").into()),
        title: title.into(),
        locations,
        suggestion: patches.ok().map(Suggestion::of_files),
        ..Finding::default()
    }
}

/// For a file that stays where it is.
fn push_parts(file: &FileDiff, report: &mut Report) -> Read {
    if file.changes_mode() {
        let finding = of_whole_files(&[&file.without_hunks()], report);
        report.push(finding)?;
    }
    let path = report.name(&file.name());
    for hunk in &file.hunks {
        let edits = hunk.edits(&path, None);
        let line = edits.first().and_then(|edit| edit.span.lines()).map(|(first, _)| first);
        let span = line.map(|line| Span::Lines { first: line, last: line });
        let finding = Finding {
            source: report.name(Finding::DIFF),
            title: text::shorten(&hunk.describe(), 100).into(),
            locations: [Location { path: path.clone(), span }].into(),
            suggestion: Suggestion::new(Safety::Safe, edits),
            ..Finding::default()
        };
        report.push(finding)?;
    }
    Ok(())
}
