//! Today's settings of a linter, as what to put in the place of the merge base's, and a digest of all
//! else that its result depends on.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{Context as _, Result};
use crate::path::RepoPath;
use crate::process::{Job, ROLE};
use crate::project::{LintCommand, LintRole, settings_in, with_includes, with_lints_of};
use crate::queue::linter::Linter;
use crate::repo::{Oid, Repo};
use crate::workspace::{Content, disk};
use crate::{store, text};

const VERSION_TIMEOUT: Duration = Duration::from_secs(30);
/// A larger file is told by its size and mtime.
const MOST_READ_BYTES: u64 = 256 * 1024;
/// Of the files that a script names, those that may be lists of rules or words.
const DATA: [&str; 8] = ["", "conf", "dic", "json", "txt", "xml", "yaml", "yml"];
/// The starts of the variables that linters read by themselves.
const VARIABLES: [&str; 9] = [
    "BIOME_",
    "CLIPPY_",
    "ESLINT_",
    "GOFLAGS",
    "GOOS",
    "RUFF_",
    "RUSTFLAGS",
    "SEMGREP_",
    "SHELLCHECK_",
];

/// What linters read under `~/.config`.
const PERSONAL: [&str; 10] = [
    "flake8",
    "mypy/config",
    "pycodestyle",
    "pylintrc",
    "rubocop/config.yml",
    "ruff/.ruff.toml",
    "ruff/pyproject.toml",
    "ruff/ruff.toml",
    "shellcheckrc",
    "yamllint/config",
];

pub(in crate::workflow) struct Settings {
    /// What differs from the merge base. `None` removes a file.
    pub files: BTreeMap<RepoPath, Option<Content>>,
    /// The other files that the merge base lacks.
    pub added: BTreeSet<RepoPath>,
    /// The old name of each file that the command names by a new one.
    pub renamed: BTreeMap<RepoPath, RepoPath>,
    /// The settings in the folders above the checkout, nearest first.
    pub above: Vec<PathBuf>,
    pub digest: String,
}

impl Settings {
    /// `linted` are the files that have findings today.
    pub fn of(
        repo: &Repo,
        base: Oid,
        linter: &Linter,
        linted: &BTreeSet<&RepoPath>,
    ) -> Result<Self> {
        let command = LintCommand::read(&linter.command, &repo.root.join(&linter.dir));
        let above = Vec::from_iter(repo.root.ancestors().skip(1).flat_map(settings_in));
        let folders = linted.iter().flat_map(|path| path.folders()).chain(linter.dir.ancestors());
        let found = BTreeSet::from_iter(folders)
            .into_iter()
            .flat_map(|it| settings_in(&repo.root.join(it)));
        let given = command.settings.iter().chain(&above).cloned().chain(personal());
        let read = &with_includes(found.chain(given).collect()) | &command.programs;
        let named = Vec::from_iter(read.iter().filter_map(|file| repo.locate(file)));
        let names =
            BTreeSet::from_iter(command.words.iter().filter_map(|it| it.rsplit('/').next()));
        let code = BTreeSet::from_iter(linted.iter().map(|path| extension(path)));
        let is_named = |path: &RepoPath| {
            let is_data = DATA.contains(&extension(path)) && !code.contains(extension(path));
            named.iter().any(|it| path.as_path().starts_with(it.as_path()))
                || (is_data && names.contains(&*String::from_utf8_lossy(path.file_name())))
        };

        let (tree, status) = (repo.tree_of(Some(base))?, repo.status_with_conflicts()?);
        let committed = repo.changes(tree, repo.tree_of(repo.head()?.commit)?)?;
        let (mut files, mut added, mut parts) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        for path in
            BTreeSet::from_iter(committed.keys().chain(status.paths()).chain(&status.unmerged))
        {
            match LintRole::of(path) {
                LintRole::CargoManifest => {
                    files.extend(manifest(repo, tree, path)?.map(|it| (path.clone(), Some(it))))
                }
                role if role == LintRole::Settings || is_named(path) => {
                    files.insert(path.clone(), disk::read(repo, path)?);
                }
                LintRole::Lock => parts.push(fingerprint(&repo.file(path))),
                _ => added.extend(repo.file_entry(tree, path)?.is_none().then(|| path.clone())),
            }
        }
        for (path, content) in &files {
            parts.push(text::digest(&[
                path.bytes(),
                content.as_ref().map_or(b"\0", |it| &it.bytes),
            ]));
        }
        let ignored =
            repo.ignored()?.into_iter().filter(|it| LintRole::of(it) == LintRole::Settings);
        for file in ignored.map(|path| repo.file(&path)).chain(read) {
            // Those that git tracks are in the merge base's tree, or among `files`.
            let path = repo.locate(&file).map(|path| repo.file_entry(tree, &path)).transpose()?;
            parts.extend(path.flatten().is_none().then(|| fingerprint(&file)));
        }
        let renamed =
            renamed(repo, base, command.paths.iter().chain([&repo.root.join(&linter.dir)]))?;
        parts.extend(renamed.iter().map(|(new, old)| text::digest(&[new.bytes(), old.bytes()])));
        parts.extend(variables(&command));
        parts.extend(versions(repo, &command)?);
        let digest = text::digest(&Vec::from_iter(parts.iter().map(String::as_bytes)));
        Ok(Self { files, added, renamed, above, digest })
    }
}

