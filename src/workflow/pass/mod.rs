//! A pass: a whole review, answered in exactly one commit or none.
//!
//! | File | Job |
//! |---|---|
//! | `begin`, `manifest` | Opening a pass; what it has to say to each thread |
//! | `run`, `threads` | Answering it unattended |
//! | `verify`, `style` | Checking it from the facts alone, whoever made it |
//! | `finish` | Pushing it and posting its replies |

pub mod begin;
pub mod finish;
pub mod manifest;
pub mod run;
mod style;
mod threads;
pub mod verify;

use std::path::PathBuf;

use crate::console::Console;
use crate::error::{Error, Result};
use crate::forge::PullRequest;
use crate::policy::pass::Pass;
use crate::queue::Queue;
use crate::queue::input::Input;
use crate::repo::{Oid, Repo};
use crate::{store, text};
use manifest::{Manifest, Reply};

/// Which pass a command is about: the open one, unless `facts` describe another.
#[derive(Default)]
pub struct Selection {
    pub facts: Option<Facts>,
    pub manifest: Option<PathBuf>,
    pub pull_request: Option<u64>,
    /// The revision whose configuration gives the rules.
    pub policy_from: Option<String>,
}

/// A pass that is not stored here, as in a CI job.
pub struct Facts {
    pub start: String,
    pub branch: String,
    pub threads: Option<PathBuf>,
}

impl Selection {
    pub fn policy(&self, repo: &Repo) -> Result<Option<Oid>> {
        self.policy_from.as_ref().map(|name| commit_named(repo, name)).transpose()
    }

    pub fn pass(&self, repo: &Repo, console: &dyn Console) -> Result<Pass> {
        let mut pass = match &self.facts {
            None => Pass::open(&repo.store)?,
            Some(facts) => self.pass_from(repo, console, facts)?,
        };
        if self.manifest.is_some() {
            pass.manifest = manifest_file(repo, self.manifest.as_ref());
        }
        pass.policy = self.policy(repo)?.unwrap_or(pass.policy);
        pass.pull_request = self.pull_request.or(pass.pull_request);
        Ok(pass)
    }

    fn pass_from(&self, repo: &Repo, console: &dyn Console, facts: &Facts) -> Result<Pass> {
        let inputs = facts.threads.iter().map(|file| Input::open(repo, file, None));
        let queue = Queue::load(repo, inputs.collect::<Result<_>>()?, console)?;
        let start = commit_named(repo, &facts.start)?;
        let target = match (self.pull_request, std::env::var("GITHUB_BASE_REF")) {
            _ if self.policy_from.is_some() => None,
            (Some(number), _) => Some(target_of(repo, &PullRequest::find(repo, Some(number))?)?),
            (None, Ok(base)) => repo.resolve(&format!("refs/remotes/origin/{base}"))?,
            (None, Err(_)) => None,
        };
        Ok(Pass {
            start,
            branch: facts.branch.clone(),
            pull_request: None,
            policy: target.unwrap_or(start),
            threads: queue.items.iter().map(|item| item.id.to_string()).collect(),
            manifest: manifest_file(repo, None),
            excused: facts.threads.iter().filter_map(|file| repo.locate(file)).collect(),
        })
    }
}

fn commit_named(repo: &Repo, name: &str) -> Result<Oid> {
    repo.resolve(name)?.ok_or_else(|| {
        Error::input("unknown-revision", format!("there is no commit '{name}' here"))
            .hint("in a shallow clone, fetch it first: git fetch --deepen=1")
    })
}

fn manifest_file(repo: &Repo, named: Option<&PathBuf>) -> PathBuf {
    let own = || Pass::folder(&repo.store).join("manifest.json");
    named.map_or_else(own, |file| repo.current_dir().join(file))
}

/// Says in the manifest that the review cannot be answered.
pub fn block(pass: &Pass, reason: &str) -> Result<Manifest> {
    if reason.trim().is_empty() {
        return Err(Error::usage("a blocked pass needs a reason"));
    }
    let blocked = Manifest::blocked(reason.into());
    store::save(&pass.manifest, &blocked).map(|()| blocked)
}

/// The pull request's target branch as this clone last saw it, fetched if it has not.
fn target_of(repo: &Repo, request: &PullRequest) -> Result<Oid> {
    let remote = request.base_remote(repo);
    repo.resolve(&format!("refs/remotes/{remote}/{}", request.base_branch))?
        .map_or_else(|| repo.fetch(&remote, &request.base_branch), Ok)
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
