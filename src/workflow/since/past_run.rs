//! A linter's run on the merge base, in a worktree of ours and with today's settings. It is remembered
//! by that tree, the command, those settings and the linter's version.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Since;
use super::settings::Settings;
use crate::error::{Error, Kind, Result};
use crate::path::RepoPath;
use crate::queue::linter::Linter;
use crate::queue::scan::Scan;
use crate::repo::Repo;
use crate::report::Format;
use crate::store::{self, Store};
use crate::text;
use crate::workflow::run::left_in_place;
use crate::workflow::tidy;
use crate::workspace::{PastTree, disk};

/// Each further try has the new files that the one before missed.
const MOST_TRIES: usize = 4;

pub(super) struct PastRun {
    pub scan: Scan,
    /// The files in which it saw today's text. The scan has no finding in them.
    pub replaced: BTreeSet<RepoPath>,
}

pub(in crate::workflow) fn folder(store: &Store) -> PathBuf {
    store.shared.join("scans")
}

impl PastRun {
    /// `seen_in` has today's files, of which the `linted` have findings.
    pub fn of(
        since: &Since<'_>,
        seen_in: &Repo,
        (linter, format): (&Linter, Option<&'static Format>),
        linted: &BTreeSet<&RepoPath>,
    ) -> Result<Self> {
        let (repo, settings) = (since.repo, Settings::of(seen_in, since.base, linter, linted)?);
        let tree = repo.tree_of(Some(since.base))?.to_string();
        let (dir, setup) =
            (linter.dir.to_string_lossy(), since.config.setup.as_deref().unwrap_or_default());
        let key = [
            env!("CARGO_PKG_VERSION"),
            &tree,
            &linter.command,
            &dir,
            format.map_or("", |it| it.name),
            setup,
            &settings.digest,
        ];
        let file = folder(&repo.store).join(text::digest(&key.map(str::as_bytes)) + ".json");
        let scan = match store::load_if_whole(&file)? {
            Some(scan) => scan,
            None => {
                let scan = run(since, seen_in, (linter, format), &settings)
                    .map_err(|it| explain(since, it))?;
                tidy::prune(&repo.store)?;
                store::save(&file, &scan).map(|()| scan)?
            }
        };
        Ok(Self { scan, replaced: settings.files.into_keys().collect() })
    }
}

fn run(
    since: &Since<'_>,
    seen_in: &Repo,
    (linter, format): (&Linter, Option<&'static Format>),
    settings: &Settings,
) -> Result<Scan> {
    let Since { repo, console, config, base, name, .. } = since;
    console.note(&format!("running the linter on {name}"));
    let past = PastTree::open(
        repo,
        *console,
        ("since", *base),
        &left_in_place(config)?,
        config.setup.as_deref(),
    )?;
    let there = &past.worktree;
    past.link_above(&settings.above)?;
    for (new, old) in
        settings.renamed.iter().filter(|(new, _)| !disk::is_under_a_file(&there.root, new))
    {
        disk::write(there, new, disk::read(there, old)?.as_ref())?;
        disk::write(there, old, None)?;
    }
    for (path, content) in
        settings.files.iter().filter(|(path, _)| !disk::is_under_a_file(&there.root, path))
    {
        disk::write(there, path, content.as_ref())?;
    }
    if !there.root.join(&linter.dir).is_dir() {
        return Ok(Scan::default());
    }
    let moved = Linter { command: linter.relocated(&repo.root, &there.root), ..linter.clone() };
    let (mut brought, mut tries) = (BTreeSet::new(), 1..MOST_TRIES);
    let output = loop {
        let error = match moved.run(there, format, *console) {
            Err(error) if error.kind == Kind::Input && tries.next().is_some() => error,
            ran => break ran?,
        };
        // The command, a script or the settings may name a file that the branch added.
        let missed = Vec::from_iter(
            settings
                .added
                .iter()
                .filter(|it| !brought.contains(it) && is_named(it, &error.message)),
        );
        if missed.is_empty() {
            return Err(error);
        }
        for path in missed {
            disk::write(there, path, disk::read(seen_in, path)?.as_ref())?;
            brought.insert(path);
        }
    };
    let mut scan = Scan::of(there, output.as_ref())?;
    scan.check_is_of(there, repo)?;
    scan.retain(|path| !brought.contains(path) && !settings.files.contains_key(path));
    scan.rename(&settings.renamed);
    Ok(scan)
}

fn explain(since: &Since<'_>, error: Error) -> Error {
    if error.kind != Kind::Input {
        return error;
    }
    let message = format!(
        "the linter fails on {}, so what is new cannot be told: {}",
        since.name, error.message
    );
    Error { message, ..error }
        .hint("a worktree has the checkout's ignored dependencies, and a `setup:` command can add more")
        .hint("or save the linter's output and name that report, to go by the changed lines")
}

/// By its name, or by a folder of its own.
fn is_named(path: &RepoPath, said: &str) -> bool {
    let mut words = said.split(|c: char| c.is_whitespace() || "'\"`:,()".contains(c));
    words.any(|word| {
        let word = Path::new(word.trim_start_matches("./"));
        let is_it =
            |own: &Path| word.ends_with(own) || (word.extension().is_some() && own.ends_with(word));
        is_it(path.as_path()) || path.folders().any(|folder| folder == word)
    })
}
