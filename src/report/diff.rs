//! A unified diff, with one finding for each hunk. Reviews quote diffs too, more loosely.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::json::Probe;
use super::{Fault, Read, Report};
use crate::finding::{Edit, Finding, Location, Safety, Span, Suggestion, Witness};
use crate::text::{self, pattern};

static HEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^@@ -([0-9]{1,9})(?:,([0-9]{1,9}))? \+[0-9]+(?:,([0-9]{1,9}))? @@"));

#[derive(Debug, Default)]
pub(super) struct Hunk {
    /// `None` where a review leaves out the file headers.
    pub path: Option<String>,
    /// It creates, deletes or renames the file.
    is_whole_file: bool,
    first: Option<u32>,
    /// Each with its sign and its line end.
    lines: Vec<(char, String)>,
}

impl Hunk {
    fn side(&self, without: char) -> impl Iterator<Item = &str> {
        self.lines.iter().filter(move |(sign, _)| *sign != without).map(|(_, line)| line.as_str())
    }

    /// One edit for each run of changed lines. `near` places a hunk that has no line numbers.
    pub fn edits(&self, path: &Arc<str>, near: Option<u32>) -> Vec<Edit> {
        let old: String = self.side('+').collect();
        if self.is_whole_file || (old.is_empty() && self.first.is_none()) {
            return Vec::new();
        }
        let first = self.first.or(near).unwrap_or(1);
        let witness =
            if old.is_empty() { Witness::None } else { Witness::Lines { first, text: old.into() } };
        let (mut line, mut edits) = (first, Vec::new());
        for run in self.lines.chunk_by(|a, b| (a.0 == ' ') == (b.0 == ' ')) {
            let covered = run.iter().filter(|(sign, _)| *sign != '+').count() as u32;
            if run[0].0 != ' ' {
                let new: String = run
                    .iter()
                    .filter(|(sign, _)| *sign == '+')
                    .map(|(_, line)| line.as_str())
                    .collect();
                let span = Span::Lines { first: line, last: (line + covered).saturating_sub(1) };
                edits.push(Edit::new(path, span, new).witnessed(witness.clone()));
            }
            line += covered;
        }
        edits
    }
}

fn file_name(header: &str) -> String {
    let name = header[4..].trim_end_matches(['\r', '\n']);
    match name.strip_prefix('"').and_then(|quoted| quoted.rsplit_once('"')) {
        Some((quoted, _)) => {
            String::from_utf8_lossy(&super::log::gnu::unescape(quoted)).into_owned()
        }
        None => name.split('\t').next().unwrap_or(name).to_owned(),
    }
}

/// The file that two headers mean, and whether it is made, deleted or renamed.
fn file_of(old: &str, new: &str) -> (String, bool) {
    let (old, new) = (file_name(old), file_name(new));
    let inner = |name: &'_ str| {
        name.split_once('/').map(|(prefix, rest)| (prefix.to_owned(), rest.to_owned()))
    };
    match (inner(&old), inner(&new)) {
        _ if old == "/dev/null" => (new.strip_prefix("b/").unwrap_or(&new).into(), true),
        _ if new == "/dev/null" => (old.strip_prefix("a/").unwrap_or(&old).into(), true),
        (Some((a, old)), Some((b, new))) if a != b && (old == new || (a == "a" && b == "b")) => {
            (old.clone(), old != new)
        }
        // As in `x.go.orig` and `x.go`.
        _ => (if new.len() < old.len() { new } else { old }, false),
    }
}

