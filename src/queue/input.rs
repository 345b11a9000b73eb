//! Where reports come from: files, stdin, linters, and the last walk.

use std::io::Read as _;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::{Context as _, Error, Result};
use crate::finding::{Finding, Status};
use crate::repo::{Head, Repo};
use crate::report::{self, Format, MAX_BYTES};
use crate::store::{self, Store};
use crate::text;

/// All that is known of a report but its content.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReportOrigin {
    /// What messages call it.
    pub name: String,
    pub file: Option<PathBuf>,
    /// The linter that printed it.
    pub command: Option<String>,
    /// The folder that it was probably made in, from the root.
    pub dir: PathBuf,
    pub made: Timestamp,
    pub write_back: WriteBack,
    /// A later round has replaced it, so only the findings that were fixed from it still count.
    pub superseded: bool,
}

/// Whether statuses are written to a Markdown report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WriteBack {
    /// If it has `Status:` lines or a fix log.
    #[default]
    IfTracked,
    Always,
    Never,
}

impl ReportOrigin {
    pub(super) fn now(name: String, dir: &Path) -> Self {
        Self {
            name,
            file: None,
            command: None,
            dir: dir.into(),
            made: Timestamp::now(),
            write_back: WriteBack::default(),
            superseded: false,
        }
    }
}

/// The source of the finding that stands for the commit of an `apply`, which has no report.
pub const APPLY: &str = "apply";
/// The name of the report that has the rest.
const LEFT_OUT: &str = "what `git fix apply` left out";

pub const REVIEW_PREFIX: &str = "code-review_";

/// The newest `reports/PREFIX*.md`. A date in the name counts before the mtime, which a clone resets.
pub fn newest_review(repo: &Repo, prefix: &str) -> Result<Option<PathBuf>> {
    let dated = text::pattern(r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}[-_T0-9]*");
    let age = |file: &PathBuf| {
        let name = file
            .file_name()?
            .to_str()
            .filter(|name| name.starts_with(prefix) && name.to_lowercase().ends_with(".md"))?;
        let modified = Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok()?;
        let date = dated
            .find(name)
            .map_or_else(|| text::local_time(modified), |date| date.as_str().into());
        Some((
            format!("{:0<14}", date.replace(|c: char| !c.is_ascii_digit(), "")),
            modified,
            file.clone(),
        ))
    };
    Ok(store::list(&repo.root.join("reports"))?.iter().filter_map(age).max().map(|(.., file)| file))
}

