//! Reading and writing commit objects.

use gix::objs::{CommitRef, Kind};

use super::{Oid, Repo};
use crate::error::{Context as _, Error, Result};
use crate::process::{Exec, Running, os};

#[derive(Debug, Clone)]
pub struct Commit {
    pub tree: Oid,
    pub parents: Vec<Oid>,
    /// `Name <email> seconds zone`.
    pub author: Vec<u8>,
    /// When it was committed, in seconds since 1970.
    pub time: i64,
    pub message: Vec<u8>,
}

impl Commit {
    pub fn subject(&self) -> String {
        subject(&self.message)
    }
}

pub fn subject(message: &[u8]) -> String {
    String::from_utf8_lossy(message).lines().next().unwrap_or_default().to_owned()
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
    /// Kept from a commit that is being amended.
    pub author: Option<&'a [u8]>,
    pub signing: &'a Signing,
}

#[derive(Debug)]
pub(super) struct Identity {
    author: Ident,
    committer: Ident,
}

#[derive(Debug, Clone)]
struct Ident {
    name: Vec<u8>,
    email: Vec<u8>,
    date: String,
}

impl Ident {
    fn parse(line: &[u8]) -> Result<Self> {
        let mut parts = line.splitn(3, |b| b"<>".contains(b)).map(<[u8]>::trim_ascii);
        let (Some(name), Some(email), Some(date)) = (parts.next(), parts.next(), parts.next())
        else {
            return Err(line.escape_ascii()).cannot("read", "an identity");
        };
        Ok(Self {
            name: name.into(),
            email: email.into(),
            date: String::from_utf8_lossy(date).into(),
        })
    }

    fn person(&self) -> Vec<u8> {
        [&self.name[..], b" <", &self.email, b">"].concat()
    }

    /// A run makes commits for hours, so the time is taken afresh unless `variable` fixes it.
    fn now(&self, variable: &str) -> Vec<u8> {
        let date = match self.date.split_once(' ') {
            Some((_, zone)) if std::env::var_os(variable).is_none() => {
                format!("{} {zone}", jiff::Timestamp::now().as_second())
            }
            _ => self.date.clone(),
        };
        [&self.person()[..], b" ", date.as_bytes()].concat()
    }
}

impl Repo {
    pub fn commit(&self, id: Oid) -> Result<Commit> {
        let bytes = self.read(Kind::Commit, id)?;
        let commit = CommitRef::from_bytes(&bytes, self.hash).cannot("read the commit", id)?;
        Ok(Commit {
            tree: Oid(commit.tree()),
            parents: commit.parents().map(Oid).collect(),
            author: commit.author.to_vec(),
            time: commit.committer().map_or(0, |committer| committer.seconds()),
            message: commit.message.to_vec(),
        })
    }

    /// The name and address where the configuration states them and nothing could change them, which
    /// saves two processes. Git trims punctuation from the ends of both, and drops brackets.
    fn plain_person(&self) -> Option<(&str, &str)> {
        let is_ours =
            |name: &str| name.starts_with("GIT_AUTHOR_") || name.starts_with("GIT_COMMITTER_");
        if std::env::vars_os().any(|(name, _)| is_ours(&name.to_string_lossy()))
            || self
                .settings
                .all()
                .any(|(key, _)| key.starts_with("author.") || key.starts_with("committer."))
        {
            return None;
        }
        let is_plain = |text: &&str| {
            text.starts_with(char::is_alphanumeric)
                && text.ends_with(char::is_alphanumeric)
                && !text.contains(['<', '>', '\n', char::REPLACEMENT_CHARACTER])
        };
        let [name, email] =
            ["user.name", "user.email"].map(|key| self.settings.get(key).filter(is_plain));
        name.zip(email)
    }