/// With `counted`, a hunk ends where its header says, and must be whole.
pub(super) fn hunks(text: &str, counted: bool) -> Read<Vec<Hunk>> {
    // A CR is part of the file's lines, unless the diff itself was saved with CRLF.
    let is_crlf =
        text.split_inclusive('\n').any(|line| line.starts_with("@@") && line.ends_with("\r\n"));
    let text = if is_crlf { text.replace("\r\n", "\n") } else { text.to_owned() };
    let mut lines = (1..).zip(text.split_inclusive('\n')).peekable();
    let (mut hunks, mut file) = (Vec::<Hunk>::new(), None);
    // The lines that the open hunk still has to have on each side.
    let mut left = (0u32, 0u32);
    let mut is_open = false;
    while let Some((number, line)) = lines.next() {
        let in_count = counted && left != (0, 0);
        let sign = line.chars().next().unwrap_or(' ');
        if let Some((_, next)) = lines
            .next_if(|(_, next)| !in_count && line.starts_with("--- ") && next.starts_with("+++ "))
        {
            (file, is_open) = (Some(file_of(line, next)), false);
        } else if sign == '\\' {
            hunks
                .last_mut()
                .and_then(|hunk| hunk.lines.last_mut())
                .and_then(|(_, last)| last.pop());
        } else if line.starts_with("@@") && !in_count {
            let header = HEADER.captures(line);
            let count = |group| {
                header.as_ref().map_or(0, |header| {
                    header.get(group).map_or(1, |count| count.as_str().parse().unwrap_or(0))
                })
            };
            left = (count(2), count(3));
            // An empty old side names the line before it.
            hunks.push(started(
                file.as_ref(),
                header.is_some().then(|| count(1) + u32::from(left.0 == 0)),
            ));
            is_open = true;
        } else if in_count
            || (!counted && !line.starts_with("diff ") && !line.starts_with("index "))
        {
            let (sign, body) = match sign {
                '+' | '-' | ' ' => (sign, &line[1..]),
                _ if !counted || line.trim().is_empty() => (' ', line),
                _ => {
                    return Err(Fault::Malformed(format!(
                        "line {number} is not part of the hunk that it is in"
                    )));
                }
            };
            left = (
                left.0.saturating_sub((sign != '+').into()),
                left.1.saturating_sub((sign != '-').into()),
            );
            if !std::mem::replace(&mut is_open, true) {
                hunks.push(started(file.as_ref(), None));
            }
            hunks.last_mut().into_iter().for_each(|hunk| {
                hunk.lines.push((sign, format!("{}\n", body.trim_end_matches('\n'))))
            });
        }
    }
    if counted && left != (0, 0) {
        return Err(Fault::Malformed("it is truncated: the last hunk is not whole".into()));
    }
    for hunk in hunks.iter_mut().filter(|_| !counted) {
        while hunk.lines.pop_if(|(sign, line)| *sign == ' ' && line.trim().is_empty()).is_some() {}
    }
    hunks.retain(|hunk| hunk.lines.iter().any(|(sign, _)| *sign != ' '));
    Ok(hunks)
}

fn started(file: Option<&(String, bool)>, first: Option<u32>) -> Hunk {
    Hunk {
        path: file.map(|(path, _)| path.clone()),
        is_whole_file: file.is_some_and(|(_, whole)| *whole),
        first,
        lines: Vec::new(),
    }
}

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    let mut before = probe
        .plain()
        .unwrap_or_default()
        .lines()
        .take_while(|line| !line.trim_start().starts_with("```") && !line.starts_with("~~~"));
    before.any(|line| line.starts_with("+++ "))
        && before.next().is_some_and(|line| HEADER.is_match(line))
}

pub(super) fn read(text: &str, report: &mut Report) -> Read {
    let hunks = hunks(text, true)?;
    if hunks.is_empty() {
        return Err(Fault::Malformed("it has no hunk".into()));
    }
    for hunk in hunks {
        let path = report.name(
            hunk.path
                .as_deref()
                .ok_or_else(|| Fault::Malformed("a hunk comes before any file name".into()))?,
        );
        if hunk.is_whole_file {
            report.warnings.push(format!(
                "the hunk that creates, deletes or renames {path} is listed without a suggestion"
            ));
        }
        let edits = hunk.edits(&path, None);
        let changed = |wanted| {
            hunk.lines.iter().find(|(sign, line)| *sign == wanted && !line.trim().is_empty())
        };
        let title = match (changed('+'), changed('-')) {
            (Some((_, line)), _) => format!("write {}", line.trim()),
            (None, Some((_, line))) => format!("remove {}", line.trim()),
            (None, None) => "change blank lines".into(),
        };
        let line = edits.first().and_then(|edit| edit.span.lines()).map(|(first, _)| first);
        let finding = Finding {
            source: report.name("diff"),
            title: text::shorten(&title, 100).into(),
            locations: [Location {
                path,
                span: line.map(|line| Span::Lines { first: line, last: line }),
            }]
            .into(),
            suggestion: Suggestion::new(Safety::Safe, edits),
            ..Finding::default()
        };
        report.push(finding)?;
    }
    Ok(())
}
