//! A pass: a whole review, answered in exactly one commit or none.

pub mod finish;
pub mod manifest;
mod style;
pub mod verify;

use std::path::PathBuf;

use super::docket::Docket;
use super::input::Input;
use crate::error::{Error, Result};
use crate::forge::PullRequest;
use crate::policy::pass::Pass;
use crate::repo::{Oid, Repo};
use crate::{store, text};
use manifest::{Manifest, Reply};

/// The pull request's target branch as this clone last saw it, fetched if it has not.
pub fn target_of(repo: &Repo, request: &PullRequest) -> Result<Oid> {
    let remote = request.base_remote(repo);
    repo.resolve(&format!("refs/remotes/{remote}/{}", request.base_branch))?
        .map_or_else(|| repo.fetch(&remote, &request.base_branch), Ok)
}

/// A pass with no threads yet. It discards nothing, so the tree must be clean.
pub fn prepare(
    repo: &Repo,
    threads_file: Option<&PathBuf>,
    manifest: Option<&PathBuf>,
) -> Result<Pass> {
    if Pass::load(&repo.store)?.is_some() {
        return Err(Error::refused("pass-open", "a pass is open already")
            .hint("end it with `git fix pass finish`, or close it with `git fix pass abort`"));
    }
    repo.refuse_during_operation()?;
    let head = repo.head()?;
    let (Some(branch), Some(start)) = (head.branch(), head.commit) else {
        return Err(Error::refused(
            "no-branch",
            "a pass needs a branch with a commit, and HEAD is detached or unborn",
        )
        .hint("git switch -c BRANCH"));
    };
    let manifest = manifest.map_or_else(
        || Pass::folder(&repo.store).join("manifest.json"),
        |file| repo.current_dir().join(file),
    );
    let excused: std::collections::BTreeSet<_> =
        threads_file.into_iter().chain([&manifest]).filter_map(|file| repo.locate(file)).collect();
    let status = repo.status()?;
    let dirty: Vec<_> = status
        .paths()
        .filter(|path| !(excused.contains(path) && status.untracked.contains(path)))
        .collect();
    if !dirty.is_empty() {
        return Err(Error::refused(
            "dirty-tree",
            format!(
                "a pass needs a clean tree, and there is uncommitted work in {}",
                text::some_of(dirty)
            ),
        )
        .hint("commit it, or begin in another worktree"));
    }
    Ok(Pass {
        start,
        branch: branch.into(),
        pull_request: None,
        policy: start,
        threads: Vec::new(),
        manifest,
        excused,
    })
}

/// Opens the pass, and keeps the threads for whoever answers them.
pub fn hand_over(
    repo: &Repo,
    pass: &mut Pass,
    (docket, chosen): (&Docket, &[usize]),
    saved: &[u8],
) -> Result<()> {
    pass.threads = chosen.iter().map(|&index| docket.items[index].id.to_string()).collect();
    store::write(&Pass::folder(&repo.store).join("threads.json"), saved)?;
    pass.save(&repo.store)
}

/// The threads that an open pass was given.
pub fn handed_over(repo: &Repo) -> Result<Vec<Input>> {
    let bytes = store::read(&Pass::folder(&repo.store).join("threads.json"))?
        .filter(|bytes| !bytes.is_empty());
    bytes.map(|bytes| Input::of_threads("the pass's threads", bytes)).into_iter().collect()
}

/// A second answer to one thread replaces the first.
pub fn answer(repo: &Repo, pass: &Pass, answer: Reply) -> Result<Manifest> {
    let Reply { id, reply, .. } = &answer;
    if !pass.threads.iter().any(|known| known == id) {
        return Err(Error::input(
            "unknown-id",
            format!("'{id}' is not a thread that was handed over"),
        )
        .hint(format!("they are: {}", text::some_of(&pass.threads))));
    }
    if reply.trim().is_empty() || reply.encode_utf16().count() > verify::MAX_REPLY_UNITS {
        return Err(Error::input(
            "bad-reply",
            format!("a reply needs 1 to {} UTF-16 units", verify::MAX_REPLY_UNITS),
        ));
    }
    let mut manifest = Manifest {
        reason: None,
        status_follows_commit: true,
        ..Manifest::load(&pass.manifest)?.unwrap_or_default()
    };
    manifest.threads.retain(|thread| thread.id != *id);
    manifest.threads.push(answer);
    let manifest = manifest.given(repo.head()?.commit != Some(pass.start));
    store::save(&pass.manifest, &manifest).map(|()| manifest)
}
