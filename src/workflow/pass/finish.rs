//! Pushing a verified pass and posting its replies, here or in another job.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};

use super::Selection;
use super::manifest::{Ending, Manifest, Reply};
use super::verify::PassCheck;
use crate::console::Console;
use crate::error::{Error, Result};
use crate::forge::PullRequest;
use crate::policy::pass::Pass;
use crate::repo::{Oid, Repo};
use crate::report::threads::{self, MARKER};
use crate::{store, text};

const MAX_EXPORT_BYTES: u64 = 256 * 1024 * 1024;

#[derive(Serialize, Deserialize)]
struct Export {
    start: Oid,
    commit: Option<Oid>,
    /// Base64.
    pack: String,
    manifest: Option<Manifest>,
}

pub fn export(repo: &Repo, pass: &Pass, check: &PassCheck, file: &Path) -> Result<()> {
    let pack = check
        .commit
        .map(|commit| repo.pack_since(pass.start, commit))
        .transpose()?
        .unwrap_or_default();
    store::save(
        file,
        &Export {
            start: pass.start,
            commit: check.commit,
            pack: BASE64_STANDARD.encode(pack),
            manifest: check.manifest.clone(),
        },
    )
}

/// Nothing in the file is trusted: the head, the threads and the rules are fetched again.
fn import(
    repo: &Repo,
    file: &Path,
    request: &PullRequest,
    policy: Option<Oid>,
) -> Result<(Pass, PassCheck)> {
    let bad = |cause: &str| {
        Error::input("bad-export", format!("cannot import {}: {cause}", file.display()))
    };
    if file.metadata().is_ok_and(|found| found.len() > MAX_EXPORT_BYTES) {
        return Err(bad("it is larger than the limit of 256 MiB"));
    }
    let export: Export = store::load(file)
        .map_err(|error| bad(&error.message))?
        .ok_or_else(|| bad("there is no such file"))?;
    let head = repo.fetch(&request.head_remote(repo), &request.head_branch)?;
    // After a failure half way, the commit is on the branch already.
    let is_pushed =
        export.commit.map_or(Ok(false), |commit| repo.is_ancestor(commit, &head.to_string()))?;
    if head != export.start && !is_pushed {
        return Err(moved(&request.head_branch));
    }
    if export.commit.is_some() {
        repo.unpack_checked(
            BASE64_STANDARD.decode(&export.pack).map_err(|_| bad("its pack is damaged"))?,
        )
        .map_err(|error| bad(&error.message))?;
    }
    let open = threads::parse(&request.threads()?)?
        .into_iter()
        .filter(|thread| is_pushed || !thread.is_resolved);
    let ids = open
        .flat_map(|thread| {
            [thread.comments.first().and_then(|first| first.number.clone()), thread.id]
        })
        .flatten()
        .collect();
    let policy =
        policy.map_or_else(|| repo.fetch(&request.base_remote(repo), &request.base_branch), Ok)?;
    let branch = request.head_branch.clone();
    let pass = Pass {
        start: export.start,
        branch,
        pull_request: Some(request.number),
        policy,
        threads: ids,
        manifest: file.into(),
        excused: std::collections::BTreeSet::new(),
    };
    let check = PassCheck::of_commit(
        repo,
        &pass,
        export.commit.unwrap_or(export.start),
        Ok(export.manifest),
    )?;
    Ok((pass, check))
}

