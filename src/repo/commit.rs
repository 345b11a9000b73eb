//! Reading and writing commit objects.

use gix::objs::{CommitRef, Kind};

use super::identity::Role;
use super::message_encoding::UTF_8;
use super::{Head, Ident, MessageEncoding, Oid, Repo};
use crate::error::{Context as _, Error, Result};
use crate::process::Exec;

/// The headers that an amended commit gets anew, or loses.
const RENEWED_HEADERS: [&[u8]; 7] =
    [b"tree", b"parent", b"author", b"committer", b"encoding", b"gpgsig", b"gpgsig-sha256"];

#[derive(Debug, Clone)]
pub struct Commit {
    pub tree: Oid,
    pub parents: Vec<Oid>,
    /// When it was committed, in seconds since 1970.
    pub time: i64,
    /// Whole lines, such as a `mergetag` or another tool's `change-id`, that an amend keeps.
    pub extra_headers: Vec<u8>,
    encoding: Option<String>,
    pub message: Vec<u8>,
}

fn extra_headers(object: &[u8]) -> Vec<u8> {
    let lines = object.split_inclusive(|&b| b == b'\n').take_while(|line| *line != b"\n");
    let mut is_kept = false;
    let kept = lines.filter(|line| {
        // A line that starts with a space continues the header before it.
        if let Some(name @ [_, ..]) = line.split(|&b| b == b' ').next() {
            is_kept = !RENEWED_HEADERS.contains(&name);
        }
        is_kept
    });
    kept.flatten().copied().collect()
}

pub fn first_line(message: &[u8]) -> &[u8] {
    message.split(|&b| b == b'\n').next().unwrap_or_default()
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Signing {
    /// As `commit.gpgSign` says.
    #[default]
    Configured,
    /// With this key, or the default one if empty.
    Key(String),
    Off,
}

#[derive(Debug, Clone, Copy)]
pub struct NewCommit<'a> {
    pub tree: Oid,
    pub parents: &'a [Oid],
    pub message: &'a [u8],
    pub encoding: MessageEncoding,
    /// `None` is the user, now.
    pub author: Option<&'a Ident>,
    pub extra_headers: &'a [u8],
    pub signing: &'a Signing,
}

impl<'a> NewCommit<'a> {
    /// By the user, now, and in the configured encoding and signed as configured.
    pub fn new(tree: Oid, parents: &'a [Oid], message: &'a [u8]) -> Self {
        let (encoding, signing) = (MessageEncoding::Configured, &Signing::Configured);
        Self { tree, parents, message, encoding, author: None, extra_headers: &[], signing }
    }
}

impl Repo {
    pub fn commit(&self, id: Oid) -> Result<Commit> {
        let bytes = self.read(Kind::Commit, id)?;
        let commit = CommitRef::from_bytes(&bytes, self.hash).cannot("read the commit", id)?;
        Ok(Commit {
            tree: Oid(commit.tree()),
            parents: commit.parents().map(Oid).collect(),
            time: commit.committer().map_or(0, |committer| committer.seconds()),
            extra_headers: extra_headers(&bytes),
            encoding: commit.encoding.map(ToString::to_string),
            message: commit.message.to_vec(),
        })
    }

    /// As git sees it: where a shallow clone's history is cut, a commit has no parents.
    pub fn commit_to_amend(&self, id: Oid) -> Result<Commit> {
        let mut commit = self.commit(id)?;
        let cuts = crate::store::read(&self.common_dir.join("shallow"))?.unwrap_or_default();
        if String::from_utf8_lossy(&cuts).contains(&id.to_string()) {
            commit.parents.clear();
        }
        Ok(commit)
    }

    pub fn subject(&self, commit: &Commit) -> Result<String> {
        let line = first_line(&commit.message);
        let recoded = self.recode(line, commit.encoding.as_deref().unwrap_or(UTF_8), UTF_8)?;
        Ok(String::from_utf8_lossy(recoded.as_deref().unwrap_or(line)).trim_end().into())
    }

    /// A commit that no branch will hold: it shows a tree to a hook, or puts one in a worktree.
    pub fn write_scratch_commit(&self, tree: Oid, parent: Option<Oid>) -> Result<Oid> {
        let new = NewCommit::new(tree, parent.as_slice(), b"under test\n");
        self.write_commit(NewCommit { signing: &Signing::Off, ..new })
    }

    /// The author and the committer, in the message's encoding.
    fn people(&self, new: &NewCommit<'_>) -> Result<[Ident; 2]> {
        let mut people = [self.author_or_user(new.author)?, self.ident_now(Role::Committer)?];
        for person in people.iter_mut().filter(|_| new.encoding == MessageEncoding::Utf8) {
            person.name = self.message_as_text(&person.name)?.into();
        }
        Ok(people)
    }

