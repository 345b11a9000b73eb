//! A pull request's review threads, with one finding for each that is unresolved.

mod body;
mod hunk;
mod saved;

pub use saved::{Comment, MARKER, Thread, comment};

use super::json::Probe;
use super::{Fault, Read, Report};
use crate::error::{Error, Result};
use crate::finding::{
    Discussion, Edit, Finding, Location, Remark, Safety, Span, Suggestion, Witness, Written,
};
use crate::text;
use body::Body;
use saved::{Saved, WRAPPERS};

pub(super) fn recognises(probe: &Probe<'_>) -> bool {
    let mut wrappers = WRAPPERS.iter().chain(&["errors", "nodes", "edges"]);
    let is_wrapped = wrappers.any(|key| probe.is_object_with(&[key]))
        && !["results", "findings", "issues"].iter().any(|key| probe.is_object_with(&[key]));
    let items: [&[&str]; 6] = [
        &["body", "path"],
        &["body", "file"],
        &["body", "user"],
        &["body", "author"],
        &["comments", "path"],
        &["comments", "isResolved"],
    ];
    let is_titled = probe.is_list_with(&["title"]) || probe.is_list_with(&["issue"]);
    is_wrapped
        || ["comments", "data"].iter().any(|key| probe.is_list_with(&[key]))
        || items
            .iter()
            .any(|keys| probe.is_object_with(keys) || probe.is_list_with(keys) && !is_titled)
}

/// Every thread, resolved or not.
pub fn parse(json: &str) -> Result<Vec<Thread>> {
    Saved::parse(json).map(|saved| saved.threads).map_err(
        |(Fault::Malformed(cause) | Fault::Limit(cause) | Fault::FailedScan(cause))| {
            Error::input("bad-report", format!("cannot read the threads: {cause}"))
        },
    )
}

pub(super) fn read(json: &str, report: &mut Report) -> Read {
    let Saved { mut threads, is_cut_short, .. } = Saved::parse(json)?;
    threads.retain(|thread| !thread.is_resolved);
    if is_cut_short {
        report
            .warnings
            .push("its last page says that there are more threads; `--pr` fetches them all".into());
    }
    let cut = Vec::from_iter(
        threads
            .iter()
            .filter(|it| it.is_cut_short)
            .map(|it| it.id.as_deref().unwrap_or("a thread")),
    );
    if !cut.is_empty() {
        report.warnings.push(format!(
            "there are more comments in {} than it holds; `--pr` fetches them all",
            text::some_of(cut)
        ));
    }
    for thread in &threads {
        finding(thread, report).map_or(Ok(()), |finding| report.push(finding))?;
    }
    Ok(())
}

fn edit(thread: &Thread, comment: &Comment, code: &str, report: &mut Report) -> Option<Edit> {
    let (first, last) = thread.lines.filter(|_| !thread.is_on_old_side)?;
    let hunk = [comment, thread.comments.first()?].into_iter().find(|it| !it.hunk.is_empty())?;
    let text = hunk::quoted(&hunk.hunk, (last - first + 1) as usize)?.into();
    let edit = Edit::of_lines(&report.name(thread.path.as_ref()?), first, last, code);
    Some(edit.witnessed(Witness::Lines { first, text }))
}

/// `None` if none of its comments is shown.
fn finding(thread: &Thread, report: &mut Report) -> Option<Finding> {
    // Someone may hide a reply of ours, and it was still given.
    let comments =
        Vec::from_iter(thread.comments.iter().filter(|it| it.is_shown || it.has_marker("")));
    let first = *comments.first().filter(|first| !first.has_marker(""))?;
    // A passer-by does not take over the thread of someone else.
    let has_a_say = |it: &Comment| it.is_insider != Some(false) || it.login == first.login;
    let latest = comments
        .iter()
        .enumerate()
        .rev()
        .filter(|(_, it)| has_a_say(it))
        .find_map(|(at, &comment)| Some((at, comment, Body::of(&comment.body).suggestion?)));
    let edit = latest.as_ref().and_then(|(_, comment, code)| edit(thread, comment, code, report));
    let name = |comment: &Comment| comment.login.clone().unwrap_or_else(|| "ghost".into());
    let suggester = latest.as_ref().map(|(_, comment, _)| *comment);
    let is_login =
        |login: &&String| login.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let human = suggester.filter(|it| !it.is_bot).and_then(|it| it.login.as_ref()).filter(is_login);
    let remark = |comment: &&Comment| Remark {
        author: name(comment),
        body: comment.body.trim().into(),
        is_by_outsider: comment.is_insider == Some(false),
        is_ours: comment.has_marker(""),
    };
    let outsiders = [first].into_iter().chain(suggester).filter(|it| it.is_insider != Some(true));
    let discussion = Discussion {
        author: name(first),
        outsiders: outsiders.map(name).collect(),
        remarks: comments.iter().map(remark).collect(),
        is_contested: latest.is_some_and(|(at, ..)| at + 1 < comments.len() || thread.is_cut_short),
        credit: human
            .map(|login| format!("Co-authored-by: {login} <{login}@users.noreply.github.com>")),
    };
    let Body { severity, title, suggestion } = Body::of(&first.body);
    let untitled = if suggestion.is_some() { "Apply the suggestion" } else { "See the comment" };
    let span = thread.lines.map(|(first, last)| Span::Lines { first, last });
    Some(Finding {
        source: report.name("review"),
        severity: severity.unwrap_or_default(),
        title: title.as_deref().unwrap_or(untitled).into(),
        why: Some(discussion.text(None).into()),
        locations: thread
            .path
            .iter()
            .map(|path| Location { path: report.name(path), span })
            .collect(),
        suggestion: Suggestion::new(Safety::Unsafe, edit),
        written: Some(Box::new(Written {
            id: thread.id.clone(),
            discussion: Some(discussion),
            ..Written::default()
        })),
        ..Finding::default()
    })
}
