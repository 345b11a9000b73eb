//! HEAD, and moving the branch that it names.

use gix::refs::{Target, file};
use serde::{Deserialize, Serialize};

use super::{Oid, Repo};
use crate::error::{Context as _, Error, Result};
use crate::process::Group;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// The branch's full name, or `HEAD` when detached.
    pub name: String,
    /// `None` before the first commit.
    pub commit: Option<Oid>,
}

impl Head {
    pub fn detached(commit: Oid) -> Self {
        Self { name: "HEAD".into(), commit: Some(commit) }
    }

    pub fn branch(&self) -> Option<&str> {
        self.name.strip_prefix("refs/heads/")
    }

    pub fn label(&self) -> &str {
        self.branch().unwrap_or("detached HEAD")
    }
}

impl Repo {
    pub(super) fn uses_reftable(&self) -> bool {
        self.common_dir.join("reftable").is_dir()
    }

    pub fn head(&self) -> Result<Head> {
        if self.uses_reftable() {
            let name = self.git(["symbolic-ref", "-q", "HEAD"]).line();
            let name = name.unwrap_or_else(|_| "HEAD".into());
            return Ok(Head { commit: self.resolve(&name)?, name });
        }
        let mut name = String::from("HEAD");
        // As deep as git follows symbolic refs.
        for _ in 0..5 {
            let dir = if name == "HEAD" { &self.git_dir } else { &self.common_dir };
            // With `core.preferSymlinkRefs`. gix would read through the link.
            let link = std::fs::read_link(dir.join(&name)).ok();
            if let Some(next) = link.filter(|next| next.starts_with("refs")) {
                name = next.to_string_lossy().into_owned();
                continue;
            }
            let found = file::Store::at(dir.clone(), self.hash).try_find(name.as_str());
            match found.cannot("read", &name)?.map(|found| found.target) {
                Some(Target::Symbolic(next)) => name = next.as_bstr().to_string(),
                Some(Target::Object(id)) => return Ok(Head { name, commit: Some(Oid(id)) }),
                None => return Ok(Head { name, commit: None }),
            }
        }
        Err(Error::system("git", "HEAD is a loop of symbolic refs"))
    }

    /// The commit that a revision names, if any.
    pub fn resolve(&self, revision: &str) -> Result<Option<Oid>> {
        let parse = self.git(["rev-parse", "-q", "--verify", "--end-of-options"]);
        let output = parse.arg(format!("{revision}^{{commit}}")).output()?;
        output.succeeded().then(|| Oid::parse(&output.stdout)).transpose()
    }

    pub fn tree_of(&self, commit: Option<Oid>) -> Result<Oid> {
        commit.map_or_else(|| Ok(self.empty_tree()), |commit| Ok(self.commit(commit)?.tree))
    }

    /// Compare and swap, with the reflog and the `reference-transaction` hook. `false` if the ref
    /// had moved. `note` is called before anything changes, and again if a git is started for it.
    pub(super) fn move_ref(
        &self,
        from: &Head,
        to: Oid,
        why: &str,
        note: impl Fn(Option<Group>) -> Result<()>,
    ) -> Result<bool> {
        note(None)?;
        if self.move_loose_branch(from, to, why)? {
            return Ok(true);
        }
        let old = from.commit.unwrap_or(Oid(self.hash.null()));
        let update = self.git(["update-ref", "--no-deref", "-z", "--stdin", "-m", why]);
        let running = update.input(format!("update {}\0{to}\0{old}\0", from.name)).start()?;
        note(Some(running.group()))?;
        let output = running.finish()?;
        if !output.succeeded() && self.head()? != *from {
            return Ok(false);
        }
        output.checked().map(|_| true)
    }
}