    /// Writes the object only: no ref moves and no hook runs.
    pub(super) fn write_commit(&self, new: NewCommit<'_>) -> Result<Oid> {
        let encoding = self.commit_encoding().filter(|_| new.encoding != MessageEncoding::Utf8);
        self.write_commit_as(new, self.people(&new)?, encoding)
    }

    /// `new`, with the author, both dates, the encoding and the extra headers of `old`.
    pub(super) fn write_in_place_of(&self, old: Oid, new: NewCommit<'_>) -> Result<Oid> {
        let (bytes, Commit { extra_headers, encoding, .. }) =
            (self.read(Kind::Commit, old)?, self.commit(old)?);
        let person = |role: &[u8]| {
            let mut lines = bytes.split(|&b| b == b'\n');
            Ident::parse(lines.find_map(|line| line.strip_prefix(role)).unwrap_or_default())
        };
        let date = person(b"committer ")?.date;
        let people = [person(b"author ")?, Ident { date, ..self.ident_now(Role::Committer)? }];
        let new = NewCommit { extra_headers: &extra_headers, ..new };
        self.write_commit_as(new, people, encoding.as_deref())
    }

    fn write_commit_as(
        &self,
        new: NewCommit<'_>,
        [author, committer]: [Ident; 2],
        encoding: Option<&str>,
    ) -> Result<Oid> {
        if new.message.contains(&0) {
            return Err(Error::input("bad-message", "the commit message holds a NUL byte"));
        }
        let key = match new.signing {
            Signing::Configured => {
                self.settings.flag("commit.gpgSign").unwrap_or(false).then_some("")
            }
            Signing::Key(key) => Some(key.as_str()),
            Signing::Off => None,
        };
        let parents: String = new.parents.iter().map(|id| format!("parent {id}\n")).collect();
        let object = [
            format!("tree {}\n{parents}author ", new.tree).as_bytes(),
            &author.line(),
            b"\ncommitter ",
            &committer.line(),
            encoding.map_or("\n".into(), |name| format!("\nencoding {name}\n")).as_bytes(),
            new.extra_headers,
            b"\n",
            new.message,
        ]
        .concat();
        // Git signs, and it mends what should be UTF-8 and is not.
        if key.is_none() && (encoding.is_some() || str::from_utf8(&object).is_ok()) {
            return self.write(Kind::Commit, &object);
        }
        let git = self.git_without_hooks();
        let git = git.args(["-c", &format!("i18n.commitEncoding={}", encoding.unwrap_or(UTF_8))]);
        let git = committer.export(Role::Committer, author.export(Role::Author, git)).foreground();
        let signing = key.map_or("--no-gpg-sign".into(), |key| format!("-S{key}"));
        if !new.extra_headers.is_empty() {
            return self.amend_out_of_sight(git, self.write(Kind::Commit, &object)?, &signing);
        }
        let parents = new.parents.iter().flat_map(|id| ["-p".to_owned(), id.to_string()]);
        let write = git.args(["commit-tree", &new.tree.to_string(), &signing]).args(parents);
        Oid::parse(write.input(new.message).run()?)
    }

    /// Has `git` make `commit` again. `commit-tree` cannot write extra headers, and an amend can.
    fn amend_out_of_sight(&self, git: Exec, commit: Oid, signing: &str) -> Result<Oid> {
        let stand_in = self.stand_in("amend", &Head::detached(commit))?;
        let index = self.copy_of_index(stand_in.dir.join("index"))?;
        // The stand-in has neither a split index's other half, nor this worktree's and branch's settings.
        index.git(["-c", "core.splitIndex=false", "update-index", "--no-split-index"]).run()?;
        let signer = self
            .settings
            .all()
            .filter(|(key, _)| key.starts_with("gpg.") || *key == "user.signingkey");
        let quiet = [("maintenance.auto", "false"), ("gc.auto", "0"), ("commit.verbose", "false")];
        let amend = git.args(
            signer.chain(quiet).flat_map(|(key, value)| ["-c".into(), format!("{key}={value}")]),
        );
        let amend = amend.args(["commit", "-q", "--amend", "--only", "--no-edit", "--allow-empty"]);
        let amend = amend.args(["--no-post-rewrite", "--cleanup=verbatim", signing]);
        stand_in.enter(amend).env("GIT_INDEX_FILE", index.file()).run()?;
        Oid::parse(stand_in.enter(self.git(["rev-parse", "HEAD"])).run()?)
    }
}