#[derive(Clone)]
pub struct Input {
    pub origin: ReportOrigin,
    pub bytes: Vec<u8>,
    pub format: Option<&'static Format>,
    pub(super) age: Age,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Age {
    Saved,
    /// A command has printed it just now, which may be a saved report.
    Fresh,
    /// A linter has made it from what a run laid out, so no committed version can be what it saw.
    OfWhatIsLaidOut,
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
            let origin = ReportOrigin::now("standard input".into(), &repo.prefix);
            return Self::new(origin, bytes, format);
        }
        let name = path.strip_prefix(repo.current_dir()).unwrap_or(path).display().to_string();
        let unreadable = |cause: std::io::Error| match cause.kind() {
            std::io::ErrorKind::NotFound => {
                Error::input("no-report", format!("there is no report {name}"))
                    .hint("to walk a linter's output, use `git fix walk --from CMD`")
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
        let origin = ReportOrigin {
            file,
            made: made.unwrap_or_else(Timestamp::now),
            ..ReportOrigin::now(name, &repo.prefix)
        };
        Self::new(origin, bytes.unwrap_or_default(), format)
    }

    pub(super) fn new(
        origin: ReportOrigin,
        bytes: Vec<u8>,
        format: Option<&'static Format>,
    ) -> Result<Self> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(report::too_large(&origin.name));
        }
        let age = if origin.command.is_some() { Age::Fresh } else { Age::Saved };
        Ok(Self { age, origin, bytes, format })
    }

    /// For a linter whose files have not changed since it ran.
    pub fn as_if_made_now(&self) -> Self {
        Self {
            origin: ReportOrigin { made: Timestamp::now(), ..self.origin.clone() },
            ..self.clone()
        }
    }

    pub fn of_threads(name: &str, bytes: Vec<u8>) -> Result<Self> {
        Self::new(ReportOrigin::now(name.into(), Path::new("")), bytes, None)
    }

    /// For a diff from the files that are laid out.
    pub fn left_out_now(diff: Vec<u8>) -> Result<Self> {
        let origin = ReportOrigin::now(LEFT_OUT.into(), Path::new(""));
        let input = Self::new(origin, diff, Some(report::format(Finding::DIFF)?))?;
        Ok(Self { age: Age::OfWhatIsLaidOut, ..input })
    }

    /// That diff, if the last run was about it.
    pub fn left_out_earlier(repo: &Repo) -> Result<Option<Self>> {
        let is_it = |it: &ReportOrigin| it.name == LEFT_OUT && it.file.is_none() && !it.superseded;
        Ok(Self::last(repo, Occasion::Walked, is_it)?.pop())
    }

    /// The reports of the last walk in this worktree. One that is still a file is read afresh.
    pub fn last_walked(repo: &Repo) -> Result<Vec<Self>> {
        Self::last(repo, Occasion::Walked, |_| true)
    }

    /// The branch that the last walk committed to, unless it is gone or HEAD holds all of it.
    pub fn last_branch(repo: &Repo) -> Result<Head> {
        let last: Option<LastWalk> = store::load_if_whole(&Occasion::Walked.file(&repo.store))?;
        let Some(name) = last.and_then(|last| last.branch) else { return repo.head() };
        match repo.resolve(&name)? {
            Some(tip) if !repo.is_ancestor(tip, "HEAD")? => Ok(Head { name, commit: Some(tip) }),
            _ => repo.head(),
        }
    }

    /// What linters printed for the last `list` or `check` that ran any, unless there was a walk since.
    pub fn last_listed(repo: &Repo) -> Result<Vec<Self>> {
        Self::last(repo, Occasion::Listed, |_| true)
    }

    fn last(
        repo: &Repo,
        occasion: Occasion,
        is_wanted: fn(&ReportOrigin) -> bool,
    ) -> Result<Vec<Self>> {
        let last: Option<LastWalk> = store::load_if_whole(&occasion.file(&repo.store))?;
        let (reports, mut inputs) = (last.into_iter().flat_map(|last| last.reports), Vec::new());
        for Walked { origin, digest, format, .. } in reports.filter(|it| is_wanted(&it.origin)) {
            let format = report::format(&format).ok();
            let copy = store::read(&folder(&repo.store).join(digest).join("report"))?;
            let copy = copy.filter(|bytes| !bytes.is_empty());
            match origin.file.as_deref().filter(|file| file.is_file() && !origin.superseded) {
                Some(file) => {
                    let fresh = Self::open(repo, file, None)?;
                    let format = format.filter(|_| copy.as_ref() == Some(&fresh.bytes));
                    inputs.push(Self {
                        origin: ReportOrigin { made: fresh.origin.made, ..origin },
                        format,
                        ..fresh
                    });
                }
                None => {
                    inputs.extend(copy.map(|bytes| Self { origin, bytes, format, age: Age::Saved }))
                }
            }
        }
        Ok(inputs)
    }

    pub fn has_been_walked(repo: &Repo) -> bool {
        Occasion::Walked.file(&repo.store).exists()
    }

    /// The named reports, or else the last walk's, or else the newest review.
    pub fn named_or_last(
        repo: &Repo,
        paths: &[PathBuf],
        format: Option<&'static Format>,
    ) -> Result<Vec<Self>> {
        if !paths.is_empty() {
            return paths.iter().map(|path| Self::open(repo, path, format)).collect();
        }
        let last = Self::last_walked(repo)?;
        match newest_review(repo, REVIEW_PREFIX)? {
            Some(file) if last.is_empty() => Ok(vec![Self::open(repo, &file, format)?]),
            None if !Self::has_been_walked(repo) => {
                Err(Error::input("no-report", "no report has been walked here yet")
                    .hint("begin with `git fix walk`, or name a report with `--report PATH`"))
            }
            _ => Ok(last),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct LastWalk {
    reports: Vec<Walked>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    branch: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Walked {
    pub origin: ReportOrigin,
    pub digest: String,
    pub format: String,
    /// The findings that were older than the branch, by their places in the report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub old: Vec<usize>,
}

impl super::Queue {
    /// For the queue of the last run: marks the findings that it left out as older than the branch,
    /// and adds that of an `apply` whose commit the branch holds.
    pub fn complete_as_last_run(&mut self, repo: &Repo) -> Result<()> {
        let last: Option<LastWalk> = store::load_if_whole(&Occasion::Walked.file(&repo.store))?;
        let reports = last.iter().flat_map(|last| &last.reports);
        for Walked { digest, .. } in reports.clone().filter(|report| report.format == APPLY) {
            let id = id_of_single(APPLY, digest);
            let is_held = |own: &Self| own.items.iter().all(|it| it.state.status == Status::Fixed);
            Self::from_ledger(repo, &Input::last_branch(repo)?, &id)?
                .into_iter()
                .filter(is_held)
                .for_each(|it| self.append(it));
        }
        let old =
            reports.flat_map(|report| report.old.iter().map(|&number| (&report.digest, number)));
        let old = std::collections::HashSet::<_>::from_iter(old);
        for item in &mut self.items {
            item.is_old = old.contains(&(&self.sources[item.source].digest, item.number));
        }
        Ok(())
    }
}

/// For a finding that comes from the command line, and so has no report but for this digest.
pub(super) fn id_of_single(kind: &str, digest: &str) -> String {
    format!("{kind}-{}", digest.get(..10).unwrap_or(digest))
}

/// Holds a folder for each walked report, named by its digest.
pub fn folder(store: &Store) -> PathBuf {
    store.shared.join("reports")
}

/// Why reports were stored.
#[derive(Clone, Copy)]
pub(super) enum Occasion {
    Walked,
    Listed,
}

impl Occasion {
    fn file(self, store: &Store) -> PathBuf {
        store.local.join(match self {
            Self::Walked => "last-walk.json",
            Self::Listed => "last-list.json",
        })
    }
}

pub(super) fn remember(
    store: &Store,
    occasion: Occasion,
    reports: Vec<Walked>,
    branch: Option<String>,
) -> Result<()> {
    store::remove(&Occasion::Listed.file(store))?;
    store::save(&occasion.file(store), &LastWalk { reports, branch })
}
