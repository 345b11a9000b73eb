//! Warnings about a reply's wording and links.

use crate::error::Result;
use crate::finding::lines;
use crate::path::RepoPath;
use crate::repo::{Oid, Repo};
use crate::text::pattern;

const PERMALINK: &str = concat!(
    r"https://[^/\s]+/(?<repository>[^/\s]+/[^/\s]+)/blob/(?<commit>[^/\s]+)/(?<path>[^\s?#)]+)",
    r"(?<query>\?[^\s#]*)?(?:#L(?<first>[0-9]+)(?:-L(?<last>[0-9]+))?)?"
);

/// What would make a reply read badly on GitHub.
pub(super) fn faults(repo: &Repo, reply: &str) -> Result<Vec<String>> {
    let prose = pattern(r"(?s)```.*?```|`[^`]*`|https?://\S+").replace_all(reply, "X");
    let checks = [
        (
            pattern(r"[\p{L},]\n\p{Ll}").is_match(&prose),
            "is hard-wrapped, and GitHub keeps the breaks",
        ),
        (pattern(r"[.!?]\s+\p{Lu}").find_iter(&prose).count() >= 2, "runs past two sentences"),
        (
            crate::report::markdown::names_a_file(&prose),
            "has a bare file name; put it in backticks, or link to it",
        ),
    ];
    let mut faults: Vec<_> =
        checks.into_iter().filter(|(is_so, _)| *is_so).map(|(_, fault)| fault.to_owned()).collect();
    for link in pattern(PERMALINK).captures_iter(reply) {
        let needs = link_needs(repo, reply, &link)?.into_iter();
        faults.extend(
            needs.map(|need| {
                format!("has a permalink that GitHub will not expand: it needs {need}")
            }),
        );
    }
    Ok(faults)
}

/// How many lines a file has in a commit, if both are here.
fn length(repo: &Repo, commit: Option<Oid>, encoded_path: &str) -> Result<Option<usize>> {
    let path = RepoPath::new(Vec::from_iter(percent_encoding::percent_decode_str(encoded_path)));
    let Some((commit, path)) = commit.filter(|&commit| repo.has(commit)).zip(path) else {
        return Ok(None);
    };
    let entry = repo.file_entry(repo.tree_of(Some(commit))?, &path)?;
    entry.map(|entry| Ok(lines::split(&repo.blob(entry.id)?).count())).transpose()
}

fn link_needs(repo: &Repo, reply: &str, link: &regex::Captures<'_>) -> Result<Vec<&'static str>> {
    let commit = Oid::parse(&link["commit"]).ok();
    let length = length(repo, commit, &link["path"])?;
    let last = link
        .name("last")
        .or(link.name("first"))
        .and_then(|line| line.as_str().parse::<usize>().ok());
    let mut remotes = repo
        .settings
        .all()
        .filter(|(key, url)| key.ends_with(".url") && url.contains(['@', ':']))
        .peekable();
    let is_here = remotes.peek().is_none()
        || remotes.any(|(_, url)| url.to_lowercase().contains(&link["repository"].to_lowercase()));
    let is_plain = link.name("query").is_some_and(|query| query.as_str().contains("plain=1"));
    let needs = [
        (commit.is_none(), "a full sha"),
        (!is_here, "this repository"),
        (!reply.lines().any(|line| line.trim() == &link[0]), "a line of its own"),
        (
            commit.is_some() && last.is_none_or(|last| last == 0 || Some(last) > length),
            "lines that exist",
        ),
        (link["path"].ends_with(".md") && !is_plain, "?plain=1 for Markdown"),
    ];
    Ok(needs.into_iter().filter(|(lacks, _)| *lacks).map(|(_, need)| need).collect())
}
