//! Fetching and pushing one branch, and carrying one commit between clones.

use super::{Oid, Repo};
use crate::error::{Error, Result};

impl Repo {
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
