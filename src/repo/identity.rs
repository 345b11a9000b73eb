//! Who makes a commit, and when.

use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;

use super::Repo;
use crate::error::{Context as _, Error, Result};
use crate::process::{Exec, Running, os};
use crate::store;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Author,
    Committer,
}

impl Role {
    fn variable(self, field: &str) -> String {
        format!("GIT_{}_{field}", ["AUTHOR", "COMMITTER"][self as usize])
    }

    fn key(self, field: &str) -> String {
        format!("{}.{field}", ["author", "committer"][self as usize])
    }
}

#[derive(Debug, Clone)]
pub struct Ident {
    pub(super) name: Vec<u8>,
    pub(super) email: Vec<u8>,
    /// Seconds since 1970, and the zone.
    pub(super) date: String,
}

impl Ident {
    pub(super) fn parse(line: &[u8]) -> Result<Self> {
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

    pub(super) fn person(&self) -> Vec<u8> {
        [&self.name[..], b" <", &self.email, b">"].concat()
    }

    /// As a commit object has it.
    pub(super) fn line(&self) -> Vec<u8> {
        [&self.person()[..], b" ", self.date.as_bytes()].concat()
    }

    /// Sets the variables that `git commit` gives to its hooks, and that `commit-tree` reads.
    pub(super) fn export(&self, role: Role, exec: Exec) -> Exec {
        exec.env(&role.variable("NAME"), os::path(&self.name))
            .env(&role.variable("EMAIL"), os::path(&self.email))
            .env(&role.variable("DATE"), format!("@{}", self.date))
    }
}

/// The zone where one file describes it. jiff's own search lists the whole time zone database.
fn zone_from_file() -> Option<TimeZone> {
    let file = match std::env::var_os("TZ") {
        None => PathBuf::from("/etc/localtime"),
        Some(name) if name == "UTC" => return Some(TimeZone::UTC),
        Some(name) => Path::new("/usr/share/zoneinfo").join(name),
    };
    TimeZone::tzif("local", &store::read_up_to(&file, 1 << 20).ok()??).ok()
}

impl Repo {
    /// The name or the address, where it is stated and git would take it as it is. Git trims
    /// punctuation from the ends of both, and drops brackets.
    fn plain_field(&self, role: Role, field: &str) -> Option<Vec<u8>> {
        let set = std::env::var_os(role.variable(&field.to_uppercase()));
        let set = set.as_ref().map(|value| value.to_string_lossy());
        let configured = |key: String| self.settings.get(&key);
        let text = (set.as_deref())
            .or_else(|| configured(role.key(field)))
            .or_else(|| configured(format!("user.{field}")))?;
        let is_plain = text.starts_with(char::is_alphanumeric)
            && text.ends_with(char::is_alphanumeric)
            && !text.contains(['<', '>', '\n', char::REPLACEMENT_CHARACTER]);
        is_plain.then(|| text.into())
    }

    /// The author and the committer, where git need not be asked. That saves two processes.
    fn plain_identity(&self) -> Option<[Ident; 2]> {
        let now = jiff::Timestamp::now().to_zoned_datetime(zone_from_file()?);
        let ident = |role: Role| {
            let (name, email) = (self.plain_field(role, "name")?, self.plain_field(role, "email")?);
            let date = now.strftime("%s %z").to_string();
            std::env::var_os(role.variable("DATE")).is_none().then_some(Ident { name, email, date })
        };
        Some([ident(Role::Author)?, ident(Role::Committer)?])
    }

    fn ask_identity(&self) -> Result<[Ident; 2]> {
        let ask = |name| self.git(["var", name]).start();
        let (author, committer) = (ask("GIT_AUTHOR_IDENT")?, ask("GIT_COMMITTER_IDENT")?);
        let answer = |running: Running| match running.finish()? {
            output if output.succeeded() => Ident::parse(&output.stdout),
            output => {
                let cause = output.last_complaint();
                Err(Error::system("no-identity", format!("git does not know who you are: {cause}"))
                    .hint(
                        "set it with `git config user.name NAME` and `git config user.email EMAIL`",
                    ))
            }
        };
        let (author, committer) = (answer(author), answer(committer));
        Ok([author?, committer?])
    }

    /// A run makes commits for hours, so the time is taken afresh unless a variable fixes it.
    pub(super) fn ident_now(&self, role: Role) -> Result<Ident> {
        let known = match self.identity.get() {
            Some(known) => known,
            None => {
                let found = self.plain_identity().map_or_else(|| self.ask_identity(), Ok)?;
                self.identity.get_or_init(|| found)
            }
        };
        let mut ident = known[role as usize].clone();
        if let Some((_, zone)) = ident.date.split_once(' ')
            && std::env::var_os(role.variable("DATE")).is_none()
        {
            ident.date = format!("{} {zone}", jiff::Timestamp::now().as_second());
        }
        Ok(ident)
    }

    /// For a run, which should fail before its tests and not at its first commit.
    pub fn check_identity(&self) -> Result<()> {
        self.ident_now(Role::Author).map(drop)
    }

    pub(super) fn author_or_user(&self, author: Option<&Ident>) -> Result<Ident> {
        author.cloned().map_or_else(|| self.ident_now(Role::Author), Ok)
    }

    pub fn sign_off(&self) -> Result<String> {
        let person = self.ident_now(Role::Committer)?.person();
        Ok(format!("Signed-off-by: {}", self.message_as_text(&person)?))
    }
}