fn moved(branch: &str) -> Error {
    Error::refused(
        "head-moved",
        format!(
            "{branch} has moved on the remote since the pass began, so nothing is pushed or posted"
        ),
    )
    .hint("begin a new pass from its new head; `git fix pass abort` closes this one")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Finish {
    pub push: bool,
    pub dry_run: bool,
}

/// A pass that has been checked, with its pull request if that is to be posted to.
pub struct Finishing {
    pub pass: Pass,
    pub check: PassCheck,
    pub request: Option<PullRequest>,
    /// It comes from another job: nothing is stored of it here, not even which threads it was handed.
    is_imported: bool,
}

impl Finishing {
    pub fn load(
        repo: &Repo,
        console: &dyn Console,
        selection: &Selection,
        exported: Option<&Path>,
        how: Finish,
    ) -> Result<Self> {
        if let Some((file, number)) = exported.zip(selection.pull_request) {
            let request = PullRequest::find(repo, Some(number))?;
            let (pass, check) = import(repo, file, &request, selection.policy(repo)?)?;
            return Ok(Self { pass, check, request: Some(request), is_imported: true });
        }
        let pass = selection.pass(repo, console)?;
        let check = PassCheck::of_checkout(repo, &pass)?;
        let number = pass.pull_request.filter(|_| check.violations.is_empty() && !how.dry_run);
        let request = number.map(|number| PullRequest::find(repo, Some(number))).transpose()?;
        Ok(Self { pass, check, request, is_imported: false })
    }

    /// For a pass with no violation. It is closed afterwards.
    pub fn finish(&self, repo: &Repo, console: &dyn Console, how: Finish) -> Result<Finished> {
        let finished = push_and_post(repo, console, self, how)?;
        if !how.dry_run && !self.is_imported {
            Pass::close(&repo.store)?;
        }
        Ok(finished)
    }
}

#[derive(Debug, Serialize)]
pub struct Post {
    /// `None` for the summary.
    pub thread: Option<String>,
    pub body: String,
    /// It is on GitHub, from this run or an earlier one.
    pub posted: bool,
    /// In its marker.
    #[serde(skip)]
    key: String,
}

#[derive(Debug, Serialize)]
pub struct Finished {
    pub commit: Option<Oid>,
    pub pushed: bool,
    pub posts: Vec<Post>,
}

/// With our closing line, and the marker by which it is known later.
fn signed(words: &str, closing: &str, key: &str) -> String {
    // An open comment or fence would swallow what follows it.
    let words = words.trim().replace("<!--", "&lt;!--");
    let fence = if words.matches("```").count() % 2 == 1 { "\n```" } else { "" };
    format!("{words}{fence}\n\n{closing}\n{MARKER}{key} -->")
}

fn posts(handed_over: Option<usize>, check: &PassCheck, tip: Oid) -> Vec<Post> {
    let Some(manifest) = &check.manifest else { return Vec::new() };
    let post = |thread: Option<&Reply>, words: &str| {
        let commit = check.commit.filter(|_| !thread.is_some_and(|thread| thread.no_change));
        let closing = commit
            .map_or("No code changed.".into(), |commit| format!("The changes are in {commit}."));
        // Rewording one reply must not make the others look new. Two passes on one commit can have
        // the same summary, and differ only in their replies.
        let about = thread.map_or(&manifest.threads[..], std::slice::from_ref);
        let replies: String = about.iter().flat_map(|own| [own.id.as_str(), &own.reply]).collect();
        let key = text::digest(&[tip.to_string().as_bytes(), replies.as_bytes(), words.as_bytes()]);
        Post {
            thread: thread.map(|thread| thread.id.clone()),
            body: signed(words, &closing, &key),
            posted: false,
            key,
        }
    };
    let headline = match manifest.status {
        Ending::Blocked => {
            format!("This pass is blocked: {}", manifest.reason.as_deref().unwrap_or_default())
        }
        _ => format!(
            "Answered {} in {}.",
            text::count(manifest.threads.len(), "review thread"),
            text::count(check.commit.iter().len(), "commit")
        ),
    };
    let left = handed_over
        .map(|handed| handed.saturating_sub(manifest.threads.len()))
        .filter(|&left| left > 0 && manifest.status != Ending::Blocked);
    let left = left.map(|left| format!(" Left for later: {left}.")).unwrap_or_default();
    let summary =
        format!("{headline}{left}\n\n{}", manifest.summary.as_deref().unwrap_or_default());
    manifest
        .threads
        .iter()
        .map(|thread| post(Some(thread), &thread.reply))
        .chain([post(None, &summary)])
        .collect()
}

/// Run again after a failure, it posts only what is missing.
fn push_and_post(
    repo: &Repo,
    console: &dyn Console,
    Finishing { pass, check, request, is_imported }: &Finishing,
    how: Finish,
) -> Result<Finished> {
    let request = request.as_ref();
    let tip = check.commit.unwrap_or(pass.start);
    let mut finished = Finished {
        commit: check.commit,
        pushed: false,
        posts: posts((!is_imported).then_some(pass.threads.len()), check, tip),
    };
    if how.dry_run {
        return Ok(finished);
    }
    if let Some(commit) = check.commit.filter(|_| how.push || request.is_some()) {
        let configured = || {
            repo.settings
                .get(&format!("branch.{}.remote", pass.branch))
                .unwrap_or("origin")
                .to_owned()
        };
        let (remote, branch) = request.map_or_else(
            || (configured(), &pass.branch),
            |request| (request.head_remote(repo), &request.head_branch),
        );
        let head = request.map(|_| repo.fetch(&remote, branch)).transpose()?;
        if !head.map_or(Ok(false), |head| repo.is_ancestor(commit, &head.to_string()))? {
            if !head.map_or(Ok(true), |head| repo.is_ancestor(head, &commit.to_string()))? {
                return Err(moved(branch));
            }
            if head.is_some_and(|head| head != pass.start) {
                let problem = format!(
                    "the pass began on commits that are not on {branch}, and they are not pushed with it"
                );
                return Err(Error::refused("unpushed-commits", problem).hint(format!(
                    "if they belong there: git push {remote} {}:{branch}",
                    pass.start.short()
                )));
            }
            if !how.push {
                return Err(Error::refused(
                    "not-pushed",
                    format!(
                        "{} is not on the pull request's branch, so no reply is posted",
                        commit.short()
                    ),
                )
                .hint("push it with `git fix pass finish --push`"));
            }
            repo.push(&remote, commit, branch)?;
            finished.pushed = true;
        }
    }
    let Some(request) = request.filter(|_| !finished.posts.is_empty()) else { return Ok(finished) };
    let (threads, comments) = (threads::parse(&request.threads()?)?, request.comments()?);
    for post in &mut finished.posts {
        match post
            .thread
            .as_ref()
            .map(|id| (id, threads.iter().find(|thread| thread.is_known_as(id))))
        {
            None if comments.iter().any(|comment| comment.has_marker(&post.key)) => {}
            None => request.comment(&post.body)?,
            Some((_, Some(thread)))
                if thread.comments.iter().any(|comment| comment.has_marker(&post.key)) => {}
            Some((_, Some(thread)))
                if let Some(first) =
                    thread.comments.first().and_then(|first| first.number.as_ref()) =>
            {
                request.reply(first, &post.body)?
            }
            Some((id, _)) => {
                console.warn(&format!("the thread {id} is no longer on the pull request"));
                continue;
            }
        }
        post.posted = true;
    }
    Ok(finished)
}
