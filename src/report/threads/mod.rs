//! A pull request's review threads, with one finding for each that is unresolved.

mod saved;

pub use saved::{Comment, MARKER, Thread, comment};

use super::json::Probe;
use super::markdown::blocks::{self, Block};
use super::{Read, Report};
use crate::error::{Error, Result};
use crate::finding::{
    Discussion, Edit, Finding, Location, Safety, Severity, Span, Suggestion, Witness, Written,
};
use crate::text;

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    let is_graphql =
        ["data", "errors", "reviewThreads"].iter().any(|key| probe.is_object_with(&[key]))
            && !probe.is_object_with(&["results"]);
    is_graphql
        || [&["comments"][..], &["data"], &["body", "path"]]
            .iter()
            .any(|keys| probe.is_list_with(keys))
}

/// Every thread, resolved or not.
pub fn parse(json: &str) -> Result<Vec<Thread>> {
    saved::parse(json).map_err(
        |(super::Fault::Malformed(cause)
         | super::Fault::Limit(cause)
         | super::Fault::FailedScan(cause))| {
            Error::input("bad-report", format!("cannot read the threads: {cause}"))
        },
    )
}

pub(super) fn read(json: &str, report: &mut Report) -> Read {
    for thread in saved::parse(json)?
        .into_iter()
        .filter(|thread| !thread.is_resolved && !thread.comments.is_empty())
    {
        let finding = finding(&thread, report);
        report.push(finding)?;
    }
    Ok(())
}

fn suggested(body: &str) -> Option<String> {
    let is_suggestion = |block| {
        if let Block::Code { language, text } = block {
            language.starts_with("suggestion").then_some(text)
        } else {
            None
        }
    };
    blocks::parse(body)?.into_iter().filter_map(is_suggestion).next_back()
}

/// The lines that a comment is on are the last of its hunk's new side.
fn quoted(hunk: &str, count: usize) -> Option<String> {
    let lines: Vec<_> = hunk
        .lines()
        .filter(|line| !line.starts_with(['-', '@', '\\']))
        .map(|line| line.get(1..).unwrap_or_default())
        .collect();
    Some(lines[lines.len().checked_sub(count)?..].iter().flat_map(|line| [line, "\n"]).collect())
}

/// Bots open with a badge, and people with a word such as "nit:". Gives it, and the title.
fn opening(body: &str) -> (Option<Severity>, String) {
    let markup = text::pattern(r"\]\([^)]*\)|<[^>]*>|[*_#]");
    let (mut severity, mut title) = (None, String::new());
    for line in body
        .lines()
        .take_while(|line| !line.starts_with("```"))
        .filter(|line| !line.trim().is_empty())
        .take(3)
    {
        let has_only_badges = line.starts_with('_') && line.contains("_ | _");
        let plain = markup
            .replace_all(
                &line.replace('_', if has_only_badges { " " } else { "\u{1}" }),
                |found: &regex::Captures<'_>| if found[0].starts_with(']') { "|" } else { "" },
            )
            .replace('\u{1}', "_");
        let level = |part: &str| {
            let words = part.split(|c: char| !c.is_alphanumeric()).filter(|word| {
                !matches!(word.to_lowercase().as_str(), "" | "severity" | "priority" | "badge")
            });
            Severity::from_word(&words.collect::<Vec<_>>().join(" "))
        };
        let mut rest = plain.as_str();
        for part in plain.split_inclusive(['|', ':', ']']) {
            if let Some(level) = level(part)
                .filter(|_| severity.is_none() && (has_only_badges || plain.starts_with(part)))
            {
                (severity, rest) = (Some(level), &plain[part.len().min(plain.len())..]);
            }
        }
        if title.is_empty() && !has_only_badges {
            title = rest.trim().into();
        }
    }
    (
        severity,
        if title.is_empty() { "Apply the suggestion".into() } else { text::shorten(&title, 200) },
    )
}

fn finding(thread: &Thread, report: &mut Report) -> Finding {
    let (comments, first) = (&thread.comments, &thread.comments[0]);
    let path = thread.path.as_ref().map(|path| report.name(path));
    let latest = comments
        .iter()
        .enumerate()
        .rev()
        .find_map(|(at, comment)| Some((at, comment, suggested(&comment.body)?)));
    let edit = latest.as_ref().filter(|_| !thread.is_on_old_side).and_then(|(_, comment, code)| {
        let (start, end) = thread.lines?;
        let text = quoted(
            if comment.hunk.is_empty() { &first.hunk } else { &comment.hunk },
            (end - start + 1) as usize,
        )?;
        Some(
            Edit::of_lines(path.as_ref()?, start, end, code)
                .witnessed(Witness::Lines { first: start, text: text.into() }),
        )
    });
    let name = |comment: &Comment| comment.login.clone().unwrap_or_else(|| "ghost".into());
    let suggester = latest.as_ref().map(|(_, comment, _)| *comment);
    let is_login =
        |login: &&String| login.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let human = suggester
        .filter(|comment| !comment.is_bot)
        .and_then(|comment| comment.login.as_ref())
        .filter(is_login);
    let discussion = Discussion {
        author: name(first),
        outsiders: [first]
            .into_iter()
            .chain(suggester)
            .filter(|comment| !comment.is_insider)
            .map(name)
            .collect(),
        is_answered: thread.is_answered(),
        is_contested: latest.as_ref().is_some_and(|(at, ..)| at + 1 < comments.len()),
        credit: human
            .map(|login| format!("Co-authored-by: {login} <{login}@users.noreply.github.com>")),
    };
    let (severity, title) = opening(&first.body);
    let said: Vec<_> = comments
        .iter()
        .map(|comment| format!("{}: {}", name(comment), comment.body.trim()))
        .collect();
    Finding {
        source: report.name("review"),
        severity: severity.unwrap_or_default(),
        title: title.into(),
        why: Some(said.join("\n\n").into()),
        locations: path
            .map(|path| Location {
                path,
                span: thread.lines.map(|(first, last)| Span::Lines { first, last }),
            })
            .into_iter()
            .collect(),
        suggestion: Suggestion::new(Safety::Unsafe, edit),
        written: Some(Box::new(Written {
            id: thread.id.clone(),
            discussion: Some(discussion),
            ..Written::default()
        })),
        ..Finding::default()
    }
}
