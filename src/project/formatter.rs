//! A formatter, and the files that a program is for.

use std::path::{Path, PathBuf};

use crate::path::RepoPath;
use crate::text::{self, is_among};

const PYTHON: &str = "py pyi ipynb";
const WEB: &str = "js jsx mjs cjs ts tsx mts cts vue svelte astro json jsonc css scss less graphql";

/// The endings of the files that each known program is for. Given another, some take it for their own.
const ENDINGS: [(&str, &str); 4] = [
    ("ruff black flake8", PYTHON),
    ("rustfmt cargo", "rs"),
    ("go gofmt gofumpt goimports golangci-lint", "go"),
    ("biome oxfmt oxlint eslint", WEB),
];

/// `None` for a command that may be for any file.
pub(super) fn endings_of(command: &str) -> Option<&'static str> {
    let is_one_program = !command.contains(['\n', ';', '&', '|']);
    let mut programs = text::command_words(command).filter_map(|word| word.rsplit('/').next());
    let known = programs.find_map(|name| ENDINGS.iter().find(|(names, _)| is_among(names, name)));
    known.filter(|_| is_one_program).map(|(_, endings)| *endings)
}

fn has_ending(path: &RepoPath, endings: Option<&str>) -> bool {
    let ending = path.as_path().extension().and_then(|it| it.to_str()).unwrap_or_default();
    endings.is_none_or(|endings| is_among(endings, ending))
}

/// Whether the file may be in the language of a command's program.
pub fn may_read(command: &str, path: &RepoPath) -> bool {
    has_ending(path, endings_of(command))
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Formatter {
    /// It gets the files as arguments, or where it says `"$@"`.
    pub command: String,
    /// Where it runs, from the root.
    pub dir: PathBuf,
    /// With spaces between them. `None` is any file.
    endings: Option<&'static str>,
}

impl Formatter {
    /// One that runs at the root.
    pub fn new(command: impl Into<String>) -> Self {
        let command = command.into().trim_end().to_owned();
        Self { endings: endings_of(&command), command, dir: PathBuf::new() }
    }

    /// Prettier knows many languages, and a project has it for these.
    pub(super) fn for_the_web(command: String) -> Self {
        Self { endings: Some(WEB), ..Self::new(command) }
    }

    /// The file as its argument, if it is for that file. `./` keeps a leading dash from being an option.
    pub fn argument(&self, path: &RepoPath) -> Option<PathBuf> {
        let name = path.as_path().strip_prefix(&self.dir).ok()?;
        let has_dash = name.as_os_str().as_encoded_bytes().starts_with(b"-");
        has_ending(path, self.endings)
            .then(|| Path::new(if has_dash { "." } else { "" }).join(name))
    }

    /// For `sh -c`.
    pub fn line(&self) -> String {
        let arguments = if self.command.contains("$@") { "" } else { " \"$@\"" };
        format!("{}{arguments}", self.command)
    }
}

impl std::fmt::Display for Formatter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.dir.as_os_str().is_empty() {
            true => f.write_str(&self.command),
            false => write!(f, "{}  (in {})", self.command, self.dir.display()),
        }
    }
}