/// The user's own settings, which apply wherever the linter runs.
fn personal() -> impl Iterator<Item = PathBuf> {
    let folder = store::user_folder("XDG_CONFIG_HOME", ".config");
    let named = folder.into_iter().flat_map(|folder| PERSONAL.map(|name| folder.join(name)));
    let in_home =
        std::env::home_dir().into_iter().flat_map(|home| Vec::from_iter(settings_in(&home)));
    named.filter(|file| file.is_file()).chain(in_home)
}

/// The renames to those of these files and folders that the merge base lacks.
fn renamed<'a>(
    repo: &Repo,
    base: Oid,
    named: impl Iterator<Item = &'a PathBuf>,
) -> Result<BTreeMap<RepoPath, RepoPath>> {
    let (tree, mut new) = (repo.tree_of(Some(base))?, Vec::new());
    for path in named.filter_map(|file| repo.locate(file)) {
        new.extend(repo.entry(tree, &path)?.is_none().then_some(path));
    }
    let renames = if new.is_empty() { HashMap::new() } else { repo.renames_since(base)? };
    let is_named = |path: &RepoPath| new.iter().any(|it| path.as_path().starts_with(it.as_path()));
    Ok(renames.into_iter().filter(|(path, _)| is_named(path)).collect())
}

fn extension(path: &RepoPath) -> &str {
    path.as_path().extension().and_then(|it| it.to_str()).unwrap_or_default()
}

/// The merge base's with today's lints, if that is another text.
fn manifest(repo: &Repo, tree: Oid, path: &RepoPath) -> Result<Option<Content>> {
    let Some((then, now)) = repo.file_entry(tree, path)?.zip(disk::read(repo, path)?) else {
        return Ok(None);
    };
    let then = repo.blob(then.id)?;
    let merged = with_lints_of(&text::decode(&then), &text::decode(&now.bytes)).into_bytes();
    Ok((merged != then).then(|| now.with_bytes(merged)))
}

fn fingerprint(file: &Path) -> String {
    match file.metadata() {
        Ok(found) if found.len() > MOST_READ_BYTES => {
            format!("{} {:?}", found.len(), found.modified().ok())
        }
        Ok(found) if found.is_file() => text::digest(&[&std::fs::read(file).unwrap_or_default()]),
        _ => String::new(),
    }
}

fn variables(command: &LintCommand) -> BTreeSet<String> {
    let all = std::env::vars_os().map(|(name, value)| (name.to_string_lossy().into_owned(), value));
    let is_read = |name: &String| {
        (command.variables.contains(name) && !["PWD", "OLDPWD"].contains(&&**name))
            || VARIABLES.iter().any(|start| name.starts_with(start))
    };
    all.filter(|(name, _)| is_read(name))
        .map(|(name, value)| format!("{name}={}", value.display()))
        .collect()
}

/// What its tools say that their versions are.
fn versions(repo: &Repo, command: &LintCommand) -> Result<Vec<String>> {
    let scratch = tempfile::tempdir().cannot("create", "a temporary folder")?;
    let (stdout, log) = (scratch.path().join("stdout"), scratch.path().join("log"));
    let ask = |(dir, line): &(PathBuf, String)| {
        // A package's script finds its tools there.
        let job = Job::shell(&format!("PATH=$PATH:node_modules/.bin; {line}"), dir);
        let job = job.with(&repo.environment).env(ROLE, "source").stdout_to(&stdout);
        job.timeout(VERSION_TIMEOUT).run(&log, &|_| Ok(()))?;
        Ok(fingerprint(&stdout))
    };
    command.version_commands.iter().filter(|(dir, _)| dir.is_dir()).map(ask).collect()
}