    /// Finds out who commits while `work` runs, which hides the cost of asking.
    pub fn with_identity<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.identity.get().is_some() {
            return work();
        }
        let Some((name, email)) = self.plain_person() else { return self.ask_identity(work) };
        // Finding the zone lists the whole time zone database.
        let zone = std::thread::spawn(jiff::tz::TimeZone::try_system);
        let done = work()?;
        let Ok(Ok(zone)) = zone.join() else { return self.ask_identity(|| Ok(done)) };
        let date = jiff::Timestamp::now().to_zoned_datetime(zone).strftime("%s %z").to_string();
        let ident = Ident { name: name.into(), email: email.into(), date };
        let _ = self.identity.set(Identity { author: ident.clone(), committer: ident });
        Ok(done)
    }

    fn ask_identity<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let ask = |name| self.git(["var", name]).start();
        let (author, committer) = (ask("GIT_AUTHOR_IDENT")?, ask("GIT_COMMITTER_IDENT")?);
        let done = work();
        let answer = |running: Running| match running.finish()? {
            output if output.succeeded() => Ident::parse(&output.stdout),
            output => {
                let cause = output.complaint();
                let cause = cause.lines().last().unwrap_or_default().trim_start_matches("fatal: ");
                Err(Error::system("no-identity", format!("git does not know who you are: {cause}"))
                    .hint(
                        "set it with `git config user.name NAME` and `git config user.email EMAIL`",
                    ))
            }
        };
        let (author, committer) = (answer(author), answer(committer));
        let done = done?;
        let _ = self.identity.set(Identity { author: author?, committer: committer? });
        Ok(done)
    }

    fn identity(&self) -> Result<&Identity> {
        self.with_identity(|| Ok(()))?;
        self.identity.get().ok_or("git gave none").cannot("read", "an identity")
    }

    pub fn sign_off(&self) -> Result<String> {
        Ok(format!(
            "Signed-off-by: {}",
            String::from_utf8_lossy(&self.identity()?.committer.person())
        ))
    }

    /// The variables that `git commit` sets for its hooks, and that `commit-tree` reads.
    pub(super) fn as_author(&self, exec: Exec, author: Option<&[u8]>) -> Result<Exec> {
        let own = self.identity()?.author.now("GIT_AUTHOR_DATE");
        let author = Ident::parse(author.unwrap_or(&own))?;
        Ok(exec
            .env("GIT_AUTHOR_NAME", os::path(&author.name))
            .env("GIT_AUTHOR_EMAIL", os::path(&author.email))
            .env("GIT_AUTHOR_DATE", format!("@{}", author.date)))
    }

    /// A commit that no branch will hold: it shows a tree to a hook, or puts one in a worktree.
    pub fn write_scratch_commit(&self, tree: Oid, parent: Option<Oid>) -> Result<Oid> {
        self.write_commit(NewCommit {
            tree,
            parents: parent.as_slice(),
            message: b"under test\n",
            author: None,
            signing: &Signing::Off,
        })
    }

    /// Writes the object only: no ref moves and no hook runs.
    pub(super) fn write_commit(&self, new: NewCommit<'_>) -> Result<Oid> {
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
        let is_plain_utf8 = self.settings.get("i18n.commitEncoding").is_none()
            && std::str::from_utf8(new.message).is_ok();
        if key.is_some() || !is_plain_utf8 {
            let parents = new.parents.iter().flat_map(|id| ["-p".to_owned(), id.to_string()]);
            let write = self.git(["commit-tree", &new.tree.to_string()]).args(parents);
            let write =
                self.as_author(write.args(key.map(|key| format!("-S{key}"))), new.author)?;
            return Oid::parse(write.input(new.message).foreground().run()?);
        }
        let identity = self.identity()?;
        let author = new.author.map_or_else(|| identity.author.now("GIT_AUTHOR_DATE"), Vec::from);
        let committer = identity.committer.now("GIT_COMMITTER_DATE");
        let parents: String = new.parents.iter().map(|id| format!("parent {id}\n")).collect();
        let header = format!("tree {}\n{parents}author ", new.tree);
        let parts = [header.as_bytes(), &author, b"\ncommitter ", &committer, b"\n\n", new.message];
        self.write(Kind::Commit, &parts.concat())
    }
}
