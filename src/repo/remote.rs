//! Fetching and pushing one branch, knowing what was pushed, and carrying one commit between clones.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{Oid, Repo};
use crate::error::{Context as _, Error, Result};
use crate::process::Job;
use crate::store;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);

impl Repo {
    pub fn remotes(&self) -> BTreeSet<&str> {
        let names = self.settings.all().filter_map(|(key, _)| key.strip_prefix("remote."));
        names.filter_map(|key| key.strip_suffix(".url")).collect()
    }

    /// Whether others may have the commit. A push leaves no remote-tracking branch if it was of a tag,
    /// to a URL, or of a branch that this clone does not fetch, so then the remote is asked. One that
    /// gives no answer may have it.
    pub fn may_be_pushed(&self, commit: Oid) -> Result<bool> {
        if self.is_reached_from("refs/remotes", commit)? {
            return Ok(true);
        }
        let (is_tagged, remotes) = (self.is_reached_from("refs/tags", commit)?, self.remotes());
        let mut urls = BTreeSet::new();
        for remote in remotes
            .iter()
            .filter(|remote| is_tagged || self.is_shallow() || !self.tracks_all_of(remote))
        {
            let listed = self.git(["remote", "get-url", "--push", "--all", "--", remote]).line()?;
            urls.extend(listed.lines().map(str::to_owned));
        }
        let branch = self.head()?.branch().map(str::to_owned).unwrap_or_default();
        let keys = ["remote", "pushRemote"].map(|key| format!("branch.{branch}.{key}"));
        let upstreams = keys.iter().filter_map(|key| self.settings.get(key));
        urls.extend(upstreams.filter(|it| *it != "." && !remotes.contains(it)).map(str::to_owned));
        urls.iter().try_fold(false, |found, url| Ok(found || self.remote_may_have(url, commit)?))
    }

    fn tracks_all_of(&self, remote: &str) -> bool {
        let key = format!("remote.{remote}.fetch");
        let specs = || self.settings.all().filter(|(known, _)| *known == key).map(|(_, spec)| spec);
        specs().any(|spec| spec.trim_start_matches('+').starts_with("refs/heads/*:refs/remotes/"))
            && !specs().any(|spec| spec.starts_with('^'))
    }

    /// Nothing is fetched, and no password is asked for.
    fn remote_may_have(&self, url: &str, commit: Oid) -> Result<bool> {
        let ask = self.git([
            "-c",
            "protocol.version=2",
            "fetch",
            "--negotiate-only",
            "--no-recurse-submodules",
        ]);
        let ask = ask.args([&format!("--negotiation-tip={commit}"), "--end-of-options", url]);
        let scratch = tempfile::tempdir().cannot("create", "a temporary folder")?;
        let (shared, log) = (scratch.path().join("shared"), scratch.path().join("log"));
        let job = Job::of(ask.env("GIT_TERMINAL_PROMPT", "0")).stdout_to(&shared);
        let finished = job.timeout(ANSWER_TIMEOUT).run(&log, &|_| Ok(()))?;
        let shared = store::read(&shared)?.unwrap_or_default();
        Ok(!finished.ended.succeeded()
            || String::from_utf8_lossy(&shared).contains(&commit.to_string()))
    }

    /// Where the branch is on the remote now. No ref of ours moves.
    pub fn fetch(&self, remote: &str, branch: &str) -> Result<Oid> {
        let fetch = self.git([
            "fetch",
            "-q",
            "--no-tags",
            "--refmap=",
            "--end-of-options",
            remote,
            &format!("refs/heads/{branch}"),
        ]);
        fetch.foreground().run()?;
        self.resolve("FETCH_HEAD")?
            .ok_or_else(|| Error::system("git", format!("{remote} has no branch {branch}")))
    }

    /// Fast-forward only.
    pub fn push(&self, remote: &str, commit: Oid, branch: &str) -> Result<()> {
        self.git([
            "push",
            "-q",
            "--no-follow-tags",
            "--end-of-options",
            remote,
            &format!("{commit}:refs/heads/{branch}"),
        ])
        .foreground()
        .run()
        .map(drop)
    }

    /// The objects that `tip` has and `base` lacks.
    pub fn pack_since(&self, base: Oid, tip: Oid) -> Result<Vec<u8>> {
        self.git(["pack-objects", "-q", "--revs", "--stdout"])
            .input(format!("{tip}\n^{base}\n"))
            .run()
    }

    /// For a pack from someone else: git refuses a malformed object or a broken link.
    pub fn unpack_checked(&self, pack: Vec<u8>) -> Result<()> {
        self.git(["unpack-objects", "-q", "--strict"]).input(pack).run().map(drop)
    }
}
