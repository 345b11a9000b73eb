//! Where reports come from: files, stdin, linters, and the last walk.

use std::io::Read as _;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::console::{Console, Event};
use crate::error::{Context as _, Error, Result};
use crate::process::{Job, ROLE, signal};
use crate::repo::Repo;
use crate::report::{self, Format, MAX_BYTES};
use crate::store::{self, Store};
use crate::text;

/// All that is known of a report but its content.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Origin {
    /// What messages call it.
    pub name: String,
    pub file: Option<PathBuf>,
    /// The folder that it was probably made in, from the root.
    pub dir: PathBuf,
    pub made: Timestamp,
}

pub struct Input {
    pub origin: Origin,
    pub bytes: Vec<u8>,
    pub format: Option<&'static Format>,
}

/// A command whose output is a report.
#[derive(Debug, Clone)]
pub struct Linter {
    pub command: String,
    /// From the root.
    pub dir: PathBuf,
}

impl Input {
    /// `-` is stdin.
    pub fn open(repo: &Repo, path: &Path, format: Option<&'static Format>) -> Result<Self> {
        if path == Path::new("-") {
            let mut bytes = Vec::new();
            std::io::stdin()
                .take(MAX_BYTES + 1)
                .read_to_end(&mut bytes)
                .cannot("read", "standard input")?;
            let origin = Origin {
                name: "standard input".into(),
                file: None,
                dir: repo.prefix.clone(),
                made: Timestamp::now(),
            };
            return Self::new(origin, bytes, format);
        }
        let name = path.display().to_string();
        let unreadable = |cause: std::io::Error| match cause.kind() {
            std::io::ErrorKind::NotFound => {
                Error::input("no-report", format!("there is no report {name}"))
            }
            _ => Error::input("no-report", format!("cannot read the report {name}: {cause}")),
        };
        let found = path.metadata().map_err(unreadable)?;
        if found.len() > MAX_BYTES {
            return Err(report::too_large(&name));
        }
        let bytes = store::read_up_to(path, MAX_BYTES + 1)
            .map_err(|error| Error::input("no-report", error.message))?;
        // A pipe, as from `<(linter)`, has no place and no age.
        let file = found.is_file().then(|| path.canonicalize()).transpose().map_err(unreadable)?;
        let made =
            found.modified().ok().filter(|_| found.is_file()).and_then(|time| time.try_into().ok());
        let origin = Origin {
            name,
            file,
            dir: repo.prefix.clone(),
            made: made.unwrap_or_else(Timestamp::now),
        };
        Self::new(origin, bytes.unwrap_or_default(), format)
    }

    fn new(origin: Origin, bytes: Vec<u8>, format: Option<&'static Format>) -> Result<Self> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(report::too_large(&origin.name));
        }
        Ok(Self { origin, bytes, format })
    }

    /// Linters exit with an error when they have findings, so the status matters only if there is
    /// no report. `None` if it succeeded in silence, as many do when all is well.
    pub fn run(
        repo: &Repo,
        linter: &Linter,
        format: Option<&'static Format>,
        console: &dyn Console,
    ) -> Result<Option<Self>> {
        signal::defer();
        let name =
            format!("the output of `{}`", text::shorten(&text::one_line(&linter.command), 60));
        console.tell(Event::Busy(&format!("running {}", linter.command)));
        let scratch = tempfile::tempdir().cannot("create", "a temporary folder")?;
        let stdout = scratch.path().join("stdout");
        let job = Job::shell(&linter.command, &repo.root.join(&linter.dir))
            .env(ROLE, "source")
            .stdout_to(&stdout);
        let finished = job.run(&scratch.path().join("stderr"), &|_| Ok(()))?;
        let origin = Origin { name, file: None, dir: linter.dir.clone(), made: Timestamp::now() };
        let read =
            |file: &Path| store::read_up_to(file, MAX_BYTES + 1).map(Option::unwrap_or_default);
        let bytes = read(&stdout)?;
        if !bytes.trim_ascii().is_empty()
            && matches!(finished.ended, crate::process::Ended::Exit(_))
        {
            return Self::new(origin, bytes, format).map(Some);
        }
        // Compilers report on stderr.
        let bytes = read(&finished.log)?;
        if report::read(&origin.name, &bytes, format).is_ok_and(|report| report.is_from_a_tool()) {
            return Self::new(origin, bytes, format).map(Some);
        }
        if finished.ended.succeeded() {
            return Ok(None);
        }
        let said = finished.tail();
        Err(Error::input(
            "source-failed",
            format!(
                "`{}` {} and gave no report\n{}",
                linter.command,
                finished.ended,
                text::last_lines(&said, 10)
            )
            .trim_end(),
        ))
    }

    /// The reports of the last walk in this worktree. One that is still a file is read afresh.
    pub fn last_walked(repo: &Repo) -> Result<Vec<Self>> {
        let last: Option<LastWalk> = store::load(&last_file(&repo.store))?;
        let mut inputs = Vec::new();
        for Walked { origin, digest, format } in last.into_iter().flat_map(|last| last.reports) {
            let format = report::format(&format).ok();
            let copy = store::read(&folder(&repo.store).join(digest).join("report"))?;
            match origin.file.as_deref().filter(|file| file.is_file()) {
                Some(file) => {
                    let fresh = Self::open(repo, file, None)?;
                    let format = format.filter(|_| copy.as_ref() == Some(&fresh.bytes));
                    inputs.push(Self {
                        origin: Origin { made: fresh.origin.made, ..origin },
                        format,
                        bytes: fresh.bytes,
                    });
                }
                None => inputs.extend(copy.map(|bytes| Self { origin, bytes, format })),
            }
        }
        Ok(inputs)
    }

    /// The named reports, or else the last walk's.
    pub fn named_or_last(
        repo: &Repo,
        paths: &[PathBuf],
        format: Option<&'static Format>,
    ) -> Result<Vec<Self>> {
        if !paths.is_empty() {
            return paths.iter().map(|path| Self::open(repo, path, format)).collect();
        }
        let last = Self::last_walked(repo)?;
        if last.is_empty() && !last_file(&repo.store).exists() {
            return Err(Error::input("no-report", "no report has been walked here yet")
                .hint("name one, as in `git fix list report.json`"));
        }
        Ok(last)
    }
}

#[derive(Serialize, Deserialize)]
struct LastWalk {
    reports: Vec<Walked>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Walked {
    pub origin: Origin,
    pub digest: String,
    pub format: String,
}

/// Holds a folder for each walked report, named by its digest.
pub(super) fn folder(store: &Store) -> PathBuf {
    store.shared.join("reports")
}

fn last_file(store: &Store) -> PathBuf {
    store.local.join("last-walk.json")
}

pub(super) fn remember(store: &Store, reports: Vec<Walked>) -> Result<()> {
    store::save(&last_file(store), &LastWalk { reports })
}
